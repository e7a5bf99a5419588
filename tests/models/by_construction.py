"""The constructions by their definitions, over set partitions, in Fractions.

A model is a function from a tuple of items to {set partition: probability}, where a set partition
is a frozenset of frozensets. Nothing here comes from the package.
"""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import prod


def set_partitions(items):
    if not items:
        yield frozenset()
        return
    first = frozenset(items[:1])
    for partition in set_partitions(items[1:]):
        yield partition | {first}
        for block in partition:
            yield partition - {block} | {block | first}


def subsets(items):
    return (x for size in range(len(items) + 1) for x in combinations(items, size))


def rising(x, m):
    return prod((x + i for i in range(m)), start=Fraction(1))


def added(terms):
    law = defaultdict(Fraction)
    for outcome, p in terms:
        law[outcome] += p
    return {outcome: p for outcome, p in law.items() if p}


def seated(old, new):
    """A rule with the weights old(n_j, n, k) and new(n, k)."""

    @cache
    def law(items):
        if len(items) <= 1:
            return dict.fromkeys(set_partitions(items), Fraction(1))
        terms, n, last = [], len(items) - 1, frozenset(items[-1:])
        for partition, p in law(items[:-1]).items():
            weights = {block: old(len(block), n, len(partition)) for block in partition}
            weights[frozenset()] = new(n, len(partition))
            for block, w in weights.items():
                terms.append((partition - {block} | {block | last}, p * w / sum(weights.values())))
        return added(terms)

    return law


def normalised(cohesion, v):
    @cache
    def law(items):
        masses = {
            x: Fraction(v(len(items), len(x))) * prod(cohesion(len(block)) for block in x)
            for x in set_partitions(items)
        }
        return added((x, p / sum(masses.values())) for x, p in masses.items())

    return law


def coloured(*atoms):
    """Each item takes one of these colours, or the last, which is dust."""
    chances = [*atoms, 1 - sum(atoms)]

    def partition(items, colours):
        blocks = defaultdict(set)
        for item, colour in zip(items, colours):
            blocks[colour if colour < len(atoms) else (item,)].add(item)
        return frozenset(map(frozenset, blocks.values()))

    return cache(
        lambda items: added(
            (partition(items, colours), prod(chances[c] for c in colours))
            for colours in product(range(len(chances)), repeat=len(items))
        )
    )


def coagulated(model, by):
    return cache(
        lambda items: added(
            (frozenset(frozenset().union(*group) for group in groups), p * q)
            for blocks, p in model(items).items()
            for groups, q in by(tuple(blocks)).items()
        )
    )


def fragmented(model, by):
    return cache(
        lambda items: added(
            (frozenset().union(*(x for x, _ in pieces)), p * prod(q for _, q in pieces))
            for blocks, p in model(items).items()
            for pieces in product(*(by(tuple(block)).items() for block in blocks))
        )
    )


def dusted(model, w):
    return cache(
        lambda items: added(
            (
                blocks | {frozenset({item}) for item in dust},
                p * w ** len(dust) * (1 - w) ** (len(items) - len(dust)),
            )
            for dust in subsets(items)
            for blocks, p in model(tuple(x for x in items if x not in dust)).items()
        )
    )


def broken(moment):
    """The first stick takes some items, or else none, and then everything starts afresh."""

    @cache
    def law(items):
        if not items:
            return {frozenset(): Fraction(1)}
        n = len(items)
        return added(
            (rest | {frozenset(taken)}, p * moment(len(taken), n - len(taken)) / (1 - moment(0, n)))
            for taken in subsets(items)
            if taken
            for rest, p in law(tuple(x for x in items if x not in taken)).items()
        )

    return law
