"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Callable, Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from ..errors import InputError

__all__ = ["FilePath", "ending", "write_file", "write_text"]

FilePath: TypeAlias = str | os.PathLike[str]


def ending(path: FilePath, known: Collection[str]) -> str:
    """Give the ending of a file's name in lower case, or refuse one that is not known.

    >>> ending("tree.SVG", [".svg", ".png"])
    '.svg'
    """
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise InputError(
            f"Cannot tell the format of {os.fspath(path)!r}: end its name in one of "
            f"{', '.join(known)}."
        )
    return suffix


def write_file(path: FilePath, write: Callable[[Path], object]) -> None:
    """Have `write` make a draft beside the file, and move it into place once it is complete.

    A failure leaves an existing file as it was. A link is followed, and permissions are kept.
    """
    target = Path(os.path.realpath(os.path.expanduser(path)))
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError("It is read-only" if target.is_file() else "It is not an ordinary file")
        with TemporaryDirectory(dir=target.parent, prefix=".exactpart-") as folder:
            draft = Path(folder, "draft")
            write(draft)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {os.fspath(path)!r}: {error.strerror or error}.") from error


def write_text(path: FilePath, text: str) -> None:
    """Write text and a last line end, in UTF-8, whole or not at all."""
    write_file(path, lambda draft: draft.write_text(text + "\n", encoding="utf-8"))
