from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Argument:
    holds_to: float = 0
    proof: Any = None
    counterexample: Any = None
    example: Any = field(default_factory=dict)
    doubt: Any = ()


def argue(candidate: Any, known: int, n: int | None) -> Argument:
    return Argument()


def has_probabilities(rule: Any, n: int) -> bool:
    return False
