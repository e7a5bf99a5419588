"""The likelihood under the generalised gamma, whose V(n, k) is known only by its values.

The probability is V(n, k) ∏ (1 - σ)_(n_j - 1). The derivatives of V in σ and β are taken by finite
differences, with an error that Cauchy's estimate bounds. A `Jet` holds them, in balls.

With y = β(1 + x)^σ, V is e^β σ^(k - 1)/Γ(n) times the integral over y > β of y^(k - 1) e^-y (1 -
(β/y)^(1/σ))^(n - 1), and y - β is below a Gamma(n + k) variable in law. So V at most triples if σ
and β are multiplied by complex numbers within ρ = 1/(8(n + β)) of 1.

Let f(s, t) be V at σ(1 + ρs) and β(1 + ρt), divided by V at σ and β. Then f(0) = 1, and |f| <= 3
for complex arguments of size up to 1, so no Taylor coefficient is above 3. Hence differences at a
step h give the gradient to within 4h², and the Hessian to within 20h. At a distance r <= 1/100 from
0, neither these nor f have changed by more than 40r.

Each of those values is a certified integral, so they serve only to prove a maximum. The search for
it takes the integral and its derivatives in floats, from one set of nodes.
"""

from __future__ import annotations

from math import log

import numpy
from flint import arb, fmpq

from ...arithmetic.enclosures import Ball, bounds
from ...arithmetic.lifts import cached_by_precision
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.values import Undefined
from ...candidates.factored import cohesions
from ...families.generalized_gamma import Coefficient, GeneralizedGamma
from ...formulas.evaluation import Blocks
from .jets import NOUGHT, UNIT, Jet, Jets, jet_of
from .likelihood import Factors, Likelihood

_NODES = 300
_LEAST_BETA = 1e-6  # below it, what β changes in log V may be lost in the rounding of floats
_NEGLIGIBLE = 45  # a node whose logarithm is so far below the highest adds nothing to a float


class GeneralizedGammaLikelihood(Likelihood):
    """log V(n, k) + Σ log (1 - σ)_(n_j - 1), where σ and β are values in the parameters."""

    is_cheap = False

    def __init__(self, family: GeneralizedGamma, blocks: Blocks) -> None:
        self.arguments, self.n, self.k = family.values, blocks.n, blocks.k
        self.cohesions = Factors(cohesions(family.values[0], 1, blocks.multiplicities))
        # As σ tends to 0 the model tends to the restaurant with α = σβ, and α is at most about k².
        # So β is followed to about 10^7 k², beyond which floats would not show a rise.
        self.far = self.farthest = 16 + round(2 * log(self.k))
        self.bits = max(self.bits, 64 + 4 * self.n.bit_length())  # the Hessian's error grows as n³

    def _arguments(self, point: Jets) -> list[Jet]:
        jets = [jet_of(x, point) for x in self.arguments]
        if not all(jet.value > 0 and jet.value.is_finite() for jet in jets):
            raise Undefined
        return jets

    @numpy.errstate(all="ignore")  # far from the peak, the integrand underflows
    def estimate(self, point: Jets) -> Jet:
        """With L = log(1 + x), V is (σβ)^k/Γ(n) times the integral of e^g over log x, where

            g = kσL - β(e^(σL) - 1) - n log(1 + 1/x).

        The peak may lie as far out as 1/σ, so log x is written as sinh u. Even steps in u close in
        on the stretch where e^g counts, and the trapezoid rule sums it.
        """
        sigma, beta = self._arguments(point)
        n, k, s, b = self.n, self.k, float(sigma.value), float(beta.value)
        if b < _LEAST_BETA:
            return self.at(point)
        low, high = -10, 10 - log(s)
        for _ in range(8):
            u, step = numpy.linspace(low, high, _NODES, retstep=True)
            up = numpy.logaddexp(0, numpy.sinh(u))
            rise = numpy.expm1(s * up)
            g = k * s * up - b * rise - n * numpy.logaddexp(0, -numpy.sinh(u))
            inside = u[g >= g.max() - _NEGLIGIBLE]
            if 2 * len(inside) > _NODES:
                break
            low, high = inside[0] - step, inside[-1] + step
        else:
            raise Undefined
        weights = numpy.exp(g - g.max()) * numpy.cosh(u) * step
        # The derivatives of g in σ and in β are these two, and the mixed one is -L e^(σL).
        in_sigma, in_beta, mixed = up * (k - b - b * rise), -rise, -up * (1 + rise)
        ds, db = sigma.moved_to(arb(0)), beta.moved_to(arb(0))
        taylor = {
            UNIT: 1,
            ds: in_sigma,
            db: in_beta,
            ds * ds: (in_sigma**2 + b * up * mixed) / 2,
            ds * db: in_sigma * in_beta + mixed,
            db * db: in_beta**2 / 2,
        }
        area = sum((x.times(arb((weights * f).sum())) for x, f in taylor.items()), NOUGHT)
        scale = (sigma * beta).log().times(k) + Jet(arb(g.max()) - arb(n).lgamma())
        return self.cohesions.at(point) + scale + area.log()

    @cached_by_precision
    def _v(self, sigma: fmpq, beta: fmpq) -> Ball:
        return Coefficient(sigma, beta, self.n, self.k).by_integral()

    def at(self, point: Jets) -> Jet:
        jets = self._arguments(point)
        sigma, beta = centre = [bounds(jet.value.mid())[0] for jet in jets]
        radius = 1 / (8 * (self.n + beta))
        s, t = ((jet - Jet(arb(c))).times(1 / (c * radius)) for jet, c in zip(jets, centre))
        if not (r := max(abs(s.value).upper(), abs(t.value).upper())) < 0.01:
            raise Undefined
        step_bits = working_bits() * 5 // 8  # which leaves the Hessian a standard error's digits
        h = fmpq(1, 2) ** step_bits

        def v(i: int, j: int) -> Ball:
            """Give V at s = ih and t = jh."""
            return self._v(sigma * (1 + i * h * radius), beta * (1 + j * h * radius))

        def within(error: fmpq | int) -> Ball:
            return arb(0, (error + 40 * r).upper())

        rest, f = self.cohesions.at(point), Jet(1 + within(0))
        # Second differences divide by h², and so need more bits.
        with at_precision(3 * step_bits if s.gradient or t.gradient else working_bits()):
            s, t = s.moved_to(arb(0)), t.moved_to(arb(0))
            for u, i, j in (s, 1, 0), (t, 0, 1):
                if u.gradient:
                    up, down = v(i, j) / v(0, 0), v(-i, -j) / v(0, 0)
                    first, second = (up - down) / (2 * h), (up - 2 + down) / h**2
                    f += u.through(arb(0), first + within(4 * h * h), second + within(20 * h))
            if s.gradient and t.gradient:
                mixed = ((v(1, 1) - v(1, 0) - v(0, 1)) / v(0, 0) + 1) / h**2
                f += (s * t).times(mixed + within(20 * h))
            return rest + f.log() + Jet(v(0, 0).log())
