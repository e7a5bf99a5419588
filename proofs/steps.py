"""What a proof is made of: claims, and steps that can fail.

A claim is a function whose keyword arguments hold its formulas, so that a false variant can be put
to the same argument. It returns if every step holds, and raises `StepFailed` if one does not.
"""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

import exactpart as ep

from .notation import Expr

Argument = Callable[..., None]


class StepFailed(Exception):
    """A step of a proof does not hold."""


def require(fact: bool, step: str) -> None:
    """Take a step that compares ints, Fractions, partitions or verdicts."""
    if not fact:
        raise StepFailed(step)


def same(x: Expr, y: Expr, step: str, where: str | None = None) -> None:
    """Take a step that is an identity, at every value of its symbols."""
    require(ep.equal(x, y, where), step)


@dataclass(frozen=True)
class Claim:
    statement: str
    argument: Argument
    scope: str = ""  # what its success means, if the argument takes no n
    default_n: int = 0
    largest_n: int = 0

    def check(self, n: int | None = None, **variant: object) -> str:
        """Run the argument, and say how far it reaches."""
        if self.scope:
            self.argument(**variant)
            return self.scope
        asked = self.default_n if n is None else n
        reached = min(asked, self.largest_n)
        self.argument(reached, **variant)
        if asked > reached:
            return f"verified up to n = {reached} (capped at its limit)"
        return f"verified up to n = {reached}"


def for_all_n(statement: str) -> Callable[[Argument], Claim]:
    """Mark identities that cover every n, with the induction that is written beside them."""
    return lambda argument: Claim(statement, argument, "proved for all n")


def counterexample(statement: str) -> Callable[[Argument], Claim]:
    """Mark a claim that one example settles."""
    return lambda argument: Claim(statement, argument, "proved by example")


def up_to_n(statement: str, default: int, limit: int) -> Callable[[Argument], Claim]:
    """Mark an argument that covers 1, ..., n at once."""
    return lambda argument: Claim(statement, argument, default_n=default, largest_n=limit)


def at_each_n(statement: str, default: int, limit: int) -> Callable[[Argument], Claim]:
    """Mark an argument about exactly n items. It is run at 1, ..., n in turn."""

    def in_turn(argument: Argument) -> Claim:
        def every(n: int, **variant: object) -> None:
            for items in range(1, n + 1):
                argument(items, **variant)

        return up_to_n(statement, default, limit)(every)

    return in_turn


def claims_of(proof: ModuleType) -> dict[str, Claim]:
    """Give a file's claims by name, in the order in which they are written."""
    return {name: x for name, x in vars(proof).items() if isinstance(x, Claim)}
