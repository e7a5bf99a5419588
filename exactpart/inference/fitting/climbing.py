"""Look for the peaks of a likelihood on a chart. Nothing here is a proof.

Each coordinate is stretched over the whole line, as by a logarithm or a logit, and Newton's method
climbs there. A stretched coordinate that goes far enough has come to an end of its axis: the peak
then lies on that boundary if it is closed, and otherwise the coordinate runs off.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from itertools import product
from typing import NamedTuple

from flint import arb, fmpq

from ...arithmetic.enclosures import Ball
from ...arithmetic.precision import at_precision
from ...arithmetic.values import Undefined, Value
from .charts import Axis, Chart
from .jets import Jet, Jets, holds, jet_of
from .likelihood import Likelihood

_NEAR = 8  # a stretched coordinate at which a closed end is first tried
_MIDDLE, _SPACING = 0.1, {1: 0.45, 2: 1.9, 3: 2.6}  # of the grid, which so avoids simple numbers
_MOST_STEPS, _MOST_HALVINGS, _MOST_STARTS = 60, 12, 4
_SETTLED = 1e-9

Place = Callable[[Axis, Jet | None, Jet | None], Jet]  # a coordinate, from its axis and bounds


class Surface(NamedTuple):
    """A likelihood on a chart, with some coordinates `fixed`: at a whole number, or at a bound."""

    likelihood: Likelihood
    chart: Chart
    fixed: Mapping[str, Value] = {}
    is_widened: bool = False

    @property
    def far(self) -> int:
        """The greatest size of a stretched coordinate."""
        return self.likelihood.farthest if self.is_widened else self.likelihood.far

    @property
    def free(self) -> list[Axis]:
        return [axis for axis in self.chart.axes if axis.name not in self.fixed]

    def fixing(self, name: str, value: Value) -> Surface:
        return self._replace(fixed={**self.fixed, name: value})

    def coordinates(self, place: Place) -> Jets:
        point: dict[str, Jet] = {}
        for axis in self.chart.axes:
            if axis.name in self.fixed:
                point[axis.name] = jet_of(self.fixed[axis.name], point)
            else:
                low, high = (None if x is None else jet_of(x, point) for x in (axis.low, axis.high))
                point[axis.name] = place(axis, low, high)
        return point

    def parameters(self, coordinates: Jets) -> Jets:
        return {name: jet_of(x, coordinates) for name, x in self.chart.values.items()}

    def at(self, coordinates: Jets) -> Jet:
        """Give log p, with finite balls, or raise `Undefined`."""
        if holds(self.chart.unsolved, coordinates):
            jet = self.likelihood.at(self.parameters(coordinates))
            if not jet.gradient:  # it is constant nearby, as on a step of a floor
                jet = sum((x.times(0) for x in coordinates.values()), jet)
            if all(x.is_finite() for x in (jet.value, *jet.gradient, *jet.hessian)):
                return jet
        raise Undefined

    def falls_inwards(self, coordinates: Jets) -> bool:
        """Say whether log p is proved to fall as any real coordinate leaves its bound."""
        bound = [x.name for x in self.chart.axes if x.name in self.fixed and not x.whole]
        slacks = dict(zip(bound, Jet.variables([arb(0)] * len(bound))))

        def place(axis: Axis, low: Jet | None, high: Jet | None) -> Jet:
            if axis.name not in slacks:
                return Jet(coordinates[axis.name].value)
            if low and self.fixed[axis.name] == axis.low:
                return low + slacks[axis.name]
            assert high
            return high - slacks[axis.name]

        loose = self._replace(fixed={})
        with suppress(Undefined):
            slopes = loose.at(loose.coordinates(place)).gradient if bound else []
            return sum(g < 0 for g in slopes) == len(bound)
        return False

    def unstretched(self, stretched: Mapping[str, Ball], slopes: bool = False) -> Jets:
        balls = [stretched[axis.name] for axis in self.free]
        jets = iter(Jet.variables(balls) if slopes else map(Jet, balls))

        def place(axis: Axis, low: Jet | None, high: Jet | None) -> Jet:
            t = next(jets)
            if low and high:
                return low + (high - low) * (Jet(arb(1)) + t.times(-1).exp()) ** -1
            if low:
                return low + t.exp()
            return (high or t.exp()) - t.times(-1).exp()

        return self.coordinates(place)


class Peak(NamedTuple):
    surface: Surface
    stretched: Mapping[str, Ball]
    height: Ball
    is_settled: bool = True  # whether its whole numbers were seen to beat their neighbours

    @property
    def running(self) -> dict[Axis, int]:
        """The coordinates that run off, each with its side."""
        far, ts = self.surface.far, [self.stretched[x.name] for x in self.surface.free]
        if not any(abs(t) >= far - far // 20 for t in ts):  # a long climb may stall near its end
            return {}
        return {axis: _sign(t) for axis, t in zip(self.surface.free, ts) if abs(t) > far / 2}

    def precision(self) -> AbstractContextManager[None]:
        return _precision_for(self.surface, self.stretched)


def _precision_for(surface: Surface, stretched: Mapping[str, Ball]) -> AbstractContextManager[None]:
    axes = (x for x in surface.chart.axes if x.whole or x.name not in surface.fixed)
    farthest = max((abs(float(stretched[x.name])) for x in axes), default=0)
    return at_precision(128 + 64 * int(farthest / 16))


def _stand(surface: Surface, stretched: Mapping[str, Ball]) -> Peak | None:
    with suppress(Undefined), _precision_for(surface, stretched):
        return Peak(surface, stretched, surface.at(surface.unstretched(stretched)).value)
    return None


def peaks_on(surface: Surface, thorough: bool) -> list[Peak]:
    """Climb from the first possible point of a grid or, to be thorough, from its best few."""
    names = [axis.name for axis in surface.free]
    step = _SPACING.get(len(names), 4)
    near, far = (int(min(reach, surface.far) / step) for reach in (_NEAR, 22))
    spans = (range(-near, (far if None in x[1:3] else near) + 1) for x in surface.free)
    indices = sorted(product(*spans), key=lambda index: sum(map(abs, index)))
    grid: dict[tuple[int, ...], Peak] = {}
    for index in indices:
        if start := _stand(surface, {x: arb(_MIDDLE + step * i) for x, i in zip(names, index)}):
            grid[index] = start
            if not thorough:
                break

    def is_top(index: tuple[int, ...]) -> bool:
        around = (
            (*index[:j], i + s, *index[j + 1 :]) for j, i in enumerate(index) for s in (1, -1)
        )
        return not any(x in grid and grid[x].height > grid[index].height for x in around)

    starts = sorted((grid[x] for x in grid if is_top(x)), key=lambda x: -x.height.mid())
    return [peak for start in starts[:_MOST_STARTS] for peak in _rounded(_climbed(start))]


def followed(peak: Peak) -> list[Peak]:
    """Climb on from a peak that runs off, as far as the likelihood can be computed."""
    return _rounded(_climbed(peak._replace(surface=peak.surface._replace(is_widened=True))))


def _rounded(peak: Peak) -> list[Peak]:
    """Make the whole-number coordinates whole. Give the best, and those tried on the way."""
    infinite = [axis for axis, side in peak.running.items() if axis.end(side) is None]
    axis = next((x for x in peak.surface.free if x.whole and x not in infinite), None)
    if axis is None:
        inward = {**peak.stretched, **{axis.name: arb(_MIDDLE) for axis in peak.running}}
        flat = peak.running and _stand(peak.surface, inward)
        return [peak, flat] if flat and flat.height.overlaps(peak.height) else [peak]
    with peak.precision():
        relaxed = peak.surface.unstretched(peak.stretched)[axis.name].value
        m = int((relaxed + 0.5).mid().floor().unique_fmpz())
    found: dict[int, list[Peak]] = {}

    def height(m: int) -> Ball:
        if m not in found:
            is_inside = (axis.low is None or axis.low <= m) and (
                axis.high is None or m <= axis.high
            )
            start = is_inside and _stand(peak.surface.fixing(axis.name, fmpq(m)), peak.stretched)
            found[m] = _rounded(_climbed(start)) if start else []
        return max((x.height.mid() for x in found[m]), default=arb("-inf"))

    stride = 1
    while stride and len(found) < _MOST_STEPS:
        best = max(m, m - stride, m + stride, key=height)
        m, stride = best, stride // 2 if best == m else 2 * stride
    return [x._replace(is_settled=False) if stride else x for xs in found.values() for x in xs]


def _climbed(peak: Peak) -> Peak:
    """Climb, and go on along any closed end that is met."""
    surface, far = peak.surface, peak.surface.far
    for near in _NEAR, far:
        box = {
            x.name: [near if is_closed and not x.whole else far for is_closed in x.closed]
            for x in surface.free
        }
        peak = _climbed_within(peak, box)
        met = [
            (axis.name, end)
            for axis in surface.free
            for side, is_closed in zip((-1, 1), axis.closed)
            if is_closed and not axis.whole and peak.stretched[axis.name] * side >= near
            if (end := axis.end(side)) is not None
        ]
        for name, end in met:
            if start := _stand(surface.fixing(name, end), peak.stretched):
                face = _climbed(start)
                with face.precision():
                    stays = face.surface.falls_inwards(face.surface.unstretched(face.stretched))
                if (stays or near == far) and not face.height < peak.height:
                    return face
        if not met:
            break
    return peak


def _climbed_within(peak: Peak, box: Mapping[str, Sequence[int]]) -> Peak:
    """Keep each stretched coordinate from -box[name][0] to box[name][1]."""
    surface, names = peak.surface, list(box)
    for _ in range(_MOST_STEPS if names else 0):
        with peak.precision():
            try:
                jet = surface.at(surface.unstretched(peak.stretched, slopes=True))
            except Undefined:
                break
            ts = [peak.stretched[name] for name in names]
            moving, moves = list(range(len(names))), newton_step(jet, range(len(names)))[0]
            if held := {i for i, x in enumerate(moves) if ts[i] * _sign(x) >= box[names[i]][x > 0]}:
                moving = [i for i in moving if i not in held]
                moves = newton_step(jet, moving)[0]
            step = {names[i]: x for i, x in zip(moving, moves)}
            length = max((abs(float(x)) for x in step.values()), default=0)
            reach = max(2, *(abs(float(t)) for t in ts))
            higher = length and _along(peak, step, min(1, reach / length), length, box)
        peak = higher or peak
        if not higher or length < _SETTLED:
            break
    return peak


def _along(
    peak: Peak,
    step: Mapping[str, Ball],
    scale: float,
    length: float,
    box: Mapping[str, Sequence[int]],
) -> Peak | None:
    """Shorten a step until it goes up. If a long one does at once, lengthen it while it does."""

    def above(other: Peak, scale: float) -> Peak | None:
        moved = {x: (peak.stretched[x] + scale * dx).mid() for x, dx in step.items()}
        clipped = {x: max(arb(-box[x][0]), min(t, arb(box[x][1]))) for x, t in moved.items()}
        found = _stand(peak.surface, {**peak.stretched, **clipped})
        return found if found and found.height > other.height else None

    best = above(peak, scale)
    while best and length > 0.4 and (further := above(best, scale := 2 * scale)):
        best = further
    for halvings in range(1, 0 if best or length < _SETTLED else _MOST_HALVINGS):
        if best := above(peak, scale / 2**halvings):
            break
    return best


def newton_step(jet: Jet, indices: Sequence[int]) -> tuple[list[Ball], bool]:
    """Solve -H x = g in these coordinates, and say whether H is proved negative definite.

    If it is not, each pivot of the elimination is made positive, so that x still points uphill.
    """
    d = len(jet.gradient)
    rows = [[*(-jet.hessian[i * d + j] for j in indices), jet.gradient[i]] for i in indices]
    is_concave = True
    for i, row in enumerate(rows):
        if not row[i] > 0:
            is_concave = False
            if row[i].contains(0):  # as far as can be told, it is flat or straight this way
                row[i:] = [arb(1), *(arb(0) for _ in row[i + 2 :]), arb(_sign(row[-1]))]
            row[i] = abs(row[i])
        for j, below in enumerate(rows[i + 1 :], i + 1):
            below[:] = [x - y * row[j] / row[i] for x, y in zip(below, row)]
    step: list[Ball] = []
    for i, row in reversed(list(enumerate(rows))):
        step.insert(0, (row[-1] - sum(x * y for x, y in zip(row[i + 1 :], step))) / row[i])
    return step, is_concave


def _sign(x: Ball) -> int:
    return int(x > 0) - int(x < 0)
