"""The sample on which a law is conditioned: read it, and make sure that the model can give it.

Conditioning on a sample of probability 0 means nothing, so such a sample is refused, with the
reason where one can be found. For a model with parameters, possible means possible at some value in
their range, its `region`. A sample is its block sizes or, for a rule under which the order of
arrival matters, its labels: the block of each item in turn. A `Request` holds the model, the
sample, and n, which counts the sample's items too.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import mul

from ..arithmetic.conditions import both, nonzero, positive
from ..arithmetic.enclosures import enclose
from ..arithmetic.lifts import FIRST_PRECISION, as_ball
from ..arithmetic.precision import at_precision
from ..arithmetic.products import NOTHING
from ..arithmetic.values import symbol
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.rules import Rule
from ..candidates.structure import structure_of
from ..combinatorics import Composition, SetPartition, in_order
from ..errors import InputError, LimitError, UndecidedError
from ..laws.chains import Labels
from ..laws.request import Request
from ..verification.finite.walk import checked_steps
from ..verification.prover.attempt import is_plainly_reached
from ..verification.validity import Validity
from .sizes import as_sizes

MAX_STEPS = 5_000_000  # items times blocks, where a rule has to be followed through the sample
_SHORT_SAMPLE = 30  # items, which are followed sooner than an argument is found


def read_given(given: object, n: int) -> tuple[Composition, Labels]:
    """Give the sample's sizes and, if it is a set partition, its labels. One item tells nothing."""
    sizes = () if given is None else as_sizes(given, "given")
    if sum(sizes) > n:
        raise InputError(
            f"n={n} is fewer than the {sum(sizes):,} items of the sample, which n counts too: "
            f"for {n} more, take n={sum(sizes) + n}."
        )
    if sum(sizes) <= 1:
        return (), ()
    return sizes, given.labels if isinstance(given, SetPartition) else ()


def read_sample(given: object) -> tuple[Composition | SetPartition, int, int]:
    """Give the sample, in a form that can be read again, and its n and k."""
    sizes = as_sizes(given, "given")
    return given if isinstance(given, SetPartition) else sizes, sum(sizes), len(sizes)


def require_predictions(candidate: Candidate, n: int, given: Composition | SetPartition) -> None:
    """An EPPF says what comes next only if its laws of up to n items are margins of each other."""
    validity = Validity.of(structure_of(candidate).equivalent or candidate)
    if n and isinstance(validity.candidate, Eppf):
        validity.candidate.require_items(n)
        if not validity.is_known_exchangeable(n):
            validity.require_exchangeable(n)  # which a request would not know from its parts
            require_possible(Request(validity.candidate, n, True, given=read_given(given, n)[0]))


def sample_of(sizes: Composition, labels: Labels) -> Composition | SetPartition:
    """Undo `read_given`."""
    return SetPartition.from_canonical_labels(labels) if labels else sizes


def require_possible(request: Request) -> None:
    """Refuse a sample of probability 0, and say what rules it out.

    An EPPF that is not consistent has a law of its own at each n, and only that law can tell.
    """
    candidate, sizes = request.candidate, request.given
    if not sizes:
        return
    if request.exchangeable:
        if not is_possible(candidate, sizes):
            raise impossible(_excess(candidate, sizes))
    elif not isinstance(candidate, Rule):
        if not request.to_come and Validity.of(candidate).factored(sizes) is NOTHING:
            raise impossible()
    elif sum(sizes) <= _SHORT_SAMPLE or not is_plainly_reached(candidate, len(sizes)):
        labels = request.labels or in_order(sizes)
        if item := _first_unseated(candidate, labels, len(sizes)):
            block = labels[item - 1]
            step = "join" if block in labels[: item - 1] else "open"
            order = "" if request.labels else "with the blocks filled one after another, "
            raise impossible(f"{order}item {item:,} cannot {step} block {block + 1:,}")


def impossible(reason: str = "") -> InputError:
    """Give the error for a sample of probability 0."""
    reason = reason or "no set partition with a positive probability starts with these sizes"
    return InputError(f"The sample has probability 0, so nothing follows from it: {reason}.")


def is_possible(candidate: Candidate, sizes: Composition) -> bool:
    """Say whether an exchangeable candidate gives these sizes a positive probability, in range.

    Pitman-Yor's weights tell by n and k alone. Otherwise one value of the parameters, or one ball,
    is tried before the exact probability, since either can show that it is positive.
    """
    candidate = structure_of(candidate).simplest
    if weights := structure_of(candidate).plain_pitman_yor:
        return not candidate.region().excludes(weights.reach(sum(sizes), len(sizes)))
    if candidate.parameters and sum(sizes) > _SHORT_SAMPLE:  # p in symbols would be long
        with suppress(UndecidedError):
            inside = (nonzero(symbol(x) * (symbol(x) - 1)) for x in candidate.parameters)
            if (point := candidate.region().point(*inside)) and is_possible(
                candidate.at(point), sizes
            ):
                return True
    if (p := Validity.of(candidate).factored(sizes)) is NOTHING:
        return False
    if not candidate.parameters:
        with at_precision(FIRST_PRECISION):
            if as_ball(p.value(enclose)) > 0:
                return True
    return not candidate.region().excludes(positive(p.value()))


def _excess(candidate: Candidate, sizes: Composition) -> str:
    """Say what part of an impossible sample is impossible by itself: so many blocks, or so large.

    If a sample is possible then so is any part of it, so the most that the model allows is found by
    bisection. The text is empty if no such part is found.
    """

    def most(sample: Callable[[int], Composition], count: int) -> int:
        """Give the greatest i <= count for which `sample(i)` is possible, or 0."""
        tried = range(1, count + 1)
        return bisect_left(tried, True, key=lambda i: not is_possible(candidate, sample(i)))

    for least, blocks in ((1, "blocks"), (2, "blocks of two items or more")):
        count = sum(size >= least for size in sizes)
        if (allowed := most(partial(mul, (least,)), count)) < count:
            return f"the number of its {blocks} is {count:,}, and the model allows {allowed:,}"
    if (allowed := most(lambda size: (size,), max(sizes))) < max(sizes):
        return f"its largest block has {max(sizes):,} items, and the model allows {allowed:,}"
    return ""


def _first_unseated(rule: Rule, labels: Labels, k: int) -> int | None:
    """Give the first item, counted from 1, that cannot take its seat at any value in range."""
    if (work := len(labels) * k) > MAX_STEPS:
        raise LimitError(
            f"The sample is past the limit: to be sure that this rule can give it would take "
            f"{work:,} steps, and the limit is {MAX_STEPS:,}."
        )
    steps, region = checked_steps(rule, labels), rule.region()

    def fails(count: int) -> bool:
        return region.excludes(both(*map(positive, steps[:count])))

    return bisect_left(range(len(steps)), True, key=fails) + 1 if fails(len(steps)) else None
