"""E[K_n] under Pitman-Yor weights, in a time that does not grow with n."""

from __future__ import annotations

from ..arithmetic.conditions import integer
from ..arithmetic.enclosures import Ball, enclose, sign
from ..arithmetic.values import Symbolic, Value
from ..candidates.candidate import Candidate
from ..candidates.generic import N_J, GenericState, J, K
from ..candidates.gibbs import PitmanYorWeights
from ..candidates.rules import FormulaRule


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


def is_written_plainly(candidate: Candidate, weights: PitmanYorWeights) -> bool:
    """Say whether the rule is these weights times a positive number, with nothing cancelled."""
    if not isinstance(candidate, FormulaRule) or candidate.normalised:
        return False
    state, (sigma, theta, slope) = GenericState(), weights
    old, has_old = candidate.old_weight.at(state, N_J, J)
    new, has_new = candidate.new_weight.at(state)
    factor = old / (N_J * slope - sigma)
    plain = has_old is has_new is True and new - factor * (theta + K * sigma) == 0
    return plain and not isinstance(factor, Symbolic) and factor > 0


def seats(weights: PitmanYorWeights, n: int) -> bool:
    """Say whether these weights give probabilities to each of n items.

    No block may weigh less than 0, and θ + kσ must not be negative before it has been 0.

    >>> from flint import fmpq
    >>> [seats(PitmanYorWeights(fmpq(-2), fmpq(5)), n) for n in (3, 4)]
    [True, False]
    """
    sigma, theta, slope = weights
    if sign(slope - sigma) < 0 or sign(theta + sigma) < 0 or sign(slope + theta) <= 0:
        return n == 1
    return sign(theta + sigma * max(n - 1, 1)) >= 0 or integer(theta / sigma) is True
