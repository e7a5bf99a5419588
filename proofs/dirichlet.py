"""Dirichlet-multinomial conjugacy.

Claim       If X is Dirichlet(a) and the counts x are multinomial given X, then given the counts X
            is Dirichlet(a + x).
Hypotheses  Each a_i > 0. The counts are symbols, so any number of draws is covered.
Unproved    That the Dirichlet density integrates to 1, which is Dirichlet's integral.
"""

from collections.abc import Callable

from sympy import symbols

import exactpart as ep

from .notation import Expr, free
from .steps import at_each_n, for_all_n, require, same

Update = Callable[[Expr, Expr], Expr]


def add_the_count(a: Expr, x: Expr) -> Expr:
    return a + x


@for_all_n("A Dirichlet(a) prior and counts x give the posterior Dirichlet(a + x).")
def conjugacy(update: Update = add_the_count) -> None:
    a, x, t = symbols("a x t")

    # As functions of the point t, the prior is a constant times ∏ t_i^(a_i - 1), and the likelihood
    # a constant times ∏ t_i^x_i. Multiply them one category at a time, however many there are.
    same(t ** (a - 1) * t**x, t ** (update(a, x) - 1), "one category's factor", "0 < t < 1")
    # The posterior is thus a constant times the density of Dirichlet(a + x). Both integrate to 1.


@at_each_n("Bayes' formula holds with its constants, for n categories.", default=4, limit=8)
def bayes_formula(n: int, update: Update = add_the_count) -> None:
    a, x, t = ([free(letter, i) for i in range(n)] for letter in "axt")
    t[-1] = 1 - sum(t[:-1])
    prior, posterior = ep.Dirichlet(a), ep.Dirichlet(list(map(update, a, x)))
    inside = ", ".join(f"{a_i} > 0, {x_i} >= 0, {t_i} > 0" for a_i, x_i, t_i in zip(a, x, t))

    # The joint density of the point and the counts, taken in the two orders.
    point_first = prior.density(t) * ep.Dirichlet.multinomial(x, t)
    counts_first = prior.dirichlet_multinomial(x) * posterior.density(t)
    same(point_first, counts_first, f"Bayes' formula for {n} categories", inside)
    require(prior.posterior(x) == posterior, f"Dirichlet.posterior for {n} categories")
