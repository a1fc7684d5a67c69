# ---
# jupyter:
#   jupytext:
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#       jupytext_version: 1.19.8
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] slideshow={"slide_type": "slide", "title": "Which of the paper's claims pass our own tests?", "text": "- Plan a few tests, and run them over seeds and over documents\n- Tell a better ranking from a better threshold\n- Find the part of a method that matters\n- Say what an experiment supports, and what it cannot test"}
# # 12 · Comparing the losses
#
# In the paper's main table, ASLWC is first in every column for Reuters and for AAPD. Each entry is
# a mean of five runs at the threshold of 0.5, with no standard deviation and no test. **Which of
# the paper's claims pass our own tests?**
#
# By the end of this lesson you can
#
# - plan a few tests, and run them over seeds and over documents;
# - tell a better ranking from a better threshold;
# - find the part of a method that matters, by removing one part at a time;
# - say what an experiment supports, what it does not, and what it cannot test.

# %% [markdown] slideshow={"slide_type": "notes"}
# About 65 minutes, and 25 more for the exercises. Nothing is downloaded, and nothing is trained.
# [日本語のまとめ](#日本語のまとめ)

# %% slideshow={"slide_type": "skip"}
import sys

if "google.colab" in sys.modules:  # on Colab, upload the course first: see docs/colab.md
    get_ipython().run_line_magic("pip", "install --quiet mltc_course-*.whl")

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats  # noqa: F401 (for exercise 3)

from mltc_course import corpora, plots, results, significance
from mltc_course.exercises import lesson12

plots.use_style()

# %% [markdown] slideshow={"slide_type": "slide", "title": "The paper puts ASLWC first, but makes no test", "text": "> On Reuters and AAPD, ASLWC is first in every column of its main table.\n\n- Each entry is a mean of five runs.\n- The threshold is always 0.5.\n- There is no standard deviation, and no significance test."}
# ## Our experiment, and the paper's
#
# We try the paper's losses, with its hyperparameters for them, first on a small model and later on RoBERTa.
# So we can ask whether its findings hold *for other recipes*. We cannot check its own numbers.

# %% [markdown] slideshow={"slide_type": "slide", "title": "We test its findings on another model", "caption": "We cannot check the paper's own numbers."}
# | | our `frozen` runs | the paper |
# |:--|:--|:--|
# | encoder | MiniLM, not trained further | all of RoBERTa, fine-tuned |
# | ASLWC | always [**our reading**](10_aslwc.ipynb), `blended` | the authors' own program |
# | seeds | ten | five |
# | AAPD | `aapd_small`: 2,000 abstracts, **not the paper's split** | about 56,000 abstracts |

# %% [markdown] slideshow={"slide_type": "notes"}
# `results.summary()` has a row of test scores for every saved run. We pick out each system's rows,
# one for each seed.

# %% slideshow={"slide_type": "skip"}
saved = pd.concat(map(results.summary, [results.FOLDER, results.FOLDER / "remade"]))
saved = saved.dropna(subset="mean_ap").set_index(["corpus", "recipe", "loss", "variant"])


def seeds(corpus, loss, variant="default", recipe="frozen"):
    return saved.sort_index().loc[[(corpus, recipe, loss, variant)]].set_index("seed")


scores = {}
for corpus in ("reuters", "aapd_small", "20newsgroups"):
    scores[corpus] = {name: seeds(corpus, loss) for loss, name in plots.LOSS_NAMES.items()}
    scores[corpus]["TF-IDF"] = seeds(corpus, "bce", "balanced", recipe="tfidf")
scores["reuters"]["BCE + pos_weight"] = seeds("reuters", "bce", "pos_weight")

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "Gain in macro-F1 over BCE at the threshold of 0.5, for six losses on three corpora, with a circle for our runs and a cross for the paper's. On Reuters and small AAPD, ASL and ASLWC gain 0.06 to 0.11 in both experiments. On 20 Newsgroups every loss is slightly below BCE in both."}} slideshow={"slide_type": "slide", "title": "Like the paper, we see large gains on two corpora of three", "caption": "Are these gains luck? And where do they come from?"}
# Draw each loss's gain over BCE, in our runs and in the paper's Table 2.
LOSSES = list(plots.LOSS_NAMES.values())
COLOURS = dict(zip(LOSSES, plots.LOSS_COLOURS.values(), strict=True))
COLOURS |= {"BCE + pos_weight": "#5C3A00", "TF-IDF": "black"}
LABELS = {"ASLWC": "ASLWC (our reading)", "TF-IDF": "balanced TF-IDF"}
CORPORA = {
    "reuters": "Reuters",
    "aapd_small": "Small AAPD\n(not the paper's split)",
    "20newsgroups": "20 Newsgroups",
}
paper = results.paper_table(2).set_index(["corpus", "loss"]).rename(plots.LOSS_NAMES)

fig, axes = plt.subplots(1, 3, figsize=(9, 3.9), sharex=True, sharey=True)
for ax, (corpus, title) in zip(axes, CORPORA.items(), strict=True):
    ours = pd.Series({name: scores[corpus][name]["macro_f1"].mean() for name in LOSSES})
    theirs = paper.loc[corpus.removesuffix("_small"), "macro_f1"]
    ax.axvline(0, color="black", lw=0.8)
    for row, name in enumerate(LOSSES[1:]):
        ax.axhspan(row - 0.42, row + 0.42, color=plots.GREY, alpha=0.07, lw=0)
        ax.plot(ours[name] - ours["BCE"], row - 0.16, "o", color=COLOURS[name], mfc="w", mew=1.5)
        ax.plot(theirs[name] - theirs["BCE"], row + 0.16, "x", color=COLOURS[name], mew=2)
    ax.set_title(title, weight="normal", size=11)
    ax.set_xlabel("macro-F1 minus BCE's")
axes[0].set_yticks(range(6), LOSSES[1:])
axes[0].set_ylim(5.5, -0.5)
key = [
    plt.Line2D([], [], color="k", lw=0, marker="o", mfc="w", label="ours (our reading of ASLWC)"),
    plt.Line2D([], [], color="k", lw=0, marker="x", mew=2, label="the paper's (with its own AAPD)"),
]
fig.legend(handles=key, loc="outside lower center", ncols=2)
fig.suptitle(
    "At the threshold of 0.5, our small model shows the paper's pattern", x=0.01, ha="left"
)
plt.show()

# %% [markdown] slideshow={"slide_type": "notes"}
# Our scores are lower than the paper's: on Reuters, ASLWC's macro-F1 is 0.540 against 0.669. So the
# figure shows *gains* over BCE. In both experiments ASLWC gains 0.08 or more on the first two
# corpora, and nothing on the third. (The paper's Table 3 implies 0.07 on Reuters.) Other losses,
# such as CBL-NTR, agree less well. Are these gains luck? And where do they come from?

