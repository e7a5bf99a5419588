"""Puts stand-ins in place of `random` and `numpy.random`, and stops other sources of chance.

Each library function is replaced by a switch, which calls the stand-in on a replaying thread
and the real function otherwise. So a switch that the sampler keeps does no harm afterwards.
"""

import math
import os
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial, wraps
from random import Random
from types import FunctionType
from typing import Any

import numpy as np
from numpy.random import RandomState, bit_generator, default_rng

from .generators import METHODS, Generators, Library, Seed
from .uniform import Uniform
from .watchdog import importing

GLOBALS_IN_USE = threading.RLock()
_ALIASES = {"ranf": "random_sample", "sample": "random_sample"}
_PRIVATE = (
    "The sampler makes a generator of its own with {}, which the replay does not control. "
    "Draw from the rng that is passed in."
)
_ENTROPY = (
    "The sampler reads the system's entropy (os.urandom, secrets, uuid4 or SystemRandom), "
    "a generator that the replay does not control."
)


class _Thread(threading.local):
    stand_ins: dict[int, Callable[..., Any]] | None = None  # by the id of the real function


_thread = _Thread()


def _switch(real: Any) -> Any:
    key = id(real)

    @wraps(real, updated=())
    def switch(*args: Any, **kwargs: Any) -> Any:
        stand_ins = _thread.stand_ins
        return (real if stand_ins is None else stand_ins[key])(*args, **kwargs)

    if real is not RandomState:
        return switch

    class SwitchedClass(type):
        """RandomState must remain a class, for isinstance."""

        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            return (switch if cls is switched else super().__call__)(*args, **kwargs)

        def __instancecheck__(cls, instance: Any) -> bool:
            return type.__instancecheck__(real if cls is switched else cls, instance)

    switched = SwitchedClass("RandomState", (real,), {})
    return switched


_DRAWS = [
    *((random, name, Library.STDLIB) for name in METHODS[Library.STDLIB]),
    *((np.random, name, Library.LEGACY) for name in (*METHODS[Library.LEGACY], *_ALIASES)),
]
_ENTROPY_SOURCES = [(os, "urandom"), (os, "getrandom"), (random, "_urandom")]
# Every NumPy generator makes a lock as it is built, under whatever name its class was imported.
_LOCKS = [(bit_generator, "Lock"), (bit_generator, "RLock")]
_MAKERS = [(np.random, "default_rng"), (np.random, "RandomState"), (Random, "seed")]
_READERS = [(math, "log"), (np, "searchsorted")]
_PLACES: list[Any] = [*_DRAWS, *_ENTROPY_SOURCES, *_LOCKS, *_MAKERS, *_READERS]
_REAL: dict[tuple[Any, str], Any] = {
    (owner, name): getattr(owner, name) for owner, name, *_ in _PLACES if hasattr(owner, name)
}
_SWITCHES = {id(real): _switch(real) for real in _REAL.values()}


def _log(x: Any, /, *base: Any) -> Any:
    """Keep the draw undecided in `math.log(u) < log_ratio`, the usual test of a proposal."""
    real = _REAL[math, "log"]
    if type(x) is not Uniform:
        return real(x, *base)
    if x < 0:
        return real(-1.0)  # which raises
    return x.log() / real(*base) if base else x.log()


def _searchsorted(a: Any, v: Any, *args: Any, **kwargs: Any) -> Any:
    """Look for one draw at a time. NumPy would compare them, and each order is one more branch."""
    real = _REAL[np, "searchsorted"]
    if not (isinstance(v, np.ndarray) and v.dtype.hasobject):
        return real(a, v, *args, **kwargs)
    places = [real(a, v.flat[i : i + 1], *args, **kwargs) for i in range(v.size)]
    return np.array(places, np.intp).reshape(v.shape)[()]


