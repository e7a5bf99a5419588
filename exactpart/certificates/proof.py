"""A proof for all n, as a reader gets it: in brief, in full, and as JSON."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..display.cells import Cell
from ..display.report import Report, Reported, Row, labelled
from ..display.sentences import Line, Symbol, joined, line_text, prose
from ..formulas.expression import Expression
from ..formulas.printing import plain
from ..formulas.writing import formula_of
from .certificate import SAME_LAW, ByLemma8, ByTheorem, Certificate, Theorem
from .citations import citations, citations_as_json

_BALANCE = (
    ("$p_j(c) p_new(c + j) = ${}", "p_new(c) p_j(c + new)"),
    ("$p_j(c) p_i(c + j) = ${}", "p_i(c) p_j(c + i)"),
)
_LETTERS = {"c": "c", "W": "W", "lambda": "λ"}  # a state, the total, and the weights' common factor


@dataclass(frozen=True, repr=False)
class Proof(Reported):
    """A proof for all n. Most are never read, so its certificate is made only when it is.

    `known` holds the theorems that it takes as known, with those of its parts.
    """

    certify: Callable[[], Certificate] = field(compare=False)
    known: tuple[Theorem, ...]

    @cached_property
    def certificate(self) -> Certificate:
        return self.certify()

    @property
    def argument(self) -> list[Row]:
        return self._primed(_steps(self.certificate))

    @property
    def steps(self) -> tuple[Row, ...]:
        """The proof in brief: its argument, and the source of each theorem that it cites."""
        return *self.argument, *citations(self.known)

    def report(self) -> Report:
        """Give the proof in full. It stands alone, unlike the `steps` that a verdict shows."""
        from .paper import paper

        return Report(["Proof for all n."], self._primed(paper(self.certificate, self.known)))

    def _primed(self, rows: Iterable[Row]) -> list[Row]:
        """Put a prime on each of the proof's own letters that is also a parameter's name."""
        taken = "".join(_LETTERS.get(name, "") for name in _parameters(self.certificate))

        def primed(x: Cell) -> Cell:
            if taken and isinstance(x, Symbol):
                text, found = re.subn(rf"(?<![A-Za-z_])[{taken}](?![a-z_])", r"\g<0>'", x.text)
                return prose(f"${text}$")[0] if found else x
            return x

        return [Row(label, list(map(primed, line))) for label, line in rows]

    def to_dict(self) -> dict[str, Any]:
        proof = self.certificate
        written = {
            "total": _total(proof),
            "identities": list(map(plain, _identities(proof))),
            "steps": _sentences(self.steps),
            "known": citations_as_json(self.known),
        }
        if isinstance(proof, ByTheorem):
            return written | {"by": proof.theorem.name}
        from .paper import Argument

        argument = Argument(proof)
        return written | {
            "signs": list(map(plain, proof.signs)),
            "argument": _sentences(self._primed(argument.rows())),
            "invariants": list(dict.fromkeys(map(plain, argument.invariants))),
            "point": {name: plain(formula_of(x)) for name, x in proof.point.items()},
        }


def _sentences(rows: Iterable[Row]) -> list[str]:
    return [f"{label or ''} {line_text(line)}".strip() for label, line in rows]


def _parameters(proof: Certificate) -> set[str]:
    if isinstance(proof, ByLemma8):
        return {*proof.candidate.parameters}
    return {x for part in proof.parts for x in _parameters(part.certificate)}


def _total(proof: Certificate) -> str:
    if isinstance(proof, ByLemma8):
        return plain(proof.total)
    return _total(proof.parts[0].certificate) if proof.theorem == SAME_LAW else "1"


def _identities(proof: Certificate) -> list[Expression]:
    if isinstance(proof, ByLemma8):
        return [identity.left for identity in proof.identities]
    return [x for part in proof.parts for x in _identities(part.certificate)]


def _steps(proof: Certificate) -> Iterator[Row]:
    if isinstance(proof, ByLemma8):
        yield from _by_lemma_8(proof)
        return
    if proof.theorem != SAME_LAW:
        yield Row("Theorem", prose(proof.theorem.statement))
        yield from proof.premises
        for i, part in enumerate(proof.parts, 1):
            yield from (Row(None, []), Row(f"Part {i}", part.candidate.description()))
            yield from _steps(part.certificate)
    else:
        yield Row("Equals", proof.parts[0].candidate.description())
        yield from _steps(proof.parts[0].certificate)


def _by_lemma_8(proof: ByLemma8) -> Iterator[Row]:
    yield Row(None, prose("By Lemma 8, at any state $c$ of $n$ items in $k$ blocks:"))
    if proof.rule is not proof.candidate:
        yield Row("Ratios", prose("$p(c + j)/p(c) = ${}, factor by factor", proof.old))
        yield Row("", prose("$p(c + new)/p(c) = ${}", proof.new))
        yield Row("", prose("$p(1) = 1$ and $p$ stays 0 after a 0, so $p$ is this rule's EPPF"))
    yield Row("Total", prose("$W = ${}", proof.total))
    yield from (Row("", prose("where {}$ = ${}", *definition)) for definition in proof.sums)
    yield from labelled("Balance", balance_lines(proof))
    yield Row("Symmetry", ["no weight depends on the order of the blocks"])
    where = "every state, factor by factor" if proof.signs_hold_everywhere else None
    if proof.candidate.free_parameters:
        where = "each reachable state: that is the range, and it is not empty"
    claims = [*joined(proof.signs, ", "), " and " * bool(proof.signs)]
    yield Row("Signs", [*claims, *prose("$W > 0$ at {}", where or "each reachable state")])


def balance_lines(proof: ByLemma8) -> Iterator[Line]:
    for (left, right), (one, other) in zip(proof.identities, _BALANCE):
        if left == right:
            yield prose(f"{one}$ = {other}$", left)
        else:
            yield prose(f"{one} and ${other} = ${{}}", left, right)
            yield ["which agree at every reachable state"]
