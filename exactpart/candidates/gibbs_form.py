"""An EPPF of Gibbs form: a factor V(n, k) for the whole, times a cohesion ρ for each block.

The EPPF p(c) is the probability of one set partition of n items whose k blocks have the sizes
c = (n_1, ..., n_k). If it has this form, its laws need only a row of V and the first n cohesions,
and no sum over partitions. (x)_m is the rising factorial x (x + 1) ... (x + m - 1).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..arithmetic.enclosures import Ball
from ..arithmetic.factorials import rising
from ..arithmetic.products import Product
from ..arithmetic.values import ONE, Value


@dataclass(frozen=True)
class GibbsForm:
    """p(c) = V(n, k) ∏ ρ(n_j). If `sigma` is given, then ρ(m) is exactly (1 - σ)_(m - 1).

    `row(n)` gives V(n, 1), ..., V(n, n) exactly. `balls(n)`, if given, encloses the same row at
    FLINT's working precision, and must give exactly `arb(0)` where V is 0. `entry(n, k)`, if given,
    is one V(n, k) by itself. `factors(m)`, if given, is ρ(m) with nothing multiplied out.
    """

    row: Callable[[int], Sequence[Value]]
    rho: Callable[[int], Value]
    sigma: Value | None = None
    balls: Callable[[int], Sequence[Ball]] | None = None
    normalised: bool = False  # whether V is, by its definition, what makes p sum to 1 at each n
    entry: Callable[[int, int], Value] | None = None
    factors: Callable[[int], Product] | None = None

    def cohesion(self, m: int) -> Product:
        """Give ρ(m) as factors. A ball for (999!)^(1/100) then needs none of its 168 primes."""
        return self.factors(m) if self.factors else Product.of(self.rho(m))

    @classmethod
    def with_discount(cls, sigma: Value, row: Callable[[int], Sequence[Value]]) -> GibbsForm:
        """Give the form whose cohesions are ρ(m) = (1 - σ)_(m - 1)."""
        return cls(row, lambda m: rising(1 - sigma, ONE * (m - 1)), sigma)