# %% [markdown] slideshow={"slide_type": "slide", "title": "Choose a few comparisons, and report them all", "text": "| Comparison | The question |\n|:--|:--|\n| ASLWC \u2212 BCE | Does it help at all? |\n| ASLWC \u2212 BCE, tail | Does it help the rarest third of the labels? |\n| ASLWC \u2212 ASL | Does it beat the loss that it extends? |\n| ASLWC \u2212 TF-IDF | Does it beat a good simple baseline? |", "caption": "With seven losses and many scores, some p-value is likely to be small by luck."}
# ## The plan
#
# With seven losses and many scores, some p-value is likely to be small by luck. So we choose a few
# comparisons first, and report all of them.
#
# | Comparison | The question |
# |:--|:--|
# | ASLWC − BCE | Does ASLWC help at all? |
# | ASLWC − BCE, tail labels | Does it help the rarest third (the paper's *low* labels)? |
# | ASLWC − ASL | Does it beat the loss that it extends, which is second in the paper? |
# | ASLWC − TF-IDF | Does it beat a good simple baseline, with `class_weight="balanced"`? |

# %% [markdown] slideshow={"slide_type": "slide", "title": "We make each comparison in three ways", "text": "| Way | Score | Threshold |\n|:--|:--|:--|\n| **at 0.5** | macro-F1 | 0.5, as in the paper |\n| **tuned** | macro-F1 | chosen on validation data |\n| **mAP** | mean average precision | none |", "caption": "Every run tunes one threshold for all labels, by the same rule:<br>the best micro-F1 plus macro-F1 on the *validation* documents."}
# We make each comparison in three ways: by macro-F1 **at 0.5**, as the paper does; by macro-F1 at a
# **tuned** threshold; and with no threshold, by mean average precision (**mAP**). We do not test
# micro-F1.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Twelve tests are corrected together, as a family", "text": "$$4 \\text{ comparisons} \\times 3 \\text{ ways} = 12 \\text{ tests for each corpus}$$\n\n> *Significant* means $p \\le 0.05$, two-sided, after Holm's correction.", "caption": "The chance of a type I error is at most 5% in each **family**, not in the whole lesson."}
# That gives twelve tests over seeds for each corpus. They form one **family** (仮説族): a set of tests
# that we correct together, by Holm's method. Reuters has a second family, over documents, and each model has its own.
#
# All tests are two-sided. *Significant* means a corrected $p \le 0.05$. This limits the chance of a
# type I error to 5% in each family, and not in the whole lesson.

# %% [markdown] slideshow={"slide_type": "slide", "title": "We had seen many results before we made this plan", "text": "Three more things may favour ASLWC:\n\n- We first compared its readings on Reuters' test stories.\n- Each run keeps its best validation epoch *at 0.5*.\n- On Reuters and small AAPD, BCE was still improving at the end.\n\nOne favours TF-IDF: it was tuned on Reuters, and the losses were not."}
# A plan should be made before any result is seen. We had already seen many of ours.
#
# Three things may favour ASLWC. We first compared its readings on Reuters' test stories. Each run
# keeps its best validation epoch *at 0.5*. And on Reuters and small AAPD, BCE was still improving
# when training stopped. One favours TF-IDF on Reuters: its hyperparameter was tuned there, and the
# losses' were not.

# %% [markdown] slideshow={"slide_type": "notes"}
# ### One rule for every threshold
#
# Each run takes the one threshold with the best micro-F1 plus macro-F1 on the *validation*
# documents. Here is that choice for BCE's seed 0.

# %% slideshow={"slide_type": "skip"}
run = results.load("frozen", "bce", seed=0)


def merit(threshold):
    return run.scores("validation", threshold).loc["all", ["micro_f1", "macro_f1"]].sum()


best = max(results.THRESHOLDS, key=merit)  # 0.05, 0.10, ..., 0.95 (a run tries ten more)
assert best == run.tuned_threshold, "the saved run should have chosen the same"
print(f"tuned threshold: {best}")

# %% [markdown] slideshow={"slide_type": "slide", "title": "How good a loss looks depends on the threshold"}
# ## Reuters
#
# `reuters` is `scores["reuters"]`. Beside the seven losses are two common first attempts: BCE with
# `pos_weight`, and TF-IDF with balanced class weights.

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "Dot plot of nine systems on Reuters, by micro-F1, macro-F1, tail macro-F1 and mAP. At 0.5, BCE, focal loss and CBL have a macro-F1 near 0.46, and the other losses 0.52 to 0.55. Tuned, all lie between 0.51 and 0.55. In mAP all the losses lie near 0.65, and TF-IDF has 0.73."}} slideshow={"slide_type": "-"}
# draw(systems) plots the scores, and means(systems) lays them out as a table.
PANELS = {
    "micro_f1": "test micro-F1",
    "macro_f1": "test macro-F1",
    "low_macro_f1": "test macro-F1 of the\ntail (rarest third)",
    "mean_ap": "test mean average\nprecision (mAP)",
}
AT_HALF = {"marker": "o", "mfc": "white", "mew": 1.3, "label": "threshold 0.5"}
TUNED = {"marker": "o", "label": "tuned threshold"}
NO_THRESHOLD = {"marker": "D", "ms": 5.5, "label": "no threshold"}
BASELINE = {"color": "black", "ls": "--", "lw": 1}


def draw(systems, title, panels=PANELS):
    size = (9.5, 2.0 + 0.36 * len(systems))
    fig, axes = plt.subplots(1, len(panels), figsize=size, sharey=True)
    for ax, score in zip(axes, panels, strict=True):
        marks = [(score, -0.17, AT_HALF), (f"tuned_{score}", 0.17, TUNED)]
        marks = [(score, 0, NO_THRESHOLD)] if score == "mean_ap" else marks
        for row, (name, runs) in enumerate(systems.items()):
            ax.axhspan(row - 0.42, row + 0.42, color=plots.GREY, alpha=0.07, lw=0)
            colour = COLOURS.get(name, COLOURS["ASLWC"])
            for column, shift, style in marks:
                ends = runs[column].min(), runs[column].max()
                ax.plot(ends, [row + shift] * 2, color=colour, lw=1.2)
                ax.plot(runs[column].mean(), row + shift, color=colour, **style)
        if "TF-IDF" in systems:
            ax.axvline(systems["TF-IDF"][marks[-1][0]].item(), **BASELINE)
        ax.set_xlabel(PANELS[score])
        ax.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
        ax.margins(x=0.1)
    axes[0].set_yticks(range(len(systems)), [LABELS.get(name, name) for name in systems])
    axes[0].set_ylim(len(systems) - 0.5, -0.5)
    key = [plt.Line2D([], [], color="k", lw=0, **style) for style in (AT_HALF, TUNED, NO_THRESHOLD)]
    key.append(plt.Line2D([], [], color="k", lw=1.2, label=f"range of {len(systems['BCE'])} seeds"))
    if "TF-IDF" in systems:
        key.append(plt.Line2D([], [], label="TF-IDF, tuned", **BASELINE))
    fig.legend(handles=key, loc="outside lower center", ncols=len(key), columnspacing=1.2)
    fig.suptitle(title, x=0.01, ha="left")
    plt.show()


