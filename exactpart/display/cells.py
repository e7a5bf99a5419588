"""One cell of a table or a tree, in each notation.

A cell is a rational (int, Fraction or FLINT's), an `Expression` or a SymPy expression, a Decimal
(whose digits are all printed, trailing zeros too) or a certified mpf, a float, a `SetPartition`, a
tuple of sizes or of other cells, text, or None for nothing.
"""

import math
from collections.abc import Callable
from decimal import Context, Decimal
from functools import lru_cache
from typing import Any, TypeAlias

from ..combinatorics import SetPartition
from ..formulas import printing
from ..formulas.expression import Expression, free_names
from .escapes import latex_text

Cell: TypeAlias = Any

# Python's limit on printing an int can be set no lower than 640 digits, and this is 602.
_PRINTABLE_BITS = 2000


def plain(cell: Cell) -> str:
    """Write a cell so that the formula language reads an exact value back.

    >>> from fractions import Fraction
    >>> plain(Fraction(11, 24)), plain((3,)), plain(Decimal("1.50E-148"))
    ('11/24', '(3)', '1.50e-148')
    """
    return _written(cell, printing.plain)


def pretty(cell: Cell) -> str:
    """Write a cell for a reader, with Greek letters and raised powers."""
    return _written(cell, printing.pretty)


def latex(cell: Cell) -> str:
    r"""Write a cell for LaTeX's math mode, in ASCII.

    >>> from fractions import Fraction
    >>> print(latex(Fraction(-1, 2)), latex(Decimal("1.50E-148")))
    -\frac{1}{2} 1.50 \times 10^{-148}
    """
    if isinstance(cell, str):
        return rf"\mbox{{{latex_text(cell)}}}"
    if isinstance(cell, tuple):
        return "(" + ", ".join(map(latex, cell)) + ")"
    text = _written(cell, printing.latex)
    if isinstance(cell, SetPartition):
        return text.replace("{", r"\{").replace("}", r"\}")
    if is_decimal(cell) and "e" in text:
        digits, exponent = text.split("e")
        return rf"{digits} \times 10^{{{int(exponent)}}}"
    if is_rational(cell) and "/" in text:
        above, below = text.lstrip("-").split("/")
        return ("-" if text[0] == "-" else "") + rf"\frac{{{above}}}{{{below}}}"
    return text


def latex_cell(cell: Cell) -> str:
    """Write a cell for LaTeX's text mode: text as text, and the rest between dollars."""
    if cell is None or isinstance(cell, str):
        return latex_text(cell or "")
    return f"${latex(cell)}$"


def jsonable(cell: Cell, *, outcome: bool = False) -> Any:
    """Give a cell in JSON's types. An exact value is a string, but an outcome's ints are numbers.

    A tuple of positive ints is taken for sizes, which are numbers wherever they stand.

    >>> jsonable(3), jsonable(3, outcome=True), jsonable((2, 1))
    ('3', 3, [2, 1])
    """
    if isinstance(cell, SetPartition):
        return list(map(list, cell.blocks))
    if isinstance(cell, tuple):
        if all(type(size) is int and size > 0 for size in cell):
            return list(cell)
        return [jsonable(part, outcome=outcome) for part in cell]
    if cell is None or isinstance(cell, bool) or (isinstance(cell, float) and math.isfinite(cell)):
        return cell
    if outcome and isinstance(cell, int) and cell.bit_length() <= _PRINTABLE_BITS:
        return cell
    return plain(cell)


def decimal_of(cell: Cell, digits: int = 17) -> Decimal | None:
    """Round an exact number, with each digit right. Any other cell gives None.

    >>> from fractions import Fraction
    >>> str(decimal_of(Fraction(2, 3))), str(decimal_of(Fraction(1, 4)))
    ('0.66666666666666667', '0.25')
    """
    if is_rational(cell):
        above, below = int(cell.numerator), int(cell.denominator)
        if (abs(above) | below).bit_length() <= _PRINTABLE_BITS:
            return Context(digits).divide(above, below)
    elif not isinstance(cell, Expression) or free_names(cell):
        return None
    from flint import fmpq

    from ..arithmetic.digits import rounded, rounded_value
    from ..formulas.evaluation import value_of

    if isinstance(cell, Expression):
        return rounded_value(value_of(cell), digits).decimal
    return rounded(lambda lift: lift(fmpq(above)) / lift(fmpq(below)), digits).decimal


def for_pandas(cell: Cell) -> Any:
    """Give an integer as an int, any other number as a float, and a formula in SymPy."""
    if getattr(cell, "denominator", 0) == 1:
        return int(cell)
    if (number := cell if is_decimal(cell) else decimal_of(cell)) is not None:
        return float(number)
    if isinstance(cell, Expression):
        from ..formulas.to_sympy import to_sympy

        return to_sympy(cell, {})
    return cell


def is_rational(cell: Cell) -> bool:
    """Tell whether a cell is an integer or a fraction, of whichever library."""
    return hasattr(cell, "denominator")


def is_decimal(cell: Cell) -> bool:
    return isinstance(cell, Decimal | float) or hasattr(cell, "decimal")


def _written(cell: Cell, formula: Callable[[Expression], str]) -> str:
    if type(cell) is int:
        return _digits(cell)
    if isinstance(cell, tuple):
        parts = [_digits(x) if type(x) is int else _written(x, formula) for x in cell]
        return "(" + ", ".join(parts) + ")"
    if cell is None:
        return ""
    if isinstance(cell, str | SetPartition | bool):
        return str(cell)
    if is_decimal(cell):
        return str(cell).lower()
    if is_rational(cell):
        above, below = _digits(cell.numerator), _digits(cell.denominator)
        return above if below == "1" else f"{above}/{below}"
    if isinstance(cell, Expression) or hasattr(cell, "free_symbols"):
        return _formula_written(cell, formula)
    raise TypeError(f"A {type(cell).__name__} is not a kind of cell.")


@lru_cache(maxsize=1 << 10, typed=True)
def _formula_written(cell: Cell, formula: Callable[[Expression], str]) -> str:
    """Many set partitions share each probability."""
    if isinstance(cell, Expression):
        return formula(cell)
    from ..formulas.from_sympy import from_sympy

    return formula(from_sympy(cell))


def _digits(integer: Any) -> str:
    """Print an integer. FLINT has no limit on its length, and takes less than quadratic time."""
    if isinstance(integer, int) and integer.bit_length() > _PRINTABLE_BITS:
        from flint import fmpz

        integer = fmpz(integer)
    return str(integer)
