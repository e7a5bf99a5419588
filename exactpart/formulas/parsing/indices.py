"""Sums and products with an index of their own, as in prod(theta + i*sigma, i=1..k-1).

The tree has two kinds. One runs over the blocks, as sum(n_j^2) does, and always calls the block's
size n_j and its position j. The other runs over whole numbers, and calls its index #i, which no
parameter can be called. What is typed as sum(n_i^2, i=1..k) is of the first kind.
"""

from __future__ import annotations

from ..expression import (
    BINDERS,
    BLOCK,
    STATE,
    Call,
    Expression,
    Name,
    call,
    free_names,
    is_call,
    number,
    parts,
    substitute,
)
from ..limits import within_limits
from .refusals import Unreadable

HOW_TO_WRITE = "write sum(x) over the blocks, or sum(x, i=1..n) with an index; prod likewise"
_EVERY_BLOCK = number(1), Name("k")


def read_limits(limits: Expression, place: int) -> tuple[str, Expression, Expression]:
    """Read i = a..b, a <= i <= b or a <= i < b as an index with its first and last value."""
    match limits:
        case Call("==", (Name(index), Call("..", (low, high)))):
            return index, low, high
        case Call(
            "and", (Call("<" | "<=" as a, (low, Name(index))), Call("<" | "<=" as b, (same, high)))
        ) if same == Name(index):
            first = low if a == "<=" else call("+", low, 1)
            return index, first, high if b == "<=" else call("+", high, call("neg", 1))
    raise Unreadable(HOW_TO_WRITE, place)


def indexed(
    function: str, term: Expression, index: str, low: Expression, high: Expression, place: int = 0
) -> Expression:
    """Bind the index in the term. With n_i in it, and i from 1 to k, it runs over the blocks."""
    size = f"n_{index}"
    names = free_names(within_limits(term))
    if index == "n_j" or index in free_names(within_limits(call("+", low, high))):
        raise Unreadable(f"the index cannot be called {index} here; choose another name", place)
    if size not in names:
        bound = Name(f"#{index}")
        return call(f"{function} over", substitute(term, {index: bound}), bound, low, high)
    if (low, high) != _EVERY_BLOCK or index in STATE - BLOCK:
        raise Unreadable(f"with {size} in it, the index {index} must run from 1 to k", place)
    # Renaming i to j must not confuse it with another j: one that is free, or an inner sum's.
    inner = (x for x in parts(term) if is_call(x, *BINDERS))
    if index != "j" and (names & BLOCK or any(free_names(x) & {index, size} for x in inner)):
        raise Unreadable("a term can read only one block, whose size is n_j", place)
    return call(function, substitute(term, {size: Name("n_j"), index: Name("j")}))
