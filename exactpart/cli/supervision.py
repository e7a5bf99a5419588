"""Do a command's work in a child process, while the parent shows progress and heeds Ctrl-C.

One call into FLINT can take a minute, during which Python runs neither a thread nor a signal
handler. And where memory runs out, FLINT aborts the process without a word to Python.
"""

from __future__ import annotations

import io
import mmap
import os
import select
import signal
import socket
import stat
import struct
import sys
import threading
import time
from contextlib import suppress
from functools import cached_property
from typing import Any

from .. import progress
from .options import BAD_INPUT, FAULT, INTERRUPTED

_QUIET, _GRACE, _TICK = 1.0, 0.5, 0.1  # seconds: before progress, after Ctrl-C, between looks
_STATUS = struct.Struct("qq80s")  # done, total and text, in memory that the two share


def supervise() -> None:
    """Return in the child. The parent waits for it, and exits with its status."""
    is_alone = threading.active_count() == 1
    has_own_streams = (sys.stdout, sys.stderr) == (sys.__stdout__, sys.__stderr__)
    if not (hasattr(os, "fork") and is_alone and has_own_streams):
        return
    status, (ours, theirs), lifeline = mmap.mmap(-1, _STATUS.size), socket.socketpair(), os.pipe()
    sys.stdout.flush()
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        child = os.fork()
    except OSError:  # no more processes are allowed, so the work is done in this one
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        return
    if child:
        theirs.close()
        os._exit(_Parent(child, ours, status).wait())
    ours.close()
    _end_with_parent(*lifeline)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt_once)
    if sys.stderr.isatty():
        _report_to(theirs, status)
    theirs.detach()  # it closes as the child ends, which wakes the parent
    signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _end_with_parent(reading: int, writing: int) -> None:
    """If the parent is killed, its end of the pipe closes, and the signal for that is fatal."""
    import fcntl

    os.close(writing)
    fcntl.fcntl(reading, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(reading, fcntl.F_SETFL, os.O_ASYNC)


def _interrupt_once(*_: object) -> None:
    """Ctrl-C comes twice: from the terminal, and from the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def _report_to(parent: socket.socket, status: mmap.mmap) -> None:
    """Share the progress, and have it cleared for good before anything else is shown."""
    line, asked = parent.dup(), threading.Event()
    progress.listeners.append(
        lambda text, done, total: _STATUS.pack_into(status, 0, done, total, text.encode())
    )

    class Cleared(io.FileIO):
        def write(self, data: Any) -> int:
            if not asked.is_set():
                asked.set()
                line.send(b"?")
                line.recv(1)
            return super().write(data)

    for name in "stdout", "stderr":
        stream = getattr(sys, name)
        if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            raw = io.BufferedWriter(Cleared(stream.fileno(), "w", closefd=False))
            text = io.TextIOWrapper(raw, stream.encoding, stream.errors, None, stream.isatty())
            setattr(sys, name, text)


class _Parent:
    def __init__(self, child: int, line: socket.socket, status: mmap.mmap) -> None:
        self.child, self.line, self.status = child, line, status
        self.started, self.deadline = time.monotonic(), float("inf")
        is_typing = "-" in sys.argv and os.isatty(0)
        self.may_show = sys.stderr.isatty() and not is_typing

    def wait(self) -> int:
        """Give the exit status."""
        if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
            signal.signal(signal.SIGINT, self._interrupt)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        pause = _TICK
        while not (ended := os.waitpid(self.child, os.WNOHANG))[0]:
            if time.monotonic() > self.deadline:
                self._kill()
            elif pause < _TICK:
                time.sleep(pause)
            elif select.select([self.line], [], [], pause)[0]:
                self._clear()
                with suppress(OSError):
                    pause = _TICK if self.line.send(self.line.recv(1)) else 0.001
                    continue
                pause = 0.001  # the child is on its way out
            elif self.may_show and time.monotonic() > self.started + _QUIET:
                self._show()
        self._clear()
        code = os.waitstatus_to_exitcode(ended[1])
        return code if code >= 0 else self._explained(signal.Signals(-code))

    def _interrupt(self, *_: object) -> None:
        self.deadline = min(self.deadline, time.monotonic() + _GRACE)
        with suppress(ProcessLookupError):
            os.kill(self.child, signal.SIGINT)

    def _kill(self) -> None:
        import psutil

        with suppress(psutil.Error):
            child = psutil.Process(self.child)
            for process in [child, *child.children(recursive=True)]:
                process.kill()
        time.sleep(0.01)

    def _explained(self, cause: signal.Signals) -> int:
        if self.deadline < float("inf"):
            message, code = "Interrupted.", INTERRUPTED
        elif cause in (signal.SIGABRT, signal.SIGKILL):
            message, code = f"Stopped by {cause.name}, most likely for lack of memory.", BAD_INPUT
        elif cause in (signal.SIGSEGV, signal.SIGFPE, signal.SIGBUS, signal.SIGILL):
            message, code = f"{cause.name} is a fault in exactpart, and there is no result.", FAULT
        else:
            return 128 + cause
        with suppress(OSError):
            print(f"exactpart: {message}", file=sys.stderr, flush=True)
        return code

    @cached_property
    def _bar(self) -> Any:
        from rich import progress as bars
        from rich.console import Console

        console = Console(stderr=True, force_interactive=True)
        text = bars.TextColumn("{task.description}", markup=False)
        clock = bars.TextColumn("{task.fields[seconds]:.0f} s")
        columns = text, bars.BarColumn(24), bars.TaskProgressColumn(), clock
        bar = bars.Progress(*columns, console=console, transient=True, auto_refresh=False)
        bar.add_task("", seconds=0)
        bar.start()
        console.show_cursor()  # or it would stay hidden if this process were killed
        return bar

    def _show(self) -> None:
        done, total, text = _STATUS.unpack(self.status)
        (task,) = self._bar.tasks
        task.description = text.rstrip(b"\0").decode(errors="ignore") or "Working"
        task.completed, task.total = done, total or None
        self._bar.update(task.id, seconds=time.monotonic() - self.started, refresh=True)

    def _clear(self) -> None:
        if self.may_show and "_bar" in vars(self):
            self._bar.stop()
        self.may_show = False
