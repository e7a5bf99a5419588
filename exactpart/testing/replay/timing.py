"""Limits on the CPU time that a user's code may take."""

import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from ..conclusions import NeverReturns

__tracebackhide__ = True

PATIENCE = 5.0  # seconds for one run
_TICKS = 5
_PREPARING = "importlib.", "numba.", "llvmlite."  # importing and compiling are slow only once


class _Stalled(BaseException):
    """Leaves the user's code, past any `except Exception` of its own."""


def affordable(most: int, least: int, seconds: float) -> Iterator[int]:
    """Count to `most`, but from `least` on only for so many seconds."""
    yield from range(min(least, most))
    deadline = time.process_time() + seconds
    for i in range(least, most):
        if i % 16 == 0 and time.process_time() > deadline:
            return
        yield i


@contextmanager
def watchdog(patience: float, runs: Callable[[], int]) -> Iterator[None]:
    """Raise NeverReturns once the count of runs has stood still for `patience` seconds.

    Signals reach only the main thread, and Windows has no such timer: there nothing is watched.
    """
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    last, stalled = -1, 0

    def preparing(frame: FrameType | None) -> int:
        modules = (str(f.f_globals.get("__name__")) for f, _ in traceback.walk_stack(frame))
        return sum(module.startswith(_PREPARING) for module in modules)

    def tick(number: int, frame: FrameType | None) -> None:
        nonlocal last, stalled
        stalled = stalled + 1 if runs() == last and preparing(frame) <= outside else 0
        last = runs()
        if stalled >= _TICKS:
            raise _Stalled

    outside = preparing(sys._getframe())  # the assertion itself may be made during an import
    handler = signal.signal(signal.SIGVTALRM, tick)
    timer = signal.getitimer(signal.ITIMER_VIRTUAL)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, patience / _TICKS, patience / _TICKS)
        yield
    except _Stalled:
        raise NeverReturns(
            f"One run computed for {patience:g} s without returning: "
            "it seems to have a loop without end."
        ) from None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        signal.signal(signal.SIGVTALRM, handler)
