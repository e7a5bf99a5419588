"""Lemma 8's first condition alone: a rule that meets it has a law, exchangeable or not.

Without exchangeability, the paths to a state may differ in where they are open, so a state keeps
the reach of each.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..candidates.rules import Rule, Weights
from ..combinatorics import Composition, grow
from ..errors import LimitError
from .finite.parameter_range import ALWAYS, PathCondition
from .finite.walk import Walk
from .prover import has_probabilities

MAX_STATES = 5_000_000
MAX_DETOURS = 200_000


def require_probabilities(rule: Rule, n: int) -> None:
    """Raise `RefutedError` unless the rule gives a probability vector to each of n items."""
    if has_probabilities(rule, n):
        return
    walk, states = Walk(rule), 0
    level: dict[Composition, set[PathCondition]] = {(1,): {ALWAYS}}
    for _ in range(1, n):
        states += len(level)
        if states > MAX_STATES:
            raise LimitError(
                f"n={n} is past the limit: the rule has over {MAX_STATES:,} states to check."
            )
        children: dict[Composition, set[PathCondition]] = {}
        for sizes, paths in level.items():
            for child, path in _children(walk, sizes, paths):
                children.setdefault(child, set()).add(path)
        level = {sizes: _widest(paths) for sizes, paths in children.items()}


def _children(
    walk: Walk, sizes: Composition, paths: set[PathCondition]
) -> Iterator[tuple[Composition, PathCondition]]:
    symmetric = walk.rule.symmetric
    seats = [*map(sizes.index, set(sizes)), len(sizes)] if symmetric else range(len(sizes) + 1)
    for path in paths:
        if weights := walk.weights(sizes, path):
            for j in seats:
                if (onward := walk.onward(path, weights.values[j])) is not None:
                    yield grow(sizes, j), onward


def _widest(paths: set[PathCondition]) -> set[PathCondition]:
    return {r for r in paths if not any(s != r and s & r == s for s in paths)}


def weights_if_reached(rule: Rule, target: Composition, detours: bool) -> Weights | None:
    """Give the weights at a state, or None if no path of positive probability leads to it.

    The first path tried fills the blocks in order. If the rule is exchangeable, that settles it.
    """
    walk, seen = Walk(rule), set[tuple[Composition, PathCondition]]()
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
