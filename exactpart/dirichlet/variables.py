"""A sympy.stats distribution on the reals or the integers: its exact masses, and draws from it.

The mass of a point is 0 under a density, and else the law's `pdf` there. The mass of a `Gap`, the
open interval from a to b, is F(b) - P({b}) - F(a), where F(x) = P(X <= x). SymPy supplies only the
formulas. `Numbers` reads them as exact `Value`s, and where a point lies is decided on those.

A draw is made by inversion from a uniform number, in floating point.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from math import inf, isfinite, nextafter

import sympy
from sympy import Basic, Expr
from sympy.stats.crv import SingleContinuousDistribution
from sympy.stats.drv import SingleDiscreteDistribution
from sympy.stats.frv import SingleFiniteDistribution
from sympy.stats.rv import RandomSymbol, SinglePSpace

from ..arithmetic.conditions import integer
from ..arithmetic.enclosures import integer_part
from ..arithmetic.values import ONE, ZERO, Value, as_rational, parameters_of, total
from ..errors import InputError, LimitError
from .cells import CellReader, Gap, Point, is_number, order, read_number
from .numbers import Numbers

# For a distribution on the integers: the masses in one exact sum, and those scanned for a draw.
MAX_TERMS = 10_000
MAX_SCANNED = 1_000_000


def read_distribution(base: Basic, numbers: Numbers) -> Variable | dict[Expr, Expr]:
    """Take a random variable or its distribution. One with finitely many values gives a mapping."""
    law = base
    if isinstance(base, RandomSymbol) and isinstance(base.pspace, SinglePSpace):
        law = base.pspace.distribution
    if isinstance(law, SingleFiniteDistribution) and not law.is_symbolic:
        return dict(_without_floats(law, numbers).dict)
    if not isinstance(law, SingleContinuousDistribution | SingleDiscreteDistribution):
        raise InputError(
            f"base={base} must be one sympy.stats variable on the reals, with parameters that are "
            'not random, such as Normal("x", 0, 1).'
        )
    if isinstance(law, SingleContinuousDistribution):
        if law.pdf(sympy.Dummy(real=True)).has(sympy.DiracDelta):
            raise InputError(
                f"base={base} has a DiracDelta in its density: give atoms as a mapping."
            )
    elif not law.set.is_subset(sympy.S.Integers):
        raise InputError(f"base={base} must take whole values, or be given as a mapping.")
    return Variable(_without_floats(law, numbers))


def _without_floats(law: Basic, numbers: Numbers) -> Basic:
    """Replace each float among the law's parameters by the exact number that it stands for."""
    floats = law.atoms(sympy.Float)
    exact = {x: sympy.sympify(numbers.exactly(numbers.read(float(x), "base"))) for x in floats}
    return law.xreplace(exact)


