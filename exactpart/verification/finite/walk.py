"""Follow a rule from state to state, making sure at each that it gives probabilities.

A state is a list of block sizes, and a rule gives a weight to each block and to a new one. It owes
probabilities, which is to say weights that are defined and >= 0 with a positive total, only at the
states that it reaches. Nothing here assumes that the rule is exchangeable.

With parameters, a state may be reached at some of their values only. A `PathCondition` is the set
of weights that must be positive for that, as the bits of an int, and `ALWAYS` is the empty set.
`ParameterRange.require` looks for a value in range at which a state is reached and a condition
fails there, and `close` makes sure that the free parameters have some value left.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...arithmetic.conditions import both, nonnegative, positive
from ...arithmetic.values import ZERO, Undefined, Value
from ...candidates.candidate import Candidate
from ...candidates.rules import Rule, Weights
from ...certificates.counterexamples import no_probability_vector
from ...combinatorics import Composition, grow, in_order
from ...combinatorics.history import History
from ...errors import LimitError
from ..verdict import refutation
from .orbits import attempt
from .parameter_range import ALWAYS, Fault, ParameterRange, PathCondition

MAX_STATES = 5_000_000  # in a walk to every state
MAX_DETOURS = 200_000  # states that are tried, in a search for a path to one


class Walk:
    """Evaluates a rule at reachable states, and raises `RefutedError` where it is improper."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.parameter_range = ParameterRange(rule)

    def weights(self, sizes: Composition, path: PathCondition) -> Weights | None:
        """Give the weights, or None if no parameter value in range reaches the state after all."""
        parameter_range = self.parameter_range
        weights = attempt(self.rule.weights, sizes)
        parameter_range.refresh()
        if isinstance(weights, Undefined):
            self._refuse(parameter_range.require(sizes, path, False) or parameter_range.close())
            return None
        signs = weights.defined_if, *map(nonnegative, weights.values), positive(weights.total)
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
        """Raise with the counterexample, if there is a fault."""
        if fault:
            rule = self.rule
            (state, point) = fault
            found = no_probability_vector(rule, rule.at(point).weights, point, state)
            raise refutation(rule, found).as_error()


def checked_steps(rule: Rule, labels: Sequence[int]) -> list[Value]:
    """Give the probability of each item's seat, from the second on. Stop after a 0."""
    walk = Walk(rule)
    steps = list[Value]()
    sizes = rule.state((1,))
    path: PathCondition | None = ALWAYS
    for label in labels[1:]:
        weights = None if path is None else walk.weights(sizes, path)
        if path is None or weights is None:
            return [*steps, ZERO]
        steps.append(weights.values[label] / weights.total)
        sizes = grow(sizes, label)
        path = walk.onward(path, weights.values[label])
    return steps


def walk_everywhere(rule: Rule, n: int, start: Composition = (1,)) -> None:
    """Raise `RefutedError` unless the rule gives a probability vector to each of n items.

    Without exchangeability the paths to a state may be open at different parameter values, so a
    state keeps the condition of each.
    """
    walk = Walk(rule)
    states = 0
    if rule.reads_history:
        start = start if isinstance(start, History) else History(in_order(start))
        start.require_few_continuations(n)
    level: dict[Composition, set[PathCondition]] = {start: {ALWAYS}}
    for _ in range(sum(start), n):
        states += len(level)
        if states > MAX_STATES:
            raise LimitError(
                f"n={n} is past the limit: the rule has over {MAX_STATES:,} states to check."
            )
        children: dict[Composition, set[PathCondition]] = {}
        for sizes, paths in level.items():
            for path in paths:
                if weights := walk.weights(sizes, path):
                    for j in distinct_seats(rule, sizes):
                        if (onward := walk.onward(path, weights.values[j])) is not None:
                            children.setdefault(grow(sizes, j), set()).add(onward)
        level = {sizes: _widest(paths) for sizes, paths in children.items()}


def distinct_seats(candidate: Candidate, sizes: Composition) -> Sequence[int]:
    """List the next item's seats, from 0. If order plays no part, one block of each size does."""
    if candidate.symmetric:
        return [*map(sizes.index, dict.fromkeys(sizes)), len(sizes)]
    return range(len(sizes) + 1)


def _widest(paths: set[PathCondition]) -> set[PathCondition]:
    """Drop each path that asks for all that another does and more: it reaches no new value."""
    return {r for r in paths if not any(s != r and s & r == s for s in paths)}


def weights_if_reached(rule: Rule, target: Composition, detours: bool) -> Weights | None:
    """Give the weights at a state, or None if no path of positive probability leads to it.

    The first path tried fills the blocks in order. If the rule is exchangeable, that settles it.
    With `detours`, the search goes on, depth first, through every state that fits inside the
    target.
    """
    walk = Walk(rule)
    seen = set[tuple[Composition, PathCondition]]()
    waiting: list[tuple[Composition, PathCondition]] = [((1,), ALWAYS)]
    while waiting:
        sizes, path = waiting.pop()
        weights = walk.weights(sizes, path)
        if weights is None:
            continue
        if sizes == target:
            if not walk.parameter_range.region.excludes(walk.parameter_range.reached(path)):
                return weights
            continue
        seats = [j for j, (size, goal) in enumerate(zip((*sizes, 0), target)) if size < goal]
        for j in reversed(seats if detours else seats[:1]):
            onward = walk.onward(path, weights.values[j])
            if onward is not None and (step := (grow(sizes, j), onward)) not in seen:
                seen.add(step)
                waiting.append(step)
        if detours and len(seen) > MAX_DETOURS + sum(target) * len(target):
            raise LimitError(f"No path to {target} was found among {MAX_DETOURS:,} states.")
    return None
