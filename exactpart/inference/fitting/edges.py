"""Prove that a rational function of the parameters tends to 0 at an edge of their range.

A path gives each parameter as a rational function of ε, and lies in the range at ε = 1/2, 1/3, ...
Along it the function is rational in ε too. So in lowest terms, its value at ε = 0 is its limit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...arithmetic.substitution import Point, at
from ...arithmetic.values import ONE, ZERO, Symbolic, Undefined, Value, symbol
from .charts import Axis, Chart

EPSILON = "eps'"  # which is the name of no parameter


def path_to_zero(x: Value, charts: Sequence[Chart]) -> Point | None:
    """Give a path along which x tends to 0, if one of the simplest paths is such."""
    for chart in charts:
        for coordinates in _paths(chart.axes, {}) if chart.unsolved is True else ():
            path = {name: at(y, coordinates) for name, y in chart.values.items()}
            with suppress(Undefined):
                if limit(at(x, path)) == 0:
                    return path
    return None


def limit(x: Value) -> Value | None:
    """Give the limit as ε tends to 0, or None if it is infinite or x is not rational in ε."""
    atoms = x.atoms if isinstance(x, Symbolic) else ()
    if all(atom.kind == "parameter" or not atom.parameters for atom in atoms):
        with suppress(Undefined):
            return at(x, {EPSILON: ZERO})
    return None


def _paths(axes: Sequence[Axis], earlier: Point) -> Iterator[Point]:
    """Let each coordinate in turn keep one place on its axis, or go to either end."""
    if not axes:
        yield earlier
        return
    axis, small = axes[0], symbol(EPSILON)
    low, high = (None if end is None else at(end, earlier) for end in (axis.low, axis.high))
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
