"""Does an EPPF of Gibbs form sum to 1 over the set partitions of n items?

That total is Σ_k P(K_n = k), so it needs no list of the shapes.

An EPPF of Gibbs form gives a set partition with k blocks of sizes n_j the weight V(n, k) ∏ ρ(n_j).
If no factor is negative and the total is 1, it is a law. The total is first enclosed in a ball, an
interval that is certain to hold it. A ball can show that it is not 1, but that it is 1 is shown
only by the exact sum. For a model in floats, a total within its tolerance of 1 is enough.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from flint import arb

from ..arithmetic.digits import precision_for
from ..arithmetic.enclosures import enclose, sign
from ..arithmetic.lifts import exactly, summed
from ..arithmetic.precision import at_precision
from ..arithmetic.values import Undefined, rational
from ..candidates.structure import structure_of
from ..errors import LimitError, UndecidedError
from .block_counts import gibbs_counts
from .gibbs.counts import GibbsCounts
from .gibbs.form import GibbsFromEppf
from .masses import Masses
from .request import Request


class Total(NamedTuple):
    """Σ_k P(K_n = k): the side of 1 that it is on, and its digits if they show that."""

    side: int  # -1, 0 or 1
    digits: str = ""


def gibbs_total(request: Request, counts: Masses | None = None) -> Total | None:
    """Compare an EPPF's total with 1, with no list of the shapes. A ball can only tell them apart.

    Give None unless the EPPF has a Gibbs form whose factors are numbers >= 0. `counts` are the
    masses of the number of blocks, if the caller is to compute them anyway.
    """
    n, candidate = request.n, request.candidate
    if candidate.parameters or not structure_of(candidate).gibbs:
        return None
    planned = counts.gibbs if isinstance(counts, GibbsCounts) else None  # which remembers its row
    gibbs = planned if isinstance(planned, GibbsFromEppf) else GibbsFromEppf(n, candidate)
    try:
        if not gibbs.has_signs:
            return None
        if not gibbs.support:  # every V(n, k) is 0
            return Total(-1, "0")
        if gibbs.form.normalised:  # V is defined as what makes the total 1
            return Total(0)
        counts = counts or gibbs_counts(request, gibbs)
        with at_precision(precision_for(request.digits or 0)):
            ball = arb(summed(counts.entries(enclose)))
            if not (ball - 1).overlaps(arb(0, rational(candidate.tolerance or 0))):
                return Total(1 if ball > 1 else -1, ball.str(10, radius=False))
    except Undefined:
        return None
    if candidate.tolerance:
        return Total(0)
    try:
        exact = counts if request.exact else gibbs_counts(replace(request, digits=None), gibbs)
    except LimitError:
        raise UndecidedError(
            f"At n = {n} the EPPF sums to 1 within {ball.rad().str(1, radius=False)}, but it is "
            "not proved to be a law, and its exact sum is past the limit: lift that with "
            "--no-limit (limit=False)."
        ) from None
    return Total(sign(summed(exact.entries(exactly)) - 1))
