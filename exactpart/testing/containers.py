"""Whether a user's function takes its labels or sizes as a list, a tuple or an array."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from numbers import Number
from typing import Any, TypeVar

import numpy as np

from .conclusions import NeverMoves, SamplerFailed, WrongGenerator, is_about_types, most_telling
from .replay.calling import signature_of

__tracebackhide__ = True

T = TypeVar("T")
Container = Callable[[Sequence[Any]], Any]


class _WantsArray(TypeError):
    """The function compared the whole container with a number."""


class WatchedList(list[Any]):
    """A list that objects to `labels == 2`: a plain one says False, and array code then runs on."""

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Number) and not isinstance(other, np.generic):
            raise _WantsArray("a list was compared with a number")
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else not equal

    def copy(self) -> WatchedList:
        return WatchedList(self)

    def __getitem__(self, index: Any) -> Any:
        entry = super().__getitem__(index)
        return WatchedList(entry) if type(index) is slice else entry


WatchedList.__name__ = "list"  # as the user's error messages are to call it

_NAMES: dict[Container, str] = {WatchedList: "a list", tuple: "a tuple", np.array: "an array"}


def containers_for(function: Callable[..., Any], *usual: Container) -> list[Container]:
    """Give the usual containers, or only an array if the first parameter is annotated as one."""
    with suppress(TypeError, ValueError, IndexError):
        if re.search("ndarray", str(signature_of(function)[0].annotation), re.I):
            return [np.array]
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
