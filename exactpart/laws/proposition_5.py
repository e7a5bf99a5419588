"""Proposition 5 at one n, each side reached by a road of its own.

A shape with m_i blocks of size i has n!/∏ m_i! (i!)^m_i set partitions, and so that many times p
as its probability. P(K_n = k) = (1/k!) Σ multinomial(n; c) p(c), over compositions with k parts.
The other road uses no formula: it counts the paths of the tree, and pushes mass along them.
"""

from __future__ import annotations

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from math import factorial, prod
from typing import Any, NamedTuple

from flint import fmpq

from ..arithmetic.lifts import exactly
from ..arithmetic.values import ONE, ZERO, Value, total
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.rules import Weights
from ..combinatorics import (
    Composition,
    Shape,
    bell,
    class_size,
    compositions,
    multiplicities,
    shape_of,
    shapes,
    stirling2,
)
from .chains import OverPartitions, OverSizes, Seats
from .tree import subtrees

MAX_N_UNMERGED = 9  # up to here, each path of the full tree is followed


class Comparison(NamedTuple):
    """For each outcome, what a formula gives and what the tree gives."""

    name: str
    formula: dict[Any, Any]  # counts or probabilities
    tree: dict[Any, Any]

    def pairs(self) -> Iterator[tuple[Any, Value, Value]]:
        for outcome in self.formula | self.tree:
            yield outcome, self.formula.get(outcome, 0), self.tree.get(outcome, 0)


def compare_counts(n: int) -> list[Comparison]:
    """Count the set partitions by shape, by number of blocks, and in all.

    >>> compare_counts(3)[1]
    Comparison(name='stirling', formula={1: 1, 2: 3, 3: 1}, tree={1: 1, 2: 3, 3: 1})
    """
    paths = _paths(n)
    stirling = {k: stirling2(n, k) for k in range(1, n + 1)}
    return [
        Comparison("count", {shape: class_size(shape) for shape in shapes(n)}, paths),
        Comparison("stirling", stirling, _by_blocks(paths.items())),
        Comparison("bell", {n: bell(n)}, {n: sum(paths.values())}),
    ]


def _paths(n: int) -> dict[Shape, int]:
    """Push a mass of 1 along every edge, in the full tree or in the merged one."""

    def every_seat(sizes: Composition) -> Weights:
        return Weights([ONE] * (len(sizes) + 1), ONE)

    if n > MAX_N_UNMERGED:
        return {shape: int(x) for shape, x in OverSizes(n, every_seat, True).run(exactly).items()}
    return dict(Counter(leaf.shape for leaf in OverPartitions(n, every_seat).run(exactly)))


def _by_blocks(terms: Iterable[tuple[Shape, Any]]) -> dict[int, Value]:
    groups = defaultdict(list)
    for sizes, x in terms:
        groups[len(sizes)].append(x)
    return {k: total(groups[k]) for k in sorted(groups)}


def compare_probabilities(candidate: Candidate, n: int) -> list[Comparison]:
    """Set both probability formulas beside the tree's mass.

    Past `MAX_N_UNMERGED` the candidate must be exchangeable, since shapes stand for compositions.
    """
    p = _eppf(candidate)
    if n <= MAX_N_UNMERGED:
        mass = _mass_of_paths(candidate, n)
        orders = dict.fromkeys(compositions(n), 1)
    else:
        mass = OverSizes(n, Seats(candidate), by_shape=True).run(exactly)
        # A shape is k!/∏ m_i! compositions, and they all give the same term.
        orders = {shape: _multinomial(multiplicities(shape).values()) for shape in shapes(n)}
    sums = _by_blocks((c, p(c) * (m * _multinomial(c))) for c, m in orders.items())
    return [
        Comparison("shape_law", {shape: p(shape) * class_size(shape) for shape in shapes(n)}, mass),
        Comparison(
            "block_count_law",
            {k: x / factorial(k) for k, x in sums.items()},
            _by_blocks(mass.items()),
        ),
    ]


def _multinomial(parts: Any) -> int:
    return factorial(sum(parts)) // prod(map(factorial, parts))


def _eppf(candidate: Candidate) -> Callable[[Composition], Value]:
    """Give p(c). A rule's is the probability that it fills the blocks one after another."""
    if isinstance(candidate, Eppf):
        return cache(lambda sizes: candidate.value(sizes)[0])
    seats, times = Seats(candidate), cache(operator.mul)  # a level often has just one total

    @cache
    def filled(sizes: Composition) -> tuple[Value, Value]:
        """Give the product of the weights on the way, and that of the totals."""
        if sizes == (1,):
            return ONE, ONE
        opened = sizes[-1] == 1
        parent = sizes[:-1] if opened else (*sizes[:-1], sizes[-1] - 1)
        above, below = filled(parent)
        if above == 0:
            return ZERO, ONE
        weights, whole = last_seats(parent)
        return above * weights[opened], times(below, whole)

    @cache
    def last_seats(sizes: Composition) -> tuple[Sequence[Value], Value]:
        weights, whole, _ = seats(sizes)
        return weights[-2:], whole

    return cache(lambda sizes: operator.truediv(*filled(sizes)))


def _mass_of_paths(candidate: Candidate, n: int) -> dict[Shape, Value]:
    level = subtrees(Seats(candidate), n)[0]
    for _ in range(1, n):
        level = [child for parent in level for _, child in parent.children]
    mass: dict[Shape, Value] = defaultdict(fmpq)
    for leaf, paths in Counter(level).items():
        mass[shape_of(leaf.sizes)] += leaf.mass * paths
    return dict(mass)
