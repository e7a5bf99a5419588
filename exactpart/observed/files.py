"""Read block sizes from a table: a column of counts, a row of them, or sizes with their counts."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from ..combinatorics import Composition
from ..delimited import GROUPED, MISSING, Sheet, number_in, read_sheet
from ..errors import InputError
from .sizes import MAX_COUNT, repeated

_ALMOST_A_NUMBER = re.compile(r"[-<>≤≥= ]*\d[\d.,'’\s]*(\+|%|[a-z ]*)")  # as are 17+ and 4 kg
_IDENTIFIER = re.compile(r"(site|plot|sample|station|row|index|id)([ ._]?(id|no|number))?", re.I)
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


def read_sizes(
    path: str | os.PathLike[str],
    *,
    column: str | int | None = None,
    row: str | int | None = None,
    multiplicities: bool = False,
) -> Composition:
    """Read a sample's block sizes from a CSV or TSV file, or from the standard input for "-".

    If the file has several columns of counts, choose a `column` or a `row`, by its name or its
    number from 1. With `multiplicities`, two columns hold a size and how many blocks have it.
    """
    if (column is not None) + (row is not None) + bool(multiplicities) > 1:
        raise InputError("Give only one of --column, --row and --multiplicities.")
    sheet = read_sheet(path)
    if multiplicities:
        return _multiplicities(sheet)
    if row is not None:
        sheet = _sites(sheet)
        sizes = _row(sheet, _place(sheet, "row", str(row), sheet.row_names, len(sheet.rows)))
    elif column is not None:
        sizes = _column(sheet, _column_place(sheet, str(column)))
    else:
        sizes = _only_reading(sheet)
    return tuple(filter(None, sizes))


def _only_reading(sheet: Sheet) -> list[int]:
    columns = _columns_of_numbers(sheet)
    if len(sheet.rows) == 1 and (len(columns) > 2 or not sheet.header):
        return _row(sheet, 0)
    if len(columns) > 2:
        raise sheet.error(
            0,
            f"starts a table of {len(sheet.rows):,} rows and {len(columns):,} columns of numbers. "
            f"Choose one with --row{_some(sheet.row_names)} or --column{_some(sheet.header)}",
        )
    if len(columns) == 2 or _named_by_sizes(sheet):
        raise sheet.error(
            0,
            "starts two columns of numbers. If they are a size and how many blocks have it, give "
            f"--multiplicities. If one lists the sizes, give --column{_some(sheet.header)}",
        )
    return _column(sheet, columns[0] if columns else 0)


def _multiplicities(sheet: Sheet) -> Composition:
    columns = _columns_of_numbers(sheet)
    if len(columns) == 2:
        if sheet.header and sheet.header[columns[1]].lower() in ("size", "sizes"):
            columns.reverse()
        sizes = _column(sheet, columns[0])
    elif len(columns) == 1 and sheet.row_names:
        sizes = _counts(sheet, _below_total(sheet, sheet.row_names))
    else:
        raise sheet.error(
            0,
            f"has {len(columns)} column{'s' * (len(columns) != 1)} of numbers, and "
            "--multiplicities reads two: a size, and how many blocks have it",
        )
    first: dict[int, int] = {}
    for i, size in enumerate(sizes):
        if first.setdefault(size, i) != i:
            raise sheet.error(
                i,
                f"gives the size {size} again, after line {sheet.lines[first[size]]}. The sizes "
                "go in the first column, each once, and their numbers of blocks in the second",
            )
    return repeated(sorted(zip(sizes, _column(sheet, columns[-1])), reverse=True))


def _columns_of_numbers(sheet: Sheet) -> list[int]:
    columns = enumerate(zip(*sheet.rows))
    return [j for j, cells in columns if any(map(_is_numeric, cells))]


def _is_numeric(cell: str) -> bool:
    return number_in(cell) is not None or bool(_ALMOST_A_NUMBER.fullmatch(cell))


def _named_by_sizes(sheet: Sheet) -> bool:
    """Row names that are numbers, and do not just count the rows, may be the sizes themselves."""
    names = sheet.row_names or ["none"]
    counting = ([str(i + start) for i in range(len(names))] for start in (0, 1))
    return all(map(str.isdecimal, names)) and names not in counting


def _column_place(sheet: Sheet, choice: str) -> int:
    """Find a column. Its number may or may not count a first column of row names."""
    header, width = sheet.header or [], len(sheet.rows[0])
    if sheet.row_names and choice.isdecimal() and choice not in header and choice != "1":
        if header and 1 < int(choice) <= width:
            with_names, without = header[int(choice) - 2 : int(choice)]
            raise sheet.error(
                0,
                f"starts with a row name, so --column {choice} may be {with_names!r} or "
                f"{without!r}. Give the column's name",
            )
        if 1 < int(choice) <= width + 1:
            return int(choice) - 2
    return _place(sheet, "column", choice, header, width)


def _place(sheet: Sheet, kind: str, choice: str, names: list[str] | None, count: int) -> int:
    """Find a row or a column by its name, or else by its number."""
    for spelt in (str.strip, lambda x: x.strip().casefold()):
        found = [i for i, name in enumerate(names or []) if spelt(name) == spelt(choice)]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{len(found)} {kind}s of {sheet.source} are named {choice!r}.")
    if choice.isdecimal() and 1 <= int(choice) <= count:
        return int(choice) - 1
    raise InputError(
        f"There is no {kind} {choice!r} in {sheet.source}. "
        f"Give a number from 1 to {count:,}{' or a name' + _some(names) if names else ''}."
    )


def _some(names: list[str] | None) -> str:
    shown = [repr(name) for name in (names or [])[:4]] + ["..."] * (len(names or []) > 4)
    return f" ({', '.join(shown)})" if shown else ""


def _column(sheet: Sheet, j: int) -> list[int]:
    return _counts(sheet, _below_total(sheet, [cells[j] for cells in sheet.rows]))


def _below_total(sheet: Sheet, cells: list[str]) -> list[tuple[int, str]]:
    """Number a column's cells, and leave out a last row that is named as the total."""
    last = sheet.row_names[-1] if sheet.row_names else sheet.rows[-1][0]
    return list(enumerate(cells[:-1] if _TOTAL.fullmatch(last) else cells))


