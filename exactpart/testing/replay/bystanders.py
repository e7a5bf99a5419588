"""The real generators in the process. A sampler that moves one has drawn out of sight."""

import gc
import pickle
import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import compress
from random import Random
from types import FunctionType
from typing import Any

import numpy as np
from numpy.random import BitGenerator

from .numpy_draws import REFEREE_BITS
from .stdlib_draws import OwnRandom

_GLOBAL_RANDOM = vars(random)["_inst"]
_GLOBAL_NUMPY = vars(np.random.mtrand)["_rand"]


def _family(kind: type) -> set[type]:
    return {kind}.union(*map(_family, type.__subclasses__(kind)))


def _source(x: Any) -> Any:
    """Give the object that holds a generator's state."""
    wraps = isinstance(x, np.random.Generator | np.random.RandomState)
    return x._bit_generator if wraps else x


def _state(generator: Any) -> object:
    if isinstance(generator, Random):
        return super(Random, generator).getstate()  # a subclass may have no state to give
    return None if type(generator) is BitGenerator else pickle.dumps(generator.state)


def generators_in_memory() -> list[Any]:
    """Find every generator that exists now, wherever it is kept, by looking at every object."""
    kinds, objects = (_family(Random) | _family(BitGenerator)) - {OwnRandom}, gc.get_objects()
    found = compress(objects, map(kinds.__contains__, map(type, objects)))
    return [x for x in found if x is not REFEREE_BITS]


class Bystanders:
    """The states of the two global generators, and of these others."""

    def __init__(self, others: Iterable[Any]) -> None:
        watched = map(_source, (_GLOBAL_RANDOM, _GLOBAL_NUMPY, *others))
        self._states = [(generator, _state(generator)) for generator in watched]

    def disturbance(self, functions: list[FunctionType]) -> str | None:
        """Name a generator that has moved since, if one has."""
        for position, (generator, state) in enumerate(self._states):
            if _state(generator) != state:
                name = (
                    "the global `random`, through a function that was stored earlier",
                    "the global `numpy.random`, through scipy.stats or other code that stored it",
                    f"a private generator{_name(generator, functions)}",
                )[min(position, 2)]
                return (
                    f"The sampler draws from {name}, which the replay does not control. "
                    "Draw from the rng that is passed in."
                )
        return None


def _name(generator: Any, functions: list[FunctionType]) -> str:
    for function in functions:
        for name, value in function.__globals__.items():
            if _source(value) is generator:
                return f", {name}"
    return ""


@contextmanager
def global_states_restored() -> Iterator[None]:
    """Leave the global `random` and `numpy.random` as they were found."""
    stdlib, numpy = random.getstate(), np.random.get_state(legacy=False)
    try:
        yield
    finally:
        random.setstate(stdlib)
        np.random.set_state(numpy)
