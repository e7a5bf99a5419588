"""How the package's processes end: by a signal, or with the process that started them.

A lifeline is a pipe to which nothing is ever written. The parent holds its writing end, which the
system closes however the parent ends, even by SIGKILL. A child then ends too.
"""

from __future__ import annotations

import os
import signal
from contextlib import suppress

# Each of these ends a process on the spot unless it is caught. Windows has only the first two.
# SIGALRM and SIGUSR1 are left alone: a library may handle them in C, which Python cannot see.
_NAMES = "SIGTERM", "SIGBREAK", "SIGHUP", "SIGQUIT", "SIGXCPU"


def fatal_signals() -> list[signal.Signals]:
    """Give the signals that ask a process to end, and that this one neither handles nor ignores."""
    return [x for x in signal.Signals if x.name in _NAMES and signal.getsignal(x) is signal.SIG_DFL]


def die_of(cause: int) -> None:
    """End as if this signal had never been caught, so that the caller can tell what happened."""
    signal.signal(cause, signal.SIG_DFL)
    signal.raise_signal(cause)


def end_when_closed(reading: int) -> None:
    """End this process once the other end of a lifeline closes, given its reading end. POSIX only.

    The system reports the closing by SIGIO, which macOS ignores by default. A handler in Python
    would wait for a long call into FLINT to return, so the handler is C's own `_exit`.
    """
    import ctypes
    import fcntl

    libc = ctypes.CDLL(None)
    libc.signal(signal.SIGIO, libc._exit)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGIO])
    fcntl.fcntl(reading, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(reading, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
    with suppress(BlockingIOError):  # which means that the pipe is still open
        os.read(reading, 1)  # the parent may have ended before the signal was set up
        os._exit(1)
