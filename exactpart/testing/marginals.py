"""The conjugate likelihoods of a mixture model, each for use as `log_likelihood=`.

Item i has the observation y_i. Each block draws a parameter θ from a prior, and its items' y_i are
independent given θ. With θ integrated out, a block has the marginal likelihood

    m(y_1, ..., y_m) = ∫ ∏ f(y_i | θ) dP(θ),

and a set partition has the product of its blocks' m. No constant is left out. The formulas are
evaluated in balls, which neither overflow nor lose the digits of data that lie far from 0.

Gelman and others (2013), Bayesian Data Analysis, chapters 2 and 3.
"""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Iterable
from functools import cache
from inspect import signature
from typing import SupportsFloat, TypeAlias

from flint import arb

from ..arithmetic.enclosures import enclose
from ..arithmetic.precision import at_precision
from ..arithmetic.values import parameters_of
from ..combinatorics import SetPartition
from ..delimited.cells import number_in
from ..delimited.sheet import read_sheet
from ..errors import InputError, is_sequence
from ..formulas.computed import ComputedNumbers
from ..formulas.parsing.calls import read_call

__all__ = ["beta_bernoulli", "gamma_poisson", "normal", "normal_inverse_gamma"]

Number: TypeAlias = SupportsFloat | str  # such as 0.5 or "1/2"

_TRUTHS: dict[str, Number] = {"TRUE": 1, "True": 1, "FALSE": 0, "False": 0}  # R's and Python's
_BITS = 256  # so a difference of squares may cancel 50 digits, and still fill a float


class Marginal:
    """The log-likelihood of a set partition of the `n` items, or of the first few of them."""

    def __init__(self, y: list[arb], of_block: Callable[[list[arb], int], arb]) -> None:
        self.n = len(y)
        self._of_block = cache(lambda block: of_block([y[i - 1] for i in block], len(block)))

    def __call__(self, partition: SetPartition) -> float:
        if partition.n > self.n:
            raise InputError(f"There are {partition.n} items, and only {self.n} observations.")
        with at_precision(_BITS):
            return float(sum(self._of_block(block).log() for block in partition.blocks))


def normal(
    y: Iterable[Number], *, variance: Number, prior_variance: Number, prior_mean: Number = 0
) -> Marginal:
    """Give the log-likelihood for y_i ~ N(μ, variance), with μ ~ N(prior_mean, prior_variance).

    >>> alone = normal([3], variance=1, prior_variance=1, prior_mean=3)  # N(3, 2), at its mean
    >>> math.isclose(alone(SetPartition([[1]])), -math.log(4 * math.pi) / 2)
    True
    """
    v, v0 = _positive(variance=variance, prior_variance=prior_variance)
    mu0 = _number("prior_mean", prior_mean)

    def of_block(y: list[arb], m: int) -> arb:
        squares, shrinkage = _normal_terms(y, mu0, v / v0)
        return (shrinkage / (2 * arb.pi() * v) ** m).sqrt() * (-squares / (2 * v)).exp()

    return Marginal(_observations(y), of_block)


def normal_inverse_gamma(
    y: Iterable[Number], *, mean: Number, count: Number, shape: Number, rate: Number
) -> Marginal:
    """Give the log-likelihood for y_i ~ N(μ, σ²), with μ ~ N(mean, σ²/count) and
    1/σ² ~ Gamma(shape, rate).
    """
    kappa, a, b = _positive(count=count, shape=shape, rate=rate)
    mu0 = _number("mean", mean)

    def of_block(y: list[arb], m: int) -> arb:
        squares, shrinkage = _normal_terms(y, mu0, kappa)
        return (shrinkage / (2 * arb.pi()) ** m).sqrt() * _gamma_mean(a, b, arb(m) / 2, squares / 2)

    return Marginal(_observations(y), of_block)


