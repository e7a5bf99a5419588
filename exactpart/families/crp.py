"""The Chinese restaurant process, whose EPPF is Ewens' formula α^k ∏(n_j - 1)!/(α)_n."""

from typing import Any

from ..models.model import Model
from .family import Family

RESTAURANT = Family("crp", "the restaurant", old="n_j", new="alpha", where="alpha > 0")


def crp(alpha: Any = None, *, where: Any = None) -> Model:
    """Join block j with probability n_j/(n + α), and open a block with probability α/(n + α).

    >>> crp(1).eppf((2, 1))  # 1/2 · 1/3
    Fraction(1, 6)
    """
    return RESTAURANT.member(where, alpha=alpha)
