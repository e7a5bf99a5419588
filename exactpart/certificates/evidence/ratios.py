"""Why an EPPF in product form is a rule's law: its ratios, by the rules of Eppfs.v."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from ...arithmetic.values import ONE, numerator_and_denominator, parameters_of
from ...candidates.eppfs import FormulaEppf
from ...candidates.generic import N_J, J, K, N
from ...candidates.rules import FormulaRule
from ...formulas.writing import formula_of
from .known import Known, Split
from .linear_rules import reduction
from .quotients import Place, Quotient, Reader, cancelled, factor_of, learn_block, learn_state
from .ranges import in_range
from .steps import Fact, Lemma, NoEvidence
from .terms import Term, term_of


class Ratios(NamedTuple):
    """p(1) = 1, and p(c + j)/p(c) is a rule, whose own evidence follows."""

    first: Quotient
    is_one: Fact
    rule: FormulaRule
    ratios: tuple[tuple[Quotient, Quotient], ...]  # p's change, and the rule's value: old, new
    evidence: Any


def eppf_evidence(known: Known, place: Place, eppf: FormulaEppf) -> Any:
    task = partial(_ratios, place=place, p=term_of(eppf.formula))
    return in_range(known, place, [(term_of(eppf.where), True, Lemma("Range"))], task)


def _ratios(known: Known, place: Place, p: Term) -> Ratios:
    first = Reader(known, place.with_state("[1%nat]", "(proj1 first_state)", ONE, ONE)).value(p)
    if not (is_one := known.show("==", first.above - first.below)):
        raise NoEvidence("its value at one item was not found to be 1")
    inside, state = known.copy(), place.with_state("c", "State", N, K)
    block = state.with_block("i", "One", N_J, J)
    learn_state(inside, state)
    learn_block(inside, block, "One")
    joined = place.with_state("(grow c i)", "(proj1 (joined State One))", N + 1, K)
    opened = place.with_state("(grow c (length c))", "(proj1 (opened State))", N + 1, K + 1)
    try:
        changes = [_Change(inside, state, child, block).of(p) for child in (joined, opened)]
    except Split as split:  # a case may be taken of the parameters, but one rule serves all states
        if parameters_of(*(x.value for x in split.cases)) <= place.values.keys():
            raise
        raise NoEvidence("its ratios p(c + j)/p(c) go by cases of the state") from None
    if not parameters_of(*(x.value for x in changes)) <= block.values.keys():
        raise NoEvidence("its ratios p(c + j)/p(c) were not found to be rational")
    rule = FormulaRule(*(formula_of(x.value) for x in changes), normalised=True)
    values = (
        Reader(inside, block).value(term_of(rule.old)),
        Reader(inside, state._replace(seat="(length c)")).value(term_of(rule.new)),
    )
    evidence = known.supposing(None, partial(reduction, place=place, rule=rule, assumed=False))
    return Ratios(first, is_one, rule, tuple(zip(changes, values)), evidence)


class _Change(NamedTuple):
    """Gives F(after)/F(before), for each factor F. `block` is the one that may be joined."""

    known: Known
    before: Place
    after: Place
    block: Place

    def of(self, term: Term) -> Quotient:
        places = (x for place in (self.before, self.after) for x in (place.sizes, place.seat))
        statement = Lemma("changes {} {} {} {} {}", term, *places)
        return cancelled(self._of(term), statement, "changes_cancelled")

    def _of(self, term: Term) -> Quotient:
        if term.node in ("Times", "Over"):
            (a, b, x), (c, d, y) = map(self.of, term.parts)
            if term.node == "Times":
                return Quotient(a * c, b * d, Lemma("changes_times {} {}", x, y))
            nonzero = self.known.require("!=", c)
            return Quotient(a * d, b * c, Lemma("changes_over {} {} {}", x, y, nonzero))
        if term.node == "Product":
            return self._of_product(*term.parts)
        readers = Reader(self.known, self.before), Reader(self.known, self.after)
        if term.node == "Indexed":
            return self._of_indexed(term, *readers)
        if term.node == "Factors" and term.parts[1].node != "literal":
            return self._of_factors(term, *readers)
        try:
            return self._of_values(*(reader.value(term) for reader in readers))
        except NoEvidence:
            if term.reads and term.node in ("Plus", "Minus", "Branch"):
                raise NoEvidence("it is a sum or has cases, and is not one product") from None
            raise

    def _of_values(self, x: Quotient, y: Quotient) -> Quotient:
        if x.value == 0 != y.value:
            raise NoEvidence("one of its factors comes back from 0")
        above, below = numerator_and_denominator(ONE if x.value == y.value else y.value / x.value)
        template = "changes_values {} {} {} {} {} ltac:(from I)"
        nonzero = self.known.require("!=", below)
        return Quotient(above, below, Lemma(template, above, below, x.proof, y.proof, nonzero))

    def _of_factors(self, term: Term, before: Reader, after: Reader) -> Quotient:
        """Either the first factor stays as it is, or the last does, as in ff(a + n - 1, n)."""
        x, y = before.value(term.parts[0]), after.value(term.parts[0])
        m, m_after, h = before.count(term), after.count(term), term.detail
        counts, proofs = (m.above, m_after.above), [q.proof for q in (x, y, m, m_after)]
        last = x.above + (m.above - 1) * h * x.below
        if x.value == y.value and (ratio := before.shift(term, h, x.above, x.below, *counts)):
            return ratio._replace(
                proof=Lemma("changes_factors {} {} {} {} {}", *proofs, ratio.proof)
            )
        if x.value + m.above * h == y.value + m_after.above * h and (
            ratio := before.shift(term, -h, last, x.below, *counts)
        ):
            signs = (self.known.require(">=", count) for count in counts)
            template = "changes_reversed {} {} {} {} {} {} {} {} {} ltac:(from I)"
            return ratio._replace(proof=Lemma(template, h, last, *proofs, ratio.proof, *signs))
        raise NoEvidence("one of its powers or factorials changes at both ends")

    def _of_indexed(self, term: Term, before: Reader, after: Reader) -> Quotient:
        """A product whose last index goes up by 1 gains that factor."""
        (first, last), (same, further) = before.ends(term), after.ends(term)
        gain = further.above - last.above
        if (
            term.parts[0].reads - {term.detail[1]}
            or first.above != same.above
            or gain not in (0, 1)
        ):
            raise NoEvidence("one of its products changes by more than a last factor")
        ends = factor_of(term), first.proof, last.proof, same.proof, further.proof
        start = "{} {} {} {} {} (fun _ => conj eq_refl (fun same => same)) ltac:(from I)"
        if gain == 0:
            return Quotient(ONE, ONE, Lemma("changes_no_factor " + start, *ends))
        x, counts = (
            before.factor(term, further.above),
            self.known.require(">=", further.above - first.above),
        )
        return x._replace(
            proof=Lemma(f"changes_one_factor {start} ltac:(from {{}}) {{}}", *ends, counts, x.proof)
        )

    def _of_product(self, factor: Term) -> Quotient:
        if factor.reads & {"n", "k"}:
            raise NoEvidence("a factor of its product over the blocks reads more than one block")
        if self.after.values["k"].above == K:
            grown = self.after.with_block("i", "(proj2 (joined State One))", N_J + 1, J)
            x = self._replace(before=self.block, after=grown).of(factor)
            return x._replace(proof=Lemma("changes_joined One {} ltac:(repeat split)", x.proof))
        new = self.after.with_block("(length c)", "(proj2 (opened State))", ONE, K + 1)
        x = Reader(self.known, new).value(factor)
        return x._replace(proof=Lemma("changes_opened {} ltac:(repeat split)", x.proof))
