"""What the finite checks share: they go up one n at a time, and count their work."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import TypeVar

from ...arithmetic.conditions import both, positive
from ...arithmetic.values import Value
from ...candidates.candidate import Candidate
from ...certificates.counterexamples import Counterexample
from ...combinatorics import Shape
from ...errors import UndecidedError
from .parameter_range import ParameterRange
from .workers import arrangement_count

_QUESTION = 5  # the work of a question to the solver, in states

T = TypeVar("T")
R = TypeVar("R")


class Enumeration(ABC):
    least_search = 12  # items, when no n is given

    def __init__(self, candidate: Candidate, executor: Executor | None) -> None:
        self.parameter_range, self.executor = ParameterRange(candidate), executor
        self.n = 0  # every condition holds for up to this many items
        self.work = 0  # the states evaluated so far

    @abstractmethod
    def next_shapes(self) -> list[Shape]:
        """List the shapes that must be evaluated for n + 1 items."""

    @abstractmethod
    def examine(self, shapes: list[Shape]) -> Counterexample | None:
        """Check the conditions for n + 1 items, in order."""

    @abstractmethod
    def second_item(self) -> tuple[Value, Value]:
        """Give the weights with which the second item joins the first, and does not."""

    @property
    def most_listed(self) -> int:
        """The most items whose states can all be listed, by shape or by composition."""
        return 70 if self.parameter_range.candidate.symmetric else 28

    def cost(self, shapes: list[Shape]) -> int:
        """Count the states that n + 1 items take."""
        symmetric = self.parameter_range.candidate.symmetric
        return len(shapes) if symmetric else sum(map(arrangement_count, shapes))

    def advance(
        self, n: float, budget: float, progress: Callable[[int], None] | None = None
    ) -> Counterexample | None:
        """Go on to n items, but start no level that would take the work past the budget."""
        while self.n < n:
            shapes = self.next_shapes()
            cost = self.cost(shapes)
            if (
                self.work
                + cost
                + self.parameter_range.work
                + _QUESTION * self.parameter_range.region.questions
                > budget
            ):
                break
            self.work += cost
            if counterexample := self.examine(shapes):
                return counterexample
            self.n += 1
            if progress:
                progress(self.n)
        return None

    def degeneracy(self) -> str | None:
        """Say how the partition is trivial, if it is at every value in range."""
        if self.n < 2:
            return None
        try:
            joins, opens = map(positive, self.second_item())
            if self.parameter_range.point_where(both(joins, opens)) is not None:
                return None
            if self.parameter_range.point_where(opens) is None:
                return "one block for ever"
            if self.parameter_range.point_where(joins) is None:
                return "only singletons"
        except UndecidedError:
            return None
        return "one block for ever or only singletons"


def first_found(items: Iterable[T], test: Callable[[T], R | None]) -> R | None:
    """Give the first finding. A doubt about one item stands only if no other item settles it."""
    doubt = None
    for item in items:
        try:
            if (found := test(item)) is not None:
                return found
        except UndecidedError as error:
            doubt = doubt or error
            error.__traceback__ = None
    if doubt:
        raise doubt
    return None
