"""The two-parameter family of Pitman and Yor, with discount σ and strength θ."""

from typing import Any

from ..models.model import Model
from .family import Family, require_keywords

PITMAN_YOR = Family(
    "pitman_yor",
    "Pitman-Yor",
    old="n_j - sigma",
    new="theta + k*sigma",
    where="(0 <= sigma < 1 and theta > -sigma) or "
    "(sigma < 0 and theta > 0 and -theta/sigma integer)",
    range_text="0 <= sigma < 1 with theta > -sigma, "
    "or sigma < 0 with theta = -m*sigma for a whole m >= 1",
)


def pitman_yor(*unnamed: Any, sigma: Any = None, theta: Any = None, where: Any = None) -> Model:
    """Join block j with weight n_j - σ, and open a block with weight θ + kσ.

    With σ < 0 and θ = -mσ, it stops at m blocks.

    >>> pitman_yor(sigma="1/2", theta=1).predictive((2, 1))
    (Fraction(3, 8), Fraction(1, 8), Fraction(1, 2))
    """
    require_keywords("pitman_yor", unnamed, "sigma", "theta")
    return PITMAN_YOR.member(where, sigma=sigma, theta=theta)
