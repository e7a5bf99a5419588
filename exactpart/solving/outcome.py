"""What a search has found so far, and where it gave up."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from ..combinatorics import Composition
from ..display.report import Line
from ..errors import LimitError, UndecidedError
from ..verification.reports import assignments
from .branch import Branch, Budget, OutOfWork, size
from .constraints import Equation, Formulas
from .unknowns import is_call

BRIEF = 25  # terms: a longer formula would not help to say where the search stopped


class Found(NamedTuple):
    branch: Branch  # its condition is the range
    candidate: Formulas  # with a formula in place of each unknown function, where there is one
    n: int | None  # how many items it was checked for, or None for all


class Forced(NamedTuple):
    """An equation that narrowed a branch. It is owed at `state`, or else follows from others."""

    branch: Branch
    state: Composition | None
    equation: Equation


@dataclass
class Outcome:
    found: list[Found] = field(default_factory=list)
    forced: list[Forced] = field(default_factory=list)
    doubts: list[Line] = field(default_factory=list)
    reasons: list[Line] = field(default_factory=list)  # why there may be no solution at all

    def doubt(self, branch: Branch, reason: Line) -> None:
        """Note that a branch may hold solutions that are not listed."""
        if branch.guessed:  # the branch that it came from has its own entry
            return
        values = {
            name: x for name, x in branch.values.items() if not is_call(name) and size(x) <= BRIEF
        }
        place = [*assignments(values), ": "] if values else []
        if (line := [*place, *reason]) not in self.doubts:
            self.doubts.append(line)

    @contextmanager
    def guarding(self, branch: Branch) -> Iterator[None]:
        """Give up on this branch alone, if a sign cannot be settled or a value is too large."""
        try:
            yield
        except (UndecidedError, LimitError) as error:
            self.doubt(branch, [str(error).removesuffix(".")])

    @contextmanager
    def within(self, budget: Budget) -> Iterator[None]:
        """Start the budget afresh, and stop when it is spent."""
        budget.left = budget.work
        try:
            yield
        except OutOfWork:
            self.doubt(Branch(budget), ["the search reached its budget of work"])

    def widest(self) -> list[Found]:
        """List the solutions that no other holds."""
        kept: list[Found] = []
        for one in sorted(self.found, key=lambda x: len(x.branch.values)):
            if not any(_holds(other, one) for other in kept):
                kept = [*(other for other in kept if not _holds(one, other)), one]
        return kept


def _holds(wide: Found, narrow: Found) -> bool:
    if wide.n is not None and (narrow.n is None or narrow.n > wide.n):
        return False
    return wide.branch.contains(narrow.branch)
