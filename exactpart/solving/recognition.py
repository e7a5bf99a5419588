"""Name the known family that a model is, from its probabilities.

Each family guesses its parameters from the odds at the first two states. A guess stands if the two
rules' weights are proportional at a generic state.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from ..arithmetic.conditions import (
    Condition,
    both,
    either,
    integer,
    negation,
    nonnegative,
    nonzero,
    positive,
)
from ..arithmetic.functions import apply
from ..arithmetic.regions import Region
from ..arithmetic.substitution import Point, at, condition_at
from ..arithmetic.values import Undefined, Value
from ..candidates.candidate import Candidate
from ..candidates.generic import N_I, N_J, GenericState, K, N, NoGenericForm
from ..candidates.rules import FormulaRule
from ..candidates.structure import structure_of
from ..errors import LimitError, UndecidedError
from ..formulas.evaluation import condition_of
from .branch import Branch, Budget, OutOfWork
from .tidying import tidy

_NO_NAME = (NoGenericForm, Undefined, UndecidedError, LimitError, OutOfWork)


class Recognition(NamedTuple):
    """The model is this family with these parameters, at each value that meets `proviso`."""

    family: str
    parameters: Point
    proviso: Condition
    title: str  # as in "Pitman-Yor"


class Recognisable(Protocol):
    name: str
    title: str
    from_odds: Callable[[Value, Value, Region], Point | None]

    @property
    def rule(self) -> FormulaRule: ...


def recognise(candidate: Candidate, families: Callable[[], Iterable[Any]]) -> Recognition | None:
    """Find an exchangeable candidate among the families, of which the first that fits is named."""
    candidate = structure_of(candidate).simplest
    with suppress(*_NO_NAME):
        form = structure_of(candidate).ratios
        rule = form.rule if form else structure_of(candidate).rewritten
        if not isinstance(rule, FormulaRule) or not rule.symmetric:
            return None
        branch = Branch(Budget(), candidate.region().condition)
        first, second = map(branch.value, first_odds(rule))
        if first == 0:
            return None
        # An identity costs next to nothing, so the solver is asked only if none holds.
        for by_identity in (True, False):
            rules: Iterable[Recognisable] = (x for x in families() if hasattr(x, "from_odds"))
            for family in rules:
                with suppress(*_NO_NAME):
                    if (values := family.from_odds(first, second, branch.region)) is None:
                        continue
                    asked = condition_at(condition_of(family.rule.where), values)
                    named = branch.assuming(asked)
                    if asked is not False and _agree(rule, family.rule, values, named, by_identity):
                        return Recognition(
                            family.name, values, _proviso(asked, branch), family.title
                        )
    return None


def first_odds(rule: FormulaRule) -> list[Value]:
    """Give the odds of joining a lone block of 1, and of 2, rather than opening a second."""
    return [apply("/", *rule.weights((m,)).values)[0] for m in (1, 2)]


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
