"""The two-parameter family of Pitman and Yor, with discount σ and strength θ.

Its EPPF is (θ + σ)...(θ + (k - 1)σ) ∏ (1 - σ)_(n_j - 1)/(θ + 1)_(n - 1), where (x)_n is the rising
factorial.
"""

from __future__ import annotations

from ..arithmetic.conditions import either, positive, zero
from ..arithmetic.regions import Region
from ..arithmetic.substitution import Point
from ..arithmetic.values import Value, numerator_and_denominator
from ..models.model import Model
from ..typing import FormulaLike, RangeLike
from .family import RuleFamily, discount_and_strength


def _from_odds(first: Value, second: Value, region: Region) -> Point | None:
    """Give σ and θ from the odds of joining one block of 1 and of 2 items.

    A discount that is 0, or negative throughout the region, is left to the restaurant or the
    Dirichlet-multinomial, which are better names for it.
    """
    sigma, theta = discount_and_strength(first, second)
    above, below = numerator_and_denominator(sigma)
    negative = region.simplify(either(positive(above * below), zero(above))) is False
    return None if sigma == 0 or negative else {"sigma": sigma, "theta": theta}


FAMILY = RuleFamily(
    "pitman_yor",
    "sigma=, theta=",
    "Pitman-Yor",
    old="n_j - sigma",
    new="theta + k*sigma",
    where="(0 <= sigma < 1 and theta > -sigma) or "
    "(sigma < 0 and theta > 0 and -theta/sigma integer)",
    range_text="0 <= sigma < 1 with theta > -sigma, "
    "or sigma < 0 with theta = -m*sigma for a whole m >= 1",
    from_odds=_from_odds,
)


def pitman_yor(
    *unnamed: object,
    sigma: FormulaLike | None = None,
    theta: FormulaLike | None = None,
    where: RangeLike | None = None,
) -> Model:
    """The Pitman-Yor process: join block j with weight n_j - σ, or open one with weight θ + kσ.

    With σ < 0 and θ = -mσ, it stops at m blocks.

    >>> pitman_yor(sigma="1/2", theta=1).predictive((2, 1))
    (Fraction(3, 8), Fraction(1, 8), Fraction(1, 2))
    """
    FAMILY.require_keywords(unnamed)
    return FAMILY.member(where, sigma=sigma, theta=theta)
