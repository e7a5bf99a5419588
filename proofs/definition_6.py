"""Definition 6: the addition rule, and the process that a consistent EPPF defines.

Claim       The law of n - 1 items is the margin of the law of n exactly when p(c) = Σ_j p(c + j),
            over j = 1, ..., k + 1. If also p(1) = 1, then seating the items in turn with the
            probabilities p(c + j)/p(c) gives every set partition the probability p.
Hypotheses  The values of p are free symbols. For the process they are positive; a node of
            probability 0 has only such children, and is never visited.
Unproved    Larger n than the one that is run. That the laws for all n are the margins of one law on
            the partitions of 1, 2, 3, ... is Kolmogorov's extension theorem.
"""

from collections import defaultdict
from collections.abc import Callable

import exactpart as ep

from .notation import (
    Eppf,
    Rule,
    Sizes,
    along,
    any_consistent_eppf,
    any_eppf,
    children,
    ratios,
    seating,
    states,
    total,
)
from .steps import require, same, up_to_n


@up_to_n("The margin of a node's children is the sum of p(c + j).", default=6, limit=9)
def addition_rule(n: int, terms: Callable[[Sizes], list[Sizes]] = children) -> None:
    tree = ep.partition_tree(n)
    for items in range(1, n):
        extensions = defaultdict[ep.SetPartition, set[ep.SetPartition]](set)
        for partition in ep.set_partitions(items + 1):
            extensions[partition.restrict(items)].add(partition)

        for node in ep.set_partitions(items):
            # The event "the first items form this node" is the union of its children in the tree.
            require(set(tree.successors(node)) == extensions[node], f"the children of {node}")
            # So consistency at the node says that p(c) equals this sum.
            margin = total(any_eppf(child.sizes) for child in extensions[node])
            same(margin, total(map(any_eppf, terms(node.sizes))), f"the margin at {node}")


@up_to_n("Seating by p(c + j)/p(c) gives the law p, if p is consistent.", default=5, limit=8)
def the_process(n: int, rule_of: Callable[[Eppf], Rule] = ratios) -> None:
    p = any_consistent_eppf(n)
    rule = rule_of(p)

    # The addition rule makes each step a probability vector.
    for c in states(n - 1):
        same(total(rule(c)), 1, f"the probabilities at {c} sum to 1")

    # Along a path the ratios telescope, down to p(1) = 1.
    for items in range(1, n + 1):
        for partition in ep.set_partitions(items):
            same(along(rule, seating(partition)), p(partition.sizes), f"the path to {partition}")
