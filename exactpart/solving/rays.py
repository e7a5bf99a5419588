"""The range of a solution, from two rays of states: one block of m items, and m singletons.

A rule gives a weight to each old block and to a new one. An exchangeable partition of all the
integers in which two items can share a block has a block of positive frequency (Kingman), so one
block of every size m is reached, and its weight must stay positive. Along the singletons, the
weight of a new block stays positive until it is exactly 0, after which the ray is not reached. For
finitely many items, the block's weight may also stop at 0. All these are necessary conditions.
Whether they suffice is left to `check`.

m is the symbol `N`, whose name is "n", and it runs from 1 to `last`. `Hook(m, s)` is the state with
one block of m items and s singletons. A `Branch` is the set of parameter values in hand, and
`for_every` turns a claim about every m into a condition on those, or gives None if it cannot.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Literal, NamedTuple

from flint import fmpq

from ..arithmetic.conditions import (
    Condition,
    both,
    conjuncts,
    either,
    integer,
    nonnegative,
    positive,
    zero,
)
from ..arithmetic.interpolation import interpolate
from ..arithmetic.polynomials import collect
from ..arithmetic.powers import power
from ..arithmetic.substitution import at, condition_at
from ..arithmetic.values import ONE, ZERO, Undefined, Value, factors_of, parameters_of, product
from ..candidates.generic import N_U, GenericState, Hook, J, K, N, NoGenericForm, is_state_name
from ..candidates.rules import FormulaRule
from ..verification.finite.enumeration import ONE_BLOCK, SINGLETONS
from .branch import Branch
from .quantifying import FEW, at_m, for_every, in_powers_of_m, open_factors, reads_m, up_to


class Ray(NamedTuple):
    """A weight as a function of m, which is written n. It is positive at m = 1.

    It is to stay "positive", to be "positive until 0", or to stay "non-negative".
    """

    weight: Value
    claim: Literal["positive", "positive until 0", "non-negative"]
    # For the weights to be defined, if every state on the ray is reached.
    defined_if: Condition = True


class Along(NamedTuple):
    """A rule's weights along a ray, and the condition for them to be defined."""

    old: Value
    new: Value
    total: Value
    defined_if: Condition


def along(rule: FormulaRule, state: Hook) -> Along:
    """Evaluate a rule at one block, or at singletons, where all the old blocks have one size."""
    old, old_defined_if = rule.old_weight.at(state, state.size, ONE if state.singletons == 0 else J)
    new, new_defined_if = rule.new_weight.at(state)
    return Along(old, new, old * state.k + new, both(old_defined_if, new_defined_if))


def one_block(m: Value = N) -> Hook:
    return Hook(m, ZERO)


def singletons(m: Value = N) -> Hook:
    return Hook(ONE, m - 1)


def rays_of(rule: FormulaRule, degeneracy: str | None, for_ever: bool) -> list[Ray]:
    """List what a rule must keep to. A degenerate one reaches only one of the two rays."""
    if degeneracy == ONE_BLOCK:
        block = along(rule, one_block())
        return [Ray(block.old, "positive", block.defined_if)]
    apart = along(rule, singletons())
    if degeneracy == SINGLETONS:
        return [Ray(apart.new, "positive", apart.defined_if)]
    block = along(rule, one_block())
    opening = Ray(apart.new, "positive until 0")
    if for_ever:
        return [
            Ray(block.new, "non-negative"),
            Ray(block.old, "positive", block.defined_if),
            opening,
        ]
    return [Ray(block.old, "positive until 0"), opening, *_common_total(rule)]


def _common_total(rule: FormulaRule) -> list[Ray]:
    """Some state of each size is reached, so a total that depends on n alone stays positive."""
    with suppress(NoGenericForm, Undefined):
        state = GenericState()
        old, has_old = rule.old_weight.at(state, N_U, J)
        new, defined_if = rule.new_weight.at(state)
        total = _as_far_as(new, K, state.total_of(_as_far_as(old, N_U, old), has_old) + new)
        if _reads_only_n(total):
            return [Ray(total, "positive", both(*filter(_reads_only_n, conjuncts(defined_if))))]
    return []


def _reads_only_n(x: Value | Condition) -> bool:
    return not any(map(is_state_name, parameters_of(x) - {"n"}))


def _as_far_as(weight: Value, count: Value, x: Value) -> Value:
    """Give a polynomial in a count that equals x wherever that count can be reached.

    A count never passes a value at which `weight`, by which it grows, is 0. If there is no such
    early value, this is x itself.
    """
    (name,) = parameters_of(count)
    points = [{name: fmpq(m)} for m in range(1, FEW)]
    end = next((m for m, point in enumerate(points, 1) if at(weight, point) == 0), 0)
    return interpolate([at(x, point) for point in points[:end]], count, 1) if end else x


