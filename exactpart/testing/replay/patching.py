"""Puts stand-ins in place of `random` and `numpy.random`, and detects other sources of chance.

Each library function is replaced by a switch, which calls the stand-in on a replaying thread
and the real function otherwise. So a switch that the sampler keeps does no harm afterwards.

A sampler may hold a library's function under a name of its own: in its globals, in a closure or as
a default. The memory is searched for all such bindings, and they are switched too. It is also
searched for generators: if the state of any has changed after a replay, the sampler drew from it
unseen, and the replay is refused.
"""

import gc
import math
import os
import pickle
import random
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial, wraps
from itertools import chain, compress
from operator import attrgetter
from random import Random
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy.random import BitGenerator, Generator, RandomState, bit_generator

from ..conclusions import CannotFollow
from .calling import Function, Seed
from .stand_ins import REFEREE_BITS, OwnRandom, methods_of
from .tree import ChoiceTree
from .uniform import Uniform

Place = tuple[object, str]  # a module or a class, and the name of one of its functions
Generators = dict[type, Any]  # a stand-in for each library

_GLOBALS_IN_USE = threading.RLock()
_GLOBAL_RANDOM, _GLOBAL_NUMPY = vars(random)["_inst"], vars(np.random.mtrand)["_rand"]
_NOT_USERS = sys.stdlib_module_names | {"exactpart", "numba", "numpy", "scipy", "sympy", "_pytest"}
_ADVICE = "which the replay does not control. Draw from the rng that is passed in."


@contextmanager
def global_generators_restored() -> Iterator[None]:
    """Have the global `random` and `numpy.random` alone, and leave them as they were found."""
    with _GLOBALS_IN_USE:
        stdlib, numpy = random.getstate(), np.random.get_state(legacy=False)
        try:
            yield
        finally:
            random.setstate(stdlib)
            np.random.set_state(numpy)


class _ThreadState(threading.local):
    stand_ins: dict[int, Any] | None = None  # by the id of the real thing


_thread = _ThreadState()


def _switch(real: Any) -> object:
    """Make what calls a stand-in on a replaying thread, and else the real function or class."""
    key = id(real)

    @wraps(real, updated=())
    def switch(*args: object, **kwargs: object) -> object:
        stand_ins = _thread.stand_ins
        return (real if stand_ins is None else stand_ins[key])(*args, **kwargs)

    if real is not RandomState:
        return switch

    class SwitchedClass(type):
        """RandomState must remain a class, for isinstance."""

        def __call__(cls, *args: object, **kwargs: object) -> object:
            return (switch if cls is switched else super().__call__)(*args, **kwargs)

        def __instancecheck__(cls, instance: object) -> bool:
            return type.__instancecheck__(real if cls is switched else cls, instance)

    switched = SwitchedClass("RandomState", (real,), {})
    return switched


class _ScipySwitch:
    """The attribute in which each distribution of scipy.stats keeps NumPy's global generator."""

    def __get__(self, distribution: object, owner: type) -> object:
        kept = vars(distribution)["_random_state"]
        return (_thread.stand_ins or {}).get(id(kept), kept)

    def __set__(self, distribution: object, generator: object) -> None:
        is_global = generator is (_thread.stand_ins or {}).get(id(_GLOBAL_NUMPY))
        vars(distribution)["_random_state"] = _GLOBAL_NUMPY if is_global else generator


_SCIPY_CLASSES = {
    "scipy.stats._distn_infrastructure": "rv_generic",
    "scipy.stats._multivariate": "multi_rv_generic",
}
_DRAWS = {
    **{(random, name): (Random, name) for name in methods_of(Random)},
    **{(np.random, name): (RandomState, name) for name in methods_of(RandomState)},
    **{(np.random, name): (RandomState, "random_sample") for name in ("ranf", "sample")},
}
_ENTROPY = [(os, "urandom"), (os, "getrandom"), (random, "_urandom")]
# Every NumPy generator makes a lock as it is built, under whatever name its class was imported.
_LOCKS = [(bit_generator, "Lock"), (bit_generator, "RLock")]
_MAKERS = [(np.random, "default_rng"), (np.random, "RandomState"), (Random, "seed")]
_PLACES: list[Place] = [*_DRAWS, *_ENTROPY, *_LOCKS, *_MAKERS, (math, "log"), (np, "searchsorted")]
_REAL: dict[Place, Any] = {(x, name): vars(x)[name] for x, name in _PLACES if name in vars(x)}
_SWITCHES = {id(real): _switch(real) for real in _REAL.values()}
_IMPORTABLE = {id(real) for place, real in _REAL.items() if place not in _LOCKS}


