"""An `mpmath.mpf` that prints its certified digits, whatever mpmath's own precision is.

This is what a user gets for `digits=D`. Its decimal has been proved to be the true value, correctly
rounded. A plain mpf would be printed at mpmath's global precision, with digits that are too few or
not proved. So the decimal is kept beside the binary value, and is what `str` and `format` show.
"""

from __future__ import annotations

from decimal import Decimal

import mpmath
from mpmath.libmp import from_man_exp, round_nearest


class Certified(mpmath.mpf):  # type: ignore[misc]
    """`decimal` holds the digits. Arithmetic gives a plain mpf, at mpmath's working precision.

    As a parameter it is read as the formula that it `stands_for`, if it has one.
    """

    __slots__ = ("decimal", "stands_for")
    decimal: Decimal
    stands_for: object

    def __str__(self) -> str:
        return str(self.decimal).lower()

    def __repr__(self) -> str:
        return f"mpf('{self}')"

    def __format__(self, specification: str) -> str:
        return format(self.decimal, specification) if specification else str(self)

    def __reduce__(self) -> tuple[object, ...]:
        negative, mantissa, exponent, _ = self._mpf_
        arguments = self.decimal, int(-mantissa if negative else mantissa), exponent
        return certified, (*arguments, self.stands_for)


def certified(
    decimal: Decimal, mantissa: int, exponent: int, stands_for: object = None
) -> Certified:
    """Give mantissa * 2^exponent, to a few more bits than `decimal` has, printed as `decimal`."""
    bits = max(53, len(decimal.as_tuple().digits) * 10 // 3 + 12)
    number: Certified = object.__new__(Certified)
    number._mpf_ = from_man_exp(mantissa, exponent, bits, round_nearest)
    number.decimal, number.stands_for = decimal, stands_for
    return number
