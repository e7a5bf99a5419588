"""Generators of `random` and of NumPy whose draws are the choices of a `ChoiceTree`.

A real generator, the referee, is given each new set of arguments, so that a stand-in raises
whatever the real one would. It also answers a call that cannot be followed, in the last run.
"""

import math
from bisect import bisect
from collections.abc import Callable, Hashable
from functools import cache, partial
from itertools import accumulate, pairwise
from random import Random
from typing import Any

import numpy as np
from flint import fmpq
from numpy.random import PCG64, Generator, RandomState

from .tree import ChoiceTree, Fork
from .uniform import UniformDraws


class OwnRandom(Random):
    """A generator of the kit's, which need not be watched for draws that the replay misses."""


REFEREE, REFEREE_BITS = OwnRandom(0), PCG64(0)
_BITS = PCG64(0)  # behind NumPy's stand-ins: only compiled code can draw from it
_RESEEDING = {"seed", "getstate", "setstate", "get_state", "set_state", "spawn"}
_WRAPPING = {np.bool_, np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.float16}
_REAL = {int, float, np.int64, np.float64}
_PLAIN = {*_REAL, bool, type, type(None)}


@cache
def methods_of(library: type) -> list[str]:
    """Name the public methods of Random, Generator or RandomState."""
    return [name for name in dir(library) if name[0] != "_" and callable(getattr(library, name))]


def stand_in(library: type, tree: ChoiceTree, draws: UniformDraws) -> Any:
    """Make a true instance of Random, Generator or RandomState, with its methods replaced."""
    followed = _FOLLOWED[library](tree, draws)

    def unfollowed(name: str, /, *args: Any, **kwargs: Any) -> Any:
        tree.note_refusal(
            f"The sampler calls {name}(): reseeding or copying a generator cannot be followed."
            if name in _RESEEDING
            else f"{name}() cannot be followed: it is a continuous draw, or another that is not "
            "replayed."
        )
        return getattr(followed.referee, name)(*args, **kwargs)

    generator = OwnRandom(0) if library is Random else _SUBCLASSES[library](_BITS)
    for name in methods_of(library):
        setattr(generator, name, getattr(followed, name, None) or partial(unfollowed, name))
    return generator


class _StdlibDraws:
    """The methods of `random.Random` that can be followed."""

    referee = REFEREE

    def __init__(self, tree: ChoiceTree, draws: UniformDraws) -> None:
        self._tree = tree
        self._forks: dict[Any, Fork | None] = {}
        self.random = draws.one
        # The standard library builds the next five from `random` and `_randbelow`.
        library: Any = OwnRandom(0)
        library.random, library._randbelow = self.random, tree.below
        for name in "choice", "randint", "randrange", "shuffle", "uniform":
            setattr(self, name, getattr(library, name))

    def expovariate(self, lambd: float = 1.0) -> Any:
        return -np.log(self.random()) / lambd

    def getrandbits(self, k: int, /) -> int:
        return self._tree.below(1 << k)

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        counts = None if counts is None else list(counts)
        REFEREE.sample(population, k, counts=counts)
        if counts is not None:
            population = [x for x, count in zip(population, counts) for _ in range(count)]
        self._tree.require_room(len(population))
        return [population[i] for i in self._tree.arrangement(len(population), k)]

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        count = len(population)
        if weights is None and cum_weights is None:
            REFEREE.choices(population, k=k)
            return [population[self._tree.below(count)] for _ in range(k)]
        weights = None if weights is None else tuple(weights)
        if weights and cum_weights is None and not _WRAPPING.isdisjoint(map(type, weights)):
            # `random` adds the weights in their own type, where True + True is True.
            weights, cum_weights = None, tuple(accumulate(weights))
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
            return [population[self._tree.choose(fork)]]
        return [population[self._tree.choose(fork)] for _ in range(k)]

    def _weighted(self, weights: Any, cum_weights: Any) -> Fork | None:
        """Make the fork for these weights, unless one of them is negative."""
        exact = [self._tree.rounding.exact(x) for x in weights or cum_weights]
        if weights is None:
            exact = [b - a for a, b in pairwise([0, *exact])]
        if min(exact) < 0:
            return None
        return self._tree.fork("choices", range(len(exact)), exact)


