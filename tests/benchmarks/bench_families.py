"""Block counts of the Gibbs-form families, against the integer triangle for Pitman-Yor."""

from fractions import Fraction

import exactpart as ep

from . import baselines
from .timing import Job

FAMILIES = [
    "crp(3/2)",
    "pitman_yor(sigma=1/3, theta=3/2)",
    "dirichlet_multinomial(m=1000, gamma=2/3)",
    "coupon(1000)",
    "gnedin(gamma=1/2)",
    "gnedin(gamma=3/2, zeta=5/3)",
    "gibbs(v=prod(3/2 + (j - 1)*sigma)/rf(3/2, n), sigma=1/3)",
    "mixture([(1/2, crp(1)), (1/2, dirichlet_multinomial(m=30, gamma=1))])",
]


def block_counts(text, n, baseline_n, digits=None):
    return Job(
        f"Block counts of {text} at n = {n}, against the triangle at {baseline_n}",
        lambda: dict(ep.block_count_law(text, n, digits=digits)),
        lambda: baselines.pitman_yor_block_counts(baseline_n, Fraction(1, 3), Fraction(3, 2)),
        target=1,
        setup=lambda: ep.block_count_law("crp(1)", 5, digits=digits),
    )


JOBS = [
    *(block_counts(text, 1000, 2000) for text in FAMILIES),
    block_counts("generalized_gamma(sigma=4/5, beta=6/5)", 500, 4000, digits=15),
]
