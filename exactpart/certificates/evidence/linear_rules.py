"""Why a rule is exchangeable: wherever it gets to, its weights are in proportion to linear ones.

In those, a block of size n_j weighs A (s n_j + t) and a new one B, where A and B are polynomials
in n and k. Their total is W = A (s n + t k) + B. Gibbs.v and Rules.v state what is to be shown.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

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
from .polynomials import coefficients, degree, factors_of
from .quotients import Place, Quotient, Reader, learn_block, learn_state, part
from .ranges import in_range
from .steps import Claim, Fact, Lemma, NoEvidence
from .terms import Term, identifier, indicator, term_of

J_I = symbol("j_{i}")  # the position of the second block


class LinearWeights(NamedTuple):
    A: Value
    s: Value
    t: Value
    B: Value

    def old(self, size: Value) -> Value:
        return self.A * (self.s * size + self.t)

    @property
    def total(self) -> Value:
        return self.A * (self.s * N + self.t * K) + self.B


class Proportion(NamedTuple):
    """Two blocks and a new one weigh `factor` times the linear weights."""

    factor: Value
    weights: tuple[Quotient, ...]
    equations: tuple[Fact, ...]  # first, that the factor is defined
    sums_to_1: Fact | None
    signs: tuple[Fact, ...]  # of the old weight, the new one and the total; none if assumed


class Reduction(NamedTuple):
    """The evidence for one part of the range. Each piece of it may be split into `Cases`."""

    linear: LinearWeights
    balance: Fact
    zeros: tuple[tuple[Fact, Value, Any], ...]  # if this weight is 0, so is that product
    proportion: Any


def symbols(names: tuple[str, ...]) -> Place:
    """Give the place at which a range is read, with each parameter as a symbol."""
    values = {x: Quotient(symbol(x), ONE, Lemma(f"by_name Is_{identifier(x)}")) for x in names}
    return Place("[]", "0", values)


def numbers(point: Mapping[str, Value]) -> Place:
    values = {
        name: Quotient(ONE * x.p, ONE * x.q, Lemma(f"by_literal ({x.p}) {x.q}"))
        for name, x in point.items()
    }
    return Place("[]", "0", values)


def rule_evidence(known: Known, place: Place, rule: FormulaRule, assumed: bool) -> Any:
    """Give a `Reduction` for each case of the range. The signs may be `assumed` to be right."""
    task = partial(reduction, place=place, rule=rule, assumed=assumed)
    return in_range(known, place, [(term_of(rule.where), True, Lemma("Range"))], task)


def reduction(known: Known, place: Place, rule: FormulaRule, assumed: bool) -> Any:
    terms = term_of(rule.old), term_of(rule.new)
    for constant in (x for term in terms for x in _constants(term)):
        with suppress(NoEvidence):  # roots and floors get their names now, for A and B to use
            Reader(known, place).value(constant)
    names = {*place.values, *known.witnesses}
    argument = _Argument(known, place, terms, rule.normalised, assumed)
    for linear in dict.fromkeys(argument.guesses()):
        in_A_and_B = parameters_of(linear.A, linear.B) - {"n", "k"}
        if in_A_and_B | parameters_of(linear.s, linear.t) <= names:
            with suppress(NoEvidence):
                return argument.reduce_to(linear)
    for test in (x for term in terms for x in _switches(term)):
        Reader(known, place).value(test)  # asks for cases, each with a pair of its own
    raise argument.obstacle or NoEvidence(
        "its weights were not found to follow one pair of polynomials that is linear in n_j"
    )


def _constants(term: Term) -> Iterator[Term]:
    if term.reads:
        yield from (x for inside in term.parts for x in _constants(inside))
    elif term.parts:
        yield term


def _switches(term: Term) -> Iterator[Term]:
    """List the comparisons that read only the parameters, each as a formula that is 1 or 0."""
    if term.node == "Branch" and not any(x.reads for x in term.parts[:2]):
        yield indicator(term.detail, *term.parts[:2])
    yield from (x for inside in term.parts for x in _switches(inside))


class _Argument:
    def __init__(
        self, known: Known, place: Place, terms: tuple[Term, Term], normalised: bool, assumed: bool
    ) -> None:
        self.normalised, self.assumed, self.known = normalised, assumed, known.copy()
        self.obstacle: NoEvidence | None = None  # other than that a guess was wrong
        state = place.with_state("c", "State", N, K)
        one, other = state.with_block("i", "One", N_J, J), state.with_block("u", "Other", N_I, J_I)
        self.seats = (
            (terms[0], one),
            (terms[0], other),
            (terms[1], state._replace(seat="(length c)")),
        )
        learn_state(self.known, state)
        self.alone = {
            N_J: learn_block(self.known, one, "One"),
            N_I: learn_block(self.known, other, "Other"),
        }

    def _weights(self, known: Known, assumed: bool) -> tuple[Quotient, ...]:
        given = Lemma("Defined eq_refl")
        return tuple(
            Reader(known, place).value(term, part(given, i, last=i == 2) if assumed else None)
            for i, (term, place) in enumerate(self.seats)
        )

    def guesses(self) -> Iterator[LinearWeights]:
        """List the linear weights that some branch of the formulas suggests."""
        branches: list[tuple[Value, Value]] = []

        def note(known: Known) -> None:
            try:
                old, _, new = self._weights(known, assumed=True)
            except NoEvidence as error:
                self.obstacle = error
                return
            branches.append((old.value, new.value))
            with suppress(Undefined, ZeroDivisionError):
                x, y = (known.reduced(w.above)[0] / known.reduced(w.below)[0] for w in (old, new))
                branches.append((x, y))

        self.known.supposing(None, note)
        found = [x for old, new in branches for x in _linear(old, new)]
        yield from found
        yield from (LinearWeights(ONE, ZERO, ONE, ZERO), LinearWeights(ZERO, ZERO, ONE, ONE))
        for A, s, t, B in found:  # Pitman and Yor's weights, with the same odds for the second item
            first, opening = (at(x, {"n": ONE, "k": ONE}) for x in (A, B))
            yield LinearWeights(first, s, t, opening - first * t * (K - 1))
            yield LinearWeights(A, s, t, B * (2 - K))  # the same at k = 1, and no third block

    def reduce_to(self, linear: LinearWeights) -> Any:
        known = self.known.copy()
        known.deduce = partial(self._invariants, linear=linear, m=symbol(known.fresh("n")))
        known.deduce(known)
        A, B, W = linear.A, linear.B, linear.total
        joined, opened = {"n": N + 1}, {"n": N + 1, "k": K + 1}
        routes = A * at(B, joined), B * at(A, opened)
        balance = known.require("==", routes[0] * at(W, opened) - routes[1] * at(W, joined))
        zeros = tuple(
            (shut, route, known.supposing(shut, partial(Known.require, kind="==", p=route)))
            for shut, route in ((Fact("==", A), routes[1]), (Fact("==", B), routes[0]))
        )
        proportion = known.supposing(None, partial(self._proportion, linear=linear))
        return Reduction(linear, balance, zeros, proportion)

    def _invariants(self, known: Known, linear: LinearWeights, m: Value) -> None:
        """The number of blocks stops at a whole root of B; if A is 0 for singletons, none grows."""

        def for_all_n(weight: Value) -> Claim:
            return Claim(
                Lemma("forall {} : R, {} = 0", m, weight), known.require("==", weight), [m]
            )

        opening = known.reduced(at(linear.B, {"n": m, "k": J}))[0]
        lines = (c for f, _ in factors_of(opening)[1] if len(c := coefficients(f, "j")) == 2)
        named = (symbol(x) for x in known.wholes if x not in SIZES)
        for root in (ONE, *(-b / a for b, a in lines if not parameters_of(a)), *named):
            weight = at(linear.B, {"n": m, "k": root})
            if ("root of B", root) in known.memory or known.reduced(weight)[0] != 0:
                continue
            trial = known.copy()
            trial.deduce = lambda case: None
            if (whole := known.whole(root)) and (positive := trial.show(">=", root - 1, 1)):
                known.memory["root of B", root] = True
                lemma = Lemma(
                    "proj1 Invariant {} {} ltac:(from {}) ltac:(intros m; from ({} m))",
                    root,
                    whole,
                    positive,
                    for_all_n(weight),
                )
                words = prose("a new block has the weight 0 at $k = ${}", formula_of(root))
                known.add(Fact(">=", root - K, lemma, words))
        weight = at(linear.old(ONE), {"n": m, "k": m})
        if known.reduced(weight)[0] == 0 != known.reduced(N - K)[0]:
            lemma = Lemma("proj2 Invariant ltac:(intros m; from ({} m))", for_all_n(weight))
            known.add(Fact("==", N - K, lemma, ["a singleton among singletons has the weight 0"]))
        if known.reduced(K - 1)[0] == 0:
            for size, alone in self.alone.items():
                lemma = Lemma("{} ltac:(from {})", alone, known.require("==", K - 1))
                known.add(Fact("==", size - N, lemma, ["there is one block"]))

    def _proportion(self, known: Known, linear: LinearWeights) -> Proportion:
        weights = self._weights(known, self.assumed)
        targets = linear.old(N_J), linear.old(N_I), linear.B
        failure = NoEvidence("every weight is 0")
        factors = [w.value / x for w, x in zip(weights[::2], targets[::2]) if x != 0]
        for factor in dict.fromkeys(factors):
            try:
                return self._times(known, linear, factor, weights, targets)
            except NoEvidence as error:
                failure = error
        raise failure

    def _times(
        self,
        known: Known,
        linear: LinearWeights,
        factor: Value,
        weights: tuple[Quotient, ...],
        targets: tuple[Value, ...],
    ) -> Proportion:
        p, q = numerator_and_denominator(factor)
        equations = [
            known.require("==", w.above * q - p * x * w.below) for w, x in zip(weights, targets)
        ]
        one = known.require("==", p * linear.total - q) if self.normalised else None
        claims = zip((">=", ">=", ">"), (targets[0], linear.B, linear.total))
        nonzero, signs, known = known.require("!=", q), list[Fact](), known.copy()
        for kind, x in () if self.assumed else claims:
            if not (sign := known.show(kind, p * q * x)):
                if parameters_of(x):
                    self.obstacle = self.obstacle or unshown(kind, p * q * x)
                raise unshown(kind, p * q * x)
            signs.append(sign)
            known.facts += [sign] * (degree(sign.value) > 2)  # too long to be found again
        return Proportion(factor, weights, (nonzero, *equations), one, tuple(signs))


def _linear(old: Value, new: Value) -> Iterator[LinearWeights]:
    """Clear the denominators, and then cancel what the two weights share."""
    if old == 0 or new == 0:
        return
    scale = numerator_and_denominator(old)[1]
    scale *= numerator_and_denominator(new * scale)[1]
    for a, b in ((old * scale, new * scale), numerator_and_denominator(old / new)):
        sized = [f for f, _ in factors_of(a)[1] if "n_j" in f.parameters]
        t, s, *higher = [*coefficients(sized[0] if sized else ONE, "n_j"), ZERO]
        if not any(higher):
            if not parameters_of(s) and s != 0:
                s, t = ONE, t / s
            yield LinearWeights(a / (s * N_J + t), s, t, b)