def means(systems):
    columns = {
        "micro_f1": ("micro-F1", "at 0.5"),
        "tuned_micro_f1": ("micro-F1", "tuned"),
        "macro_f1": ("macro-F1", "at 0.5"),
        "tuned_macro_f1": ("macro-F1", "tuned"),
        "mean_ap": ("mAP", ""),
    }
    table = pd.DataFrame({name: runs[list(columns)].mean() for name, runs in systems.items()}).T
    return table.set_axis(pd.MultiIndex.from_tuples(columns.values()), axis=1).rename(LABELS)


reuters = {name: scores["reuters"][name] for name in COLOURS}
draw(reuters, "Reuters: the losses differ most at 0.5, and TF-IDF has the best mAP")

# %% slideshow={"slide_type": "skip"}
means(reuters)

# %% [markdown] slideshow={"slide_type": "notes"}
# At 0.5, ASLWC is far above BCE in macro-F1, but so is the simple `pos_weight`, which loses
# micro-F1. ASLWC is not first: CBL-NTR has the best macro-F1 of the seven, and BCE the best
# micro-F1.
#
# Tuning raises BCE's macro-F1 from 0.458 to 0.510. It *lowers* ASLWC's, from 0.540 to 0.527. A
# tuned threshold is only an estimate, and the validation stories hold just 8 positives of tail
# labels. Another rule would give other scores, so we report mAP too.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Would one seed have found the best loss?", "text": "Each of our ten seeds is a small study. Each names the best loss on Reuters' tail, at 0.5. How many different winners will there be?"}
# ### What would one seed have shown?
#
# Many studies train each method once. Each of our ten seeds is such a study. Which loss would it
# have reported as the best on the tail, at 0.5?

# %% slideshow={"slide_type": "fragment"} tags=["slide-output-only"]
tail = pd.DataFrame({name: reuters[name]["low_macro_f1"] for name in LOSSES})  # (seeds, losses)
print(*tail.idxmax(axis=1), sep=", ")

# %% [markdown] slideshow={"slide_type": "-", "text": "", "answer": "Three different losses win. **One seed cannot rank close losses.**"}
# Three different losses win. **One seed cannot rank close losses.**

# %% [markdown] slideshow={"slide_type": "slide", "title": "Runs that share a seed can be compared in pairs", "text": "$$t = \\frac{\\text{mean gain}}{\\text{SD} / \\sqrt{10}}$$", "caption": "Lesson 04's paired t test. Each seed gives one gain, and SD is their standard deviation.<br>A seed fixes the starting weights, the batches and the dropout, so only the loss differs."}
# ### Tests over seeds
#
# In our training loop, the seed fixes the starting weights, the order of the batches and the dropout.
# Two runs with one seed differ only in their loss, so we use the paired t test of
# [lesson 04](04_significance_tests.ipynb). TF-IDF has one run, which we subtract from every seed.

# %% [markdown] slideshow={"slide_type": "notes"}
# Between two different programs, a shared seed would mean nothing. There you would use **Welch's t
# test** (ウェルチのt検定), which takes two unrelated groups of runs.

# %% slideshow={"slide_type": "skip"}
PLAN = [("BCE", "all"), ("BCE", "tail"), ("ASL", "all"), ("TF-IDF", "all")]
WAYS = {"at 0.5": "{}macro_f1", "tuned": "tuned_{}macro_f1", "mAP": "{}mean_ap"}


def over_seeds(systems, rival, labels, way):
    column = WAYS[way].format("low_" if labels == "tail" else "")
    first, second = np.broadcast_arrays(systems["ASLWC"][column], systems[rival][column])
    return np.mean(first - second), significance.paired_t_test(first, second).p_value


def family(test, systems, ways=WAYS):
    found = {(*pair, way): test(systems, *pair, way) for pair in PLAN for way in ways}
    tests = pd.DataFrame(found, index=["gain", "p"]).T
    return tests.assign(holm=significance.holm(tests["p"]))


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"}
# show(tests) lays out a family as a table.
def show(tests, title):
    def entry(test):
        p = "p < 0.001" if test["holm"] < 0.001 else f"p = {test['holm']:.3f}"
        return f"{'* ' * int(test['holm'] <= 0.05)}{test['gain']:+z.3f} ({p})"

    plan = tests.index.droplevel(2).unique()
    table = tests.apply(entry, axis=1).unstack().loc[plan, tests.index.unique(2)]
    table.index = [f"ASLWC − {rival}{', tail' * (labels == 'tail')}" for rival, labels in plan]
    return table.rename_axis(columns=title)


# %% [markdown] slideshow={"slide_type": "slide", "title": "On Reuters, tuning removes most of the gain over BCE", "text": "| Over seeds | at 0.5 | tuned | mAP |\n|:--|:--|:--|:--|\n| ASLWC \u2212 BCE | **+0.083** \u2605 | +0.017 | **\u22120.014** \u2605 |\n| ASLWC \u2212 BCE, tail | **+0.158** \u2605 | +0.047 | **\u22120.044** \u2605 |\n| ASLWC \u2212 ASL | +0.008 | \u22120.006 | \u22120.005 |\n| ASLWC \u2212 TF-IDF | **+0.032** \u2605 | **\u22120.039** \u2605 | **\u22120.087** \u2605 |", "caption": "The mean gain of ASLWC (our reading). \u2605 Significant."}
# Each entry is ASLWC's mean gain, with its corrected p-value. A star marks a significant one.

# %% slideshow={"slide_type": "skip"}
reuters_seeds = family(over_seeds, reuters)
show(reuters_seeds, "Reuters, over seeds")

# %% [markdown] slideshow={"slide_type": "fragment", "text": "> Tuned, the gain over BCE is not significant. In mAP, ASLWC is *behind*, over seeds."}
# The gain over BCE is 0.083 at 0.5. With tuned thresholds it is 0.017, and not significant. With no
# threshold, ASLWC is significantly *behind*, over seeds. (Lesson 09 tested that over labels, and it
# was not significant.)

# %% [markdown] slideshow={"slide_type": "notes"}
# The tail shows the same pattern. No difference from ASL is significant. Against TF-IDF, ASLWC
# leads only at 0.5.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Would a thousand seeds remove all doubt?", "text": "Suppose that ASLWC is ahead on Reuters with every one of them. What could still be luck?", "answer": "The test set. Every run is scored on the same 3,019 stories, and these may happen to suit one system. So we also need lesson 05's randomization test, over documents."}
# ### Tests over documents
#
# All those runs were scored on the same 3,019 stories. Perhaps these stories happen to suit one
# system, and more seeds would never show that. So we also need the randomization test of
# [lesson 05](05_is_the_gain_real.ipynb).

