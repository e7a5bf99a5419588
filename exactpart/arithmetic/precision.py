"""FLINT's two global settings: the working precision of balls, and the length of power series.

FLINT has one precision for the whole process. A ball is right at any precision, and is only
tighter at a higher one. So while several threads work, FLINT runs at the highest that any of them
asks for, and when the last is done it gets back the one that it had. No thread waits for another's
work, which could deadlock with the lock of a `cached_property`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock, get_ident

from flint import ctx

_lock, _series_lock = Lock(), Lock()
_asked: dict[int, int] = {}  # by thread
_at_rest = 0  # FLINT's precision before the first of them asked


def working_bits() -> int:
    """Give the precision that this thread can count on."""
    return _asked.get(get_ident()) or (_at_rest if _asked else int(ctx.prec))


@contextmanager
def at_precision(bits: int) -> Iterator[None]:
    """Compute balls with at least so many bits.

    >>> with at_precision(200):
    ...     working_bits()
    200
    """
    before = _asked.get(get_ident())
    try:
        _ask(bits)
        yield
    finally:
        _ask(before)


@contextmanager
def series_length(terms: int) -> Iterator[None]:
    """Compute power series to so many terms. Do nothing else meanwhile: other threads wait.

    python-flint cuts the result of each operation on a series at the global `ctx.cap`, whatever
    length the series was made with, and then gives 0 for the coefficients that it dropped.
    """
    with _series_lock:
        before = ctx.cap
        try:
            ctx.cap = terms
            yield
        finally:
            ctx.cap = before


def _ask(bits: int | None) -> None:
    """Record this thread's precision, or None when it is done, and give FLINT the highest."""
    global _at_rest
    with _lock:
        if not _asked:
            _at_rest = ctx.prec
        if bits:
            _asked[get_ident()] = bits
        else:
            _asked.pop(get_ident(), None)
        ctx.prec = max(_asked.values(), default=_at_rest)
