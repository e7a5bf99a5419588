"""Split a branch by the ways in which a value can be 0.

A `Branch` is a set of parameter values. A `Value` is a quotient of polynomials in atoms, and an
`Atom` is a parameter or a function of parameters, such as exp(r) or min(a, b). A value is 0 only
where a factor of its numerator is, and these are tried on each factor in turn:

1. take each case of a min, max, abs or if apart;
2. solve for one atom, if the factor has degree 1 or 2 in it or two terms, and invert its function;
3. take logarithms, or exponentials;
4. for a sum of exponentials in one parameter, find as many roots as Descartes' rule allows.

Each gives a `Split`: branches that together hold every real zero, or None if it cannot. A branch
may hold more than the zeros: the equation is then simply met again, in fewer parameters.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cmp_to_key
from itertools import pairwise
from typing import Any

from flint import fmpq

from ..arithmetic.conditions import Condition, nonnegative, nonzero, positive, zero
from ..arithmetic.enclosures import sign
from ..arithmetic.polynomials import coefficients_in, collect
from ..arithmetic.powers import exp, log, power
from ..arithmetic.regions import SIMPLE_VALUES
from ..arithmetic.rings import Atom
from ..arithmetic.substitution import at
from ..arithmetic.values import (
    ZERO,
    Symbolic,
    Undefined,
    Value,
    parameters_of,
    symbol,
    total,
    varying_functions,
)
from .branch import Branch, pieces, size

Split = list[Branch] | None

# Says which parameter to solve for first. It begins with 1 for a value of an unknown function, such
# as f(3), and with 0 for any other parameter. The rest breaks ties.
Rank = tuple[int, *tuple[object, ...]]

MAX_EQUATION = 1_500  # terms of a value that is factored
_MAX_ROOT = 80  # terms of a formula that is put for a parameter
_MAX_INVERSIONS = 12  # of functions, for one equation


def factors_of(values: Iterable[Value]) -> list[Symbolic]:
    """List the irreducible factors that can make one of these values 0."""
    found = (f for x in values if isinstance(x, Symbolic) for f, e in x.factors[1] if e > 0)
    return [f for f in dict.fromkeys(found) if f.parameters or sign(f) == 0]


def is_always_zero(x: Value) -> bool:
    """A constant factor may be 0 without looking so. Raise if that cannot be settled."""
    return bool(x == 0) or any(not factor.parameters for factor in factors_of([x]))


class Roots:
    """`rank` is highest for the parameter to solve for first. With `bold`, square roots may hold
    parameters. An atom of the kind exp or root stands for exp(u/order) or u^(1/order).

    >>> from .branch import Budget
    >>> x = power(fmpq(2), symbol("r")) - 8
    >>> [branch.values for branch in Roots(lambda name: (0, 0)).of([x], Branch(Budget()))]
    [{'r': 3}]
    """

    def __init__(self, rank: Callable[[str], Rank], bold: bool = False) -> None:
        self.rank = rank
        self.bold = bold
        self._inversions = 0

    def of(self, values: Iterable[Value], branch: Branch) -> Split:
        """Split by the ways in which at least one of the values is 0."""
        values = list(values)
        if any(size(x) > MAX_EQUATION for x in values):
            return None
        if any(map(is_always_zero, values)):
            return [branch]
        found = []
        for factor in factors_of(values):
            split = self.of_factor(factor, branch)
            if split is None:
                return None
            found += split
        return [child for child in found if child.condition is not False]

    def of_factor(self, factor: Symbolic, branch: Branch) -> Split:
        """Split by the ways in which one irreducible factor is 0."""
        if branch.region.simplify(zero(factor)) is False:
            return []
        branch.budget.spend(size(factor))
        for method in (self._by_cases, self._in_one_atom, self._by_logarithm, _by_descartes):
            with suppress(Undefined):
                if (split := method(factor, branch)) is not None:
                    return split
        return [] if branch.excludes(zero(factor)) else None

    def _by_cases(self, factor: Symbolic, branch: Branch) -> Split:
        """Each case of a min, max, abs or if is a branch, in which the atom is gone."""
        for atom in factor.atoms:
            tests = [test for test, _ in pieces(atom)]
            if tests and not any(map(branch.implies, tests)):
                return [branch.assuming(test) for test in tests]
        return None

    def _in_one_atom(self, factor: Symbolic, branch: Branch) -> Split:
        """Solve for an atom whose parameters are in no other."""
        alone = [
            atom
            for atom in factor.atoms
            if atom.parameters
            and all(x is atom or x.parameters.isdisjoint(atom.parameters) for x in factor.atoms)
        ]
        options = [(atom, coefficients_in(factor, atom.name)) for atom in alone]

        def merit(option: tuple[Atom, list[Value]]) -> tuple[Any, ...]:
            atom, c = option
            plain = branch.region.simplify(zero(c[-1])) is False
            group, *order = self.rank(min(atom.parameters))
            # Best is a low degree, then a bare parameter, then a leading coefficient that is never
            # 0. But of an unknown function, f(3) is always given in terms of f(2), and not back.
            return -len(c), atom.kind == "parameter", group, plain or group > 0, order

        for atom, c in sorted(options, key=merit, reverse=True):
            # The factor is Σ c[i] atom^i. Either the atom is a root, or the leading c is 0.
            if len(c) == 3 and self.bold and branch.implies(positive(c[2] ** 2)):
                radicand = c[1] ** 2 - 4 * c[0] * c[2]
                if branch.excludes(positive(radicand)):  # as in a² + b² = 0
                    return self.of([radicand], branch)
            roots = self._roots(c)
            if roots is None:
                continue
            splits = [
                self._equal(atom, root, branch.assuming(nonzero(c[-1]), real))
                for root, real in roots
            ]
            if branch.region.simplify(zero(c[-1])) is not False:
                splits.append(self.of([c[-1]], branch))
            if all(split is not None for split in splits):
                return [child for split in splits for child in split or ()]
        return None

    def _roots(self, c: list[Value]) -> list[tuple[Value, Condition]] | None:
        """Give the roots of Σ c_i x^i, each with the condition for it to be real."""
        degree = len(c) - 1
        if degree == 1:
            return [(-c[0] / c[1], True)]
        if parameters_of(*c) and not self.bold:
            return None
        if degree == 2:
            centre = -c[1] / (2 * c[2])
            radicand = c[1] ** 2 - 4 * c[0] * c[2]
            if (real := nonnegative(radicand)) is False:
                return []
            radius = power(radicand, fmpq(1, 2)) / (2 * c[2])
            return [(centre + radius, real), (centre - radius, real)]
        if any(x != 0 for x in c[1:-1]):
            return None
        x = -c[0] / c[-1]
        # The root s·y^(1/degree) is real if y >= 0, where y is x times s^degree.
        signs = [(1, x), (-1, -x if degree % 2 else x)]
        return [
            (power(y, fmpq(1, degree)) * s, real)
            for s, y in signs
            if (real := nonnegative(y)) is not False
        ]

    def _equal(self, atom: Atom, x: Value, branch: Branch) -> Split:
        """Split by the ways in which the atom is x."""
        if branch.condition is False:
            return []
        match atom.kind, atom.arguments:
            case "parameter", _:
                return [branch.assigning(atom.name, x)] if size(x) <= _MAX_ROOT else None
            case "exp", (u,):
                return self._given(positive(x), lambda: u / atom.order - log(x), branch)
            case "log", (u,):
                return self._given(True, lambda: u - exp(x), branch)
            case "root", (u,):
                return self._given(nonnegative(x), lambda: u - x**atom.order, branch)
            case "^", (base, _) if x == 0 and base != 0:
                return self.of([base], branch)
            case "^", (base, u) if branch.implies(positive(base)):
                return self._given(positive(x), lambda: u * log(base) - log(x), branch)
        return None

    def _given(self, condition: Condition, x: Callable[[], Value], branch: Branch) -> Split:
        """Go on with the equation that an inverse function gives. One may undo another."""
        self._inversions += 1
        if self._inversions > _MAX_INVERSIONS:
            return None
        return [] if condition is False else self.of([x()], branch.assuming(condition))

    def _by_logarithm(self, factor: Symbolic, branch: Branch) -> Split:
        """Take the logarithm of a e^u = b e^v, and the exponential of a sum of logarithms."""
        kinds = {atom.kind for atom in factor.atoms if atom.parameters}
        if kinds == {"exp"} and len(pair := collect(factor, factor.parameters)) == 2:
            (a, x), (b, y) = pair
            return self._given(positive(-a * b), lambda: log(-a / b) + log(x / y), branch)
        if kinds == {"log"}:
            simpler = exp(factor) - 1
            if not varying_functions(simpler):
                return self._given(True, lambda: simpler, branch)
        return None


def _by_descartes(factor: Symbolic, branch: Branch) -> Split:
    """Try simple roots of Σ p_i(r) exp(λ_i r), and see whether there is room for more.

    It has fewer real roots than Σ (deg p_i + 1). If each p_i is a constant, it has no more than
    they have changes of sign, in the order of the λ_i (Descartes' rule, as Laguerre extended it).
    """
    name, *others = factor.parameters
    r = symbol(name)
    exponentials = varying_functions(factor)
    if others or not exponentials:
        return None
    if any(x.kind != "exp" or parameters_of(x.arguments[0] / r) for x in exponentials):
        return None
    polynomials: dict[Value, Value] = {}  # each p_i, by its λ_i
    for c, x in collect(factor, {name}):
        rate = total(a.arguments[0] / r / a.order * _degree(x, a.name) for a in exponentials)
        polynomials[rate] = polynomials.get(rate, ZERO) + c * r ** _degree(x, name)
    rates = sorted(polynomials, key=cmp_to_key(_compare))
    in_order = [p for rate in rates if (p := polynomials[rate]) != 0]
    if parameters_of(*in_order):
        room = sum(_degree(p, name) + 1 for p in in_order) - 1
    else:
        room = sum(sign(p * q) < 0 for p, q in pairwise(in_order))
    roots = [x for x in SIMPLE_VALUES[:16] if at(factor, {name: x}) == 0]
    return [branch.assigning(name, x) for x in roots] if len(roots) == room else None


def _degree(x: Value, name: str) -> int:
    return len(coefficients_in(x, name)) - 1


def _compare(x: Value, y: Value) -> int:
    return sign(x - y)
