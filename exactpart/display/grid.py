"""What a table holds. The writers of each format read this, and `Table` offers them to users."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .cells import Cell


@dataclass(frozen=True)
class Column:
    """A column: its `key` in JSON and CSV, and its `header` for a reader.

    `latex` is the header as LaTeX source for text mode, such as "$P(K_n = k)$"; by default it is
    `header`, escaped. In JSON the ints of an `outcome` column are numbers, and any other exact
    value is a string.
    """

    key: str
    header: str
    latex: str | None = None
    outcome: bool = False


@dataclass(frozen=True, init=False, repr=False)
class Grid:
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    title: str
    notes: tuple[str, ...]
    extra: Mapping[str, Any]
