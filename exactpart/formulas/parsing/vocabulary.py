"""The functions of the language, under the names that papers, Python and R give them.

A formula's tree holds only a few functions. Any other that may be typed is another name for one of
them, or is written in terms of them at once, so that no later step needs to know it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ..expression import Expression, call
from . import borrowed
from .refusals import Unreadable

#: The functions that a tree may hold, each with the other names by which it may be typed.
_OWN = {
    "sqrt": "Sqrt",
    "exp": "Exp",
    "log": "ln Log",
    "Gamma": "",
    "factorial": "Factorial",
    "abs": "Abs fabs",
    "floor": "Floor",
    "ceil": "ceiling Ceiling",
    "binomial": "binom Binomial",
    "rf": "poch RisingFactorial",
    "ff": "FallingFactorial",
    "bell": "Bell BellB",
    "stirling2": "Stirling2 StirlingS2",
    "min": "Min minimum pmin",
    "max": "Max maximum pmax",
    "if": "If ifelse",
    "sum": "Sum",
    "prod": "Prod Product",
    "count": "",
}
#: The functions that are written in terms of those as they are read.
_DERIVED: dict[str, Callable[..., Expression]] = {
    "pow": partial(call, "^"),
    "Fraction": partial(call, "/"),
    "lgamma": lambda x: call("log", call("abs", call("Gamma", x))),
    "log2": lambda x: call("/", call("log", x), call("log", 2)),
    "log10": lambda x: call("/", call("log", x), call("log", 10)),
    "log1p": lambda x: call("log", call("+", 1, x)),
    "expm1": lambda x: call("+", call("exp", x), call("neg", 1)),
    "comb": borrowed.scipy_comb,
    "perm": borrowed.scipy_perm,
    "choose": borrowed.r_choose,
    "special.factorial": borrowed.scipy_factorial,
    "math.comb": partial(borrowed.of_counts, "binomial"),
    "math.perm": partial(borrowed.of_counts, "ff"),
    "np.max": partial(borrowed.along_an_axis, "max"),
    "np.min": partial(borrowed.along_an_axis, "min"),
}
_OTHER_NAMES = _OWN | {"Fraction": "Rational frac", "lgamma": "gammaln loggamma"}
_BINARY = "binomial rf ff stirling2 pow Fraction comb perm choose math.comb math.perm"

#: How a number of each description compares with 0.
SIGN_WORDS = {
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}
#: The functions whose value is true or false.
CONDITIONS = frozenset({"<", "<=", "==", "!=", "integer", "not", "and", "or"})
#: The names that no parameter may take.
FUNCTIONS = frozenset(_OWN) | {"ln"}
#: Every name that is a function when a bracket follows it.
SPELLINGS = {
    spelling: name
    for name in (*_OWN, *_DERIVED)
    for spelling in (name, *_OTHER_NAMES.get(name, "").split())
}
#: Names that are functions only after a module's name, as in math.gamma.
_QUALIFIED = {"gamma": "Gamma", "power": "pow", "where": "if"}


def function_called(name: str, module: str) -> str | None:
    """Give the function of this name, which may follow a module's, such as "scipy.special."."""
    library = ["", *module.replace("numpy", "np").split(".")][-2]
    found = SPELLINGS.get(f"{library}.{name}") or SPELLINGS.get(name)
    return found or (_QUALIFIED.get(name) if module else None)


def apply(function: str, arguments: Sequence[Expression], place: int) -> Expression:
    """Build the call, or refuse the number of its arguments. `place` is where it was typed."""
    given = len(arguments)
    if function.endswith(("min", "max")):
        wanted, takes = max(given, 2), "two or more arguments"
    elif function == "if":
        wanted, takes = 3, "a condition and two values"
    elif function in _BINARY.split():
        wanted, takes = 2, "two arguments"
    else:
        wanted, takes = 1, "one argument"
    if given != wanted:
        hint = "; for a base b write log(x)/log(b)" if function == "log" else ""
        raise Unreadable(f"{function} takes {takes}, not {given}{hint}", place)
    try:
        return (
            _DERIVED[function](*arguments) if function in _DERIVED else call(function, *arguments)
        )
    except Unreadable as refusal:
        raise Unreadable(refusal.cause, place) from None


def compared(left: Expression, relation: str, right: Expression) -> Expression:
    """Build a comparison, turning > and >= round."""
    if relation in (">", ">="):
        return call(relation.replace(">", "<"), right, left)
    return call(relation, left, right)


def no_such_function(name: str) -> str:
    """Say what a name that is not a function may have been meant for.

    >>> no_such_function("sqr")
    'there is no function sqr; probably sqrt'
    """
    from difflib import get_close_matches

    if name in ("beta", "Beta", "B"):
        return f"there is no function {name}; write Gamma(a)*Gamma(b)/Gamma(a + b), or {name}*(...)"
    if name.lower().startswith("poch"):
        return f"{name} has two readings; write rf(x, m) if it rises, or ff(x, m) if it falls"
    by_lower_case = {x.lower(): function for x, function in SPELLINGS.items() if "." not in x}
    by_lower_case |= {"fact": "factorial", "product": "prod", "rising": "rf", "falling": "ff"}
    # A name is close if difflib finds it more than three quarters alike.
    if len(name) > 2 and (close := get_close_matches(name.lower(), by_lower_case, 1, 0.76)):
        return f"there is no function {name}; probably {by_lower_case[close[0]]}"
    return (
        f"there is no function {name}; write {name}*(...) for a product, or find the function"
        f" with `exactpart solve MODEL --unknown {name}` (in Python, `solve` of a model with"
        f" unknown={name!r}), in weights, ppf, eppf, gibbs, product_partition or size_biased_sticks"
    )
