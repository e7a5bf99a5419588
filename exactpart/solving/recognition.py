"""Name the known family that a model is, from its probabilities and never from its spelling.

Each family, such as Pitman-Yor's, is a seating rule with parameters. It guesses its parameters from
two numbers: the odds that the next item joins a lone block of 1 item, and of 2, rather than opening
another. A guess stands only if the two rules' weights are proved to be proportional at a generic
state: n items in k blocks, two of which have the sizes n_j and n_i, all as symbols. Rules with
proportional weights have the same law.

The model may have parameters of its own, and a `Branch` is their range. Whatever cannot be settled
only means that no name is given.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple, Protocol, runtime_checkable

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
from ..verification.prover.obligations import symmetric_rule
from ..verification.prover.proportion import generic_weights, minors
from .branch import Branch, Budget, OutOfWork
from .tidying import tidy

_NO_NAME = (NoGenericForm, Undefined, UndecidedError, LimitError, OutOfWork)


class Recognition(NamedTuple):
    """The model is this family with these parameters, at each value that meets `proviso`."""

    family: str
    parameters: Point
    proviso: Condition
    title: str  # as in "Pitman-Yor"


@runtime_checkable
class Recognisable(Protocol):
    """A family that can guess its parameters from the two odds, or give None."""

    name: str
    title: str
    from_odds: Callable[[Value, Value, Region], Point | None]

    @property
    def rule(self) -> FormulaRule: ...


def recognise(candidate: Candidate, families: Callable[[], Iterable[object]]) -> Recognition | None:
    """Find an exchangeable candidate among the families, of which the first that fits is named."""
    candidate = structure_of(candidate).simplest
    with suppress(*_NO_NAME):
        rule = symmetric_rule(candidate)
        branch = Branch(Budget(), candidate.region().condition)
        first, second = map(branch.value, first_odds(rule))
        if first == 0:
            return None
        # An identity costs next to nothing, so the solver is asked only if none holds.
        for by_identity in (True, False):
            for family in (x for x in families() if isinstance(x, Recognisable)):
                with suppress(*_NO_NAME):
                    if (values := family.from_odds(first, second, branch.region)) is None:
                        continue
                    asked = condition_at(condition_of(family.rule.where), values)
                    named = branch.assuming(asked)
                    if asked is not False and _agree(rule, family.rule, values, named, by_identity):
                        # What the family's range asks beyond the model's own.
                        proviso = branch.implies(asked) or tidy(
                            branch.only(asked), branch.condition
                        )
                        return Recognition(family.name, values, proviso, family.title)
    return None


def first_odds(rule: FormulaRule) -> list[Value]:
    """Give the odds of joining a lone block of 1, and of 2, rather than opening a second."""
    return [apply("/", *rule.weights((m,)).values)[0] for m in (1, 2)]


def _agree(
    rule: FormulaRule, family: FormulaRule, values: Point, named: Branch, by_identity: bool
) -> bool:
    """Say whether the range has values, and the weights are proportional at the states reached."""
    theirs = [at(x, values) for x in generic_weights(family, GenericState())]
    gaps = minors(generic_weights(rule, GenericState()), theirs)
    if by_identity and any(gap != 0 for gap in gaps):
        return False
    example = named.region.point(names=rule.parameters)
    if example is None or by_identity:
        return example is not None
    counts = (both(integer(x), nonnegative(x - 1)) for x in (N, K, N_J, N_I))
    state = both(*counts, nonnegative(N - K + 1 - N_J), nonnegative(N - K + 1 - N_I))
    # In every family, the k-th block was opened with a weight that depends on k alone.
    opened = either(negation(positive(K - 1)), positive(at(theirs[-1], {"k": K - 1})))
    differ = both(state, opened, either(*map(nonzero, gaps)))
    # A wrong guess is far quicker to refute at one value than over the range.
    return named.only(condition_at(differ, example)).excludes() and named.excludes(differ)
