"""The argument MODEL, which every command reads in the same way."""

from __future__ import annotations

import click

from ..families.spelling import parse
from ..models.model import Model


def optional_model(text: str | None, where: tuple[str, ...]) -> Model | None:
    """Read the MODEL of a command that also works without one."""
    if text is None and where:
        raise click.UsageError("--where gives the range of a MODEL's parameters: name the model.")
    return None if text is None else parse(text, where or None)
