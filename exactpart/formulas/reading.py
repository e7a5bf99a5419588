"""Read a formula or a range. Nothing is evaluated, and a text with two readings is refused.

The text is cut into tokens, and the grammar joins these into a tree (`Expression`). A formula
stands for a number, and a range for a condition on the parameters. The state is n items in k
blocks, and the block in hand has size n_j and position j. Any other name is a parameter.
"""

from __future__ import annotations

from collections.abc import Iterable

from .expression import EVERYWHERE, Expression, Name, calls, is_call, parameters
from .limits import within_limits
from .parsing.grammar import parse, single
from .parsing.lexing import Token, tokens
from .parsing.names import slip, unknown_names
from .parsing.notation import DOTS
from .parsing.ranges import listed
from .parsing.refusals import Unreadable, reading
from .parsing.scope import out_of_scope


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
    with reading(text):
        found = tokens(text, unknown_names(unknown))
        return _in_scope(single(parse(found)).value, found, block=block, state=state)


def read_range(text: str, unknown: Iterable[str] = ()) -> Expression:
    """Read a condition on the parameters. A comma is `and`, and no text at all is no condition.

    >>> read_range("σ ∈ [0, 1)") == read_range("0 <= sigma, 1 > sigma")
    True
    """
    with reading(text):
        found = tokens(text, unknown_names(unknown))
        if len(found) == 1:  # only the token for the end
            return EVERYWHERE
        return _in_scope(listed(parse(found)), found, block=False, state=False)


def _in_scope(
    expression: Expression, found: list[Token], *, block: bool, state: bool
) -> Expression:
    """Give back the tree, unless it has a name or a span a..b where none may be.

    These faults show only in the whole tree, since a sum may bind a name such as n_i. The tokens
    `found` serve to point at the place.
    """
    for name in parameters(within_limits(expression)):
        if cause := slip(name):
            raise Unreadable(cause, next(x.place for x in found if x.value == Name(name)))
    if calls(expression, ".."):
        raise Unreadable(DOTS, next(x.place for x in found if x.type == "DOTS"))
    if misuse := out_of_scope(expression, block=block, state=state):
        part, cause = misuse
        culprits = (x.place for x in found if x.value is part or is_call(part, x.value))
        raise Unreadable(cause, next(culprits, 0))
    return expression
