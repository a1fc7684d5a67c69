"""The figures under the README's "What it finds", recomputed from the saved runs."""

from pathlib import Path

import numpy as np
import pytest

from mltc_course import beyond, corpora, metrics, plots, results

README = (Path(__file__).parent.parent / "README.md").read_text("utf-8")
SECTION = README.partition("## What it finds")[2].partition("\n## ")[0]
PROSE = " ".join(SECTION.split())


@pytest.fixture(scope="module")
def corpus():
    return corpora.load_labels("reuters")


def f1_pair(truth, predicted):
    return [metrics.f1(truth, predicted, mean) for mean in ("micro", "macro")]


def cell(each_seed):
    return " / ".join(f"{score:.3f}" for score in np.atleast_1d(np.mean(each_seed, axis=0)))


def mean_ap(runs):
    return np.mean([run.mean_average_precision() for run in runs])


def by_frequency(corpus, run, part="test"):
    return run.probabilities(part) >= beyond.thresholds(corpus.train.labels.sum(axis=0))


def rival_row(corpus, runs):
    rules = (
        lambda run: run.predicted(),
        lambda run: by_frequency(corpus, run),
        lambda run: run.predicted(threshold="tuned"),
    )
    scores = [cell([f1_pair(corpus.test.labels, rule(run)) for run in runs]) for rule in rules]
    return [*scores, cell([mean_ap(runs)])]


def method_row(corpus, *variants):
    """A `beyond` run's answers already follow its variant's rule, and none has a tuned one."""
    scores, last = [], []
    for variant in variants:
        runs = [results.load("beyond", variant=variant, seed=seed) for seed in range(3) if variant]
        pairs = [f1_pair(corpus.test.labels, run.predicted()) for run in runs]
        scores.append(cell(pairs) if runs else "")
        last = runs or last
    return [*scores, "", cell([mean_ap(last)])]


def test_the_table_holds_the_scores_of_the_saved_runs(corpus):
    paper = results.paper_table(2).set_index(["corpus", "loss"]).loc["reuters", "aslwc"]
    expected = {
        "The paper's best": [cell([[paper["micro_f1"], paper["macro_f1"]]]), "", "", ""],
        "TF-IDF": rival_row(corpus, [results.load("tfidf", variant="balanced")]),
        "whole RoBERTa with ASLWC": rival_row(corpus, [results.load("roberta_full", "aslwc")]),
        "with BCE": rival_row(corpus, [results.load("roberta_full", "bce")]),
        "shortened RoBERTa with ASLWC": rival_row(
            corpus, [results.load("roberta_cpu", "aslwc", seed) for seed in range(3)]
        ),
        "with CBL": rival_row(corpus, [results.load("roberta_cpu", "cbl")]),
        "Plain SVMs": method_row(corpus, "svm", None),
        "Lesson 13's method": method_row(corpus, "descriptions", "default"),
        "without the labels' names": method_row(corpus, "shared", "no_names"),
        "mixed with": method_row(corpus, None, "with_roberta"),
    }
    lines = [line for line in SECTION.splitlines() if line.startswith("|")]
    header, _, *rows = ([text.strip() for text in line.split("|")[1:-1]] for line in lines)
    assert header[1:] == ["At 0.5", "Thresholds by frequency", "One tuned threshold", "mAP"]
    for (name, *found), (words, scores) in zip(rows, expected.items(), strict=True):
        assert words in name
        assert found == scores, name


@pytest.mark.parametrize(("rule", "chosen"), [("tuned", "aslwc"), ("by frequency", "cbl")])
def test_the_two_roberta_rows_are_those_that_validation_chooses(corpus, rule, chosen):
    def merit(loss):
        run = results.load("roberta_cpu", loss)
        tuned = run.predicted("validation", "tuned")
        predicted = tuned if rule == "tuned" else by_frequency(corpus, run, "validation")
        return sum(f1_pair(corpus.validation.labels, predicted))

    assert max(plots.LOSS_NAMES, key=merit) == chosen


def test_the_sentence_on_the_seven_losses():
    seeds = [
        [results.load("frozen", loss, seed) for seed in range(10)] for loss in plots.LOSS_NAMES
    ]
    macro = [np.mean([run.scores().loc["all", "macro_f1"] for run in runs]) for runs in seeds]
    ranking = [mean_ap(runs) for runs in seeds]
    assert f"macro-F1 at 0.5 runs from {min(macro):.3f} to {max(macro):.3f}" in PROSE
    assert f"mAP only from {min(ranking):.3f} to {max(ranking):.3f}" in PROSE
    assert max(ranking) < mean_ap([results.load("tfidf", variant="balanced")])


def test_the_sentence_on_20_newsgroups():
    runs = [results.load("beyond", seed=seed, corpus="20newsgroups") for seed in range(3)]
    ours = cell([run.scores().loc["all"] for run in runs])
    paper = results.paper_table(2).set_index(["corpus", "loss"]).loc["20newsgroups", "aslwc"]
    assert f"{ours} against {cell([[paper['micro_f1'], paper['macro_f1']]])}" in PROSE
