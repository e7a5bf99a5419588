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
from .parameter_range import ALWAYS, Fault, ParameterRange, PathCondition


class Walk:
    """Evaluates a rule at reachable states, and raises `RefutedError` where it is improper."""

    def __init__(self, rule: Rule) -> None:
        self.rule, self.parameter_range = rule, ParameterRange(rule)

    def weights(self, sizes: Composition, path: PathCondition) -> Weights | None:
        """Give the weights, or None if no parameter value in range reaches the state after all."""
        weights, parameter_range = attempt(self.rule.weights, sizes), self.parameter_range
        parameter_range.refresh()
        if isinstance(weights, Undefined):
            self._refuse(parameter_range.require(sizes, path, False) or parameter_range.close())
            return None
        signs = [weights.defined_if, *map(nonnegative, weights.values), positive(weights.total)]
        needed = both(*map(parameter_range.settle, signs))
        if needed is not True:
            self._refuse(parameter_range.require(sizes, path, needed) or parameter_range.close())
        if self.rule.normalised:
            self._refuse(parameter_range.require_sum(sizes, path, weights.total))
        return None if needed is False else weights

    def onward(self, path: PathCondition, weight: Value) -> PathCondition | None:
        """Give the reach after a step of this weight, or None if the step is never taken."""
        step = self.parameter_range.settle(positive(weight))
        return None if step is False else self.parameter_range.further(path, step)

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
    path: PathCondition | None = ALWAYS
    for label in labels[1:]:
        weights = None if path is None else walk.weights(sizes, path)
        if path is None or weights is None:
            return [*steps, ZERO]
        steps.append(weights.values[label] / weights.total)
        sizes, path = grow(sizes, label), walk.onward(path, weights.values[label])
    return steps
