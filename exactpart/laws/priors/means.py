"""The mean of a rational function of independent random parameters, given as its factors.

With one parameter it is one sum or integral. With several, each factor below the line must hold
only one of them. The mean of a term x^i y^j/(D(x) E(y)) is then E[x^i/D(x)] E[y^j/E(y)].
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from math import prod
from typing import Any, TypeAlias

from flint import arb, fmpq_poly

from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.values import (
    ONE,
    Symbolic,
    Value,
    generator,
    numerator_and_denominator,
    parameters_of,
    product,
)
from ...errors import UndecidedError
from .distributions import Beta, Continuous, Discrete
from .quadrature import is_negligible, mean_of
from .quotients import Powers, Quotient

Factors: TypeAlias = Iterable[tuple[Value, int]]  # with their exponents

_MOST_EXTRA_BITS = 1 << 14
_X, _ONE_PLUS_X = fmpq_poly([0, 1]), fmpq_poly([1, 1])


class NotRational(UndecidedError):
    """The function is not of the kind whose mean has a certified method."""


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
        self._moments: dict[Any, Callable[[int], Ball]] = {}

    def of(self, factors: Factors) -> Ball:
        above, below = list[tuple[Value, int]](), list[tuple[Value, int]]()
        for x, e in factors:
            if x == 0 and e > 0:
                return arb(0)
            for side, power in zip(numerator_and_denominator(x), (e, -e)):
                if side != 1 and power:
                    (above if power > 0 else below).append((side, power))
        atoms = {atom for x, _ in above + below for atom in getattr(x, "atoms", ())}
        if any(atom.parameters and atom.name not in self.laws for atom in atoms):
            raise NotRational
        if len(atoms) == 1 and (name := atoms.pop().name) in self.laws and _has_poles(below):
            return self._of_one(name, [(_univariate(x), e) for x, e in above + below])
        return self._term_by_term(product(x**e for x, e in above), below)

    def _of_one(self, name: str, powers: Powers) -> Ball:
        law = self.laws[name]
        if isinstance(law, Beta):  # x = t/(1 + t)
            degree = sum(p.degree() * e for p, e in powers)
            powers = [*((_in_odds(p), e) for p, e in powers), (_ONE_PLUS_X, -degree)]
        return mean_of(Quotient.of(powers), law)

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
        terms = list(above.numerator.terms()) if atoms else [((), above)]
        for name in poles.keys() - {atom.name for atom in atoms}:
            constant.append(self._moment(name, poles[name])(0))
        integrals = {
            i: self._moment(atom.name, poles[atom.name])
            for i, atom in enumerate(atoms)
            if poles[atom.name] and isinstance(self.laws[atom.name], Continuous)
        }
        while True:
            with at_precision(working_bits() + self._extra_bits):
                moments = [
                    (i, self._moment(atom.name, poles[atom.name], generator(atom)))
                    for i, atom in enumerate(atoms)
                    if i not in integrals
                ]
                sums: dict[tuple[int, ...], Ball] = defaultdict(arb)
                for exponents, c in terms:
                    for i, moment in moments:
                        c = moment(int(exponents[i])) * c
                    sums[tuple([int(exponents[i]) for i in integrals])] += c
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

        def moment(j: int) -> Ball:
            if not below and not j:
                return arb(1)
            if law is None:
                return enclose(x) ** j
            if isinstance(law, Beta) and not below:
                a, b = law.balls
                return a.rising(j) / (a + b).rising(j)
            return self._of_one(name, [(_X, j), *((_univariate(p), e) for p, e in below)])

        return self._moments.setdefault((name, tuple(below), bits), cache(moment))


def _has_poles(below: Factors) -> bool:
    return any(isinstance(x, Symbolic) for x, _ in below)


def _univariate(x: Value) -> Any:
    """Give a polynomial in at most one atom as an `fmpq_poly`."""
    if not isinstance(x, Symbolic):
        return fmpq_poly([x])
    terms = {sum(powers): c for powers, c in x.numerator.terms()}
    return fmpq_poly([terms.get(i, 0) for i in range(max(terms) + 1)])


def _in_odds(p: Any) -> Any:
    """Give (1 + t)^d p(t/(1 + t)) for the degree d, which is t^d q(1 + 1/t) for p's reverse q."""
    shifted = fmpq_poly(p.coeffs()[::-1])(_ONE_PLUS_X)
    return fmpq_poly([shifted[i] for i in reversed(range(len(p)))])
