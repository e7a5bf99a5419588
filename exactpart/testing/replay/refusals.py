"""The ways in which a replay ends without a law."""

from ...errors import ExactpartError


class CannotFollow(ExactpartError):
    """The sampler may well be right, but its law cannot be found by replaying it."""


class TooManyBranches(CannotFollow):
    """The sampler has more branches than the limit."""


class NeverReturns(CannotFollow):
    """One run of the sampler did not end, so running it for real will not help either."""


class SamplerFailed(ExactpartError, AssertionError):
    """The sampler raised an exception, which is the `__cause__` of this one."""


class Stop(BaseException):
    """Carries a refusal out through the sampler, past any `except Exception` of its own."""
