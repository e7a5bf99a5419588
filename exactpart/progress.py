"""Long loops say how far they are. Nothing comes of it unless the command line is listening."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")

listeners: list[Callable[[str, int, int], None]] = []

_REPORTS = 200  # in one loop


def report(text: str, done: int = 0, total: int = 0) -> None:
    """Say what is being done, and how much of it is. A total of 0 is not known."""
    for listener in listeners:
        listener(text, done, total)


def tracked(items: Iterable[T], text: str, total: int) -> Iterable[T]:
    """Go through `total` items, with a report now and then.

    >>> list(tracked("abc", "Spelling", 3))
    ['a', 'b', 'c']
    """

    def batches(rest: Iterator[T]) -> Iterator[Iterable[T]]:
        for done in range(0, total, stride := 1 + total // _REPORTS):
            report(text, done, total)
            yield islice(rest, stride)
        report("")
        yield rest

    return chain.from_iterable(batches(iter(items))) if listeners else items
