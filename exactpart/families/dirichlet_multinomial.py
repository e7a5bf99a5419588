"""Draws from m species whose frequencies are Dirichlet(γ, ..., γ)."""

from typing import Any

from ..models.model import Model
from .family import Family, require_keywords

DIRICHLET_MULTINOMIAL = Family(
    "dirichlet_multinomial",
    "the Dirichlet-multinomial",
    old="n_j + gamma",
    new="gamma*(m - k)",
    where="m >= 1, m integer, gamma > 0",
)


def dirichlet_multinomial(
    *unnamed: Any, m: Any = None, gamma: Any = None, where: Any = None
) -> Model:
    """Give each of m species the weight γ, and 1 more for each item that it has.

    It is Pitman-Yor with σ = -γ and θ = mγ.

    >>> dirichlet_multinomial(m=3, gamma=1).predictive((2, 1))
    (Fraction(1, 2), Fraction(1, 3), Fraction(1, 6))
    """
    require_keywords("dirichlet_multinomial", unnamed, "m", "gamma")
    return DIRICHLET_MULTINOMIAL.member(where, m=m, gamma=gamma)
