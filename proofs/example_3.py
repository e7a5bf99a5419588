"""Example 3: an exchangeable sequence gives an exchangeable partition.

Claim       Put items i and j in one block when X_i = X_j. If (X_1, ..., X_n) is exchangeable, then
            the probability of a set partition depends only on its shape.
Hypotheses  None. The terms are taken from n letters, which loses nothing: give the distinct values
            of any sequence distinct letters, uniformly at random. That keeps it exchangeable, and
            keeps its partition.
Unproved    Larger n than the one that is run.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import product

import exactpart as ep

from .notation import Expr, Sizes, free, total
from .steps import at_each_n, same


@at_each_n("The partition of an exchangeable sequence is exchangeable.", default=5, limit=6)
def is_exchangeable(n: int, depends_on: Callable[[Sizes], Iterable[int]] = sorted) -> None:
    # The general exchangeable law gives a sequence a probability q that depends only on its
    # sorted terms. A set partition collects the probabilities of the sequences that induce it.
    terms = defaultdict[ep.SetPartition, list[Expr]](list)
    for sequence in product(range(n), repeat=n):
        terms[ep.partition_of(sequence)].append(free("q", *depends_on(sequence)))

    # Whatever the values of q, those sums agree across each shape.
    p: dict[Sizes, Expr] = {}
    for partition in ep.set_partitions(n):
        probability = total(terms[partition])
        step = f"{partition} is as likely as the others of its shape"
        same(probability, p.setdefault(partition.shape, probability), step)
