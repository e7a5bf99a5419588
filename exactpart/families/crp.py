"""The Chinese restaurant process, whose EPPF is Ewens' formula α^k ∏(n_j - 1)!/(α)_n."""

from __future__ import annotations

from ..arithmetic.regions import Region
from ..arithmetic.substitution import Point
from ..arithmetic.values import Value
from ..models.model import Model
from ..typing import FormulaLike, RangeLike
from .family import RuleFamily, discount_and_strength


def _from_odds(first: Value, second: Value, region: Region) -> Point | None:
    """Give α if the odds of joining one block of 1 and of 2 items are the restaurant's, m/α."""
    sigma, theta = discount_and_strength(first, second)
    return {"alpha": theta} if sigma == 0 else None


FAMILY = RuleFamily(
    "crp",
    "alpha",
    "the restaurant",
    old="n_j",
    new="alpha",
    where="alpha > 0",
    from_odds=_from_odds,
)


def crp(alpha: FormulaLike | None = None, *, where: RangeLike | None = None) -> Model:
    """The Chinese restaurant process: join block j with weight n_j, or open one with weight α.

    >>> crp(1).eppf((2, 1))  # 1/2 · 1/3
    Fraction(1, 6)
    """
    return FAMILY.member(where, alpha=alpha)
