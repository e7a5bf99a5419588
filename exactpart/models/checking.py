"""Is this model exchangeable?"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor

from ..verification import check as verification
from ..verification.verdict import Verdict
from .model import Model
from .spelling import as_model


def check(
    model: Model | str,
    n: int | None = None,
    *,
    method: str = "auto",
    tolerance: float | None = None,
    workers: int | Executor | None = None,
    progress: Callable[[int], None] | None = None,
) -> Verdict:
    """Prove the model exchangeable, verify it to n items, or find the smallest counterexample.

    method      "enumerate" lists the states and tries no proof
    tolerance   the relative error to allow in a function's floats: 1e-9, or 1e-5 for float32
    workers     a number of processes, or any concurrent.futures Executor
    progress    is called with each n as it is verified

    >>> import exactpart as ep
    >>> verdict = check(ep.weights("n_j^2", 1))
    >>> verdict.status, verdict.n, verdict.condition
    ('refuted', 3, 'balance')
    """
    candidate = as_model(model).candidate
    return verification.check(
        candidate, n, method=method, tolerance=tolerance, workers=workers, progress=progress
    )
