"""Block counts and shapes, against what a skilled user would write on FLINT and gmpy2."""

from fractions import Fraction
from functools import partial

import exactpart as ep

from . import baselines
from .timing import Job


def warm_up():
    """Load the libraries of both sides."""
    ep.block_count_law("crp(1)", 5, digits=5)[1]
    baselines.pitman_yor_block_counts(3, Fraction(1, 2), Fraction(1))
    baselines.restaurant_shapes(3, Fraction(1))


def mean_and_one_entry(model, n, k):
    law = ep.block_count_law(model, n)
    return law.mean(), law[k]


def every_entry(law_of, model, n, **options):
    return dict(law_of(model, n, **options).items())


def job(name, ours, baseline=None, target=None):
    return Job(name, ours, baseline, target, setup=warm_up)


def block_count_jobs(model, n, baseline, lazy_target, target):
    return [
        job(
            f"{model}, n = {n}: the mean and P(K = 50)",
            partial(mean_and_one_entry, model, n, 50),
            baseline,
            lazy_target,
        ),
        job(
            f"{model}, n = {n}: every block count",
            partial(every_entry, ep.block_count_law, model, n),
            baseline,
            target,
        ),
    ]


def pitman_yor_jobs(model, sigma, theta):
    baseline = partial(baselines.pitman_yor_block_counts, 4000, Fraction(sigma), Fraction(theta))
    return block_count_jobs(model, 4000, baseline, 50, 3)


def restaurant_jobs(alpha):
    model, alpha = f"crp({alpha})", Fraction(alpha)
    return [
        *block_count_jobs(
            model, 5000, partial(baselines.restaurant_block_counts, 5000, alpha), 3, 1
        ),
        job(
            f"{model}, n = 10,000: every block count to 15 digits",
            partial(every_entry, ep.block_count_law, model, 10_000, digits=15),
            partial(baselines.restaurant_block_counts, 10_000, alpha, reduce=False),
            5,
        ),
        job(
            f"{model}, n = 50: every shape",
            partial(every_entry, ep.shape_law, model, 50),
            partial(baselines.restaurant_shapes, 50, alpha),
            2,
        ),
    ]


JOBS = [
    *pitman_yor_jobs("pitman_yor(sigma=1/3, theta=7/5)", "1/3", "7/5"),
    *pitman_yor_jobs("weights(n_j - 7/10, 2 + 7k/10)", "7/10", "2"),
    *pitman_yor_jobs("pitman_yor(sigma=0.613, theta=1000)", "0.613", "1000"),
    *restaurant_jobs("3/2"),
    *restaurant_jobs("7/5"),
    *(
        job(
            f"{model}, n = 100,000: every block count to 15 digits",
            partial(every_entry, ep.block_count_law, model, 100_000, digits=15),
        )
        for model in ("crp(3/2)", "pitman_yor(sigma=1/3, theta=7/5)")
    ),
    job(
        "pitman_yor(sigma=0.613, theta=10), n = 10,000: every block count to 15 digits",
        partial(
            every_entry, ep.block_count_law, "pitman_yor(sigma=0.613, theta=10)", 10_000, digits=15
        ),
    ),
]
