"""Calls that are one step away from those benchmarked elsewhere: a prior, a power, a float."""

from math import log10

import exactpart as ep

from . import baselines
from .bench_predictions import in_floats
from .timing import Job


def warm_up():
    ep.sample("with_prior(crp(), alpha=Exponential(1))", 20)
    ep.sample("weights(n_j^3, 2)", 20)
    ep.block_count_law("product_partition(sqrt(n_j))", 25, digits=8).mean()
    baselines.powered_samples(3, 1, 2, 1)


def under_a_prior(n, size, shape, rate):
    model = f"with_prior(crp(), alpha=Gamma(shape={shape}, rate={rate}))"
    return Job(
        f"Sample {model}: {size:,} of n = {n:,}",
        lambda: ep.sample(model, n, size=size, rng=1),
        lambda: baselines.restaurants_with_a_prior(n, size, shape, rate),
        target=1 / 4,
        setup=warm_up,
    )


def powered(n, size, power, alpha):
    model = f"weights(n_j^{power}, {alpha})"
    return Job(
        f"Sample {model}: {size:,} of n = {n:,}",
        lambda: ep.sample(model, n, size=size, rng=1),
        lambda: baselines.powered_samples(n, size, power, alpha),
        target=1 / 2,
        setup=warm_up,
    )


def counts_in_floats(n, sigma, theta):
    return Job(
        f"Every P(K = k) of Pitman-Yor with the floats {sigma:.4f}... and {theta}, n = {n:,}",
        lambda: list(ep.block_count_law(ep.pitman_yor(sigma=sigma, theta=theta), n).values()),
        lambda: in_floats(1, 1, sigma, theta, n - 1),
        target=1 / 4,
        setup=warm_up,
    )


def mean(n, power):
    model = f"product_partition((n_j-1)!^{power})"
    return Job(
        f"E[K] of {model} to 8 digits, n = {n:,}",
        lambda: ep.block_count_law(model, n, digits=8).mean(),
        lambda: baselines.powered_mean(n, power),
        target=1 / 5,
        setup=warm_up,
    )


JOBS = [
    under_a_prior(100, 1000, 2, 1),
    under_a_prior(1000, 1000, 0.5, 0.1),
    powered(100, 2000, 2, 1),
    powered(1000, 2000, 2, 1),
    powered(300, 500, 0.5, 3),
    counts_in_floats(10_000, log10(2), 1.0),
    counts_in_floats(3_000, log10(8), 100.0),
    counts_in_floats(30_000, log10(1.1), 10.0),
    mean(1000, "1.01"),
    mean(3000, "1.5"),
]
