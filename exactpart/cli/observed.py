"""The options that give a command an observed sample."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import click


def sample_options(*, required: bool) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Offer --given. The command gets the sizes as `given`, or None for no sample."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @click.option("--given", metavar="SIZES", required=required, help="The sample's sizes.")
        @wraps(command)
        def with_sample(given: str | None, **others: Any) -> None:
            from ..observed.typed import sizes_in

            command(given=None if given is None else sizes_in(given, "--given"), **others)

        return with_sample

    return decorate
