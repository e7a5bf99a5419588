"""Turn the solver's hint into a real counterexample: a reachable state, worked out exactly."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from ...arithmetic.conditions import both, integer, negation, nonnegative, positive
from ...arithmetic.enclosures import sign
from ...arithmetic.regions import Region
from ...arithmetic.substitution import Point
from ...arithmetic.values import ONE, ZERO, Symbolic, Undefined, Value, total
from ...candidates.candidate import Candidate
from ...candidates.eppfs import FormulaEppf
from ...candidates.generic import Hook, N, NoGenericForm
from ...candidates.rules import FormulaRule
from ...combinatorics import Shape, grow, shape_of
from ...errors import LimitError, UndecidedError
from ...formulas.writing import for_display
from ..consistency import improper_value
from ..counterexamples import Counterexample, in_order, no_probability_vector, steps, unbalanced

MAX_WITNESS = 1_100_000  # items in a witness, or blocks in a state
_MAX_WALK = 20_000  # past it, ask the solver whether the path is open


def shapes_like(n: int, hint: Point) -> Iterator[Shape]:
    """List a few shapes of n items: the extreme ones, and some that fit the hint."""
    k, *sizes = (_count(hint.get(name)) for name in ("k", "n_j", "n_i", "n_u"))
    given = [size for size in sizes if size]
    plans = [
        ([], 1),
        ([], n),
        ([], 2),
        *((given[:i], k) for i in (3, 2, 1, 0)),
        *(([a], k) for a in given),
    ]
    seen = set()
    for start, blocks in plans:
        others, left = blocks - len(start), n - sum(start)
        if not 0 <= others <= min(left, MAX_WITNESS) or (left and not others):
            continue
        size, larger = divmod(left, others or 1)
        hook = [left - others + 1, *[1] * (others - 1)] if others else []
        for rest in (hook, [size + 1] * larger + [size] * (others - larger)):
            shape = shape_of([*start, *rest])
            if shape not in seen:
                seen.add(shape)
                yield shape


def _count(x: Value | None) -> int:
    return 0 if x is None or isinstance(x, Symbolic) else max(int(x), 0)


def failure_at(
    candidate: Candidate, point: Point, shape: Shape, balance: bool
) -> Counterexample | None:
    """Give the failure at this state and these parameter values, if there is one."""
    concrete = candidate.at(point)
    with suppress(UndecidedError, LimitError, Undefined, ZeroDivisionError):
        if isinstance(concrete, FormulaRule):
            return (_imbalance if balance else _improper)(concrete, point, shape)
        if isinstance(concrete, FormulaEppf):
            for j in _seats(shape).values():
                with suppress(UndecidedError):
                    return improper_value(concrete, point, grow(shape, j))
    return None


def mass_is_not_one(eppf: FormulaEppf, point: Point, shape: Shape) -> Counterexample | None:
    """Show a state whose children's mass is not its own, given that none errs the other way."""
    with suppress(UndecidedError, LimitError, Undefined):
        p, counts = eppf.at(point).value, Counter((*shape, 0))
        own = p(shape)[0]
        below = total(p(grow(shape, j))[0] * counts[size] for size, j in _seats(shape).items())
        if sign(own) > 0 and (side := sign(below - own)):
            n, more, less = sum(shape) + 1, *("more", "less")[::side]
            lines = (
                [
                    "the children of ",
                    shape,
                    " have ",
                    for_display(below / own),
                    " times its probability,",
                ],
                [
                    f"and no state's children have {less} than their parent, "
                    f"so over {n} items p sums to {more} than 1"
                ],
            )
            return Counterexample(n, "probability", point, explanation=lines)
    return None


def _seats(shape: Shape) -> dict[int, int]:
    """Give the first block of each size. Size 0 stands for a new block."""
    return {size: shape.index(size) for size in dict.fromkeys(shape)} | {0: len(shape)}


def _improper(rule: FormulaRule, point: Point, shape: Shape) -> Counterexample | None:
    found = no_probability_vector(rule.weights, point, shape, rule.normalised, None)
    return found if _is_reached(rule, shape) else None


def _is_reached(rule: FormulaRule, shape: Shape) -> bool:
    n = sum(shape)
    if n > _MAX_WALK and len(shape) in (1, n):
        weight, state = (
            (rule.old_weight, Hook(N, ZERO))
            if len(shape) == 1
            else (rule.new_weight, Hook(ONE, N - 1))
        )
        with suppress(NoGenericForm):
            shut = negation(positive(weight.at(state, state.size)[0]))
            if Region(both(integer(N), nonnegative(N - 1), positive(n - N))).excludes(shut):
                return True
    return n <= MAX_WITNESS and all(sign(step) > 0 for step in steps(rule, in_order(shape)))


def _imbalance(rule: FormulaRule, point: Point, shape: Shape) -> Counterexample | None:
    weights, _, _ = rule.weights_by_size(Counter(shape))

    def route(first: int, position: int, second: int) -> Value:
        if sign(weights[first]) == 0:
            return ZERO
        after, total, _ = rule.weights_by_size(Counter(grow(shape, position)))
        return weights[first] * after[second] / total

    for (a, i), (b, j) in combinations(_seats(shape).items(), 2):
        if sign(route(a, i, b) - route(b, j, a)) and sum(shape) <= MAX_WITNESS:
            return unbalanced(rule, point, shape, i, j)
    return None
