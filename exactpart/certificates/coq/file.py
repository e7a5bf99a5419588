"""The file: what the reader must trust, the library's proofs, and the verdict."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from itertools import islice
from typing import Protocol

from ...arithmetic.substitution import Point
from ...arithmetic.values import Symbolic
from ...candidates.eppfs import FormulaEppf
from ...candidates.rules import FormulaRule
from ...errors import InputError, LimitError, UndecidedError
from ...formulas.expression import EVERYWHERE, Expression, all_of
from ..certificate import ByLemma8
from ..counterexamples import Counterexample
from ..evidence.search import Evidence, evidence_for
from ..evidence.steps import NoEvidence
from ..evidence.terms import MARK, identifier, term_of
from ..proof import Proof
from .rationals import Rationals
from .refutation import refutation
from .script import Script, variable

DEFINITIONS = ("Partitions", "Formulas")
FOR_ALL = (*DEFINITIONS, "Lemma8", "Numbers", "Rationals")
FOR_RULES = (*FOR_ALL, "Gibbs", "Evaluation", "Rules")
LIBRARY = (*FOR_RULES, "Eppfs", "Refutations")
VERDICT = "(** * The verdict *)"

_POINTS_TRIED = 200
_HEAD = """\
(** A verdict of exactpart. Save it as verdict.v, and check it with: coqc verdict.v
    From Rocq 9 on, the command is: rocq compile verdict.v

    To trust it, read the two parts headed "Definitions" and the statement of [verdict], at the end.
    Coq checks all the rest. It needs only its standard library. *)
