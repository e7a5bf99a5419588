"""The law of an unmodified sampler, found by running it down every branch of its random choices."""

from .branches import MAX_BRANCHES, Replayed, replay, replay_each
from .real import run_for_real
from .refusals import (
    AmbiguousRandint,
    CannotFollow,
    NeverReturns,
    NotAPartition,
    SamplerFailed,
    TooManyBranches,
)
from .results import as_partition

__all__ = [
    "MAX_BRANCHES",
    "AmbiguousRandint",
    "CannotFollow",
    "NeverReturns",
    "NotAPartition",
    "Replayed",
    "SamplerFailed",
    "TooManyBranches",
    "as_partition",
    "replay",
    "replay_each",
    "run_for_real",
]
