"""Proposition 9: only linear weights are exchangeable. Due to Lee, Quintana, Müller and Trippa.

Claim       Let an item join a block of size m with weight f(m), and open one with weight α. The
            rule is exchangeable exactly when f(m) = m f(1) for every m, and it is then the
            restaurant with the parameter α/f(1). For n items, the condition is for m ≤ n - 1.
Hypotheses  f > 0 and α > 0, so that every state is reachable. The values of f are free symbols.
Unproved    Nothing. Coq checks the whole of it, in coq/Proposition9.v.
"""

from collections.abc import Callable

from sympy import Function, Symbol, symbols, sympify

import exactpart as ep

from .by_coq import by_coq
from .notation import Expr, Sizes, along, free, normalised, seating
from .steps import for_all_n, require, same, up_to_n

alpha, f1 = symbols("alpha f1")
RANGE = "alpha > 0, f1 > 0"

Weight = Callable[[Expr], Expr]


def linear(m: Expr) -> Expr:
    return m * f1


def require_additive(difference: Expr, f_m: Expr, f_next: Expr, step: str) -> None:
    """Show that the difference is f(m + 1) - f(m) - f(1) times a factor that is positive."""
    totals = (f_m + alpha) * (f_next + alpha) * (f_m + f1 + alpha)
    same(difference, (f_next - f_m - f1) * alpha * f_m / totals, step)


@for_all_n("If the rule is exchangeable, then f(m) = m f(1).")
def exchangeable_implies_linear(f: Weight = linear) -> None:
    m, f_m, f_next = symbols("m fm fnext")

    # After one block of m items, the next two may open a block and join the first, in either
    # order. The two set partitions have one shape, so they are equally likely.
    open_then_join = alpha / (f_m + alpha) * f_m / (f_m + f1 + alpha)
    join_then_open = f_m / (f_m + alpha) * alpha / (f_next + alpha)
    require_additive(open_then_join - join_then_open, f_m, f_next, "the two orders")

    # So f(m + 1) = f(m) + f(1), which fixes f from f(1) by induction on m. This f does that.
    same(f(1), f1, "the value at 1")
    same(f(m + 1), f(m) + f1, "f(m + 1) = f(m) + f(1)")


@for_all_n("If f(m) = m f(1), the rule is the restaurant with the parameter alpha/f(1).")
def linear_gives_the_restaurant(f: Weight = linear, parameter: Expr = alpha / f1) -> None:
    # The weights total n f(1) + α at every state, and the probabilities are the restaurant's.
    rule = ep.weights(f(Symbol("n_j")), alpha, where=RANGE)
    ours, restaurants = (ep.formulas_of(ep.ppf_of(x)) for x in (rule, ep.crp(parameter)))
    same(ours.old, restaurants.old, "the probability of joining block j", RANGE)
    same(ours.new, restaurants.new, "the probability of opening a block", RANGE)

    # The restaurant is exchangeable (restaurant.py). Lemma 8 says so directly, too.
    require(ep.check(rule).status == "proved", "the rule is exchangeable")


@up_to_n("If n items are exchangeable, then f(m) = m f(1) for m < n.", default=30, limit=1000)
def finite_necessity(n: int, f: Weight = linear) -> None:
    def value(m: int) -> Expr:
        return f1 if m == 1 else free("f", m)

    def rule(c: Sizes) -> list[Expr]:
        return normalised([*map(value, c), alpha])

    # The margins of an exchangeable law are exchangeable, so take m + 2 ≤ n items. The two
    # partitions share their first m items, whose probability is positive, and differ after them.
    same(f(1), f1, "the value at 1")
    for m in range(1, n - 1):
        one, other = (ep.partition_of([0] * m + last) for last in ([1, 0], [0, 1]))
        require(one.shape == other.shape, f"the two orders have one shape, at m = {m}")
        difference = along(rule, seating(one)[-2:]) - along(rule, seating(other)[-2:])
        require_additive(difference, value(m), value(m + 1), f"the two orders, at m = {m}")
        same(f(m + 1), f(m) + f1, f"f({m + 1}) = f({m}) + f(1)")


@up_to_n("Those values of f are enough, and solve finds no others.", default=30, limit=1000)
def finite_sufficiency(n: int, f: Weight = linear) -> None:
    # Seating n items consults f only up to n - 1, so they are seated as by the restaurant.
    # `solve` reaches the same answer from Lemma 8, with f unknown.
    found = ep.solve(ep.weights("f(n_j)", "alpha", unknown="f", where="alpha > 0"), n)
    require(found.complete and len(found.solutions) == 1, "there is exactly one solution")
    (solution,) = found.solutions
    fixed = {f"f({m})": f(m) for m in range(2, n)}
    require(set(solution.values) == set(fixed), "it fixes f(2), ..., f(n - 1) and nothing else")
    for name, value in fixed.items():
        found_value = sympify(solution.values[name])
        same(found_value.subs(Function("f")(1), f1), value, f"the value of {name}")


in_both_directions = by_coq(
    "n items are exchangeable exactly when f(m) = m f(1) for m < n, and so for all n."
)
