"""A model's text evaluated in fractions. It shares no code with exactpart.

The text is respelt until Python's parser takes it, and the tree is then walked. Every parameter has
a rational value, and every exponent and number of factors is whole.
"""

import ast
import operator
import re
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import pairwise
from math import ceil, prod

from .brute_force import first_failure, first_failure_of_eppf


def _rising(x, m):
    return prod(x + i for i in range(int(m))) if m >= 0 else 1 / _rising(x + m, -m)


def _gamma(x):
    """Γ(x)/Γ(y), where y is in (0, 1] and x - y is whole. In the models, Γ(y) cancels."""
    return _rising(x - ceil(x) + 1, ceil(x) - 1)


FUNCTIONS = {
    "rf": _rising,
    "ff": lambda x, m: _rising(x - m + 1, m),
    "Gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "binomial": lambda x, m: Fraction(_rising(x - m + 1, m)) / _gamma(m + 1) if m >= 0 else 0,
    "min": min,
    "max": max,
}
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@cache
def _parsed(model):
    text = model.split(" where ")[0].replace("^", "**").replace("if(", "choose(")
    text = re.sub(r"(?<![<>=!])=(?!=)|\.\.", ",", text)
    return ast.parse(re.sub(r"!(?!=)", ".factorial", text), mode="eval").body


def _value(node, names, sizes):
    def value(x, /, **more):
        return _value(x, names | more, sizes)

    match node:
        case ast.Constant(x):
            return Fraction(x)
        case ast.Name(name):
            return Fraction(names[name])
        case ast.UnaryOp(ast.USub(), x):
            return -value(x)
        case ast.BinOp(_, ast.Div(), ast.Attribute(y)) if value(y) < 0 and value(y) % 1 == 0:
            return Fraction(0)  # m!/(m - k)! for k > m
        case ast.BinOp(x, op, y):
            return OPERATORS[type(op)](value(x), value(y))
        case ast.BoolOp(op, tests):
            return (all if isinstance(op, ast.And) else any)(map(value, tests))
        case ast.Compare(first, ops, others):
            pairs = pairwise(map(value, [first, *others]))
            return all(OPERATORS[type(op)](x, y) for op, (x, y) in zip(ops, pairs))
        case ast.Attribute(x, name):
            return Fraction(FUNCTIONS[name](value(x)))
    match node.func.id, node.args:
        case "choose", [test, first, second]:
            return value(first if value(test) else second)
        case "count", [size]:
            return Fraction(sizes.count(value(size)))
        case "sum", [term]:
            return sum(m * value(term, n_j=size) for size, m in Counter(sizes).items())
        case "prod", [term]:
            return prod(value(term, n_j=size) ** m for size, m in Counter(sizes).items())
        case "sum" | "prod" as name, [term, index, low, high]:
            indices = range(int(value(low)), int(value(high)) + 1)
            terms = (value(term, **{index.id: i}) for i in indices)
            return Fraction(sum(terms) if name == "sum" else prod(terms))
        case name, arguments:
            return Fraction(FUNCTIONS[name](*map(value, arguments)))


def as_function(model, point):
    """Give an EPPF as a function from the sizes to p, or a rule as one to its k + 1 weights."""
    formulas = _parsed(model).args

    def function(sizes):
        names = {**point, "n": sum(sizes), "k": len(sizes)}
        if len(formulas) == 1:
            return _value(formulas[0], names, sizes)
        old = {size: _value(formulas[0], names | {"n_j": size}, sizes) for size in set(sizes)}
        return [*(old[size] for size in sizes), _value(formulas[1], names, sizes)]

    return cache(function)


def failure_by_listing(model, point, most):
    """Give the smallest n <= most at which the set partitions fail, and how, or None."""
    if model.startswith("eppf"):
        return first_failure_of_eppf(as_function(model, point), most)
    return first_failure(as_function(model, point), most, normalised=model.startswith("ppf"))


def models_in(path):
    """Read the lines `model | a=1 b=1/2` of a file, as pairs of a text and a point."""
    lines = [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]
    return [
        (model.strip(), {x: Fraction(y) for x, y in (pair.split("=") for pair in point.split())})
        for model, point in (line.split("|") for line in lines)
    ]
