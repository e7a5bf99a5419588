"""Find every root of a function of one variable that is known through enclosures.

The line is split at simple rationals, where the function is evaluated. An open span between them
is settled once the function is defined nowhere in it, or keeps away from 0, or is monotone. What is
not settled is reported, so no root is ever missed in silence. The domain may have gaps and single
points, as that of a whole-number variable does.
"""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import count, pairwise
from typing import NamedTuple, Protocol

from flint import arb

from ...arithmetic.enclosures import Ball, bounds
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.values import ZERO, Value
from ...errors import UndecidedError
from .intervals import Interval
from .open_boxes import Span

_FIRST_BITS = _SPARE_BITS = 64
_LONGEST_SPLIT, _LONGEST_APPROACH = 140, 4000  # bits in a span's ends


class Bounds(NamedTuple):
    """What is known of a function on a span.

    `values` holds its values wherever it is defined. `slope()` encloses its derivative if it is
    defined and analytic throughout, and otherwise is None. `limit(end)` is then its limit at an end
    of the span, in the form that `Function.at` gives, or None if that is not known.

    If it `is_strict`, it has that limit and is strictly monotone, though its domain may have gaps.
    """

    values: Interval
    slope: Callable[[], Interval | None] = lambda: None
    limit: Callable[[Value], Ball | None] = lambda end: None
    is_strict: bool = False

    @property
    def trend(self) -> int | None:
        """1 or -1 if it goes one way, in which case it is strictly monotone or constant."""
        slope = self.slope()
        return None if slope is None or slope.low < 0 < slope.high else 1 if slope.high > 0 else -1


class Function(Protocol):
    def at(self, x: Value, bits: int) -> Ball | None:
        """Give an exact 0, a ball that excludes 0, or None outside the domain; or be undecided."""

    def over(self, span: Span, closely: bool) -> Bounds | None:
        """Give None if it is nowhere defined. Unless `closely`, a known trend needs no values."""


class Isolation:
    """The roots of f, after looking at no more than `patience` spans.

    They are the `points`, one in each of the `brackets`, all of each of the `stretches`, and
    whatever lies in the `doubts`.
    """

    def __init__(self, f: Function, patience: int) -> None:
        self._f, self._patience = f, patience
        self.known: dict[Value, Ball | None] = {}  # what f.at has given
        self.brackets: list[Bracket] = []
        self.stretches: list[Span] = []
        self.doubts: list[Span] = []
        waiting = deque(self._halves(Span()))
        while waiting:
            span = waiting.popleft()
            if not self._may_go_on(span, _LONGEST_SPLIT):
                continue
            with _precision_for(span):
                found = f.over(span, False)
                if found is None or 0 not in found.values.signs:
                    continue
                if (trend := found.trend) is not None:
                    self._follow(span, trend, found)
                elif not (found.is_strict and any(self._is_met(found, end) for end in span)):
                    waiting.extend(self._halves(span))

    @property
    def points(self) -> list[Value]:
        return [x for x, y in self.known.items() if y is not None and y.is_zero()]

    @property
    def crossings(self) -> list[Bracket]:
        """The changes of sign between neighbouring known points."""
        points = sorted((x, y) for x, y in self.known.items() if y is not None)
        return [Bracket(self._f, *pair) for pair in pairwise(points) if pair[0][1] * pair[1][1] < 0]

    def _is_met(self, found: Bounds, end: Value) -> bool:
        """Say whether f tends to 0 at this end."""
        limit = found.limit(end) if end is not None and end in self.points else None
        return limit is not None and bool(limit.is_zero())

    def _may_go_on(self, span: Span, most_bits: int) -> bool:
        self._patience -= 1
        if is_spent := self._patience < 0 or span.bits > most_bits:
            self.doubts.append(span)
        return not is_spent

    def _probe(self, span: Span) -> Value | None:
        """Evaluate inside the span. A point that may be a root is left to its neighbours."""
        for x in (span.inner, Span(span.inner, span.high).inner):
            with suppress(UndecidedError):
                if x not in self.known:
                    self.known[x] = self._f.at(x, _FIRST_BITS)
                return x
        self.doubts.append(span)
        return None

    def _halves(self, span: Span) -> list[Span]:
        x = self._probe(span)
        return [] if x is None else [Span(span.low, x), Span(x, span.high)]

    def _follow(self, span: Span, trend: int, found: Bounds) -> None:
        """Go from inside a monotone span towards the one end before which f may be 0."""
        if (x := self._probe(span)) is None:
            return
        if (y := self.known[x]) is None:
            return self.doubts.append(span)
        if y.is_zero():
            if (other := self._probe(Span(x, span.high))) in self.points and other is not None:
                self.stretches.append(span)
            return
        side = -trend if y > 0 else trend
        end = span[side > 0]
        if end is not None and (limit := found.limit(end)) is not None:
            if limit * y < 0:
                self.brackets.append(Bracket(self._f, *sorted([(x, y), (end, limit)])))
            return
        for step in count():
            rest = Span(*(x, end)[::side])
            if not self._may_go_on(rest, _LONGEST_APPROACH):
                return
            if step >= 3:  # if f only tends to 0, it is not 0
                with _precision_for(rest):
                    closer = self._f.over(rest, True)
                if closer and (-1 if y > 0 else 1) not in closer.values.signs:
                    return
            if (t := self._probe(rest)) is None:
                return
            if (z := self.known[t]) is None:
                return self.doubts.append(rest)
            if not z * y > 0:
                self.brackets += [Bracket(self._f, *sorted([(x, y), (t, z)]))] * (z != 0)
                return
            x, y = t, z

    def supremum(self, side: int, tolerance: float, patience: int) -> Interval:
        """Enclose the supremum of side * f, to within the tolerance if so many spans allow."""
        best, heap, order = arb("-inf"), list[tuple[Ball, int, Span]](), count()
        spans = [Span(None, ZERO), Span(ZERO, None)]
        while True:
            for span in spans:
                with _precision_for(span):
                    if (found := self._f.over(span, True)) is None:
                        continue
                    trend = found.trend
                    end = span[trend * side > 0] if trend else None
                    if end is not None and (limit := found.limit(end)) is not None:
                        best = max(best, (limit * side).lower())
                        top = (limit * side).upper()
                    else:
                        top = (found.values if side > 0 else -found.values).high
                    heapq.heappush(heap, (-top, next(order), span))
            best = max([best, *((y * side).lower() for y in self.known.values() if y is not None)])
            top = max(best, -heap[0][0]) if heap else best
            if not heap or top - best < tolerance or (patience := patience - 2) < 0:
                return Interval(best, top)
            span = heapq.heappop(heap)[2]
            if span.bits > _LONGEST_SPLIT or not (spans := self._halves(span)):
                return Interval(best, top)


