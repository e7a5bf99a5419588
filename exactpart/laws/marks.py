"""E ∏_j f(n_j) under a model of n items, where each mark f(m) is a polynomial in y.

With f = y this is the generating function of K_n. With f(m) = E y^(K_m) under a second model, it is
that of the blocks that are left when the second model has split each block of the first. Under a
Gibbs form, for R(x) = Σ f(m) ρ(m) x^m/m!,

    E ∏_j f(n_j) = n! Σ_k V(n, k)/k! [x^n] R(x)^k.

The product is over the blocks, whose sizes are the n_j, and K_n is their number. A Gibbs form gives
a set partition with k blocks the probability V(n, k) ∏ ρ(n_j). Other models average the product
over their shapes, which are the lists of sizes. Nothing is subtracted, so balls stay tight.

A `lift` takes exact values into the field that is worked in: `exactly` leaves them as they are, and
`enclose` makes them balls, which are intervals that are certain to hold them. A `Mass` is either.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from math import factorial, isqrt
from operator import mul
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

from flint import arb_poly, fmpq

from ..arithmetic.enclosures import sign
from ..arithmetic.lifts import Lift, Mass, as_ball, exactly, is_zero
from ..arithmetic.polynomials import coefficients_in
from ..arithmetic.values import ONE, ZERO, Value, parameters_of, product, symbol, total
from ..caching import cached
from ..candidates.candidate import Candidate
from ..candidates.factored import coefficient, cohesions
from ..candidates.rules import Rule
from ..candidates.structure import PitmanYorWeights, Structure, structure_of
from .block_counts import block_count_masses
from .gibbs.form import GibbsFromEppf
from .request import Request
from .shapes import shape_masses


class Polynomial(Protocol):
    """A polynomial in y: an `arb_poly`, or an exact value in which y is a symbol."""

    def __add__(self, other: Any, /) -> Polynomial: ...

    def __mul__(self, other: Any, /) -> Polynomial: ...

    def __pow__(self, exponent: int, /) -> Polynomial: ...


Series: TypeAlias = list[Polynomial]  # in x

_Y = "#y"  # which no parameter is called


class GibbsFactors(NamedTuple):
    """V(n, k) and ρ(m), for every n."""

    v: Callable[[int, int], Mass]
    rho: Callable[[int], Mass]


def gibbs_factors(candidate: Candidate, lift: Lift) -> GibbsFactors | None:
    """Give the Gibbs form of a candidate that is taken to be an exchangeable law, if it has one."""
    structure = structure_of(candidate)
    if form := structure.gibbs:
        entry = form.entry
        row = cache(lambda n: GibbsFromEppf(n, candidate).row(lift, [ONE] * n))
        return GibbsFactors(
            (lambda n, k: lift(entry(n, k))) if entry else lambda n, k: row(n)[k - 1],
            cache(lambda m: lift(GibbsFromEppf(m, candidate).rho(m))),
        )
    if not isinstance(candidate, Rule) or not (rule := structure.linear):
        return None
    sigma, slope = -rule.intercept, rule.slope
    if not parameters_of(sigma) and sign(slope - sigma) <= 0:  # a block may fill up
        return None
    return GibbsFactors(
        cache(lambda n, k: coefficient(candidate, n, k, sigma, slope).value(lift)),
        cache(lambda m: cohesions(sigma, slope, {m: 1}).value(lift)),
    )


def polynomial(coefficients: list[Mass], lift: Lift) -> Polynomial:
    """Give Σ coefficients[k] y^k."""
    if lift is not exactly:
        return arb_poly(list(map(as_ball, coefficients)))
    y = symbol(_Y)
    return total(x * y**k for k, x in enumerate(coefficients) if x != 0)


def terms_of(polynomial: Polynomial, lift: Lift) -> dict[int, Mass]:
    """Give the coefficient of each power of y that occurs."""
    found: Sequence[Mass]
    if isinstance(polynomial, Value):
        found = list(map(lift, coefficients_in(polynomial, _Y)))
    else:
        assert isinstance(polynomial, arb_poly)
        found = polynomial.coeffs()
    return {k: x for k, x in enumerate(found) if not is_zero(x)}


@runtime_checkable
class AveragesMarks(Protocol):
    def mean_of(self, marks: Marks, n: int) -> Polynomial | None:
        """Give E ∏ f(n_j) for n items, or None to leave it to the general methods."""


class Marks:
    """The marks f(m) for blocks of up to `items` items. Without `f`, each is y.

    `request_for(candidate, n)` says what is known of a candidate. Use them at one precision.
    """

    def __init__(
        self,
        items: int,
        lift: Lift,
        request_for: Callable[[Candidate, int], Request],
        f: Callable[[int], Polynomial] | None = None,
    ) -> None:
        self.items, self.lift, self._request_for = items, lift, request_for
        self.count_blocks = f is None
        self.f = cache(f or (lambda size: polynomial([ZERO, ONE], lift)))

    # Results are cached by a model's `Structure`, which is one object for each model. The model
    # itself would be hashed by its formulas.

    def split_by(self, candidate: Candidate) -> Marks:
        """Mark each block by the mean product of these marks, when the candidate splits it."""
        return self._split_by(structure_of(candidate))

    @cached
    def _split_by(self, structure: Structure) -> Marks:
        f = partial(self.mean, structure.candidate)
        return Marks(self.items, self.lift, self._request_for, f)

    def mean(self, candidate: Candidate, n: int) -> Polynomial:
        """Give E ∏ f(n_j) for n items under the candidate."""
        return self._mean(structure_of(structure_of(candidate).simplest), n)

    @cached
    def _mean(self, structure: Structure, n: int) -> Polynomial:
        candidate, lift = structure.candidate, self.lift
        if not n:
            return polynomial([ONE], lift)
        if isinstance(candidate, AveragesMarks) and (own := candidate.mean_of(self, n)) is not None:
            return own
        if structure.components:
            return total(self.mean(part, n) * lift(w) for w, part in structure.components)
        if self.count_blocks:
            masses = block_count_masses(self._request_for(candidate, n)).by_outcome(lift)
            return polynomial([masses.get(k, ZERO) for k in range(n + 1)], lift)
        if powers := self._powers(structure):
            return powers(n)
        shapes = shape_masses(self._request_for(candidate, n)).by_outcome(lift)
        return total(product(map(self.f, shape)) * mass for shape, mass in shapes.items())

    @cached
    def _powers(self, structure: Structure) -> _Powers | None:
        gibbs = gibbs_factors(structure.candidate, self.lift)
        weights = structure.pitman_yor if isinstance(structure.candidate, Rule) else None
        return gibbs and _Powers(self, gibbs, weights)


class _Powers:
    """Gives n! Σ_k V(n, k)/k! [x^n] R^k for each n. A series is a list, from its first term x^k."""

    def __init__(self, marks: Marks, gibbs: GibbsFactors, weights: PitmanYorWeights | None) -> None:
        self.lift, self.v, self.weights = marks.lift, gibbs.v, weights
        sizes = range(marks.items, 0, -1)  # the law of fewer items may come from that of more
        self.r = [marks.f(m) * (gibbs.rho(m) / factorial(m)) for m in sizes][::-1]
        self._powers = {1: self.r}
        self._solution: Series = []

    def __call__(self, n: int) -> Polynomial:
        if self.weights and self.weights.slope:
            sigma, theta, _ = self.weights
            if self.lift is exactly or min(sign(sigma), sign(theta)) >= 0:
                return self._solved(n, self.lift(sigma), self.lift(theta))
        return self._by_strides(n, isqrt(len(self.r) // 4) + 1)

    def _solved(self, n: int, sigma: Mass, theta: Mass) -> Polynomial:
        """Under Pitman-Yor, G = Σ V(n, k)/(V(n, 1) k!) R^k solves (1 - σR) G' = R' (1 + θG).

        Comparing the coefficients of x^(s - 1) gives each term of G from those before it. In balls
        that is used only if σ, θ >= 0, since otherwise terms cancel.
        """
        r, g = self.r, self._solution
        for s in range(len(g) + 1, n + 1):
            scales = ((sigma * (s - m) + theta * m) / s for m in range(1, s))
            g.append(total([r[s - 1], *map(mul, map(mul, r, scales), reversed(g))]))
        return g[n - 1] * (self.v(n, 1) * factorial(n))

    def _by_strides(self, n: int, b: int) -> Polynomial:
        """R^k is R^i R^(jb) with i <= b, so b + n/b products of series serve all n powers."""
        terms: list[Polynomial] = []
        for start in range(0, n, b):  # jb
            ks = range(start + 1, min(start + b, n) + 1)
            scales = {k - start: self.v(n, k) * fmpq(factorial(n), factorial(k)) for k in ks}
            low_powers = [(i, self._power(i, 1), c) for i, c in scales.items() if not is_zero(c)]
            # The last i blocks hold m items, and the first jb hold the rest.
            for m in range(1, n - start + 1) if start else [n]:
                if last := [power[m - i] * c for i, power, c in low_powers if i <= m]:
                    term = total(last)
                    terms.append(self._power(start, b)[n - m - start] * term if start else term)
        return total(terms)

    def _power(self, k: int, step: int) -> Series:
        """Give R^k, for a k that is a multiple of the step. A square takes half the products."""
        if k not in self._powers:
            is_odd_multiple = k // step % 2
            lower = step if is_odd_multiple else k // 2
            first, second = (self._power(i, step if i > step else 1) for i in (k - lower, lower))
            terms = range(len(self.r) - k + 1)
            self._powers[k] = [_term_of_product(first, second, m) for m in terms]
        return self._powers[k]


def _term_of_product(first: Series, second: Series, m: int) -> Polynomial:
    """Give Σ first[i] second[m - i]. In a square, all but a middle term come in equal pairs."""
    if first is not second:
        return total(map(mul, first, second[m::-1]))
    pairs = total(map(mul, first[: (m + 1) // 2], second[m::-1])) * 2
    return pairs if m % 2 else first[m // 2] ** 2 + pairs
