"""Which listing, and which argument for all n, a candidate gets.

A candidate is a seating rule or an EPPF. A listing, or `Enumeration`, tests it at every state of 1,
2, 3, ... items. An argument gives a `ProofAttempt`, which holds a proof if it succeeded, and else
says how far it got. The arguments are tried in this order:

1. A construction's own, such as that a mixture of exchangeable models is exchangeable.
2. That of a simpler candidate which is known to have the same law.
3. For an EPPF that is a sum, one for each term (`terms.py`).
4. Lemma 8 at a generic state (`prover/`): a rule is exchangeable if and only if, at each state that
   it reaches, it gives probabilities, ignores the order of the blocks, and gives two more items the
   same chance of two seats in either order.
5. For a formula with sums or cases, the definition itself, as identities on a few patterns of
   states (`direct/`).

The first three apply a theorem to other candidates, the parts. They succeed only if every part is
proved in its turn, which `from_parts` tries in the same way.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from math import inf
from typing import Protocol, runtime_checkable

from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf, FormulaEppf
from ..candidates.rules import Rule
from ..candidates.structure import structure_of
from ..candidates.terms import has_long_cases, has_mixture, is_one_product
from ..certificates.certificate import SAME_LAW, ByTheorem, ProvedPart, Theorem
from ..certificates.citations import cited, identities_of
from ..certificates.proof import Proof
from ..display.report import Row
from ..errors import InputError, UndecidedError
from ..formulas.expression import calls
from .direct.argument import directly
from .findings import Doubt
from .finite.consistency import Consistency
from .finite.definition1 import Definition1
from .finite.enumeration import Enumeration
from .finite.lemma8 import Lemma8
from .prover import ProofAttempt, prove
from .prover.probes import second_opinion
from .terms import by_terms


def enumeration(candidate: Candidate, executor: Executor | None = None) -> Enumeration:
    """Choose the listing. Lemma 8 is for rules that read the block sizes and nothing else."""
    if isinstance(candidate, Rule):
        return Definition1(candidate) if candidate.reads_history else Lemma8(candidate, executor)
    if isinstance(candidate, Eppf):
        return Consistency(candidate, executor)
    raise InputError(f"{candidate!r} is neither a rule nor an EPPF.")


def first_look(candidate: Candidate) -> int:
    """Give the number of items to list before an argument is tried.

    Most wrong candidates fail early, and a symmetric formula's first states cost next to nothing.
    But with symbols in terms, cases or logarithms, they cost more than the proof.
    """
    is_sum = (
        isinstance(candidate, FormulaEppf)
        and candidate.parameters
        and not is_one_product(candidate)
    )
    if is_sum or has_long_cases(candidate):
        return 3
    return 8 if isinstance(candidate, Rule | FormulaEppf) and candidate.symmetric else 4


@runtime_checkable
class ProvesItself(Protocol):
    """A construction that is exchangeable for a reason of its own, such as its parts being so."""

    def prove(self) -> ProofAttempt | None: ...


def proof_without_listing(search: Enumeration) -> ProofAttempt | None:
    """Try a proof before any listing, for the kinds of candidate that are hard to list.

    One has logarithms of its parameters, whose identities are seldom recognised, but can be
    rewritten without them. One is a mixture with a symbolic number of terms. The last is known
    only through numerical enclosures, which can show no equality.
    """
    candidate = search.candidate
    if _has_logarithms_to_lose(candidate):
        proved = from_parts([structure_of(candidate).rewritten], SAME_LAW)
        if proved.proof:
            second_opinion(candidate, search.parameter_range.example(), 0, inf)
            return proved
    if has_mixture(candidate) and candidate.parameters and (attempt := directly(search)):
        return attempt
    if candidate.numerical and isinstance(candidate, ProvesItself):
        attempt = attempt_proof(search, None)
        return attempt if attempt.proof else None
    return None


def _has_logarithms_to_lose(candidate: Candidate) -> bool:
    """Say whether it has parameters, all in a stated range, and a log that rewriting removes."""
    if not candidate.parameters or candidate.free_parameters:
        return False
    return _has_logarithms(candidate) and not _has_logarithms(structure_of(candidate).rewritten)


def _has_logarithms(candidate: Candidate) -> bool:
    return any(calls(formula, "log") for formula in candidate.formulas.values())


def attempt_proof(search: Enumeration, n: int | None, may_split: bool = True) -> ProofAttempt:
    """Try the arguments in turn, for a candidate whose first few n have been listed."""
    candidate = search.candidate
    if not candidate.free_parameters:  # or else their range is itself a matter for the listing
        if isinstance(candidate, ProvesItself) and (attempt := candidate.prove()):
            return attempt
        if equivalent := structure_of(candidate).equivalent:
            return from_parts([equivalent], SAME_LAW, identities=identities_of(candidate))
    if may_split and (attempt := by_terms(search, partial(from_parts, may_split=False))):
        return attempt
    if has_long_cases(candidate):
        return directly(search) or prove(search, n)
    attempt = prove(search, n)
    is_settled = attempt.counterexample or attempt.holds_to >= (n or inf)
    return attempt if is_settled else directly(search) or attempt


def from_parts(
    parts: Iterable[Candidate],
    theorem: Theorem,
    premises: Callable[[], Iterable[Row]] = tuple,
    identities: Iterable[Theorem] = (),
    may_split: bool = True,
) -> ProofAttempt:
    """Prove each part, with no long search if there is no proof. The theorem then joins them.

    `premises` words what the caller has checked. It is called only if the proof is read.
    `identities` are the theorems by which the caller came to these parts.
    `may_split` is false for parts that are already the terms of a sum.
    """
    proved = []
    for part in parts:
        search = enumeration(part)
        proof = None
        with suppress(UndecidedError):
            if attempt := proof_without_listing(search):
                proof = attempt.proof
            elif not search.advance(first_look(part), inf):
                proof = attempt_proof(search, None, may_split).proof
        if proof is None:
            return ProofAttempt(doubt=Doubt("part"))
        proved.append((part, proof))
    known = *identities, *cited([theorem]), *(x for _, proof in proved for x in proof.known)

    return ProofAttempt(inf, Proof(partial(_by_theorem, theorem, premises, proved), known))


def _by_theorem(
    theorem: Theorem, premises: Callable[[], Iterable[Row]], proved: list[tuple[Candidate, Proof]]
) -> ByTheorem:
    """Write the certificate, when someone reads the proof. Unlike a closure, this pickles."""
    parts = [ProvedPart(candidate, proof.certificate) for candidate, proof in proved]
    return ByTheorem(theorem, list(premises()), parts)
