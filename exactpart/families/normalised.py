"""A product partition model with a factor in k, divided for each n by its total Z_n.

    p(c) = v(n, k) ∏ ρ(n_j)/Z_n,   Z_n = Σ_k v(n, k) n!/k! [x^n] (Σ_m ρ(m) x^m/m!)^k.

Each n has an exchangeable law, but they are seldom consistent. Microclustering priors are such.
Any other EPPF may stand in the product's place, and its Z_n is then a sum over the shapes.

Zanella et al. (2016), "Flexible models for microclustering with application to entity resolution",
arXiv:1610.09780.

If v is a constant times t^k, the sum over k is an exponential series, which gives balls for Z_n and
for the moments of the number of blocks K. A product with v = 1 has a class of its own below.

A `Lift` says whether a sum is taken exactly or in balls, a `Result` is a value with the condition
on the parameters under which it is defined, and `hook(n, k)` is one state with n items in k blocks.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from operator import mul
from typing import TYPE_CHECKING, Any

from flint import arb, arb_poly, fmpz_poly

from ..arithmetic.conditions import Condition, both, either, failure, nonnegative, nonzero, positive
from ..arithmetic.enclosures import enclose
from ..arithmetic.lifts import (
    FIRST_PRECISION,
    Lift,
    Mass,
    as_exact,
    cached_by_precision,
    exactly,
    is_zero,
    summed,
)
from ..arithmetic.precision import at_precision
from ..arithmetic.products import Product
from ..arithmetic.values import ONE, ZERO, Symbolic, Undefined, Value, parameters_of, total
from ..caching import cached
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf, FormulaEppf
from ..candidates.factored import factored
from ..candidates.gibbs_form import GibbsForm
from ..candidates.structure import hook, structure_of
from ..certificates.certificate import Theorem
from ..combinatorics import Composition, compositions, shapes
from ..errors import LimitError, UndecidedError
from ..formulas.evaluation import Blocks, Result
from ..formulas.expression import Name, call
from ..formulas.presentation import DEFAULT_DIGITS
from ..formulas.writing import formula_of
from ..laws import sampling
from ..laws.block_counts import block_count_masses
from ..laws.costs import in_decimals
from ..laws.gibbs.form import GibbsFromEppf
from ..laws.gibbs.series import exponential
from ..laws.masses import Masses
from ..laws.request import Request
from ..models.labels import Words
from ..models.samplers import FEW_ITEMS, require_table, require_values
from ..verification.validity import Validity
from .composite import Composite, Postponed

if TYPE_CHECKING:
    from ..laws.sampling import Sampler

MAX_NORMALISED, MAX_SAMPLED = 5_000, 10_000  # items, where v = 1
_MOST_STEPS = 30_000_000  # for an exact total that is not rational: some seconds


class Normalised(Composite):
    """Its one part is the product before it is divided, which is no law."""

    @cached_property
    def undivided(self) -> Eppf:
        """The EPPF v ∏ ρ(n_j), within the range of the whole."""
        product = self.parts[0].within(self.where).candidate
        assert isinstance(product, Eppf)
        return product

    @property
    def symmetric(self) -> bool:
        return self.parts[0].candidate.symmetric

    @cached
    def _factors_exist(self, n: int) -> Condition:
        """Say when each v(n, k) and ρ(m) is defined, or raise `Undefined`.

        The hooks show them all. An EPPF of no such form is asked at all its states.
        """
        if (form := structure_of(self.undivided).gibbs) and self._row(n):
            with suppress(Undefined):  # this multiplies nothing out, but it keeps no conditions
                for m in range(1, n + 1) if form.sigma is None else ():
                    form.cohesion(m)
                if not self.parameters:
                    return True
        states: Iterable[Composition] = (hook(n, k).sizes for k in range(1, n + 1))
        if not form:
            self._counts(n, True)  # which refuses an n with too many states
            states = shapes(n) if self.symmetric else compositions(n)
        return both(*(self.undivided.value(sizes)[1] for sizes in states))

    @cached
    def _row(self, n: int) -> Sequence[Value]:
        """Give v(n, 1), ..., v(n, n), or nothing if one is undefined or there is no Gibbs form."""
        form = structure_of(self.undivided).gibbs
        with suppress(Undefined):
            return form.row(n) if form else ()
        return ()

    @cached_by_precision
    def _series(self, n: int) -> tuple[arb_poly, list[arb]] | None:
        """If v(n, k) = c t^k, give tR and c n! exp(tR), where R = Σ ρ(m) x^m/m!."""
        v = self._row(n) if 1 < n <= MAX_NORMALISED and not self.parameters else [ZERO]
        if not v or ZERO in v[:2] or any(x * v[1] != y * v[0] for x, y in pairwise(v)):
            return None
        weights, scale = self._block_weights(n), enclose(v[0] ** 2 / v[1]) * arb.fac_ui(n)
        return arb_poly([0, *weights]), [scale * x for x in exponential(weights)]

    def _block_weights(self, n: int) -> list[arb]:
        """If v(n, k) = c t^k, give t ρ(m)/m! for m = 1, ..., n.

        Even a product typed with v = 1 has a t, since its Gibbs form moves constants from ρ to v.
        """
        v = self._row(n)
        t = enclose(v[1] / v[0])
        return [t * a for a in GibbsFromEppf(n, self.undivided).block_weights(enclose, n)]

    def falling_sum(self, n: int, j: int) -> arb | None:
        """It is c n! [x^n] (tR)^j exp(tR)."""
        if not (series := self._series(n)):
            return None
        return sum(map(mul, (series[0] ** j).coeffs(), reversed(series[1])), arb(0))

    def is_law(self, n: int) -> bool:
        """Say whether n items are shown to have a law at every value in range.

        They have if no factor is negative, and the product is positive for one block or for n
        singletons.
        """
        if not (form := structure_of(self.undivided).gibbs) or not self.parameters:
            return False
        with suppress(Undefined, UndecidedError):
            signs = map(nonnegative, [*form.row(n), *map(form.rho, range(1, n + 1))])
            ends = (positive(self.undivided.value(sizes)[0]) for sizes in [(n,), (1,) * n])
            return self.region().excludes(
                failure(both(self._factors_exist(n), *signs, either(*ends)))
            )
        return False

    def total(self, n: int, lift: Lift) -> Mass:
        """Give Z_n, or raise `Undefined` if it is 0."""
        if lift is enclose and (z := self.falling_sum(n, 0)) is not None and not z.contains(0):
            self._factors_exist(n)
            return z
        return self._sum(n, lift)

    def _sum(self, n: int, lift: Lift) -> Mass:
        """Give Z_n as a sum over the number of blocks."""
        self._factors_exist(n)
        if is_zero(z := summed(self._counts(n, lift is exactly).entries(lift))):
            raise Undefined(f"a division by 0, since the products sum to 0 at n = {n}")
        return z

    @cached
    def _counts(self, n: int, exact: bool) -> Masses:
        """Give the sum of the products over the set partitions with each number of blocks."""
        request = Request(self.undivided, n, digits=None if exact else DEFAULT_DIGITS)
        try:
            return block_count_masses(request)
        except LimitError:
            advice = ": ask for decimals with digits=15" if exact and self._row(n) else ""
            raise LimitError(f"n={n} is past the limit for the total Z_n{advice}.") from None

    def value(self, sizes: Composition) -> Result:
        n = sum(sizes)
        if not self.parameters:  # an undefined factor is then far quicker to find than the total
            self._factors_exist(n)
        z = as_exact(self.total(n, exactly))
        return self.undivided.value(sizes)[0] / z, both(self._factors_exist(n), nonzero(z))

    def factored(self, sizes: Composition) -> Product:
        """Give p as factors, so that Z_n is had exactly only if the caller asks for that."""
        if self.parameters:
            return super().factored(sizes)
        z = Postponed(partial(self.total, sum(sizes)), sum(sizes))
        return factored(self.undivided, Blocks(sizes)) * Product([(z, -1)])

    def gibbs_form(self) -> GibbsForm | None:
        if not (form := structure_of(self.undivided).gibbs):
            return None

        def row(lift: Lift, n: int) -> list[Any]:
            """Give V(n, 1), ..., V(n, n): exact values or balls, as the lift makes them."""
            z = self.total(n, lift)
            return [lift(v) / z for v in self._row(n)]

        balls = None if self.parameters or self.tolerance else partial(row, enclose)
        return replace(form, row=partial(row, exactly), balls=balls, normalised=True)

    identity = Theorem(
        "the ratios of its products",
        "The ratios of the products, from $n$ items to $n + 1$, are the weights of its rule.",
        "Their total $W$ depends on $n$ alone, so one more item multiplies the sum of all the "
        "products by $W$.",
    )

    def equivalent(self) -> Candidate | None:
        """Give the rule made of the products' ratios, if it has the same law.

        The ratios must be a linear rule whose total weight W depends on n alone. Then Z_(n + 1) = W
        Z_n, so the normalised products are that rule's probabilities, provided that it is proved
        exchangeable and the product for one item is not 0.
        """
        structure = structure_of(self.undivided)
        rule, linear = structure.rule, structure.linear
        if not rule or not linear or "k" in parameters_of(linear.total) or self.free_parameters:
            return None
        if rule.old_weight.reads_blocks or rule.new_weight.reads_blocks:
            return None
        rule = replace(rule, normalised=False, where=self.where, symbols=self.symbols)
        with suppress(Undefined, UndecidedError):
            first, defined_if = self.undivided.value((1,))
            starts = self.region().excludes(failure(both(defined_if, nonzero(first))))
            if starts and structure.ratios and structure.ratios.holds(structure.ratios.defined):
                return rule if Validity.of(rule).verdict(10**6).proof else None
        return None

    def description(self) -> Words:
        return [*self.parts[0].label, ", normalised for each n"]


class NormalisedCohesions(Normalised):
    """The case v = 1, where Z_n has a recurrence and the number of blocks need not be drawn first.

    The last item's block has some size m, so Z_n = Σ_m C(n - 1, m - 1) ρ(m) Z_(n - m).
    """

    @cached
    def _rho(self, size: int) -> Result:
        """Give ρ(size), which is the product for one block, and when it is defined."""
        return self.undivided.value((size,))

    @cached_property
    def _totals(self) -> dict[int, Value]:
        """Z_0, Z_1, ..., as far as they have been needed."""
        return {0: ONE}

    def _sum(self, n: int, lift: Lift) -> Mass:
        if n > MAX_NORMALISED:
            raise LimitError(
                f"n={n} is past the limit of {MAX_NORMALISED:,} items for normalising a product of "
                "cohesions. Give its factor v, or take a smaller n."
            )
        z = self._totals
        for items in range(len(z), n + 1):
            binomials = enumerate((fmpz_poly([1, 1]) ** (items - 1)).coeffs(), 1)
            terms = ((m, c, rho) for m, c in binomials if (rho := self._rho(m)[0]) != 0)
            z[items] = total(rho * c * z[items - m] for m, c, rho in terms)
            # With symbols or irrationals, each of the n² steps is as long as a sum has terms.
            if isinstance(last := z[items], Symbolic) and len(last.numerator) * n**2 > _MOST_STEPS:
                raise LimitError(
                    f"n={n} is past the limit for the exact total Z_n: "
                    f"{in_decimals(self.parameters)}."
                )
        if z[n] == 0:
            raise Undefined(f"a division by 0, since the products of cohesions sum to 0 at n = {n}")
        return lift(z[n])

    identity = Theorem(
        "Ewens's sampling formula",
        "Over the partitions of $n$ items, the products of $α (n_j − 1)!$ sum to "
        "$α(α + 1)⋯(α + n − 1)$.",
        source="Ewens (1972), Theoretical Population Biology 3",
    )

    def equivalent(self) -> Candidate | None:
        """With the discount 0, ρ(m) = α c^m (m - 1)! and Z_n = c^n (α)_n."""
        form = structure_of(product := self.undivided).gibbs
        if not isinstance(product, FormulaEppf) or not form or form.sigma != 0:
            return None
        first, second = self._rho(1)[0], self._rho(2)[0]
        c, alpha, n = formula_of(second / first), formula_of(first**2 / second), Name("n")
        ewens = call("/", product.formula, call("*", call("^", c, n), call("rf", alpha, n)))
        return FormulaEppf(ewens, where=self.where, symbols=self.symbols)

    def sampler(self, n: int, limit: bool) -> Sampler | None:
        """Draw the blocks' sizes one by one, from sums in balls, if no cohesion is negative."""
        if n <= FEW_ITEMS or structure_of(self).equivalent:
            return None
        require_table(n, MAX_SAMPLED, limit)
        with suppress(Undefined):
            self._factors_exist(n)
            require_values(self.parameters)
            if structure_of(self.undivided).gibbs and GibbsFromEppf(n, self.undivided).has_signs:
                sampler = sampling.Cohesions(n, partial(self._block_weights, n))
                with at_precision(FIRST_PRECISION):
                    return None if sampler.any_sums()[n].is_zero() else sampler
        return None
