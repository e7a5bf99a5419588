"""What a state asks of the parameters: equations, and conditions on signs.

A state c is a list of block sizes, and c + j has one more item in block j, which may be new. A rule
gives that seat the weight w_j(c), and W(c) is the total. It is exchangeable if and only if, at each
state that it reaches, the weights give probabilities, these ignore the order of the blocks, and two
seats are as likely in one order as in the other (Lemma 8). These are owed only where the state is
reached, so each equation carries the weights along a path to its state: if one of them is 0,
nothing is owed.

For an EPPF p the demands are p(1) = 1, symmetry, p(c) = Σ_j p(c + j) and p >= 0, which are always
owed. Everything here is necessary for exchangeability, so imposing it loses no solution. A `Branch`
is the set of parameter values in hand, in which some parameters are formulas in the rest.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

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
from ..arithmetic.values import ONE, ZERO, Undefined, Value, total
from ..caching import cached
from ..candidates.eppfs import Eppf
from ..candidates.rules import FormulaRule, Weights
from ..combinatorics import Composition, compositions, grow, shape_of, shapes
from ..combinatorics.sizes import in_order
from ..verification.finite.walk import distinct_seats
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


@cached
def values_at(candidate: Formulas, sizes: Composition) -> Weights | None:
    """Give a rule's weights with every parameter a symbol, or None if they are undefined.

    An EPPF's value is given in the same form, as one weight that is also the total.
    """
    try:
        if isinstance(candidate, FormulaRule):
            return candidate.weights(sizes)
        p, defined_if = candidate.value(sizes)
        return Weights([p], p, defined_if)
    except Undefined:
        return None


def states_of(candidate: Formulas, n: int) -> Iterator[Composition]:
    """List the states of n items. If order plays no part, one of each shape will do."""
    return shapes(n) if candidate.symmetric else compositions(n)


class _InBranch:
    """A candidate's values within one branch. `n` is the number of items that are to be seated."""

    def __init__(self, candidate: Formulas, branch: Branch, n: float) -> None:
        self.candidate = candidate
        self.branch = branch
        self.n = n
        self._in_branch = cache(branch.value)

    @cached
    def at(self, sizes: Composition) -> Weights | None:
        """Give the values at a state, or None if they are undefined throughout the branch."""
        given = values_at(self.candidate, sizes)
        if given is None or (defined_if := self.branch.condition_of(given.defined_if)) is False:
            return None
        self.branch.budget.spend(1 + len(given.values) // 8)  # since most weights recur
        try:
            values = list(map(self._in_branch, given.values))
            return Weights(values, self._in_branch(given.total), defined_if)
        except Undefined:
            return None


class RuleConstraints(_InBranch):
    """The demands of Lemma 8. `Equation(ONE, path)` says that a state must not be reached."""

    def second_item(self) -> tuple[Value, Value] | None:
        """Give the weights with which the second item joins the first, and does not."""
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
        """List the equations at a state: the sum, symmetry, and balance between its children."""
        path = self.path(sizes)
        weights = self.at(sizes)
        if path is None or sum(sizes) >= self.n:
            return
        if weights is None or weights.total == 0:
            yield Equation(ONE, path)
            return
        if isinstance(self.candidate, FormulaRule) and self.candidate.normalised:
            yield Equation(weights.total - 1, path)
        yield from self._symmetry(sizes, weights, path)
        if sum(sizes) + 2 <= self.n:
            for i, j in combinations(distinct_seats(self.candidate, sizes), 2):
                yield from self._balance(sizes, weights, i, j, path)

    def _balance(
        self, sizes: Composition, weights: Weights, i: int, j: int, path: Path
    ) -> Iterator[Equation]:
        """Give w_i(c) w_j(c + i) W(c + j) = w_j(c) w_i(c + j) W(c + i), unless a step is shut."""
        routes: list[tuple[Value, Value]] = []
        for first, second in ((i, j), (j, i)):
            step = weights.values[first]
            after = self.at(grow(sizes, first))
            if step == 0:
                routes.append((ZERO, ONE))
            elif after is None or after.total == 0:
                yield Equation(ONE, (*path, step))
                return
            else:
                routes.append((step * after.values[second], after.total))
                path = (*path, step)
        (left, total_i), (right, total_j) = routes
        yield Equation(left * total_j - right * total_i, path)

    def _symmetry(self, sizes: Composition, weights: Weights, path: Path) -> Iterator[Equation]:
        """Ask that each seat have the probability of a block of its size at the sorted state."""
        if self.candidate.symmetric:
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
        """Say where the weights at a state give probabilities, or else the state is not reached."""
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
        """Give balance where w_i(c) = 0, so that the rule says nothing at c + i.

        One order of the seats i and j then has probability 0, so the other must too.
        """
        path = self.path(sizes)
        weights = self.at(sizes)
        conditions = list[Condition]()
        if path is None or weights is None or sum(sizes) + 2 > self.n:
            return True
        for pair in combinations(distinct_seats(self.candidate, sizes), 2):
            for i, j in (pair, pair[::-1]):
                if after := self.at(grow(sizes, j)):
                    taken = map(positive, (*path, weights.values[j], after.values[i]))
                    conditions.append(negation(both(zero(weights.values[i]), *taken)))
        return both(*conditions)


class EppfConstraints(_InBranch):
    """The demands on an EPPF, whose value at a state is that state's `total`."""

    def second_item(self) -> tuple[Value, Value] | None:
        """Give the probabilities with which the second item joins the first, and does not."""
        joins = self.at((2,))
        opens = self.at((1, 1))
        return joins and opens and (joins.total, opens.total)

    def _family(self, sizes: Composition) -> list[Composition]:
        """List a state and, if there is another item, its children."""
        children = [grow(sizes, j) for j in range(len(sizes) + 1) if sum(sizes) < self.n]
        family = [sizes, *children]
        return list(map(shape_of, family)) if self.candidate.symmetric else family

    def equations(self, sizes: Composition) -> Iterator[Equation]:
        """List p(1) = 1, the addition rule at a state, and symmetry at its children."""
        family = self._family(sizes)
        values = [x.total for x in map(self.at, family) if x]
        if len(values) < len(family):  # p is undefined at one of them
            yield Equation(ONE)
            return
        own, *below = values
        if sizes == (1,):
            yield Equation(own - 1)
        if below:
            yield Equation(own - total(below))
        for child, p in zip(family[1:], below):
            if not self.candidate.symmetric and (usual := self.at(shape_of(child))):
                yield Equation(p - usual.total)

    def signs(self, sizes: Composition) -> Condition:
        """Say where p is defined and >= 0, at a state and at its children."""
        family = map(self.at, self._family(sizes))
        return both(*(x is not None and both(x.defined_if, nonnegative(x.total)) for x in family))

    def shut_seats(self, sizes: Composition) -> Condition:
        """An EPPF's equations leave nothing out."""
        return True


Constraints = RuleConstraints | EppfConstraints
