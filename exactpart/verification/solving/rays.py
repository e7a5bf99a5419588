"""The range of a solution, from two rays of states: one block of m items, and m singletons.

An exchangeable partition of all the integers in which two items can share a block has a block of
positive frequency (Kingman), so one block of every size m is reached. Along the singletons, the
weight of a new block stays positive until it is exactly 0. Both give necessary conditions, which
have a closed form when the sign hangs on a factor of degree 1 or 2 in m.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from math import inf
from typing import Literal, NamedTuple

from flint import fmpq

from ...arithmetic.conditions import (
    Condition,
    Relation,
    both,
    conjuncts,
    either,
    integer,
    negation,
    nonnegative,
    positive,
    zero,
)
from ...arithmetic.functions import apply
from ...arithmetic.powers import power
from ...arithmetic.substitution import at, condition_at
from ...arithmetic.values import ONE, ZERO, Value, numerator_and_denominator, parameters_of, product
from ...candidates.generic import Hook, J, N
from ...candidates.rules import FormulaRule
from .branch import ONE_BLOCK, SINGLETONS, Branch
from .roots import coefficients, factors_of

_LISTED = 8  # so few values of m are simply listed


class Ray(NamedTuple):
    """A weight as a function of m, which is written n. It is positive at m = 1.

    It is to stay "positive", to be "positive until 0", or to stay "non-negative".
    """

    weight: Value
    claim: Literal["positive", "positive until 0", "non-negative"]
    needs: Condition = True  # for the weights to be defined, if every state on the ray is reached


class Along(NamedTuple):
    """A rule's weights along a ray, and the condition for them to be defined."""

    old: Value
    new: Value
    total: Value
    needs: Condition


def along(rule: FormulaRule, state: Hook) -> Along:
    """Evaluate at one block, or at singletons."""
    old, old_needs = rule.old_weight.at(state, state.size, ONE if state.singletons == 0 else J)
    new, new_needs = rule.new_weight.at(state)
    return Along(old, new, old * state.k + new, both(old_needs, new_needs))


def one_block(m: Value = N) -> Hook:
    return Hook(m, ZERO)


def singletons(m: Value = N) -> Hook:
    return Hook(ONE, m - 1)


def rays_of(rule: FormulaRule, degeneracy: str | None, for_ever: bool) -> list[Ray]:
    if degeneracy == ONE_BLOCK:
        block = along(rule, one_block())
        return [Ray(block.old, "positive", block.needs)]
    apart = along(rule, singletons())
    if degeneracy == SINGLETONS:
        return [Ray(apart.new, "positive", apart.needs)]
    block, opening = along(rule, one_block()), Ray(apart.new, "positive until 0")
    if for_ever:
        return [Ray(block.new, "non-negative"), Ray(block.old, "positive", block.needs), opening]
    return [Ray(block.old, "positive until 0"), opening]


def up_to(branch: Branch, last: float) -> Branch:
    """Add that 1 <= m <= last."""
    return branch.assuming(nonnegative(N - 1), last == inf or nonnegative(int(last) - N))


def narrow(branch: Branch, rays: list[Ray], last: float) -> tuple[Branch, list[Ray]]:
    """Add what the rays ask for m <= last, and give back those that have no closed form."""
    branch = branch.assuming(*(without_poles(ray.needs, last) for ray in rays))
    while True:
        left = []
        for ray in rays:
            condition = _exactly(ray, branch, last)
            if condition is None:
                left.append(ray)
            else:
                branch = branch.assuming(condition)
        if len(left) in (0, len(rays)):
            return branch, left
        rays = left


def without_poles(needs: Condition, last: float) -> Condition:
    """Ask that no divisor that is linear in m be 0 at a whole m, for 1 <= m <= last."""
    divisors = (x.value for x in conjuncts(needs) if isinstance(x, Relation) and x.kind == "!=")
    lines = (_coefficients_in_m(x) for x in factors_of(divisors) if _is_polynomial_in_m(x))
    roots = (-c[0] / c[1] for c in lines if len(c) == 2 and not parameters_of(c[1]))
    return both(
        *(
            either(positive(1 - x), last < inf and positive(x - int(last)), negation(integer(x)))
            for x in roots
        )
    )


