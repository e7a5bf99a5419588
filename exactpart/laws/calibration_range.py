"""Cut the range of one parameter into intervals, and sequences such as σ = -θ/m."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from ..arithmetic.conditions import Condition, relations
from ..arithmetic.substitution import condition_at
from ..arithmetic.values import ZERO, Symbolic, Value

_NO_SPECIAL_SHARE = fmpq(1_000_003, 2_718_283)


class Piece(NamedTuple):
    """The values `place(t)`, for t from `low` to `high`, or for each whole t. None is no value."""

    place: Callable[[Value], Value | None]
    low: Value = None
    high: Value = None
    whole: bool = False


def pieces(condition: Condition, name: str) -> list[Piece]:
    """Cover the range. A piece may hold values outside it, where a bound is not linear."""
    tests = list(relations(condition))
    factors = (factor for test in tests for factor, _ in test.value.factors[1])
    lines = filter(None, (_line(factor, factor.numerator) for factor in factors))
    cuts = sorted({ZERO, *(-b / a for a, b in lines if a)})
    spans = list(pairwise([None, *cuts, None]))
    sequences = {
        (*above, *below)
        for x in (test.value for test in tests if test.kind == "integer")
        if (above := _line(x, x.numerator)) and (below := _line(x, x.denominator))
    }
    left_out = [
        s for s in spans if sequences and condition_at(condition, {name: _inside(*s)}) is False
    ]
    return [
        *(Piece(lambda t: t, *span) for span in spans if span not in left_out),
        *(Piece(partial(_term, left_out, *x), whole=True) for x in sorted(sequences)),
    ]


def _line(x: Symbolic, polynomial: Value) -> tuple[Value, Value] | None:
    """Write a polynomial of x's ring as a t + b in the parameter t, with a and b rational."""
    if len(x.atoms) != 1 or x.atoms[0].kind != "parameter" or polynomial.total_degree() > 1:
        return None
    at_0, at_1 = (polynomial(*[t] * len(x.ring.atoms)) for t in (0, 1))
    return at_1 - at_0, at_0


def _inside(low: Value, high: Value) -> Value:
    if low is None or high is None:
        return high - _NO_SPECIAL_SHARE if low is None else low + _NO_SPECIAL_SHARE
    return low + (high - low) * _NO_SPECIAL_SHARE


def _term(
    spans: list[tuple[Value, Value]], a: Value, b: Value, c: Value, d: Value, m: Value
) -> Value:
    """Solve (a x + b)/(c x + d) = m, and give x if it is in one of the spans."""
    if a == c * m:
        return None
    x = (d * m - b) / (a - c * m)
    return x if any((s is None or s <= x) and (t is None or x <= t) for s, t in spans) else None
