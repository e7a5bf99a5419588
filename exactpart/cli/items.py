"""The option -n, where it takes several numbers of items."""

from __future__ import annotations

import re
from collections.abc import Sequence

import click

_NUMBER = r"\s*\+?(\d{1,3}(?:[,_]\d{3}){1,5}|\d{1,18})\s*"

items_option = click.option(
    "-n", "items", required=True, metavar="N|A..B|A,B", help="The number of items."
)


def read_items(text: str, often_a_list: bool = False) -> Sequence[int]:
    """Read "8", the list "5,10,20", or the range "1..8", which may be typed "1-8" or "1:8".

    A comma may group thousands. With `often_a_list`, "10,100" is two numbers, and "10,000" is one.
    """
    found = re.fullmatch(rf"{_NUMBER}(?:(?:\.{{2,3}}|[-–:…]){_NUMBER})?", text)
    if often_a_list and re.fullmatch(r"\s*\d+(,[1-9]\d*)+\s*", text):
        found = None
    if found:
        ends = [int(x.replace(",", "")) for x in found.groups() if x]
        if 1 <= ends[0] <= ends[-1]:
            return range(ends[0], ends[-1] + 1)
    elif re.fullmatch(r"\s*[1-9]\d{0,17}(\s*[, ]\s*[1-9]\d{0,17})+\s*", text):
        return sorted(set(map(int, re.findall(r"\d+", text))))
    message = f"{text!r} must be a whole number from 1, a range such as 1..8, or a list."
    raise click.BadParameter(message, param_hint="'-n'")
