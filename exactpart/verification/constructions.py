"""Proofs for all n of candidates that are built from parts, from what is proved of the parts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import inf
from typing import Any

from ..arithmetic.conditions import both, negation, nonnegative, zero
from ..arithmetic.values import ONE, Value, total
from ..candidates.candidate import Candidate
from ..candidates.structure import Mixture, Structured
from ..display.report import Row, joined
from ..formulas.writing import formula_of, to_cell
from .findings import Doubt, Proof
from .prover import ProofAttempt

Prove = Callable[[Candidate], Proof | None]


def prove_from_parts(candidate: Candidate, prove: Prove) -> ProofAttempt | None:
    """Argue for a shuffle, a paintbox, or a mixture of what `prove` proves. Or give None."""
    from ..families.from_compositions import Shuffled
    from ..families.paintbox import Paintbox

    if candidate.free_parameters:  # their range is itself a matter for the enumeration
        return None
    if isinstance(candidate, Shuffled):  # Example 4, which speaks of no more than its n items
        is_law = _are_probabilities(candidate, candidate.masses)
        return ProofAttempt(candidate.largest_n or 0) if is_law else None
    if isinstance(candidate, Paintbox):
        proof = _of_paintbox(candidate)
    elif isinstance(candidate, Structured) and isinstance(parts := candidate.structure(), Mixture):
        proof = _of_mixture(candidate, parts, prove)
    else:
        return None
    return ProofAttempt(inf, proof) if proof else ProofAttempt(doubt=Doubt("part"))


def _are_probabilities(candidate: Candidate, values: Sequence[Value]) -> bool:
    holds = both(*map(nonnegative, values), zero(total(values) - 1))
    return candidate.region().excludes(negation(holds))


def _of_paintbox(paintbox: Any) -> Proof | None:
    if not _are_probabilities(paintbox, [*paintbox.masses, paintbox.dust]):
        return None
    steps = (
        Row("Dust", [to_cell(paintbox.dust), ", which like each atom is ≥ 0"]),
        Row("Colours", ["are independent and alike in law, so the sequence is exchangeable"]),
        Row(None, ["So is its partition, and each n is a margin of the next."]),
    )
    return Proof(formula_of(ONE), (), steps, "Example 3")


def _of_mixture(candidate: Candidate, mixture: Mixture, prove: Prove) -> Proof | None:
    if not _are_probabilities(candidate, [weight for weight, _ in mixture.components]):
        return None
    proofs = []
    for _, component in mixture.components:
        if (proof := prove(component)) is None:
            return None
        proofs.append(proof)
    if len(proofs) == 1:
        equal = Row("Equals", mixture.components[0][1].description())
        return Proof(proofs[0].total, proofs[0].identities, (equal, *proofs[0].steps), proofs[0].by)
    identities = tuple(x for proof in proofs for x in proof.identities)
    return Proof(formula_of(ONE), identities, tuple(_steps(mixture, proofs)), "its components")


def _steps(mixture: Mixture, proofs: list[Proof]) -> Iterator[Row]:
    weights = joined([to_cell(weight) for weight, _ in mixture.components], ", ")
    yield Row("Weights", [*weights, " are ≥ 0 and sum to 1"])
    yield Row(None, ["Definitions 1 and 6 are linear in p, so it is enough that each part holds."])
    for i, ((_, component), proof) in enumerate(zip(mixture.components, proofs), 1):
        yield Row(None, [])
        yield Row(f"Part {i}", component.description())
        yield from proof.steps
