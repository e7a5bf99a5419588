"""A branch of the search: some parameters are formulas in the rest, which meet a condition.

`solve` looks for the parameter values at which a model is exchangeable. It keeps sets of values,
such as {b = a/2, a > 0}, and splits them by one equation after another. A `Branch` is one such set.
It never changes: `assuming` and `assigning` give narrower ones.

A `Value` is a rational, or a quotient of polynomials in atoms, and an `Atom` is a parameter or a
function such as exp or min at some arguments. A `Condition` is True, False, or signs of values
joined by `both` and `either`. The questions here are one-sided. True means that it is proved, by
exact signs or by the solver z3, and False means only that it is not. So a value is never lost for
want of an answer. Work is counted in terms of polynomials, never in seconds, so the result is the
same on every machine.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from ..arithmetic.conditions import (
    Condition,
    both,
    conjuncts,
    failure,
    negation,
    nonnegative,
    positive,
    relations,
    zero,
)
from ..arithmetic.polynomials import replace_atoms
from ..arithmetic.regions import Region
from ..arithmetic.rings import Atom
from ..arithmetic.substitution import Point, at, condition_at
from ..arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Undefined,
    Value,
    atoms_of,
    generator,
    has_parameters,
    parameters_of,
    product,
    symbol,
)
from ..caching import cached
from ..combinatorics import Composition
from ..errors import LimitError, UndecidedError

WORK = 120_000  # in terms of polynomials, for the proper solutions and for each degenerate kind
_QUESTION = 100  # what a question to z3 counts for, beside its bulk
_SIMPLE_POINTS = 12  # that are tried before z3 is asked
MAX_BULK = 160  # z3 does not always keep to its own budget, so larger questions are not put


class OutOfWork(Exception):
    """The search has spent its budget."""


class Budget:
    """The work that is left, and the one solver that all branches share, with its answers."""

    def __init__(self, work: int = WORK) -> None:
        self.work = work
        self.left: float = work
        self.everywhere = Region()
        self.excluded: dict[frozenset[Condition], bool] = {}

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise OutOfWork


@dataclass(frozen=True)
class Branch:
    """The values at which each parameter in `values` is its formula, and `condition` holds.

    Neither the formulas nor the condition hold a parameter that has been assigned.

    >>> from ..arithmetic.conditions import positive
    >>> from ..arithmetic.values import symbol
    >>> a, b = symbol("a"), symbol("b")
    >>> Branch(Budget(), positive(a - b)).assigning("b", a / 2).condition
    (1/2*a) > 0
    """

    budget: Budget
    condition: Condition = True
    values: Point = field(default_factory=dict)
    degeneracy: str | None = None  # "one block for ever" or "only singletons", if it makes those
    states: tuple[Composition, ...] = ()  # those at which `check` has found fault
    rounds: int = 0  # how often it has
    guessed: bool = False  # the branch is a guess, inside one that could not be solved

    @cached_property
    def region(self) -> Region:
        return Region(self.condition, within=self.budget.everywhere)

    def assuming(self, *conditions: Condition) -> Branch:
        """Narrow the branch to the values that also meet these conditions."""
        return replace(self, condition=both(self.condition, *conditions))

    def only(self, *conditions: Condition) -> Branch:
        """Put these conditions in place of the branch's own."""
        return replace(self, condition=both(*conditions))

    def assigning(self, name: str, x: Value) -> Branch:
        """Narrow the branch to where a parameter equals x, and eliminate that parameter."""
        point = {name: x}
        self.budget.spend(size(x) * (1 + len(self.values) + len(conjuncts(self.condition))))
        try:
            values = {other: at(y, point) for other, y in self.values.items()}
        except Undefined:
            return self.only(False)
        return replace(self, condition=condition_at(self.condition, point), values=values | point)

    def excludes(self, *conditions: Condition) -> bool:
        """Say whether it is proved that no value in the branch meets all these conditions."""
        condition = self.region.simplify(both(*conditions))
        if condition is False or self.condition is False:
            return True
        whole = both(condition, self.condition)
        question = frozenset(conjuncts(whole))
        known = self.budget.excluded
        if question not in known:
            known[question] = not self._has_a_simple_point(whole) and self._solver_excludes(whole)
        return known[question]

    def _solver_excludes(self, condition: Condition) -> bool:
        work = bulk(condition)
        self.budget.spend(_QUESTION + (10 * work if work <= MAX_BULK else 0))
        return work <= MAX_BULK and self.budget.everywhere.excludes(condition)

    def _has_a_simple_point(self, condition: Condition) -> bool:
        """Most questions are answered by one of the first few points, sooner than by z3."""
        self.budget.spend(_SIMPLE_POINTS)
        points = self.region.simple_points(sorted(parameters_of(condition)))
        with suppress(UndecidedError, LimitError):
            return any(condition_at(condition, x) is True for x in islice(points, _SIMPLE_POINTS))
        return False

    def implies(self, condition: Condition) -> bool:
        """Say whether it is proved that the condition is defined and true throughout."""
        known = conjuncts(self.condition)
        rest = self.region.simplify(both(*(x for x in conjuncts(condition) if x not in known)))
        return rest if isinstance(rest, bool) else self.excludes(failure(rest))

    def sign(self, x: Value) -> int | None:
        """Give 1 or -1, if it is proved that x has that sign throughout."""
        return next((s for s in (1, -1) if self.implies(positive(x * s))), None)

    def value(self, x: Value) -> Value:
        """Give x in this branch, on the piece of each min, max, abs and if that it lies in."""
        x = at(x, self.values)
        self.budget.spend(size(x))
        if any(map(pieces, atoms_of(x))):
            return replace_atoms(x, self._piece)
        return x

    def condition_of(self, condition: Condition) -> Condition:
        """Write a condition in the parameters that are left."""
        return condition_at(condition, self.values)

    @cached
    def _piece(self, atom: Atom) -> Value:
        """Give the one case of the atom that holds throughout, or else the atom itself."""
        for test, piece in pieces(atom):
            if self.implies(test):
                return self.value(piece)
        return generator(atom)

    def contains(self, other: Branch) -> bool:
        """Say whether it is proved that every value in the other branch is in this one."""
        if self.degeneracy != other.degeneracy:
            return False
        try:
            for name, x in self.values.items():
                if at(x - symbol(name), other.values) != 0:
                    return False
        except Undefined:
            return False
        return other.implies(other.condition_of(self.condition))


