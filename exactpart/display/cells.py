"""One cell of a table, a tree or a sentence, and how each kind of cell is written.

A cell holds a value, never its printed form, so that each format can write it in its own way:

    plain    ASCII that the formula language reads back, for CSV and JSON: alpha^2/2
    pretty   for a terminal, with Greek letters and raised powers: α²/2
    latex    for LaTeX's math mode

An exact number is written in full, and a Decimal with just the digits that it holds, trailing zeros
too. So nothing here can change a digit. Only `decimal_of` rounds, and it does so correctly.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias, TypeGuard

from flint import fmpq, fmpz

from ..arithmetic.digits import rounded, rounded_value
from ..combinatorics import SetPartition
from ..formulas import printing
from ..formulas.evaluation import value_of
from ..formulas.expression import Expression, Number, free_names
from .escapes import latex_text


@dataclass(frozen=True)
class Symbol:
    """Mathematics that is already written out. It must hold nothing that a user typed."""

    text: str
    latex: str = ""  # if it differs from the text


Rational: TypeAlias = int | Fraction | fmpz | fmpq

#: A number, a formula, a set partition, a tuple such as a shape, text, or None for nothing.
Cell: TypeAlias = (
    "Rational | Decimal | float | Expression | Symbol | SetPartition"
    " | tuple[Cell, ...] | str | None"
)
Json: TypeAlias = "int | float | str | list[Json] | dict[str, Json] | None"

# Python's limit on printing an int can be set no lower than 640 digits, and this is 602.
_PRINTABLE_BITS = 2000


def is_rational(cell: object) -> TypeGuard[Rational]:
    """Say whether it is an integer or a fraction, be it Python's, FLINT's or NumPy's."""
    return isinstance(cell, (int, fmpq, fmpz, numbers.Rational))


def is_integer(cell: object) -> TypeGuard[Rational]:
    return is_rational(cell) and cell.denominator == 1


def is_decimal(cell: object) -> TypeGuard[Decimal | float]:
    return isinstance(cell, Decimal | float)


def as_number(x: Rational) -> Number:
    """Give a rational as a formula."""
    return Number(Fraction(int(x.numerator), int(x.denominator)))


@lru_cache(maxsize=1 << 10, typed=True)
def _from_sympy(expression: object) -> Expression:
    from ..formulas.from_sympy import from_sympy  # SymPy is slow to import

    return from_sympy(expression)


def cell_of(answer: object) -> Cell:
    """Turn a number that users hold back into a cell: SymPy's, or an mpf with certified digits."""
    if answer is None or is_rational(answer) or isinstance(answer, float | Decimal | str):
        return answer
    digits = getattr(answer, "decimal", None)
    return _from_sympy(answer) if digits is None else digits


def plain(cell: Cell) -> str:
    """Write a cell so that the formula language reads an exact value back.

    >>> plain(Fraction(11, 24)), plain((3,)), plain(Decimal("1.50E-148"))
    ('11/24', '(3)', '1.50e-148')
    """
    return _written(cell, printing.plain)


def pretty(cell: Cell) -> str:
    """Write a cell for a reader, with Greek letters and raised powers."""
    return _written(cell, printing.pretty)


def latex(cell: Cell) -> str:
    r"""Write a cell for LaTeX's math mode, in ASCII.

    >>> print(latex(Fraction(-1, 2)), latex(Decimal("1.50E-148")))
    -\frac{1}{2} 1.50 \times 10^{-148}
    """
    if isinstance(cell, Symbol):
        return cell.latex or cell.text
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
        sign = "-" if text[0] == "-" else ""
        return rf"{sign}\frac{{{above}}}{{{below}}}"
    return text


def latex_cell(cell: Cell) -> str:
    """Write a cell for LaTeX's text mode: text as text, and the rest between dollars."""
    if cell is None or isinstance(cell, str):
        return latex_text(cell or "")
    return f"${latex(cell)}$"


def jsonable(cell: Cell, *, outcome: bool = False) -> Json:
    """Give a cell in JSON's types. An exact value is a string, so that no reader rounds it.

    The ints of an `outcome`, such as a number of blocks, are numbers. A tuple of positive ints is
    taken for block sizes, which are numbers wherever they stand.

    >>> jsonable(3), jsonable(3, outcome=True), jsonable((2, 1))
    ('3', 3, [2, 1])
    """
    if isinstance(cell, SetPartition):
        return [list(block) for block in cell.blocks]
    if isinstance(cell, tuple):
        are_sizes = all(type(size) is int and size > 0 for size in cell)
        return [jsonable(part, outcome=outcome or are_sizes) for part in cell]
    if outcome and isinstance(cell, int) and cell.bit_length() <= _PRINTABLE_BITS:
        return cell
    if cell is None or isinstance(cell, bool) or (isinstance(cell, float) and math.isfinite(cell)):
        return cell
    return plain(cell)


def decimal_of(cell: Cell, digits: int = 17) -> Decimal | None:
    """Round an exact number, with each digit right. Any other cell gives None.

    >>> str(decimal_of(Fraction(2, 3))), str(decimal_of(Fraction(1, 4)))
    ('0.66666666666666667', '0.25')
    """
    if is_rational(cell):
        above, below = int(cell.numerator), int(cell.denominator)
        if max(abs(above), below).bit_length() <= _PRINTABLE_BITS:
            return Context(digits).divide(above, below)
        # Decimal's conversion of a long int takes quadratic time, so two balls are divided instead.
        return rounded(lambda lift: lift(fmpq(above)) / lift(fmpq(below)), digits).decimal
    if isinstance(cell, Expression) and not free_names(cell):
        return rounded_value(value_of(cell), digits).decimal
    return None


def for_pandas(cell: Cell) -> object:
    """Give an integer as an int, any other number as a float, and a formula in SymPy."""
    if is_integer(cell):
        return int(cell)
    number = cell if is_decimal(cell) else decimal_of(cell)
    if number is not None:
        return float(number)
    if isinstance(cell, Expression):
        from ..formulas.to_sympy import to_sympy  # SymPy is slow to import

        return to_sympy(cell, {})
    return cell


def _written(cell: Cell, write_formula: Callable[[Expression], str]) -> str:
    """Write a cell. The notations differ only in how they write a formula."""
    if type(cell) is int:
        return _digits(cell)
    if isinstance(cell, tuple):
        parts = [_digits(x) if type(x) is int else _written(x, write_formula) for x in cell]
        return "(" + ", ".join(parts) + ")"
    if cell is None:
        return ""
    if isinstance(cell, str | SetPartition | bool):
        return str(cell)
    if isinstance(cell, Decimal | float):
        return str(cell).lower()
    if isinstance(cell, Symbol):
        return cell.text
    if isinstance(cell, Expression):
        return _formula_written(cell, write_formula)
    above, below = _digits(cell.numerator), _digits(cell.denominator)
    return above if below == "1" else f"{above}/{below}"


@lru_cache(maxsize=1 << 10, typed=True)
def _formula_written(formula: Expression, write: Callable[[Expression], str]) -> str:
    """This is cached because many set partitions share each probability."""
    return write(formula)


def _digits(integer: int | fmpz) -> str:
    """Print an integer. FLINT has no limit on its length, and takes less than quadratic time."""
    is_long = isinstance(integer, int) and integer.bit_length() > _PRINTABLE_BITS
    return str(fmpz(integer) if is_long else integer)
