"""Product partition models (Example 2): p(c) = v(n, k) ∏ ρ(n_j), for a cohesion ρ.

The cohesion is a formula in n_j or a Python function, and this file makes the product of either.
Dividing it by its total at each n, as is done if no v is given, is the work of `normalised.py`. A
`Result` is a value with the condition on the parameters under which it is defined, and `hook(n, k)`
is one state with n items in k blocks.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Self

from ..arithmetic.conditions import both
from ..arithmetic.values import as_rational, product
from ..caching import cached
from ..candidates.eppfs import Eppf, FormulaEppf
from ..candidates.gibbs_form import GibbsForm
from ..candidates.python_functions import FromFunction
from ..candidates.structure import hook
from ..combinatorics import Composition
from ..formulas.evaluation import Formula, Result
from ..formulas.expression import Expression, call, number, parameters, substitute
from ..models.constructors import FormulaOrFunction, Names, function_given
from ..models.labels import Substitution, Words
from ..models.model import Model
from ..models.parameters import read_where, require_relevant
from ..typing import FormulaLike, RangeLike
from .composite import Part
from .family import Family, formula_in, model_of, read_switch, refuse_misnamed
from .normalised import Normalised, NormalisedCohesions

_ONE = number(1)
_PRODUCT_OF = "the product over the blocks of "

FAMILY = Family(
    "product_partition",
    "cohesion, v=, normalise=",
    "p = v*prod(cohesion); without v, or with normalise=true, divided by its total at each n",
    "a cohesion >= 0 in n_j, and v in n and k",
)


class _Unnormalised(Eppf):
    """A product that was given without its total, so that a wrong total has a likely repair."""

    def remarks_on(self, condition: str) -> tuple[str, ...]:
        if condition != "total":
            return ()
        return ("To divide by that total at each n, give product_partition normalise=true.",)


class WrittenProduct(_Unnormalised, FormulaEppf):
    """v ∏ ρ(n_j), as one formula."""


@dataclass(frozen=True)
class FunctionProduct(FromFunction, _Unnormalised):
    """v ∏ ρ(n_j), where v is a formula and ρ is a Python function of one size."""

    v: Expression = _ONE
    symmetric = True

    @property
    def formulas(self) -> dict[str, Expression]:
        return {"v": self.v}

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*super().parameters, *parameters(self.v)]))

    def subs(self, values: Substitution) -> Self:
        return replace(super().subs(values), v=substitute(self.v, values))

    @cached
    def _rho(self, size: Any) -> Result:
        """Give ρ(size). The size stands where other functions take a tuple of sizes."""
        rho, defined_if = self.number(self.call(size), size)
        if self.tolerance and self.parameters:
            raise self.bad_result(
                size, float(as_rational(rho)), "floats cannot be mixed with symbols"
            )
        return rho, defined_if

    @cached
    def _v(self, n: int, k: int) -> Result:
        return Formula(self.v).at(hook(n, k))

    def value(self, sizes: Composition) -> Result:
        factors, defined_if = zip(self._v(sum(sizes), len(sizes)), *map(self._rho, sizes))
        return product(factors), both(*defined_if)

    def gibbs_form(self) -> GibbsForm:
        return GibbsForm(
            lambda n: [self._v(n, k)[0] for k in range(1, n + 1)], lambda m: self._rho(m)[0]
        )

    def description(self) -> Words:
        return [_PRODUCT_OF, f"{self.name}(size)", " times ", self.v]


def product_partition(
    cohesion: FormulaOrFunction,
    v: FormulaLike | None = None,
    *,
    normalise: bool | str | None = None,
    where: RangeLike | None = None,
    unknown: Names = None,
) -> Model:
    """Give a set partition the probability v ∏ cohesion(n_j).

    The cohesion is a formula in n_j, or a function of one size, and v is a formula in n and k.
    With `normalise`, which is the default without v, each n is divided by its own total. The laws
    then need not be consistent. `unknown` names functions in the formulas that `solve` is to find.

    >>> product_partition("n_j").eppf((2, 1))  # 2/(3 + 3·2 + 1)
    Fraction(1, 5)
    >>> product_partition("n_j", v="k", normalise=True).eppf((2, 1))  # 2·2/(3 + 3·4 + 3)
    Fraction(2, 9)
    """
    switch = read_switch("normalise", normalise)
    v = 1 if v is None and switch is False else v
    factor = None if v is None else formula_in(v, "v", "n", "k", where=where, unknown=unknown)
    eppf: Eppf
    shown: str | Expression
    if found := function_given(cohesion, unknown):
        shown = found[1]
        eppf = FunctionProduct(*found, v=factor or _ONE)
    else:
        shown = formula_in(cohesion, "cohesion", "n_j", where=where, unknown=unknown)
        if factor is None or "m" not in parameters(factor):
            refuse_misnamed(shown, "cohesion", "n_j", "m")
        blocks = call("prod", shown)
        eppf = WrittenProduct(call("*", factor, blocks) if factor else blocks)
    label = ["product_partition(", shown, *([", v=", factor] if factor else [])]
    if not factor:
        words = _PRODUCT_OF, f"{shown}(size)" if found else shown
        eppf = NormalisedCohesions((Part(eppf, words),))
    elif switch:
        eppf = Normalised((Part(eppf, (_PRODUCT_OF, shown, " times ", factor)),))
        label.append(", normalise=true")
    if where is not None and (factor or not found):  # a function may show its symbols only later
        eppf.show_symbols()
        require_relevant(read_where(where, eppf.unknowns), eppf.parameters)
    return model_of(eppf, [*label, ")"], where, cohesion, v, unknown=unknown)
