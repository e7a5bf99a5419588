"""A law by listing every set partition, in Fractions. It shares no code with the package."""

import math
import re
from collections import defaultdict
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache

SIXTY_DIGITS = Context(prec=60)
NEGLIGIBLE = Fraction(1, 10**50)  # roots and logarithms are taken to 60 digits


def approximated(function):
    return lambda x: Fraction(function(SIXTY_DIGITS.divide(x.numerator, Decimal(x.denominator))))


def evaluate(formula, sizes, values, j=None):
    """Evaluate one of the test cases' formulas by rewriting it as Python."""
    code = re.sub(r"\d+(\.\d+)?", r"F('\g<0>')", formula).replace("^", "**").replace("if(", "pick(")
    code = re.sub(r"(sum|prod)\(", r"\1(lambda n_j, j: ", code)
    blocks = [(Fraction(size), Fraction(i)) for i, size in enumerate(sizes, 1)]
    names = {
        "F": Fraction,
        "n": Fraction(sum(sizes)),
        "k": Fraction(len(sizes)),
        "sum": lambda f: sum(f(*block) for block in blocks),
        "prod": lambda f: math.prod(f(*block) for block in blocks),
        "count": lambda size: Fraction(sizes.count(size)),
        "pick": lambda test, a, b: a if test else b,
        "factorial": lambda m: Fraction(math.factorial(int(m))),
        "rf": lambda x, m: Fraction(math.prod(x + i for i in range(int(m)))),
        "ff": lambda x, m: Fraction(math.prod(x - i for i in range(int(m)))),
        "sqrt": approximated(SIXTY_DIGITS.sqrt),
        "log": approximated(SIXTY_DIGITS.ln),
    }
    if j is not None:
        names["n_j"], names["j"] = blocks[j]
    return eval(code, names | values)


def sizes_of(labels):
    return tuple(labels.count(j) for j in range(max(labels) + 1))


def partition_law(model, n, values):
    """Map the labels of each set partition of positive probability to that probability."""
    kind, formulas = model.removesuffix(")").split("(", 1)

    @cache
    def seats(sizes):
        if kind == "eppf":
            return [1] * (len(sizes) + 1)
        old, new = re.fullmatch(r"(.*?), (.*)", protect_commas(formulas)).groups()
        weights = [evaluate(old.replace(";", ","), sizes, values, j) for j in range(len(sizes))]
        weights.append(evaluate(new.replace(";", ","), sizes, values))
        return [w / sum(weights) for w in weights]

    law = {(0,): Fraction(1)}
    for _ in range(1, n):
        law = {
            (*labels, j): mass * p
            for labels, mass in law.items()
            for j, p in enumerate(seats(sizes_of(labels)))
            if p
        }
    if kind == "eppf":
        p = cache(lambda sizes: evaluate(formulas, sizes, values))
        law = {labels: p(sizes_of(labels)) for labels in law}
    return {labels: p for labels, p in law.items() if p}


def protect_commas(text):
    depth, kept = 0, []
    for character in text:
        depth += (character == "(") - (character == ")")
        kept.append(";" if character == "," and depth else character)
    return "".join(kept)


def image(law, f):
    masses = defaultdict(Fraction)
    for outcome, p in law.items():
        masses[f(outcome)] += p
    return dict(masses)


def shape_of(labels):
    return tuple(sorted(sizes_of(labels), reverse=True))
