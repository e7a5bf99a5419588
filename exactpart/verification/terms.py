"""An EPPF that is a sum of product forms, or that is given by cases, proved term by term.

An EPPF p gives the probability of a partition from its block sizes c. It must be symmetric and >=
0, with p(1) = 1 and the addition rule p(c) = Σ_j p(c + j), where c + j has one more item. The
prover handles a product form, whose ratios p(c + j)/p(c) are simple, but a sum of those has no
simple ratios. So write p = Σ_i w_i p_i, with each p_i scaled to have p_i(1) = 1, and prove each
p_i.

If the range of the parameters is stated, the w_i must be shown to be probabilities in it, and p is
a mixture. A free parameter, one with no stated range, ranges over the values at which p >= 0. Then
it is enough that each term obeys the addition rule, and that p is a mixture at some value, so that
the range is not empty. Failure here refutes nothing: the caller goes on to another argument.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf
from typing import TypeAlias

from ..arithmetic.conditions import both, negation, nonzero
from ..arithmetic.values import Undefined, Value
from ..candidates.eppfs import FormulaEppf
from ..candidates.generic import NoGenericForm
from ..candidates.structure import structure_of
from ..candidates.terms import Term, added, constants_and_rest, terms_of
from ..certificates.certificate import Theorem
from ..certificates.definitions import assignments
from ..display.report import Row
from ..display.sentences import joined, prose
from ..errors import LimitError, UndecidedError
from ..formulas.evaluation import Formula
from ..formulas.expression import call, calls, product_of
from ..formulas.presentation import to_cell
from ..formulas.writing import formula_of
from .finite.consistency import Consistency
from .finite.enumeration import Enumeration
from .prover import ProofAttempt
from .prover.obligations import GenericRule
from .prover.probes import second_opinion

# Proves each term, and joins the proofs by a theorem, with its premises: `routes.from_parts`.
FromParts: TypeAlias = Callable[
    [Iterable[FormulaEppf], Theorem, Callable[[], Iterable[Row]]], ProofAttempt
]

_NO_ARGUMENT = (Undefined, NoGenericForm, UndecidedError, LimitError)
_CHOICES_TRIED = 8  # values of the free parameters, to find one at which p is a mixture
_FIRST_LOOK = 3  # items, for which a term is listed to see whether it can stand alone

BY_TERMS = Theorem(
    "its terms",
    "If $p = Σ_i w_i p_i$, where each $p_i$ is exchangeable and consistent, and the weights "
    "$w_i ≥ 0$ sum to 1, then $p$ is exchangeable and consistent.",
    "Symmetry and the addition rule are linear in $p$, and $p(1) = Σ_i w_i = 1$.",
)
IN_ITS_RANGE = Theorem(
    "its terms",
    "If $p(1) = 1$, and $p$ is a sum of symmetric terms that each obey the addition rule, then $p$ "
    "is exchangeable and consistent at each parameter value at which it is defined and $≥ 0$.",
    "Symmetry and the addition rule are linear in $p$.",
)


def _parts(eppf: FormulaEppf) -> Iterator[tuple[Value, FormulaEppf]]:
    """List each term's value at one item, and the term over that. Join those that fail alone."""
    rest: Term | None = None
    for term in terms_of(eppf.formula):
        if part := _part(eppf, term):
            yield part
        elif rest is None:
            rest = term
        elif part := _part(eppf, rest := added(rest, term)):
            rest = None
            yield part
    if rest is not None:
        raise NoGenericForm


def _part(eppf: FormulaEppf, term: Term) -> tuple[Value, FormulaEppf] | None:
    """Give w_i and p_i for a term, or None if it cannot be scaled to an EPPF of a few items."""
    constant, formula = map(product_of, constants_and_rest(term))
    (scale, has_scale) = Formula(constant).at()
    first = FormulaEppf(formula).value((1,))[0]
    divides = both(has_scale, nonzero(first))
    if first == 0 or not (eppf.free_parameters or eppf.region().excludes(negation(divides))):
        return None
    part = replace(eppf, formula=formula if first == 1 else call("/", formula, formula_of(first)))
    return None if Consistency(part).advance(_FIRST_LOOK, inf) else (scale * first, part)


def by_terms(search: Enumeration, from_parts: FromParts) -> ProofAttempt | None:
    """Prove an EPPF whose first few n have been listed, if it has several terms."""
    eppf = search.candidate
    if not isinstance(eppf, FormulaEppf):
        return None
    with suppress(*_NO_ARGUMENT):
        if len(terms_of(structure_of(eppf).rewritten.formulas["formula"])) > 1:
            if eppf.free_parameters:
                attempt = _in_its_range(eppf, search, from_parts)
            else:
                attempt = _as_mixture(eppf, from_parts)
            if attempt and attempt.proof:
                point = attempt.example or search.parameter_range.example()
                second_opinion(eppf, point, search.n, inf)
                return attempt
    return None


def _written(eppf: FormulaEppf) -> FormulaEppf:
    """Keep the terms as they were given, unless a sum over an index has to be written out."""
    if calls(eppf.formula, "sum over"):
        return replace(eppf, formula=structure_of(eppf).rewritten.formulas["formula"])
    return eppf


def _as_mixture(
    eppf: FormulaEppf, from_parts: FromParts, theorem: Theorem = BY_TERMS, *premises: Row
) -> ProofAttempt | None:
    """Prove that the terms are EPPFs, and that their weights are probabilities throughout the
    range.
    """
    weights, terms = zip(*_parts(_written(eppf)))
    if len(terms) == 1 and (
        structure_of(eppf).ratios or not structure_of(terms[0]).ratios
    ):  # it is plainer as it was given
        return None
    if not eppf.region().has_only_probabilities(weights):
        return None
    return from_parts(terms, theorem, partial(_premises, premises, weights))


def _premises(earlier: tuple[Row, ...], weights: tuple[Value, ...]) -> list[Row]:
    cells = joined(map(to_cell, weights), ", ")
    return [*earlier, Row("Weights", [*cells, *prose(" are $≥ 0$ and sum to 1")])]


def _in_its_range(
    eppf: FormulaEppf, search: Enumeration, from_parts: FromParts
) -> ProofAttempt | None:
    """A free parameter may make a term negative, so ask each only for the addition rule."""
    parameter_range = search.parameter_range
    rows = list[Row]()
    for _, part in _parts(_written(eppf)):
        generic = GenericRule(part, parameter_range.validity())
        flaws = (x._replace(reachable_only=False) for x in generic.form_obligations)
        if any(map(generic.states.may_meet, flaws)):
            return None
        ratios = (part.formula, generic.rule.old, generic.rule.new)
        rows.append(Row("Term", prose("{} has the ratios {} and {}, which sum to 1", *ratios)))
    for values in islice(parameter_range.likely_choices(), _CHOICES_TRIED):
        mixture = Row("Range", [*prose("is not empty: $p$ is a mixture at "), *assignments(values)])
        with suppress(*_NO_ARGUMENT):
            attempt = _as_mixture(eppf.at(values), from_parts, IN_ITS_RANGE, *rows, mixture)
            if attempt and attempt.proof:
                return replace(attempt, example=parameter_range.example_with(values))
    return None
