"""Do a command's work in a child process, while the parent shows progress and heeds Ctrl-C.

One call into FLINT can take a minute, during which Python runs neither a thread nor a signal
handler. And where memory runs out, FLINT aborts the process without a word to Python.

To the caller the two are one process. The parent passes on each signal that asks it to end, and
ends as the child does. If the parent is killed outright, the child's lifeline closes and ends it.
"""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

from ..processes import die_of, end_when_closed, fatal_signals
from .options import BAD_INPUT, FAULT, INTERRUPTED
from .progress_bar import ProgressBar

_TICK = 0.1  # seconds between looks at the child
# Seconds after Ctrl-C. A child that is still there gets SIGTERM, which ends it at once unless it
# has a draft file to remove. Failing that, it gets SIGKILL.
_UNTIL_SIGTERM, _UNTIL_SIGKILL = 0.5, 5.0


def supervise() -> None:
    """Return in the child. The parent waits for it, and exits with its status.

    Where there can be no child, return in this process, which then does the work unsupervised.
    """
    can_fork = sys.platform not in ("win32", "emscripten") and threading.active_count() == 1
    has_own_streams = (sys.stdout, sys.stderr) == (sys.__stdout__, sys.__stderr__)
    if not (can_fork and has_own_streams):
        return
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it is ignored, the child's status is lost
    bar = ProgressBar()
    reading, writing = os.pipe()  # the child's lifeline
    sys.stdout.flush()
    # A signal waits until each process has its handlers.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, *fatal_signals()])
    try:
        child = os.fork()
    except OSError:  # no more processes are allowed
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return
    if child:
        parent = _Parent(child, bar)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        parent.end_with_child()
    os.close(writing)
    bar.start_in_child()
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt_once)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    end_when_closed(reading)


def _interrupt_once(*_: object) -> None:
    """Ctrl-C comes twice: from the terminal, and from the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


class _Parent:
    """The process that the user started, once it has a child to do the work."""

    def __init__(self, child: int, bar: ProgressBar) -> None:
        self.child, self.bar = child, bar
        self.interrupted_at: float | None = None
        self.passed_on = fatal_signals()
        bar.start_in_parent()
        for cause in self.passed_on:
            signal.signal(cause, self._send)
        if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
            signal.signal(signal.SIGINT, self._interrupt)

    def end_with_child(self) -> NoReturn:
        """Wait for the child, and end with its status or by the signal that ended it."""
        code = self._wait()
        self.bar.erase()
        if code >= 0:
            os._exit(code)
        cause = -code
        if self.interrupted_at is not None:
            _exit_saying("Interrupted.", INTERRUPTED)
        if cause in (signal.SIGABRT, signal.SIGKILL):
            name = signal.Signals(cause).name
            _exit_saying(f"Stopped by {name}, most likely for lack of memory.", BAD_INPUT)
        if cause in (signal.SIGSEGV, signal.SIGFPE, signal.SIGBUS, signal.SIGILL):
            name = signal.Signals(cause).name
            _exit_saying(f"{name} is a fault in exactpart, and there is no result.", FAULT)
        if cause in self.passed_on:
            die_of(cause)
        os._exit(128 + cause)  # as a shell reports it

    def _wait(self) -> int:
        """Give the child's exit status, or minus the signal that ended it."""
        while True:
            has_ended, status = os.waitpid(self.child, os.WNOHANG)
            if has_ended:
                return os.waitstatus_to_exitcode(status)
            if self.interrupted_at is not None:
                waited = time.monotonic() - self.interrupted_at
                if waited > _UNTIL_SIGTERM:
                    self._send(signal.SIGKILL if waited > _UNTIL_SIGKILL else signal.SIGTERM)
            with suppress(OSError):  # the terminal has been closed
                self.bar.attend(_TICK)

    def _interrupt(self, *_: object) -> None:
        self.interrupted_at = self.interrupted_at or time.monotonic()
        self._send(signal.SIGINT)

    def _send(self, cause: int, _frame: object = None) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.child, cause)


def _exit_saying(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        print(f"exactpart: {message}", file=sys.stderr, flush=True)
    os._exit(status)
