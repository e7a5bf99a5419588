"""Every way in which a formula could break Lemma 8, as a condition on one generic state.

The lemma says that a rule is exchangeable if, at each state c that it reaches, its weights give
probabilities p_j(c), these ignore the order of the blocks, and they balance: p_i(c) p_j(c + i) =
p_j(c) p_i(c + j). Here c + j is c with one more item in block j, which may be new.

The generic state has n items in k blocks, all as symbols. n_j and n_i are the sizes of two
different blocks, and n_u is that of any block. A seat is named by its block's size, with 0 for a
new block. An `Obligation` is a condition on these symbols under which the lemma fails. If no
reachable state meets any of them, the lemma holds for every n. Symmetry needs no condition: the
formulas do not use a block's position.

An EPPF in product form is treated as the rule whose probabilities are its ratios p(c + j)/p(c). Its
`form` says where it is `defined`, where it is `regular`, so that it truly follows those ratios, and
where its `support` may lie.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from ...arithmetic.conditions import Condition, both, negation, nonzero, positive, zero
from ...arithmetic.values import ZERO, Undefined, Value
from ...candidates.candidate import Candidate
from ...candidates.eppfs import FormulaEppf
from ...candidates.generic import N_I, N_J, N_U, BlockSymbols, GenericState, NoGenericForm
from ...candidates.rules import FormulaRule
from ...candidates.structure import structure_of
from ..balance import Route, Weight, imbalance
from .states import Obligation, States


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
        self.rule = rule = symmetric_rule(candidate)
        self.state = state or GenericState(BlockSymbols(rule.region().condition))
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
        """All but the signs. Block j must balance with a new block, and with another old one."""
        balance = [
            Obligation("balance", imbalance(*self._routes(other)), two_blocks=other != 0)
            for other in (ZERO, N_I)
        ]
        return [*self.form_obligations, *balance]

    @property
    def irregularities(self) -> list[Obligation]:
        """The ways for an EPPF not to follow its ratios. A rule has none."""
        if not self.form:
            return []
        return [Obligation("form", negation(self.form.regular), reachable_only=False)]

    @property
    def form_obligations(self) -> list[Obligation]:
        """Those, and a total other than 1 where the weights are claimed to be probabilities."""
        if not self.rule.normalised:
            return self.irregularities
        return [*self.irregularities, Obligation("sum", nonzero(self.total - 1))]

    def _steps(self, other: Value) -> Iterator[tuple[Value, Value, Value]]:
        """For block j and another seat, in each order: w_first(c), w_second(c + first), its W."""
        for first, second in ((N_J, other), (other, N_J)):
            child = self.state.child(first)
            yield self._weight(self.state, first), self._weight(child, second), self._total(child)

    def _routes(self, other: Value) -> Iterator[Route]:
        for values in self._steps(other):
            step, next_step, total = (Weight(x, self.states.settle) for x in values)
            if total.value == 0:
                raise NoGenericForm
            yield step, (next_step, total)

    def sides(self, other: Value) -> list[Value]:
        """Give the two sides of balance between block j and a seat of the size `other`."""
        return [step / self.total * later / total for step, later, total in self._steps(other)]


def symmetric_rule(candidate: Candidate) -> FormulaRule:
    """Give the rule in formulas that a candidate or its ratios are, or raise with the obstacle."""
    structure = structure_of(candidate)
    rule = structure.ratios.rule if structure.ratios else structure.rewritten
    if isinstance(rule, FormulaRule) and rule.symmetric:
        return rule
    if not isinstance(candidate, FormulaRule | FormulaEppf):
        raise NoGenericForm("function")
    raise NoGenericForm("ratios" if candidate.symmetric else "order")
