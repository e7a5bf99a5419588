"""From a file's bytes to one line of text for each row, and the separator of its cells.

The separator is the first of tab, semicolon, comma, bar and space that most lines have. The lines
are then mended, so that each can be split by itself in the usual way of CSV:

- the brackets around a printed vector, such as [1, 2, 1] or c(5, 2), are taken off;
- a comment, or a row of empty cells, is made an empty line;
- a quoted cell that runs over several lines is joined, and a lone quotation mark is kept as text;
- in a file whose cells are parted by spaces, a name of several words is put in quotation marks.

The layout is judged from the last rows, since titles and headers stand above the first.
"""

from __future__ import annotations

import csv
import gzip
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import compress, count, islice
from pathlib import Path
from statistics import multimode

from charset_normalizer import from_bytes

from ..errors import InputError, LimitError
from .cells import is_numeric, with_numbers

MAX_BYTES, MAX_LINES = 200_000_000, 5_000_000
SAMPLE = 50  # the layout is judged from so many rows at each end of the file
_SEPARATORS = "\t;,| "  # a semicolon goes before the comma, which may then be a decimal mark
# Among all encodings, a short file in Windows-1252 is often taken for another.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_EMPTY_ROW = re.compile(r'\n(?:[\t;,| ]|"")++(?=\n)')
_COMMENT = re.compile(r" *#(?![^\s#])")  # "#N/A" and "#OTU ID" are cells
# A vector as Julia, Python or R writes it, and the names that R prints beside a matrix.
_VECTOR = re.compile(r"^ *(?:U?Int\d+|Any|c)?[\[({]([-+.\w ,]+[ ,][-+.\w]+) *[\])}],? *$", re.M)
_PLACE = re.compile(r"\[(?:(\d+),|,(\d+))\]")


