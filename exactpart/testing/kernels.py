"""Whether a move leaves a law invariant: Σ_x π(x) P(x, y) = π(y) for every set partition y."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..combinatorics import SetPartition
from ..errors import ExactpartError, InputError, whole_number
from ..formulas.computed import DOUBLE_TOLERANCE
from ..models.model import Model
from .chains import Chain, joins_all
from .comparison import allowing, differences
from .conclusions import Mismatch, Passed, mismatch
from .containers import Container, WatchedList, containers_for, with_first_accepted
from .frequencies import FALSE_ALARM, FrequencyTest, how_found
from .numbers import Numbers, numeric_model
from .posterior import Likelihood, posterior
from .replay import MAX_BRANCHES, AmbiguousRandint, CannotFollow, NeverReturns, SamplerFailed
from .replay.generators import Library
from .subject import either_way

__tracebackhide__ = True


# Budgets of labellings and of branches: to look for a dependence on labels, and to follow one up.
_FIRST_LOOK, _CLOSER_LOOK = (100, 8_000), (700, 60_000)
_CONTAINERS: dict[Any, Container] = {
    list: list,
    tuple: tuple,
    np.array: np.array,
    np.asarray: np.array,
    np.ndarray: np.array,
}
_RELABEL = "If your loop renumbers the labels between steps, pass relabel=True."
_IRREDUCIBLE = {
    True: "The chain is irreducible.",
    False: "The chain is not irreducible: it cannot reach every partition from every other.",
    None: "The moves that were seen do not show the chain to be irreducible.",
}


def assert_invariant(
    kernel: Callable[..., Any],
    model: Model | str,
    n: int = 4,
    likelihood: Likelihood | None = None,
    *,
    container: Any = None,
    first_label: int = 0,
    relabel: bool = False,
    runs: int = 20_000,
    seed: int = 0,
    max_branches: int = MAX_BRANCHES,
) -> Passed:
    """Assert that kernel(labels, rng) leaves the prior invariant or, given one, the posterior.

    likelihood    takes a SetPartition and gives the probability of the data, up to a constant
    container     list, tuple or np.array; by default the first that the kernel accepts
    first_label   the labels count from this, in order of appearance
    relabel       say so if your loop renumbers the labels between steps; otherwise the kernel is
                  also given its own results

    >>> assert_invariant(lambda labels, rng: labels[::-1], "crp(1)", n=3)
    The kernel leaves crp(1) invariant, for 3 items.
    The check is exact.
    The chain is not irreducible: it cannot reach every partition from every other.
    """
    if likelihood is not None and not callable(likelihood):
        raise InputError(
            f"likelihood={reprlib.repr(likelihood)} must be a function of a set partition."
        )
    if container is None:
        containers = containers_for(kernel, WatchedList, tuple, np.array)
    elif callable(container) and container in _CONTAINERS:
        containers = [_CONTAINERS[container]]
    else:
        raise InputError(f"container={container!r} must be list, tuple or np.array.")
    question = _Question(
        kernel,
        numeric_model(model),
        likelihood,
        containers,
        whole_number("first_label", first_label, least=0),
        relabel,
        whole_number("runs", runs, least=100),
        whole_number("seed", seed, least=0),
        max_branches,
    )
    n = whole_number("n", n)
    try:
        return question.answer(n)
    except (Mismatch, SamplerFailed) as error:
        failure = error
    # The verdict is about n items. A kernel or a likelihood need not accept fewer.
    for fewer in range(2, n) if isinstance(failure, Mismatch) else ():
        with suppress(ExactpartError):
            try:
                question.answer(fewer)
            except Mismatch as error:
                error.args = (f"{error}\nIt fails at n = {n} too.",)
                failure, n = error, fewer
                break
    if first_label == 0:  # a hint and no pass, since mishandling the label 0 is a common fault
        with suppress(ExactpartError):
            replace(question, first_label=1).answer(n)
            failure.add_note(
                f"At n = {n} it passes with labels from 1. If yours are so, pass first_label=1."
            )
    raise failure


@dataclass(frozen=True)
class _Question:
    kernel: Callable[..., Any]
    model: Model
    likelihood: Likelihood | None
    containers: list[Container]
    first_label: int
    relabel: bool
    runs: int
    seed: int
    max_branches: int

    @property
    def _target_name(self) -> str:
        return f"the posterior under {self.model!r}" if self.likelihood else repr(self.model)

    def _headline(self, n: int) -> str:
        return f"At n = {n} the kernel does not leave {self._target_name} invariant."

    def answer(self, n: int) -> Passed:
        passed = either_way(partial(self._answer, n))
        return replace(passed, notes=(_IRREDUCIBLE[passed.irreducible], *passed.notes))

    def _answer(self, n: int, library: Library | None) -> Passed:
        numbers = Numbers()
        target = numbers.of_model(self.model, n)
        if self.likelihood:
            target = posterior(target, self.likelihood, numbers)

        def attempt(container: Container) -> Passed:
            chain = Chain(
                self.kernel, target, container, self.first_label, self.max_branches, library
            )
            # Labels that cannot be replayed, such as a counter's, may give partitions that can.
            for relabel in dict.fromkeys([self.relabel, True]):
                try:
                    chain.follow(list(chain.starts.values()), relabel)
                    return self._exactly(chain, n, numbers.tolerance)
                except (NeverReturns, AmbiguousRandint):
                    raise
                except CannotFollow as error:
                    cause = f"The kernel could not be replayed. {error}"
                    chain.moves.clear()
            return self._statistically(chain, n, cause)

        return with_first_accepted(self.containers, attempt)

    def _exactly(self, chain: Chain, n: int, tolerance: float | None) -> Passed:
        target, notes = chain.target, chain.subject.notes
        after = allowing(chain.mixed((chain.starts[x], p) for x, p in target.items()), tolerance)
        rows = differences(after, target, "P({}) after one step")
        failure = mismatch(self._headline(n), n, rows, *notes) if rows else None
        claim = f"The kernel leaves {self._target_name} invariant, for {n} items."
        try:
            chain.feed_back(*_FIRST_LOOK)
            if dependence := chain.dependence():
                chain.feed_back(*_CLOSER_LOOK)
        except AssertionError as crash:
            if failure:
                raise failure from None
            crash.add_note(f"The kernel returns these labels itself. {_RELABEL}")
            raise
        if dependence:
            usual, other, rows = dependence
            note = f"The kernel moves differently from {list(usual)} and from {list(other)}."
            if chain.unvisited():
                raise failure or mismatch(
                    f"At n = {n} the kernel's result depends on the labels, so it cannot be shown "
                    f"to leave {self._target_name} invariant.",
                    n,
                    rows,
                    f"{note} It returns the second itself.",
                    _RELABEL,
                )
            return self._in_the_long_run(chain, Passed(claim, n, notes=(note, *notes)), failure)
        if failure:
            raise failure
        moves = [
            (x, SetPartition.from_labels(end))
            for x, start in chain.starts.items()
            for end in chain.moves[start].law
        ]
        irreducible = joins_all(moves, target) or (False if after.complete else None)
        return Passed(claim, n, tolerance=after.tolerance, irreducible=irreducible, notes=notes)

    def _in_the_long_run(self, chain: Chain, passed: Passed, failure: Mismatch | None) -> Passed:
        """Judge a chain of labellings: each closed class must have the target's proportions."""
        target, laws = chain.target, chain.long_run_laws()
        reached = {partition for law in laws for partition in law}
        missed = {x for x in target if x not in reached}
        for law in laws:
            share = {x: target[x] for x in {*law, *missed} if x in target}
            expected = {x: p / sum(share.values()) for x, p in share.items()}
            found = allowing(chain.as_accurate(law), DOUBLE_TOLERANCE)
            if rows := differences(found, expected, "P({}) in the long run"):
                raise failure or mismatch(self._headline(passed.n), passed.n, rows, *passed.notes)
        irreducible = all(len(law) == len(target) for law in laws)
        if failure and not irreducible:  # the proportions within classes do not fix those between
            raise failure
        return replace(
            passed,
            tolerance=found.tolerance,
            irreducible=irreducible or (False if found.complete else None),
        )

    def _statistically(self, chain: Chain, n: int, cause: str) -> Passed:
        moves, notes = chain.run(self.runs, self.seed), (cause, *chain.subject.notes)
        counts: Counter[SetPartition] = Counter()
        for (_, end), count in moves.items():
            counts[end] += count
        test = FrequencyTest(chain.target, self.runs, FALSE_ALARM)
        if rows := test.differences(counts):
            raise mismatch(self._headline(n), n, rows, how_found(self.runs, self.seed), *notes)
        return Passed(
            f"One step from {self._target_name} gives frequencies that fit it, for {n} items.",
            n,
            "statistical",
            irreducible=joins_all(list(moves), chain.target) or None,
            runs=self.runs,
            seed=self.seed,
            false_alarm=FALSE_ALARM,
            could_miss=test.could_miss(),
            notes=notes,
        )
