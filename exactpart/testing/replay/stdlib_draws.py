"""The methods of `random.Random`, with their choices made by a walk."""

import random
from bisect import bisect
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from .draws import Draws
from .tree import Fork, Walk


class OwnRandom(random.Random):
    """A generator of the kit's. No sampler holds one, so it need not be watched."""


# A real generator is given each new set of arguments, and raises whatever it would for real.
REFEREE = OwnRandom(0)


class StdlibDraws:
    """Only the methods that can be followed.

    The standard library builds most of them from `random` and `_randbelow`, and those are its own.
    """

    def __init__(self, walk: Walk, draws: Draws) -> None:
        self._walk = walk
        self._forks: dict[Any, Fork | None] = {}
        self.random = partial(draws.random, None, None, None)  # this one takes no size
        library: Any = OwnRandom(0)
        library.random, library._randbelow = self.random, walk.below
        for name in "choice", "randint", "randrange", "shuffle", "uniform":
            setattr(self, name, getattr(library, name))

    def getrandbits(self, k: int, /) -> int:
        return self._walk.below(1 << k)

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        counts = None if counts is None else list(counts)
        REFEREE.sample(population, k, counts=counts)
        if counts is not None:
            population = [x for x, count in zip(population, counts) for _ in range(count)]
        self._walk.require_room(len(population))
        return [population[i] for i in self._walk.arrangement(len(population), k)]

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        count = len(population)
        if weights is None and cum_weights is None:
            REFEREE.choices(population, k=k)
            return [population[self._walk.below(count)] for _ in range(k)]
        weights = None if weights is None else tuple(weights)
        key = count, weights, None if cum_weights is None else tuple(cum_weights)
        try:
            fork = self._forks[key]
        except KeyError:
            REFEREE.choices(range(count), weights, cum_weights=cum_weights)
            fork = self._forks[key] = self._weighted(*key[1:])
        if fork is None:
            # `random` accepts a negative weight, and bisects sums that are then out of order.
            sums = list(cum_weights if weights is None else accumulate(weights))
            points = [self.random() * sums[-1] for _ in range(k)]
            return [population[bisect(sums, point, 0, count - 1)] for point in points]
        if k == 1:
            return [population[self._walk.choose(fork)]]
        return [population[self._walk.choose(fork)] for _ in range(k)]

    def _weighted(self, weights: Any, cum_weights: Any) -> Fork | None:
        """Make the fork for these weights, unless one of them is negative."""
        exact = [self._walk.rounding.exact(x) for x in weights or cum_weights]
        if weights is None:
            exact = [b - a for a, b in pairwise([0, *exact])]
        if min(exact) < 0:
            return None
        return self._walk.fork("choices", range(len(exact)), exact)
