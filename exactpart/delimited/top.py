"""Find where a table starts: below any titles, and below its header if it has one.

A header has headings above the columns of numbers. A first line that may be either a header or a
row is never guessed at: the reader's caller says which it is, or the file is refused.

    Trees in plot 4         a title: it has fewer cells than a row, or an empty line after it
    species,count           the header: it has a word where the rows have numbers
    oak,5                   the rows
    ash,2

Lines go by their numbers in the file. A cell is numeric if it is a number or is meant as one, as
~50 is. It is a word if it is neither that nor a mark for a missing value, such as NA.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import islice, takewhile

from .cells import holds_numbers, is_numeric, is_word, number_in, with_numbers
from .lines import SAMPLE, Lines

# Letters with no digit, or a name such as S1. O5, "about 50", n.d. and #REF! may be counts.
_HEADING = re.compile(r"[^\W\d]\D*(?<!\.)|(?![OolI]\d)[^\W\d][\w\[\],]*(\.\d+)*")
_DATE = re.compile(r"(19|20)\d\d(\d{4})?")


class Top:
    """The first rows of a file, {line: cells}, with the table's `width` and columns of numbers."""

    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.rows = {i: lines.cells(lines.texts[i]) for i in islice(lines.numbers(), SAMPLE)}
        # A separator at the end of every line makes no column.
        tail = lines.tail
        self.width = min(lines.width, max(map(extent, [*self.rows.values(), *tail])))
        for row in self.rows.values():
            del row[max(self.width, extent(row)) :]
        body = with_numbers(row[: self.width] for row in tail if len(row) >= self.width)
        self.numeric = [j for j, column in enumerate(zip(*body)) if holds_numbers(column)]
        self.has_names = len(self.numeric) < self.width

    def line_with(self, headings: Collection[str]) -> int | None:
        """Find the header by a heading that the user named. A number counts only in the first line.

        A number that could be a column's place is no sign of a header.
        """
        names = {x.casefold() for x in headings if not x.isdecimal()}
        numbers = {x for x in headings if x.isdecimal() and float(x) > self.width}
        first = self.first_line()
        for i, row in self.rows.items():
            fits = self.width - 1 <= len(row) <= self.width
            if fits and any(x.casefold() in names or (i == first and x in numbers) for x in row):
                return i
        return None

    def first_line(self) -> int:
        """Give the first line below the titles."""
        above = list(takewhile(self._may_be_above_the_data, self.rows))
        header = max((i for i in above if self.is_header(i)), default=0)
        for i in self.rows:
            if i not in above or not self._is_title(i, header):
                return i
        return min(self.rows)

    def _may_be_above_the_data(self, i: int) -> bool:
        """A line that starts with a number is data. So is one with counts, unless it is apart."""
        row = self.rows[i]
        has_counts = len(row) == self.width and any(is_numeric(row[j]) for j in self.numeric)
        return number_in(row[0]) is None and (not has_counts or self._is_apart(i))

    def _is_apart(self, i: int) -> bool:
        """Say whether an empty line follows this one, in a file that is not double-spaced."""
        texts = self.lines.texts
        return not texts[i + 1] and (all(texts[i + 2 : i + 4]) or i + 2 == max(self.rows))

    def _is_title(self, i: int, header: int) -> bool:
        """A title is no whole row, or stands apart.

        With no header below it, it must also be unlike a named row that has lost its count.
        """
        row, text = self.rows[i], self.lines.texts[i]
        is_one_cell = extent(row) == 1 and self.width > 1
        if i < header:
            is_phrase = self.width == 1 and " " in row[0]
            return self._is_apart(i) or is_phrase or extent(row) != self.width
        if self._is_apart(i) and is_word(row[0]):
            return is_one_cell or (self.lines.separator == " " and len(row) != self.width)
        if self.lines.separator == " ":
            return not self.has_names and i != header and all(map(is_word, row))
        is_sentence = len(row) == 1 and text.count(" ") > 1
        return (
            is_one_cell
            and is_word(row[0])
            and (is_sentence or (not self.has_names and text[0] != '"'))
        )

    def is_header(self, i: int) -> bool | None:
        """Say whether a line is a header, or give None if it can be read both ways."""
        row = self.rows[i]
        below = [cells for line, cells in self.rows.items() if line > i]
        may_be_named = len({cells[0] for cells in below}) == len(below)  # no first cell repeats
        if len(row) == self.width - 1:  # R's write.table gives the row names no heading
            if not may_be_named:
                return False
            if self.lines.texts[i][0] == '"':
                return True
            return all(map(is_word, row)) and (self.width > 2 or None)
        # A line of another width cannot be compared with the rows, column by column.
        if len(row) != self.width or not below:
            return self.lines.separator != " " and len(row) > 1 and all(map(is_word, row))
        if not self.numeric:  # in a table of words, headings are distinct and never come again
            is_new = set(row).isdisjoint(cell for cells in below for cell in cells)
            return None if is_new and len(set(row)) == len(row) else False

        # Look at what the line has above the numbers. An empty corner is pandas' and R's header.
        cells = [row[j] for j in self.numeric]
        words = [cell for cell in cells if is_word(cell)]
        has_corner = not row[0] and may_be_named and any(row)
        if has_corner and (0 in self.numeric or words):
            return True
        if words and not any(map(is_numeric, cells)):
            return True if words[1:] or _HEADING.fullmatch(words[0]) else None
        if not words[1:] and len(set(cells)) < len(cells):  # headings would not repeat
            return False
        return None if words or has_corner or self._may_be_headings(i, cells) else False

    def _may_be_headings(self, i: int, numbers: list[str]) -> bool:
        """Sites and dates go by distinct numbers. With no names beside them, those also rise."""
        if self.has_names and self._is_apart(i) and len(self.rows) > 2:
            return True
        if not all(map(str.isdecimal, numbers)):
            return False
        if all(map(_DATE.fullmatch, numbers)) or numbers == ["0", "1"]:
            return True
        if self.has_names:
            return len(numbers) > 1
        return len(numbers) > 2 and numbers == sorted(numbers, key=float)


def extent(row: list[str]) -> int:
    """Count a row's cells, up to the last that is not empty."""
    return next((j for j in range(len(row), 0, -1) if row[j - 1]), 0)
