"""Proposition 5: the laws of the shape and of the number of blocks, from the EPPF.

Claim       A shape with m_i blocks of size i has the probability p · n!/∏ m_i! (i!)^m_i, and
            P(K_n = k) = (1/k!) Σ multinomial(n; c) p(c), over the compositions c with k parts.
Hypotheses  The partition is exchangeable. Its EPPF p has a free symbol for each shape.
Unproved    Larger n than the one that is run.

Each formula is compared with the sum of p over the set partitions in its event, listed one by one.
"""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from math import factorial, prod

import exactpart as ep

from .notation import Expr, Sizes, any_eppf, multinomial, shape, total
from .steps import at_each_n, require, same


def class_size(sizes: Sizes) -> Expr:
    ways = prod(factorial(m) * factorial(i) ** m for i, m in Counter(sizes).items())
    return Fraction(factorial(sum(sizes)), ways)


def share(c: Sizes) -> Expr:
    return Fraction(multinomial(c), factorial(len(c)))


def masses(n: int, statistic: Callable[[Sizes], object]) -> dict[object, Expr]:
    """Add up p over the set partitions of n items, by the value of a statistic of their sizes."""
    law: dict[object, Expr] = {}
    for c, count in Counter(partition.sizes for partition in ep.set_partitions(n)).items():
        law[statistic(c)] = law.get(statistic(c), 0) + count * any_eppf(c)
    return law


@at_each_n("A shape has the probability p n!/prod(m_i! i!^m_i).", default=8, limit=12)
def law_of_the_shape(n: int, count: Callable[[Sizes], Expr] = class_size) -> None:
    law = masses(n, shape)
    for sizes in ep.shapes(n):
        same(law[sizes], any_eppf(sizes) * count(sizes), f"the probability of the shape {sizes}")


@at_each_n("P(K_n = k) is the sum of multinomial(n; c) p(c)/k!.", default=8, limit=12)
def law_of_the_number_of_blocks(n: int, coefficient: Callable[[Sizes], Expr] = share) -> None:
    law = masses(n, len)
    for k in range(1, n + 1):
        formula = total(any_eppf(c) * coefficient(c) for c in ep.compositions(n) if len(c) == k)
        same(law[k], formula, f"P(K_{n} = {k})")


@at_each_n("The same count is the number of paths to a shape in the tree.", default=12, limit=30)
def paths_in_the_tree(n: int, count: Callable[[Sizes], Expr] = class_size) -> None:
    # A set partition is one path from the root, so no partition need be listed.
    tree = ep.partition_tree(n, merge=True)
    for sizes in ep.shapes(n):
        require(tree.nodes[sizes]["count"] == count(sizes), f"the paths to the shape {sizes}")