def _log(x: object, /, *base: float) -> object:
    """Keep the draw undecided in `math.log(u) < log_ratio`, the usual test of a proposal."""
    real = _REAL[math, "log"]
    if type(x) is not Uniform:
        return real(x, *base)
    if x < 0:
        return real(-1.0)  # which raises
    return x.log() / real(*base) if base else x.log()


def _searchsorted(a: object, v: object, *args: object, **kwargs: object) -> object:
    """Look for one draw at a time. NumPy would compare them, and each order is one more branch."""
    real = _REAL[np, "searchsorted"]
    if not (isinstance(v, np.ndarray) and v.dtype.hasobject):
        return real(a, v, *args, **kwargs)
    places = [real(a, v.flat[i : i + 1], *args, **kwargs) for i in range(v.size)]
    return np.array(places, np.intp).reshape(v.shape)[()]


def _replacements(tree: ChoiceTree, generators: Generators) -> dict[int, object]:
    """Say what each switch calls during one replay."""
    spent: dict[type, int] = {}

    def forbidden(cause: str, place: Place, /, *args: object, **kwargs: object) -> object:
        tree.note_refusal(f"The sampler {cause}, {_ADVICE}")
        return _REAL[place](*args, **kwargs)

    def seeding(library: type, fresh: Function, otherwise: Function) -> Function:
        """Let the run's own seed be used once. A second use would repeat the draws."""

        def call(*args: object, **kwargs: object) -> object:
            seed = next(iter((*args, *kwargs.values())), None)
            if not isinstance(seed, Seed) or spent.get(library) == seed:
                return otherwise(*args, **kwargs)
            spent[library] = seed
            return fresh()

        return call

    def seed_instance(instance: Random, /, *args: object, **kwargs: object) -> None:
        """Turn `Random(seed)` into a stand-in."""
        cause = "makes a generator of its own with Random(), or reseeds one"
        refuse = partial(forbidden, cause, (Random, "seed"), instance)
        adopt = partial(vars(instance).update, vars(generators[Random]))
        seeding(Random, adopt if type(instance) is Random else refuse, refuse)(*args, **kwargs)

    table: dict[Place, object] = {
        (math, "log"): _log,
        (np, "searchsorted"): _searchsorted,
        (Random, "seed"): seed_instance,
        **{place: vars(generators[library])[name] for place, (library, name) in _DRAWS.items()},
    }
    for places, cause in [
        (_ENTROPY, "reads the system's entropy (os.urandom, secrets, uuid4 or SystemRandom)"),
        (_LOCKS, "makes a generator of its own with default_rng(), Generator() or RandomState()"),
    ]:
        table.update({place: partial(forbidden, cause, place) for place in places})
    for module, library in (random, Random), (np.random, RandomState):
        table[module, "seed"] = seeding(library, lambda: None, generators[library].seed)
    for name, kind in ("default_rng", Generator), ("RandomState", RandomState):
        made = partial(generators.__getitem__, kind)
        table[np.random, name] = seeding(kind, made, _REAL[np.random, name])
    by_id = {id(real): table[place] for place, real in _REAL.items()}
    return by_id | {id(_GLOBAL_NUMPY): generators[RandomState]}


