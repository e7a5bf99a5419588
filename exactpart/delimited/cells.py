"""What a cell holds: a number, something meant as one, a mark for a missing value, or a word."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal

MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "missing", "None"}
)
GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’\s]\d{3})+")  # as 1,200 and 1 200 are
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,4})?", re.I)
_NEARLY = re.compile(r"[-<>≤≥=~≈ ]*\d[\d.,'’\s]*([+%?*]|-\d{1,3}|[a-z ]*)|-?inf", re.I)


def number_in(cell: str) -> Decimal | None:
    """Give the number that a cell holds, if it holds one. A comma is a decimal mark.

    >>> number_in("3,0") == number_in("3.000e+00") == 3, number_in("V3")
    (True, None)
    """
    return Decimal(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def is_numeric(cell: str) -> bool:
    """Say whether a cell is a number, or is meant as one, as 17+, ~50, 4 kg and Inf are."""
    return bool(_NUMBER.fullmatch(cell) or _NEARLY.fullmatch(cell))


def is_word(cell: str) -> bool:
    return cell not in MISSING and not is_numeric(cell)


def with_numbers(rows: Iterable[list[str]]) -> list[list[str]]:
    """Keep the rows that have a numeric cell."""
    return [row for row in rows if any(map(is_numeric, row))]


def holds_numbers(column: Iterable[str]) -> bool:
    """Say whether a column has numbers, and no more words than numbers."""
    filled = [is_numeric(cell) for cell in column if cell not in MISSING]
    return 2 * sum(filled) >= len(filled) > 0
