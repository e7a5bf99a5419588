"""A proof in brief, as a verdict shows it: what was checked, without the reasons.

A `Certificate` is the proof as data (../certificate.py). A `Row` is a label and a line. In the
lines, c is a state, c + j and c + new are its children, p_j(c) and p_new(c) are the chances of
going to them, and W is the total of the weights.
"""

from __future__ import annotations

from collections.abc import Iterator

from ...display.report import Row, labelled
from ...display.sentences import Line, joined, prose
from ..certificate import SAME_LAW, ByLemma8, Certificate

# The two orders of a block j and a new one, and then of two blocks i and j.
_ORDERS = (
    ("p_j(c) p_new(c + j)", "p_new(c) p_j(c + new)"),
    ("p_j(c) p_i(c + j)", "p_i(c) p_j(c + i)"),
)


def brief(proof: Certificate) -> Iterator[Row]:
    if isinstance(proof, ByLemma8):
        yield from _by_lemma_8(proof)
    elif proof.theorem == SAME_LAW:
        ((candidate, inner),) = proof.parts
        yield Row("Equals", candidate.description())
        yield from brief(inner)
    else:
        yield Row("Theorem", prose(proof.theorem.statement))
        yield from proof.premises
        for i, (candidate, inner) in enumerate(proof.parts, 1):
            yield Row(None, [])
            yield Row(f"Part {i}", candidate.description())
            yield from brief(inner)


def _by_lemma_8(proof: ByLemma8) -> Iterator[Row]:
    yield Row(None, prose("By Lemma 8, at any state $c$ of $n$ items in $k$ blocks:"))
    if not proof.is_rule:
        yield Row("Ratios", prose("$p(c + j)/p(c) = ${}, factor by factor", proof.old))
        yield Row("", prose("$p(c + new)/p(c) = ${}", proof.new))
        yield Row("", prose("$p(1) = 1$ and $p$ stays 0 after a 0, so $p$ is this rule's EPPF"))
    yield Row("Total", prose("$W = ${}", proof.total))
    yield from (Row("", prose("where {}$ = ${}", *definition)) for definition in proof.sums)
    yield from labelled("Balance", balance(proof))
    yield Row("Symmetry", ["no weight depends on the order of the blocks"])
    if proof.candidate.free_parameters:
        where = " at each reachable state: that is the range, and it is not empty"
    elif proof.signs_hold_everywhere:
        where = " at every state, factor by factor"
    else:
        where = " at each reachable state"
    yield Row("Signs", [*signs(proof), where])


def balance(proof: ByLemma8) -> Iterator[Line]:
    """State the two equations of balance."""
    for (left, right), (one, other) in zip(proof.identities, _ORDERS):
        if left == right:
            yield prose(f"${one} = ${{}}$ = {other}$", left)
        else:
            yield prose(f"${one} = ${{}} and ${other} = ${{}}", left, right)
            yield ["which agree at every reachable state"]


def signs(proof: ByLemma8) -> Line:
    """State what makes the weights valid."""
    return [*joined(proof.signs, ", "), *prose(" and $W > 0$" if proof.signs else "$W > 0$")]
