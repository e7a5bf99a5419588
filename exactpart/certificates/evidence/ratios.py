"""Why an EPPF in product form is a rule's law: its ratios, by the lemmas of Eppfs.v.

Let c + j be the state c after an item has joined block j, and c + new after it has opened one.
Suppose that p(1) = 1, and that at every c

    p(c + j) = p(c) · old(n, k, n_j)   and   p(c + new) = p(c) · new(n, k),

where old and new are rational functions. Then, by induction on n, p is the law of the rule with
the probabilities old and new. So p is exchangeable if that rule is, which linear_rules.py shows.

The ratios are found factor by factor: each factor F of p is defined at the child if it is at c,
and is multiplied by some N/D. Eppfs.v calls this statement `changes`. As in readings.py, a `Term`
is a formula as it was typed, and a `Reading` is N, D and the proof. Nothing is divided by F, so
the statement also holds where F is 0.

The prover finds such ratios too, in candidates/product_form.py. That reads more kinds of formula,
since it may leave conditions to a solver; this gives a step that Coq can check for each factor.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from ...arithmetic.values import ONE, numerator_and_denominator, parameters_of
from ...candidates.generic import N_J, J, K, N
from ...candidates.rules import FormulaRule
from ...formulas.writing import formula_of
from .known import Known, Split
from .linear_rules import reduction
from .places import Place, enter_state, learn_block
from .readings import Reader, cancelled, factor_of
from .steps import Lemma, Ratios, Reading, split
from .terms import NoEvidence, Term, term_of

# Each child of c is a state, and the seat that the item took is one of its blocks.
_JOINED_STATE, _JOINED_BLOCK = split(Lemma("joined", "State", "One"), 2)
_OPENED_STATE, _OPENED_BLOCK = split(Lemma("opened", "State"), 2)


def ratios(known: Known, place: Place, p: Term) -> Ratios:
    """Give the evidence for the EPPF p, in one case of its range."""
    start = place.with_state("(1)", Lemma("proj1", "first_state"), ONE, ONE)
    first = Reader(known, start).value(p)
    if not (is_one := known.show("==", first.above - first.below)):
        raise NoEvidence("its value at one item was not found to be 1")

    inside = known.copy()
    state = enter_state(inside, place)
    block = state.with_block("i", "One", N_J, J)
    learn_block(inside, block)
    joined = place.with_state("c + j", _JOINED_STATE, N + 1, K)
    opened = place.with_state("c + new", _OPENED_STATE, N + 1, K + 1)
    try:
        old, new = (_Change(inside, state, child, block).of(p) for child in (joined, opened))
    except Split as asked:  # a case may be taken of the parameters, but one rule serves all states
        if parameters_of(*(x.value for x in asked.cases)) <= place.values.keys():
            raise
        raise NoEvidence("its ratios p(c + j)/p(c) go by cases of the state") from None
    if not parameters_of(old.value, new.value) <= block.values.keys():
        raise NoEvidence("its ratios p(c + j)/p(c) were not found to be rational")

    rule = FormulaRule(formula_of(old.value), formula_of(new.value), normalised=True)
    joining, opening = chances = term_of(rule.old), term_of(rule.new)
    old_chance = Reader(inside, block).value(joining)
    new_chance = Reader(inside, state._replace(seat="new")).value(opening)
    evidence = known.carry_out(partial(reduction, place=place, rule=rule, assumed=False))
    return Ratios(first, is_one, chances, [old, old_chance, new, new_chance], evidence)


class _Change(NamedTuple):
    """Gives F(after)/F(before), for each factor F. `block` is the one that may be joined."""

    known: Known
    before: Place
    after: Place
    block: Place

    def of(self, term: Term) -> Reading:
        """Give the ratio in lowest terms."""
        places = self.before.sizes, self.before.seat, self.after.sizes, self.after.seat
        return cancelled(self._uncancelled(term), "changes_cancelled", "changes", term, *places)

    def _uncancelled(self, term: Term) -> Reading:
        before = Reader(self.known, self.before)
        after = Reader(self.known, self.after)
        match term.node, term.parts:
            case "Times" | "Over", _:
                (a, b, x), (c, d, y) = map(self.of, term.parts)
                if term.node == "Times":
                    return Reading(a * c, b * d, Lemma("changes_times", x, y))
                nonzero = self.known.require("!=", c)
                return Reading(a * d, b * c, Lemma("changes_over", x, y, nonzero))
            case "Product", (factor,):
                return self._over_blocks(factor)
            case "Factors", (_, count) if count.node != "literal":
                return self._of_factors(term, before, after)
            case "sum over" | "prod over", _:
                return self._over_index(term, before, after)
        try:
            return self._of_values(before.value(term), after.value(term))
        except NoEvidence:
            if term.reads and term.node in ("Plus", "Minus", "Branch"):
                raise NoEvidence("it is a sum or has cases, and is not one product") from None
            raise

    def _of_values(self, x: Reading, y: Reading) -> Reading:
        """A factor whose value can be read goes from x to y."""
        if x.value == 0 != y.value:
            raise NoEvidence("one of its factors comes back from 0")
        above, below = numerator_and_denominator(ONE if x.value == y.value else y.value / x.value)
        nonzero = self.known.require("!=", below)
        lemma = Lemma("changes_values", above, below, x.proof, y.proof, nonzero)
        return Reading(above, below, lemma)

    def _of_factors(self, term: Term, before: Reader, after: Reader) -> Reading:
        """x (x + h) ⋯ with m factors gains or loses some at one end.

        Either its first factor stays as it is, as in rf(a, n), or its last does, as in
        ff(a + n - 1, n). In the second case it is read from the last factor, in steps of -h.
        """
        h = term.number
        x, x_after = before.value(term.parts[0]), after.value(term.parts[0])
        m, m_after = before.count(term), after.count(term)
        counts = m.above, m_after.above
        proofs = x.proof, x_after.proof, m.proof, m_after.proof
        if x.value == x_after.value and (ratio := before.shift(term, h, x.above, x.below, *counts)):
            return ratio.by("changes_factors", *proofs, ratio.proof)
        last = x.above + (m.above - 1) * h * x.below  # over x.below
        last_stays = x.value + m.above * h == x_after.value + m_after.above * h
        if last_stays and (ratio := before.shift(term, -h, last, x.below, *counts)):
            signs = (self.known.require(">=", count) for count in counts)
            return ratio.by("changes_reversed", h, last, *proofs, ratio.proof, *signs)
        raise NoEvidence("one of its powers or factorials changes at both ends")

    def _over_index(self, term: Term, before: Reader, after: Reader) -> Reading:
        """A product whose last index goes up by 1 gains that factor, if nothing else changes."""
        first, last = before.ends(term)
        first_after, last_after = after.ends(term)
        gain = last_after.above - last.above
        reads_the_state = term.parts[0].reads - {term.name}
        if reads_the_state or first.above != first_after.above or gain not in (0, 1):
            raise NoEvidence("one of its products changes by more than a last factor")
        ends = factor_of(term), first.proof, last.proof, first_after.proof, last_after.proof
        if gain == 0:
            return Reading(ONE, ONE, Lemma("changes_no_factor", *ends))
        x = before.factor(term, last_after.above)
        is_not_empty = self.known.require(">=", last_after.above - first.above)
        return x.by("changes_one_factor", *ends, is_not_empty, x.proof)

    def _over_blocks(self, factor: Term) -> Reading:
        """A product over the blocks changes in the factor of the block joined, or gains one."""
        if factor.reads & {"n", "k"}:
            raise NoEvidence("a factor of its product over the blocks reads more than one block")
        if self.after.sizes == "c + j":
            grown = self.after.with_block("i", _JOINED_BLOCK, N_J + 1, J)
            x = self._replace(before=self.block, after=grown).of(factor)
            return x.by("changes_joined", "One", x.proof)
        new = self.after.with_block("new", _OPENED_BLOCK, ONE, K + 1)
        x = Reader(self.known, new).value(factor)
        return x.by("changes_opened", x.proof)
