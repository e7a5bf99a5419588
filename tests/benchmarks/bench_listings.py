"""Listing set partitions, against Sage's compiled iterator (the `bench` extra)."""

from exactpart import set_partitions

from . import baselines
from .timing import Job

JOBS = [
    Job(
        "List the 4,213,597 set partitions of 12",
        lambda: sum(1 for _ in set_partitions(12)),
        lambda: baselines.count_set_partitions(12),
        target=1,
        setup=lambda: baselines.count_set_partitions(1),
    ),
]
