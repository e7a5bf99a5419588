"""Why an EPPF in product form is a rule's law: its ratios, by the lemmas of Eppfs.v.

Let c + j be the state c after an item has joined block j, and c + new after it has opened one.
Suppose that p(1) = 1, and that at every c

    p(c + j) = p(c) · old(n, k, n_j)   and   p(c + new) = p(c) · new(n, k),

where old and new are rational functions, perhaps by cases. Then, by induction on n, p is the law
of the rule with the probabilities old and new. So p is exchangeable if that rule is, which
linear_rules.py shows. If p(1) is some other number, p is that multiple of the law (mixtures.py).

The ratios are found factor by factor: each factor F of p is defined at the child if it is at c,
and is multiplied by some N/D. Eppfs.v calls this statement `changes`. As in readings.py, a `Term`
is a formula as it was typed, and a `Reading` is N, D and the proof. Nothing is divided by F, so
the statement also holds where F is 0.

A factor with cases may be in one of them at c, and in another at the child. The argument then goes
by cases of the state, and so does the rule: if(k <= 2, x, 0) opens a block with one chance at
k = 1, and with the chance 0 at k = 2.

The prover finds such ratios too, in candidates/product_form.py. That reads more kinds of formula,
since it may leave conditions to a solver; this gives a step that Coq can check for each factor.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from ...arithmetic.conditions import relation
from ...arithmetic.values import ONE, ZERO, numerator_and_denominator
from ...candidates.generic import N_J, J, K, N
from ...candidates.rules import FormulaRule
from ...formulas.expression import Expression, call, free_names
from ...formulas.writing import formula_of, formula_of_condition
from .known import Known
from .linear_rules import reduction
from .places import Place, enter_state, learn_block
from .readings import Reader, cancelled, factor_of
from .steps import Cases, Claim, Lemma, Phrase, Ratios, Reading, Step, split
from .terms import NoEvidence, Term, term_of

# Each child of c is a state, and the seat that the item took is one of its blocks.
_JOINED_STATE, _JOINED_BLOCK = split(Lemma("joined", "State", "One"), 2)
_OPENED_STATE, _OPENED_BLOCK = split(Lemma("opened", "State"), 2)


def at_one_item(known: Known, place: Place, p: Term) -> Reading:
    """Read p(1)."""
    return Reader(known, place.with_state("(1)", "first_state", ONE, ONE)).value(p)


def ratios(known: Known, place: Place, p: Term, start: Lemma) -> Ratios:
    """Show that p's ratios are an exchangeable rule. `start` says what follows, given p(1)."""
    inside = known.copy()
    state = enter_state(inside, place)
    block = state.with_block("i", "One", N_J, J)
    learn_block(inside, block)

    def chance_of(child: Place, seat: Place) -> tuple[Expression, Claim]:
        """Find the ratio in each case, make one formula of those, and show it right in each."""

        def ratio(case: Known) -> Reading:
            return _Change(case, state, child, block).of(p)

        def is_the_chance(case: Known) -> Lemma:
            x, y = ratio(case), Reader(case, seat).value(chance)
            if x.value != y.value:
                raise NoEvidence("its ratios p(c + j)/p(c) were not found to follow one rule")
            return Lemma("ratio_by", x.proof, y.proof)

        formula = _by_cases(inside.carry_out(ratio))
        if not free_names(formula) <= seat.values.keys():
            raise NoEvidence(
                "it was not found to be a product with rational ratios, or a mixture of such"
            )
        chance = term_of(formula)
        statement = Phrase("has_ratio", p, "c", seat.seat, chance)
        return formula, Claim(statement, inside.carry_out(is_the_chance))

    joined = place.with_state("c + j", _JOINED_STATE, N + 1, K)
    opened = place.with_state("c + new", _OPENED_STATE, N + 1, K + 1)
    old, is_old = chance_of(joined, block)
    new, is_new = chance_of(opened, state._replace(seat="new"))
    rule = FormulaRule(old, new, normalised=True)
    evidence = known.carry_out(partial(reduction, place=place, rule=rule, assumed=False))
    return Ratios(start, [term_of(old), term_of(new)], Lemma("conj", is_old, is_new), evidence)


def _by_cases(found: Step) -> Expression:
    """Write the ratios of all the cases as one formula. A case that cannot occur gets 0."""
    match found:
        case Cases([(supposed, yes), (_, no)]):
            test = formula_of_condition(relation(*supposed.says))
            return call("if", test, _by_cases(yes), _by_cases(no))
    return formula_of(found.value if isinstance(found, Reading) else ZERO)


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
            case "Branch", _:
                return self._between(term, term)
            case "Product", (factor,):
                return self._over_blocks(factor)
            case "Factors", (_, count) if count.node != "literal" and not before.is_gamma(term):
                return self._of_factors(term, before, after)
            case "sum over" | "prod over", _:
                return self._over_index(term, before, after)
        return self._of_values(before.value(term), after.value(term))

    def _between(self, f: Term, g: Term) -> Reading:
        """Give g(after)/f(before), for two cases of one factor.

        If they are not written alike, that is g(before)/f(before) times the ratio of g. The first
        can often be read just because the case is about to end, as where k = 1 or n_j = 1.
        """
        before = Reader(self.known, self.before)
        if f.node == "Branch":
            side, is_taken = before.side(f)
            return self._between(side, g).by("from_side", is_taken)
        if g.node == "Branch":
            side, is_taken = Reader(self.known, self.after).side(g)
            return self._between(f, side).by("to_side", is_taken)
        if g.is_zero:
            return Reading(ZERO, ONE, Lemma("to_zero", f))
        if f.key == g.key:
            return self.of(f)
        a, b, y = self._of_values(before.value(f), before.value(g))
        c, d, z = self.of(g)
        return Reading(a * c, b * d, Lemma("and_changes", y, z))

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
            return ratio.by("changes_factors", *proofs)
        last = x.above + (m.above - 1) * h * x.below  # over x.below
        last_stays = x.value + m.above * h == x_after.value + m_after.above * h
        if last_stays and (ratio := before.shift(term, -h, last, x.below, *counts)):
            signs = (self.known.require(">=", count) for count in counts)
            return ratio.by("changes_reversed", h, last, *proofs, *signs)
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
        return x.by("changes_one_factor", *ends, is_not_empty)

    def _over_blocks(self, factor: Term) -> Reading:
        """A product over the blocks changes in the factor of the block joined, or gains one."""
        if factor.reads & {"n", "k"}:
            raise NoEvidence("a factor of its product over the blocks reads more than one block")
        if self.after.sizes == "c + j":
            grown = self.after.with_block("i", _JOINED_BLOCK, N_J + 1, J)
            return (
                self._replace(before=self.block, after=grown).of(factor).by("changes_joined", "One")
            )
        new = self.after.with_block("new", _OPENED_BLOCK, ONE, K + 1)
        return Reader(self.known, new).value(factor).by("changes_opened")
