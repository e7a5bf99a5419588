"""exactpart calibrate"""

from __future__ import annotations

import json

import click

from ..families import spelling
from ..inference import calibrate as calibration
from .options import format_option, prints_aside, where_option


@click.command()
@click.argument("model")
@where_option
@click.option("-n", type=int, required=True, help="The number of items.")
@click.option("--mean", required=True, metavar="K", help="The expected number of blocks.")
@click.option("--digits", type=int, default=15, show_default=True, help="Certified digits.")
@click.option("--no-limit", is_flag=True, help="Lift the limit on the size of a law.")
@format_option()
def calibrate(
    model: str, where: tuple[str, ...], n: int, mean: str, digits: int, no_limit: bool, format: str
) -> None:
    """Find the value of MODEL's one free parameter that gives K blocks on average."""
    with prints_aside():
        parsed = spelling.parse(model, where or None)
        found = calibration.calibrate(parsed, n, mean=mean, digits=digits, limit=not no_limit)
    ((name, value),) = found.items()
    print(json.dumps({name: str(value)}) if format == "json" else f"{name} = {value}")