def _key(value: Any) -> Any:
    """Make an argument hashable, keeping apart whatever NumPy may treat differently."""
    kind = type(value)
    if kind in _PLAIN:
        return kind, value
    if isinstance(value, np.ndarray):
        content = tuple(value.flat) if value.dtype.hasobject else value.tobytes()
        return value.dtype, value.shape, content
    if isinstance(value, list | tuple):
        return kind, tuple(map(_key, value))
    return kind, value if isinstance(value, Hashable) else tuple(value)


def _fill(draw: Callable[..., Any], size: Any, dtype: Any, *parameters: Any) -> Any:
    """Make one draw for each entry of an array, to whose shape the parameters are broadcast."""
    shape = np.broadcast_shapes(*map(np.shape, parameters)) if size is None else size
    result = np.empty(shape, dtype)
    columns = [np.broadcast_to(parameter, result.shape).flat for parameter in parameters]
    for i, *values in zip(range(result.size), *columns):
        result.flat[i] = draw(*values)
    return result[()] if size is None else result


class _NumpyDraws:
    """The methods that can be followed, and that NumPy's two classes share."""

    referee: Any

    def __init__(self, tree: ChoiceTree, draws: UniformDraws) -> None:
        self._tree = tree
        self.random = self.random_sample = draws.random
        self._accepted: dict[Any, Any] = {}
        self._forks: dict[Any, Fork] = {}

    def _submit(self, method: str, *args: Any) -> Any:
        """Give what a real generator once returned for these arguments, or raise as it does."""
        key = method, *map(_key, args)
        if key not in self._accepted:
            self._accepted[key] = getattr(self.referee, method)(*args)
        return self._accepted[key]

    def _choose(self, key: tuple[Any, ...], weights: Callable[[], list[fmpq]]) -> int:
        """Choose an index by its weight. The key begins with the method's name."""
        fork = self._forks.get(key)
        if fork is None:
            exact = weights()
            fork = self._forks[key] = self._tree.fork(key[0], range(len(exact)), exact)
        index: int = self._tree.choose(fork)
        return index

    def _exact(self, numbers: Any) -> list[fmpq]:
        return [self._tree.rounding.exact(number) for number in numbers]

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        if size is None and type(low) in _REAL and type(high) in _REAL and 0 <= high - low < 1e300:
            u = self.random() * (high - low)  # the usual case, which needs no referee
            return u + low if low else u
        self._submit("uniform", low, high, size)
        if size is None and not (hasattr(low, "__len__") or hasattr(high, "__len__")):
            return low + (high - low) * self.random()
        low, high = np.asarray(low), np.asarray(high)
        shape = np.broadcast_shapes(low.shape, high.shape) if size is None else size
        return np.asarray(low + (high - low) * self.random(shape))

    def standard_exponential(self, size: Any = None, *args: Any, **kwargs: Any) -> Any:
        return -np.log(self.random(size, out=kwargs.get("out")))

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        shape = getattr(self._submit("exponential", scale, size), "shape", None)
        return self.standard_exponential(shape) * np.asarray(scale)

    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        shape = getattr(self._submit("gumbel", loc, scale, size), "shape", None)
        return -np.log(self.standard_exponential(shape)) * np.asarray(scale) + np.asarray(loc)

    def _integers(self, real: Any, low: Any, high: Any, size: Any, endpoint: bool) -> Any:
        """Draw whole numbers, of the type and shape that a real generator gave."""
        if high is None:
            low, high = 0, low

        def draw(low: Any, high: Any) -> int:
            return int(low) + self._tree.below(int(high) - int(low) + endpoint)

        if isinstance(real, np.ndarray):
            return _fill(draw, real.shape, real.dtype, low, high)
        return type(real)(draw(low, high))

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        real = self._submit("binomial", n, p, size)

        def draw(n: Any, p: Any) -> int:
            def weights() -> list[fmpq]:
                m, (q,) = int(n), self._exact([p])
                self._tree.require_room(m * m)  # m + 1 weights, each of about m digits
                return [math.comb(m, j) * q**j * (1 - q) ** (m - j) for j in range(m + 1)]

            return self._choose(("binomial", n, p), weights)

        if isinstance(real, np.ndarray):
            return _fill(draw, real.shape, real.dtype, n, p)
        return draw(n, p)

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        counts = np.zeros_like(self._submit("multinomial", n, pvals, size))
        if np.ndim(n) or (counts.ndim > 1 and np.ndim(pvals) > 1):
            self._tree.refuse("multinomial can be followed for one n and one row of pvals only.")

        def weights() -> list[fmpq]:
            # NumPy never reads the last probability: it takes whatever the others leave.
            others = self._exact(pvals)[:-1]
            return [*others, max(1 - sum(others, fmpq(0)), fmpq(0))]

        key = "multinomial", _key(pvals)
        for row in counts.reshape(-1, counts.shape[-1]):
            for _ in range(int(n)):
                row[self._choose(key, weights)] += 1
        return counts

    def _choice(self, a: Any, size: Any, replace: bool, p: Any, axis: int) -> Any:
        population = np.asarray(a)
        count = population.shape[axis] if population.ndim else a
        self._submit("choice", count if population.size else population, size, replace, p)
        key = _key(p)
        taken: list[int] = []  # stays empty when drawing with replacement

        def weights() -> list[fmpq]:
            exact = self._exact(p)
            return [fmpq(0) if i in taken else weight for i, weight in enumerate(exact)]

        def draw() -> int:
            if p is None:
                index = self._tree.below(int(count) - len(taken))
                for earlier in sorted(taken):
                    index += earlier <= index
            else:
                index = self._choose(("choice", key, *taken), weights)
            if not replace:
                taken.append(index)
            return index

        indices = draw() if size is None else _fill(draw, size, np.int64)
        return population.take(indices, axis) if population.ndim else indices

    def shuffle(self, x: Any, axis: int = 0) -> None:
        if isinstance(x, np.ndarray):
            x[...] = self.permutation(x, axis)
        else:
            for i, entry in enumerate([x[j] for j in self._tree.arrangement(len(x), len(x))]):
                x[i] = entry

    def permutation(self, x: Any, axis: int = 0) -> Any:
        array = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
        count = array.shape[axis]
        return array.take(self._tree.arrangement(count, count), axis)


