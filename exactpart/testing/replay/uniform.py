"""A uniform draw that stays undecided until the sampler asks a question about it.

The draw U is known only to lie in an interval, at first (0, 1). Arithmetic makes a monotone
function of it. Comparing or truncating that function cuts the interval, and the walk chooses a
piece in proportion to its length. Ties have probability 0, so < and <= are one question.

Every run asks much the same questions, so each value remembers its arithmetic and its forks.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any, NoReturn

import numpy as np
from flint import fmpq

from .tree import NOT_REPEATABLE, ONE, Fork, Walk

ZERO = fmpq(0)
_NUMBERS = (float, int, Real, Decimal, np.bool_)
_GOLDEN = (math.sqrt(5) - 1) / 2


class Interval:
    """Where a draw is known to lie."""

    __slots__ = ("high", "low", "start", "width")

    def __init__(self, low: fmpq, high: fmpq) -> None:
        self.low, self.high = low, high
        self.start, self.width = float(low), float(high - low)

    def __repr__(self) -> str:
        return f"({self.start:.12g}, {float(self.high):.12g})"


WHOLE = Interval(ZERO, ONE)


class Draw:
    """The run's first uniform draw, or its second, and so on."""

    __slots__ = ("interval", "value", "walk")

    def __init__(self, walk: Walk) -> None:
        self.walk, self.interval = walk, WHOLE
        self.value = Uniform(self, ONE, ZERO)

    def split(self, cuts: list[fmpq], answers: Iterable[Any]) -> Fork:
        """Cut the interval at increasing points, with one answer for each piece."""
        low, high = self.interval.low, self.interval.high
        ends = [low]
        for cut in cuts:
            cut = min(max(cut, low), high)
            # A cut that misses an end only by rounding is at that end.
            for end in ends[-1], high:
                if 0 < (gap := abs(float(cut - end))) <= self.walk.rounding.sliver:
                    self.walk.slivers = max(self.walk.slivers, gap)
                    cut = end
                    break
            ends.append(cut)
        pieces = [
            (a, b, answer) for (a, b), answer in zip(pairwise([*ends, high]), answers) if a < b
        ]
        fork = Fork(
            "a uniform draw",
            [(Interval(a, b) if pieces[1:] else self.interval, answer) for a, b, answer in pieces],
            [(b - a) / (high - low) for a, b, _ in pieces],
        )
        fork.draw = self
        return fork


class Draws:
    """The source of a run's uniform draws: undecided ones, or the floats of a given list."""

    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        self._draws: list[Draw] = []
        self.count = 0
        self.floats: Iterator[float] | None = None

    def random(self) -> Any:
        """Draw from (0, 1)."""
        if self.floats is not None:
            return next(self.floats, None) or self._walk.refuse(NOT_REPEATABLE)
        if self.count == len(self._draws):
            self._draws.append(Draw(self._walk))
        draw = self._draws[self.count]
        self.count += 1
        draw.interval = WHOLE
        return draw.value

    def witnesses(self) -> list[float] | None:
        """Give distinct floats that follow the run just ended, unless rounding could divert one."""
        intervals = [draw.interval for draw in self._draws[: self.count]]
        narrow = 10 * self._walk.rounding.sliver or 1e-11
        if any(interval.width < narrow for interval in intervals):
            return None
        return [
            interval.start + interval.width * (0.25 + i * _GOLDEN % 0.5)
            for i, interval in enumerate(intervals, 1)
        ]


def _comparison(below: bool, strict: bool) -> Callable[[Uniform, Any], Any]:
    """Make the operator that asks whether a value is below a bound, or above it."""

    def compare(self: Uniform, bound: Any) -> Any:
        draw = self._draw
        try:
            fork = self._forks[bound, draw.interval]
        except (KeyError, TypeError):
            if isinstance(bound, np.ndarray):
                answers = [compare(self, x) for x in bound.flat]
                return np.array(answers, dtype=bool).reshape(bound.shape)[()]
            if bound is self:  # searchsorted compares each key with the one before, or with itself
                return not strict
            if not self._is_number(bound, "compared"):
                return NotImplemented
            if bound != bound or abs(bound) == math.inf:
                return bound > 0 if below else bound < 0
            cut, rising = self._solve(draw.walk.rounding.exact(bound))
            fork = self._forks[bound, draw.interval] = draw.split([cut], (rising, not rising))
        draw.interval, is_below = fork.answers[0] if fork.certain else draw.walk.choose(fork)
        return is_below is below

    return compare


def _arithmetic(
    operation: Callable[[Any, Any], Any], scales: bool, sign: int = 1
) -> Callable[[Uniform, Any], Any]:
    """Make the operator sign * operation(value, x), which either scales a value or shifts it."""

    def apply(self: Uniform, x: Any) -> Any:
        try:
            return self._results[apply, x]
        except (KeyError, TypeError):
            pass
        if isinstance(x, np.ndarray):
            return np.array([apply(self, entry) for entry in x.flat]).reshape(x.shape)[()]
        if not self._is_number(x, "added, subtracted, multiplied or divided"):
            return NotImplemented
        if x != x or abs(x) == math.inf or (scales and x == 0):
            # Only the value's sign can matter to the result.
            return sign * operation(-1.0 if scales and self < 0 else 1.0, x)
        exact = self._draw.walk.rounding.exact(x)
        scale = operation(self._scale, exact) if scales else self._scale
        shift = operation(self._shift, exact)
        result = Uniform(self._draw, sign * scale, sign * shift, self._inner)
        self._results[apply, x] = result
        return result

    return apply