# %% [markdown] slideshow={"slide_type": "slide", "title": "Only the gains over BCE at 0.5 pass both tests", "text": "| Over documents | at 0.5 | tuned |\n|:--|:--|:--|\n| ASLWC \u2212 BCE | **+0.083** \u2605 | +0.017 |\n| ASLWC \u2212 BCE, tail | **+0.158** \u2605 | +0.047 |\n| ASLWC \u2212 ASL | +0.008 | \u22120.006 |\n| ASLWC \u2212 TF-IDF | +0.032 | \u22120.039 |", "caption": "The same gains on Reuters, by the randomization test. \u2605 Significant.<br>We have no test of mAP over documents."}
# That test compares two models, and we have ten of each. So we lay the ten seeds' answers side by
# side, as if there were 900 labels (10 × 90). Macro-F1 over those 900 columns *is* the mean over
# the seeds. Each coin then swaps one story's answers in all ten seeds at once.

# %% slideshow={"slide_type": "skip"}
stories = corpora.load_labels("reuters")
runs = {"TF-IDF": [results.load("tfidf", variant="balanced")] * 10}
for name in ("BCE", "ASL", "ASLWC"):
    runs[name] = [results.load("frozen", name.lower(), seed) for seed in range(10)]


def over_documents(runs, rival, labels, way):
    threshold = 0.5 if way == "at 0.5" else "tuned"
    kept = np.tile((stories.groups == "low") | (labels == "all"), len(runs[rival]))
    truth = np.tile(stories.test.labels, len(runs[rival]))  # with ten seeds, (3019, 900)
    first, second = (
        np.hstack([run.predicted("test", threshold) for run in runs[name]])
        for name in ("ASLWC", rival)
    )
    test = significance.randomization_test(truth[:, kept], first[:, kept], second[:, kept])
    return test.statistic, test.p_value


# %% tags=["slow", "slide-output-only"] slideshow={"slide_type": "skip"}
reuters_documents = family(over_documents, runs, ways=["at 0.5", "tuned"])
gains = reuters_documents["gain"], reuters_seeds.loc[reuters_documents.index, "gain"]
assert np.allclose(*gains), "both families should be testing the same gains"
show(reuters_documents, "Reuters, over documents")

# %% [markdown] slideshow={"slide_type": "notes"}
# Only the two gains over BCE at 0.5 pass both tests. TF-IDF's lead at tuned thresholds is shown
# only for these stories.

# %% [markdown] slideshow={"slide_type": "notes"}
# We have no test of mAP over documents, because most saved runs keep their answers and not their
# probabilities.

# %% [markdown] slideshow={"slide_type": "slide", "title": "A difference that is not significant may still matter", "text": "| Tuned macro-F1 | 95% interval |\n|:--|--:|\n| ASLWC \u2212 BCE | \u22120.02 to +0.03 |\n| ASLWC \u2212 ASL | \u22120.02 to +0.04 |\n| ASLWC \u2212 TF-IDF | \u22120.08 to +0.02 |", "caption": "Uncorrected, and for seed 0 only, which is BCE's best"}
# ### "Not significant" is not "equal"
#
# How large could the true gain be? Here are uncorrected 95% intervals, at tuned thresholds. They
# are for seed 0, BCE's best, and not for the mean that we tested.

# %% tags=["slide-output-only"] slideshow={"slide_type": "skip"}
tuned = {name: runs[name][0].predicted("test", "tuned") for name in runs}
for rival in ("BCE", "ASL", "TF-IDF"):
    low, high = significance.difference_interval(stories.test.labels, tuned["ASLWC"], tuned[rival])
    print(f"ASLWC − {rival:6}  macro-F1: {low:+.2f} to {high:+.2f}")

# %% [markdown] slideshow={"slide_type": "fragment", "text": "> Each contains 0. But a tuned ASLWC may be a little better than a tuned BCE."}
# Each interval contains 0, but also differences large enough to matter. So a tuned ASLWC may be a
# little better than a tuned BCE.

# %% [markdown] slideshow={"slide_type": "slide", "title": "On a second corpus, TF-IDF goes from first to last in mAP"}
# ## Small AAPD
#
# We have only 2,000 of AAPD's abstracts, which we split into 1,260 for training, 140 for validation
# and 600 for testing. **This is not the paper's split**: the whole corpus is 28 times as large. Our
# rarest label has 5 training abstracts, and the whole corpus's rarest has 350 training abstracts.

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "Dot plot of seven losses and TF-IDF on small AAPD, which is not the paper's split. At 0.5, macro-F1 runs from 0.35 for BCE to 0.46 for ASL and ASLWC. Tuned, it runs from 0.43 to 0.46. In mAP the losses lie between 0.49 and 0.52, and TF-IDF is last with 0.44."}} slideshow={"slide_type": "-"}
# Draw the scores on small AAPD.
draw(
    scores["aapd_small"],
    "Small AAPD (not the paper's split): tuning closes most of the gap between the losses",
)

# %% slideshow={"slide_type": "skip"}
aapd_seeds = family(over_seeds, scores["aapd_small"])
show(aapd_seeds, "Small AAPD (not the paper's split)")

# %% [markdown] slideshow={"slide_type": "slide", "title": "On small AAPD, a small gain over BCE remains", "text": "| Over seeds | at 0.5 | tuned | mAP |\n|:--|:--|:--|:--|\n| ASLWC \u2212 BCE | **+0.105** \u2605 | **+0.020** \u2605 | **+0.011** \u2605 |\n| ASLWC \u2212 BCE, tail | **+0.156** \u2605 | **+0.055** \u2605 | **+0.043** \u2605 |\n| ASLWC \u2212 ASL | \u22120.006 | \u22120.003 | \u22120.001 |\n| ASLWC \u2212 TF-IDF | **+0.200** \u2605 | **+0.066** \u2605 | **+0.075** \u2605 |", "caption": "\u2605 Significant. **Not the paper's split**: only 600 test abstracts.<br>BCE may only have needed more epochs, and TF-IDF was not tuned for this corpus."}
# Over seeds, ASLWC beats BCE in all three ways: by 0.105 at 0.5, but by only 0.011 in mAP. Again no
# difference from ASL is significant. And TF-IDF, which had the best mAP on Reuters, has the worst
# (it was not tuned for this corpus).

# %% [markdown] slideshow={"slide_type": "notes"}
# These tests are over seeds only, because the course does not include this corpus's labels. There
# are just 600 test abstracts, so a gain of 0.01 or 0.02 might disappear on others.
#
# And were 30 epochs enough? Which epoch did each run keep?

# %% slideshow={"slide_type": "skip"}
for loss in ("bce", "aslwc"):
    curves = [results.load("frozen", loss, seed, "aapd_small").curve for seed in range(10)]
    print(
        f"{loss:6}",
        [1 + int(np.argmax([e["micro_f1"] + e["macro_f1"] for e in c])) for c in curves],
    )

