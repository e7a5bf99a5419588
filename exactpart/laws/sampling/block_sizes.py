"""Draw the block sizes from an EPPF's law at one n, and then the items. No other n plays a part.

All the set partitions with given sizes are equally likely, so a shuffle of the items completes the
draw. A `Sampler` takes a `Source` of random integers and a number of rows, and gives that many rows
of labels. `Choice` draws exactly from exact weights, and `Source.pick` from probabilities that are
known through balls.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy
from flint import arb, arb_poly

from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.lifts import Mass, as_ball, cached_by_precision
from ...arithmetic.sizes import require_memory
from ...arithmetic.values import Value
from ...combinatorics import Composition, Shape
from ..gibbs.series import exponential
from ..masses import Masses
from .draws import Array, Choice, Source
from .labels import Sampler, in_batches, shuffled, with_composition, with_shapes

_BYTES_OF_A_BALL = 150


def from_shapes(law: Mapping[Shape, Value], n: int) -> Sampler:
    """Draw a shape, shuffle its items, and keep the first n of them."""
    shapes, choice = list(law), Choice(list(law.values()))

    def draw(source: Source, size: int) -> Array:
        return shuffled(source, [shapes[i] for i in choice.many(source, size).tolist()], n)

    return in_batches(sum(shapes[0]), draw)


def from_compositions(law: Mapping[Composition, Value]) -> Sampler:
    """Draw the sizes in order of appearance, and then a uniform set partition that has them."""
    compositions, choice = list(law), Choice(list(law.values()))
    return lambda source, size: numpy.array(
        [with_composition(source, compositions[i]) for i in choice.many(source, size)], numpy.int64
    )


@dataclass(eq=False)
class Cohesions:
    """A sampler of the law V(n, k) ∏ ρ(n_j), with no factor negative. `counts` is its law of K_n.

    Let a_m = ρ(m)/m!, and let r! c_k[r] sum ∏ ρ(n_j) over the partitions of r items into k blocks.
    Of r items in k blocks, the first is in a block of size m with probability m a_m c_(k-1)[r - m]
    / (r c_k[r]). So k is drawn, and then one size after another.

    Without `counts`, V does not depend on k. Then no k is drawn, which the code writes as k = 0,
    and the sum of c_k over all k takes the place of both c_k and c_(k-1).
    """

    n: int
    a: Callable[[], Sequence[Mass]]  # a_1, ..., a_n, at the working precision
    counts: Masses | None = None
    sigma: Value | None = None  # if given, ρ(m) = (1 - σ)_(m - 1)

    @cached_by_precision
    def _terms(self) -> list[Ball]:
        """Give m a_m for m = 1, ..., n."""
        return [a * m for m, a in enumerate(self._table()[0], 1)]

    @cached_by_precision
    def _table(self) -> tuple[list[Ball], list[list[Ball]]]:
        """Give the a_m, and the c_k that are known so far. At first that is c_0 alone."""
        return list(map(as_ball, self.a())), [[arb(1), *[arb(0)] * self.n]]

    @cached_by_precision
    def _shares(self) -> list[Ball]:
        """Give the law of K_n. Masses that come from floats sum to 1 only within a tolerance."""
        masses = self.counts.entries(enclose) if self.counts else []
        whole = sum(masses)
        return [mass / whole for mass in masses]

    @cached_by_precision
    def any_sums(self) -> list[Ball]:
        """Give the sum of c_k over all k."""
        return exponential(self._table()[0])

    def _sums(self, blocks: int) -> list[Ball]:
        """Give c_k. The table grows only as far as the numbers of blocks that are drawn."""
        n, (a, table) = self.n, self._table()
        for k in range(len(table), blocks + 1):
            require_memory((blocks + 1 - k) * n * _BYTES_OF_A_BALL)
            fewer, c = table[k - 1], [arb(0)] * k
            if self.sigma is None:  # c_k = (Σ a_m x^m)^k / k!
                power = arb_poly(fewer[k - 1 : n]) * arb_poly(a[: n - k + 1])
                c += [power[i] / k for i in range(n - k + 1)]
            else:  # r c_k[r] = c_(k-1)[r - 1] + (r - 1 - kσ) c_k[r - 1]
                lead = enclose(-self.sigma * k)
                for r in range(k, n + 1):
                    c.append((fewer[r - 1] + (lead + (r - 1)) * c[-1]) / r)
            table[k : k + 1] = [c]  # another thread may have been here first
        return table[blocks]

    def _first_block(self, left: int, k: int) -> Iterator[Ball]:
        """Give the law of the size of the first block, for `left` items in k blocks."""
        own, rest = (self._sums(k), self._sums(k - 1)) if k else [self.any_sums()] * 2
        whole = own[left] * left
        return (term * rest[left - m] / whole for m, term in zip(range(1, left + 1), self._terms()))

    def shape(self, source: Source) -> list[int]:
        """Draw the block sizes."""
        left, sizes = self.n, []
        k = self.counts.outcomes[source.pick(self._shares)] if self.counts else 0
        while left:
            sizes.append(left if k == 1 else source.pick(partial(self._first_block, left, k)) + 1)
            left, k = left - sizes[-1], max(k - 1, 0)
        return sizes

    def __call__(self, source: Source, size: int) -> Array:
        return with_shapes(self.shape, self.n)(source, size)
