"""A matrix of draws is judged, beside the time that `numpy.loadtxt` takes only to read it."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from exactpart.testing import assert_draws_fit
from tests.testing.test_draws import restaurant

from .timing import Job

FOLDER = tempfile.TemporaryDirectory()
LOADED = {}


def load(path):
    LOADED["draws"] = np.load(path)


def judge(chain):
    return assert_draws_fit(LOADED["draws"], "crp(1.5)", chain)


def jobs(runs, n):
    draws, stem = restaurant(runs, n), Path(FOLDER.name, f"{runs}x{n}")
    np.savetxt(text := f"{stem}.csv", draws, "%d", ",")
    np.save(array := f"{stem}.npy", draws.astype(float))  # as loadtxt gives it by default
    read, setup = partial(np.loadtxt, text, int, delimiter=","), partial(load, array)
    name = f"{runs:,} draws of {n} items"
    yield Job(name, partial(judge, False), read, 1, setup)
    yield Job(f"{name}, as a chain", partial(judge, True), read, 1, setup)
    yield Job(f"{name}, from the file", partial(assert_draws_fit, text, "crp(1.5)"), read, 1 / 3)


JOBS = [*jobs(10**6, 20), *jobs(10**6, 5), *jobs(20_000, 1000)]
