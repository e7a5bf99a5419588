"""`check`, as an assertion."""

from __future__ import annotations

from ..errors import UndecidedError
from ..questions.checking import check
from ..verification.verdict import Verdict
from .conclusions import Mismatch
from .targets import Prior

__tracebackhide__ = True


def assert_exchangeable(
    model: Prior, n: int | None = None, *, tolerance: float | None = None
) -> Verdict:
    """Assert that `check` proves the model, or verifies it for all of the n items that were asked.

    What is undecided fails. The model may be symbolic.

    >>> assert_exchangeable("pitman_yor()").status
    'proved'
    """
    try:
        verdict = check(model, n, tolerance=tolerance)
    except UndecidedError as error:
        raise Mismatch(f"Undecided, which is no pass. {error}") from None
    failure = Mismatch(verdict.to_text())
    if verdict.status == "verified" and n and (verdict.n or 0) < n:
        failure = Mismatch(f"Undecided: n = {n} was asked for, and not reached.\n{failure}")
    elif verdict.status in ("proved", "verified"):
        return verdict
    failure.n, failure.case = verdict.n, verdict.witness or verdict.state
    raise failure
