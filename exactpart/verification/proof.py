"""A proof for all n, as a reader gets it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from ..candidates.candidate import Candidate
from ..display.report import Report, Reported, Row, line_text
from ..formulas.expression import Expression, Number
from ..formulas.printing import plain


class WrittenProof(NamedTuple):
    steps: tuple[Row, ...]
    by: str
    total: Expression = Number(Fraction(1))  # the total weight
    identities: tuple[Expression, ...] = ()  # of balance: the common value of the two sides of each


@dataclass(frozen=True, repr=False)
class Proof(Reported):
    """A proof for all n. Most are never read, so it is written out only when it is."""

    write: Callable[[], WrittenProof] = field(compare=False)

    @cached_property
    def written(self) -> WrittenProof:
        return self.write()

    @property
    def steps(self) -> tuple[Row, ...]:
        return self.written.steps

    def report(self) -> Report:
        return Report([f"Proof for all n, by {self.written.by}."], self.steps)

    def to_dict(self) -> dict[str, Any]:
        return {
            "total": plain(self.written.total),
            "identities": list(map(plain, self.written.identities)),
            "steps": [f"{label or ''} {line_text(line)}".strip() for label, line in self.steps],
        }


def by_equivalent(equivalent: Candidate, proof: Proof) -> WrittenProof:
    """Give the proof of a candidate that equals a proved one."""
    return proof.written._replace(steps=(Row("Equals", equivalent.description()), *proof.steps))
