"""Lemma 8: which seating rules are exchangeable. Due to Lee, Quintana, Müller and Trippa (2013).

Claim       A rule p_j(c) is the PPF of an exchangeable partition exactly when, at each reachable c,
              1. probability: p_1(c), ..., p_(k + 1)(c) are at least 0 and sum to 1;
              2. balance: p_i(c) p_j(c + i) = p_j(c) p_i(c + j), for i and j in 1, ..., k + 1;
              3. symmetry: permuting the blocks permutes the probabilities.
            No two of these imply the third.
Hypotheses  The EPPF's values, or the rule's, are free symbols. A product whose first factor is 0
            is 0, so a rule's values at a state that is never reached play no part.
            For n items, 1 and 3 speak of states with up to n - 1 items, and 2 up to n - 2.
Unproved    Nothing, where Coq checks coq/Necessity.v. Without Coq, larger n than is run.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations

from sympy import sympify

import exactpart as ep

from .by_coq import by_coq
from .notation import (
    Eppf,
    Expr,
    Rule,
    Sizes,
    along,
    any_consistent_eppf,
    free,
    plus,
    ratios,
    seating,
    shape,
    states,
    swapped,
    total,
)
from .steps import at_each_n, require, same, up_to_n

Equations = Iterator[tuple[Sizes, Expr, Expr]]  # a state, and two sides
Pairs = Callable[[Sizes], Iterable[tuple[int, int]]]


def every_pair(c: Sizes) -> Iterable[tuple[int, int]]:
    """Give the pairs i < j that balance speaks of. The new block is among them."""
    return combinations(range(len(c) + 1), 2)


def imbalance(rule: Rule, c: Sizes, i: int, j: int) -> Expr:
    return rule(c)[i] * rule(plus(c, i))[j] - rule(c)[j] * rule(plus(c, j))[i]


def probability(rule: Rule, n: int) -> Equations:
    return ((c, total(rule(c)), 1) for c in states(n - 1))


def balance(rule: Rule, n: int, pairs: Pairs = every_pair) -> Equations:
    return ((c, imbalance(rule, c, i, j), 0) for c in states(n - 2) for i, j in pairs(c))


def symmetry(rule: Rule, n: int) -> Equations:
    """Exchanges of neighbouring blocks generate every permutation of the blocks."""
    for c in states(n - 1):
        for i in range(len(c) - 1):
            order = [*range(i), i + 1, i, *range(i + 2, len(c) + 1)]
            exchanged = rule(tuple(c[j] for j in order[:-1]))
            yield from ((c, rule(c)[j], p) for j, p in zip(order, exchanged))


CONDITIONS: dict[str, Callable[[Rule, int], Equations]] = {
    "probability": probability,
    "balance": balance,
    "symmetry": symmetry,
}


@up_to_n("The PPF of an exchangeable partition meets the three conditions.", default=6, limit=9)
def necessity(n: int, eppf: Callable[[int], Eppf] = any_consistent_eppf) -> None:
    # The PPF is p(c + j)/p(c), which is at least 0. The identities hold wherever they are defined,
    # which leaves balance where p(c + i) = 0. There p(c + i + j) = 0 too, so both sides are 0.
    rule = ratios(eppf(n))
    for name, equations in CONDITIONS.items():
        for c, left, right in equations(rule, n):
            same(left, right, f"{name} at {c}")


@cache
def any_symmetric_rule(c: Sizes) -> list[Expr]:
    """The general solution of condition 3: a free symbol for each shape and size of block."""
    return [free("x", *shape(c), size) for size in (*c, 0)]


@at_each_n("A rule that meets the three conditions is exchangeable.", default=6, limit=8)
def sufficiency(n: int, rule: Rule = any_symmetric_rule, pairs: Pairs = every_pair) -> None:
    # By condition 1 the rule defines a law P, consistent from one n to the next. Condition 3 is
    # built into the symbols. It remains that exchanging items t and t + 1 leaves P(π) alone.
    for partition in ep.set_partitions(n):
        steps = seating(partition)
        for t in range(1, n):
            change = along(rule, steps) - along(rule, seating(swapped(partition, t)))
            i, j = partition.labels[t - 1 : t + 1]
            if t == 1 or (min(i, j), max(i, j)) not in pairs(c := steps[t - 2][0]):
                # They share a block, or each opens one: at most the order of the blocks changes.
                same(change, 0, f"symmetry lets {t} and {t + 1} change places in {partition}")
            else:
                # The change is P(reach c) · (the imbalance at c) · (the later steps). The first
                # factor is 0 if c is not reachable, and otherwise the second is, by condition 2.
                factored = along(rule, steps[: t - 2] + steps[t:]) * imbalance(rule, c, i, j)
                same(change, factored, f"balance lets {t} and {t + 1} change places in {partition}")


FAILING_ONLY = {
    "probability": "ppf(n_j/(n + 1), 2/(n + 1))",
    "balance": "ppf(1/(k + 1), 1/(k + 1))",
    "symmetry": "ppf((n_j + if(j == 1, 1, 0))/(n + 2), 1/(n + 2))",
}


def values_of(spelling: str) -> Rule:
    """Read off a rule's formulas at each state, whether or not they are probabilities."""
    old, new = ep.formulas_of(spelling)

    @cache
    def rule(c: Sizes) -> list[Expr]:
        state = {"n": sum(c), "k": len(c)}
        blocks = ({**state, "n_j": size, "j": j} for j, size in enumerate(c, 1))
        return [*map(old.subs, blocks), new.subs(state)]

    return rule


@up_to_n("For each condition, some rule fails that one and no other.", default=5, limit=10)
def independence(n: int, rules: Mapping[str, str] = FAILING_ONLY) -> None:
    n = max(n, 3)  # it takes three items to break balance or symmetry
    for broken, spelling in rules.items():
        rule = values_of(spelling)
        chances = (sympify(p) for c in states(n - 1) for p in rule(c))
        positive = all(p.is_Rational and p.p > 0 for p in chances)
        require(positive, f"{spelling} is positive, so it reaches every state")
        for name, equations in CONDITIONS.items():
            holds = all(ep.equal(left, right) for _, left, right in equations(rule, n))
            require(holds == (name != broken), f"{spelling} fails {broken} alone: see {name}")
        require(ep.check(spelling).condition == broken, f"check finds that {broken} fails")


in_both_directions = by_coq("The conditions are needed and enough, for each n and for all n.")
