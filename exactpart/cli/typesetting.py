"""The options of a command that prints a table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, replace
from functools import wraps
from typing import Any

import click

from ..display.grid import Style
from ..display.table import Table
from ..progress import tracked
from .observed import take_reports
from .options import format_option


def prints_a_table(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `format`, and `show`, which prints a table as these options ask."""

    @format_option("csv", "markdown", "latex", "html")
    @click.option("--caption", help="Put this in the title's place. LaTeX numbers the table.")
    @click.option("--label", help="For LaTeX's \\ref, or a link's anchor.")
    @click.option("--title/--no-title", default=True, help="Keep the title, or drop it.")
    @click.option(
        "--common-denominator/--no-common-denominator",
        default=None,
        help="Say it once.  [default: if it is a formula, in Markdown, HTML and LaTeX]",
    )
    @click.option("--bare", is_flag=True, help="With --format latex: one tabular, and no title.")
    @wraps(command)
    def run(format: str, **arguments: Any) -> None:
        options = {field.name: arguments.pop(field.name) for field in fields(Style)}
        Style(**options)  # a slip is refused before the work, not after it

        def show(table: Table) -> None:
            if reports := take_reports():
                table = replace(table, notes=(*table.notes, *reports))
            for line in tracked(table.lines(format, **options), "Writing rows", len(table.rows)):
                print(line)

        command(format=format, show=show, **arguments)

    return run
