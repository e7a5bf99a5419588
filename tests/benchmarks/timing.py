"""Time a job beside its baseline, in the same run.

Each side runs in a forked process, so that neither inherits the other's caches, and reports its
best time over a few runs and its peak memory.
"""

import gc
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context

import cloudpickle


@dataclass(frozen=True)
class Job:
    name: str
    ours: Callable[[], object]
    baseline: Callable[[], object] | None = None
    target: float | None = None  # the least ratio of the baseline's time to ours
    setup: Callable[[], object] | None = None  # imports and the like, run untimed on both sides
    wall: bool = False  # time by the clock, for jobs that start other processes


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float


def measure(job, side, runs=3, patience=4.0):
    """Give the best of `runs` cold runs, or of fewer once `patience` seconds are spent."""
    timings = []
    while len(timings) < runs and sum(timing.seconds for timing in timings) < patience:
        with ProcessPoolExecutor(1, mp_context=get_context("fork")) as pool:
            work = cloudpickle.dumps((job.setup, side, job.wall))
            timings.append(pool.submit(_run, work).result())
    return min(timings, key=lambda timing: timing.seconds)


def _run(work):
    setup, side, wall = cloudpickle.loads(work)
    if setup:
        setup()
    gc.collect()  # or the garbage of the set-up may be collected while the clock runs
    clock = time.perf_counter if wall else time.process_time
    start = clock()
    result = side()  # held, so that neither side is timed on freeing it
    seconds = clock() - start
    del result
    peaks = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return Timing(seconds, max(peak.ru_maxrss for peak in peaks) / 1024)
