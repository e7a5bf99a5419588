"""Definition 1: invariance under permutations is the same as having a symmetric EPPF.

Claim       A law P on the set partitions of n items is unchanged by every permutation of the items
            exactly when P(π) = p(sizes of π) for a function p that ignores the order of the sizes.
Hypotheses  None: P is any function on the set partitions.
Unproved    Larger n than the one that is run.

P is invariant when it is constant on each orbit, and has such a p when it is constant on each
shape. So it is enough that the orbits are the shapes.
"""

from collections.abc import Callable, Hashable

import exactpart as ep

from .notation import shape, swapped
from .steps import at_each_n, require

Statistic = Callable[[ep.SetPartition], Hashable]


def unordered_sizes(partition: ep.SetPartition) -> Hashable:
    return shape(partition.sizes)


def items_by_block(partition: ep.SetPartition) -> list[int]:
    """List the items, block after block, from the largest block to the smallest."""
    return [item for block in sorted(partition.blocks, key=len, reverse=True) for item in block]


@at_each_n("A law with a symmetric EPPF is invariant under permutations.", default=7, limit=10)
def symmetric_eppf_gives_invariance(n: int, statistic: Statistic = unordered_sizes) -> None:
    # Every permutation is a chain of exchanges of neighbours, and none of them changes the shape.
    for partition in ep.set_partitions(n):
        for t in range(1, n):
            require(
                statistic(swapped(partition, t)) == statistic(partition),
                f"exchanging {t} and {t + 1} keeps the shape of {partition}",
            )


@at_each_n("A law that is invariant under permutations has a symmetric EPPF.", default=7, limit=10)
def invariance_gives_symmetric_eppf(n: int, statistic: Statistic = unordered_sizes) -> None:
    # Match the blocks by size: that carries π to the first partition of its shape. An invariant P
    # therefore has one value on the shape, and that value is p.
    first: dict[Hashable, ep.SetPartition] = {}
    for partition in ep.set_partitions(n):
        target = first.setdefault(statistic(partition), partition)
        matching = dict(zip(items_by_block(partition), items_by_block(target)))
        require(partition.permute(matching) == target, f"{partition} is carried to {target}")
