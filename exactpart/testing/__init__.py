"""A test kit for other people's samplers, kernels and formulas.

An assertion that holds returns what was shown. One that fails raises an AssertionError with the
smallest case, the value expected and the value found.
"""

from .conclusions import Mismatch, Passed
from .exchangeability import assert_exchangeable
from .functions import assert_block_counts_match, assert_eppf_matches, assert_predictive_matches
from .kernels import assert_invariant
from .replay import (
    AmbiguousRandint,
    CannotFollow,
    NeverReturns,
    NotAPartition,
    SamplerFailed,
    TooManyBranches,
)
from .samplers import assert_samples_from, exact_law

__all__ = [
    "AmbiguousRandint",
    "CannotFollow",
    "Mismatch",
    "NeverReturns",
    "NotAPartition",
    "Passed",
    "SamplerFailed",
    "TooManyBranches",
    "assert_block_counts_match",
    "assert_eppf_matches",
    "assert_exchangeable",
    "assert_invariant",
    "assert_predictive_matches",
    "assert_samples_from",
    "exact_law",
]
