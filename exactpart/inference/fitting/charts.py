"""Cut the parameters' range into pieces, in each of which every coordinate runs between two bounds.

The range is a `Condition`: signs of exact values, and whether they are integers, joined by `and`
and `or`. Each step below replaces a condition by cases that together say the same, so the charts
cover the range exactly, though they may overlap.

An `or` gives several pieces, and so do the signs of a product's factors. An equation is solved for
a parameter, and "x is an integer" makes x a coordinate. What is left are inequalities. Those that
are linear in the last coordinate bound it, and are then eliminated, as by Fourier and Motzkin. Any
other stays with the chart, as a condition that its points must also meet.

>>> from ...arithmetic.values import symbol
>>> s, t = symbol("s"), symbol("t")
>>> (chart,) = charts_of(both(positive(-s), positive(t), integer(-t / s)), ("s", "t"))
>>> chart.values["t"], [(axis.low, axis.high) for axis in chart.axes]
((-m'*s), [(1, None), (None, 0)])
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from flint import fmpq

from ...arithmetic.conditions import (
    Condition,
    Junction,
    Relation,
    both,
    conjuncts,
    either,
    integer,
    nonnegative,
    nonzero,
    positive,
    relation,
    zero,
)
from ...arithmetic.enclosures import integer_part
from ...arithmetic.polynomials import coefficients_in
from ...arithmetic.substitution import Point, at, condition_at
from ...arithmetic.values import (
    ONE,
    Symbolic,
    Value,
    as_rational,
    parameters_of,
    symbol,
    varying_functions,
)
from ...errors import UndecidedError

Names = tuple[str, ...]


class Axis(NamedTuple):
    """A coordinate, whose bounds are written in the earlier ones. None is infinite."""

    name: str
    low: Value | None
    high: Value | None
    closed: tuple[bool, bool]  # whether it takes each bound
    whole: bool = False  # whether it takes only whole numbers; its bounds are then constants

    def end(self, side: int) -> Value | None:
        return self.high if side > 0 else self.low

    def cut(self, low: int | fmpq | None, high: int | fmpq | None) -> Axis | None:
        """Keep the whole numbers from `low` to `high`, or give None if the axis has none
        of them.
        """
        first = max(_rationals(low, self.low), default=None)
        last = min(_rationals(high, self.high), default=None)
        if first is not None and last is not None and first > last:
            return None
        return Axis(self.name, first, last, (first is not None, last is not None), whole=True)


def _rationals(*ends: Value | int | None) -> list[fmpq]:
    return [as_rational(ONE * end) for end in ends if end is not None]


class Chart(NamedTuple):
    """A piece of the range, as the image of the points that lie on some axes."""

    axes: tuple[Axis, ...]  # the whole-number ones first
    values: Point  # each parameter, in the coordinates
    unsolved: Condition = True  # what a point must also meet


class _Bound(NamedTuple):
    value: Value
    is_closed: bool


@lru_cache(maxsize=64)
def charts_of(condition: Condition, names: Names) -> tuple[Chart, ...]:
    """List charts that cover the values of these parameters that meet the condition."""
    charts = _charts(condition, (), names)
    return tuple(chart._replace(values={x: chart.values[x] for x in names}) for chart in charts)


def _charts(condition: Condition, whole: Names, real: Names) -> Iterator[Chart]:
    """List the charts in which these names are whole numbers, and these are any numbers."""
    if condition is False:
        return
    parts = [y for x in conjuncts(condition) for y in conjuncts(_in_factors(x, whole))]
    tests = [x for x in parts if isinstance(x, Relation)]
    if any(x is False for x in parts):
        return
    if (equation := next((x for x in tests if x.kind in ("==", "integer")), None)) is not None:
        parts.remove(equation)
        yield from _solved(equation, both(*parts), whole, real)
    elif (choice := next((x for x in parts if isinstance(x, Junction)), None)) is not None:
        parts.remove(choice)
        for option in choice.parts:
            yield from _charts(both(option, *parts), whole, real)
    elif real:
        yield from _bounded(tests, whole, real)
    elif chart := _counted(tests, whole):
        yield chart


def _in_factors(test: Condition, whole: Names) -> Condition:
    """Say the same with one irreducible polynomial in each comparison."""
    if not isinstance(test, Relation):
        return test
    x, kind = test.value, test.kind
    if kind in ("integer", "fractional"):
        is_whole = x.is_polynomial and all(atom.name in whole for atom in x.atoms)
        if is_whole and all(c.q == 1 for c in x.numerator.coeffs()):
            return kind == "integer"
        return test
    if kind == "!=":
        return either(positive(x), positive(-x))
    (factor, power), *others = x.factors[1]
    if not others and power == 1:
        return test
    rest = x / factor if power > 0 else x * factor
    if kind == "==":
        return either(zero(factor), zero(rest)) if power > 0 else both(nonzero(factor), zero(rest))
    own = kind if power > 0 else ">"
    cases = (both(relation(own, factor * s), relation(kind, rest * s)) for s in (1, -1))
    return either(*cases)


def _linear(x: Symbolic, name: str) -> tuple[Value, Value] | None:
    """Write a polynomial as slope · y + rest, for the atom y of this name, if it is so."""
    rest, *higher = coefficients_in(x, name) if x.is_polynomial else [x]
    # A parameter may also stand inside another atom, as a does in a + exp(a).
    if len(higher) != 1 or name in parameters_of(rest, *higher):
        return None
    return higher[0], rest


def _solved(test: Relation, others: Condition, whole: Names, real: Names) -> Iterator[Chart]:
    """List the charts in which an equation holds, or a value is an integer, besides the
    `others`.
    """
    x = test.value
    if test.kind == "integer":
        if name := next((name for name in real if x in (symbol(name), -symbol(name))), None):
            return _charts(others, (*whole, name), tuple(y for y in real if y != name))
        # x equals a new whole number, whose primes keep its name apart from all the others.
        name = "m" + "'" * (1 + max(name.count("'") for name in (*whole, *real)))
        return _charts(both(zero(x - symbol(name)), others), (*whole, name), real)
    for atom in varying_functions(x):
        # An equation that is linear in a root gives the root's value, which is raised to its order.
        if atom.kind == "root" and (line := _linear(x, atom.name)):
            y = -line[1] / line[0]
            raised = both(zero(y**atom.order - atom.arguments[0]), nonnegative(y), others)
            return _charts(raised, whole, real)
    names = [name for name in real[::-1] if name in x.parameters] or whole
    lines = [(name, *line) for name in names if (line := _linear(x, name))]
    if not lines:
        raise UndecidedError("The range has an equation that could not be solved for a parameter.")
    name, slope, rest = min(lines, key=lambda line: len(parameters_of(line[1])))
    return chain(
        _with(name, -rest / slope, both(nonzero(slope), others), whole, real),
        _charts(both(zero(slope), zero(rest), others), whole, real),
    )


def _with(name: str, x: Value, condition: Condition, whole: Names, real: Names) -> Iterator[Chart]:
    """List the charts in which one name stands for x."""
    condition = both(condition_at(condition, {name: x}), name in real or integer(x))
    whole, real = (tuple(y for y in names if y != name) for names in (whole, real))
    for chart in _charts(condition, whole, real):
        yield chart._replace(values={**chart.values, name: at(x, chart.values)})


def _bounded(tests: Sequence[Relation], whole: Names, real: Names) -> Iterator[Chart]:
    """Bound the last real coordinate, for each choice of the signs of its coefficients.

    A test slope · x + rest > 0 is a lower bound on x if the slope is positive, an upper bound if it
    is negative, and else a test of the rest. For each choice of the tightest lower and upper bound,
    the earlier coordinates must make them the tightest, and leave room between them.
    """
    name = real[-1]
    lines, outer, unsolved = [], [], []  # the tests that are linear in it, without it, and the rest
    for test in tests:
        if name not in test.parameters:
            outer.append(test)
        elif test.kind != "fractional" and (line := _linear(test.value, name)):
            lines.append((test.kind, *line))
        else:
            unsolved.append(test)
    signs = [[s for s in (1, -1, 0) if _has_sign(slope, s) is not False] for _, slope, _ in lines]
    for choice in product(*signs):
        needed: list[Condition] = [*outer]
        sides: dict[int, list[_Bound]] = {1: [], -1: []}
        for (kind, slope, rest), s in zip(lines, choice):
            needed.append(both(_has_sign(slope, s), s != 0 or relation(kind, rest)))
            if s:
                sides[-s].append(_Bound(-rest / slope, kind == ">="))
        for (low, below), (high, above) in product(*(_tightest(sides[s], s) for s in (-1, 1))):
            chosen = both(*needed, below, above)
            has_low, has_high = (bool(x and x.is_closed) for x in (low, high))
            room = not (low and high) or positive(high.value - low.value)
            for chart in _charts(both(chosen, room), whole, real[:-1]):
                first, last = (at(x.value, chart.values) if x else None for x in (low, high))
                axis = Axis(name, first, last, (has_low, has_high))
                left = both(chart.unsolved, condition_at(both(*unsolved), chart.values))
                yield Chart((*chart.axes, axis), {**chart.values, name: symbol(name)}, left)
            if low and high and has_low and has_high:  # closed bounds may meet in a single point
                pinched = both(chosen, zero(high.value - low.value), *unsolved)
                yield from _with(name, low.value, pinched, whole, real)


def _has_sign(x: Value, sign: int) -> Condition:
    return positive(x * sign) if sign else zero(x)


def _tightest(bounds: list[_Bound], side: int) -> list[tuple[_Bound | None, Condition]]:
    """Give each bound with the condition for it to be the tightest. An open one wins a tie."""
    bounds = sorted(bounds, key=lambda bound: bound.is_closed)
    cases: list[tuple[_Bound | None, Condition]] = []
    for i, own in enumerate(bounds):
        gaps = [(other.value - own.value) * side for other in bounds]
        is_tightest = both(*map(positive, gaps[:i]), *map(nonnegative, gaps[i + 1 :]))
        if is_tightest is not False:
            cases.append((own, is_tightest))
    return cases or [(None, True)]


def _counted(tests: Sequence[Relation], whole: Names) -> Chart | None:
    """Bound each whole-number coordinate by constants, or give None if one has no value left."""
    axes = {name: Axis(name, None, None, (False, False), whole=True) for name in whole}
    unsolved = []
    for test in tests:
        name = min(test.parameters)
        line = test.kind != "fractional" and _linear(test.value, name)
        if not line or parameters_of(*line):
            unsolved.append(test)
            continue
        # The test says that side · name is below x, or at most x. So it is at most `most`.
        side = -1 if positive(line[0]) else 1
        x = -line[1] / line[0] * side
        most = -integer_part(-x) - 1 if test.kind == ">" else integer_part(x)
        if not (axis := axes[name].cut(None, most) if side > 0 else axes[name].cut(-most, None)):
            return None
        axes[name] = axis
    single = {name: x.low for name, x in axes.items() if x.low is not None and x.low == x.high}
    values = {name: single.get(name, symbol(name)) for name in whole}
    left = condition_at(both(*unsolved), values)
    kept = tuple(axis for name, axis in axes.items() if name not in single)
    return None if left is False else Chart(kept, values, left)
