"""Which of the state's names a formula may use.

The state is n items in k blocks, and the block in hand has size n_j and position j. The weight of
an old block may use all four. The weight of a new block, or an EPPF, has no block in hand, so n_j
and j may only be inside sum(...) or prod(...), which bind them. A parameter's value may use none.
"""

from __future__ import annotations

from ...errors import FormulaError
from ..expression import BINDERS, BLOCK, STATE, Call, Expression, Name, Number
from ..printing import plain
from .refusals import excerpt


def require_scope(expression: Expression, *, block: bool, state: bool) -> None:
    """Refuse a free n_j or j unless `block`, and anything about the state unless `state`.

    >>> require_scope(Name("k"), block=False, state=True)
    """
    if found := out_of_scope(expression, block=block, state=state):
        raise FormulaError(f'Cannot use "{excerpt(plain(expression))}": {found[1]}.')


def out_of_scope(x: Expression, *, block: bool, state: bool) -> tuple[Expression, str] | None:
    """Find the first part that may not be used, with the reason."""
    if isinstance(x, Number) or (block and state):
        return None
    word = x.name if isinstance(x, Name) else x.function if isinstance(x, Call) else ""
    if not state and word in {*STATE, *BINDERS, "count"}:
        return x, f"{word} depends on the state, and only numbers and parameters belong here"
    if word in BLOCK:
        return x, f"there is no block j here, so {word} can only be inside sum(...) or prod(...)"
    if isinstance(x, Name) or word in BINDERS:
        return None
    found = (out_of_scope(argument, block=block, state=state) for argument in x.arguments)
    return next(filter(None, found), None)
