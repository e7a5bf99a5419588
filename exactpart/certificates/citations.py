"""The theorems that a proof takes as known, and how they are cited.

A proof for all n checks the hypotheses of some theorems, and does not prove them again. Two are
used throughout, and are stated here. The others stand beside the construction that they are about.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, runtime_checkable

from ..candidates.candidate import Candidate
from ..candidates.structure import structure_of
from ..display.report import Row, labelled
from ..display.sentences import line_text, prose
from .certificate import Theorem

LEMMA_8 = Theorem(
    "Lemma 8",
    "A rule, which moves from the block sizes $c$ to $c + j$ with the probability $p_j(c)$, makes "
    "an exchangeable partition if and only if three conditions hold at each reachable $c$. "
    "Probability: the $p_j(c)$ and $p_new(c)$ are at least 0 and sum to 1. Symmetry: reordering "
    "the blocks reorders their probabilities alike. Balance: $p_j(c) p_i(c + j) = p_i(c) p_j(c + "
    "i)$ for any two moves $i ≠ j$, of which one may be new. A product whose first factor is 0 "
    "counts as 0.",
    source="Lee, Quintana, Müller and Trippa (2013), Statistical Science 28",
)
KINGMAN = Theorem(
    "Kingman's representation",
    "In an exchangeable partition of all the integers, the first item's block has a frequency "
    "$P$, and the first $m + 1$ items share a block with the probability $E[P^m]$.",
    source="Kingman (1978), Journal of the London Mathematical Society 18",
)


@runtime_checkable
class HasIdentity(Protocol):
    """A candidate that may have an `equivalent`, and the theorem by which their laws are equal."""

    identity: Theorem


@runtime_checkable
class RunsModels(Protocol):
    """A construction, whose probabilities are computed from those of other models."""

    @property
    def models(self) -> Sequence[Candidate]: ...


def identities_of(candidate: Candidate) -> Iterator[Theorem]:
    """List the theorems by which the candidate, or a model inside it, becomes a simpler one."""
    if isinstance(candidate, HasIdentity) and (equivalent := structure_of(candidate).equivalent):
        yield candidate.identity
        inside: Sequence[Candidate] = [equivalent]
    elif isinstance(candidate, RunsModels):
        inside = candidate.models
    else:
        inside = [component for _, component in structure_of(candidate).components]
    for model in inside:
        yield from identities_of(model)


def cited(theorems: Iterable[Theorem]) -> list[Theorem]:
    """Keep those that are taken from the literature, once each. The others carry their reason."""
    return [theorem for theorem in dict.fromkeys(theorems) if theorem.source]


def in_full(theorem: Theorem) -> str:
    """Give a theorem's statement, its source and its reason, as far as it has them."""
    see = theorem.source and f"See {theorem.source}."
    return " ".join(filter(None, [theorem.statement, see, theorem.reason]))


def citations(theorems: Iterable[Theorem], alone: bool = False) -> list[Row]:
    """Name each theorem with its source, or state it if it has none or the report stands `alone`.

    >>> print(line_text(citations([KINGMAN, KINGMAN])[0].line))
    Kingman's representation; see Kingman (1978), Journal of the London Mathematical Society 18
    """
    distinct, rows = list(dict.fromkeys(theorems)), []
    if alone and LEMMA_8 in distinct:  # under the label that a brief report leaves out
        distinct.remove(LEMMA_8)
        rows.append(Row("Lemma", prose(in_full(LEMMA_8))))
    lines = (in_full(x) if alone or not x.source else f"{x.name}; see {x.source}" for x in distinct)
    return rows + labelled("Known", map(prose, lines))


def citations_as_json(theorems: Iterable[Theorem]) -> list[dict[str, str]]:
    return [
        {"name": x.name, "statement": line_text(prose(x.statement)), "source": x.source}
        for x in cited(theorems)
    ]
