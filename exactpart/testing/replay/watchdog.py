"""One run of the sampler, and a timer that interrupts it if it computes for ever."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

__tracebackhide__ = True

PATIENCE = 5.0
_TICKS = 5


def call_sampler(call: Callable[[Any], Any], argument: Any) -> Any:
    """Run the sampler to its end, which for a lazy one means listing what it yields."""
    result = call(argument)
    return list(result) if hasattr(result, "__next__") else result


def importing() -> bool:
    """Say whether the sampler is in the middle of an import, which is no part of its law."""
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code is not call_sampler.__code__:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False


@contextmanager
def watchdog(
    patience: float, runs: Callable[[], int], stop: Callable[[str], None]
) -> Iterator[None]:
    """Call `stop` once the count of runs has stood still for `patience` seconds of CPU time.

    Signals reach only the main thread, and Windows has no such timer: there nothing is watched.
    """
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield
        return
    last, stalled = -1, 0

    def tick(number: int, frame: FrameType | None) -> None:
        nonlocal last, stalled
        stalled = stalled + 1 if runs() == last and not importing() else 0
        last = runs()
        if stalled >= _TICKS:
            stop(
                f"One run computed for {patience:g} s without returning: "
                "it seems to have a loop without end."
            )

    handler = signal.signal(signal.SIGVTALRM, tick)
    timer = signal.getitimer(signal.ITIMER_VIRTUAL)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, patience / _TICKS, patience / _TICKS)
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        signal.signal(signal.SIGVTALRM, handler)
