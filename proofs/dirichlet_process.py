"""The Dirichlet process: its marginals fit together, and it is conjugate.

Claim       The laws Dirichlet(αH(A_1), ..., αH(A_r)) of G's masses agree when cells are merged.
            Given n draws θ_i from G, it is DP(α + n, (αH + Σ δ(θ_i))/(α + n)), and that base
            measure is the law of the next draw.
Hypotheses  α > 0. The space is finite, and H's masses are free symbols; there are three points
            where moments are compared. A law on the simplex is fixed by its moments.
Unproved    Moments of a higher order than the n that is run. The formula of `Dirichlet.moment`,
            which is Dirichlet's integral. On an infinite space, that the process exists, and that
            a draw says no more of the cells' masses than which cell it fell in: both are in
            Ferguson (1973).
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from math import comb

from sympy import symbols

import exactpart as ep

from .notation import Expr, Sizes, total
from .steps import at_each_n, for_all_n, same

alpha, h1, h2 = symbols("alpha h1 h2")
BASE = {"a": h1, "b": h2, "c": 1 - h1 - h2}
POINTS = [{point} for point in BASE]

BaseAfter = Callable[[Expr, Expr, Expr], Expr]


def base_after(mass: Expr, hits: Expr, draws: Expr) -> Expr:
    """Give a cell's mass under the posterior base, when `hits` of the draws fell in it."""
    return (alpha * mass + hits) / (alpha + draws)


def with_sum(order: int, length: int) -> Iterator[Sizes]:
    return (r for r in product(range(order + 1), repeat=length) if sum(r) == order)


@at_each_n("Merging cells adds their parameters, in each moment of order n.", default=5, limit=12)
def marginals(n: int, merged: Callable[[Expr, Expr], Expr] = lambda a, b: a + b) -> None:
    process = ep.DirichletProcess(alpha, BASE)
    fine, coarse = process.marginal(POINTS), process.marginal([{"a", "b"}, {"c"}])
    claimed = ep.Dirichlet([merged(alpha * h1, alpha * h2), alpha * BASE["c"]])
    for r, s in with_sum(n, 2):
        # Expand E[(G(a) + G(b))^r G(c)^s] by the binomial theorem.
        moment = total(comb(r, i) * fine.moment([i, r - i, s]) for i in range(r + 1))
        same(moment, claimed.moment([r, s]), f"the moment ({r}, {s}) of the merged cells")
        same(moment, coarse.moment([r, s]), f"the moment ({r}, {s}) of the coarser marginal")


@for_all_n("On a finite space, the posterior is DP(alpha + n, (alpha H + draws)/(alpha + n)).")
def posterior(base: BaseAfter = base_after) -> None:
    h, x, n = symbols("h x n")

    def parameter(hits: Expr, draws: Expr) -> Expr:
        return (alpha + draws) * base(h, hits, draws)

    # By induction on the draws, for a point of mass h. At first its Dirichlet parameter is αh.
    same(parameter(0, 0), alpha * h, "the prior")

    # By conjugacy (dirichlet.py), a draw adds 1 to the parameter of the point that it hits.
    same(parameter(x + 1, n + 1), parameter(x, n) + 1, "a draw at the point")
    same(parameter(x, n + 1), parameter(x, n), "a draw elsewhere")


@at_each_n("Bayes' formula gives that posterior, and the next draw's law.", default=4, limit=7)
def posterior_moments(n: int, base: BaseAfter = base_after) -> None:
    process = ep.DirichletProcess(alpha, BASE)
    prior_moment = cache(process.marginal(POINTS).moment)
    for hits in (x for draws in range(n) for x in with_sum(draws, 3)):
        draws = [point for point, x in zip(BASE, hits) for _ in range(x)]
        after = process.posterior(draws).marginal(POINTS)

        # Given G, the draws have the probability ∏ G(point)^hits. So given the draws, a moment of
        # G is a quotient of two prior moments. The draws and the moment's order add up to n.
        evidence = prior_moment(hits)
        for r in with_sum(n - len(draws), 3):
            bayes = prior_moment(tuple(x + power for x, power in zip(hits, r))) / evidence
            same(bayes, after.moment(r), f"the moment {r} after the draws {draws}")

        # The next draw falls on a point with the posterior mean of its mass.
        predictive = process.predictive(draws)
        for (point, mass), x, mean in zip(BASE.items(), hits, after.mean()):
            same(mean, base(mass, x, len(draws)), f"the next draw after {draws}")
            same(mean, predictive[point], f"predictive({draws})")
