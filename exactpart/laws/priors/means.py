"""The mean of a rational function of independent random parameters, given as its factors.

With one parameter it is one sum or integral. With several, each factor below the line must hold
only one of them. The mean of a term x^i y^j/(D(x) E(y)) is then E[x^i/D(x)] E[y^j/E(y)].
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from math import prod
from operator import mul
from typing import Any, TypeAlias

from flint import arb, fmpq_poly

from ...arithmetic.box import Box
from ...arithmetic.conditions import Condition, Relation, both, positive, rewrite
from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.rings import Atom
from ...arithmetic.substitution import replace_atoms
from ...arithmetic.values import (
    ONE,
    Symbolic,
    Value,
    generator,
    numerator_and_denominator,
    parameters_of,
    product,
    symbol,
)
from ...errors import LimitError, UndecidedError
from .distributions import Beta, Continuous, Discrete
from .quadrature import is_negligible, mean_of
from .quotients import Factored, Powers, Quotient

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
        self._split: dict[Value, list[tuple[_Polynomial, int]]] = {}
        self._moments: dict[Any, Callable[[int], Ball]] = {}

    def of(self, factors: Factors) -> Ball:
        sides = [(side, e * power) for x, e in factors if e for side, power in self._sides(x)]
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

    def _sides(self, x: Value) -> list[tuple[_Polynomial, int]]:
        """Split off the denominator. Many products share their factors, so each is split once."""
        if not isinstance(x, Symbolic):
            return [(_Polynomial(x), 1)]
        if x not in self._split:
            sides = zip(numerator_and_denominator(self._almost_surely(x)), (1, -1))
            self._split[x] = [(_Polynomial(side), e) for side, e in sides if side != 1]
        return self._split[x]

    def _almost_surely(self, x: Value) -> Value:
        """Of each switch keep the case that has probability 1, as `if(s == 0, ...)` has one."""

        def settled(atom: Atom) -> Value:
            if atom.kind == "if":
                condition, first, second = atom.arguments
                if isinstance(holds := rewrite(condition, self._holds_almost_surely), bool):
                    return self._almost_surely(first if holds else second)
            return generator(atom)

        has_switch = isinstance(x, Symbolic) and any(atom.kind == "if" for atom in x.atoms)
        return replace_atoms(x, settled) if has_switch else x

    def _holds_almost_surely(self, test: Relation) -> Condition:
        """Under a density, the zeros of a rational function have probability 0."""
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
        law = self.laws[name]
        if isinstance(law, Discrete) and any(p.may_vanish for p, e in powers if e < 0):
            raise NotRational  # its value there is not that of the cancelled quotient
        factors = ((p.in_odds if isinstance(law, Beta) else p.factored, e) for p, e in powers)
        return mean_of(Quotient.of(Factored.product(factors)), law)

    def _term_by_term(self, above: Value, below: Factors) -> Ball:
        """Terms may cancel, so all but the integrals are taken at a precision that is raised."""
        constant, poles = list[Ball](), defaultdict(list)
        for whole, exponent in below:
            has_several = len(getattr(whole, "atoms", ())) > 1 and parameters_of(whole)
            content, factors = whole.factors if has_several else (ONE, ((whole, 1),))
            constant.append(enclose(content) ** exponent)
            for x, e in factors:
                if not parameters_of(x):
                    constant.append(enclose(x) ** (e * exponent))
                elif len(x.atoms) > 1:
                    raise NotRational
                else:
                    poles[x.atoms[0].name].append((x, e * exponent))
        atoms = above.ring.atoms if isinstance(above, Symbolic) else ()
        terms = above.numerator.coeffs() if atoms else [above]
        exponents = [list(map(int, x)) for x in zip(*above.numerator.monoms())] if atoms else []
        for name in poles.keys() - {atom.name for atom in atoms}:
            constant.append(self._moment(name, poles[name])(0))
        integrals = {
            i: self._moment(atom.name, poles[atom.name])
            for i, atom in enumerate(atoms)
            if poles[atom.name] and isinstance(self.laws[atom.name], Continuous)
        }
        keys = list(zip(*(exponents[i] for i in integrals))) or [()] * len(terms)
        while True:
            with at_precision(working_bits() + self._extra_bits):
                moments = [
                    (i, self._moment(atom.name, poles[atom.name], generator(atom)))
                    for i, atom in enumerate(atoms)
                    if i not in integrals
                ]
                coefficients = terms
                for i, moment in moments:
                    coefficients = list(map(mul, map(moment, exponents[i]), coefficients))
                sums: dict[tuple[int, ...], Ball] = defaultdict(arb)
                for js, c in zip(keys, coefficients):
                    sums[js] += c
            columns: list[tuple[Ball, Ball]] = [
                (x, product([arb(1), *(f(j) for f, j in zip(integrals.values(), js))]))
                for js, x in sums.items()
            ]
            rough: Ball = sum(x * y.mid() for x, y in columns)
            if is_negligible(rough / 256, rough.mid()) or self._extra_bits > _MOST_EXTRA_BITS:
                return prod(constant, start=sum(x * y for x, y in columns))
            self._extra_bits = 2 * self._extra_bits or 128

    def _moment(self, name: str, below: Powers, x: Value = ONE) -> Callable[[int], Ball]:
        """Give j -> E[x^j/D(x)], at the working precision. An x that has no law is a constant."""
        law, bits = self.laws.get(name), working_bits()

        divisors = cache(lambda: [(_Polynomial(p), e) for p, e in below])

        def moment(j: int) -> Ball:
            if not below and not j:
                return arb(1)
            if law is None:
                return enclose(x) ** j
            if isinstance(law, Beta) and not below:
                a, b = law.balls
                return a.rising(j) / (a + b).rising(j)
            return self._of_one(name, [(_Polynomial(symbol(name)), j), *divisors()])

        return self._moments.setdefault((name, tuple(below), bits), cache(moment))


def _allow_expansion(factors: Factors) -> None:
    degrees = Counter[str]()
    for x, e in factors:
        for atom, degree in zip(x.ring.atoms, x.numerator.degrees()) if parameters_of(x) else ():
            degrees[atom.name] += int(degree) * e * bool(atom.parameters)
    if prod(d + 1 for d in degrees.values()) * degrees.total() > MAX_SIZE:
        raise LimitError(
            f"The mean under the priors is past the limit: it has the degree {degrees.total():,} "
            "in the random parameters. Take fewer items, or give one of them a value."
        )


class _Polynomial:
    """A polynomial, and the forms that it takes if it is in one random parameter x alone."""

    def __init__(self, value: Value) -> None:
        self.value, self.atoms = value, frozenset(getattr(value, "atoms", ()))

    @cached_property
    def _dense(self) -> Any:
        if not self.atoms:
            return fmpq_poly([self.value])
        terms = {sum(powers): c for powers, c in self.value.numerator.terms()}
        return fmpq_poly([terms.get(i, 0) for i in range(max(terms) + 1)])

    @cached_property
    def factored(self) -> Factored:
        return Factored.of(self._dense)

    @cached_property
    def in_odds(self) -> Factored:
        """p(t/(1 + t)) is t^d q(1 + 1/t)/(1 + t)^d, for the degree d and p's reverse q."""
        d, shifted = self._dense.degree(), fmpq_poly(self._dense.coeffs()[::-1])(_ONE_PLUS_X)
        above = Factored.of(fmpq_poly([shifted[d - i] for i in range(d + 1)]))
        return Factored.product([(above, 1), (Factored.of(_ONE_PLUS_X), -d)])

    @cached_property
    def may_vanish(self) -> bool:
        """Whether one of 0, 1, 2, ... is a root."""
        return any(z >= 0 and z.q == 1 for z, _ in self._dense.roots())
