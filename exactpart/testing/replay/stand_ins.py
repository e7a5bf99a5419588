"""Generators of `random` and of NumPy whose draws are the choices of a `ChoiceTree`.

A discrete draw is one `Fork` of the tree: a list of answers with their exact chances. A continuous
draw is built from uniform ones, which stay undecided until they are compared (see `uniform`).

A real generator, the referee, is given each new set of arguments, so that a stand-in raises
whatever the real one would, and returns the same type and shape. It also answers a call that cannot
be followed, in the last run.

Each method has the name and the parameters of the library's own.
"""

import math
from bisect import bisect
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial
from inspect import getmembers
from itertools import accumulate, pairwise
from random import Random
from typing import Any

import numpy as np
from flint import fmpq
from numpy.random import PCG64, Generator, RandomState
from numpy.typing import ArrayLike, DTypeLike

from .calling import Function
from .tree import ChoiceTree, Fork
from .uniform import Size, UniformDraws


class OwnRandom(Random):
    """A generator of the kit's, which need not be watched for draws that the replay misses."""


REFEREE, REFEREE_BITS = OwnRandom(0), PCG64(0)
_BITS = PCG64(0)  # behind NumPy's stand-ins: only compiled code can draw from it
_RESEEDING = {"seed", "getstate", "setstate", "get_state", "set_state", "spawn"}
# The types whose sums may overflow, or round.
_WRAPPING = {np.bool_, np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.float16}
_REAL = {int, float, np.int64, np.float64}
_PLAIN = {*_REAL, bool, type, type(None)}


@cache
def methods_of(library: type) -> list[str]:
    """Name the public methods of Random, Generator or RandomState."""
    return [name for name, _ in getmembers(library, callable) if name[0] != "_"]


def stand_in(library: type, tree: ChoiceTree, draws: UniformDraws) -> object:
    """Make a true instance of Random, Generator or RandomState, with its methods replaced."""
    followed = _FOLLOWED[library](tree, draws)

    def unfollowed(name: str, /, *args: object, **kwargs: object) -> object:
        tree.note_refusal(
            f"The sampler calls {name}(): reseeding or copying a generator cannot be followed."
            if name in _RESEEDING
            else f"{name}() cannot be followed: it is a continuous draw, or another that is not "
            "replayed."
        )
        return getattr(followed.referee, name)(*args, **kwargs)

    generator = OwnRandom(0) if library is Random else _SUBCLASSES[library](_BITS)
    for name in methods_of(library):
        setattr(generator, name, getattr(followed, name, partial(unfollowed, name)))
    return generator


class _StdlibDraws:
    """The methods of `random.Random` that can be followed."""

    referee = REFEREE

    def __init__(self, tree: ChoiceTree, draws: UniformDraws) -> None:
        self._tree = tree
        self._forks: dict[object, Fork | None] = {}
        self.random = draws.one
        # The standard library builds the next five from `random` and `_randbelow`.
        library = OwnRandom(0)
        vars(library).update(random=draws.one, _randbelow=tree.below)
        self.choice, self.shuffle, self.uniform = library.choice, library.shuffle, library.uniform
        self.randint, self.randrange = library.randint, library.randrange

    def expovariate(self, lambd: float = 1.0) -> object:
        return -np.log(self.random()) / lambd

    def getrandbits(self, k: int, /) -> int:
        return self._tree.below(1 << k)

    def sample(
        self, population: Sequence[object], k: int, *, counts: Iterable[int] | None = None
    ) -> object:
        counts = None if counts is None else list(counts)
        REFEREE.sample(population, k, counts=counts)
        if counts is not None:
            population = [x for x, count in zip(population, counts) for _ in range(count)]
        self._tree.require_room(len(population))
        return [population[i] for i in self._tree.arrangement(len(population), k)]

    def choices(
        self,
        population: Sequence[object],
        weights: Any = None,
        *,
        cum_weights: Any = None,
        k: int = 1,
    ) -> object:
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
        exact = list(map(self._tree.rounding.exact, weights or cum_weights))
        if weights is None:
            exact = [b - a for a, b in pairwise([fmpq(), *exact])]
        if min(exact) < 0:
            return None
        return self._tree.fork("choices", exact)