def _unfollowed(use: str) -> Callable[..., NoReturn]:
    """Make a method that ends the replay."""

    def refuse(self: Uniform, *args: Any) -> NoReturn:
        self._draw.walk.refuse(f"A continuous uniform draw cannot be followed once it is {use}.")

    return refuse


class Uniform:
    """The number scale * X + shift, where X is the draw U, or the logarithm of an inner Uniform.

    >>> walk = Walk(limit=10)
    >>> u = 4 * Draws(walk).random() - 1
    >>> u < 2, u > 5, int(u + 1), walk.probability
    (True, False, 0, 1/4)
    """

    __slots__ = ("_draw", "_forks", "_inner", "_results", "_scale", "_shift")
    __array_priority__ = 1000  # NumPy then leaves `array < u` to this class

    def __init__(self, draw: Draw, scale: fmpq, shift: fmpq, inner: Uniform | None = None) -> None:
        self._draw, self._scale, self._shift, self._inner = draw, scale, shift, inner
        self._forks: dict[Any, Fork] = {}
        self._results: dict[Any, Uniform] = {}

    __lt__, __le__ = _comparison(below=True, strict=True), _comparison(below=True, strict=False)
    __gt__, __ge__ = _comparison(below=False, strict=True), _comparison(below=False, strict=False)
    __add__ = __radd__ = _arithmetic(operator.add, scales=False)
    __sub__ = _arithmetic(operator.sub, scales=False)
    __rsub__ = _arithmetic(operator.sub, scales=False, sign=-1)
    __mul__ = __rmul__ = _arithmetic(operator.mul, scales=True)
    __truediv__ = _arithmetic(operator.truediv, scales=True)
    __float__ = _unfollowed(
        "made a float, as float(u), math.log(u) or storing it in a float array does; "
        "compare u itself, or np.log(u)"
    )
    __pow__ = __rpow__ = sqrt = exp = _unfollowed("put through a power, a root or exp")
    __rtruediv__ = __rfloordiv__ = __rmod__ = _unfollowed("used as a divisor")
    _refuse_rounding = _unfollowed("rounded to some digits, or truncated after a logarithm")

    def _is_number(self, other: Any, use: str) -> bool:
        if isinstance(other, Uniform):
            self._draw.walk.refuse(
                f"Two continuous uniform draws are {use}, which cannot be followed."
            )
        return isinstance(other, _NUMBERS)

    def _solve(self, value: fmpq) -> tuple[fmpq, bool]:
        """Give the U at which this number equals `value`, and whether it rises with U."""
        x, rising = (value - self._shift) / self._scale, self._scale > 0
        if self._inner is None:
            return x, rising
        power = math.exp(float(min(max(x, -750), 700)))  # further out, a float under- or overflows
        cut, inner_rising = self._inner._solve(self._draw.walk.rounding.exact(power))
        return cut, rising == inner_rising

    def log(self) -> Any:
        """Take the natural logarithm. `np.log(u)` calls this."""
        if self < 0:
            return math.nan
        if "log" not in self._results:
            self._results["log"] = Uniform(self._draw, ONE, ZERO, self)
        return self._results["log"]

    def log1p(self) -> Any:
        """Take log(1 + u). `np.log1p(u)` calls this."""
        return (self + 1).log()

    def __floor__(self) -> int:
        draw = self._draw
        fork = self._forks.get(draw.interval)
        if fork is None:
            if self._inner is not None:
                self._refuse_rounding()
            ends = (self._scale * u + self._shift for u in (draw.interval.low, draw.interval.high))
            least, most = sorted(int(end.floor()) for end in ends)
            draw.walk.require_room(most - least)
            floors = range(least, most + 1)
            cuts = sorted(self._solve(fmpq(m))[0] for m in floors[1:])
            fork = draw.split(cuts, floors if self._scale > 0 else reversed(floors))
            self._forks[draw.interval] = fork
        floor: int
        draw.interval, floor = draw.walk.choose(fork)
        return floor

    def __ceil__(self) -> int:
        return self.__floor__() + 1

    def __int__(self) -> int:
        floor = self.__floor__()
        return floor + (floor < 0)

    __trunc__ = __int__

    def __round__(self, digits: int | None = None) -> int:
        if digits is not None:
            self._refuse_rounding()
        nearest: int = math.floor(self + 0.5)
        return nearest

    def __floordiv__(self, x: Any) -> float:
        return float(math.floor(self / x))

    def __mod__(self, x: Any) -> Any:
        return self - x * math.floor(self / x)

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __eq__(self, other: object) -> bool:
        """A continuous number equals nothing but itself, so it can serve as a label."""
        if not isinstance(other, Uniform) or self._draw is not other._draw:
            return False
        return (self._scale, self._shift, self._inner) == (other._scale, other._shift, other._inner)

    def __hash__(self) -> int:
        return id(self._draw)

    def __deepcopy__(self, memo: object) -> Uniform:
        return self

    def __format__(self, specification: str) -> str:
        return repr(self)

    def __repr__(self) -> str:
        return f"<uniform draw {id(self):x}>"
