"""Multiply out powers of arithmetic progressions, in lowest terms and with no long gcd.

A prime divides every p-th term of a progression, so a sieve factors all the terms at once. Then
each prime goes above or below the line, as the sign of its exponent says.
"""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import gcd, isqrt, prod
from typing import Any, TypeAlias

from flint import fmpq, fmpz

from .values import ONE, Value, coprime_fraction, product

Run: TypeAlias = tuple[int, int, int, int]  # the first term, the step, the length, the exponent

_LEAST_TERMS, _WORTH_NUMPY = 1_500, 40_000  # for which a sieve beats a gcd, and an import too
_CHUNK = 24  # so many small factors are multiplied as Python's own integers


def exact_product(powers: Sequence[tuple[Value, int]], runs: Sequence[Run]) -> Value | Fraction:
    """Multiply rational powers, and runs that hold no 0.

    A long result is a Fraction, since FLINT cannot be told that it is in lowest terms.

    >>> exact_product([(ONE / 2, 2)], [(1, 1, 4, 1), (3, 2, 2, -1)])  # 1/4 · 4!/(3 · 5)
    2/5
    """
    terms = sum(m for _, _, m, _ in runs)
    largest = max((abs(a) + h * m for a, h, m, _ in runs), default=0)
    least = _LEAST_TERMS if "numpy" in sys.modules else _WORTH_NUMPY
    if terms < least or isqrt(largest) > 4 * terms:
        sides = [(_multiplied(range(a, a + h * m, h)), e) for a, h, m, e in runs]
        sides += [side for x, e in powers for side in ((x.p, e), (x.q, -e))]
        above, below = (product(x ** abs(e) for x, e in sides if e * s > 0) for s in (1, -1))
        return ONE * above / below
    rest, constants, exponents = ONE, list(powers), Counter[int]()
    for stretch in _stretches(runs):
        constants.append(_sieve(stretch, exponents))
    for x, e in constants:
        if x == 0 or x.height_bits() > 64:
            rest *= x**e
            continue
        rest *= -1 if x < 0 and e % 2 else 1
        for side, times in ((x.p, e), (x.q, -e)):
            exponents.update({int(p): times * int(power) for p, power in side.factor()})
    above, below = (_of_primes(exponents, side) for side in (1, -1))
    up, down = rest.p.gcd(below), rest.q.gcd(above)
    above, below = above // down * (rest.p // up), below // up * (rest.q // down)
    return coprime_fraction(int(above), int(below))


def _multiplied(factors: Sequence[int]) -> Any:
    chunks = range(0, len(factors) or 1, _CHUNK)
    return product(fmpz(prod(factors[i : i + _CHUNK])) for i in chunks)


def _stretches(runs: Sequence[Run]) -> list[list[Run]]:
    """Gather the runs that follow on from one another."""
    stretches: list[list[Run]] = []
    end = None
    for a, h, m, e in runs:
        if (a, h) != end:
            stretches.append([])
        stretches[-1].append((a, h, m, e))
        end = a + h * m, h
    return stretches


def _sieve(stretch: list[Run], exponents: Counter[int]) -> tuple[Value, int]:
    """Add the terms' primes to `exponents`, but for a common factor, whose power is returned."""
    import numpy

    (first, *_), (step, *_), lengths, powers = zip(*stretch)
    # NumPy's default integer has only 32 bits on some platforms, such as Pyodide.
    weights = numpy.array(powers, dtype=numpy.int64).repeat(lengths)
    common = gcd(first, step)
    first, step = first // common, step // common
    terms = first + step * numpy.arange(len(weights), dtype=numpy.int64)
    exponents[-1] += int(weights[terms < 0].sum() % 2)
    terms = abs(terms)
    for p in _primes(isqrt(int(terms.max()))):
        q = p
        while step % p and (start := -first * pow(step, -1, q) % q) < len(terms):
            terms[start::q] //= p
            exponents[p] += int(weights[start::q].sum())
            q *= p
    primes, places = numpy.unique(terms, return_inverse=True)  # what is left is a prime, or 1
    totals = numpy.zeros(len(primes), dtype=numpy.int64)
    numpy.add.at(totals, places, weights)
    exponents.update(dict(zip(primes.tolist(), totals.tolist())))
    return fmpq(common), int(weights.sum())


def _primes(most: int) -> list[int]:
    import numpy

    is_prime = numpy.arange(most + 1) > 1
    for p in range(2, isqrt(most) + 1):
        is_prime[p * p :: p] = False
    return list(numpy.flatnonzero(is_prime).tolist())


def _of_primes(exponents: Mapping[int, int], side: int) -> Any:
    """Multiply the primes whose exponents have this sign, with one squaring for each bit."""
    by_exponent = defaultdict(list)
    for p, e in exponents.items():
        if e * side > 0:
            by_exponent[e * side].append(p)
    groups, value = {e: _multiplied(primes) for e, primes in by_exponent.items()}, fmpz(1)
    for digit in reversed(range(max(groups, default=0).bit_length())):
        value = value**2 * product([fmpz(1), *(x for e, x in groups.items() if e >> digit & 1)])
    return value
