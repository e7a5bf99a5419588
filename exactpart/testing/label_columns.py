"""Which columns of a table of draws hold the items' labels.

A column is left out only if it cannot be an item's: it counts the draws, or its cells are of
another kind than the labels and never equal one. A column that only looks unlike the rest gets a
question: right draws fail if it is taken for an item, and wrong ones may pass if an item is lost.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from itertools import groupby, pairwise
from numbers import Real

from ..delimited.cells import MISSING

Row = Sequence[Hashable]

_LEAST_ROWS = 10  # in fewer, any pattern may be chance
_MANY_ROWS = 50


def possible_items(head: list[Row], columns: list[int]) -> list[int]:
    """Leave out those of these columns that the first rows show to hold no labels."""
    if len(head) < _LEAST_ROWS or not columns:
        return columns
    return _after_counter(head, _of_one_kind(head, columns))


def doubts(
    head: list[Row], spread: list[Row], columns: list[int], names: list[str]
) -> Iterator[tuple[int, str]]:
    """Give the columns that may be no item's, and why. `spread` has rows from the whole table."""
    odd = outside_the_series(names, columns)
    for j in odd:
        yield j, "is not named as the others are"
    if len(spread) < _MANY_ROWS:
        return
    cells = {j: [row[j] for row in spread] for j in columns}
    varying = [j for j in columns if len(set(cells[j])) > 1]

    rising = [j for j in varying if _is_in_runs(cells[j]) or _counts_evenly(head, j)]
    if len(rising) < len(varying):  # labels that are new in each draw all do
        for j in rising:
            yield j, "moves on as the number of a draw or of a chain does"

    sizes = [Counter(row[j] for j in columns) for row in spread]
    for j in varying:
        if all(x == len(size) - (size[x] == 1) for x, size in zip(cells[j], sizes)):
            yield j, "holds the number of blocks of the others"

    if len({_stem(names[j]) for j in columns}) > 1:
        for j in columns:
            # Where blocks are numbered as they appear, the first item has one label, the next two.
            is_first_item = j == columns[0] and len(set(cells[columns[1]])) == 2
            if j not in varying and not is_first_item:
                yield j, "is the same in every draw"
            if all(size[x] == 1 for x, size in zip(cells[j], sizes)):
                yield j, "never has another's label"


def outside_the_series(names: list[str], columns: list[int]) -> list[int]:
    """Where some names differ only in their numbers, give the columns that are named otherwise.

    >>> outside_the_series(["K", "z[1]", "z[2]"], [0, 1, 2])
    [0]
    """
    stems = {j: _stem(names[j]) for j in columns}
    for series, length in Counter(stems.values()).most_common(1):
        if length > 1:
            return [j for j in columns if stems[j] != series]
    return []


def _stem(name: str) -> str:
    return re.sub(r"\d+", "0", name)


def _of_one_kind(head: list[Row], columns: list[int]) -> list[int]:
    """Labels are whole numbers, other numbers or words: the kind that ties most often.

    A column of another kind that never ties with them, such as a log-likelihood, is left out.
    """
    kinds = defaultdict[frozenset[str], list[int]](list)
    for j in columns:
        cells = {row[j] for row in head}
        kind = frozenset(map(_kind, cells))
        if j == 0 and kind == {"word"} and len(cells) == len(head):
            kind = frozenset({"row name"})
        kinds[kind].append(j)
    if len(kinds) == 1 or any("missing" in kind for kind in kinds):
        return columns
    labels = {kind: [{row[j] for j in js} for row in head] for kind, js in kinds.items()}
    ties = {kind: len(js) * len(head) - sum(map(len, labels[kind])) for kind, js in kinds.items()}
    main = max(kinds, key=lambda kind: (ties[kind], len(kinds[kind])))
    return [j for j in columns if any(row[j] in own for row, own in zip(head, labels[main]))]


def _kind(cell: Hashable) -> str:
    if str(cell) in MISSING:
        return "missing"
    if not isinstance(cell, Real | Decimal):
        return "word"
    return "whole" if float(cell).is_integer() else "real"


def _after_counter(head: list[Row], columns: list[int]) -> list[int]:
    """Leave out a column that counts the draws, and any constant ones before it, as for a chain."""
    for count, (j, following) in enumerate(pairwise(columns), 1):
        # Labels that come from a counter may rise evenly too, but then those of the next item rise.
        if _counts_evenly(head, j) and min(_rises(head, following)) <= 0:
            return columns[count:]
        if any(_rises(head, j)):
            break
    return columns


def _is_in_runs(cells: list[Hashable]) -> bool:
    """Say whether a value never comes back, once another has followed it."""
    return sum(1 for _ in groupby(cells)) == len(set(cells))


def _counts_evenly(rows: list[Row], j: int) -> bool:
    rises = _rises(rows, j)
    return min(rises) == max(rises) > 0


def _rises(rows: list[Row], j: int) -> list[float]:
    """Give a column's step from each row to the next. Words do not move."""
    cells = (row[j] for row in rows)
    numbers = (float(x) if isinstance(x, Real | Decimal) else 0.0 for x in cells)
    return [y - x for x, y in pairwise(numbers)]
