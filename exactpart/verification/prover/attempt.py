"""Prove that no state has a flaw, or else find the least n at which one may, and confirm it.

A flaw that the solver cannot exclude is no refutation. It only bounds the smallest failure from
below. A refutation is a real state at exactly that bound.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from math import inf
from typing import NamedTuple

from ...arithmetic.conditions import both, either, nonnegative, positive, zero
from ...arithmetic.regions import Region
from ...arithmetic.substitution import Point, at, condition_at
from ...arithmetic.values import symbol
from ...candidates.candidate import Candidate
from ...candidates.eppfs import FormulaEppf
from ...candidates.generic import K, N, NoGenericForm
from ...candidates.rules import Rule
from ...certificates.citations import LEMMA_8
from ...certificates.counterexamples import Counterexample
from ...certificates.proof import Proof
from ...combinatorics import Shape
from ...combinatorics.sizes import in_order
from ...errors import LimitError, RefutedError, UndecidedError
from ..findings import Doubt
from ..finite.enumeration import Enumeration
from ..finite.walk import checked_steps
from .obligations import GenericRule, Obligation
from .probes import MAX_WITNESS, failure_at, mass_is_not_one, second_opinion, shapes_like
from .tabulation import Tables
from .write_up import write_proof

_NO_ARGUMENT = (NoGenericForm, UndecidedError, LimitError)  # any other exception is a fault
_TABULATED, _MOST_TABULATED = 2_000, 100_000  # counts, when no n is given, and at most
_CHOICES_TRIED = 10
_LONGEST_SYMBOLIC_WALK = 2_000


@dataclass(frozen=True)
class ProofAttempt:
    holds_to: float = 0  # every condition holds for up to this many items
    proof: Proof | None = None
    counterexample: Counterexample | None = None
    example: Point = field(default_factory=dict)  # values in range up to `holds_to`
    doubt: Doubt | None = None  # why it goes no further
    undecided: bool = False  # it fails just past `holds_to`, but which condition does so first?


class LeastN(NamedTuple):
    """No flaw shows in fewer than `n` items. These may show in exactly n."""

    n: float
    obligations: tuple[Obligation, ...] = ()

    def is_past(self, n: float) -> bool:
        return self.n > n or self.n == inf


def _least_n(
    generic: GenericRule, obligations: list[Obligation], known: int, horizon: float
) -> LeastN:
    best = LeastN(inf)
    for obligation in obligations:
        low, high = max(known + 1 - obligation.lag, 1), min(horizon, best.n) + 1 - obligation.lag
        n = obligation.lag + generic.states.least_n(
            obligation.condition, low, high, obligation.two_blocks, obligation.reachable_only
        )
        if n <= best.n and n < inf:
            best = LeastN(n, (*best.obligations, obligation) if n == best.n else (obligation,))
    return best


def has_probabilities(rule: Rule, n: float) -> bool:
    """Say whether it is proved that the rule seats each of n items, exchangeable or not."""
    with suppress(*_NO_ARGUMENT):
        generic = GenericRule(rule, exchangeable=False)
        if not _least_n(generic, generic.form_obligations, 1, n).is_past(n):
            return False
        free = rule.free_parameters
        example = (
            GenericRule(rule.at(next(rule.region().simple_points(list(free)))), exchangeable=False)
            if free
            else generic
        )
        return _least_n(example, example.sign_obligations, 1, n).is_past(n)
    return False


def is_plainly_reached(rule: Rule, blocks: int, exchangeable: bool = True) -> bool:
    """Say whether an old block is always open, and so is a new one up to this many blocks."""
    with suppress(*_NO_ARGUMENT):
        generic = GenericRule(rule, exchangeable=exchangeable)
        early = both(positive(blocks - K), nonnegative(-generic.new))
        shut = either(nonnegative(-generic.old), early)
        return not generic.states.may_meet(shut, False, False)
    return False


def prove(search: Enumeration, n: int | None) -> ProofAttempt:
    """Go on from the n that an enumeration has reached, to `n` items or to all."""
    try:
        attempt = _Prover(search, n or inf).prove()
    except _NO_ARGUMENT as error:
        return ProofAttempt(doubt=Doubt.of(error))
    if attempt.holds_to > search.n:
        point = attempt.example or search.parameter_range.example()
        second_opinion(search.parameter_range.candidate, point, search.n, attempt.holds_to)
    return attempt


class _Prover:
    def __init__(self, search: Enumeration, horizon: float) -> None:
        self.search, self.horizon = search, horizon
        self.candidate: Candidate = search.parameter_range.candidate
        self.generic = GenericRule(self.candidate, search.parameter_range.validity())
        # Where parameters are free, signs are a matter of range: one valid choice must exist.
        self.choice: Point = {}
        self.in_range, self.all_fail_alike = LeastN(inf), False
        self.obligations = self.generic.other_obligations
        if self.candidate.free_parameters:
            self.choice, self.in_range = self._best_choice()
        else:
            self.obligations = [*self.generic.sign_obligations, *self.obligations]

    def _valid_until(self, values: Point) -> LeastN:
        generic = GenericRule(self.candidate.at(values))
        # Where the argument's form breaks down, the formula itself may be undefined.
        doubts = [
            obligation for obligation in generic.form_obligations if obligation.kind == "form"
        ]
        return _least_n(generic, [*generic.sign_obligations, *doubts], 1, self.horizon)

    def _best_choice(self) -> tuple[Point, LeastN]:
        """Find free values that stay valid for every n, or else for as long as possible."""
        tried: list[tuple[Point, LeastN]] = [({}, LeastN(self.search.n + 1))]
        for values in self._choices():
            with suppress(*_NO_ARGUMENT):
                tried.append((values, self._valid_until(values)))
                if tried[-1][1].n == inf:
                    break
        values, best = max(tried, key=lambda pair: pair[1].n)
        self.all_fail_alike = sum(bound.n == best.n for _, bound in tried) > len(tried) // 3
        return values, best

    def _choices(self) -> Iterator[Point]:
        """Values that give a degenerate partition make a poor example, so they come last."""
        lively = both(*map(positive, self.search.second_item()))
        for degenerate in (False, True):
            choices = self.search.parameter_range.likely_choices()
            kept = (x for x in choices if (condition_at(lively, x) is False) == degenerate)
            yield from islice(kept, _CHOICES_TRIED)

    def prove(self) -> ProofAttempt:
        states = self.generic.states
        doubtful = [
            x.condition for x in self.obligations if states.settle(x.condition) is not False
        ]
        tables = Tables(_TABULATED if self.horizon == inf else min(self.horizon, _MOST_TABULATED))
        # Tables take time, and cannot help a proof for all n: make them only if that fails.
        if tables.are_needed_for(doubtful) and any(
            states.may_meet(x.condition, x.two_blocks, x.reachable_only) for x in self.obligations
        ):
            states.facts += tables.facts_about_functions(doubtful)
        bound = _least_n(self.generic, self.obligations, self.search.n, self.horizon)
        attempt = self._conclude(bound)
        if attempt.counterexample or min(bound.n, self.in_range.n) > self.horizon or bound.n == inf:
            return attempt
        if facts := tables.facts_about_sums(states, doubtful):
            states.facts += facts
            return self._conclude(
                _least_n(self.generic, self.obligations, int(bound.n) - 1, self.horizon)
            )
        return attempt

    def _conclude(self, bound: LeastN) -> ProofAttempt:
        n = min(bound.n, self.in_range.n)
        passed = ProofAttempt(n - 1, example=self._example())
        if n == inf:
            certify = partial(write_proof, self.candidate, passed.example)
            return replace(passed, proof=Proof(certify, (LEMMA_8,)))
        if n > self.horizon:
            return passed
        if self.in_range.n == n:
            found_at_every_value = self._out_of_range(int(n)) if self.all_fail_alike else None
            return replace(
                passed, counterexample=found_at_every_value, doubt=Doubt("range", int(n))
            )
        found = {
            obligation.lag: x
            for obligation in reversed(bound.obligations)
            for x in islice(self._confirm(obligation, int(n)), 1)
        }
        if 1 in found or (found and all(obligation.lag == 2 for obligation in bound.obligations)):
            return replace(passed, counterexample=found[min(found)])
        if found:
            return replace(passed, doubt=Doubt("which condition", int(n)), undecided=True)
        kind = "large witness" if n > MAX_WITNESS else bound.obligations[0].kind
        return replace(passed, doubt=Doubt(kind, int(n)))

    def _example(self) -> Point:
        example = self.search.parameter_range.example()
        return (
            {**example, **{name: at(x, example) for name, x in self.choice.items()}}
            if self.choice
            else {}
        )

    def _confirm(self, obligation: Obligation, n: int) -> Iterator[Counterexample]:
        condition = both(obligation.condition, zero(N - (n - obligation.lag)))
        region = self.generic.states.region(
            condition, obligation.two_blocks, obligation.reachable_only
        )
        for point, hint in self._points(region):
            for shape in shapes_like(n - obligation.lag, hint):
                found = failure_at(
                    self.candidate, point, shape, balance=obligation.kind == "balance"
                )
                if not found and obligation.kind == "sum":
                    found = self._wrong_mass(point, shape)
                if found and (not self.candidate.free_parameters or self._is_in_range(point, n)):
                    yield found

    def _wrong_mass(self, point: Point, shape: Shape) -> Counterexample | None:
        """An EPPF's ratios that do not sum to 1 spoil its total, unless they err both ways."""
        if not isinstance(self.candidate, FormulaEppf):
            return None
        size, excess = zero(N - sum(shape)), self.generic.total - 1
        errors = [both(size, positive(x)) for x in (excess, -excess)]
        regular = [obligation for obligation in self.obligations if obligation.kind == "form"]
        states = self.generic.states
        pinned = both(*(zero(symbol(name) - x) for name, x in point.items()))
        if all(states.may_meet(both(pinned, x), False, True) for x in errors) or any(
            states.may_meet(both(pinned, size, obligation.condition), False, False)
            for obligation in regular
        ):
            return None
        return mass_is_not_one(self.candidate, point, shape)

    def _is_in_range(self, point: Point, n: int) -> bool:
        with suppress(*_NO_ARGUMENT):
            return self._valid_until(point).n > n
        return False

    def _points(self, region: Region) -> Iterator[tuple[Point, Point]]:
        """List parameter values in range, simple ones first, each with a hint at the state."""
        names, parameter_range = list(self.candidate.parameters), self.search.parameter_range
        in_range = self.generic.states.parameters.condition

        def candidates() -> Iterator[Point]:
            yield self._example() or parameter_range.example()
            yield from islice(parameter_range.region.simple_points(names), 8 * bool(names))
            if names and (guess := region.guess(region.condition)):
                yield from region.simplifications(region.condition, names, guess)

        for point in candidates():
            with suppress(*_NO_ARGUMENT):
                if condition_at(in_range, point) is True:
                    hint = region.guess(condition_at(region.condition, point))
                    if hint is not None:
                        yield point, hint

    def _out_of_range(self, n: int) -> Counterexample | None:
        """The best choice fails at n. Follow its path with every free value, to see if all do."""
        if not isinstance(self.candidate, Rule) or n > _LONGEST_SYMBOLIC_WALK:
            return None
        for shape in islice(shapes_like(n - 1, {}), 2):
            try:
                checked_steps(self.candidate, (*in_order(shape), 0))
            except RefutedError as error:
                found: Counterexample = error.verdict.findings.counterexample
                if found.n == n and self._is_in_range(found.point, n - 1):
                    return found
        return None
