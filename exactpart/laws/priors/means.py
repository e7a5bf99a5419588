"""The mean of a rational function of independent random parameters, given as its factors.

With one parameter it is one sum or integral. With several, each factor below the line must hold
only one of them. The mean of a term x^i y^j/(D(x) E(y)) is then E[x^i/D(x)] E[y^j/E(y)].

A `Value` is an exact rational function of some `Atom`s: the parameters, and constants such as log
2. A result is a `Ball`, an interval that is sure to hold the mean. The sums and integrals in one
variable are done in `quadrature.py`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from math import prod
from operator import mul
from typing import Any, TypeAlias

from flint import arb, fmpq_poly

from ...arithmetic.box import Box
from ...arithmetic.conditions import Condition, Relation, both, positive, rewrite
from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.lifts import cached_by_precision
from ...arithmetic.polynomials import replace_atoms
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.rings import Atom, atoms_of
from ...arithmetic.values import (
    ONE,
    Symbolic,
    Value,
    factors_of,
    generator,
    has_parameters,
    numerator_and_denominator,
    parameters_of,
    product,
    symbol,
)
from ...caching import cached
from ...errors import LimitError, UndecidedError
from .distributions import Beta, Continuous, Discrete
from .enclosed import Balls
from .quadrature import is_negligible, mean_of
from .quotients import Factored, Quotient

Factors: TypeAlias = Iterable[tuple[Value, int]]  # with their exponents

MAX_SIZE = 200_000_000  # terms times degree, of a numerator that is multiplied out
_MOST_EXTRA_BITS = 1 << 14
_ONE_PLUS_X = fmpq_poly([1, 1])


class NotRational(UndecidedError):
    """The function is not of the kind whose mean has a certified method."""

    def __str__(self) -> str:
        return "The probability is not a rational function whose mean can be certified."


class Means:
    """Means under the laws of these parameters.

    >>> from flint import fmpq
    >>> from ...arithmetic.values import symbol
    >>> with at_precision(128):  # E 1/(1 + x) = log 2
    ...     Means({"x": Beta(fmpq(1), fmpq(1))}).of([(1 + symbol("x"), -1)]).str(9, radius=False)
    '0.693147181'
    """

    def __init__(self, laws: Mapping[str, Continuous | Discrete]) -> None:
        self.laws = laws
        self._extra_bits = 0  # that the last mean needed, since its terms cancelled

    def of(self, factors: Factors) -> Ball:
        """Enclose the mean of the product of these factors, or raise `NotRational`."""
        sides = list[tuple[_Polynomial, int]]()
        for x, e in factors:
            if e:  # a rational is not looked up, since it is slow to hash
                split = self._sides(x) if isinstance(x, Symbolic) else [(_Polynomial(x), 1)]
                sides += [(side, e * power) for side, power in split]
        if any(side.value == 0 for side, e in sides if e > 0):
            return arb(0)
        atoms = set().union(*(side.atoms for side, _ in sides))
        if any(atom.parameters and atom.name not in self.laws for atom in atoms):
            raise NotRational
        below = [(side, e) for side, e in sides if e < 0]
        has_poles = any(side.atoms for side, _ in below)
        if has_poles and len(atoms) == 1 and (name := atoms.pop().name) in self.laws:
            return self._of_one(name, sides)
        above = [(side.value, e) for side, e in sides if e > 0]
        _allow_expansion(above)
        return self._term_by_term(product(x**e for x, e in above), [(x.value, e) for x, e in below])

    @cached
    def _sides(self, x: Value) -> list[tuple[_Polynomial, int]]:
        """Give the numerator and the denominator of a factor, with the exponents 1 and -1.

        Many products share their factors, so each is split once.
        """
        sides = zip(numerator_and_denominator(self._almost_surely(x)), (1, -1))
        return [(_Polynomial(side), e) for side, e in sides if side != 1]

    def _almost_surely(self, x: Value) -> Value:
        """Of each switch keep the case that has probability 1, as `if(s == 0, ...)` has one."""

        def settled(atom: Atom) -> Value:
            if atom.kind == "if":
                condition, first, second = atom.arguments
                if isinstance(holds := rewrite(condition, self._holds_almost_surely), bool):
                    return self._almost_surely(first if holds else second)
            return generator(atom)

        has_switch = any(atom.kind == "if" for atom in atoms_of(x))
        return replace_atoms(x, settled) if has_switch else x

    def _holds_almost_surely(self, test: Relation) -> Condition:
        """Say whether a test of continuous parameters holds with probability 1, or give it back.

        Under a density, the zeros of a rational function have probability 0, and so have the points
        where it is whole. An inequality is settled only if it holds, or fails, on the whole
        support.
        """
        if not all(isinstance(self.laws.get(atom.name), Continuous) for atom in test.atoms):
            return test
        if test.kind not in (">", ">="):
            return test.kind in ("!=", "fractional")
        above_0 = (positive(symbol(x)) for x in test.parameters)
        below_1 = (
            positive(1 - symbol(x)) for x in test.parameters if isinstance(self.laws[x], Beta)
        )
        return Box(both(*above_0, *below_1)).simplify(test)

    def _of_one(self, name: str, powers: Sequence[tuple[_Polynomial, int]]) -> Ball:
        """Enclose the mean of a product of powers of polynomials in the one parameter `name`."""
        law = self.laws[name]
        if isinstance(law, Discrete) and any(p.may_vanish for p, e in powers if e < 0):
            raise NotRational  # its value there is not that of the cancelled quotient
        factors = ((p.in_odds if isinstance(law, Beta) else p.factored, e) for p, e in powers)
        return mean_of(Quotient.of(Factored.product(factors)), law)

    def _term_by_term(self, above: Value, below: Factors) -> Ball:
        """Give E[N/D] for a polynomial N, `above`, and the factors `below` of 1/D.

        Each factor of D must hold one parameter, so that the mean of each term of N/D is a product
        of moments E[x^j/D_x(x)]. Terms may cancel, so the precision is raised until their sum is
        tight. An integral is too slow to be done again: the terms are first summed in groups that
        have the same integrals.
        """
        constant = arb(1)
        poles = defaultdict[str, tuple[tuple[Value, int], ...]](tuple)  # 1/D_x, by the name of x
        for whole, exponent in below:
            is_mixed = len(atoms_of(whole)) > 1 and parameters_of(whole)
            content, factors = factors_of(whole) if is_mixed else (ONE, [(whole, 1)])
            for x, e in [(content, 1), *factors]:
                if not has_parameters(x):
                    constant *= enclose(x) ** (e * exponent)
                elif len(x.atoms) > 1:
                    raise NotRational
                else:
                    poles[x.atoms[0].name] += ((x, e * exponent),)
        atoms: Sequence[Atom] = ()
        terms: Sequence[Any] = [above]  # N's coefficients, and then those times their moments
        exponents = []  # for each atom, its exponent in each term
        if isinstance(above, Symbolic):
            atoms, terms = above.ring.atoms, above.numerator.coeffs()
            exponents = [list(map(int, x)) for x in zip(*above.numerator.monoms())]
        for name in poles.keys() - {atom.name for atom in atoms}:
            constant *= self._moments(symbol(name).atoms[0], poles[name])(0)
        integrals = {
            i: self._moments(atom, poles[atom.name])
            for i, atom in enumerate(atoms)
            if poles[atom.name] and isinstance(self.laws[atom.name], Continuous)
        }
        groups = list(zip(*(exponents[i] for i in integrals))) or [()] * len(terms)
        while True:
            with at_precision(working_bits() + self._extra_bits):
                scaled = terms
                for i, atom in enumerate(atoms):
                    if i not in integrals:
                        moment = self._moments(atom, poles[atom.name])
                        scaled = list(map(mul, map(moment, exponents[i]), scaled))
                sums = defaultdict[tuple[int, ...], Ball](arb)
                for group, term in zip(groups, scaled):
                    sums[group] += term
            pairs = [
                (x, prod((f(j) for f, j in zip(integrals.values(), group)), start=arb(1)))
                for group, x in sums.items()
            ]
            rough = arb(sum(x * y.mid() for x, y in pairs))  # without the integrals' own errors
            if is_negligible(rough / 256, rough.mid()) or self._extra_bits > _MOST_EXTRA_BITS:
                return constant * sum(x * y for x, y in pairs)
            self._extra_bits = 2 * self._extra_bits or 128

    @cached_by_precision
    def _moments(self, x: Atom, below: Factors) -> Balls:
        """Give j -> E[x^j/D(x)], for the factors `below` of 1/D. An x with no law is a constant."""
        law = self.laws.get(x.name)
        divisors = [(_Polynomial(p), e) for p, e in below]

        @cache
        def moment(j: int) -> Ball:
            if not below and not j:
                return arb(1)
            if law is None:
                return enclose(generator(x)) ** j
            if isinstance(law, Beta) and not below:
                a, b = law.balls
                return a.rising(j) / (a + b).rising(j)
            return self._of_one(x.name, [(_Polynomial(generator(x)), j), *divisors])

        return moment


def _allow_expansion(factors: Factors) -> None:
    """Refuse to multiply out a numerator that would be too large."""
    degrees = Counter[str]()
    for x, e in factors:
        if has_parameters(x):
            for atom, degree in zip(x.ring.atoms, x.numerator.degrees()):
                if atom.parameters:
                    degrees[atom.name] += int(degree) * e
    if prod(d + 1 for d in degrees.values()) * degrees.total() > MAX_SIZE:
        raise LimitError(
            f"The mean under the priors is past the limit: it has the degree {degrees.total():,} "
            "in the random parameters. Take fewer items, or give one of them a value."
        )


class _Polynomial:
    """A polynomial, and the forms that it takes if it is in one random parameter x alone."""

    def __init__(self, value: Value) -> None:
        self.value, self.atoms = value, atoms_of(value)

    @cached_property
    def _dense(self) -> fmpq_poly:
        """Its coefficients, as a polynomial in x."""
        if not isinstance(self.value, Symbolic):
            return fmpq_poly([self.value])
        terms = {sum(powers): c for powers, c in self.value.numerator.terms()}
        return fmpq_poly([terms.get(i, 0) for i in range(max(terms) + 1)])

    @cached_property
    def factored(self) -> Factored:
        """It as a function of t = x."""
        return Factored.of(self._dense)

    @cached_property
    def in_odds(self) -> Factored:
        """It as a function of the odds t = x/(1 - x), in which a beta law is integrated.

        p(t/(1 + t)) is t^d q(1 + 1/t)/(1 + t)^d, for the degree d and the q that has p's
        coefficients in reverse.
        """
        d, shifted = self._dense.degree(), fmpq_poly(self._dense.coeffs()[::-1])(_ONE_PLUS_X)
        above = Factored.of(fmpq_poly([shifted[d - i] for i in range(d + 1)]))
        return Factored.product([(above, 1), (Factored.of(_ONE_PLUS_X), -d)])

    @cached_property
    def may_vanish(self) -> bool:
        """Whether one of 0, 1, 2, ... is a root."""
        return any(z >= 0 and z.q == 1 for z, _ in self._dense.roots())
