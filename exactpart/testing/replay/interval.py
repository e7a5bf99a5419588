"""What is known about a uniform draw: an interval, which each question may cut.

The walk chooses a piece with a chance in proportion to its length.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from flint import fmpq

from .tree import ONE, Fork, Walk

ZERO = fmpq(0)


class Interval:
    """Where a draw is known to lie."""

    __slots__ = ("high", "low", "start", "width")

    def __init__(self, low: fmpq, high: fmpq) -> None:
        self.low, self.high = low, high
        self.start, self.width = float(low), float(high - low)

    def __repr__(self) -> str:
        return f"({self.start:.12g}, {float(self.high):.12g})"


WHOLE = Interval(ZERO, ONE)


class Draw:
    """The run's first uniform draw, or its second, and so on."""

    __slots__ = ("_pieces", "interval", "walk")

    def __init__(self, walk: Walk) -> None:
        self.walk, self.interval = walk, WHOLE
        self._pieces: dict[tuple[float, float], Interval] = {}

    def _piece(self, low: fmpq, high: fmpq) -> Interval:
        """Give equal intervals one object, so that they share their forks."""
        new = Interval(low, high)
        known = self._pieces.setdefault((new.start, new.width), new)
        return known if (known.low, known.high) == (low, high) else new

    def split(self, cuts: list[fmpq], answers: Iterable[Any]) -> Fork:
        """Cut the interval at increasing points, with one answer for each piece."""
        low, high = self.interval.low, self.interval.high
        ends = [low]
        for cut in cuts:
            cut = min(max(cut, low), high)
            # A cut that misses an end only by rounding is at that end.
            for end in ends[-1], high:
                if 0 < (gap := abs(float(cut - end))) <= self.walk.rounding.sliver:
                    self.walk.slivers = max(self.walk.slivers, gap)
                    cut = end
                    break
            ends.append(cut)
        pieces = [
            (a, b, answer) for (a, b), answer in zip(pairwise([*ends, high]), answers) if a < b
        ]
        fork = Fork(
            "a uniform draw",
            [
                (self._piece(a, b) if pieces[1:] else self.interval, answer)
                for a, b, answer in pieces
            ],
            [(b - a) / (high - low) for a, b, _ in pieces],
        )
        fork.draw = self
        return fork
