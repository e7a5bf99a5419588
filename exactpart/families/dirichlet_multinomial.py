"""Draws from m species whose frequencies are Dirichlet(γ, ..., γ).

Its EPPF is m(m - 1)...(m - k + 1) ∏ (γ)_(n_j)/(mγ)_n, where (x)_n is the rising factorial.
"""

from __future__ import annotations

from ..arithmetic.regions import Region
from ..arithmetic.substitution import Point
from ..arithmetic.values import Value
from ..models.model import Model
from ..typing import FormulaLike, RangeLike
from .family import RuleFamily, discount_and_strength


def _from_odds(first: Value, second: Value, region: Region) -> Point | None:
    """Give m and γ from the odds of joining one block of 1 and of 2 items, as for Pitman-Yor."""
    sigma, theta = discount_and_strength(first, second)
    return None if sigma == 0 else {"m": -theta / sigma, "gamma": -sigma}


FAMILY = RuleFamily(
    "dirichlet_multinomial",
    "m=, gamma=",
    "the Dirichlet-multinomial",
    old="n_j + gamma",
    new="gamma*(m - k)",
    where="m >= 1, m integer, gamma > 0",
    from_odds=_from_odds,
)


def dirichlet_multinomial(
    *unnamed: object,
    m: FormulaLike | None = None,
    gamma: FormulaLike | None = None,
    where: RangeLike | None = None,
) -> Model:
    """Give each of m species the weight γ, and 1 more for each item that it has.

    It is Pitman-Yor with σ = -γ and θ = mγ.

    >>> dirichlet_multinomial(m=3, gamma=1).predictive((2, 1))
    (Fraction(1, 2), Fraction(1, 3), Fraction(1, 6))
    """
    FAMILY.require_keywords(unnamed)
    return FAMILY.member(where, m=m, gamma=gamma)
