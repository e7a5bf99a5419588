"""How large a formula may be. Each limit is far above real use, and is checked before the work."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from ..errors import LimitError
from .expression import Call, Expression, Unknown

Node = TypeVar("Node")

MAX_CHARACTERS = 300_000
MAX_TOKENS = 20_000
MAX_BRACKETS = 60
MAX_DIGITS = 100_000  # of one number
MAX_DIGITS_IN_ALL = 250_000
# Two operations for each bracket, as in a continued fraction; recursion this deep is safe.
MAX_DEPTH = 2 * MAX_BRACKETS + 5
MAX_PARTS = 2 * MAX_TOKENS


def require(amount: int, limit: int, what: str) -> None:
    """Refuse an amount past its limit.

    >>> require(61, MAX_BRACKETS, "nested brackets")
    Traceback (most recent call last):
    exactpart.errors.LimitError: The formula is past the limit of 60 nested brackets.
    """
    if amount > limit:
        raise LimitError(f"The formula is past the limit of {limit:,} {what}.")


def within_limits(expression: Expression) -> Expression:
    """Give back a formula that is safe to walk by recursion, and refuse any other."""
    nodes_within_limits(expression, lambda x: x.arguments if isinstance(x, Call | Unknown) else ())
    return expression


def nodes_within_limits(root: Node, branches: Callable[[Node], Sequence[Node]]) -> list[Node]:
    """List the nodes of a tree level by level, with no recursion. Refuse one that is too large."""
    nodes: list[Node] = []
    level = [root]
    depth = 0
    while level:
        depth += 1
        require(depth, MAX_DEPTH, "nested operations")
        nodes += level
        below = list(map(branches, level))
        require(len(nodes) + sum(map(len, below)), MAX_PARTS, "numbers, names and operations")
        level = [x for children in below for x in children]
    return nodes
