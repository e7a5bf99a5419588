"""Theorem 7 (Kingman), the easy half: what a paintbox does.

Claim       Give each item colour i with probability w_i, independently, and otherwise leave it
            alone as dust. The partition by colour is exchangeable and consistent. The frequency of
            the block of colour i has the mean w_i, and the variance w_i (1 - w_i)/n ≤ 1/(4n).
Hypotheses  The atoms are free symbols. There are three of them where colourings are listed.
Unproved    THE EXISTENCE OF THE REPRESENTATION IS NOT CHECKED: that every infinite exchangeable
            partition is a mixture of paintboxes is the theorem's hard half. Nor is almost sure
            convergence, or that of the ranked frequencies: this gives convergence in mean square.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import product as tuples

from sympy import symbols

import exactpart as ep

from .notation import Expr, free, product, total
from .steps import at_each_n, for_all_n, same

ATOMS = [free("w", i) for i in (1, 2, 3)]
DUST = len(ATOMS)
Chances = Callable[[int, int], list[Expr]]


def paintbox(item: int, n: int) -> list[Expr]:
    """Give the chances of each colour, and of dust. They are the same for every item and n."""
    return [*ATOMS, 1 - total(ATOMS)]


def painted(n: int, chances: Chances) -> dict[ep.SetPartition, Expr]:
    """Give the law of the partition, by listing every colouring of n items."""
    terms = defaultdict[ep.SetPartition, list[Expr]](list)
    rows = [chances(item, n) for item in range(n)]
    for colours in tuples(range(DUST + 1), repeat=n):
        labels = [DUST + item if colour == DUST else colour for item, colour in enumerate(colours)]
        terms[ep.partition_of(labels)].append(product(map(list.__getitem__, rows, colours)))
    return {partition: total(terms[partition]) for partition in ep.set_partitions(n)}


@at_each_n("A paintbox is exchangeable, with the EPPF of paintbox().", default=5, limit=7)
def is_exchangeable(n: int, chances: Chances = paintbox) -> None:
    model = ep.paintbox(ATOMS)
    p = {sizes: model.eppf(sizes) for sizes in ep.shapes(n)}
    for partition, probability in painted(n, chances).items():
        same(probability, p[partition.shape], f"{partition} has the probability of its shape")


@at_each_n("A paintbox is consistent.", default=5, limit=7)
def is_consistent(n: int, chances: Chances = paintbox) -> None:
    law = painted(n, chances)
    same(total(law.values()), 1, f"the law of {n} items has the total 1")
    if n > 1:
        for node, probability in painted(n - 1, chances).items():
            below = total(p for child, p in law.items() if child.restrict(n - 1) == node)
            same(below, probability, f"{node} is the sum of its children")


@for_all_n("A block's frequency has mean w and variance w(1 - w)/n, which tends to 0.")
def frequency(
    mean: Callable[[Expr, Expr], Expr] = lambda w, n: w,
    variance: Callable[[Expr, Expr], Expr] = lambda w, n: w * (1 - w) / n,
) -> None:
    w, n = symbols("w n")

    # Let S_n count the first n items of the colour w. The claim gives E[S_n] and E[S_n²].
    def first(n: Expr) -> Expr:
        return n * mean(w, n)

    def second(n: Expr) -> Expr:
        return n**2 * (variance(w, n) + mean(w, n) ** 2)

    # By induction on n. S_1 is 1 with probability w, and otherwise 0.
    same(first(1), w, "E[S_1]")
    same(second(1), w, "E[S_1^2]")

    # S_(n + 1) is S_n + 1 with probability w, independently of S_n, and otherwise S_n.
    same(first(n + 1), w * (first(n) + 1) + (1 - w) * first(n), "the step for E[S_n]")
    grown = second(n) + 2 * first(n) + 1
    same(second(n + 1), w * grown + (1 - w) * second(n), "the step for E[S_n^2]")

    # What 4n times the variance lacks of 1 is a square. So the variance is at most 1/(4n).
    same(1 - 4 * n * variance(w, n), (1 - 2 * w) ** 2, "the bound on the variance")
