"""A proof for all n, as data. Text, LaTeX, JSON and Coq are written from it.

A rule in formulas, or an EPPF in product form, is proved `ByLemma8`. Anything else is proved
`ByTheorem`: it states a theorem, the premises that were checked, and the proofs of its parts.

A candidate is a model that is being checked. A state c lists the block sizes, and c + j is c with
one more item in block j. Lemma 8 (stated in citations.py) says that a rule with the probabilities
p_j(c) is exchangeable if, at each state that it reaches, they are probabilities, do not depend on
the order of the blocks, and balance: p_j(c) p_i(c + j) = p_i(c) p_j(c + i). A certificate records
what the prover found these to be. It checks nothing itself.

>>> from ..display.report import Row
>>> from ..display.sentences import prose
>>> from .proof import Proof
>>> ALONE = Theorem("singletons", "If $p(1, …, 1) = 1$, then $p$ is exchangeable and consistent.")
>>> proof = Proof(lambda: ByTheorem(ALONE, [Row("Mass", prose("$p(1, …, 1) = ${}", 1))]), ())
>>> proof.to_dict()["steps"][1]
'Mass p(1, …, 1) = 1'
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

from ..arithmetic.substitution import Point
from ..candidates.candidate import Candidate
from ..candidates.rules import FormulaRule
from ..display.report import Row
from ..errors import UndecidedError
from ..formulas.expression import Expression, Name
from .evidence.steps import Evidence
from .evidence.terms import NO_EVIDENCE


class Theorem(NamedTuple):
    """A result as a referee needs it. The last three are read by `prose`: $...$ is mathematics."""

    name: str  # as in "coagulation"
    statement: str  # with its hypotheses, and with every symbol defined
    reason: str = ""  # why it is true, in a sentence or two
    source: str = ""  # as in "Kingman (1978)"


SAME_LAW = Theorem(
    "the model that it equals", "A model with the law of an exchangeable one is exchangeable."
)


class ProvedPart(NamedTuple):
    """A model from which another is built, with its own proof."""

    candidate: Candidate
    certificate: Certificate


@dataclass(frozen=True)
class ByTheorem:
    """A proof that a theorem's hypotheses hold."""

    theorem: Theorem
    premises: Sequence[Row] = ()  # what was checked, such as that some weights sum to 1
    parts: Sequence[ProvedPart] = ()  # each is exchangeable and consistent, by its own certificate
    working: Sequence[Row] = ()  # the calculations behind the premises, for the proof in full


class BalanceEquation(NamedTuple):
    """An equation of balance. If its sides are written alike, it holds at every state."""

    left: Expression
    right: Expression


@dataclass(frozen=True)
class ByLemma8:
    """The lemma's conditions at a state of n items in k blocks, two of sizes n_j and n_i."""

    candidate: Candidate
    rule: FormulaRule  # the candidate itself, or an EPPF's ratios p(c + j)/p(c)
    old: Expression  # the weight of a block of size n_j, simplified
    new: Expression  # that of a new block
    total: Expression  # of all k + 1 weights
    sums: Sequence[tuple[Name, Expression]]  # the sums and products over the blocks, by name
    identities: tuple[
        BalanceEquation, BalanceEquation
    ]  # an old block and a new one, then two old ones
    signs: Sequence[Expression]  # what must hold at each reachable state, beside total > 0
    signs_hold_everywhere: bool  # at the states that are never reached, too
    example: Point = field(default_factory=dict)  # of free parameters: it is valid for every n

    @property
    def is_rule(self) -> bool:
        """Say whether the candidate is a rule, and not an EPPF."""
        return self.rule is self.candidate

    @cached_property
    def point(self) -> Point:
        """One value of the parameters that is in range, if one can be found."""
        with suppress(UndecidedError):
            names = self.candidate.parameters
            return self.example or self.candidate.region().point(names=names) or {}
        return {}

    @cached_property
    def evidence(self) -> Evidence | None:
        """Each sign and invariant, step by step, if such steps can be found.

        They start from the rule as typed, or from an EPPF's ratios. Failing that, a reader can
        start from the simplified weights, and knows that log 3 > 0.
        """
        from .evidence import (
            search,
        )  # only a proof in full needs it, so a plain check starts sooner

        assumed = bool(self.candidate.free_parameters)
        with suppress(*NO_EVIDENCE):
            return search.evidence_for(self.rule, assumed)
        with suppress(*NO_EVIDENCE):
            if not self.sums:
                simplified = replace(self.rule, old=self.old, new=self.new)
                return search.evidence_with_constants(simplified, assumed)
        return None


Certificate: TypeAlias = ByLemma8 | ByTheorem
Kind = TypeVar("Kind")


def proofs_in(proof: Certificate, kind: type[Kind]) -> Iterator[Kind]:
    """List the certificates of one kind among this one, its parts, their parts and so on."""
    if isinstance(proof, kind):
        yield proof
    if isinstance(proof, ByTheorem):
        for part in proof.parts:
            yield from proofs_in(part.certificate, kind)


def is_built(proof: Certificate) -> bool:
    """Say whether its theorem, premises and parts are the model's whole definition."""
    return isinstance(proof, ByTheorem) and bool(proof.parts) and proof.theorem != SAME_LAW
