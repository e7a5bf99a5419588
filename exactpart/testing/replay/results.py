"""A sampler's result, read as a set partition."""

import reprlib
from collections.abc import Collection, Iterable, Mapping, Set
from numbers import Integral
from typing import Any, NoReturn

from ...combinatorics.set_partition import SetPartition
from ...errors import InputError
from .refusals import NotAPartition

__tracebackhide__ = True

_PLAIN_LABELS = frozenset({int, str, bool})


def as_partition(result: Any, n: int) -> SetPartition:
    """Read one label for each of n items, or blocks whose items count from 0 or from 1.

    A mapping may take items to labels, or labels to blocks.

    >>> as_partition([7.0, 2.0, 7.0], 3), as_partition([[2, 0], [], [1]], 3)
    ({{1, 3}, {2}}, {{1, 3}, {2}})
    """
    entries = result if type(result) is list else _entries(result, n)
    if len(entries) == n and _PLAIN_LABELS.issuperset(map(type, entries)):
        # The usual case, met once a branch, needs none of the checks in `from_labels`.
        first: dict[Any, int] = {}
        labels = []
        for label in entries:
            if label not in first:
                first[label] = len(first)
            labels.append(first[label])
        return SetPartition.from_canonical_labels(tuple(labels))
    if len(entries) == n and _are_vectors(result, entries):
        entries = list(map(tuple, entries))
    elif entries and all(map(_is_block, entries)):
        return _from_blocks(result, [list(block) for block in entries], n)
    if len(entries) != n:
        if all(isinstance(entry, Integral) for entry in entries) and sum(entries) == n:
            _refuse(result, n, "it looks like block sizes, which do not say who is in which block")
        _refuse(result, n, f"it has {len(entries)} entries")
    try:
        return SetPartition.from_labels(entries)
    except InputError as error:
        raise NotAPartition(str(error)) from None


def _entries(result: Any, n: int) -> list[Any]:
    if isinstance(result, SetPartition):
        return list(result.labels)
    if isinstance(result, Mapping):
        if all(map(_is_block, result.values())):
            return list(result.values())
        if set(result) not in (set(range(n)), set(range(1, n + 1))):
            _refuse(result, n, "its keys are not the items and its values are not blocks")
        return [result[item] for item in sorted(result)]
    if isinstance(result, Set) and not all(map(_is_block, result)):
        _refuse(result, n, "a set of labels has no order")
    entries = result
    if hasattr(result, "tolist"):
        is_column = getattr(result, "shape", None) == (n, 1)
        entries = (result.reshape(n) if is_column else result).tolist()
    if not isinstance(entries, Iterable):
        _refuse(result, n, "it is not a sequence")
    return list(entries)


def _are_vectors(result: Any, entries: list[Any]) -> bool:
    """Rows of a matrix, or listed tuples of one length above 1, are too long to be n blocks."""
    are_tuples = isinstance(result, list) and all(isinstance(entry, tuple) for entry in entries)
    if not (are_tuples or (getattr(result, "ndim", 0) == 2 and result.shape[1] > 1)):
        return False
    return len(set(map(len, entries))) == 1 and len(entries[0]) > 1


def _is_block(entry: Any) -> bool:
    if isinstance(entry, tuple):  # one that holds anything but items, as (0.3, 1.2), is a label
        return all(isinstance(item, Integral) for item in entry)
    if isinstance(entry, list | set):
        return True
    return (
        hasattr(entry, "__len__")
        and isinstance(entry, Collection)
        and not isinstance(entry, str | bytes)
    )


def _from_blocks(result: Any, blocks: list[list[Any]], n: int) -> SetPartition:
    try:
        label = {item: j for j, block in enumerate(blocks) for item in block}
        start = 0 if 0 in label else 1
        labels = [label[item] for item in range(start, start + n)]
    except (KeyError, TypeError):
        labels = []
    if not labels or sum(map(len, blocks)) != n:
        _refuse(result, n, f"as blocks, it does not hold each of 0 to {n - 1}, or 1 to {n}, once")
    return as_partition(labels, n)


def _refuse(result: Any, n: int, cause: str) -> NoReturn:
    shown = " ".join(reprlib.repr(result).split())
    raise NotAPartition(
        f"The result {shown} is not a partition of {n} items: {cause}. "
        "Return only the labels, one for each item, or a list of blocks."
    )
