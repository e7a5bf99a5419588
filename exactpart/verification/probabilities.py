"""Lemma 8's first condition alone: a rule that meets it has a law, exchangeable or not.

Without exchangeability, the paths to a state may differ in where they are open, so a state keeps
the reach of each.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..arithmetic.conditions import both, nonnegative, nonzero, positive
from ..arithmetic.enclosures import within
from ..arithmetic.values import ONE, ZERO, Undefined, Value
from ..candidates.rules import Rule, Weights
from ..combinatorics import Composition, grow
from ..errors import LimitError, RefutedError
from .check import refutation
from .counterexamples import no_probability_vector
from .prover import has_probabilities
from .scope import ALWAYS, Fault, Reach, Scope
from .survey import attempt

MAX_STATES = 5_000_000
MAX_DETOURS = 200_000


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
        if self.rule.normalised and weights.total != 1:
            if self.rule.tolerance:
                point = (
                    None if within(weights.total, ONE, self.rule.tolerance) else dict[str, Value]()
                )
            else:
                point = scope.point_where(nonzero(weights.total - 1), reach)
            self._refuse(None if point is None else Fault(sizes, point))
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
            raise RefutedError(verdict.summary(), verdict)


def require_probabilities(rule: Rule, n: int) -> None:
    """Raise `RefutedError` unless the rule gives a probability vector to each of n items."""
    if has_probabilities(rule, n):
        return
    walk, level, states = Walk(rule), {(1,): {ALWAYS}}, 0
    for _ in range(1, n):
        states += len(level)
        if states > MAX_STATES:
            raise LimitError(
                f"n={n} is past the limit: the rule has over {MAX_STATES:,} states to check."
            )
        children: dict[Composition, set[Reach]] = {}
        for sizes, reaches in level.items():
            for child, reach in _children(walk, sizes, reaches):
                children.setdefault(child, set()).add(reach)
        level = {sizes: _widest(reaches) for sizes, reaches in children.items()}


def _children(
    walk: Walk, sizes: Composition, reaches: set[Reach]
) -> Iterator[tuple[Composition, Reach]]:
    symmetric = walk.rule.symmetric
    seats = [*map(sizes.index, set(sizes)), len(sizes)] if symmetric else range(len(sizes) + 1)
    for reach in reaches:
        if weights := walk.weights(sizes, reach):
            for j in seats:
                if (onward := walk.onward(reach, weights.values[j])) is not None:
                    yield grow(sizes, j), onward


def _widest(reaches: set[Reach]) -> set[Reach]:
    return {r for r in reaches if not any(s != r and s & r == s for s in reaches)}


def checked_steps(rule: Rule, labels: Sequence[int]) -> list[Value]:
    """Give the probability of each item's seat, from the second on. Stop after a 0."""
    walk, steps = Walk(rule), []
    sizes: Composition = (1,)
    reach: Reach | None = ALWAYS
    for label in labels[1:]:
        weights = None if reach is None else walk.weights(sizes, reach)
        if reach is None or weights is None:
            return [*steps, ZERO]
        steps.append(weights.values[label] / weights.total)
        sizes, reach = grow(sizes, label), walk.onward(reach, weights.values[label])
    return steps


def weights_if_reached(rule: Rule, target: Composition, detours: bool) -> Weights | None:
    """Give the weights at a state, or None if no path of positive probability leads to it.

    The first path tried fills the blocks in order. If the rule is exchangeable, that settles it.
    """
    walk, seen = Walk(rule), set[tuple[Composition, Reach]]()
    waiting: list[tuple[Composition, Reach]] = [((1,), ALWAYS)]
    while waiting:
        sizes, reach = waiting.pop()
        weights = walk.weights(sizes, reach)
        if weights is None:
            continue
        if sizes == target:
            if not walk.scope.region.excludes(walk.scope.reached(reach)):
                return weights
            continue
        seats = [j for j, (size, goal) in enumerate(zip((*sizes, 0), target)) if size < goal]
        for j in reversed(seats if detours else seats[:1]):
            onward = walk.onward(reach, weights.values[j])
            if onward is not None and (step := (grow(sizes, j), onward)) not in seen:
                seen.add(step)
                waiting.append(step)
        if detours and len(seen) > MAX_DETOURS + sum(target) * len(target):
            raise LimitError(f"No path to {target} was found among {MAX_DETOURS:,} states.")
    return None
