"""Look for the peaks of a likelihood on a chart. Nothing here is a proof.

A `Chart` is a piece of the parameters' range, in which each coordinate runs along an `Axis`,
between bounds that may depend on the earlier ones. A `Likelihood` gives log p for the sample as a
`Jet`: balls for the value, the gradient and the Hessian.

Each coordinate is stretched over the whole line, as by a logarithm or a logit, and Newton's method
climbs there, from the best points of a grid. A stretched coordinate that goes far enough has come
to an end of its axis. The peak then lies on that boundary if it is closed, and otherwise the
coordinate runs off. A whole-number coordinate is first treated as real, and then the whole numbers
near it are tried.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from itertools import product
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from ...arithmetic.enclosures import Ball, bounds
from ...arithmetic.precision import at_precision
from ...arithmetic.values import Undefined, Value, as_fraction
from .charts import Axis, Chart
from .jets import UNIT, Jet, Jets, holds, jet_of
from .likelihood import Likelihood

_NEAR = 8  # a stretched coordinate at which a closed end is first tried
_GRID_REACH = 22  # how far the grid of starts goes along an axis with an infinite end
_MIDDLE = 0.1  # of the grid, which so avoids simple numbers
_SPACING = {1: 0.45, 2: 1.9, 3: 2.6}  # of the grid, by the number of coordinates
_MOST_STEPS, _MOST_HALVINGS, _MOST_STARTS = 60, 12, 4
_LONG = 0.4  # a step so long may be on a slope that levels off, as e^-t does
_SETTLED = 1e-9  # a step so short ends the climb
_ROUGH_BITS = 72  # for following a costly likelihood, whose sums are shorter at a low precision

Stretched: TypeAlias = Mapping[str, Ball]  # each free coordinate, on the whole line
Reach: TypeAlias = Mapping[str, Sequence[int]]  # how far each may go down, and up
Place = Callable[[Axis, Jet | None, Jet | None], Jet]  # a coordinate, from its axis and bounds


class Surface(NamedTuple):
    """A likelihood on a chart, with some coordinates `fixed`: at a whole number, or at a bound."""

    likelihood: Likelihood
    chart: Chart
    fixed: Mapping[str, Value] = {}
    is_widened: bool = False  # whether a peak that ran off is being followed further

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
        """Give each coordinate in turn its fixed value, or the one that `place` chooses between its
        bounds.
        """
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

    def at(self, coordinates: Jets, roughly: bool = False) -> Jet:
        """Give log p, with finite balls, or raise `Undefined`. A climb needs it only `roughly`."""
        if holds(self.chart.unsolved, coordinates):
            log_p = self.likelihood.estimate if roughly else self.likelihood.at
            jet = log_p(self.parameters(coordinates))
            if not jet.gradient:  # it is constant nearby, as on a step of a floor
                jet = sum((x.times(0) for x in coordinates.values()), jet)
            if all(x.is_finite() for x in (jet.value, *jet.gradient, *jet.hessian)):
                return jet
        raise Undefined

    def falls_inwards(self, coordinates: Jets) -> bool:
        """Say whether log p is proved to fall as any real coordinate leaves its bound.

        Each such coordinate is written as its bound, moved inwards by a slack. The derivative in
        every slack must be negative.
        """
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


class Peak(NamedTuple):
    """A point of a surface at which a climb stands, or has ended."""

    surface: Surface
    stretched: Stretched
    height: Ball = arb("nan")  # log p there
    is_settled: bool = True  # whether its whole numbers were seen to beat their neighbours

    @property
    def running(self) -> dict[Axis, int]:
        """The coordinates that run off, each with its side."""
        far, ts = self.surface.far, [self.stretched[x.name] for x in self.surface.free]
        if not any(abs(t) >= far - far // 20 for t in ts):  # a long climb may stall near its end
            return {}
        return {axis: _sign(t) for axis, t in zip(self.surface.free, ts) if abs(t) > far / 2}

    def precision(self) -> AbstractContextManager[None]:
        """Work with enough bits to tell a point at the distance e^-t from the end of its axis."""
        surface = self.surface
        bits = _ROUGH_BITS if surface.is_widened and not surface.likelihood.is_cheap else 128
        axes = (x for x in surface.chart.axes if x.whole or x.name not in surface.fixed)
        farthest = max((abs(float(self.stretched[x.name])) for x in axes), default=0)
        return at_precision(bits + 64 * int(farthest / 16))

    def coordinates(self, slopes: bool = False) -> Jets:
        """Map the stretched coordinates back to their axes. With `slopes`, they are the
        variables.
        """
        balls = [self.stretched[axis.name] for axis in self.surface.free]
        jets = iter(Jet.variables(balls) if slopes else map(Jet, balls))

        def place(axis: Axis, low: Jet | None, high: Jet | None) -> Jet:
            t = next(jets)
            if low and high:
                x = low + (high - low) / (UNIT + (-t).exp())
            elif low:
                x = low + t.exp()
            else:
                x = (high or t.exp()) - (-t).exp()
            return x.moved_to(x.value.mid())  # a nearby exact point will do, and may cost less

        with self.precision():
            return self.surface.coordinates(place)

    def parameters(self) -> Jets:
        with self.precision():
            return self.surface.parameters(self.coordinates())


def _stand(surface: Surface, stretched: Stretched) -> Peak | None:
    """Find the height at a point. One where that fails is passed over, which claims nothing."""
    peak = Peak(surface, stretched)
    with suppress(Undefined), peak.precision():
        return peak._replace(height=surface.at(peak.coordinates(), roughly=True).value)
    return None


def peaks_on(surface: Surface, thorough: bool) -> list[Peak]:
    """Climb from the first possible point of a grid or, to be thorough, from its best few."""
    names = [axis.name for axis in surface.free]
    step = _SPACING.get(len(names), 4)
    near, far = (int(min(reach, surface.far) / step) for reach in (_NEAR, _GRID_REACH))
    spans = (range(-near, (far if None in (x.low, x.high) else near) + 1) for x in surface.free)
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
        # If it is just as high further in, the likelihood is flat, and nothing runs off.
        inward = {**peak.stretched, **{axis.name: arb(_MIDDLE) for axis in peak.running}}
        flat = peak.running and _stand(peak.surface, inward)
        return [peak, flat] if flat and flat.height.overlaps(peak.height) else [peak]
    m = round(as_fraction(bounds(peak.coordinates()[axis.name].value)[0]))
    found: dict[int, list[Peak]] = {}

    def height(m: int) -> Ball:
        if m not in found:
            surface = peak.surface.fixing(axis.name, fmpq(m))
            start = axis.cut(m, m) and _stand(surface, peak.stretched)
            found[m] = _rounded(_climbed(start)) if start else []
        return max((x.height.mid() for x in found[m]), default=arb("-inf"))

    # Double the stride while that goes up, and halve it when m beats both its neighbours.
    stride = 1
    while stride and len(found) < _MOST_STEPS:
        best = max(m, m - stride, m + stride, key=height)
        stride = stride // 2 if best == m else 2 * stride
        m = best
    return [x._replace(is_settled=False) if stride else x for xs in found.values() for x in xs]


def _climbed(peak: Peak) -> Peak:
    """Climb, and go on along any closed end that is met.

    A closed end is tried early, when a coordinate has come `_NEAR` to it. The climb stays on that
    face if the likelihood falls inwards there. Otherwise it goes on, and the face is tried once
    more.
    """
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
                    stays = face.surface.falls_inwards(face.coordinates())
                if (stays or near == far) and not face.height < peak.height:
                    return face
        if not met:
            break
    return peak


def _climbed_within(peak: Peak, box: Reach) -> Peak:
    """Take Newton's steps, and keep each coordinate from -box[name][0] to box[name][1]."""
    surface, names = peak.surface, list(box)
    for _ in range(_MOST_STEPS if names else 0):
        with peak.precision():
            try:
                jet = surface.at(peak.coordinates(slopes=True), roughly=True)
            except Undefined:
                break
            ts = [peak.stretched[name] for name in names]
            moving = list(range(len(names)))
            moves = newton_step(jet, moving)[0]
            # A coordinate that would push on past the box is held, and the others move.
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
    step: Stretched,
    scale: float,
    length: float,
    box: Reach,
) -> Peak | None:
    """Go `scale` times the step, whose longest part is `length`, and give the higher point, if any.

    A step is shortened until it goes up. If a long one does at once, it is lengthened while it
    does.
    """

    def above(other: Peak, scale: float) -> Peak | None:
        moved = {x: (peak.stretched[x] + scale * dx).mid() for x, dx in step.items()}
        clipped = {x: max(arb(-box[x][0]), min(t, arb(box[x][1]))) for x, t in moved.items()}
        there = {**peak.stretched, **clipped}
        found = there != other.stretched and _stand(peak.surface, there)
        return found if found and found.height > other.height else None

    if best := above(peak, scale):
        while length > _LONG and (further := above(best, scale := 2 * scale)):
            best = further
    elif length >= _SETTLED:
        for halvings in range(1, _MOST_HALVINGS):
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
