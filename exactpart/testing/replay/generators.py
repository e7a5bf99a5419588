"""The object that a sampler is handed as its generator, whichever library it was written for."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from random import Random
from typing import Any, NoReturn

import numpy as np
from numpy.random import PCG64, Generator, RandomState

from .draws import Draws
from .numpy_draws import GeneratorDraws, LegacyDraws
from .refusals import AmbiguousRandint
from .stdlib_draws import StdlibDraws
from .tree import Walk


def _methods(kind: type) -> frozenset[str]:
    return frozenset(name for name in dir(kind) if name[0] != "_" and callable(getattr(kind, name)))


class Library(Enum):
    """The three interfaces, each by its class."""

    STDLIB = Random
    GENERATOR = Generator
    LEGACY = RandomState


METHODS = {library: _methods(library.value) for library in Library}
ANY_LIBRARY = frozenset(Library)
_RESEEDING = {"seed", "getstate", "setstate", "get_state", "set_state", "spawn"}
# An instance of a subclass can have its methods replaced.
_KINDS = {library: type(library.value.__name__, (library.value,), {}) for library in Library}
_BITS = PCG64(0)  # behind NumPy's stand-ins, which never draw from it


@dataclass(frozen=True)
class Generators:
    """One generator of each class, real or standing in, and the way to refuse a call."""

    of: dict[Library, Any]
    refuse: Callable[..., NoReturn]

    def for_sampler(self, libraries: frozenset[Library]) -> Any:
        """Give the generator for a sampler that was written for one of these libraries."""
        if len(libraries) == 1:
            return self.of[next(iter(libraries))]
        return _AnyGenerator(self, libraries)


class _AnyGenerator(Generator):
    """A Generator that also has the methods of Random and RandomState."""

    def __init__(self, generators: Generators, libraries: frozenset[Library]) -> None:
        super().__init__(generators.of[Library.GENERATOR].bit_generator)
        self._refuse = generators.refuse
        self._stdlib, self._generator, self._legacy = (
            generators.of[library] for library in Library
        )
        self._is_numpy = self._used_as_numpy = Library.STDLIB not in libraries
        for library in Library.STDLIB, Library.LEGACY, Library.GENERATOR:  # the last one prevails
            generator = generators.of[library]
            vars(self).update({name: getattr(generator, name) for name in METHODS[library]})
        vars(self).update(choice=self._choice, randint=self._randint)
        if not self._is_numpy:
            vars(self).update(uniform=self._uniform)

    def _choice(self, *args: Any, **kwargs: Any) -> Any:
        """Give a lone sequence to `random`, which returns the element itself and not a copy."""
        if len(args) == 1 and not kwargs and hasattr(args[0], "__len__"):
            plain = not (self._is_numpy or isinstance(args[0], np.ndarray))
        else:
            plain = "seq" in kwargs
            self._used_as_numpy |= not plain
        return (self._stdlib if plain else self._generator).choice(*args, **kwargs)

    def _uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None, **bounds: Any) -> Any:
        """Take the bounds in either order, as all but a Generator do."""
        if bounds:
            return self._stdlib.uniform(**{"a": low, **bounds})
        return self._legacy.uniform(low, high, size)

    def _randint(self, *args: Any, **kwargs: Any) -> Any:
        if "b" in kwargs:
            return self._stdlib.randint(*args, **kwargs)
        if len(args) == 2 and not kwargs and not self._used_as_numpy:
            self._refuse(
                "rng.randint(a, b) includes b in `random` and excludes it in NumPy, and nothing "
                "shows which is meant. Annotate rng as random.Random or np.random.RandomState, "
                "or use randrange or integers.",
                AmbiguousRandint,
            )
        self._used_as_numpy = True
        return self._legacy.randint(*args, **kwargs)


class Seed(int):
    """The value of a parameter such as `seed`: an integer that also serves as a generator."""

    generator: Any

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "generator":
            raise AttributeError(name)
        return getattr(self.generator, name)


def stand_ins(walk: Walk, draws: Draws) -> Generators:
    """Make a true instance of each class, whose methods consult the walk or refuse."""
    followed = {
        Library.STDLIB: StdlibDraws(walk, draws),
        Library.GENERATOR: GeneratorDraws(walk, draws),
        Library.LEGACY: LegacyDraws(walk, draws),
    }
    generators = {}
    for library, methods in followed.items():
        generator = generators[library] = _KINDS[library](0 if library is Library.STDLIB else _BITS)
        for name in METHODS[library]:
            setattr(generator, name, getattr(methods, name, None) or walk.refusing(_cause(name)))
    return Generators(generators, walk.refuse)


def _cause(name: str) -> str:
    if name in _RESEEDING:
        return f"The sampler calls {name}(): reseeding or copying a generator cannot be followed."
    return f"{name}() cannot be followed: it is a continuous draw, or another that is not replayed."
