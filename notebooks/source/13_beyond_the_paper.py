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

# %% [markdown] slideshow={"slide_type": "slide", "title": "What do you know about a rare label that the model does not?", "text": "- Train one model, shared by all labels, on the outputs of others\n- Use a label's name as evidence, and set its threshold by its frequency\n- Say how much of a lead over a published score is real"}
# # 13 · Beyond the paper
#
# One Reuters test story has the headline SOUTH KOREA RAISES NAPHTHA PRICE, and its only label is
# `naphtha`. You could label it without knowing what naphtha is. Our small network misses it with
# all seven losses. **What do you know that it does not, and can we give that knowledge to a
# model?**
#
# By the end of this lesson you can
#
# - train one model, shared by all labels, on the outputs of others;
# - use a label's name as evidence, and set its threshold by its frequency;
# - say how much of a lead over a published score is real.

# %% [markdown] slideshow={"slide_type": "notes"}
# About 65 minutes, and 25 more for the exercises. You need Reuters' texts, but no PyTorch. Four cells
# train models, so you will wait a little for them.
# [日本語のまとめ](#日本語のまとめ)

# %% slideshow={"slide_type": "skip"}
import sys

if "google.colab" in sys.modules:  # on Colab, upload the course first: see docs/colab.md
    get_ipython().run_line_magic("pip", "install --quiet mltc_course-*.whl")

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn import linear_model, model_selection, pipeline, preprocessing, svm
from sklearn.feature_extraction.text import TfidfVectorizer

from mltc_course import beyond, clues, corpora, metrics, plots, results, significance
from mltc_course.exercises import lesson13

plots.use_style()

# %% [markdown] slideshow={"slide_type": "slide", "title": "All seven losses miss a test story that you would not", "text": "> SOUTH KOREA RAISES NAPHTHA PRICE\n\nIts only label is `naphtha`, which has just these two training stories:"}
# ## Two stories to learn from

# %% slideshow={"slide_type": "-"} tags=["slide-output-only"]
corpus = corpora.load("reuters")
texts, y, names = corpus.train.texts, corpus.train.labels, corpus.label_names
n = y.sum(axis=0)  # each label's number of training stories
for i in np.flatnonzero(y[:, names.index("naphtha")]):
    print(f"{texts[i][:60]}...\n    {', '.join(corpus.names_of(y[i]))}")

# %% [markdown] slideshow={"slide_type": "fragment", "text": "> You read the label's name, and know that a name in a headline is good evidence."}
# That is all the training data for `naphtha`. A loss can give these two stories more weight, but
# cannot say *which* of their words matter. You read the label's name, and you know from other
# labels that a name in a headline is good evidence. We will give a model both kinds of knowledge.

# %% [markdown] slideshow={"slide_type": "slide", "title": "We looked at the test stories more than once", "text": "- Five early versions of this method were scored on them.\n- Then eight variants were scored on them.\n- One variant, and the final comparisons, were added after we had seen scores.\n\n> **Our test scores may be too high.** Only new stories could remove this doubt."}
# ## How often did we look at the test stories?
#
# More than once, so **our test scores may be too high**.
#
# - Five early versions of this lesson's method were scored on them.
# - The method's details were then chosen on training and validation stories, and eight variants were
#   scored on the test stories.
# - One of the eight, a mix with RoBERTa, was added after we had seen the other scores. This
#   lesson's final comparisons were also added then.
#
# Only new stories could remove this doubt.

# %% [markdown] slideshow={"slide_type": "slide", "title": "We choose each step by cross-validation", "text": "The validation stories hold only 8 positives of the tail. So:\n\n1. Cut the 6,992 training stories into five **folds**.\n2. Predict each fold from the other four.\n3. Score at 0.5, at a tuned threshold, and by mAP.\n\n> These scores are somewhat optimistic, so they only choose between steps."}
# ### Scores without the test stories
#
# The validation stories hold only 8 positives of the tail (the rarest third). So we build the
# method by cross-validation: we cut the 6,992 training stories into five **folds** (フォールド), and
# predict each fold from the other four. The folds are blocks of consecutive stories, because a news
# agency often repeats a story soon after sending it.
#
# Every step gets [lesson 03](03_many_labels.ipynb)'s three views: at 0.5, at a tuned threshold, and
# by mean average precision (mAP). `tuned` picks the threshold with the best `merit`, micro-F1 plus
# macro-F1. `report`, in a folded cell, puts the three views in a table.

# %% slideshow={"slide_type": "skip"}
fold = np.arange(len(y)) * 5 // len(y)  # 0 to 4


def merit(truth, predicted):
    return metrics.f1(truth, predicted, "micro") + metrics.f1(truth, predicted, "macro")


def tuned(truth, p):
    return max(results.TUNING_THRESHOLDS, key=lambda tau: merit(truth, p >= tau))


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"}
# Define `report`, which lays out each step's scores as a table.
def row_of(truth, p, rules):
    row = {
        (rule, f"{mean}-F1"): metrics.f1(truth, p >= tau, mean)
        for rule, tau in rules.items()
        for mean in ("micro", "macro")
    }
    each = [metrics.average_precision(truth[:, j], p[:, j]) for j in range(truth.shape[1])]
    return pd.Series(row | {("no threshold", "mAP"): np.mean(each)})


def report(*chosen):
    rows = {s: row_of(y, steps[s], {"at 0.5": 0.5, "tuned": tuned(y, steps[s])}) for s in chosen}
    return pd.DataFrame(rows).T.rename_axis(columns=["cross-validated", ""])


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"}
# Check the claims above.
korea = corpus.test.ids.index("test/17880"), names.index("naphtha")
frozen = [results.load("frozen", loss, seed) for loss in plots.LOSS_NAMES for seed in range(10)]
assert not any(run.predicted(threshold=tau)[korea] for run in frozen for tau in (0.5, "tuned"))
tail = corpus.groups == "low"
assert (len(y), corpus.validation.labels[:, tail].sum(), y[:, tail].sum()) == (6992, 8, 99)

# %% [markdown] slideshow={"slide_type": "slide", "title": "Step 1 trains a support vector machine for each label", "caption": "The **hinge loss**. $z$ is the SVM's output, from TF-IDF features, and $y$ is 0 or 1.<br>The SVM says yes if $z \\ge 0$."}
# ## Step 1: a classifier for each label
#
# A linear **support vector machine** (サポートベクターマシン), or SVM, computes an output $z$ from a
# story's TF-IDF features, just as logistic regression computes a logit. It says yes if $z \ge 0$. What
# differs is the loss, the **hinge loss** (ヒンジ損失):
#
# $$\ell = y \max(0,\, 1 - z) + (1 - y) \max(0,\, 1 + z)$$
#
# A positive has no loss from $z = 1$ upwards, and a negative has none from $z = -1$ downwards. The band
# between is the SVM's *margin*. Training also keeps the coefficients small, which makes that band wide.

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "Left: made-up positives and negatives in a plane, a line at z = 0 between them, and a shaded band from z = -1 to z = 1. The few points inside the band are ringed. Right: the loss of a positive against z. The hinge loss and its square are exactly 0 from z = 1 upwards, while BCE only approaches 0."}} slideshow={"slide_type": "slide", "title": "An SVM ignores the stories that are clearly right", "caption": "The circled points are the *support vectors*. We train with the squared hinge."}
# Draw an SVM on made-up points, and its loss.
rng = np.random.default_rng(3)
kind = np.repeat([0, 1], 25)
points = rng.normal(size=(50, 2)) * 0.75 + np.where(kind[:, None], [1.3, 0.8], [-1.3, -0.8])
toy = svm.LinearSVC(C=0.5).fit(points, kind)
grid = np.stack(np.meshgrid(np.linspace(-3.8, 3.8, 9), np.linspace(-2.8, 2.8, 9)), axis=-1)
height = grid @ toy.coef_[0] + toy.intercept_[0]
inside = (2 * kind - 1) * toy.decision_function(points) < 1

fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.7))
left.contourf(*grid.transpose(2, 0, 1), height, [-1, 1], colors=[plots.GREY], alpha=0.13)
style = {"colors": "black", "linewidths": 1, "linestyles": ["--", "-", "--"]}
left.contour(*grid.transpose(2, 0, 1), height, [-1, 0, 1], **style)
for z, words in {-1: "−1", 0: "0", 1: "1  (the output $z$)"}.items():
    x = (z - toy.intercept_[0] - 2.8 * toy.coef_[0, 1]) / toy.coef_[0, 0]
    left.text(x - 0.2, 2.92, words)
left.set_ylim(-2.9, 3.4)
left.plot(*points[kind == 1].T, "o", color=plots.BLUE, ms=5, label="positive")
left.plot(*points[kind == 0].T, "s", color=plots.ORANGE, ms=5, label="negative")
left.plot(*points[inside].T, "ko", ms=11, fillstyle="none", label="has a loss")
left.set(xlabel="first feature (made-up data)", ylabel="second feature", xticks=[], yticks=[])
left.set_title("Only points near the boundary count")
fig.legend(loc="outside lower left", ncols=3, handletextpad=0.2)
z = np.linspace(-1, 3, 201)
right.axvspan(-1, 1, color=plots.GREY, alpha=0.13, lw=0)
right.plot(z, np.maximum(0, 1 - z), color="black", label="hinge")
right.plot(z, np.maximum(0, 1 - z) ** 2, "--", color="black", lw=1.5, label="squared hinge")
right.plot(z, np.logaddexp(0, -z), ":", color=plots.LOSS_COLOURS["bce"], label="BCE")
right.set(xlabel="output $z$ (shaded: the margin)", ylabel="loss of a positive", ylim=(-0.1, 2.5))
right.set_title("The hinge loss is 0 from z = 1")
right.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "slide", "title": "How many tail positives will the SVMs find?", "text": "**In-sample**, on stories that they were trained on, they find 98% of the tail's 99 positives.\n\nHow many will they find **out-of-fold**, on stories that were held out?", "answer": "None. All 99 have an output below 0."}
# Only the circled points, the *support vectors*, decide the boundary. `clues.learn` trains an SVM
# for each label, with scikit-learn's squared hinge loss. `clues.gather` returns their outputs under
# the key `"margin"`, which here means $z$ and not the band. (`clues.terms` gives a story's first
# words extra weight, because news puts its subject first.)
#
# An output is **in-sample** (標本内) if the SVM was trained on that story, and **out-of-fold**
# (フォールド外) if the story's fold was held out.

# %% tags=["slow"] slideshow={"slide_type": "skip"}
tfidf = TfidfVectorizer(analyzer=clues.terms, sublinear_tf=True)
vectors = sparse.csr_array(tfidf.fit_transform(texts))


def out_of_fold(phrases):  # for each label, the phrases to look for: none until step 3
    stories, parts = clues.Documents(vectors, *clues.find_phrases(texts, phrases)), []
    for held_out in range(5):
        learnt = clues.learn(stories[fold != held_out], y[fold != held_out])
        parts.append(clues.gather(stories[fold == held_out], learnt))
    return {key: np.vstack([part[key] for part in parts]) for key in parts[0]}


unnamed = out_of_fold([[] for name in names])  # each value is (stories, labels)

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "Histograms of the SVM outputs of positives, for head, medium and tail labels. In-sample outputs are nearly all above 0 in every third. Out-of-fold outputs are mostly above 0 for head labels, mostly below for medium labels, and all below for tail labels."}} slideshow={"slide_type": "slide", "title": "In-sample outputs hide the problem"}
# Draw the positives' outputs, in-sample and out-of-fold.
stories = clues.Documents(vectors, *clues.find_phrases(texts, [[name] for name in names]))
in_sample = clues.gather(stories, clues.learn(stories, y))
kinds = {"in-sample": (in_sample, plots.GREY), "out-of-fold": (unnamed, plots.BLUE)}
thirds = {"high": "head", "middle": "medium", "low": "tail"}
fig, axes = plt.subplots(1, 3, figsize=(8.6, 3.2), sharex=True)
for ax, (third, word) in zip(axes, thirds.items(), strict=True):
    positives, shares = (y == 1) & (corpus.groups == third), []
    for label, (features, colour) in kinds.items():
        z = features["margin"][positives]
        ax.hist(z, np.linspace(-1.5, 3, 31), color=colour, alpha=0.6, lw=0, label=label)
        shares.append(f"{np.mean(z >= 0):4.0%} {label}")
    print(f"{word:6} labels, {positives.sum():5,} positives, found: {', '.join(shares)}")
    ax.axvline(0, color="black", lw=0.8)
    ax.set(xlabel=f"output $z$, {word} labels")
axes[0].set_ylabel("positives")
axes[2].legend(loc="upper right", handlelength=1)
fig.suptitle("A tail label's SVM finds its training stories, and no others", x=0.01, ha="left")
plt.show()

# %% [markdown] slideshow={"slide_type": "notes"}
# Out-of-fold, the SVMs find none of the tail's 99 positives. (For 16 of them, the other folds hold
# no story of that label.) Is 0 simply too high a threshold? To tune it as usual, we map $z$ into
# the range 0 to 1, with $\sigma(4z)$, so that 0 becomes 0.5. The 4 is only a convenient scale.

# %% slideshow={"slide_type": "skip"}
steps = {"SVMs": special.expit(4 * unnamed["margin"])}
report("SVMs")

# %% [markdown] slideshow={"slide_type": "notes"}
# Tuning alone raises macro-F1 from 0.359 to 0.485. The next step must do better than that.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Step 2 lets 90 labels learn one rule together"}
# ## Step 2: one model for all labels
#
# The best threshold is not the same for every label. `naphtha` cannot learn its own from two stories, but
# 90 labels can learn a rule *together*. So we make each **(story, label) pair** one example, with
# features that mean the same for every label. (The package calls them *clues*.)

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "A diagram. Three pairs of a story and a label, for the labels crude, zinc and naphtha, each become a row of features. All three rows go into one shared model, which gives a probability for each pair."}} slideshow={"slide_type": "-", "caption": "Each (story, label) pair is one example."}
# Draw the shared model.
ax = plots.diagram(8.4, 2.9, "Every label's pairs train the same model")
middle = plots.box(ax, 5.7, 1.3, "one shared\nmodel", plots.BLUE, 1.3, 1.1)
for height, story, name in [(2.15, "A", "crude"), (1.3, "B", "zinc"), (0.45, "C", "naphtha")]:
    words = f"story {story}, {name}\n({n[names.index(name)]} training stories)"
    pair = plots.box(ax, 0.95, height, words, plots.GREY, 1.8, 0.62)
    row = plots.box(ax, 3.4, height, "SVM output,\nfrequency, ...", plots.ORANGE, 1.7, 0.62)
    answer = plots.box(ax, 7.7, height, f"is {story} about\n{name}?", plots.GREEN, 1.25, 0.62)
    for start, end in [(pair, row), (row, middle), (middle, answer)]:
        plots.arrow(ax, start, end)
for x, heading in [(0.95, "a pair"), (3.4, "its features"), (7.7, "a probability")]:
    ax.text(x, 2.62, heading, ha="center", style="italic")
plt.show()

