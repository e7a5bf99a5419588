"""The notation that the proofs share. SymPy only builds expressions here; `ep.equal` compares them.

c = (n_1, ..., n_k) is a composition, and c + j has one more item in block j. In the code j counts
from 0, so j = k opens a block. A rule is a function that gives the k + 1 probabilities at c.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from math import factorial, prod
from typing import TypeAlias

import sympy
from sympy import Add, Mul, Symbol

import exactpart as ep

Expr: TypeAlias = int | Fraction | sympy.Expr
Sizes: TypeAlias = tuple[int, ...]
Eppf: TypeAlias = Callable[[Sizes], Expr]
Rule: TypeAlias = Callable[[Sizes], Sequence[Expr]]


def free(letter: str, *indices: int) -> Expr:
    """Give a symbol of its own to each letter and list of indices: an arbitrary real number."""
    return Symbol("_".join(map(str, (letter, *indices))))


def total(terms: Iterable[Expr]) -> Expr:
    return Add(*terms)


def product(factors: Iterable[Expr]) -> Expr:
    return Mul(*factors)


def shape(c: Iterable[int]) -> Sizes:
    return tuple(sorted(c, reverse=True))


def multinomial(c: Sizes) -> int:
    return factorial(sum(c)) // prod(map(factorial, c))


def plus(c: Sizes, j: int) -> Sizes:
    """Give c + j."""
    return (*c, 1) if j == len(c) else (*c[:j], c[j] + 1, *c[j + 1 :])


def children(c: Sizes) -> list[Sizes]:
    return [plus(c, j) for j in range(len(c) + 1)]


def states(n: int) -> Iterator[Sizes]:
    """List the compositions of 1, ..., n."""
    for items in range(1, n + 1):
        yield from ep.compositions(items)


def swapped(partition: ep.SetPartition, t: int) -> ep.SetPartition:
    """Exchange items t and t + 1. These exchanges generate every permutation."""
    return partition.permute({t: t + 1, t + 1: t})


def seating(partition: ep.SetPartition) -> list[tuple[Sizes, int]]:
    """Give the state that each of the items 2, ..., n finds, and the block that it takes."""
    steps: list[tuple[Sizes, int]] = []
    c: Sizes = (1,)
    for j in partition.labels[1:]:
        steps.append((c, j))
        c = plus(c, j)
    return steps


def along(rule: Rule, steps: Iterable[tuple[Sizes, int]]) -> Expr:
    """Multiply a rule's probabilities of these steps."""
    return product(rule(c)[j] for c, j in steps)


def normalised(weights: Sequence[Expr]) -> list[Expr]:
    whole = total(weights)
    return [weight / whole for weight in weights]


def any_eppf(c: Sizes) -> Expr:
    """The general symmetric function of c: a free symbol for each shape."""
    return free("p", *shape(c))


def any_consistent_eppf(n: int) -> Eppf:
    """The general EPPF of up to n items: free at n, and below n the sum of its children."""

    @cache
    def mass(c: Sizes) -> Expr:
        return any_eppf(c) if sum(c) == n else total(map(mass, children(c)))

    return lambda c: mass(c) / mass((1,))


def ratios(p: Eppf) -> Rule:
    """Give the rule p_j(c) = p(c + j)/p(c)."""
    return cache(lambda c: [p(child) / p(c) for child in children(c)])
