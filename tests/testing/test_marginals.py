"""The conjugate marginals, against numerical integration over the block's parameter."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, stats

import exactpart as ep
from exactpart.testing import Mismatch, assert_draws_fit, assert_invariant, marginals

REALS, TOSSES, COUNTS = [0.3, -1.2, 2.5, 0.9], [1, 0, 1, 1], [0, 7, 2, 3]


def integral(density, low, high):
    return integrate.fixed_quad(np.vectorize(density), low, high, n=120)[0]


def normal_density(x, mean, variance):
    return np.exp(-((x - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


def by_normal(y):
    return integral(lambda mu: normal_density(y, mu, 0.5).prod() * normal_density(mu, -1, 2), -8, 8)


def by_normal_inverse_gamma(y):
    # With μ = 1 + z/√τ, a standard grid of z serves every precision τ = exp(u).
    z, u = np.meshgrid(np.linspace(-20, 20, 201), np.linspace(-12, 4, 161))
    tau = np.exp(u)
    prior = normal_density(z, 0, 1 / 0.4) * stats.gamma.pdf(tau, 2.5, scale=1 / 1.5) * tau
    data = math.prod(normal_density(x, 1 + z / np.sqrt(tau), 1 / tau) for x in y)
    return (prior * data).sum() * 0.2 * 0.1


def by_beta_bernoulli(y):
    weight = integrate.quad(
        lambda p: np.where(y, p, 1 - p).prod(), 0, 1, weight="alg", wvar=(0.5 - 1, 3 - 1)
    )
    return weight[0] * math.gamma(3.5) / math.gamma(0.5) / math.gamma(3)


def by_gamma_poisson(y):
    def density(x):
        return stats.poisson.pmf(y[:, None], x).prod(axis=0) * stats.gamma.pdf(x, 3, scale=1 / 0.7)

    return integrate.fixed_quad(density, 0, 40, n=120)[0]


CASES = [
    (
        marginals.normal,
        REALS,
        {"variance": "1/2", "prior_variance": 2, "prior_mean": -1},
        by_normal,
    ),
    (
        marginals.normal_inverse_gamma,
        REALS,
        {"mean": 1, "count": 0.4, "shape": Fraction(5, 2), "rate": np.float32(1.5)},
        by_normal_inverse_gamma,
    ),
    (marginals.beta_bernoulli, TOSSES, {"a": 0.5, "b": 3}, by_beta_bernoulli),
    (marginals.gamma_poisson, COUNTS, {"shape": 3, "rate": 0.7}, by_gamma_poisson),
]


@pytest.mark.parametrize(("marginal", "y", "parameters", "integrated"), CASES)
def test_a_marginal_is_the_product_of_its_blocks_integrals(marginal, y, parameters, integrated):
    log_likelihood = marginal(y, **parameters)
    for x in ep.set_partitions(4):
        blocks = (np.array([y[i - 1] for i in block]) for block in x.blocks)
        expected = sum(math.log(integrated(block)) for block in blocks)
        assert log_likelihood(x) == pytest.approx(expected, abs=1e-8)


def test_extreme_values_keep_their_digits():
    x, y = ep.SetPartition([[1, 2], [3]]), np.array([1.0, 2.0, 4.0])
    near = marginals.normal(y, variance=1, prior_variance=2)
    far = marginals.normal(y + 1e15, variance=1, prior_variance=2, prior_mean=10**15)
    # A precision that is all but known gives the first model.
    known = marginals.normal_inverse_gamma(y, mean=0, count=0.5, shape=1e18, rate=1e18)
    assert far(x) == pytest.approx(near(x), abs=1e-13) == known(x)
    flat = marginals.normal([1e12, 1e12 + 1], variance=1, prior_variance=1e40)
    expected = -math.log(2 * math.pi) - math.log(2e40) / 2 - 1 / 4
    assert flat(ep.SetPartition([[1, 2]])) == pytest.approx(expected, abs=1e-12)
    geometric = marginals.gamma_poisson([10**9], shape=1, rate=1)
    assert geometric(ep.SetPartition([[1]])) == pytest.approx(-(10**9 + 1) * math.log(2), rel=1e-15)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: marginals.normal([1], variance=0, prior_variance=1), "variance=0 must be pos"),
        (lambda: marginals.normal([1], variance="v", prior_variance=1), "must be a number"),
        (lambda: marginals.normal([1, math.nan], variance=1, prior_variance=1), r"y\[1\]=nan"),
        (lambda: marginals.normal(np.eye(2), variance=1, prior_variance=1), "one number for each"),
        (lambda: marginals.beta_bernoulli([1, 2], a=1, b=1), "Observation 2 is 2, and must be 0"),
        (lambda: marginals.gamma_poisson([1.5], shape=1, rate=1), "must be a count"),
        (lambda: marginals.gamma_poisson([-1], shape=1, rate=1), "must be a count"),
    ],
)
def test_a_senseless_argument_is_named(call, message):
    with pytest.raises(ep.InputError, match=message):
        call()


@pytest.mark.usefixtures("short_pilot")
def test_a_kernel_is_judged_at_the_number_of_observations():
    y = np.array([True, False, True])

    def kernel(labels, rng, b=2):
        i = rng.integers(len(labels))
        z = np.array(labels)
        z[i] = -1
        clusters = [*np.unique(z[z >= 0]), z.max() + 1]
        m, heads = np.array([[np.sum(z == c), y[: len(z)][z == c].sum()] for c in clusters]).T
        weights = np.where(m, m, 1.5) * (heads + 1 if y[i] else m - heads + b) / (m + 1 + b)
        z[i] = rng.choice(clusters, p=weights / weights.sum())
        return z

    right, wrong = (marginals.beta_bernoulli(y, a=1, b=b) for b in (2, 3))
    assert assert_invariant(kernel, "crp(1.5)", log_likelihood=right, relabel=True).n == 3
    with pytest.raises(Mismatch):
        assert_invariant(kernel, "crp(1.5)", log_likelihood=wrong, relabel=True)
    with pytest.raises(ep.InputError, match="4 items, and 3 observations"):
        assert_invariant(kernel, "crp(1.5)", 4, log_likelihood=right)
    with pytest.raises(ep.InputError, match="2 items, and 3 observations"):
        assert_draws_fit([[0, 0], [0, 1]] * 50, "crp(1.5)", log_likelihood=right)
