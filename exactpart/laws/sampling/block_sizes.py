"""Draw the block sizes from an EPPF's law at one n, and then the items. No other n plays a part."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial

from flint import arb, arb_poly

from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.precision import working_bits
from ...arithmetic.sizes import require_memory
from ...arithmetic.values import Value
from ...combinatorics import Composition, Shape
from ..masses import Masses
from .draws import Array, Choice, Source
from .labels import in_batches, row_by_row, shuffled, with_composition

_BYTES_OF_A_BALL = 150


def from_shapes(law: Mapping[Shape, Value], n: int, source: Source, size: int) -> Array:
    """Draw a shape, shuffle its items, and keep the first n of them."""
    shapes, choice = list(law), Choice(list(law.values()))

    def draw(rows: int) -> Array:
        return shuffled(source, [shapes[i] for i in choice.many(source, rows).tolist()], n)

    return in_batches(size, sum(shapes[0]), draw)


def from_compositions(law: Mapping[Composition, Value], n: int, source: Source, size: int) -> Array:
    compositions, chosen = list(law), iter(Choice(list(law.values())).many(source, size))
    return row_by_row(size, n, lambda: with_composition(source, compositions[next(chosen)]))


def _at_each_precision(table: Callable[[], list[Ball]]) -> Callable[[], list[Ball]]:
    remembered = cache(lambda precision: table())
    return lambda: remembered(working_bits())


class Cohesions:
    """The law V(n, k) ∏ ρ(n_j), with no factor negative. `counts` is its law of K_n.

    Let a_m = ρ(m)/m!, and let r! c_k[r] sum ∏ ρ(n_j) over the partitions of r items into k blocks.
    Of r items in k blocks, the first is in a block of size m with probability
    m a_m c_(k-1)[r - m] / (r c_k[r]). Without `counts`, V does not depend on k: drop the k.
    """

    def __init__(
        self,
        n: int,
        a: Callable[[], list[Ball]],
        counts: Masses | None = None,
        sigma: Value | None = None,
    ) -> None:
        self.n, self.sigma, self.counts = n, sigma, counts
        self.series = _at_each_precision(a)
        self.terms = _at_each_precision(lambda: [a * m for m, a in enumerate(self.series(), 1)])
        self.any_sums = _at_each_precision(self._any_sums)
        self._columns = _at_each_precision(lambda: [[arb(1), *[arb(0)] * n]])
        self._shares = _at_each_precision(lambda: _normalised(counts))

    def _any_sums(self) -> list[Ball]:
        """Give the sum of c_k over all k."""
        c, terms = [arb(1)], self.terms()
        for r in range(1, self.n + 1):
            c.append(sum(map(arb.__mul__, terms, reversed(c)), arb(0)) / r)
        return c

    def _sums(self, blocks: int) -> list[Ball]:
        """Give c_k. The table grows only as far as the numbers of blocks that are drawn."""
        n, table = self.n, self._columns()
        for k in range(len(table), blocks + 1):
            require_memory((blocks + 1 - k) * n * _BYTES_OF_A_BALL)
            fewer, c = table[k - 1], [arb(0)] * k
            if self.sigma is None:  # c_k = (Σ a_m x^m)^k / k!
                power = arb_poly(fewer[k - 1 : n]) * arb_poly(self.series()[: n - k + 1])
                c += [power[i] / k for i in range(n - k + 1)]
            else:  # r c_k[r] = c_(k-1)[r - 1] + (r - 1 - kσ) c_k[r - 1]
                lead = enclose(-self.sigma * k)
                for r in range(k, n + 1):
                    c.append((fewer[r - 1] + (lead + (r - 1)) * c[-1]) / r)
            table[k : k + 1] = [c]  # another thread may have been here first
        return table[blocks]

    def _first_block(self, left: int, k: int) -> Iterator[Ball]:
        own, rest = (self._sums(k), self._sums(k - 1)) if k else [self.any_sums()] * 2
        whole = own[left] * left
        return (term * rest[left - m] / whole for m, term in zip(range(1, left + 1), self.terms()))

    def shape(self, source: Source) -> list[int]:
        left, sizes = self.n, []
        k = self.counts.outcomes[source.pick(self._shares)] if self.counts else 0
        while left:
            sizes.append(left if k == 1 else source.pick(partial(self._first_block, left, k)) + 1)
            left, k = left - sizes[-1], max(k - 1, 0)
        return sizes

    def __call__(self, source: Source, size: int) -> Array:
        def draw(rows: int) -> Array:
            return shuffled(source, [self.shape(source) for _ in range(rows)], self.n)

        return in_batches(size, self.n, draw)


def _normalised(counts: Masses | None) -> list[Ball]:
    """Masses that come from floats sum to 1 only within a tolerance."""
    masses = counts.entries(enclose) if counts else []
    whole = sum(masses)
    return [mass / whole for mass in masses]
