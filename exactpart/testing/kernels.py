"""Whether a move leaves a law invariant: Σ_x π(x) P(x, y) = π(y) for every set partition y.

That sum is the whole answer if the move depends only on the partition. If it also depends on the
labels or on the kernel's own state, or cannot be replayed, the chain is judged in the long run.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import cycle, pairwise
from numbers import Integral
from operator import itemgetter
from random import Random
from typing import Any

import numpy as np

from ..combinatorics import SetPartition
from ..errors import ExactpartError, InputError, UndecidedError, whole_number
from .chains import KernelChain, KernelOptions, KernelState, joins_all
from .comparison import SINGLE_PER_ITEM, SINGLE_WITH_DATA, ToleranceCheck
from .conclusions import (
    CRASHES,
    CannotFollow,
    Mismatch,
    NeverReturns,
    NotAPartition,
    Passed,
    SamplerFailed,
    is_about_types,
)
from .containers import Container, WatchedList, containers_for, with_each_accepted
from .diagnosis import diagnose
from .frequencies import confirm
from .libraries import weakest, with_each_library
from .long_run import LongRunTrial
from .replay.branches import MAX_BRANCHES, Replayed
from .replay.calling import takes_generator
from .replay.program import CONFIRMING_RUNS, Program
from .replay.timing import affordable
from .targets import FractionReader, Likelihood, Prior, Target, checked_tolerance

__tracebackhide__ = True

# Budgets of states and of branches: to look for a dependence on the state, and to follow one up.
_FIRST_LOOK, _CLOSER_LOOK = (100, 8_000), (700, 60_000)
_PILOT_STEPS = 75  # of each real chain that is run before the replay
_LONG_PILOT = 1100  # steps of one more, since a state may do something only every 1,000 steps
_LATE_STATES = 30  # of a long chain whose labels grow, that are replayed
_MOST_SOLVED = 1000  # partitions, for which a stationary law is found
_RESOLVED = 1000  # times the absolute error: a smaller probability is not known to three digits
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
    exact: bool = False,
    runs: int = 20_000,
    burn_in: int = 0,
    seed: int = 0,
    max_branches: int = MAX_BRANCHES,
) -> Passed:
    """Assert that kernel(labels, rng) moves, and leaves the prior or the posterior invariant.

    n                by default 4, or the number of items that a Law or a marginal has
    likelihood       takes a SetPartition and gives the probability of the data, up to a constant
    log_likelihood   the same, as a logarithm
    init, labels_of  make the kernel's own state from labels, and read the labels from it
    container        list, tuple or np.array; by default a list and an array, if it takes both
    first_label      the labels count from this, in order of appearance
    relabel          say so if your loop renumbers the labels between steps; otherwise the kernel
                     is also given its own results
    tolerance        the relative error to allow in a probability
    exact            raise CannotFollow rather than turn to a statistical test
    burn_in          the fewest steps that a chain of that test discards; raise it for a slow one

    >>> assert_invariant(lambda labels, rng: labels[::-1], "crp(1)", n=3)
    The kernel leaves crp(1) invariant, for 3 items.
    The check is exact.
    The chain is not irreducible: it cannot reach every partition from every other.
    """
    target = Target.of(model, likelihood, log_likelihood)
    n = target.items(n, default=4)
    runs, tolerance = whole_number("runs", runs, least=100), checked_tolerance(tolerance)
    burn_in = whole_number("burn_in", burn_in, least=0)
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
        options = KernelOptions(init, labels_of, first_label, relabel, exact, runs, burn_in)
        single = SINGLE_WITH_DATA if target.likelihood else n * SINGLE_PER_ITEM
        check = partial(ToleranceCheck, tolerance, single, numbers.tolerance)

        def judge(program: Program, container: Container) -> Passed:
            chain = KernelChain(program, law, container, options)
            trial = _KernelTrial(chain, str(target), law, check)
            try:
                passed = trial.verdict()
            except Mismatch as failure:
                failed[failure] = trial
                raise
            if not all(isinstance(label, Integral) for label in trial.labels()):
                containers[:] = [container]  # an array of integers would truncate such labels
            return passed

        def judge_with_any(program: Program) -> Passed:
            return weakest(with_each_accepted(containers, partial(judge, program)))

        functions = [kernel, init] if init and takes_generator(init) else [kernel]
        passed = weakest(*with_each_library(functions, judge_with_any, seed, max_branches))
        return replace(passed, notes=(_IRREDUCIBLE[passed.irreducible], *passed.notes))

    failed: dict[Exception, _KernelTrial] = {}
    try:
        return answer(n)
    except (Mismatch, SamplerFailed) as error:
        failure = error
    if type(failure) is Mismatch:
        containers = [failed[failure].container]
        kept = failed[failure].kept_law()
        known_as = diagnose(failure, kept, target, n) if kept else None
        remarks = [f"For {n} items it keeps {known_as}."] if known_as else []
        # The verdict is about n items. A kernel or a likelihood need not accept fewer.
        for fewer in range(2, n):
            try:
                answer(fewer)
            except ExactpartError as error:
                if type(error) is Mismatch:
                    error.stationary = failure.stationary
                    failure, n, remarks = error, fewer, remarks or [f"It fails at n = {n} too."]
                    break
        failure.args = ("\n".join([str(failure), *remarks]),)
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
    ) -> None:
        self._chain, self._target, self._law, self.container = chain, target, law, chain.container
        self._new_check, self._n = new_check, next(iter(law)).n
        self._headline = f"At n = {self._n} the kernel does not leave {target} invariant."
        self._random = Random(chain.program.seed)
        self._paths: list[list[KernelState]] = []  # of real chains, from all sorts of starts
        self._period = 0  # the steps before a real chain first made a move that no start makes
        self._onset = 0  # the steps before growing labels changed what the kernel does
        self._growth: str | None = None  # how far such labels were followed, in words
        self._is_markov = False  # whether all states of a partition were found to move alike
        self._classes: list[Replayed] = []  # if not, the stationary law in each closed class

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
            if self._chain.options.exact:
                raise
            return self._statistically(f"The kernel could not be judged by replay. {error}")
        self._chain.require_a_move()
        return passed

    def labels(self) -> set[Any]:
        """Give the labels that the kernel has been seen to use."""
        states = {*self._chain.moves, *(state for path in self._paths for state in path)}
        return {label for state in states for label in state.labels}

    def kept_law(self) -> Replayed | None:
        """Give the law that the kernel does keep, if it was followed and is irreducible."""
        chain, law = self._chain, self._law
        if len(self._classes) == 1 and self._classes[0].law.keys() == law.keys():
            return self._classes[0]
        stays_in_support = all(y in law for _, y in chain.seen_moves)
        if self._is_markov and stays_in_support and joins_all(chain.seen_moves, law):
            return chain.kept_law(chain.lumped()) if len(law) <= _MOST_SOLVED else None
        return None

    def _run_pilot(self, copies: bool) -> None:
        starts = self._random.sample(list(self._chain.starts.values()), len(self._law))
        time = affordable(CONFIRMING_RUNS // _PILOT_STEPS, 4, 1.0)
        some = (start for _, start in zip(time, cycle(starts)))
        self._paths += self._chain.paths(some, _PILOT_STEPS, 1, copies=copies)
        if copies and self._chain.options.keeps_state:
            steps = min(_PILOT_STEPS * len(self._paths), _LONG_PILOT)
            self._paths += self._chain.paths(starts[:1], steps, 3, copies=True)

    def _run_long(self, copies: bool) -> list[KernelState]:
        """Run one chain for as long as a user would, if the kernel makes ever new labels."""
        chain = self._chain
        if self._growth or len(self.labels()) <= self._n + 1:
            return []
        steps = chain.options.runs // 2
        [path] = chain.paths(self._paths[0][:1], steps, 4, copies=copies, seconds=steps / 10_000)
        first_seen: dict[Any, int] = {}
        for age, state in enumerate(path):
            for label in state.labels:
                first_seen.setdefault(label, age)
        ages = list(first_seen.values())
        # Labels that came at a steady rate and then stopped have met a ceiling. Those that are
        # drawn from a law with a long tail, as the indices of sticks are, come ever more slowly.
        stopped = len(path) - ages[-1] > 20 * (ages[-1] + 1) / len(ages)
        steady = 4 * ages[len(ages) // 2] >= ages[-1]
        self._onset = ages[-1] if steady and stopped else 0
        growth = "grow without bound" if steady and not stopped else "are many"
        self._growth = (
            f"Its labels {growth}. They were followed for {len(path) - 1:,} steps, as far as "
            f"{path[-1]}."
        )
        self._paths.append(path)
        return [*path[ages[-1] :][:5], *path[:: len(path) // _LATE_STATES + 1], path[-1]]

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
            dependence = self._look_for_dependence(list(first), relabel, far=not failure)
            closed = dependence and chain.follow(starts, relabel, _CLOSER_LOOK)
        except (SamplerFailed, NotAPartition) as error:
            crash = error
        if crash:
            raise failure or crash
        self._confirm(bool(dependence))
        claim = f"The kernel leaves {self._target} invariant, for {self._n} items."
        if not dependence:
            self._is_markov = True
            if failure:
                raise failure
            irreducible = joins_all(chain.seen_moves, law) or (False if after.complete else None)
            if irreducible and after.tolerance:
                self._compare_stationary_law()
            notes = *self._reach(), *self._compare_small(after.negligible, relabel)
            return check.passed(claim, self._n, irreducible=irreducible, notes=notes)
        if relabel:
            raise CannotFollow(dependence)
        if closed:
            return self._in_the_long_run(claim, dependence, failure)
        steps = 1
        while not rows and steps < 10 and first.keys() <= chain.moves.keys():
            first, steps = chain.pushed(first), steps + 1
            rows = check.differences(chain.of_partitions(first), law, f"after {steps} steps")
        if rows:
            raise check.failure(self._headline, self._n, rows, self._blamed(dependence))
        raise CannotFollow(f"{dependence} It has too many states to list.")

    def _blamed(self, dependence: str) -> str:
        """Add to a dependence on the state, in a kernel that has failed, its likeliest cause."""
        if self._chain.options.keeps_state:
            return f"{dependence} A stale statistic would do that."
        return f"{dependence} If your loop renumbers the labels between steps, pass relabel=True."

    def _reach(self) -> list[str]:
        """Say how far the states were followed, unless they close up."""
        moves = self._chain.moves
        reached = [*(move.law for move in moves.values()), *self._paths]
        if all(state in moves for states in reached for state in states):
            return []
        longest = max(map(len, self._paths)) - 1
        how_far = self._growth or f"Its states were followed for {longest:,} steps."
        return [f"{how_far} The check covers the {len(moves):,} states that were replayed."]

    def _compare_stationary_law(self) -> None:
        """Catch a fault in moves so rare that one step changes the law by less than the tolerance.

        An error in the moves is magnified in the stationary law π by at most the norm of the
        inverse of I - P + 1π (Schweitzer, 1968).
        """
        if not (kept := self.kept_law()):
            return
        rows = self._chain.lumped()
        moves = np.array([[row.get(y, 0) for y in rows] for row in rows.values()], float)
        system = np.eye(len(rows)) - moves + [float(kept.law[x.partition]) for x in rows]
        error = kept.negligible * np.linalg.cond(system, np.inf)
        check = self._new_check()
        kept = replace(kept, tolerance=1e-3, negligible=error)
        if error < 1e-4 and (found := check.differences(kept, self._law, "in the long run")):
            raise check.failure(self._headline, self._n, found)

    def _compare_small(self, error: float, relabel: bool) -> list[str]:
        """Compare relatively the probabilities that this absolute error hides, or say how many."""
        law = self._law
        if min(law.values()) >= _RESOLVED * error:
            return []
        chain = KernelChain(self._chain.program, law, self.container, self._chain.options)
        # What rounding leaves in place of a 0 is now followed, and may lead to a crash.
        with suppress(CannotFollow, *CRASHES):
            chain.follow(list(chain.starts.values()), relabel, keeps_small=True)
            after = chain.of_partitions(chain.pushed({chain.starts[x]: p for x, p in law.items()}))
            check = self._new_check()
            if not (rows := check.differences(after, law, "after one step")):
                error = after.negligible
            elif not after.cancels:
                self._chain = chain  # whose moves give the law that is kept
                raise check.failure(self._headline, self._n, rows)
        return self._too_small(_RESOLVED * error)

    def _too_small(self, least: float) -> list[str]:
        """Say how many probabilities were too small to compare, and refuse if all but one were."""
        small = sum(p < least for p in self._law.values())
        if small and small == len(self._law) - 1:
            self._chain.require_a_move()
            raise UndecidedError(
                f"At n = {self._n} {self._target} is nearly a point mass: every set partition but "
                f"one has a probability under {least:.1g}, so a wrong kernel would pass too. Test "
                "on data that are less well separated."
            )
        note = f"The probabilities under {least:.1g}, {small:,} of them, were too small to compare."
        return [note] if small else []

    def _look_for_dependence(
        self, returned: list[KernelState], relabel: bool, far: bool
    ) -> str | None:
        """Look for two states of one partition from which the kernel moves differently.

        Look among the states near the starts, and then, if `far`, among all that a run would reach.
        """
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

        def first_unlike(states: Iterable[KernelState]) -> KernelState | None:
            for state in states:
                start, found = chain.starts[state.partition], law_after(state)
                found = replace(found, negligible=2 * found.negligible)  # both sides have the error
                if state != start and self._new_check().differences(found, law_after(start).law):
                    return state
            return None

        unlike = first_unlike(sorted(chain.moves, key=str))
        if far and not unlike and not chain.options.relabel:
            known = set(chain.moves)
            if late := [x for x in self._run_long(copies=True) if x.partition in self._law]:
                chain.follow(late, relabel, (len(late), _CLOSER_LOOK[1]))
                if unlike := first_unlike(x for x in late if x in chain.moves):
                    self._onset = max(self._onset, self._paths[-1].index(unlike))
            elif not chain.options.keeps_state:  # the labels are few, so the states may close up
                chain.follow(visited, relabel, (_CLOSER_LOOK[0], branches))
                unlike = first_unlike(x for x in chain.moves if x not in known)
        if not unlike:
            return None
        start = chain.starts[unlike.partition]
        origin = f"init({start})" if chain.options.keeps_state else start
        return (
            f"The kernel moves differently from {origin} and from {unlike}, which its own steps "
            "lead to."
        )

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
        self._classes = classes
        missed = set(law).difference(*(found.law for found in classes))
        for found in classes:
            share = {x: law[x] for x in {*found.law, *missed} if x in law}
            expected = {x: p / sum(share.values()) for x, p in share.items()}
            if rows := check.differences(found, expected, "in the long run"):
                raise failure or check.failure(self._headline, self._n, rows, self._blamed(note))
        irreducible = all(len(found.law) == len(law) for found in classes)
        if failure and not irreducible:  # the proportions within classes do not fix those between
            raise failure
        known = irreducible or (False if found.complete else None)
        notes = note, *self._too_small(_RESOLVED * found.negligible)
        return check.passed(claim, self._n, irreducible=known, notes=notes)

    def _statistically(self, cause: str) -> Passed:
        chain = self._chain
        chain.seen_moves.clear()  # the replay is not to be trusted
        if not self._paths:
            self._run_pilot(copies=False)
        paths = [tuple(state.partition for state in x[: _PILOT_STEPS + 1]) for x in self._paths]
        chain.seen_moves.update(step for path in paths for step in pairwise(path))
        lively = [path for path in paths if sum(x != y for x, y in pairwise(path)) > 25]
        if len(set(lively)) < len(lively):
            raise InputError(
                "Two chains from one start took the same path, so the kernel seeds its own "
                "generator. Draw from the rng that is passed in, or leave the seed out."
            )
        self._run_long(copies=False)
        burn_in = max(chain.options.burn_in, 2 * self._onset)
        claim = f"The kernel's long-run frequencies fit {self._target}, for {self._n} items."
        trial = LongRunTrial(chain, self._law, burn_in, self._period)
        hides_state = chain.options.keeps_state or bool(self._growth)
        passed = trial.verdict(claim, self._headline, cause, hides_state)
        if 1 - max(self._law.values()) < (least := 1 / chain.options.runs):
            self._too_small(least)
        return passed


def _events(start: SetPartition, end: SetPartition) -> list[Any]:
    change = "staying" if start == end else f"a move that changes K by {end.k - start.k}"
    return [end, change, f"a move from {start} to {end}"]
