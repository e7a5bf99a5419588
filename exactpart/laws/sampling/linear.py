"""Rules in which block j weighs (s n_j + t) A(n, k), in time proportional to n.

A `LinearRule` has the `slope` s, which is 1 or 0, and the `intercept` t. The chance that an item
opens a block depends on n and k alone, so first all the openings are decided. Then the other items,
the joiners, are seated. Since n_j + t = (n_j - 1) + (1 + t), and block j holds n_j - 1 joiners, a
joiner follows a uniform earlier joiner with weight n - k, and picks a uniform block with weight (1
+ t) k. If s = 0 it always picks a block.

For the usual families the chance to open is B(k)/W(n), for two polynomials of degree at most 2.
Then whole arrays of items are decided at once.

Every draw is exact. Where the weights are small rationals it is made in integers. Otherwise the
first 53 bits of a uniform number are compared in floats, and a comparison that is close enough for
rounding to matter is made again exactly, with further bits.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import TypeAlias

import numpy

from ...arithmetic.enclosures import sign
from ...arithmetic.substitution import rational_function
from ...arithmetic.values import ONE, Value, as_rational, parameters_of
from ...candidates.structure import LinearRule
from ..chains import Labels
from ..openings import Quadratic, opening_odds
from .draws import Array, Source, bracket, common_unit
from .labels import BATCH, Sampler, in_batches, roots, row_by_row
from .restaurant import restaurant

# A float is used only to settle a comparison that is too clear for its rounding to matter.
_FLOAT_BITS = 53
_MARGIN = 2.0**-44
_FLOAT_RANGE = 10**100
_MANY_ROWS = 30  # from which a step of all rows at once beats a loop over each

Chance: TypeAlias = Callable[[int, int], Value]  # that an item opens a block, after n items in k


def linear_sampler(
    rule: LinearRule,
    n: int,
    first: Labels = (0,),
    chance: Chance | None = None,
) -> Sampler | None:
    """Give a sampler for a rule that is known to seat n items.

    It starts after the items with the labels `first`. A `chance` of opening a block, in n and k,
    takes the place of the rule's own. There is none if 1 + t is not positive, as when a block may
    fill up, or is too large for a float.
    """
    spare = 1 + rule.intercept
    if sign(spare) <= 0 or sign(_FLOAT_RANGE - spare) <= 0:
        return None
    weights = rule.pitman_yor if len(first) == 1 and not chance else None
    if weights and weights.sigma == 0 and (unit := common_unit([ONE * n, weights.theta])):
        return partial(restaurant, int(as_rational(weights.theta) * unit), unit, n)
    if not chance and (odds := opening_odds(rule)) and _suits_arrays(*odds):
        openings = partial(_openings_at_once, *odds)
    else:
        openings = partial(_openings, chance or _chance_to_open(rule))
    given = numpy.array(first)
    joiners = numpy.delete(given, numpy.unique(given, return_index=True)[1])

    def rows(source: Source, size: int) -> Array:
        """A long row comes alone, and is seated in runs to keep the working arrays small."""
        labels, joined = numpy.zeros((size, n), numpy.int64), numpy.empty(size * n, numpy.int64)
        labels[:, : len(given)], joined[: len(joiners)] = given, joiners
        k = len(given) - len(joiners)
        for start in range(len(given), n, BATCH):
            seated = range(start, min(start + BATCH, n))
            opens = openings(seated, k, source, size)
            labels[:, start : seated.stop] = _seats(rule, source, opens, start, k, joined)
            k += int(opens[0].sum())
        return labels

    return in_batches(n, rows)


def _chance_to_open(rule: LinearRule) -> Chance:
    """Give the rule's chance to open a block, as a function of n and k that is quick to call."""

    def by_weights(n: int, k: int) -> Value:
        old, new = rule.weights(n, k)
        return new / (old + new)

    chance = lru_cache(1 << 16)(rational_function(rule.opening, "n", "k") or by_weights)
    return chance if "n" in parameters_of(rule.new, rule.total) else lambda n, k: chance(k, k)


def _openings(chance: Chance, seated: range, k: int, source: Source, size: int) -> Array:
    """Say which items open a block, by one coin for each.

    The items come after each of the numbers of items in `seated`, the first of them after k blocks.
    There are `size` rows.
    """

    def row(source: Source) -> list[bool]:
        blocks, opens = k, []
        for i in seated:
            opens.append(source.coin(chance(i, blocks)))
            blocks += opens[-1]
        return opens

    return row_by_row(len(seated), row)(source, size).astype(bool)


def _suits_arrays(new: Quadratic, whole: Quadratic) -> bool:
    """Say whether W never falls below W(1) = 1, and floats can hold the coefficients."""
    grows = sign(whole.square) >= 0 <= sign(whole(2) - 1)
    return grows and all(sign(_FLOAT_RANGE - x * sign(x)) > 0 for x in (*new, *whole))


