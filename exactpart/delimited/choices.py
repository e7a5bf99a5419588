"""The rows or columns that a user chooses: by name, by number, as a range or as a pattern."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from ..errors import InputError

Choice = str | int | Sequence[str | int]


def parts_of(choice: Choice | None) -> list[str]:
    """Split a choice at its commas, but not at those in brackets.

    >>> parts_of("oak, z[1,2]"), parts_of(["a,b", 3])
    (['oak', 'z[1,2]'], ['a,b', '3'])
    """
    if choice is None:
        return []
    parts = re.split(r",(?![^\[]*\])", str(choice)) if isinstance(choice, str | int) else choice
    return [str(part).strip() for part in parts]


def names_in(choice: Choice | None) -> list[str]:
    """List the names that a choice may mention."""
    ends = [end for part in parts_of(choice) for end in (part, *part.split(":"))]
    return [name for name in [str(choice), *ends] if name not in ("", "all", "None")]


def places(choice: Choice, names: Sequence[str], kind: str) -> list[int]:
    """Find what is chosen. `names` has an entry for each row or column, which may be empty.

    >>> names = ["site", "z[1]", "z[2]", "oak", "elm"]
    >>> places("z[*],elm", names, "column"), places("oak:", names, "column")
    ([1, 2, 4], [3, 4])
    """
    found: list[int] = []
    for part in [choice] if isinstance(choice, str) and choice in names else parts_of(choice):
        start, colon, end = part.partition(":")
        if part in names or not (colon or "*" in part):
            chosen: Sequence[int] = [place(part, names, kind)]
        elif colon:
            last = place(end, names, kind) if end else len(names) - 1
            chosen = range(place(start, names, kind) if start else 0, last + 1)
        else:
            pattern = re.compile(".*".join(map(re.escape, part.split("*"))))
            chosen = [i for i, name in enumerate(names) if pattern.fullmatch(name)]
        if not chosen:
            raise InputError(f"No {kind} matches {part!r}{some(names)}.")
        found += chosen
    return list(dict.fromkeys(found))


def place(choice: str | int, names: Sequence[str], kind: str) -> int:
    """Find one row or column by its name, or else by its number from 1."""
    choice = str(choice).strip()
    for spelt in str, str.casefold:
        found = [i for i, name in enumerate(names) if name and spelt(name) == spelt(choice)]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{len(found)} {kind}s are named {choice!r}.")
    if choice.isdecimal() and 1 <= float(choice) <= len(names):
        return int(choice) - 1
    by_name = f" or a name{some(names)}" if any(names) else ""
    raise InputError(
        f"There is no {kind} {choice!r}. Give a number from 1 to {len(names):,}{by_name}."
    )


def some(names: Sequence[str]) -> str:
    """Show the first few names, in brackets."""
    shown = [repr(name) for name in names if name]
    if shown[4:]:
        shown[4:] = ["..."]
    return f" ({', '.join(shown)})" if shown else ""


def heading(names: Sequence[str], j: int) -> str:
    """Name a column for a message: by its heading, or by its number."""
    return repr(names[j]) if names[j] else str(j + 1)


def unused_columns(names: Sequence[str], used: Iterable[int | None]) -> list[str]:
    """Name the columns that are left out. A long run is named by its ends.

    >>> unused_columns(["iter", "z1", "z2", "a", "b", "c", "d"], [1, 2])
    ["column 'iter'", "columns 'a' to 'd'"]
    """
    unused = sorted(set(range(len(names))).difference(used))
    return in_runs("column", unused, lambda j: heading(names, j))


def in_runs(kind: str, numbers: Sequence[int], name: Callable[[int], str] = str) -> list[str]:
    """Name some rising numbers, with each run of more than three as a range.

    >>> in_runs("line", [1, 2, 3, 4, 7])
    ['lines 1 to 4', 'line 7']
    """
    phrases = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        if len(run) > 3:
            phrases.append(f"{kind}s {name(run[0])} to {name(run[-1])}")
        else:
            phrases += [f"{kind} {name(number)}" for number in run]
    return phrases
