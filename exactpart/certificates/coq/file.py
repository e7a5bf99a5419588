"""The file: what the reader must trust, the library's proofs, and the verdict.

The verdict is one theorem, about the model and the range as they were typed. With parameters a,

    refuted   there is an a in the range at which the model is not exchangeable;
    proved    the model is exchangeable at every a in the range, and there is such an a.

If a rule's parameter has no stated range, "every a" is each at which its weights are valid. The
second half of the theorem then needs a proof of its own, at one point. It is there so that the
first half cannot be true merely because no a is in range.

The library has no real exponential function, and so no construction of Γ. A proof that needs Γ(x)
where x is not whole is about every function that has Γ(1) = 1, and Γ(x + 1) = x Γ(x) > 0 for x > 0.

Nothing here has to be trusted: a mistake makes a file that Coq rejects, or a theorem that is
visibly not about the model. Where no file can be written, `NoEvidence` carries the reason.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from itertools import islice
from typing import Protocol

from flint import fmpq

from ...arithmetic.substitution import Point
from ...candidates.eppfs import FormulaEppf
from ...candidates.rules import FormulaRule
from ...errors import InputError
from ...formulas.expression import EVERYWHERE, Expression, all_of, calls
from ..counterexamples import Counterexample
from ..evidence.search import evidence_for
from ..evidence.terms import NO_EVIDENCE, NoEvidence, term_of
from .formulas import formula_text, identifier
from .rationals import Rationals
from .refutation import NORMALISED, refutation
from .script import Script

# The library's files that each kind of verdict needs. Each file rests on some of those before it.
FOR_ALL = ("Partitions", "Formulas", "Lemma8", "Numbers", "Rationals")
FOR_RULES = (*FOR_ALL, "Gibbs", "Evaluation", "Gamma", "Rules")
FOR_EPPFS = (*FOR_RULES, "Eppfs", "Mixtures")
FOR_REFUTATIONS = (*FOR_ALL, "Refutations")
VERDICT = "(** * The verdict *)"

_POINTS_TRIED = 200  # simple ones, in the search for a rational point in the range
_FILE = """\
(** A verdict of exactpart. Save it as verdict.v, and check it with: coqc verdict.v
    From Rocq 9 on, the command is: rocq compile verdict.v

    To trust it, read the two parts headed "Definitions" and the statement of [verdict], at the end.
    Coq checks all the rest. It needs only its standard library. *)

{}
{}

Import Syntax.

{}
Qed.

Print Assumptions verdict.
"""
_PROVED = r"""(** {comment} *)
Theorem verdict{gamma} :
  (forall {a}, holds (range {a}) -> {premise}exchangeable (model {a})) /\
  (exists {a}, holds (range {a}) /\ exchangeable (model {a})).
