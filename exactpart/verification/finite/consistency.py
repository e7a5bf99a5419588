"""Is a function p an EPPF? The definitions are tested one n at a time.

A composition c lists the sizes of a partition's blocks in order of appearance, and p(c) is claimed
to be that partition's probability. The shape of c is the same sizes in decreasing order, and c + j
has one more item in block j, which may be new. For n items the conditions are, in this order:

    probability   p is defined and non-negative, and sums to 1 over the set partitions of n items;
    symmetry      p(c) depends only on the shape of c;
    consistency   p(c) = Σ_j p(c + j), for each c of n - 1 items.

p is kept once for each shape, and apart from that only at the exceptions: the compositions at which
it is not plainly the same as at their shape. Values may hold parameters, so a condition fails if it
does at some `Point` in range, which `ParameterRange` looks for. An EPPF that computes in floats is
compared within its `tolerance`.
"""

from __future__ import annotations

from concurrent.futures import Executor
from contextlib import suppress

from ...arithmetic.conditions import both
from ...arithmetic.enclosures import sign
from ...arithmetic.substitution import Point, at, condition_at
from ...arithmetic.values import ONE, ZERO, Undefined, Value, rational, total
from ...candidates.eppfs import Eppf, FormulaEppf
from ...certificates.counterexamples import (
    Cause,
    Counterexample,
    Negative,
    NoValue,
    Seating,
    WrongChildren,
    WrongTotal,
    improper_value,
    unequal,
)
from ...combinatorics import (
    Composition,
    SetPartition,
    Shape,
    children_of,
    class_size,
    composition_class_size,
    shape_of,
    shapes,
)
from ...combinatorics.sizes import in_order
from ...formulas.evaluation import Result
from ..direct.signs import is_plainly_nonnegative
from .enumeration import Enumeration, first_found
from .orbits import attempt, eppf_on_orbit
from .parameter_range import ALWAYS, Fault
from .workers import on_each_orbit, states_in


