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
from ...arithmetic.values import ONE, Value, parameters_of
from ...candidates.generic import K, N
from ...candidates.gibbs import LinearRule
from ..openings import Quadratic, opening_odds
from .draws import Array, Source, bracket, common_unit
from .evaluating import rational_function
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
    if weights and weights.sigma == 0 and (unit := common_unit([ONE * n, weights.theta])):
        return partial(restaurant, int(weights.theta * unit), unit, n)
    if (odds := opening_odds(rule)) and _suits_arrays(*odds):
        openings = partial(_openings_at_once, *odds, n)
    else:
        openings = partial(_openings, _chance_to_open(rule), n)

    def draw(source: Source, size: int) -> Array:
        return in_batches(size, n, lambda rows: _seats(rule, source, openings(source, rows)))

    return draw


def _chance_to_open(rule: LinearRule) -> Callable[[int, int], Value]:
    def by_weights(n: int, k: int) -> Value:
        old, new = rule.weights(n, k)
        return new / (old + new)

    whole = rule.new + rule.old * (rule.intercept * K + rule.slope * N)
    if whole == 0:  # it has no second item to seat
        return by_weights
    chance = lru_cache(1 << 16)(rational_function(rule.new / whole, "n", "k") or by_weights)
    return chance if "n" in parameters_of(rule.new, whole) else lambda n, k: chance(k, k)


def _openings(chance: Callable[[int, int], Value], n: int, source: Source, size: int) -> Array:
    def row() -> list[bool]:
        opens, k = [True], 1
        for seated in range(1, n):
            opens.append(source.coin(chance(seated, k)))
            k += opens[-1]
        return opens

    return row_by_row(size, n, row).astype(bool)


def _suits_arrays(new: Quadratic, whole: Quadratic) -> bool:
    """Say whether W never falls below W(1) = 1, and floats can hold the coefficients."""
    grows = sign(whole.square) >= 0 <= sign(whole(2) - 1)
    return grows and all(sign(_FLOAT_RANGE - x * sign(x)) > 0 for x in (*new, *whole))


def _openings_at_once(new: Quadratic, whole: Quadratic, n: int, source: Source, size: int) -> Array:
    """After i items in k blocks, a uniform point of [0, W(i)) opens a block if it is below B(k).

    W does not depend on k, so all the points can be drawn first.
    """
    counts = numpy.arange(n)

    def table(of: Quadratic, number: Callable[[Value], float]) -> Array:
        values: Array = Quadratic(*map(number, of))(counts)
        return values

    if unit := common_unit([*new, *whole], reach=n if whole.square == new.square == 0 else n * n):
        levels, totals = (table(x, lambda c: int(c * unit)) for x in (new, whole))
        return _passages(source.rng.integers(totals[1:], size=(size, n - 1)), levels)
    cells = source.rng.integers(1 << _FLOAT_BITS, size=(size, n - 1))
    levels, points = table(new, _as_float), cells * (table(whole, _as_float)[1:] / 2**_FLOAT_BITS)
    level_errors, point_errors = (
        table(x, lambda c: _MARGIN * (abs(_as_float(c)) + 2**-50)) for x in (new, whole)
    )
    while True:
        opens = _passages(points, levels)
        blocks = opens.cumsum(axis=1)[:, :-1]
        close = abs(points - levels[blocks]) <= level_errors[blocks] + point_errors[1:]
        if not close.any():
            return opens
        for row in numpy.flatnonzero(close.any(axis=1)):  # up to its first close call, k is right
            i = int(close[row].argmax())
            chance = new(int(blocks[row, i])) / whole(i + 1)
            points[row, i] = -numpy.inf if _is_below(source, cells[row, i], chance) else numpy.inf


def _passages(points: Array, levels: Array) -> Array:
    """Open a block with the first item, and then whenever a point is below `levels[k]`."""
    opens = numpy.ones((len(points), len(levels)), dtype=bool)
    if (levels == levels[0]).all():
        opens[:, 1:] = points < levels[0]
    elif len(points) >= _MANY_ROWS:
        blocks = numpy.ones(len(points), dtype=numpy.int64)
        for i, column in enumerate(points.T, 1):
            opens[:, i] = opened = column < levels[blocks]
            blocks += opened
    else:
        for row, row_points in zip(opens, points):
            level, found = levels.item(1), list[int]()
            for i, point in enumerate(row_points.tolist(), 1):
                if point < level:
                    found.append(i)
                    level = levels.item(min(len(found) + 1, len(levels) - 1))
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
