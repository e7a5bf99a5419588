"""The law at n = 8, beside running the sampler once for each branch with a real generator."""

import gc
import random
from functools import partial

import numpy as np

from exactpart.testing import exact_law
from tests.testing.test_replay_idioms import samplers

from .timing import Job

N = 8
ALPHA = 0.7


def leanest_running_sum(n, rng):
    labels, sizes = [], []
    for i in range(n):
        u, total = rng.random() * (i + ALPHA), 0
        for j, size in enumerate(sizes):
            total += size
            if u < total:
                sizes[j] += 1
                labels.append(j)
                break
        else:
            labels.append(len(sizes))
            sizes.append(1)
    return labels


def leanest_truncation(n, rng):
    labels = []
    for i in range(n):
        j = int(rng.random() * (i + ALPHA))
        labels.append(labels[j] if j < i else i)
    return labels


def plain_runs(sampler, rng, branches):
    for _ in range(branches):
        sampler(N, rng)


def job(name, sampler, rng, branches):
    baseline = partial(plain_runs, sampler, rng, branches)
    # A forked process copies each page when it first touches it. A collection does that untimed.
    return Job(
        f"{name}, {branches:,} branches", partial(exact_law, sampler, N), baseline, 0.1, gc.collect
    )


STDLIB, NUMPY = random.Random(0), np.random.default_rng(0)
BY_BLOCK, BY_ITEM = 4140, 40320  # Bell(8) and 8!
IDIOMS = [
    ("choice with p", NUMPY, BY_BLOCK),
    ("choices", STDLIB, BY_BLOCK),
    ("cum_weights", STDLIB, BY_BLOCK),
    ("multinomial, argmax", NUMPY, BY_BLOCK),
    ("binomial", NUMPY, BY_BLOCK),
    ("np.log", NUMPY, BY_BLOCK),
    ("subtracting", STDLIB, BY_BLOCK),
    ("random(size)", NUMPY, BY_BLOCK),
    ("count of u > cumsum", NUMPY, BY_BLOCK),
    ("searchsorted", NUMPY, BY_BLOCK),
    ("bisect", STDLIB, BY_BLOCK),
    ("global random", None, BY_BLOCK),
    ("global numpy rand", None, BY_BLOCK),
    ("integers", NUMPY, BY_ITEM),
    ("randrange", STDLIB, BY_ITEM),
    ("global randint", STDLIB, BY_ITEM),
    ("choice", STDLIB, BY_ITEM),
    ("sample", STDLIB, BY_ITEM),
    ("int", STDLIB, BY_ITEM),
]
JOBS = [
    job("leanest running sum", leanest_running_sum, STDLIB, BY_BLOCK),
    job("leanest truncation", leanest_truncation, STDLIB, BY_ITEM),
    *(job(name, samplers(ALPHA)[name], rng, branches) for name, rng, branches in IDIOMS),
]
