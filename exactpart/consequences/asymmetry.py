"""How far a law of set partitions is from being exchangeable.

Shuffling the items gives each set partition the mean probability m of those with its shape. The
*asymmetry* is the total variation distance between the law P and that shuffled law:

    Σ max(P - m, 0), over the set partitions.

It is the largest difference between an event's chance and its mean chance over all the orders of
the items. The set partitions are not listed. The items are seated one by one, and each state keeps
a count of its set partitions by probability. A state is a shape or, if the order of the blocks may
matter, the sizes in that order. Those of probability 0 add nothing to the sum, and are dropped.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from fractions import Fraction
from math import lcm

from flint import arb, fmpq

from ..arithmetic.conditions import positive
from ..arithmetic.digits import rounded_value
from ..arithmetic.functions import choose
from ..arithmetic.lifts import Lift, Mass, exactly, summed
from ..arithmetic.precision import working_bits
from ..arithmetic.regions import Region
from ..arithmetic.values import ONE, ZERO, Symbolic, Value, rational
from ..combinatorics import Composition, class_size, grow, shape_of
from ..laws.costs import Cost
from ..laws.request import Request
from ..laws.seating import seats_for


def distance_from_shuffled(request: Request, lift: Lift) -> Mass:
    """Give the asymmetry of the request's n items: exactly, or in a ball.

    For a ball, each irrational step is rounded to a rational. A relative error of ε in each of n
    steps moves the law, and so the distance, by less than 2nε.
    """
    digits = 0 if lift is exactly else working_bits() // 4  # a digit takes under 4 bits
    seats = seats_for(request)
    # For each state, how many set partitions have each probability, times `scale`. That is the
    # steps' common denominator, so that rational probabilities are plain ints.
    level: Mapping[Composition, Mapping[int | Value, int]] = {request.start: {1: 1}}
    scale = 1
    for n in range(2, request.n + 1):
        by_shape = request.by_shape or n == request.n
        moves: Counter[tuple[Composition, Composition, Value]] = Counter()
        for state in level:
            for j, p in enumerate(seats(state).probabilities):
                if digits and isinstance(p, Symbolic):
                    p = rational(Fraction(rounded_value(p, digits).decimal))
                if p != 0:
                    moves[state, shape_of(grow(state, j)) if by_shape else grow(state, j), p] += 1

        denominators = [int(p.q) for _, _, p in moves if isinstance(p, fmpq)]
        most = 2_500_000 if len(denominators) == len(moves) else 100  # formulas are far dearer
        request.admit(
            Cost(sum(len(level[x]) for x, _, _ in moves), most, "it would keep {} values")
        )
        factor = lcm(*denominators)
        below: defaultdict[Composition, dict[int | Value, int]] = defaultdict(dict)
        for (state, child, p), ways in moves.items():
            step, counts = int(p * factor) if isinstance(p, fmpq) else p * factor, below[child]
            for mass, count in level[state].items():
                mass *= step
                counts[mass] = counts.get(mass, 0) + count * ways
        level, scale = below, scale * factor

    region = request.candidate.region()
    distance = summed(_excess(level[x], class_size(x), region) for x in level) / scale
    return lift(distance) + arb(0, fmpq(20 * request.n, 10**digits)) if digits else distance


def _excess(counts: Mapping[int | Value, int], size: int, region: Region) -> Value:
    """Give Σ max(P - m, 0) over the `size` set partitions of one shape, in this range."""
    whole = sum(p * count for p, count in counts.items())
    gaps = ((p * size - whole) * count for p, count in counts.items())
    parts = (
        choose(region.simplify(positive(x)), x, ZERO) if isinstance(x, Symbolic) else max(x, 0)
        for x in gaps
    )
    return ONE * sum(parts) / size
