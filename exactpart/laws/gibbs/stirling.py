"""Generalised Stirling numbers: S(n + 1, k) = S(n, k - 1) + (s n - kσ) S(n, k), S(1, 1) = 1.

With the slope s = 1, S(n, k) is the sum of ∏ (1 - σ)_(n_j - 1) over the set partitions of n items
with k blocks. With s = 0 and σ = -1 it counts them. After a sample of n' items in k' blocks, the
recurrence starts from S(n', k') = 1 instead, and gives the non-central numbers.

Let m = n - n', j = k - k' and c = s n' - k'σ. The triangle takes m² steps. Faster:

- For σ = 0 the row holds the coefficients of (c + x)_m, which a product tree gives.
- Otherwise (c - σy)_m = Σ_j S(n, k) (-σ)^j y (y - 1) ... (y - j + 1), so the row is read off the
  forward differences of (c - σy)_m at y = 0. For s = 0 the same holds of (c + y)^m.

The triangle and the tree add only positive terms, so balls stay tight in them. Differences cancel,
so they are taken exactly. If σ = a/b for small a and b, the differences obey a short recurrence,
which is quicker still. So there are four methods: "triangle", "tree", "differences", "recurrence".

(x)_m is the rising factorial. A `lift` says whether the row is wanted exactly, or as balls, which
are intervals that are certain to hold its entries.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb, prod
from typing import TypeAlias, TypeVar

from flint import arb, arb_poly, fmpq, fmpz, fmpz_poly

from ...arithmetic.lifts import Lift, Mass, exactly
from ...arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Value,
    as_rational,
    numerator_and_denominator,
    product,
)
from .form import Gibbs, factorial

FIRST_PLACES = 10  # of a row, which are quick to have one by one however long it is

Polynomial = TypeVar("Polynomial", fmpz_poly, arb_poly)
# A linear map of a sequence D, as its coefficients in Σ_i c_i(k) D_(k+i), by i.
Operator: TypeAlias = dict[int, fmpz_poly]


@dataclass(frozen=True)
class StirlingRow:
    """S(n, k) for k up to `last`: entry j is `numbers[j]` times the product of `steps[:j + 1]`.

    >>> row = StirlingRow(4, 4, fmpq(1, 2))
    >>> [x * product(row.steps(exactly)[:k]) for k, x in enumerate(row.numbers(exactly), 1)]
    [15/8, 15/4, 3, 1]
    """

    n: int
    last: int
    sigma: Value
    slope: int = 1
    start: tuple[int, int] = (1, 1)  # n' and k'

    @staticmethod
    def of(gibbs: Gibbs, last: int) -> StirlingRow:
        """Give the row that goes with a Gibbs form that has a discount."""
        assert gibbs.sigma is not None
        return StirlingRow(gibbs.n, last, gibbs.sigma, gibbs.slope, gibbs.start)

    @property
    def depth(self) -> int:
        """m, the number of steps."""
        return self.n - self.start[0]

    @property
    def width(self) -> int:
        """The number of entries."""
        return self.last - self.start[1] + 1

    @property
    def offset(self) -> Value:
        """c, the weight of all the blocks at the start."""
        return self.slope * self.start[0] - self.sigma * self.start[1]

    def method(self, exact: bool) -> str:
        """Pick the quickest method that applies. The thresholds affect only the time."""
        if isinstance(self.sigma, Symbolic) or not self.depth:
            return "triangle"
        if self.sigma == 0:
            return "tree"
        a, b = abs(self.sigma.p), self.sigma.q
        # A step of the recurrence makes a + b products, by numbers of about a/3 words.
        if self.slope and int((a + b) * (1 + a // 3)) < min(self.width / 4, 1000 if exact else 200):
            return "recurrence"
        return "differences" if exact else "triangle"

    def steps(self, lift: Lift) -> list[Value]:
        """Give the ratios of the factors that the method leaves out, to keep `numbers` whole."""
        method = self.method(lift is exactly)
        if method == "tree":
            return [ONE] * self.width
        if method == "triangle":
            b = self._sigma_as_quotient[1]
            return [ONE / b**self.depth, *[b] * (self.width - 1)]
        first = fmpq(self._common_factor, self._denominator) if self.slope else ONE
        return [first, *(-1 / (self.sigma * j) for j in range(1, self.width))]

    def numbers(self, lift: Lift) -> Sequence[Mass | fmpz]:
        """Give the entries, each over the product of the steps so far."""
        exact = lift is exactly
        match self.method(exact):
            case "tree":
                low, high = self.start[0], self.n
                rising = _rising(fmpz_poly, low, high) if exact else _rising(arb_poly, low, high)
                return rising.coeffs()[: self.width]
            case "recurrence":
                # Each is made a ball as it comes, and + rounds that, so the long row is never held.
                row = [x if exact else +arb(x) for x in self._recurrence()]
                return row[::-1][: self.width]
            case "differences":
                return forward_differences(self._samples(self.width - 1))
        return self._triangle(lift)

    def number(self, j: int) -> fmpz | None:
        """Give one of the exact `numbers`, if that is much quicker than giving them all."""
        match self.method(exact=True):
            case "tree" if j == 0:  # no block opens
                return _progression(self.start[0], 1, self.depth)
            case "tree" if self.start == (1, 1):
                return abs(fmpz.stirling_s1(self.n, j + 1))
            case "recurrence" if j >= FIRST_PLACES:
                return None
            case "differences" | "recurrence":  # Δ^j f(0) = Σ (-1)^i C(j, i) f(j - i)
                difference, binomial = fmpz(0), fmpz(1)
                for i, sample in enumerate(reversed(self._samples(j))):
                    difference += binomial * sample
                    binomial = binomial * (i - j) // (i + 1)
                return difference
        return None

    @cached_property
    def _sigma_as_quotient(self) -> tuple[Value, Value]:
        if isinstance(self.sigma, Symbolic):
            return numerator_and_denominator(self.sigma)
        return fmpq(self.sigma.p), fmpq(self.sigma.q)

    def _triangle(self, lift: Lift) -> list[Mass]:
        """For σ = a/b, run the recurrence on b^(m - j) S(n, k), which has no denominator."""
        a, b = map(lift, self._sigma_as_quotient)
        discounts = [a * k for k in range(self.start[1], self.last + 1)]
        zero, row = lift(ZERO), [lift(ONE)]
        for seated in range(self.start[0], self.n):
            weight = b * (seated * self.slope)
            padded = [zero, *row, zero]
            row = [x * (weight - d) + y for x, y, d in zip(padded[1:], padded, discounts)]
        return row

    @cached_property
    def _common_factor(self) -> fmpz:
        """The part of m! that is prime to b divides any product of m terms that are b apart."""
        factor = factorial(self.depth).p
        return factor // factor.gcd(self._denominator)

    @property
    def _integers(self) -> tuple[int, int, int]:
        """a, b and bc, where σ = a/b is rational."""
        sigma = as_rational(self.sigma)
        return int(sigma.p), int(sigma.q), int(as_rational(self.offset * sigma.q))

    @property
    def _denominator(self) -> fmpz:
        """b^m."""
        return as_rational(self.sigma).q ** self.depth

    def _samples(self, last: int) -> list[fmpz]:
        """Give f(0), ..., f(last), where f(y) is b^m (c - σy)_m over the common factor."""
        m, (a, b, bc) = self.depth, self._integers
        if not self.slope:
            return [fmpz(bc + y) ** m for y in range(last + 1)]
        samples: list[fmpz] = []
        for y in range(last + 1):
            if y < b or 4 * abs(a) > m:
                samples.append(_progression(bc - a * y, b, m) // self._common_factor)
            else:  # from f(y - b), with which it shares most of its factors
                gained, lost = (
                    _progression(start - a * (y - b), b, abs(a)) for start in self._moved_ends
                )
                samples.append(samples[y - b] * gained // lost)
        return samples

    @property
    def _moved_ends(self) -> tuple[int, int]:
        """From f(y) to f(y + b) the m factors slide by a places, so |a| come and |a| go.

        Give the first of each lot, at y = 0.
        """
        m, (a, b, bc) = self.depth, self._integers
        return (bc - a * b, bc + (m - a) * b) if a > 0 else (bc + m * b, bc)

    def _recurrence(self) -> Iterator[fmpz]:
        """Give the differences D_m, ..., D_0 of f, from lost(y) f(y + b) = gained(y) f(y).

        On differences, a shift of y by 1 is D_k + D_(k+1), and a product by y is k (D_k + D_(k-1)).
        So the identity ties together a + b neighbours, of which the lowest can be solved for.
        """
        m, (a, b, _) = self.depth, self._integers
        gained, lost = (
            prod((fmpz_poly([start + i * b, -a]) for i in range(abs(a))), start=fmpz_poly([1]))
            for start in self._moved_ends
        )
        # The differences of lost(y) f(y + b) - gained(y) f(y), all of which are 0.
        relation = _times(lost, {i: fmpz_poly([comb(b, i)]) for i in range(b + 1)})
        for offset, coefficient in _times(gained, {0: fmpz_poly([1])}).items():
            relation[offset] -= coefficient
        low = min(offset for offset, coefficient in relation.items() if coefficient)
        lowest, *others = (relation[offset] for offset in range(low, b + 1))
        # f has degree m, so D_m is m! times its leading coefficient, and those above it are 0.
        above = deque([fmpz(-a) ** m * (factorial(m).p // self._common_factor)], len(others))
        yield above[0]
        for k in range(m - 1 - low, -low - 1, -1):
            known = sum([c(k) * x for c, x in zip(others, above)])
            above.appendleft(known // -lowest(k))
            yield above[0]


def _rising(polynomial: type[Polynomial], low: int, high: int) -> Polynomial:
    """Give (x + low) ... (x + high - 1). Equal halves make the last, longest product cheapest."""
    if high - low == 1:
        return polynomial([low, 1])
    middle = (low + high) // 2
    return _rising(polynomial, low, middle) * _rising(polynomial, middle, high)


def _times(polynomial: fmpz_poly, operator: Operator) -> Operator:
    """Multiply by a polynomial the function with the differences Σ_i operator[i](k) D_(k+i)."""
    k, zero = fmpz_poly([0, 1]), fmpz_poly()
    result: Operator = {}
    for coefficient in reversed(polynomial.coeffs()):  # Horner's rule
        earlier, result = result, {i: coefficient * c for i, c in operator.items()}
        for i, c in earlier.items():
            result[i] = result.get(i, zero) + k * c
            result[i - 1] = result.get(i - 1, zero) + k * c(k - 1)
    return result


def _progression(start: int, step: int, count: int) -> fmpz:
    """Multiply `count` terms of an arithmetic progression: 32 at a time, then in a tree."""
    terms = range(start, start + step * count, step)
    return product([fmpz(prod(terms[i : i + 32])) for i in range(0, count, 32)]).numerator


def forward_differences(samples: list[fmpz]) -> list[fmpz]:
    """Give Δ^k f(0) for k < m, from f(0), ..., f(m - 1).

    Their generating function is Σ_j f(j) t^j (1 + t)^(m - 1 - j), a Taylor shift, over (1 + t)^m.

    >>> forward_differences([0, 1, 8, 27])
    [0, 1, 6, 6]
    """
    m = len(samples)

    def padded(polynomial: fmpz_poly) -> list[fmpz]:
        return [*polynomial.coeffs(), *[fmpz(0)] * (m - len(polynomial))]

    shifted = fmpz_poly(padded(fmpz_poly(samples[::-1])(fmpz_poly([1, 1])))[::-1])
    inverse = [fmpz(1)]  # the coefficients of (1 + t)^-m
    for i in range(1, m):
        inverse.append(inverse[-1] * -(m + i - 1) // i)
    return padded(shifted.mul_low(fmpz_poly(inverse), m))
