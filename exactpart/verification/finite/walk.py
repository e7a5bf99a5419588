"""Follow a rule from state to state, making sure at each that it gives probabilities."""

from __future__ import annotations

from collections.abc import Sequence

from ...arithmetic.conditions import both, nonnegative, positive
from ...arithmetic.values import ZERO, Undefined, Value
from ...candidates.rules import Rule, Weights
from ...combinatorics import Composition, grow
from ..counterexamples import no_probability_vector
from ..verdict import refutation
from .orbits import attempt
from .parameter_range import ALWAYS, Fault, Reach, Scope


class Walk:
    """Evaluates a rule at reachable states, and raises `RefutedError` where it is improper."""

    def __init__(self, rule: Rule) -> None:
        self.rule, self.scope = rule, Scope(rule)

    def weights(self, sizes: Composition, reach: Reach) -> Weights | None:
        """Give the weights, or None if no parameter value in range reaches the state after all."""
        weights, scope = attempt(self.rule.weights, sizes), self.scope
        scope.refresh()
        if isinstance(weights, Undefined):
            self._refuse(scope.require(sizes, reach, False) or scope.close())
            return None
        signs = [weights.needs, *map(nonnegative, weights.values), positive(weights.total)]
        needed = both(*map(scope.settle, signs))
        if needed is not True:
            self._refuse(scope.require(sizes, reach, needed) or scope.close())
        if self.rule.normalised:
            self._refuse(scope.require_sum(sizes, reach, weights.total))
        return None if needed is False else weights

    def onward(self, reach: Reach, weight: Value) -> Reach | None:
        """Give the reach after a step of this weight, or None if the step is never taken."""
        step = self.scope.settle(positive(weight))
        return None if step is False else self.scope.further(reach, step)

    def _refuse(self, fault: Fault | None) -> None:
        if fault:
            rule = self.rule
            found = no_probability_vector(
                rule.at(fault.point).weights,
                fault.point,
                fault.state,
                rule.normalised,
                rule.tolerance,
            )
            verdict = refutation(rule, found)
            raise verdict.as_error()


def checked_steps(rule: Rule, labels: Sequence[int]) -> list[Value]:
    """Give the probability of each item's seat, from the second on. Stop after a 0."""
    walk, steps = Walk(rule), list[Value]()
    sizes: Composition = (1,)
    reach: Reach | None = ALWAYS
    for label in labels[1:]:
        weights = None if reach is None else walk.weights(sizes, reach)
        if reach is None or weights is None:
            return [*steps, ZERO]
        steps.append(weights.values[label] / weights.total)
        sizes, reach = grow(sizes, label), walk.onward(reach, weights.values[label])
    return steps
