"""Multiply out powers of arithmetic progressions, in lowest terms and with no long gcd.

A run (a, h, m, e) is the number (a (a + h) ... (a + (m - 1)h))^e, where e may be negative. If a
prime power q is coprime to h, it divides every q-th term, from the one at the index -a/h mod q. So
a sieve factors all the terms at once. Then each prime goes above or below the line, as the sign of
its exponent says, and the two sides have no common factor.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import gcd, isqrt, prod
from typing import TypeAlias

from flint import fmpq, fmpz

from .values import ONE, coprime_fraction, product

Run: TypeAlias = tuple[int, int, int, int]  # the first term, the step, the length, the exponent

_LEAST_TERMS = 20_000  # for fewer, a gcd is about as quick as a sieve, and needs no NumPy
_CHUNK = 24  # so many small factors are multiplied as Python's own integers


def exact_product(powers: Sequence[tuple[fmpq, int]], runs: Sequence[Run]) -> fmpq | Fraction:
    """Multiply rational powers, and runs that hold no 0.

    A long result is a Fraction, since FLINT cannot be told that it is in lowest terms.

    >>> exact_product([(ONE / 2, 2)], [(1, 1, 4, 1), (3, 2, 2, -1)])  # 1/4 · 4!/(3 · 5)
    2/5
    """
    terms = sum(m for _, _, m, _ in runs)
    largest = max((abs(a) + h * m for a, h, m, _ in runs), default=0)
    if terms < _LEAST_TERMS or isqrt(largest) > 4 * terms:  # few terms, or many more primes to try
        factors = [(_multiplied(range(a, a + h * m, h)), e) for a, h, m, e in runs]
        factors += [side for x, e in powers for side in ((x.p, e), (x.q, -e))]
        return fmpq(*_sides(factors))
    exponents = Counter[int]()  # of each prime, and of -1
    common_factors = [_sieve(stretch, exponents) for stretch in _stretches(runs)]
    rest = ONE  # the constants that are too long to factor
    for x, e in (*powers, *common_factors):
        if x == 0 or x.height_bits() > 64:
            rest *= x**e
            continue
        if x < 0:
            exponents[-1] += e
        for side, times in ((x.p, e), (x.q, -e)):
            exponents.update({int(p): times * int(power) for p, power in side.factor()})
    rest *= (-ONE) ** (exponents.pop(-1) % 2)
    primes_by_exponent = defaultdict(list)
    for p, e in exponents.items():
        if e:
            primes_by_exponent[e].append(p)
    above, below = _sides([(_multiplied(primes), e) for e, primes in primes_by_exponent.items()])
    # Only `rest` can share a factor with the two sides.
    up, down = rest.p.gcd(below), rest.q.gcd(above)
    above, below = above // down * (rest.p // up), below // up * (rest.q // down)
    return coprime_fraction(int(above), int(below))


def _sides(powers: list[tuple[fmpz, int]]) -> list[fmpz]:
    """Give the numerator and the denominator of ∏ x^e, with nothing cancelled."""
    return [_of_powers([(x, e * side) for x, e in powers if e * side > 0]) for side in (1, -1)]


def _of_powers(powers: list[tuple[fmpz, int]]) -> fmpz:
    """Give ∏ x^e by repeated squaring, in which all the factors share each square."""
    value = fmpz(1)
    for digit in reversed(range(max((e for _, e in powers), default=0).bit_length())):
        value = value**2 * product(x for x, e in powers if e >> digit & 1).numerator
    return value


def _multiplied(factors: Sequence[int]) -> fmpz:
    starts = range(0, len(factors), _CHUNK)
    return product(fmpz(prod(factors[i : i + _CHUNK])) for i in starts).numerator


def _stretches(runs: Sequence[Run]) -> list[list[Run]]:
    """Gather the runs that follow on from one another, so that one sieve serves them all."""
    stretches: list[list[Run]] = []
    end = None
    for a, h, m, e in runs:
        if (a, h) != end:
            stretches.append([])
        stretches[-1].append((a, h, m, e))
        end = a + h * m, h
    return stretches


def _sieve(stretch: list[Run], exponents: Counter[int]) -> tuple[fmpq, int]:
    """Add the terms' primes to `exponents`, but for a common factor, whose power is returned."""
    import numpy  # it is slow to import

    (first, *_), (step, *_), lengths, powers = zip(*stretch)
    # NumPy's default integer has only 32 bits on some platforms, such as Pyodide.
    weights = numpy.array(powers, dtype=numpy.int64).repeat(lengths)  # each term's exponent
    common = gcd(first, step)
    first, step = first // common, step // common
    terms = first + step * numpy.arange(len(weights), dtype=numpy.int64)
    exponents[-1] += int(weights[terms < 0].sum() % 2)
    terms = abs(terms)
    for p in filter(lambda m: fmpz(m).is_prime(), range(isqrt(int(terms.max())) + 1)):
        q = p  # and then each higher power of p that divides a term
        while step % p and (start := -first * pow(step, -1, q) % q) < len(terms):
            terms[start::q] //= p
            exponents[p] += int(weights[start::q].sum())
            q *= p
    primes, places = numpy.unique(terms, return_inverse=True)  # what is left is a prime, or 1
    totals = numpy.zeros(len(primes), dtype=numpy.int64)
    numpy.add.at(totals, places, weights)
    exponents.update(dict(zip(primes.tolist(), totals.tolist())))
    return fmpq(common), int(weights.sum())
