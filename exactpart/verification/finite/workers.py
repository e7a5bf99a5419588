"""Share the shapes of one level among workers. Results come back in order, as if serial."""

from __future__ import annotations

import pickle
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from math import factorial, isqrt, prod
from multiprocessing import get_context
from typing import Any, TypeVar

from ...candidates.candidate import Candidate
from ...combinatorics import Shape, multiplicities
from ...errors import ExactpartError, InputError, WorkerError, described, whole_number

C = TypeVar("C", bound=Candidate)
T = TypeVar("T")

_MAX_WORKERS = 256
_SENDING = 1000  # what it costs to send a task, in compositions


@lru_cache(maxsize=1 << 12)
def arrangement_count(shape: Shape) -> int:
    return factorial(len(shape)) // prod(map(factorial, multiplicities(shape).values()))


@contextmanager
def executor_for(workers: int | Executor | None) -> Iterator[Executor | None]:
    """Give the caller's executor, which stays open, or a pool of that many processes."""
    if workers is None or isinstance(workers, Executor):
        yield workers
    elif whole_number("workers", workers) == 1:
        yield None
    else:
        # Any other way to start a process runs the user's script again, unless it has a guard.
        context = get_context("fork" if sys.platform == "linux" else None)
        pool = ProcessPoolExecutor(min(workers, _MAX_WORKERS), context)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def on_each_orbit(
    orbit: Callable[[C, Shape], T], candidate: C, shapes: list[Shape], executor: Executor | None
) -> list[T]:
    """Give survey(candidate, shape) for each shape."""
    if executor is None:
        return [orbit(candidate, shape) for shape in shapes]
    import cloudpickle

    try:
        task = cloudpickle.dumps((orbit, candidate))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"The model cannot be sent to workers: {error}.") from error
    futures, results = dict[int, Future[Any]](), []
    try:
        chunks = list(_chunks(candidate, shapes))
        # The longest tasks go first, so that the workers finish together.
        for i in sorted(range(len(chunks)), key=lambda i: -chunks[i][0]):
            futures[i] = executor.submit(_run, task, chunks[i][1])
        for i in range(len(chunks)):
            orbits, seen = futures[i].result()
            results += orbits
            if own := getattr(candidate, "seen", None):
                own.include(seen)
    except ExactpartError:
        raise
    except Exception as error:  # each kind of executor has its own
        raise WorkerError(
            f"A worker stopped before it finished, so there is no verdict ({described(error)})"
        ) from error
    finally:
        for future in futures.values():
            future.cancel()
    return results


def _run(task: bytes, shapes: list[Shape]) -> tuple[list[Any], Any]:
    orbit, candidate = pickle.loads(task)
    return [orbit(candidate, shape) for shape in shapes], getattr(candidate, "seen", None)


def _chunks(candidate: Candidate, shapes: list[Shape]) -> Iterator[tuple[int, list[Shape]]]:
    """Cut the shapes into runs of about equal cost, and give each with its cost."""
    costs = [1 if candidate.symmetric else arrangement_count(shape) for shape in shapes]
    # A task costs something to send, and the last one leaves a worker idle: balance the two.
    target, start, cost = isqrt(_SENDING * sum(costs)), 0, 0
    for end, own in enumerate(costs, 1):
        cost += own
        if cost >= target or end == len(shapes):
            yield cost, shapes[start:end]
            start, cost = end, 0
