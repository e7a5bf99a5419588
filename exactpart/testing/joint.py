"""Whether a step keeps the joint law of a state and its data, whatever the state holds.

Draw a state x from the prior, and data y given x. Then x is a draw of the posterior given y. So if
the step is right, the state x' some steps later is one too, and (x', y) has the law of (x, y),
however slowly the chain mixes. No burn-in is needed, and the runs are independent.

For any score g with values in [0, 1], the change D = g(x', y) - g(x, y) then has mean 0. So for
-1 < λ < 1 the product over the runs of 1 + λD is a positive martingale, and by Ville's inequality
the chance that any of M such products ever reaches M/ε is at most ε. That asks nothing of ties or
of moments, and the step need not be reversible.

The scores come from the user's statistics, and from cuts at their quantiles in a pilot sample of
the prior: whether a statistic is above each cut, whether it is below, its rank among the cuts, and
the square of that rank, which shows a wrong spread.

Gandy and Scott (2020), Unit testing for MCMC and other Monte Carlo methods.
"""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from heapq import nlargest
from numbers import Number
from typing import SupportsFloat

import numpy as np
from numpy.typing import NDArray

from ..display.sentences import counted
from ..errors import InputError, UndecidedError, described, whole_number
from .conclusions import MOST_ROWS, Difference, Mismatch, Passed, runs_in_words
from .frequencies import FALSE_ALARM, statistical_failure, statistical_pass
from .libraries import weakest, with_each_library
from .replay.calling import Function, signature_of
from .replay.program import Program
from .replay.timing import affordable

__tracebackhide__ = True

Array = NDArray[np.float64]
Statistic = Callable[..., SupportsFloat]

_MOST_RUNS, _LEAST_RUNS, _SECONDS = 100_000, 1_000, 20  # by default
_BATCH = 100  # runs between two looks at the evidence
_PILOT = 500  # draws of the prior
_LEVELS = 1 / (1 + np.exp(np.linspace(5, -5, 15)))  # of the cuts, which crowd in the tails
_STAKES = np.outer([0.9, -0.9], 0.5 ** np.arange(7)).ravel()  # the values of λ


