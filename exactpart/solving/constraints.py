"""What a state asks of the parameters: equations, and conditions on signs.

For a rule these are the three parts of Lemma 8. They are owed only where the state is reached, so
each equation carries the weights along a path to its state: if one of them is 0, nothing is owed.
For an EPPF they are p(1) = 1, symmetry, the addition rule and p >= 0, which are always owed.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from ..arithmetic.conditions import (
    Condition,
    both,
    either,
    implies,
    negation,
    nonnegative,
    positive,
    zero,
)
from ..arithmetic.substitution import condition_at
from ..arithmetic.values import ONE, ZERO, Undefined, Value, total
from ..candidates.eppfs import Eppf
from ..candidates.rules import FormulaRule, Weights
from ..combinatorics import Composition, compositions, grow, shape_of, shapes
from ..combinatorics.sizes import in_order
from .branch import Branch

Formulas = FormulaRule | Eppf
Path = tuple[Value, ...]


class Equation(NamedTuple):
    """`residual` is 0, or else one of `unless` is."""

    residual: Value
    unless: Path = ()

    @property
    def condition(self) -> Condition:
        return either(zero(self.residual), *map(zero, self.unless))


class SymbolicValues:
    """A candidate's values at each state, with every parameter a symbol. An EPPF's has one."""

    def __init__(self, candidate: Formulas) -> None:
        self.candidate = candidate
        self._known: dict[Composition, Weights | None] = {}

    def states(self, n: int) -> Iterator[Composition]:
        return shapes(n) if self.candidate.symmetric else compositions(n)

    def canonical(self, sizes: Composition) -> Composition:
        return shape_of(sizes) if self.candidate.symmetric else sizes

    def at(self, sizes: Composition) -> Weights | None:
        """Give None where a formula is undefined."""
        if sizes not in self._known:
            try:
                if isinstance(self.candidate, FormulaRule):
                    self._known[sizes] = self.candidate.weights(sizes)
                else:
                    p, defined_if = self.candidate.value(sizes)
                    self._known[sizes] = Weights([p], p, defined_if)
            except Undefined:
                self._known[sizes] = None
        return self._known[sizes]


class Constraints(ABC):
    """The demands within one branch. `n` is the number of items that are to be seated."""

    def __init__(self, table: SymbolicValues, branch: Branch, n: float) -> None:
        self.table = table
        self.branch = branch
        self.n = n
        self._known: dict[Composition, Weights | None] = {}
        self._values: dict[Value, Value] = {}

    def at(self, sizes: Composition) -> Weights | None:
        if sizes not in self._known:
            self._known[sizes] = self._in_branch(self.table.at(sizes))
        return self._known[sizes]

    def _in_branch(self, given: Weights | None) -> Weights | None:
        if (
            given is None
            or (defined_if := condition_at(given.defined_if, self.branch.values)) is False
        ):
            return None
        self.branch.budget.spend(1 + len(given.values) // 8)
        try:
            return Weights(
                list(map(self._value, given.values)), self._value(given.total), defined_if
            )
        except Undefined:
            return None

    def _value(self, x: Value) -> Value:
        if x not in self._values:
            self._values[x] = self.branch.value(x)
        return self._values[x]

    @abstractmethod
    def second_item(self) -> tuple[Value, Value] | None:
        """Give the weights with which the second item joins the first, and does not."""

    @abstractmethod
    def equations(self, sizes: Composition) -> Iterator[Equation]:
        """List the equations at a state and between its children."""

    @abstractmethod
    def signs(self, sizes: Composition) -> Condition:
        """Say where the values at a state are defined and non-negative, as far as they must be."""

    def shut_seats(self, sizes: Composition) -> Condition:
        """Give what the equations at a state leave out."""
        return True


class RuleConstraints(Constraints):
    def second_item(self) -> tuple[Value, Value] | None:
        weights = self.at((1,))
        return weights and (weights.values[0], weights.values[1])

    def path(self, sizes: Composition) -> Path | None:
        """Give the weights that may be 0 on the way to a state, or None if one surely is."""
        state: Composition = (1,)
        steps: dict[Value, None] = {}
        for j in in_order(sizes)[1:]:
            weights = self.at(state)
            if weights is None:
                return None
            step = self.branch.region.simplify(positive(weights.values[j]))
            if step is False:
                return None
            if step is not True:
                steps[weights.values[j]] = None
            state = grow(state, j)
        return tuple(steps)

    def equations(self, sizes: Composition) -> Iterator[Equation]:
        path = self.path(sizes)
        weights = self.at(sizes)
        if path is None or sum(sizes) >= self.n:
            return
        if weights is None or weights.total == 0:
            yield Equation(ONE, path)
            return
        if getattr(self.table.candidate, "normalised", False):
            yield Equation(weights.total - 1, path)
        yield from self._symmetry(sizes, weights, path)
        if sum(sizes) + 2 <= self.n:
            for i, j in combinations(self._seats(sizes), 2):
                yield from self._balance(sizes, weights, i, j, path)

    def _seats(self, sizes: Composition) -> list[int]:
        """Under a symmetric rule, one block of each size will do."""
        if self.table.candidate.symmetric:
            return [*map(sizes.index, dict.fromkeys(sizes)), len(sizes)]
        return list(range(len(sizes) + 1))

    def _balance(
        self, sizes: Composition, weights: Weights, i: int, j: int, path: Path
    ) -> Iterator[Equation]:
        """w_i(c) w_j(c + i) W(c + j) = w_j(c) w_i(c + j) W(c + i)"""
        routes = []
        for first, second in ((i, j), (j, i)):
            step = weights.values[first]
            after = self.at(grow(sizes, first))
            if step == 0:
                routes.append((ZERO, ONE))
            elif after is None or after.total == 0:
                yield Equation(ONE, (*path, step))
                return
            else:
                # Once block i has opened, "a new block" is one place further on.
                later = after.values[-1 if second == len(sizes) else second]
                routes.append((step * later, after.total))
                path = (*path, step)
        (left, total_i), (right, total_j) = routes
        yield Equation(left * total_j - right * total_i, path)

    def _symmetry(self, sizes: Composition, weights: Weights, path: Path) -> Iterator[Equation]:
        if self.table.candidate.symmetric:
            return
        shape = shape_of(sizes)
        other_path = self.path(shape)
        other = self.at(shape)
        if other_path is not None and other is not None:
            for j, size in enumerate((*sizes, 0)):
                there = other.values[shape.index(size) if size else -1]
                residual = weights.values[j] * other.total - there * weights.total
                yield Equation(residual, (*path, *other_path))

    def signs(self, sizes: Composition) -> Condition:
        path = self.path(sizes)
        weights = self.at(sizes)
        if path is None or sum(sizes) >= self.n:
            return True
        reached = both(*map(positive, path))
        if weights is None:
            return negation(reached)
        proper = both(
            weights.defined_if, *map(nonnegative, weights.values), positive(weights.total)
        )
        return implies(reached, proper)

    def shut_seats(self, sizes: Composition) -> Condition:
        """Balance where a weight is 0, so that the rule says nothing at one of the children."""
        path = self.path(sizes)
        weights = self.at(sizes)
        conditions = list[Condition]()
        if path is None or weights is None or sum(sizes) + 2 > self.n:
            return True
        for pair in combinations(self._seats(sizes), 2):
            for i, j in (pair, pair[::-1]):
                if after := self.at(grow(sizes, j)):
                    later = after.values[-1 if i == len(sizes) else i]
                    taken = map(positive, (*path, weights.values[j], later))
                    conditions.append(negation(both(zero(weights.values[i]), *taken)))
        return both(*conditions)


class EppfConstraints(Constraints):
    def second_item(self) -> tuple[Value, Value] | None:
        joins = self.at((2,))
        opens = self.at((1, 1))
        return joins and opens and (joins.total, opens.total)

    def _family(self, sizes: Composition) -> list[Any]:
        """Give the values at a state and, if there is another item, at its children."""
        children = [grow(sizes, j) for j in range(len(sizes) + 1) if sum(sizes) < self.n]
        return [self.at(self.table.canonical(state)) for state in (sizes, *children)]

    def equations(self, sizes: Composition) -> Iterator[Equation]:
        own, *children = family = self._family(sizes)
        if any(x is None for x in family):
            yield Equation(ONE)
            return
        if sizes == (1,):
            yield Equation(own.total - 1)
        if children:
            yield Equation(own.total - total(child.total for child in children))
        if not self.table.candidate.symmetric:
            for j in range(len(children)):
                child = grow(sizes, j)
                if sorted_child := self.at(shape_of(child)):
                    yield Equation(children[j].total - sorted_child.total)

    def signs(self, sizes: Composition) -> Condition:
        family = self._family(sizes)
        return both(*(x is not None and both(x.defined_if, nonnegative(x.total)) for x in family))


def constraints_in(table: SymbolicValues, branch: Branch, n: float) -> Constraints:
    kind = RuleConstraints if isinstance(table.candidate, FormulaRule) else EppfConstraints
    return kind(table, branch, n)
