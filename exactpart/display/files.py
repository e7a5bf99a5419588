"""Write a file whole or not at all."""

import os
import shutil
import signal
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from ..errors import ExactpartError, InputError
from ..processes import die_of, fatal_signals

FIGURE_ENDINGS = (".svg", ".png", ".pdf")
FilePath: TypeAlias = str | os.PathLike[str]


def ending(path: FilePath, known: Collection[str]) -> str:
    """Give the ending of a file's name in lower case. Refuse a file that could not be written.

    >>> ending("tree.SVG", [".svg", ".png"])
    '.svg'
    """
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise InputError(
            f"Cannot tell the format of {os.fspath(path)!r}: end its name in one of "
            f"{', '.join(known)}."
        )
    if suffix in FIGURE_ENDINGS:
        require_matplotlib()
    with _draft_for(path):
        return suffix


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise ExactpartError(
            'Drawing needs matplotlib, from the plot extra: run pip install ".[plot]" in the clone.'
        ) from None


@contextmanager
def _draft_for(path: FilePath) -> Iterator[tuple[Path, Path]]:
    """Give the file that a path leads to, and an empty draft beside it with its permissions.

    The draft is made as any new file is. On Windows, one from `tempfile` would stay private.
    """
    target = Path(os.path.realpath(os.path.expanduser(path)))
    draft = target.parent / f".exactpart-{os.urandom(8).hex()}"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError("It is read-only" if target.is_file() else "It is not an ordinary file")
        with _removed_afterwards(draft):
            draft.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, draft)
            yield target, draft
    except OSError as error:
        raise InputError(f"Cannot write {os.fspath(path)!r}: {error.strerror or error}.") from error


@contextmanager
def _removed_afterwards(draft: Path) -> Iterator[None]:
    """Remove a draft that is still there, even if a signal such as SIGTERM ends the process."""

    def remove_and_die(cause: int, _frame: object) -> None:
        try:
            draft.unlink()
        finally:
            die_of(cause)

    may_catch = threading.current_thread() is threading.main_thread()
    caught = fatal_signals() if may_catch else []
    try:
        for cause in caught:
            signal.signal(cause, remove_and_die)
        yield
    finally:
        with suppress(OSError):  # it was moved into place, or never made
            draft.unlink()
        for cause in caught:
            signal.signal(cause, signal.SIG_DFL)


def write_file(path: FilePath, write: Callable[[Path], object]) -> None:
    """Have `write` make a draft beside the file, and move it into place once it is complete.

    A failure leaves an existing file as it was. A link is followed, and permissions are kept.
    """
    with _draft_for(path) as (target, draft):
        write(draft)
        draft.replace(target)


def write_text(path: FilePath, text: str | Iterable[str]) -> None:
    """Write a text, or lines as they come, in UTF-8 with a last line end, whole or not at all."""

    def write(draft: Path) -> None:
        with draft.open("w", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in ([text] if isinstance(text, str) else text))

    write_file(path, write)
