"""An array, a DataFrame or files of draws, read as numbers with a row for each draw.

A draw gives each item a label, and two items are in one block if their labels are equal. So labels
may be any numbers or words, and are here replaced by numbers that tie in just the same places.
A sampler's output often has other columns too: `label_columns.py` says which are the items'.
"""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator, Sized
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..combinatorics import SetPartition
from ..delimited.cells import MISSING, number_in
from ..delimited.choices import Choice, heading, names_in, place, places, unused_columns
from ..delimited.sheet import Integers, Sheet, read_sheet
from ..display.files import FilePath
from ..errors import InputError
from .label_columns import Row, doubts, outside_the_series, possible_items
from .results import sizes_in

__tracebackhide__ = True

#: An array, a DataFrame or a list, with a row of labels for each draw; or one file or several.
DrawsLike: TypeAlias = (
    "ArrayLike | FilePath | Iterable[FilePath | SetPartition | Iterable[Hashable]]"
)
Matrix: TypeAlias = NDArray[np.generic]

_HEAD = 50  # the rows that show whether a column holds labels
_SPREAD = 100  # and so many more, from all over the table


class Draws(NamedTuple):
    """`labels` tie where the draws' do, chain after chain. `notes` say what was left out."""

    labels: Matrix
    chains: int
    notes: list[str]


def read_draws(
    draws: DrawsLike, columns: Choice | None, chain_column: str | int | None, burn_in: int
) -> Draws:
    """Read a table, or a list of files. The first `burn_in` draws of each chain are left out."""
    sources: list[DrawsLike] = [draws]
    if isinstance(draws, list | tuple) and draws and all(map(_is_path, draws)):
        sources = list(draws)
    headings = [*names_in(columns), *names_in(chain_column)]
    chains, notes, items = [], [], []
    for source in sources:
        table = _File(source, headings) if _is_path(source) else _Array(source)
        key = None if chain_column is None else place(chain_column, table.names, "column")
        kept = _label_columns(table, columns, key)
        items.append([table.names[j] for j in kept])
        if items[-1] != items[0]:
            raise InputError(
                f"{source!s} and {sources[0]!s} do not have the same columns of labels."
            )
        if left_out := table.left_out(kept):
            notes.append(f"Left out{table.where}: {', '.join(left_out)}.")
        labels = table.labels(kept)
        if key is None:
            chains.append(labels)
        else:
            keys = table.labels([key])[:, 0]
            order = np.argsort(keys, kind="stable")
            chains += np.split(labels[order], np.flatnonzero(np.diff(keys[order])) + 1)

    if burn_in >= (shortest := min(map(len, chains))):
        raise InputError(f"A burn-in of {burn_in:,} leaves nothing of {shortest:,} draws.")
    if burn_in:
        notes.append(f"The first {burn_in:,} draws of each chain are left out.")
    chains = [chain[burn_in:] for chain in chains]
    labels = np.concatenate(chains) if chains[1:] else chains[0]
    if len(labels) < min(labels.shape[1], 100):
        raise InputError(
            f"There are only {len(labels)} draws, of {labels.shape[1]:,} items. If each draw is a "
            "column, transpose them. If not, give at least 100."
        )
    return Draws(labels, len(chains), notes)


def _is_path(source: object) -> TypeGuard[FilePath]:
    return isinstance(source, str | os.PathLike)


class _Array:
    """Draws in memory. `names` has an entry for each column, which may be empty."""

    where = ""

    def __init__(self, draws: DrawsLike) -> None:
        self.cells = _as_array(draws)
        self.names = list(map(str, getattr(draws, "columns", [""] * self.cells.shape[1])))

    def rows(self, which: slice) -> list[Row]:
        return self.cells[which].tolist()

    def left_out(self, kept: list[int]) -> list[str]:
        return unused_columns(self.names, kept)

    def chosen(self, columns: list[int]) -> Matrix:
        is_all = columns == list(range(len(self.names)))
        return self.cells if is_all else self.cells.take(columns, axis=1)

    def labels(self, columns: list[int]) -> Matrix:
        """Give these columns as numbers. A missing label is a fault."""
        labels = self.chosen(columns)
        if labels.dtype.kind not in "biuf":
            cells = labels.ravel().tolist()
            numbers = {x: np.nan if str(x) in MISSING else i for i, x in enumerate(set(cells))}
            labels = np.array([numbers[x] for x in cells]).reshape(labels.shape)
        if labels.dtype.kind == "f" and np.isnan(labels.min()):
            draw, item = np.argwhere(np.isnan(labels))[0] + 1
            raise InputError(f"Draw {draw} has no label for item {item}.")
        return labels


