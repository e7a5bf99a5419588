"""Share the shapes of one level among workers. Results come back in order, as if serial.

A shape is a list of block sizes in decreasing order, and its orbit is the set of compositions that
rearrange it. Orbits can be evaluated apart from one another, so one worker visits a whole orbit.
Workers only evaluate. All judging is done afterwards, in this process and in a fixed order, so the
verdict does not depend on the number of workers.
"""

from __future__ import annotations

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial
from math import factorial, isqrt, prod
from multiprocessing import current_process, get_context, parent_process
from threading import Thread
from typing import TypeVar

from ...candidates.candidate import Candidate
from ...combinatorics import Shape, multiplicities
from ...errors import ExactpartError, InputError, WorkerError, described, whole_number
from ...formulas.computed import ComputedNumbers
from ...processes import end_when_closed

C = TypeVar("C", bound=Candidate)
T = TypeVar("T")

_MAX_WORKERS = 61 if sys.platform == "win32" else 256  # Windows can wait for no more
_SENDING = 1000  # what it costs to send a task, in compositions


@lru_cache(maxsize=1 << 12)
def _orbit_size(shape: Shape) -> int:
    """Count the compositions in the orbit of a shape."""
    return factorial(len(shape)) // prod(map(factorial, multiplicities(shape).values()))


def states_in(candidate: Candidate, shapes: Sequence[Shape]) -> int:
    """Count the states to evaluate. If order plays no part, a shape stands for its orbit."""
    return len(shapes) if candidate.symmetric else sum(map(_orbit_size, shapes))


@contextmanager
def executor_for(workers: int | Executor | None) -> Iterator[Executor | None]:
    """Give the caller's executor, which stays open, or a pool of that many processes.

    None means that the work is done in this process. That is so where no other can be started: in
    a browser, and in a daemon such as a worker of `multiprocessing.Pool`.
    """
    can_start_processes = sys.platform != "emscripten" and not current_process().daemon
    if workers is None or isinstance(workers, Executor):
        yield workers
    elif whole_number("workers", workers) > 1 and can_start_processes:
        with _pool(min(workers, _MAX_WORKERS)) as pool:
            yield pool
    else:
        yield None


@contextmanager
def _pool(size: int) -> Iterator[Executor]:
    """Give a pool whose workers end when the block is left, or when this process is killed."""
    # Any other way to start a process runs the user's script again, unless it has a guard.
    context = get_context("fork" if sys.platform == "linux" else None)
    pool = ProcessPoolExecutor(size, context, _start_worker)
    try:
        yield pool
    except KeyboardInterrupt:
        # Do not wait for the tasks in hand. Only from Python 3.14 is there `pool.kill_workers()`.
        workers = list(pool._processes.values())
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Leave Ctrl-C to the process that started this worker, and end when that process does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = parent_process()
    assert parent

    def end_after_parent() -> None:
        parent.join()
        os._exit(1)

    if sys.platform == "win32":
        Thread(target=end_after_parent, daemon=True).start()
    else:
        end_when_closed(parent.sentinel)  # which is a lifeline


def on_each_orbit(
    survey: Callable[[C, Shape], T], candidate: C, shapes: list[Shape], executor: Executor | None
) -> list[T]:
    """Give survey(candidate, shape) for each shape.

    A model that is a Python function records, in its `readers`, the symbols and floats that it has
    returned. What the workers' copies have recorded is added to ours.
    """
    if executor is None:
        return [survey(candidate, shape) for shape in shapes]
    import cloudpickle

    try:
        task = cloudpickle.dumps((survey, candidate))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"The model cannot be sent to workers: {error}.") from error
    chunks = list(_chunks(candidate, shapes))
    futures: dict[Sequence[Shape], Future[tuple[list[T], list[ComputedNumbers]]]] = {}
    results: list[T] = []
    try:
        # The longest tasks go first, so that the workers finish together.
        for chunk in sorted(chunks, key=partial(states_in, candidate), reverse=True):
            futures[chunk] = executor.submit(_run, task, chunk)
        for chunk in chunks:
            surveys, readers = futures[chunk].result()
            results += surveys
            for ours, theirs in zip(candidate.readers, readers):
                ours.include(theirs)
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


def _run(task: bytes, shapes: tuple[Shape, ...]) -> tuple[list[T], list[ComputedNumbers]]:
    """In a worker: give the surveys, and the symbols and floats that its copy of the model met."""
    survey, candidate = pickle.loads(task)
    return [survey(candidate, shape) for shape in shapes], candidate.readers


def _chunks(candidate: Candidate, shapes: list[Shape]) -> Iterator[tuple[Shape, ...]]:
    """Cut the shapes into runs of about equal cost."""
    # A task costs something to send, and the last one leaves a worker idle: balance the two.
    target = isqrt(_SENDING * states_in(candidate, shapes))
    start = cost = 0
    for end, shape in enumerate(shapes, 1):
        cost += states_in(candidate, [shape])
        if cost >= target or end == len(shapes):
            yield tuple(shapes[start:end])
            start = end
            cost = 0
