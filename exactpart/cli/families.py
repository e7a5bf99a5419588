"""exactpart families"""

import click

from ..display.grid import Column
from ..display.table import Table
from ..families import spelling
from .options import format_option


@click.command()
@format_option("csv", "markdown", "latex", "html")
def families(format: str) -> None:
    """List the families and constructions, each with its formula and its range."""
    columns = [
        Column(key, key.title(), redundant=key == "name")
        for key in ("name", "call", "formula", "range")
    ]
    rows = ((x.name, f"{x.name}({x.arguments})", x.formula, x.range) for x in spelling.families())
    table = Table(columns, rows)
    if format != "text":
        print(table.render(format))
        return
    # Side by side, the columns would be too wide for a terminal.
    entries = (f"{call}\n  {formula}\n  Range: {where}" for _, call, formula, where in table.rows)
    print("\n\n".join(entries))
