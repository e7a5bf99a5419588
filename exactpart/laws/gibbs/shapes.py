"""Shapes under a Gibbs form. With m_i blocks of size i, and w_i = ρ(i)/i!,

    P(shape) = n! V(n, k) ∏ w_i^(m_i)/m_i!.

For the restaurant w_i = 1/i, and this is Ewens's sampling formula.

A shape is a list of block sizes, largest first. Under a Gibbs form each of its n!/∏ m_i! i!^m_i set
partitions has the probability V(n, k) ∏ ρ(n_j), where k is the number of blocks. `Gibbs` gives V
and the w_i. A `lift` says whether masses are wanted exactly, or as balls that are sure to hold
them.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain, repeat
from math import factorial, gcd
from typing import TypeVar

from flint import fmpq, fmpz

from ...arithmetic.bulk import without_collection
from ...arithmetic.lifts import Lift, Mass, exactly, is_zero
from ...arithmetic.values import ONE, ZERO, as_fraction, as_rational, coprime_fraction
from ...combinatorics import Shape, shapes
from ...formulas.inputs import Symbols
from ...typing import Answer
from ..masses import Masses, OnAccess
from .form import Gibbs

_SHORT = 100  # items, whose probabilities are short fractions

Factor = TypeVar("Factor", int, Mass)


def products_over_shapes(
    n: int, k: int | None, factor: Callable[[int, int], Factor]
) -> list[Factor]:
    """Give ∏ factor(i, m_i) for each of `shapes(n, k)`. Shapes that end alike share that work.

    >>> products_over_shapes(3, None, lambda i, m: i**m * factorial(m))
    [3, 2, 6]
    """
    factor = cache(factor)

    def below(items: int, blocks: int | None, cap: int) -> list[Factor]:
        """Give the products for the shapes of these items and blocks, with no size above `cap`."""
        if items == 0 or blocks == 0:
            return [] if items or blocks else [factor(1, 0)]  # the empty product
        # The largest block has at least the mean size, and leaves an item for each other block.
        most, least = (items, 1) if blocks is None else (items - blocks + 1, -(-items // blocks))
        products = []
        for size in range(min(cap, most), least - 1, -1):
            products += known(size, items, blocks)
        return products

    def starting_with(size: int, items: int, blocks: int | None) -> list[Factor]:
        """Give those whose largest blocks have this size, for each number m of such blocks."""
        if size == 1:
            return [factor(1, items)]
        most = items // size if blocks is None else min(blocks, (items - blocks) // (size - 1))
        products: list[Factor] = []
        for m in range(most, 0, -1):
            if tails := below(items - m * size, blocks and blocks - m, size - 1):
                products += map(operator.mul, repeat(factor(size, m)), tails)
        return products

    known: Callable[[int, int, int | None], list[Factor]] = cache(starting_with)
    return below(n, k, n)


@dataclass(eq=False)
class GibbsShapes(Masses):
    """The shapes with so many blocks, or with any for None.

    If `proportional`, the factor n! V(n, k) is left out.
    """

    gibbs: Gibbs
    block_counts: Sequence[int | None]
    proportional: bool = False

    @property
    def outcomes(self) -> Sequence[Shape]:
        return self._listing[0]

    @cached_property
    def _listing(self) -> tuple[list[Shape], list[int] | None]:
        """The shapes of positive probability in order, and their places among those generated."""
        gibbs, n = self.gibbs, self.gibbs.n
        with without_collection():
            listed = list(chain.from_iterable(shapes(n, k) for k in self.block_counts))
        # A shape is left out if its k is not in the `support` of V, or if ρ is 0 at a size in it.
        weights = gibbs.block_weights(exactly, self._largest) if gibbs.sigma is None else []
        banned = {size for size, weight in enumerate(weights, 1) if is_zero(weight)}
        support = set(gibbs.support)
        if len(self.block_counts) == 1 and not banned and len(support) == n:
            return listed, None
        places = [i for i, x in enumerate(listed) if len(x) in support and banned.isdisjoint(x)]
        places.sort(key=listed.__getitem__, reverse=True)
        return [listed[i] for i in places], places

    @property
    def _largest(self) -> int:
        """The largest size that a block of these shapes can have."""
        return self.gibbs.n + 1 - min((k or 1 for k in self.block_counts), default=1)

    def _products(self, factor: Callable[[int, int], Factor]) -> list[Factor]:
        products: list[Factor] = []
        for k in self.block_counts:
            products += products_over_shapes(self.gibbs.n, k, factor)
        places = self._listing[1]
        return products if places is None else [products[i] for i in places]

    def _scales(self, lift: Lift) -> list[Mass]:
        """Give n! V(n, k) at position k. `row` multiplies entry k by the first k steps."""
        last = max(k or self.gibbs.support[-1] for k in self.block_counts)
        steps = [fmpq(fmpz.fac_ui(fmpz(self.gibbs.n))), *[ONE] * (last - 1)]
        return [ZERO, *self.gibbs.row(lift, steps)]

    def compute(self, lift: Lift) -> Sequence[Mass]:
        if not self.outcomes:
            return []
        weights = self.gibbs.block_weights(lift, self._largest)
        products = self._products(lambda i, m: weights[i - 1] ** m / fmpz.fac_ui(fmpz(m)))
        if self.proportional:
            return products
        scales, outcomes = self._scales(lift), self.outcomes
        return OnAccess(len(outcomes), lambda i: scales[len(outcomes[i])] * products[i])

    def to_python(self, symbols: Symbols) -> Sequence[Answer]:
        """Many short rationals are quicker to make together than one at a time."""
        weights = self.gibbs.pitman_yor
        alpha = weights.theta if weights and weights.sigma == 0 else ZERO
        if isinstance(alpha, fmpq) and alpha and self.outcomes and not self.proportional:
            return self._ewens(int(alpha.p), int(alpha.q))
        if self.gibbs.n <= _SHORT and all(type(x) is fmpq for x in self.gibbs.typical_values):
            with without_collection():
                exact = [x for x in self.entries(exactly) if isinstance(x, fmpq)]
                if len(exact) == len(self.outcomes):
                    return list(map(as_fraction, exact))
        return super().to_python(symbols)

    def _ewens(self, p: int, q: int) -> list[Fraction]:
        """For the restaurant with α = p/q, each probability is one constant over an integer.

        The constant is n! p^n/(α)_n and the integer is ∏ (i q p^(i - 1))^(m_i) m_i!. Shapes that
        share the integer share a Fraction.
        """
        n = self.gibbs.n
        constant = as_rational(self._scales(exactly)[1]) * (q * p ** (n - 1))
        above, below = int(constant.p), int(constant.q)
        with without_collection():
            integers = self._products(lambda i, m: (i * q * p ** (i - 1)) ** m * factorial(m))
            distinct = dict.fromkeys(integers)
            common = list(map(gcd, repeat(above), distinct))
            fractions = map(
                coprime_fraction,
                map(above.__floordiv__, common),
                map(below.__mul__, map(operator.floordiv, distinct, common)),
            )
            return list(map(dict(zip(distinct, fractions)).__getitem__, integers))
