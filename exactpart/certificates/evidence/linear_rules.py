"""Why a rule is exchangeable: wherever it gets to, its weights are in proportion to linear ones.

At a state of n items in k blocks, `LinearWeights` give a block of size x the weight A (s x + t)
and a new one B, where A and B are polynomials in n and k. Their total is W = A (s n + t k) + B.
Such weights do not depend on the order of the blocks, and joining two different blocks has one
chance in either order. So by Lemma 8 (`by_lemma_8` in Rules.v) a rule is exchangeable if, at each
state that it reaches,

    balance      joining and opening have one chance in either order, that is,
                 A(n, k) B(n + 1, k) W(n + 1, k + 1) = B(n, k) A(n + 1, k + 1) W(n + 1, k);
    zeros        if A is 0 then so is B(n, k) A(n + 1, k + 1), and if B is 0 then so is
                 A(n, k) B(n + 1, k), so that both orders have the chance 0;
    proportion   its weights are one factor times the linear ones, are at least 0, and have a
                 positive total, which is 1 if the rule claims so.

The linear weights are guessed from the formulas, and each guess is put to these three tests. So a
wrong guess costs only time. Of a reachable state, the tests know the bounds that hold at every
state, and the invariants that `_learn_invariants` finds.

A `Reader` gives a formula's value at a `Place` as a quotient of polynomials. `Known` shows the
sign of a polynomial, and raises `NoEvidence` where it cannot.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from ...arithmetic.substitution import at
from ...arithmetic.values import (
    ONE,
    ZERO,
    Undefined,
    Value,
    numerator_and_denominator,
    parameters_of,
    symbol,
)
from ...candidates.generic import N_I, N_J, J, K, N
from ...candidates.rules import FormulaRule
from ...display.sentences import prose
from ...formulas.writing import formula_of
from .known import SIZES, Known, unshown
from .places import Place, enter_state, learn_block
from .polynomials import coefficients, degree, factors_of
from .readings import Reader
from .steps import (
    J_I,
    JOINED,
    OPENED,
    Cases,
    Claim,
    CommonFactor,
    Fact,
    Lemma,
    LinearWeights,
    Phrase,
    Reading,
    Reduction,
    Step,
    split,
)
from .terms import NoEvidence, Term, indicator, term_of


def reduction(known: Known, place: Place, rule: FormulaRule, assumed: bool) -> Reduction:
    """Give the evidence for a rule in one case of its range.

    If the weights are `assumed` to be valid wherever the rule gets to, their signs are not shown.
    """
    terms = term_of(rule.old), term_of(rule.new)
    for constant in _constants(terms):
        with suppress(NoEvidence):  # roots and floors get their names now, for A and B to use
            Reader(known, place).value(constant)
    constants = {*place.values, *known.auxiliaries}
    search = _Search(known.copy(), place, terms, rule.normalised, assumed)
    for linear in dict.fromkeys(search.guesses()):
        A, s, t, B = linear
        if (parameters_of(A, B) - {"n", "k"}) | parameters_of(s, t) <= constants:
            with suppress(NoEvidence):
                return search.reduce_to(linear)
    for test in _switches(terms):
        Reader(known, place).value(test)  # asks for cases, each with linear weights of its own
    raise search.obstacle or NoEvidence(
        "its weights were not found to follow one pair of polynomials that is linear in n_j"
    )


def _constants(terms: Sequence[Term]) -> Iterator[Term]:
    """List the largest parts that read only the parameters, but for single names and numbers."""
    for term in terms:
        if term.reads:
            yield from _constants(term.parts)
        elif term.parts:
            yield term


def _switches(terms: Sequence[Term]) -> Iterator[Term]:
    """List the comparisons that read only the parameters, each as a formula that is 1 or 0."""
    for term in terms:
        if term.node == "Branch" and not (test := indicator(term.name, *term.parts[:2])).reads:
            yield test
        yield from _switches(term.parts)


class _Search:
    """Guesses and tests linear weights, at any state and any two of its blocks, "i" and "u"."""

    def __init__(
        self, known: Known, place: Place, terms: Sequence[Term], normalised: bool, assumed: bool
    ) -> None:
        self.known = known
        self.normalised = normalised
        self.assumed = assumed
        self.obstacle: NoEvidence | None = None  # other than that a guess was wrong
        old, new = terms
        state = enter_state(known, place)
        one = state.with_block("i", "One", N_J, J)
        other = state.with_block("u", "Other", N_I, J_I)
        self.seats = (old, one), (old, other), (new, state._replace(seat="new"))
        self.if_alone = {N_J: learn_block(known, one), N_I: learn_block(known, other)}

    def _weights(self, known: Known, are_defined: bool) -> list[Reading]:
        """Read the weights of the two blocks and of a new one."""
        return [
            Reader(known, place).value(term, defined if are_defined else None)
            for (term, place), defined in zip(self.seats, split(Lemma("Defined"), 3))
        ]

    def guesses(self) -> Iterator[LinearWeights]:
        """List the linear weights that some branch of the formulas suggests."""
        found: list[LinearWeights] = []

        def guess_in(case: Known) -> Step:
            try:
                old, _, new = self._weights(case, are_defined=True)
            except NoEvidence as error:
                self.obstacle = error
            else:
                found.extend(_linear(old.value, new.value))
                with suppress(Undefined, ZeroDivisionError):  # and with the case's equations put in
                    x, y = (case.reduced(w.above) / case.reduced(w.below) for w in (old, new))
                    found.extend(_linear(x, y))
            return Cases([])  # nothing is proved: the cases serve only to visit each branch

        self.known.carry_out(guess_in)
        yield from found
        yield LinearWeights(ONE, ZERO, ONE, ZERO)  # all in one block
        yield LinearWeights(ZERO, ZERO, ONE, ONE)  # each in a block of its own
        for A, s, t, B in found:  # Pitman and Yor's weights, with the same odds for the second item
            first, opening = (at(x, {"n": ONE, "k": ONE}) for x in (A, B))
            yield LinearWeights(first, s, t, opening - first * t * (K - 1))
            yield LinearWeights(A, s, t, B * (2 - K))  # the same at k = 1, and no third block

    def reduce_to(self, linear: LinearWeights) -> Reduction:
        """Put a guess to the three tests."""
        known = self.known.copy()
        known.deduce = partial(self._learn_invariants, linear=linear, m=symbol(known.fresh("n")))
        known.deduce(known)
        A, B, W = linear.A, linear.B, linear.total
        join_first = A * at(B, JOINED)
        open_first = B * at(A, OPENED)
        balance = known.require("==", join_first * at(W, OPENED) - open_first * at(W, JOINED))
        zeros = []
        for weight, other_order in (A, open_first), (B, join_first):
            zero = Fact("==", weight, "Shut")  # the hypothesis that this move is shut off
            task = partial(Known.require, kind="==", p=other_order)
            zeros.append((zero, known.carry_out(task, zero)))
        proportion = known.carry_out(partial(self._proportion, linear=linear))
        return Reduction(linear, balance, zeros, proportion)

    def _learn_invariants(self, known: Known, linear: LinearWeights, m: Value) -> None:
        """Learn what holds at the states that the linear weights reach (`invariant` in Gibbs.v).

        If B(m, r) = 0 for all m, at a whole r >= 1, then no block opens at k = r, so k <= r. If a
        singleton among singletons has the weight 0, then no block ever grows, so n = k. And if
        k = 1, then each block has the size n. This is tried again in each new case.
        """

        def vanishes(weight: Value) -> Claim:
            return Claim(Phrase("vanishes", m, weight), known.require("==", weight), [m])

        # The roots that are tried: 1, those of B's linear factors in k, and each whole parameter.
        opening = known.reduced(at(linear.B, {"n": m, "k": J}))
        lines = (c for f, _ in factors_of(opening) if len(c := coefficients(f, "j")) == 2)
        wholes = (symbol(x) for x in known.wholes if x not in SIZES)
        for root in (ONE, *(-b / a for b, a in lines if not parameters_of(a)), *wholes):
            weight = at(linear.B, {"n": m, "k": root})
            if root in known.most_blocks or known.reduced(weight) != 0:
                continue
            trial = known.copy()
            trial.deduce = None  # or each of its cases would come back here
            if (whole := known.whole(root)) and (positive := trial.show(">=", root - 1, effort=1)):
                known.most_blocks += (root,)
                lemma = Lemma("blocks_stop", root, whole, positive, vanishes(weight))
                words = prose("a new block has the weight 0 at $k = ${}", formula_of(root))
                known.learn(">=", root - K, lemma, words)

        weight = at(linear.old(ONE), {"n": m, "k": m})
        if known.reduced(weight) == 0 != known.reduced(N - K):
            lemma = Lemma("singletons_stay", vanishes(weight))
            known.learn("==", N - K, lemma, ["a singleton among singletons has the weight 0"])

        if known.reduced(K - 1) == 0:
            for size, if_alone in self.if_alone.items():
                lemma = Lemma("only_block", if_alone, known.require("==", K - 1))
                known.learn("==", size - N, lemma, ["there is one block"])

    def _proportion(self, known: Known, linear: LinearWeights) -> CommonFactor:
        """Try the ratio of the two old weights as the factor, and then that of the two new ones."""
        weights = self._weights(known, self.assumed)
        pairs = (weights[0], linear.old(N_J)), (weights[2], linear.B)
        failure = NoEvidence("every weight is 0")
        for factor in dict.fromkeys(w.value / x for w, x in pairs if x != 0):
            try:
                return self._with_factor(known, linear, factor, weights)
            except NoEvidence as error:
                failure = error
        raise failure

    def _with_factor(
        self, known: Known, linear: LinearWeights, factor: Value, weights: Sequence[Reading]
    ) -> CommonFactor:
        """Show that each weight is factor = p/q times its linear one, which has the sign of p q."""
        p, q = numerator_and_denominator(factor)
        old, new, W = linear.old(N_J), linear.B, linear.total
        equations = [
            known.require("==", w.above * q - p * x * w.below)
            for w, x in zip(weights, (old, linear.old(N_I), new))
        ]
        sums_to_1 = known.require("==", p * W - q) if self.normalised else None
        is_defined = known.require("!=", q)
        signs = []
        if not self.assumed:
            known = known.copy()
            for kind, x in (">=", old), (">=", new), (">", W):
                if not (sign := known.show(kind, p * q * x)):
                    failure = unshown(kind, p * q * x)
                    if parameters_of(x):
                        self.obstacle = self.obstacle or failure
                    raise failure
                signs.append(sign)
                if degree(sign.value) > 2:  # too long to be found again, on the way to W > 0
                    known.facts.append(sign)
        return CommonFactor(factor, weights, is_defined, equations, sums_to_1, signs)


def _linear(old: Value, new: Value) -> Iterator[LinearWeights]:
    """Write two weights as linear ones: with no denominators, and then with no common factor."""
    if old == 0 or new == 0:
        return
    scale = numerator_and_denominator(old)[1]
    scale *= numerator_and_denominator(new * scale)[1]
    for a, b in ((old * scale, new * scale), numerator_and_denominator(old / new)):
        sized = next((f for f, _ in factors_of(a) if "n_j" in f.parameters), ONE)
        t, s, *higher = [*coefficients(sized, "n_j"), ZERO]
        if not any(higher):
            if not parameters_of(s) and s != 0:
                s, t = ONE, t / s
            yield LinearWeights(a / (s * N_J + t), s, t, b)