class Tracer:
    """What the switches do during one replay."""

    def __init__(self, generators: Generators) -> None:
        self._generators = generators
        self._seeded: dict[Library, int] = {}
        self.missed_a_generator = False  # an import made one, too late for it to be watched
        table: dict[tuple[Any, str], Callable[..., Any]] = {
            (owner, name): getattr(generators.of[library], name, None)
            or getattr(generators.of[library], _ALIASES[name])
            for owner, name, library in _DRAWS
        }
        for place in _ENTROPY_SOURCES:
            table[place] = partial(self._forbid, _ENTROPY, _REAL.get(place))
        for place in _LOCKS:
            cause = _PRIVATE.format("default_rng(), Generator() or RandomState()")
            table[place] = partial(self._forbid, cause, _REAL.get(place))
        table[math, "log"], table[np, "searchsorted"] = _log, _searchsorted
        table[random, "seed"] = partial(self._seed, Library.STDLIB)
        table[np.random, "seed"] = partial(self._seed, Library.LEGACY)
        table[np.random, "default_rng"] = partial(self._make, Library.GENERATOR, default_rng)
        table[np.random, "RandomState"] = partial(self._make, Library.LEGACY, RandomState)
        table[Random, "seed"] = lambda instance, *args, **kwargs: self._adopt(
            instance, args, kwargs
        )
        self._stand_ins = {id(real): table[place] for place, real in _REAL.items()}

    def _forbid(self, cause: str, real: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not importing():
            self._generators.refuse(cause)
        self.missed_a_generator = True
        return real(*args, **kwargs)

    def _is_fresh_seed(self, library: Library, args: Any, kwargs: Any) -> bool:
        """Say whether the call spends the run's own seed. A second use would repeat the draws."""
        seed = next(iter((*args, *kwargs.values())), None)
        if not isinstance(seed, Seed) or self._seeded.get(library) == seed:
            return False
        self._seeded[library] = seed
        return True

    def _seed(self, library: Library, /, *args: Any, **kwargs: Any) -> None:
        if not self._is_fresh_seed(library, args, kwargs):
            self._generators.of[library].seed()

    def _make(self, library: Library, real: Any, /, *args: Any, **kwargs: Any) -> Any:
        if self._is_fresh_seed(library, args, kwargs):
            return self._generators.of[library]
        return real(*args, **kwargs)  # a Generator is given back, and a new one needs a lock

    def _adopt(self, instance: Random, args: Any, kwargs: Any) -> None:
        """Turn `Random(seed)` into a stand-in."""
        if self._is_fresh_seed(Library.STDLIB, args, kwargs) and type(instance) is Random:
            vars(instance).update(vars(self._generators.of[Library.STDLIB]))
        else:
            cause = _PRIVATE.format("Random(), or reseeds one")
            self._forbid(cause, _REAL[Random, "seed"], instance, *args, **kwargs)

    @contextmanager
    def tracing(self, functions: list[FunctionType]) -> Iterator[None]:
        """Install the switches, also where these functions hold a real one by another name."""
        places: list[tuple[Callable[[Any], None], Any, Any]] = [
            (partial(setattr, owner, name), getattr(owner, name), _SWITCHES[id(real)])
            for (owner, name), real in _REAL.items()
        ]
        places += _early_bindings(functions)
        outer = _thread.stand_ins
        try:
            _thread.stand_ins = self._stand_ins
            for assign, _, switch in places:
                assign(switch)
            yield
        finally:
            _thread.stand_ins = outer
            for assign, before, _ in places:
                assign(before)


# A sampler's own locks are no concern of the replay.
_REBOUND = {id(real) for place, real in _REAL.items() if place not in _LOCKS}


def _early_bindings(functions: list[FunctionType]) -> Iterator[tuple[Any, Any, Any]]:
    """Find `from random import choices` and the like: in globals, closures and defaults."""
    namespaces = [space for f in functions for space in (f.__globals__, f.__kwdefaults__ or {})]
    for namespace in {id(space): space for space in namespaces}.values():
        for name, value in list(namespace.items()):
            if id(value) in _REBOUND:
                yield partial(namespace.__setitem__, name), value, _SWITCHES[id(value)]
    for function in functions:
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # the variable has no value yet
                if id(value := cell.cell_contents) in _REBOUND:
                    yield partial(setattr, cell, "cell_contents"), value, _SWITCHES[id(value)]
        defaults = function.__defaults__ or ()
        if _REBOUND.intersection(map(id, defaults)):
            switched = tuple(_SWITCHES[id(x)] if id(x) in _REBOUND else x for x in defaults)
            yield partial(setattr, function, "__defaults__"), defaults, switched
