"""A proof for all n, as a reader gets it: in brief, in full, and as JSON.

The proof itself is a `Certificate` (certificate.py), and written/ puts it into sentences. Each
sentence is a `Row` of a report: a label, and a line of words and mathematics.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ..display.cells import Cell
from ..display.report import Report, Reported, Row
from ..display.sentences import Symbol, line_text, prose
from ..formulas.expression import Expression
from ..formulas.printing import plain
from ..formulas.writing import formula_of
from .certificate import SAME_LAW, ByLemma8, ByTheorem, Certificate, Theorem, proofs_in
from .citations import citations, citations_as_json
from .written.argument import argument
from .written.brief import brief
from .written.paper import paper

# The proof's own letters (a state, the total, the weights' common factor), by a parameter's name.
_LETTERS = {"c": "c", "W": "W", "lambda": "λ"}


@dataclass(frozen=True, repr=False)
class Proof(Reported):
    """A proof for all n, as `Verdict.proof` holds it.

    Most proofs are never read, so the certificate is made only on demand.

    known   the theorems that it takes as known, each with its `name`, `statement` and `source`
    argument, certificate, certify, steps   used inside the package, and may change
    """

    certify: Callable[[], Certificate] = field(compare=False)
    known: tuple[Theorem, ...]

    @cached_property
    def certificate(self) -> Certificate:
        return self.certify()

    @property
    def argument(self) -> list[Row]:
        """What was checked, in brief."""
        return self._primed(brief(self.certificate))

    @property
    def steps(self) -> tuple[Row, ...]:
        """The proof in brief: its argument, and the source of each theorem that it cites."""
        return *self.argument, *citations(self.known)

    def report(self, alone: bool = True) -> Report:
        """Give the proof in full. It stands alone, unlike the `steps` that a verdict shows."""
        return Report(["Proof for all n."], self._primed(paper(self.certificate, self.known)))

    def _primed(self, rows: Iterable[Row]) -> list[Row]:
        """Put a prime on each of the proof's own letters that is also a parameter's name.

        A `Symbol` is the package's own notation, so the user's formulas are left as they are.
        """
        leaves = proofs_in(self.certificate, ByLemma8)
        taken = "".join(_LETTERS.get(name, "") for x in leaves for name in x.candidate.parameters)

        def primed(x: Cell) -> Cell:
            if taken and isinstance(x, Symbol):
                text, found = re.subn(rf"(?<![A-Za-z_])[{taken}](?![a-z_])", r"\g<0>'", x.text)
                return prose(f"${text}$")[0] if found else x
            return x

        return [Row(label, list(map(primed, line))) for label, line in rows]

    def to_dict(self) -> dict[str, object]:
        proof = self.certificate
        written: dict[str, object] = {
            "total": _total(proof),
            "identities": [plain(x.left) for y in proofs_in(proof, ByLemma8) for x in y.identities],
            "steps": _sentences(self.steps),
            "known": citations_as_json(self.known),
        }
        if isinstance(proof, ByTheorem):
            return written | {"by": proof.theorem.name}
        invariants: list[Expression] = []  # filled in as the argument is written
        return written | {
            "signs": list(map(plain, proof.signs)),
            "argument": _sentences(self._primed(argument(proof, invariants))),
            "invariants": list(dict.fromkeys(map(plain, invariants))),
            "point": {name: plain(formula_of(x)) for name, x in proof.point.items()},
        }


def _sentences(rows: Iterable[Row]) -> list[str]:
    return [f"{label or ''} {line_text(line)}".strip() for label, line in rows]


def _total(proof: Certificate) -> str:
    """Give the total of the weights. A model that is built from others has probabilities."""
    if isinstance(proof, ByLemma8):
        return plain(proof.total)
    return _total(proof.parts[0].certificate) if proof.theorem == SAME_LAW else "1"
