"""Samplers for stick-breaking that never draw a stick, but only how many items it takes.

Those numbers have explicit laws, whose probabilities are enclosed in balls. `Source.pick` draws
exactly from such a law, by asking for tighter balls until its choice is certain.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial

from flint import arb

from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.lifts import Mass, as_ball
from ...arithmetic.precision import working_bits
from ...arithmetic.values import Value
from .draws import Source
from .labels import Sampler, row_by_row, with_composition, with_shapes


def iid_sticks(q: Callable[[], Callable[[int, int], Mass]], n: int) -> Sampler:
    """Draw the block sizes in the order of their sticks, and then shuffle the items.

    Of s items, the first stick that is hit takes a given i with the probability `q()(s, i)`, at
    the working precision. So it takes some i of them with C(s, i) times that.
    """
    q_at = cache(lambda bits: q())
    chance = lru_cache(1 << 14)(lambda s, i, bits: as_ball(q_at(bits)(s, i)) * arb(s).bin(i))

    def chances(s: int) -> Iterator[Ball]:
        bits = working_bits()
        return (chance(s, i, bits) for i in range(1, s + 1))

    def sizes(source: Source) -> Iterator[int]:
        left = n
        while left:
            size = source.pick(partial(chances, left)) + 1
            yield size
            left -= size

    return with_shapes(sizes, n)


def size_biased_sticks(stick: Callable[[int], Sequence[Value]], n: int) -> Sampler:
    """Let the j-th block to appear have a Beta(a, b) share, where `stick(j)` gives a and b.

    Besides its first item, it then takes a beta-binomial number of the items that are left.
    """

    def row(source: Source) -> list[int]:
        left, sizes = n, list[int]()
        while left > 1:
            a, b = stick(len(sizes) + 1)
            size = left if b == 0 else source.pick(partial(_beta_binomial, a, b, left - 1)) + 1
            sizes.append(size)
            left -= size
        return with_composition(source, sizes + [1] * left)

    return row_by_row(n, row)


def _beta_binomial(a: Value, b: Value, trials: int) -> Iterator[Ball]:
    """Give C(t, m) (a)_m (b)_(t - m)/(a + b)_t for t trials and m = 0, ..., t."""
    alpha, beta = enclose(a), enclose(b)
    p = beta.rising(trials) / (alpha + beta).rising(trials)
    for m in range(trials):
        yield p
        p *= (alpha + m) * (trials - m) / ((beta + (trials - m - 1)) * (m + 1))
    yield p
