"""Tests of frequencies against a law, whose false-alarm rate is bounded for any number of runs.

The events that are tested are the set partitions, and also the shapes and the numbers of blocks,
which pool many small errors.

Independent runs.  If an event has probability p, then by Chernoff's bound its frequency in N runs
is as far out as q, on q's side, with probability at most exp(-N D(q, p)), where

    D(q, p) = q log(q/p) + (1 - q) log((1 - q)/(1 - p)).

So over T events, N D > log(2T/ε) happens to any of them with probability at most ε.

Independent chains.  Let X be the share of its time that a stationary chain spends in an event. Its
mean is p, however the steps are correlated. So for -1/(1 - p) < λ < 1/p the product over the chains
of 1 + λ(X - p) is a positive martingale, and by Ville's inequality the chance that any of M such
products ever reaches M/ε is at most ε.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping
from decimal import ROUND_UP, Context
from itertools import accumulate
from typing import Any

import numpy as np

from ..combinatorics import SetPartition
from .conclusions import CannotFollow, Difference, Mismatch, Passed, mismatch, runs_in_words
from .replay.program import MISREAD

__tracebackhide__ = True

FALSE_ALARM = 1e-6
_MISS = 1e-3  # the chance of missing an error as large as the one that is reported
_STAKES = 0.8 ** np.arange(1, 24, 3)  # the values of λ, as shares of the ends of its range


def event_name(event: Any) -> str:
    """Name a set partition, a shape, a number of blocks or a range of them, or a phrase."""
    if isinstance(event, int | range):
        return f"P(K = {event})" if isinstance(event, int) else f"P(K <= {event[-1]})"
    return f"P(block sizes {list(event)})" if isinstance(event, tuple) else f"P({event})"


def pooled(masses: Mapping[Any, Any], n: int) -> dict[Any, Any]:
    """Add to the masses of some outcomes those of the coarser events.

    >>> dict(pooled({SetPartition([[1, 2], [3]]): 5, SetPartition([[1], [2, 3]]): 1}, 3))
    {{{1, 2}, {3}}: 5, {{1}, {2, 3}}: 1, (2, 1): 6, 2: 6}
    """
    events: dict[Any, Any] = Counter(dict(masses))
    by_sizes: dict[tuple[int, ...], Any] = {}  # sorted labels show the sizes, and cost far less
    for outcome, mass in masses.items():
        if isinstance(outcome, SetPartition):
            key = tuple(sorted(outcome.labels))
            by_sizes[key] = by_sizes.get(key, 0) + mass
    for labels, mass in by_sizes.items():
        shape = SetPartition.from_canonical_labels(labels).shape
        events[shape] = events[shape] + mass
    for shape in [x for x in events if isinstance(x, tuple)]:
        events[len(shape)] = events[len(shape)] + events[shape]
    for k, mass in enumerate(accumulate(events[k] for k in range(1, n - 1)), 1):
        if k > 1:
            events[range(1, k + 1)] = mass
    return events


def divergence(q: float, p: float) -> float:
    """Give D(q, p).

    >>> divergence(0.5, 0.5), divergence(1, 0.5) == math.log(2), divergence(0.1, 0)
    (0.0, True, inf)
    """
    return sum(a * math.log(a / b) if b > 0 else math.inf for a, b in [(q, p), (1 - q, 1 - p)] if a)


def confirm(replayed: Mapping[Any, Any], counts: Counter[Any], n: int, runs: int) -> None:
    """Raise CannotFollow unless the results of real runs fit the law that was found by replay."""
    law = {outcome: p.numerator / p.denominator for outcome, p in replayed.items()}
    for row in FrequencyTest(law, n, runs).differences(counts):
        raise CannotFollow(
            f"{MISREAD}: {row.name} is {row.expected:.3g} in the replay, and {row.found:.3g} "
            f"in {runs:,} real runs."
        )


class StatisticalTest(ABC):
    """A test of the law of n items, which fails right code with a chance of at most FALSE_ALARM."""

    def __init__(self, law: Mapping[Any, Any], n: int) -> None:
        self._law, self._n, self._events = law, n, pooled(law, n)

    @abstractmethod
    def could_miss(self) -> float:
        """Bound the error in one outcome's probability that may well pass."""

    def passed(self, claim: str, runs: int, seed: int | None, *notes: str) -> Passed:
        details: Any = {"runs": runs, "seed": seed, "false_alarm": FALSE_ALARM, "notes": notes}
        return Passed(claim, self._n, "statistical", could_miss=self.could_miss(), **details)

    def failure(self, headline: str, rows: list[Difference], source: str, *notes: str) -> Mismatch:
        rate = f"The statistical test has a false-alarm rate of at most {FALSE_ALARM:g}."
        # A shape or a number of blocks may be just an event that is already listed.
        first = {(row.expected, row.found): row for row in reversed(rows)}
        rows = [
            x
            for x in rows
            if isinstance(x.case, SetPartition | str) or first[x.expected, x.found] is x
        ]
        return mismatch(
            headline, self._n, rows, f"These are frequencies in {source}. {rate}", *notes
        )


