"""An EPPF that is a sum of product forms, or that is given by cases, proved term by term."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, product
from math import inf
from typing import NamedTuple

from ..arithmetic.conditions import both, negation, nonzero
from ..arithmetic.substitution import at
from ..arithmetic.values import Undefined, Value
from ..candidates.eppfs import FormulaEppf
from ..candidates.generic import NoGenericForm
from ..display.report import Row, joined, prose
from ..errors import LimitError, UndecidedError
from ..formulas.evaluation import Formula
from ..formulas.expression import Call, Expression, Number, call, factors_of, product_of
from ..formulas.presentation import to_cell
from ..formulas.writing import formula_of
from .certificate import Theorem
from .check import from_parts
from .finite.consistency import Consistency
from .finite.enumeration import Enumeration
from .prover import ProofAttempt
from .prover.obligations import GenericRule
from .prover.probes import second_opinion
from .reports import assignments

_NO_ARGUMENT = (Undefined, NoGenericForm, UndecidedError, LimitError)
_MOST_TERMS, _CHOICES_TRIED, _FIRST_LOOK = 32, 8, 3

BY_TERMS = Theorem(
    "its terms",
    "If $p = Σ_i w_i p_i$, where each $p_i$ is exchangeable and consistent, and the weights "
    "$w_i ≥ 0$ sum to 1, then $p$ is exchangeable and consistent.",
    "Symmetry and the addition rule are linear in $p$, and $p(1) = Σ_i w_i = 1$.",
)
IN_ITS_RANGE = Theorem(
    "its terms",
    "If $p(1) = 1$, and $p$ is a sum of symmetric terms that each obey the addition rule, then $p$ "
    "is exchangeable and consistent at each value of the parameters at which it is defined and $≥ 0$.",
    "Symmetry and the addition rule are linear in $p$.",
)


class Term(NamedTuple):
    """The product of `factors` where each test has the answer that goes with it, and else 0."""

    factors: tuple[Expression, ...]
    cases: tuple[tuple[Expression, bool], ...] = ()

    def split(self) -> tuple[Expression, Expression]:
        """Give the factors that are constant, and the rest."""
        constants = [x for x in self.factors if not _reads_state(x)]
        rest = product_of([x for x in self.factors if _reads_state(x)])
        for test, answer in reversed(self.cases):
            rest = call("if", test, rest, 0) if answer else call("if", test, 0, rest)
        return product_of(constants), rest


def terms_of(x: Expression) -> list[Term]:
    """Multiply out all but the rational functions. The sum is defined where each term is."""
    if isinstance(x, Number) and not x.value:
        return []
    if not isinstance(x, Call) or not _reads_state(x):
        return [Term((x,))]
    if len(factors := factors_of(x)) > 1:
        terms = [Term(())]
        for factor in factors:
            pairs = product(terms, terms_of(factor))
            terms = [Term(a.factors + b.factors, a.cases + b.cases) for a, b in pairs]
            if len(terms) > _MOST_TERMS or not terms:
                raise NoGenericForm  # a factor of 0 would hide the others' poles
        return terms
    if x.function == "+" and not _is_rational(x):
        return [term for y in x.arguments for term in terms_of(y)]
    if x.function == "if":
        test, *cases = x.arguments
        return [
            Term(term.factors, ((test, answer), *term.cases))
            for answer, y in zip((True, False), cases)
            for term in terms_of(y)
        ]
    return [Term((x,))]


def is_one_product(eppf: FormulaEppf) -> bool:
    with suppress(NoGenericForm):
        match terms_of(eppf.formula):
            case [Term(_, ())]:
                return eppf.structure.rewritten is eppf
    return False


def _reads_state(x: Expression) -> bool:
    return bool((formula := Formula(x)).reads) or formula.reads_blocks


def _is_rational(x: Expression) -> bool:
    if not isinstance(x, Call) or not _reads_state(x):
        return True
    is_power = x.function == "^" and isinstance(x.arguments[1], Number)
    return (is_power or x.function in ("+", "*", "/", "neg")) and all(
        map(_is_rational, x.arguments)
    )


def _joined(a: Term, b: Term) -> Term | None:
    """Write two terms as one, with their common factors in front."""
    common, own, others = [], [], list(b.factors)
    for x in a.factors:
        (common if x in others else own).append(x)
        if x in others:
            others.remove(x)
    rests = product_of(own), product_of(others)
    if a.cases == b.cases:
        return Term((*common, call("+", *rests)), a.cases)
    if a.cases and b.cases == (*a.cases[:-1], (a.cases[-1][0], not a.cases[-1][1])):
        test, answer = a.cases[-1]
        return Term((*common, call("if", test, *(rests if answer else rests[::-1]))), a.cases[:-1])
    return None


def _parts(eppf: FormulaEppf) -> Iterator[tuple[Value, FormulaEppf]]:
    """List each term's value at one item, and the term over that. Join those that fail alone."""
    rest: Term | None = None
    for term in terms_of(eppf.formula):
        if part := _part(eppf, term):
            yield part
        elif rest is None:
            rest = term
        elif (rest := _joined(rest, term)) is None:
            raise NoGenericForm
        elif part := _part(eppf, rest):
            rest = None
            yield part
    if rest:
        raise NoGenericForm


