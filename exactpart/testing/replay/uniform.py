"""A uniform draw that stays undecided until the sampler asks a question about it.

The draw U is known only to lie in an interval, at first (0, 1). Arithmetic makes a monotone
function of it. Comparing or truncating that function cuts the interval.
Ties have probability 0, so < and <= are one question.

Every run asks much the same questions, so each value remembers its arithmetic and its forks.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, NoReturn

import numpy as np
from flint import fmpq

from .interval import ENTANGLED, ZERO, Draw, Interval
from .tree import ONE, Fork

_NUMBERS: tuple[type[Any], ...] = (float, int, Real, Decimal, np.bool_)
_MAX_SHIFT = 10**6  # times the scale: rounding then moves a probability by under 1e-9


def _comparison(below: bool, strict: bool) -> Callable[[Uniform, Any], Any]:
    """Make the operator that asks whether a value is below a bound, or above it."""

    def compare(self: Uniform, bound: Any) -> Any:
        draw = self._draw
        try:
            fork = self._forks[draw.interval][bound]
        except (KeyError, TypeError):
            if isinstance(bound, np.ndarray):
                answers = [compare(self, x) for x in bound.flat]
                return np.array(answers, dtype=bool).reshape(bound.shape)[()]
            if isinstance(bound, Uniform):
                return not strict if bound == self else self._is_below(bound) is below
            if not isinstance(bound, _NUMBERS):
                return NotImplemented
            if bound != bound or abs(bound) == math.inf:
                return bound > 0 if below else bound < 0
            cut, rising = self._solve(draw.walk.rounding.exact(bound))
            fork = draw.split([cut], (rising, not rising))
            self._forks.setdefault(draw.interval, {})[bound] = fork
        draw.interval, is_below = fork.answers[0] if fork.certain else draw.walk.choose(fork)
        return is_below is below

    return compare


def _arithmetic(
    operation: Callable[[Any, Any], Any], scales: bool, sign: int = 1
) -> Callable[[Uniform, Any], Any]:
    """Make the operator sign * operation(value, x), which either scales a value or shifts it."""

    def apply(self: Uniform, x: Any) -> Any:
        try:
            return self._results[apply][x]
        except (KeyError, TypeError):
            pass
        if isinstance(x, np.ndarray):
            return np.array([apply(self, entry) for entry in x.flat]).reshape(x.shape)[()]
        if isinstance(x, Uniform):
            self._refuse_arithmetic()
        if not isinstance(x, _NUMBERS):
            return NotImplemented
        if x != x or abs(x) == math.inf or (scales and x == 0):
            # Only the value's sign can matter to the result.
            return sign * operation(-1.0 if scales and self < 0 else 1.0, x)
        exact = self._draw.walk.rounding.exact(x)
        scale = operation(self._scale, exact) if scales else self._scale
        shift = operation(self._shift, exact)
        result = Uniform(self._draw, sign * scale, sign * shift, self._inner)
        self._results.setdefault(apply, {})[x] = result
        return result

    return apply


def _truncation(negative: int, positive: int) -> Callable[[Uniform], int]:
    """Make the operator that adds to a value's floor one of two amounts, by the value's sign."""

    def truncate(self: Uniform) -> int:
        draw = self._draw
        draw.interval, floor = draw.walk.choose(
            self._floors.get(draw.interval) or self._cut_at_integers()
        )
        whole: int = floor + (negative if floor < 0 else positive)
        return whole

    return truncate


def _unfollowed(use: str) -> Callable[..., NoReturn]:
    """Make a method that ends the replay."""

    def refuse(self: Uniform, *args: Any) -> NoReturn:
        self._draw.walk.refuse(f"A continuous uniform draw cannot be followed once it is {use}.")

    return refuse


class Uniform:
    """The number scale * X + shift, where X is the draw U, or the logarithm of an inner Uniform.

    >>> from .tree import Walk
    >>> walk = Walk(limit=10)
    >>> u = 4 * Uniform(Draw(walk), ONE, ZERO) - 1
    >>> u < 2, u > 5, int(u + 1), walk.probability
    (True, False, 0, 1/4)
    """

    __slots__ = ("_draw", "_floors", "_forks", "_inner", "_log", "_results", "_scale", "_shift")
    __array_priority__ = 1000  # NumPy then leaves `array < u` to this class

    def __init__(self, draw: Draw, scale: fmpq, shift: fmpq, inner: Uniform | None = None) -> None:
        self._draw, self._scale, self._shift, self._inner = draw, scale, shift, inner
        self._forks: dict[Interval, dict[Any, Fork]] = {}  # then by the bound
        self._floors: dict[Interval, Fork] = {}
        self._results: dict[object, dict[Any, Uniform]] = {}  # by the operator, then its operand
        self._log: Uniform | None = None

    __lt__, __le__ = _comparison(below=True, strict=True), _comparison(below=True, strict=False)
    __gt__, __ge__ = _comparison(below=False, strict=True), _comparison(below=False, strict=False)
    __add__ = __radd__ = _arithmetic(operator.add, scales=False)
    __sub__ = _arithmetic(operator.sub, scales=False)
    __rsub__ = _arithmetic(operator.sub, scales=False, sign=-1)
    __mul__ = __rmul__ = _arithmetic(operator.mul, scales=True)
    __truediv__ = _arithmetic(operator.truediv, scales=True)
    __float__ = _unfollowed(
        "made a float, as float(u), math.sqrt(u) or storing it in a float array does; "
        "compare u itself, or its logarithm"
    )
    __pow__ = __rpow__ = sqrt = exp = _unfollowed("put through a power, a root or exp")
    __rtruediv__ = __rfloordiv__ = __rmod__ = _unfollowed("used as a divisor")
    _refuse_rounding = _unfollowed("rounded to some digits, or truncated after a logarithm")
    _refuse_coarse = _unfollowed("added to a number so large that rounding takes its digits")
    _refuse_arithmetic = _unfollowed("added to a draw, or multiplied or divided by one")

    def _range(self) -> list[Fraction]:
        """Give the least and the greatest value that this number may still have."""
        if self._inner is not None:
            self._refuse_rounding()
        interval = self._draw.interval
        ends = (self._scale * u + self._shift for u in (interval.low, interval.high))
        return sorted(Fraction(int(end.p), int(end.q)) for end in ends)

    def _is_below(self, other: Uniform) -> bool:
        """Compare two draws, as argsort does, and searchsorted with each key and the one before."""
        refuse = self._draw.walk.refuse
        if self._draw is other._draw or self._inner or other._inner:
            refuse(ENTANGLED)
        # Cut each at the ends of the other's range. Then the ranges are apart, or the same.
        for x, y in (self, other), (other, self):
            least, most = y._range()
            if (below := x < least) or x > most:
                return bool(below) == (x is self)
        draws = self._draw, other._draw
        ranking = next((draw.ranking for draw in draws if draw.interval.is_ranked), [])
        entries = [(x._draw, x._scale, x._shift) for x in (self, other)]
        for draw, scale, shift in entries:
            if not draw.interval.is_ranked:
                draw.rank(ranking, scale, shift)
            elif (draw, scale, shift) not in ranking:
                refuse(ENTANGLED)
        return ranking.index(entries[0]) < ranking.index(entries[1])

    def _solve(self, value: fmpq) -> tuple[fmpq, bool]:
        """Give the U at which this number equals `value`, and whether it rises with U."""
        x, rising = (value - self._shift) / self._scale, self._scale > 0
        if self._inner is None:
            if 0 <= x <= 1:
                self._require_fine()
            return x, rising
        power = math.exp(float(min(max(x, -750), 700)))  # further out, a float under- or overflows
        cut, inner_rising = self._inner._solve(self._draw.walk.rounding.exact(power))
        return cut, rising == inner_rising

    def log(self) -> Any:
        """Take the natural logarithm. `np.log(u)` calls this."""
        if self < 0:
            return math.nan
        self._log = self._log or Uniform(self._draw, ONE, ZERO, self)
        return self._log

    def log1p(self) -> Any:
        """Take log(1 + u). `np.log1p(u)` calls this."""
        return (self + 1).log()

    def _cut_at_integers(self) -> Fork:
        """Cut the draw's interval wherever this number is whole."""
        draw = self._draw
        least, most = map(math.floor, self._range())
        draw.walk.require_room(most - least)
        floors = range(least, most + 1)
        cuts = sorted(self._solve(fmpq(m))[0] for m in floors[1:])
        fork = draw.split(cuts, floors if self._scale > 0 else reversed(floors))
        self._floors[draw.interval] = fork
        return fork

    __floor__ = _truncation(negative=0, positive=0)
    __ceil__ = _truncation(negative=1, positive=1)
    __int__ = __trunc__ = _truncation(negative=1, positive=0)

    def __round__(self, digits: int | None = None) -> int:
        if digits is not None:
            self._refuse_rounding()
        nearest: int = math.floor(self + 0.5)
        return nearest

    def rint(self) -> float:
        """Round to a whole number. `np.round` calls this."""
        return float(round(self))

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
        self._require_fine()
        if not isinstance(other, Uniform) or self._draw is not other._draw:
            return False
        return (self._scale, self._shift, self._inner) == (other._scale, other._shift, other._inner)

    def __hash__(self) -> int:
        """Hashes may tie. Let them all tie, so that a run with floats shows whether they matter."""
        self._require_fine()
        return 0

    def _require_fine(self) -> None:
        """Beside a much larger shift, a float keeps few of the draw's digits, and values tie."""
        if abs(self._shift) > _MAX_SHIFT * abs(self._scale):
            self._refuse_coarse()

    def item(self) -> Uniform:
        """An entry of an array of draws stands in for a NumPy scalar, which has this method."""
        return self

    def __deepcopy__(self, memo: object) -> Uniform:
        return self

    def __format__(self, specification: str) -> str:
        """Digits may tie. Let them all tie, so that a run with floats shows whether they matter."""
        return "<uniform draw>" if specification else repr(self)

    def __repr__(self) -> str:
        return f"<uniform draw {id(self):x}>"