def _precision_for(span: Span) -> AbstractContextManager[None]:
    return at_precision(128 << (span.bits // 32).bit_length())


class Bracket(NamedTuple):
    """Two points, the lower first, each with f's value or limit there. Their signs differ."""

    f: Function
    low: tuple[Value, Ball]
    high: tuple[Value, Ball]

    def root(self) -> Ball:
        """Enclose the change of sign, nearly to the working precision."""
        bits = working_bits() - _SPARE_BITS
        for low, high in self._narrowed(bits):
            if (high - low) * 2**bits <= 4 * min(abs(low), abs(high)):
                break
        return arb(low).union(arb(high))

    def _narrowed(self, bits: int) -> Iterator[tuple[Value, Value]]:
        """Dekker's method: secant steps while they shrink quickly, and otherwise bisection."""
        older, newer = self.low, self.high
        low, high = older[0], newer[0]
        steps = [2 * (high - low)] * 2
        while True:
            yield low, high
            t = _secant(older, newer, bits)
            if t is None or not low < t < high or 2 * abs(t - newer[0]) > steps[-2]:
                t = Span(low, high).inner
            try:
                y = self.f.at(t, bits)
            except UndecidedError:  # t may be the root itself: step just past it
                y = self.f.at(t := t + min(abs(t) / 2**bits, (high - t) / 2), bits)
            if y is None or t == 0 or t.height_bits() > _LONGEST_APPROACH + 8 * bits:
                raise UndecidedError("A change of sign could not be narrowed down to a root.")
            low, high = (t, t) if y.is_zero() else (t, high) if y * self.low[1] > 0 else (low, t)
            older, newer, steps = newer, (t, y), [steps[-1], abs(t - newer[0])]


def _secant(older: tuple[Value, Ball], newer: tuple[Value, Ball], bits: int) -> Value | None:
    (s, x), (t, y) = older, newer
    step = arb(s - t) * y.mid() / (y.mid() - x.mid())
    if not step.is_finite() or abs(step) > abs(arb(s - t)) * 2**bits:
        return None
    least = abs(arb(t)) / 2**bits  # a shorter step would never get past the root
    step = step if abs(step) > least else least * step.mid().sgn()
    return bounds((step + t).mid())[0]
