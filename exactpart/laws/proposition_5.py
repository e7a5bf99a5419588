"""Proposition 5 at one n, each side reached by a road of its own.

A shape with m_i blocks of size i has n!/∏ m_i! (i!)^m_i set partitions, and so that many times p
as its probability. P(K_n = k) = (1/k!) Σ multinomial(n; c) p(c), over compositions with k parts.
The other road uses no formula: it counts the paths of the tree, and pushes mass along them.

Here p(c) is the probability of one set partition whose blocks, in order of appearance, have the
sizes c: a *composition*. A *shape* has them largest first, and K_n is the number of blocks. In the
*tree*, the children of a set partition are the ways to seat one more item, so its paths are the set
partitions. The *merged* tree has one node for each shape.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from math import factorial, prod
from typing import Any, NamedTuple

from flint import fmpq

from ..arithmetic.lifts import exactly
from ..arithmetic.values import ONE, ZERO, Value, total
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
from .chains import OverPartitions, OverSizes, Seats, every_seat
from .masses import added_up
from .tree import subtrees

MAX_N_UNMERGED = 9  # up to here, each path of the full tree is followed


class Comparison(NamedTuple):
    """For each outcome, what a formula gives and what the tree gives."""

    name: str
    formula: Mapping[Any, Value]  # counts or probabilities, by shape or by number of blocks
    tree: Mapping[Any, Value]

    def pairs(self) -> Iterator[tuple[int | Shape, Value, Value]]:
        """List each outcome that either side has, with both sides' values."""
        for outcome in {**self.formula, **self.tree}:
            yield outcome, self.formula.get(outcome, ZERO), self.tree.get(outcome, ZERO)


def compare_counts(n: int) -> list[Comparison]:
    """Count the set partitions by shape, by number of blocks, and in all.

    >>> compare_counts(3)[1]
    Comparison(name='stirling', formula={1: 1, 2: 3, 3: 1}, tree={1: 1, 2: 3, 3: 1})
    """
    paths = _paths(n)
    stirling = {k: fmpq(stirling2(n, k)) for k in range(1, n + 1)}
    return [
        Comparison("count", {shape: fmpq(class_size(shape)) for shape in shapes(n)}, paths),
        Comparison("stirling", stirling, _by_blocks(paths.items())),
        Comparison("bell", {n: fmpq(bell(n))}, {n: total(paths.values())}),
    ]


def _paths(n: int) -> dict[Shape, Value]:
    """Push a mass of 1 along every edge, in the full tree or in the merged one."""
    if n > MAX_N_UNMERGED:
        return OverSizes(n, every_seat, by_shape=True).run(exactly)
    leaves = OverPartitions(n, every_seat).run(exactly)
    return added_up((leaf.shape, mass) for leaf, mass in leaves.items())


def _by_blocks(terms: Iterable[tuple[Composition, Value]]) -> dict[int, Value]:
    return added_up((len(sizes), x) for sizes, x in terms)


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


def _multinomial(parts: Collection[int]) -> int:
    return factorial(sum(parts)) // prod(map(factorial, parts))


def _eppf(candidate: Candidate) -> Callable[[Composition], Value]:
    """Give p(c). A rule's is the probability that it fills the blocks one after another."""
    if isinstance(candidate, Eppf):
        return cache(lambda sizes: candidate.value(sizes)[0])
    seats = cache(Seats(candidate))

    @cache
    def p(sizes: Composition) -> Value:
        if sizes == (1,):
            return ONE
        *others, last = sizes
        parent = (*others, last - 1) if last > 1 else tuple(others)
        if p(parent) == 0:  # so the rule need have no value there
            return ZERO
        weights, whole, _ = seats(parent)
        return p(parent) * (weights[len(others)] / whole)

    return p


def _mass_of_paths(candidate: Candidate, n: int) -> dict[Shape, Value]:
    """Follow every path of the full tree. Paths that end alike share one `Subtree`."""
    level = subtrees(candidate, n)[0]
    for _ in range(1, n):
        level = [child for parent in level for _, child in parent.children]
    return added_up((shape_of(x.sizes), x.mass * paths) for x, paths in Counter(level).items())
