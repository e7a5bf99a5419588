"""The coupon collector's partition, whose EPPF is m(m - 1)...(m - k + 1)/m^n."""

from __future__ import annotations

from ..arithmetic.regions import Region
from ..arithmetic.substitution import Point
from ..arithmetic.values import Value
from ..models.model import Model
from ..typing import FormulaLike, RangeLike
from .family import RuleFamily


def _from_odds(first: Value, second: Value, region: Region) -> Point | None:
    """Give m if the odds of joining one block of 1 and of 2 items are both 1/(m - 1)."""
    return {"m": 1 / first + 1} if first - second == 0 else None


FAMILY = RuleFamily(
    "coupon",
    "m",
    "the coupon collector",
    old="1",
    new="m - k",
    where="m >= 1, m integer",
    from_odds=_from_odds,
)


def coupon(m: FormulaLike | None = None, *, where: RangeLike | None = None) -> Model:
    """Give each item one of m equally likely colours, and group the items by colour.

    >>> coupon(3).eppf((2, 1))  # 1/3 · 2/3
    Fraction(2, 9)
    """
    return FAMILY.member(where, m=m)
