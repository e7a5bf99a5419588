"""A value as a polynomial in its atoms: take its coefficients, or put other values for the atoms.

A `Value` is a rational, or a quotient of polynomials in atoms, which are parameters and calls such
as exp(a). Nothing here looks inside an atom: to this module, a and exp(a) are unrelated variables.
`substitution.at` is what replaces a parameter wherever it stands.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from math import prod
from operator import mul, sub
from typing import TypeAlias, TypeVar

from flint import arb, fmpq

from .rings import Atom, Polynomial
from .sizes import allow_power
from .values import ONE, ZERO, Symbolic, Undefined, Value, atoms_of, generator, quotient

Number = TypeVar("Number", Value, arb)
_Exponents: TypeAlias = tuple[int, ...]  # of a monomial: one for each atom of its ring

_LOW_DEGREE = 8  # up to it, the size of a power is not worth estimating


def coefficients_in(x: Value, name: str) -> list[Value]:
    """Write x = c_0 + c_1 y + c_2 y² + ..., where y is the atom of that name, and list the c_i.

    The denominator of x is to be free of y. It becomes part of each coefficient.

    >>> from .values import symbol
    >>> coefficients_in(symbol("y") ** 2 / symbol("a") + 3, "y")
    [3, 0, (1)/(a)]
    """
    if not isinstance(x, Symbolic):
        return [x]
    groups = _grouped(x, [atom.name == name for atom in x.ring.atoms])
    by_degree = {sum(exponents): c for exponents, c in groups.items()}
    return [by_degree.get(degree, ZERO) for degree in range(max(by_degree) + 1)]


def collect(x: Symbolic, names: Set[str]) -> list[tuple[Value, Value]]:
    """Write x = Σ c m, where each m is a product of atoms that depend on these parameters.

    Give the pairs (c, m). No numerator of a c holds such an atom, and no m occurs twice.

    >>> from .values import symbol
    >>> a, y = symbol("a"), symbol("y")
    >>> collect(a * y + y + 2, {"y"})
    [((a + 1), (y)), (2, 1)]
    """
    groups = _grouped(x, [bool(atom.parameters & names) for atom in x.ring.atoms])
    return [(c, quotient(x.ring, x.ring.context.term(1, powers))) for powers, c in groups.items()]


def by_functions(x: Symbolic) -> list[Value]:
    """Write x as a sum, with a term for each product of functions, such as Γ, in its numerator."""
    groups = _grouped(x, [atom.kind != "parameter" for atom in x.ring.atoms])
    return [c * quotient(x.ring, x.ring.context.term(1, powers)) for powers, c in groups.items()]


def _grouped(x: Symbolic, is_variable: list[bool]) -> dict[_Exponents, Value]:
    """Give the coefficient of each monomial in the atoms that are marked as variables."""
    groups: dict[_Exponents, dict[_Exponents, fmpq]] = defaultdict(dict)
    for exponents, c in x.numerator.terms():
        of_variables = tuple(map(mul, exponents, is_variable))
        of_the_rest = tuple(map(sub, exponents, of_variables))
        groups[of_variables][of_the_rest] = c
    return {
        exponents: quotient(x.ring, x.ring.context.from_dict(terms), x.denominator)
        for exponents, terms in groups.items()
    }


def replace_atoms(x: Value, image: Callable[[Atom], Value]) -> Value:
    """Give x with each of its atoms replaced by its image, or raise `Undefined` at a pole."""
    if not isinstance(x, Symbolic):
        return x
    images = [image(atom) if atom in x.atoms else ONE for atom in x.ring.atoms]
    denominator = _compose(x.denominator, images)
    if denominator == 0:
        raise Undefined("a division by 0")
    return _compose(x.numerator, images) / denominator


def put(x: Value, name: str, value: Value) -> Value:
    """Give x with this value in place of the one atom of that name."""
    if all(atom.name != name for atom in atoms_of(x)):
        return x  # the same object, which remembers its factors
    return replace_atoms(x, lambda atom: value if atom.name == name else generator(atom))


def evaluate(polynomial: Polynomial, images: Sequence[Number], zero: Number) -> Number:
    """Add up the terms at these values of the ring's atoms, which may be exact or balls."""
    whole = zero
    for exponents, coefficient in polynomial.terms():
        whole += prod([x**e for x, e in zip(images, exponents) if e], start=coefficient)
    return whole


def _compose(polynomial: Polynomial, images: list[Value]) -> Value:
    """Evaluate exactly, but refuse a power that would be too large. FLINT does it for rationals."""
    for image, degree in zip(images, polynomial.degrees()):
        if degree > _LOW_DEGREE:
            allow_power(image, int(degree))
    rationals = [x for x in images if isinstance(x, fmpq)]
    if len(rationals) == len(images):
        return polynomial(*rationals)
    return evaluate(polynomial, images, ZERO)
