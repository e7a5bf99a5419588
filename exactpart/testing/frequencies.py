"""A test of frequencies against a law, whose false-alarm rate is bounded for any number of runs.

If an event has probability p, then by Chernoff's bound its frequency in N independent runs is as
far out as q, on q's side, with probability at most exp(-N D(q, p)), where

    D(q, p) = q log(q/p) + (1 - q) log((1 - q)/(1 - p)).

So over T events, N D > log(2T/ε) happens to any of them with probability at most ε. The events are
the set partitions, and also the shapes and the numbers of blocks, which pool many small errors.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from decimal import ROUND_UP, Context
from typing import Any

from ..combinatorics import SetPartition
from .conclusions import Difference
from .numbers import Probabilities

FALSE_ALARM = 1e-6
_MISS = 1e-3  # the chance of missing an error as large as the one that is reported


def how_found(runs: int, seed: int) -> str:
    """Give the note that goes with a failure."""
    return (
        f"These are frequencies in {runs:,} runs with seed {seed}. The statistical test has a "
        f"false-alarm rate of at most {FALSE_ALARM:g}."
    )


def divergence(q: float, p: float) -> float:
    """Give D(q, p).

    >>> divergence(0.5, 0.5), divergence(1, 0.5) == math.log(2), divergence(0.1, 0)
    (0.0, True, inf)
    """
    return sum(a * math.log(a / b) if b > 0 else math.inf for a, b in [(q, p), (1 - q, 1 - p)] if a)


def _pooled(masses: Mapping[SetPartition, Any]) -> dict[Any, Any]:
    """Add the masses of the shapes, which are tuples, and of the numbers of blocks."""
    pooled: dict[Any, Any] = Counter(dict(masses))
    for partition, mass in masses.items():
        pooled[partition.shape] += mass
        pooled[partition.k] += mass
    return pooled


def _name(event: SetPartition | tuple[int, ...] | int) -> str:
    if isinstance(event, SetPartition):
        return f"P({event})"
    return f"P(K = {event})" if isinstance(event, int) else f"P(block sizes {list(event)})"


class FrequencyTest:
    """The test of one law, which fails correct code with probability at most `false_alarm`."""

    def __init__(self, law: Probabilities, runs: int, false_alarm: float) -> None:
        self._law, self._events, self._runs = law, _pooled(law), runs
        self._limit = math.log(2 * len(self._events) / false_alarm) / runs

    def differences(self, counts: Mapping[SetPartition, int]) -> list[Difference]:
        """List the events whose frequency is too far out, set partitions first."""
        seen = _pooled(counts)
        partitions = sorted({*self._law, *counts})
        pools = [event for event in self._events if not isinstance(event, SetPartition)]
        return [
            Difference(_name(event), event, self._events[event], seen[event] / self._runs)
            for event in (*partitions, *pools)
            if divergence(seen[event] / self._runs, min(float(self._events[event]), 1))
            > self._limit
        ]

    def could_miss(self) -> float:
        """Bound the error in one set partition's probability that may well pass.

        Frequencies pass up to q, where D(q, p) is the limit. By the same bound, a true probability
        r beyond q gives one that passes at most exp(-N D(q, r)) of the time.
        """
        slack, errors = -math.log(_MISS) / self._runs, []
        for p in {0.0, *(min(float(p), 1) for p in self._law.values())}:
            for end in 0.0, 1.0:
                q = _last_within(p, end, self._limit, vary_frequency=True)
                errors.append(abs(_last_within(q, end, slack, vary_frequency=False) - p))
        return float(Context(prec=2, rounding=ROUND_UP).create_decimal(max(errors)))


def _last_within(start: float, end: float, limit: float, vary_frequency: bool) -> float:
    """Move one argument of D from `start` towards `end`, to just past where D reaches the limit."""
    inside = start
    for _ in range(50):
        x = (inside + end) / 2
        if (divergence(x, start) if vary_frequency else divergence(start, x)) <= limit:
            inside = x
        else:
            end = x
    return end
