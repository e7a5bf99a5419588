"""A sample is read from a file, beside the time that `numpy.loadtxt` takes to read its counts."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from exactpart import read_sizes

from .timing import Job

FOLDER = tempfile.TemporaryDirectory()
COUNTS = np.random.default_rng(0).zipf(2, 500_000).tolist()


def job(name, lines, target=None, **layout):
    path = Path(FOLDER.name, f"{name}.csv")
    path.write_text("".join(f"{line}\n" for line in lines))
    return Job(name, partial(read_sizes, path), partial(np.loadtxt, path, int, **layout), target)


NAMED = ["species,count", *(f"otu{i},{count}" for i, count in enumerate(COUNTS))]
JOBS = [
    job("500,000 counts", COUNTS, 1 / 3),
    job("500,000 counts with names", NAMED, delimiter=",", skiprows=1, usecols=1),
    job("300 rows of 2,000 commas", ["5" + "," * 2000] * 300, delimiter=",", usecols=0),
]