def _key(value: Any) -> object:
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


def _like(real: Any, draw: Function, *parameters: ArrayLike) -> object:
    """Draw a number of the type of `real`, or each entry of an array of its type and shape.

    The parameters of the draw are broadcast to that shape.
    """
    if not isinstance(real, np.ndarray):
        return type(real)(draw(*parameters))
    result = np.empty_like(real)
    columns = [np.broadcast_to(parameter, real.shape).flat for parameter in parameters]
    for i, *values in zip(range(real.size), *columns):
        result.flat[i] = draw(*values)
    return result


class _NumpyDraws:
    """The methods that can be followed, and that NumPy's two classes share."""

    referee: Generator | RandomState

    def __init__(self, tree: ChoiceTree, draws: UniformDraws) -> None:
        self._tree, self._exact = tree, tree.rounding.exact
        self.random = self.random_sample = draws.random
        self._accepted: dict[object, object] = {}
        self._forks: dict[object, Fork] = {}

    def _submit(self, method: str, *args: object) -> Any:
        """Give what a real generator once returned for these arguments, or raise as it does."""
        key = method, *map(_key, args)
        if key not in self._accepted:
            self._accepted[key] = getattr(self.referee, method)(*args)
        return self._accepted[key]

    def _uniforms(self, method: str, *args: object) -> Any:
        """Draw a uniform for each number that a real generator gives for these arguments."""
        real = self._submit(method, *args)
        return self.random(real.shape if isinstance(real, np.ndarray) else None)

    def _choose(self, weights: Callable[[], list[fmpq]], *key: object) -> int:
        """Choose an index by its weight. The key, a method's name and more, fixes the weights."""
        fork = self._forks.get(key)
        if fork is None:
            fork = self._forks[key] = self._tree.fork(str(key[0]), weights())
        return self._tree.choose(fork)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Size = None) -> object:
        if size is None and type(low) in _REAL and type(high) in _REAL and 0 <= high - low < 1e300:
            u = self.random() * (high - low)  # the usual case, which needs no referee
            return u + low if low else u
        u = self._uniforms("uniform", low, high, size) * np.subtract(high, low) + np.asarray(low)
        return u if size is None else np.asarray(u)

    def standard_exponential(self, size: Size = None, *args: object, **kwargs: object) -> object:
        return -np.log(self.random(size, out=kwargs.get("out")))

    def exponential(self, scale: ArrayLike = 1.0, size: Size = None) -> object:
        return -np.log(self._uniforms("exponential", scale, size)) * np.asarray(scale)

    def gumbel(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> object:
        exponential = -np.log(self._uniforms("gumbel", loc, scale, size))
        return -np.log(exponential) * np.asarray(scale) + np.asarray(loc)

    def _integers(
        self, real: object, low: ArrayLike, high: ArrayLike | None, endpoint: bool = False
    ) -> object:
        """Draw whole numbers, of the type and shape that a real generator gave."""
        if high is None:
            low, high = 0, low

        def draw(low: int, high: int) -> int:
            return int(low) + self._tree.below(int(high) - int(low) + endpoint)

        return _like(real, draw, low, high)

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Size = None) -> object:
        def draw(n: int, p: float) -> int:
            def weights() -> list[fmpq]:
                m, q = int(n), self._exact(p)
                self._tree.require_room(m * m)  # m + 1 weights, each of about m digits
                return [math.comb(m, j) * q**j * (1 - q) ** (m - j) for j in range(m + 1)]

            return self._choose(weights, "binomial", n, p)

        return _like(self._submit("binomial", n, p, size), draw, n, p)

    def multinomial(self, n: int, pvals: Sequence[float], size: Size = None) -> object:
        counts = np.zeros_like(self._submit("multinomial", n, pvals, size))
        if np.ndim(n) or (counts.ndim > 1 and np.ndim(pvals) > 1):
            self._tree.refuse("multinomial can be followed for one n and one row of pvals only.")

        def weights() -> list[fmpq]:
            # NumPy never reads the last probability: it takes whatever the others leave.
            *others, _ = map(self._exact, pvals)
            return [*others, max(1 - sum(others, fmpq()), fmpq())]

        key = _key(pvals)
        for row in counts.reshape(-1, counts.shape[-1]):
            for _ in range(int(n)):
                row[self._choose(weights, "multinomial", key)] += 1
        return counts

    def _choice(self, a: Any, size: Size, replace: bool, p: Any, axis: int) -> object:
        """Choose from the array a along an axis, or from range(a), with the probabilities p."""
        population = np.asarray(a)
        count = population.shape[axis] if population.ndim else a
        real = self._submit("choice", count if population.size else population, size, replace, p)
        key = _key(p)
        taken: list[int] = []  # stays empty when drawing with replacement

        def weights() -> list[fmpq]:
            exact = map(self._exact, p)
            return [fmpq() if i in taken else weight for i, weight in enumerate(exact)]

        def draw() -> int:
            if p is None:
                index = self._tree.below(int(count) - len(taken))
                for earlier in sorted(taken):  # skip the indices that are gone
                    index += earlier <= index
            else:
                index = self._choose(weights, "choice", key, *taken)
            if not replace:
                taken.append(index)
            return index

        indices: Any = draw() if size is None else _like(np.asarray(real, np.int64), draw)
        return population.take(indices, axis) if population.ndim else indices

    def shuffle(self, x: Any, axis: int = 0) -> None:
        if isinstance(x, np.ndarray):
            x[...] = self.permutation(x, axis)
        else:
            for i, entry in enumerate([x[j] for j in self._tree.arrangement(len(x), len(x))]):
                x[i] = entry

    def permutation(self, x: ArrayLike, axis: int = 0) -> ArrayLike:
        array = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
        count = array.shape[axis]
        return array.take(self._tree.arrangement(count, count), axis)


