"""Candidate in, verdict out: a short enumeration, then a proof for all n, then a longer one.

Budgets count states, never seconds, so a call gives the same verdict on every machine.
"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from math import inf, isfinite
from numbers import Real
from typing import Any

from ..arithmetic.substitution import Point
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..certificates.counterexamples import Counterexample
from ..errors import InputError, LimitError, UndecidedError, whole_number
from .findings import Doubt
from .finite.enumeration import Enumeration
from .finite.workers import executor_for
from .prover import ProofAttempt
from .routes import attempt_proof, enumeration, first_look, proof_without_listing
from .verdict import Status, Verdict, about, refutation

Progress = Callable[[int], None]

FURTHEST_SEARCH = 200
MAX_SUSPECT, SUSPECT_BUDGET = 30, 25_000
SEARCH_BUDGET = 2_000  # states, when no n is given
LONG_SHOT_BUDGET = 100_000  # states, for a greater n: the rule may fail early, or reach few
MAX_N = 1_000_000  # for an enumeration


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
    if n is not None:
        n = whole_number("n", n)
    if method not in ("auto", "enumerate"):
        raise InputError(f'method={method!r} must be "auto" or "enumerate".')
    if isinstance(candidate, Eppf) and candidate.largest_n:
        n = n or candidate.largest_n
        candidate.require_items(n)
    candidate = candidate.with_tolerance(read_tolerance(tolerance))
    with executor_for(workers) as executor:
        inquiry = Checker(enumeration(candidate, executor), n, progress)
        return inquiry.decide(method == "auto", budget)


def read_tolerance(tolerance: float | None) -> float | None:
    if tolerance is not None and not (
        isinstance(tolerance, Real) and isfinite(tolerance) and 0 < float(tolerance) < 0.1
    ):
        raise InputError(
            f"tolerance={tolerance!r} must be a number between 0 and 0.1, such as 1e-9."
        )
    return tolerance and float(tolerance)


class Checker:
    """One question about one candidate. `search` lists states, and `attempt` goes beyond it."""

    def __init__(self, search: Enumeration, n: int | None, progress: Progress | None) -> None:
        self.search, self.n, self.progress = search, n, progress
        self.candidate, self.attempt = search.parameter_range.candidate, ProofAttempt()

    @property
    def holds_to(self) -> float:
        return max(self.search.n, self.attempt.holds_to)

    def decide(self, may_prove: bool, budget: float | None) -> Verdict:
        doubts: list[Doubt] = []
        try:
            found = self._as_far_as_asked(may_prove, budget)
        except UndecidedError as error:
            return self._verdict("undecided", self.holds_to, doubts=(Doubt.of(error),))
        if not found and self.n is None:
            try:
                found = self._further()
            except (UndecidedError, LimitError) as error:
                doubts.append(Doubt.of(error))
        if found:
            return refutation(self.candidate, found)
        if self.attempt.undecided:
            return self._verdict("undecided", self.holds_to, doubts=(self.attempt.doubt,))
        if self.holds_to < (self.n or inf):
            doubts += [Doubt("too many states", self.n)] if self.n else []
            doubts.append(self.attempt.doubt or Doubt("not tried"))
        return self._passed(tuple(doubts))

    def _advance(self, n: float, budget: float = inf) -> Counterexample | None:
        return self.search.advance(min(n, MAX_N), budget, self.progress)

    def _as_far_as_asked(self, may_prove: bool, budget: float | None) -> Counterexample | None:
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
        listable = self.search.most_listed
        return self._advance(wanted, budget or (inf if wanted <= listable else LONG_SHOT_BUDGET))

    def _further(self) -> Counterexample | None:
        """List what is cheap, and go on to an n that the argument suspects if that is near."""
        if self.attempt.holds_to >= FURTHEST_SEARCH:
            return None
        found = self._advance(FURTHEST_SEARCH, SEARCH_BUDGET)
        if not found and self.search.n <= self.attempt.holds_to < MAX_SUSPECT:
            return self._advance(self.attempt.holds_to + 1, SUSPECT_BUDGET)
        return found

    def _passed(self, doubts: tuple[Doubt, ...]) -> Verdict:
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
            doubts=doubts,
            example=example,
            degeneracy=self.search.degeneracy(),
        )

    def _verdict(self, status: Status, n: float, **found: Any) -> Verdict:
        return Verdict(
            status, None if n == inf else int(n), replace(about(self.candidate), **found)
        )