class Patcher:
    """Knows every generator in memory, and every function that may hold a library's by name."""

    def __init__(self) -> None:
        generators = (_subclasses(Random) - _subclasses(OwnRandom)) | _subclasses(BitGenerator)
        objects = gc.get_objects()
        objects += [_GLOBAL_RANDOM, _GLOBAL_NUMPY._bit_generator]  # in case they are frozen
        found = _of_types({FunctionType, *generators}, objects)
        self._generators = [x for x in _of_types(generators, found) if x is not REFEREE_BITS]
        functions = _of_types({FunctionType}, found)
        spaces = [vars(x) for x in list(sys.modules.values()) if type(x) is ModuleType]
        spaces += (homes := list(map(attrgetter("__globals__"), functions)))
        self._namespaces = {
            i: x for i, x in dict(zip(map(id, spaces), spaces)).items() if is_users(x)
        }
        users = compress(functions, map(self._namespaces.__contains__, map(id, homes)))
        self._bindings = list(self._find_bindings(list(users)))

    @contextmanager
    def patched(self, tree: ChoiceTree, generators: Generators) -> Iterator[None]:
        """Install the switches. A real generator that moves meanwhile is a refusal."""
        states = list(map(_state, self._generators))
        with ExitStack() as undo:
            undo.callback(setattr, _thread, "stand_ins", _thread.stand_ins)
            _thread.stand_ins = _replacements(tree, generators)
            for assign, real, switch in self._bindings:
                assign(switch)
                undo.callback(assign, real)
            for module, name in _SCIPY_CLASSES.items():
                kind = getattr(sys.modules.get(module), name, None)
                if kind and "_random_state" not in vars(kind):
                    kind._random_state = _ScipySwitch()
                    undo.callback(delattr, kind, "_random_state")
            try:
                yield
            finally:
                for generator, state in zip(self._generators, states):
                    if _state(generator) != state:
                        name = self._name(generator)
                        tree.refusal = CannotFollow(f"The sampler draws from {name}, {_ADVICE}")

    def _find_bindings(self, functions: list[Any]) -> Iterator[tuple[Function, object, object]]:
        """For each binding, give a function that assigns it, its value, and its switch."""
        for (owner, name), real in _REAL.items():
            yield partial(setattr, owner, name), vars(owner)[name], _SWITCHES[id(real)]
        keywords = filter(None, map(attrgetter("__kwdefaults__"), functions))
        for namespace in *self._namespaces.values(), *keywords:
            for name in list(compress(namespace, _are_importable(namespace.values()))):
                value = namespace[name]
                yield partial(namespace.__setitem__, name), value, _SWITCHES[id(value)]
        for cell in chain.from_iterable(filter(None, map(attrgetter("__closure__"), functions))):
            for value in gc.get_referents(cell):  # none, if the variable has no value yet
                if id(value) in _IMPORTABLE:
                    yield partial(setattr, cell, "cell_contents"), value, _SWITCHES[id(value)]
        for function in filter(attrgetter("__defaults__"), functions):
            if any(_are_importable(defaults := function.__defaults__)):
                switched = tuple(_SWITCHES[id(x)] if id(x) in _IMPORTABLE else x for x in defaults)
                yield partial(setattr, function, "__defaults__"), defaults, switched

    def _name(self, generator: object) -> str:
        """Say which generator this is, by its name in a user's module if it has one."""
        if generator is _GLOBAL_RANDOM or generator is _GLOBAL_NUMPY._bit_generator:
            module = "random" if generator is _GLOBAL_RANDOM else "numpy.random"
            return f"the global `{module}`, through something that was stored earlier"
        for namespace in self._namespaces.values():
            for name, value in namespace.items():
                wraps = issubclass(type(value), Generator | RandomState)
                if (value._bit_generator if wraps else value) is generator:
                    return f"a private generator, {name}"
        return "a private generator"


def is_users(namespace: dict[str, object]) -> bool:
    """Say whether these are the globals of a module that may hold part of a sampler."""
    return str(namespace.get("__name__")).partition(".")[0] not in _NOT_USERS


def _of_types(kinds: set[type], objects: list[object]) -> list[Any]:
    """Keep the objects of exactly these types. There may be millions, so the loop is in C."""
    return list(compress(objects, map(kinds.__contains__, map(type, objects))))


def _are_importable(values: Iterable[object]) -> Iterator[bool]:
    """Say of each value whether it is a function that has a switch."""
    return map(_IMPORTABLE.__contains__, map(id, values))


def _subclasses(kind: type) -> set[type]:
    return {kind}.union(*map(_subclasses, type.__subclasses__(kind)))


def _state(generator: Random | BitGenerator) -> object:
    """Give a generator's state, in a form that can be compared."""
    if isinstance(generator, Random):
        return super(Random, generator).getstate()  # a subclass may have no state to give
    return None if type(generator) is BitGenerator else pickle.dumps(generator.state)