class FrequencyTest(StatisticalTest):
    """The test for so many independent runs, or for runs that are `worth` so many.

    It is one of `tests` that share the false-alarm rate.
    """

    def __init__(
        self, law: Mapping[Any, Any], n: int, runs: int, tests: int = 1, worth: float | None = None
    ) -> None:
        super().__init__(law, n)
        self._runs, self._worth = runs, worth or runs
        self._limit = math.log(2 * len(self._events) * tests / FALSE_ALARM) / self._worth

    def conclude(
        self, counts: Counter[Any], claim: str, headline: str, seed: int | None, *notes: str
    ) -> Passed:
        if rows := self.differences(counts):
            raise self.failure(headline, rows, runs_in_words(self._runs, seed), *notes)
        return self.passed(claim, self._runs, seed, *notes)

    def differences(self, counts: Counter[Any]) -> list[Difference]:
        """List the events whose frequency is too far out, the finest first."""
        seen, total = pooled(counts, self._n), self._runs
        strays = [outcome for outcome in counts if outcome not in self._law]
        rows = []
        for event, expected in [*((x, 0) for x in strays), *self._events.items()]:
            q, p = seen.get(event, 0) / total, min(float(expected), 1)
            # D(q, p) <= (q - p)²/(p (1 - p)), which clears most events without a logarithm.
            if (q - p) ** 2 > self._limit * p * (1 - p) and divergence(q, p) > self._limit:
                rows.append(Difference(event_name(event), event, expected, q))
        return rows

    def could_miss(self) -> float:
        # Frequencies pass up to q, where D(q, p) is the limit. By the same bound, a true
        # probability r beyond q gives one that passes at most exp(-N D(q, r)) of the time.
        slack, errors = -math.log(_MISS) / self._worth, []
        for p in {0.0, *(min(float(p), 1) for p in self._law.values())}:
            for end in 0.0, 1.0:
                q = _last_within(p, end, self._limit, vary_frequency=True)
                errors.append(abs(_last_within(q, end, slack, vary_frequency=False) - p))
        return _rounded_up(max(errors))


class ChainsTest(StatisticalTest):
    """The test for independent chains, which may stop at the first alarm."""

    def __init__(self, law: Mapping[Any, Any], n: int) -> None:
        super().__init__(law, n)
        self._p = p = np.clip([float(p) for p in self._events.values()], 1e-300, 1 - 1e-12)
        self._lambdas = np.vstack([np.outer(_STAKES, 1 / p), np.outer(_STAKES, 1 / (p - 1))])
        self._log_products = np.zeros_like(self._lambdas)
        self._sums, self._squares, self._chains = 0 * p, 0 * p, 0

    def differences_after(self, visits: Counter[Any]) -> list[Difference]:
        """Take one more chain's visits, and list the events whose frequency is now too far out."""
        steps, seen = visits.total(), pooled(visits, self._n)
        shares = np.array([seen[event] for event in self._events]) / steps
        self._chains += 1
        self._sums += shares
        self._squares += shares**2
        self._log_products += np.log1p(self._lambdas * (shares - self._p))
        alarms = self._log_products.max(axis=0) > math.log(self._lambdas.size / FALSE_ALARM)
        rows = [(x, 0, visits[x] / steps / self._chains) for x in visits if x not in self._law]
        for (event, p), alarm, total in zip(self._events.items(), alarms, self._sums):
            rows += [(event, p, float(f"{total / self._chains:.4g}"))] if alarm else []
        return [Difference(f"{event_name(row[0])} in the long run", *row) for row in rows]

    def could_miss(self) -> float:
        # The empirical Bernstein inequality (Maurer and Pontil, 2009) bounds each mean.
        count, log = self._chains, math.log(4 / _MISS)
        means = self._sums / count
        variances = np.maximum(self._squares - count * means**2, 0) / (count - 1)
        bounds = abs(means - self._p) + np.sqrt(2 * variances * log / count)
        return _rounded_up(min(bounds[: len(self._law)].max() + 7 * log / (3 * (count - 1)), 1))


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


def _rounded_up(x: float) -> float:
    return float(Context(prec=2, rounding=ROUND_UP).create_decimal(x))
