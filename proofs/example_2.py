"""Example 2: a product partition model is exchangeable.

Claim       If P(π) is proportional to V(n, k) ∏ ρ(n_j), then P is exchangeable, and it is the law
            of `ep.product_partition`.
Hypotheses  The values of V and ρ are free symbols. The total over the set partitions is not 0.
Unproved    Larger n than the one that is run. Consistency from one n to the next is not claimed,
            and is false in general: see misreadings.py.
"""

from collections.abc import Callable

import exactpart as ep

from .notation import Expr, free, product, swapped, total
from .steps import at_each_n, same

Cohesion = Callable[[tuple[int, ...]], Expr]


def by_size(block: tuple[int, ...]) -> Expr:
    return free("rho", len(block))


@at_each_n("V(n, k) prod rho(n_j) is exchangeable, for any V and rho.", default=5, limit=8)
def is_exchangeable(n: int, cohesion: Cohesion = by_size) -> None:
    def weight(partition: ep.SetPartition) -> Expr:
        return free("V", n, partition.k) * product(map(cohesion, partition.blocks))

    # Exchanging two items moves no weight, and the normalising constant is common to all.
    for partition in ep.set_partitions(n):
        for t in range(1, n):
            step = f"exchanging {t} and {t + 1} keeps the weight of {partition}"
            same(weight(swapped(partition, t)), weight(partition), step)


@at_each_n("Normalised, prod rho(n_j) is the law of product_partition.", default=5, limit=8)
def is_the_packages_law(n: int, cohesion: Cohesion = by_size) -> None:
    weights = {pi: product(map(cohesion, pi.blocks)) for pi in ep.set_partitions(n)}
    constant = total(weights.values())
    model = ep.product_partition(lambda size: free("rho", size))
    for partition, weight in weights.items():
        same(weight / constant, model.probability(partition), f"the probability of {partition}")
