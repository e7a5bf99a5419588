"""A uniform draw that stays undecided until the sampler asks a question about it.

The draw U is known only to lie in an interval, at first (0, 1). Arithmetic makes a monotone
function of it. Comparing or truncating that function cuts the interval, and each piece is a branch.
Ties have probability 0, so < and <= are one question.

Two draws can be compared if their values are one monotone function of the exponential times
c E, where E = -log U. That covers ranks of uniform draws, the exponential race, and Gumbel-max,
since log w - log E = -log(E/w). Afterwards neither draw is uniform, and neither can be cut.

Every run asks much the same questions, so each value remembers its arithmetic and its forks.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from numbers import Real
from typing import Any, NoReturn

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from ...arithmetic.values import ONE, ZERO, as_fraction
from .races import DEPENDENT, Races, RaceTime
from .tree import ChoiceTree, Fork

Size = int | tuple[int, ...] | None  # of a draw, as NumPy takes it
Operator = Callable[["Uniform", Any], Any]  # whose operand is a number, an array or another draw

_NUMBERS: tuple[type[Any], ...] = (float, int, Real, Decimal, np.bool_)
_MAX_SHIFT = 10**6  # times the scale: rounding then moves a probability by under 1e-9
_GUARD = 1e-12  # a smaller term, as in log(u + 1e-20), only guards against log(0)
_ROUNDED = "rounded to some digits, or truncated after a logarithm"
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples, modulo 1, are all far apart


class Interval:
    """Where a draw is known to lie. `compared` is the same place, once the draw has been raced."""

    def __init__(self, low: fmpq, high: fmpq, was_compared: bool = False) -> None:
        self.low, self.high, self.was_compared = low, high, was_compared
        self.start, self.width = float(low), float(high - low)
        self.compared: Interval = self if was_compared else Interval(low, high, True)

    def __repr__(self) -> str:
        return f"({self.start:.12g}, {float(self.high):.12g})"


WHOLE = Interval(ZERO, ONE)


class Draw:
    """The run's first uniform draw, or its second, and so on."""

    def __init__(self, tree: ChoiceTree, races: Races) -> None:
        self.tree, self.races, self.interval = tree, races, WHOLE
        self._pieces: dict[tuple[float, float], Interval] = {}

    def _piece(self, low: fmpq, high: fmpq) -> Interval:
        """Give equal intervals one object, so that they share their forks."""
        new = Interval(low, high)
        known = self._pieces.setdefault((new.start, new.width), new)
        return known if (known.low, known.high) == (low, high) else new

    def split(self, cuts: list[fmpq], answers: Iterable[int]) -> Fork:
        """Cut the interval at increasing points, with one answer for each piece."""
        low, high = self.interval.low, self.interval.high
        self.tree.cancels = True  # a piece's chance is a difference
        ends = [low]
        for cut in cuts:
            cut = min(max(cut, low), high)
            # A cut that misses an end only by rounding is at that end.
            for end in ends[-1], high:
                if 0 < (gap := abs(float(cut - end))) <= self.tree.rounding.negligible:
                    self.tree.left_out = max(self.tree.left_out, gap)
                    cut = end
                    break
            ends.append(cut)
        pieces = [
            (a, b, answer) for (a, b), answer in zip(pairwise([*ends, high]), answers) if a < b
        ]
        is_cut = len(pieces) > 1
        if is_cut and self.interval.was_compared:
            self.tree.refuse(DEPENDENT)
        return Fork(
            "a uniform draw",
            [(self._piece(a, b) if is_cut else self.interval, answer) for a, b, answer in pieces],
            [(b - a) / (high - low) for a, b, _ in pieces],
            self,
        )


