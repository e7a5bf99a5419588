"""A proof that stands alone, as in a paper's appendix: it defines and states all that it uses.

A `Certificate` is the proof as data (../certificate.py). It is a tree: a theorem and the proofs of
its parts, down to single rules and product forms. The notation and the known theorems come first,
once each, and then the tree is written from the top, with its parts numbered 1, 2, 2.1, ...
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...candidates.eppfs import FormulaEppf
from ...display.cells import Cell
from ...display.report import Row, labelled
from ...display.sentences import prose
from ...formulas.cases import without_excluded_cases
from ...formulas.expression import EVERYWHERE
from ..certificate import (
    SAME_LAW,
    ByLemma8,
    ByTheorem,
    Certificate,
    ProvedPart,
    Theorem,
    is_built,
    proofs_in,
)
from ..citations import LEMMA_8, citations, in_full
from ..definitions import meanings
from .argument import argument

_STATES = (
    "A state $c = (n_1, …, n_k)$ lists the sizes of the $k$ blocks of the first $n$ items, in "
    "order of appearance. So $1 ≤ k ≤ n$ and $1 ≤ n_j ≤ n − k + 1$. It becomes $c + j$ if the "
    "next item joins block $j$, and $c + new$ if that item opens a block."
)
_SUMS = (
    "A sign is shown by writing a value as a sum or a product of others whose signs are known: "
    "from these bounds, from the range, or from an earlier line."
)
_RULES = (
    "A rule gives these moves the weights $w_j$ and $w_new$, whose total is "
    "$W = w_1 + ⋯ + w_k + w_new$, and the probabilities $p_j(c) = w_j/W$ and "
    "$p_new(c) = w_new/W$. A state is reachable if its probability is positive."
)
_EPPFS = (
    "An EPPF $p(c)$ is the probability of any one partition with these sizes. It is exchangeable "
    "and consistent if $p$ is symmetric, $p(1) = 1$, $p ≥ 0$, and the addition rule "
    "$p(c) = p(c + 1) + ⋯ + p(c + k) + p(c + new)$ holds."
)


def paper(proof: Certificate, known: Sequence[Theorem]) -> list[Row]:
    """Write the proof, with each theorem of `known` that its argument does not state itself."""
    leaves = list(proofs_in(proof, ByLemma8))
    has_rule = any(leaf.is_rule for leaf in leaves)
    notation = [_STATES]
    if has_rule:
        notation.append(_RULES)
    if isinstance(proof, ByTheorem) or not has_rule:
        notation.append(_EPPFS)
    stated = {x.theorem for x in proofs_in(proof, ByTheorem)}
    if leaves:
        notation.append(_SUMS)
        stated.add(LEMMA_8)  # a rule states it below, and an EPPF does without it
    formulas = (x for leaf in leaves for x in leaf.candidate.formulas.values())
    rows = labelled("Notation", [*map(prose, notation), *meanings(formulas)])
    if has_rule:
        rows.append(Row("Lemma", prose(in_full(LEMMA_8))))
    others = (theorem for theorem in known if theorem not in stated)
    return [*rows, *citations(others, alone=True), *_rows(proof, "")]


def _rows(proof: Certificate, number: str) -> Iterator[Row]:
    """Write one part of the tree. The number of each of its own parts starts with `number`."""
    if isinstance(proof, ByLemma8):
        yield from argument(proof, invariants=[])
    elif proof.theorem == SAME_LAW:
        (part,) = proof.parts
        yield Row("Equals", _described(part))
        yield from _rows(part.certificate, number)
    else:
        yield Row("Theorem", prose(in_full(proof.theorem)))
        yield from proof.premises
        yield from proof.working
        for i, part in enumerate(proof.parts, 1):
            name = prose(f"$p_{i}$: " if i < 10 else f"$p_{{{i}}}$: ")
            yield Row(f"Part {number}{i}", name + _described(part))
            yield from _rows(part.certificate, f"{number}{i}.")


def _described(part: ProvedPart) -> list[Cell]:
    """Say what a part is, and for which values of its parameters."""
    candidate = part.candidate
    line = [*candidate.description()]
    if is_built(part.certificate) and not isinstance(candidate, FormulaEppf):
        line = ["built from the parts below"]
    if candidate.parameters and candidate.stated_range != EVERYWHERE:
        line += [", where ", without_excluded_cases(candidate.stated_range)]
    return [*line, "."]
