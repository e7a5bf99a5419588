"""A sample in Python's containers, and typed."""

from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import exactpart as ep
from exactpart.inference.observed.typed import sizes_in
from exactpart.models.sizes import as_sizes


@pytest.mark.parametrize(
    "sizes",
    [
        [3, 0, 1, 2],
        (3.0, 0.0, 1, 2.0),
        np.array([0, 3, 1, 2], dtype=np.uint8),
        np.array([3, 1, 0, 2], dtype=np.float32),
        [np.int64(3), np.float64(1), Fraction(0), Decimal("2.0")],
        {"oak": 3, "ash": 1, "elm": 2}.values(),
        ep.SetPartition.from_blocks([[1, 2, 4], [3], [5, 6]]),
    ],
)
def test_any_container_of_whole_numbers_gives_the_same_python_integers(sizes):
    assert as_sizes(sizes) == (3, 1, 2)
    assert set(map(type, as_sizes(sizes))) == {int}
    assert ep.crp(1).eppf(sizes) == Fraction(2, 720)


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [
        ([3, -1], "holds -1"),
        ([3, 1.5], "holds 1.5"),
        (np.array([1, np.nan]), "holds nan"),
        ([1, float("inf")], "holds inf"),
        ([1, True], "holds True"),
        ([1, "17+"], "holds '17\\+'"),
        ([[1, 2]], "holds \\[1, 2\\]"),
        (np.ones((2, 3)), "one row or column"),
        ({1, 2}, "must be a sequence"),
        (Counter("aab"), r"list\(sizes.values\(\)\).*shape_of\(sizes\)"),
    ],
)
def test_what_is_no_list_of_counts_is_refused_with_its_cause(sizes, cause):
    with pytest.raises(ep.InputError, match=cause):
        ep.crp(1).eppf(sizes)


def test_shape_of_repeats_each_size():
    assert ep.shape_of({1: 2, 0: 7, 5.0: np.int8(1), 3: 0}) == (5, 1, 1)
    with pytest.raises(ep.LimitError, match="1,000,000,000,000 blocks"):
        ep.shape_of({1: 10**12})


@pytest.mark.parametrize(
    "text",
    ["52, 4^2, 1^3", "52 4² 1³", "c(52,4,4,0,1,1,1)", "[52.0; 4**2; 1^{3};]", " 52\t4 ^ 2\n1 1 1"],
)
def test_typed_sizes(text):
    assert sizes_in(text, "--given") == (52, 4, 4, 1, 1, 1)


@pytest.mark.parametrize("text", ["17+", "3, -1", "2.5", "1,000", "1.000", "1,234, 5", "1:346"])
def test_typed_sizes_with_no_one_reading_are_refused(text):
    with pytest.raises(ep.InputError, match="--given holds"):
        sizes_in(text, "--given")
