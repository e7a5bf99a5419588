"""Draw the block sizes from an EPPF's law at one n, and then the items. No other n plays a part."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from flint import arb, arb_poly, ctx

from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.values import Value
from ...candidates.gibbs import GibbsForm
from ...combinatorics import Composition, Shape
from .draws import Array, Choice, Source
from .labels import in_batches, row_by_row, shuffled, with_composition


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
    return lambda: remembered(ctx.prec)


def _normalised(masses: list[Ball]) -> list[Ball]:
    """Masses that come from floats sum to 1 only within a tolerance."""
    whole = sum(masses)
    return [mass / whole for mass in masses]


class Cohesions:
    """The law V(n, k) ∏ ρ(n_j), with no factor negative. Without a V, it is in proportion to ∏ ρ.

    Let a_m = ρ(m)/m!, and let r! c_k[r] sum ∏ ρ(n_j) over the partitions of r items into k blocks.
    Then k has the probability V(n, k) n! c_k[n]. Of r items in k blocks, the first is in a block
    of size m with probability m a_m c_(k-1)[r - m] / (r c_k[r]). Without a V, drop the k.
    """

    def __init__(self, rho: Sequence[Value], form: GibbsForm | None, n: int) -> None:
        self.rho, self.form, self.n = rho, form, n
        self.terms = _at_each_precision(self._terms)
        self.sums = _at_each_precision(self._sums)
        self.block_counts = _at_each_precision(self._block_counts)
        self._shares = _at_each_precision(lambda: _normalised(self.block_counts()))

    def _terms(self) -> list[Ball]:
        """Give m a_m for m = 1, ..., n."""
        return [enclose(rho) / arb.fac_ui(m) for m, rho in enumerate(self.rho)]

    def _sums(self) -> list[list[Ball]]:
        """Give c_0, ..., c_n, or without a V their sum alone."""
        n, terms, zero = self.n, self.terms(), arb(0)
        if self.form is None:
            c = [arb(1)]
            for r in range(1, n + 1):
                c.append(sum(map(arb.__mul__, terms, reversed(c)), zero) / r)
            return [c]
        table = [[arb(1), *[zero] * n]]
        if self.form.sigma is not None:  # r c_k[r] = c_(k-1)[r - 1] + (r - 1 - kσ) c_k[r - 1]
            spare = enclose(1 - self.form.sigma)
            for k in range(1, n + 1):
                fewer, c, lead = table[-1], [zero] * k, spare * k - k
                for r in range(k, n + 1):
                    c.append((fewer[r - 1] + (lead + (r - 1)) * c[-1]) / r)
                table.append(c)
            return table
        series = [x / m for m, x in enumerate(terms, 1)]
        for k in range(1, n + 1):  # c_k = (Σ a_m x^m)^k / k!
            power = arb_poly(table[-1][k - 1 : n]) * arb_poly(series[: n - k + 1])
            table.append([zero] * k + [power[i] / k for i in range(n - k + 1)])
        return table

    def _block_counts(self) -> list[Ball]:
        """Give P(K_n = k) for k = 1, ..., n, or without a V the one number 1."""
        form, n = self.form, self.n
        if form is None:
            return [self.sums()[0][n] / self.sums()[0][n]]
        row = form.balls(n) if form.balls else map(enclose, form.row(n))
        return [v * c[n] * arb.fac_ui(n) for v, c in zip(row, self.sums()[1:])]

    def _first_block(self, left: int, k: int) -> Iterator[Ball]:
        sums = self.sums()
        whole, rest = sums[k][left] * left, sums[max(k - 1, 0)]
        return (term * rest[left - m] / whole for m, term in zip(range(1, left + 1), self.terms()))

    def shape(self, source: Source) -> list[int]:
        left, sizes = self.n, []
        k = source.pick(self._shares) + 1 if self.form else 0
        while left:
            sizes.append(left if k == 1 else source.pick(partial(self._first_block, left, k)) + 1)
            left, k = left - sizes[-1], max(k - 1, 0)
        return sizes

    def __call__(self, source: Source, size: int) -> Array:
        def draw(rows: int) -> Array:
            return shuffled(source, [self.shape(source) for _ in range(rows)], self.n)

        return in_batches(size, self.n, draw)


def from_sticks(
    stick: Callable[[list[int]], tuple[Value, Value]], n: int, source: Source, size: int
) -> Array:
    """Let each block, in order of appearance, take a Beta(a, b) share of the items that are left.

    `stick` gives a and b for the block that follows blocks of these sizes. Besides its first item,
    that block takes a beta-binomial number of the others.
    """

    def joiners(a: Value, b: Value, others: int) -> Iterator[Ball]:
        a, b = enclose(a), enclose(b)
        p = b.rising(others) / (a + b).rising(others)
        for m in range(others):
            yield p
            p *= (a + m) * (others - m) / ((b + (others - m - 1)) * (m + 1))
        yield p

    def row() -> list[int]:
        left, sizes = n, list[int]()
        while left > 1:
            a, b = stick(sizes)
            sizes.append(left if b == 0 else source.pick(partial(joiners, a, b, left - 1)) + 1)
            left -= sizes[-1]
        return with_composition(source, sizes + [1] * left)

    return row_by_row(size, n, row)
