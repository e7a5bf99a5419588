"""The one table type, in which every law, fit and prediction is shown.

A `Table` holds cells, which are exact values and not text (`cells.py`). `table_formats.py` writes
it. A result that can be shown as a table subclasses `Tabulated`, and so gets every format.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import chain
from types import MappingProxyType, ModuleType
from typing import TYPE_CHECKING, Unpack

from ..errors import ExactpartError, InputError
from ..formulas.expression import Expression
from ..formulas.runs import with_runs
from .cells import Cell, decimal_of, for_pandas, is_rational, pretty
from .grid import GAP, Column, Grid, Options, Style
from .notations import in_unicode
from .table_formats import FORMATS

if TYPE_CHECKING:
    import pandas

# At a prompt or in a notebook, a table is abridged to about a screen.
MOST_ROWS_SHOWN = 60
ENDS_SHOWN = 10  # rows at each end of a longer table
_LONGEST_NUMBER, _LONGEST_FORMULA = 80, 300  # characters
_DIGITS_SHOWN = 6  # of a longer number


def import_pandas() -> ModuleType:
    try:
        return import_module("pandas")
    except ImportError:
        raise ExactpartError("to_pandas needs pandas: run pip install pandas.") from None


class Tabulated(ABC):
    r"""A result that is written as a table, in any of the six formats.

    Markdown, HTML and LaTeX are set as a book would set them. The writers take these options:

    caption              stands in the title's place; in LaTeX the table is then numbered
    label                for LaTeX's \ref, or a link's anchor
    title=False          drops the title
    common_denominator   True says it once for numbers too, and in text; False never does
    bare=True            for LaTeX: one tabular, with no float and no title, as a slide needs
    """

    @abstractmethod
    def table(self) -> Table:
        """Give its rows and columns. `table().to_pandas()` is a DataFrame."""

    def to_text(self, **options: Unpack[Options]) -> str:
        """Write aligned columns for a terminal."""
        return self.table().render("text", **options)

    def to_markdown(self, **options: Unpack[Options]) -> str:
        """Write a Markdown table."""
        return self.table().render("markdown", **options)

    def to_csv(self) -> str:
        """Write CSV that pandas, R and spreadsheets read as it is meant.

        A cell that could be taken for a date or a formula starts with an apostrophe, as in '1/2.
        So `Fraction(cell.removeprefix("'"))` is the exact value. A column of such numbers has a
        twin in decimals, such as `probability_decimal`. Shapes and set partitions are JSON lists.
        Notes fill the first cell of a last column, `note`.
        """
        return self.table().render("csv")

    def to_json(self, **options: Unpack[Options]) -> str:
        """Write {"rows": [{key: value}]}, with the title, the notes and the extra keys."""
        return self.table().render("json", **options)

    def to_html(self, **options: Unpack[Options]) -> str:
        """Write a <table> element, with its formulas in MathML."""
        return self.table().render("html", **options)

    def to_latex(self, **options: Unpack[Options]) -> str:
        """Write LaTeX for amsmath, booktabs and longtable. Options: `caption`, `label`, `bare`."""
        return self.table().render("latex", **options)


@dataclass(frozen=True, init=False, repr=False)
class Table(Grid, Tabulated):
    """An immutable table of cells. A short row ends in empty cells.

    Every format carries the `notes`. `extra` holds more keys for the top level of the JSON.

    below   tables that follow this one for a reader, and so not in CSV, JSON or a bare tabular

    >>> from fractions import Fraction
    >>> columns = [Column("outcome", "k", outcome=True), Column("probability", "P(K = k)")]
    >>> table = Table(columns, [(1, Fraction(1, 3)), (2, Fraction(2, 3))])
    >>> print(table)
    k  P(K = k)
    -  --------
    1  1/3
    2  2/3
    >>> print(table.to_json())
    {"rows": [
      {"outcome": 1, "probability": "1/3"},
      {"outcome": 2, "probability": "2/3"}
    ]}
    """

    below: tuple[Table, ...]

    def __init__(
        self,
        columns: Iterable[Column],
        rows: Iterable[Iterable[Cell]],
        title: str = "",
        notes: Iterable[str] = (),
        extra: Mapping[str, object] | None = None,
        below: Iterable[Table] = (),
    ) -> None:
        columns = tuple(columns)
        filled = tuple(row + (None,) * (len(columns) - len(row)) for row in map(tuple, rows))
        if any(len(row) > len(columns) for row in filled):
            raise InputError(f"A row has more cells than the table's {len(columns)} columns.")
        vars(self).update(
            columns=columns,
            rows=filled,
            title=title,
            notes=(notes,) if isinstance(notes, str) else tuple(notes),
            extra=MappingProxyType(dict(extra or {})),
            below=tuple(below),
        )

    def table(self) -> Table:
        return self

    def lines(self, format: str = "text", **options: Unpack[Options]) -> Iterator[str]:
        """Write the table a line at a time, without the line ends."""
        if format not in FORMATS:
            raise InputError(f"format={format!r} must be one of {', '.join(FORMATS)}.")
        table, style = self, Style(**options)
        if style.common_denominator and format in ("csv", "json"):
            raise InputError(f"A common denominator is for a reader: {format} has whole values.")
        if style.bare and format != "latex":
            raise InputError(f"Only LaTeX has a bare form, and not {format}: give --format latex.")
        if style.caption is not None or not style.title:
            table = replace(self, title=str(style.caption or ""))
        below = () if style.bare or format in ("csv", "json") else self.below
        return chain(FORMATS[format](table, style), *(["", *x.lines(format)] for x in below))

    def render(self, format: str = "text", **options: Unpack[Options]) -> str:
        """Write the table as text, markdown, csv, json, html or latex."""
        return "\n".join(self.lines(format, **options))

    def to_pandas(self) -> pandas.DataFrame:
        """Give a DataFrame, in which fractions and decimals are floats, and formulas SymPy's."""
        columns = {
            x.key: [for_pandas(row[i]) for row in self.rows] for i, x in enumerate(self.columns)
        }
        return import_pandas().DataFrame(columns)

    def __repr__(self) -> str:
        return self.abridged().to_text()

    def __str__(self) -> str:
        return self.to_text()

    def __reduce__(self) -> tuple[object, ...]:
        return Table, (
            self.columns,
            self.rows,
            self.title,
            self.notes,
            dict(self.extra),
            self.below,
        )

    def _repr_html_(self) -> str:
        return self.abridged().to_html()

    def abridged(self, count: int | None = None) -> Table:
        """Keep the ends of a long table, round its long numbers, and say so.

        If the table holds only those ends, `count` is the number of rows that it stands for.
        """
        rows, notes, count = self.rows, self.notes, count or len(self.rows)
        if count > MOST_ROWS_SHOWN:
            rows = (*rows[:ENDS_SHOWN], (GAP,) * len(self.columns), *rows[-ENDS_SHOWN:])
            notes += (f"{2 * ENDS_SHOWN} of {count:,} rows are shown; to_text() has them all.",)
        long = [
            i
            for i, column in enumerate(self.columns)
            if not column.outcome and any(_is_long(row[i]) for row in rows)
        ]
        if long:
            rows = tuple(
                tuple(_short(x) if i in long else x for i, x in enumerate(y)) for y in rows
            )
            notes += ("Long entries are rounded or cut here; to_text() has them exactly.",)
        return replace(self, rows=rows, notes=notes)


def _is_long(cell: Cell) -> bool:
    if isinstance(cell, Expression):
        return len(in_unicode(with_runs(cell))) > _LONGEST_FORMULA
    return is_rational(cell) and len(pretty(cell)) > _LONGEST_NUMBER


def _short(cell: Cell) -> Cell:
    if (number := decimal_of(cell, _DIGITS_SHOWN)) is not None:
        return number
    return pretty(cell)[:_LONGEST_NUMBER] + " …" if _is_long(cell) else cell
