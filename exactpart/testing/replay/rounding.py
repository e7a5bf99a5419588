"""The sampler's numbers as exact rationals, and what its floats cost in accuracy.

A sliver is an event whose probability is no more than rounding can make: the gap above a
cumulative sum that ends at 0.9999999999999999, or the weight 0.1 + 0.2 - 0.3.
"""

from decimal import Decimal
from numbers import Rational
from typing import Any

import numpy as np
from flint import fmpq

# For floats of each size in bytes: the relative tolerance, and the widest sliver.
_TOLERANCE = {2: 1e-2, 4: 1e-5, 8: 1e-9}
_SLIVER = {2: 2e-3, 4: 1e-6, 8: 1e-12}


class Rounding:
    """Reads numbers exactly, and remembers whether any of them had been rounded.

    >>> rounding = Rounding()
    >>> rounding.exact(0.1), rounding.tolerance
    (1/10, None)
    >>> rounding.exact(1 / 3), rounding.tolerance
    (6004799503160661/18014398509481984, 1e-09)
    """

    def __init__(self) -> None:
        self._declared: set[int] = set()  # the sizes of rounded floats whose type is narrow
        self._apparent: set[int] = set()  # the least sizes that hold the other rounded floats

    def exact(self, number: Any) -> fmpq:
        """Give a finite number as a rational. A short decimal, such as 0.1, is that decimal."""
        if isinstance(number, Rational):
            return fmpq(int(number.numerator), int(number.denominator))
        if isinstance(number, Decimal):
            return fmpq(*number.as_integer_ratio())
        value = float(number)
        numerator, denominator = value.as_integer_ratio()
        # Rounding fills the mantissa, so a float that leaves most of it empty is as it was meant.
        if isinstance(number, np.float32 | np.float16):
            if max(abs(numerator), denominator) >= 8**number.itemsize:
                self._declared.add(number.itemsize)
        elif value and not 1e-15 < abs(value) < 1e15:  # added to 1, it or the 1 is rounded away
            self._apparent.add(8)
        elif float(decimal := f"{value:.9g}") == value:
            return fmpq(*Decimal(decimal).as_integer_ratio())
        elif abs(numerator) >= 2**16:
            self._apparent.add(4 if abs(numerator) < 2**24 else 8)
        elif denominator > 2**32:  # what is left when rounded numbers cancel
            self._apparent.add(8)
        return fmpq(numerator, denominator)

    @property
    def _size(self) -> int:
        # NumPy widens a float32 before it compares it with an object, so the type may be lost.
        # Such floats are known by their values: every one of them fits in 24 bits.
        return min(self._declared, default=0) or max(self._apparent, default=0)

    @property
    def tolerance(self) -> float | None:
        """The relative error to allow in a probability, or None if nothing was rounded."""
        return _TOLERANCE.get(self._size)

    @property
    def sliver(self) -> float:
        """The greatest probability that is put down to rounding."""
        return _SLIVER.get(self._size, 0.0)
