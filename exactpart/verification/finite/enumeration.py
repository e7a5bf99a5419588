"""What the finite checks share: they go up one n at a time, and count their work.

A state is a composition: the sizes of the blocks, in order of appearance. Its shape is the same
sizes in decreasing order. An `Enumeration` knows that every condition holds for up to `n` items, at
every parameter value in range, and `examine` extends that to n + 1 or gives a counterexample. So
the first counterexample has the fewest items possible. The conditions are those of lemma8.py for a
rule, of consistency.py for an EPPF, and of definition1.py for a rule that reads the whole history.

`ParameterRange` answers the questions about parameters: is there a value in range at which this
state is reached and that condition fails?
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import TypeVar

from ...arithmetic.conditions import both, positive
from ...arithmetic.values import Value
from ...candidates.candidate import Candidate
from ...certificates.counterexamples import Counterexample
from ...errors import UndecidedError
from .parameter_range import ParameterRange

ONE_BLOCK = "one block for ever"
SINGLETONS = "only singletons"

_QUESTION = 5  # the work of a question to the solver, in states

T = TypeVar("T")
R = TypeVar("R")


class Enumeration(ABC):
    least_search = 12  # items, when no n is given

    def __init__(self, candidate: Candidate, executor: Executor | None) -> None:
        self.candidate = candidate
        self.parameter_range = ParameterRange(candidate)
        self.executor = executor  # of the workers that share the shapes, if any
        self.n = 0  # every condition holds for up to this many items
        self.work = 0  # the states evaluated so far

    @abstractmethod
    def prepare(self) -> int:
        """Work out which states must be evaluated for n + 1 items, and count them."""

    @abstractmethod
    def examine(self) -> Counterexample | None:
        """Evaluate those states, and check the conditions for n + 1 items, in order."""

    @abstractmethod
    def second_item(self) -> tuple[Value, Value]:
        """Give the weights with which the second item joins the first, and does not."""

    @property
    def most_listed(self) -> int:
        """The most items whose states can all be listed, by shape or by composition."""
        return 70 if self.candidate.symmetric else 28

    def advance(
        self, n: float, budget: float, progress: Callable[[int], None] | None = None
    ) -> Counterexample | None:
        """Go on to n items, but start no level that would take the work past the budget."""
        while self.n < n:
            cost = self.prepare()
            questions = self.parameter_range.region.questions
            spent = self.work + self.parameter_range.work + _QUESTION * questions
            if spent + cost > budget:
                break
            self.work += cost
            if counterexample := self.examine():
                return counterexample
            self.n += 1
            if progress:
                progress(self.n)
        return None

    def degeneracy(self) -> str | None:
        """Say how the partition is trivial, if it is at every value in range.

        By exchangeability, if the second item surely joins the first then so does every item, and
        if it never does then no two items share a block.
        """
        if self.n < 2:
            return None
        try:
            joins, opens = map(positive, self.second_item())
            if self.parameter_range.point_where(both(joins, opens)) is not None:
                return None
            if self.parameter_range.point_where(opens) is None:
                return ONE_BLOCK
            if self.parameter_range.point_where(joins) is None:
                return SINGLETONS
        except UndecidedError:
            return None
        return "one block for ever or only singletons"


def first_found(items: Iterable[T], test: Callable[[T], R | None]) -> R | None:
    """Give the first result of the test that is not None.

    A test that cannot be decided is passed over, since a failure at another item settles the
    matter. If there is no such failure, its `UndecidedError` is raised after all.
    """
    doubt = None
    for item in items:
        try:
            if (found := test(item)) is not None:
                return found
        except UndecidedError as error:
            doubt = doubt or error.with_traceback(None)
    if doubt:
        raise doubt
    return None