# %% [markdown] slideshow={"slide_type": "slide", "title": "Each feature means the same for every label", "text": "| Feature | The question that it answers |\n|:--|:--|\n| `margin` | What does the SVM say? |\n| `gap` | Is another label ahead? |\n| `frequency` | How common is the label? |\n| `similarity` | Is the story typical of it? |\n| `implied` | Do stories with the likely labels usually have it? |\n| `company` | Are the labels that usually accompany it likely? |"}
# Label $j$ has $n_j$ training stories, and shares $n_{jk}$ of them with another label $k$. Let
# $q_k = \sigma(4z_k + 1)$ be a rough probability that this story has $k$.
#
# |Feature|Value|Question|
# |:--|:--|:--|
# |`margin`|$z_j$|What does the SVM say?|
# |`gap`|$z_j-\text{the story's largest }z$|Is another label ahead?|
# |`frequency`|$\ln(1+n_j)$|How common is the label?|
# |`similarity`|cosine similarity to the mean of the label's stories|Is the story typical of it?|
# |`implied`|$\sum_k q_k n_{jk}/(n_k+1)$|Do stories with the likely labels usually have it?|
# |`company`|$\sum_k q_k n_{jk}/(\sum_k n_{jk}+1)$|Are the labels that usually *accompany* it likely?|

# %% [markdown] slideshow={"slide_type": "slide", "title": "The shared model must learn from out-of-fold outputs", "text": "$$\\text{SVMs} \\;\\longrightarrow\\; \\text{features} \\;\\longrightarrow\\; \\text{logistic regression} \\;\\longrightarrow\\; p$$\n\n> This is **stacking**. In-sample, the SVMs are almost always right, so the shared model would trust them too much.", "caption": "To save time, only a *shortlist* of likely pairs is scored. The others get $p = 0$."}
# No feature names the label, so what the model learns from `zinc` also applies to `naphtha`.
#
# Training one model on the outputs of others is **stacking** (スタッキング). It needs *out-of-fold*
# outputs: in-sample, the SVMs are almost always right, and the shared model would trust them too much.
#
# To save time, `clues.shortlist` keeps only a *shortlist* (候補リスト) of likely pairs, such as each
# story's five highest outputs. The others get probability 0. Our shared model is a logistic
# regression, cross-validated over the same folds.


# %% slideshow={"slide_type": "skip"}
def shared_model(features):
    pairs = np.nonzero(clues.shortlist(features))  # their stories, and their labels
    table = np.column_stack([values[pairs] for values in features.values()])
    regression = linear_model.LogisticRegression(solver="newton-cholesky")
    model = pipeline.make_pipeline(preprocessing.StandardScaler(), regression)
    cv = model_selection.PredefinedSplit(fold[pairs[0]])  # a pair goes with its story
    p = model_selection.cross_val_predict(model, table, y[pairs], cv=cv, method="predict_proba")
    return sparse.coo_array((p[:, 1], pairs), y.shape).toarray()


# %% slideshow={"slide_type": "skip"}
steps["shared model"] = shared_model(unnamed)
report("SVMs", "shared model")

# %% [markdown] slideshow={"slide_type": "slide", "title": "Sharing mostly improves where each ranking is cut", "text": "| Cross-validated | macro-F1 at 0.5 | tuned macro-F1 | mAP |\n|:--|--:|--:|--:|\n| 1. SVMs | 0.359 | 0.485 | 0.586 |\n| **2. shared model** | **0.491** | **0.529** | **0.575** |", "caption": "Macro-F1 gains 0.13 at 0.5, but only 0.04 when both are tuned."}
# Macro-F1 gains 0.13 at 0.5, but only 0.04 when both are tuned. And mAP *falls* a little, because
# the shortlist drops 61 of the 99 tail positives. Within the shortlist, the shared model ranks a
# little better than the SVMs, but overall it does not. **Its gain is mostly in where it cuts each
# ranking.**

# %% [markdown] slideshow={"slide_type": "fragment", "text": "> mAP *falls*, because the shortlist drops 61 of the 99 tail positives."}
# ### These scores are somewhat optimistic
#
# To predict one fold, the shared model trains on features from SVMs that had seen that fold. We also
# tune each threshold on the outputs that we score.
#
# The remedy is **nested cross-validation** (入れ子の交差検証): hold out a fold, and repeat the *whole*
# procedure, with folds of its own, on the rest. It takes about five times as long. We use our scores only
# to choose between steps. The test scores have neither fault.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Why not say yes wherever the label's name occurs?", "text": "Think of the labels `zinc`, `lead` and `acq` (acquisitions)."}
# ## Step 3: read the label's name
#
# To rank better, the model needs new information. Why not say yes wherever a story mentions the
# label's name?

# %% tags=["slow", "slide-output-only"] slideshow={"slide_type": "fragment"}
named = out_of_fold([[name] for name in names])
mentioned = named["mentions"] > 0
counts = {"have the label": y, "mention it": mentioned, "both": y * mentioned}
counts = pd.DataFrame({key: matrix.sum(axis=0) for key, matrix in counts.items()}, names)
counts.loc[["zinc", "lead", "acq"]]

# %% [markdown] slideshow={"slide_type": "-", "text": "", "answer": "\u201cZinc\u201d is good evidence. But \u201clead\u201d is seldom the metal, and nobody writes \u201cacq\u201d."}
# "Zinc" is good evidence. "Lead" is seldom the metal (鉛), and nobody writes "acq".

# %% [markdown] slideshow={"slide_type": "slide", "title": "Step 3 lets the model decide what a mention is worth", "text": "| Feature | Value | Korean story |\n|:--|:--|--:|\n| `mentions` | $\\ln(1+\\text{number of mentions})$ | $\\ln 3$ |\n| `mention_gap` | `mentions`, minus the story's largest | 0 |\n| `earliness` | $1/\\sqrt{\\text{position of the first mention}}$ | 0.5 |\n| `overlap` | the share of the name's words that occur | 1 |", "caption": "That story says \u201cnaphtha\u201d twice, first as its fourth word."}
# So we let the shared model decide what a mention is worth. Our Korean story says "naphtha" twice, first as
# its fourth word. That gives four more features:
#
# |Feature|Value|For that story|
# |:--|:--|:--|
# |`mentions`|$\ln(1+\text{the number of mentions})$|$\ln 3$|
# |`mention_gap`|`mentions`, minus the story's largest|0|
# |`earliness`|$1/\sqrt{\text{position of the first mention}}$|0.5|
# |`overlap`|the share of the name's words that occur|1|

# %% [markdown] slideshow={"slide_type": "slide", "title": "Two more features say how reliable the name is", "text": "$$\\text{precision} = \\frac{\\text{both} + 0.5}{\\text{mention it} + 1}$$\n\n$$\\text{recall} = \\frac{\\text{both} + 0.5}{\\text{have the label} + 1}$$", "caption": "The three counts are of stories in the other folds.<br>The 0.5 and the 1 avoid 0/0. A mention always puts a pair on the shortlist."}
# The last two of the twelve features score the name as if it were a classifier, with counts from the
# other folds:
#
# $$\text{precision} = \frac{\text{both} + 0.5}{\text{mention it} + 1} \qquad\qquad
# \text{recall} = \frac{\text{both} + 0.5}{\text{have the label} + 1}$$
#
# The three counts are the columns of the table above, and the 0.5 and the 1 avoid 0/0. For a pair
# with no mention, the precision feature is 0. A mention always puts a pair on the shortlist.

# %% slideshow={"slide_type": "skip"}
steps["names"] = shared_model(named)
report("shared model", "names")

# %% [markdown] slideshow={"slide_type": "slide", "title": "Names are new information, so the ranking improves", "text": "| Cross-validated | macro-F1 at 0.5 | tuned macro-F1 | mAP |\n|:--|--:|--:|--:|\n| 1. SVMs | 0.359 | 0.485 | 0.586 |\n| 2. shared model | 0.491 | 0.529 | 0.575 |\n| **3. names** | **0.532** | **0.608** | **0.680** |", "caption": "This time mAP rises, by 0.1. Some of that may come from the longer shortlist."}
# This time mAP rises, by 0.1. Two things changed, and we have not separated them: mentions put more
# positives on the shortlist, and all the labels together teach the model what a mention is worth.

