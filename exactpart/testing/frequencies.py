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

An outcome is a set partition, a shape (a tuple), a number of blocks (an int), or a phrase that
names something else. An event is an outcome, or a range of numbers of blocks.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from decimal import ROUND_UP, Context
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from ..combinatorics import SetPartition
from .conclusions import CannotFollow, Difference, Mismatch, Passed, mismatch, runs_in_words
from .replay.program import MISREAD
from .targets import Probabilities

__tracebackhide__ = True

#: For each event a probability, a count, or an array of counts.
Masses = Mapping[Any, Any]

FALSE_ALARM = 1e-6  # ε
_MISS = 1e-3  # the chance of missing an error as large as the one that is reported
_STAKES = 0.8 ** np.arange(1, 24, 3)  # the values of λ, as shares of the ends of its range


def event_name(event: object) -> str:
    """Name a set partition, a shape, a number of blocks or a range of them, or a phrase."""
    if isinstance(event, int):
        return f"P(K = {event})"
    if isinstance(event, range):
        return f"P(K <= {event[-1]})"
    return f"P(block sizes {list(event)})" if isinstance(event, tuple) else f"P({event})"


def pooled(masses: Masses, n: int) -> Masses:
    """Add to the masses of some outcomes those of the coarser events.

    >>> dict(pooled({SetPartition([[1, 2], [3]]): 5, SetPartition([[1], [2, 3]]): 1}, 3))
    {{{1, 2}, {3}}: 5, {{1}, {2, 3}}: 1, (2, 1): 6, 2: 6}
    """
    events = Counter(masses)
    # Sorted labels show the sizes of the blocks, and cost far less than a shape.
    by_sizes: dict[tuple[int, ...], int] = defaultdict(int)
    for outcome, mass in masses.items():
        if isinstance(outcome, SetPartition):
            by_sizes[tuple(sorted(outcome.labels))] += mass
    for labels, mass in by_sizes.items():
        events[SetPartition.from_canonical_labels(labels).shape] += mass
    for shape in [x for x in events if isinstance(x, tuple)]:
        events[len(shape)] += events[shape]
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


def confirm(replayed: Masses, counts: Masses, n: int, runs: int) -> None:
    """Raise CannotFollow unless the results of real runs fit the law that was found by replay."""
    law = {outcome: p.numerator / p.denominator for outcome, p in replayed.items()}  # quick to add
    for row in FrequencyTest(law, n, runs).differences(counts):
        raise CannotFollow(
            f"{MISREAD}: {row.name} is {row.expected:.3g} in the replay, and {row.found:.3g} "
            f"in {runs:,} real runs."
        )


def statistical_pass(
    claim: str, n: int | None, runs: int, seed: int | None, could_miss: float | None, *notes: str
) -> Passed:
    """Give the pass of a test whose false-alarm rate is FALSE_ALARM."""
    return Passed(claim, n, "statistical", None, None, runs, seed, FALSE_ALARM, could_miss, notes)


def statistical_failure(
    headline: str, n: int | None, rows: list[Difference], source: str, *notes: str
) -> Mismatch:
    """Give the failure of such a test. `source` says where the frequencies were counted."""
    # A shape or a number of blocks may be just an event that is already listed.
    first = {(row.expected, row.found): row for row in reversed(rows)}
    rows = [
        x for x in rows if isinstance(x.case, SetPartition | str) or first[x.expected, x.found] is x
    ]
    rate = (
        f"These are frequencies {source}. "
        f"The statistical test has a false-alarm rate of at most {FALSE_ALARM:g}."
    )
    return mismatch(headline, n, rows, rate, *notes)


