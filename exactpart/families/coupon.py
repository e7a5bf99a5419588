"""The coupon collector's partition, whose EPPF is m(m - 1)...(m - k + 1)/m^n."""

from typing import Any

from ..models.model import Model
from .family import Family

COUPON = Family("coupon", "the coupon collector", old="1", new="m - k", where="m >= 1, m integer")


def coupon(m: Any = None, *, where: Any = None) -> Model:
    """Give each item one of m equally likely colours, and group the items by colour.

    >>> coupon(3).eppf((2, 1))  # 1/3 · 2/3
    Fraction(2, 9)
    """
    return COUPON.member(where, m=m)