# %% [markdown] slideshow={"slide_type": "notes"}
# Each feature takes one line of code. Here are six, checked against the package's values for all
# the training stories (`in_sample`, which step 1's folded cell computed).

# %% slideshow={"slide_type": "skip"}
z, n_jk = in_sample["margin"], y.T @ y - np.diag(n)  # n_jk is 0 where j = k
q, (have, mention, both) = special.expit(4 * z + 1), counts.to_numpy().T
ours = {
    "gap": z - z.max(axis=1, keepdims=True),
    "frequency": np.log(1 + n),
    "implied": (q / (n + 1)) @ n_jk,
    "company": q @ n_jk / (n_jk.sum(axis=0) + 1),
    "name_precision": mentioned * (both + 0.5) / (mention + 1),
    "name_recall": (both + 0.5) / (have + 1),
}
for key, values in ours.items():
    assert np.allclose(values, in_sample[key], atol=1e-4), f"{key} differs from the package's"

# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"}
# Check the other claims of steps 1 to 4.
story = [corpus.test.texts[korea[0]]]
times, early, overlap = (m.toarray()[0] for m in clues.find_phrases(story, [[k] for k in names]))
assert (times[korea[1]], times.max(), early[korea[1]], overlap[korea[1]]) == (2, 2, 0.5, 1)
one = svm.LinearSVC(dual=True, tol=0.1, random_state=0).fit(vectors, y[:, korea[1]])
assert one.loss == "squared_hinge"
assert np.allclose(one.decision_function(vectors), z[:, korea[1]], atol=1e-4)
assert (y * ~clues.shortlist(unnamed))[:, tail].sum() == 61
assert np.sum(mention == 0) == 24
shortlisted = row_of(y, steps["SVMs"] * clues.shortlist(unnamed), {}).item()  # their mAP
assert shortlisted < row_of(y, steps["shared model"], {}).item()

# %% [markdown] slideshow={"slide_type": "slide", "title": "Step 4 describes each label in a few phrases", "text": "For the label `nkr`, we look for \u201cnorwegian krone\u201d and \u201cnorwegian crown\u201d.\n\n| Cross-validated | macro-F1 at 0.5 | tuned macro-F1 | mAP |\n|:--|--:|--:|--:|\n| 1. SVMs | 0.359 | 0.485 | 0.586 |\n| 2. shared model | 0.491 | 0.529 | 0.575 |\n| 3. names | 0.532 | 0.608 | 0.680 |\n| **4. descriptions** | **0.604** | **0.670** | **0.784** |"}
# ## Step 4: say what the label means
#
# Of the 90 names, 24 occur in no training story. A *description*, a few phrases, can replace the name.

# %% tags=["slow"] slideshow={"slide_type": "skip"}
descriptions = corpora.descriptions("reuters")
print("nkr:", descriptions["nkr"])
described = out_of_fold([descriptions[name] for name in names])
steps["descriptions"] = shared_model(described)
report("names", "descriptions")

# %% [markdown] slideshow={"slide_type": "fragment", "text": "> **A language model wrote these phrases.** It saw headlines that our folds hold out, and may have read Reuters' test stories in its own training."}
# That adds another 0.1 to mAP, but there are two reasons for doubt. **A language model wrote these
# phrases**, from the names and up to three training headlines for each label. So it saw stories
# that our folds hold out, up to two thirds of the tail's. That favours the scores here and in step
# 5. It may also have read Reuters, test stories included, in its own training.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Should we say yes at a probability of 0.2?", "text": "So far we have found none of this label's stories, so its $F_1$ is 0. The next story has $p = 0.2$.", "answer": "Yes. If we are wrong, $F_1$ stays at 0. If we are right, it rises."}
# ## Step 5: thresholds by frequency
#
# Suppose that we have found none of a label's stories, so its $F_1$ is 0. The next story has
# probability $p = 0.2$. Should we say yes?

# %% [markdown] slideshow={"slide_type": "slide", "title": "To raise $F_1$, say yes if $p > F_1/2$", "text": "$$F_1 = \\frac{2\\,\\text{TP}}{\\text{predicted positives} + \\text{real positives}}$$\n\nOne more yes adds 1 to the bottom, and on average $2p$ to the top. So the fraction rises if $2p > F_1$.", "caption": "This assumes calibrated probabilities. We have not checked that ours are."}
# We should: if we are wrong, $F_1$ stays at 0, and if we are right, it rises. In general,
#
# $$F_1 = \frac{2\,\text{TP}}{\text{predicted positives} + \text{real positives}}$$
#
# One more yes adds 1 to the bottom, and on average $2p$ to the top. A fraction rises if the ratio
# of what we add, $2p/1$, is larger than the fraction itself. So **say yes if $p > F_1/2$**. This
# assumes calibrated probabilities: of the pairs with $p = 0.2$, one in five is a positive. We have
# not checked that ours are.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Step 5 sets each threshold by the label's frequency", "caption": "Label $j$ has $n_j$ training stories and the threshold $\\tau_j$. The 6 is a hyperparameter.<br>Two stories cannot measure a label's $F_1$, but it tends to rise with $n_j$."}
# We cannot measure a label's $F_1$ from two stories. But it tends to rise with $n_j$, so we use one curve
# for all labels, whose constant, 6, is a hyperparameter:
#
# $$\tau_j = \frac{1}{2} \cdot \frac{n_j + 1}{n_j + 1 + 6}$$


# %% slideshow={"slide_type": "skip"}
def thresholds(n, constant=6):
    return 0.5 * (n + 1) / (n + 1 + constant)


assert np.allclose(thresholds(n), beyond.thresholds(n)), "ours should equal the package's"

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "Left: half of each label's cross-validated F1 against its number of training stories, widely scattered for rare labels and near 0.45 for common ones, with the rule's curve rising from 0.12 to 0.5. Right: as the constant goes from 0 to 6, macro-F1 rises from 0.60 to 0.67, which one tuned threshold also reaches. It changes little up to 20, and is lower at 40."}} slideshow={"slide_type": "slide", "title": "What matters most is to go below 0.5", "caption": "No ranking has changed, so mAP is the same."}
# Draw the rule, and try other constants.
p, constants = steps["descriptions"], [0, 2, 4, 6, 9, 12, 20, 40]
by_rule = p >= thresholds(n)
micro, macro = (metrics.f1(y, by_rule, mean) for mean in ("micro", "macro"))
print(f"thresholds by frequency: micro-F1 {micro:.3f}, macro-F1 {macro:.3f}")

fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.5))
half = metrics.f1(y, by_rule, average=None) / 2
left.semilogx(n, half, "o", color=plots.GREY, alpha=0.45, mew=0, label="half a label's $F_1$")
left.semilogx(np.sort(n), thresholds(np.sort(n)), color=plots.BLUE, label="the rule")
left.set_xticks([1, 10, 100, 1000], ["1", "10", "100", "1,000"])
left.set(xlabel="training stories $n_j$ (log scale)", ylabel=r"threshold $\tau_j$")
left.set_title("Rare labels get a low threshold")
left.legend(loc="lower right")
tried = [metrics.f1(y, p >= thresholds(n, constant), "macro") for constant in constants]
right.plot(constants, tried, "o-", color=plots.BLUE, label="by frequency")
single = metrics.f1(y, p >= tuned(y, p), "macro")
right.axhline(single, color="black", ls="--", lw=1, label="one tuned threshold")
right.set(xlabel="the constant (0 gives 0.5 for all)", ylabel="cross-validated macro-F1")
right.set(xticks=[0, 6, 12, 20, 40], title="One tuned threshold does nearly as well")
right.legend(loc="lower right")
plt.show()

