"""Find where a function of one variable is 0, when it is known only through enclosures.

A root is reported only at an exact 0, or between two points whose signs are proved to differ.
That there is no other root is not proved: the function is looked at on a grid, towards the ends
of its domain, and about its peaks.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

from flint import arb, fmpq

from ..arithmetic.digits import Rounded, rounded
from ..arithmetic.enclosures import Ball, bounds
from ..arithmetic.lifts import Lift
from ..arithmetic.precision import working_bits
from ..arithmetic.values import Value
from ..errors import UndecidedError

FIRST_BITS = 64
_SPARE_BITS = 64  # of the working precision, which a bracket need not have
_STEPS = tuple(map(fmpq, ["1/1000", "1/30", "1/4", "1/2", "1", "2", "4", "10", "30", "1000"]))
_SHARES = tuple(map(fmpq, ["1/100", "1/8", "1/4", "3/8", "1/2", "5/8", "3/4", "7/8", "99/100"]))
_EDGE_STEPS = _PEAK_STEPS = 30
_SETTLED = 1e-6  # a change this small, beside the distance from 0, ends the approach to an end


class _Jump(Exception):
    """The sign changes between these two points, but not by passing through 0."""


@dataclass
class Curve:
    """A function on the rationals from `low` to `high`, or on the integers if `whole`.

    `f(t, bits)` gives an exact 0, or a ball that excludes 0, or None where t is out of range.
    An end that is None is infinite.
    """

    f: Callable[[Value, int], Ball | None]
    low: Value = None
    high: Value = None
    whole: bool = False
    known: dict[Value, Ball] = field(default_factory=dict)  # what f has given
    jumps: list[tuple[Value, Value]] = field(default_factory=list)

    def at(self, t: Value, bits: int = FIRST_BITS) -> Ball | None:
        if t not in self.known:
            self.known[t] = self.f(t, bits)
        return self.known[t]

    def survey(self) -> None:
        low, high = self.low, self.high
        if self.whole:
            grid = [fmpq(side * m) for m in (0, 1, 2, 3, 4, 10, 30, 1000) for side in (-1, 1)]
        elif low is None or high is None:
            grid = [high - step if low is None else low + step for step in _STEPS]
        else:
            grid = [low + (high - low) * share for share in _SHARES]
        for t in (*grid, *(end for end in (low, high) if end is not None)):
            with suppress(UndecidedError):  # its neighbours will bracket a root that lies here
                self.at(t)

    def _points(self) -> list[tuple[Value, Ball | None]]:
        return [(t, self.known[t]) for t in sorted(self.known)]

    def zeros(self) -> list[Value]:
        return [t for t, y in self._points() if y is not None and y.is_zero()]

    def inexact_roots(self, digits: int) -> list[Rounded]:
        """Close in on each change of sign. It may turn out to be one of `zeros` or of `jumps`."""
        roots = []
        for (s, x), (t, y) in pairwise(self._points()):
            if x is not None and y is not None and x * y < 0 and (s, t) not in self.jumps:
                try:
                    root = rounded(partial(self._root, s, t), digits, affordable=False)
                except _Jump as jump:
                    self.jumps.append(jump.args)
                else:
                    roots += [] if any(s < zero < t for zero in self.zeros()) else [root]
        return roots

    # Looking further.

    def explore(self, rounds: int) -> None:
        """Follow the function to the ends of its domain, and up each peak and down each trough."""
        for side, end in ((-1, self.low), (1, self.high)):
            inner = [(t, y) for t, y in self._points() if t != end][::side]
            if inner and inner[-1][1] is not None and (end is None or self.known.get(end) is None):
                self._approach(inner[-1][0], end, side, rounds)
        for (s, x), (t, y) in pairwise(self._points()):
            if (x is None) != (y is None) and (s if x is None else t) not in (self.low, self.high):
                self._find_edge(*((t, s) if x is None else (s, t)))
        points = self._points()
        for (r, x), (s, y), (t, z) in zip(points, points[1:], points[2:]):
            if x is not None and y is not None and z is not None and (y - x) * (y - z) > 0:
                self._climb(r, s, t, 1 if y > x else -1)

    def _approach(self, t: Value, end: Value, side: int, rounds: int) -> None:
        factor, last, change = fmpq(10), self.known[t], arb(0)
        for _ in range(rounds):
            t = t + side * (abs(t) + 1) * factor if end is None else end + (t - end) / factor
            if (y := self.at(t)) is None:
                return
            earlier, change = change, abs(y - last)
            to_come = change * change / earlier if earlier > change else change  # if it goes on so
            if y * last <= 0 or (change <= earlier and to_come < _SETTLED * abs(y).min(arb(1))):
                return
            factor, last = factor**2, y

    def _find_edge(self, inside: Value, outside: Value) -> None:
        for _ in range(_EDGE_STEPS):
            if (t := self._between(inside, outside)) is None:
                return
            inside, outside = (inside, t) if self.at(t) is None else (t, outside)

    def _climb(self, left: Value, top: Value, right: Value, side: int) -> None:
        for _ in range(_PEAK_STEPS):
            on_left = top - left > right - top
            t = self._between(left if on_left else right, top)
            if t is None or (y := self.at(t)) is None:
                return
            if (y - self.known[top]) * side > 0:
                left, top, right = (left, t, top) if on_left else (top, t, right)
            else:
                left, right = (t, right) if on_left else (left, t)

    def _between(self, s: Value, t: Value) -> Value | None:
        """Give a simple point well inside, so that a simple root or edge is met exactly."""
        s, t = sorted((s, t))
        if self.whole:
            return fmpq(((s + t) / 2).floor()) if t - s > 1 else None
        if s * t > 0 and max(s / t, t / s) > 1 << 10:  # halve the number of digits between them
            exponent = sum(x.p.bit_length() - x.q.bit_length() for x in (s, t)) // 2
            return fmpq(2) ** exponent * (1 if s > 0 else -1)
        return simplest((2 * s + t) / 3, (s + 2 * t) / 3)

    # Closing in.

    def _root(self, low: Value, high: Value, lift: Lift) -> Ball:
        """Enclose the root of a crossing, nearly to the working precision, or raise `_Jump`."""
        bits = working_bits() - _SPARE_BITS
        start = high - low, abs(self.known[high] - self.known[low])
        for bracket in self._brackets(low, high, bits):
            low, high = bracket
            if (high - low) * 2**bits <= 4 * min(abs(low), abs(high)) and not self.whole:
                break
        if low != high:
            # At a jump, the values stay apart while the points close in.
            closer = arb((high - low) / start[0]).root(4) * 2
            if self.whole or abs(self.known[high] - self.known[low]) > closer * start[1]:
                raise _Jump(low, high)
        return arb(low).union(arb(high))

    def _brackets(self, low: Value, high: Value, bits: int) -> Iterator[tuple[Value, Value]]:
        """Dekker's method: secant steps while they shrink quickly, and otherwise bisection."""
        older, newer, steps = low, high, [2 * (high - low)] * 2
        while True:
            yield low, high
            t = None if self.whole else self._secant(older, newer, bits)
            if t is None or not low < t < high or 2 * abs(t - newer) > steps[-2]:
                t = self._between(low, high)
                if t is None:
                    return
            try:
                y = self.at(t, bits)
            except UndecidedError:  # t may be the root itself: step just past it
                if self.whole:
                    raise
                y = self.at(t := t + min(abs(t) / 2**bits, (high - t) / 2), bits)
            if y is None:
                raise _Jump(low, high)  # over a stretch where the function has no value
            if y.is_zero():
                yield t, t
                return
            low, high = (t, high) if y * self.known[low] > 0 else (low, t)
            older, newer, steps = newer, t, [steps[-1], abs(t - newer)]

    def _secant(self, older: Value, newer: Value, bits: int) -> Value | None:
        x, y = (self.known[t] or arb(0) for t in (older, newer))
        step = arb(older - newer) * y.mid() / (y.mid() - x.mid())
        if not step.is_finite() or abs(step) > abs(arb(older - newer)) * 2**bits:
            return None
        least = abs(arb(newer)) / 2**bits  # a shorter step would never get past the root
        step = step if abs(step) > least else least * step.mid().sgn()
        return bounds((step + newer).mid())[0]


def simplest(low: Value, high: Value) -> Value:
    """Give a fraction with the least denominator in [low, high], by its continued fraction.

    >>> simplest(fmpq(3, 10), fmpq(2, 5))
    1/3
    """
    p, q, earlier_p, earlier_q = 1, 0, 0, 1
    while (last := low.ceil()) > high:
        digit = last - 1
        p, q, earlier_p, earlier_q = digit * p + earlier_p, digit * q + earlier_q, p, q
        low, high = 1 / (high - digit), 1 / (low - digit)
    return fmpq(last * p + earlier_p, last * q + earlier_q)
