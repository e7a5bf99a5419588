"""The methods of NumPy's `Generator` and `RandomState`, with their choices made by a walk."""

import math
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from flint import fmpq
from numpy.random import PCG64, Generator, RandomState

from .draws import Draws
from .tree import Fork, Walk

# Real generators are given each new set of arguments, and raise whatever they would for real.
REFEREE_BITS = PCG64(0)
_REAL = {int, float, np.int64, np.float64}
_PLAIN = {*_REAL, bool, type, type(None)}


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
    """The methods that can be followed, and that the two classes share."""

    _referee: Any

    def __init__(self, walk: Walk, draws: Draws) -> None:
        self._walk = walk
        self.random = self.random_sample = draws.random
        self._accepted: dict[Any, Any] = {}
        self._forks: dict[Any, Fork] = {}

    def _submit(self, method: str, *args: Any) -> Any:
        """Give what a real generator once returned for these arguments, or raise as it does."""
        key = method, *map(_key, args)
        if key not in self._accepted:
            self._accepted[key] = getattr(self._referee, method)(*args)
        return self._accepted[key]

    def _choose(self, key: tuple[Any, ...], weights: Callable[[], list[fmpq]]) -> int:
        """Choose an index by its weight. The key begins with the method's name."""
        fork = self._forks.get(key)
        if fork is None:
            exact = weights()
            fork = self._forks[key] = self._walk.fork(key[0], range(len(exact)), exact)
        index: int = self._walk.choose(fork)
        return index

    def _exact(self, numbers: Any) -> list[fmpq]:
        return [self._walk.rounding.exact(number) for number in numbers]

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        if size is None and type(low) in _REAL and type(high) in _REAL and 0 <= high - low < 1e300:
            u = self.random() * (high - low)  # the usual case, which needs no referee
            return u + low if low else u
        self._submit("uniform", low, high, size)
        if size is None and not (hasattr(low, "__len__") or hasattr(high, "__len__")):
            return low + (high - low) * self.random()
        low, high = np.asarray(low), np.asarray(high)
        shape = np.broadcast_shapes(low.shape, high.shape) if size is None else size
        return low + (high - low) * self.random(shape)

    def _integers(self, real: Any, low: Any, high: Any, size: Any, endpoint: bool) -> Any:
        """Draw whole numbers, of the type and shape that a real generator gave."""
        if high is None:
            low, high = 0, low

        def draw(low: Any, high: Any) -> int:
            return int(low) + self._walk.below(int(high) - int(low) + endpoint)

        if isinstance(real, np.ndarray):
            return _fill(draw, real.shape, real.dtype, low, high)
        return type(real)(draw(low, high))

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        real = self._submit("binomial", n, p, size)

        def draw(n: Any, p: Any) -> int:
            def weights() -> list[fmpq]:
                m, (q,) = int(n), self._exact([p])
                self._walk.require_room(m * m)  # m + 1 weights, each of about m digits
                return [math.comb(m, j) * q**j * (1 - q) ** (m - j) for j in range(m + 1)]

            return self._choose(("binomial", n, p), weights)

        if isinstance(real, np.ndarray):
            return _fill(draw, real.shape, real.dtype, n, p)
        return draw(n, p)

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        counts = np.zeros_like(self._submit("multinomial", n, pvals, size))
        if np.ndim(n) or (counts.ndim > 1 and np.ndim(pvals) > 1):
            self._walk.refuse("multinomial can be followed for one n and one row of pvals only.")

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
                index = self._walk.below(int(count) - len(taken))
                for earlier in sorted(taken):
                    index += earlier <= index
            else:
                index = self._choose(("choice", key, *taken), weights)
            if not replace:
                taken.append(index)
            return index

        indices = draw() if size is None else _fill(draw, size, np.int64)
        return population.take(indices, axis) if population.ndim else indices

    def _shuffle(self, x: Any, axis: int) -> None:
        if isinstance(x, np.ndarray):
            x[...] = self._permutation(x, axis)
        else:
            for i, entry in enumerate([x[j] for j in self._walk.arrangement(len(x), len(x))]):
                x[i] = entry

    def _permutation(self, x: Any, axis: int) -> Any:
        array = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
        count = array.shape[axis]
        return array.take(self._walk.arrangement(count, count), axis)


class GeneratorDraws(_NumpyDraws):
    """The methods of `numpy.random.Generator` that can be followed."""

    _referee = Generator(REFEREE_BITS)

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
            self._walk.refuse(
                "choice(shuffle=False) has no stated order, so it cannot be followed."
            )
        return self._choice(a, size, replace, p, axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        self._shuffle(x, axis)

    def permutation(self, x: Any, axis: int = 0) -> Any:
        return self._permutation(x, axis)


class LegacyDraws(_NumpyDraws):
    """The methods of `numpy.random.RandomState`, and so of the module, that can be followed."""

    _referee = RandomState(REFEREE_BITS)

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        real = self._submit("randint", low, high, size, dtype)
        return self._integers(real, low, high, size, endpoint=False)

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        if (population := np.asarray(a)).ndim > 1:
            raise ValueError("a must be 1-dimensional")
        return self._choice(population if population.ndim else a, size, replace, p, 0)

    def shuffle(self, x: Any) -> None:
        self._shuffle(x, 0)

    def permutation(self, x: Any) -> Any:
        return self._permutation(x, 0)
