"""One kernel held against one law π, as exactly as the kernel allows.

A kernel moves between states, which are labels and whatever else it keeps. Many states have one set
partition, and the *start* of a partition is its state with the labels in order of appearance. The
trial goes as follows.

1. Run some short real chains, the pilot. They show crashes, and states that real use reaches.
2. Replay one step from each start, and compare Σ_x π(x) P(x, y) with π(y).
3. Look for a *dependence*: a state from which the next partition has another law than it has from
   that state's start. If there is none, the partitions are a Markov chain, and step 2 decides.
4. If there is one, list all the states that can be reached. If they close up, the stationary law of
   each closed class decides. If not, up to ten steps are compared, which can only refute.
5. What cannot be replayed, or is not decided by step 4, goes to a statistical test.

The pilot's steps must fit the replayed moves, or else the replay is not trusted.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import cycle, pairwise
from operator import itemgetter
from random import Random

import numpy as np

from ..combinatorics import SetPartition
from ..errors import InputError, UndecidedError
from .chains import KernelChain, KernelState, Path
from .comparison import ToleranceCheck
from .conclusions import (
    CRASHES,
    FAILED_RUNS,
    CannotFollow,
    Mismatch,
    NeverReturns,
    Passed,
    is_about_types,
)
from .frequencies import confirm
from .long_run import judge_by_long_runs
from .replay.branches import Replayed
from .replay.program import CONFIRMING_RUNS
from .replay.timing import affordable

__tracebackhide__ = True

# Budgets of states and of branches: to look for a dependence, and to follow one up.
_FIRST_STATES, _FIRST_BRANCHES = 100, 8_000
_MOST_STATES, _MOST_BRANCHES = 700, 60_000
_PILOT_STEPS = 75  # of each real chain that is run before the replay
_LONG_PILOT = 1100  # steps of one more, since a state may do something only every 1,000 steps
_LATE_STATES = 30  # of a long chain whose labels grow, that are replayed
_MOST_STEPS = 10  # that are compared exactly, if the states do not close up
_MOST_SOLVED = 1000  # partitions, for which a stationary law is found
_RESOLVED = 1000  # times the absolute error: a smaller probability is not known to three digits


class KernelTrial:
    """The trial of one chain. `new_check` makes a comparison that has seen no errors yet."""

    _period = 0  # the steps before a real chain first made a move that no start makes
    _onset = 0  # the steps before growing labels changed what the kernel does
    _growth = ""  # how far such labels were followed, in words
    _is_markov = False  # whether all states of a partition were found to move alike

    def __init__(self, chain: KernelChain, new_check: Callable[[], ToleranceCheck]) -> None:
        self.chain, self._new_check = chain, new_check
        self._options, self._law = chain.options, chain.law
        self._random = Random(chain.program.seed)
        self._paths: list[Path] = []  # of real chains, from all sorts of starts
        self._classes: list[Replayed] = []  # after step 4, the stationary law of each closed class

    def verdict(self) -> Passed:
        """Give the pass, or raise the failure."""
        crash = None  # of the pilot: the replay can show the choices that lead to it
        try:
            try:
                self._run_pilot(copies=True)
            except FAILED_RUNS as error:
                if is_about_types(crash := error):
                    raise
            passed = self._exactly(crash)
        except NeverReturns:
            raise
        except CannotFollow as error:
            if crash:
                raise crash from crash.__cause__
            if self._options.exact:
                raise
            return self._statistically(f"The kernel could not be judged by replay. {error}")
        self.chain.require_a_move()
        return passed

    def labels(self) -> set[Hashable]:
        """Give the labels that the kernel has been seen to use."""
        states = set(self.chain.moves).union(*self._paths)
        return {label for state in states for label in state.labels}

    def kept_law(self) -> Replayed | None:
        """Give the law that the kernel does keep, if it was followed and is irreducible."""
        chain, law = self.chain, self._law
        if len(self._classes) == 1 and self._classes[0].law.keys() == law.keys():
            return self._classes[0]
        stays_in_support = all(y in law for _, y in chain.seen_moves)
        if self._is_markov and stays_in_support and len(law) <= _MOST_SOLVED and chain.joins_all():
            return chain.kept_law(chain.initial, chain.lumped())
        return None

    def _run_pilot(self, copies: bool) -> None:
        """Run short real chains for about a second. With `copies`, their states can be replayed."""
        starts = self._some(list(self.chain.initial), len(self._law))
        turns = affordable(CONFIRMING_RUNS // _PILOT_STEPS, 4, 1.0)
        some = (start for _, start in zip(turns, cycle(starts)))
        self._paths += self.chain.paths(some, _PILOT_STEPS, 1, copies=copies)
        if copies and self._options.keeps_state:
            steps = min(_PILOT_STEPS * len(self._paths), _LONG_PILOT)
            self._paths += self.chain.paths(starts[:1], steps, 3, copies=True)

    def _run_long(self, copies: bool) -> Path:
        """Run one chain for as long as a user would, if the kernel makes ever new labels.

        Give the states worth replaying: some from all along it, and those after its last new label.
        """
        if self._growth or len(self.labels()) <= self.chain.n + 1:
            return []
        steps = self._options.runs // 2
        [path] = self.chain.paths(self._paths[0][:1], steps, 4, copies=copies, seconds=steps / 1e4)
        first_seen: dict[Hashable, int] = {}
        for age, state in enumerate(path):
            for label in state.labels:
                first_seen.setdefault(label, age)
        ages = list(first_seen.values())
        last = ages[-1]
        # Labels that came at a steady rate and then stopped have met a ceiling. Those that are
        # drawn from a law with a long tail, as the indices of sticks are, come ever more slowly.
        stopped = len(path) - last > 20 * (last + 1) / len(ages)  # for 20 times the mean gap
        steady = 4 * ages[len(ages) // 2] >= last
        self._onset = last if steady and stopped else 0
        growth = "grow without bound" if steady and not stopped else "are many"
        self._growth = (
            f"Its labels {growth}. They were followed for {len(path) - 1:,} steps, as far as "
            f"{path[-1]}."
        )
        self._paths.append(path)
        return [*path[last : last + 5], *path[:: len(path) // _LATE_STATES + 1], path[-1]]

    def _exactly(self, crash: Exception | None) -> Passed:
        """Take steps 2 to 4, or raise CannotFollow."""
        chain, law, check = self.chain, self._law, self._new_check()
        try:
            chain.follow(chain.initial)
        except CannotFollow as error:
            if chain.relabels or self._options.keeps_state or isinstance(error, NeverReturns):
                raise
            # New labels that cannot be replayed, as from a counter, may give partitions that can.
            chain.relabels = True
            chain.follow(chain.initial)
        states = chain.pushed(chain.initial)
        after = chain.of_partitions(states)
        failure = check.failure(after, law, "after one step")
        try:
            dependence = self._look_for_dependence(list(states), far=not failure)
            closed = dependence and chain.follow(chain.initial, (_MOST_STATES, _MOST_BRANCHES))
        except FAILED_RUNS as error:
            crash = error
        if crash:
            raise failure or crash
        self._confirm(bool(dependence))
        claim = f"The kernel leaves {chain.target} invariant, for {chain.n} items."

        if not dependence:
            self._is_markov = True
            if failure:
                raise failure
            irreducible = chain.joins_all() or (False if after.complete else None)
            if irreducible and after.tolerance:
                self._compare_stationary_law()
            reach = self._reach()
            passed = check.passed(claim, *reach, *self._compare_small(after.negligible))
            is_partial = reach and self._growth
            return replace(
                passed, irreducible=irreducible, method="partial" if is_partial else "exact"
            )

        if chain.relabels:
            raise CannotFollow(dependence)
        if self._options.keeps_state:
            blame = f"{dependence} A stale statistic would do that."
        else:
            blame = (
                f"{dependence} If your loop renumbers the labels between steps, pass relabel=True."
            )
        if closed:
            return self._in_the_long_run(claim, dependence, blame, failure)
        for steps in range(1, _MOST_STEPS + 1):
            when = f"after {steps} steps" if steps > 1 else "after one step"
            if failure := check.failure(chain.of_partitions(states), law, when, blame):
                raise failure
            if states.keys() - chain.moves.keys():
                break
            states = chain.pushed(states)
        raise CannotFollow(f"{dependence} It has too many states to list.")

    def _reach(self) -> list[str]:
        """Say how far the states were followed, unless they close up."""
        moves = self.chain.moves
        if set().union(*self._paths, *(move.law for move in moves.values())) <= moves.keys():
            return []
        covered = (
            f"The check covers every set partition, but only {len(moves):,} of the labellings or "
            "other states that the kernel reaches."
        )
        return [f"{self._growth} {covered}" if self._growth else covered]

    def _compare_stationary_law(self) -> None:
        """Catch a fault in moves so rare that one step changes the law by less than the tolerance.

        An error in the moves is magnified in the stationary law π by at most the norm of the
        inverse of I - P + 1π (Schweitzer, 1968). The comparison is to three digits, and is made
        only if that error is ten times smaller.
        """
        if kept := self.kept_law():
            pi = [float(kept.law[x]) for x in self._law]
            system = np.eye(len(pi)) - np.array(self.chain.lumped(), float) + pi
            error = kept.negligible * np.linalg.cond(system, np.inf)
            kept = replace(kept, tolerance=1e-3, negligible=error)
            if error < 1e-4 and (
                failure := self._new_check().failure(kept, self._law, "in the long run")
            ):
                raise failure

    def _compare_small(self, error: float) -> list[str]:
        """Compare relatively the probabilities that this absolute error hides, or say how many."""
        if min(self._law.values()) >= _RESOLVED * error:
            return []
        chain = replace(self.chain)  # with no moves yet
        # What rounding leaves in place of a 0 is now followed, and may lead to a crash.
        with suppress(CannotFollow, *CRASHES):
            chain.follow(chain.initial, keeps_small=True)
            after = chain.of_partitions(chain.pushed(chain.initial))
            if not (failure := self._new_check().failure(after, self._law, "after one step")):
                error = after.negligible
            elif not after.cancels:
                self.chain = chain  # whose moves give the law that is kept
                raise failure
        return self._too_small(_RESOLVED * error)

    def _too_small(self, least: float) -> list[str]:
        """Say how many probabilities were too small to compare, and refuse if all but one were."""
        small = sum(p < least for p in self._law.values())
        if not small:
            return []
        if small == len(self._law) - 1:
            self.chain.require_a_move()
            raise UndecidedError(
                f"At n = {self.chain.n} {self.chain.target} is nearly a point mass: every set "
                f"partition but one has a probability under {least:.1g}, so a wrong kernel would "
                "pass too. Test on data that are less well separated."
            )
        return [
            f"The probabilities under {least:.1g}, {small:,} of them, were too small to compare."
        ]

    def _look_for_dependence(self, returned: Path, far: bool) -> str | None:
        """Look for two states of one partition from which the kernel moves differently.

        Look among the states that one step `returned` and those of the pilot, and then, if `far`,
        among all that a run would reach. Give the finding in words.
        """
        chain = self.chain
        visited = list(dict.fromkeys(state for path in self._paths for state in path))
        law_after = cache(chain.next_partition)
        # The likeliest suspects: states from which a real chain went where their start cannot go.
        odd = [
            (age, x)
            for path in self._paths
            for age, (x, y) in enumerate(pairwise(path), 1)
            if x.partition in self._law
            and y.partition not in law_after(chain.starts[x.partition]).law
        ]
        some = self._some(returned, _FIRST_STATES // 2) + self._some(visited, _FIRST_STATES // 2)
        some = [x for x in self._some(some, _FIRST_STATES) if x.partition in self._law]
        spent = sum(move.branches for move in chain.moves.values())
        if odd:
            self._period, first_odd = min(odd, key=itemgetter(0))
            some.insert(0, first_odd)
        chain.follow(some, (_FIRST_STATES, max(_FIRST_BRANCHES, spent)))

        def first_unlike(states: Iterable[KernelState]) -> KernelState | None:
            """Find a replayed state that does not move as its start does."""
            for state in states:
                start, found = chain.starts[state.partition], law_after(state)
                found = replace(found, negligible=2 * found.negligible)  # both sides have the error
                if state != start and self._new_check().failure(found, law_after(start).law):
                    return state
            return None

        unlike = first_unlike(sorted(chain.moves, key=str))
        if far and not unlike and not self._options.relabel:
            known = set(chain.moves)
            if late := [x for x in self._run_long(copies=True) if x.partition in self._law]:
                chain.follow(late, (len(late), _MOST_BRANCHES))
                if unlike := first_unlike(x for x in late if x in chain.moves):
                    self._onset = max(self._onset, self._paths[-1].index(unlike))
            elif not self._options.keeps_state:  # the labels are few, so the states may close up
                chain.follow(visited, (_MOST_STATES, _FIRST_BRANCHES))
                unlike = first_unlike(x for x in chain.moves if x not in known)
        if not unlike:
            return None
        start = chain.starts[unlike.partition]
        origin = f"init({start})" if self._options.keeps_state else start
        return (
            f"The kernel moves differently from {origin} and from {unlike}, which its own steps "
            "lead to."
        )

    def _some(self, states: Path, count: int) -> Path:
        """Pick so many of these states, or all, in a random order."""
        return self._random.sample(states, min(count, len(states)))

    def _confirm(self, dependent: bool) -> None:
        """Hold the steps of the real chains against the replayed moves.

        Unless the kernel is `dependent` on its state, a step from any state counts for its start.
        """
        chain = self.chain
        sources, seen, expected = Counter[KernelState](), Counter[object](), Counter[object]()
        events = cache(_events)
        for path in self._paths:
            for x, y in pairwise(path):
                source = x if dependent else chain.starts.get(x.partition, x)
                if source in chain.moves:
                    sources[source] += 1
                    seen.update(events(x.partition, y.partition))
        total = sources.total()
        for x, count in sources.items():
            for y, p in chain.moves[x].law.items():
                expected.update(dict.fromkeys(events(x.partition, y.partition), p * count / total))
        confirm(expected, seen, chain.n, total)

    def _in_the_long_run(
        self, claim: str, dependence: str, blame: str, failure: Mismatch | None
    ) -> Passed:
        """Judge a finite chain of states: each closed class must have the target's proportions.

        A partition that no class holds is expected in every class. `failure` is that of one step.
        """
        law, check = self._law, self._new_check()
        self._classes = classes = list(self.chain.long_run_laws())
        missed = set(law).difference(*(found.law for found in classes))
        for found in classes:
            share = {x: law[x] for x in {*found.law, *missed} if x in law}
            expected = {x: p / sum(share.values()) for x, p in share.items()}
            if wrong := check.failure(found, expected, "in the long run", blame):
                raise failure or wrong
        irreducible = all(len(found.law) == len(law) for found in classes)
        if failure and not irreducible:  # the proportions within classes do not fix those between
            raise failure
        passed = check.passed(claim, dependence, *self._too_small(_RESOLVED * found.negligible))
        return replace(passed, irreducible=irreducible or (False if found.complete else None))

    def _statistically(self, cause: str) -> Passed:
        """Take step 5. `cause` says why the replay did not decide."""
        if not self._paths:
            self._run_pilot(copies=False)
        paths = [tuple(state.partition for state in x[: _PILOT_STEPS + 1]) for x in self._paths]
        # The replayed moves are not to be trusted.
        self.chain.seen_moves = {step for path in paths for step in pairwise(path)}
        # Two chains that change so often agree by chance next to never.
        lively = [path for path in paths if sum(x != y for x, y in pairwise(path)) > 25]
        if len(set(lively)) < len(lively):
            raise InputError(
                "Two chains from one start took the same path, so the kernel seeds its own "
                "generator. Draw from the rng that is passed in, or leave the seed out."
            )
        self._run_long(copies=False)
        burn_in = max(self._options.burn_in, 2 * self._onset)
        hides_state = self._options.keeps_state or bool(self._growth)
        passed = judge_by_long_runs(self.chain, burn_in, self._period, hides_state, cause)
        if 1 - max(self._law.values()) < (least := 1 / self._options.runs):
            self._too_small(least)
        return passed


def _events(start: SetPartition, end: SetPartition) -> list[object]:
    """List the events that a step from `start` to `end` belongs to."""
    change = "staying" if start == end else f"a move that changes K by {end.k - start.k}"
    return [end, change, f"a move from {start} to {end}"]