def _comparison(below: bool, strict: bool) -> Operator:
    """Make the operator that asks whether a value is below a bound, or above it."""

    def compare(self: Uniform, bound: Any) -> object:
        draw = self._draw
        try:
            fork = self._forks[draw.interval][bound]
        except (KeyError, TypeError):
            if isinstance(bound, np.ndarray):
                return self._entrywise(compare, bound, bool)
            if isinstance(bound, Uniform):
                return not strict if bound == self else self._is_below(bound) is below
            if not isinstance(bound, _NUMBERS):
                return NotImplemented
            if bound != bound or abs(bound) == math.inf:
                return bound > 0 if below else bound < 0
            cut, rising = self._solve(draw.tree.rounding.exact(bound))
            fork = draw.split([cut], (rising, not rising))
            self._forks.setdefault(draw.interval, {})[bound] = fork
        draw.interval, is_below = fork.answers[0] if fork.certain else draw.tree.choose(fork)
        return is_below is below

    return compare


def _arithmetic(operation: Callable[..., Any], scales: bool, sign: int = 1) -> Operator:
    """Make the operator sign * operation(value, x), which either scales a value or shifts it."""

    def apply(self: Uniform, x: Any) -> object:
        try:
            return self._results[apply][x]
        except (KeyError, TypeError):
            pass
        if isinstance(x, np.ndarray):
            return self._entrywise(apply, x)
        if isinstance(x, Uniform):
            self._refuse("added to a draw, or multiplied or divided by one")
        if not isinstance(x, _NUMBERS):
            return NotImplemented
        if x != x or abs(x) == math.inf or (scales and x == 0):
            # Only the value's sign can matter. NumPy's float divides by 0, as an array would.
            return sign * operation(np.float64(-1 if scales and self < 0 else 1), float(x))
        exact = self._draw.tree.rounding.exact(x)
        scale = operation(self._scale, exact) if scales else self._scale
        shift = operation(self._shift, exact)
        result = Uniform(self._draw, sign * scale, sign * shift, self._inner, self._is_exp)
        self._results.setdefault(apply, {})[x] = result
        return result

    return apply


def _truncation(negative: int, positive: int) -> Callable[[Uniform], int]:
    """Make the operator that adds to a value's floor one of two amounts, by the value's sign."""

    def truncate(self: Uniform) -> int:
        draw = self._draw
        draw.interval, floor = draw.tree.choose(
            self._floors.get(draw.interval) or self._cut_at_integers()
        )
        return floor + (negative if floor < 0 else positive)

    return truncate


