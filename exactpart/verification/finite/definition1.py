"""The definition of exchangeability: no relabelling of the items changes a partition's probability.

A set partition is written by its labels: (0, 1, 0) is {{1, 3}, {2}}. Every set partition is listed,
so this judges what Lemma 8 cannot: a rule that reads the whole history and not only the block
sizes, or any law. It is enough to try two relabellings that generate all the others: a swap of the
last two items, and a cycle of all.

Probabilities are exact `Value`s that may hold parameters. A `Condition` is a statement about those,
and a `Point` is a value for each. A `Walk` evaluates a rule at the states that it reaches, and
raises `RefutedError` at one where it gives no probabilities.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ...arithmetic.conditions import Condition, both, either, negation, nonnegative, nonzero
from ...arithmetic.substitution import Point
from ...arithmetic.values import ONE, ZERO, Undefined, Value
from ...caching import cached
from ...candidates.candidate import Candidate
from ...candidates.eppfs import Eppf
from ...candidates.rules import Rule, Weights
from ...certificates.counterexamples import Counterexample, Seating, improper_value, unequal
from ...combinatorics import Composition, SetPartition, grow
from ...combinatorics.history import MAX_N_BY_HISTORY
from ...errors import RefutedError
from ..verdict import refutation
from .enumeration import Enumeration, first_found
from .orbits import agree
from .parameter_range import ALWAYS, PathCondition
from .walk import Walk, checked_steps

Labels: TypeAlias = tuple[int, ...]


class Chance(NamedTuple):
    """A probability: `value` at the parameter values that meet `reached`, and 0 at the others.

    A product of steps may cancel a 0 against a later pole, so the value alone would not do.
    """

    value: Value
    reached: Condition = True

    def differs_from(self, other: Chance, tolerance: float | None) -> Condition:
        """Say at which parameter values the two probabilities differ."""
        if tolerance:
            return not agree(self.value, other.value, tolerance)
        if self == other:
            return False
        return either(
            both(self.reached, other.reached, nonzero(self.value - other.value)),
            both(self.reached, negation(other.reached), nonzero(self.value)),
            both(negation(self.reached), other.reached, nonzero(other.value)),
        )


NEVER = Chance(ZERO, False)


class _Node(NamedTuple):
    """A partition that a rule may reach: its state, its probability, and where it is reached."""

    state: Composition
    value: Value
    path: PathCondition


class Chances:
    """The probability of each set partition, by its labels. A rule seats the items in order."""

    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate
        self._signs: dict[Condition, None] = {}  # that an EPPF needs, as an ordered set
        self.walk = Walk(candidate) if isinstance(candidate, Rule) else None

    def __getitem__(self, labels: Labels) -> Chance:
        if self.walk:
            node = self._node(self.walk, labels)
            return (
                Chance(node.value, self.walk.parameter_range.reached(node.path)) if node else NEVER
            )
        p, defined_if = _value(self.candidate, SetPartition.from_canonical_labels(labels).sizes)
        if self.candidate.free_parameters:
            self._signs[both(defined_if, nonnegative(p))] = None
        return Chance(p, defined_if)

    def validity(self) -> Condition:
        """Give the condition on the free parameters that the partitions so far impose."""
        return self.walk.parameter_range.validity() if self.walk else both(*self._signs)

    def _node(self, walk: Walk, labels: Labels) -> _Node | None:
        """Seat the last item after the others, or give None if that has probability 0."""
        if len(labels) == 1:
            return _Node(self.candidate.state((1,)), ONE, ALWAYS)
        parent, weights = self._parent(walk, labels[:-1])
        if not parent or not weights:
            return None
        seat = labels[-1]
        path = walk.onward(parent.path, weights.values[seat])
        if path is None:
            return None
        step = weights.values[seat] / weights.total
        return _Node(grow(parent.state, seat), parent.value * step, path)

    @cached
    def _parent(self, walk: Walk, labels: Labels) -> tuple[_Node | None, Weights | None]:
        """Give a partition's node and the rule's weights there, which all its children share."""
        node = self._node(walk, labels)
        return node, node and walk.weights(node.state, node.path)


def _value(eppf: Candidate, sizes: Composition) -> tuple[Value, Condition]:
    """Give an EPPF's value and where it is defined, or refute the EPPF if it has none."""
    assert isinstance(eppf, Eppf)
    try:
        return eppf.value(sizes)
    except Undefined:
        raise refutation(eppf, improper_value(eppf, {}, sizes)).as_error() from None


