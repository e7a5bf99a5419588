"""Real numbers that are known only through balls: a mean under a prior, or a draw from one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from ...arithmetic.enclosures import Ball
from ...arithmetic.rings import Atom
from ...arithmetic.values import Value, generator

Real: TypeAlias = Callable[[], Ball]  # encloses one number, at the working precision
Balls: TypeAlias = Callable[[int], Ball]  # the same for each term of a sequence


@dataclass(frozen=True)
class Enclosed:
    """A number with no closed form. `ball()` encloses it at the working precision.

    Two such numbers are taken to be the same if their names are.
    """

    name: str
    ball: Real

    def value(self) -> Value:
        """Give it as an exact value, in which it stands as a symbol would."""
        return generator(Atom.of("enclosed", self))

    def __str__(self) -> str:
        return self.name
