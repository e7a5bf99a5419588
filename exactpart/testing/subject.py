"""A sampler or a kernel under test, and which library's `randint` it was written for.

`rng.randint(a, b)` includes b in `random` and excludes it in NumPy. Where the code's own text does
not say which is meant, it is run with a real generator of each kind. Code that crashes with one
cannot be in use with that one.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from .conclusions import Passed
from .containers import is_about_types
from .replay import (
    AmbiguousRandint,
    NeverReturns,
    NotAPartition,
    Replayed,
    SamplerFailed,
    replay_each,
    run_for_real,
)
from .replay.generators import Library
from .replay.reach import reachable

__tracebackhide__ = True

T = TypeVar("T")
Make = Callable[[], Any]
Read = Callable[[Any], Any]

_CRASHES = SamplerFailed, NotAPartition, NeverReturns
_TRIAL_RUNS = 500
_NAMES = {Library.STDLIB: "random.Random", Library.LEGACY: "numpy.random.RandomState"}


@contextmanager
def located(place: Callable[[], str]) -> Iterator[None]:
    """Put the case before the message of a crash."""
    try:
        yield
    except _CRASHES as error:
        error.args = (f"{place()}: {error}",)
        raise


def either_way(judge: Callable[[Library | None], Passed]) -> Passed:
    """Judge the code. If its `randint` has two readings, give only a verdict that both share."""
    try:
        return judge(None)
    except AmbiguousRandint as error:
        ambiguity = error
    passes, failures = [], []
    for library, name in _NAMES.items():
        try:
            passes.append(judge(library))
        except AssertionError as error:
            failures.append((name, error))
    if failures:
        name, failure = failures[0]
        if passes:
            raise AmbiguousRandint(f"{ambiguity} It fails with {name} only.") from failure
        failure.add_note(f"This is with {name}. It fails with the other library's randint too.")
        raise failure
    weaker = min(passes, key=lambda passed: passed.exact)
    if passes[0].irreducible != passes[1].irreducible:
        weaker = replace(weaker, irreducible=None)
    return replace(weaker, notes=(*weaker.notes, f"This holds for both libraries. {ambiguity}"))


class Subject:
    """A function, with the case on which to try the two readings of `randint`."""

    def __init__(
        self, function: Callable[..., Any], make: Make, read: Read, library: Library | None = None
    ) -> None:
        self._function, self._trial = function, (make, read)
        self._library = library
        self._census: list[Any] = []
        self.notes: tuple[str, ...] = ()

    def replay(self, makes: Sequence[Make], read: Read, **options: Any) -> list[Replayed[Any]]:
        return self._settled(
            partial(replay_each, self._function, makes, read, census=self._census, **options)
        )

    def run(self, make: Make, read: Read, runs: int, seed: int) -> Counter[Any]:
        self._census.clear()  # a real run may make a generator, and keep it
        return self._settled(
            partial(run_for_real, self._function, make, read, runs=runs, seed=seed)
        )

    def _settled(self, attempt: Callable[..., T]) -> T:
        try:
            return attempt(library=self._library)
        except AmbiguousRandint as error:
            ambiguity = error
        self._library, reason = self._only_reading(ambiguity)
        self.notes = (f"rng.randint was read as in {_NAMES[self._library]}, since {reason}.",)
        return attempt(library=self._library)

    def _only_reading(self, ambiguity: AmbiguousRandint) -> tuple[Library, str]:
        self._census.clear()
        crashes: dict[Library, Exception] = {}
        for library in _NAMES:
            try:
                run_for_real(self._function, *self._trial, runs=_TRIAL_RUNS, library=library)
            except _CRASHES as error:
                crashes[library] = error
        working = [library for library in _NAMES if library not in crashes]
        if not working:
            causes = [error.__cause__ for error in crashes.values()]
            raise SamplerFailed(
                "\n".join(f"With {_NAMES[library]}: {error}" for library, error in crashes.items())
            ) from max(causes, key=is_about_types)
        imported = _only_library_in_sight(self._function)
        if imported in working:
            return imported, "its module has no other library in sight"
        if imported is None and len(working) == 1:
            return working[0], "the code fails with the other library"
        raise ambiguity


def _only_library_in_sight(function: Callable[..., Any]) -> Library | None:
    """Look at the globals. NumPy alone shows nothing, as it may be there only for its arrays."""
    things = [x for f in reachable(function) for x in f.__globals__.values()]

    def has(kind: type) -> bool:
        return any(x is kind or isinstance(x, kind) for x in things)

    origins = {
        str(x.__name__ if type(x) is ModuleType else getattr(x, "__module__", "")).split(".")[0]
        for x in things
        if type(x) is ModuleType or callable(x)
    }
    if "random" in origins or has(random.Random):
        uses_numpy = origins & {"numpy", "scipy"} or has(np.random.RandomState)
        return None if uses_numpy else Library.STDLIB
    return Library.LEGACY if has(np.random.RandomState) else None
