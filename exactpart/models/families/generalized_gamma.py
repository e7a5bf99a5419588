"""The partition of the normalised generalised gamma process: Gibbs-type, with V(n, k) an integral.

Lijoi, Mena and Prünster (2007), "Controlling the reinforcement in Bayesian non-parametric mixture
models", J. R. Stat. Soc. B 69, 715-740.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

from flint import fmpq

from ...arithmetic.factorials import gamma, rising
from ...arithmetic.generalized_gamma import Coefficient, enclosed_row
from ...arithmetic.values import ONE, Value, parameters_of, product
from ...candidates.eppfs import Eppf
from ...candidates.functions import DOUBLE_TOLERANCE
from ...candidates.gibbs import GibbsForm
from ...combinatorics import Composition
from ...errors import UndecidedError
from ...formulas.evaluation import Result, value_of
from ...formulas.expression import Expression, Name
from ...formulas.reading import read_range
from ..model import Model
from .family import Entry, model_of, require_keywords, spelling, with_values

ENTRY = Entry(
    "generalized_gamma(sigma=, beta=)",
    "gibbs with v = e^beta sigma^(k-1)/Gamma(n) "
    "Σ_i binomial(n-1, i) (-1)^i beta^(i/sigma) Γ(k - i/sigma, beta)",
    "0 < sigma < 1, beta >= 0",
)


@dataclass(frozen=True)
class GeneralizedGamma(Eppf):
    """Its values are known through enclosures, which can show two numbers close but never equal."""

    sigma: Expression
    beta: Expression
    given_tolerance: float | None = None

    @property
    def formulas(self) -> dict[str, Expression]:
        return {"sigma": self.sigma, "beta": self.beta}

    @property
    def symmetric(self) -> bool:
        return True

    @cached_property
    def _values(self) -> tuple[Value, Value]:
        return value_of(self.sigma), value_of(self.beta)

    @property
    def _is_enclosed(self) -> bool:
        return self._values[1] != 0 and not parameters_of(*self._values)

    @property
    def tolerance(self) -> float | None:
        return (self.given_tolerance or DOUBLE_TOLERANCE) if self._is_enclosed else None

    def with_tolerance(self, tolerance: float | None) -> Self:
        return replace(self, given_tolerance=tolerance)

    @property
    def blocks_grow_with(self) -> Value | None:
        """β, if σ is a number. For V(n, k) is in proportion to the integral of
        σ^k y^(k - 1) e^-y (1 - (β/y)^(1/σ))^(n - 1) over y > β, whose last factor is log-concave in
        log(y/β): a greater β raises y, and so k, in the order of likelihood ratios.
        """
        return None if parameters_of(self._values[0]) else self._values[1]

    def v(self, n: int, k: int) -> Value:
        sigma, beta = self._values
        if n == 1:
            return ONE
        if beta == 0:  # only the term i = 0 is left
            return sigma ** (k - 1) * gamma(fmpq(k)) / gamma(fmpq(n))
        if names := sorted(parameters_of(sigma, beta)):
            raise UndecidedError(
                f"The generalised gamma is numerical: give {' and '.join(names)} a value."
            )
        return Coefficient(sigma, beta, n, k).value()

    def value(self, sizes: Composition) -> Result:
        blocks = product(rising(1 - self._values[0], fmpq(size - 1)) for size in sizes)
        return self.v(sum(sizes), len(sizes)) * blocks, True

    def structure(self) -> GibbsForm:
        form = GibbsForm.with_discount(
            self._values[0],
            lambda n: [self.v(n, k) for k in range(1, n + 1)],
            partial(enclosed_row, *self._values) if self._is_enclosed else None,
        )
        return replace(form, normalised=True)

    def description(self) -> list[str | Expression]:
        return ["the generalised gamma, with discount ", self.sigma, " and tilt ", self.beta]


def generalized_gamma(
    *unnamed: Any, sigma: Any = None, beta: Any = None, where: Any = None
) -> Model:
    """The Gibbs-type partition of a normalised σ-stable process, tilted exponentially by β.

    Its probabilities have no closed form, and come as `mpmath.mpf` with certified digits.
    β = 0 is Pitman-Yor with θ = 0, which is exact.

    >>> print(generalized_gamma(sigma="1/2", beta=1).eppf((2,)))  # e (E_0(1) - E_2(1))/2
    0.298173681161597
    """
    require_keywords("generalized_gamma", unnamed, "sigma", "beta")
    template = GeneralizedGamma(Name("sigma"), Name("beta"), where=read_range(ENTRY.range))
    values = {"sigma": sigma, "beta": beta}
    eppf, arguments = with_values(template, values, "the generalised gamma", ENTRY.range)
    return model_of(eppf, spelling("generalized_gamma", arguments), where, sigma, beta)
