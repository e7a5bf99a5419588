"""What is known about a uniform draw: an interval, which each question may cut.

The walk chooses a piece with a chance in proportion to its length.

Draws that are known only to lie in one range are independent and uniform there, so all their orders
are equally likely. They may be ranked, after which they are uniform no more and cannot be cut.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from flint import fmpq

from .tree import ONE, Fork, Walk

ZERO = fmpq(0)
ENTANGLED = "Two continuous uniform draws are compared, and used in a way that cannot be followed."


class Interval:
    """Where a draw is known to lie."""

    __slots__ = ("high", "is_ranked", "low", "start", "width")

    def __init__(self, low: fmpq, high: fmpq, is_ranked: bool = False) -> None:
        self.low, self.high, self.is_ranked = low, high, is_ranked
        self.start, self.width = float(low), float(high - low)

    def __repr__(self) -> str:
        return f"({self.start:.12g}, {float(self.high):.12g})"


WHOLE = Interval(ZERO, ONE)


class Draw:
    """The run's first uniform draw, or its second, and so on."""

    __slots__ = ("_pieces", "_ranks", "interval", "ranking", "walk")

    def __init__(self, walk: Walk) -> None:
        self.walk, self.interval = walk, WHOLE
        self._pieces: dict[tuple[float, float], Interval] = {}
        self._ranks: dict[tuple[Interval, int], Fork] = {}
        # While the interval is a ranked one: the draws ranked with this, least value first. Each
        # comes with the scale and the shift that make its value.
        self.ranking: list[tuple[Draw, fmpq, fmpq]] = []

    def rank(self, ranking: list[tuple[Draw, fmpq, fmpq]], scale: fmpq, shift: fmpq) -> None:
        """Put scale * U + shift among values that have its range, at an evenly chosen place."""
        old, places = self.interval, len(ranking) + 1
        if (old, places) not in self._ranks:
            new = Interval(old.low, old.high, is_ranked=True)
            answers = [(new, place) for place in range(places)]
            self._ranks[old, places] = Fork("a rank", answers, [fmpq(1, places)] * places, self)
        self.interval, place = self.walk.choose(self._ranks[old, places])
        self.ranking = ranking
        ranking.insert(place, (self, scale, shift))

    def witness(self, share: float) -> float:
        """Give the float that is this share of the way along the interval, or that has its rank."""
        if self.interval.is_ranked:
            place = [draw for draw, *_ in self.ranking].index(self)
            share = (place + share) / len(self.ranking)
            share = share if self.ranking[place][1] > 0 else 1 - share
        return self.interval.start + self.interval.width * share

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
        if pieces[1:] and self.interval.is_ranked:
            self.walk.refuse(ENTANGLED)
        return Fork(
            "a uniform draw",
            [
                (self._piece(a, b) if pieces[1:] else self.interval, answer)
                for a, b, answer in pieces
            ],
            [(b - a) / (high - low) for a, b, _ in pieces],
            self,
        )
