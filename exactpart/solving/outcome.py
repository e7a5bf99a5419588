"""What a search has found so far, and where it gave up.

The search for the parameter values that make a model exchangeable splits them into branches. A
`Branch` is a set of values: some parameters are formulas in the rest, which meet a condition. Each
branch ends in one of three ways. It is shown to hold no solution, and is forgotten. Or its
solutions are `Found`. Or the search cannot go on with it, and records a `Gap`. So the solutions are
complete exactly when there is no gap, and every way of giving up has to pass through `doubt`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from ..arithmetic.substitution import Point
from ..candidates.candidate import Candidate
from ..certificates.certificate import Theorem
from ..combinatorics import Composition
from ..errors import LimitError, UndecidedError
from ..formulas.expression import Expression
from .branch import Branch, Budget, OutOfWork, size
from .constraints import Equation, Formulas
from .unknowns import is_call

BRIEF = 25  # terms: a longer formula would not help to say where the search stopped


class Found(NamedTuple):
    """A set of values that all work."""

    branch: Branch  # its condition is the range
    candidate: Formulas  # with a formula in place of each unknown function, where there is one
    n: int | None  # how many items it was checked for, or None for all
    conditions: tuple[Expression, ...] = ()  # the equations for a function that has no formula


class Owed(NamedTuple):
    """An equation that narrowed a branch, kept for a reader, with what was known by then."""

    values: Point
    degeneracy: str | None
    state: Composition | None  # at which it is owed, or None if it follows from others
    equation: Equation


class Gap(NamedTuple):
    """Where a search gave up. The report has a sentence for each `kind`, with room for `detail`."""

    kind: str
    detail: int | str | Expression | None = None
    values: Point | None = None  # of the parameters, as far as they were known


@dataclass
class Outcome:
    """The record of one call of `solve`, which all its searches share."""

    found: list[Found] = field(default_factory=list)
    forced: list[Owed] = field(default_factory=list)
    doubts: list[Gap] = field(default_factory=list)
    hopeless: list[Candidate] = field(default_factory=list)  # components that never work
    known: list[Theorem] = field(default_factory=list)  # what the search has taken as known
    asked: tuple[str, ...] = ()  # the user's parameters, if a theorem has added others

    def doubt(
        self, branch: Branch, kind: str, detail: int | str | Expression | None = None
    ) -> None:
        """Note that a branch may hold solutions that are not listed."""
        if branch.guessed:  # the branch that it came from has its own entry
            return
        values = {
            name: x for name, x in branch.values.items() if not is_call(name) and size(x) <= BRIEF
        }
        if (gap := Gap(kind, detail, values)) not in self.doubts:
            self.doubts.append(gap)

    @contextmanager
    def guarding(self, branch: Branch) -> Iterator[None]:
        """Give up on this branch alone, if a sign cannot be settled or a value is too large."""
        try:
            yield
        except (UndecidedError, LimitError) as error:
            self.doubt(branch, "error", str(error).removesuffix("."))

    @contextmanager
    def within(self, budget: Budget) -> Iterator[None]:
        """Start the budget afresh, and stop when it is spent."""
        budget.left = budget.work
        try:
            yield
        except OutOfWork:
            self.doubt(Branch(budget), "budget")

    def widest(self) -> list[Found]:
        """List the solutions that no other holds."""
        kept: list[Found] = []
        for one in sorted(self.found, key=lambda x: len(x.branch.values)):
            if not any(_holds(other, one) for other in kept):
                kept = [*(other for other in kept if not _holds(one, other)), one]
        return kept


def _holds(wide: Found, narrow: Found) -> bool:
    """Say whether one solution holds another's values, for at least as many items."""
    if wide.n is not None and (narrow.n is None or narrow.n > wide.n):
        return False
    return wide.branch.contains(narrow.branch)
