"""Does the number of blocks rise or fall with one parameter, for every number of items at once?

A direction is 1, -1, 0 where the parameter plays no part, or None where it is not known. It is that
of E[K_n] or, if it is asked for `in_law`, of every P(K_n > k).

If block j's weight is linear in n_j, then K is a chain that stays or goes up by 1. Two such chains
can be run so that they never cross, so K_n rises in law with the chance of a new block. A
construction says how its own direction follows from those of its parts.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from ...arithmetic.conditions import Condition, both, either, nonnegative, positive, zero
from ...arithmetic.regions import Region
from ...arithmetic.values import Value, numerator_and_denominator, parameters_of, symbol
from ...candidates.candidate import Candidate
from ...candidates.generic import K, N
from ...candidates.structure import structure_of
from ...families.coagulate import Coagulation
from ...families.fragment import Fragmentation
from ...families.iid_sticks import IidSticks
from ...families.with_dust import WithDust
from ...families.with_prior import WithPrior
from ...formulas.evaluation import value_of
from ..enclosing.open_boxes import derivative

Direction: TypeAlias = int | None


def direction_of(candidate: Candidate, name: str, span: Condition, in_law: bool) -> Direction:
    """Give the direction of an exchangeable candidate, where the parameters meet `span`."""
    if name not in candidate.parameters:
        return 0
    candidate = structure_of(candidate).simplest
    match candidate:
        case WithDust():
            return _with_dust(candidate, name, span, in_law)
        case Coagulation():
            return _of_coagulation(candidate, name, span, in_law)
        case Fragmentation():
            return _of_fragmentation(candidate, name, span, in_law)
        case IidSticks():
            return _of_sticks(candidate, name, span, in_law)
        case WithPrior():
            return _under_prior(candidate, name, span, in_law)
    if parts := structure_of(candidate).components:
        moves = any(name in parameters_of(weight) for weight, _ in parts)
        return None if moves else agreed(direction_of(x, name, span, in_law) for _, x in parts)
    if not (rule := structure_of(candidate).linear):
        return None
    state = both(span, nonnegative(K - 1), nonnegative(N - K))
    return direction_in(rule.opening, name, state, given=nonnegative(rule.opening))


def _with_dust(dusty: WithDust, name: str, span: Condition, in_law: bool) -> Direction:
    """An item that turns to dust takes at most its own block away from the others."""
    own = direction_in(dusty.chance, name, span)
    return agreed([own, direction_of(dusty.models[0], name, span, in_law)])


def _of_coagulation(merged: Coagulation, name: str, span: Condition, in_law: bool) -> Direction:
    """More items make no fewer blocks."""
    fine, merging = merged.models
    return agreed([direction_of(fine, name, span, True), direction_of(merging, name, span, in_law)])


def _of_fragmentation(split: Fragmentation, name: str, span: Condition, in_law: bool) -> Direction:
    """The first block's frequency is P_1 P_2, and E[K_n] = E (1 - (1 - P_1 P_2)^n)/(P_1 P_2).

    That is the mean of E_1[K_m]/P_2 over m ~ Binomial(n, P_2), so it rises with each E_1[K_m].
    """
    first, second = (direction_of(model, name, span, in_law) for model in split.models)
    return None if in_law and first else agreed([first, second])


def _of_sticks(sticks: IidSticks, name: str, span: Condition, in_law: bool) -> Direction:
    """Given W, the mean is 1 - (1 - W)^n plus that of Binomial(n, 1 - W) items. An item that
    W takes from those removes at most one block, and exactly one if it was the only item. So
    the mean falls as the first stick grows, and likewise with every later one.
    """
    sides = (1, -1) if sticks.kind == "Beta" else (1, 1)
    moves = (chained(s, direction_in(x, name, span)) for s, x in zip(sides, sticks.values))
    return None if in_law else chained(-1, agreed(moves))


def _under_prior(averaged: WithPrior, name: str, span: Condition, in_law: bool) -> Direction:
    """A parameter may act on the model, and through each prior that it makes larger."""
    if name in averaged.random_names:
        return 0
    model = averaged.models[0]
    hull = both(span, *(prior.hull(symbol(x)) for x, prior in averaged.variables))
    moves = [direction_of(model, name, hull, in_law)]
    for x, prior in averaged.variables:
        pushes = (chained(s, direction_in(value_of(y), name, span)) for y, s in prior.directions)
        if (push := agreed(pushes)) != 0:
            moves.append(chained(direction_of(model, x, hull, in_law), push))
    return agreed(moves)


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