# %% [markdown] slideshow={"slide_type": "notes"}
# On the left, each dot is half of one label's $F_1$. The rare labels' dots vary widely, so 90
# separately tuned thresholds would probably fit noise.
#
# The rule raises macro-F1 from 0.604 to 0.674, but one tuned threshold already gave 0.670. What
# matters most is to go below 0.5. Constants from 6 to 20 differ by about as much as one rare story
# can move macro-F1 (1/90), and we keep the package's 6. No ranking has changed, so mAP is the same.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Three things may favour us over the paper", "text": "| | ours | the paper |\n|:--|:--|:--|\n| thresholds | lower for rare labels | always 0.5 |\n| names and descriptions | used | not used |\n| validation stories | also trained on | held out |", "caption": "And we had looked at the test stories.<br>From here on, the shared model is a small neural network."}
# ## Have we beaten the paper?
#
# `beyond.fit` does all five steps, with a small neural network as the shared model. `beyond.mix`
# can then average its logits with those of [lesson 11](11_fine_tuning_roberta.ipynb)'s shortened
# RoBERTa, whose weight grows with $n_j$, up to a half.
#
# The course has three saved seeds of each variant: "no names" is step 2, "names" step 3, and
# "descriptions" step 4. The model and the stories now differ from those of our tables above, so the
# scores do too. Besides our earlier looks at the test stories, **three things may favour us over
# the paper**:
#
# - *Thresholds.* The paper uses only 0.5.
# - *Names and descriptions.* Its models have neither.
# - *Data.* These runs also train on the validation stories, the tenth that the paper holds out.

# %% jupyter={"source_hidden": true} tags=["slide-output-only"] slideshow={"slide_type": "skip"}
# Lay out the saved runs' mean test scores, beside the paper's.
variants = {  # the saved variant for each threshold rule
    "SVMs alone": {"at 0.5": "svm"},
    "no names": {"at 0.5": "shared", "by frequency": "no_names"},
    "names": {"at 0.5": "names", "by frequency": "no_descriptions"},
    "descriptions": {"at 0.5": "descriptions", "by frequency": "default"},
    "descriptions + RoBERTa": {"by frequency": "with_roberta"},
}
papers = results.paper_table(2).set_index(["corpus", "loss"])
paper, scores = papers.loc["reuters", "aslwc"], {"micro-F1": "micro_f1", "macro-F1": "macro_f1"}
runs, saved = {}, {"the paper's ASLWC": {("at 0.5", s): paper[key] for s, key in scores.items()}}
for system, rules in variants.items():
    saved[system] = {}
    for rule, variant in rules.items():
        seeds = [results.load("beyond", variant=variant, seed=seed) for seed in range(3)]
        runs[system, rule] = seeds
        for score, key in scores.items():
            saved[system][rule, score] = np.mean([run.scores().loc["all", key] for run in seeds])
    saved[system]["no threshold", "mAP"] = np.mean([run.mean_average_precision() for run in seeds])


def laid_out(rows, title):
    table = pd.DataFrame(rows).T.sort_index(axis=1, level=0, sort_remaining=False)
    table = table.map(lambda value: "" if np.isnan(value) else f"{value:.3f}")
    return table.rename_axis(columns=[title, ""])


laid_out(saved, "test")

# %% [markdown] slideshow={"slide_type": "slide", "title": "At the paper's own threshold, we are about equal", "text": "| test macro-F1 | at 0.5 | by frequency |\n|:--|--:|--:|\n| the paper's ASLWC | **0.669** | |\n| no names (step 2) | 0.606 | 0.649 |\n| names (step 3) | 0.656 | 0.699 |\n| descriptions (step 4) | **0.677** | 0.745 |", "caption": "Means of three seeds. Our 0.745 needs the lower thresholds.<br>Neither comparison is quite equal: ASLWC at 0.5 already acts like a low threshold."}
# Our 0.745 looks far above the paper's 0.669. **At the paper's own threshold we have 0.677**, and
# without names 0.606. Neither comparison is quite equal, because ASLWC at 0.5 already acts like a
# low threshold (lessons 09 and 10). Mixing in RoBERTa adds less than 0.01 to either $F_1$.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Most of our lead in mAP comes from the descriptions", "text": "| | test mAP |\n|:--|--:|\n| SVMs alone | 0.754 |\n| our method, no names | 0.693 |\n| our method, with descriptions | **0.836** |\n| SVMs, with stories that mention a phrase moved to the top | **0.820** |", "caption": "The last rule learns nothing. We have no interval for mAP, so trust only large differences."}
# The shortlist lowers mAP more here than in our folds. Without names we are well below the SVMs
# alone, and names only bring us back to their level. Only descriptions take us higher. (We have no
# interval for mAP, so trust only large differences.) But is that our method, or just the
# descriptions? Keep the plain SVMs, and move every story that mentions one of a label's phrases to
# the top of its ranking.

# %% slideshow={"slide_type": "skip"}
phrase_lists = [descriptions[name] for name in names]
has_phrase = clues.find_phrases(corpus.test.texts, phrase_lists)[0].toarray() > 0
reordered = results.load("beyond", variant="svm").probabilities("test") + has_phrase
print(f"mAP {metrics.mean_average_precision(corpus.test.labels, reordered):.3f}")

# %% [markdown] slideshow={"slide_type": "notes"}
# That rule learns nothing, and takes the SVMs from 0.754 to 0.820, against our 0.836. So most of our
# lead in mAP comes from the descriptions themselves.

# %% [markdown] slideshow={"slide_type": "slide", "title": "With 70 tail positives in the test, the intervals are wide"}
# The tail has just 70 test positives. So we give each run [lesson 05](05_is_the_gain_real.ipynb)'s
# 95% interval, from `significance.interval`.

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "Four panels: test micro-F1 and macro-F1, over all labels and over the tail. Each variant has three dots with intervals for each threshold rule, and a dashed line marks the paper's ASLWC. At 0.5, all intervals but one cross the line or lie below it. With descriptions and thresholds by frequency, the intervals lie above it in every panel but the first."}} slideshow={"slide_type": "-", "caption": "95% intervals, one for each seed. A test would need the paper's predictions."}
# Draw each saved run's interval.
truth, shown = corpus.test.labels, list(variants)[1:]
panels = {  # the labels, the metric, and the paper's figure
    "test micro-F1": (slice(None), "micro", paper["micro_f1"]),
    "test macro-F1": (slice(None), "macro", paper["macro_f1"]),
    "tail's test micro-F1": (tail, "micro", paper["low_micro_f1"]),
    "tail's test macro-F1": (tail, "macro", paper["low_macro_f1"]),
}
looks = {
    "at 0.5": {"color": plots.ORANGE, "marker": "o", "mfc": "white"},
    "tuned": {"color": plots.GREEN, "marker": "o"},
    "by frequency": {"color": plots.BLUE, "marker": "s"},
}
fig, axes = plt.subplots(1, 4, figsize=(9.5, 4.4), sharey=True)
key, is_above = {}, []
for ax, (label, (kept, mean, theirs)) in zip(axes, panels.items(), strict=True):
    for row, system in enumerate(shown):
        ax.axhspan(row - 0.44, row + 0.44, color=plots.GREY, alpha=0.07, lw=0)
        for rule in variants[system]:
            for seed, run in enumerate(runs[system, rule]):
                both = truth[:, kept], run.predicted()[:, kept]
                low, high = significance.interval(*both, f"{mean}_f1")
                height = row + (-0.32 if rule == "at 0.5" else 0.1) + 0.11 * seed
                ax.plot([low, high], [height, height], color=looks[rule]["color"], lw=1.2)
                (key[rule],) = ax.plot(metrics.f1(*both, mean), height, ms=4, lw=1.2, **looks[rule])
                is_above.append((rule, system, low > theirs))
    key["the paper's ASLWC, at 0.5"] = ax.axvline(theirs, color="black", ls="--", lw=1)
    ax.set(xlabel=label, ylim=(len(shown) - 0.5, -0.5))
    ax.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
