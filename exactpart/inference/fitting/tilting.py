"""The likelihood of a prior's argument h, where its law is c(h) e^(η(h) x) times a function of x.

The likelihood is c(h) A_0(η), where A_j = E[X^j p]/c(h). The derivative of A_j in η is A_(j + 1),
which is >= 0. So on an interval of h, each A_j lies between its values at the ends.

E[X^j p] is itself a mean of p, under the law that is biased by X^j or by X (X - 1) ... (X - j + 1).
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from flint import arb

from ...arithmetic.enclosures import Ball, bounds, enclose
from ...arithmetic.factorials import rising
from ...arithmetic.substitution import at
from ...arithmetic.values import ONE, Undefined, Value, symbol
from ...laws.priors.distributions import Continuous, Discrete, Gamma, NegativeBinomial, Poisson
from ...laws.priors.means import Factors, Means
from .jets import Jet, Jets, jet_of
from .likelihood import Likelihood

TILTED = Gamma, Poisson, NegativeBinomial  # in their last argument
# `far` and `farthest`. A Poisson's sum has about h terms, and a negative binomial's about 60/h.
_REACH = {Gamma: (20, 40), Poisson: (7, 12), NegativeBinomial: (6, 9)}


@dataclass
class Tilted(Likelihood):
    """The mean of a product, where the law of `name` has the parameters in its last argument."""

    laws: Mapping[str, Continuous | Discrete]
    name: str
    factors: Factors

    is_cheap = False

    def __post_init__(self) -> None:
        self.far, self.farthest = _REACH[type(self.laws[self.name])]
        x, moves = symbol(self.name), isinstance(self.laws[self.name], Discrete)
        self._shifted = [
            [(at(factor, {self.name: x + j if moves else x}), e) for factor, e in self.factors]
            for j in range(3)
        ]

    def at(self, point: Jets) -> Jet:
        law = self.laws[self.name]
        h = jet_of(law.values[-1], point)
        if not (h.value > 0 and abs(h.value.log()) < self.farthest + 0.5):
            raise Undefined
        eta, log_c = self._family(h)
        a0, a1, a2 = (
            x.union(y)
            for x, y in zip(*(self._sums(end, bool(h.gradient)) for end in bounds(h.value)))
        )
        return log_c + eta.through(a0.log(), a1 / a0, a2 / a0 - (a1 / a0) ** 2)

    def _family(self, h: Jet) -> tuple[Jet, Jet]:
        """Give η and log c."""
        law = self.laws[self.name]
        if isinstance(law, Poisson):
            return h.log(), h.times(-1)
        eta = h.times(-1) if isinstance(law, Gamma) else (Jet(arb(1)) - h).log()
        return eta, h.log().times(enclose(law.values[0]))

    def _sums(self, h: Value, with_slopes: bool) -> list[Ball]:
        """Give A_0, A_1 and A_2, or only the first."""
        law, sums = self.laws[self.name], [arb(0)] * 3
        if isinstance(law, NegativeBinomial) and h >= 1:
            raise Undefined
        for j in range(3 if with_slopes else 1):
            biased: Continuous | Discrete
            if isinstance(law, Poisson):
                biased, scale = replace(law, rate=h), h**j
            else:
                kind, shape = Gamma if isinstance(law, Gamma) else NegativeBinomial, law.values[0]
                biased = kind(shape + j, h)
                scale = rising(shape, ONE * j) * (1 / h - int(kind is NegativeBinomial)) ** j
            mean = Means({**self.laws, self.name: biased}).of(self._shifted[j])
            sums[j] = mean * enclose(scale) / self._family(Jet(arb(h)))[1].value.exp()
        sums[2] += sums[1] if isinstance(law, Discrete) else 0
        return sums
