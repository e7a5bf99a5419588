"""Find every root of a function f of one variable that is known only through enclosures.

A `Span` is an open interval with rational or infinite ends, and a `Ball` encloses one real number.
The line is split at simple rationals, where f is evaluated. A span between them is settled once f
is defined nowhere in it, or keeps away from 0, or is monotone, since then it has at most one root
or is constant. Any other span is split again.

The points and the spans cover the line, and a span that is not settled is reported as a doubt. So
no root is ever missed in silence. The domain may have gaps and single points, as that of a
whole-number variable does.
"""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from itertools import count, pairwise
from typing import NamedTuple, Protocol

from flint import arb, fmpq

from ...arithmetic.enclosures import Ball, bounds
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.values import ZERO
from ...errors import UndecidedError
from .intervals import Interval
from .spans import Span

_FIRST_BITS = 64  # of the first evaluation at a point
_SPARE_BITS = 64  # by which a root's enclosure may fall short of the working precision
# The most bits in the ends of a span that is split, and of one that leads up to a root.
_LONGEST_SPLIT, _LONGEST_APPROACH = 140, 4000


class Bounds(NamedTuple):
    """What is known of a function on a span.

    `values` holds its values wherever it is defined. `slope()` encloses its derivative if it is
    defined and analytic throughout, and otherwise is None. `limit(end)` is then its limit at an end
    of the span, in the form that `Function.at` gives, or None or an
    `UndecidedError` if that is not known.

    If it `is_strict`, it has that limit and is strictly monotone, though its domain may have gaps.
    """

    values: Interval
    slope: Callable[[], Interval | None] = lambda: None
    limit: Callable[[fmpq], Ball | None] = lambda end: None
    is_strict: bool = False

    def limit_at(self, end: fmpq | None) -> Ball | None:
        """Give the limit at an end, or None if the end is infinite or the limit is not known."""
        with suppress(UndecidedError):
            return None if end is None else self.limit(end)
        return None

    @property
    def trend(self) -> int | None:
        """1 or -1 if it goes one way, in which case it is strictly monotone or constant."""
        slope = self.slope()
        return None if slope is None or slope.low < 0 < slope.high else 1 if slope.high > 0 else -1


class Function(Protocol):
    """A real function, which can be asked for its sign at a point and for bounds on a span."""

    def at(self, x: fmpq, bits: int) -> Ball | None:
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
        self.known: dict[fmpq, Ball | None] = {}  # what f.at has given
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
                # A strictly monotone function that tends to 0 at an end has no root inside.
                elif not found.is_strict or not any(
                    end in self.points and found.limit_at(end) == 0 for end in span
                ):
                    waiting.extend(self._halves(span))

    @property
    def points(self) -> list[fmpq]:
        return [x for x, y in self.known.items() if y is not None and y.is_zero()]

    @property
    def crossings(self) -> list[Bracket]:
        """The changes of sign between neighbouring known points."""
        points = sorted((x, y) for x, y in self.known.items() if y is not None)
        return [Bracket(self._f, *pair) for pair in pairwise(points) if pair[0][1] * pair[1][1] < 0]

    def _may_go_on(self, span: Span, most_bits: int) -> bool:
        """Count a look at this span. If patience has run out or it is too fine, it
        becomes a doubt.
        """
        self._patience -= 1
        if is_spent := self._patience < 0 or span.bits > most_bits:
            self.doubts.append(span)
        return not is_spent

    def _probe(self, span: Span) -> fmpq | None:
        """Evaluate f inside the span, and give the point. If that fails twice, the span
        is a doubt.
        """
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
        """Find the root, if there is one, in a span on which f is monotone.

        From a point inside, f goes towards 0 on one side only. Its limit at that end decides, if it
        is known. Otherwise walk towards the end, until the sign changes or the rest is seen to keep
        it.
        """
        if (x := self._probe(span)) is None:
            return
        if (y := self.known[x]) is None:
            return self.doubts.append(span)
        if y.is_zero():
            # A monotone analytic function with two roots is 0 throughout.
            if self._probe(Span(x, span.high)) in self.points:
                self.stretches.append(span)
            return
        side = -trend if y > 0 else trend  # 1 if f goes towards 0 as x grows, and else -1
        end = span[side > 0]
        if end is not None and (limit := found.limit_at(end)) is not None:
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
                if z != 0:  # a root that was hit is among the points
                    self.brackets.append(Bracket(self._f, *sorted([(x, y), (t, z)])))
                return
            x, y = t, z

    def supremum(self, side: int, tolerance: float, patience: int) -> Interval:
        """Enclose the supremum of side * f, to within the tolerance if so many spans allow.

        This is branch and bound: `best` is a value that is reached or approached, the heap holds an
        upper bound for each span, and the span with the highest is split.
        """
        best, heap, order = arb("-inf"), list[tuple[Ball, int, Span]](), count()
        spans = [Span(None, ZERO), Span(ZERO, None)]
        while True:
            for span in spans:
                with _precision_for(span):
                    if (found := self._f.over(span, True)) is None:
                        continue
                    trend = found.trend
                    end = span[trend * side > 0] if trend else None
                    if (limit := found.limit_at(end)) is not None:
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
    """Work with more bits as the span's ends grow longer."""
    return at_precision(128 << (span.bits // 32).bit_length())


class Bracket(NamedTuple):
    """Two points, the lower first, each with f's value or limit there. Their signs differ."""

    f: Function
    low: tuple[fmpq, Ball]
    high: tuple[fmpq, Ball]

    def root(self) -> Ball:
        """Enclose the change of sign, nearly to the working precision.

        This is Dekker's method: secant steps while they shrink quickly, and otherwise bisection.
        The sign always changes between `low` and `high`, however the next point t was chosen.
        """
        bits = working_bits() - _SPARE_BITS
        older, newer = self.low, self.high
        low, high = older[0], newer[0]
        steps = [2 * (high - low)] * 2
        while (high - low) * 2**bits > 4 * min(abs(low), abs(high)):
            t = _secant(older, newer, bits)
            if t is None or not low < t < high or 2 * abs(t - newer[0]) > steps[-2]:
                t = Span(low, high).inner
            try:
                y = self.f.at(t, bits)
            except UndecidedError:  # t may be the root itself: step just past it
                y = self.f.at(t := t + min(abs(t) / 2**bits, (high - t) / 2), bits)
            if y is None or t == 0 or t.height_bits() > _LONGEST_APPROACH + 8 * bits:
                raise UndecidedError("A change of sign could not be narrowed down to a root.")
            if y.is_zero():
                low = high = t
            elif y * self.low[1] > 0:
                low = t
            else:
                high = t
            steps = [steps[-1], abs(t - newer[0])]
            older, newer = newer, (t, y)
        return arb(low).union(arb(high))


def _secant(older: tuple[fmpq, Ball], newer: tuple[fmpq, Ball], bits: int) -> fmpq | None:
    """Give the place where the line through two points of the graph meets 0, if it is of use."""
    (s, x), (t, y) = older, newer
    step = arb(s - t) * y.mid() / (y.mid() - x.mid())
    if not step.is_finite() or abs(step) > abs(arb(s - t)) * 2**bits:
        return None
    least = abs(arb(t)) / 2**bits  # a shorter step would never get past the root
    step = step if abs(step) > least else least * step.mid().sgn()
    return bounds((step + t).mid())[0]