@dataclass(eq=False, repr=False)
class Uniform:
    """The number scale * X + shift, where X is the draw U, or the log or exp of an inner Uniform.

    >>> tree = ChoiceTree(limit=10)
    >>> u = 4 * UniformDraws(tree).random() - 1
    >>> u < 2, u > 5, int(u + 1), tree.probability
    (True, False, 0, 1/4)
    """

    _draw: Draw
    _scale: fmpq = ONE
    _shift: fmpq = ZERO
    _inner: Uniform | None = None
    _is_exp: bool = False  # whether X is the exp of the inner one, and not its log

    __array_priority__ = 1000  # NumPy then leaves `array < u` to this class

    def __post_init__(self) -> None:
        self._forks: dict[Interval, dict[object, Fork]] = {}  # then by the bound
        self._floors: dict[Interval, Fork] = {}
        self._results: dict[object, dict[object, Uniform]] = {}  # by the operator, then its operand

    __lt__, __le__ = _comparison(below=True, strict=True), _comparison(below=True, strict=False)
    __gt__, __ge__ = _comparison(below=False, strict=True), _comparison(below=False, strict=False)
    __add__ = __radd__ = _arithmetic(operator.add, scales=False)
    __sub__ = _arithmetic(operator.sub, scales=False)
    __rsub__ = _arithmetic(operator.sub, scales=False, sign=-1)
    __mul__ = __rmul__ = _arithmetic(operator.mul, scales=True)
    __truediv__ = _arithmetic(operator.truediv, scales=True)

    def __float__(self) -> float:
        self._refuse(
            "made a float, as float(u), math.sqrt(u) or storing it in a float array does; "
            "compare u itself, or its logarithm"
        )

    def __rpow__(self, x: object) -> NoReturn:
        self._refuse("used as an exponent or a modulus")

    __rfloordiv__ = __rmod__ = __rpow__

    def _refuse(self, use: str) -> NoReturn:
        """End the replay."""
        self._draw.tree.refuse(f"A continuous uniform draw cannot be followed once it is {use}.")

    def _entrywise(
        self, operation: Operator, array: NDArray[np.generic], dtype: type | None = None
    ) -> object:
        """Apply an operator to this number and each entry of an array."""
        return np.array([operation(self, x) for x in array.flat], dtype).reshape(array.shape)[()]

    def _range(self) -> list[Fraction]:
        """Give the least and the greatest value that this number may still have."""
        if self._inner is not None:
            self._refuse(_ROUNDED)
        interval = self._draw.interval
        ends = (self._scale * u + self._shift for u in (interval.low, interval.high))
        return sorted(map(as_fraction, ends))

    def _is_below(self, other: Uniform) -> bool:
        """Compare two draws, as argsort does, and searchsorted with each key and the one before."""
        a, b = self._draw, other._draw
        s, t = self._race_time, other._race_time
        if a is not b and self._inner is other._inner is None:
            # Cut each at the ends of the other's range. Then the ranges are apart, or the same.
            for x, y in (self, other), (other, self):
                least, most = y._range()
                if (below := x < least) or x > most:
                    return bool(below) == (x is self)
            s, t = (RaceTime((), True, 0.0, x._scale > 0) for x in (self, other))
        elif not a.interval.compared is b.interval.compared is WHOLE.compared:
            s = None
        if a is b or not s or not t or s.f != t.f:
            a.tree.refuse(DEPENDENT)
        a.interval, b.interval = a.interval.compared, b.interval.compared
        return a.races.is_first(a, s, b, t) == s.rising

    @cached_property
    def _race_time(self) -> RaceTime | None:
        """Write this number as a function of a multiple of E, if it is one."""
        inner, a, b = self._inner, float(self._scale), float(self._shift)
        if inner is None:
            return None
        if inner._inner is None:
            mirrored = inner._scale < 0
            errors = abs(inner._scale) - 1, inner._shift - int(mirrored)
            if self._is_exp or max(abs(float(error)) for error in errors) > _GUARD:
                return None
            return RaceTime(("power", 1.0, a < 0, b), a < 0, math.log(abs(a)), mirrored)
        if (time := inner._race_time) is None:
            return None
        f: tuple[object, ...] = (self._is_exp, time.f, a, b)
        match time.f:
            case "log", float(p) if self._is_exp:
                f, step = ("power", p, a > 0, b), math.log(abs(a)) / p
            case "power", float(p), True, float(c) if not self._is_exp and abs(c) <= _GUARD:
                f, step = ("log", a * p), b / (a * p)
            case _:
                step = 0
        return RaceTime(f, time.rising == (a > 0), time.offset + step, time.mirrored)

    def _solve(self, value: fmpq) -> tuple[fmpq, bool]:
        """Give the U at which this number equals `value`, and whether it rises with U."""
        x, rising = (value - self._shift) / self._scale, self._scale > 0
        if self._inner is None:
            if 0 <= x <= 1:
                self._require_fine()
            return x, rising
        if self._is_exp:
            inverse = math.log(int(x.p)) - math.log(int(x.q)) if x > 0 else -1e300
        else:  # further out, a float under- or overflows
            inverse = math.exp(float(min(max(x, fmpq(-750)), fmpq(700))))
        cut, inner_rising = self._inner._solve(self._draw.tree.rounding.exact(inverse))
        return cut, rising == inner_rising

    def log(self) -> Uniform | float:
        """Take the natural logarithm. `np.log(u)` calls this."""
        return math.nan if self < 0 else self._log_and_exp[0]

    def exp(self) -> Uniform:
        """`np.exp(u)` calls this."""
        return self._log_and_exp[1]

    @cached_property
    def _log_and_exp(self) -> list[Uniform]:
        return [Uniform(self._draw, ONE, ZERO, self, is_exp) for is_exp in (False, True)]

    def __pow__(self, p: float) -> Any:
        if self < 0:
            self._refuse("negative, and raised to a power")
        return np.exp(self.log() * p)

    def __rtruediv__(self, x: float) -> object:
        return -x * (-self) ** -1 if self < 0 else x * self**-1

    def log1p(self) -> object:
        """Take log(1 + u). `np.log1p(u)` calls this."""
        return (self + 1).log()

    def _cut_at_integers(self) -> Fork:
        """Cut the draw's interval wherever this number is whole."""
        draw = self._draw
        least, most = map(math.floor, self._range())
        draw.tree.require_room(most - least)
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
            self._refuse(_ROUNDED)
        return math.floor(self + 0.5)

    def rint(self) -> float:
        """Round to a whole number. `np.round` calls this."""
        return float(round(self))

    def __floordiv__(self, x: float) -> float:
        return float(math.floor(self / x))

    def __mod__(self, x: float) -> object:
        return self - x * math.floor(self / x)

    def __neg__(self) -> Uniform:
        return self * -1

    def __abs__(self) -> Uniform:
        return -self if self < 0 else self

    def __eq__(self, other: object) -> Any:
        """A continuous number equals nothing but itself, so it can serve as a label."""
        if isinstance(other, np.ndarray):
            return self._entrywise(operator.eq, other, bool)
        self._require_fine()
        if not isinstance(other, Uniform) or self._draw is not other._draw:
            return False
        parts = operator.attrgetter("_scale", "_shift", "_inner", "_is_exp")
        return parts(self) == parts(other)

    def __ne__(self, other: object) -> Any:
        return (self == other) ^ True

    def __hash__(self) -> int:
        """Hashes may tie. Let them all tie, so that a run with floats shows whether they matter."""
        self._require_fine()
        return 0

    def _require_fine(self) -> None:
        """Beside a much larger shift, a float keeps few of the draw's digits, and values tie."""
        if abs(self._shift) > _MAX_SHIFT * abs(self._scale):
            self._refuse("added to a number so large that rounding takes its digits")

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


