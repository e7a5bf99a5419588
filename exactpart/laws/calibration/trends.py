"""Does the number of blocks rise or fall with one parameter, for every number of items at once?

A direction is 1, -1, 0 where the parameter plays no part, or None where it is not known. It is that
of E[K_n] or, if it is asked for `in_law`, of every P(K_n > k).

If block j's weight is linear in n_j, then K is a chain that stays or goes up by 1. Two such chains
can be run so that they never cross, so K_n rises in law with the chance of a new block. A
construction says how its own direction follows from those of its parts.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol, TypeAlias, runtime_checkable

from ...arithmetic.conditions import Condition, both, either, nonnegative, positive, zero
from ...arithmetic.open_boxes import derivative
from ...arithmetic.regions import Region
from ...arithmetic.values import Value, numerator_and_denominator, parameters_of
from ...candidates.candidate import Candidate
from ...candidates.generic import K, N
from ...candidates.structure import structure_of

Direction: TypeAlias = int | None


@runtime_checkable
class HasDirection(Protocol):
    def direction(self, name: str, span: Condition, in_law: bool) -> Direction: ...


def direction_of(candidate: Candidate, name: str, span: Condition, in_law: bool) -> Direction:
    """Give the direction of an exchangeable candidate, where the parameters meet `span`."""
    if name not in candidate.parameters:
        return 0
    candidate = structure_of(candidate).simplest
    if isinstance(candidate, HasDirection):
        return candidate.direction(name, span, in_law)
    if parts := structure_of(candidate).components:
        moves = any(name in parameters_of(weight) for weight, _ in parts)
        return None if moves else agreed(direction_of(x, name, span, in_law) for _, x in parts)
    if not (rule := structure_of(candidate).linear):
        return None
    state = both(span, nonnegative(K - 1), nonnegative(N - K))
    return direction_in(rule.opening, name, state, given=nonnegative(rule.opening))


def direction_in(x: Value, name: str, span: Condition, given: Condition = True) -> Direction:
    """Give that of a rational function with no pole in the span, wherever `given` holds."""
    if name not in parameters_of(x):
        return 0
    if any(atom.kind != "parameter" and atom.parameters for atom in x.atoms):
        return None
    region, slope = Region(span), derivative(x, name)
    assert slope is not None
    pole = zero(numerator_and_denominator(x)[1])
    for side in (1, -1):
        if region.excludes(either(pole, both(given, positive(-side * slope)))):
            return side
    return None


def agreed(directions: Iterable[Direction]) -> Direction:
    """Give the direction of something that rises with each of these.

    >>> agreed([1, 0]), agreed([0]), agreed([1, -1]), agreed([1, None])
    (1, 0, None, None)
    """
    moving = set(directions) - {0}
    return None if len(moving) > 1 else next(iter(moving), 0)


def chained(outer: Direction, inner: Direction) -> Direction:
    """Give the direction of a function of a function."""
    return 0 if 0 in (outer, inner) else outer and inner and outer * inner