def _part(eppf: FormulaEppf, term: Term) -> tuple[Value, FormulaEppf] | None:
    constant, formula = term.split()
    (scale, has_scale), part = Formula(constant).at(), replace(eppf, formula=formula)
    first = part.value((1,))[0]
    if first == 0 or not (
        eppf.free_parameters or eppf.region().excludes(negation(both(has_scale, nonzero(first))))
    ):
        return None
    part = replace(part, formula=formula if first == 1 else call("/", formula, formula_of(first)))
    return None if Consistency(part).advance(_FIRST_LOOK, inf) else (scale * first, part)


def by_terms(search: Enumeration) -> ProofAttempt | None:
    """Prove an EPPF whose first few n have been listed, if it has several terms."""
    eppf = search.parameter_range.candidate
    with suppress(*_NO_ARGUMENT):
        if isinstance(eppf, FormulaEppf) and len(terms_of(_written(eppf).formula)) > 1:
            attempt = _in_its_range(eppf, search) if eppf.free_parameters else _as_mixture(eppf)
            if attempt and attempt.proof:
                point = attempt.example or search.parameter_range.example()
                second_opinion(eppf, point, search.n, inf)
                return attempt
    return None


def _written(eppf: FormulaEppf) -> FormulaEppf:
    rewritten = eppf.structure.rewritten
    assert isinstance(rewritten, FormulaEppf)
    return rewritten


def _as_mixture(
    eppf: FormulaEppf, theorem: Theorem = BY_TERMS, *premises: Row
) -> ProofAttempt | None:
    weights, parts = zip(*_parts(_written(eppf)))
    if not eppf.region().has_only_probabilities(weights):
        return None
    return from_parts(parts, theorem, partial(_premises, premises, weights))


def _premises(earlier: tuple[Row, ...], weights: tuple[Value, ...]) -> list[Row]:
    cells = joined(list(map(to_cell, weights)), ", ")
    return [*earlier, Row("Weights", [*cells, *prose(" are $≥ 0$ and sum to 1")])]


def _in_its_range(eppf: FormulaEppf, search: Enumeration) -> ProofAttempt | None:
    """A free parameter may make a term negative, so ask each only for the addition rule."""
    parameter_range, rows = search.parameter_range, list[Row]()
    for _, part in _parts(_written(eppf)):
        generic = GenericRule(part, parameter_range.validity())
        if any(
            generic.states.may_meet(x.condition, False, False) for x in generic.form_obligations
        ):
            return None
        ratios = (part.formula, generic.rule.old, generic.rule.new)
        rows.append(Row("Term", prose("{} has the ratios {} and {}, which sum to 1", *ratios)))
    for values in islice(parameter_range.likely_choices(), _CHOICES_TRIED):
        mixture = Row("Range", ["is not empty: p is a mixture at ", *assignments(values)])
        with suppress(*_NO_ARGUMENT):
            attempt = _as_mixture(eppf.at(values), IN_ITS_RANGE, *rows, mixture)
            if attempt and attempt.proof:
                example = parameter_range.example()
                return replace(
                    attempt, example={**example, **{x: at(y, example) for x, y in values.items()}}
                )
    return None
