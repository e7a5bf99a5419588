"""Which library's generator the code under test was written for.

Each is tried, and code that crashes with one cannot be in use with that one. A few calls work with
both `random` and NumPy but mean different things: `randint(a, b)` includes b only in `random`, and
NumPy's `choice` turns a list into an array. Code that makes such a call is judged with both.

If the two verdicts differ, the library that the code's own module has in sight is taken to be
meant. If that does not settle it, the kit refuses to guess, and raises AmbiguousRandint.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from random import Random
from types import ModuleType
from typing import TypeVar

from numpy.random import Generator, RandomState

from ..errors import whole_number
from .conclusions import (
    CRASHES,
    AmbiguousRandint,
    Mismatch,
    Passed,
    SamplerFailed,
    is_about_types,
    most_telling,
)
from .replay.branches import MAX_BRANCHES
from .replay.calling import LIBRARIES, Convention, Function
from .replay.patching import Patcher
from .replay.program import Callers, Program, libraries_for

__tracebackhide__ = True

T = TypeVar("T")

_METHODS = "exact", "partial", "statistical"  # from the strongest


def with_each_library(
    functions: list[Function],
    judge: Callable[[Program], T],
    seed: int,
    max_branches: int = MAX_BRANCHES,
) -> tuple[list[T], tuple[str, ...]]:
    """Give the results with the one or two libraries that may be meant, and notes on the choice."""
    conventions = list(map(Convention, functions))
    options = whole_number("seed", seed, least=0), whole_number("max_branches", max_branches)
    patcher = cache(Patcher)  # it takes a search of the whole memory
    programs = {x: Program(conventions, x, patcher, *options) for x in libraries_for(conventions)}
    first = next(iter(programs.values()))
    results: dict[type, T | Mismatch] = {}
    crashes: dict[type, Exception] = {}
    for library, program in programs.items():
        try:
            results[library] = judge(program)
        except Mismatch as error:
            results[library] = error
        except CRASHES as crash:
            crashes[library] = crash
            if isinstance(crash, SamplerFailed):
                continue
        # NumPy's two classes agree on the methods that they share.
        if first.callers is None or (library is not Random and library in results):
            break
    if not results:
        order = sorted(crashes, key=lambda library: library is not Generator)
        raise most_telling({f"a {LIBRARIES[library]}": crashes[library] for library in order})

    # A crash that is not about types may be a fault of code that is meant for that library.
    faults = {library: crash for library, crash in crashes.items() if not is_about_types(crash)}
    in_sight = _libraries_in_sight(first.callers or [])
    meant = [library for library in results if library in in_sight]
    if meant and len(results) > 1:
        results, why = {meant[0]: results[meant[0]]}, "its module has no other library in sight"
    else:
        why = f"it fails with {LIBRARIES[next(iter(faults))]}" if faults else ""
    failures = {library: x for library, x in results.items() if isinstance(x, Mismatch)}
    passes = [x for x in results.values() if not isinstance(x, Mismatch)]
    if not passes:
        library, failure = next(iter(failures.items()))
        if len(failures) > 1:
            failure.add_note(f"This is with {LIBRARIES[library]}, and the other library fails too.")
        raise failure
    # A crash with the library in sight may be the very fault, such as a randint that is one out.
    suspects = {library: faults[library] for library in faults if library in in_sight and not meant}
    for library, cause in (failures | suspects).items():
        raise ambiguity(f"It fails with {LIBRARIES[library]} only") from cause
    if len(results) > 1:
        return passes, ("This holds for both libraries, `random` and NumPy.",)
    note = f"rng was read as in {LIBRARIES[next(iter(results))]}, since {why}."
    return passes, (note,) if why else ()


def weakest(passes: list[Passed], notes: tuple[str, ...] = ()) -> Passed:
    """Give what all of these passes show."""
    passed = max(
        passes, key=lambda x: (_METHODS.index(x.method), x.largest_error or 0, x.tolerance or 0)
    )
    if any(x.irreducible != passed.irreducible for x in passes):
        passed = replace(passed, irreducible=None)
    return replace(passed, notes=(*passed.notes, *notes))


def ambiguity(effect: str) -> AmbiguousRandint:
    """Give the refusal of code on which the choice of a library has this effect."""
    return AmbiguousRandint(
        f"{effect}, and nothing shows which library is meant: randint(a, b) includes b in `random` "
        "and excludes it in NumPy, whose choice also turns a list into an array. Annotate rng as "
        "random.Random, np.random.Generator or np.random.RandomState."
    )


def _libraries_in_sight(callers: Callers) -> set[type]:
    """Give the classes that the callers of an ambiguous method name, or else that they import.

    NumPy's being imported shows nothing, as it may be there only for its arrays.
    """
    names = {name for code, _ in callers for name in code.co_names}
    names |= {"Generator"} if "default_rng" in names else set()
    if len(named := {library for library in LIBRARIES if library.__name__ in names}) == 1:
        return named
    things = [x for _, namespace in callers for x in namespace.values()]
    held = {kind for kind in LIBRARIES for x in things if x is kind or issubclass(type(x), kind)}
    packages = {
        str(x.__name__ if type(x) is ModuleType else getattr(x, "__module__", "")).split(".")[0]
        for x in things
        if type(x) is ModuleType or callable(x)
    }
    if "random" in packages or Random in held:
        return set() if packages & {"numpy", "scipy"} or held - {Random} else {Random}
    return held & {Generator, RandomState}
