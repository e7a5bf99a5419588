"""Sampling, against the restaurant by integer draws and pointer jumping; and calibration."""

from fractions import Fraction

import exactpart as ep

from . import baselines
from .timing import Job


def warm_up():
    ep.sample("crp(1)", 20)
    baselines.restaurant_samples(20, 1, 1)


def sampling(spelling, n, size, target=None):
    return Job(
        f"Sample {spelling}: {size:,} of n = {n:,}",
        lambda: ep.sample(spelling, n, size=size, rng=1),
        lambda: baselines.restaurant_samples(n, size, Fraction(3, 2)),
        target=target,
        setup=warm_up,
    )


def calibration(spelling):
    return Job(
        f"Calibrate {spelling} at n = 1,000,000",
        lambda: ep.calibrate(spelling, 10**6, mean=1000),
        setup=lambda: ep.calibrate("crp()", 3, mean=2),
    )


TARGETS = {
    "crp(3/2)": 1,
    "crp(1000)": 1,
    "pitman_yor(sigma=1/2, theta=1)": 0.1,
    "pitman_yor(sigma=0.613, theta=1000)": 0.1,
    "pitman_yor(sigma=-1/2, theta=2)": 0.1,
}
# Ten times the items should take ten times as long.
LINEAR = ["gnedin(gamma=1/2)", "coupon(1000)", "paintbox(1/2, 1/4)", "weights(n_j^2, 1)"]

JOBS = [
    *(
        sampling(spelling, n, size, target)
        for spelling, target in TARGETS.items()
        for n, size in [(100, 10**4), (10**6, 1)]
    ),
    *(sampling(spelling, n, 1) for spelling in LINEAR for n in (10**4, 10**5)),
    *map(calibration, ["crp()", "pitman_yor(sigma=1/4)", "pitman_yor(theta=1)", "gnedin()"]),
]