class UniformDraws:
    """Every run's i-th draw is one object, so what it has worked out serves them all."""

    def __init__(self, tree: ChoiceTree) -> None:
        self._tree, self._races = tree, Races(tree)
        self._draws: list[Draw] = []
        self._values: list[Uniform] = []
        self._ahead: Iterator[Uniform | float] = iter(())
        self._undecided = True

    def start(self, floats: list[float] | None) -> None:
        """Begin a run, which is given these floats if there are any."""
        self._undecided = floats is None
        self._ahead = iter(self._values if floats is None else floats)
        self._races.start()
        for draw in self._draws:
            draw.interval = WHOLE

    def random(self, size: Size = None, dtype: object = None, out: object = None) -> Any:
        """Draw from (0, 1), as `Generator.random` does. An undecided array holds objects."""
        if out is not None:
            self._tree.refuse("random(out=...) makes floats of draws, which cannot be followed.")
        if size is None:
            return self.one()
        array = np.empty(size, object if self._undecided else float)
        for i in range(array.size):
            array.flat[i] = self.one()
        return array

    def one(self) -> Any:
        """Draw from (0, 1), as `random.random` does."""
        for value in self._ahead:
            return value
        if not self._undecided:
            self._tree.refuse(self._tree.if_path_differs)
        self._draws.append(Draw(self._tree, self._races))
        self._values.append(Uniform(self._draws[-1]))
        return self._values[-1]

    def witnesses(self) -> list[float] | None:
        """Give distinct floats that follow the run just ended, unless rounding could divert one."""
        narrow = max(10 * self._tree.rounding.negligible, 1e-11)
        floats, raced = [], self._races.witnesses()
        for i, draw in enumerate(self._draws, 1):
            share, room = 0.2 + 0.6 * (i * _GOLDEN % 1), draw.interval.width
            if draw in raced:
                e, mirrored = raced[draw]
                share, room = abs(mirrored - math.exp(-(1 + share) * e)), room * e / 100
            if room < narrow:
                return None
            floats.append(draw.interval.start + draw.interval.width * share)
        return floats
