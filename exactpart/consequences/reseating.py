"""The Gibbs sampler that takes one of n items at random, and reseats it by a rule.

A shape lists block sizes, largest first. The sampler goes down from a shape λ of n items to a
state c of the other n - 1, and then up to a child of c, with the weight w(c, λ') that the rule
gives to one seat. So it walks on a graph with two levels. In the long run it stays in a *closed
class*: a part of the graph that it cannot leave, and in which it gets from anywhere to anywhere.

Let p(λ) be the probability of one set partition of the shape λ. The weights are the *full
conditionals* of p if p(λ) = Q(c) w(c, λ) for every child λ of c, with some factor Q(c). Each step
λ, c, λ' then fixes the ratio p(λ')/p(λ) = w(c, λ')/w(c, λ). A *way* is a walk of such steps, and
there is a p exactly when any two ways between the same shapes multiply to the same ratio. That is
Kolmogorov's criterion for a reversible chain, and p is then the sampler's stationary law. With no
such p it still has one, which takes a linear system to find.

A `Value` is exact. A `lift` leaves values `exactly` as they are, or encloses them in balls.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeAlias

import networkx as nx
import numpy as np

from ..arithmetic.conditions import both, nonnegative, zero
from ..arithmetic.enclosures import within
from ..arithmetic.lifts import Lift, Mass, exactly, summed
from ..arithmetic.markov import by_censoring, by_solving
from ..arithmetic.values import ONE, ZERO, Symbolic, Undefined, Value, total
from ..caching import cached
from ..candidates.rules import Rule
from ..combinatorics import Composition, Shape, arrangements, children_of, class_size, grow, shapes
from ..combinatorics.history import History
from ..errors import InputError, RefutedError, UndecidedError
from ..laws.chains import probability_of
from ..laws.costs import Cost
from ..laws.request import Request
from ..verification.validity import Validity

Way: TypeAlias = Sequence[Shape]  # shapes of n items, with a state of n - 1 between each two


class Reseating:
    """The sampler for the rule and the n >= 2 of a request. An EPPF's weights are its p(c + j).

    w             the weight w(c, λ) of one seat, for each state c and each child λ
    graph         the one closed class; a step's `rate` counts its items, or weighs its seats
    shapes        those of n items in it, from the largest block down
    ways          a shortest walk from the last of these to each shape and state
    is_rational   whether every weight is an exact fraction, so that an exact law is the quickest
    """

    def __init__(self, request: Request) -> None:
        self.request = request
        self.rule = request.candidate
        n = request.n
        if isinstance(request.start, History):
            raise UndecidedError("The rule reads the order of arrival, which reseating loses.")
        request.admit(Cost(n, 35, "there are {} items"))  # which have 14,883 shapes
        self.w: dict[tuple[Shape, Shape], Value] = {}
        self.graph = graph = nx.DiGraph()
        for state in shapes(n - 1):
            weights = self._weights(state)
            if not request.by_shape:
                self._require_symmetry(state)
            for child, j, seats in children_of(state):
                self.w[state, child] = weights[j]
                graph.add_edge(child, state, rate=child[j] * child.count(child[j]))
                if weights[j] != 0:
                    graph.add_edge(state, child, rate=weights[j] * seats)

        # A state with no open seat is a dead end, and no class.
        classes = [x for x in nx.attracting_components(graph) if len(x) > 1]
        if not classes:
            Validity.of(self.rule).require_probabilities(n)  # which has the better explanation
            raise RefutedError(f"At n = {n} the Gibbs sampler comes to an item that has no seat.")
        if len(classes) > 1:
            raise InputError(
                f"At n = {n} the Gibbs sampler has no unique law: it has several closed classes, "
                f"and never moves between the shapes {max(classes[0])} and {max(classes[1])}."
            )
        graph.remove_nodes_from(graph.nodes - classes[0])
        self.shapes = [x for x in shapes(n) if x in graph]
        self.ways: dict[Shape, Way] = nx.shortest_path(graph, self.shapes[-1])
        self.is_rational = Symbolic not in map(type, self.w.values()) and not self.rule.tolerance

    def _weights(self, sizes: Composition) -> Sequence[Value]:
        """Give each seat's weight. Where the rule gives no probabilities, every seat is shut."""
        seats = range(len(sizes) + 1)
        with suppress(Undefined):
            if isinstance(self.rule, Rule):
                weights = self.rule.weights(sizes).values
            else:
                weights = [probability_of(self.rule, grow(sizes, j)) for j in seats]
            if both(*map(nonnegative, weights)) is not False:
                return weights
        return [ZERO] * len(seats)

    def _agree(self, x: Value, y: Value) -> bool:
        """Say whether two values are equal at all parameter values, or within floats' tolerance."""
        tolerance = self.rule.tolerance
        return x == y or (within(x, y, tolerance) if tolerance else zero(x - y) is True)

    def _require_symmetry(self, state: Shape) -> None:
        """Refuse a rule that is seen to read the order of the blocks.

        The sampler shows the rule its blocks largest first. Past 12 items the other orders are too
        many, and only the reverse is tried.
        """
        chances: dict[int, Value] = {}
        for sizes in arrangements(state) if sum(state) < 12 else (state, state[::-1]):
            weights = self._weights(sizes)
            whole = total(weights) or ONE
            for size, w in zip((*sizes, 0), weights):
                if not self._agree(p := w / whole, chances.setdefault(size, p)):
                    raise UndecidedError(
                        f"At the sizes {sizes} the rule reads the order of the blocks, so what a "
                        "Gibbs sampler draws depends on the order in which it keeps them."
                    )

    @cached
    def odds(self, *way: Shape) -> tuple[Value, Value]:
        """Give p(end) : p(start), by the steps of this way. Either side may be 0."""
        if len(way) == 1:
            return ONE, ONE
        *earlier, x, state, y = way
        above, below = self.odds(*earlier, x)
        return above * self.w[state, y], below * self.w[state, x]

    @cached_property
    def conflict(self) -> tuple[Way, Way] | None:
        """Two ways between the same shapes whose ratios disagree, or None if there are none.

        The shortest way to each shape is held against that through each of its states. This also
        finds a step that cannot be undone: past it the ratios are infinite, but not for ever.
        """
        for x in self.shapes:
            for state in self.graph[x]:
                ways = self.ways[x], [*self.ways[state], x]
                (a, b), (c, d) = (self.odds(*way) for way in ways)
                if not self._agree(a * d, b * c):
                    return ways
        return None

    def joint(self, shape: Shape) -> Value:
        """Give p(shape), up to a factor, if there is no conflict."""
        above, below = self.odds(*self.ways[shape]) if shape in self.ways else (ZERO, ONE)
        return above / below

    def stationary(self, lift: Lift) -> dict[Shape, Mass]:
        """Give the probability of each shape, in the long run."""
        if self.conflict:
            masses = self._solved(lift)
        else:
            masses = [lift(self.joint(x)) * class_size(x) for x in self.shapes]
        whole = summed(masses)
        return {x: mass / whole for x, mass in zip(self.shapes, masses)}

    def _solved(self, lift: Lift) -> list[Mass]:
        """Give the same up to a factor, as what flows into each shape from its states.

        The chain is watched only at the states of n - 1 items, which are fewer than the shapes.
        Its rates are the weights as they stand: dividing by their total only changes the clock.
        A step changes the number of blocks by 1 at most, so in that order the rates form a band.
        """
        graph = self.graph
        place = {c: i for i, c in enumerate(sorted(graph.nodes - self.shapes, key=len))}
        most = 1_300 if self.is_rational or lift is not exactly else 11  # n = 24; for formulas, 7
        self.request.admit(Cost(len(place), most, "it would solve {} equations"))
        rates = np.zeros((len(place), len(place)), object)
        for c, x, up in graph.edges(place, "rate"):
            for _, other, down in graph.edges(x, "rate"):
                rates[place[c], place[other]] = lift(up * down)
        visits = by_solving(rates) if lift is exactly and self.is_rational else by_censoring(rates)
        return [
            summed(visits[place[c]] * lift(up) for c, _, up in graph.in_edges(x, "rate"))
            for x in self.shapes
        ]
