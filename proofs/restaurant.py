"""The Chinese restaurant: its EPPF and its PPF give each other.

Claim       The rule p_j = n_j/(n + α), p_new = α/(n + α) gives a set partition the probability
            p(c) = α^k ∏ (n_j - 1)!/(α)_n, and those are the ratios p(c + j)/p(c) of that formula.
            So the restaurant is exchangeable.
Hypotheses  α > 0. The counts n, k and n_j are symbols, so one identity covers every state.
Unproved    Nothing.
"""

from collections.abc import Callable

from sympy import gamma, symbols

import exactpart as ep

from .notation import Expr
from .steps import for_all_n, require, same

alpha, n, k, n_j = symbols("alpha n k n_j")
RANGE = "alpha > 0"

Factor = Callable[[Expr, Expr], Expr]
Cohesion = Callable[[Expr], Expr]


def ewens(n: Expr, k: Expr) -> Expr:
    """Give V(n, k) = α^k/(α)_n. The EPPF is V(n, k) ∏ ρ(n_j), with the cohesion ρ = Γ."""
    return alpha**k * gamma(alpha) / gamma(alpha + n)


@for_all_n("The restaurant's rule gives Ewens' formula.")
def ppf_gives_eppf(v: Factor = ewens, rho: Cohesion = gamma) -> None:
    old, new = ep.formulas_of(ep.ppf_of(ep.crp()))

    # By induction on n. One item is in one block.
    same(v(1, 1) * rho(1), 1, "p(1) = 1", RANGE)

    # A partition of n + 1 items is its parent and one more step. The factors ρ of the blocks
    # that the step leaves alone are on both sides.
    same(v(n, k) * rho(n_j) * old, v(n + 1, k) * rho(n_j + 1), "p(c) p_j(c) = p(c + j)", RANGE)
    same(v(n, k) * new, v(n + 1, k + 1) * rho(1), "p(c) p_new(c) = p(c + new)", RANGE)


@for_all_n("Ewens' formula gives the restaurant's rule.")
def eppf_gives_ppf(formula: str = "alpha^k prod((n_j - 1)!)/rf(alpha, n)") -> None:
    # The formula is an EPPF: p(1) = 1, it is symmetric, and it meets the addition rule.
    model = ep.eppf(formula, where=RANGE)
    require(ep.check(model).status == "proved", "the formula is a consistent EPPF")

    # Its ratios, taken factor by factor, are the rule.
    old, new = ep.formulas_of(ep.ppf_of(model))
    same(old, n_j / (n + alpha), "p(c + j)/p(c)", RANGE)
    same(new, alpha / (n + alpha), "p(c + new)/p(c)", RANGE)
