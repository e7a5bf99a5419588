"""The methods that seat the items one at a time, and the limits on them.

Any law can be had by pushing the mass through a `Chain`, so such a method ends most tables. A rule
gives the chain's steps directly. An EPPF need not be consistent, and so need have no steps: there
the chain counts the ways to reach each state of n items, weighs them by p, and the law is the
result divided by its total.

Here p is the EPPF, the probability of one set partition as a function of its block sizes. A `Chain`
is a Markov chain whose state is what the rule needs to know of the items so far. A `Request` holds
the model, n and any given sample, and a `Method` is one way to get the probabilities, or `Masses`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from math import inf

from ..arithmetic.values import ONE
from ..candidates.candidate import Candidate
from ..candidates.rules import Rule, Weights
from ..candidates.structure import structure_of
from ..combinatorics import Composition, grow
from ..combinatorics.history import History
from .chains import (
    AnyChain,
    OutOfBudget,
    OverPartitions,
    Seats,
    SeatsOf,
    any_weight,
    every_seat,
    probability_of,
)
from .costs import WITH_DIGITS, Cost
from .masses import Computed, Masses, Pushforward
from .methods import Method, with_costs
from .request import Request

MAX_EXACT_STATES = 220_000
_MAX_DIGITS_BELOW = 10_000_000  # in the denominators of the masses at one n
_LONG_SHOT = 20_000  # states to try when too many are possible, since a rule may reach few of them


def by_seating(name: str, chain_of: Callable[[Request], AnyChain | None]) -> Method:
    """Make the method that runs this chain from the request's sample, or from the first item."""

    def started(request: Request) -> AnyChain | None:
        chain = chain_of(request)
        return chain and replace(chain, given=request.start)

    return with_costs(name, started, _pushed, _costs)


def seats_for(request: Request) -> SeatsOf:
    """Give the weights with which a chain is to seat the next item."""
    if rule := _rule_of(request):
        return Seats(request.candidate, rule if request.exchangeable else None)
    return partial(_completions, request.candidate, request.n, request.by_shape)


def _rule_of(request: Request) -> Rule | None:
    """Give the rule that the model is, or that an exchangeable EPPF's ratios are."""
    candidate = request.candidate
    if request.exchangeable and structure_of(candidate).rule:
        return structure_of(candidate).rule
    return candidate if isinstance(candidate, Rule) else None


def _completions(eppf: Candidate, n: int, by_shape: bool, sizes: Composition) -> Weights:
    """Count each way to seat the items once, and at the last step weigh it by p."""
    if sum(sizes) < n - 1:
        return every_seat(sizes)
    p = cache(lambda j: probability_of(eppf, grow(sizes, j)))
    # If order plays no part, blocks of one size have one p: ask only about the first of them.
    first_of_size: dict[int, int] = {}
    seats = (
        first_of_size.setdefault(size, j) if by_shape else j for j, size in enumerate((*sizes, 0))
    )
    return Weights(list(map(p, seats)), ONE)


def _costs(request: Request, chain: AnyChain) -> Iterator[Cost]:
    if isinstance(chain.given, History):
        chain.given.require_few_continuations(chain.n)
    (states, what), most, advice = chain.size, chain.most_states, request.advice
    # Exact masses grow as they are added up, which over set partitions they never are.
    if request.exact and not isinstance(chain, OverPartitions):
        if states <= most:
            advice = WITH_DIGITS
        most = MAX_EXACT_STATES
    most //= chain.bulk
    if request.limit and states > most and not _reaches_few_states(chain):
        yield Cost(states, most, "there may be {} " + what, advice)


def _reaches_few_states(chain: AnyChain) -> bool:
    """Try the chain with no arithmetic: a rule that gives many seats the weight 0 stays small."""
    try:
        # Past 200 items a state is long, so fewer of them are tried.
        chain.run(any_weight, min(_LONG_SHOT, 200 * _LONG_SHOT // chain.n))
    except OutOfBudget:
        return False
    return True


def _pushed(request: Request, chain: AnyChain) -> Masses:
    run = partial(chain.run, room=_MAX_DIGITS_BELOW if request.limit else inf)
    masses = Computed(run, request.exact)
    if _rule_of(request):
        return masses
    return Pushforward(masses, {x: (i,) for i, x in enumerate(masses.outcomes)}, conditional=True)
