"""The same numbers give the same answer in any container, and names are never ignored."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import average_precision_score, f1_score

from conftest import require
from mltc_course import labels, metrics, significance

rng = np.random.default_rng(0)
TRUTH, FIRST, SECOND = (rng.random((3, 40, 3)) < 0.4).astype(int)


def tensor(array, dtype):
    require("torch")
    import torch

    return torch.tensor(array, dtype=getattr(torch, dtype), requires_grad="float" in dtype)


CONTAINERS = {
    "csr_matrix": sparse.csr_matrix,
    "coo_array": sparse.coo_array,
    "Int64": lambda y: pd.DataFrame(y, dtype="Int64"),
    "mixed": lambda y: pd.DataFrame(y).astype({0: bool, 1: "Float64", 2: "category"}),
    "sparse frame": lambda y: pd.DataFrame(y).astype("Sparse[int]"),
    "objects": lambda y: y.astype(object),
    "reversed view": lambda y: y[::-1].copy()[::-1],
    "read-only": lambda y: np.broadcast_to(y, y.shape),
    "big-endian": lambda y: y.astype(">i4"),
    "bfloat16": lambda y: tensor(y, "bfloat16"),
    "sparse tensor": lambda y: tensor(y, "int64").to_sparse(),
}
each_container = pytest.mark.parametrize("wrap", CONTAINERS.values(), ids=CONTAINERS)


@each_container
def test_metrics_and_tests(wrap):
    assert metrics.f1(wrap(TRUTH), wrap(FIRST)) == pytest.approx(
        f1_score(TRUTH, FIRST, average="macro")
    )
    assert metrics.mean_average_precision(wrap(TRUTH), wrap(FIRST)) == pytest.approx(
        average_precision_score(TRUTH, FIRST)
    )
    np.testing.assert_array_equal(labels.counts(wrap(TRUTH)), TRUTH.sum(axis=0))
    wrapped = significance.randomization_test(*map(wrap, (TRUTH, FIRST, SECOND)), n_resamples=99)
    assert wrapped == significance.randomization_test(TRUTH, FIRST, SECOND, n_resamples=99)


@each_container
@pytest.mark.needs("torch")
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # from earlier tests' garbage
def test_losses(wrap):
    from mltc_course import losses

    z = tensor(FIRST - 0.5, "float32")
    for name in losses.NAMES:
        expected = losses.make_loss(name, TRUTH)(z, SECOND)
        assert losses.make_loss(name, wrap(TRUTH))(z, wrap(SECOND)) == expected


@pytest.mark.parametrize(
    "values", [pd.array([1, None], dtype="Int64"), [1, None], np.ma.array([1, 0], mask=[0, 1])]
)
def test_a_missing_value_is_refused(values):
    with pytest.raises(ValueError, match="missing values"):
        metrics.f1(values, [1, 0])


def test_names_in_another_order_are_refused():
    frame = pd.DataFrame(TRUTH, columns=["a", "b", "c"])
    for other in (frame[["c", "a", "b"]], frame.set_axis(["b", "c", "d"], axis=1)):
        with pytest.raises(ValueError, match="columns in a different order"):
            metrics.f1(frame, other)
    with pytest.raises(ValueError, match="rows in a different order"):
        metrics.break_even_point(frame["a"], frame["b"].sort_values())
    with pytest.raises(ValueError, match="'a' stands opposite 'c'"):
        metrics.scores_by_group(frame, frame, pd.Series({"c": "high", "b": "low", "a": "low"}))
    with pytest.raises(ValueError, match="different order"):
        labels.frequency_groups(pd.Series({"b": 9, "a": 1}), ["a", "b"])


def test_names_that_say_nothing_of_the_order_are_paired_by_position():
    held_out = pd.DataFrame(TRUTH, index=rng.permutation(60)[:40], columns=["a", "b", "c"])
    for predicted in (pd.DataFrame(FIRST), pd.DataFrame(FIRST, held_out.index).add_prefix("is_")):
        assert metrics.f1(held_out, predicted) == metrics.f1(TRUTH, FIRST)
