"""Functions of other libraries that differ from ours at negative or fractional arguments.

Each means what it means at home. Where its arguments plainly keep away from the difference, as in
comb(n_j + 1, 2), it is written as our own function with no cases.
"""

from __future__ import annotations

from fractions import Fraction

from ..expression import STATE, Call, Expression, Name, Number, call, joined, parts, substitute
from ..limits import within_limits
from .refusals import Unreadable

# Every state is of this form, for some a, b, c, d >= 0.
_A, _B, _C, _D = map(Name, "abcd")
_ANY_STATE = {
    "n_j": call("+", 1, _A),
    "j": call("+", 1, _B),
    "k": call("+", 1, _B, _C),
    "n": call("+", 1, _A, _B, _C, _D),
}
_ZERO, _NO_VALUE = Number(Fraction(0)), call("factorial", call("neg", 1))


def scipy_comb(x: Expression, m: Expression) -> Expression:
    """SciPy's is 0 unless 0 <= m <= x. Between whole numbers, so is ours if x >= 0."""
    whole = _is_whole(x) and _is_whole(m)
    return _where(_nonnegative(x) if whole else _between(m, x), call("binomial", x, m), _ZERO)


def scipy_perm(x: Expression, m: Expression) -> Expression:
    whole = _is_whole(x) and _is_whole(m)
    return _where(_nonnegative(x, m) if whole else _between(m, x), call("ff", x, m), _ZERO)


def scipy_factorial(x: Expression) -> Expression:
    return _where(_nonnegative(x), call("factorial", x), _ZERO)


def of_counts(function: str, *arguments: Expression) -> Expression:
    """Python's math.comb and math.perm have a value only at whole numbers from 0."""
    counts = (
        _where([call("integer", x)] * (not _is_whole(x)) + _nonnegative(x), x, _NO_VALUE)
        for x in arguments
    )
    return call(function, *counts)


def r_choose(x: Expression, m: Expression) -> Expression:
    if not _is_whole(m):
        raise Unreadable("R's choose rounds its second argument; write binomial, which does not")
    return call("binomial", x, m)


def along_an_axis(function: str, *arguments: Expression) -> Expression:
    raise Unreadable(f"the second argument of np.{function} is an axis; write {function}(a, b)")


def _where(tests: list[Expression], value: Expression, otherwise: Expression) -> Expression:
    return call("if", joined("and", tests), value, otherwise) if tests else value


def _between(m: Expression, x: Expression) -> list[Expression]:
    return [*_nonnegative(m), call("<=", m, x)]


def _nonnegative(*arguments: Expression) -> list[Expression]:
    """Give the condition x >= 0 for each x of which it is not plain."""
    return [call("<=", 0, x) for x in arguments if not is_count(x)]


def _is_whole(x: Expression) -> bool:
    """Say whether x is made of whole numbers and the state's counts, by +, - and *."""
    if isinstance(x := within_limits(x), Number | Name):
        return x.value.denominator == 1 if isinstance(x, Number) else x.name in STATE
    closed = ("+", "neg", "*", "min", "max", "abs", "sum", "prod")
    return isinstance(x, Call) and (
        x.function in ("count", "floor", "ceil")
        or (x.function in closed and all(map(_is_whole, x.arguments)))
    )


def is_count(x: Expression) -> bool:
    """Say whether x is a polynomial in the state with no negative coefficient in a, b, c and d."""
    from ..evaluation import value_of

    functions = {part.function for part in parts(within_limits(x)) if isinstance(part, Call)}
    if not _is_whole(x) or functions - {"+", "neg", "*"}:
        return isinstance(x, Call) and x.function == "count"
    value = value_of(substitute(x, _ANY_STATE))
    return bool(min(value.numerator.coeffs() if hasattr(value, "ring") else [value]) >= 0)
