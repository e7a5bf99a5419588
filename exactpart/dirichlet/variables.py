"""A sympy.stats distribution on the reals or the integers: its exact masses, and draws from it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from math import inf, isfinite, nextafter
from typing import Any

import sympy
from sympy.stats.crv import SingleContinuousDistribution
from sympy.stats.drv import SingleDiscreteDistribution
from sympy.stats.frv import SingleFiniteDistribution
from sympy.stats.rv import RandomSymbol

from ..arithmetic.conditions import integer
from ..arithmetic.enclosures import integer_part
from ..arithmetic.values import ONE, ZERO, Value, parameters_of, total
from ..errors import InputError, LimitError
from .cells import CellReader, Gap, Point, order, read_point
from .numbers import Numbers

MAX_TERMS, MAX_SCANNED = 10_000, 1_000_000  # of a distribution on the integers


def read_distribution(base: Any, numbers: Numbers) -> Variable | dict[Any, Any]:
    """Take a random variable or its distribution. One with finitely many values gives a mapping."""
    law = getattr(base.pspace, "distribution", None) if isinstance(base, RandomSymbol) else base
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


def _without_floats(law: Any, numbers: Numbers) -> Any:
    floats = law.atoms(sympy.Float)
    exact = {x: sympy.sympify(numbers.exactly(numbers.read(float(x), "base"))) for x in floats}
    return law.xreplace(exact)


@dataclass(frozen=True)
class Variable:
    law: Any

    @property
    def is_diffuse(self) -> bool:
        return isinstance(self.law, SingleContinuousDistribution)

    def __str__(self) -> str:
        name = type(self.law).__name__.removesuffix("Distribution")
        return f"{name}({', '.join(map(str, self.law.args))})"

    def may_give(self, point: Point, numbers: Numbers) -> bool:
        if parameters_of(point) or self.law.set.free_symbols:
            return True
        return CellReader(numbers, True, self.is_diffuse).read(self.law.set).holds(point)

    def mass(self, piece: Point | Gap, numbers: Numbers) -> Value:
        if isinstance(piece, Gap):
            below = ZERO if piece.low is None else self._at_most(piece.low, numbers)
            if piece.high is None:
                return 1 - below
            return self._at_most(piece.high, numbers) - self.mass(piece.high, numbers) - below
        if self.is_diffuse or integer(piece) is False or not self.may_give(piece, numbers):
            return ZERO
        return numbers.read(self.law.pdf(sympy.sympify(numbers.exactly(piece))), "base")

    def _at_most(self, x: Value, numbers: Numbers) -> Value:
        low, high = (
            None if end.is_infinite else read_point(end, numbers, True)
            for end in (self.law.set.inf, self.law.set.sup)
        )
        if low is not None and order(x, low, numbers) < self.is_diffuse:
            return ZERO
        if high is not None and order(x, high, numbers) >= 0:
            return ONE
        if self.is_diffuse:
            return numbers.read(self.law.cdf(sympy.sympify(numbers.exactly(x))), "base")
        if parameters_of(x):
            raise InputError(
                f"A cell of a discrete base needs a number in place of {numbers.text(x)}."
            )
        last, tail = int(integer_part(x)), ZERO
        if low is None:  # one infinite sum serves every cell, so that it cancels where it should
            i, low = sympy.Symbol("i", integer=True), ZERO
            tail = numbers.read(sympy.Sum(self.law.pdf(i), (i, -sympy.oo, -1)), "base")
        points = range(int(low), last + 1) or range(last + 1, int(low))
        if abs(last - low) > MAX_TERMS:
            raise LimitError(f"A cell ends at {last}, past the limit of {MAX_TERMS:,} terms.")
        return tail + total(self.mass(ONE * i, numbers) for i in points) * (
            1 if last >= low else -1
        )

    def quantiles(self, levels: list[float]) -> list[Any]:
        """Turn uniform numbers into draws, in floating point."""
        if names := sorted(map(str, self.law.free_symbols)):
            raise InputError(f"A draw needs a value for {' and '.join(names)} in the base {self}.")
        x = sympy.Dummy(real=True)
        low, high = float(self.law.set.inf), float(self.law.set.sup)
        if self.is_diffuse:
            cdf = _numerical(x, self.law.cdf(x))
            return [_inverse(cdf, level, low, high) for level in levels]
        pmf, points, ends = _numerical(x, self.law.pdf(x)), list[int](), [0.0]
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


def _numerical(x: Any, expression: Any) -> Callable[[float], float]:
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
    """Bisect until the ends are neighbouring floats. An infinite end is approached by doubling."""
    while True:
        if high == inf:
            middle = 0.0 if low == -inf else low + max(abs(low), 1)
        else:
            middle = high - max(abs(high), 1) if low == -inf else low / 2 + high / 2
        if not low < middle < high:
            return low if low > -inf else high
        low, high = (middle, high) if cdf(middle) < level else (low, middle)
