"""E[K_n] under Pitman-Yor weights, in a time that does not grow with n."""

from __future__ import annotations

from ..arithmetic.enclosures import Ball, enclose
from ..arithmetic.values import Value
from ..candidates.gibbs import PitmanYorWeights


def enclosed_excess(weights: PitmanYorWeights, n: int, mean: Value) -> Ball:
    """Enclose E[K_n] - mean. With m items seated, the next multiplies E[θ + Kσ] by 1 + σ/(sm + θ):

        E[K_n] = ((θ + σ) (θ + σ + 1)_(n - 1)/(θ + 1)_(n - 1) - θ)/σ,

    which tends to 1 + θ (ψ(θ + n) - ψ(θ + 1)) at σ = 0. For s = 0 the factors are all alike.

    >>> from flint import fmpq
    >>> enclosed_excess(PitmanYorWeights(fmpq(0), fmpq(1)), 3, fmpq(1)).str(5, radius=False)  # 5/6
    '0.83333'
    """
    sigma, theta, slope = weights
    if n == 1 or theta + sigma == 0 or sigma == slope:  # one block, or only singletons
        return enclose((n if sigma == slope else 1) - mean)
    if sigma == 0:
        harmonic = enclose(theta + n).digamma() - enclose(theta + 1).digamma()
        return enclose(theta) * harmonic + enclose(1 - mean)
    if slope:
        growth = enclose(theta + sigma + 1).rising(n - 1) / enclose(theta + 1).rising(n - 1)
    else:
        growth = enclose(1 + sigma / theta) ** (n - 1)
    return enclose(1 + theta / sigma) * growth - enclose(theta / sigma + mean)