def pieces(atom: Atom) -> list[tuple[Condition, Value]]:
    """Give the cases of an atom that is defined by cases."""
    match atom.kind, atom.arguments:
        case "if", (test, x, y):
            return [(test, x), (negation(test), y)]
        case "^", (base, x) if base == 0:
            return [(positive(x), ZERO), (zero(x), ONE)]
        case "abs", (x,):
            return [(nonnegative(x), x), (nonnegative(-x), -x)]
        case "root", (x,) if atom.order == 2 and (root := _square_root(x)) is not None:
            return [(nonnegative(root), root), (nonnegative(-root), -root)]
        case "max", (x, y):
            return [(nonnegative(x - y), x), (nonnegative(y - x), y)]
        case "min", (x, y):
            return [(nonnegative(y - x), x), (nonnegative(x - y), y)]
    return []


def _square_root(x: Value) -> Value | None:
    """Give a y with y² = x, if the factors of x show one."""
    if not has_parameters(x):
        return None
    content, factors = x.factors
    if content != 1 or any(e % 2 for _, e in factors):
        return None
    return product(factor ** (e // 2) for factor, e in factors)


def size(x: Value) -> int:
    """Count the terms of a value, with those inside its atoms."""
    if not isinstance(x, Symbolic):
        return 1
    inside = sum(size(y) for atom in x.atoms for y in atom.arguments)
    return len(x.numerator) + len(x.denominator) + 2 * inside


def bulk(condition: Condition) -> int:
    """Measure how hard a condition is: each factor's terms, by the square of its degree less 1."""
    factors = {f for part in relations(condition) for f, _ in part.value.factors[1]}
    return sum(len(f.numerator) * int(f.numerator.total_degree() - 1) ** 2 for f in factors)
