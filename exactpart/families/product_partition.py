"""Product partition models (Example 2): p(c) = V(n, k) ∏ ρ(n_j), for a cohesion ρ.

If no V is given it is 1/Z_n, where Z_n sums ∏ ρ(n_j) over the set partitions of n items. The last
item's block has some size m, so Z_n = Σ_m C(n - 1, m - 1) ρ(m) Z_(n - m).
"""

from __future__ import annotations

import reprlib
from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from flint import fmpz_poly

from ..arithmetic.conditions import both, nonzero
from ..arithmetic.enclosures import enclose, sign
from ..arithmetic.lifts import FIRST_PRECISION
from ..arithmetic.precision import at_precision
from ..arithmetic.values import ONE, Undefined, product, total
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf, FormulaEppf
from ..candidates.gibbs_form import GibbsForm
from ..candidates.python_functions import FromFunction
from ..candidates.structure import hook, structure_of
from ..certificates.certificate import Theorem
from ..combinatorics import Composition
from ..errors import InputError, LimitError
from ..formulas.evaluation import Formula, Result
from ..formulas.expression import Expression, Name, call, parameters, substitute
from ..formulas.writing import formula_of
from ..laws import sampling
from ..laws.gibbs.form import over_factorials
from ..models.constructors import function_given
from ..models.model import Model
from ..models.parameters import read_where, require_relevant
from ..models.samplers import FEW_ITEMS, require_table, require_values
from .composite import Part
from .family import Family, formula_in, model_of, refuse_misnamed
from .normalised import Normalised

if TYPE_CHECKING:
    from ..laws.sampling import Sampler

MAX_NORMALISED, MAX_SAMPLED = 5_000, 10_000  # items, without a V

FAMILY = Family(
    "product_partition",
    "cohesion, v=, normalise=",
    "p = v*prod(cohesion); without v, or with normalise=true, divided by its total at each n",
    "a cohesion >= 0 in n_j, and v in n and k",
)

_TO_NORMALISE = "To divide by that total at each n, give product_partition normalise=true."


class WrittenProduct(FormulaEppf):
    """v ∏ ρ(n_j), as one formula."""

    def remarks_on(self, condition: str) -> tuple[str, ...]:
        return (_TO_NORMALISE,) * (condition == "total")


@dataclass(frozen=True, kw_only=True)
class ProductPartition(Eppf):
    v: Expression | None = None

    @abstractmethod
    def cohesion_at(self, size: int) -> Result:
        """Give ρ(size) and the condition for it to be defined, or raise `Undefined`."""

    @property
    def symmetric(self) -> bool:
        return True

    @cached_property
    def _cohesions(self) -> dict[int, Result]:
        return {}

    def rho(self, size: int) -> Result:
        if size not in self._cohesions:
            self._cohesions[size] = self.cohesion_at(size)
        return self._cohesions[size]

    @cached_property
    def _totals(self) -> dict[int, Result]:
        """Z_0, Z_1, ..., as far as they have been needed."""
        return {0: (ONE, True)}

    @cached_property
    def _v(self) -> Formula | None:
        return Formula(self.v) if self.v else None

    def coefficient(self, n: int, k: int) -> Result:
        """Give V(n, k)."""
        if self._v:
            return self._v.at(hook(n, k))
        if n > MAX_NORMALISED:
            raise LimitError(
                f"n={n} is past the limit of {MAX_NORMALISED:,} items for normalising a product of "
                "cohesions. Give its factor v, or take a smaller n."
            )
        totals = self._totals
        for items in range(len(totals), n + 1):
            binomials = enumerate((fmpz_poly([1, 1]) ** (items - 1)).coeffs(), 1)
            cohesions = ((m, c, rho) for m, c in binomials if (rho := self.rho(m)[0]) != 0)
            terms = (rho * c * totals[items - m][0] for m, c, rho in cohesions)
            totals[items] = total(terms), both(totals[items - 1][1], self.rho(items)[1])
        z, defined_if = totals[n]
        if z == 0:
            raise Undefined(f"a division by 0, since the products of cohesions sum to 0 at n = {n}")
        return ONE / z, both(defined_if, nonzero(z))

    def value(self, sizes: Composition) -> Result:
        factors, defined_if = zip(self.coefficient(sum(sizes), len(sizes)), *map(self.rho, sizes))
        return product(factors), both(*defined_if)

    def gibbs_form(self) -> GibbsForm:
        return GibbsForm(
            lambda n: [self.coefficient(n, k)[0] for k in range(1, n + 1)],
            lambda m: self.rho(m)[0],
            normalised=self.v is None,
        )

    def sampler(self, n: int, limit: bool) -> Sampler | None:
        """Without a V the number of blocks need not be drawn first, nor Z_n be had exactly."""

        if self.v or n <= FEW_ITEMS or structure_of(self).equivalent:
            return None
        require_table(n, MAX_SAMPLED, limit)
        with suppress(Undefined):
            cohesions = [self.rho(m)[0] for m in range(1, n + 1)]
            require_values(self.parameters)
            if min(map(sign, cohesions)) >= 0:
                sampler = sampling.Cohesions(n, partial(over_factorials, cohesions, enclose))
                with at_precision(FIRST_PRECISION):
                    return None if sampler.any_sums()[n].is_zero() else sampler
        return None

    def remarks_on(self, condition: str) -> tuple[str, ...]:
        return (_TO_NORMALISE,) * (condition == "total" and bool(self.v))

    def _described(self, cohesion: str | Expression) -> list[str | Expression]:
        rest: list[str | Expression] = (
            [" times ", self.v] if self.v else [", normalised for each n"]
        )
        return ["the product over the blocks of ", cohesion, *rest]


