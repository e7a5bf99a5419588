"""The ways in which a table may hold a sample, and the questions that tell them apart.

A sample is a list of block sizes: how many individuals were seen of each species. A file may hold

    a column of counts    a row for each species, or for each species at each site
    a row of counts       a column for each species, and a row for each site
    labels                a row for each individual, with its species
    multiplicities        a row for each size, with how many species were seen so often

`Readings` has a method for each. The rule throughout is that a wrong sample is worse than none. So
where the table's structure allows two samples, the method raises an error that gives the line,
both readings, and the option that picks each. The sample that it does return comes with a report
of everything that was left out.

A `Sheet` is the file's table, below its header. Rows and columns are numbered from 0 here, and
from 1 for users. `sheet.error(row, cause)` makes an error that names the row's line in the file.
"""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ...delimited.cells import MISSING, is_word
from ...delimited.choices import Choice, in_runs, place, places, some, unused_columns
from ...delimited.sheet import Integers, Sheet
from ...errors import InputError
from ...models.sizes import repeated
from .counts import counts_in
from .totals import is_total, possible_total


class Sample(tuple[int, ...]):
    """Block sizes from a file. `report` says what was read, and what was left out."""

    report: str


class Readings:
    """A sheet, with a method for each way in which it may hold a sample.

    numeric       the columns that hold numbers, and so may hold counts
    name_column   the column that names the rows, if there is one
    left_out      a phrase for each line that is not read, for the report
    totals        the rows or columns that the user says are totals, or "none"
    """

    def __init__(self, sheet: Sheet, blank_is_zero: bool, totals: Choice | None) -> None:
        self.sheet, self.blank_is_zero, self.totals = sheet, blank_is_zero, totals
        height, width = sheet.cells.shape
        self.rows: Integers = np.arange(height)
        self.header = sheet.header or [""] * width
        self.left_out = list(sheet.notes)

        # The rows' names are the first words that vary, or else a column with no heading.
        filled = [j for j in range(width) if sheet.header is None or self.header[j]]
        self.numeric = [j for j in filled if sheet.holds_numbers(j)]
        others = sorted({*range(width)} - {*self.numeric}, key=self._unlike_names)
        self.name_column = next((j for j in others if any(map(sheet.text, self[j]))), None)
        if height == 1 and width > 2 and not sheet.header:  # a word among the counts is a fault
            self.numeric = list(range(0 not in self.numeric, width))

    def __getitem__(self, j: int) -> Integers:
        """Give the cells of column j."""
        return self.sheet.cells[:, j]

    def _unlike_names(self, j: int) -> tuple[bool, bool, int]:
        """Rank a column as one of names: those that are constant or hold numbers come last."""
        return bool(np.all(self[j] == self[j][0])), self.sheet.holds_numbers(j), j

    @cached_property
    def names(self) -> list[str]:
        """The name of each row, or "" for each if they have none."""
        if self.name_column is None:
            return [""] * len(self.rows)
        return self.sheet.texts(self[self.name_column])

    def column(self, choice: str | int | None, by: Choice | None) -> Sample:
        """Read a count for each row, or for each group of rows."""
        keys = [] if by is None else places(by, self.header, "column")
        j = self._only_column(keys) if choice is None else self._column_place(str(choice))
        named = self.name_column is not None and not self.sheet.holds_numbers(self.name_column)

        # Leave out the totals: those that the user names, or else one that is certain.
        rows = np.delete(self.rows, self._named_totals(self.names, "row"))
        if not len(rows):
            raise InputError("--totals leaves no row.")
        counts = counts_in(self.sheet, rows, [j], self.blank_is_zero)[:, 0]
        if self.totals is None and (i := possible_total(counts, named, self.names[-1])) is not None:
            if not is_total(self.sheet.cells[:, self.numeric], counts, i, self.names[i]):
                raise self.sheet.error(i, _total_or_count(counts, i, self.names))
            rows, counts = np.delete(rows, i), np.delete(counts, i)
        if len(rows) < len(self.rows):
            lines = np.delete(list(self.sheet.lines.numbers()), rows).tolist()
            self.left_out += [f"{run} (total)" for run in in_runs("line", lines)]

        if keys:
            sums = Counter[str]()
            for key, count in zip(self._keys(keys, rows), counts.tolist()):
                sums[key] += count
            return self._sample(list(sums.values()), list(sums).__getitem__, [j, *keys])
        if named:
            self._refuse_repeated_names()
        return self._sample(counts.tolist(), lambda i: self.names[rows[i]], [j, self.name_column])

    def row(self, choice: str | int | None, columns: Choice | None, by: Choice | None) -> Sample:
        """Read a count for each column, from one row or from those that `by` gives one name."""
        sheet = self.sheet
        if columns is None and sheet.header:
            raise sheet.error(
                0,
                "starts a table with named columns, and any of them may be a species or describe "
                f"the site{some([self.header[j] for j in self.numeric])}. Name those that hold "
                "counts with --columns, as in --columns oak:elm, or give --columns all",
            )

        # Find the columns of counts.
        keys = [] if by is None else places(by, self.header, "column")
        if columns is None or columns == "all":
            chosen = [j for j in self.numeric if j not in keys]
            if sheet.header and 0 in chosen and self._numbers_the_rows(0):
                raise sheet.error(
                    0,
                    f"starts with a column, {self.header[0]!r}, that may number the rows. If so, "
                    "give --columns 2:. If it holds counts, give --columns 1:",
                )
        else:
            chosen = places(columns, self.header, "column")
        if self.name_column is None and 0 not in chosen and not keys:
            self.name_column = 0
            self._refuse_name_or_number(str(choice))
        names = [self.header[j] for j in chosen]
        chosen = np.delete(chosen, self._named_totals(names, "column")).tolist()
        if not chosen:
            raise sheet.error(0, "starts a table with no column of counts")

        # A table with no names at all may be one list, which runs over several lines.
        if sheet.is_wrapped or (choice == "all" and not (sheet.header or any(self.names))):
            counts = counts_in(sheet, self.rows, chosen, self.blank_is_zero).ravel()
            names = [""] * len(counts)
        else:
            rows = self._chosen_rows(choice, keys)
            counts = counts_in(sheet, rows, chosen, self.blank_is_zero).sum(axis=0)
            names = [self.header[j] for j in chosen]
        if self.totals is None and (i := possible_total(counts, any(names), names[-1])) is not None:
            table = sheet.cells[:, chosen].T
            if len(counts) != len(chosen) or not is_total(table, counts, i, names[i]):
                raise sheet.error(0, _total_or_count(counts, i, names))
            counts = np.delete(counts, i)
            del chosen[i], names[i]
        return self._sample(counts.tolist(), names.__getitem__, [*chosen, *keys, self.name_column])

    def labels(self, choice: Choice | None) -> Sample:
        """Count the individuals that have each label."""
        # Lines that all differ, with spaces in them, may start with an individual's name.
        words = self.sheet.words
        may_be_divided = len(words) == len(self.rows) and all(" " in word for word in words)
        if choice is None and (len(self.header) > 1 or may_be_divided):
            raise self.sheet.error(
                0,
                f"may have several columns. Choose the labels with --column{some(self.header)}. If "
                "each line is one name, give --columns all",
            )
        chosen = places(":" if choice is None or choice == "all" else choice, self.header, "column")
        counts = Counter(self._keys(chosen, self.rows))
        return self._sample(list(counts.values()), list(counts).__getitem__, chosen)

    def multiplicities(self, columns: Choice | None) -> Sample:
        """Read a size and how many blocks have it, from each row."""
        sheet, rows = self.sheet, self.rows
        pair = self.numeric if columns is None else places(columns, self.header, "column")
        if columns is None and len(pair) == 1 and self.name_column is not None:
            pair = [self.name_column, *pair]
        if len(pair) != 2:
            raise sheet.error(
                0,
                "does not have two columns of numbers, and --multiplicities reads two: a size, "
                "and how many blocks have it. Choose them with --columns",
            )
        if columns is None and self.header[pair[1]].lower() in ("size", "sizes"):
            pair = pair[::-1]
        times = counts_in(sheet, rows, pair[1:], self.blank_is_zero)[:, 0].tolist()
        last = sheet.text(self[pair[0]][-1])
        if (is_word(last) or not last) and 2 * times[-1] == sum(times):  # it has no size
            rows = rows[:-1]
            self.left_out.append(f"line {sheet.line(len(rows))} (total)")
        sizes = counts_in(sheet, rows, pair[:1], blank_is_zero=False)[:, 0].tolist()
        if repeat := _first_repeat(sizes):
            raise sheet.error(
                repeat[1],
                f"gives the size {sizes[repeat[1]]} again, after line {sheet.line(repeat[0])}. The "
                "sizes go in the first column, each once, and how many have them in the second",
            )
        return self._sample(repeated(sorted(zip(sizes, times), reverse=True)), lambda i: "", pair)

    def _only_column(self, keys: list[int]) -> int:
        """Find the column of counts when the user has named none. There must be just one."""
        numeric = [j for j in self.numeric if j not in keys]
        offer = f"--column{some([self.header[j] for j in numeric])}"
        if len(numeric) > 2 or (keys and len(numeric) == 2):
            is_bare = not self.sheet.header and self.name_column is None
            raise self.sheet.error(
                0,
                f"starts a table of {len(self.rows):,} rows and {len(numeric):,} columns of "
                f"numbers. Choose one with --row{some(self.names)} or {offer}"
                + (". If it is all one list, give --row all" if is_bare else ""),
            )
        if len(numeric) == 2 or self._may_be_named_by_sizes():
            raise self.sheet.error(
                0,
                "starts two columns of numbers. If they are a size and how many blocks have it, "
                f"give --multiplicities. If one lists the sizes, give {offer}",
            )
        if numeric and self.name_column is not None and self._numbers_the_rows(numeric[0]):
            raise self.sheet.error(
                0,
                "starts a column that may number the rows. If it holds counts, choose it with "
                "--column. If each row is an individual, give --labels and the column of species",
            )
        return numeric[0] if numeric else len(self.header) - 1

    def _may_be_named_by_sizes(self) -> bool:
        """Names that are numbers may be sizes, unless they count the rows as R or pandas does."""
        if self.name_column is None or not self.sheet.holds_numbers(self.name_column):
            return False
        line = self.sheet.lines.texts[self.sheet.line(0)]
        start = 1 if line.startswith('"') and not line.endswith('"') else 0
        return self.names != list(map(str, range(start, start + len(self.rows))))

    def _column_place(self, choice: str) -> int:
        """Find a column of counts. Its number may or may not count a first column of names."""
        j = place(choice, self.header, "column")
        if 0 in self.numeric or not choice.isdecimal() or choice in self.header:
            return j
        if self.sheet.header and 0 < j < len(self.header) - 1:
            raise self.sheet.error(
                0,
                f"starts with a row name, so --column {choice} may be {self.header[j]!r} or "
                f"{self.header[j + 1]!r}. Give the column's name",
            )
        return min(max(j, 1), len(self.header) - 1)

    def _chosen_rows(self, choice: str | int | None, keys: list[int]) -> Integers:
        """Find the row that is chosen or, with `keys`, all the rows that have its name there."""
        if choice is None and len(self.rows) > 1:
            raise InputError(f"--columns needs a row: choose one with --row{some(self.names)}.")
        if keys:
            groups = self._keys(keys, self.rows)
            distinct = list(dict.fromkeys(groups))
            rows = np.flatnonzero(np.equal(groups, distinct[place(choice or 1, distinct, "row")]))
        else:
            rows = np.array([place(1 if choice is None else choice, self.names, "row")])
        lines = np.array(list(self.sheet.lines.numbers()))[rows].tolist()
        if len(rows) < len(self.rows):
            self.left_out.append(f"every row but {' and '.join(in_runs('line', lines))}")
        return rows

    def _refuse_name_or_number(self, choice: str) -> None:
        """Numbers in the first column may name the rows, or may be data that are not wanted."""
        is_place = choice.isdecimal() and 1 <= int(choice) <= len(self.rows)
        if is_place and choice in self.names and self.names[int(choice) - 1] != choice:
            raise self.sheet.error(
                self.names.index(choice),
                f"starts with {choice}, but is not row {choice}. For this line give --row {choice} "
                f"--by 1. For the row in that place give --row 0{choice}",
            )

    def _keys(self, columns: list[int], rows: Integers) -> list[str]:
        """Give what each of these rows has in these columns, as one text."""
        texts = [self.sheet.texts(self[j][rows]) for j in columns]
        for column in texts:
            for i in sorted(map(column.index, MISSING.intersection(column))):
                cause = f"has {column[i]!r} for a name. Name its species, or remove the line"
                raise self.sheet.error(rows[i], cause)
        return list(map(", ".join, zip(*texts)))

    def _named_totals(self, names: list[str], kind: str) -> list[int]:
        """Find the rows, or the columns, that the user says are totals."""
        if self.totals is None or self.totals == "none":
            return []
        return places(self.totals, names, kind)

    def _refuse_repeated_names(self) -> None:
        """A name that comes again suggests a row for each species at each site."""
        if repeat := _first_repeat(self.names):
            words = [j for j in range(len(self.header)) if not self.sheet.holds_numbers(j)]
            # Latin names may share their genus.
            is_one_name = self.sheet.lines.separator == " " and not self.sheet.header
            if is_one_name and not _first_repeat(self[words[-1]].tolist()):
                return
            offers = [self.header[j] or str(j + 1) for j in words]
            raise self.sheet.error(
                repeat[1],
                f"has the name {self.names[repeat[1]]!r} again, after line "
                f"{self.sheet.line(repeat[0])}. To add up the rows of each species, give its "
                f"column with --by{some(offers)}. If each row is a species of its own, give --by "
                "the columns that tell them apart, or rename them",
            )

    def _numbers_the_rows(self, j: int) -> bool:
        """Say whether a column reads 1, 2, 3, ..."""
        return len(self.rows) > 2 and np.array_equal(self[j], self.rows + 1)

    def _sample(
        self, counts: Sequence[int], name_of: Callable[[int], str], used: Sequence[int | None]
    ) -> Sample:
        """Drop the counts of 0, and write the report. `used` lists the columns that were read."""
        sample = Sample(filter(None, counts))
        sample.report = (
            f"Read n = {sum(sample):,} items in k = {len(sample):,} blocks "
            f"from {self.sheet.lines.source}."
        )
        if sample:
            name = name_of(counts.index(largest := max(sample)))
            block = f"block, {name!r}," if name else "block"
            sample.report += f" The largest {block} has {largest:,}."
        if left_out := self.left_out + unused_columns(self.header, used):
            sample.report += f" Left out: {', '.join(left_out)}."
        return sample


def _first_repeat(values: Sequence[str | int]) -> tuple[int, int] | None:
    """Give the two places of the first value that comes again."""
    if len(set(values)) == len(values):
        return None
    first: dict[str | int, int] = {}
    return next((first[x], i) for i, x in enumerate(values) if first.setdefault(x, i) != i)


def _total_or_count(counts: Integers, i: int, names: list[str]) -> str:
    """Ask whether count i is a total. The option that is offered takes any summaries after it."""
    name = names[i] if names[i] and not {*",:*"} & {*names[i]} else str(i + 1)
    is_above_summaries = 0 < i < len(counts) - 1 and counts[i] == counts[:i].sum()
    choice = shlex.quote(f"{name}:" if is_above_summaries else name)
    return (
        f"has the count {counts[i]}, which may be the total of others. If it is, leave it out with "
        f"--totals {choice}, and name any subtotals too. If it is a species, give --totals none"
    )
