"""An array, a DataFrame or a file of draws, read as numbers with a row for each draw."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, pairwise
from numbers import Number, Real
from typing import Any

import numpy as np

from ..combinatorics import SetPartition
from ..delimited import MISSING, Sheet, number_in, read_sheet
from ..errors import InputError
from .results import sizes_in

__tracebackhide__ = True

_HEAD = 50  # the rows that show whether a column holds labels
_INDICES = {"chain", "draw", "item", "iter", "iteration", "step", "variable"}


def label_matrix(draws: Any) -> tuple[Any, list[str]]:
    """Give the labels as numbers that tie where they do, and a note on any column left out."""
    if isinstance(draws, str | os.PathLike):
        sheet = read_sheet(draws)
        if not sheet.header and _numbers_the_columns(sheet.rows):
            del sheet.rows[0], sheet.lines[0]
        head = [list(map(_number, row)) for row in sheet.rows[:_HEAD]]
        kept, notes = _label_columns(sheet.header, head, len(sheet.rows[0]))
        labels = _from_sheet(sheet, kept)
    else:
        labels = _as_array(draws)
        head, names = labels[:_HEAD].tolist(), getattr(draws, "columns", None)
        kept, notes = _label_columns(names, head, labels.shape[1])
        labels = labels[:, kept] if notes else labels
    if len(labels) < min(labels.shape[1], 100):
        raise InputError(
            f"There are only {len(labels)} draws, of {labels.shape[1]:,} items. If each draw is a "
            "column, transpose them. If not, give at least 100."
        )
    rows = {tuple(row[j] for j in kept) for row in head}
    if len(head) == _HEAD and len(rows) > 1 and all(sizes_in(row, len(kept)) for row in rows):
        raise InputError("The rows look like block sizes. Give a label for each item, from 1.")
    if labels.dtype.kind not in "biuf":
        cells = labels.ravel().tolist()
        numbers = {x: np.nan if str(x) in MISSING else i for i, x in enumerate(set(cells))}
        labels = np.array([numbers[x] for x in cells]).reshape(labels.shape)
    if labels.dtype.kind == "f" and np.isnan(labels.min()):
        draw, item = np.argwhere(np.isnan(labels))[0] + 1
        raise InputError(f"Draw {draw} has no label for item {item}.")
    return labels, notes


def _numbers_the_columns(rows: list[list[str]]) -> bool:
    """pandas counts them from 0. Other rising numbers are names if the last is never a label.

    To lose one draw of singletons in this way does no harm.
    """
    first = rows[0]
    if not len(rows) > 1 < len(first) or not all(map(str.isdecimal, first)):
        return False
    if first == list(map(str, range(len(first)))):
        return True
    rising = all(Decimal(x) < Decimal(y) for x, y in pairwise(first))
    return rising and not any(first[-1] in row for row in rows[1:])


def _as_array(draws: Any) -> Any:
    is_column = getattr(draws, "ndim", 0) == 1 and draws.dtype == object  # each entry is a row
    rows = list(draws) if isinstance(draws, Iterator) or is_column else draws
    if isinstance(rows, list | tuple):
        rows = [row.labels if isinstance(row, SetPartition) else row for row in rows]
        for i, row in enumerate(rows):
            if not hasattr(row, "__len__") or len(row) != len(rows[0]):
                raise InputError(f"Draw {i + 1} must be a row of labels, as long as the first.")
    if (labels := np.asarray(rows)).ndim != 2 or not labels.size:
        raise InputError(f"draws has the shape {labels.shape}: give a row of labels for each draw.")
    return labels if labels.dtype.kind in "biuf" else np.asarray(rows, object)


def _label_columns(names: Any, head: list[list[Any]], width: int) -> tuple[list[int], list[str]]:
    """Leave out the columns that their names or their first cells show to hold something else.

    >>> _label_columns(["iter", "z[1]", "z[2]", "alpha"], [], 4)
    ([1, 2], ["These columns hold no labels, and are left out: 'iter', 'alpha'."])
    """
    kept = list(range(width)) if names is None else _by_name(list(map(str, names)))
    if len(head) >= 10 and kept:
        kept = _after_counter(head, _of_one_kind(head, kept))
    left = [
        str(j + 1) if names is None else repr(names[j]) for j in sorted({*range(width)} - {*kept})
    ]
    notes = [f"These columns hold no labels, and are left out: {', '.join(left)}."] * bool(left)
    if len(kept) < 2:
        cause = "No two items have labels, so there is nothing to test."
        repair = "Give a row to each draw and a column to each item, with one kind of separator."
        raise InputError(" ".join([cause, *notes, repair]))
    return kept, notes


def _by_name(names: list[str]) -> list[int]:
    """Keep the numbered names if they make a series, as z[1] and z[2] do."""
    stems = {j: re.sub(r"\d+", "", x) for j, x in enumerate(names) if re.search(r"\d", x)}
    if len(set(stems.values())) < len(stems):
        return list(stems)
    return [j for j, x in enumerate(names) if x.lower().strip(".") not in _INDICES]


def _of_one_kind(head: list[list[Any]], kept: list[int]) -> list[int]:
    """Labels are whole numbers, other numbers or words: the kind that ties most often.

    A column of another kind that never ties with them, such as a log-likelihood, is left out.
    """
    kinds = defaultdict[frozenset[str], list[int]](list)
    for j in kept:
        kinds[frozenset(_kind(row[j]) for row in head)].append(j)
    if len(kinds) == 1 or any("missing" in kind for kind in kinds):
        return kept
    labels = {kind: [{row[j] for j in js} for row in head] for kind, js in kinds.items()}
    ties = {kind: len(js) * len(head) - sum(map(len, labels[kind])) for kind, js in kinds.items()}
    main = max(kinds, key=lambda kind: (ties[kind], len(kinds[kind])))
    return [j for j in kept if any(row[j] in own for row, own in zip(head, labels[main]))]


def _kind(cell: Any) -> str:
    if str(cell) in MISSING:
        return "missing"
    if not isinstance(cell, Real | Decimal):
        return "word"
    return "whole" if float(cell).is_integer() else "real"


def _after_counter(head: list[list[Any]], kept: list[int]) -> list[int]:
    """Leave out a column that counts the draws, and any constant ones before it, as for a chain."""
    rises = ([_rise(x[j], y[j]) for x, y in pairwise(head)] for j in kept)
    for count, (own, following) in enumerate(pairwise(rises), 1):
        # Labels that come from a counter may rise evenly too, but then those of the next item rise.
        if min(own) == max(own) > 0 >= min(following):
            return kept[count:]
        if any(own):
            break
    return kept


def _rise(x: Any, y: Any) -> Any:
    return y - x if type(x) is type(y) and isinstance(x, Number) else 0


def _number(cell: str) -> Decimal | str:
    return cell if (number := number_in(cell)) is None else number


def _from_sheet(sheet: Sheet, kept: list[int]) -> Any:
    rows, width = sheet.rows, len(kept)
    if width < len(rows[0]):
        rows = [[row[j] for j in kept] for row in rows]
    keys = {cell: _number(cell) for cell in set(chain.from_iterable(rows))}
    words = {cell for cell, key in keys.items() if key is cell}
    numeric = words.isdisjoint(rows[0]) or words.isdisjoint(rows[-1])
    faults = words if numeric and words < keys.keys() else words & MISSING
    for i, row in enumerate(rows if faults else ()):
        for cell in faults.intersection(row):
            raise sheet.error(i, f"has {cell!r} where a label should be")
    order = {key: i for i, key in enumerate(set(keys.values()))}  # as floats, labels could tie
    codes = {cell: order[key] for cell, key in keys.items()}
    return np.fromiter(map(codes.get, chain.from_iterable(rows)), np.int32).reshape(-1, width)
