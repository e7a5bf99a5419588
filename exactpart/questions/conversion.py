"""A model's predictive probabilities in closed form, for every n at once.

The predictive probability function (PPF) gives the chances that the next item joins block j, or
opens a new block, when n items fill k blocks of sizes n_j. For a rule with weights w_j it is w_j/W,
where W is their total. For an EPPF p it is p(c + j)/p(c), where c + j is the state c with one more
item in block j. Those ratios add up to 1 only if p is consistent, so that must first be proved.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from ..arithmetic.values import Undefined
from ..candidates.generic import N_U, GenericState, J, NoGenericForm
from ..candidates.rules import FormulaRule
from ..candidates.structure import structure_of
from ..errors import InputError, UndecidedError
from ..families.spelling import as_model
from ..formulas.expression import Expression, call
from ..formulas.writing import formula_of
from ..models.constructors import spelled_out
from ..models.model import Model, ModelLike, candidate_of, definition_of
from ..verification.check import check

if TYPE_CHECKING:
    import sympy


class Formulas(NamedTuple):
    """What a rule gives to block j and to a new block."""

    old: sympy.Expr
    new: sympy.Expr


def ppf_of(model: ModelLike) -> Model:
    """Give the `ppf` of a rule in formulas, w_j/W, or of an EPPF in product form, p(c + j)/p(c).

    >>> ppf_of("eppf(ff(3, k)/3^n)")
    ppf(1/3, (3 - k)/3)
    >>> ppf_of("weights(n_j + 1, 2)")
    ppf((n_j + 1)/(n + k + 2), 2/(n + k + 2))
    """
    model = as_model(model)
    candidate = candidate_of(model)
    form = structure_of(candidate).ratios
    rule = form.rule if form else candidate
    if not isinstance(rule, FormulaRule):
        raise InputError(
            f"{model!r} is neither a rule in formulas nor an EPPF in product form, so its PPF has "
            "no formula here: `predictive` gives it at any one state."
        )
    verdict = check(candidate, None)
    if verdict.status == "refuted" and (form or verdict.condition == "probability"):
        raise verdict.as_error()
    if form and verdict.status != "proved":
        raise UndecidedError(
            f"{model!r} is known to be an EPPF only to n = {verdict.n}, so its ratios may not be "
            "its PPF for every n: `predictive` gives that at any one state."
        )
    old, new = rule.old, rule.new
    if not rule.normalised:
        total = _total_weight(rule)
        old, new = call("/", old, total), call("/", new, total)
    return spelled_out(
        FormulaRule(old, new, normalised=True, where=rule.where, symbols=rule.symbols)
    )


def _total_weight(rule: FormulaRule) -> Expression:
    """Write W in n and k alone if that can be done, and otherwise with `sum`."""
    if not (rule.old_weight.reads_blocks or rule.new_weight.reads_blocks):
        state = GenericState()
        with suppress(NoGenericForm, Undefined):
            total = state.total_of(*rule.old_weight.at(state, N_U, J))
            if not state.symbols.sums:
                return formula_of(total + rule.new_weight.at(state)[0])
    return call("+", call("sum", rule.old), rule.new)


def formulas_of(rule: ModelLike) -> Formulas:
    """Give a rule's two formulas as SymPy expressions, in its parameters and n, k, n_j and j.

    >>> formulas_of(ppf_of("crp()"))
    Formulas(old=n_j/(alpha + n), new=alpha/(alpha + n))
    """
    from ..formulas.to_sympy import to_sympy  # SymPy is slow to load

    rule = as_model(rule)
    written = definition_of(rule).candidate
    if not isinstance(written, FormulaRule):
        raise InputError(
            f"rule={rule!r} must be a rule in formulas; `ppf_of` makes one from an EPPF in "
            "product form."
        )
    return Formulas(*(to_sympy(x, written.symbols) for x in (written.old, written.new)))
