"""Prove that a maximum is global along one real coordinate, by isolating the derivative's roots."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from flint import arb

from ...arithmetic.enclosures import Ball
from ...arithmetic.precision import at_precision
from ...arithmetic.values import Undefined, Value
from ...errors import UndecidedError
from ..enclosing.intervals import AT_ZERO, REALS, Interval
from ..enclosing.isolation import Bounds, Isolation
from ..enclosing.open_boxes import Span
from .climbing import Place, Surface
from .jets import Jet, Jets
from .likelihood import Impossible
from .maxima import Maximum

_PATIENCE = 600


def is_highest_on(surface: Surface, maximum: Maximum) -> bool:
    """Say whether it is proved that no other point of a chart is as high as the maximum.

    The chart must be a point, or a segment. Its other points can be no higher than its ends, the
    roots of the derivative, and the spans that are seen to be lower as a whole.
    """
    is_own = surface.chart is maximum.surface.chart
    if not surface.free:
        return is_own or _is_below(
            surface, surface.coordinates(_along(Jet(arb(0)))), maximum.height
        )
    axis, *others = surface.free
    if others or axis.whole or None in (axis.low, axis.high) or not surface.likelihood.is_cheap:
        return False
    score = _Score(surface, maximum.height)
    try:
        found = Isolation(score, _PATIENCE)
        places = [arb(0), arb(1), *map(arb, found.points), *(x.root() for x in found.brackets)]
    except UndecidedError:
        return False
    points = (surface.coordinates(_along(Jet(u))) for u in places)
    rivals = sum(not _is_below(surface, point, maximum.height) for point in points)
    return not found.doubts and not found.stretches and rivals == is_own


def _along(u: Jet) -> Place:
    """Go the share u of the way from one end to the other."""
    return lambda axis, low, high: low + (high - low) * u if low and high else u


def _is_below(surface: Surface, coordinates: Jets, level: Ball) -> bool:
    for bound in surface.likelihood.ceiling, lambda point: surface.likelihood.at(point).value:
        try:
            if bound(surface.parameters(coordinates)) < level:
                return True
        except Impossible:
            return True
        except Undefined:
            continue
    return False


@dataclass
class _Score:
    """The derivative of log p in u. Its domain is 0 < u < 1, less the spans below the level."""

    surface: Surface
    level: Ball

    def _jet(self, u: Ball) -> Jet:
        return self.surface.at(self.surface.coordinates(_along(*Jet.variables([u]))))

    def at(self, x: Value, bits: int) -> Ball | None:
        return self._signed(x, bits) if 0 < x < 1 else None

    def _signed(self, x: Value, bits: int) -> Ball:
        with suppress(Undefined), at_precision(2 * max(bits, x.height_bits())):
            if (slope := self._jet(arb(x)).gradient[0]) != 0:
                return slope
        raise UndecidedError

    def over(self, span: Span, closely: bool) -> Bounds | None:
        if span.low is None or span.low >= 1:
            return None
        if span.high is None:
            return Bounds(REALS)
        u = arb(span.low).union(arb(span.high))
        if _is_below(self.surface, self.surface.coordinates(_along(Jet(u))), self.level):
            return Bounds(AT_ZERO) if closely else None  # either way, the search goes no further
        try:
            bend = self._jet(u).hessian[0]
            values = self._jet(u.mid()).gradient[0] + bend * (u - u.mid())
        except Undefined:
            return Bounds(REALS)

        def limit(end: Value) -> Ball | None:
            with suppress(UndecidedError):
                return self._signed(end, 64)
            return None

        return Bounds(Interval.of(values), lambda: Interval.of(bend), limit)