# %% [markdown] slideshow={"slide_type": "notes"}
# As on Reuters, BCE always kept one of its last three epochs. So its lower mAP may mean only that
# it learns more slowly.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Would a gain on 20 Newsgroups be good news for the paper?", "text": "Even its rarest label has over 400 training posts. Suppose that ASLWC had gained as much there as on Reuters.", "answer": "Good for the loss, and bad for the explanation. A remedy for rare labels should do nothing where no label is rare. Such a case is a **negative control**."}
# ## 20 Newsgroups
#
# A remedy for rare labels should do nothing where no label is rare. So 20 Newsgroups is a
# **negative control** (陰性対照): its rarest label has over 400 training posts. If a loss gained as
# much here as on Reuters, we would doubt that rare labels were the reason.

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "Dot plot of seven losses and TF-IDF on 20 Newsgroups. All seven losses lie within about a point of each other in macro-F1, with BCE first. TF-IDF is above them all."}} slideshow={"slide_type": "slide", "title": "With no rare labels, the gain disappears", "caption": "The axes are narrow: in macro-F1 and mAP, the seven means lie within about 0.01."}
# Draw the scores on 20 Newsgroups.
draw(
    scores["20newsgroups"],
    "20 Newsgroups: no loss's mean is above BCE's, and TF-IDF is above them all",
)

# %% slideshow={"slide_type": "skip"}
news_seeds = family(over_seeds, scores["20newsgroups"])
show(news_seeds, "20 Newsgroups, over seeds")

# %% [markdown] slideshow={"slide_type": "notes"}
# In macro-F1 and mAP, all seven means lie within about 0.01. As in the paper, BCE is first. ASLWC
# is slightly behind it: significantly at 0.5 and in mAP, but not when tuned.

# %% [markdown] slideshow={"slide_type": "notes"}
# That fits the paper's explanation, but the corpora also differ in other ways. Our plan has only
# tests over seeds here. CBL's weights are all equal on this corpus, so it is just focal loss times
# 0.1 ([lesson 08](08_balanced_losses.ipynb)).

# %% [markdown] slideshow={"slide_type": "slide", "title": "A loss can raise $F_1$ in two ways", "text": "| The model | gain at 0.5 | gain when tuned | gain in mAP |\n|:--|:--|:--|:--|\n| ranks the documents better | yes | yes | yes |\n| only says yes more often | yes | less | none |", "caption": "Which of the two patterns do our losses show?"}
# ## What do the losses really change?
#
# A loss can raise $F_1$ in two ways. It can *rank* the documents better, so that more positives come
# before the negatives. Or it can keep the ranking, and only say yes more often.
#
# A better ranking should show in mAP. A model that only says yes more often gains at 0.5, gains less
# against a tuned rival, and gains nothing in mAP.

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "Line chart of each system's gain over BCE on three corpora, at 0.5, at tuned thresholds and by mAP. On Reuters and small AAPD, the losses' lines start up to 0.11 above BCE, and come together within 0.015 of it. TF-IDF's line stays about 0.06 above BCE on Reuters, and 0.05 or more below on small AAPD. On 20 Newsgroups all the losses stay just below BCE, and TF-IDF is up to 0.025 above it."}} slideshow={"slide_type": "slide", "title": "Our losses mainly make the model say yes more often"}
# Draw each system's gain over BCE, in all three ways.
columns = [column.format("") for column in WAYS.values()]
SHAPES = {"focal": ":", "CBL": "-.", "BCE + pos_weight": (0, (4, 1, 1, 1, 1, 1)), "TF-IDF": "--"}
fig, axes = plt.subplots(1, 3, figsize=(9.5, 4.6), sharey=True)
for ax, (corpus, title) in zip(axes, CORPORA.items(), strict=True):
    ax.axhline(0, color=COLOURS["BCE"], lw=1.5, label="BCE")
    for name in [name for name in COLOURS if name in scores[corpus] and name != "BCE"]:
        gain = scores[corpus][name][columns].mean() - scores[corpus]["BCE"][columns].mean()
        line = {"ls": SHAPES.get(name, "-"), "lw": 2.6 if name == "ASLWC" else 1.4}
        ax.plot(gain.to_numpy(), color=COLOURS[name], label=LABELS.get(name, name), **line)
        for x, style in enumerate((AT_HALF, TUNED, NO_THRESHOLD)):
            ax.plot(x, gain.iloc[x], color=COLOURS[name], **style | {"label": None})
    ax.set_xticks(range(3), ["macro-F1\nat 0.5", "macro-F1,\ntuned", "mAP (no\nthreshold)"])
    ax.set_title(title, weight="normal", size=11)
    ax.margins(x=0.15)
axes[0].set_ylabel("mean test score minus BCE's")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
fig.suptitle(
    "The losses mostly move the threshold: with no threshold, little of their gain is left",
    x=0.01,
    ha="left",
)
plt.show()

# %% jupyter={"source_hidden": true} slideshow={"slide_type": "slide", "title": "The seven losses rank the documents about equally well", "caption": "The highest of the seven losses' means, minus the lowest"} tags=["slide-output-only"]
# For each corpus: the best of the seven losses' means, minus the worst.
spread = {}
for corpus, title in CORPORA.items():
    seven = pd.DataFrame({name: scores[corpus][name][columns].mean() for name in LOSSES})
    spread[title.replace("\n", " ")] = (seven.max(axis=1) - seven.min(axis=1)).to_numpy()
pd.DataFrame(spread, index=list(WAYS)).T.rename_axis(columns="best loss minus worst")

# %% [markdown] slideshow={"slide_type": "fragment", "text": "> Moving the threshold is still useful: a loss that works at 0.5 needs no tuning."}
# **In these runs, the seven losses rank the documents about equally well. What they mostly move is the
# threshold.** The model changes mAP more than the loss does. TF-IDF is above all seven on Reuters and
# 20 Newsgroups, and below all seven on small AAPD.

# %% [markdown] slideshow={"slide_type": "notes"}
# "About equally" is not "exactly": on the tail, ASLWC's mAP is 0.04 below BCE's on Reuters, and
# 0.04 above it on small AAPD.
#
# Moving the threshold is useful, too. A loss that works at 0.5 needs no tuning, and rare labels
# give us few positives to tune on. CBL-NTR moves each label's threshold separately, which one tuned
# threshold cannot copy ([lesson 09](09_asymmetric_loss.ipynb)). That may be why its tuned macro-F1
# stays 0.04 above BCE's on Reuters.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Which of ASLWC's three modules matters most?", "text": "An **ablation study** removes one part at a time, and trains again.\n\n1. Without balancing, every label's weight is 1.\n2. Without focusing, it is a weighted BCE on soft targets.\n3. Without smoothing, the targets are 0 or 1.", "answer": "Focusing. Without it, macro-F1 on Reuters at 0.5 falls from 0.540 to 0.458."}
# ## Which module matters?
#
# ASLWC has three modules, and the paper tests only the three together. An **ablation study**
# (アブレーション研究) removes one part at a time, and trains again.
#
# | Without | We set | What is left |
# |:--|:--|:--|
# | balancing | $\beta = 0$, so every label's weight is 1 | focusing and smoothing |
# | focusing | $\gamma_+ = \gamma_- = m = 0$ | weighted BCE, on soft targets |
# | smoothing | $\alpha = 0$, so the targets are 0 or 1 | ASL, with label weights |

