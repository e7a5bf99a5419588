"""Does the number of blocks rise or fall with one parameter, for every number of items at once?

K_n is the number of blocks among n items. A direction is 1 if K_n never falls as the parameter
grows, -1 if it never rises, 0 if the parameter plays no part, and None if nothing is proved. It is
that of E[K_n] or, if it is asked for `in_law`, of every P(K_n > k), which is stronger.

If block j's weight is linear in n_j, then K is a chain that stays or goes up by 1, with a chance
that depends on n and k alone. Two such chains can be run so that they never cross, so K_n rises in
law with the chance of a new block. A model that is built from others takes its direction from
theirs, by the argument that stands beside its case below.

A `Candidate` is a model's rule or EPPF. A `Region` proves that no point of a range meets a
condition.
"""

from __future__ import annotations

from functools import partial
from typing import TypeAlias

from ...arithmetic.conditions import Condition, at_a_pole, both, either, nonnegative, positive
from ...arithmetic.regions import Region
from ...arithmetic.values import (
    Value,
    parameters_of,
    symbol,
    varying_functions,
)
from ...candidates.candidate import Candidate
from ...candidates.generic import K, N
from ...candidates.structure import structure_of
from ...families.coagulate import Coagulation
from ...families.fragment import Fragmentation
from ...families.iid_sticks import IidSticks
from ...families.with_dust import WithDust
from ...families.with_prior import WithPrior
from ...formulas.evaluation import value_of
from ..enclosing.derivatives import derivative

Direction: TypeAlias = int | None


def direction_of(candidate: Candidate, name: str, span: Condition, in_law: bool) -> Direction:
    """Give the direction of an exchangeable candidate, where the parameters meet `span`."""
    if name not in candidate.parameters:
        return 0
    of_model = partial(direction_of, name=name, span=span, in_law=in_law)
    of_value = partial(direction_in, name=name, span=span)
    match model := structure_of(candidate).simplest:
        case WithDust():
            # An item that turns to dust takes at most its own block away from the others.
            return agreed(of_value(model.chance), of_model(model.models[0]))
        case Coagulation():
            # The first model's blocks are the second's items, and more items make no fewer blocks.
            fine, merging = model.models
            return agreed(of_model(fine, in_law=True), of_model(merging))
        case Fragmentation():
            # The first block's frequency is P_1 P_2, and E[K_n] = E (1 - (1 - P_1 P_2)^n)/P_1 P_2.
            # That is the mean of E_1[K_m]/P_2 over m ~ Binomial(n, P_2), so it rises with each
            # E_1[K_m]. This says nothing of the law.
            first, second = map(of_model, model.models)
            return None if in_law and first else agreed(first, second)
        case IidSticks():
            # Given the first stick W, the mean is 1 - (1 - W)^n plus that of Binomial(n, 1 - W)
            # items. An item that W takes from those removes at most one block, and exactly one if
            # it was the only item. So the mean falls as the first stick grows, and likewise with
            # every later one. A Beta(a, b) stick grows with a and shrinks with b.
            effects = -1, 1 if model.kind == "Beta" else -1
            return None if in_law else agreed(*map(chained, effects, map(of_value, model.values)))
        case WithPrior():
            # The parameter may act on the model, and through each prior that it makes larger.
            if name in model.random_names:
                return 0
            inner = model.models[0]
            support = both(span, *(prior.hull(symbol(x)) for x, prior in model.variables))
            moves = [of_model(inner, span=support)]
            for x, prior in model.variables:
                push = agreed(*(chained(s, of_value(value_of(y))) for y, s in prior.directions))
                if push != 0:
                    moves.append(chained(of_model(inner, name=x, span=support), push))
            return agreed(*moves)
    if parts := structure_of(model).components:
        weights, models = zip(*parts)
        return None if name in parameters_of(*weights) else agreed(*map(of_model, models))
    if not (rule := structure_of(model).linear):
        return None
    state = both(span, nonnegative(K - 1), nonnegative(N - K))
    return direction_in(rule.opening, name, state, given=nonnegative(rule.opening))


def direction_in(x: Value, name: str, span: Condition, given: Condition = True) -> Direction:
    """Give the direction of a rational function x, wherever `given` holds in the span.

    It has one if it has no pole in the span, and its derivative keeps one sign.
    """
    if name not in parameters_of(x):
        return 0
    if varying_functions(x) or (slope := derivative(x, name)) is None:
        return None
    for side in (1, -1):
        if Region(span).excludes(either(at_a_pole(x), both(given, positive(-side * slope)))):
            return side
    return None


def agreed(*directions: Direction) -> Direction:
    """Give the direction of something that rises with each of these.

    >>> agreed(1, 0), agreed(0), agreed(1, -1), agreed(1, None)
    (1, 0, None, None)
    """
    moving = set(directions) - {0}
    return None if len(moving) > 1 else next(iter(moving), 0)


def chained(outer: Direction, inner: Direction) -> Direction:
    """Give the direction of a function of a function."""
    return 0 if 0 in (outer, inner) else outer and inner and outer * inner