def beta_bernoulli(y: Iterable[Number], *, a: Number, b: Number) -> Marginal:
    """Give the log-likelihood for y_i that are 1 with probability p ~ Beta(a, b), and else 0.

    >>> round(math.exp(beta_bernoulli([1, 0], a=1, b=1)(SetPartition([[1, 2]]))), 6)  # 1/2 · 1/3
    0.166667
    """
    alpha, beta = _positive(a=a, b=b)

    def of_block(y: list[arb], m: int) -> arb:
        return alpha.rising(sum(y)) * beta.rising(m - sum(y)) / (alpha + beta).rising(m)

    return Marginal(_observations(y, "0 or 1", lambda x: x in (0, 1)), of_block)


def gamma_poisson(y: Iterable[Number], *, shape: Number, rate: Number) -> Marginal:
    """Give the log-likelihood for y_i ~ Poisson(λ), with λ ~ Gamma(shape, rate)."""
    a, b = _positive(shape=shape, rate=rate)

    def of_block(y: list[arb], m: int) -> arb:
        return _gamma_mean(a, b, arb(sum(y)), arb(m)) / math.prod(count.fac() for count in y)

    return Marginal(_observations(y, "a count", lambda x: x >= 0 and x.is_integer()), of_block)


def _normal_terms(y: list[arb], mu0: arb, kappa: arb) -> tuple[arb, arb]:
    """Give the least value over μ of Σ (y_i - μ)² + κ (μ - μ_0)², and κ/(κ + m)."""
    deviations, weight = [x - mu0 for x in y], kappa + len(y)
    total = sum(deviations)
    return sum(d * d for d in deviations) - total * total / weight, kappa / weight


def _gamma_mean(a: arb, b: arb, s: arb, t: arb) -> arb:
    """Give E[λ^s exp(-tλ)] = (a)_s b^a/(b + t)^(a + s), for λ ~ Gamma(a, b)."""
    return a.rising(s) * b**a / (b + t) ** (a + s)


def _number(name: str, x: Number) -> arb:
    if parameters_of(value := ComputedNumbers().value(x, name)):
        raise InputError(f"{name}={x!r} must be a number.")
    with at_precision(_BITS):
        return arb(enclose(value))


def _positive(**parameters: Number) -> list[arb]:
    values = [_number(name, x) for name, x in parameters.items()]
    for (name, x), value in zip(parameters.items(), values):
        if not value > 0:
            raise InputError(f"{name}={x} must be positive.")
    return values


def _observations(
    y: Iterable[Number], kind: str = "", is_allowed: Callable[[arb], bool] = arb.is_finite
) -> list[arb]:
    if not is_sequence(y):
        raise InputError(f"y={reprlib.repr(y)} must be a list, with one number for each item.")
    values = [_number(f"y[{i}]", x) for i, x in enumerate(y)]
    for item, x in enumerate(values, 1):
        if not is_allowed(x):
            raise InputError(f"Observation {item} is {float(x):g}, and must be {kind}.")
    return values


def read_marginal(spelling: str, path: str) -> Marginal:
    """Read a call such as "normal(variance=1/2, prior_variance=2)", whose y is in a file."""
    name, positional, keywords = read_call(spelling)
    if (name := name.lower().replace("-", "_")) not in __all__:
        raise InputError(f"There is no marginal called {name}: there are {', '.join(__all__)}.")
    function: Callable[..., Marginal] = globals()[name]
    try:
        signature(function).bind([], *positional, **keywords)
    except TypeError as error:
        _, *names = signature(function).parameters
        raise InputError(f"Write {name}({'=..., '.join(names)}=...): {error}.") from None
    sheet = read_sheet(path, header_in_doubt=True)  # a lost row would show in the count
    has_row_names = sheet.header is not None and not sheet.header[0]
    rows = sheet.cells[:, 1:] if has_row_names else sheet.cells
    if min(rows.shape) > 1:
        raise sheet.error(0, "has several cells: save the observations alone, as one column")
    # A first line of truth values is data, although it looks like a header.
    y: list[Number] = [_TRUTHS[word] for word in sheet.header or () if word in _TRUTHS]
    for i, row in enumerate(rows):
        for cell in sheet.texts(row):
            if (number := _TRUTHS.get(cell, number_in(cell))) is None:
                raise sheet.error(i, f"has {cell!r}, which is no number")
            y.append(number)
    return function(y, **keywords)
