"""Split a branch by the ways in which a value can be 0.

Each function gives branches that together hold every real zero, or None if it cannot. A branch
may hold more than the zeros: the equation is then simply met again, in fewer parameters.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from functools import cmp_to_key
from itertools import pairwise
from typing import Any

from flint import fmpq

from ..arithmetic.conditions import Condition, nonnegative, nonzero, positive, zero
from ..arithmetic.enclosures import sign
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
    quotient,
    symbol,
    total,
)
from .branch import Branch, pieces, size

Split = list[Branch] | None

_MAX_ROOT = 80  # in terms
MAX_EQUATION = 1_500  # in terms
_MAX_INVERSIONS = 12


def factors_of(values: Iterable[Value]) -> list[Symbolic]:
    """List the irreducible factors that can make one of these values 0."""
    found = (f for x in values if isinstance(x, Symbolic) for f, e in x.factors[1] if e > 0)
    return [f for f in dict.fromkeys(found) if f.parameters or sign(f) == 0]


def is_always_zero(x: Value) -> bool:
    """A constant factor may be 0 without looking so. Raise if that cannot be settled."""
    return bool(x == 0) or any(not factor.parameters for factor in factors_of([x]))


def coefficients(polynomial: Value, atom: Atom) -> list[Value]:
    """Give the coefficients of 1, atom, atom², ..."""
    ring = polynomial.ring
    i = ring.atoms.index(atom)
    terms: list[dict[Any, Value]] = [{} for _ in range(polynomial.numerator.degrees()[i] + 1)]
    for exponents, c in polynomial.numerator.terms():
        terms[exponents[i]][*exponents[:i], 0, *exponents[i + 1 :]] = c
    return [quotient(ring, ring.context.from_dict(x)) for x in terms]


class Roots:
    """`rank` is highest for the parameter to solve for first. If `bold`, use any square root.

    >>> from .branch import Budget
    >>> x = power(fmpq(2), symbol("r")) - 8
    >>> [branch.values for branch in Roots(lambda name: (0, 0)).of([x], Branch(Budget()))]
    [{'r': 3}]
    """

    def __init__(self, rank: Callable[[str], Any], bold: bool = False) -> None:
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
        options = [(atom, coefficients(factor, atom)) for atom in alone]

        def merit(option: tuple[Atom, list[Value]]) -> tuple[Any, ...]:
            atom, c = option
            plain = branch.region.simplify(zero(c[-1])) is False
            group, *order = self.rank(min(atom.parameters))
            # A function's later values are always given through its earlier ones.
            return -len(c), atom.kind == "parameter", group, plain or group > 0, order

        for atom, c in sorted(options, key=merit, reverse=True):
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
        if kinds == {"exp"} and len(pair := terms(factor, factor.parameters)) == 2:
            (a, x), (b, y) = pair
            return self._given(positive(-a * b), lambda: log(-a / b) + log(x / y), branch)
        if kinds == {"log"}:
            simpler = exp(factor) - 1
            if all(
                x.kind == "parameter" or not x.parameters for x in getattr(simpler, "atoms", ())
            ):
                return self._given(True, lambda: simpler, branch)
        return None


def terms(polynomial: Symbolic, names: Set[str]) -> list[tuple[Value, Value]]:
    """Write a polynomial as Σ c x, where x is a product of the atoms that read these names."""
    ring = polynomial.ring
    found = dict[tuple[int, ...], Value]()
    for exponents, c in polynomial.numerator.terms():
        varying = tuple(e * bool(atom.parameters & names) for e, atom in zip(exponents, ring.atoms))
        fixed = [e - v for e, v in zip(exponents, varying)]
        found[varying] = found.get(varying, ZERO) + quotient(ring, ring.context.term(c, fixed))
    return [(c, quotient(ring, ring.context.term(exp_vec=list(e)))) for e, c in found.items()]


def _by_descartes(factor: Symbolic, branch: Branch) -> Split:
    """Try simple roots of Σ p_i(r) exp(λ_i r), and see whether there is room for more.

    It has fewer real roots than Σ (deg p_i + 1). If each p_i is a constant, it has no more than
    they have changes of sign, in the order of the λ_i (Descartes' rule, as Laguerre extended it).
    """
    name, *others = factor.parameters
    r = symbol(name)
    varying = [atom for atom in factor.atoms if atom.parameters]
    exponentials = [atom for atom in varying if atom.kind != "parameter"]
    if others or not exponentials:
        return None
    if any(x.kind != "exp" or parameters_of(x.arguments[0] / r) for x in exponentials):
        return None
    summands: list[tuple[Value, Value, int]] = []
    for c, x in terms(factor, {name}):
        degrees = dict(zip(x.ring.atoms, x.numerator.degrees())) if x != 1 else {}
        rate = total(a.arguments[0] / r / a.order * int(degrees.get(a, 0)) for a in exponentials)
        summands.append((rate, c, int(degrees.get(r.atoms[0], 0))))
    by_value = cmp_to_key(lambda x, y: sign(x - y))  # type: ignore[operator]
    summands.sort(key=lambda term: by_value(term[0]))
    if len(varying) == len(exponentials):
        room = sum(sign(s[1] * t[1]) < 0 for s, t in pairwise(summands))
    else:
        highest = {rate: max(d for x, _, d in summands if x == rate) for rate, _, _ in summands}
        room = sum(degree + 1 for degree in highest.values()) - 1
    roots = [x for x in SIMPLE_VALUES[:16] if at(factor, {name: x}) == 0]
    return [branch.assigning(name, x) for x in roots] if len(roots) == room else None
