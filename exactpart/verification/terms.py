"""An EPPF that is a sum of product forms, or that is given by cases, proved term by term.

An EPPF p gives the probability of a partition from its block sizes c. It must be symmetric and >=
0, with p(1) = 1 and the addition rule p(c) = Σ_j p(c + j), where c + j has one more item. The
prover handles a product form, whose ratios p(c + j)/p(c) are simple, but a sum of those has no
simple ratios. So write p = Σ_i w_i p_i, with each p_i scaled to have p_i(1) = 1, and prove each
p_i.

The w_i must be shown to be probabilities throughout the stated range of the parameters, and then p
is a mixture. Failure here refutes nothing: terms that are valid only together are left to direct/.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import inf
from typing import TypeAlias

from ..arithmetic.conditions import both, negation, nonzero
from ..arithmetic.values import Value
from ..candidates.eppfs import FormulaEppf
from ..candidates.structure import structure_of
from ..candidates.terms import Term, constants_and_rest, terms_of
from ..certificates.certificate import Theorem
from ..display.report import Row
from ..display.sentences import joined, prose
from ..formulas.evaluation import Formula
from ..formulas.expression import call, calls, product_of
from ..formulas.presentation import to_cell
from ..formulas.writing import formula_of
from .direct.cases import NO_ARGUMENT, require
from .finite.consistency import Consistency
from .finite.enumeration import Enumeration
from .prover import ProofAttempt
from .prover.probes import second_opinion

# Proves each term, and joins the proofs by a theorem, with its premises: `routes.from_parts`.
FromParts: TypeAlias = Callable[
    [Iterable[FormulaEppf], Theorem, Callable[[], Iterable[Row]]], ProofAttempt
]

_FIRST_LOOK = 3  # items, for which a term is listed to see whether it can stand alone

BY_TERMS = Theorem(
    "its terms",
    "If $p = Σ_i w_i p_i$, where each $p_i$ is exchangeable and consistent, and the weights "
    "$w_i ≥ 0$ sum to 1, then $p$ is exchangeable and consistent.",
    "Symmetry and the addition rule are linear in $p$, and $p(1) = Σ_i w_i = 1$.",
)


def _part(eppf: FormulaEppf, term: Term) -> tuple[Value, FormulaEppf]:
    """Give w_i and p_i for a term, which must scale to an EPPF of a few items."""
    constant, formula = map(product_of, constants_and_rest(term))
    (scale, has_scale) = Formula(constant).at()
    first = FormulaEppf(formula).value((1,))[0]
    require(eppf.region().excludes(negation(both(has_scale, nonzero(first)))))
    part = replace(eppf, formula=formula if first == 1 else call("/", formula, formula_of(first)))
    require(not Consistency(part).advance(_FIRST_LOOK, inf))
    return scale * first, part


def by_terms(search: Enumeration, from_parts: FromParts) -> ProofAttempt | None:
    """Prove an EPPF whose first few n have been listed, if it is a mixture of its terms."""
    eppf = search.candidate
    if not isinstance(eppf, FormulaEppf) or eppf.free_parameters:
        return None
    with suppress(*NO_ARGUMENT):
        rewritten = structure_of(eppf).rewritten.formulas["formula"]
        require(len(terms_of(rewritten)) > 1)
        # The terms are kept as they were given, unless a sum over an index has to be written out.
        terms = terms_of(rewritten if calls(eppf.formula, "sum over") else eppf.formula)
        weights, parts = zip(*(_part(eppf, term) for term in terms))
        require(len(parts) > 1 and eppf.region().has_only_probabilities(weights))
        attempt = from_parts(parts, BY_TERMS, partial(_premises, weights))
        if attempt.proof:
            second_opinion(eppf, search.parameter_range.example(), search.n, inf)
            return attempt
    return None


def _premises(weights: tuple[Value, ...]) -> list[Row]:
    cells = joined(map(to_cell, weights), ", ")
    return [Row("Weights", [*cells, *prose(" are $≥ 0$ and sum to 1")])]
