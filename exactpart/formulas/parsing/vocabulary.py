"""The functions of the language, under the names that papers, Python and R give them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ..expression import Call, Expression, call
from . import borrowed
from .refusals import Unreadable

# Each function's number of arguments (None for two or more) and its other names.
_OWN: dict[str, tuple[int | None, str]] = {
    "sqrt": (1, "Sqrt"),
    "exp": (1, "Exp"),
    "log": (1, "ln Log"),
    "Gamma": (1, ""),
    "factorial": (1, "Factorial"),
    "abs": (1, "Abs fabs"),
    "floor": (1, "Floor"),
    "ceil": (1, "ceiling Ceiling"),
    "binomial": (2, "binom Binomial"),
    "rf": (2, "poch RisingFactorial"),
    "ff": (2, "FallingFactorial"),
    "min": (None, "Min minimum pmin"),
    "max": (None, "Max maximum pmax"),
    "if": (3, "If ifelse"),
    "sum": (1, "Sum"),
    "prod": (1, "Prod Product"),
    "count": (1, ""),
}
_DERIVED: dict[str, tuple[int | None, str, Callable[..., Expression]]] = {
    "pow": (2, "", lambda x, y: call("^", x, y)),
    "Fraction": (2, "Rational frac", lambda p, q: call("/", p, q)),
    "lgamma": (1, "gammaln loggamma", lambda x: call("log", call("abs", call("Gamma", x)))),
    "log2": (1, "", lambda x: call("/", call("log", x), call("log", 2))),
    "log10": (1, "", lambda x: call("/", call("log", x), call("log", 10))),
    "log1p": (1, "", lambda x: call("log", call("+", 1, x))),
    "expm1": (1, "", lambda x: call("+", call("exp", x), call("neg", 1))),
    "comb": (2, "", borrowed.scipy_comb),
    "perm": (2, "", borrowed.scipy_perm),
    "choose": (2, "", borrowed.r_choose),
    "special.factorial": (1, "", borrowed.scipy_factorial),
    "math.comb": (2, "", partial(borrowed.of_counts, "binomial")),
    "math.perm": (2, "", partial(borrowed.of_counts, "ff")),
    "np.max": (None, "", partial(borrowed.along_an_axis, "max")),
    "np.min": (None, "", partial(borrowed.along_an_axis, "min")),
}
_ARITY = {name: row[0] for name, row in _OWN.items()} | {n: row[0] for n, row in _DERIVED.items()}

CONDITIONS = frozenset({"<", "<=", "==", "!=", "integer", "not", "and", "or"})
#: The names that no parameter may take.
FUNCTIONS = frozenset(_OWN) | {"ln"}
#: Every name that is a function when a bracket follows it.
SPELLINGS = {
    spelling: name
    for table in (_OWN, _DERIVED)
    for name, row in table.items()
    for spelling in (name, *row[1].split())
}
#: Names that are functions only after a module's name, as in math.gamma.
_QUALIFIED = {"gamma": "Gamma", "power": "pow", "where": "if"}


def function_called(name: str, module: str) -> str | None:
    """Give the function of this name, which may follow a module's, such as "scipy.special."."""
    library = ["", *module.replace("numpy", "np").split(".")][-2]
    found = SPELLINGS.get(f"{library}.{name}") or SPELLINGS.get(name)
    return found or (_QUALIFIED.get(name) if module else None)


def apply(function: str, arguments: Sequence[Expression], place: int) -> Expression:
    """Build the call, or refuse the number of its arguments."""
    wanted, given = _ARITY[function], len(arguments)
    if given != (wanted or max(given, 2)):
        hint = "; for a base b write log(x)/log(b)" if function == "log" else ""
        count = {1: "one argument", 2: "two arguments", 3: "a condition and two values"}
        takes = count[wanted] if wanted else "two or more arguments"
        raise Unreadable(f"{function} takes {takes}, not {given}{hint}", place)
    if function in _DERIVED:
        try:
            return _DERIVED[function][2](*arguments)
        except Unreadable as refusal:
            raise Unreadable(refusal.cause, place) from None
    return Call(function, tuple(arguments))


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
    if len(name) > 2 and (close := get_close_matches(name.lower(), by_lower_case, 1, 0.76)):
        return f"there is no function {name}; probably {by_lower_case[close[0]]}"
    return (
        f"there is no function {name}; write {name}*(...) for a product, or declare a function"
        f" to solve for with --unknown {name} (in Python, unknown={name!r})"
    )