def _sites(sheet: Sheet) -> Sheet:
    """Keep the rows that hold numbers. A first column that numbers the sites gives their names."""
    kept = [i for i, cells in enumerate(sheet.rows) if any(map(_is_numeric, cells))] or [0]
    rows, header = [sheet.rows[i] for i in kept], sheet.header
    names = sheet.row_names and [sheet.row_names[i] for i in kept]
    first = [cells[0] for cells in rows]
    counts_up = len(first) > 3 and first == [str(i + 1) for i in range(len(first))]
    if header and (counts_up or _IDENTIFIER.fullmatch(header[0])):
        rows, header, names = [cells[1:] for cells in rows], header[1:], names or first
    return Sheet(sheet.source, rows, [sheet.lines[i] for i in kept], header, names)


def _row(sheet: Sheet, i: int) -> list[int]:
    """Read a row, without the columns that describe the site in words or are named as a total."""
    columns = range(len(sheet.rows[i])) if len(sheet.rows) == 1 else _columns_of_numbers(sheet)
    kept = (j for j in columns if not (sheet.header and _TOTAL.fullmatch(sheet.header[j])))
    return _counts(sheet, [(i, sheet.rows[i][j]) for j in kept])


def _counts(sheet: Sheet, cells: Sequence[tuple[int, str]]) -> list[int]:
    """Read cells, each with its row. 1.000 may be a thousand, unless all have three decimals."""
    distinct = {cell: i for i, cell in reversed(cells)}
    decimals = all(re.fullmatch(r"\d+[.,]000|0", cell) for cell in distinct)
    counts = {}
    for cell, i in sorted(distinct.items(), key=lambda x: x[1]):
        x = None if GROUPED.fullmatch(cell) and not decimals else number_in(cell)
        if x is None or not 0 <= x <= MAX_COUNT or x != int(x):
            raise sheet.error(i, _fault(cell))
        counts[cell] = int(x)
    return [counts[cell] for _, cell in cells]


def _fault(cell: str) -> str:
    """Say why a cell is no count, and what to do."""
    x = number_in(cell)
    if cell in MISSING:
        cause = "a missing value. Write 0 for a species that was not seen"
    elif GROUPED.fullmatch(cell):
        cause = f"which may be a fraction. If it is {re.sub('[^0-9]', '', cell)}, write it so"
    elif x is None and re.fullmatch(r"[<>≤≥].*|.*(\+|more|\d-\d+)", cell):
        cause = "a class and not one size. List the sizes in that class, each as a whole number"
    elif x is None:
        cause = "which is no number. Give each species its count"
    elif x < 0:
        cause = "a negative count. Correct it, or write 0 for a species that was not seen"
    elif x > MAX_COUNT:
        cause = f"which is past the limit of {MAX_COUNT:,}"
    else:
        cause = "which is not a whole number. Give counts of individuals, not shares or weights"
    return f"holds {cell[:40]!r}, {cause}"
