"""A file's table, as a matrix of 32-bit integers.

A cell that is a whole number stands for itself. Any other has the code -1 - i, where i is the place
of its text in the list `words`. So no cell takes more than four bytes, however large the file.
"""

from __future__ import annotations

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count, islice

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .cells import GROUPED, holds_numbers
from .choices import in_runs
from .lines import SAMPLE, Lines
from .top import Top, extent

Integers = NDArray[np.signedinteger]

_WHOLE = re.compile(r"0|[1-9][0-9]{0,8}")  # 007 is a name, and ten digits may not fit
_BLOCK = 1 << 20  # cells that are decoded at once


@dataclass(frozen=True)
class Sheet:
    """A table with at least one row. `notes` name the lines that hold none."""

    lines: Lines
    cells: Integers
    words: list[str]
    header: list[str] | None
    notes: list[str]
    is_wrapped: bool  # it is one list, and zeros fill its last line

    def text(self, cell: int) -> str:
        return str(cell) if cell >= 0 else self.words[~cell]

    def texts(self, cells: Integers) -> list[str]:
        return list(map(self.text, cells.tolist()))

    def holds_numbers(self, j: int) -> bool:
        """Say whether column j is one of numbers. If it starts with a word, look at a sample."""
        if self.cells[0, j] >= 0:
            return True
        distinct = np.unique(~self.cells[:, j], return_counts=True)[0]
        return holds_numbers(self.words[i] for i in distinct[:: len(distinct) // SAMPLE + 1])

    def decoded(self, cells: Integers, meaning: Callable[[str], int]) -> Integers:
        """Put the meaning of each word in the place of its code."""
        if cells.min(initial=0) >= 0:
            return cells
        values = cells.astype(np.int64)
        for block in np.array_split(values, values.size // _BLOCK + 1):
            codes, places = np.unique(block[block < 0], return_inverse=True)
            block[block < 0] = np.array([*map(meaning, self.texts(codes))], np.int64)[places]
        return values

    def line(self, row: int) -> int:
        """Give the number of the file's line that holds a row."""
        return next(islice(self.lines.numbers(), row, None))

    def error(self, row: int, cause: str) -> InputError:
        """Make the error for a fault in a row."""
        return InputError(f"Line {self.line(row)} of {self.lines.source} {cause}.")


def read_sheet(
    path: str | os.PathLike[str],
    headings: Collection[str] = (),
    *,
    header: bool | None = None,
    header_in_doubt: bool = False,
    may_wrap: bool = False,
    as_text: bool = False,
) -> Sheet:
    """Read a file, or the standard input if the path is "-".

    The header is the line with one of the `headings`, if there is such a line. Otherwise `header`
    may say whether the first line is one. A first line that could be either is refused, unless
    `header_in_doubt` allows taking it for a header. With `may_wrap` the file may be one list that
    runs over several lines. With `as_text` every cell is a word, so that 01 is not 1.
    """
    lines = Lines(path, as_text)
    top, source = Top(lines), lines.source
    named = None if header is False else top.line_with(headings)
    first = named or top.first_line()
    is_wrapped = may_wrap and not header and _fill_last_line(lines, top, first)
    if header is None:
        header = bool(named) or (not is_wrapped and top.is_header(first))
    if header is None and not header_in_doubt:
        raise InputError(
            f"Line {first} of {source}, {lines.texts[first][:40]!r}, may be a header or the first "
            "row of data. Give --header if it is a header. If not, correct any slip in it, and "
            "give --no-header or put a header above it."
        )

    titles = [i for i in top.rows if i < first]
    kinds = {"title": titles, "comment": lines.comments}
    names = None
    if header is not False:
        names = top.rows[first]
        if len(names) == top.width - 1:  # the row names have no heading
            names = ["", *names]
        kinds["header"] = [first]
    for i in chain(*kinds.values()):
        lines.texts[i] = ""
    if not any(lines.texts):
        raise InputError(f"There is no data in {source} below the header on line {first}.")
    if names and len(names) != top.width:
        raise InputError(
            f"The header on line {first} of {source} has {len(names)} cells, "
            f"and the rows have {top.width}."
        )
    notes = [f"{run} ({kind})" for kind, found in kinds.items() for run in in_runs("line", found)]

    read = None if as_text else _read_quickly(lines, top.width)
    cells, words = read or _read_plainly(lines, top.width)
    return Sheet(lines, cells, words, names, notes, is_wrapped)


def _fill_last_line(lines: Lines, top: Top, first: int) -> bool:
    """Say whether numbers run on from line to line, as R's `write` sets them, and fill the last."""
    lacking = top.width - len(lines.tail[0])
    is_list = lines.separator == " " and len(top.numeric) == top.width > 2 and lacking > 0
    if not is_list or top.is_header(first) or GROUPED.fullmatch(lines.texts[first].strip()):
        return False
    lines.texts[max(lines.numbers())] += " 0" * lacking
    return True


def _codes() -> defaultdict[str, int]:
    """Make a dictionary that gives each new word the next code."""
    return defaultdict(count(-1, -1).__next__)


def _read_plainly(lines: Lines, width: int) -> tuple[Integers, list[str]]:
    """Read any table a line at a time, with every cell as a word."""

    def rows() -> Iterator[list[str]]:
        for i in lines.numbers():
            row = lines.cells(lines.texts[i])
            if len(row) != width and not extent(row) <= width < len(row):
                raise InputError(
                    f"Line {i} of {lines.source} has {len(row)} cells, where others have {width}."
                )
            yield row[:width]

    codes = _codes()
    cells = np.fromiter(map(codes.__getitem__, chain.from_iterable(rows())), np.int32)
    return cells.reshape(-1, width), list(codes)


def _read_quickly(lines: Lines, width: int) -> tuple[Integers, list[str]] | None:
    """Let NumPy read the table. Give None if it is less regular than its first rows promise."""
    first = islice(filter(None, lines.texts), SAMPLE)
    columns = zip(*map(lines.cells, first))
    of_words = [j for j, cells in enumerate(columns) if not all(map(_WHOLE.fullmatch, cells))]
    codes = _codes()
    # Before version 2.3, NumPy reads 1.5 as 1 and only warns.
    with suppress(ValueError), warnings.catch_warnings(action="error"):
        cells = np.loadtxt(
            filter(None, lines.texts),
            np.int32,
            comments=None,
            delimiter=lines.separator.strip(" ") or None,
            converters=dict.fromkeys(of_words, codes.__getitem__),
            ndmin=2,
            quotechar='"',
        )
        if re.search('\n +"', "\n".join(["", *codes])):
            return None  # NumPy keeps the quotation marks of a cell that starts with a space
        rows = len(lines.texts) - lines.texts.count("")
        if cells.shape == (rows, width) and np.all(np.delete(cells.min(axis=0), of_words) >= 0):
            return cells, list(map(str.strip, codes))
    return None
