"""Rules in which block j weighs (s n_j + t) A(n, k), in time proportional to n.

First decide which items open a block, which depends on n and k alone. Then seat the others, the
joiners. Since n_j + t = (n_j - 1) + (1 + t), a joiner follows a uniform earlier joiner with weight
n - k, and picks a uniform block with weight (1 + t) k. If s = 0 it always picks a block.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial

import numpy

from ...arithmetic.enclosures import sign
from ...arithmetic.values import ONE, Symbolic, Value
from ...candidates.gibbs import LinearRule, PitmanYorWeights
from .draws import Array, Source, bracket, common_unit
from .labels import Sampler, in_batches, roots, row_by_row
from .restaurant import restaurant

# A float is used only to settle a comparison that is too clear for its rounding to matter.
_FLOAT_BITS = 53
_MARGIN = 2.0**-44
_FLOAT_RANGE = 10**100
_MANY_ROWS = 30  # from which a step of all rows at once beats a loop over each


def linear_sampler(rule: LinearRule, n: int) -> Sampler | None:
    """Give a sampler for a rule that is known to seat n items, or None if a block may fill up."""
    spare = 1 + rule.intercept
    if sign(spare) <= 0 or sign(_FLOAT_RANGE - spare) <= 0:
        return None
    weights = rule.pitman_yor
    if weights and sign(weights.slope + weights.theta) > 0 < sign(_FLOAT_RANGE - weights.theta):
        if weights.sigma == 0 and (unit := common_unit([ONE * n, weights.theta])):
            return partial(restaurant, int(weights.theta * unit), unit, n)
        openings = partial(_pitman_yor_openings, weights, n)
    else:
        openings = partial(_openings, _chance_to_open(rule), n)

    def draw(source: Source, size: int) -> Array:
        return in_batches(size, n, lambda rows: _seats(rule, source, openings(source, rows)))

    return draw


def _chance_to_open(rule: LinearRule) -> Callable[[int, int], Value]:
    def chance(n: int, k: int) -> Value:
        old, new = rule.weights(n, k)
        return new / (old + new)

    ratio = rule.new / rule.old if rule.old != 0 else None
    if isinstance(ratio, Symbolic) and all(atom.kind == "parameter" for atom in ratio.atoms):
        is_k = [atom.name == "k" for atom in ratio.ring.atoms]

        def chance(n: int, k: int) -> Value:  # the same, without walking the formulas
            point = [k if x else n for x in is_k]
            new = ratio.numerator(*point)
            return new / (new + ratio.denominator(*point) * (rule.intercept * k + rule.slope * n))

    return lru_cache(1 << 16)(chance)


def _openings(chance: Callable[[int, int], Value], n: int, source: Source, size: int) -> Array:
    def row() -> list[bool]:
        opens, k = [True], 1
        for seated in range(1, n):
            opens.append(source.coin(chance(seated, k)))
            k += opens[-1]
        return opens

    return row_by_row(size, n, row).astype(bool)


def _pitman_yor_openings(weights: PitmanYorWeights, n: int, source: Source, size: int) -> Array:
    """After i items in k blocks, a uniform point of [0, s i + θ) opens one if it is past s i - kσ.

    The total does not depend on k, so all the points can be drawn first.
    """
    sigma, theta, slope = weights
    seated = numpy.arange(1, n)
    if unit := common_unit([ONE, sigma, theta], reach=n):
        old = seated * (slope * unit)
        points = source.rng.integers(old + int(theta * unit), size=(size, n - 1))
        return _passages(points - old, int(sigma * unit))
    cells = source.rng.integers(1 << _FLOAT_BITS, size=(size, n - 1))
    discount, strength = _as_float(sigma), _as_float(theta)
    gaps = numpy.ldexp(cells, -_FLOAT_BITS) * (slope * seated + strength) - slope * seated
    while True:
        opens = _passages(gaps, discount)
        blocks = opens.cumsum(axis=1)[:, :-1]
        shift = blocks * discount
        close = abs(gaps + shift) <= _MARGIN * (seated + abs(strength) + abs(shift))
        if not close.any():
            return opens
        for row in numpy.flatnonzero(close.any(axis=1)):  # up to its first close call, k is right
            i = int(close[row].argmax())
            stays = (slope * (i + 1) - sigma * int(blocks[row, i])) / (theta + slope * (i + 1))
            gaps[row, i] = -numpy.inf if _is_below(source, cells[row, i], stays) else numpy.inf


def _passages(gaps: Array, sigma: float) -> Array:
    """Open a block with the first item, and then whenever gap + kσ >= 0."""
    opens = numpy.ones((len(gaps), gaps.shape[1] + 1), dtype=bool)
    if not sigma:
        opens[:, 1:] = gaps >= 0
    elif len(gaps) >= _MANY_ROWS:
        blocks = numpy.ones(len(gaps), dtype=numpy.int64)
        for i, column in enumerate(gaps.T, 1):
            opens[:, i] = opened = column >= -sigma * blocks
            blocks += opened
    else:
        for row, row_gaps in zip(opens, gaps):
            k, least, found = 1, -sigma, []
            for i, gap in enumerate(row_gaps.tolist(), 1):
                if gap >= least:
                    found.append(i)
                    k += 1
                    least = -sigma * k
            row[1:] = False
            row[found] = True
    return opens


def _seats(rule: LinearRule, source: Source, opens: Array) -> Array:
    labels: Array = opens.cumsum(axis=1) - 1
    joins = ~opens
    blocks = labels[joins] + 1
    if not rule.slope:
        labels[joins] = source.rng.integers(blocks)
        return labels
    earlier = (numpy.arange(opens.shape[1]) - labels - 1)[joins]  # joiners before each joiner
    follows = _tosses(source, earlier, blocks, 1 + rule.intercept)
    chosen = source.rng.integers(numpy.where(follows, earlier, blocks))
    leaders = numpy.arange(len(blocks)) - follows * (earlier - chosen)
    labels[joins] = chosen[roots(leaders)]
    return labels


def _tosses(source: Source, heads: Array, tails: Array, weight: Value) -> Array:
    """Toss coins that show True with probability heads/(heads + weight · tails)."""
    if unit := common_unit([ONE, weight], reach=int((heads + tails).max(initial=1))):
        points: Array = source.rng.integers(heads * unit + tails * int(weight * unit))
        return points < heads * unit
    cells = source.rng.integers(1 << _FLOAT_BITS, size=len(heads))
    ratio = _as_float(weight)
    gaps = numpy.ldexp(cells, -_FLOAT_BITS) * (heads + ratio * tails) - heads
    shows: Array = gaps < 0
    for i in numpy.flatnonzero(abs(gaps) <= _MARGIN * (heads + (ratio + 1) * tails)):
        shows[i] = _is_below(
            source, cells[i], int(heads[i]) / (int(heads[i]) + weight * int(tails[i]))
        )
    return shows


def _is_below(source: Source, cell: int, p: Value) -> bool:
    """Say whether a uniform number, whose first bits are `cell`, is below p."""
    return source.coin(p * (1 << _FLOAT_BITS) - int(cell))


def _as_float(x: Value) -> float:
    """Round a value of moderate size, with an error of at most 2^-52 |x| + 2^-99."""
    low, _ = bracket(x * sign(x) * (1 << 100))
    return sign(x) * low / (1 << 100)
