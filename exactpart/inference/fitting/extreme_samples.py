"""Prove that a sample of one block, or of singletons alone, has no single most likely parameter.

Let p be the sample's probability under an exchangeable model. Let q be the chance that two items
are unlike those of the sample: apart if it is one block, and together if it is all singletons. The
sample is the event that none of its C(n, 2) pairs is so, hence

    1 - C(n, 2) q <= p <= 1 - q.

So p is 1 just where q is 0. If that is at two points of the range, the maximum is not single. If it
is at none, and yet q tends to 0 along a path, then p tends to 1 and has no maximum.

A `Region` finds a point of the range that meets a condition, or proves that there is none. A
`Chart` is a piece of the range, with each coordinate on an `Axis` between two bounds. A path gives
each parameter as a rational function of ε, and lies in a chart at ε = 1/2, 1/3, ... Only paths
along which q is rational in ε too are used. In lowest terms, its value at ε = 0 is its limit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from ...arithmetic.conditions import Condition, either, nonzero, zero
from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.regions import Region
from ...arithmetic.substitution import Point, at
from ...arithmetic.values import (
    ONE,
    ZERO,
    Undefined,
    Value,
    parameters_of,
    product,
    symbol,
    varying_functions,
)
from ...candidates.candidate import Candidate
from ...candidates.rules import FormulaRule, Rule, steps
from ...combinatorics import Composition, in_order
from ...display.cells import plain
from ...errors import InputError
from ...formulas.evaluation import Blocks
from ...formulas.writing import formula_of
from ...laws.chains import probability_of
from ...verification.validity import Validity
from .charts import Axis, Chart, charts_of

ADVICE = "Bound the range with where (--where), or give a parameter a value."
_EPSILON = "eps'"  # which is the name of no parameter
_TINY = fmpq(1, 10**1000)  # an ε by which a path has taken its last sign


def refuse_extreme_sample(candidate: Candidate, blocks: Blocks, domain: Condition) -> None:
    """Raise `InputError` if it is proved that no one value in the domain is the most likely."""
    if not Validity.of(candidate).is_exchangeable(blocks.n):
        return
    unlike, sample = ((1, 1), "one block") if blocks.k == 1 else ((2,), "all singletons")
    q = plain_probability(candidate, unlike)
    region, names = Region(domain), candidate.parameters
    if first := region.point(zero(q), names=names):
        elsewhere = either(*(nonzero(symbol(name) - first[name]) for name in names))
        if second := region.point(zero(q), elsewhere, names=names):
            places = (", ".join(f"{x} = {_written(y[x])}" for x in names) for y in (first, second))
            raise InputError(
                f"The likelihood has no single maximum: it is 1 at {', and at '.join(places)}. "
                f"The sample is {sample}. {ADVICE}"
            )
    elif path := _path_to_zero(q, charts_of(domain, names)):
        ways = (_way(name, x) for name, x in path.items())
        raise InputError(
            f"The likelihood has no maximum: it is below 1, and tends to 1 as {' and '.join(ways)}."
            f" The sample is {sample}. {ADVICE}"
        )


def plain_probability(candidate: Candidate, sizes: Composition) -> Value:
    """Seat the items one at a time, or evaluate the EPPF as it is written."""
    if isinstance(candidate, Rule):
        seats = candidate if isinstance(candidate, FormulaRule) else candidate.weights
        return product(steps(seats, in_order(sizes)[1:]))
    return probability_of(candidate, sizes)


def _written(x: Value) -> str:
    return plain(formula_of(x))


def _way(name: str, x: Value) -> str:
    """Say where a parameter goes along a path."""
    if (end := _limit(x)) is not None:
        return f"{name} {'tends to' if parameters_of(x) else 'stays at'} {_written(end)}"
    return runs_off(name, enclose(at(x, {_EPSILON: _TINY})))


def runs_off(name: str, far: Ball) -> str:
    """Say that a parameter grows without bound, on the side of this value."""
    return f"{name} runs off to {'minus infinity' if far < 0 else 'infinity'}"


def _path_to_zero(x: Value, charts: Sequence[Chart]) -> Point | None:
    """Give a path along which x tends to 0, if one of the simplest paths is such."""
    for chart in charts:
        for coordinates in _paths(chart.axes, {}) if chart.unsolved is True else ():
            path = {name: at(y, coordinates) for name, y in chart.values.items()}
            with suppress(Undefined):  # a path on which x has no value is passed over
                along = at(x, path)
                if not varying_functions(along, *path.values()) and _limit(along) == 0:
                    return path
    return None


def _limit(x: Value) -> Value | None:
    """Give the limit of a rational function as ε tends to 0, or None if it is infinite."""
    with suppress(Undefined):
        return at(x, {_EPSILON: ZERO})
    return None


def _paths(axes: Sequence[Axis], earlier: Point) -> Iterator[Point]:
    """Let each coordinate in turn keep one place on its axis, or go to either end."""
    if not axes:
        yield earlier
        return
    axis, small = axes[0], symbol(_EPSILON)
    low, high = (None if end is None else at(end, earlier) for end in (axis.low, axis.high))
    # u is the distance from an end. On a bounded axis it is the odds between the two ends.
    for u in (ZERO, 1 / small) if axis.whole else (ONE, small, 1 / small):
        if low is None:
            place = u - (0 if axis.whole else 1 / u) if high is None else high - u
        elif high is None:
            place = low + u
        elif axis.whole:
            place = low if u == 0 else high
        else:
            place = low + (high - low) * u / (1 + u)
        yield from _paths(axes[1:], {**earlier, axis.name: place})
