"""The user's own functions that a sampler may call, found without running it."""

import dis
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_LIBRARIES = sys.stdlib_module_names | {"numpy", "scipy", "sympy", "pytest", "_pytest"}
_MOST_OBJECTS = 2000  # a draw in code beyond these is detected, though not followed


def reachable(function: Any) -> list[FunctionType]:
    """List the functions behind a callable: through partials, closures, classes and globals."""
    seen: dict[int, Any] = {}
    queue = [function]
    for thing in queue:
        if id(thing) not in seen and len(seen) < _MOST_OBJECTS:
            seen[id(thing)] = thing
            queue.extend(_neighbours(thing))
    return [thing for thing in seen.values() if type(thing) is FunctionType and _is_users(thing)]


def _is_users(thing: Any) -> bool:
    module = str(thing.__module__)
    return module.partition(".")[0] not in _LIBRARIES and not module.startswith(__package__)


def _neighbours(thing: Any) -> Iterator[Any]:
    kind = type(thing)
    if issubclass(kind, partial):
        yield from (thing.func, *thing.args, *thing.keywords.values())
    elif kind is MethodType:
        yield from (thing.__func__, thing.__self__)
    elif kind is FunctionType:
        for cell in thing.__closure__ or ():
            with suppress(ValueError):  # the variable has no value yet
                yield cell.cell_contents
        if _is_users(thing):
            yield from thing.__defaults__ or ()
            names = dict.fromkeys(name for code in _codes(thing.__code__) for name in code.co_names)
            for name in names:
                yield (value := thing.__globals__.get(name, sys.modules.get(name)))
                if type(value) is ModuleType:
                    yield from map(vars(value).get, names)
    elif issubclass(kind, type):
        if _is_users(thing):
            yield from (*vars(thing).values(), *thing.__bases__)
    elif kind in (staticmethod, classmethod):
        yield thing.__func__
    elif _is_users(kind):
        yield from (kind, *getattr(thing, "__dict__", {}).values())


def _codes(code: CodeType) -> Iterator[CodeType]:
    """List a function's code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


@lru_cache(maxsize=1024)
def attributes_read(code: CodeType, variable: str) -> frozenset[str]:
    """Give every `name` for which the code says `variable.name`.

    >>> attributes_read((lambda rng: rng.random() + other.choice()).__code__, "rng")
    frozenset({'random'})
    """
    names = set()
    for inner in _codes(code):
        if variable in (*inner.co_varnames, *inner.co_freevars):
            for load, then in pairwise(dis.get_instructions(inner)):
                # From Python 3.13 one instruction may handle two variables.
                loaded = load.argval[-1:] if type(load.argval) is tuple else (load.argval,)
                if loaded == (variable,) and then.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                    names.add(then.argval)
    return frozenset(names)