# %% [markdown] slideshow={"slide_type": "notes"}
# Our `blended` reading almost ignores the related labels ([lesson 10](10_aslwc.ipynb)), so removing
# its smoothing can hardly matter. We therefore also study the `corpus` reading, which keeps the
# paper's equation 3. With no smoothing the two are the same loss. This section is outside our plan,
# so it describes the runs and makes no test.

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "Dot plot of ASLWC's blended and corpus readings on Reuters, whole and with each module removed, beside BCE. Without focusing, macro-F1 at 0.5 falls from 0.54 to 0.46 for blended and from 0.52 to 0.37 for corpus. Removing balancing or smoothing changes it little. No variant has a higher mAP than BCE."}} slideshow={"slide_type": "slide", "title": "In our readings, balancing and smoothing add little", "caption": "Outside our plan, so we make no test. The authors' program may behave differently."}
# Draw the ablation of both readings, on Reuters.
variants = {
    "“blended”, whole": "default",
    "“blended”, no balancing": "no_balancing",
    "“blended”, no focusing": "no_focusing",
    "“corpus”, whole": "corpus",
    "“corpus”, no balancing": "corpus_no_balancing",
    "“corpus”, no focusing": "corpus_no_focusing",
    "either, no smoothing": "no_smoothing",
}
ablation = {name: seeds("reuters", "aslwc", variant) for name, variant in variants.items()}
ablation["BCE"] = reuters["BCE"]
draw(
    ablation,
    "Reuters, two readings of ASLWC: only removing the focusing costs much",
    ["macro_f1", "mean_ap"],
)

# %% slideshow={"slide_type": "skip"}
means(ablation)[["macro-F1", "mAP"]]

# %% [markdown] slideshow={"slide_type": "notes"}
# - **Focusing** matters most at 0.5, in both readings. For `corpus`, a tuned threshold recovers
#   most of the fall, and mAP hardly moves. For `blended`, tuning does not help: without focusing,
#   the soft targets act at full strength, and mAP falls far below BCE's.
# - **Balancing** changes each mean by about 0.01 at most. Its weights are nearly all equal.
# - **Smoothing** shows no benefit. The variant without it has the best mAP of the seven variants,
#   0.648 against 0.607 for the whole `corpus` reading.
#
# So the modules interact: what one of them does depends on the others. The authors' program may
# behave differently.

# %% [markdown] slideshow={"slide_type": "slide", "title": "With one trained layer, ASLWC leads in macro-F1, but not in mAP"}
# ## With an encoder that learns
#
# No loss can improve the features of a frozen encoder. Is that why the rankings were so alike? We ask
# the two RoBERTas of [lesson 11](11_fine_tuning_roberta.ipynb), on Reuters only. We tuned both recipes with
# ASLWC at 0.5, after a look at the test stories. The runs also differ in precision: 32 or 16 bits.
#
# ### The shortened RoBERTa

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "Dot plot of seven losses with the shortened RoBERTa on Reuters, beside TF-IDF. At 0.5, ASLWC has the best macro-F1, 0.60, and BCE the worst, 0.53. In mAP the losses lie between 0.65 and 0.69, ASLWC's own seeds cover most of that range, and TF-IDF has 0.73."}} slideshow={"slide_type": "-", "caption": "Its gain over BCE, tuned too, is significant over documents, but not over three seeds."}
# Draw the scores of the shortened RoBERTa.
recipe = "roberta_cpu"
roberta = {name: seeds("reuters", loss, recipe=recipe) for loss, name in plots.LOSS_NAMES.items()}
roberta["TF-IDF"] = reuters["TF-IDF"]
draw(roberta, "Shortened RoBERTa on Reuters: ASLWC leads in macro-F1, but not in mAP")

# %% slideshow={"slide_type": "skip"}
show(family(over_seeds, roberta), "Shortened, over seeds")

# %% tags=["slow"] slideshow={"slide_type": "skip"}
shortened = {"TF-IDF": runs["TF-IDF"][:3]}
for name in ("BCE", "ASL", "ASLWC"):
    shortened[name] = [results.load("roberta_cpu", name.lower(), seed) for seed in range(3)]
show(family(over_documents, shortened, ["at 0.5", "tuned"]), "Shortened, over documents")

# %% [markdown] slideshow={"slide_type": "notes"}
# This is the frozen model's pattern: ASLWC's lead over BCE is 0.073 at 0.5, 0.035 when tuned, and gone in
# mAP. Over documents, even the tuned lead is significant. Over seeds, nothing is, since three seeds give
# a test little power. So these *models* beat BCE's, but we have not shown that the *loss* does.

# %% [markdown] slideshow={"slide_type": "slide", "title": "With all of RoBERTa, tuning removes the gain over BCE", "text": "| One seed | macro-F1 at 0.5 | tuned | mAP |\n|:--|--:|--:|--:|\n| BCE | 0.603 | 0.630 | 0.719 |\n| ASL | 0.624 | 0.624 | 0.716 |\n| ASLWC (our reading) | 0.630 | 0.630 | 0.717 |\n| balanced TF-IDF | 0.509 | 0.566 | 0.726 |", "caption": "Of ASLWC's gains, only those over TF-IDF are significant.<br>This recipe already draws rare labels' stories more often, leaving a loss less to do."}
# ### The whole RoBERTa
#
# Here all twelve layers learn, with one seed for each loss. The recipe draws stories with rare labels more
# often. That is itself a remedy for the tail, so it leaves less for a loss to do.

# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"}
# Lay out its scores.
trained = ("BCE", "ASL", "ASLWC")
whole = {name: seeds("reuters", name.lower(), recipe="roberta_full") for name in trained}
means(whole | {"TF-IDF": reuters["TF-IDF"]})

# %% tags=["slide-output-only"] slideshow={"slide_type": "skip"}
whole_runs = {name: [results.load("roberta_full", name.lower())] for name in whole}
whole_runs["TF-IDF"] = runs["TF-IDF"][:1]
show(family(over_documents, whole_runs, ["at 0.5", "tuned"]), "Whole RoBERTa, over documents")

# %% [markdown] slideshow={"slide_type": "notes"}
# **The small models' pattern holds for the whole one.** At 0.5, ASLWC trades micro-F1 for macro-F1, much as
# ASL does. Tuning brings BCE level, and the three mAPs lie within 0.003. But the gain over BCE at 0.5 is
# now only 0.026, and not significant. And ASLWC beats TF-IDF, even when tuned.

# %% [markdown] slideshow={"slide_type": "slide", "title": "With the frozen model, the claims about BCE hold at 0.5", "text": ""}
# ## The verdicts
#
# The paper makes its claims at 0.5. The other two columns ask whether a gain is more than a
# threshold. Each verdict (判定) is about our reading of ASLWC, with the `frozen` model unless it names RoBERTa.
#
# - *Supported*: significant over seeds and over documents.
# - *Supported†*: significant over seeds, where we made no test over documents.
# - *Not shown*: not significant. *Reversed†*: significant over seeds, in the other direction.

