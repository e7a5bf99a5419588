"""Decide whether a candidate is exchangeable. Every `check` starts here.

A candidate is a seating rule or an EPPF as the user gave it, perhaps with parameters. A state is a
list of block sizes. There are two tools. An `Enumeration` tests the conditions exactly at every
state of 1, 2, 3, ... items, so the first failure that it meets is a smallest one. An argument (see
routes.py) treats all n at once, and gives a `ProofAttempt`: a proof, or a number of items up to
which all is well, perhaps with a counterexample just past it. They are used in this order:

1. List the first few n, where most wrong candidates fail.
2. Try an argument for all n.
3. If that stops short, list on to the n that was asked for.
4. If no n was asked for, list further for as long as that is cheap.

The verdict claims no more than the further of the two tools has shown. Budgets count states, never
seconds, so a call gives the same verdict on every machine.
"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import inf
from typing import Any

from ..arithmetic.conditions import both
from ..arithmetic.substitution import Point, condition_at
from ..arithmetic.values import Undefined
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..certificates.counterexamples import Counterexample
from ..errors import InputError, LimitError, UndecidedError, read_tolerance, whole_number
from .direct.argument import directly
from .findings import Doubt
from .finite.enumeration import Enumeration
from .finite.workers import executor_for
from .prover import ProofAttempt
from .routes import attempt_proof, enumeration, first_look, proof_without_listing
from .verdict import Status, Verdict, about, refutation

Progress = Callable[[int], None]

# When no n is given, the listing stops at this many items, or at this many states.
FURTHEST_SEARCH = 200
SEARCH_BUDGET = 2_000
# A failure that the argument suspects within so many items is worth this many states.
MAX_SUSPECT = 30
SUSPECT_BUDGET = 25_000
# States, for an n that is too large to list in full: the rule may fail early, or reach few states.
LONG_SHOT_BUDGET = 100_000
# An irrational counterexample is looked for again at so many parameter values, in so many states.
RATIONAL_TRIES, RATIONAL_BUDGET = 60, 100
MAX_N = 1_000_000  # items that are ever listed


def check(
    candidate: Candidate,
    n: int | None = None,
    *,
    method: str = "auto",
    tolerance: float | None = None,
    workers: int | Executor | None = None,
    progress: Progress | None = None,
    budget: int | None = None,
) -> Verdict:
    """Decide the candidate. A `budget` of states makes it stop short of n rather than work on."""
    n = items_asked(candidate, n)
    if method not in ("auto", "enumerate"):
        raise InputError(f'method={method!r} must be "auto" or "enumerate".')
    candidate = candidate.with_tolerance(read_tolerance(tolerance))
    with executor_for(workers) as executor:
        checker = Checker(enumeration(candidate, executor), n, progress)
        return checker.decide(method == "auto", budget)


def items_asked(candidate: Candidate, n: int | None) -> int | None:
    """Give the number of items that a question is about, or None for every number.

    An EPPF that speaks of only so many items is asked about those, and about no more.
    """
    if n is not None:
        n = whole_number("n", n)
    if isinstance(candidate, Eppf) and candidate.largest_n:
        n = n or candidate.largest_n
        candidate.require_items(n)
    return n


class Checker:
    """One question about one candidate. `search` lists states, and `attempt` goes beyond it."""

    def __init__(self, search: Enumeration, n: int | None, progress: Progress | None) -> None:
        self.search = search
        self.n = n
        self.progress = progress
        self.candidate = search.candidate
        self.attempt = ProofAttempt()

    @property
    def holds_to(self) -> float:
        """The number of items up to which every condition is shown to hold, by either tool."""
        return max(self.search.n, self.attempt.holds_to)

    def decide(self, may_prove: bool, budget: float | None) -> Verdict:
        """Take steps 1 to 4. An undecided sign in step 4 only ends that optional step."""
        doubts: list[Doubt] = []
        try:
            found = self._as_far_as_asked(may_prove, budget)
        except UndecidedError as error:
            if may_prove and (attempt := directly(self.search)):  # it needs no listing
                self.attempt = attempt
                return self._passed(doubts)
            return self._verdict("undecided", self.holds_to, doubts=(Doubt.of(error),))
        if not found and self.n is None:
            try:
                found = self._further()
            except (UndecidedError, LimitError) as error:
                doubts.append(Doubt.of(error))
        if found:
            return refutation(self.candidate, self._rational(found))
        if self.attempt.undecided:
            return self._verdict("undecided", self.holds_to, doubts=(self.attempt.doubt,))
        if self.holds_to < (self.n or inf):
            if self.n:
                doubts.append(Doubt("too many states", self.n))
            doubts.append(self.attempt.doubt or Doubt("not tried"))
        return self._passed(doubts)

    def _advance(self, n: float, budget: float = inf) -> Counterexample | None:
        return self.search.advance(min(n, MAX_N), budget, self.progress)

    def _as_far_as_asked(self, may_prove: bool, budget: float | None) -> Counterexample | None:
        """Take steps 1 to 3. A model that is hard to list is offered to an argument first."""
        wanted = self.n or self.search.least_search
        self.search.parameter_range.example()  # the range is not empty
        if may_prove and (attempt := proof_without_listing(self.search)):
            self.attempt = attempt
            return None
        if found := self._advance(min(wanted, first_look(self.candidate))):
            return found
        if may_prove and self.search.n < wanted:
            self.attempt = attempt_proof(self.search, self.n)
        if self.attempt.counterexample or self.holds_to >= wanted:
            return self.attempt.counterexample
        can_be_listed = wanted <= self.search.most_listed
        return self._advance(wanted, budget or (inf if can_be_listed else LONG_SHOT_BUDGET))

    def _further(self) -> Counterexample | None:
        """List what is cheap, and go on to an n that the argument suspects if that is near."""
        if self.attempt.holds_to >= FURTHEST_SEARCH:
            return None
        found = self._advance(FURTHEST_SEARCH, SEARCH_BUDGET)
        if not found and self.search.n <= self.attempt.holds_to < MAX_SUSPECT:
            return self._advance(self.attempt.holds_to + 1, SUSPECT_BUDGET)
        return found

    def _rational(self, found: Counterexample) -> Counterexample:
        """Move a counterexample to simple parameter values that keep it rational, if some do.

        With the weights n_j^a and √a, it is a = 4 that can be checked by hand, and not a = 2.
        """
        if found.is_rational or not found.point:
            return found
        values = self.search.parameter_range
        in_range = both(values.region.condition, values.validity())
        for point in islice(values.region.simple_points([*found.point]), RATIONAL_TRIES):
            with suppress(Undefined, InputError, UndecidedError, LimitError):
                if condition_at(in_range, point) is True:
                    other = enumeration(self.candidate.at(point)).advance(found.n, RATIONAL_BUDGET)
                    if other and other.is_rational and other.condition == found.condition:
                        return replace(other, point=point)
        return found

    def _passed(self, doubts: list[Doubt]) -> Verdict:
        """Give the verdict when nothing has failed, with an example of any free parameters."""
        reached = min(self.holds_to, self.n or inf)
        example: Point = {}
        if self.candidate.free_parameters:
            furthest = self.attempt.example if self.attempt.holds_to >= self.search.n else {}
            example = furthest or self.search.parameter_range.example()
        return self._verdict(
            "proved" if reached == inf else "verified",
            reached,
            proof=self.attempt.proof,
            tolerance=self.candidate.rounding if self.attempt.proof else self.candidate.tolerance,
            doubts=tuple(doubts),
            example=example,
            degeneracy=self.search.degeneracy(),
        )

    def _verdict(self, status: Status, n: float, **found: Any) -> Verdict:
        return Verdict(
            status, None if n == inf else int(n), replace(about(self.candidate), **found)
        )