def _exactly(ray: Ray, branch: Branch, last: float) -> Condition | None:
    deciding = _deciding_polynomial(ray.weight, up_to(branch, last))
    if (deciding is None or len(deciding[0]) > 2) and (
        listed := _by_listing(ray, last)
    ) is not None:
        return listed
    if deciding is None:
        return None
    c, has_pole = deciding
    if len(c) == 1:
        return True
    stops = ray.claim == "positive until 0" and not has_pole
    if len(c) == 2:
        if last == inf:
            stays = nonnegative(c[1])
        else:
            stays = (nonnegative if stops else positive)(c[0] + c[1] * int(last))
        return either(stays, stops and _linear_stop(*c))
    if len(c) > 3 or has_pole or last < inf or ray.claim == "non-negative":
        return None
    return either(_quadratic_stays(*c), stops and _quadratic_stop(*c))


def _by_listing(ray: Ray, last: float) -> Condition | None:
    """Take each m in turn, if the ray ends soon: at the last item, or at a weight that is 0."""
    stops, stages = ray.claim == "positive until 0", []
    for m in range(2, int(min(last, _LISTED)) + 1):
        goes_on, ends = (
            condition_at(test(ray.weight), {"n": fmpq(m)}) for test in (positive, zero)
        )
        stages.append((goes_on, stops and ends))
        if goes_on is False:
            break
    else:
        if last > _LISTED:
            return None
    condition: Condition = True
    for goes_on, ends in reversed(stages):
        condition = either(ends, both(goes_on, condition))
    return None if ray.claim == "non-negative" else condition


def _deciding_polynomial(weight: Value, branch: Branch) -> tuple[list[Value], bool] | None:
    """Give a polynomial in m with the weight's sign, and whether its root is a pole."""
    if "n" not in parameters_of(weight):
        return [weight], False
    content, factors = weight.factors
    kept, poles = [content], False
    for factor, exponent in factors:
        if "n" not in factor.parameters:
            kept.append(factor**exponent)
        elif branch.implies(positive(factor)):
            continue
        elif branch.implies(positive(-factor)):
            kept.append(fmpq(-1) ** abs(exponent))
        elif exponent % 2 and _is_polynomial_in_m(factor):
            kept.append(factor)
            poles = poles or exponent < 0
        else:
            return None
    return _coefficients_in_m(product(kept)), poles


def _is_polynomial_in_m(x: Value) -> bool:
    return all(atom.name == "n" or "n" not in atom.parameters for atom in getattr(x, "atoms", ()))


def _coefficients_in_m(x: Value) -> list[Value]:
    if "n" not in parameters_of(x):
        return [x]
    above, below = numerator_and_denominator(x)
    return [c / below for c in coefficients(above, N.atoms[0])]


def _linear_stop(c: Value, b: Value) -> Condition:
    return both(positive(-b), integer(-c / b))


def _quadratic_stays(c: Value, b: Value, a: Value) -> Condition:
    """It rises from m = 1, or else it is least at the integer nearest to its vertex."""
    least = apply("floor", (a - b) / (2 * a))[0]
    rises = both(nonnegative(a), nonnegative(3 * a + b))
    return either(rises, both(positive(a), positive((a * least + b) * least + c)))


def _quadratic_stop(c: Value, b: Value, a: Value) -> Condition:
    """It falls to a whole root, or dips below 0 between two integers and rises to one."""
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
    """Give a part of the range: each polynomial factor moves away from 0, as do its differences."""
    for factor, _ in ray.weight.factors[1] if "n" in parameters_of(ray.weight) else ():
        if "n" in factor.parameters and _is_polynomial_in_m(factor):
            values = [
                at(factor, {"n": fmpq(m + 1)}) for m in range(len(_coefficients_in_m(factor)))
            ]
            first = values[0]
            while values := [y - x for x, y in pairwise(values)]:
                yield nonnegative(values[0] * first)