# %% [markdown] slideshow={"slide_type": "-", "text": "| ASLWC\u2026 | Corpus | at 0.5 | tuned | mAP |\n|:--|:--|:--|:--|:--|\n| beats BCE, tail too | Reuters | **supported** | not shown | reversed\u2020 |\n| | small AAPD | **supported**\u2020 | **supported**\u2020\u2021 | **supported**\u2020\u2021 |\n| beats ASL | both | not shown | not shown | not shown |\n| is behind BCE | 20 Newsgroups | **supported**\u2020 | not shown | **supported**\u2020 |", "caption": "\u2020 Over seeds only. \u2021 BCE may have needed more epochs.<br>Our reading, frozen encoder. Small AAPD is not the paper's split."}
# | The paper's claim, in our words | Where | Macro-F1 at 0.5 | Tuned | mAP |
# |:--|:--|:--|:--|:--|
# | ASLWC beats BCE (§4.4), on rare labels too (§4.5) | Reuters | **supported** | not shown | reversed† |
# | | Reuters, shortened RoBERTa | not shown¶ | not shown¶ | not shown |
# | | Reuters, whole RoBERTa | not shown | not shown | no test |
# | | small AAPD | **supported†** | supported†‡ | supported†‡ |
# | It beats ASL (§4.4) | both | not shown | not shown | not shown |
# | | Reuters, whole RoBERTa | not shown | not shown | no test |
# | BCE stays ahead of it (§4.4) | 20 Newsgroups | **supported†** | not shown | **supported†** |
#
# † Over seeds only. ‡ BCE may only have needed more epochs. ¶ Significant over documents, but not over
# three seeds. Small AAPD is not the paper's split.

# %% [markdown] slideshow={"slide_type": "slide", "title": "For the other claims, our plan has no test", "text": "| The paper's claim | What we saw, at 0.5 |\n|:--|:--|\n| ASLWC has the best micro-F1 | Sixth of seven on Reuters, though above ASL |\n| It beats CBL-NTR on Reuters | Below it on both scores |\n| The gain comes from rare labels | On Reuters, the tail gives 64% of it |\n| It reaches 0.911 micro-F1 | 0.888 after 3 epochs; the paper had 50 |", "caption": "Frozen model; last row, whole RoBERTa"}
# Our plan has no test for the other claims, so we only describe them, again with the `frozen` model.
#
# | The paper's claim, in our words | What we saw, at 0.5 |
# |:--|:--|
# | ASLWC has the best micro-F1 (§4.4) | It is sixth of seven on Reuters and small AAPD, but above ASL by 0.006 and 0.007, much as in the paper. |
# | It beats CBL-NTR and DBL on Reuters (§4.4) | It is below CBL-NTR on both scores, and above DBL only in macro-F1. |
# | Its gain probably comes from rare labels (§4.5) | On Reuters, the tail (a third of the labels) gains 0.158, and so gives 64% of the gain over BCE. |
# | It may help mainly under strong imbalance (§4.5) | It gains on two corpora with rare labels, and not on the one without. |
# | It reaches 0.911 micro-F1 on Reuters (abstract) | Our whole RoBERTa has 0.888, after 3 epochs to the paper's 50. |

# %% [markdown] slideshow={"slide_type": "slide", "title": "\u201cNot shown\u201d (not significant) does not mean \u201cfalse\u201d", "text": "- The paper's broad pattern appears with all three of our models.\n- Most of the gain at 0.5 is a moved threshold.\n- We could not show that ASLWC beats ASL in macro-F1 or mAP.\n\n> With 50 epochs and the authors' own program, ASLWC may really rank better. Only those runs could say."}
# So the paper's broad pattern appears with all three of our models. Weakening the negatives raises macro-F1
# at 0.5, where there are rare labels. Most of that gain is a moved threshold, and we could not show
# that ASLWC beats ASL in macro-F1 or mAP.
#
# **"Not shown" is not "false".** With 50 epochs and the authors' own program, ASLWC may really
# rank better. Only those runs could say, and they would need tuned thresholds and mAP.

# %% [markdown] slideshow={"slide_type": "slide", "title": "What to remember", "text": "- Say first how your experiment differs.\n- Choose a few tests, correct them as a family, and report them all.\n- A gain should hold over seeds *and* over documents.\n- Compare at 0.5, tuned, and by mAP. Our losses mostly moved the threshold.\n- Include a good baseline, several corpora, an ablation and a negative control."}
# ## What to remember
#
# - Say first how your experiment differs from the one that you compare it with.
# - Choose a few tests, correct them as a family, and report them all.
# - One seed cannot rank close methods. A gain should hold over seeds *and* over documents.
# - Compare at 0.5, at tuned thresholds, and by mAP. In our runs, up to the whole RoBERTa, the losses mostly
#   moved the threshold.
# - Include a good simple baseline, and more than one corpus. By mAP, TF-IDF was first on two corpora,
#   and last on the third.
# - An ablation shows which part matters, and a negative control checks the reason given for a gain.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Exercises
#
# ### Exercise 1: what would one run of each have shown?
#
# Many studies train each method once, with unrelated seeds. How often would such a study put the
# first method ahead?
#
# Write `chance_of_winning(first, second)`, for two arrays of scores, one score for each run.
# Compare *every* run of the first method with *every* run of the second, and return the share of
# the comparisons that the first wins. A tie is half a win.
#
# For `[0.5, 0.7]` against `[0.4, 0.6]`, the answer is 0.75.


# %% slideshow={"slide_type": "skip"}
def chance_of_winning(first, second):
    return ...  # your code here


lesson12.chance_of_winning.check(chance_of_winning)

# %% slideshow={"slide_type": "skip"}
# lesson12.chance_of_winning.hint()

# %% slideshow={"slide_type": "skip"}
# lesson12.chance_of_winning.solution()

# %% [markdown] slideshow={"slide_type": "skip"}
# Once your function passes, give it `reuters["ASLWC"]["macro_f1"].to_numpy()` and the same for ASL.
# How often would a study with one run of each report the opposite order to our means? And against
# BCE?

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Exercise 2: what does peeking at the test data gain?
#
# We chose each run's threshold on validation data. How much higher would our scores look if we had
# chosen it on the test data? That mistake is called *peeking*.
#
# Write `gain_from_peeking(validation, test)`. Both are arrays of scores, with a row for each seed
# and a column for each threshold. For each seed, take its best test score, minus its test score at
# the threshold that validation chooses (the first, in a tie). Return the mean over the seeds.
#
# A seed with validation scores `[0.5, 0.6]` and test scores `[0.5, 0.4]` gains 0.1.


# %% slideshow={"slide_type": "skip"}
def gain_from_peeking(validation, test):
    return ...  # your code here


lesson12.gain_from_peeking.check(gain_from_peeking)

# %% slideshow={"slide_type": "skip"}
# lesson12.gain_from_peeking.hint()

# %% slideshow={"slide_type": "skip"}
# lesson12.gain_from_peeking.solution()

