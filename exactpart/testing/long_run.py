"""The statistical test of a kernel: do its frequencies in the long run fit the target?

Chains start from draws of the target, but that does not make them stationary: the labels may have
a meaning, such as a stick's index, and the rest of the state is whatever `init` made. And a wrong
kernel's chains show its fault only once they have left the target. So a pass and an alarm both
need chains that have forgotten their start, and the mixing time is measured first.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from random import Random

from ..combinatorics import SetPartition
from ..errors import UndecidedError
from .chains import KernelChain, joins_all
from .conclusions import Difference, Passed
from .frequencies import ChainsTest
from .mixing import mixing_time
from .targets import Probabilities

__tracebackhide__ = True

_SCOUTS = 32  # the long chains on which the mixing time is measured
_SCOUTED, _BURN_IN = 16, 4  # in mixing times: the least length of a scout, and the burn-in
_MEMORY = math.exp(-_BURN_IN)  # the share of an error that the start may still hide after that
_SECOND_BURN_IN = 300  # the fewest steps before an alarm is believed
_RUNS_PER_CHAIN = 16
_LEAST_CHAINS = 400  # each chain can give only so much evidence, however long it is


class LongRunTrial:
    """Real chains of one kernel. Each discards at least `burn_in` steps, and keeps `period`."""

    def __init__(self, chain: KernelChain, law: Probabilities, burn_in: int, period: int) -> None:
        self._chain, self._law, self._burn_in, self._period = chain, law, burn_in, period
        self._n, self._runs = next(iter(law)).n, chain.options.runs
        self._random = Random(chain.program.seed)

    def verdict(self, claim: str, headline: str, cause: str, hides_state: bool) -> Passed:
        """Judge the kernel. One that `hides_state` has more to it than a few labels."""
        runs, options, seed = self._runs, self._chain.options, self._chain.program.seed
        # Fewer runs must not shorten the scouts of a state that may hold a slow hyperparameter.
        effort = max(runs, 20_000) if options.keeps_state else runs
        longest = max(effort // 5, 1024, self._burn_in * _SCOUTED // _BURN_IN)
        # A hidden state may have a slow part that changes the partitions but little.
        time, scouted = self._scout(effort // (20 if hides_state else 80), longest)
        mixed = _SCOUTED * time <= scouted
        if mixed or options.relabel:
            test, rows, how = self._test(time if mixed else 2, self._burn_in)
            # With `relabel` the state is the partition, so a right kernel starts stationary.
            if rows and not options.relabel:
                time, scouted = self._scout(longest if options.keeps_state else scouted, longest)
                if mixed := _SCOUTED * time <= scouted:
                    test, rows, how = self._test(time, max(2 * self._burn_in, _SECOND_BURN_IN))
            if rows and (mixed or options.relabel):
                raise test.failure(headline, rows, f"{how}, with seed {seed}", cause)
        self._chain.require_a_move()
        if not mixed:
            raise UndecidedError(
                f"At n = {self._n} the kernel's chains did not mix in {scouted:,} steps, so their "
                f"frequencies show nothing. Raise burn_in= to {_BURN_IN * time:,} or more. A move "
                "that cannot reach every partition never mixes: test it together with the "
                f"sampler's other moves.\n{cause}"
            )
        note = f"The runs make up {how}. The mixing time was measured as {time:,} steps."
        passed = test.passed(claim, runs, seed, note, cause)
        # A slow part that the scouts missed moves a probability by about their standard error.
        unseen = math.sqrt(time / 8 / scouted) if options.keeps_state else 0
        could_miss = min(math.ceil(1000 * (test.could_miss() + unseen) / (1 - _MEMORY)) / 1000, 1)
        irreducible = joins_all(self._chain.seen_moves, self._law) or None
        return replace(passed, could_miss=could_miss, irreducible=irreducible)

    def _paths(self, count: int, burn_in: int, steps: int) -> Generator[list[SetPartition]]:
        """Run independent chains from draws of the target, and give each after its burn-in."""
        starts, weights = list(self._chain.starts.values()), list(map(float, self._law.values()))
        drawn = self._random.choices(starts, weights, k=count)
        with closing(self._chain.paths(drawn, burn_in + steps, 2, burn_in, steps)) as paths:
            for path in paths:
                yield [state.partition for state in path[burn_in + 1 :]]

    def _scout(self, steps: int, longest: int) -> tuple[int, int]:
        """Give the mixing time and the scouts' length, which grows until it is long beside that."""
        steps = 1 << (max(steps, 64) - 1).bit_length()
        while True:
            paths = list(self._paths(_SCOUTS, self._burn_in, steps))
            self._chain.seen_moves.update(step for path in paths for step in pairwise(path))
            time = mixing_time(paths)
            if _SCOUTED * time <= steps or steps >= longest:
                return time, steps
            steps *= 4 if 2 * steps < longest else 2

    def _test(self, time: int, burn_in: int) -> tuple[ChainsTest, list[Difference], str]:
        """Run chains until the first alarm. Give the test, the alarms, and the chains in words."""
        runs, burn_in = self._runs, max(burn_in, _BURN_IN * time)
        chains = runs // _RUNS_PER_CHAIN
        if burn_in > _SECOND_BURN_IN:
            chains = chains * _SECOND_BURN_IN // burn_in
        chains = max(chains, min(runs, _LEAST_CHAINS))
        steps = max(math.ceil(runs / chains) * min(time, 5 * self._n), 2 * self._period)
        test, rows = ChainsTest(self._law, self._n), list[Difference]()
        with closing(self._paths(chains, burn_in, steps)) as paths:
            for count, path in enumerate(paths, 1):  # noqa: B007
                if rows := test.differences_after(Counter(path)):
                    break
        return test, rows, f"{count:,} chains of {steps} steps, each after a burn-in of {burn_in}"
