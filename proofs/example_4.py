"""Example 4: draw the block sizes, then shuffle the items.

Claim       Draw a composition c of n from any law q, cut 1, ..., n into runs of those lengths, and
            permute the items uniformly. The result is exchangeable. Conversely, the exchangeable
            law with EPPF p arises from q(c) = multinomial(n; c) p(c)/k!.
Hypotheses  The values of q, and in the converse those of p, are free symbols.
Unproved    Larger n than the one that is run.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import permutations
from math import factorial

import exactpart as ep

from .notation import Eppf, Expr, Sizes, any_eppf, free, multinomial, total
from .steps import at_each_n, same

Shuffles = Callable[[list[int]], Iterable[Iterable[int]]]


def shuffled(n: int, q: Eppf, shuffles: Shuffles = permutations) -> dict[ep.SetPartition, Expr]:
    """Give the law of the construction, by listing every composition and every shuffle."""
    terms = defaultdict[ep.SetPartition, list[Expr]](list)
    for c in ep.compositions(n):
        runs = [j for j, size in enumerate(c) for _ in range(size)]
        hits = Counter(map(ep.SetPartition.from_labels, shuffles(runs)))
        for partition, count in hits.items():
            terms[partition].append(q(c) * Fraction(count, hits.total()))
    return {partition: total(terms[partition]) for partition in ep.set_partitions(n)}


def sizes_in_random_order(c: Sizes) -> Expr:
    return any_eppf(c) * Fraction(multinomial(c), factorial(len(c)))


@at_each_n("Any law of the block sizes, then a shuffle, is exchangeable.", default=5, limit=7)
def is_exchangeable(n: int, shuffles: Shuffles = permutations) -> None:
    q = {c: free("q", *c) for c in ep.compositions(n)}
    p = {sizes: ep.from_compositions(q).eppf(sizes) for sizes in ep.shapes(n)}
    for partition, probability in shuffled(n, q.__getitem__, shuffles).items():
        same(probability, p[partition.shape], f"{partition} has the probability of its shape")


@at_each_n("Every exchangeable law arises in that way.", default=5, limit=7)
def converse(n: int, q: Eppf = sizes_in_random_order) -> None:
    # q is a law: it is not negative, and it has the same total as p.
    mass = total(any_eppf(partition.sizes) for partition in ep.set_partitions(n))
    same(total(map(q, ep.compositions(n))), mass, f"q has the total of p at n = {n}")

    for partition, probability in shuffled(n, q).items():
        same(probability, any_eppf(partition.sizes), f"the shuffle gives p back at {partition}")
