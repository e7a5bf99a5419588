"""When Pitman-Yor weights give probabilities, by two or three signs and with no solver."""

from __future__ import annotations

from ..arithmetic.conditions import Condition, both, either, integer, nonnegative, positive
from ..arithmetic.values import Symbolic
from .candidate import Candidate
from .generic import N_J, GenericState, J, K
from .gibbs import PitmanYorWeights
from .rules import FormulaRule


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


def seats(weights: PitmanYorWeights, n: int) -> Condition:
    """Say when these weights give probabilities to each of n items.

    No block may weigh less than 0, and θ + kσ must not be negative before it has been 0.

    >>> from flint import fmpq
    >>> [seats(PitmanYorWeights(fmpq(-2), fmpq(5)), n) for n in (3, 4)]
    [True, False]
    """
    sigma, theta, slope = weights
    lands = sigma != 0 and both(positive(-sigma), integer(theta / sigma))
    starts = both(nonnegative(slope - sigma), nonnegative(theta + sigma), positive(slope + theta))
    return n == 1 or both(starts, either(nonnegative(theta + sigma * (n - 1)), lands))
