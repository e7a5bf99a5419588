"""A product partition model with a factor in k, divided for each n by its total Z_n.

    p(c) = v(n, k) ∏ ρ(n_j)/Z_n,   Z_n = Σ_k v(n, k) n!/k! [x^n] (Σ_m ρ(m) x^m/m!)^k.

Each n has an exchangeable law, but they are seldom consistent. Microclustering priors are such.

Zanella et al. (2016), "Flexible models for microclustering with application to entity resolution",
arXiv:1610.09780.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..arithmetic.conditions import Condition, both, either, failure, nonnegative, nonzero, positive
from ..arithmetic.enclosures import enclose
from ..arithmetic.lifts import Lift, Mass, exactly, is_zero, summed
from ..arithmetic.products import Deferred, Product
from ..arithmetic.values import Undefined, parameters_of
from ..caching import cached
from ..candidates.candidate import Candidate
from ..candidates.factored import factored
from ..candidates.gibbs_form import GibbsForm
from ..candidates.structure import hook, structure_of
from ..certificates.certificate import Theorem
from ..combinatorics import Composition
from ..errors import LimitError, UndecidedError
from ..formulas.evaluation import Blocks, Result
from ..formulas.expression import Expression
from ..formulas.presentation import DEFAULT_DIGITS
from ..laws.block_counts import block_count_masses
from ..laws.masses import Masses
from ..laws.request import Request
from ..verification.validity import Validity
from .composite import Composite, Part


@dataclass(frozen=True)
class Normalised(Composite[Part]):
    """Its one part is the product before it is divided, which is no law."""

    @cached_property
    def _product(self) -> Any:
        return self.parts[0].within(self.where).candidate

    @property
    def symmetric(self) -> bool:
        return True

    @cached
    def _factors_exist(self, n: int) -> Condition:
        """Say when each v(n, k) and ρ(m) is defined, or raise `Undefined`."""
        hooks = (hook(n, k).sizes for k in range(1, n + 1))
        return both(*(self._product.value(sizes)[1] for sizes in hooks))

    def is_law(self, n: int) -> bool:
        """It is if no factor is negative, and the product for some shape is positive."""
        if not (form := structure_of(self._product).gibbs) or not self.parameters:
            return False
        with suppress(Undefined, UndecidedError):
            signs = map(nonnegative, [*form.row(n), *map(form.rho, range(1, n + 1))])
            ends = (positive(self._product.value(sizes)[0]) for sizes in [(n,), (1,) * n])
            return self.region().excludes(
                failure(both(self._factors_exist(n), *signs, either(*ends)))
            )
        return False

    def total(self, n: int, lift: Lift) -> Mass:
        """Give Z_n, or raise `Undefined` if it is 0."""
        self._factors_exist(n)
        if is_zero(z := summed(self._counts(n, lift is exactly).entries(lift))):
            raise Undefined(f"a division by 0, since the products sum to 0 at n = {n}")
        return z

    @cached
    def _counts(self, n: int, exact: bool) -> Masses:
        """Give the sum of the products over the set partitions with each number of blocks."""
        request = Request(self._product, n, digits=None if exact else DEFAULT_DIGITS)
        try:
            return block_count_masses(request)
        except LimitError:
            advice = ": ask for decimals with digits=15" if exact else ""
            raise LimitError(f"n={n} is past the limit for the total Z_n{advice}.") from None

    def value(self, sizes: Composition) -> Result:
        z = self.total(n := sum(sizes), exactly)
        return self._product.value(sizes)[0] / z, both(self._factors_exist(n), nonzero(z))

    def factored(self, sizes: Composition) -> Product:
        if self.parameters:
            return super().factored(sizes)
        return factored(self._product, Blocks(sizes)) * Product([(_Total(self, sum(sizes)), -1)])

    def gibbs_form(self) -> GibbsForm | None:
        if not (form := structure_of(self._product).gibbs):
            return None

        def row(n: int, lift: Lift = exactly) -> list[Mass]:
            z = self.total(n, lift)
            return [lift(v) / z for v in form.row(n)]

        balls = None if self.parameters or self.tolerance else lambda n: row(n, enclose)
        return replace(form, row=row, balls=balls, normalised=True)

    identity = Theorem(
        "the ratios of its products",
        "The ratios of the products, from $n$ items to $n + 1$, are the weights of its rule.",
        "Their total $W$ depends on $n$ alone, so one more item multiplies the sum of all the "
        "products by $W$.",
    )

    def equivalent(self) -> Candidate | None:
        structure = structure_of(self._product)
        rule, linear = structure.rule, structure.linear
        if not rule or not linear or "k" in parameters_of(linear.total) or self.free_parameters:
            return None
        if rule.old_weight.reads_blocks or rule.new_weight.reads_blocks:
            return None
        rule = replace(rule, normalised=False, where=self.where, symbols=self.symbols)
        with suppress(Undefined, UndecidedError):
            first, defined_if = self._product.value((1,))
            starts = self.region().excludes(failure(both(defined_if, nonzero(first))))
            if starts and structure.ratios and structure.ratios.holds(structure.ratios.defined):
                return rule if Validity.of(rule).verdict(10**6).proof else None
        return None

    def description(self) -> list[str | Expression]:
        return [*self.parts[0].label, ", normalised for each n"]


@dataclass(frozen=True, eq=False)
class _Total(Deferred):
    eppf: Normalised
    n: int

    @property
    def bits(self) -> int:
        return self.n**2

    def value(self, lift: Lift) -> Mass:
        return self.eppf.total(self.n, lift)
