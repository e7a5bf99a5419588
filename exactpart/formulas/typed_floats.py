"""Which number did a user mean by a float?

A float whose shortest decimal has up to 12 digits was most likely typed, so it stands for that
decimal: 0.1 is 1/10. A longer one was computed. It becomes a `Float`, which has its binary value.
"""

from __future__ import annotations

import sys
from fractions import Fraction
from typing import TYPE_CHECKING

from .expression import Float, Number
from .limits import MAX_DIGITS, require
from .numerals import as_typed, exact_number, read_numeral

if TYPE_CHECKING:
    import mpmath

SIGNIFICANT_DIGITS = 12

#: mpmath's form of a float: its sign bit, mantissa, exponent of 2 and mantissa's length in bits.
Binary = tuple[int, int, int, int]


def read_float(printed: str, value: Fraction, digits: int = SIGNIFICANT_DIGITS) -> Number:
    """Take a float's shortest decimal, `printed`, as exact if it has at most `digits` digits.

    Otherwise it is its binary `value`. A type that holds fewer digits than usual has a larger
    error.

    >>> read_float("0.1", Fraction(0.1))
    Number(value=Fraction(1, 10))
    """
    significant = printed.lower().partition("e")[0].replace(".", "").strip("-0")
    if len(significant) <= digits:
        return as_typed(exact_number(read_numeral(printed)[0]), printed)
    return Float(value) if digits == SIGNIFICANT_DIGITS else Float(value, 10.0**-digits)


def shortest_decimal(binary: Binary, precision: int, digits: int) -> str | None:
    """Give the shortest decimal of up to `digits` digits that rounds to this float, if any does."""
    from mpmath.libmp import from_str, round_nearest, to_str

    _, _, exponent, bits = binary
    require((abs(exponent) + bits) * 3 // 10, MAX_DIGITS, "digits in a number")
    decimals = (str(to_str(binary, count)) for count in range(1, digits + 1))
    return next((x for x in decimals if from_str(x, precision, round_nearest) == binary), None)


def binary_value(binary: Binary) -> Fraction:
    """Give a float's exact value, ±mantissa · 2^exponent."""
    sign, mantissa, exponent, _ = binary
    return int(-mantissa if sign else mantissa) * Fraction(2) ** int(exponent)


def mpmath_value(x: mpmath.mpf) -> Fraction:
    """Take mpf("0.1") for 1/10, and an mpf that is no short decimal for its exact binary value."""
    precision = max(x.context.prec, sys.float_info.mant_dig)
    decimal = shortest_decimal(x._mpf_, precision, SIGNIFICANT_DIGITS)
    return read_numeral(decimal)[0] if decimal else binary_value(x._mpf_)
