"""Read a formula or a range. Nothing is evaluated, and a text with two readings is refused."""

from __future__ import annotations

from collections.abc import Iterable

from .expression import EVERYWHERE, Expression, Name, parameters, parts
from .limits import within_limits
from .parsing.grammar import parse, single
from .parsing.lexing import Token, tokens
from .parsing.names import canonical_name, slip, unknown_names
from .parsing.notation import DOTS
from .parsing.ranges import listed
from .parsing.refusals import Unreadable
from .parsing.scope import out_of_scope, require_scope

__all__ = ["canonical_name", "read_formula", "read_range", "require_scope"]


def read_formula(
    text: str, unknown: str | Iterable[str] = (), *, block: bool = True, state: bool = True
) -> Expression:
    """Read a formula, in which the names in `unknown` are functions.

    Without `block`, n_j and j may only be inside `sum` and `prod`. Without `state`, the formula
    may hold only numbers and parameters.

    >>> read_formula("kσ")
    Call(function='*', arguments=(Name(name='k'), Name(name='sigma')))
    >>> read_formula("1/2n")
    Traceback (most recent call last):
    exactpart.errors.FormulaError: Cannot read "1/2n" at column 4: it has two readings; \
write (1/2)*n or 1/(2*n).
    """
    try:
        found = tokens(text, unknown_names(unknown))
        return _in_scope(single(parse(found)).value, found, block=block, state=state)
    except Unreadable as refusal:
        raise refusal.within(text) from None


def read_range(text: str, unknown: Iterable[str] = ()) -> Expression:
    """Read a condition on the parameters. A comma is `and`, and no text at all is no condition.

    >>> read_range("σ ∈ [0, 1)") == read_range("0 <= sigma, 1 > sigma")
    True
    """
    try:
        found = tokens(text, unknown_names(unknown))
        if len(found) == 1:
            return EVERYWHERE
        return _in_scope(listed(parse(found)), found, block=False, state=False)
    except Unreadable as refusal:
        raise refusal.within(text) from None


def _in_scope(
    expression: Expression, found: list[Token], *, block: bool, state: bool
) -> Expression:
    for name in parameters(within_limits(expression)):
        if cause := slip(name):
            raise Unreadable(cause, next(x.place for x in found if x.value == Name(name)))
    if any(getattr(part, "function", "") == ".." for part in parts(expression)):
        raise Unreadable(DOTS, next(x.place for x in found if x.type == "DOTS"))
    if misuse := out_of_scope(expression, block=block, state=state):
        part, cause = misuse
        function = getattr(part, "function", "")
        culprits = (x.place for x in found if x.value is part or x.value == function)
        raise Unreadable(cause, next(culprits, 0))
    return expression
