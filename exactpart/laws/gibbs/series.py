"""The number of blocks under any Gibbs form, from the powers of a series.

    P(K_n = k) = V(n, k) n!/k! [x^n] R(x)^k,  where R(x) = Σ ρ(m) x^m/m!.

No coefficient is negative, so balls stay tight.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import isqrt
from typing import Any

from flint import arb_mat, arb_poly, fmpq, fmpq_mat, fmpq_poly, fmpz

from ...arithmetic.lifts import Lift, Mass, exactly
from ...arithmetic.values import ZERO, Symbolic, total
from .form import Gibbs


def by_powers(gibbs: Gibbs, lift: Lift) -> dict[int, Mass]:
    """Give P(K_n = k) for each k at which V(n, k) is not 0."""
    n, ks = gibbs.n, gibbs.support
    steps = [fmpq(fmpz.fac_ui(n)), *(fmpq(1, k) for k in range(2, n + 1))]
    scales = gibbs.row(lift, steps)
    coefficients = top_coefficients(gibbs.block_weights(lift, n), max(ks, default=0), lift)
    return {k: scales[k - 1] * coefficients[k - 1] for k in ks}


def top_coefficients(weights: list[Mass], last: int, lift: Lift) -> list[Mass]:
    """Give [x^n] R^k for k = 1, ..., last, where R = Σ weights[m - 1] x^m has n terms.

    >>> top_coefficients([fmpq(1)] * 4, 4, exactly)  # the compositions of 4 with k parts
    [1, 3, 3, 1]
    """
    if not any(isinstance(x, Symbolic) for x in weights):
        return list(_by_giant_steps(weights, last, lift))[:last]
    n, power, coefficients = len(weights), weights, []
    for k in range(1, last + 1):
        coefficients.append(power[n - k])  # the power is of R/x
        power = times(power, weights, n - k, lift)
    return coefficients


def _by_giant_steps(weights: list[Mass], last: int, lift: Lift) -> Iterator[Mass]:
    """One coefficient of R^i R^(jb) is a dot product, so 2b products of series serve b² powers."""
    series, matrix = (fmpq_poly, fmpq_mat) if lift is exactly else (arb_poly, arb_mat)
    n, b = len(weights), isqrt(last) + 1

    def terms(power: Any, k: int) -> list[Mass]:
        """Give the n + 1 coefficients of R^k, from (R/x)^k."""
        return list[Any]([*[0] * k, *power.coeffs(), *[0] * n])[: n + 1]

    def product(first: Any, second: Any, k: int) -> Any:
        length = max(n + 1 - k, 0)
        return (first.truncate(length) * second.truncate(length)).truncate(length)

    base, stride, rows = series(weights), series([1]), []
    for i in range(1, b + 1):
        stride = product(stride, base, i)
        rows.append(matrix(1, n + 1, terms(stride, i)))
    giant = series([1])
    for k in range(0, last, b):
        column = matrix(n + 1, 1, terms(giant, k)[::-1])
        yield from ((row * column)[0, 0] for row in rows)
        giant = product(giant, stride, k + b)


def times(first: list[Mass], second: list[Mass], length: int, lift: Lift) -> list[Mass]:
    """Give the first `length` coefficients of a product of power series."""
    first, second = first[:length], second[:length]
    if any(isinstance(x, Symbolic) for x in (*first, *second)):
        return [total(first[i] * second[m - i] for i in range(m + 1)) for m in range(length)]
    series: Any = fmpq_poly if lift is exactly else arb_poly
    coefficients = (series(first) * series(second)).truncate(length).coeffs()
    return [*coefficients, *[lift(ZERO)] * (length - len(coefficients))]
