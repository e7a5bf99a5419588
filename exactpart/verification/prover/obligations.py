"""Every way in which a formula could break Lemma 8, as a condition on one generic state.

The state has n items in k blocks. n_j and n_i are the sizes of two different blocks, and n_u and
j speak of any block. If no reachable state meets any of these conditions, the lemma holds for
every n. Symmetry needs no condition: the formulas do not use a block's position.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from ...arithmetic.conditions import Condition, both, negation, nonzero, positive, zero
from ...arithmetic.values import ONE, ZERO, Undefined, Value
from ...candidates.candidate import Candidate
from ...candidates.eppfs import FormulaEppf
from ...candidates.generic import N_I, N_J, N_U, BlockSymbols, GenericState, NoGenericForm
from ...candidates.rules import FormulaRule
from ...candidates.structure import structure_of
from ..balance import Route, Weight, imbalance
from .states import States


@dataclass(frozen=True)
class Obligation:
    kind: str  # "sign", "sum", "balance", or "form": the argument itself breaks down
    condition: Condition
    two_blocks: bool = False
    reachable_only: bool = True

    @property
    def lag(self) -> int:
        """How many items more than the state's it takes to show the flaw."""
        return 2 if self.kind == "balance" else 1


class Identity(NamedTuple):
    """The two sides of an equation of balance."""

    left: Value
    right: Value


class GenericRule:
    """A candidate's weights at the generic state and its children. Raises `NoGenericForm`."""

    def __init__(
        self,
        candidate: Candidate,
        given: Condition = True,
        exchangeable: bool = True,
        state: GenericState | None = None,
    ) -> None:
        self.form = structure_of(candidate).ratios
        rule = self.form.rule if self.form else structure_of(candidate).rewritten
        if not isinstance(rule, FormulaRule) or not rule.symmetric:
            raise NoGenericForm(_obstacle(candidate))
        self.rule, self.state = rule, state or GenericState(BlockSymbols(rule.region().condition))
        try:
            self.old, old_defined_if = rule.old_weight.at(self.state, N_J)
            self.new, new_defined_if = rule.new_weight.at(self.state)
        except Undefined:
            raise NoGenericForm from None
        self.defined_if = both(old_defined_if, new_defined_if)
        self.total = self._total(self.state)
        self.states = States(rule, self.state.symbols, given, exchangeable)
        self.states.support = self.form.support if self.form else True

    def _weight(self, state: GenericState, size: Value) -> Value:
        formula = self.rule.new_weight if size == 0 else self.rule.old_weight
        return formula.at(state, size)[0]

    def _total(self, state: GenericState) -> Value:
        return state.total_of(*self.rule.old_weight.at(state, N_U)) + self._weight(state, ZERO)

    @cached_property
    def sign_obligations(self) -> list[Obligation]:
        """The ways to leave the range of a free parameter."""
        # If no weight is negative, a total of 0 makes every weight 0.
        nothing = both(zero(self.old), zero(self.new), zero(self.total))
        ways = negation(self.defined_if), positive(-self.old), positive(-self.new), nothing
        obligations = [Obligation("sign", condition) for condition in ways]
        if self.form:
            obligations.append(
                Obligation("sign", negation(self.form.defined), reachable_only=False)
            )
        return obligations

    @cached_property
    def other_obligations(self) -> list[Obligation]:
        balance = [
            Obligation("balance", imbalance(*self._routes(other)), two_blocks=other != 0)
            for other in (ZERO, N_I)
        ]
        return [*self.form_obligations, *balance]

    @property
    def form_obligations(self) -> list[Obligation]:
        """The sum to 1, and what an EPPF's ratios took for granted."""
        obligations = []
        if self.form:
            obligations.append(
                Obligation("form", negation(self.form.regular), reachable_only=False)
            )
        if self.rule.normalised:
            obligations.append(Obligation("sum", nonzero(self.total - ONE)))
        return obligations

    def _routes(self, other: Value) -> list[Route]:
        routes: list[Route] = []
        for first, second in ((N_J, other), (other, N_J)):
            child = self.state.child(first)
            values = (
                self._weight(self.state, first),
                self._weight(child, second),
                self._total(child),
            )
            step, next_step, total = (Weight(x, self.states.settle) for x in values)
            routes.append((step, (next_step, total) if total.value != 0 else None))
        if any(after is None for _, after in routes):
            raise NoGenericForm
        return routes

    def identities(self) -> list[Identity]:
        """Give balance between an old block and a new one, then between two old ones."""
        return [
            Identity(
                *(
                    first.value / self.total * after[0].value / after[1].value
                    for first, after in self._routes(other)
                    if after
                )
            )
            for other in (ZERO, N_I)
        ]


def _obstacle(candidate: Candidate) -> Literal["function", "order", "ratios"]:
    if not isinstance(candidate, FormulaRule | FormulaEppf):
        return "function"
    return "ratios" if candidate.symmetric else "order"
