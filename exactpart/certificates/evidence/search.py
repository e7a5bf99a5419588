"""Find the evidence for a rule or an EPPF."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from ...arithmetic.conditions import negation, positive
from ...arithmetic.substitution import Point
from ...arithmetic.values import Undefined
from ...candidates.eppfs import FormulaEppf
from ...candidates.rules import FormulaRule
from ...errors import LimitError, UndecidedError
from ...formulas.evaluation import Formula
from ...formulas.expression import EVERYWHERE, Call, Expression, Name, all_of, call, conjuncts
from .known import Known, Split
from .linear_rules import Reduction, numbers, rule_evidence, symbols
from .quotients import Reader
from .ratios import Ratios, eppf_evidence
from .steps import Cases, NoEvidence, Witness
from .terms import term_of


class Evidence(NamedTuple):
    proof: Any  # `Ratios` or a `Reduction`, in each of the range's `Cases`
    witnesses: Mapping[str, Witness]
    assumed: bool  # whether the weights are taken to be valid wherever the rule gets to
    constants: Mapping[str, Expression] = {}  # the parameters that stand for irrational constants
    given: Expression = EVERYWHERE  # what was taken for granted of those

    def reductions(self) -> list[Reduction]:
        return list(_reductions(self.proof))


def _reductions(proof: Any) -> Iterator[Reduction]:
    if isinstance(proof, Cases):
        yield from (x for case in proof.cases for x in _reductions(case.conclusion))
    elif isinstance(proof, Ratios):
        yield from _reductions(proof.evidence)
    elif isinstance(proof, Reduction):
        yield proof


def evidence_for(
    candidate: FormulaRule | FormulaEppf, point: Point | None = None, assumed: bool | None = None
) -> Evidence:
    """Argue from the formulas as they were typed, in the whole range or at one point of it."""
    known = Known(candidate.parameters)
    place = numbers(point) if point else symbols(candidate.parameters)
    assumed = bool(candidate.free_parameters) and not point if assumed is None else assumed
    if point or not candidate.parameters:
        candidate = replace(candidate, where=EVERYWHERE)
    try:
        if isinstance(candidate, FormulaRule):
            proof = rule_evidence(known, place, candidate, assumed)
        elif assumed:
            raise NoEvidence(f"the range of {', '.join(candidate.free_parameters)} must be stated")
        else:
            proof = eppf_evidence(known, place, candidate)
    except (LimitError, UndecidedError) as error:
        raise NoEvidence(str(error).removesuffix(".")) from None
    return Evidence(proof, known.witnesses, assumed)


def evidence_with_constants(rule: FormulaRule, assumed: bool) -> Evidence:
    """Take each constant such as log 3 or 2^a for a parameter, of which only its sign is known."""
    names: dict[Expression, Name] = {}
    fresh = (Name(f"C{i}") for i in count(1) if f"C{i}" not in rule.parameters)

    def rational(x: Expression) -> Expression:
        if not isinstance(x, Call):
            return x
        if x.function in ("^", *_IRRATIONAL) and _is_constant(x) and not _is_rational(x, rule):
            return names.get(x) or names.setdefault(x, next(fresh))
        return Call(x.function, tuple(map(rational, x.arguments)))

    old, new, *ranges = map(rational, (rule.old, rule.new, *conjuncts(rule.where)))
    signs = {name: _sign(x, rule) for x, name in names.items()}
    given = all_of(*(call("<", *(0, name)[::side]) for name, side in signs.items() if side))
    found = evidence_for(
        replace(rule, old=old, new=new, where=all_of(*ranges, given)), None, assumed
    )
    return found._replace(constants={name.name: x for x, name in names.items()}, given=given)


_IRRATIONAL = ("exp", "log", "pi", "e", "Gamma", "factorial", "rf", "ff", "binomial")


def _is_constant(x: Expression) -> bool:
    return not (formula := Formula(x)).reads and not formula.reads_blocks


def _is_rational(x: Expression, rule: FormulaRule) -> bool:
    try:
        Reader(Known(rule.parameters), symbols(rule.parameters)).value(term_of(x))
    except (NoEvidence, Split):
        return False
    return True


def _sign(x: Expression, rule: FormulaRule) -> int:
    try:
        value = Formula(x).at()[0]
        return next(
            (s for s in (1, -1) if rule.region().excludes(negation(positive(value * s)))), 0
        )
    except (Undefined, UndecidedError):
        return 0
