"""The statistical test of a kernel: do its frequencies in the long run fit the target?

Chains start from draws of the target, but that does not make them stationary: the labels may have
a meaning, such as a stick's index, and the rest of the state is whatever `init` made. And a wrong
kernel's chains show its fault only once they have left the target. So a pass and an alarm both
need chains that have forgotten their start, and the mixing time is measured first.

1. A few long chains, the scouts, give the mixing time. They are lengthened until they are long
   beside it. If they never are, the test is undecided.
2. Many short chains, each after a burn-in of a few mixing times, go to `ChainsTest`.
3. An alarm is believed only if it is raised again, after longer scouts and a longer burn-in.
4. The `could_miss` of a pass is that of the chains, widened by what their starts may still hide.

The rates rest on the measured mixing time, which is an estimate.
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
from .chains import KernelChain
from .conclusions import Mismatch, Passed
from .frequencies import ChainsTest, rounded_up, statistical_failure, statistical_pass
from .mixing import mixing_time

__tracebackhide__ = True

_SCOUTS = 32  # the long chains on which the mixing time is measured
_SCOUTED, _BURN_IN = 16, 4  # in mixing times: the least length of a scout, and the burn-in
_MEMORY = math.exp(-_BURN_IN)  # the share of an error that the start may still hide after that
_SECOND_BURN_IN = 300  # the fewest steps before an alarm is believed
_RUNS_PER_CHAIN = 16
_LEAST_CHAINS = 400  # each chain can give only so much evidence, however long it is


def judge_by_long_runs(
    chain: KernelChain, least_burn_in: int, period: int, hides_state: bool, cause: str
) -> Passed:
    """Judge a kernel by real chains, each of which keeps at least twice `period` steps.

    One that `hides_state` has more to it than a few labels. `cause` says why it was not replayed.
    """
    n, options, seed = chain.n, chain.options, chain.program.seed
    runs = options.runs
    chooser = Random(seed)
    # Fewer runs must not shorten the scouts of a state that may hold a slow hyperparameter.
    effort = max(runs, 20_000) if options.keeps_state else runs
    longest = max(effort // 5, 1024, least_burn_in * _SCOUTED // _BURN_IN)  # of a scout

    def chains(count: int, burn_in: int, steps: int) -> Generator[list[SetPartition]]:
        """Run independent chains from draws of the target, and give each after its burn-in."""
        drawn = chooser.choices([*chain.initial], [*map(float, chain.law.values())], k=count)
        with closing(chain.paths(drawn, burn_in + steps, 2, burn_in, steps)) as paths:
            for path in paths:
                yield [state.partition for state in path[burn_in + 1 :]]

    def scout(steps: int) -> tuple[int, int]:
        """Give the mixing time and the scouts' length, which grows until it is long beside that."""
        steps = 1 << (max(steps, 64) - 1).bit_length()  # the next power of 2
        while True:
            paths = list(chains(_SCOUTS, least_burn_in, steps))
            chain.seen_moves.update(step for path in paths for step in pairwise(path))
            time = mixing_time(paths)
            if _SCOUTED * time <= steps or steps >= longest:
                return time, steps
            steps *= 4 if 2 * steps < longest else 2

    def test(time: int, burn_in: int) -> Passed | Mismatch:
        """Run chains of this mixing time, until the first alarm."""
        burn_in = max(burn_in, _BURN_IN * time)
        # Past _SECOND_BURN_IN, a longer burn-in is paid for with fewer chains.
        count = runs // _RUNS_PER_CHAIN * _SECOND_BURN_IN // max(burn_in, _SECOND_BURN_IN)
        count = max(count, min(runs, _LEAST_CHAINS))
        steps = max(math.ceil(runs / count) * min(time, 5 * n), 2 * period)
        each = f"chains of {steps} steps, each after a burn-in of {burn_in}"
        evidence = ChainsTest(chain.law, n)
        with closing(chains(count, burn_in, steps)) as paths:
            for path in paths:
                if rows := evidence.differences_after(Counter(path)):
                    source = f"in {evidence.chains:,} {each}, with seed {seed}"
                    return statistical_failure(chain.headline, n, rows, source, cause)
        # A slow part that the scouts missed moves a probability by about their standard error.
        unseen = math.sqrt(time / 8 / scouted) if options.keeps_state else 0
        return statistical_pass(
            f"The kernel's long-run frequencies fit {chain.target}, for {n} items.",
            n,
            runs,
            seed,
            rounded_up(min((evidence.could_miss() + unseen) / (1 - _MEMORY), 1)),
            f"The runs make up {count:,} {each}. The mixing time was measured as {time:,} steps.",
            cause,
        )

    # A hidden state may have a slow part that changes the partitions but little.
    time, scouted = scout(effort // (20 if hides_state else 80))
    mixed = _SCOUTED * time <= scouted
    if mixed or options.relabel:
        result = test(time if mixed else 2, least_burn_in)
        if isinstance(result, Mismatch):
            if options.relabel:  # the state is the partition, so a right kernel starts stationary
                raise result
            time, scouted = scout(longest if options.keeps_state else scouted)
            if mixed := _SCOUTED * time <= scouted:
                result = test(time, max(2 * least_burn_in, _SECOND_BURN_IN))
    if mixed and isinstance(result, Mismatch):
        raise result
    chain.require_a_move()
    if mixed and isinstance(result, Passed):
        return replace(result, irreducible=chain.joins_all() or None)
    raise UndecidedError(
        f"At n = {n} the kernel's chains did not mix in {scouted:,} steps, so their frequencies "
        f"show nothing. Raise burn_in= to {_BURN_IN * time:,} or more. A move that cannot reach "
        "every partition never mixes: test it together with the sampler's other moves.\n"
        f"{cause}"
    )
