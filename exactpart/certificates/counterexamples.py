"""Concrete counterexamples. Each is worked out afresh at its parameter values, and confirmed.

A state lists the sizes of the blocks in order of appearance, and a shape lists them from the
largest down. A rule gives weights to a state's blocks and to a new one. An EPPF gives p(state),
the probability of any one set partition with those sizes. A `Value` is an exact real number, and
a `Point` gives one to each parameter.

A model fails to be exchangeable and consistent in one of two ways:

    a witness   two set partitions of one shape have different probabilities;
    a cause     its numbers are no probabilities at some state, or do not add up as they must.

A search only says where to look. The functions here compute the fault again, exactly, and raise
`UndecidedError` if it is not there, so that a mistake in a search does not become a refutation.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from ..arithmetic.enclosures import sign
from ..arithmetic.substitution import Point
from ..arithmetic.values import Symbolic, Undefined, Value, product
from ..candidates.eppfs import Eppf
from ..candidates.rules import FormulaRule, Rule, Weights, WeightsAt, steps
from ..combinatorics import Composition, SetPartition, Shape, in_order
from ..errors import UndecidedError

_UNCONFIRMED = "A counterexample was found, but could not be confirmed."


@dataclass(frozen=True)
class Seating:
    """A set partition whose probability is the product of `steps`, from the second item on."""

    partition: SetPartition
    steps: tuple[Value, ...]

    @property
    def probability(self) -> Value:
        return product(self.steps)

    def shared_steps(self, other: Seating) -> int:
        """Count the steps before the two part ways. The last step is never counted."""
        labels = zip(self.partition.labels[1:], other.partition.labels[1:], self.steps[:-1])
        return len(list(takewhile(lambda pair: pair[0] == pair[1], labels)))


class NoValue(NamedTuple):
    """A formula is undefined at the state. The cause is as in "a division by 0", if it is known."""

    cause: str = ""


class BadWeights(NamedTuple):
    """A rule's weights at the state. One is negative, or their total is 0, or not the 1 claimed."""

    weights: Weights


class Negative(NamedTuple):
    """An EPPF's value at the state."""

    p: Value


class WrongTotal(NamedTuple):
    """An EPPF's sum over the set partitions, with its terms count · p if it is symmetric."""

    total: Value
    terms: Sequence[tuple[int, Value]]


class WrongChildren(NamedTuple):
    """p at the state is not the sum of m · p over its children (m, shape, p)."""

    p: Value
    children: Sequence[tuple[int, Shape, Value]]


class MassDrifts(NamedTuple):
    """A shape's children have `ratio` times its probability, and none errs the other way."""

    shape: Shape
    ratio: Value


class TwoWays(NamedTuple):
    """Two runs of shapes with the same ends, each with its odds p(end) : p(start). They differ."""

    ways: Sequence[tuple[Sequence[Shape], tuple[Value, Value]]]


Cause: TypeAlias = (
    NoValue | BadWeights | Negative | WrongTotal | WrongChildren | MassDrifts | TwoWays
)


@dataclass(frozen=True)
class Counterexample:
    """A failure of `condition` for n items, at the parameter values `point`."""

    n: int
    condition: str
    point: Point
    state: Composition | None = None
    witness: tuple[Seating, Seating] | None = None
    cause: Cause | None = None  # where there is no witness

    @property
    def is_rational(self) -> bool:
        """Say whether every number that it shows is rational."""
        steps = [x.steps for x in self.witness or ()]
        return _is_rational([*self.point.values(), steps, self.cause])


def _is_rational(x: object) -> bool:
    return all(map(_is_rational, x)) if isinstance(x, tuple | list) else not isinstance(x, Symbolic)


def unequal_seatings(
    condition: str,
    rule: FormulaRule | WeightsAt,
    point: Point,
    state: Composition,
    first: Sequence[int],
    second: Sequence[int],
) -> Counterexample:
    """Show two seatings of one shape whose probabilities differ. Each lists its items' blocks."""
    witness = [
        Seating(SetPartition.from_labels(x), tuple(steps(rule, x[1:]))) for x in (first, second)
    ]
    return unequal(condition, point, state, *witness)


def unequal(
    condition: str, point: Point, state: Composition, first: Seating, second: Seating
) -> Counterexample:
    """Confirm that two seatings have one shape and different probabilities.

    The steps that they share are left out of the difference, since their product may be huge. It
    is enough that none of those is 0.
    """
    shared = first.shared_steps(second)
    gap = product(first.steps[shared:]) - product(second.steps[shared:])
    if first.partition.shape != second.partition.shape or not all(
        map(sign, [gap, *first.steps[:shared]])
    ):
        raise UndecidedError(_UNCONFIRMED)
    return Counterexample(first.partition.n, condition, point, state, (first, second))


def unbalanced(
    rule: FormulaRule | WeightsAt, point: Point, state: Composition, i: int, j: int
) -> Counterexample:
    """Seat two more items at blocks i and j of `state`, in either order.

    Blocks count from 0, and the number of blocks stands for a new one. Both orders give the same
    sizes, so an exchangeable rule gives them the same probability.
    """
    i, j = sorted((i, j))
    start = in_order(state)
    return unequal_seatings("balance", rule, point, state, (*start, i, j), (*start, j, i))


def no_probability_vector(
    rule: Rule, weights_at: WeightsAt, point: Point, state: Composition
) -> Counterexample:
    """Say why the rule gives no probabilities at this state, which it reaches."""
    cause: Cause
    try:
        cause = BadWeights(weights := weights_at(state))
    except Undefined as fault:
        cause = NoValue(fault.step)
    else:
        if rule.gives_probabilities(weights.values, weights.total):
            raise UndecidedError(_UNCONFIRMED)
    return Counterexample(sum(state) + 1, "probability", point, state, cause=cause)


def improper_value(eppf: Eppf, point: Point, sizes: Composition) -> Counterexample:
    """Say why p(sizes) is no probability at these parameter values."""
    cause: Cause
    try:
        cause = Negative(p := eppf.at(point).value(sizes)[0])
    except Undefined as fault:
        cause = NoValue(fault.step)
    else:
        if sign(p) >= 0:
            raise UndecidedError(_UNCONFIRMED)
    return Counterexample(sum(sizes), "probability", point, sizes, cause=cause)
