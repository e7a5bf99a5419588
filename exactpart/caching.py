"""A cache that lives as long as the object that it is about.

`functools.cache` would keep every model alive for ever, and would hash its formulas at each call.
Here the results are stored on the first argument, which is usually a candidate, and go with it.
They are never pickled, and `dataclasses.replace` starts afresh.

A cache saves time and does nothing else: no code asks whether something is in one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Generic, TypeVar, TypeVarTuple

Owner = TypeVar("Owner")
Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

_MOST_ITEMS = 1 << 22  # in the shapes of one table: room for every shape of up to 36 items
_is_listing = ContextVar("is_listing", default=False)


def cached(
    function: Callable[[Owner, *Arguments], Result],
) -> Callable[[Owner, *Arguments], Result]:
    """Compute a method, or a function, once for each first argument and value of the others.

    >>> class Row:
    ...     @cached
    ...     def entries(self, n):
    ...         return [0] * n
    >>> row = Row()
    >>> row.entries(3) is row.entries(3), row.entries(3) is Row().entries(3)
    (True, False)
    """
    name = f"{function.__module__}.{function.__qualname__}"

    @wraps(function)
    def look_up(owner: Owner, /, *arguments: *Arguments) -> Result:
        results: dict[tuple[*Arguments], Result] | None = owner.__dict__.get(name)
        if results is None:
            results = owner.__dict__[name] = {}
        if arguments not in results:
            results[arguments] = function(owner, *arguments)
        return results[arguments]

    return look_up


class ByShape(Generic[Result]):
    """The results of a recurrence over shapes, which are kept between questions, within a bound."""

    def __init__(self) -> None:
        self._table: dict[tuple[int, ...], Result] = {}

    def table(self, n: int) -> dict[tuple[int, ...], Result]:
        """Give the table for a question about n items. A full one is replaced by an empty one.

        An exact result for n items takes space in proportion to n, so fewer of those are kept.
        """
        if len(self._table) * n > _MOST_ITEMS and not _is_listing.get():
            self._table = {}
        return self._table


@contextmanager
def listing_shapes() -> Iterator[None]:
    """Lift that bound while all the shapes of n are listed: a recurrence needs each smaller one."""
    before = _is_listing.set(True)
    try:
        yield
    finally:
        _is_listing.reset(before)
