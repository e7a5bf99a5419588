"""Exchangeability from its definition, over every set partition. It shares no code with exactpart.

A rule is a function from a tuple of sizes to k + 1 weights, and a set partition is its labels.
"""

from fractions import Fraction
from itertools import combinations
from math import ceil, floor, gamma, isqrt, log, prod


def sizes_of(labels):
    return tuple(labels.count(label) for label in range(max(labels) + 1))


def probabilities(rule, sizes, normalised):
    """Give the k + 1 probabilities, or None if there are none."""
    try:
        weights = [Fraction(w) for w in rule(sizes)]
    except ZeroDivisionError:
        return None
    total = sum(weights)
    if min(weights) < 0 or total == 0 or (normalised and total != 1):
        return None
    return [w / total for w in weights]


def probability_of(rule, labels, normalised=False):
    chance = Fraction(1)
    for m in range(1, len(labels)):
        if chance:
            chance *= probabilities(rule, sizes_of(labels[:m]), normalised)[labels[m]]
    return chance


def first_failure(rule, most, normalised=False):
    """Give the smallest n <= most that is not exchangeable and its condition, or None."""
    law, earlier = {(0,): Fraction(1)}, {}
    for n in range(2, most + 1):
        grown, vectors = {}, {}
        for labels, chance in law.items():
            sizes = sizes_of(labels)
            if chance and sizes not in vectors:
                vectors[sizes] = probabilities(rule, sizes, normalised)
                if vectors[sizes] is None:
                    return n, "probability"
            for j in range(len(sizes) + 1):
                grown[(*labels, j)] = chance and chance * vectors[sizes][j]
        if not depends_only_on_shape(grown):
            swapped = (
                grown[(*labels, i, j)] != grown[(*labels, j, i)]
                for labels in earlier
                for i, j in combinations(range(max(labels) + 2), 2)
            )
            return n, "balance" if any(swapped) else "symmetry"
        earlier, law = law, grown
    return None


def depends_only_on_shape(law):
    by_shape = {}
    return all(by_shape.setdefault(tuple(sorted(sizes_of(x))), p) == p for x, p in law.items())


def first_failure_of_eppf(p, most):
    level, previous = [(0,)], None
    for n in range(1, most + 1):
        try:
            law = {labels: p(sizes_of(labels)) for labels in level}
        except ZeroDivisionError:
            return n, "probability"
        if min(law.values()) < 0 or sum(law.values()) != 1:
            return n, "probability"
        if not depends_only_on_shape(law):
            return n, "symmetry"
        for labels, chance in (previous or {}).items():
            if chance != sum(law[(*labels, j)] for j in range(max(labels) + 2)):
                return n, "consistency"
        level, previous = [(*x, j) for x in level for j in range(max(x) + 2)], law
    return None


def _require(in_domain):
    if not in_domain:
        raise ZeroDivisionError


def _sqrt(x):
    """An irrational value is replaced by a rational close by, which is the same every time."""
    _require(x >= 0)
    return Fraction(isqrt(x.numerator * x.denominator * 10**40), x.denominator * 10**20)


def _log(x):
    _require(x > 0)
    return Fraction(log(x))


def _gamma(x):
    _require(x > 0 or x.denominator > 1)
    start = x - ceil(x) + 1
    above, below = (prod(start + i for i in r) for r in (range(ceil(x) - 1), range(ceil(x) - 1, 0)))
    return Fraction(gamma(start)) * above / below


def _binomial(x, m):
    return Fraction(m >= 0) * prod((x - i) / (i + 1) for i in range(int(m)))


FUNCTIONS = {
    "floor": lambda x: Fraction(floor(x)),
    "sqrt": _sqrt,
    "log": _log,
    "Gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "over_factorial": lambda x: Fraction(0) if x < 0 and x.denominator == 1 else 1 / _gamma(x + 1),
    "binomial": _binomial,
}


def python_rule(old, new, **parameters):
    """Read two formulas as Python. Write F(1) for a number, and S(lambda n_j, j: ...) for a sum."""
    old, new = (compile(text, "formula", "eval") for text in (old, new))

    def rule(sizes):
        blocks = [(Fraction(size), Fraction(j)) for j, size in enumerate(sizes, 1)]
        names = {"n": Fraction(sum(sizes)), "k": Fraction(len(sizes)), "F": Fraction, **parameters}
        names |= FUNCTIONS
        names["count"] = lambda r: Fraction(sizes.count(r))
        names["S"] = lambda term: sum(term(*block) for block in blocks)
        names["P"] = lambda factor: prod(factor(*block) for block in blocks)
        return [
            *(eval(old, {**names, "n_j": size, "j": j}) for size, j in blocks),
            eval(new, names),
        ]

    return rule
