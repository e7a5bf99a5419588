"""The answer to "is it exchangeable?", as users see it.

A `Verdict` is a status, a number of items, and the `Findings` behind them. Nothing is decided here:
the properties turn the findings into Python's and SymPy's numbers, and the methods hand them to
reports.py for words, or to the certificates for Coq.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any, Literal

from flint import fmpq

from ..arithmetic.substitution import Point
from ..arithmetic.values import rational, total
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf, FormulaEppf
from ..candidates.rules import FormulaRule, Rule
from ..certificates.citations import citations_as_json
from ..certificates.counterexamples import Counterexample, MassDrifts, WrongTotal
from ..certificates.proof import Proof
from ..combinatorics import Composition, SetPartition
from ..display.cells import jsonable, plain
from ..display.report import Report, Reported
from ..display.sentences import line_text
from ..errors import RefutedError, UndecidedError
from ..formulas.presentation import to_cell, to_python
from ..typing import Answer
from .findings import Findings
from .reports import doubt_line, verdict_report

Status = Literal["proved", "verified", "refuted", "undecided"]


class Witness(SetPartition):
    """A `SetPartition` in a counterexample.

    partition     the plain set partition
    probability   its probability, at the verdict's parameter values
    """

    __slots__ = ("probability",)

    def __init__(self, partition: SetPartition, probability: Answer) -> None:
        self._labels = partition.labels
        self.probability = probability

    @property
    def partition(self) -> SetPartition:
        return self.from_canonical_labels(self._labels)

    def __reduce__(self) -> tuple[object, ...]:
        return Witness, (self.partition, self.probability)


@dataclass(frozen=True, repr=False)
class Verdict(Reported):
    """What `check` found. As a truth value it is false if refuted, and raises if undecided.

    status       "proved", "verified", "refuted" or "undecided"
    n            None if proved; the least n that fails if refuted; else the greatest that holds
    condition    for a refutation, what fails: "probability", "balance", "symmetry" or "consistency"
    parameters   for a refutation, a value of each parameter
    fails_for    for a refutation, which parameter values fail: "some", "all", "all but degenerate"
                 or "unknown". With "some", the JSON has the others under `works_where`
    range        for a pass, the range of the free parameters, if it can be worked out
    state        the composition at fault, where there is one
    witness      for balance and symmetry, two set partitions of one shape, with `probability`
    tolerance    the relative error allowed for floats, or None if all was exact
    proof        the proof for all n, if there is one
    family       the known family that a proved model is, as in "crp(2/3)"
    degenerate   whether it passes only by making one block for ever, or only singletons
    as_error, findings   used inside the package, and may change
    """

    status: Status
    n: int | None
    findings: Findings

    def __bool__(self) -> bool:
        if self.status == "undecided":
            raise UndecidedError(f"The verdict is neither true nor false. {self.summary()}")
        return self.status != "refuted"

    @property
    def condition(self) -> str | None:
        found = self.findings.counterexample
        return found.condition if found else None

    @property
    def state(self) -> Composition | None:
        found = self.findings.counterexample
        if not found or found.state is None:
            return None
        return tuple(found.state)

    @property
    def parameters(self) -> dict[str, Answer]:
        found = self.findings.counterexample
        return {name: to_python(x) for name, x in found.point.items()} if found else {}

    @property
    def witness(self) -> tuple[Witness, ...] | None:
        found = self.findings.counterexample
        seatings = found.witness if found else None
        return seatings and tuple(Witness(x.partition, to_python(x.probability)) for x in seatings)

    @property
    def tolerance(self) -> float | None:
        return self.findings.tolerance

    @property
    def proof(self) -> Proof | None:
        return self.findings.proof

    @property
    def family(self) -> str | None:
        return self.findings.family

    @property
    def range(self) -> str | None:
        valid = self.findings.valid_range
        return None if valid is None else plain(valid)

    @property
    def fails_for(self) -> str | None:
        return self.findings.fails_for

    @property
    def degenerate(self) -> bool:
        return self.findings.degeneracy is not None

    def report(self, alone: bool = False) -> Report:
        """A report that stands `alone` has the whole proof, and states what it cites."""
        return verdict_report(self.status, self.n, self.findings, alone)

    def to_coq(self) -> str:
        """Write one file that Coq checks, or raise `InputError` with the reason why not."""
        from ..certificates.coq.file import coq_file

        return coq_file(self.status, self.findings)

    def summary(self) -> str:
        """Give the verdict and its reason in one line."""
        report = self.report()
        reasons = report.rows[1:]  # the first describes the model
        text = " ".join(
            f"{label or ''} {line_text(line)}".strip(" .") + ";" for label, line in reasons
        )
        return f"{line_text(report.headline)} {text.removesuffix(';')}".strip(" .") + "."

    def as_error(self) -> RefutedError:
        """Give a refutation as the error for a question that presumed otherwise."""
        return RefutedError(self.summary(), self)

    def to_dict(self) -> dict[str, Any]:
        """Give the verdict in JSON's types. Exact values are strings."""
        findings = self.findings
        found = findings.counterexample
        seatings = found and found.witness
        written = {
            "status": self.status,
            "n": self.n,
            "condition": self.condition,
            "parameters": _written(found.point if found else {}),
            "tolerance": self.tolerance,
            "state": self.state and list(self.state),
            "witness": seatings
            and [
                {
                    "partition": jsonable(x.partition),
                    "probability": jsonable(to_cell(x.probability)),
                }
                for x in seatings
            ],
        }
        works = findings.working_range if found else None
        more = {
            "example": _written(findings.example),
            "works_where": jsonable(works.nondegenerate if works else None),
            "groups": list(map(list, findings.groups)),
            "degenerate": findings.degeneracy,
            "family": self.family,
            "family_where": jsonable(findings.family_where),
            "proof": self.proof and self.proof.to_dict(),
            "known": citations_as_json(findings.known),
            "reason": " ".join(line_text(doubt_line(doubt)) for doubt in findings.doubts),
        }
        return written | without_empty(more)


