"""Share the shapes of one level among workers. Results come back in order, as if serial."""

from __future__ import annotations

import pickle
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from math import factorial, prod
from multiprocessing import get_context
from typing import Any, TypeVar

from ..candidates.candidate import Candidate
from ..combinatorics import Shape, multiplicities
from ..errors import ExactpartError, InputError, WorkerError, described, whole_number

C = TypeVar("C", bound=Candidate)
T = TypeVar("T")

_TASKS = 64
_LEAST_TASK = 2000  # compositions; a smaller task costs more to send than to do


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
        pool = ProcessPoolExecutor(min(workers, _TASKS), context)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def survey_all(
    survey: Callable[[C, Shape], T], candidate: C, shapes: list[Shape], executor: Executor | None
) -> list[T]:
    """Give survey(candidate, shape) for each shape."""
    if executor is None:
        return [survey(candidate, shape) for shape in shapes]
    import cloudpickle

    try:
        task = cloudpickle.dumps((survey, candidate))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"The model cannot be sent to workers: {error}.") from error
    futures, results = [], []
    try:
        futures += [executor.submit(_run, task, chunk) for chunk in _chunks(candidate, shapes)]
        for future in futures:
            surveys, seen = future.result()
            results += surveys
            if own := getattr(candidate, "seen", None):
                own.include(seen)
    except ExactpartError:
        raise
    except Exception as error:  # each kind of executor has its own
        raise WorkerError(
            f"A worker stopped before it finished, so there is no verdict ({described(error)})"
        ) from error
    finally:
        for future in futures:
            future.cancel()
    return results


def _run(task: bytes, shapes: list[Shape]) -> tuple[list[Any], Any]:
    survey, candidate = pickle.loads(task)
    return [survey(candidate, shape) for shape in shapes], getattr(candidate, "seen", None)


def _chunks(candidate: Candidate, shapes: list[Shape]) -> Iterator[list[Shape]]:
    costs = [1 if candidate.symmetric else arrangement_count(shape) for shape in shapes]
    target, start, cost = max(sum(costs) // _TASKS, _LEAST_TASK), 0, 0
    for end, own in enumerate(costs, 1):
        cost += own
        if cost >= target or end == len(shapes):
            yield shapes[start:end]
            start, cost = end, 0