axes[0].set_yticks(range(len(shown)), [system.replace(" + ", "\n+ ") for system in shown])
fig.legend(key.values(), key, loc="outside lower center", ncols=3)
fig.suptitle(
    "At 0.5, only one of our 36 intervals lies above the paper's figure", x=0.01, ha="left"
)
plt.show()
at_half = [above for rule, _, above in is_above if rule == "at 0.5"]
assert (sum(at_half), len(at_half)) == (1, 36)
assert not any(above for _, system, above in is_above if system == "no names")
svms, shared = (runs[system, "at 0.5"][0].probabilities() for system in list(variants)[:2])
shortlisted = row_of(truth, svms * (shared > 2e-6), {}).item()  # the SVMs' mAP, on the shortlist
assert abs(shortlisted - saved["no names"]["no threshold", "mAP"]) < 0.02
assert truth[:, tail].sum() == 70
castor = corpus.test.ids.index("test/19672"), names.index("castor-oil")  # for question 4
assert truth[castor] and not any(
    run.predicted()[castor] for run in runs["descriptions", "by frequency"]
)
assert all(run.predicted()[korea] for run in runs["names", "at 0.5"])

# %% [markdown] slideshow={"slide_type": "notes"}
# Each line is one seed. With descriptions *and* thresholds by frequency, the intervals lie above
# the paper's score in three of the four panels. In the row "no names", none does, and all six for
# micro-F1 lie below it. This is not a significance test, which would need the paper's predictions.
#
# And the Korean story? All three runs with names find it, even at 0.5.

# %% [markdown] slideshow={"slide_type": "slide", "title": "A fair comparison gives the rivals the same chance", "text": "- The rivals are TF-IDF and lesson 11's two RoBERTas, both weaker than the paper's.\n- Every system trains on the same 6,992 stories.\n- Every system gets both threshold rules.\n- For each rule, the validation stories choose each RoBERTa's loss.\n\n> The rivals have no descriptions, so **\u201cno names\u201d is the equal comparison**."}
# ## A fair comparison
#
# We cannot give the paper's model our thresholds, but we can give them to our own rivals: balanced
# TF-IDF, and lesson 11's two RoBERTas, both weaker than the paper's. We train our method again, on
# the same 6,992 stories as they had. "Ours" also has the descriptions, which the rivals lack, so
# "no names" is the equal comparison.

# %% tags=["slow"] slideshow={"slide_type": "skip"}
parts, outputs = {"validation": corpus.validation, "test": corpus.test}, {}
for system, phrases in {"ours": descriptions, "no names": dict.fromkeys(names, ())}.items():
    model = beyond.fit(texts, y, names, phrases)
    outputs[system] = {key: model.probabilities(part.texts) for key, part in parts.items()}

# %% [markdown] slideshow={"slide_type": "notes"}
# Every system gets both threshold rules. But a rule can suit one loss and harm another: ASLWC's outputs for
# negatives are already high. So for each rule, the validation stories choose each RoBERTa's loss.

# %% slideshow={"slide_type": "skip"}
rivals = {"TF-IDF": results.load("tfidf", variant="balanced")}
for loss, name in plots.LOSS_NAMES.items():
    rivals[f"shortened RoBERTa, {name}"] = results.load("roberta_cpu", loss)
for name in ("BCE", "ASLWC"):  # ASL's run keeps no probabilities
    rivals[f"whole RoBERTa, {name}"] = results.load("roberta_full", name.lower())
for system, run in rivals.items():
    outputs[system] = {part: run.probabilities(part) for part in parts}

# %% slideshow={"slide_type": "skip"}
taus, merits = {"tuned": {}, "by frequency": {}}, pd.DataFrame()
for system, p in outputs.items():
    taus["tuned"][system] = tuned(corpus.validation.labels, p["validation"])
    taus["by frequency"][system] = thresholds(n)
    for rule, tau in taus.items():
        predicted = p["validation"] >= tau[system]
        merits.loc[system, rule] = merit(corpus.validation.labels, predicted)

rival_models = ("TF-IDF", "shortened RoBERTa", "whole RoBERTa")
best = pd.DataFrame({m: merits.filter(like=m, axis=0).idxmax() for m in rival_models})
best

# %% jupyter={"source_hidden": true} tags=["nbval-ignore-output", "slide-output-only"] slideshow={"slide_type": "skip"}
# Lay out their test scores.
fair = {}
for system in [*best.unstack(), "no names", "ours"]:
    rules = {"at 0.5": 0.5} | {rule: tau[system] for rule, tau in taus.items()}
    fair[system] = row_of(truth, outputs[system]["test"], rules)
pd.DataFrame(fair).T.rename_axis(columns=["test, seed 0", ""])

# %% [markdown] slideshow={"slide_type": "notes"}
# Without the validation stories, our scores have changed by less than they do between seeds. Our
# method has the highest mAP, but without names its mAP is *below* TF-IDF's.

# %% jupyter={"source_hidden": true} mystnb={"image": {"alt": "Two panels of gains in test micro-F1 and macro-F1, with 95% intervals, under both threshold rules. The full method's twelve intervals all lie above 0, and those against the whole RoBERTa are nearest to it. Without names, the gains over TF-IDF stay above 0, but all four intervals against the whole RoBERTa include 0."}} slideshow={"slide_type": "slide", "title": "Without names, we show no lead over the whole RoBERTa", "caption": "Single trained models. No test can correct for our earlier looks, or our greater effort."}
# Draw our gains, with their intervals and randomization tests.
contests, gains = [(a, b) for a in ("ours", "no names") for b in rival_models], []
for row, (first, rival) in enumerate(contests):
    for rule, tau in taus.items():
        pair = [outputs[s]["test"] >= tau[s] for s in (first, best.loc[rule, rival])]
        for score, metric in scores.items():
            test = significance.randomization_test(truth, *pair, metric)
            ends = significance.difference_interval(truth, *pair, metric)
            gains.append((row, rule, score, test.statistic, *ends, test.p_value))
gains = pd.DataFrame(gains, columns=["row", "rule", "score", "gain", "low", "high", "p"])
gains["significant"] = significance.holm(gains["p"]) <= 0.05

fig, axes = plt.subplots(1, 2, figsize=(9.4, 4.4), sharey=True)
key = {}
for ax, score in zip(axes, scores, strict=True):
    for gain in gains[gains["score"] == score].itertuples():
        height, look = gain.row + (-0.17 if gain.rule == "tuned" else 0.17), looks[gain.rule]
        ax.plot([gain.low, gain.high], [height, height], color=look["color"], lw=1.5)
        (key[gain.rule],) = ax.plot(gain.gain, height, lw=1.5, **look)
        ax.text(gain.high, height + 0.05, " *" * gain.significant, va="center", size=12)
    for row in range(6):
        ax.axhspan(row - 0.42, row + 0.42, color=plots.GREY, alpha=0.07, lw=0)
    ax.axvline(0, color="black", lw=1)
    ax.set(xlabel=f"gain in test {score}, with 95% interval", ylim=(5.5, -0.5))
    ax.margins(x=0.08)
    ax.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
