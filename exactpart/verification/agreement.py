"""Do two candidates have the same law? List a few items, try a proof, and then list some more."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf
from typing import Any

from ..arithmetic.conditions import both
from ..arithmetic.substitution import Point, condition_at
from ..arithmetic.values import Undefined, parameters_of
from ..candidates.candidate import Candidate
from ..candidates.generic import NoGenericForm
from ..candidates.rules import Rule
from ..candidates.structure import structure_of
from ..certificates.certificate import ByTheorem, Theorem
from ..certificates.citations import citations, cited, identities_of
from ..certificates.counterexamples import Counterexample
from ..certificates.definitions import assignments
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
from ..formulas.cases import without_excluded_cases
from ..formulas.expression import EVERYWHERE, Expression, all_of
from ..formulas.presentation import to_cell
from .check import check
from .findings import Doubt, Findings
from .finite.definition1 import Chance, Chances, Labels, seating
from .finite.enumeration import Enumeration, first_found
from .prover.attempt import has_probabilities
from .prover.probes import shapes_like
from .prover.proportion import proportion
from .reports import doubt_line, shown_partition, shown_sizes
from .verdict import Verdict

_FIRST_LOOK, _FURTHEST_WITNESS = 4, 5_000
_FEW, _MOST = 5_000, 200_000  # partitions of one n: when no n is given, and at most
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

    def to_latex(self) -> str:
        return self.report(alone=True).latex()

    def report(self, alone: bool = False) -> Report:
        """A report that stands `alone` states the theorems that it cites."""
        findings, found, n = self.findings, self.findings.counterexample, self.n
        rows = [Row(name, label) for name, label in zip(("First", "Second"), self.labels)]
        if findings.where != EVERYWHERE:
            rows.append(Row("Range", [without_excluded_cases(findings.where)]))
        if findings.free_parameters:
            rows.append(Row("Free", [", ".join(findings.free_parameters), ", where both are laws"]))
        headline = {
            "proved": "Proved: the two have the same law for every n.",
            "verified": f"Verified to n = {n}: the two have the same law for up to {n} items.",
            "undecided": f"Undecided at n = {(n or 0) + 1}: the two have the same law below it.",
            "refuted": f"Refuted at n = {n}: the two laws differ.",
        }[self.status]
        if assumed := cited(findings.identities):
            headline += f" This takes {' and '.join(x.name for x in assumed)} as known."
        if found and found.witness:
            rows += [Row("Take", assignments(found.point))] * bool(found.point)
            partition, shape = (
                shown_partition(found.witness[0].partition),
                shown_sizes(found.state or ()),
            )
            rows.append(Row("Then", [partition, ", of shape ", shape, ", has the probability"]))
            for name, x in zip(("first", "second"), found.witness):
                rows.append(
                    Row("", [to_cell(x.probability, findings.tolerance), f" under the {name}"])
                )
        if findings.tolerance:
            rows.append(Row("Within", [f"a relative tolerance of {findings.tolerance:g}"]))
        rows += [Row(None, doubt_line(doubt)) for doubt in findings.doubts]
        if findings.proof and self.status == "proved":
            rows += [Row(None, []), *findings.proof.argument]
        rows += citations(findings.known, alone)
        return Report([headline], rows)


def agreement(
    first: Candidate, second: Candidate, n: int | None, where: Expression, tolerance: float | None
) -> Agreement:
    """Compare the laws of up to n items, at the parameter values that are in both ranges."""
    return _Comparison([x.with_tolerance(tolerance) for x in (first, second)], n, where).decide()


class _Comparison:
    def __init__(self, pair: list[Candidate], n: int | None, where: Expression) -> None:
        for candidate in pair:
            candidate.show_symbols()
        self.where = all_of(*(x.stated_range for x in pair), where)
        self.identities = [tuple(identities_of(x)) for x in pair]
        simplest = (structure_of(x).simplest for x in pair)
        self.pair = [replace(x, where=all_of(x.where, self.where)) for x in simplest]
        self.names = tuple(dict.fromkeys(name for x in pair for name in x.parameters))
        self.region, self.chances = self.pair[0].region(), list(map(Chances, self.pair))
        self.n = n or min(filter(None, (getattr(x, "largest_n", 0) for x in pair)), default=None)
        self.agree_to: float = 0
        self.proof: Proof | None = None
        self.doubt = Doubt("no rule")

    @property
    def tolerance(self) -> float | None:
        return max(x.tolerance or 0 for x in self.pair) or None

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return [check(x, self.n) for x in self.pair]

    @property
    def exchangeable_to(self) -> list[float]:
        return [inf if x.proof else (x.n or 0) - (x.status == "refuted") for x in self.verdicts]

    def decide(self) -> Agreement:
        wanted, found, status = self.n or Enumeration.least_search, None, "verified"
        try:
            if self.region.point() is None:
                raise InputError("No parameter value is in the range of both models.")
            found = self._list(min(wanted, _FIRST_LOOK))
            if not found and self.agree_to < wanted:
                found = self._argue() or self._list(wanted)
        except UndecidedError as error:
            status, self.doubt = "undecided", Doubt.of(error)
        reached = found.n if found else min(self.agree_to, self.n or inf)
        short = not found and reached < (self.n or inf)
        doubts = (
            (
                *[Doubt("too many states", self.n)] * bool(self.n and status == "verified"),
                self.doubt,
            )
            if short
            else ()
        )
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
            doubts=doubts,
            # A witness shows two probabilities, which a reader can work out with no theorem.
            identities=() if found else sum(self.identities, ()),
        )
        if reached == inf:
            return Agreement("proved", None, findings)
        return Agreement(
            "refuted" if found else "undecided" if status == "undecided" else "verified",
            int(reached),
            findings,
        )

    def _list(self, most: int) -> Counterexample | None:
        """Compare one set partition of each shape or, if that may not be enough, all of them."""
        while self.agree_to < most:
            n = int(self.agree_to) + 1
            by_shape = n > _FIRST_LOOK and all(
                n <= holds or (x.symmetric and not isinstance(x, Rule))
                for x, holds in zip(self.pair, self.exchangeable_to)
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
        if n >= min(self.n or inf, _FIRST_LOOK):
            for verdict in self.verdicts:
                if verdict.condition == "probability" and (verdict.n or 0) <= n:
                    raise verdict.as_error()

    def _difference(self, row: tuple[Labels, Chance, Chance]) -> Counterexample | None:
        labels, first, second = row
        if self.tolerance and parameters_of(first.value, second.value):
            raise InputError(
                "A model with floats can be compared only with one that has no symbols."
            )
        if (differ := first.differs_from(second, self.tolerance)) is False:
            return None
        point = self.region.point(differ, *(x.validity() for x in self.chances), names=self.names)
        if point is None:
            return None
        if found := self._witness(point, labels):
            return found
        raise UndecidedError("A difference was found, but could not be confirmed.")

    def _witness(self, point: Point, labels: Labels) -> Counterexample | None:
        partition = SetPartition.from_labels(labels)
        a, b = (seating(x, point, partition) for x in self.pair)
        if Chance(a.probability).differs_from(Chance(b.probability), self.tolerance) is True:
            return Counterexample(partition.n, "equality", point, partition.shape, (a, b))
        return None

    def _argue(self) -> Counterexample | None:
        """Prove that they agree, or as far as they do, and look for a difference just past that."""
        horizon, holds = self.n or inf, self.exchangeable_to
        if self.pair[0] == self.pair[1] and self.verdicts[0].proof:
            common = [Row("Both equal", self.pair[0].description())]
            self.agree_to, self.proof = inf, self._proof(ByTheorem(ALIKE, common))
            return None
        (exchangeable, first), (_, second) = sorted(zip(holds, self.pair), key=lambda x: -x[0])
        given = both(*(x.validity() for x in self.chances))
        try:
            found = proportion(
                first, second, given, exchangeable >= horizon, int(self.agree_to), horizon
            )
        except (NoGenericForm, Undefined, UndecidedError, LimitError):
            return None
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
        valid = both(self.region.condition, *(x.validity() for x in self.chances))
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