def narrow(branch: Branch, rays: list[Ray], last: float) -> tuple[Branch, list[Ray]]:
    """Add what the rays ask for m <= last, and give back those that have no closed form."""
    for defined_if in (part for ray in rays for part in conjuncts(ray.defined_if)):
        if "j" not in parameters_of(defined_if) and not up_to(branch, last).implies(defined_if):
            defined = for_every(defined_if, branch, last)
            branch = branch if defined is None else branch.assuming(defined)
    while True:
        left = []
        for ray in rays:
            condition = _exactly(ray, branch, last)
            if condition is None:
                left.append(ray)
            else:
                branch = branch.assuming(condition)
        if len(left) in (0, len(rays)):  # or else the narrower branch may settle some more
            return branch, left
        rays = left


def _exactly(ray: Ray, branch: Branch, last: float) -> Condition | None:
    """Give the condition for a ray's claim to hold, or None if no closed form is found.

    "Positive until 0" means that the weight is positive for every m, or else that it comes to a
    stop: a whole root with only positive values before it.
    """
    if ray.claim != "positive until 0":
        test = positive if ray.claim == "positive" else nonnegative
        return for_every(test(ray.weight), branch, last)
    scale, factors = open_factors(ray.weight, up_to(branch, last))
    deciding = scale * product(f for f, _ in factors)
    c = in_powers_of_m(deciding) if all(e % 2 for _, e in factors) else None
    has_pole = any(e < 0 for _, e in factors)
    if c and len(c) <= 2:
        stop = len(c) == 2 and not has_pole and _linear_stop(*c)
    elif c and len(c) == 3 and has_pole:
        return None  # it is simpler to take each side of the pole in turn
    elif (listed := _by_listing(ray.weight, last)) is not None:
        return listed
    elif c and len(c) == 3:
        stop = _quadratic_stop(*c)
    else:
        return None
    stays = for_every(positive(deciding), branch, last)
    if stays is None:
        return None
    first = positive(at_m(deciding, 1))
    return both(first, either(both(*(x for x in conjuncts(stays) if x != first)), stop))


def _by_listing(weight: Value, last: float) -> Condition | None:
    """Take each m in turn, if the ray ends soon: at the last item, or at a weight that is 0."""
    stopped: Condition = False
    going: Condition = True
    for m in range(2, int(min(last, FEW)) + 1):
        goes_on, ends = (condition_at(test(weight), {"n": fmpq(m)}) for test in (positive, zero))
        stopped = either(stopped, both(going, ends))
        going = both(going, goes_on)
    return either(stopped, going) if going is False or last <= FEW else None


def past_a_pole(ray: Ray, divisor: Value) -> Condition:
    """Say what a weight needs if it is a line over a line, and its ray comes as far as the pole.

    It has stopped at a whole root before the pole, or else both lines change sign in one step.
    """
    match in_powers_of_m(ray.weight * divisor), in_powers_of_m(divisor):
        case [c, b], [d, a] if not parameters_of(a):
            root = -c / b
            gap = d / a - c / b
            stop = both(positive(root - 1), positive(-gap), integer(root))
            return either(stop, both(positive(1 - gap), positive(1 + gap)))
    return True


def _linear_stop(c: Value, b: Value) -> Condition:
    """Say when c + b m, which is positive at m = 1, falls to 0 at a whole m."""
    return both(positive(-b), integer(-c / b))


def _quadratic_stop(c: Value, b: Value, a: Value) -> Condition:
    """Say when c + b m + a m² stops.

    It falls to a whole root, or dips below 0 between two integers and rises to one.
    """
    radicand = b**2 - 4 * a * c
    if nonnegative(radicand) is False:
        return False
    falling, rising = ((s * power(radicand, fmpq(1, 2)) - b) / (2 * a) for s in (-1, 1))
    roots = either(
        both(positive(falling - 1), integer(falling)),
        both(positive(a), positive(rising - 1), integer(rising), positive(falling + 1 - rising)),
    )
    return either(both(nonnegative(radicand), roots), b != 0 and both(zero(a), _linear_stop(c, b)))


def surely_positive(ray: Ray) -> Iterator[Condition]:
    """Guess a part of the range, in which each factor moves away from 0."""
    for factor, _ in factors_of(ray.weight)[1] if reads_m(ray.weight) else ():
        if polynomial := in_powers_of_m(factor):  # its differences have its first value's sign
            values = [at_m(factor, m + 1) for m in range(len(polynomial))]
            first = values[0]
            while values := [y - x for x, y in pairwise(values)]:
                yield nonnegative(values[0] * first)
        else:
            yield from (nonnegative(c) for c, _ in collect(factor, {"n"}) if parameters_of(c))
            powers = (x for x in factor.atoms if x.kind == "^" and "n" in x.parameters)
            yield from (condition_at(positive(x.arguments[0]), {"n": ONE}) for x in powers)