Proof.
  apply and_then; [|intros All].
  {{ intros {the_a} {given}."""
# Gamma(x) is first read as (x - 1)!. If x need not be whole, the theorem gets this argument.
_GAMMA = " {Euler : gamma_function}"
_NAMED = "  destruct (name (real the_{0})) as [{0}' Is_{0}]."  # a parameter's names in script.py

Formulas = FormulaRule | FormulaEppf


class Findings(Protocol):
    """What a check found out, as far as a file needs it."""

    @property
    def formulas(self) -> Formulas | None:
        """The model, if it is one rule or one EPPF in formulas."""

    @property
    def undivided(self) -> object:
        """An EPPF before each n is divided by its total, if that is done."""

    @property
    def proof(self) -> object:
        """None, unless it was proved for all n. The file's own proof is found afresh."""

    @property
    def counterexample(self) -> Counterexample | None:
        """None, unless it was refuted."""

    @property
    def example(self) -> Point:
        """Values of the free parameters at which the model is valid."""

    @property
    def valid_range(self) -> Expression | None:
        """All such values, if they are known."""


def library(parts: Sequence[str] = (*FOR_EPPFS, "Refutations")) -> str:
    folder = files(__package__) / "library"
    return "\n".join((folder / f"{name}.v").read_text(encoding="ascii") for name in parts)


def coq_file(status: str, findings: Findings) -> str:
    """Write the file, or raise `InputError` with the reason why there is none."""
    try:
        parts, lines = _verdict(status, findings)
    except NO_EVIDENCE as reason:
        words = str(reason).removesuffix(".")
        raise InputError(f"This verdict cannot be written for Coq: {words}.") from None
    return _FILE.format(library(parts), VERDICT, "\n".join(lines))


def _verdict(status: str, findings: Findings) -> tuple[Sequence[str], list[str]]:
    """Give the parts of the library that the verdict needs, and its own lines."""
    candidate = findings.formulas
    found = findings.counterexample
    if status == "undecided" or not (findings.proof or found):
        raise NoEvidence(f"it is {status}, and only a proof or a refutation can be")
    if candidate is None and isinstance(findings.undivided, FormulaEppf):
        if not found:
            raise NoEvidence("it is divided by its total at each n: give that total as a formula")
        return FOR_REFUTATIONS, _Theorem(findings.undivided, NORMALISED).refuted(found)
    if candidate is None:
        raise NoEvidence("it is not about one rule or EPPF in formulas")
    if found:
        return FOR_REFUTATIONS, _Theorem(candidate).refuted(found)
    is_eppf = isinstance(candidate, FormulaEppf)
    if is_eppf and candidate.free_parameters and findings.valid_range:  # p >= 0 is never assumed
        candidate = replace(candidate, where=all_of(candidate.where, findings.valid_range))
    parts = FOR_EPPFS if is_eppf else FOR_RULES
    try:
        return parts, _Theorem(candidate).proved(findings.example)
    except NoEvidence:
        if calls(candidate.where, "Gamma"):  # a range is checked in rational numbers
            raise
    return parts, [
        "Import RealGamma.\n",
        *_Theorem(candidate, gamma=_GAMMA).proved(findings.example),
    ]


class _Theorem:
    """Writes the definitions of `model` and `range`, and the theorem about them with its proof."""

    def __init__(self, candidate: Formulas, kind: str = "eppf", gamma: str = "") -> None:
        """The `kind` of an EPPF may be `NORMALISED`. A rule's is worked out here."""
        if isinstance(candidate, FormulaRule):
            kind = "ppf" if candidate.normalised else "weights"
        self.candidate = candidate
        self.kind = kind
        self.gamma = gamma
        self.parameters = candidate.parameters
        self.names = " ".join(map(identifier, self.parameters))
        formulas = " ".join(f"({formula_text(term_of(x))})" for x in candidate.formulas.values())
        # With no parameters there is no range: a family's, with its values put in, says nothing.
        self.range = term_of(candidate.where if self.parameters else EVERYWHERE)
        self.definitions = f"Definition model{gamma} := {kind} {formulas}.\n"
        if self.parameters:
            self.definitions = (
                f"Definition model{gamma} ({self.names} : number) := {kind} {formulas}.\n"
                f"Definition range ({self.names} : number) : condition := "
                f"{formula_text(self.range)}.\n"
            )

    def refuted(self, found: Counterexample) -> list[str]:
        point = self._checkable(found.point)
        if point is None:
            raise NoEvidence("its counterexample, or the range there, needs irrational values")
        claim = "~ exchangeable model"
        if names := self.names:
            claim = rf"exists {names}, holds (range {names}) /\ ~ exchangeable (model {names})"
        theorem = refutation(self.candidate, self.kind, found, Rationals(point))
        return [
            self.definitions,
            f"(** It fails for {found.n} items, by the condition of {found.condition}. *)",
            f"Theorem verdict : {claim}.",
            "Proof.",
            *self._take(point),
            f"  refine ({theorem} _). vm_cast_no_check (eq_refl true).",
        ]

    def proved(self, example: Point) -> list[str]:
        assumed = bool(self.candidate.free_parameters)
        proof = self._script(assumed)
        if not (names := self.names):
            return [
                self.definitions,
                f"Theorem verdict{self.gamma} : exchangeable model.\nProof.",
                *proof,
            ]
        point = next(filter(None, map(self._checkable, self._points(example))), None)
        if point is None or (assumed and point != example):
            raise NoEvidence("no rational point was found to show that its range is not empty")
        if assumed:
            comment = "Wherever the weights are valid it is exchangeable, and at some point it is."
            premise = f"valid (model {names}) -> "
            hypotheses = "Range Valid"
            values = (
                f"  pose (the_{identifier(name)} := {_number(x)})." for name, x in point.items()
            )
            at_the_point = [*values, *self._script(False, point)]
        else:
            comment = "It is exchangeable throughout the range, which is not empty."
            premise = ""
            hypotheses = "Range"
            at_the_point = ["  apply All, in_range. vm_compute. reflexivity."]
        the_names = "the_" + names.replace(" ", " the_")
        return [
            self.definitions,
            _PROVED.format(
                comment=comment,
                a=names,
                premise=premise,
                the_a=the_names,
                given=hypotheses,
                gamma=self.gamma,
            ),
            *(_NAMED.format(identifier(name)) for name in self.parameters),
            *proof,
            "  }",
            *self._take(point),
            *at_the_point,
        ]

    def _script(self, assumed: bool, point: Mapping[str, fmpq] | None = None) -> list[str]:
        evidence = evidence_for(self.candidate, assumed, point, real_gamma=bool(self.gamma))
        return Script(evidence, self.parameters, self.kind != "weights").lines

    def _points(self, example: Point) -> Iterator[Point]:
        """List points that may be in the range, the cheapest to find first."""
        region = self.candidate.region()
        yield example
        yield from islice(region.simple_points([*self.parameters]), _POINTS_TRIED)
        yield region.point(names=self.parameters) or {}

    def _checkable(self, point: Point) -> dict[str, fmpq] | None:
        """Give the point, if it is rational and Coq will find that it is in the range."""
        rational = {name: x for name, x in point.items() if isinstance(x, fmpq)}
        if rational.keys() >= {*self.parameters} and Rationals(rational).holds(self.range):
            return rational
        return None

    def _take(self, point: Mapping[str, fmpq]) -> Iterator[str]:
        """Take these values for the parameters, if there are any, and show them to be in range."""
        if self.parameters:
            yield f"  exists {', '.join(f'({_number(point[x])})' for x in self.parameters)}."
            yield "  split; [apply in_range; vm_compute; reflexivity|]."


def _number(x: fmpq) -> str:
    return f"Rational ({x.p} # {x.q})"