def _openings_at_once(
    new: Quadratic, whole: Quadratic, seated: range, k: int, source: Source, size: int
) -> Array:
    """Say the same, where the chance to open is B(k)/W(i) for B = `new` and W = `whole`.

    After i items in k blocks, a uniform point of [0, W(i)) opens a block if it is below B(k). W
    does not depend on k, so all the points can be drawn first. In floats, a row's first close call
    is settled exactly, its point is moved to ±∞ to record the result, and the row is gone through
    again.
    """
    steps, shape = numpy.arange(len(seated) + 1, dtype=numpy.int64), (size, len(seated))

    def tables(number: Callable[[Value], float]) -> tuple[Array, Array]:
        """Give B(k), B(k + 1), ... and each W(i), with the coefficients as these numbers."""
        above, below = ([number(c) for c in reversed(x)] for x in (new, whole))
        return numpy.polyval(above, steps + k), numpy.polyval(below, steps[:-1] + seated.start)

    degree = 1 if whole.square == new.square == 0 else 2
    if unit := common_unit([*new, *whole], reach=seated.stop**degree):
        levels, totals = tables(lambda c: int(as_rational(c) * unit))
        return _passages(source.rng.integers(totals, size=shape), levels)
    cells, (levels, totals) = source.rng.integers(1 << _FLOAT_BITS, size=shape), tables(_as_float)
    points = numpy.ldexp(cells, -_FLOAT_BITS) * totals
    level_errors, point_errors = tables(lambda c: _MARGIN * (abs(_as_float(c)) + 2**-50))
    while True:
        opens = _passages(points, levels)
        more = opens.cumsum(axis=1) - opens
        close = abs(points - levels[more]) <= level_errors[more] + point_errors
        if not close.any():
            return opens
        for row in numpy.flatnonzero(close.any(axis=1)):  # up to its first close call, k is right
            i = int(close[row].argmax())
            chance = new(k + int(more[row, i])) / whole(seated[i])
            points[row, i] = -numpy.inf if _is_below(source, cells[row, i], chance) else numpy.inf


def _passages(points: Array, levels: Array) -> Array:
    """Open a block whenever a point is below the level, and then move on to the next level.

    The three branches give the same result: for one constant level, for many rows, and for few.
    """
    opens = numpy.zeros(points.shape, dtype=bool)
    if (levels == levels[0]).all():
        opens[:] = points < levels[0]
    elif len(points) >= _MANY_ROWS:
        more = numpy.zeros(len(points), dtype=numpy.int64)
        for i, column in enumerate(points.T):
            opens[:, i] = opened = column < levels[more]
            more += opened
    else:
        for row, row_points in zip(opens, points):
            level, found = levels.item(0), list[int]()
            for i, point in enumerate(row_points.tolist()):
                if point < level:
                    found.append(i)
                    level = levels.item(len(found))
            row[found] = True
    return opens


def _seats(rule: LinearRule, source: Source, opens: Array, n: int, k: int, joined: Array) -> Array:
    """Label the items that follow n items in k blocks, given which of them open a block.

    `joined` holds the labels of the earlier joiners, and gets those of the new ones. Each joiner
    either picks a block or points to an earlier joiner, and following the pointers leads to one
    that picked.
    """
    labels = opens.cumsum(axis=1, dtype=numpy.int64) + (k - 1)
    joins = ~opens
    blocks = labels[joins] + 1
    if not rule.slope:
        labels[joins] = source.rng.integers(blocks)
        return labels
    earlier = (numpy.arange(n - 1, n - 1 + opens.shape[1]) - labels)[joins]  # joiners before each
    follows = _tosses(source, earlier, blocks, 1 + rule.intercept)
    chosen = source.rng.integers(numpy.where(follows, earlier, blocks))
    if before := n - k:  # whoever follows a joiner of an earlier run has a label at once
        settled = follows & (chosen < before)
        chosen[settled], follows[settled] = joined[chosen[settled]], False
    leaders = numpy.arange(len(blocks)) - follows * (earlier - chosen)
    labels[joins] = joined[before : before + len(blocks)] = chosen[roots(leaders)]
    return labels


def _tosses(source: Source, heads: Array, tails: Array, weight: Value) -> Array:
    """Toss coins that show True with probability heads/(heads + weight · tails)."""
    if unit := common_unit([ONE, weight], reach=int((heads + tails).max(initial=1))):
        whole: Array = heads * unit + tails * int(as_rational(weight) * unit)
        return source.rng.integers(whole) < heads * unit
    cells = source.rng.integers(1 << _FLOAT_BITS, size=len(heads))
    ratio = _as_float(weight)
    gaps = numpy.ldexp(cells, -_FLOAT_BITS) * (heads + ratio * tails) - heads
    shows = gaps < 0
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
