"""New blocks after a sample, certified, against the same recurrence in plain NumPy floats."""

import numpy

import exactpart as ep

from .timing import Job

PITMAN_YOR = "pitman_yor(sigma=0.67, theta=46.3)"


def sample_with(n, k):
    return (n - k + 1, *[1] * (k - 1))


def in_floats(n, k, sigma, theta, m):
    """The law of the new blocks, with no bound on its error, and tails that underflow."""
    masses, weights = numpy.zeros(m + 1), theta + sigma * numpy.arange(k, k + m)
    masses[0] = 1
    for width, total in enumerate(theta + numpy.arange(n, n + m), 1):
        opened = masses[:width] * (weights[:width] / total)
        masses[:width] -= opened
        masses[1 : width + 1] += opened
    return masses


def mean_and_interval(model, n, k, m):
    law = ep.new_blocks_law(model, m, given=sample_with(n, k), digits=6)
    return law.mean(), law.quantile([0.025, 0.975])


def setup():
    mean_and_interval("pitman_yor(sigma=1/3, theta=1)", 3, 2, 400)


JOBS = [
    *(
        Job(
            f"The mean and 95% interval of the new blocks, to 6 digits, at m = {m:,}",
            lambda m=m: mean_and_interval(PITMAN_YOR, 959, 473, m),
            lambda m=m: in_floats(959, 473, 0.67, 46.3, m),
            target,
            setup,
        )
        for m, target in [(10_000, 1), (100_000, 5)]
    ),
    Job(
        "Every block count for sigma = 0.613 at n = 10,000, to 8 digits",
        lambda: dict(ep.block_count_law("pitman_yor(sigma=0.613, theta=1)", 10_000, digits=8)),
        lambda: in_floats(1, 1, 0.613, 1, 9_999),
        1 / 5,
        setup,
    ),
    *(
        Job(
            f"The mean and interval under {model}, at n = 500,000 and m = 1,000",
            lambda model=model: mean_and_interval(model, 500_000, 2_000, 1_000),
            setup=setup,
        )
        for model in [
            "gnedin(gamma=1/2)",
            "mixture([(1/2, crp(260)), (1/2, crp(270))])",
            "generalized_gamma(sigma=1/2, beta=1)",
        ]
    ),
]