@dataclass(frozen=True)
class FormulaCohesion(ProductPartition):
    """A cohesion that is a formula, normalised for each n."""

    cohesion: Expression

    @property
    def formulas(self) -> dict[str, Expression]:
        return {"cohesion": self.cohesion}

    def cohesion_at(self, size: int) -> Result:
        return Formula(self.cohesion).at(size=size)

    @cached_property
    def _blocks(self) -> GibbsForm | None:
        """The product of the cohesions alone, if they have a discount."""
        form = structure_of(FormulaEppf(call("prod", self.cohesion), where=self.where)).gibbs
        return form if form and form.sigma is not None else None

    identity = Theorem(
        "Ewens's sampling formula",
        "Over the partitions of $n$ items, the products of $α (n_j − 1)!$ sum to "
        "$α(α + 1)⋯(α + n − 1)$.",
        source="Ewens (1972), Theoretical Population Biology 3",
    )

    def equivalent(self) -> Candidate | None:
        """With the discount 0, ρ(m) = α c^m (m - 1)! and Z_n = c^n (α)_n."""
        if not self._blocks or self._blocks.sigma != 0:
            return None
        (first, second), n = (self.rho(m)[0] for m in (1, 2)), Name("n")
        c, alpha = formula_of(second / first), formula_of(first**2 / second)
        ewens = call(
            "/", call("prod", self.cohesion), call("*", call("^", c, n), call("rf", alpha, n))
        )
        return FormulaEppf(ewens, where=self.where, symbols=self.symbols)

    def gibbs_form(self) -> GibbsForm:
        if not (form := self._blocks):
            return super().gibbs_form()
        return replace(
            form,
            row=lambda n: [x * self.coefficient(n, 1)[0] for x in form.row(n)],
            normalised=True,
        )

    def description(self) -> list[str | Expression]:
        return self._described(self.cohesion)


@dataclass(frozen=True)
class FunctionCohesion(FromFunction, ProductPartition):
    @property
    def formulas(self) -> dict[str, Expression]:
        return {"v": self.v} if self.v else {}

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*super().parameters, *parameters(*self.formulas.values())]))

    def subs(self, values: Mapping[str, Expression]) -> Self:
        return replace(super().subs(values), v=self.v and substitute(self.v, values))

    def cohesion_at(self, size: Any) -> Result:
        rho, defined_if = self.number(self.call(size), size)
        if self.tolerance and self.parameters:
            raise self.bad_result(size, float(rho), "floats cannot be mixed with symbols")
        return rho, defined_if

    def description(self) -> list[str | Expression]:
        return self._described(f"{self.name}(size)")


def product_partition(
    cohesion: Any, v: Any = None, *, normalise: bool | str | None = None, where: Any = None
) -> Model:
    """Give a set partition the probability v ∏ cohesion(n_j).

    The cohesion is a formula in n_j, or a function of one size, and v is a formula in n and k.
    With `normalise`, which is the default without v, each n is divided by its own total. The laws
    then need not be consistent.

    >>> product_partition("n_j").eppf((2, 1))  # 2/(3 + 3·2 + 1)
    Fraction(1, 5)
    >>> product_partition("n_j", v="k", normalise=True).eppf((2, 1))  # 2·2/(3 + 3·4 + 3)
    Fraction(2, 9)
    """
    if (switch := str(normalise).strip().lower()) not in ("true", "false", "none"):
        raise InputError(f"normalise={reprlib.repr(normalise)} must be true or false.")
    v = 1 if v is None and switch == "false" else v
    factor = None if v is None else formula_in(v, "v", "n", "k", where=where)
    eppf: Eppf
    shown: str | Expression
    if found := function_given(cohesion):
        function, shown = found
        eppf = FunctionCohesion(function, shown, v=factor)
    else:
        shown = formula_in(cohesion, "cohesion", "n_j", where=where)
        if factor is None or "m" not in parameters(factor):
            refuse_misnamed(shown, "cohesion", "n_j", "m")
        eppf = (
            WrittenProduct(call("*", factor, call("prod", shown)))
            if factor
            else FormulaCohesion(shown)
        )
    label = ["product_partition(", shown, *([", v=", factor] if factor else [])]
    if factor and switch == "true":
        words = ("the product over the blocks of ", shown, " times ", factor)
        eppf, label = Normalised((Part(eppf, words),)), [*label, ", normalise=true"]
        eppf.show_symbols()
        require_relevant(read_where(where), eppf.parameters)
    return model_of(eppf, [*label, ")"], where, cohesion, v)