class FrequencyTest:
    """The test of the law of n items by so many independent runs, or runs that are `worth` so many.

    It is one of `tests` that share the false-alarm rate.
    """

    def __init__(
        self, law: Masses, n: int, runs: int, tests: int = 1, worth: float | None = None
    ) -> None:
        self._law, self._n, self._runs = law, n, runs
        self._events = pooled(law, n)
        self._worth = worth or runs
        # The greatest D(q, p) that passes.
        self._limit = math.log(2 * len(self._events) * tests / FALSE_ALARM) / self._worth

    def conclude(
        self, counts: Masses, claim: str, headline: str, seed: int | None, *notes: str
    ) -> Passed:
        """Give the pass that makes this claim, or raise the failure that has this headline."""
        if rows := self.differences(counts):
            source = f"in {runs_in_words(self._runs, seed)}"
            raise statistical_failure(headline, self._n, rows, source, *notes)
        return statistical_pass(claim, self._n, self._runs, seed, self.could_miss(), *notes)

    def differences(self, counts: Masses) -> list[Difference]:
        """List the events whose frequency is too far out, the finest first."""
        seen = pooled(counts, self._n)
        impossible = [(outcome, 0) for outcome in counts if outcome not in self._law]
        rows = []
        for event, expected in [*impossible, *self._events.items()]:
            q, p = seen.get(event, 0) / self._runs, min(float(expected), 1)
            # D(q, p) <= (q - p)²/(p (1 - p)), which clears most events without a logarithm.
            if (q - p) ** 2 > self._limit * p * (1 - p) and divergence(q, p) > self._limit:
                rows.append(Difference(event_name(event), event, expected, q))
        return rows

    def could_miss(self) -> float:
        """Bound the error in one outcome's probability that passes with a chance above _MISS.

        Frequencies pass up to q, where D(q, p) is the limit. By Chernoff's bound again, a true
        probability r beyond q gives one that passes at most exp(-N D(q, r)) of the time.
        """
        errors = []
        for p in {0.0, *(min(float(p), 1) for p in self._law.values())}:
            for end in 0.0, 1.0:
                q = _reaching(partial(divergence, p=p), self._limit, p, end)
                r = _reaching(partial(divergence, q), -math.log(_MISS) / self._worth, q, end)
                errors.append(abs(r - p))
        return rounded_up(max(errors))


class ChainsTest:
    """The test of the law of n items by independent chains, which may stop at the first alarm."""

    def __init__(self, law: Probabilities, n: int) -> None:
        self._law, self._n = law, n
        self._events = pooled(law, n)
        self._p = p = np.clip([*map(float, self._events.values())], 1e-300, 1 - 1e-12)
        self._lambdas = np.vstack([np.outer(_STAKES, 1 / p), np.outer(_STAKES, 1 / (p - 1))])
        self._log_products = 0 * self._lambdas  # by stake and event
        self._sums, self._squares = 0 * p, 0 * p  # of X, over the chains
        self.chains = 0

    def differences_after(self, visits: Counter[SetPartition]) -> list[Difference]:
        """Take one more chain's visits, and list the events whose frequency is now too far out."""
        steps, seen = visits.total(), pooled(visits, self._n)
        shares = np.array([seen[event] for event in self._events]) / steps
        self.chains += 1
        self._sums += shares
        self._squares += shares**2
        self._log_products += np.log1p(self._lambdas * (shares - self._p))
        alarms = self._log_products.max(axis=0) > math.log(self._lambdas.size / FALSE_ALARM)
        rows = [(x, 0, visits[x] / steps / self.chains) for x in visits if x not in self._law]
        for (event, p), alarm, total in zip(self._events.items(), alarms, self._sums):
            if alarm:
                rows.append((event, p, float(f"{total / self.chains:.4g}")))
        return [Difference(f"{event_name(row[0])} in the long run", *row) for row in rows]

    def could_miss(self) -> float:
        """Bound |E[X] - p| for each outcome, but for a chance of _MISS.

        This is the empirical Bernstein inequality of Maurer and Pontil (2009).
        """
        count, log = self.chains, math.log(4 / _MISS)
        means = self._sums / count
        variances = np.maximum(self._squares - count * means**2, 0) / (count - 1)
        bounds = abs(means - self._p) + np.sqrt(2 * variances * log / count)
        return bounds[: len(self._law)].max() + 7 * log / (3 * (count - 1))


def _reaching(f: Callable[[float], float], limit: float, start: float, end: float) -> float:
    """Bisect for the point just past where f, which grows from `start` to `end`, is `limit`."""
    for _ in range(50):  # nearly the bits of a float
        middle = (start + end) / 2
        if f(middle) <= limit:
            start = middle
        else:
            end = middle
    return end


def rounded_up(x: float) -> float:
    """Round a bound up to two digits."""
    return float(Context(prec=2, rounding=ROUND_UP).create_decimal(x))