def assert_joint_invariant(
    step: Function,
    prior: Function,
    data: Function | None = None,
    *,
    stats: Mapping[str, Statistic],
    runs: int | None = None,
    steps: int = 10,
    seed: int = 0,
) -> Passed:
    """Assert that a sampler's step keeps the joint law of its state and the data.

    step    step(state, data, rng), or without data step(state, rng), changes the state or
            returns the next
    prior   prior(rng) draws a state
    data    data(state, rng) draws the data, given the state
    stats   {name: function}, where function(state) or function(state, data) is a number
    runs    of one step each; by default 100,000, or as many as fit in about 20 s of CPU time
    steps   the length of some longer runs, which take as many steps again in all

    >>> def halve(x, rng):
    ...     return x / 2 + rng.normal()  # which keeps the variance 4/3
    >>> assert_joint_invariant(halve, lambda rng: 2 * rng.normal(), stats={"x": float})
    Traceback (most recent call last):
    exactpart.testing.conclusions.Mismatch: After 1 step the statistic 'x' does not have the law...
    """
    if not (isinstance(stats, Mapping) and stats and all(map(callable, stats.values()))):
        raise InputError('stats must map names to functions, as in {"alpha": lambda s: s.alpha}.')
    if not all(map(callable, [step, prior, prior if data is None else data])):
        raise InputError("step, prior and data must be functions: data(state, rng) draws the data.")
    most = _MOST_RUNS if runs is None else whole_number("runs", runs, least=_BATCH)
    least = runs or _LEAST_RUNS
    lengths = sorted({1, whole_number("steps", steps)})
    reading_data = [name for name in stats if _takes_data(stats[name])]

    def measure(state: object, *y: object) -> list[float]:
        """Give the statistics of a state, whose data are y if there are any."""
        values = []
        for name, statistic in stats.items():
            try:
                value = float(statistic(state, *y) if name in reading_data else statistic(state))
                if math.isnan(value):
                    raise ValueError("it is nan")
            except Exception as error:
                place = f"the statistic {name!r} fails at {reprlib.repr(state)}"
                raise ValueError(f"{place}, with {described(error)}") from error
            values.append(value)
        return values

    def run(length: int, rng: object) -> list[list[float]]:
        """Give the statistics of a draw of the prior, before and after so many steps."""
        state = prior(rng)
        y = [] if data is None else [data(state, rng)]
        before = measure(state, *y)
        for _ in range(length):
            result = step(state, *y, rng)
            # A step that works in place may report a number, such as whether it accepted.
            is_report = isinstance(result, Number | np.bool_) and not np.isscalar(state)
            state = state if result is None or is_report else result
        return [before, measure(state, *y)]

    # The user's annotations may say which class of generator is wanted.
    run.__annotations__["rng"] = [p.annotation for p in signature_of(prior) + signature_of(step)]

    def judge(program: Program) -> Passed:
        with program.real() as call:
            pilot = np.array([call(0) for _ in range(_PILOT)])[:, 0]
            cuts = np.quantile(pilot, _LEVELS, axis=0, method="lower")
            tests = [_PairsTest(list(stats), cuts, length, seed) for length in lengths]
            for _ in affordable(most // _BATCH, least // _BATCH, _SECONDS):
                for test in tests:
                    test.add([call(test.length) for _ in range(math.ceil(_BATCH / test.length))])
        short, long = tests[0], tests[-1]
        still = [repr(name) for name, moved in zip(stats, short.moved | long.moved) if not moved]
        if len(still) == len(stats):
            raise UndecidedError(
                "No statistic ever moved, so nothing was tested. A step that changes a copy of "
                "the state must return the copy."
            )
        notes = [f"{len(long.pairs):,} runs had the length {steps}. A slower drift can go unseen."]
        if still:
            notes.append(f"These statistics never moved: {', '.join(still)}.")
        if data and not reading_data:
            notes.append("No statistic takes (state, data): a step that ignores data would pass.")
        claim = f"After the step, the frequencies of {', '.join(map(repr, stats))} fit the prior."
        return statistical_pass(claim, None, len(short.pairs), seed, None, *notes)

    return weakest(*with_each_library([run], judge, seed))


def _takes_data(statistic: Statistic) -> bool:
    """Say whether it needs two arguments."""
    with suppress(ValueError):  # some built-in functions have no signature
        positional = (p for p in signature_of(statistic) if p.kind < p.VAR_POSITIONAL)
        return sum(p.default is p.empty for p in positional) == 2
    return False


@dataclass
class _PairsTest:
    """The test for the runs of one length. Each gives a pair: the statistics before and after."""

    names: list[str]
    cuts: Array  # by level and statistic
    length: int
    seed: int

    def __post_init__(self) -> None:
        self.pairs: list[Array] = []
        self.moved = np.zeros(len(self.names), bool)
        self._log_products = np.zeros(())  # by stake, score and statistic, once there are runs

    def add(self, pairs: list[object]) -> None:
        """Take more runs, and raise Mismatch if the evidence is now enough."""
        self.pairs.extend(batch := np.array(pairs))
        before, after = batch.swapaxes(0, 1)
        self.moved |= _side(after, before).any(axis=0)
        changes = self._scores(after) - self._scores(before)
        gains = np.log1p(np.multiply.outer(_STAKES, changes)).sum(axis=1)
        self._log_products = self._log_products + gains
        evidence = self._log_products.max(axis=(0, 1))
        if evidence.max() > math.log(2 * gains.size / FALSE_ALARM):  # there are two such tests
            raise self._failure(int(evidence.argmax()))

    def _scores(self, values: Array) -> Array:
        """Give the scores by run, score and statistic."""
        sides = _side(values[:, np.newaxis], self.cuts)
        rank = sides.mean(axis=1, keepdims=True)  # from -1 to 1
        return np.concatenate([sides > 0, sides < 0, (1 + rank) / 2, rank**2], axis=1)

    def _failure(self, column: int) -> Mismatch:
        """Show a statistic's two distribution functions, at the cuts where they differ most."""
        name, values = self.names[column], np.array(self.pairs)[..., column]
        gaps: dict[Difference, float] = {}
        # Quantiles of the distinct values, since one common value might take every cut.
        for cut in np.unique(np.quantile(np.unique(values), _LEVELS, method="lower")):
            expected, found = (_side(values, cut) <= 0).mean(axis=0).round(4).tolist()
            gaps[Difference(f"P({name} <= {cut:g})", name, expected, found)] = abs(found - expected)
        widest = nlargest(MOST_ROWS, gaps, key=gaps.__getitem__)
        return statistical_failure(
            f"After {counted(self.length, 'step')} the statistic {name!r} "
            "does not have the law that it has under the prior.",
            None,
            [row for row in gaps if row in widest],
            f"before and after, in {runs_in_words(len(values), self.seed)}",
        )


def _side(values: Array, cuts: Array) -> Array:
    """Give 1 above a cut, -1 below it, and 0 where only a float's rounding may part the two.

    A step may sum in another order than the prior does, and that is no fault.
    """
    is_tie = np.isclose(values, cuts, rtol=1e-6, atol=1e-12)
    return np.where(is_tie, 0.0, np.where(values > cuts, 1.0, -1.0))
