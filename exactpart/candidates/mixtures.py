"""A mixture with one component, of weight 1, declares that a candidate equals a simpler one."""

from .candidate import Candidate
from .gibbs import Mixture, Structured


def unwrapped(candidate: Candidate) -> Candidate:
    """Give the simplest candidate that this one is declared to equal, which may be itself."""
    match candidate.structure() if isinstance(candidate, Structured) else None:
        case Mixture([(weight, only)]) if weight == 1:
            return unwrapped(only)
    return candidate
