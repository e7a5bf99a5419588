"""A progress bar that the parent process draws, from what the child that does the work reports.

The child writes its progress into memory that the two share. The bar must be gone before the child
prints anything, so the child's first write sends a byte to the parent, and waits for one in return.
"""

from __future__ import annotations

import io
import mmap
import os
import select
import socket
import stat
import struct
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, TextIO

from .. import progress

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer
    from rich.progress import Progress

_QUIET = 1.0  # seconds before the bar appears
_MOMENT = 0.001  # seconds, for a child that is on its way out
_REPORT = struct.Struct("qq80s")  # done, total and text


class ProgressBar:
    """Make it before the fork. Then each process calls its own methods."""

    def __init__(self) -> None:
        self._report = mmap.mmap(-1, _REPORT.size)
        self._parents_end, self._childs_end = socket.socketpair()
        self._started = time.monotonic()
        self._drawn: Progress | None = None
        is_typing = "-" in sys.argv and os.isatty(0)
        self._may_draw = sys.stderr.isatty() and not is_typing

    def start_in_child(self) -> None:
        """Share the progress, and have the bar erased for good before anything else is shown."""
        self._parents_end.close()
        if sys.stderr.isatty():
            progress.listeners.append(self._share)
            line = self._childs_end.dup()

            @cache  # so that it asks only once
            def have_erased() -> None:
                line.send(b"?")
                line.recv(1)

            sys.stdout = _preceded_by(have_erased, sys.stdout)
            sys.stderr = _preceded_by(have_erased, sys.stderr)
        self._childs_end.detach()  # it stays open until the child ends, which wakes the parent

    def _share(self, text: str, done: int, total: int) -> None:
        _REPORT.pack_into(self._report, 0, done, total, text.encode())

    def start_in_parent(self) -> None:
        self._childs_end.close()

    def attend(self, seconds: float) -> None:
        """Wait so long and then draw, unless the child is about to print or to end."""
        if select.select([self._parents_end], [], [], seconds)[0]:
            self.erase()
            with suppress(OSError):  # the child has ended
                self._parents_end.send(self._parents_end.recv(1))
            time.sleep(_MOMENT)
        elif self._may_draw and time.monotonic() > self._started + _QUIET:
            self._draw()

    def _draw(self) -> None:
        self._drawn = self._drawn or _new_bar()
        done, total, text = _REPORT.unpack(self._report)
        (task,) = self._drawn.tasks
        task.description = text.rstrip(b"\0").decode(errors="ignore") or "Working"
        task.completed, task.total = done, total or None
        self._drawn.update(task.id, seconds=time.monotonic() - self._started, refresh=True)

    def erase(self) -> None:
        """Take the bar off the screen for good."""
        if self._drawn:
            with suppress(OSError):  # the terminal has been closed
                self._drawn.stop()
        self._drawn, self._may_draw = None, False


def _preceded_by(action: Callable[[], None], stream: TextIO) -> TextIO:
    """Give a stream that acts before each write, unless it leads to a file, which no one sees."""
    if stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
        return stream

    class Preceded(io.FileIO):
        def write(self, data: ReadableBuffer) -> int:
            action()
            return super().write(data)

    raw = io.BufferedWriter(Preceded(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(raw, stream.encoding, stream.errors, line_buffering=stream.isatty())


def _new_bar() -> Progress:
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
