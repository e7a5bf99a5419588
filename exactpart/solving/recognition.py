"""Name the known family that a model is, from its probabilities.

Let o(m) be the odds that the next item joins one block of m items rather than opening a second.
In each family o(1) and o(2) fix the parameters:

    Pitman-Yor   o(m) = (m - σ)/(θ + σ)
    coupon       o(m) = 1/(coupons - 1)
    Gnedin       o(m) = (m + 1)(m - 1 + γ)/(1 - γ + ζ)

That is only a guess. It stands if the two rules' weights are proportional at a generic state.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from ..arithmetic.conditions import (
    Condition,
    both,
    either,
    integer,
    negation,
    nonnegative,
    nonzero,
    positive,
    zero,
)
from ..arithmetic.substitution import Point, at, condition_at
from ..arithmetic.values import Undefined, Value, numerator_and_denominator
from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.generic import N_I, N_J, GenericState, K, N, NoGenericForm
from ..candidates.product_form import product_form
from ..candidates.rules import FormulaRule
from ..errors import LimitError, UndecidedError
from ..formulas.evaluation import condition_of
from .branch import Branch, Budget, OutOfWork
from .tidying import tidy

_NO_NAME = (NoGenericForm, Undefined, ZeroDivisionError, UndecidedError, LimitError, OutOfWork)


class Recognition(NamedTuple):
    """The model is this family with these parameters, at each value that meets `proviso`."""

    family: str
    parameters: Point
    proviso: Condition


def recognise(candidate: Candidate, families: Mapping[str, FormulaRule]) -> Recognition | None:
    """Find an exchangeable candidate among the families, which are given by name.

    >>> import exactpart as ep
    >>> recognise(ep.weights("3 n_j", 2).candidate, {"crp": ep.crp().candidate})
    Recognition(family='crp', parameters={'alpha': 2/3}, proviso=True)
    """
    with suppress(*_NO_NAME):
        form = product_form(candidate) if isinstance(candidate, FormulaEppf) else None
        rule = form.rule if form else candidate
        if not isinstance(rule, FormulaRule) or not rule.symmetric:
            return None
        branch = Branch(Budget(), candidate.region().condition)
        # An identity costs next to nothing, so the solver is asked only if none holds.
        for by_identity in (True, False):
            for name, values in _guesses(rule, branch):
                with suppress(*_NO_NAME):
                    family = families[name]
                    asked = condition_at(condition_of(family.where), values)
                    named = branch.assuming(asked)
                    if asked is not False and _agree(rule, family, values, named, by_identity):
                        return Recognition(name, values, _proviso(asked, branch))
    return None


def first_odds(rule: FormulaRule) -> list[Value]:
    """Give o(1) and o(2)."""
    return [old / new for old, new in (rule.weights((m,)).values for m in (1, 2))]


def _guesses(rule: FormulaRule, branch: Branch) -> Iterator[tuple[str, Point]]:
    first, second = map(branch.value, first_odds(rule))
    ratio = first / second
    if ratio == 1:
        yield "coupon", {"m": 1 / first + 1}
        return
    sigma = (1 - 2 * ratio) / (1 - ratio)
    theta = (1 - sigma) / first - sigma
    if sigma == 0:
        yield "crp", {"alpha": theta}
    else:
        above, below = numerator_and_denominator(sigma)
        if branch.region.simplify(either(positive(above * below), zero(above))) is False:
            yield "dirichlet_multinomial", {"m": -theta / sigma, "gamma": -sigma}
        yield "pitman_yor", {"sigma": sigma, "theta": theta}
    if 3 * ratio != 2:
        gamma = 3 * ratio / (2 - 3 * ratio)
        yield "gnedin", {"gamma": gamma, "zeta": 2 * gamma / first - 1 + gamma}


def _proviso(asked: Condition, branch: Branch) -> Condition:
    """Give what the family's range asks beyond the model's own."""
    return branch.implies(asked) or tidy(branch.only(asked), branch.condition)


def _agree(
    rule: FormulaRule, family: FormulaRule, values: Point, named: Branch, by_identity: bool
) -> bool:
    """Say whether the range has values, and the weights are proportional at the states reached."""
    (old, other, new) = _generic_weights(rule)
    its_old, its_other, its_new = (at(x, values) for x in _generic_weights(family))
    minors = old * its_new - new * its_old, old * its_other - other * its_old
    if by_identity and any(minor != 0 for minor in minors):
        return False
    example = named.region.point(names=rule.parameters)
    if example is None or by_identity:
        return example is not None
    counts = (both(integer(x), nonnegative(x - 1)) for x in (N, K, N_J, N_I))
    state = both(*counts, nonnegative(N - K + 1 - N_J), nonnegative(N - K + 1 - N_I))
    # In every family, the k-th block was opened with a weight that depends on k alone.
    opened = either(negation(positive(K - 1)), positive(at(its_new, {"k": K - 1})))
    differ = both(state, opened, either(*map(nonzero, minors)))
    # A wrong guess is far quicker to refute at one value than over the range.
    return named.only(condition_at(differ, example)).excludes() and named.excludes(differ)


def _generic_weights(rule: FormulaRule) -> tuple[Value, ...]:
    state = GenericState()
    old = (rule.old_weight.at(state, size)[0] for size in (N_J, N_I))
    return *old, rule.new_weight.at(state)[0]
