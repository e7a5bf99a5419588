"""Set partitions of {1, ..., n}.

Items count from 1. Blocks are in order of appearance, and an item's label is the position of its
block, from 0. So each label is at most one more than all before it: the labels are canonical.
"""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from functools import cache, total_ordering
from typing import Any

from ..errors import InputError, LimitError, whole_number
from .sizes import Composition, Shape, multiplicities, shape_of

_TAIL_ITEMS = 4  # the last items of a listing, whose labels come from a table
_MAX_ITEMS = 100_000_000
_new = object.__new__


@total_ordering
class SetPartition:
    """An immutable partition of {1, ..., n} into blocks, ordered by n and then by labels.

    >>> partition = SetPartition([{2}, {1, 3}, {4}])
    >>> partition
    {{1, 3}, {2}, {4}}
    >>> partition.labels, partition.sizes, partition.multiplicities
    ((0, 1, 0, 2), (2, 1, 1), {1: 2, 2: 1})
    >>> len(partition), list(partition)
    (3, [(1, 3), (2,), (4,)])
    """

    __slots__ = ("_labels",)
    _labels: tuple[int, ...]

    def __init__(self, blocks: Iterable[Iterable[int]]) -> None:
        labels: dict[int, int] = {}
        for label, block in enumerate(_listed("blocks", blocks)):
            for entry in _listed("block", block):
                item = whole_number("item", entry)
                if item in labels:
                    raise InputError(f"Item {item} appears twice among the blocks.")
                labels[item] = label
        items = range(1, len(labels) + 1)
        for item in items:
            if item not in labels:
                raise InputError(
                    f"Item {item} is in no block: the blocks must cover 1 to {max(labels)}."
                )
        self._labels = _canonical([labels[item] for item in items])

    @classmethod
    def from_blocks(cls, blocks: Iterable[Iterable[int]]) -> SetPartition:
        """Take blocks that cover 1, ..., n without overlap, in any order.

        >>> SetPartition.from_blocks([[3], [2, 1]])
        {{1, 2}, {3}}
        """
        return SetPartition(blocks)

    @classmethod
    def from_labels(cls, labels: Iterable[Hashable]) -> SetPartition:
        """Put items in one block when their labels are equal.

        >>> SetPartition.from_labels(["red", "blue", "red"])
        {{1, 3}, {2}}
        """
        if isinstance(labels, Set | Mapping | SetPartition):
            raise InputError(
                f"labels must be a sequence, one for each item, not a {type(labels).__name__}."
            )
        return cls.from_canonical_labels(_canonical(_listed("labels", labels)))

    @staticmethod
    def from_canonical_labels(labels: tuple[int, ...]) -> SetPartition:
        """Wrap a tuple of ints that is known to be canonical. Nothing is checked."""
        partition = _new(SetPartition)
        partition._labels = labels
        return partition

    @property
    def labels(self) -> tuple[int, ...]:
        """The position of each item's block, from 0."""
        return self._labels

    @property
    def n(self) -> int:
        """The number of items."""
        return len(self._labels)

    @property
    def k(self) -> int:
        """The number of blocks."""
        return max(self._labels) + 1

    @property
    def blocks(self) -> tuple[tuple[int, ...], ...]:
        """The blocks in order of appearance, each in increasing order."""
        blocks: list[list[int]] = [[] for _ in range(self.k)]
        for item, label in enumerate(self._labels, 1):
            blocks[label].append(item)
        return tuple(map(tuple, blocks))

    @property
    def sizes(self) -> Composition:
        """The block sizes in order of appearance."""
        return tuple(Counter(self._labels).values())

    @property
    def shape(self) -> Shape:
        """The block sizes, largest first."""
        return shape_of(self.sizes)

    @property
    def multiplicities(self) -> dict[int, int]:
        """The number of blocks of each size that occurs, smallest size first."""
        return multiplicities(self.sizes)

    def restrict(self, m: int) -> SetPartition:
        """Keep the items 1, ..., m.

        >>> SetPartition([[1, 3], [2], [4]]).restrict(3)
        {{1, 3}, {2}}
        """
        m = whole_number("m", m)
        if m > self.n:
            raise InputError(f"m={m} is more than the partition's {self.n} items.")
        return self.from_canonical_labels(self._labels[:m])

    def permute(self, permutation: Iterable[int] | Mapping[int, int]) -> SetPartition:
        """Rename item i as π(i), given (π(1), ..., π(n)) or a mapping of the items that move.

        >>> SetPartition([[1, 2], [3]]).permute([2, 3, 1])
        {{1}, {2, 3}}
        >>> SetPartition([[1, 2], [3]]).permute({2: 3, 3: 2})
        {{1, 3}, {2}}
        """
        items = range(1, self.n + 1)
        if isinstance(permutation, Mapping):
            images = list(({item: item for item in items} | dict(permutation)).values())
        else:
            images = _listed("permutation", permutation)
        if isinstance(permutation, Set) or not _rearranges(images, items):
            raise InputError(
                f"permutation={reprlib.repr(permutation)} must rearrange the items 1 to {self.n}."
            )
        moved = dict(zip(images, self._labels))
        return self.from_labels([moved[item] for item in items])

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return iter(self.blocks)

    def __len__(self) -> int:
        return self.k

    def __hash__(self) -> int:
        return hash(self._labels)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SetPartition):
            return NotImplemented
        return self._labels == other._labels

    def __lt__(self, other: SetPartition) -> bool:
        if not isinstance(other, SetPartition):
            return NotImplemented
        return (self.n, self._labels) < (other.n, other._labels)

    def __reduce__(self) -> tuple[object, ...]:
        return self.from_canonical_labels, (self._labels,)

    def __repr__(self) -> str:
        return "{{" + "}, {".join([", ".join(map(str, block)) for block in self.blocks]) + "}}"


