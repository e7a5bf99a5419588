"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from ..errors import ExactpartError, InputError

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
    """Give the file that a path leads to, and a place for a draft beside it."""
    target = Path(os.path.realpath(os.path.expanduser(path)))
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError("It is read-only" if target.is_file() else "It is not an ordinary file")
        with TemporaryDirectory(dir=target.parent, prefix=".exactpart-") as folder:
            yield target, Path(folder, "draft")
    except OSError as error:
        raise InputError(f"Cannot write {os.fspath(path)!r}: {error.strerror or error}.") from error


def write_file(path: FilePath, write: Callable[[Path], object]) -> None:
    """Have `write` make a draft beside the file, and move it into place once it is complete.

    A failure leaves an existing file as it was. A link is followed, and permissions are kept.
    """
    with _draft_for(path) as (target, draft):
        write(draft)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def write_text(path: FilePath, text: str | Iterable[str]) -> None:
    """Write a text, or lines as they come, in UTF-8 with a last line end, whole or not at all."""

    def write(draft: Path) -> None:
        with draft.open("w", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in ([text] if isinstance(text, str) else text))

    write_file(path, write)
