"""Do two models have the same law?

They do if they give every set partition the same probability, at every value of the parameters that
both allow. `verification/agreement.py` decides that. This module reads the arguments, and withholds
a refutation that rests only on a float's having been rounded.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..errors import read_tolerance, whole_number
from ..families.spelling import as_model
from ..models.model import ModelLike, candidate_of, definition_of
from ..models.parameters import read_where, require_relevant
from ..typing import RangeLike
from ..verification.agreement import Agreement, agreement
from ..verification.rounding import is_refuted, unless_rounding_decides


def same_law(
    a: ModelLike,
    b: ModelLike,
    n: int | None = None,
    *,
    where: RangeLike | None = None,
    tolerance: float | None = None,
) -> Agreement:
    """Prove that two models have one law, verify it to n items, or find where they first differ.

    A parameter that both name is one parameter, and it ranges over the values that both allow,
    within `where`.

    >>> same_law("crp(a)", "eppf(a^k*prod((n_j - 1)!)/rf(a, n))").status
    'proved'
    >>> verdict = same_law("crp(1)", "pitman_yor(sigma=1/2, theta=0)")
    >>> verdict.n, verdict.shape
    (3, (3,))
    """
    models = as_model(a), as_model(b)
    first, second = map(candidate_of, models)
    stated = read_where(where)
    require_relevant(stated, models[0].parameters + models[1].parameters)
    ask = partial(
        agreement,
        where=stated,
        n=None if n is None else whole_number("n", n),
        tolerance=read_tolerance(tolerance),
    )
    found = unless_rounding_decides(ask, is_refuted, first, second)
    return replace(found, labels=[definition_of(x).label for x in models])
