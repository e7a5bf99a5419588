"""Prove that no state has a flaw, or else find the least n at which one may, and confirm it.

A flaw is a way to break Lemma 8 (obligations.py): a bad sign, a wrong sum, or two orders of seating
with different probabilities. It is written as a condition on a generic state, whose counts n, k and
n_j are symbols. The solver bounds from below the number of items that it takes to show one
(states.py). If the bound is infinite, that is a proof for every n, by induction from the n that
were listed.

A flaw that the solver cannot exclude is no refutation. It only bounds the smallest failure from
below. A refutation is a real state at exactly that bound, evaluated exactly (probes.py), and so it
is a smallest one. Whatever is claimed to hold is also tried at a few real states, as a second
opinion.

A free parameter is one that the user's range does not mention. It ranges over the values at which
the weights are probabilities, so for it a bad sign is no flaw. Instead, some choice of the free
values must be shown to give probabilities, or the claim would be about nothing.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from math import inf

from ...arithmetic.conditions import both, either, nonnegative, positive, zero
from ...arithmetic.regions import Region
from ...arithmetic.substitution import Point, condition_at
from ...arithmetic.values import symbol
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
from .obligations import GenericRule
from .probes import MAX_WITNESS, failure_at, mass_is_not_one, second_opinion, shapes_like
from .states import LeastN, Obligation
from .tabulation import Tables
from .write_up import write_proof

_NO_ARGUMENT = (NoGenericForm, UndecidedError, LimitError)  # any other exception is a fault
_TABULATED = 2_000  # values of a function that the solver does not know, when no n is given
_MOST_TABULATED = 100_000  # and when one is
_CHOICES_TRIED = 10  # of the free parameters' values
_SIMPLE_POINTS = 8  # parameter values that are tried for a counterexample, before the solver's
_LONGEST_SYMBOLIC_WALK = 2_000  # items


@dataclass(frozen=True)
class ProofAttempt:
    """How far an argument got. A proof is for every n, and a counterexample is a smallest one."""

    holds_to: float = 0  # every condition holds for up to this many items
    proof: Proof | None = None
    counterexample: Counterexample | None = None
    example: Point = field(default_factory=dict)  # values in range up to `holds_to`
    doubt: Doubt | None = None  # why it goes no further
    undecided: bool = False  # it fails just past `holds_to`, but which condition does so first?


def has_probabilities(rule: Rule, n: float) -> bool:
    """Say whether it is proved that the rule seats each of n items, exchangeable or not."""
    with suppress(*_NO_ARGUMENT):
        generic = GenericRule(rule, exchangeable=False)
        if _shows_by(n, generic.states.least_n(generic.form_obligations, 1, n)):
            return False
        if free := list(rule.free_parameters):  # the signs need hold at only one of their values
            example = next(rule.region().simple_points(free))
            generic = GenericRule(rule.at(example), exchangeable=False)
        return not _shows_by(n, generic.states.least_n(generic.sign_obligations, 1, n))
    return False


def _shows_by(n: float, bound: LeastN) -> bool:
    """Say whether a flaw may show in n items or fewer. n may be infinite."""
    return bound.n <= n and bound.n < inf


def is_plainly_reached(rule: Rule, blocks: int, exchangeable: bool = True) -> bool:
    """Say whether an old block is always open, and so is a new one up to this many blocks."""
    with suppress(*_NO_ARGUMENT):
        generic = GenericRule(rule, exchangeable=exchangeable)
        early = both(positive(blocks - K), nonnegative(-generic.new))
        shut = either(nonnegative(-generic.old), early)
        return not generic.states.may_meet(Obligation("sign", shut, reachable_only=False))
    return False


def prove(search: Enumeration, n: int | None) -> ProofAttempt:
    """Go on from the n that an enumeration has reached, to `n` items or to all."""
    try:
        attempt = _Prover(search, n or inf).prove()
    except _NO_ARGUMENT as error:
        return ProofAttempt(doubt=Doubt.of(error))
    if attempt.holds_to > search.n:
        point = attempt.example or search.parameter_range.example()
        second_opinion(search.candidate, point, search.n, attempt.holds_to)
    return attempt


class _Prover:
    """One attempt on a candidate whose first n have been listed. It looks as far as `horizon`.

    `choice` is the best values found for the free parameters, and `in_range` says at how many items
    they may stop giving probabilities. `all_fail_alike` says that many choices stop there, which
    makes it worth asking whether all do.
    """

    def __init__(self, search: Enumeration, horizon: float) -> None:
        self.search = search
        self.parameter_range = search.parameter_range
        self.horizon = horizon
        self.candidate = search.candidate
        self.generic = GenericRule(self.candidate, search.parameter_range.validity())
        # Where parameters are free, signs are a matter of range: one valid choice must exist.
        self.choice: Point = {}
        self.in_range = LeastN(inf)
        self.all_fail_alike = False
        self.states = self.generic.states
        self.obligations = self.generic.other_obligations
        if self.candidate.free_parameters:
            self.choice, self.in_range = self._best_choice()
        else:
            self.obligations = self.generic.sign_obligations + self.obligations

    def _valid_until(self, values: Point) -> LeastN:
        """Bound the number of items at which these values stop giving probabilities."""
        generic = GenericRule(self.candidate.at(values))
        # Where the argument's form breaks down, the formula itself may be undefined.
        flaws = generic.sign_obligations + generic.irregularities
        return generic.states.least_n(flaws, 1, self.horizon)

    def _best_choice(self) -> tuple[Point, LeastN]:
        """Find free values that stay valid for every n, or else for as long as possible."""
        tried: list[tuple[Point, LeastN]] = [({}, LeastN(self.search.n + 1))]
        for values in self._choices():
            with suppress(*_NO_ARGUMENT):
                tried.append((values, self._valid_until(values)))
                if tried[-1][1].n == inf:
                    break
        values, best = max(tried, key=lambda pair: pair[1].n)
        # A guess, which decides only whether `_out_of_range` is tried: over a third fail there.
        self.all_fail_alike = sum(bound.n == best.n for _, bound in tried) > len(tried) // 3
        return values, best

    def _choices(self) -> Iterator[Point]:
        """Values that give a degenerate partition make a poor example, so they come last."""
        lively = both(*map(positive, self.search.second_item()))
        for degenerate in (False, True):
            choices = self.parameter_range.likely_choices()
            kept = (x for x in choices if (condition_at(lively, x) is False) == degenerate)
            yield from islice(kept, _CHOICES_TRIED)

    def prove(self) -> ProofAttempt:
        """Bound the first flaw. If that settles nothing, add facts about sums and try again."""
        states = self.states
        doubtful = [
            x.condition for x in self.obligations if states.settle(x.condition) is not False
        ]
        tables = Tables(_TABULATED if self.horizon == inf else min(self.horizon, _MOST_TABULATED))
        # Tables take time, and cannot help a proof for all n: make them only if that fails.
        if tables.are_needed_for(doubtful) and any(map(states.may_meet, self.obligations)):
            states.facts += tables.facts_about_functions(doubtful)
        bound = states.least_n(self.obligations, self.search.n, self.horizon)
        attempt = self._conclude(bound)
        if attempt.counterexample or min(bound.n, self.in_range.n) > self.horizon or bound.n == inf:
            return attempt
        if facts := tables.facts_about_sums(states, doubtful):
            states.facts += facts
            return self._conclude(states.least_n(self.obligations, int(bound.n) - 1, self.horizon))
        return attempt

    def _conclude(self, bound: LeastN) -> ProofAttempt:
        """Turn a bound into a proof, or look for a real counterexample at exactly that bound."""
        n = min(bound.n, self.in_range.n)
        passed = ProofAttempt(n - 1, example=self._example())
        if n == inf:
            certify = partial(write_proof, self.candidate, passed.example)
            return replace(passed, proof=Proof(certify, (LEMMA_8,)))
        if n > self.horizon:
            return passed
        n = int(n)
        if self.in_range.n == n:
            at_every_value = self._out_of_range(n) if self.all_fail_alike else None
            return replace(passed, counterexample=at_every_value, doubt=Doubt("range", n))
        found = {}  # by lag: 1 for a failure of the probabilities, and 2 for one of balance
        for flaw in reversed(bound.obligations):
            if counterexample := next(self._confirm(flaw, n), None):
                found[flaw.lag] = counterexample
        # Balance comes second among the conditions, so it is named only if the first cannot fail.
        first = min(flaw.lag for flaw in bound.obligations)
        if first in found:
            return replace(passed, counterexample=found[first])
        if found:
            return replace(passed, doubt=Doubt("which condition", n), undecided=True)
        kind = "large witness" if n > MAX_WITNESS else bound.obligations[0].kind
        return replace(passed, doubt=Doubt(kind, n))

    def _example(self) -> Point:
        """Give a value of every parameter, with the free ones as chosen, or {} if none was."""
        return self.parameter_range.example_with(self.choice) if self.choice else {}

    def _confirm(self, flaw: Obligation, n: int) -> Iterator[Counterexample]:
        """List real counterexamples of n items, at states like those that the solver hints at."""
        items = n - flaw.lag
        for point, hint in self._points(self.states.region(flaw, zero(N - items))):
            for shape in shapes_like(items, hint):
                found = failure_at(self.candidate, point, shape, balance=flaw.kind == "balance")
                if not found and flaw.kind == "sum":
                    found = self._wrong_mass(point, shape)
                if found and (not self.candidate.free_parameters or self._is_in_range(point, n)):
                    yield found

    def _wrong_mass(self, point: Point, shape: Shape) -> Counterexample | None:
        """An EPPF's ratios that do not sum to 1 spoil its total, unless they err both ways."""
        if not isinstance(self.candidate, FormulaEppf):
            return None
        may_meet = self.states.may_meet
        here = both(*(zero(symbol(name) - x) for name, x in point.items()), zero(N - sum(shape)))
        excess = self.generic.total - 1
        if all(may_meet(Obligation("sum", both(here, positive(x)))) for x in (excess, -excess)):
            return None
        for flaw in self.generic.irregularities:
            if may_meet(flaw._replace(condition=both(here, flaw.condition))):
                return None
        return mass_is_not_one(self.candidate, point, shape)

    def _is_in_range(self, point: Point, n: int) -> bool:
        """Say whether it is proved that these parameter values give probabilities to n items."""
        with suppress(*_NO_ARGUMENT):
            return self._valid_until(point).n > n
        return False

    def _points(self, region: Region) -> Iterator[tuple[Point, Point]]:
        """List parameter values in range, simple ones first, each with a hint at the state."""
        names = list(self.candidate.parameters)
        in_range = self.states.parameters.condition

        def candidates() -> Iterator[Point]:
            yield self._example() or self.parameter_range.example()
            if names:
                yield from islice(self.parameter_range.region.simple_points(names), _SIMPLE_POINTS)
                if guess := region.guess(region.condition):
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
