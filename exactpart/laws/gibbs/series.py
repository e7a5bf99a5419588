"""The number of blocks under any Gibbs form, from the powers of a series.

    P(K_n = k) = V(n, k) n!/k! [x^n] R(x)^k,  where R(x) = Σ ρ(m) x^m/m!.

[x^n] takes a coefficient. That of R^k/k!, times n!, sums ∏ ρ(n_j) over the set partitions of n
items with k blocks. No coefficient is negative, so balls stay tight. A series is a list of
coefficients.

A `lift` takes exact values into the field that is worked in: `exactly` leaves them as they are, and
`enclose` makes them balls, which are intervals that are certain to hold them. A `Mass` is either.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from math import isqrt
from operator import mul
from typing import Any, TypeAlias

from flint import arb, arb_mat, arb_poly, fmpq_mat, fmpq_poly

from ...arithmetic.lifts import Lift, Mass, as_ball, exactly
from ...arithmetic.values import ONE, ZERO, Symbolic, as_rational, total
from .form import Gibbs

FlintSeries: TypeAlias = fmpq_poly | arb_poly

_RUN = 32  # coefficients, for which a loop in Python costs about as much as a product


def by_powers(gibbs: Gibbs, lift: Lift) -> dict[int, Mass]:
    """Give P(K_n = k) for each k at which V(n, k) is not 0."""
    ks, scales = gibbs.support, gibbs.exponential_row(lift)
    coefficients = top_coefficients(gibbs.block_weights(lift, gibbs.n), max(ks, default=0), lift)
    return {k: scales[k - 1] * coefficients[k - 1] for k in ks}


def top_coefficients(weights: list[Mass], last: int, lift: Lift) -> list[Mass]:
    """Give [x^n] R^k for k = 1, ..., last, where R = Σ weights[m - 1] x^m has n terms.

    >>> from flint import fmpq
    >>> top_coefficients([fmpq(1)] * 4, 4, exactly)  # the compositions of 4 with k parts
    [1, 3, 3, 1]
    """
    if Symbolic in map(type, weights):
        return [power[-1] for power in islice(powers(weights, lift), last)]
    return list(islice(_by_giant_steps(weights, last, lift), last))


def powers(weights: list[Mass], lift: Lift) -> Iterator[list[Mass]]:
    """Give the coefficients of x^k, ..., x^n in R^k, for k = 1, ..., n."""
    power = weights
    while power:
        yield power
        power = times(power, weights, len(power) - 1, lift)


def _by_giant_steps(weights: list[Mass], last: int, lift: Lift) -> Iterator[Mass]:
    """Give [x^n] R^k for k = 1, 2, ..., at least up to `last`.

    Write k = i + jb, with 1 <= i <= b. One coefficient of R^i R^(jb) is a dot product, of a row for
    i and a column for j. So 2b products of series serve b² powers.
    """
    n, b = len(weights), isqrt(last) + 1
    matrix: Any = fmpq_mat if lift is exactly else arb_mat

    def terms(power: FlintSeries, k: int) -> list[object]:
        """Give the n + 1 coefficients of R^k, from (R/x)^k."""
        return [*[0] * k, *power.coeffs(), *[0] * n][: n + 1]

    base, stride, rows = flint_series(weights, lift), flint_series([ONE], lift), []
    giant = stride
    for i in range(1, b + 1):
        stride = _product(stride, base, n + 1 - i)
        rows.append(matrix(1, n + 1, terms(stride, i)))
    for k in range(0, last, b):
        column = matrix(n + 1, 1, terms(giant, k)[::-1])
        yield from ((row * column)[0, 0] for row in rows)
        giant = _product(giant, stride, max(n + 1 - k - b, 0))


def exponential(weights: Sequence[arb]) -> list[arb]:
    """Give the coefficients c_0, ..., c_n of exp(R), from r c_r = Σ m a_m c_(r - m).

    Here R = Σ a_m x^m has the n `weights`. FLINT's own exp takes a logarithm, whose terms cancel.
    This only adds. The c_r come in runs, and one product adds a run's part to all the later sums.

    >>> [float(c) for c in exponential([arb(1), arb(0.5)])]
    [1.0, 1.0, 1.0]
    """
    n, terms = len(weights), [a * m for m, a in enumerate(weights, 1)]
    c, series = [arb(1)], arb_poly([0, *terms])
    sums = series
    for start in range(1, n + 1, _RUN):
        run: list[arb] = []
        for r in range(start, min(start + _RUN, n + 1)):
            run.append(sum(map(mul, terms, reversed(run)), sums[r]) / r)
        sums += (arb_poly(run) * series.truncate(n + 1 - start)).left_shift(start)
        c += run
    return c


def times(first: list[Mass], second: list[Mass], length: int, lift: Lift) -> list[Mass]:
    """Give the first `length` coefficients of a product of power series."""
    first, second = first[:length], second[:length]
    if Symbolic in map(type, first + second):
        return [total(first[i] * second[m - i] for i in range(m + 1)) for m in range(length)]
    coefficients = _product(flint_series(first, lift), flint_series(second, lift), length).coeffs()
    return [*coefficients, *[lift(ZERO)] * (length - len(coefficients))]


def flint_series(coefficients: Sequence[Mass], lift: Lift) -> FlintSeries:
    """Give FLINT's polynomial with these coefficients, which are rationals or balls."""
    if lift is exactly:
        return fmpq_poly(list(map(as_rational, coefficients)))
    return arb_poly(list(map(as_ball, coefficients)))


def _product(first: FlintSeries, second: FlintSeries, length: int) -> FlintSeries:
    return (first.truncate(length) * second.truncate(length)).truncate(length)
