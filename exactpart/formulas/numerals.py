"""Decimal digits to numbers and back, through FLINT, since Python stops at 4300 digits."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from .expression import Number
from .limits import MAX_DIGITS, require

#: A numeral is as in 12, 1_000, .5 or 2.5e-3. The dots of 1..n are not part of it.
_DIGITS = "[0-9]+(?:_[0-9]{3})*"
NUMERAL = rf"(?:{_DIGITS}(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_SHORT = 600  # `int` reads so many digits: Python's limit on them can be lowered only to 640


def read_numeral(text: str) -> tuple[Fraction, int]:
    """Give a signed decimal's exact value, and the number of digits that it stands for.

    >>> read_numeral("2.5e-3")
    (Fraction(1, 400), 6)
    """
    mantissa, _, exponent = text.replace("_", "").lower().partition("e")
    whole, _, decimals = mantissa.partition(".")
    require(len(exponent), _SHORT, "digits in an exponent")
    digits = whole + decimals
    shift = int(exponent or 0) - len(decimals)  # the value is digits · 10^shift
    size = len(digits.lstrip("-")) + abs(shift)
    require(size, MAX_DIGITS, "digits in a number")
    return _integer(digits) * Fraction(10) ** shift, size


def exact_number(value: Fraction) -> Number:
    """Give a rational as a formula, if it is within the limit on digits."""
    bits = max(value.numerator.bit_length(), value.denominator.bit_length())
    require(bits * 3 // 10, MAX_DIGITS, "digits in a number")  # a bit is just over 0.3 digits
    return Number(value)


def as_typed(number: Number, text: str) -> Number:
    """Let titles show a number as the decimal that it was given as."""
    return number if number.value.denominator == 1 else replace(number, typed=str(Decimal(text)))


def numeral(integer: int) -> str:
    """Give an integer's decimal digits, however many."""
    from flint import fmpz

    return str(fmpz(integer))


def _integer(digits: str) -> int:
    if len(digits) < _SHORT:
        return int(digits)
    from flint import fmpz  # which most formulas are read without

    return int(fmpz(digits))
