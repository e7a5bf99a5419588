"""What a range of parameters says, as facts about polynomials, in a case for each side of `or`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...arithmetic.values import Symbolic, symbol
from ...formulas.expression import Expression, call
from ...formulas.writing import formula_of
from .known import Known
from .quotients import Place, Reader, part, tested
from .steps import Alternative, Case, Cases, Fact, Lemma
from .terms import Term, apply


def in_range(
    known: Known, place: Place, tests: list[tuple[Term, bool, Lemma]], then: Callable[[Known], Any]
) -> Any:
    """Learn what a range says, case by case, and then carry out a task in each case."""
    if not tests:
        return known.supposing(None, then)
    (test, truth, proof), *rest = tests
    if test.node == "Not":
        return in_range(known, place, [(test.parts[0], not truth, proof), *rest], then)
    if test.node == "And" and truth:
        parts = [(x, True, Lemma(f"proj{i} {{}}", proof)) for i, x in enumerate(test.parts, 1)]
        return in_range(known, place, [*parts, *rest], then)
    if test.node == "And":
        sides = [(x, Alternative(known.fresh("Case"), _denial(x))) for x in test.parts]
        return Cases(
            [
                Case(side, in_range(known, place, [(x, False, Lemma(side.name)), *rest], then))
                for x, side in sides
            ],
            proof,
        )

    def task(case: Known) -> Any:
        _learn(case, place, test, truth, proof)
        return in_range(case, place, rest, then)

    return known.supposing(None, task)


def _denial(test: Term) -> Expression | None:
    """Give the condition that a test fails. The sides of an `or` are tests that were denied."""
    if test.source:
        return call("not", test.source)
    return test.parts[0].source if test.node == "Not" else None


def _learn(known: Known, place: Place, test: Term, truth: bool, proof: Lemma) -> None:
    said = Lemma("compared {} {} {} {} {}", str(truth).lower(), test.detail, *test.parts, proof)
    gap = Reader(known, place).value(apply("Minus", *test.parts), part(said, 0))
    meaning = Lemma("proj2 {} _ _ {}", said, gap.proof)
    if test.detail != "WholeApart":
        return known.add(tested(test.detail, truth, gap, meaning))
    if not truth and gap.below == 1:
        known.not_whole += ((gap.above, meaning),)
    if not truth or not isinstance(x := gap.value, Symbolic):
        return None
    if x == symbol(name := x.atoms[0].name):
        known.wholes[name] = Fact("whole", x, Lemma("whole_as {} {} ltac:(from I)", x, meaning))
        facts, known.facts = known.facts, []
        for fact in facts:  # now they can be rounded
            known.add(fact)
        return None
    lemma = Lemma("whole_quotient {} (divisor_is_nonzero {})", meaning, gap.proof)
    witness = known.witness("m", lemma, formula_of(x))
    z = witness.variable
    known.wholes[z.atoms[0].name] = Fact("whole", z, part(witness, 0))
    return known.add(Fact("==", z * gap.below - gap.above, Lemma("proj2 {}", witness)))
