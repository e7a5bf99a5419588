"""Lemma 8 for a rule, one n at a time.

A state c is a composition: the sizes of its k blocks, in order of appearance. Its shape is the same
sizes in decreasing order, |c| is their sum, and c + j has one more item in block j, where j = k + 1
opens a block. The rule gives that seat the probability p_j(c): its weight over the total. A state
is reached if some path to it has positive probability. The lemma says that, if fewer items are
exchangeable, then n items are if and only if these hold at every state that is reached:

    probability   for |c| = n - 1: the weights are defined and non-negative, with a positive total;
    balance       for |c| = n - 2: p_i(c) p_j(c + i) = p_j(c) p_i(c + j), for i, j in 1..k + 1;
    symmetry      for |c| = n - 1: permuting the blocks permutes the probabilities.

Once n - 1 items are exchangeable, all paths to a shape are equally likely. So one path tells where
it is reached, and one composition stands for the rest. The exceptions are the compositions whose
weights are not plainly those of their shape, rearranged: only they can break symmetry.

Weights may hold parameters. A `PathCondition` says at which parameter values a state is reached, a
`Point` is one such value, and a `Fault` is a state and a point at which there are no probabilities.
"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from itertools import combinations
from typing import NamedTuple

from ...arithmetic.conditions import Condition, both
from ...arithmetic.substitution import Point, at, condition_at
from ...arithmetic.values import Symbolic, Undefined, Value
from ...candidates.rules import FormulaRule, Rule, Weights, WeightsAt
from ...certificates.counterexamples import (
    Counterexample,
    no_probability_vector,
    unbalanced,
    unequal_seatings,
)
from ...combinatorics import Composition, Shape, arrangements, children_of, grow, shape_of
from ...combinatorics.sizes import in_order
from ..balance import Route, Weight, balanced_in_floats, imbalance
from .enumeration import Enumeration, first_found
from .orbits import agree, by_size, rule_on_orbit
from .parameter_range import ALWAYS, Fault, PathCondition
from .workers import on_each_orbit, states_in

_MAX_REMEMBERED = 1 << 20  # equations of balance


class StateWeights(NamedTuple):
    """The weights at one composition, by position, or at a shape, by size with 0 for new."""

    weights: dict[int, Weight]
    total: Weight
    defined_if: Condition
    path: PathCondition


class Lemma8(Enumeration):
    """The enumeration of a rule. A level is the reached states with one number of items."""

    def __init__(self, rule: Rule, executor: Executor | None = None) -> None:
        super().__init__(rule, executor)
        self.rule = rule
        self.n = 1
        self._weights: dict[object, Weight] = {}  # one object for each value
        self._balanced: set[tuple[Route, Route]] = set()  # equations that are known to hold
        self._levels: dict[int, dict[Shape, StateWeights]] = {}
        self._exceptions: dict[Composition, StateWeights | None] = {}  # at the last level
        self._paths: dict[Shape, PathCondition] = {(1,): ALWAYS}

    def prepare(self) -> int:
        """Find the shapes of `self.n` items that may be reached, and record where each is.

        Each shape is made from one parent: itself, less an item of its last block. So a parent may
        open a block, or add to its last block if the sizes stay in decreasing order.
        """
        if self.n > 1:
            self._paths = {}
            for shape, state in self._levels[self.n - 1].items():
                moves = [(0, (*shape, 1))]
                if len(shape) == 1 or shape[-2] > shape[-1]:
                    moves.insert(0, (shape[-1], (*shape[:-1], shape[-1] + 1)))
                for size, child in moves:
                    if (step := state.weights[size].positive) is not False:
                        self._paths[child] = self.parameter_range.further(state.path, step)
        return states_in(self.rule, list(self._paths))

    def second_item(self) -> tuple[Value, Value]:
        weights = self._levels[1][(1,)].weights
        return weights[1].value, weights[0].value

    def examine(self) -> Counterexample | None:
        """Test the conditions for `self.n` + 1 items: probability, then balance, then symmetry.

        If symmetry holds, balance need only be tested for each shape and each two sizes. If it
        fails, a failure of balance is still the one to report, and every composition is tried.
        """
        shapes = list(self._paths)
        orbits = on_each_orbit(rule_on_orbit, self.rule, shapes, self.executor)
        self.parameter_range.refresh()
        level = self._levels[self.n] = {}
        self._exceptions = {}
        if self.n > 3 and isinstance(self.rule, FormulaRule):
            del self._levels[self.n - 2]  # a function is not called twice, so its values are kept
        states = []
        for shape, orbit in zip(shapes, orbits):
            state = self._state(orbit.own, shape, partial(by_size, shape))
            if state:
                level[shape] = state
            states.append((shape, state))
            for sizes, weights in orbit.others.items():
                self._exceptions[sizes] = self._state(weights, shape, lambda x: dict(enumerate(x)))
                states.append((sizes, self._exceptions[sizes]))
        fault = first_found(states, self._signs) or self.parameter_range.close()
        if self.rule.normalised and not fault:
            fault = first_found(states, self._sum)
        if fault:
            return no_probability_vector(self.rule, self._at(fault.point), fault.point, fault.state)
        asymmetry = first_found(self._exceptions, self._symmetry)
        parents = self._levels.get(self.n - 1, {})
        if asymmetry:
            compositions = (sizes for shape in parents for sizes in arrangements(shape))
            return first_found(compositions, self._balance_by_position) or asymmetry
        return first_found(parents, self._balance_by_size)

    def _state(
        self, weights: Weights | Undefined, shape: Shape, index: Callable[..., dict[int, Value]]
    ) -> StateWeights | None:
        """Key the weights by size or by position, as `index` does. Undefined weights give None."""
        if isinstance(weights, Undefined):
            return None
        indexed = {key: self._weight(w) for key, w in index(weights.values).items()}
        return StateWeights(
            indexed, self._weight(weights.total), weights.defined_if, self._paths[shape]
        )

    def _weight(self, value: Value) -> Weight:
        key = value if isinstance(value, Symbolic) else (value.p, value.q)  # quicker to hash
        weight = self._weights.get(key)
        if weight is None:
            weight = self._weights[key] = Weight(value, self.parameter_range.settle)
        return weight

    def _by_position(self, sizes: Composition) -> StateWeights | None:
        """Give the weights at any composition: its own if it is an exception, or its shape's."""
        if sizes in self._exceptions:
            return self._exceptions[sizes]
        state = self._levels[sum(sizes)].get(shape_of(sizes))
        if state is None:
            return None
        return state._replace(weights={j: state.weights[i] for j, i in enumerate((*sizes, 0))})

    def _at(self, point: Point) -> WeightsAt:
        """Give the rule at these parameter values, with no new call of a user's function."""
        if isinstance(self.rule, FormulaRule):
            return self.rule.at(point).weights

        def weights(sizes: Composition) -> Weights:
            state = self._by_position(sizes)
            if state is None or not condition_at(state.defined_if, point):
                raise Undefined
            values = [at(w.value, point) for w in state.weights.values()]
            return Weights(values, at(state.total.value, point))

        return weights

    # Probability

    def _signs(self, item: tuple[Composition, StateWeights | None]) -> Fault | None:
        """Require weights that are defined and >= 0, with a positive total, where it is reached."""
        sizes, state = item
        if state is None:
            return self.parameter_range.require(sizes, self._paths[shape_of(sizes)], False)
        signs = [w.nonnegative for w in state.weights.values()]
        if not any(w.positive is True for w in state.weights.values()):
            signs.append(state.total.positive)
        defined_if = state.defined_if is True or self.parameter_range.settle(state.defined_if)
        return self.parameter_range.require(sizes, state.path, both(defined_if, *signs))

    def _sum(self, item: tuple[Composition, StateWeights | None]) -> Fault | None:
        """Require a total of 1, of a rule whose weights are claimed to be probabilities."""
        sizes, state = item
        return (
            self.parameter_range.require_sum(sizes, state.path, state.total.value)
            if state
            else None
        )

    # Balance

    def _balance_by_size(self, shape: Shape) -> Counterexample | None:
        """Two blocks of one size balance by symmetry, so take one block of each size."""
        state = self._levels[self.n - 1][shape]
        level = self._levels[self.n]
        seats = [((*shape, 0)[j], j, level.get(child)) for child, j, _ in children_of(shape)]
        return self._balance(shape, state, seats)

    def _balance_by_position(self, sizes: Composition) -> Counterexample | None:
        state = self._by_position(sizes)
        if state is None:
            return None
        seats = [(i, i, self._by_position(grow(sizes, i))) for i in state.weights]
        return self._balance(sizes, state, seats)

    def _balance(
        self,
        sizes: Composition,
        state: StateWeights,
        seats: list[tuple[int, int, StateWeights | None]],
    ) -> Counterexample | None:
        """Test balance for each two seats at a state.

        Each seat is the key of its weight, its position, and the state that it leads to, or None if
        that is never reached. Many states share an equation, which is then tested once.
        """
        for (a, i, after_i), (b, j, after_j) in combinations(seats, 2):
            routes = (
                (state.weights[a], after_i and (after_i.weights[b], after_i.total)),
                (state.weights[b], after_j and (after_j.weights[a], after_j.total)),
            )
            if routes in self._balanced:
                continue
            if tolerance := self.rule.tolerance:
                failure: Condition = not balanced_in_floats(state.total, *routes, tolerance)
            else:
                failure = imbalance(*routes)
            if failure is False:
                if len(self._balanced) < _MAX_REMEMBERED:
                    self._balanced.add(routes)
            elif (point := self.parameter_range.point_where(failure, state.path)) is not None:
                return unbalanced(self._at(point), point, sizes, i, j)
        return None

    # Symmetry

    def _symmetry(self, sizes: Composition) -> Counterexample | None:
        """Compare each probability at an exception with that of the same size at the shape."""
        shape = shape_of(sizes)
        state = self._exceptions[sizes]
        usual = self._levels[self.n].get(shape)
        if state is None or usual is None:
            return None
        for j, size in enumerate((*sizes, 0)):
            # The two probabilities, each times both totals.
            here = state.weights[j].value * usual.total.value
            there = usual.weights[size].value * state.total.value
            point: Point | None
            if tolerance := self.rule.tolerance:
                scale = usual.total.value * state.total.value
                point = None if agree(here, there, tolerance, scale) else {}
            else:
                point = self.parameter_range.point_apart(here, there, state.path)
            if point is not None:
                i = shape.index(size) if size else len(shape)
                labels = (*in_order(shape), i), (*in_order(sizes), j)
                return unequal_seatings("symmetry", self._at(point), point, sizes, *labels)
        return None
