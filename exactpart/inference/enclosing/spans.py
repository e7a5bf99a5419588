"""Open intervals with rational ends, and the simple rationals at which they are split."""

from __future__ import annotations

from typing import NamedTuple

from flint import arb, fmpq, fmpz

from ...arithmetic.values import (
    ONE,
    ZERO,
)
from .intervals import Interval


class Span(NamedTuple):
    """The numbers strictly between two rationals. An end that is None is infinite."""

    low: fmpq | None = None
    high: fmpq | None = None

    @property
    def inner(self) -> fmpq:
        """A simple rational well inside, so that repeated splitting meets any simple rational.

        >>> Span().inner, Span(fmpq(3, 10), fmpq(2, 5)).inner, Span(fmpq(4)).inner
        (0, 1/3, 16)
        """
        low, high = self
        if low is None or low < 0:
            if high is None or high > 0:
                return ZERO
            return -Span(-high, None if low is None else -low).inner
        # Towards infinity and towards 0, go by squares, so that any size is soon reached.
        if high is None:
            return ONE if low < 1 else fmpq(max(int(low.ceil()) ** 2, 2))
        if low == 0 and high < fmpq(1, 8):
            return 1 / fmpq((1 / high).floor() ** 2)
        if high > 64 * low > 0:  # halve the number of digits between them
            return fmpq(2) ** (sum(x.p.bit_length() - x.q.bit_length() for x in (low, high)) // 2)
        return _simplest((3 * low + high) / 4, (low + 3 * high) / 4)

    @property
    def bits(self) -> int:
        """The number of bits in the longest numerator or denominator of its ends."""
        return max((int(end.height_bits()) for end in self if end is not None), default=0)

    def interval(self, shift: fmpq = ZERO) -> Interval:
        """Enclose x - shift, for every x in the span."""
        return Interval.between(*(arb("nan" if x is None else x - shift) for x in self))


def _simplest(low: fmpq, high: fmpq) -> fmpq:
    """Give a fraction with the least denominator in [low, high], by its continued fraction."""
    if low <= (whole := round((low + high) / 2)) <= high:
        return fmpq(whole)
    p, q, earlier_p, earlier_q = map(fmpz, (1, 0, 0, 1))  # the last two convergents
    while (last := low.ceil()) > high:
        digit = last - 1
        p, q, earlier_p, earlier_q = digit * p + earlier_p, digit * q + earlier_q, p, q
        low, high = 1 / (high - digit), 1 / (low - digit)
    return fmpq(last * p + earlier_p, last * q + earlier_q)
