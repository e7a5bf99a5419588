"""Names for what users may pass to the package, and for the numbers that they get back.

`ModelLike`, a model or its spelling, stands beside `Model`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:  # these are slow to import, and most calls need none of them
    import mpmath
    import numpy
    import sympy

#: A number of any usual type. A float of up to 12 digits stands for its decimal, so 0.1 is 1/10.
NumberLike: TypeAlias = "int | Fraction | float | Decimal | numpy.number | mpmath.mpf"

#: A number, a formula in text such as "theta + k*sigma", or a SymPy expression.
FormulaLike: TypeAlias = "NumberLike | str | sympy.Expr"

#: A range of the parameters: a condition such as "0 <= sigma < 1", or several that must all hold.
RangeLike: TypeAlias = "str | sympy.Basic | Iterable[RangeLike | None]"

#: A sample: the sizes of its blocks, or a count for each name. A `SetPartition` will also do.
SizesLike: TypeAlias = "Iterable[NumberLike] | Mapping[object, NumberLike]"

#: What `numpy.random.default_rng` takes.
SeedLike: TypeAlias = (
    "int | Sequence[int] | numpy.random.SeedSequence | numpy.random.BitGenerator"
    " | numpy.random.Generator | None"
)

#: A probability or a mean. It is a Fraction if it is rational, and else a SymPy expression. With
#: `digits` it is an mpf whose digits are all certified, and for a model given in floats a float.
Answer: TypeAlias = "Fraction | float | mpmath.mpf | sympy.Expr"