def seating(candidate: Candidate, point: Point, partition: SetPartition) -> Seating:
    """Work out a set partition's probability afresh, at these parameter values."""
    concrete = candidate.at(point)
    if isinstance(concrete, Rule):
        return Seating(partition, tuple(checked_steps(concrete, partition.labels)))
    return Seating(partition, (_value(concrete, partition.sizes)[0],))


def asymmetry(
    law: Mapping[Labels, Chance],
    groups: Sequence[Sequence[int]],
    tolerance: float | None,
    point_where: Callable[[Condition], Point | None],
) -> tuple[Point, list[SetPartition]] | None:
    """Find two set partitions whose chances differ, though one is the other relabelled.

    Items are moved only within their `groups`. `point_where` finds parameter values in range.
    """

    def test(pair: list[Labels]) -> tuple[Point, list[SetPartition]] | None:
        labels, moved = pair
        differ = law[labels].differs_from(law.get(moved, NEVER), tolerance)
        point = None if differ is False else point_where(differ)
        return None if point is None else (point, [*map(SetPartition.from_labels, sorted(pair))])

    return first_found(_relabelled(law, groups), test)


def _relabelled(
    law: Mapping[Labels, Chance], groups: Sequence[Sequence[int]]
) -> Iterator[list[Labels]]:
    """Pair each partition with its images under each group's swap and cycle."""
    cycles = [x[-2:] for x in groups if len(x) > 1] + [x for x in groups if len(x) > 2]
    for cycle in cycles:
        order = list(range(sum(map(len, groups))))
        for item, image in zip(cycle, [*cycle[1:], cycle[0]]):
            order[item - 1] = image - 1
        for labels in law:
            names: dict[int, int] = {}
            # The blocks are numbered afresh, in their new order of appearance.
            yield [labels, tuple([names.setdefault(labels[i], len(names)) for i in order])]


class Definition1(Enumeration):
    """A rule that reads the whole history, one n at a time."""

    least_search = 8  # there are 4,140 set partitions of 8 items
    most_listed = MAX_N_BY_HISTORY

    def __init__(self, rule: Rule) -> None:
        super().__init__(rule, None)
        self.n = 1
        self._chances = Chances(rule)
        assert self._chances.walk
        self.parameter_range = self._chances.walk.parameter_range
        self._law: dict[Labels, Chance] = {(0,): Chance(ONE)}  # of n items, without the 0s

    def prepare(self) -> int:
        """Count the children of the partitions in hand: one for each block, and a new block."""
        return sum(max(labels) + 2 for labels in self._law)

    def second_item(self) -> tuple[Value, Value]:
        return self._chances[0, 0].value, self._chances[0, 1].value

    def examine(self) -> Counterexample | None:
        children = ((*labels, j) for labels in self._law for j in range(max(labels) + 2))
        try:
            self._law = {x: p for x in children if (p := self._chances[x]) is not NEVER}
        except RefutedError as error:
            improper: Counterexample = error.verdict.findings.counterexample
            return improper
        items = range(1, self.n + 2)
        found = asymmetry(
            self._law, [items], self.candidate.tolerance, self.parameter_range.point_where
        )
        if found is None:
            return None
        point, pair = found
        return unequal(
            "symmetry", point, pair[1].sizes, *(seating(self.candidate, point, x) for x in pair)
        )
