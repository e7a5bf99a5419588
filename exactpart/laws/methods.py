"""How a law picks its algorithm.

Each law has a table of `Method`s, from the quickest to the plainest. The first that applies to the
model is used. Whether one applies is read off the model's structure and never off its name, and all
that apply give the same law: `tests/laws/test_methods.py` runs each against the last.

A `Request` holds the model, n and the digits asked for. `Masses` are a law's probabilities, which
are computed only as they are read. A `Cost` is an estimate of the work, beside the limit on it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, Protocol, TypeVar

from ..errors import LimitError
from .costs import Cost
from .masses import Masses
from .request import Request

Form = TypeVar("Form")  # what a method works from, such as a Gibbs form or a Markov chain


@dataclass(frozen=True)
class Method(Generic[Form]):
    """One way to compute one law.

    applies   gives the form of the model that the method needs, or None if it has no such form
    work      sets up the masses, which are computed only as they are read
    costs     says what that will take. A method that only asks for other laws has none of its own
    """

    name: str
    applies: Callable[[Request], Form | None]
    work: Callable[[Request, Form], Masses]
    costs: Callable[[Request, Form], Iterable[Cost]] = lambda request, form: ()

    def run(self, request: Request, form: Form) -> Masses:
        """Do the work, unless it is past a limit."""
        for cost in self.costs(request, form):  # one by one, since a later estimate may be long
            request.admit(cost)
        return self.work(request, form)

    def attempt(self, request: Request) -> Masses | None:
        """Give the masses, or None if the method does not apply."""
        form = self.applies(request)
        return None if form is None else self.run(request, form)


class AnyMethod(Protocol):
    """A `Method`, whatever form it works from."""

    @property
    def name(self) -> str: ...

    def attempt(self, request: Request) -> Masses | None: ...


def by_first_method(
    table: Sequence[AnyMethod], request: Request, law: Callable[[Request], Masses]
) -> Masses:
    """Give the masses by the first method that applies. Every table has one for every model.

    `law` is the caller, which is asked again if a digit turns out to need an exact value.
    """
    attempts = (method.attempt(request) for method in table)
    masses = next(masses for masses in attempts if masses is not None)
    if not request.exact:
        masses.exact_plan = partial(_plan_exactly, law, request)
    return masses


def _plan_exactly(law: Callable[[Request], Masses], request: Request) -> Masses:
    if request.candidate.numerical:
        raise LimitError("This law is known only numerically, and has no exact values.")
    return law(replace(request, digits=None))


def ready_made(name: str, masses_of: Callable[[Request], Masses | None]) -> Method[Masses]:
    """Make a method of a function that leaves the work, and the limits, to other laws."""
    return Method(name, masses_of, lambda request, masses: masses)
