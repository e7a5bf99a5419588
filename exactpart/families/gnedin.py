"""Gnedin's species sampling model, which has finitely many blocks but no bound on their number.

A new block has the weight q(k) = k² - γk + ζ. Either q is positive at every k >= 1, or it is
positive up to a whole root, at which the number of blocks stops.

Gnedin (2010), "A species sampling model with finitely many types", arXiv:0910.1988.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from ..arithmetic.functions import apply
from ..arithmetic.regions import Region
from ..arithmetic.substitution import Point
from ..arithmetic.values import Value
from ..candidates.rules import FormulaRule
from ..formulas.evaluation import value_of
from ..formulas.reading import read_range
from ..models.model import Model
from ..models.parameters import read_values
from ..typing import FormulaLike, RangeLike
from .family import RuleFamily

_VERTEX = "floor((gamma + 1)/2)"  # the integer at which q is least
_ROOT = "(gamma - sqrt(gamma^2 - 4*zeta))/2"  # the smaller root of q


def _from_odds(first: Value, second: Value, region: Region) -> Point | None:
    """Give γ and ζ from the odds o(1) and o(2) of joining one block of 1 and of 2 items.

    They are o(m) = (m + 1)(m - 1 + γ)/(1 - γ + ζ).
    """
    gamma = apply("/", 3 * first, 2 * second - 3 * first)[0]
    return {"gamma": gamma, "zeta": 2 * gamma / first - 1 + gamma}


FAMILY = RuleFamily(
    "gnedin",
    "gamma=, zeta=0",
    "Gnedin",
    old="(n_j + 1)*(n - k + gamma)",
    new="k^2 - gamma*k + zeta",
    # A root that is met first is the smaller one, or else it is where q is least.
    # For γ <= 3, q(1) is the least. At γ = q(1) = 0, every weight of the second item is 0.
    where="(0 <= gamma <= 3 and zeta > gamma - 1) or (gamma > 0 and zeta == gamma - 1) or "
    f"(gamma > 3 and zeta >= {_VERTEX}*(gamma - {_VERTEX})) or "
    f"(gamma > 3 and zeta > gamma - 1 and gamma^2 >= 4*zeta and {_ROOT} integer)",
    range_text="gamma >= 0, with k^2 - gamma*k + zeta positive at every k >= 1 or up to a whole "
    "root, and zeta > -1; for zeta = 0 that is 0 <= gamma <= 1",
    from_odds=_from_odds,
)


def gnedin(
    *unnamed: object,
    gamma: FormulaLike | None = None,
    zeta: FormulaLike | None = 0,
    where: RangeLike | None = None,
) -> Model:
    """Join block j with weight (n_j + 1)(n - k + γ), and open a block with weight k² - γk + ζ.

    ζ is 0 unless it is given; zeta="zeta" makes it a symbol.

    >>> gnedin(gamma="1/2").predictive((2, 1))  # 9/2, 3 and 3, over 21/2
    (Fraction(3, 7), Fraction(2, 7), Fraction(2, 7))
    """
    FAMILY.require_keywords(unnamed)
    given = read_values({"zeta": zeta}).formulas
    is_zero = given and value_of(given["zeta"], "zeta") == 0
    return FAMILY.member(where, _without_zeta() if is_zero else None, gamma=gamma, zeta=zeta)


@cache
def _without_zeta() -> FormulaRule:
    """Give the rule in the short form that its range takes at ζ = 0."""
    return replace(FAMILY.rule, where=read_range("0 <= gamma <= 1"))
