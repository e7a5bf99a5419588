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
"""

from __future__ import annotations

from functools import cache

from flint import arb, fmpq

from ...arithmetic.enclosures import Ball, bounds
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.values import Undefined
from ...candidates.factored import cohesions
from ...families.generalized_gamma import Coefficient, GeneralizedGamma
from ...formulas.evaluation import Blocks
from .jets import Jet, Jets, jet_of
from .likelihood import Factors, Likelihood


class GeneralizedGammaLikelihood(Likelihood):
    """log V(n, k) + Σ log (1 - σ)_(n_j - 1), where σ and β are values in the parameters."""

    def __init__(self, family: GeneralizedGamma, blocks: Blocks) -> None:
        self.arguments, self.blocks = family.values, blocks
        self.cohesions = Factors(cohesions(family.values[0], 1, blocks.multiplicities))
        # So β is followed past 10^6 n, and then past 10^12 n.
        self.far = 14 + blocks.n.bit_length()
        self.farthest = 14 + self.far

    def at(self, point: Jets) -> Jet:
        jets = [jet_of(x, point) for x in self.arguments]
        if not all(jet.value > 0 and jet.value.is_finite() for jet in jets):
            raise Undefined
        sigma, beta = centre = [bounds(jet.value.mid())[0] for jet in jets]
        radius = 1 / (8 * (self.blocks.n + beta))
        s, t = ((jet - Jet(arb(c))).times(1 / (c * radius)) for jet, c in zip(jets, centre))
        if not (r := max(abs(s.value).upper(), abs(t.value).upper())) < 0.01:
            raise Undefined
        h = fmpq(1, 2) ** (working_bits() // 2)

        @cache
        def v(i: int, j: int) -> Ball:
            """Give V at s = ih and t = jh."""
            moved = sigma * (1 + i * h * radius), beta * (1 + j * h * radius)
            return Coefficient(*moved, self.blocks.n, self.blocks.k).ball()

        def within(error: fmpq | int) -> Ball:
            return arb(0, (error + 40 * r).upper())

        rest, f = self.cohesions.at(point), Jet(1 + within(0))
        # Second differences divide by h², and so need more bits.
        with at_precision(working_bits() * (3 if s.gradient or t.gradient else 2) // 2):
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
