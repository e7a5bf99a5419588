"""Closed intervals whose ends may be infinite, rounded outwards at the working precision.

A `Ball` is FLINT's midpoint and radius. It cannot say "at least 1, with no upper bound", and a wide
one forgets its sign. So bounds over a long stretch of a parameter's range are intervals.

Each operation gives an interval that holds every result that it can have on members of its
operands. The members are real numbers, so 0 times an infinite end is 0. `&` is the intersection,
and `|` the least interval that holds both.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import arb

from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.values import Symbolic, Value

_ZERO, _INFINITY = arb(0), arb.pos_inf()


class Interval(NamedTuple):
    """The real numbers from `low` to `high`, which are balls of radius 0.

    >>> x = Interval(arb(1), arb("inf"))
    >>> (x**-1 - Interval.of(1)).high
    0
    """

    low: Ball
    high: Ball

    @staticmethod
    def of(x: Value | Ball | int) -> Interval:
        """Enclose a ball, or a value that has no parameter."""
        ball = enclose(x) if isinstance(x, Symbolic) else arb(x)
        return Interval.between(ball, ball)

    @staticmethod
    def between(low: Ball, high: Ball) -> Interval:
        """Go from the bottom of one ball to the top of another. One that is not finite is
        no bound.
        """
        return Interval(
            low.lower() if low.is_finite() else -_INFINITY,
            high.upper() if high.is_finite() else _INFINITY,
        )

    @property
    def signs(self) -> set[int]:
        """Those of -1, 0 and 1 that are the sign of some member."""
        tests = (-1, self.low < 0), (0, self.low <= 0 <= self.high), (1, self.high > 0)
        return {sign for sign, is_taken in tests if is_taken}

    def __and__(self, other: Interval) -> Interval:
        """Give the common part or, if there is none, the end of `other` that is nearest."""
        return Interval(*(min(max(end, other.low), other.high) for end in self))

    def __or__(self, other: Interval) -> Interval:
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def __neg__(self) -> Interval:
        return Interval(self.high.neg(exact=True), self.low.neg(exact=True))

    def __add__(self, other: Interval) -> Interval:  # type: ignore[override]
        return Interval.between(self.low + other.low, self.high + other.high)

    def __sub__(self, other: Interval) -> Interval:
        return Interval.between(self.low - other.high, self.high - other.low)

    def __mul__(self, other: Interval) -> Interval:  # type: ignore[override]
        corners = [_ZERO if x.is_zero() or y.is_zero() else x * y for x in self for y in other]
        return Interval(min([x.lower() for x in corners]), max([x.upper() for x in corners]))

    def __pow__(self, exponent: int) -> Interval:
        """A negative power is enclosed wherever it is defined."""
        if exponent < 0:
            low, high = self**-exponent
            if low < 0 < high or low == high == 0:
                return REALS
            return Interval.between(1 / high, 1 / low)
        if exponent == 1:
            return self
        return (self if exponent % 2 else abs(self)).image(lambda x: x**exponent)

    def __abs__(self) -> Interval:
        return Interval(max(_ZERO, self.low, (-self).low), (self | -self).high)

    def image(self, increasing: Callable[[Ball], Ball]) -> Interval:
        """Apply an increasing function, by applying it to the ends."""
        return Interval.between(increasing(self.low), increasing(self.high))


REALS, NONNEGATIVE = Interval(-_INFINITY, _INFINITY), Interval(_ZERO, _INFINITY)
NONPOSITIVE = -NONNEGATIVE
AT_ZERO, AT_ONE = Interval(_ZERO, _ZERO), Interval(arb(1), arb(1))


def average(weights: Sequence[Interval], values: Sequence[Interval]) -> Interval:
    """Enclose Σ w v/Σ w, for weights that are at least 0.

    >>> float(average([AT_ONE, Interval(arb(1), arb(3))], [AT_ZERO, AT_ONE]).high)
    0.75
    """
    lows, highs = [x.low for x in values], [x.high.neg(exact=True) for x in values]
    return Interval(_least(weights, lows), _least(weights, highs).neg(exact=True))


def _least(weights: Sequence[Interval], values: list[Ball]) -> Ball:
    """Bound Σ w v/Σ w from below, where each w may be anywhere in its interval.

    More weight on v lowers the average just if v is below it. So start from the least weights, and
    raise each to its greatest, from the lowest v upwards, for as long as v is below the average.
    """
    above = below = _ZERO
    for w, v in zip(weights, values):
        above, below = above + w.low * v, below + w.low
    if not (least := above / below).is_finite():
        return min(values)  # the least weights are all 0, or some value is infinite
    for i in sorted(range(len(values)), key=values.__getitem__):
        if not values[i] < least.lower():
            break
        if not (more := weights[i].high - weights[i].low).is_finite():
            return values[i]  # a weight with no bound pulls the average all the way to its v
        above, below = above + more * values[i], below + more
        least = above / below
    return max(least.lower(), min(values))