class _File(_Array):
    """Draws in a file. A first line that may be a header is one: a lost draw does no harm."""

    def __init__(self, path: str | os.PathLike[str], headings: list[str]) -> None:
        self.sheet: Sheet = read_sheet(path, headings, header_in_doubt=True)
        self.cells = self.sheet.cells
        self.names = self.sheet.header or [""] * self.cells.shape[1]
        self.where = f" of {self.sheet.lines.source}"

    def rows(self, which: slice) -> list[Row]:
        return [
            [x if x >= 0 else _label(self.sheet.text(x)) for x in row]
            for row in self.cells[which].tolist()
        ]

    def left_out(self, kept: list[int]) -> list[str]:
        return self.sheet.notes + super().left_out(kept)

    def labels(self, columns: list[int]) -> Integers:
        """Give equal numbers one code. Among numbers, a word is a fault."""
        cells = self.chosen(columns).astype(np.int32, copy=False)
        ends = self.sheet.texts(cells[0]), self.sheet.texts(cells[-1])
        is_numeric = any(None not in map(number_in, row) for row in ends)
        codes: dict[Hashable, int] = {}
        fault = -1

        def code(cell: str) -> int:
            label = _label(cell)
            if isinstance(label, str):
                if is_numeric or label in MISSING:
                    return fault
            elif 0 <= label < 2**31 and label == int(label):
                return int(label)
            return codes.setdefault(label, fault - 1 - len(codes))

        labels = self.sheet.decoded(cells, code)
        if labels is not cells:
            for i, j in np.argwhere(labels == fault)[:1]:
                cause = f"has {self.sheet.text(cells[i, j])!r} where a label should be"
                raise self.sheet.error(i, cause)
        return labels


def _label(cell: str) -> Decimal | str:
    """Read a number exactly: as floats, two labels could tie."""
    return cell if (number := number_in(cell)) is None else number


def _as_array(draws: Any) -> Matrix:
    """Make a matrix of rows that may be lists, arrays or set partitions."""
    is_column = getattr(draws, "ndim", 0) == 1 and draws.dtype == object  # each entry is a row
    rows = list(draws) if isinstance(draws, Iterator) or is_column else draws
    if isinstance(rows, list | tuple):
        rows = [row.labels if isinstance(row, SetPartition) else row for row in rows]
        for i, row in enumerate(rows):
            if not isinstance(row, Sized) or len(row) != len(rows[0]):
                raise InputError(f"Draw {i + 1} must be a row of labels, as long as the first.")
    if (labels := np.asarray(rows)).ndim != 2 or not labels.size:
        raise InputError(f"draws has the shape {labels.shape}: give a row of labels for each draw.")
    return labels if labels.dtype.kind in "biuf" else np.asarray(rows, object)


def _label_columns(table: _Array, choice: Choice | None, key: int | None) -> list[int]:
    """Find the columns of labels. That of the chains, `key`, is never one."""
    names, head = table.names, table.rows(slice(_HEAD))
    spread = table.rows(slice(None, None, len(table.cells) // _SPREAD + 1))
    if choice is None or choice == "all":
        has_row_names = any(names) and not names[0] and len({x[0] for x in head}) == len(head)
        kept = [j for j in range(has_row_names, len(names)) if j != key]
    else:
        kept = [j for j in places(choice, names, "column") if j != key]
    if choice is None:
        kept = possible_items(head, kept)
        # Beside a series such as z[1] and z[2], another name over one value is a setting.
        odd = outside_the_series(names, kept)
        settings = {j for j in odd if np.all(table.cells[:, j] == table.cells[0, j])}
        kept = [j for j in kept if j not in settings]
    if len(kept) < 2:
        raise InputError(
            "No two items have labels, so there is nothing to test. Give a row to each draw and a "
            "column to each item, with one kind of separator."
        )
    if choice is None:
        for j, reason in doubts(head, spread, kept, names):
            table.labels([j])  # a faulty cell in it is the better explanation
            raise InputError(
                f"Column {heading(names, j)}{table.where} {reason}, so it may be no item's. Name "
                "the columns of labels with --columns (columns=), as in 'z[*]', ann:di or 1:4, or "
                "give --columns all. Name a column of chains with --chain-column (chain_column=)."
            )
    rows = {tuple(row[j] for j in kept) for row in head}
    if len(head) == _HEAD and len(rows) > 1 and all(sizes_in(row, len(kept)) for row in rows):
        raise InputError("The rows look like block sizes. Give a label for each item, from 1.")
    return kept
