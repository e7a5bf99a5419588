"""The likelihood of a prior's argument h, where its law is c(h) e^(η(h) x) times a function of x.

The sample has the probability p(X), given as a product of factors, and X has one of these laws:

    Gamma(r, rate h)         η = -h           c = h^r
    Poisson(h)               η = log h        c = e^-h
    NegativeBinomial(r, h)   η = log(1 - h)   c = h^r

The likelihood is E[p(X)] = c(h) A_0(η), where A_j = E[X^j p(X)]/c(h). The derivative of A_j in η is
A_(j + 1), which is >= 0. So on an interval of h, each A_j lies between its values at the ends. That
gives the `Jet` of the log likelihood: balls for its value and its first two derivatives.

E[X^j p(X)] is itself a mean of p, which `Means` encloses. A Gamma law that is biased by X^j is a
Gamma law again, and the mean is multiplied by the moment E[X^j]. A discrete law is biased by X (X -
1) ... (X - j + 1) instead, which gives j plus a variable of the same family.
"""

from __future__ import annotations

from collections.abc import Mapping

from flint import arb, fmpq

from ...arithmetic.enclosures import Ball, bounds, enclose
from ...arithmetic.factorials import rising
from ...arithmetic.substitution import at
from ...arithmetic.values import ONE, Undefined, Value, symbol
from ...laws.priors.distributions import Continuous, Discrete, Gamma, NegativeBinomial, Poisson
from ...laws.priors.means import Factors, Means
from .jets import UNIT, Jet, Jets, jet_of
from .likelihood import Likelihood

TILTED = Gamma, Poisson, NegativeBinomial  # in their last argument
# `far` and `farthest`. A Poisson's sum has about h terms, and a negative binomial's about 60/h.
_REACH = {Gamma: (20, 40), Poisson: (7, 12), NegativeBinomial: (6, 9)}


class Tilted(Likelihood):
    """The mean of a product, where the law of `name` has the parameters in its last argument."""

    is_cheap = False

    def __init__(self, laws: Mapping[str, Continuous | Discrete], name: str, factors: Factors):
        self.laws, self.name, self.law = laws, name, laws[name]
        self.far, self.farthest = _REACH[type(self.law)]
        shifts = range(3) if isinstance(self.law, Discrete) else (0, 0, 0)
        self._shifted = [
            [(at(factor, {name: symbol(name) + j}), e) for factor, e in factors] for j in shifts
        ]

    def at(self, point: Jets) -> Jet:
        h = jet_of(self.law.values[-1], point)
        if not (h.value > 0 and abs(h.value.log()) < self.farthest + 0.5):
            raise Undefined
        eta, log_c = self._family(h)
        at_ends = [self._sums(end, bool(h.gradient)) for end in set(bounds(h.value))]
        a0, a1, a2 = map(arb.union, at_ends[0], at_ends[-1])
        return log_c + eta.through(a0.log(), a1 / a0, a2 / a0 - (a1 / a0) ** 2)

    def _family(self, h: Jet) -> tuple[Jet, Jet]:
        """Give η and log c."""
        if isinstance(self.law, Poisson):
            return h.log(), -h
        eta = -h if isinstance(self.law, Gamma) else (UNIT - h).log()
        return eta, h.log().times(enclose(self.law.values[0]))

    def _sums(self, h: fmpq, with_slopes: bool) -> list[Ball]:
        """Give A_0, A_1 and A_2, or only the first."""
        law, sums = self.law, [arb(0)] * 3
        if isinstance(law, NegativeBinomial) and h >= 1:
            raise Undefined
        r, c = law.values[0], self._family(Jet(arb(h)))[1].value.exp()
        for j in range(3 if with_slopes else 1):
            biased: Continuous | Discrete
            moment: Value
            if isinstance(law, Poisson):
                biased, moment = Poisson(h), h**j
            elif isinstance(law, Gamma):
                biased, moment = Gamma(r + j, h), rising(r, ONE * j) / h**j
            else:
                biased, moment = NegativeBinomial(r + j, h), rising(r, ONE * j) * (1 / h - 1) ** j
            mean = Means({**self.laws, self.name: biased}).of(self._shifted[j])
            sums[j] = mean * enclose(moment) / c
        if isinstance(law, Discrete):  # X² = X (X - 1) + X
            sums[2] += sums[1]
        return sums
