"""The one table type. It holds cells, and `table_formats` writes them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from types import MappingProxyType
from typing import Any

from ..errors import ExactpartError, InputError
from .cells import Cell
from .grid import Column, Grid
from .table_formats import FORMATS

__all__ = ["FORMATS", "Column", "Table", "Tabulated"]

_NOTEBOOK_ROWS = 60


def import_pandas() -> Any:
    try:
        return import_module("pandas")
    except ImportError:
        raise ExactpartError("to_pandas needs pandas: run pip install pandas.") from None


class Tabulated(ABC):
    """A result that is written as a table, in any of the six formats."""

    @abstractmethod
    def table(self) -> Table: ...

    def to_text(self) -> str:
        """Write aligned columns for a terminal."""
        return self.table().render("text")

    def to_markdown(self) -> str:
        """Write a pipe table."""
        return self.table().render("markdown")

    def to_csv(self) -> str:
        """Write CSV that a spreadsheet leaves as it is.

        A cell that could be taken for a date or a formula, or an integer that would be rounded,
        starts with an apostrophe, as in '1/2. So `Fraction(cell.removeprefix("'"))` is the exact
        value. Shapes and set partitions are JSON lists. Notes fill the first cell of a last
        column, `note`.
        """
        return self.table().render("csv")

    def to_json(self) -> str:
        """Write {"rows": [{key: value}]}, with the title, the notes and the extra keys."""
        return self.table().render("json")

    def to_html(self) -> str:
        """Write a <table> element."""
        return self.table().render("html")

    def to_latex(self) -> str:
        """Write LaTeX to paste into a document that loads amsmath and booktabs."""
        return self.table().render("latex")


@dataclass(frozen=True, init=False, repr=False)
class Table(Grid, Tabulated):
    """An immutable table of cells. A short row ends in empty cells.

    Every format carries the `notes`. `extra` holds more keys for the top level of the JSON.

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

    def __init__(
        self,
        columns: Iterable[Column],
        rows: Iterable[Iterable[Cell]],
        title: str = "",
        notes: Iterable[str] = (),
        extra: Mapping[str, Any] | None = None,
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
        )

    def table(self) -> Table:
        return self

    def lines(self, format: str = "text") -> Iterator[str]:
        """Write the table a line at a time, without the line ends."""
        if format not in FORMATS:
            raise InputError(f"format={format!r} must be one of {', '.join(FORMATS)}.")
        return FORMATS[format](self)

    def render(self, format: str = "text") -> str:
        """Write the table as text, markdown, csv, json, html or latex."""
        return "\n".join(self.lines(format))

    def __repr__(self) -> str:
        return self.abridged().to_text()

    def __str__(self) -> str:
        return self.to_text()

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.columns, self.rows, self.title, self.notes, dict(self.extra))

    def _repr_html_(self) -> str:
        return self.abridged().to_html()

    def abridged(self) -> Table:
        """Keep the first and last rows of a long table, and say how many there are."""
        if len(self.rows) <= _NOTEBOOK_ROWS:
            return self
        end = _NOTEBOOK_ROWS // 4
        rows = (*self.rows[:end], ("…",) * len(self.columns), *self.rows[-end:])
        note = f"{2 * end} of {len(self.rows):,} rows are shown."
        return Table(self.columns, rows, self.title, (*self.notes, note), self.extra)