class _GeneratorDraws(_NumpyDraws):
    """The methods of `numpy.random.Generator` that can be followed."""

    referee = Generator(REFEREE_BITS)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = np.int64,
        endpoint: bool = False,
    ) -> Any:
        real = self._submit("integers", low, high, size, dtype, endpoint)
        return self._integers(real, low, high, size, endpoint)

    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        if not (shuffle or replace):
            self._tree.refuse(
                "choice(shuffle=False) has no stated order, so it cannot be followed."
            )
        return self._choice(a, size, replace, p, axis)


class _RandomStateDraws(_NumpyDraws):
    """The methods of `numpy.random.RandomState`, and so of the module, that can be followed."""

    referee = RandomState(REFEREE_BITS)

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        real = self._submit("randint", low, high, size, dtype)
        return self._integers(real, low, high, size, endpoint=False)

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        if (population := np.asarray(a)).ndim > 1:
            raise ValueError("a must be 1-dimensional")
        return self._choice(population if population.ndim else a, size, replace, p, 0)


_FOLLOWED: dict[type, Any] = {
    Random: _StdlibDraws,
    Generator: _GeneratorDraws,
    RandomState: _RandomStateDraws,
}
# An instance of a subclass can have its methods replaced.
_SUBCLASSES: dict[type, type] = {x: type(x.__name__, (x,), {}) for x in (Generator, RandomState)}
