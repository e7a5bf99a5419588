"""How far a law of set partitions is from being exchangeable.

Shuffling the items gives each set partition the mean probability m of those with its shape. The
*asymmetry* is the total variation distance between the law P and that shuffled law:

    Σ max(P - m, 0), over the set partitions.

It is the most by which the order of the items can change the chance of any event, on average over
the orders. The set partitions are not listed. The items are seated one by one, and each state keeps
a count of its set partitions by probability. A state is a shape or, if the order of the blocks may
matter, the sizes in that order. Those of probability 0 add nothing to the sum, and are dropped.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import starmap
from math import lcm
from operator import mul

from flint import arb, fmpq

from ..arithmetic.digits import rounded_value
from ..arithmetic.lifts import Lift, Mass, exactly
from ..arithmetic.precision import working_bits
from ..arithmetic.values import ZERO, Value, as_fraction
from ..combinatorics import Composition, class_size, grow, shape_of
from ..errors import LimitError
from ..laws.costs import Cost, in_decimals
from ..laws.request import Request
from ..laws.seating import seats_for


def distance_from_shuffled(request: Request, lift: Lift) -> Mass:
    """Give the asymmetry of the request's n items: exactly, or in a ball.

    For a ball, each irrational step is rounded to a rational. A relative error of ε in each of n
    steps moves the law, and so the distance, by less than 2nε.
    """
    digits = lift is not exactly and working_bits() // 4
    seats = seats_for(request)
    # For each state, how many set partitions have each probability, times `scale`. That is the
    # steps' common denominator, so that the probabilities are plain ints.
    level = {request.start: {1: 1}}
    scale = 1
    for n in range(2, request.n + 1):
        key = shape_of if request.by_shape or n == request.n else lambda sizes: sizes
        moves = Counter(
            (state, key(grow(state, j)), _as_fraction(p, digits))
            for state in level
            for j, p in enumerate(seats(state).probabilities)
            if p != 0
        )
        kept = sum(len(level[state]) for state, _, _ in moves)
        request.admit(Cost(kept, 2_500_000, "it would keep {} values"))  # in about two seconds
        factor = lcm(*(p.denominator for _, _, p in moves))
        below: dict[Composition, dict[int, int]] = defaultdict(dict)
        for (state, child, p), ways in moves.items():
            step, counts = int(p * factor), below[child]
            for mass, count in level[state].items():
                mass *= step
                counts[mass] = counts.get(mass, 0) + count * ways
        level, scale = below, scale * factor

    distance = ZERO
    for shape, counts in level.items():
        size, whole = class_size(shape), sum(starmap(mul, counts.items()))
        excess = sum(max(p * size - whole, 0) * count for p, count in counts.items())
        distance += fmpq(excess, size * scale)
    return arb(distance, fmpq(20 * request.n, 10**digits)) if digits else distance


def _as_fraction(p: Value, digits: int) -> Fraction:
    """Give a step as it is if it is rational, and else to these digits."""
    if isinstance(p, fmpq):
        return as_fraction(p)
    if not digits:
        advice = in_decimals(p.parameters)
        raise LimitError(f"An exact asymmetry needs rational probabilities. Instead {advice}.")
    return Fraction(rounded_value(p, digits).decimal)