axes[0].set_yticks(range(6), [f"{first} − {rival}" for first, rival in contests])
(key["significant after Holm's correction (24 tests)"],) = ax.plot([], [], "k", marker="$*$", lw=0)
fig.legend(key.values(), key, loc="outside lower center", ncols=3)
fig.suptitle("Without names, we show no lead over the whole RoBERTa", x=0.01, ha="left")
plt.show()
assert gains.query("row in (0, 1, 3)")["significant"].all()
assert gains.query("row == 2")["gain"].min() > 0
assert not gains.query("row == 5")["significant"].any()
ranking = {system: row["no threshold", "mAP"] for system, row in fair.items()}
assert ranking["no names"] < ranking["TF-IDF"] < ranking["ours"] - 0.05

# %% [markdown] slideshow={"slide_type": "notes"}
# The full method is ahead of all three rivals, but of the whole RoBERTa significantly only when tuned.
# Without names it still leads TF-IDF, but no difference from the whole RoBERTa is significant. (The shortened
# ASLWC's seed 0 is its worst in tuned macro-F1.) These tests compare single trained models,
# and treat the stories as independent. They cannot correct for our earlier looks, or for the
# greater effort that we spent on our own method.

# %% [markdown] slideshow={"slide_type": "slide", "title": "On other corpora, the method is not the best", "text": "| macro-F1 | our method | the rival |\n|:--|--:|:--|\n| 20 Newsgroups | 0.844 | **0.882**, the paper's ASLWC |\n| GoEmotions | 0.289 | **0.388**, a tuned SVM |", "caption": "The first comparison is rough: we remove the posts' headers, and the paper may not."}
# ### A second corpus
#
# Every choice was made on Reuters. Here is the unchanged method on 20 Newsgroups, which has no rare labels and
# no descriptions. Our thresholds by frequency are all about 0.5, and so is TF-IDF's tuned one.

# %% jupyter={"source_hidden": true} tags=["slide-output-only"] slideshow={"slide_type": "skip"}
# Lay out the saved runs on 20 Newsgroups.
baseline = results.load("tfidf", corpus="20newsgroups", variant="balanced")
assert baseline.tuned_threshold == 0.5
news = {"balanced TF-IDF": baseline.scores().loc["all"]}
for system, variant in {"no names": "no_names", "names": "default"}.items():
    seeds = [results.load("beyond", "bce", seed, "20newsgroups", variant) for seed in range(3)]
    news[system] = sum(run.scores().loc["all"] for run in seeds) / 3
news["the paper's ASLWC"] = papers.loc["20newsgroups", "aslwc"][list(scores.values())]
pd.DataFrame(news).set_axis(list(scores)).rename_axis(columns="test")

# %% [markdown] slideshow={"slide_type": "notes"}
# Here names add nothing. Every label has hundreds of posts, and many names, such as `comp`, are not
# words. We are ahead of TF-IDF, again with more training data, and 0.04 behind the paper. That
# comparison is only rough: we remove each post's header lines, such as its sender, and the paper
# does not say whether it did.

# %% [markdown] slideshow={"slide_type": "fragment", "text": "> We had built in two facts about Reuters: its common labels reach an $F_1$ near 1, and its stories are long."}
# ### What did not carry over
#
# GoEmotions has short comments, labelled with emotions. There a tuned SVM beats our method: its
# macro-F1 is 0.388, and ours is 0.289 ([Measurements](../docs/measurements.md#beside-other-tools)).
# We had built two facts about Reuters into the method.
#
# - **Common labels reach an $F_1$ near 1.** So we gave them thresholds near 0.5. If the best $F_1$ is
#   0.5, the best threshold is about 0.25, and our model says yes too seldom.
# - **Stories are long.** A comment has a dozen words, in any spelling, so pieces of words are better
#   evidence than whole ones.

# %% [markdown] slideshow={"slide_type": "notes"}
# Cross-validation on Reuters could not have shown either fault. Only other data could. Lesson 14's
# model tunes its thresholds to each file and reads pieces of words, and it scores 0.408.

# %% [markdown] slideshow={"slide_type": "slide", "title": "We cannot call this the better method in general", "text": "- On Reuters at 0.5, with descriptions and no pretrained encoder, we are close to the paper's best.\n- We are ahead of our own three rivals there, with descriptions that they lack.\n- On 20 Newsgroups we are behind the paper, and on GoEmotions behind an SVM."}
# ### What we may claim
#
# - On Reuters at 0.5, with descriptions and no pretrained encoder, our scores are close to the
#   paper's best. Most of our lead in macro-F1 appears only with our lower thresholds. The paper's
#   model might not gain from those: our own ASLWC run does not.
# - With the same stories and threshold rule, and descriptions that they lack, we lead our own three
#   rivals on Reuters. Our better *ranking* comes mostly from those descriptions.
# - On 20 Newsgroups we are behind the paper, and on GoEmotions behind an SVM. So we cannot call this
#   the better method in general.

# %% [markdown] slideshow={"slide_type": "slide", "title": "What to remember", "text": "- A label with two stories needs information from elsewhere, such as its name.\n- With (story, label) pairs, rare labels share what common ones teach.\n- Train a second model on out-of-fold outputs.\n- With calibrated probabilities, the best threshold for $F_1$ is about $F_1/2$.\n- Report what favours your method, and how often you looked at the test data."}
# ## What to remember
#
# - A loss only reweights the stories that you have. A label with two needs information from elsewhere,
#   such as its name.
# - With (story, label) pairs as examples, rare labels share what common ones teach.
# - Train a second model on out-of-fold outputs.
# - For $F_1$, the best threshold on calibrated probabilities is about $F_1/2$, which is low for a rare label.
# - Report what favours your method, and how often you looked at the test data.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Exercises
#
# ### Exercise 1: what does the shortlist cost?
#
# A positive that is left off the shortlist is lost, however good the shared model is.
#
# Write `ceiling(labels, shortlist)`: the macro-F1 of a model that is right about every pair on the
# shortlist, and says no to the rest. Both arguments are (stories, labels) matrices of 0s and 1s,
# and every label has a positive. A label with one of its two positives on the shortlist scores 2/3.


# %% slideshow={"slide_type": "skip"}
def ceiling(labels, shortlist):
    return ...  # your code here


lesson13.ceiling.check(ceiling)

# %% slideshow={"slide_type": "skip"}
# lesson13.ceiling.hint()

# %% slideshow={"slide_type": "skip"}
# lesson13.ceiling.solution()

# %% [markdown] slideshow={"slide_type": "skip"}
# For help, remove the `#` before `hint()` and run that cell. Once your function passes, try
# `ceiling(y, clues.shortlist(unnamed))`, and then the same with `described`. How much did the
# descriptions raise this upper limit, before any model had used them?

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Exercise 2: one more feature
#
# An SVM output of −0.5 may be a story's highest or its tenth highest.
#
# Write `labels_ahead(margin)`. For a (stories, labels) matrix of SVM outputs, return a matrix of the
# same shape that says how many of *that story's* labels have a strictly higher output. For
# `[[-0.9, 0.4, -0.2]]` it is `[[2, 0, 1]]`. Equal outputs get equal counts.


# %% slideshow={"slide_type": "skip"}
def labels_ahead(margin):
    return ...  # your code here


lesson13.labels_ahead.check(labels_ahead)

# %% slideshow={"slide_type": "skip"}
# lesson13.labels_ahead.hint()

# %% slideshow={"slide_type": "skip"}
# lesson13.labels_ahead.solution()

# %% [markdown] slideshow={"slide_type": "skip"}
# Does it help? Make `more = described | {"ahead": labels_ahead(described["margin"])}` and
# `steps["ahead"] = shared_model(more)`. Then run `report("descriptions", "ahead")`.

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Exercise 3: a fold for every story
#
# A feature made of counts can be held out without five rounds of training: leave each story out of
# its own counts.
#
# Write `held_out_precision(mentioned, has_label)`, for one label. Both are arrays of 0s and 1s, with
# an entry for each story. A story that mentions the name gets step 3's name precision, counted over
# the *other* stories. The rest get 0. For `[1, 1, 1, 0]` and `[1, 1, 0, 0]`, return
# `[1.5/3, 1.5/3, 2.5/3, 0]`.


