from collections import Counter
from itertools import combinations, islice, pairwise

import pytest
from sympy.utilities.iterables import multiset_partitions, multiset_permutations, partitions

from exactpart import InputError
from exactpart.combinatorics import (
    arrangements,
    bell,
    class_size,
    composition_class_size,
    compositions,
    grow,
    set_partitions,
    shape_count,
    shapes,
    stirling2,
)
from exactpart.errors import LimitError


@pytest.mark.parametrize("n", range(1, 9))
def test_set_partitions_and_their_counts_agree_with_sympy(n):
    expected = [tuple(map(tuple, p)) for p in multiset_partitions(list(range(1, n + 1)))]
    listed = list(set_partitions(n))
    assert sorted(p.blocks for p in listed) == sorted(expected)
    assert listed == sorted(listed)
    assert bell(n) == len(expected)
    sizes = [tuple(map(len, p)) for p in expected]
    assert Counter(sizes) == {c: composition_class_size(c) for c in compositions(n)}
    assert Counter(tuple(sorted(c, reverse=True)) for c in sizes) == {
        shape: class_size(shape) for shape in shapes(n)
    }
    assert Counter(map(len, sizes)) == Counter({k: stirling2(n, k) for k in range(n + 2)})


@pytest.mark.parametrize("n", [1, 2, 5, 11, 12, 14])
def test_compositions_are_the_ways_to_cut_a_row_of_items(n):
    cuts = (c for k in range(n) for c in combinations(range(1, n), k))
    expected = [tuple(b - a for a, b in pairwise((0, *c, n))) for c in cuts]
    assert list(compositions(n)) == sorted(expected, reverse=True)


@pytest.mark.parametrize("n", [1, 2, 3, 7, 21, 22, 30])
def test_shapes_agree_with_sympy_for_every_number_of_blocks(n):
    expected = [tuple(sorted(Counter(p).elements(), reverse=True)) for p in partitions(n)]
    expected.sort(reverse=True)
    assert list(shapes(n)) == expected
    assert shape_count(n) == len(expected)
    for k in range(1, n + 3):
        with_k = [shape for shape in expected if len(shape) == k]
        assert list(shapes(n, k)) == with_k
        assert shape_count(n, k) == len(with_k)


@pytest.mark.parametrize("n", [1, 4, 9, 14])
def test_arrangements_are_the_distinct_permutations_with_the_shape_first(n):
    for shape in shapes(n):
        expected = sorted(map(tuple, multiset_permutations(shape)), reverse=True)
        assert list(arrangements(shape)) == expected


def test_listings_too_long_to_hold_start_at_once():
    n = 5000
    assert [p.sizes for p in islice(set_partitions(n), 2)] == [(n,), (n - 1, 1)]
    assert list(islice(compositions(n), 2)) == list(islice(shapes(n), 2)) == [(n,), (n - 1, 1)]
    assert list(shapes(n, n - 2)) == [(3,) + (1,) * (n - 3), (2, 2) + (1,) * (n - 4)]
    assert sum(1 for _ in shapes(n, 2)) == shape_count(n, 2) == n // 2
    assert sum(1 for _ in arrangements((2,) + (1,) * 1500)) == 1501
    assert next(arrangements(tuple(range(50, 0, -1)))) == tuple(range(50, 0, -1))


@pytest.mark.parametrize("listing", [set_partitions, compositions, shapes])
@pytest.mark.parametrize("n", [0, -1, 2.5, "3", None, True])
def test_a_bad_n_is_refused_at_the_call(listing, n):
    with pytest.raises(InputError, match="n="):
        listing(n)


def test_growing_a_composition_follows_the_last_item_of_a_set_partition():
    for partition in set_partitions(5):
        assert grow(partition.restrict(4).sizes, partition.labels[-1]) == partition.sizes


def test_counts_are_plain_ints():
    assert {type(x) for x in (bell(30), stirling2(30, 4), shape_count(30))} == {int}


@pytest.mark.parametrize(
    ("count", "arguments"),
    [(bell, [10**12]), (stirling2, [10**20, 5]), (shape_count, [10**30]), (class_size, [[10**20]]),
     (shape_count, [10**12, 1000])],
)  # fmt: skip
def test_a_count_too_large_to_hold_is_refused(count, arguments):
    with pytest.raises(LimitError):
        count(*arguments)


def test_a_small_count_of_many_items_is_given():
    n = 10**20
    assert [stirling2(n, k) for k in (0, 1, n - 1, n, n + 1)] == [0, 1, n * (n - 1) // 2, 1, 0]
    assert (stirling2(5, n), shape_count(n, 2), shape_count(n, n - 4)) == (0, n // 2, 5)
