"""Tell a total from a count, by arithmetic. A name alone never makes a count a total."""

from __future__ import annotations

import numpy as np

from ...delimited.sheet import Integers

_TOTAL = ("Total", "TOTAL")
_CONVINCING = 3  # sums that all come out right are no accident


def possible_total(counts: Integers, named: bool, last_name: str) -> int | None:
    """Give the place of a count that may be a total. That is the largest, if it is

    - the sum of all the others; or
    - the sum of those before it, and fewer follow it, as summaries may; or
    - the last, and half the sum of the others, as it is below subtotals; or
    - the last, and headed Total, as it may be below a list that was cut short.

    Where counts have no names, only the last could be known for a total, and so only it can be one.

    >>> possible_total(np.array([5, 2, 1, 8, 3]), True, 'Richness')
    3
    >>> possible_total(np.array([3, 2, 1]), False, '') is None
    True
    """
    after = int(counts[::-1].argmax())
    i = len(counts) - 1 - after
    largest, before, whole = counts[i], counts[:i].sum(dtype=float), counts.sum(dtype=float)
    if not largest or (not named and (after or i < 2)):
        return None
    if last_name in _TOTAL and not after and i:
        return i
    is_above_summaries = largest == before and i >= max(after, 2)
    is_below_subtotals = whole / 3 == largest > counts[:i].max(initial=0) and not after and i > 3
    return i if whole / 2 == largest or is_above_summaries or is_below_subtotals else None


def is_total(table: Integers, counts: Integers, i: int, name: str) -> bool:
    """Say whether a possible total, in row i of a table that has `counts` as a column, is certain.

    It is if it comes last, is the sum of the rest and is headed Total. So it is, under any name, if
    its row is the sum of the rest in every column, and several of those sums differ.
    """
    if counts[i] != counts.sum(dtype=float) / 2:
        return False
    if name in _TOTAL and i == len(counts) - 1:
        return True
    adds_up = table.min(initial=0) >= 0 and np.all(table.sum(axis=0) / 2 == table[i])
    sums_of_several = table[i, np.count_nonzero(table, axis=0) > 2]
    return bool(adds_up and len(set(sums_of_several.tolist())) >= _CONVINCING)
