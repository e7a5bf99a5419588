"""A sampler's result, read as labels, as blocks or as block sizes."""

import reprlib
from collections.abc import Collection, Iterable, Mapping, Set
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NoReturn

from ..combinatorics import SetPartition, Shape, shape_of
from ..errors import InputError
from .conclusions import NotAPartition

__tracebackhide__ = True

_PLAIN_LABELS = frozenset({int, str, bool})


def as_partition(result: Any, n: int, returns: str | None = None) -> SetPartition:
    """Read one label for each of n items, or blocks whose items count from 0 or from 1.

    A mapping may take items to labels, or labels to blocks. `returns` may say "labels" or "blocks".

    >>> as_partition([7.0, 2.0, 7.0], 3), as_partition([[2, 0], [], [1]], 3)
    ({{1, 3}, {2}}, {{1, 3}, {2}})
    """
    entries = result if type(result) is list else _entries(result, n, returns)
    if len(entries) == n and returns != "blocks" and _PLAIN_LABELS.issuperset(map(type, entries)):
        # The usual case, met once a branch, needs none of the checks in `from_labels`.
        first: dict[Any, int] = {}
        labels = []
        for label in entries:
            if label not in first:
                first[label] = len(first)
            labels.append(first[label])
        return SetPartition.from_canonical_labels(tuple(labels))
    if returns is None and entries and all(map(_is_block, entries)):
        # n blocks of one length are singletons, and then the two readings agree.
        lengths = set(map(len, entries))
        are_labels = len(entries) == n and len(lengths) == 1 and lengths != {0}
        returns = "labels" if are_labels and not isinstance(result, Set) else "blocks"
    if returns == "blocks":
        return _from_blocks(result, entries, n)
    if len(entries) != n:
        hint = ' (for block sizes, pass returns="sizes")' * (sizes_in(entries, n) is not None)
        _refuse(result, n, f"it has {len(entries)} entries{hint}")
    try:
        return SetPartition.from_labels(list(map(_hashable, entries)))
    except InputError as error:
        raise NotAPartition(str(error)) from None


def sizes_in(result: Any, n: int) -> Shape | None:
    """Give the shape, if the result is whole numbers that sum to n, or a mapping to such.

    >>> sizes_in({"a": 1, "b": 0, "c": 2.0}, 3), sizes_in([0, 1, 1], 3)
    ((2, 1), None)
    """
    sizes = result.values() if isinstance(result, Mapping) else result
    sizes = sizes.tolist() if hasattr(sizes, "tolist") else sizes
    if not isinstance(sizes, Collection) or isinstance(sizes, Set):
        return None
    numbers: list[Any] = [
        x for x in sizes if not isinstance(x, bool) and isinstance(x, Real | Decimal)
    ]
    whole = len(numbers) == len(sizes) and all(x >= 0 and x % 1 == 0 for x in numbers)
    return shape_of(int(x) for x in sizes if x) if whole and sum(sizes) == n else None


def as_shape(result: Any, n: int) -> Shape:
    if (shape := sizes_in(result, n)) is None:
        raise NotAPartition(f"The result {_shown(result)} is not block sizes that sum to {n}.")
    return shape


def _entries(result: Any, n: int, returns: str | None) -> list[Any]:
    if isinstance(result, SetPartition):
        return list(result.blocks if returns == "blocks" else result.labels)
    if isinstance(result, Mapping):
        if returns != "labels" and all(map(_is_block, result.values())):
            return list(result.values())
        if set(result) not in (set(range(n)), set(range(1, n + 1))):
            _refuse(result, n, "its keys are not the items and its values are not blocks")
        return [result[item] for item in sorted(result)]
    if isinstance(result, Set) and not all(map(_is_block, result)):
        _refuse(result, n, "a set of labels has no order")
    result = result.to_numpy() if hasattr(result, "to_numpy") else result  # as a DataFrame has
    entries = result.tolist() if hasattr(result, "tolist") else result
    if not isinstance(entries, Iterable):
        _refuse(result, n, "it is not a sequence")
    return list(entries)


def _hashable(label: Any) -> Any:
    """A label may be a vector, as an atom or a draw of size 1 is."""
    label = label.tolist() if hasattr(label, "tolist") else label
    if isinstance(label, list):
        return _hashable(label[0]) if len(label) == 1 else tuple(map(_hashable, label))
    return frozenset(label) if isinstance(label, set) else label


def _is_block(entry: Any) -> bool:
    if isinstance(entry, tuple):  # one that holds anything but items, as (0.3, 1.2), is a label
        return all(isinstance(item, Integral) for item in entry)
    is_sized = hasattr(entry, "__len__") and getattr(entry, "ndim", 1) > 0
    return is_sized and isinstance(entry, Collection) and not isinstance(entry, str | bytes)


def _from_blocks(result: Any, blocks: list[Any], n: int) -> SetPartition:
    try:
        label = {item: j for j, block in enumerate(blocks) for item in block}
        start = 0 if 0 in label else 1
        labels = [label[item] for item in range(start, start + n)]
    except (KeyError, TypeError):
        labels = []
    if not labels or sum(map(len, blocks)) != n:
        hint = ' (if each entry is a label, pass returns="labels")' * (len(blocks) == n)
        cause = f"as blocks, it does not hold each of 0 to {n - 1}, or 1 to {n}, once{hint}"
        _refuse(result, n, cause)
    return as_partition(labels, n)


def _shown(result: Any) -> str:
    return " ".join(reprlib.repr(result).split())


def _refuse(result: Any, n: int, cause: str) -> NoReturn:
    raise NotAPartition(
        f"The result {_shown(result)} is not a partition of {n} items: {cause}. "
        "Return only the labels, one for each item, or a list of blocks."
    )
