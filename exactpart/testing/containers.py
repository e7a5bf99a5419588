"""Whether a user's function takes its labels or sizes as a list, a tuple or an array.

A container is a function, such as `tuple`, that makes the argument from a sequence. Unless an
annotation names one, they are tried in turn. A crash about types means that the code was written
for another, and any other crash is the code's own fault.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from numbers import Number
from typing import Any, TypeVar

import numpy as np

from .conclusions import (
    CRASHES,
    CannotFollow,
    Mismatch,
    NeverMoves,
    SamplerFailed,
    WrongGenerator,
    is_about_types,
    most_telling,
)
from .replay.calling import Function, signature_of

__tracebackhide__ = True

T = TypeVar("T")
Container = Function


class _WantsArray(TypeError):
    """The function compared the whole container with a number."""


class WatchedList(list[object]):
    """A list that objects to `labels == 2`: a plain one says False, and array code then runs on."""

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Number) and not isinstance(other, np.generic):
            raise _WantsArray("a list was compared with a number")
        return super().__eq__(other)

    __ne__ = object.__ne__  # which asks __eq__, as that of a list does not

    def copy(self) -> WatchedList:
        return WatchedList(self)

    def __getitem__(self, index: Any) -> Any:
        entry = super().__getitem__(index)
        return WatchedList(entry) if type(index) is slice else entry


WatchedList.__name__ = "list"  # as the user's error messages are to call it

_NAMES: dict[Container, str] = {WatchedList: "a list", tuple: "a tuple", np.array: "an array"}


def containers_for(function: Function, *usual: Container) -> list[Container]:
    """Give the usual containers, or only the one that the first parameter's annotation names."""
    with suppress(TypeError, ValueError, IndexError):
        annotation = str(signature_of(function)[0].annotation)
        if re.search("ndarray", annotation, re.I):
            return [np.array]
        if re.match(r"(<class '|typing\.)?list\b", annotation, re.I):
            return [WatchedList]
    return list(usual)


def with_first_accepted(containers: Sequence[Container], attempt: Callable[[Container], T]) -> T:
    """Try each container until the code takes one. Code that changes only a copy has not."""
    errors: dict[str, Exception] = {}
    wants_array = False
    for container in containers:
        if wants_array and container is not np.array:
            continue
        try:
            return attempt(container)
        except WrongGenerator:
            raise
        except (SamplerFailed, NeverMoves) as error:
            if not (is_about_types(error) or isinstance(error, NeverMoves)):
                raise
            wants_array = isinstance(error.__cause__, _WantsArray)
            errors = {} if wants_array else errors | {_NAMES.get(container, ""): error}
    raise most_telling(errors)


def with_each_accepted(
    containers: Sequence[Container], attempt: Callable[[Container], T]
) -> list[T]:
    """Give the results with the first container that the code takes, and with an array too.

    Code can run with both and do different things: `z[:]` copies a list, and is a view of an array.
    Code that crashes or stands still with an array is not in use with one.
    """
    results: dict[Container, T] = {}
    failures: dict[Container, Mismatch] = {}

    def record(container: Container) -> Container:
        try:
            results[container] = attempt(container)
        except NeverMoves:
            raise
        except Mismatch as failure:
            failures[container] = failure
        return container

    if with_first_accepted(containers, record) is not containers[-1]:
        with suppress(*CRASHES, NeverMoves):
            record(np.array)
    for container, failure in failures.items():
        if not results:
            raise failure
        raise CannotFollow(
            f"The kernel fails with {_NAMES[container]} and passes with "
            f"{_NAMES[next(iter(results))]}, and nothing shows which it is given: z[:] copies a "
            "list, and is a view of an array. Pass container=list or container=np.array."
        ) from failure
    return list(results.values())
