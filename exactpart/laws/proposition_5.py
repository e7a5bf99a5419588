"""Proposition 5 at one n, each side reached by a road of its own.

A shape with m_i blocks of size i has n!/∏ m_i! (i!)^m_i set partitions, and so that many times p
as its probability. P(K_n = k) = (1/k!) Σ multinomial(n; c) p(c), over compositions with k parts.
The other road uses no formula: it counts the paths of the tree, and pushes mass along them.
"""

from __future__ import annotations

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from math import factorial, inf, prod
from typing import Any, NamedTuple

from ..arithmetic.conditions import nonzero
from ..arithmetic.enclosures import sign, within
from ..arithmetic.lifts import exactly
from ..arithmetic.values import ONE, ZERO, Value, parameters_of, rational, total
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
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
from ..errors import UndecidedError
from ..verification.check import enumeration
from ..verification.finite.parameter_range import ParameterRange
from .chains import OverSizes
from .tree import Seats, branches, subtrees

MAX_N_UNMERGED = 9  # up to here, each path of the full tree is followed


class Comparison(NamedTuple):
    """For each outcome, what a formula gives and what the tree gives."""

    name: str
    formula: dict[Any, Value]
    tree: dict[Any, Value]

    def pairs(self) -> Iterator[tuple[Any, Value, Value]]:
        for outcome in self.formula | self.tree:
            yield outcome, self.formula.get(outcome, 0), self.tree.get(outcome, 0)


def compare_counts(n: int) -> list[Comparison]:
    """Count the set partitions by shape, by number of blocks, and in all.

    >>> compare_counts(3)[1]
    Comparison(name='stirling', formula={1: 1, 2: 3, 3: 1}, tree={1: 1, 2: 3, 3: 1})
    """
    paths = _paths(n) if n <= MAX_N_UNMERGED else _merged_paths(n)
    stirling = {k: stirling2(n, k) for k in range(1, n + 1)}
    return [
        Comparison("count", {shape: class_size(shape) for shape in shapes(n)}, paths),
        Comparison("stirling", stirling, _by_blocks(paths.items())),
        Comparison("bell", {n: bell(n)}, {n: sum(paths.values())}),
    ]


def _paths(n: int) -> dict[Shape, int]:
    level = [[1]]
    for _ in range(1, n):
        level = [
            [size + (i == j) for i, size in enumerate(sizes)] + [1] * (j == len(sizes))
            for sizes in level
            for j in range(len(sizes) + 1)
        ]
    return dict(Counter(shape_of(sizes) for sizes in level))


def _merged_paths(n: int) -> dict[Shape, int]:
    level: dict[Shape, int] = {(1,): 1}
    for _ in range(1, n):
        above, level = level, defaultdict(int)
        for shape, paths in above.items():
            for child, _, seats in branches(shape):
                level[child] += paths * seats
    return dict(level)


def _by_blocks(terms: Iterable[tuple[Composition, Value]]) -> dict[int, Value]:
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
        mass = OverSizes(n, candidate, by_shape=True).run(exactly)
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
    mass: dict[Shape, Value] = defaultdict(int)
    for leaf, paths in Counter(level).items():
        mass[shape_of(leaf.sizes)] += leaf.mass * paths
    return dict(mass)


class Agreement(NamedTuple):
    """How a comparison came out. `agrees` is None if that could not be settled."""

    name: str
    values: int
    agrees: bool | None
    at: tuple[Any, Value, Value] | None = None  # an outcome where they differ, or may


class Judge:
    """Decides whether the two sides of a comparison are equal throughout the parameters' range."""

    def __init__(self, candidate: Candidate | None, n: int) -> None:
        self.candidate, self.n = candidate, n
        self._parameter_range: ParameterRange | None = None

    def __call__(self, comparison: Comparison) -> Agreement:
        result = Agreement(comparison.name, len(comparison.formula), True)
        for outcome, x, y in comparison.pairs():
            if x - y == 0:
                continue
            agrees = None
            with suppress(UndecidedError):
                agrees = self._equal(comparison.name, outcome, x, y)
            if agrees is False:
                return result._replace(agrees=False, at=(outcome, x, y))
            if agrees is None and result.agrees:
                result = result._replace(agrees=None, at=(outcome, x, y))
        return result

    def _equal(self, name: str, outcome: Any, x: Value, y: Value) -> bool | None:
        candidate = self.candidate
        if candidate is None or not parameters_of(x - y):
            if candidate is None or not candidate.tolerance:
                return sign(x - y) == 0
            # Two paths to a shape are fewer than n² swaps apart, each good to the tolerance.
            slack = candidate.tolerance * self.n**2
            negligible = all(sign(rational(candidate.tolerance) - z) > 0 for z in (x, y))
            return negligible or within(x, y, slack)
        if self._parameter_range is None:
            search = enumeration(candidate)
            if candidate.free_parameters:  # their range is learnt from the states
                search.advance(self.n, inf, lambda reached: None)
            self._parameter_range = search.parameter_range
        point = self._parameter_range.point_where(nonzero(x - y))
        if point is None:
            return True
        # Cancelling forgets poles, so the difference counts only if it is found afresh there.
        again = next(
            c for c in compare_probabilities(candidate.at(point), self.n) if c.name == name
        )
        return False if sign(again.formula[outcome] - again.tree.get(outcome, ZERO)) else None
