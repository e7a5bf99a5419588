"""What a table holds. The writers of each format read this, and `Table` offers them to users."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypedDict

from ..errors import InputError
from .cells import Cell

GAP = "…"  # each cell of the row that stands for those left out


@dataclass(frozen=True)
class Column:
    """A column: its `key` in JSON and CSV, and its `header` for a reader.

    `latex` is the header as LaTeX source for text mode, such as "$P(K_n = k)$"; by default it is
    `header`, escaped. In JSON the ints of an `outcome` column are numbers, and any other exact
    value is a string. A book writes a `shape` as 3 1², and leaves out what is `redundant`.
    """

    key: str
    header: str
    latex: str | None = None
    outcome: bool = False
    shape: bool = False
    redundant: bool = False


class Options(TypedDict, total=False):
    """The keywords that a table's writers take."""

    caption: str | None
    label: str | None
    title: bool
    common_denominator: bool | None
    bare: bool


@dataclass(frozen=True)
class Style:
    """How a table is to be set. `Tabulated` says what each option does."""

    caption: str | None = None
    label: str | None = None
    title: bool = True
    common_denominator: bool | None = None
    bare: bool = False

    def __post_init__(self) -> None:
        if self.label and not re.fullmatch(r"[\w:./+-]+", str(self.label), re.ASCII):
            raise InputError(
                f"label={self.label!r} must be letters, digits and : . / + - _, as tab:ewens is."
            )
        if self.bare and (self.caption or self.label):
            raise InputError("A bare table has no caption and no label: put it in your own float.")
        if isinstance(self.title, str):
            raise InputError(f"title= is True or False: give caption={self.title!r}.")


@dataclass(frozen=True, init=False, repr=False)
class Grid:
    """`notes` go under the table, and `extra` holds more keys for the top level of its JSON."""

    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    title: str
    notes: tuple[str, ...]
    extra: Mapping[str, object]
