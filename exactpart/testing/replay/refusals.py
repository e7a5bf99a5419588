"""The ways in which a replay ends without a law."""

from ...errors import ExactpartError, InputError


class CannotFollow(ExactpartError):
    """The sampler may well be right, but its law cannot be found by replaying it."""


class TooManyBranches(CannotFollow):
    """The sampler has more branches than the limit."""


class AmbiguousRandint(CannotFollow):
    """The sampler has one law with `random` and another with NumPy, and either may be meant."""


class NeverReturns(CannotFollow, AssertionError):
    """One run of the sampler did not end, so running it for real will not help either."""


class SamplerFailed(ExactpartError, AssertionError):
    """The sampler raised an exception, which is the `__cause__` of this one."""


class NotAPartition(InputError, AssertionError):
    """The sampler's result is no partition of the items: it is at fault, or is of another kind."""


class Stop(BaseException):
    """Carries a refusal out through the sampler, past any `except Exception` of its own."""
