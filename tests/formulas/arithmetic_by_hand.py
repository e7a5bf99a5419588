"""A tree's value at one point, in floating point, sharing no code with the package."""

import math
import operator
import zlib

from exactpart.formulas.expression import Name, Number, Unknown

SIZES = (3, 1, 2)
STATE = {"n": 6.0, "k": 3.0, "n_j": 4.0, "j": 2.0}

OPERATIONS = {
    "+": lambda *terms: sum(terms),
    "*": lambda *factors: math.prod(factors),
    "/": operator.truediv,
    "^": math.pow,
    "neg": operator.neg,
    "pi": lambda: math.pi,
    "e": lambda: math.e,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log": math.log,
    "Gamma": math.gamma,
    "factorial": lambda x: math.gamma(x + 1),
    "abs": abs,
    "floor": lambda x: float(math.floor(x)),
    "ceil": lambda x: float(math.ceil(x)),
    "binomial": lambda x, m: math.gamma(x + 1) / math.gamma(m + 1) / math.gamma(x - m + 1),
    "rf": lambda x, m: math.gamma(x + m) / math.gamma(x),
    "ff": lambda x, m: math.gamma(x + 1) / math.gamma(x - m + 1),
    "min": min,
    "max": max,
    "if": lambda test, yes, no: yes if test else no,
    "count": lambda size: float(SIZES.count(size)),
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    "integer": lambda x: x == math.floor(x),
    "not": operator.not_,
    "and": lambda *tests: all(tests),
    "or": lambda *tests: any(tests),
}


def generic(name):
    """A value between 0.2 and 1.2 that differs from name to name."""
    return 0.2 + zlib.crc32(name.encode()) / 2**32


def value(x, point=STATE, operations=OPERATIONS, number=float):
    def at(y, where=point):
        return value(y, where, operations, number)

    if isinstance(x, Number):
        return number(x.value)
    if isinstance(x, Name):
        return number(point.get(x.name, generic(x.name)))
    if isinstance(x, Unknown):
        return generic(x.function) + sum(i * at(y) for i, y in enumerate(x.arguments, 2))
    if x.function in ("sum", "prod"):
        blocks = [{**point, "n_j": size, "j": j} for j, size in enumerate(SIZES, 1)]
        terms = [at(x.arguments[0], block) for block in blocks]
        return operations["+" if x.function == "sum" else "*"](*terms)
    if x.function in ("sum over", "prod over"):
        term, index, low, high = x.arguments
        indices = range(int(at(low)), int(at(high)) + 1)
        terms = [at(term, {**point, index.name: i}) for i in indices]
        return operations["+" if x.function == "sum over" else "*"](*terms)
    return operations[x.function](*map(at, x.arguments))
