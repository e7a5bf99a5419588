"""A test kit for other people's samplers, kernels, formulas and draws.

An assertion that holds returns what was shown. One that fails raises an AssertionError with the
smallest case, the value expected and the value found.
"""

from . import marginals
from .conclusions import (
    AmbiguousRandint,
    CannotFollow,
    Mismatch,
    NeverReturns,
    NotAPartition,
    Passed,
    SamplerFailed,
    TooManyBranches,
)
from .draws import assert_draws_fit
from .exchangeability import assert_exchangeable
from .formulas import assert_block_counts_match, assert_eppf_matches, assert_predictive_matches
from .joint import assert_joint_invariant
from .kernels import assert_invariant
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
    "assert_draws_fit",
    "assert_eppf_matches",
    "assert_exchangeable",
    "assert_invariant",
    "assert_joint_invariant",
    "assert_predictive_matches",
    "assert_samples_from",
    "exact_law",
    "marginals",
]
