"""Do two candidates have the same law? List a few items, try a proof, and then list some more.

A candidate is a seating rule or an EPPF, which need not be exchangeable. The two are compared at
the parameter values that are in both ranges, and at which both are laws.

Listing compares the probability of each set partition of n items, written by its labels: (0, 1, 0)
is {{1, 3}, {2}}. Where both are known to be exchangeable, one partition of each shape will do. The
proof shows that the two give proportional weights to the next item's seats at every state
(prover/proportion.py), or bounds from below the first n at which they may not. A difference is
reported only at the first n that is not known to agree, and only once a real partition has been
given two different probabilities, worked out afresh.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf
from typing import Any

from ..arithmetic.conditions import Condition, both
from ..arithmetic.substitution import Point, condition_at
from ..arithmetic.values import Undefined, parameters_of
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.generic import NoGenericForm
from ..candidates.rules import Rule
from ..candidates.structure import structure_of
from ..certificates.certificate import ByTheorem, Theorem
from ..certificates.citations import identities_of
from ..certificates.counterexamples import Counterexample
from ..certificates.proof import Proof
from ..combinatorics import (
    SetPartition,
    Shape,
    bell,
    children_of,
    in_order,
    set_partitions,
    shape_count,
    shapes,
)
from ..display.report import Report, Row
from ..errors import InputError, LimitError, RefutedError, UndecidedError
from ..formulas.expression import Expression, all_of
from .check import check
from .findings import Doubt, Findings
from .finite.definition1 import Chance, Chances, Labels, seating
from .finite.enumeration import Enumeration, first_found
from .prover.attempt import has_probabilities
from .prover.probes import shapes_like
from .prover.proportion import proportion
from .reports import agreement_report
from .verdict import Status, Verdict, holds_to

_FIRST_LOOK = 4  # items that are listed before a proof is tried
_FURTHEST_WITNESS = 5_000  # items
_FEW = 5_000  # partitions of one n that are listed, when no n is given
_MOST = 200_000  # and when one is
ALIKE = Theorem("their definitions", "Two models that equal a third have the same law.")


@dataclass(frozen=True, repr=False)
class Agreement(Verdict):
    """What `same_law` found. It is true if proved or verified, false if refuted, and else raises.

    n         None if proved; the smallest n at which they differ; else the n to which they agree
    shape     the block sizes at which they differ
    witness   a set partition of that shape, twice: with its `probability` under each model
    """

    labels: Sequence[Sequence[str | Expression]] = ()

    @property
    def shape(self) -> Shape | None:
        return self.state

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"shape": self.shape and list(self.shape)}

    def report(self, alone: bool = False) -> Report:
        """A report that stands `alone` states the theorems that it cites."""
        return agreement_report(self.status, self.n, self.findings, self.labels, alone)


def agreement(
    first: Candidate, second: Candidate, n: int | None, where: Expression, tolerance: float | None
) -> Agreement:
    """Compare the laws of up to n items, at the parameter values that are in both ranges."""
    return _Comparison([x.with_tolerance(tolerance) for x in (first, second)], n, where).decide()


class _Comparison:
    """One comparison. The laws of up to `agree_to` items are known to be equal.

    Each candidate is replaced by its simplest form, and `identities` are the theorems that allow
    it.
    """

    def __init__(self, pair: list[Candidate], n: int | None, where: Expression) -> None:
        for candidate in pair:
            candidate.show_symbols()
        self.where = all_of(*(x.stated_range for x in pair), where)
        self.identities = [tuple(identities_of(x)) for x in pair]
        simplest = (structure_of(x).simplest for x in pair)
        self.pair = [replace(x, where=all_of(x.where, self.where)) for x in simplest]
        self.names = tuple(dict.fromkeys(name for x in pair for name in x.parameters))
        self.region = self.pair[0].region()
        self.chances = list(map(Chances, self.pair))
        limits = (x.largest_n for x in pair if isinstance(x, Eppf) and x.largest_n)
        self.n = n or min(limits, default=None)
        self.agree_to: float = 0
        self.proof: Proof | None = None
        self.doubt = Doubt("no rule")

    @property
    def tolerance(self) -> float | None:
        return max(x.tolerance or 0 for x in self.pair) or None

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return [check(x, self.n) for x in self.pair]

    def decide(self) -> Agreement:
        """List, argue, and list again. Say how far the two agree, and why no further."""
        wanted = self.n or Enumeration.least_search
        horizon = self.n or inf
        found = None
        status: Status = "verified"
        try:
            if self.region.point() is None:
                raise InputError("No parameter value is in the range of both models.")
            found = self._list(min(wanted, _FIRST_LOOK))
            if not found and self.agree_to < wanted:
                found = self._argue() or self._list(wanted)
        except UndecidedError as error:
            status = "undecided"
            self.doubt = Doubt.of(error)
        reached = min(self.agree_to, horizon)
        doubts = []
        if not found and reached < horizon:
            if self.n and status == "verified":
                doubts.append(Doubt("too many states", self.n))
            doubts.append(self.doubt)
        free = tuple(x for x in self.names if any(x in y.free_parameters for y in self.pair))
        findings = Findings(
            "pair",
            "probability",
            (),
            self.where,
            self.names,
            free,
            self.tolerance,
            counterexample=found,
            proof=self.proof,
            doubts=tuple(doubts),
            # A witness shows two probabilities, which a reader can work out with no theorem.
            identities=() if found else sum(self.identities, ()),
        )
        if found:
            return Agreement("refuted", found.n, findings)
        if reached == inf:
            return Agreement("proved", None, findings)
        return Agreement(status, int(reached), findings)

    def _both_are_laws(self) -> Condition:
        """Give what the partitions that were listed ask of the free parameters."""
        return both(*(x.validity() for x in self.chances))

    def _list(self, most: int) -> Counterexample | None:
        """Compare one set partition of each shape or, if that may not be enough, all of them."""
        while self.agree_to < most:
            n = int(self.agree_to) + 1
            by_shape = n > _FIRST_LOOK and all(
                n <= holds_to(verdict) or (x.symmetric and isinstance(x, Eppf))
                for x, verdict in zip(self.pair, self.verdicts)
            )
            if (shape_count if by_shape else bell)(min(n, 100)) > (_MOST if self.n else _FEW):
                return None
            listed = map(in_order, shapes(n)) if by_shape else (x.labels for x in set_partitions(n))
            level = [(x, self.chances[0][x], self.chances[1][x]) for x in listed]
            if found := first_found(level, self._difference):
                return found
            self._require_laws(n)
            self.agree_to = n
        return None

    def _require_laws(self, n: int) -> None:
        """Raise if either candidate is no law of n items, once the first look is over."""
        if n >= min(self.n or inf, _FIRST_LOOK):
            for verdict in self.verdicts:
                if verdict.condition == "probability" and (verdict.n or 0) <= n:
                    raise verdict.as_error()

    def _difference(self, row: tuple[Labels, Chance, Chance]) -> Counterexample | None:
        """Find parameter values at which a partition's two chances differ, and confirm that they
        do.
        """
        labels, first, second = row
        if self.tolerance and parameters_of(first.value, second.value):
            raise InputError(
                "A model with floats can be compared only with one that has no symbols."
            )
        if (differ := first.differs_from(second, self.tolerance)) is False:
            return None
        point = self.region.point(differ, self._both_are_laws(), names=self.names)
        if point is None:
            return None
        if found := self._witness(point, labels):
            return found
        raise UndecidedError("A difference was found, but could not be confirmed.")

    def _witness(self, point: Point, labels: Labels) -> Counterexample | None:
        """Work out a partition's two probabilities afresh, and give the counterexample if they
        differ.
        """
        partition = SetPartition.from_labels(labels)
        a, b = (seating(x, point, partition) for x in self.pair)
        if Chance(a.probability).differs_from(Chance(b.probability), self.tolerance) is True:
            return Counterexample(partition.n, "equality", point, partition.shape, (a, b))
        return None

    def _argue(self) -> Counterexample | None:
        """Prove that they agree, or as far as they do, and look for a difference just past that."""
        horizon = self.n or inf
        holds = list(map(holds_to, self.verdicts))
        if self.pair[0] == self.pair[1] and self.verdicts[0].proof:
            common = [Row("Both equal", self.pair[0].description())]
            self.agree_to = inf
            self.proof = self._proof(ByTheorem(ALIKE, common))
            return None
        # The one that is known to be exchangeable for longer says which states are reached.
        (exchangeable, first), (_, second) = sorted(zip(holds, self.pair), key=lambda x: -x[0])
        given = self._both_are_laws()
        try:
            found = proportion(
                first, second, given, exchangeable >= horizon, int(self.agree_to), horizon
            )
        except (NoGenericForm, Undefined, UndecidedError, LimitError):
            return None
        # Proportional weights mean equal laws only for as many items as both are laws of.
        seated = (
            horizon if m < horizon and isinstance(x, Rule) and has_probabilities(x, horizon) else m
            for x, m in zip(self.pair, holds)
        )
        self.agree_to = max(self.agree_to, min(found.n - 1, *seated))
        if self.agree_to == inf:
            self.proof = self._proof(found.certificate)
        if self.agree_to >= horizon:
            return None
        self.doubt = Doubt("difference", n := int(self.agree_to) + 1)
        for point, labels in self._suspects(n, found.hints) if n <= _FURTHEST_WITNESS else ():
            with suppress(RefutedError, UndecidedError, LimitError):
                if (witness := self._witness(point, labels)) and self._is_in_range(point, n):
                    return witness
        self._require_laws(n)
        return None

    def _proof(self, certificate: ByTheorem) -> Proof:
        """The certificate is about the simplest forms of the two, so say first what those are."""
        premises = []
        for label, simplest, identities in zip(("First", "Second"), self.pair, self.identities):
            if identities:
                names = " and ".join(theorem.name for theorem in identities)
                premises.append(Row(label, [f"by {names}, it equals: ", *simplest.description()]))
        known = *sum(self.identities, ()), *(x for y in self.verdicts for x in y.findings.known)
        whole = partial(replace, certificate, premises=[*premises, *certificate.premises])
        return Proof(whole, known)

    def _is_in_range(self, point: Point, n: int) -> bool:
        """A free parameter's value must give both a law of n items."""
        for free in (x.at(point) for x in self.pair if x.free_parameters):
            if not (isinstance(free, Rule) and has_probabilities(free, n)):
                verdict = check(free, n)
                if verdict.n != n or verdict.condition == "probability":
                    return False
        return True

    def _suspects(self, n: int, hints: Sequence[Point]) -> Iterator[tuple[Point, Labels]]:
        """List set partitions of n items near the solver's hints, and the models' own witnesses."""
        valid = both(self.region.condition, self._both_are_laws())
        example = self.region.point(valid, names=self.names) or {}
        for failure in filter(None, (x.findings.counterexample for x in self.verdicts)):
            point: Point = {**example, **failure.point}
            yield from (
                (point, x.partition.labels) for x in failure.witness or () if failure.n == n
            )
            hints = [*hints, point]
        for hint in hints:
            for point in (example, {x: hint.get(x, example[x]) for x in self.names}):
                for shape in shapes_like(n - 1, hint) if condition_at(valid, point) is True else ():
                    yield from ((point, (*in_order(shape), j)) for _, j, _ in children_of(shape))
