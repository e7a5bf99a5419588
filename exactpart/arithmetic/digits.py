"""Round a number to D significant digits, with an enclosure to prove each of them.

The number is given as an algorithm, which can be run exactly or in balls: see `lifts`. A ball is an
interval that is certain to hold the number. It settles the rounding when all its points round
alike, and if it is too wide, the precision is doubled.

Two things no ball can settle: that a number is exactly 0, and that it lies exactly half-way between
two decimals. For those the exact value is asked, and a tie goes to the even digit. If that value is
out of reach, neither is guessed: the result is `UndecidedError`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from math import floor, log2, log10
from typing import TYPE_CHECKING, NamedTuple

from flint import arb, fmpq, fmpz

from ..errors import InputError, LimitError, UndecidedError, whole_number
from .enclosures import Ball, bounds, enclose
from .lifts import FIRST_PRECISION, Lift, Mass, as_ball, exactly
from .precision import at_precision, working_bits
from .values import Value, parameters_of

if TYPE_CHECKING:
    from .certified import Certified

MAX_DIGITS = 100_000
_GUARD_BITS = 78  # for rounding errors: with them, 15 digits come to FIRST_PRECISION
_DOUBLINGS = 7  # so many precisions are tried
_TIE_DIGITS = 60  # past the last one: so near to a half-way point, more precision seldom helps


class Rounded(NamedTuple):
    """A number's certified digits, and the ball that proves them."""

    decimal: Decimal
    ball: Ball

    def to_python(self) -> Certified:
        from .certified import certified  # mpmath is slow to import

        return certified(self.decimal, *map(int, self.ball.mid().man_exp()))


def read_digits(digits: int | None) -> int | None:
    """Check the argument `digits`, for which None means an exact result."""
    if digits is not None and whole_number("digits", digits) > MAX_DIGITS:
        raise LimitError(f"digits={digits} is past the limit of {MAX_DIGITS:,}.")
    return None if digits is None else int(digits)


def supported_digits(tolerance: float) -> int:
    """Give the digits that may be shown of a result whose inputs have this relative error.

    >>> supported_digits(1e-9)
    8
    """
    return max(1, floor(-log10(tolerance) + 1e-9) - 1)


def precision_for(digits: int) -> int:
    """Give the precision, in bits, at which so many digits are first tried."""
    return max(FIRST_PRECISION, int(digits * log2(10)) + _GUARD_BITS)


def rounded(quantity: Callable[[Lift], Mass], digits: int, affordable: bool = True) -> Rounded:
    """Round what `quantity(lift)` computes. It is run exactly only if that is `affordable`.

    >>> [str(rounded(lambda lift: lift(fmpq(x, 40)), 2).decimal) for x in (1, 5, 0)]
    ['0.025', '0.12', '0']
    """
    precision = precision_for(digits)
    for _ in range(_DOUBLINGS):
        with at_precision(precision):
            ball = as_ball(quantity(enclose))
            decimal = _decimal_of_ball(ball, digits, is_last_resort=False)
            if decimal is None and affordable:
                affordable = False  # once is enough
                with suppress(LimitError):
                    if isinstance(exact := quantity(exactly), fmpq):
                        return Rounded(_decimal_of_rational(exact, digits), arb(exact))
            if decimal is None:
                decimal = _decimal_of_ball(ball, digits, is_last_resort=True)
        if decimal is not None:
            return Rounded(decimal, ball)
        precision *= 2
    raise UndecidedError(
        f"A number is too close to 0 for any of its digits to be certified: it is {ball.str(3)}. "
        "Without digits it is given exactly."
    )


def rounded_value(x: Value, digits: int) -> Rounded:
    require_numbers(parameters_of(x))
    return rounded(lambda lift: lift(x), digits)


def require_numbers(parameters: Collection[str]) -> None:
    """Refuse to give digits while these parameters have no value."""
    if parameters:
        raise InputError(
            f"Digits need a value for each parameter: give one to {', '.join(sorted(parameters))}."
        )


def _decimal_of_ball(ball: Ball, digits: int, is_last_resort: bool) -> Decimal | None:
    """Round a ball, or give None if it is too wide. As the last resort, refuse a near tie."""
    if ball.is_zero():
        return Decimal(0)
    # A digit takes log2(10) < 3.33 bits.
    if not ball.is_finite() or ball.rel_accuracy_bits() < digits * 3.33 + 8:
        return None
    size = abs(ball)
    limit = _power_of_ten(digits, working_bits())
    mantissa, twos = size.mid().man_exp()
    # Scale it by a power of 10, until only D digits are left before the point.
    exponent = _lowest_exponent(int(twos + mantissa.bit_length()), digits)
    while (scaled := size * _power_of_ten(-exponent, working_bits())).mid() >= limit.mid():
        exponent += 1
    if not (scaled + 0.5).contains_integer():  # all its points have one nearest integer
        return _decimal(ball < 0, _floor_of_middle(scaled + 0.5), exponent, digits)
    if ball.is_exact():
        return _decimal_of_rational(bounds(ball)[0], digits)
    if is_last_resort and scaled.rad() < 10.0**-_TIE_DIGITS:
        half_way = _decimal(ball < 0, 10 * _floor_of_middle(scaled) + 5, exponent - 1, digits + 1)
        raise UndecidedError(
            f"A number agrees with {half_way:g} for {_TIE_DIGITS} further digits, and its exact "
            "value is out of reach, so it cannot be rounded: ask for one more digit."
        )
    return None


def _floor_of_middle(ball: Ball) -> fmpz:
    return ball.mid().fmpq().floor()


def _lowest_exponent(bits: int, digits: int) -> int:
    """Bound from below the decimal exponent of the last digit, for a number >= 2^(bits - 1)."""
    return floor((bits - 1) * log10(2) - 1e-6) - digits + 1


def _decimal_of_rational(x: fmpq, digits: int) -> Decimal:
    if x == 0:
        return Decimal(0)
    exponent = _lowest_exponent(x.p.bit_length() - x.q.bit_length(), digits)
    while (scaled := abs(x) / fmpq(10) ** exponent) >= fmpz(10) ** digits:
        exponent += 1
    return _decimal(x < 0, round(scaled), exponent, digits)


def _decimal(negative: bool, whole: fmpz, exponent: int, digits: int) -> Decimal:
    """Give ±whole · 10^exponent, with exactly so many digits."""
    text = str(whole)  # 9.99 may have been rounded up to 10.0, which has a digit too many
    return Decimal(f"{'-' if negative else ''}{text[:digits]}e{exponent + len(text) - digits}")


@lru_cache(maxsize=16)
def _power_of_ten(exponent: int, precision: int) -> Ball:
    """Enclose 10^exponent. The precision is passed only as part of the key of the cache."""
    return arb(10) ** exponent