_OF_SHAPES = (
    "But it sums to 1 over the shapes, each counted once. If p is the probability of a whole "
    'shape, as Ewens\' formula is, write eppf(p, of=shape); in Python, of="shape".'
)


def refutation(candidate: Candidate, found: Counterexample) -> Verdict:
    """Give the verdict that a counterexample earns, with the candidate's own remarks on it."""
    is_total = isinstance(found.cause, WrongTotal | MassDrifts)
    remarks = candidate.remarks_on("total" if is_total else found.condition)
    if isinstance(found.cause, WrongTotal):
        excess = total(p for _, p in found.cause.terms) - 1  # with each shape counted once
        if isinstance(excess, fmpq) and abs(excess) <= rational(candidate.tolerance or 0):
            remarks = (_OF_SHAPES,)
    return Verdict(
        "refuted", found.n, replace(about(candidate), counterexample=found, remarks=remarks)
    )


def about(candidate: Candidate) -> Findings:
    """Give the findings that only describe a candidate. A check adds its results to them."""
    rule = candidate if isinstance(candidate, Rule) else None
    return Findings(
        noun="rule" if rule else "EPPF",
        weight="probability" if rule and rule.normalised else "weight",
        description=tuple(candidate.description()),
        where=candidate.stated_range,
        parameters=candidate.parameters,
        free_parameters=candidate.free_parameters,
        tolerance=candidate.tolerance,
        formulas=candidate if isinstance(candidate, FormulaRule | FormulaEppf) else None,
        undivided=candidate.undivided if isinstance(candidate, Eppf) else None,
        by_definition=isinstance(candidate, Rule) and candidate.reads_history,
    )


def holds_to(verdict: Verdict) -> float:
    """Give the number of items up to which a verdict shows that every condition holds."""
    if verdict.proof:
        return inf
    n = verdict.n or 0
    return n - 1 if verdict.status == "refuted" else n


def without_empty(entries: Mapping[str, object]) -> dict[str, object]:
    """Leave out the optional keys of JSON that have nothing to say."""
    return {key: value for key, value in entries.items() if value}


def _written(point: Point) -> dict[str, object]:
    return {name: jsonable(to_cell(x)) for name, x in point.items()}
