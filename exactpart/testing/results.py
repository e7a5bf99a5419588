"""A sampler's result, read as labels, as blocks or as block sizes.

The set partition {{1, 3}, {2}} may come as the labels [7, 2, 7] or {0: "a", 1: "b", 2: "a"}, as the
blocks [[0, 2], [1]] or {"a": {1, 3}, "b": {2}}, or, if only its shape matters, as the sizes [2, 1].
An array, a tensor or a DataFrame may stand wherever a list does.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping, Set
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NoReturn, TypeGuard

from ..combinatorics import SetPartition, Shape, shape_of
from ..errors import InputError, briefly
from .conclusions import NotAPartition

__tracebackhide__ = True

_PLAIN_LABELS = frozenset({int, str, bool})


def as_python(x: Any) -> Any:
    """Turn an array, a tensor or one of their scalars into lists and Python's own numbers."""
    return x.tolist() if hasattr(x, "tolist") else x


def is_collection(x: object) -> TypeGuard[Collection[object]]:
    """Say whether this has entries. An array of no dimensions only claims to."""
    return isinstance(x, Collection) and getattr(x, "ndim", 1) > 0


def as_partition(result: object, n: int, returns: str | None = None) -> SetPartition:
    """Read one label for each of n items, or blocks whose items count from 0 or from 1.

    A mapping may take items to labels, or labels to blocks. `returns` may say "labels" or "blocks".

    >>> as_partition([7.0, 2.0, 7.0], 3), as_partition([[2, 0], [], [1]], 3)
    ({{1, 3}, {2}}, {{1, 3}, {2}})
    """
    entries = result if type(result) is list else _entries(result, n, returns)
    if len(entries) == n and returns != "blocks" and _PLAIN_LABELS.issuperset(map(type, entries)):
        # The usual case, met in every run of a sampler, needs none of the checks in `from_labels`.
        first: dict[object, int] = {}
        labels = []
        for label in entries:
            if label not in first:
                first[label] = len(first)
            labels.append(first[label])
        return SetPartition.from_canonical_labels(tuple(labels))
    if returns is None and entries and all(map(_is_block, entries)):
        # n entries of one length are read as labels that are vectors. No list of blocks is lost:
        # n such blocks are singletons, and then the two readings agree.
        lengths = set(map(len, entries))
        are_labels = len(entries) == n and len(lengths) == 1 and lengths != {0}
        returns = "labels" if are_labels and _is_by_item(result, n) else "blocks"
    if returns == "blocks":
        return _from_blocks(result, entries, n)
    if len(entries) != n:
        hint = ' (for block sizes, pass returns="sizes")' if sizes_in(entries, n) else ""
        _refuse(result, n, f"it has {len(entries)} entries{hint}")
    try:
        return SetPartition.from_labels(list(map(_hashable, entries)))
    except InputError as error:
        raise NotAPartition(str(error)) from None


def sizes_in(result: object, n: int) -> Shape | None:
    """Give the shape, if the result is whole numbers that sum to n, or a mapping to such.

    >>> sizes_in({"a": 1, "b": 0, "c": 2.0}, 3), sizes_in([0, 1, 1], 3)
    ((2, 1), None)
    """
    sizes = as_python(result.values() if isinstance(result, Mapping) else result)
    if not isinstance(sizes, Collection) or isinstance(sizes, Set):
        return None
    if all(map(_is_count, sizes)) and sum(sizes) == n:
        return shape_of(int(x) for x in sizes if x)
    return None


def _is_count(x: Any) -> bool:
    is_number = isinstance(x, Real | Decimal) and not isinstance(x, bool)
    return is_number and x >= 0 and x % 1 == 0


def as_shape(result: object, n: int) -> Shape:
    """Read block sizes that sum to n."""
    if (shape := sizes_in(result, n)) is None:
        raise NotAPartition(f"The result {briefly(result)} is not block sizes that sum to {n}.")
    return shape


def _entries(result: object, n: int, returns: str | None) -> list[Any]:
    """List the labels or the blocks that a result holds, whichever they are."""
    if isinstance(result, SetPartition):
        return list(result.blocks if returns == "blocks" else result.labels)
    if isinstance(result, Mapping):
        if _is_by_item(result, n):
            return [result[item] for item in sorted(result)]
        if returns == "labels" or not all(map(_is_block, result.values())):
            _refuse(result, n, "its keys are not the items and its values are not blocks")
        return list(result.values())
    if isinstance(result, Set) and not all(map(_is_block, result)):
        _refuse(result, n, "a set of labels has no order")
    result = result.to_numpy() if hasattr(result, "to_numpy") else result  # as a DataFrame has
    entries = as_python(result)
    if not isinstance(entries, Iterable):
        _refuse(result, n, "it is not a sequence")
    return list(entries)


def _is_by_item(result: object, n: int) -> bool:
    """Say whether each entry belongs to an item: by its key, or else by its position."""
    if isinstance(result, Mapping):
        return set(result) in (set(range(n)), set(range(1, n + 1)))
    return not isinstance(result, Set)


def _hashable(label: object) -> Hashable:
    """A label may be a vector, such as a cluster's parameters. One of length 1 is its entry."""
    label = as_python(label)
    if isinstance(label, list):
        return _hashable(label[0]) if len(label) == 1 else tuple(map(_hashable, label))
    return frozenset(label) if isinstance(label, set) else label


def _is_block(entry: object) -> bool:
    if isinstance(entry, tuple):  # one that holds anything but items, as (0.3, 1.2), is a label
        return all(isinstance(item, Integral) for item in entry)
    return is_collection(entry) and not isinstance(entry, str | bytes)


def _from_blocks(result: object, blocks: list[Collection[object]], n: int) -> SetPartition:
    """Read blocks that hold each of 0, ..., n - 1, or each of 1, ..., n, exactly once."""
    try:
        label = {item: j for j, block in enumerate(blocks) for item in block}
        start = 0 if 0 in label else 1
        labels = [label[item] for item in range(start, start + n)]
    except (KeyError, TypeError):
        labels = []
    if not labels or sum(map(len, blocks)) != n:
        hint = ' (if each entry is a label, pass returns="labels")' if len(blocks) == n else ""
        cause = f"as blocks, it does not hold each of 0 to {n - 1}, or 1 to {n}, once{hint}"
        _refuse(result, n, cause)
    return as_partition(labels, n)


def _refuse(result: object, n: int, cause: str) -> NoReturn:
    raise NotAPartition(
        f"The result {briefly(result)} is not a partition of {n} items: {cause}. "
        "Return only the labels, one for each item, or a list of blocks."
    )
