"""The Pólya urn, stick-breaking and the restaurant give one law of partitions.

Claim       Partition n draws from a Dirichlet process by equality. The law is the restaurant's,
            whether they come from the urn, or from the sticks π_i = β_i ∏_(l < i) (1 - β_l) with
            independent β_i ~ Beta(1, α). It is the same if the sticks are taken as the blocks'
            frequencies in order of appearance, and then Beta(1 - σ, θ + iσ) gives Pitman-Yor.
Hypotheses  α > 0, and the base measure H has no atoms.
Unproved    The Beta integral, which gives the sticks' moments. That the sticks make a Dirichlet
            process (Sethuraman, 1994): only the partition is compared. Pitman-Yor at larger n than
            the one that is run.
"""

from collections.abc import Callable

from sympy import gamma, symbols
from sympy.stats import Normal

import exactpart as ep

from .dirichlet_process import BaseAfter, base_after
from .notation import Expr, product
from .restaurant import RANGE, ewens
from .steps import at_each_n, for_all_n, same

alpha, n, k, n_j = symbols("alpha n k n_j")
Moment = Callable[[Expr, Expr], Expr]


def beta_moment(r: Expr, s: Expr) -> Expr:
    """Give E[β^r (1 - β)^s] = B(1 + r, α + s)/B(1, α), for β ~ Beta(1, α)."""
    return alpha * gamma(1 + r) * gamma(alpha + s) / gamma(1 + alpha + r + s)


@for_all_n("The Polya urn seats the items as the restaurant does.")
def urn(base: BaseAfter = base_after) -> None:
    # The next draw follows the posterior base. The value of block j has no mass under H, and was
    # drawn n_j times. The values not yet seen have all of H's mass, and were never drawn.
    old, new = ep.formulas_of(ep.ppf_of(ep.crp()))
    same(base(0, n_j, n), old, "the chance of block j's value", RANGE)
    same(base(1, 0, n), new, "the chance of a new value", RANGE)
    # The same rule at every state gives the same law, by induction on n.


@for_all_n("Draws from the broken stick have Ewens' formula.")
def sticks(moment: Moment = beta_moment) -> None:
    # The first stick takes no item, or exactly one block. The later sticks, rescaled, are a copy
    # of the whole. So the probability q(c) of a set partition, with q() = 1, solves
    #     q(c) = E[(1 - β)^n] q(c) + Σ_j E[β^n_j (1 - β)^(n - n_j)] q(c without block j).
    # The first coefficient is below 1, so this fixes q by induction on k.
    same(moment(0, n), 1 - n / (alpha + n), "the first stick takes no item", RANGE)

    # Ewens' p solves it too. Its j-th term is p(c) n_j/(α + n), and these sum to p(c) n/(α + n).
    same(ewens(0, 0), 1, "p() = 1", RANGE)
    term = moment(n_j, n - n_j) * ewens(n - n_j, k - 1)
    same(term, ewens(n, k) * gamma(n_j) * n_j / (alpha + n), "the first stick takes block j", RANGE)


@for_all_n("So do the sticks when they are taken in order of appearance.")
def sticks_in_order(moment: Moment = beta_moment) -> None:
    # Here q(c) = ∏_i E[β^(n_i - 1) (1 - β)^(n_(i + 1) + ... + n_k)]. By induction on k: put a
    # block of n_j items in front of k blocks that hold n items.
    same(ewens(0, 0), 1, "p() = 1", RANGE)
    longer = ewens(n + n_j, k + 1) * gamma(n_j)
    same(moment(n_j - 1, n) * ewens(n, k), longer, "one more block in front", RANGE)


@at_each_n("The package's urn, sticks and restaurant agree on each partition.", default=5, limit=7)
def three_laws(n: int, parameter: Expr = alpha) -> None:
    process = ep.DirichletProcess(alpha, Normal("x", 0, 1))
    restaurant, by_sticks = ep.crp(parameter), ep.size_biased_sticks(a=1, b=alpha)
    for partition in ep.set_partitions(n):
        draws = partition.labels
        next_draws = (process.predictive(draws[:t]) for t in range(n))
        by_urn = product(law.get(draw, law.rest) for draw, law in zip(draws, next_draws))
        expected = restaurant.probability(partition)
        same(by_urn, expected, f"the urn at {partition}")
        same(by_sticks.probability(partition), expected, f"the sticks at {partition}")


@at_each_n("Beta(1 - sigma, theta + j sigma) sticks give Pitman-Yor.", default=6, limit=11)
def pitman_yor_sticks(n: int, a: str = "1 - sigma", b: str = "theta + j sigma") -> None:
    by_sticks, by_rule = ep.size_biased_sticks(a=a, b=b), ep.pitman_yor()
    for c in ep.compositions(n):
        same(by_sticks.eppf(c), by_rule.eppf(c), f"p{c}")