# %% [markdown] slideshow={"slide_type": "skip"}
# For real arrays, take `run.scores(part, threshold).loc["all", "macro_f1"]` for each run in
# `runs["ASL"]` and each of `results.THRESHOLDS`, with `part` first `"validation"` and then
# `"test"`. Does peeking gain more or less than ASLWC's lead of 0.008 over ASL at 0.5?

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Exercise 3: how many seeds would it take?
#
# On Reuters at 0.5, ten seeds could not show ASLWC's lead of 0.008 over ASL. How many would we need?
#
# With $n$ seeds, an uncorrected t test is significant when the mean gain is at least
# $t^* \cdot \text{SD} / \sqrt{n}$ from 0. Here SD is the standard deviation of the gains, and $t^*$ is
# `stats.t.ppf(0.975, n - 1)`.
#
# Write `seeds_needed(gains, reach)`. `gains` is an array of the gains so far, one for each seed. Suppose
# that their SD stays as it is. Return the smallest $n$, at least 2, for which a mean gain of `reach`
# would be significant.
#
# The gains `[0.01, 0.02, 0.03]` have an SD of 0.01. Three seeds need a mean gain of 0.025, and four need
# 0.016. So for `reach = 0.02` the answer is 4.


# %% slideshow={"slide_type": "skip"}
def seeds_needed(gains, reach):
    return ...  # your code here


lesson12.seeds_needed.check(seeds_needed)

# %% slideshow={"slide_type": "skip"}
# lesson12.seeds_needed.hint()

# %% slideshow={"slide_type": "skip"}
# lesson12.seeds_needed.solution()

# %% [markdown] slideshow={"slide_type": "skip"}
# The real gains are `reuters["ASLWC"]["macro_f1"] - reuters["ASL"]["macro_f1"]`. Try
# `reach = 0.008`. If the true gain is 0.008, the measured one will be smaller half the time, so
# this number of seeds gives a power of only about 50%. Try 0.005 too. Fix the number before you
# train: adding seeds until $p \le 0.05$ makes type I errors more likely. And which doubt would
# remain, however many seeds you ran?

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Questions
#
# **1.** A reader of the ablation writes: “Removing the smoothing costs nothing, so the paper's smoothing
# is useless.” Find two flaws.
#
# <details>
# <summary>Answer</summary>
#
# We removed *our readings* of the smoothing, and both had already switched it off for most labels.
# And we used one corpus and a frozen encoder, whose features no loss can change. The authors'
# program, with RoBERTa, may behave differently.
#
# </details>

# %% [markdown] slideshow={"slide_type": "skip"}
# **2.** A new loss beats BCE by 8 points of macro-F1 at the threshold of 0.5, with $p < 0.001$ over
# seeds and over documents. Its authors conclude that it *ranks* rare labels' stories better. What
# cheap experiment should come first?
#
# <details>
# <summary>Answer</summary>
#
# Compare their mAP, and their scores at tuned thresholds. Neither needs new training. A loss that only
# says yes more often gains at 0.5 with no better ranking, and both tests will rightly call that gain real.
# On Reuters, ASLWC's gain of 0.083 became 0.017 when tuned, and −0.014 in mAP.
#
# </details>

# %% [markdown] slideshow={"slide_type": "skip"}
# **3.** Suppose that ASLWC had gained as much over BCE on 20 Newsgroups as on Reuters. Would that
# have been good or bad news for the paper?
#
# <details>
# <summary>Answer</summary>
#
# Good for the loss, and bad for the explanation. 20 Newsgroups has no rare labels, so the
# gain would have needed some other cause, which might then act on Reuters too. A negative
# control tests the *reason* given for a gain.
#
# </details>

# %% [markdown] slideshow={"slide_type": "notes"}
# On Reuters' tail, no system here has a mean macro-F1 above 0.36, and no loss clearly improved the ranking.
# But the loss is only one of the things that we can change. [Lesson 13](13_beyond_the_paper.ipynb) tries
# others. After the term, [lesson 19](19_your_own_loss.ipynb) puts a loss of your own to such tests.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Sources
#
# - Yasuda, Miyazaki and Goto, 「マルチラベル分類のための重みつき非対称損失関数」 ("the paper"): the abstract and sections
#   4.4 and 4.5 for its claims, section 4.2 for its recipe, and Table 2.
# - Lessons [04](04_significance_tests.ipynb) and [05](05_is_the_gain_real.ipynb) give the sources of the tests.
# - Reuters-21578, Distribution 1.0, labelled by Reuters Ltd. and Carnegie Group.
# - AAPD, by Yang et al. (2018), as cited by the paper. Its labels are the subjects that the arXiv authors chose.
# - 20 Newsgroups, collected by Ken Lang, in Jason Rennie's split by date.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## 日本語のまとめ
#
# このまとめは言語モデルが書いたもので、日本語母語話者による確認は受けていません。
# (This summary is model-written, and no native speaker has checked it.)
#
# ### 問い
#
# 論文の主な結果の表では、ロイターと AAPD のすべての列で ASLWC が最も高い値になっています。ただし、どの値も閾値0.5での5回の実験の平均で、標準偏差も検定の結果も示されていません。自分たちで実験して検定すると、論文の主張のうち、どれが支持されるでしょうか。
#
# ### 用語
#
# - 仮説族（family）：多重比較の補正をまとめて行う、ひとまとまりの検定のことです。
# - ホルム法（Holm's correction）：仮説族のどこかで第一種の過誤が起こる確率を、有意水準以下に抑える補正の方法です。
# - 対応のあるt検定（paired t test）：対になった値の差の平均が0と異なるかを調べる検定で、ここでは同じ乱数シードの実験どうしを対にします。
# - ランダム化検定（randomization test）：2つの手法の予測を文書ごとに無作為に入れ替え、観測された差が偶然でも生じるかを調べる検定です。
# - 平均精度の平均（mean average precision）：各ラベルの平均精度のマクロ平均（mAP）で、閾値によらずに順位付けの良さを測ります。
# - アブレーション研究（ablation study）：手法の構成要素を1つずつ取り除いて学習し直し、どの要素が効いているかを調べる実験です。
# - 陰性対照（negative control）：改善の理由についての説明が正しければ、効果が出ないはずの条件です。
#
# ### 覚えておくこと
#
# - 自分の実験が比較相手の実験とどこで異なるのかを、最初に述べます。
# - 検定は少数に絞り、仮説族としてまとめて補正し、結果はすべて報告します。
# - 乱数シードが1つだけでは、性能の近い手法に順位は付けられません。改善は、シードについての検定と文書についての検定の両方で確かめます。
# - 閾値0.5、調整した閾値、mAP のそれぞれで比較します。この講義の実験では、RoBERTa の全層を学習させた場合も含めて、損失関数の違いは、主に閾値を動かす効果として現れました。
# - 単純でも十分に強いベースラインを入れ、複数のコーパスで比べます。mAP で見ると、TF-IDF は2つのコーパスで最上位でしたが、3つ目では最下位でした。
# - どの要素が効いているかはアブレーション研究で、改善の理由についての説明が正しいかは陰性対照で確かめます。
