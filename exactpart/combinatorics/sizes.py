"""Block sizes: a composition lists them in order of appearance, and a shape largest first.

Every listing is lazy and in decreasing lexicographic order. It comes in runs: one head, followed by
each entry of a table of short tails, so that a tuple costs one concatenation.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, permutations
from math import comb
from typing import TypeAlias

from ..errors import whole_number
from .history import History

Composition: TypeAlias = tuple[int, ...]
Shape: TypeAlias = tuple[int, ...]
_Runs: TypeAlias = Iterator[Iterable[tuple[int, ...]]]

# How long a tabulated tail is. Each kind of table stays within a few thousand tuples.
_COMPOSITION_TAIL_ITEMS = 10
_SHAPE_TAIL_ITEMS = 20
_ARRANGEMENT_TAIL_BLOCKS = 6


def grow(sizes: Composition, j: int) -> Composition:
    """Seat one more item in block j, counted from 0; j = k opens a block.

    >>> grow((2, 1), 0), grow((2, 1), 2)
    ((3, 1), (2, 1, 1))
    """
    if type(sizes) is History:
        return History((*sizes.labels, j))
    if j == len(sizes):
        return (*sizes, 1)
    grown = list(sizes)
    grown[j] += 1
    return tuple(grown)


def shape_of(sizes: Iterable[int]) -> Shape:
    """Put block sizes in decreasing order.

    >>> shape_of((1, 3, 2))
    (3, 2, 1)
    """
    return tuple(sorted(sizes, reverse=True))


def multiplicities(sizes: Iterable[int]) -> dict[int, int]:
    """Give m_i, the number of blocks of size i, for each size that occurs, smallest first.

    >>> multiplicities((3, 1, 1))
    {1: 2, 3: 1}
    """
    return dict(Counter(sorted(sizes)))


def compositions(n: int) -> Iterator[Composition]:
    """List the 2^(n-1) compositions of n.

    >>> list(compositions(3))
    [(3,), (2, 1), (1, 2), (1, 1, 1)]
    """
    return chain.from_iterable(_composition_runs((), whole_number("n", n)))


def _composition_runs(head: Composition, n: int) -> _Runs:
    """Follow the head with each composition of n."""
    if n == 0:
        yield [head]
    for size in range(n, 0, -1):
        longer = (*head, size)
        if n - size <= _COMPOSITION_TAIL_ITEMS:
            yield map(longer.__add__, _composition_table(n - size))
        else:
            yield from _composition_runs(longer, n - size)


@cache
def _composition_table(n: int) -> tuple[Composition, ...]:
    return tuple(chain.from_iterable(_composition_runs((), n)))


def shapes(n: int, k: int | None = None) -> Iterator[Shape]:
    """List the shapes of n items, or only those with k blocks.

    >>> list(shapes(4))
    [(4,), (3, 1), (2, 2), (2, 1, 1), (1, 1, 1, 1)]
    >>> list(shapes(4, k=2))
    [(3, 1), (2, 2)]
    """
    n = whole_number("n", n)
    k = None if k is None else whole_number("k", k)
    return chain.from_iterable(_shape_runs((), n, k, n))


def _shape_runs(head: Shape, n: int, k: int | None, cap: int) -> _Runs:
    """Follow the head with each shape of n that has k blocks, none of them above the cap."""
    if n == k or (k is None and cap <= 1):
        yield [head + (1,) * n]
        return
    # The largest of k blocks holds at least n/k items, and leaves one for each of the others.
    most, least = (n, 1) if k is None else (n - k + 1, -(-n // k))
    others = None if k is None else k - 1
    for size in range(min(cap, most), least - 1, -1):
        longer, rest = (*head, size), n - size
        if rest <= _SHAPE_TAIL_ITEMS:
            yield map(longer.__add__, _shape_table(rest, others, min(size, rest)))
        else:
            yield from _shape_runs(longer, rest, others, size)


@cache
def _shape_table(n: int, k: int | None, cap: int) -> tuple[Shape, ...]:
    return tuple(chain.from_iterable(_shape_runs((), n, k, cap)))


def arrangements(shape: Shape) -> Iterator[Composition]:
    """List the k! / prod(m_i!) compositions that have this shape, the shape itself first.

    >>> list(arrangements((2, 1, 1)))
    [(2, 1, 1), (1, 2, 1), (1, 1, 2)]
    """
    return chain.from_iterable(_arrangement_runs(sorted(shape, reverse=True)))


def _arrangement_runs(sizes: list[int]) -> _Runs:
    """Step from each head to the one before it in lexicographic order.

    This is the classical step to the previous permutation, taken only when the last few sizes, the
    tail, have been through all their arrangements.
    """
    cut = max(len(sizes) - _ARRANGEMENT_TAIL_BLOCKS, 0)
    while True:
        tails = _arrangement_table(tuple(sizes[cut:]))
        yield map(tuple(sizes[:cut]).__add__, tails)
        # From the run's last entry: lower the last descent as little as possible, then descend.
        sizes[cut:] = tails[-1]
        i = cut - 1
        while i >= 0 and sizes[i] <= sizes[i + 1]:
            i -= 1
        if i < 0:
            return
        j = len(sizes) - 1
        while sizes[j] >= sizes[i]:
            j -= 1
        sizes[i], sizes[j] = sizes[j], sizes[i]
        sizes[i + 1 :] = sizes[:i:-1]


@lru_cache(maxsize=1024)
def _arrangement_table(shape: Shape) -> tuple[Composition, ...]:
    return tuple(sorted(set(permutations(shape)), reverse=True))


def children_of(shape: Shape) -> Iterator[tuple[Shape, int, int]]:
    """Give each shape one item larger, the first seat that leads to it, and how many seats do.

    >>> list(children_of((2, 1, 1)))
    [((3, 1, 1), 0, 1), ((2, 2, 1), 1, 2), ((2, 1, 1, 1), 3, 1)]
    """
    j, k, sizes = 0, len(shape), list(shape)
    while j < k:
        seats = shape.count(size := shape[j])
        sizes[j] = size + 1
        yield tuple(sizes), j, seats
        sizes[j] = size
        j += seats
    yield (*shape, 1), j, 1


def in_order(sizes: Composition) -> tuple[int, ...]:
    """Give the labels that fill the blocks one after another."""
    return tuple(label for label, size in enumerate(sizes) for _ in range(size))


def selections(shape: Shape) -> list[tuple[Shape, Shape, int]]:
    """List the ways to take some blocks: their shape, that of the rest, and how many ways give it.

    Each selection comes after all that it holds.

    >>> selections((1, 1))
    [((), (1, 1), 1), ((1,), (1,), 2), ((1, 1), (), 1)]
    """
    found: list[tuple[Shape, Shape, int]] = [((), (), 1)]
    for size, m in multiplicities(shape).items():
        found = [
            ((size,) * i + taken, (size,) * (m - i) + left, ways * comb(m, i))
            for taken, left, ways in found
            for i in range(m + 1)
        ]
    return found