"""

Formulas = FormulaRule | FormulaEppf


class Findings(Protocol):
    """What a check found out, as far as a file needs it."""

    @property
    def formulas(self) -> Formulas | None: ...
    @property
    def proof(self) -> Proof | None: ...
    @property
    def counterexample(self) -> Counterexample | None: ...
    @property
    def example(self) -> Point: ...
    @property
    def valid_range(self) -> Expression | None: ...


def library(parts: tuple[str, ...] = LIBRARY) -> str:
    folder = files(__package__) / "library"
    return "\n".join((folder / f"{name}.v").read_text(encoding="ascii") for name in parts)


def coq_file(status: str, findings: Findings) -> str:
    """Write the file, or raise `InputError` with the reason why there is none."""
    try:
        parts, lines = _verdict(status, findings)
    except (NoEvidence, LimitError, UndecidedError) as reason:
        words = str(reason).removesuffix(".")
        raise InputError(f"This verdict cannot be written for Coq: {words}.") from None
    closing = ["Qed.", "", "Print Assumptions verdict.", ""]
    return "\n".join([_HEAD, library(parts), VERDICT, "", "Import Syntax.", "", *lines, *closing])


def _verdict(status: str, findings: Findings) -> tuple[tuple[str, ...], list[str]]:
    candidate = findings.formulas
    if status == "undecided" or not (findings.proof or findings.counterexample):
        raise NoEvidence(f"it is {status}, and only a proof or a refutation can be")
    if candidate is None:
        raise NoEvidence("it is not about one rule or EPPF in formulas")
    if not candidate.parameters:  # a family's range, with its values put in, says nothing more
        candidate = replace(candidate, where=EVERYWHERE)
    if findings.counterexample:
        return (*FOR_ALL, "Refutations"), _refuted(candidate, findings)
    for formula in candidate.formulas.values():
        term_of(formula)
    proof = findings.proof and findings.proof.certificate
    evidence: Evidence | NoEvidence
    if isinstance(candidate, FormulaEppf) and candidate.free_parameters and findings.valid_range:
        candidate = replace(candidate, where=all_of(candidate.where, findings.valid_range))
        evidence = evidence_for(candidate)
    elif isinstance(proof, ByLemma8) and proof.candidate == findings.formulas:
        evidence = proof.evidence
    else:  # the prover took another way, which the library may not need
        evidence = evidence_for(candidate)
    parts = FOR_RULES if isinstance(candidate, FormulaRule) else (*FOR_RULES, "Eppfs")
    return parts, _proved(candidate, findings, _script(candidate, evidence))


def _definitions(candidate: Formulas) -> tuple[list[str], str]:
    """Define the model and its range. Give also the parameters, as they follow those two names."""
    names = "".join(" " + identifier(name) for name in candidate.parameters)
    bound = f" ({names[1:]} : number)" if names else ""
    kind = (
        "eppf"
        if isinstance(candidate, FormulaEppf)
        else "ppf"
        if candidate.normalised
        else "weights"
    )
    formulas = " ".join(f"({term_of(x).text})" for x in candidate.formulas.values())
    lines = [f"Definition model{bound} := {kind} {formulas}."]
    if names:
        lines.append(f"Definition range{bound} : condition := {term_of(candidate.where).text}.")
    return [*(x.replace(MARK, "") for x in lines), ""], names


def _at(point: Point, candidate: Formulas) -> list[str]:
    """Take these values for the parameters, and show that they are in range."""
    values = (f"(Rational ({point[x].p} # {point[x].q}))" for x in candidate.parameters)
    return [
        f"  exists {', '.join(values)}.",
        "  split; [apply in_range; vm_compute; reflexivity|].",
    ]


def _is_checkable(point: Point, candidate: Formulas) -> bool:
    rational = all(not isinstance(point.get(x), Symbolic | None) for x in candidate.parameters)
    return rational and Rationals(point).holds(term_of(candidate.where))


def _refuted(candidate: Formulas, findings: Findings) -> list[str]:
    lines, names = _definitions(candidate)
    found = findings.counterexample
    if not found or not _is_checkable(found.point, candidate):
        raise NoEvidence("its counterexample, or the range there, needs irrational values")
    claim = f"exists{names}, holds (range{names}) /\\ " * bool(names)
    return [
        *lines,
        f"(** It fails for {found.n} items, by the condition of {found.condition}. *)",
        f"Theorem verdict : {claim}~ exchangeable {f'(model{names})' if names else 'model'}.",
        "Proof.",
        *(_at(found.point, candidate) if names else []),
        f"  refine ({refutation(candidate, found)} _). vm_cast_no_check (eq_refl true).",
    ]


def _proved(candidate: Formulas, findings: Findings, proof: list[str]) -> list[str]:
    lines, names = _definitions(candidate)
    assumed = isinstance(candidate, FormulaRule) and bool(candidate.free_parameters)
    if not names:
        return [*lines, "Theorem verdict : exchangeable model.", "Proof.", *proof]
    point = next((x for x in _points(candidate, findings) if _is_checkable(x, candidate)), None)
    if point is None or (assumed and point != findings.example):
        raise NoEvidence("no rational point was found to show that its range is not empty")
    model, inside = f"(model{names})", f"holds (range{names})"
    if assumed:
        comment = "Wherever the weights are valid it is exchangeable, and at some point it is."
        values = (f"the_{identifier(x)} := Rational ({point[x].p} # {point[x].q})" for x in point)
        example = [
            *(f"  pose ({x})." for x in values),
            *_script(candidate, evidence_for(candidate, point)),
        ]
    else:
        comment = "It is exchangeable throughout the range, which is not empty."
        example = ["  apply All, in_range. vm_compute. reflexivity."]
    return [
        *lines,
        f"(** {comment} *)",
        "Theorem verdict :",
        f"  (forall{names}, {inside} -> {f'valid {model} -> ' * assumed}exchangeable {model}) /\\",
        f"  (exists{names}, {inside} /\\ exchangeable {model}).",
        "Proof.",
        "  apply and_then; [|intros All].",
        f"  {{ intros{names.replace(' ', ' the_')} Range{' Valid' * assumed}.",
        *(
            f"  destruct (name (real the_{identifier(x)})) as [{variable(x)} Is_{identifier(x)}]."
            for x in candidate.parameters
        ),
        *proof,
        "  }",
        *_at(point, candidate),
        *example,
    ]


def _points(candidate: Formulas, findings: Findings) -> Iterator[Point]:
    region = candidate.region()
    yield findings.example
    yield from islice(region.simple_points(list(candidate.parameters)), _POINTS_TRIED)
    yield region.point(names=candidate.parameters) or {}


def _script(candidate: Formulas, evidence: Evidence | NoEvidence) -> list[str]:
    if isinstance(evidence, NoEvidence):
        raise NoEvidence(*evidence.args)
    script = Script(
        candidate.parameters,
        evidence.witnesses,
        (getattr(candidate, "normalised", True), evidence.assumed),
    )
    script.prove(evidence.proof)
    return script.lines
