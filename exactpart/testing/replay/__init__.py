"""The law of an unmodified sampler, found by running it down every branch of its random choices."""

from .branches import Replayed, replay
from .real import run_for_real
from .refusals import CannotFollow, NeverReturns, SamplerFailed, TooManyBranches
from .results import as_partition

__all__ = [
    "CannotFollow",
    "NeverReturns",
    "Replayed",
    "SamplerFailed",
    "TooManyBranches",
    "as_partition",
    "replay",
    "run_for_real",
]
