"""Read a table's cells as counts, or say why one is no count."""

from __future__ import annotations

import re

import numpy as np

from ...delimited.cells import GROUPED, MISSING, number_in
from ...delimited.sheet import Integers, Sheet
from ...models.sizes import MAX_COUNT

_NO_COUNT = -1


def counts_in(sheet: Sheet, rows: Integers, columns: list[int], blank_is_zero: bool) -> Integers:
    """Give the counts in these rows and columns. 1.000 may be a thousand, unless all end so."""
    cells = sheet.cells[:, columns].take(rows, axis=0)
    if cells.min(initial=0) >= 0:
        return cells
    decimals = all(re.fullmatch(r"\d+[.,]000|0?", x) for x in sheet.texts(np.unique(cells)))

    def count(cell: str) -> int:
        x = None if GROUPED.fullmatch(cell) and not decimals else number_in(cell)
        if x is not None and 0 <= x <= MAX_COUNT and x == int(x):
            return int(x)
        return 0 if blank_is_zero and not cell else _NO_COUNT

    counts = sheet.decoded(cells, count)
    for i, j in np.argwhere(counts == _NO_COUNT):
        fault = _fault(sheet.text(cells[i, j]))
        if rows[i] == 0 and not sheet.header:
            fault += ". If the line is a header, give --header"
        raise sheet.error(rows[i], fault)
    return counts


def _fault(cell: str) -> str:
    x = number_in(cell)
    if not cell:
        cause = "a missing value. If a blank is a species that was not seen, give --blank-is-zero"
    elif cell in MISSING:
        cause = "a missing value. Write 0 for a species that was not seen"
    elif GROUPED.fullmatch(cell):
        cause = f"which may be a fraction. If it is {re.sub('[^0-9]', '', cell)}, write it so"
    elif x is None and re.fullmatch(r"[<>≤≥].*|.*(\+|more|\d-\d+)", cell):
        cause = "a class and not one size. List the sizes in that class, each as a whole number"
    elif x is None:
        cause = "which is no number. Give each species its count, or --labels for individuals"
    elif x < 0:
        cause = "a negative count. Correct it, or write 0 for a species that was not seen"
    elif x > MAX_COUNT:
        cause = f"which is past the limit of {MAX_COUNT:,}"
    else:
        cause = "which is not a whole number. Give counts of individuals, not shares or weights"
    return f"holds {cell[:40]!r}, {cause}"