class _GeneratorDraws(_NumpyDraws):
    """The methods of `numpy.random.Generator` that can be followed."""

    referee = Generator(REFEREE_BITS)

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> object:
        real = self._submit("integers", low, high, size, dtype, endpoint)
        return self._integers(real, low, high, endpoint)

    def choice(
        self,
        a: ArrayLike,
        size: Size = None,
        replace: bool = True,
        p: object = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> object:
        if not (shuffle or replace):
            self._tree.refuse(
                "choice(shuffle=False) has no stated order, so it cannot be followed."
            )
        return self._choice(a, size, replace, p, axis)


class _RandomStateDraws(_NumpyDraws):
    """The methods of `numpy.random.RandomState`, and so of the module, that can be followed."""

    referee = RandomState(REFEREE_BITS)

    def rand(self, *shape: int) -> object:
        return self.random(shape or None)

    def randint(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: DTypeLike = int,
    ) -> object:
        return self._integers(self._submit("randint", low, high, size, dtype), low, high)

    def choice(
        self, a: ArrayLike, size: Size = None, replace: bool = True, p: object = None
    ) -> object:
        if np.ndim(a) > 1:
            raise ValueError("a must be 1-dimensional")
        return self._choice(a, size, replace, p, 0)


_FOLLOWED: dict[type, type] = {
    Random: _StdlibDraws,
    Generator: _GeneratorDraws,
    RandomState: _RandomStateDraws,
}
# An instance of a subclass can have its methods replaced.
_SUBCLASSES: dict[type, type] = {x: type(x.__name__, (x,), {}) for x in (Generator, RandomState)}
