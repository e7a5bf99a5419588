"""A model's EPPF and moments for every n at once.

The EPPF gives the probability of one set partition from its block sizes. A formula for every n is
given only for a model that is proved exchangeable for every n. The formulas themselves come from
`laws/closed_forms.py`. They may use i as the index of a sum or a product, and r for a block's size.
"""

from __future__ import annotations

from contextlib import suppress

from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.structure import structure_of
from ..errors import InputError, UndecidedError
from ..families.spelling import as_model, families
from ..formulas.expression import Expression
from ..formulas.templates import filled
from ..laws.closed_forms import Moments, closed_eppf, closed_moments
from ..models.constructors import spelled_out
from ..models.model import Model, ModelLike, candidate_of
from ..solving.recognition import Recognisable, recognise
from ..verification.check import check
from .conversion import ppf_of


def eppf_of(model: ModelLike) -> Model:
    """Give the `eppf` of an exchangeable rule whose weights are linear in n_j, or of a mixture.

    >>> eppf_of("crp()")
    eppf(alpha^k*prod(factorial(n_j - 1))/rf(alpha, n)) where alpha > 0
    """
    model = as_model(model)
    candidate = proved(model, "i")
    if formula := closed_eppf(_plainest(candidate)):
        eppf = FormulaEppf(
            formula,
            where=candidate.stated_range,
            symbols=candidate.symbols,
            floats=candidate.floats,
        )
        if check(eppf, None).status != "refuted":  # it is, if it has a pole where the rule has none
            return spelled_out(eppf)
    raise _none_known(model, "EPPF", "`eppf` gives it at any one state")


def moments_of(model: ModelLike) -> Moments:
    """Give the mean and variance of the number of blocks, and the mean number of size r.

    >>> moments_of("gnedin(gamma=1/2)").mean
    factorial(n)/RisingFactorial(3/2, n - 1)
    """
    from ..formulas.to_sympy import to_sympy  # SymPy is slow to load

    model = as_model(model)
    return Moments(*(to_sympy(x, candidate_of(model).symbols) for x in _moments(model)))


def _moments(model: Model) -> Moments:
    if found := closed_moments(_plainest(proved(model, "i", "r"))):
        return found
    raise _none_known(model, "moments", "`moment_table` gives them at any one n")


def proved(model: Model, *needed: str) -> Candidate:
    """Give the model's rule or EPPF, if it is proved exchangeable and no parameter has a needed
    name.
    """
    candidate = candidate_of(model)
    if taken := sorted({*needed} & {*model.parameters}):
        raise InputError(
            f"The formulas use {taken[0]} themselves: give that parameter another name."
        )
    unknown = f"No closed form is known for {model!r}"
    if candidate.numerical:
        raise UndecidedError(f"{unknown}, whose values are numerical.")
    verdict = check(candidate, None)
    if verdict.status == "refuted":
        raise verdict.as_error()
    if verdict.status != "proved":
        raise UndecidedError(f"{unknown}, which is not proved exchangeable for all n.")
    return candidate


def _plainest(candidate: Candidate) -> Candidate:
    """Give a family's rule in place of one that differs from it only at states that never occur."""
    if structure_of(candidate).pitman_yor or not (found := recognise(candidate, families)):
        return candidate
    rule = next(
        x.rule for x in families() if isinstance(x, Recognisable) and x.name == found.family
    )
    return rule.at(found.parameters) if found.proviso is True else candidate


def _none_known(model: Model, what: str, instead: str) -> UndecidedError:
    return UndecidedError(f"No closed form is known for the {what} of {model!r}: {instead}.")


def known_formulas(model: Model) -> dict[str, Expression | None]:
    """Give each of the model's closed forms by its name, or None where none is known."""
    found: dict[str, Expression | None] = dict.fromkeys(("old", "new", "eppf", *Moments._fields))
    proved(model, "i", "r")
    with suppress(UndecidedError):
        found["eppf"] = candidate_of(eppf_of(model)).formulas["formula"]
    with suppress(UndecidedError, InputError):
        rule = candidate_of(ppf_of(model)).formulas
        found |= {key: filled("x", x=x) for key, x in rule.items()}
    with suppress(UndecidedError):
        found |= _moments(model)._asdict()
    return found