# %% slideshow={"slide_type": "skip"}
def held_out_precision(mentioned, has_label):
    return ...  # your code here


lesson13.held_out_precision.check(held_out_precision)

# %% slideshow={"slide_type": "skip"}
# lesson13.held_out_precision.hint()

# %% slideshow={"slide_type": "skip"}
# lesson13.held_out_precision.solution()

# %% [markdown] slideshow={"slide_type": "skip"}
# Now look at the example again. The story *without* the label got the highest value, because
# leaving it out removed a mistake from the counts. What could a flexible shared model learn from
# this, and would it be true of new stories?

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Exercise 4: no threshold at all
#
# If we have all of a label's probabilities, we can aim at $F_1$ directly. If we accept only the
# likeliest stories, we expect about
#
# $$F_1 \approx \frac{2 \times \text{the sum of their probabilities}}
# {\text{the number accepted} + \text{the sum of all the probabilities}}$$
#
# Write `how_many_to_accept(p)`, which returns the best number, from 1 up, for an array `p`. For
# `[0.1, 0.4, 0.3]` the three choices give 0.44, 0.50 and 0.42, so the answer is 2.


# %% slideshow={"slide_type": "skip"}
def how_many_to_accept(p):
    return ...  # your code here


lesson13.how_many_to_accept.check(how_many_to_accept)

# %% slideshow={"slide_type": "skip"}
# lesson13.how_many_to_accept.hint()

# %% slideshow={"slide_type": "skip"}
# lesson13.how_many_to_accept.solution()

# %% [markdown] slideshow={"slide_type": "skip"}
# Try it on a few rare labels, such as `steps["descriptions"][:, names.index("naphtha")]`. Compare
# with the number of stories that reach the label's threshold. Why could you not use this rule at a
# news agency, where stories come one at a time?

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Questions
#
# **1.** Reuters adds a label, `lithium`, and no training story has it. Could any of lesson 12's
# models ever find it? Could this lesson's?
#
# <details>
# <summary>Answer</summary>
#
# Lesson 12's models would see only negatives, and learn to say no. Here the SVM is useless too, but
# a mention puts the pair on the shortlist, and the shared model knows what an early mention of a
# rare label is worth. Step 5 gives $n_j = 0$ a threshold of 1/14, so it might say yes. We have not
# measured this.
#
# </details>

# %% [markdown] slideshow={"slide_type": "skip"}
# **2.** A colleague wants to help the shared model with 90 more columns that say which label each
# pair is about. What might that do to the rare labels?
#
# <details>
# <summary>Answer</summary>
#
# It lets the model learn a separate rule for each label, and `naphtha`'s would again depend on two
# stories. Common labels might gain a little. Rare ones gain from sharing because the model *cannot*
# tell them from other labels with the same features.
#
# </details>

# %% [markdown] slideshow={"slide_type": "skip"}
# **3.** An editor must act on every answer, and a false positive costs as much as a false negative.
# Should you keep step 5?
#
# <details>
# <summary>Answer</summary>
#
# No. If the two mistakes cost the same, and the probabilities are calibrated, 0.5 makes the fewest.
# A yes at 0.2 is wrong four times in five. Step 5 does not make the model know more: it chooses the
# answers that raise $F_1$, which may not be what you want.
#
# </details>

# %% [markdown] slideshow={"slide_type": "skip"}
# **4.** Our method misses a test story about "castor and sandalwood oil". You add "castor" to the
# phrases for `castor-oil`, and test macro-F1 goes up. What may you report?
#
# <details>
# <summary>Answer</summary>
#
# Not that the method has improved. You took that word from a test story, so the score now measures
# how well you copied. One rare label is worth up to 1/90 of macro-F1, so a few such repairs would
# outweigh most gains in this course. You would need new stories to test on.
#
# </details>

# %% [markdown] slideshow={"slide_type": "notes"}
# For other data, only the descriptions must be written again, and they are optional.
# [Lesson 14](14_your_own_data.ipynb) applies the method to a spreadsheet of your own. After the term,
# [lesson 16](16_calibration_and_thresholds.ipynb) checks whether probabilities are calibrated, and
# compares rules for thresholds.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Sources
#
# - Yasuda, Miyazaki and Goto, 「マルチラベル分類のための重みつき非対称損失関数」 ("the paper"): Table 2, and
#   the split and threshold in its experimental settings.
# - Lipton, Elkan and Narayanaswamy, "Thresholding Classifiers to Maximize F1 Score" (2014),
#   arXiv:1402.1892: for calibrated probabilities, the best threshold is half the best $F_1$. Our
#   argument is informal, and we read only their abstract and opening. The curve is our own.
# - scikit-learn's reference for `sklearn.svm.LinearSVC` (the hinge loss and its square) and for
#   `sklearn.ensemble.StackingClassifier`, which cites Wolpert, "Stacked generalization" (1992).
# - scikit-learn's example "Nested versus non-nested cross-validation", which follows Cawley and Talbot
#   (2010). We know that article and Wolpert's only from scikit-learn's account.
# - Reuters-21578, Distribution 1.0, labelled by Reuters Ltd. and Carnegie Group. The headlines and
#   quoted words are Reuters', and the corpus is for research purposes only.
# - 20 Newsgroups, collected by Ken Lang, in Jason Rennie's split by date.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## 日本語のまとめ
#
# このまとめは言語モデルが書いたもので、日本語母語話者による確認は受けていません。
# (This summary is model-written, and no native speaker has checked it.)
#
# ### 問い
#
# ロイターのテストデータに、「韓国がナフサの価格を引き上げ」という見出しの記事があり、正解ラベルは `naphtha` だけです。人間なら、ナフサが何かを知らなくても正しく分類できますが、この講義の小さなネットワークは、7種類の損失関数のどれを使っても見逃します。人間が知っていて、モデルが知らないことは何でしょうか。その知識をモデルに与えることはできるでしょうか。
#
# ### 用語
#
# - サポートベクターマシン（support vector machine）：SVM と略し、ここでは、ヒンジ損失またはその2乗で学習する線形分類器を指します。
# - ヒンジ損失（hinge loss）：正例では出力が1以上、負例では−1以下のときに0になり、そこから外れるほど直線的に増える損失関数です。
# - フォールド（fold）：交差検証のためにデータを分割した、それぞれの部分です。
# - 標本内（in-sample）：モデルが学習に使った文書に対する出力であることを表します。
# - フォールド外（out-of-fold）：その文書を含むフォールドを除いて学習したモデルによる出力であることを表します。
# - スタッキング（stacking）：あるモデルの出力を特徴量にして、別のモデルを学習させる方法です。
# - 入れ子の交差検証（nested cross-validation）：評価用のフォールドを除いた残りのデータの中で、調整を含む手順全体をやり直す交差検証です。
#
# ### 覚えておくこと
#
# - 損失関数にできるのは、手元にある記事の重みを変えることだけです。記事が2件しかないラベルには、ラベル名など、別の情報源が必要です。
# - 記事とラベルの組を学習事例にすると、高頻度ラベルから学んだことを低頻度ラベルにも生かせます。
# - 後段のモデルは、フォールド外の出力を使って学習させます。
# - 確率が較正されていれば、$F_1$ を最大にする閾値はおよそ $F_1/2$ です。そのため、低頻度ラベルでは閾値が低くなります。
# - 自分の手法に有利な条件と、テストデータを何回見たかを、必ず報告しましょう。