class Lines:
    """A file's lines. One that holds no row is made empty, so that the others keep their numbers.

    `tail` has the cells of the last rows, and `width` is their usual number of cells.
    """

    def __init__(self, path: str | os.PathLike[str], as_text: bool = False) -> None:
        self.source = "the standard input" if path == "-" else repr(os.fspath(path))
        text = _text(path, self.source)
        if text.rstrip(", \n").endswith((")", "]", "}")):
            text = _VECTOR.sub(r"\1", text)
        if "[,1]" in text:
            text = _PLACE.sub(r"[\1\2]", text)
        text = f"\n{text}\n"  # so that line 1 is texts[1]
        if any(mark in text for mark in _SEPARATORS + '"'):
            text = _EMPTY_ROW.sub("\n", text)
        self.texts = text.split("\n")
        self.comments: list[int] = []
        self.separator = _separator(self._last())
        if as_text and self.separator == " " and '"' not in text and _is_ragged(self._rows()):
            self.separator = "\t"  # each line is one label, of any number of words
        if "#" in text:
            self._drop_comments()
        if '"' in text:
            self._pair_quotation_marks()
        if self.separator == " ":
            self._join_names()

    def numbers(self) -> Iterator[int]:
        """Give the numbers of the lines that hold a row."""
        return compress(count(), self.texts)

    def cells(self, text: str) -> list[str]:
        reader = csv.reader([text.strip(" ")], delimiter=self.separator, skipinitialspace=True)
        try:
            return list(map(str.strip, next(reader)))
        except csv.Error as error:
            raise InputError(f"Cannot read {self.source}: {error}.") from None

    @property
    def tail(self) -> list[list[str]]:
        return list(map(self.cells, self._last()))

    @property
    def width(self) -> int:
        return max(multimode(map(len, with_numbers(self.tail) or self.tail)))

    def _rows(self) -> Iterator[str]:
        """Give the lines that are neither empty nor like a comment, the last first."""
        return (text for text in reversed(self.texts) if text and not _COMMENT.match(text))

    def _last(self) -> list[str]:
        if last := list(islice(self._rows(), SAMPLE)):
            return last
        raise InputError(f"There is no data in {self.source}: from line 1 on, it is empty.")

    def _drop_comments(self) -> None:
        """A line that starts with # is a comment, unless # is one cell of a row like the others."""
        width = self.width
        for i, text in enumerate(self.texts):
            if "#" in text and _COMMENT.match(text):
                first, *others = self.cells(text)
                fits = not first.strip("#") and len(others) == width - 1 > 0
                if not fits or (self.separator == " " and not is_numeric(others[-1])):
                    self.texts[i] = ""
                    self.comments.append(i)

    def _pair_quotation_marks(self) -> None:
        """A mark with no partner on its line is a character, as in a list of words.

        It opens a cell with line breaks only if that makes one whole row out of broken ones.
        """
        texts, separator, width = self.texts, self.separator, self.width
        unpaired = [i for i, text in enumerate(texts) if text.count('"') % 2]
        while unpaired:
            end = unpaired.pop()
            start = unpaired[-1] if unpaired else end
            joined = " ".join(pieces := texts[start : end + 1])
            is_broken = any(text.count(separator) < width - 1 for text in pieces if text)
            if start < end and is_broken and len(self.cells(joined)) == width:
                texts[unpaired.pop() : end + 1] = [joined] + [""] * (end - start)
            else:
                cells = texts[end].replace('"', '""').split(separator)
                texts[end] = separator.join(cell and f'"{cell}"' for cell in cells)

    def _join_names(self) -> None:
        """Where each line is a count beside some words, those words may be one name.

        They are if their number varies, or if the first line has just two headings. The word next
        to the count must be no number, since "oak 1 200" has two readings.
        """
        rows = with_numbers(self.tail)
        # The count is either the last word of each line, or the first.
        for end, beside, pattern in (-1, -2, r"(.*) (\S+)"), (0, 1, r"(\S+) (.*)"):
            if not all(row[1:] and is_numeric(row[end]) for row in rows):
                continue
            if all(is_numeric(row[beside]) for row in rows):
                continue
            table = {i: self.cells(self.texts[i]) for i in self.numbers()}
            counted = {i: row for i, row in table.items() if is_numeric(row[end])}
            lengths = set(map(len, counted.values()))
            has_row_numbers = is_numeric(rows[0][-1 - end])  # at the other end, as R prints them
            if len(table[min(table)]) == 2 and not has_row_numbers:
                lengths.add(2)
            if len(lengths) == 1:
                return
            for i, row in counted.items():
                parts = re.fullmatch(pattern, " ".join(row).replace('"', '""'))
                if parts and row[2:] and not is_numeric(row[beside]):
                    self.texts[i] = '"{}" "{}"'.format(*parts.groups())
            return


def _is_ragged(texts: Iterable[str]) -> bool:
    """Say whether the lines differ in their numbers of words."""
    return len({len(text.split()) for text in texts}) > 1


def _text(path: str | os.PathLike[str], source: str) -> str:
    if path == "-" and sys.stdin is None:
        raise InputError("Cannot read the standard input: it is closed.")
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    try:
        with (
            nullcontext(sys.stdin.buffer) if path == "-" else opener(Path(path).expanduser(), "rb")
        ) as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        cause = error.strerror if isinstance(error, OSError) else None
        raise InputError(f"Cannot read {source}: {cause or error}.") from None
    if len(data) > MAX_BYTES or max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        most = f"{MAX_BYTES // 10**6} MB and {MAX_LINES:,} lines"
        raise LimitError(f"The size of {source} is past the limit of {most}.")
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf")).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"Cannot read {source}: save it as CSV, in UTF-8.")
    return re.sub("\r\n?", "\n", text) if "\r" in text else text


def _separator(texts: Iterable[str]) -> str:
    """Give the first mark that most lines have, outside quotation marks. The last line is first."""
    lines = [re.sub(r'"[^"]*"', "0", text.strip(" ")) for text in texts]
    lines = [line for line in lines if re.search(r"\d", line)] or lines
    common = (mark for mark in _SEPARATORS if _is_common(mark, lines))
    return next(common, ",")


def _is_common(mark: str, lines: list[str]) -> bool:
    """The earliest line breaks a tie, since the last line of a wrapped list may have one cell."""
    return 2 * sum(mark in line for line in lines) + (mark in lines[-1]) > len(lines)
