"""When a binary float stands for the decimal that was typed, and when it is only a rounding."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from ..errors import InputError
from .limits import MAX_DIGITS, require
from .numerals import read_numeral

SIGNIFICANT_DIGITS = 12

#: mpmath's form of a float: its sign bit, mantissa, exponent of 2 and mantissa's length in bits.
Binary = tuple[int, int, int, int]


def decimal_value(text: str) -> Fraction:
    """Give the exact value of a decimal with an optional minus sign."""
    size = read_numeral(text.lstrip("-"))[0]
    return -size if text.startswith("-") else size


def typed_decimal(printed: str, subject: str, digits: int = SIGNIFICANT_DIGITS) -> Fraction:
    """Take a float's shortest decimal as exact if it is short enough to have been typed.

    >>> typed_decimal(repr(0.1), "alpha=0.1")
    Fraction(1, 10)
    """
    value = decimal_value(printed)
    if len("".join(map(str, Decimal(printed).as_tuple().digits)).strip("0")) <= digits:
        return value
    simple = value.limit_denominator(10_000)
    near = simple and abs(simple - value) <= abs(value) / 10**digits
    raise InputError(
        f"{subject} is a float of more than {digits} significant digits, so it has probably been"
        f' rounded; give the exact number as text, such as "{simple if near else "1/3"}",'
        " or pass Fraction(x) for the float's own value."
    )


def shortest_decimal(binary: Binary, precision: int, digits: int) -> str | None:
    """Give the shortest decimal of up to `digits` digits that rounds to this float, if any does."""
    from mpmath.libmp import from_str, round_nearest, to_str

    _, _, exponent, bits = binary
    require((abs(exponent) + bits) * 3 // 10, MAX_DIGITS, "digits in a number")
    decimals = (str(to_str(binary, count)) for count in range(1, digits + 1))
    return next((x for x in decimals if from_str(x, precision, round_nearest) == binary), None)
