"""What a rule's Gibbs sampler draws, and the asymmetry. The baselines list the set partitions."""

from collections import defaultdict
from functools import partial

import exactpart as ep

from .timing import Job

SQUARES = "weights(n_j^2, 1)"


def _warm():
    ep.stationary_law("weights(n_j + 2*k, 2)", 6).map(len).mean()


def _stationary(rule, n, digits=None):
    return ep.stationary_law(rule, n, digits=digits).map(len).mean()


def _asymmetry_by_listing(n):
    by_shape = defaultdict(list)
    for partition, p in ep.partition_law(SQUARES, n).items():
        by_shape[partition.shape].append(p)
    means = ((sum(ps) / len(ps), ps) for ps in by_shape.values())
    return sum(abs(p - mean) for mean, ps in means for p in ps) / 2


def _joint_mean(rule):
    return ep.block_count_law(ep.joint_of(rule), 1000, digits=8).mean()


job = partial(Job, setup=_warm)
JOBS = [
    job("Stationary law, n = 20, a joint law", partial(_stationary, SQUARES, 20)),
    job("Stationary law, n = 20, no joint law", partial(_stationary, "weights(n_j + k, 1)", 20)),
    job("The same, irrational", partial(_stationary, "weights(n_j^1.01 + k, 1)", 20, 15)),
    job(
        "Asymmetry, n = 9",
        lambda: ep.asymmetry(SQUARES, 9),
        partial(_asymmetry_by_listing, 9),
        target=10,
    ),
    job("Asymmetry, n = 12", lambda: ep.asymmetry(SQUARES, 12)),
    job("E K_1000, uniform process's joint law", partial(_joint_mean, "weights(1, 1)")),
    job("The same for n_j^1.01", partial(_joint_mean, "weights(n_j^1.01, 1)")),
]