@dataclass(frozen=True)
class Variable:
    """The sympy.stats distribution `law`. It is diffuse if it has a density."""

    law: Basic

    @property
    def is_diffuse(self) -> bool:
        return isinstance(self.law, SingleContinuousDistribution)

    def __str__(self) -> str:
        name = type(self.law).__name__.removesuffix("Distribution")
        return f"{name}({', '.join(map(str, self.law.args))})"

    def may_give(self, point: Point, numbers: Numbers) -> bool:
        """Say whether the point is in the support. With a symbol in either, it is taken to be."""
        if not is_number(point) or parameters_of(point) or self.law.set.free_symbols:
            return True
        return (
            CellReader(numbers, numeric=True, diffuse=self.is_diffuse)
            .read(self.law.set)
            .holds(point)
        )

    def mass(self, piece: Point | Gap, numbers: Numbers) -> Value:
        if isinstance(piece, Gap):
            below = ZERO if piece.low is None else self._at_most(piece.low, numbers)
            if piece.high is None:
                return 1 - below
            return self._at_most(piece.high, numbers) - self.mass(piece.high, numbers) - below
        if self.is_diffuse or not is_number(piece):
            return ZERO
        if integer(piece) is False or not self.may_give(piece, numbers):
            return ZERO
        return numbers.read(self.law.pdf(sympy.sympify(numbers.exactly(piece))), "base")

    def _at_most(self, x: Value, numbers: Numbers) -> Value:
        """Give P(X <= x)."""
        low, high = (
            None if end.is_infinite else read_number(end, numbers)
            for end in (self.law.set.inf, self.law.set.sup)
        )
        # The lowest point has no mass under a density, but may have some on the integers.
        if low is not None and order(x, low, numbers) < (1 if self.is_diffuse else 0):
            return ZERO
        if high is not None and order(x, high, numbers) >= 0:
            return ONE
        if self.is_diffuse:
            return numbers.read(self.law.cdf(sympy.sympify(numbers.exactly(x))), "base")
        if parameters_of(x):
            raise InputError(
                f"A cell of a discrete base needs a number in place of {numbers.text(x)}."
            )
        last = int(integer_part(x))
        first = 0 if low is None else int(as_rational(low))
        tail: Value = ZERO  # the mass below `first`
        if low is None:  # one infinite sum serves every cell, so that it cancels where it should
            i = sympy.Symbol("i", integer=True)
            tail = numbers.read(sympy.Sum(self.law.pdf(i), (i, -sympy.oo, -1)), "base")
        if abs(last - first) > MAX_TERMS:
            raise LimitError(f"A cell ends at {last}, past the limit of {MAX_TERMS:,} terms.")
        points = range(first, last + 1) if last >= first else range(last + 1, first)
        between = total(self.mass(ONE * i, numbers) for i in points)
        return tail + between if last >= first else tail - between

    def quantiles(self, levels: list[float]) -> Sequence[float]:
        """Turn uniform numbers into draws, in floating point."""
        if names := sorted(map(str, self.law.free_symbols)):
            raise InputError(f"A draw needs a value for {' and '.join(names)} in the base {self}.")
        x = sympy.Dummy(real=True)
        low, high = float(self.law.set.inf), float(self.law.set.sup)
        if self.is_diffuse:
            cdf = _numerical(x, self.law.cdf(x))
            return [_inverse(cdf, level, low, high) for level in levels]
        pmf = _numerical(x, self.law.pdf(x))
        points: list[int] = []
        ends = [0.0]  # the levels from ends[i] up to ends[i + 1] give points[i]
        for point in _integers(low, high):
            if ends[-1] > max(levels, default=-1):
                break
            if len(points) > MAX_SCANNED:
                raise LimitError(f"A draw from {self} is past the limit of {MAX_SCANNED:,} values.")
            points.append(point)
            ends.append(ends[-1] + pmf(point) * (point in self.law.set))
        return [points[min(bisect_right(ends, level), len(points)) - 1] for level in levels]


def _integers(low: float, high: float) -> Iterator[int]:
    """List the integers of an interval, from its point nearest to 0 outwards."""
    start = int(min(max(0, low), high))
    for step in count():
        if not (near := sorted(x for x in {start - step, start + step} if low <= x <= high)):
            return
        yield from near


def _numerical(x: Expr, expression: Expr) -> Callable[[float], float]:
    """Evaluate with floats, and with mpmath where they overflow or lack the function."""
    import mpmath

    quick = wide = sympy.lambdify(x, expression, "mpmath")
    with suppress(NotImplementedError):  # `math` has no integral, nor most special functions
        quick = sympy.lambdify(x, expression, "math")

    def value(point: float) -> float:
        with suppress(ArithmeticError, ValueError, TypeError, NameError):
            if isfinite(result := float(quick(float(point)))):
                return result
        try:
            return float(mpmath.re(wide(mpmath.mpf(point))))
        except ZeroDivisionError:  # a distribution function is continuous at an end of its support
            return value(nextafter(point, inf))
        except TypeError:  # a sum as far as the point
            return float(expression.subs(x, point).doit())

    return value


def _inverse(cdf: Callable[[float], float], level: float, low: float, high: float) -> float:
    """Find where the distribution function reaches the level, by bisection between `low` and
    `high`.

    It goes on until the ends are neighbouring floats. An infinite end is approached by doubling.
    """
    while True:
        if high == inf:
            middle = 0.0 if low == -inf else low + max(abs(low), 1)
        else:
            middle = high - max(abs(high), 1) if low == -inf else low / 2 + high / 2
        if not low < middle < high:
            return low if low > -inf else high
        low, high = (middle, high) if cdf(middle) < level else (low, middle)
