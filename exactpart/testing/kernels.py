"""Whether a move leaves a law invariant: Σ_x π(x) P(x, y) = π(y) for every set partition y.

That sum is the whole answer if the move depends only on the partition. If it also depends on the
labels or on the kernel's own state, or cannot be replayed, the chain is judged in the long run.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import cycle, pairwise
from operator import itemgetter
from random import Random
from typing import Any

import numpy as np

from ..combinatorics import SetPartition
from ..errors import ExactpartError, InputError, whole_number
from ..formulas.computed import DOUBLE_TOLERANCE
from .chains import KernelChain, KernelOptions, KernelState, joins_all
from .comparison import SINGLE_PER_ITEM, SINGLE_WITH_DATA, ToleranceCheck
from .conclusions import (
    CannotFollow,
    Difference,
    Mismatch,
    NeverMoves,
    NeverReturns,
    NotAPartition,
    Passed,
    SamplerFailed,
    is_about_types,
)
from .containers import Container, WatchedList, containers_for, with_first_accepted
from .frequencies import ChainsTest, confirm
from .libraries import weakest, with_each_library
from .replay.branches import MAX_BRANCHES
from .replay.calling import takes_generator
from .replay.program import CONFIRMING_RUNS, Program
from .replay.timing import affordable
from .targets import FractionReader, Likelihood, Prior, Target, checked_tolerance

__tracebackhide__ = True

# Budgets of states and of branches: to look for a dependence on the state, and to follow one up.
_FIRST_LOOK, _CLOSER_LOOK = (100, 8_000), (700, 60_000)
_PILOT_STEPS = 75  # of each real chain that is run before the replay
_LONG_PILOT = 1100  # steps of one more, since a state may do something only every 1,000 steps
_RUNS_PER_CHAIN, _BURN_IN, _LONG_BURN_IN = 16, 4, 60  # in runs
_LEAST_CHAINS = 400  # each chain can give only so much evidence, however long it is
_CONTAINERS: dict[Any, Container] = {
    list: list,
    tuple: tuple,
    **dict.fromkeys([np.array, np.asarray, np.ndarray], np.array),
}
_IRREDUCIBLE = {
    True: "The chain is irreducible.",
    False: "The chain is not irreducible: it cannot reach every partition from every other.",
    None: "The moves that were seen do not show the chain to be irreducible.",
}


def assert_invariant(
    kernel: Callable[..., Any],
    model: Prior,
    n: int | None = None,
    likelihood: Likelihood | None = None,
    *,
    log_likelihood: Likelihood | None = None,
    init: Callable[[Any], Any] | None = None,
    labels_of: Callable[[Any], Any] | None = None,
    container: Any = None,
    first_label: int = 0,
    relabel: bool = False,
    tolerance: float | None = None,
    runs: int = 20_000,
    seed: int = 0,
    max_branches: int = MAX_BRANCHES,
) -> Passed:
    """Assert that kernel(labels, rng) moves, and leaves the prior or the posterior invariant.

    n                by default 4, or the number of items that a Law or a marginal has
    likelihood       takes a SetPartition and gives the probability of the data, up to a constant
    log_likelihood   the same, as a logarithm
    init, labels_of  make the kernel's own state from labels, and read the labels from it
    container        list, tuple or np.array; by default the first that the kernel accepts
    first_label      the labels count from this, in order of appearance
    relabel          say so if your loop renumbers the labels between steps; otherwise the kernel
                     is also given its own results
    tolerance        the relative error to allow in a probability

    >>> assert_invariant(lambda labels, rng: labels[::-1], "crp(1)", n=3)
    The kernel leaves crp(1) invariant, for 3 items.
    The check is exact.
    The chain is not irreducible: it cannot reach every partition from every other.
    """
    target = Target.of(model, likelihood, log_likelihood)
    n = target.items(n, default=4)
    runs, tolerance = whole_number("runs", runs, least=100), checked_tolerance(tolerance)
    for name, function in ("init", init), ("labels_of", labels_of):
        if function is not None and not callable(function):
            raise InputError(f"{name}={function!r} must be a function.")
    if container is None:
        containers = containers_for(init or kernel, WatchedList, tuple, np.array)
    elif callable(container) and container in _CONTAINERS:
        containers = [_CONTAINERS[container]]
    else:
        raise InputError(f"container={container!r} must be list, tuple or np.array.")

    def answer(n: int, first_label: int = whole_number("first_label", first_label, 0)) -> Passed:
        law = target.law(n, numbers := FractionReader())
        options = KernelOptions(init, labels_of, first_label, relabel)
        single = SINGLE_WITH_DATA if target.likelihood else n * SINGLE_PER_ITEM
        check = partial(ToleranceCheck, tolerance, single, numbers.tolerance)

        def judge(program: Program, container: Container) -> Passed:
            chain = KernelChain(program, law, container, options)
            return _KernelTrial(chain, str(target), law, check, runs).verdict()

        def judge_with_any(program: Program) -> Passed:
            return with_first_accepted(containers, partial(judge, program))

        functions = [kernel, init] if init and takes_generator(init) else [kernel]
        passed = weakest(*with_each_library(functions, judge_with_any, seed, max_branches))
        return replace(passed, notes=(_IRREDUCIBLE[passed.irreducible], *passed.notes))

    try:
        return answer(n)
    except (Mismatch, SamplerFailed) as error:
        failure = error
    # The verdict is about n items. A kernel or a likelihood need not accept fewer, or move them.
    for fewer in range(2, n) if type(failure) is Mismatch else ():
        try:
            answer(fewer)
        except ExactpartError as error:
            if type(error) is Mismatch:
                error.args = (f"{error}\nIt fails at n = {n} too.",)
                failure, n = error, fewer
                break
    if first_label == 0:  # a hint and no pass, since mishandling the label 0 is a common fault
        with suppress(ExactpartError):
            answer(n, first_label=1)
            failure.add_note(
                f"At n = {n} it passes with labels from 1. If yours are so, pass first_label=1."
            )
    raise failure


class _KernelTrial:
    """One kernel, with one generator and one container, held against the law of n items."""

    def __init__(
        self,
        chain: KernelChain,
        target: str,
        law: dict[SetPartition, Any],
        new_check: Callable[[], ToleranceCheck],
        runs: int,
    ) -> None:
        self._chain, self._target, self._law, self._runs = chain, target, law, runs
        self._new_check, self._n = new_check, next(iter(law)).n
        self._headline = f"At n = {self._n} the kernel does not leave {target} invariant."
        self._random = Random(chain.program.seed)
        self._paths: list[list[KernelState]] = []  # of real chains, from all sorts of starts
        self._moves: set[tuple[SetPartition, SetPartition]] = set()  # that have been seen
        self._period = 0  # the steps before a real chain first made a move that no start makes

    def verdict(self) -> Passed:
        crash = None
        try:
            try:
                self._run_pilot(copies=True)
            except (SamplerFailed, NotAPartition) as error:
                if is_about_types(crash := error):
                    raise
            passed = self._exactly(crash)
        except NeverReturns:
            raise
        except CannotFollow as error:
            if crash:
                raise crash from crash.__cause__
            passed = self._statistically(f"The kernel could not be judged by replay. {error}")
        if len(self._law) > 1 and all(x == y for x, y in self._moves):
            idle = NeverMoves(
                f"At n = {self._n} the kernel never moves, so it would keep any law. If it changes "
                "a copy of its argument, it must return the copy."
            )
            idle.n = self._n
            raise idle
        return passed

    def _run_pilot(self, copies: bool) -> None:
        starts = self._random.sample(list(self._chain.starts.values()), len(self._law))
        time = affordable(CONFIRMING_RUNS // _PILOT_STEPS, 4, 1.0)
        some = (start for _, start in zip(time, cycle(starts)))
        self._paths += self._chain.paths(some, _PILOT_STEPS, 1, copies=copies)
        if copies and self._chain.options.keeps_state:
            steps = min(_PILOT_STEPS * len(self._paths), _LONG_PILOT)
            self._paths += self._chain.paths(starts[:1], steps, 3, copies=True)

    def _exactly(self, crash: Exception | None) -> Passed:
        chain, law, check = self._chain, self._law, self._new_check()
        starts, relabel = list(chain.starts.values()), chain.options.relabel
        try:
            chain.follow(starts, relabel)
        except CannotFollow as error:
            if relabel or chain.options.keeps_state or isinstance(error, NeverReturns):
                raise
            # New labels that cannot be replayed, as from a counter, may give partitions that can.
            chain.moves.clear()
            chain.follow(starts, relabel := True)
        first = chain.pushed({chain.starts[x]: p for x, p in law.items()})
        after = chain.of_partitions(first)
        rows = check.differences(after, law, "after one step")
        failure = check.failure(self._headline, self._n, rows) if rows else None
        try:
            dependence = self._look_for_dependence(list(first), relabel)
            closed = dependence and chain.follow(starts[:], relabel, _CLOSER_LOOK)
        except (SamplerFailed, NotAPartition) as error:
            crash = error
        if crash:
            raise failure or crash
        self._confirm(bool(dependence))
        self._moves = {(x.partition, y.partition) for x in chain.moves for y in chain.moves[x].law}
        claim = f"The kernel leaves {self._target} invariant, for {self._n} items."
        if not dependence:
            if failure:
                raise failure
            irreducible = joins_all(self._moves, law) or (False if after.complete else None)
            return check.passed(claim, self._n, irreducible=irreducible)
        if relabel:
            raise CannotFollow(dependence)
        if closed:
            return self._in_the_long_run(claim, dependence, failure)
        steps = 1
        while not rows and steps < 10 and first.keys() <= chain.moves.keys():
            first, steps = chain.pushed(first), steps + 1
            rows = check.differences(chain.of_partitions(first), law, f"after {steps} steps")
        if rows:
            raise check.failure(self._headline, self._n, rows, dependence)
        raise CannotFollow(f"{dependence} It has too many states to list.")

    def _look_for_dependence(self, returned: list[KernelState], relabel: bool) -> str | None:
        """Look for two states of one partition from which the kernel moves differently."""
        chain, (states, branches) = self._chain, _FIRST_LOOK
        visited = list(dict.fromkeys(state for path in self._paths for state in path))
        law_after = cache(lambda state: chain.of_partitions(chain.moves[state].law))
        odd = [
            (age, x)
            for path in self._paths
            for age, (x, y) in enumerate(pairwise(path), 1)
            if x.partition in self._law
            and y.partition not in law_after(chain.starts[x.partition]).law
        ]
        self._period, *first_odd = min(odd, key=itemgetter(0), default=[0])
        some = [x for pool in (returned, visited) for x in self._some(pool, states // 2)]
        some = [x for x in self._some(some, states) if x.partition in self._law]
        spent = sum(move.branches for move in chain.moves.values())
        chain.follow([*first_odd, *some], relabel, (states, max(branches, spent)))
        for state in sorted(chain.moves, key=str):
            start, found = chain.starts[state.partition], law_after(state)
            found = replace(found, negligible=2 * found.negligible)  # both sides carry the error
            if state != start and self._new_check().differences(found, law_after(start).law):
                if chain.options.keeps_state:
                    return (
                        f"The kernel moves differently from init({start}) and from the state "
                        f"{state} that its steps lead to, as it would with a stale statistic."
                    )
                return (
                    f"The kernel moves differently from {start} and from {state}, which it returns "
                    "itself. If your loop renumbers the labels between steps, pass relabel=True."
                )
        return None

    def _some(self, states: list[KernelState], count: int) -> list[KernelState]:
        return self._random.sample(states, min(count, len(states)))

    def _confirm(self, dependent: bool) -> None:
        """Hold the steps of the real chains against the replayed ones."""
        chain = self._chain
        steps: Counter[tuple[KernelState, SetPartition]] = Counter()
        for x, y in (step for path in self._paths for step in pairwise(path)):
            if (x := x if dependent else chain.starts.get(x.partition, x)) in chain.moves:
                steps[x, y.partition] += 1
        visits, total = Counter(x for x, _ in steps.elements()), steps.total()
        seen: Counter[Any] = Counter()
        expected: Counter[Any] = Counter()
        for (x, end), count in steps.items():
            seen.update(dict.fromkeys(_events(x.partition, end), count))
        for x, count in visits.items():
            for y, p in chain.moves[x].law.items():
                expected.update(dict.fromkeys(_events(x.partition, y.partition), p * count / total))
        confirm(expected, seen, self._n, total)

    def _in_the_long_run(self, claim: str, note: str, failure: Mismatch | None) -> Passed:
        """Judge a finite chain of states: each closed class must have the target's proportions."""
        law, check, classes = self._law, self._new_check(), list(self._chain.long_run_laws())
        missed = set(law).difference(*(found.law for found in classes))
        for found in classes:
            share = {x: law[x] for x in {*found.law, *missed} if x in law}
            expected = {x: p / sum(share.values()) for x, p in share.items()}
            found = replace(found, tolerance=found.tolerance or DOUBLE_TOLERANCE)
            if rows := check.differences(found, expected, "in the long run"):
                raise failure or check.failure(self._headline, self._n, rows, note)
        irreducible = all(len(found.law) == len(law) for found in classes)
        if failure and not irreducible:  # the proportions within classes do not fix those between
            raise failure
        known = irreducible or (False if found.complete else None)
        return check.passed(claim, self._n, irreducible=known, notes=(note,))

    def _statistically(self, cause: str) -> Passed:
        """Run independent chains from draws of the target, each on its own results."""
        if not self._paths:
            self._run_pilot(copies=False)
        stride = self._stride()
        chains = max(self._runs // _RUNS_PER_CHAIN, min(self._runs, _LEAST_CHAINS))
        steps = max(math.ceil(self._runs / chains) * stride, 2 * self._period)
        starts, weights = list(self._chain.starts.values()), [float(p) for p in self._law.values()]
        # Labels with a meaning, such as a stick's index, take time to settle. So an alarm counts
        # only if it comes again after a long burn-in.
        for burn_in in _BURN_IN * stride, max(_LONG_BURN_IN * stride, 300):
            test, rows = ChainsTest(self._law, self._n), list[Difference]()
            drawn = self._random.choices(starts, weights, k=chains)
            with closing(self._chain.paths(drawn, burn_in + steps, 2, burn_in)) as paths:
                for path in paths:
                    partitions = [state.partition for state in path]
                    self._moves.update(pairwise(partitions))
                    if rows := test.differences_after(Counter(partitions[burn_in + 1 :])):
                        break
            how = f"chains of {steps} steps, each after a burn-in of {burn_in}"
            if not rows:
                claim = (
                    f"The kernel's long-run frequencies fit {self._target}, for {self._n} items."
                )
                note = f"The runs make up {chains:,} {how}."
                passed = test.passed(claim, self._runs, self._chain.program.seed, note, cause)
                return replace(passed, irreducible=joins_all(self._moves, self._law) or None)
        raise test.failure(
            self._headline, rows, f"{how}, with seed {self._chain.program.seed}", cause
        )

    def _stride(self) -> int:
        """Give the steps in one run: twice the autocorrelation time of the number of blocks."""
        paths = [tuple(state.partition for state in x[: _PILOT_STEPS + 1]) for x in self._paths]
        self._moves.update(step for path in paths for step in pairwise(path))
        lively = [path for path in paths if sum(x != y for x, y in pairwise(path)) > 25]
        if len(set(lively)) < len(lively):
            raise InputError(
                "Two chains from one start took the same path, so the kernel seeds its own "
                "generator. Draw from the rng that is passed in, or leave the seed out."
            )
        blocks = np.array([[x.k for x in path] for path in paths])
        time = blocks.mean(axis=1).var(ddof=1) * blocks.shape[1] / (blocks.var() or 1)
        return min(max(math.ceil(2 * time), 2), 5 * self._n)


def _events(start: SetPartition, end: SetPartition) -> list[Any]:
    change = "staying" if start == end else f"a move that changes K by {end.k - start.k}"
    return [end, change, f"a move from {start} to {end}"]
