"""How a law picks its algorithm.

Each law has a table of `Method`s, from the quickest to the plainest. The first that applies to the
model is used. Whether one applies is read off the model's structure and never off its name, and all
that apply give the same law: `tests/laws/test_methods.py` runs each against the last.

A `Request` holds the model, n and the digits asked for. `Masses` are a law's probabilities, which
are computed only as they are read. A `Cost` is an estimate of the work, beside the limit on it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from ..errors import LimitError
from .costs import Cost
from .masses import Masses
from .request import Request

Form = TypeVar("Form")  # what a method works from, such as a Gibbs form or a Markov chain


class Method(NamedTuple):
    """One way to compute one law. `attempt` gives None if it does not apply to the request."""

    name: str
    attempt: Callable[[Request], Masses | None]


def with_costs(
    name: str,
    applies: Callable[[Request], Form | None],
    work: Callable[[Request, Form], Masses],
    costs: Callable[[Request, Form], Iterable[Cost]],
) -> Method:
    """Make a method that does work of its own, and does not only ask for other laws.

    applies   gives the form of the model that the method needs, or None if it has no such form
    work      sets up the masses, which are computed only as they are read
    costs     says what that will take, so that it can be refused beforehand
    """

    def attempt(request: Request) -> Masses | None:
        if (form := applies(request)) is None:
            return None
        for cost in costs(request, form):  # one by one, since a later estimate may be long
            request.admit(cost)
        return work(request, form)

    return Method(name, attempt)


def by_first_method(
    table: Sequence[Method], request: Request, law: Callable[[Request], Masses]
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
