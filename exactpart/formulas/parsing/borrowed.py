"""Functions of other libraries that differ from ours at negative or fractional arguments.

Each means what it means at home. Where its arguments plainly keep away from the difference, as in
comb(n_j + 1, 2), it is written as our own function with no cases.
"""

from __future__ import annotations

from ..expression import (
    STATE,
    Call,
    Expression,
    Name,
    Number,
    call,
    is_call,
    joined,
    number,
    parts,
    substitute,
)
from ..limits import within_limits
from .refusals import Unreadable

# Every state is of this form, for some a, b, c, d >= 0: the block in hand has a + 1 items, b blocks
# come before it and c after it, and those hold d items beyond one each.
_A, _B, _C, _D = map(Name, "abcd")
_ANY_STATE = {
    "n_j": call("+", 1, _A),
    "j": call("+", 1, _B),
    "k": call("+", 1, _B, _C),
    "n": call("+", 1, _A, _B, _C, _D),
}
_ZERO = number(0)
_NO_VALUE = call("factorial", call("neg", 1))  # (-1)! is undefined


def scipy_comb(x: Expression, m: Expression) -> Expression:
    """SciPy's is 0 unless 0 <= m <= x. Between whole numbers, so is ours if x >= 0."""
    whole = _is_whole(x) and _is_whole(m)
    return _where(_nonnegative(x) if whole else _between(m, x), call("binomial", x, m), _ZERO)


def scipy_perm(x: Expression, m: Expression) -> Expression:
    """SciPy's is 0 unless 0 <= m <= x. Between whole numbers from 0, so is our ff."""
    whole = _is_whole(x) and _is_whole(m)
    return _where(_nonnegative(x, m) if whole else _between(m, x), call("ff", x, m), _ZERO)


def scipy_factorial(x: Expression) -> Expression:
    """SciPy's is 0 at a negative number."""
    return _where(_nonnegative(x), call("factorial", x), _ZERO)


def of_counts(function: str, *arguments: Expression) -> Expression:
    """Python's math.comb and math.perm have a value only at whole numbers from 0."""

    def as_count(x: Expression) -> Expression:
        whole = [] if _is_whole(x) else [call("integer", x)]
        return _where([*whole, *_nonnegative(x)], x, _NO_VALUE)

    return call(function, *map(as_count, arguments))


def r_choose(x: Expression, m: Expression) -> Expression:
    if not _is_whole(m):
        raise Unreadable("R's choose rounds its second argument; write binomial, which does not")
    return call("binomial", x, m)


def along_an_axis(function: str, *arguments: Expression) -> Expression:
    raise Unreadable(f"the second argument of np.{function} is an axis; write {function}(a, b)")


def _where(tests: list[Expression], value: Expression, otherwise: Expression) -> Expression:
    """Write if(all the tests, value, otherwise). With no tests it is just the value."""
    return call("if", joined("and", tests), value, otherwise) if tests else value


def _between(m: Expression, x: Expression) -> list[Expression]:
    """Give the conditions for 0 <= m <= x."""
    return [*_nonnegative(m), call("<=", m, x)]


def _nonnegative(*arguments: Expression) -> list[Expression]:
    """Give the condition x >= 0 for each x of which it is not plain."""
    return [call("<=", 0, x) for x in arguments if not is_count(x)]


def _is_whole(x: Expression) -> bool:
    """Say whether x is plainly whole: made of whole numbers by operations that keep them so."""
    match within_limits(x):
        case Number(value):
            return value.denominator == 1
        case Name(name):
            return name in STATE
        case Call("+" | "neg" | "*" | "min" | "max" | "abs" | "sum" | "prod", arguments):
            return all(map(_is_whole, arguments))
    return is_call(x, "count", "floor", "ceil")


def is_count(x: Expression) -> bool:
    """Say whether x is plainly a whole number from 0, at every state.

    That is so of count(...), and of a polynomial in the state with whole coefficients that has no
    negative coefficient when it is written in a, b, c and d. False means only that it is not plain.
    """
    from flint import fmpq  # which most formulas are read without

    from ..evaluation import value_of

    functions = {part.function for part in parts(within_limits(x)) if isinstance(part, Call)}
    if not _is_whole(x) or functions - {"+", "neg", "*"}:
        return is_call(x, "count")
    value = value_of(substitute(x, _ANY_STATE))
    return min([value] if isinstance(value, fmpq) else value.numerator.coeffs()) >= 0