def _listed(name: str, values: object) -> list[Any]:
    """Give a collection that is not empty as a list, of Python's own values if it is an array."""
    if hasattr(values, "tolist"):
        values = values.tolist()
    if not isinstance(values, Iterable):
        raise InputError(f"{name}={reprlib.repr(values)} must be a collection, such as a list.")
    if not (listed := list(values)):
        raise InputError(f"{name}={values!r} must not be empty.")
    return listed


def _rearranges(images: list[int], items: range) -> bool:
    """Say whether the images are the items, each once."""
    try:
        return len(images) == len(items) and {*images} == {*items}
    except TypeError:  # an image has no hash
        return False


def _canonical(labels: list[Hashable]) -> tuple[int, ...]:
    """Number the distinct labels in order of appearance."""
    try:
        position = {label: j for j, label in enumerate(dict.fromkeys(labels))}
    except TypeError as error:
        raise InputError(f"Each item needs one hashable label ({error}).") from None
    if any(label != label for label in position):
        raise InputError("A label is NaN, which equals nothing: its item has no block.")
    return tuple(map(position.__getitem__, labels))


def set_partitions(n: int) -> Iterator[SetPartition]:
    """List the Bell(n) set partitions of n items lazily, in increasing order.

    >>> list(set_partitions(3))
    [{{1, 2, 3}}, {{1, 2}, {3}}, {{1, 3}, {2}}, {{1}, {2, 3}}, {{1}, {2}, {3}}]
    """
    if (n := whole_number("n", n)) > _MAX_ITEMS:
        raise LimitError(f"n is past the limit of {_MAX_ITEMS:,} items for a listing.")
    return _set_partitions(n)


def _set_partitions(n: int) -> Iterator[SetPartition]:
    """Follow each labelling of the first items with a table of labels for the last few."""
    length = min(_TAIL_ITEMS, n - 1)
    for head in _labellings(n - length):
        for tail in _tails(max(head) + 1, length):
            partition = _new(SetPartition)  # from_canonical_labels, without the cost of a call
            partition._labels = head + tail
            yield partition


def _labellings(n: int) -> Iterator[tuple[int, ...]]:
    """List the canonical labels of n items, by moving on the last item that opens no block."""
    labels = [0] * n
    while True:
        yield tuple(labels)
        i = n - 1
        while i > 0 and labels[i] > max(labels[:i]):
            i -= 1
        if i == 0:
            return
        labels[i:] = [labels[i] + 1] + [0] * (n - i - 1)


@cache
def _tails(k: int, length: int) -> tuple[tuple[int, ...], ...]:
    """Give every way to label `length` more items once k blocks are open."""
    if length == 0:
        return ((),)
    return tuple((j, *rest) for j in range(k + 1) for rest in _tails(max(k, j + 1), length - 1))