class Consistency(Enumeration):
    """The enumeration of an EPPF."""

    def __init__(self, eppf: Eppf, executor: Executor | None = None) -> None:
        super().__init__(eppf, executor)
        self.eppf = eppf
        self._level: dict[Shape, Value] = {}  # p at the shapes of the latest n
        self._parents = self._level  # and at those of one item fewer
        self._exceptions: dict[Composition, Value] = {}
        self._pair: tuple[Value, Value] = ZERO, ZERO  # p(2) and p(1, 1)

    def prepare(self) -> int:
        self._shapes = list(shapes(self.n + 1))
        return states_in(self.eppf, self._shapes)

    def second_item(self) -> tuple[Value, Value]:
        return self._pair

    def examine(self) -> Counterexample | None:
        self._parents = self._level
        found = self._examine_law() or first_found(self._parents, self._addition_rule)
        if self.n == 1 and not found:
            self._pair = self._level[(2,)], self._level[(1, 1)]
        return found

    def examine_alone(self, n: int) -> Counterexample | None:
        """Check that n items have an exchangeable law, whatever fewer items have."""
        self.n = n - 1
        if isinstance(attempt(self.eppf.value, (n,)), Undefined):
            self._shapes = [(n,)]  # this one settles it, and there may be millions more
        else:
            self.prepare()
        return self._examine_law()

    def _examine_law(self) -> Counterexample | None:
        """Evaluate p at the shapes of n + 1 items, and test probability and symmetry."""
        orbits = on_each_orbit(eppf_on_orbit, self.eppf, self._shapes, self.executor)
        self.parameter_range.refresh()
        own = {shape: orbit.own for shape, orbit in zip(self._shapes, orbits)}
        others = {sizes: x for orbit in orbits for sizes, x in orbit.others.items()}
        results = own | others
        if fault := first_found(results.items(), self._sign) or self.parameter_range.close():
            return self._no_probability(fault, results[fault.state])
        self._level, self._exceptions = (
            {sizes: x[0] for sizes, x in part.items() if not isinstance(x, Undefined)}
            for part in (own, others)
        )
        return self._sum() or first_found(self._exceptions, self._symmetry)

    def _sign(self, item: tuple[Composition, Result | Undefined]) -> Fault | None:
        """Require that p is defined and >= 0 at a composition. A result is p, and where it is
        defined.
        """
        sizes, result = item
        if isinstance(result, Undefined):
            return self.parameter_range.require(sizes, ALWAYS, False)
        value, defined_if = result
        if self.eppf.tolerance:
            value = value + self._negligible(sizes)
        settle = self.parameter_range.settle
        has_sign = settle(self.eppf.has_sign(value))
        if not isinstance(has_sign, bool) and is_plainly_nonnegative(self.eppf, sizes):
            has_sign = True  # multiplied out, a sum may be too long for the solver
        return self.parameter_range.require(sizes, ALWAYS, both(settle(defined_if), has_sign))

    def _negligible(self, sizes: Composition) -> Value:
        """With floats, a shape whose whole probability is within the tolerance of 0 has none."""
        return rational(self.eppf.tolerance or 0) / class_size(sizes)

    def _differ(self, x: Value, y: Value, sizes: Composition) -> Point | None:
        """Find parameter values at which two probabilities at these sizes differ, or give None."""
        if (
            x != y
            and self.eppf.tolerance
            and all(sign(self._negligible(sizes) - z) > 0 for z in (x, y))
        ):
            return None
        return self.parameter_range.point_apart(x, y)

    def _no_probability(self, fault: Fault, result: Result | Undefined) -> Counterexample:
        """Say whether p is undefined or negative at the fault."""
        sizes, point = fault
        if isinstance(self.eppf, FormulaEppf):
            return improper_value(self.eppf, point, sizes)
        cause: Cause = NoValue()  # a function is not called again
        if not isinstance(result, Undefined) and condition_at(result[1], point):
            with suppress(Undefined):  # a construction's value has the poles of its parts
                cause = Negative(at(result[0], point))
        return Counterexample(sum(sizes), "probability", point, sizes, cause=cause)

    def _sum(self) -> Counterexample | None:
        """Sum p over the set partitions: by shape, with a correction for each exception."""
        terms = [(class_size(shape), p) for shape, p in self._level.items()]
        for sizes, p in self._exceptions.items():
            usual = self._level[shape_of(sizes)]
            terms.append((composition_class_size(sizes), p - usual))
        mass = total(p * count for count, p in terms)
        point = self.parameter_range.point_apart(mass, ONE)
        if point is None:
            return None
        listed = [] if self._exceptions else [(count, at(p, point)) for count, p in terms]
        return Counterexample(
            self.n + 1, "probability", point, cause=WrongTotal(at(mass, point), listed)
        )

    def _symmetry(self, sizes: Composition) -> Counterexample | None:
        """Compare p at an exception with p at its shape."""
        shape = shape_of(sizes)
        values = self._level[shape], self._exceptions[sizes]
        point = self._differ(*values, sizes)
        if point is None:
            return None
        first, second = (
            Seating(SetPartition.from_labels(in_order(c)), (at(p, point),))
            for c, p in zip((shape, sizes), values)
        )
        return unequal("symmetry", point, sizes, first, second)

    def _addition_rule(self, shape: Shape) -> Counterexample | None:
        """Compare p at a shape with the sum over its children, of which m seats lead to each."""
        children = [(m, child, self._level[child]) for child, _, m in children_of(shape)]
        own = self._parents[shape]
        point = self._differ(own, total(p * m for m, _, p in children), shape)
        if point is None:
            return None
        cause = WrongChildren(at(own, point), [(m, c, at(p, point)) for m, c, p in children])
        return Counterexample(self.n + 1, "consistency", point, shape, cause=cause)
