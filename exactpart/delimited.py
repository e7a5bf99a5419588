"""Read a table from a CSV or TSV file, as R, Julia, pandas, a spreadsheet or a print loop wrote it.

Cells stay text. Empty rows, comments and a title above the table are passed over, and a header and
row names are told from the data.
"""

from __future__ import annotations

import csv
import io
import os
import re
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from statistics import multimode

from .errors import InputError, LimitError

MAX_BYTES, MAX_LINES = 200_000_000, 5_000_000
_SEPARATORS = "\t;,| "  # a semicolon goes before the comma, which may then be a decimal mark
_SAMPLE = 50  # the layout is judged from so many rows
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,4})?", re.I)
_CLASS = re.compile(r"\d+ ?(\+|or more|-\d{1,3})|[<>≤≥]=? ?\d+")  # as 17+ is: data, and no name
GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’\s]\d{3})+")  # and so is 1 200
_HEADING = re.compile(  # of a column of row names
    r"#?(species|tax(on|a)|otu|asv|name|site|plot|sample|station|year|id)s?"
    r"([ ._]?(id|no\.?|number|name|code))?",
    re.I,
)
_COMMENT = re.compile(r"^ *#(?![^\s#]).*", re.M)  # "#N/A" and "#OTU ID" are cells
# A vector as Julia or Python prints it, and the names that R prints beside a matrix.
_VECTOR = re.compile(r"^ *(?:U?Int\d+|Any)?[\[({]([-+.\w ,]+[ ,][-+.\w]+) *[\])}],? *$", re.M)
_PLACE = re.compile(r"\[(?:(\d+),|,(\d+))\]")
MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "missing", "None"}
)


@dataclass(frozen=True)
class Sheet:
    """Rows of equal length, at least one. Neither they nor the header include the row names."""

    source: str
    rows: list[list[str]]
    lines: list[int]  # of each row in the file, from 1
    header: list[str] | None
    row_names: list[str] | None

    def error(self, row: int, cause: str) -> InputError:
        """Make the error for a fault in rows[row]."""
        return InputError(f"Line {self.lines[row]} of {self.source} {cause}.")


def number_in(cell: str) -> Decimal | None:
    """Give the number that a cell holds, if it holds one. A comma is a decimal mark.

    >>> number_in("3,0") == number_in("3.000e+00") == 3, number_in("V3")
    (True, None)
    """
    return Decimal(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def read_sheet(path: str | os.PathLike[str]) -> Sheet:
    """Read a file in UTF-8, or the standard input if the path is "-"."""
    source = "the standard input" if path == "-" else repr(os.fspath(path))
    try:
        with (
            nullcontext(sys.stdin.buffer)
            if path == "-"
            else Path(path).expanduser().open("rb") as file
        ):
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES or data.count(b"\n") > MAX_LINES:
            most = f"{MAX_BYTES // 10**6} MB and {MAX_LINES:,} lines"
            raise LimitError(f"The size of {source} is past the limit of {most}.")
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"Cannot read {source}: save it as CSV, in UTF-8.") from None
    rows, lines = _split(text, source)
    if not rows:
        raise InputError(f"There is no data in {source}: from line 1 on, it is empty.")

    # A separator at the end of every line makes no column.
    width = max(multimode(map(len, rows[-_SAMPLE:])))
    while not any(any(row[width - 1 :]) for row in rows):
        width -= 1
    while len(rows) > 1 and _is_title(rows[0], width):
        del rows[0], lines[0]
    for row in rows:
        if len(row) > width and not any(row[width:]):
            del row[width:]
    header = None
    if _is_header(rows[0], rows[1:_SAMPLE], width):
        header, line = rows.pop(0), lines.pop(0)
        if not rows:
            raise InputError(f"There is no data in {source} below the header on line {line}.")
        # R's write.table gives the row names no column in the header.
        header = [""] * (len(header) == width - 1) + header
        if len(header) != width:
            raise InputError(
                f"The header on line {line} of {source} has {len(header)} cells, "
                f"and the rows have {width}."
            )
    for row, line in zip(rows, lines):
        if len(row) != width:
            raise InputError(
                f"Line {line} of {source} has {len(row)} cells, where others have {width}."
            )

    row_names = None
    names = [j for j, name in enumerate(header or []) if not name and all(row[j] for row in rows)]
    if width > 1 and (names or _starts_with_names(rows[:_SAMPLE])):
        j = min(names, default=0)
        row_names, header = [row.pop(j) for row in rows], header and header[:j] + header[j + 1 :]
    return Sheet(source, rows, lines, header, row_names)


def _split(text: str, source: str) -> tuple[list[list[str]], list[int]]:
    """Give the rows that hold anything, and their lines."""
    text = _COMMENT.sub("", text) if "#" in text else text
    text = _VECTOR.sub(r"\1", text) if text.rstrip(", \n").endswith((*")]}",)) else text
    text = _PLACE.sub(r"[\1\2]", text) if text.lstrip().startswith("[,1]") else text
    last = [line.strip(" ") for line in text.rstrip().rsplit("\n", _SAMPLE)[-_SAMPLE:]]
    sample = [re.sub(r'"[^"]*"', "", line) for line in last if line]
    common = (mark for mark in _SEPARATORS if 2 * sum(mark in x for x in sample) > len(sample))
    lines = (line.strip(" \n") + "\n" for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=next(common, ","), skipinitialspace=True)
    rows, numbers, line = [], [], 1
    try:
        for cells in reader:
            if any(row := list(map(str.strip, cells))):
                rows.append(row)
                numbers.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line} of {source} cannot be read: {error}.") from None
    return rows, numbers


def _is_word(cell: str) -> bool:
    is_data = cell in MISSING or number_in(cell) is not None
    return not (is_data or _CLASS.fullmatch(cell) or GROUPED.fullmatch(cell))


def _is_title(row: list[str], width: int) -> bool:
    return _is_word(row[0]) and not any(row[max(width - 2, min(width - 1, 1)) :])


def _is_header(first: list[str], below: list[list[str]], width: int) -> bool:
    """A header has words above numbers, or none but words that do not come again below it.

    Unless the rows have names, any numbers in it rise, as years and the numbers of columns do.
    Above row names it may be all numbers: after a heading such as "species", or a run of years.
    """
    numbers = [x for x in map(number_in, first) if x is not None]
    if numbers != sorted(set(numbers)) and not _starts_with_names(below):
        return False
    words = {cell for row in below for cell in row if _is_word(cell)}
    are_years = len(numbers) > 1 and numbers == sorted(set(numbers) & set(range(1900, 2100)))
    heads_names = _HEADING.fullmatch(first[0]) or (are_years and len(numbers) == width - 1)
    if heads_names and below and _starts_with_names(below) and first[0] not in words:
        return True
    named = [j for j, cell in enumerate(first, width - len(first)) if _is_word(cell)]
    above_words = (sum(0 <= j < len(row) and _is_word(row[j]) for row in below) for j in named)
    if any(2 * count <= len(below) for count in above_words):
        return True
    distinct = len(set(first)) == len(first)
    return distinct and (not first[0] or (len(named) == len(first) and words.isdisjoint(first)))


def _starts_with_names(rows: list[list[str]]) -> bool:
    """Row names are words beside numbers, or words that occur nowhere else."""
    names, others = {row[0] for row in rows}, {cell for row in rows for cell in row[1:]}
    unique = len(names) == len(rows) > 1 and names.isdisjoint(others)
    return all(map(_is_word, names)) and (unique or not any(map(_is_word, others)))
