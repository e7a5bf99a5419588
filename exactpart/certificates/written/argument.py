"""The proof in full of one rule, or of one EPPF in product form.

`ByLemma8` holds what the prover checked, and `Evidence` the steps that show why it is true
(../evidence/steps.py). The rows follow those steps:

    Ratios     an EPPF is the law of the rule p(c + j)/p(c)
    Symmetry   the formulas do not read the order of the blocks
    Weights    at each reachable state the weights are a factor λ times linear ones, of total W
    Balance    two moves have one chance in either order
    Zeros      also where one of them has the weight 0
    Signs      the weights are at least 0, and W > 0
    Range      there are parameters at which all this holds

If the range falls into cases, what differs between them is written for each. If no evidence was
found, the rows say what was checked, and that a solver decided it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count

from ...arithmetic.substitution import Point, at
from ...arithmetic.values import Value, is_polynomial
from ...candidates.generic import N_I, N_J, K, N
from ...display.report import Row, labelled
from ...display.sentences import Line, joined, prose
from ...formulas.cases import is_excluded
from ...formulas.expression import EVERYWHERE, Expression, call, is_call
from ...formulas.printing import plain
from ..certificate import ByLemma8
from ..definitions import assignments
from ..evidence.steps import (
    JOINED,
    OPENED,
    Alternatives,
    Cases,
    CommonFactor,
    Evidence,
    Fact,
    LinearWeights,
    Reduction,
    Step,
    steps_within,
)
from .brief import balance, signs
from .words import Words


def argument(proof: ByLemma8, invariants: list[Expression]) -> Iterator[Row]:
    """Write the proof, and add to `invariants` what it says of every reachable state."""
    evidence = proof.evidence
    if not proof.is_rule:
        yield from labelled("Ratios", _ratios(proof))
    elif not (evidence and evidence.is_as_typed):
        line = "Where they are defined, they are $w_j = ${} and $w_new = ${}."
        yield Row("Weights", prose(line, proof.old, proof.new))
    what = "weights" if proof.is_rule else "value"
    yield Row("Symmetry", [f"The order of the blocks plays no part in the {what}."])
    if evidence:
        yield from _FromEvidence(proof, evidence, invariants).rows()
    else:
        yield from _without_evidence(proof)
    if proof.candidate.parameters and proof.point:
        yield Row("Range", ["It is not empty: take ", *assignments(proof.point), "."])


def _ratios(proof: ByLemma8) -> Iterator[Line]:
    yield prose(
        "One more item adds 1 to $n$, and adds 1 to $n_j$, or else to $k$ with a block of "
        "size 1. Each power and factorial then gains or loses factors, and "
        "$p(c + j) = p_j(c) p(c)$ and $p(c + new) = p_new(c) p(c)$, where"
    )
    yield prose("$p_j(c) = ${} and $p_new(c) = ${}.", proof.old, proof.new)
    yield prose(
        "Neither divides by 0 in the range, so $p$ stays 0 after a 0. At $n = k = 1$ the "
        "formula gives $p(1) = 1$. By induction it is enough that these ratios sum to 1 and are "
        "at least 0 at each reachable state, which is one with $p(c) > 0$."
    )


def _without_evidence(proof: ByLemma8) -> Iterator[Row]:
    total = "$W = ${}." if proof.is_rule else "The ratios sum to {}, which is the addition rule."
    yield Row("Total", prose(total, proof.total))
    yield from (Row("", prose("Here {}$ = ${}.", *definition)) for definition in proof.sums)
    if proof.is_rule:
        yield from labelled("Balance", balance(proof))
    if proof.candidate.free_parameters:
        why = "That is the range."
    elif proof.signs_hold_everywhere:
        why = "Each factor keeps one sign, given the bounds on the sizes and the parameters."
    else:
        why = "No argument was found that is short enough to print: an exact solver decided it."
    yield Row("Signs", ["At each reachable state, ", *signs(proof), ". ", why])


class _FromEvidence(Words):
    """Adds the larger steps to `Words`, which says why single facts hold."""

    def __init__(self, proof: ByLemma8, evidence: Evidence, invariants: list[Expression]) -> None:
        super().__init__(evidence, invariants)
        self.is_rule = proof.is_rule
        self._range = proof.candidate.stated_range
        self._numbers = count(1)  # of the cases
        steps = steps_within(evidence.proof).values()
        self._reductions = [x for x in steps if isinstance(x, Reduction)]
        self._share_weights = len({x.linear for x in self._reductions}) == 1  # in all the cases

    def rows(self) -> Iterator[Row]:
        if self.evidence.given != EVERYWHERE:
            yield Row("Constants", [self.restored(self.evidence.given), "."])
        if self._share_weights:
            yield from self._linear_weights(*self._reductions)
        if self.evidence.assumed:
            valid = "they are the range" if self.is_rule else "the range says that $p ≥ 0$"
            yield Row("Signs", prose(f"There is nothing to show, since {valid}."))
        yield from self._in_case(self.evidence.proof)

    def _in_case(self, step: Step, *conditions: Expression) -> Iterator[Row]:
        """Write the argument for the part of the range in which these conditions hold."""
        match step:
            case Cases() | Alternatives():
                for supposed, inner in step.cases:
                    if isinstance(supposed, Fact):
                        more = [self.condition(supposed)]
                    elif not (side := supposed.condition):
                        more = []
                    elif is_excluded(side, self._range, *conditions):
                        continue
                    else:  # the sides of a further `or` follow, each as a case of its own
                        more = [] if is_call(side, "or") else [self.restored(side)]
                    with self.supposing(*more):
                        yield from self._in_case(inner, *conditions, *more)
            case Fact():  # the case cannot occur
                yield self._heading(conditions)
                yield from labelled("", self.shown(step))
            case Reduction():
                rows = [] if self._share_weights else [*self._linear_weights(step)]
                rows += self._checks(step)
                if conditions and rows:
                    yield self._heading(conditions)
                yield from rows

    def _heading(self, conditions: Sequence[Expression]) -> Row:
        return Row(f"Case {next(self._numbers)}", ["Let ", *joined(conditions, " and "), "."])

    def _linear_weights(self, *uses: Reduction) -> Iterator[Row]:
        """State the linear weights that these cases share, their total, and their balance."""
        linear = uses[0].linear
        A, s, t, B = linear
        yield from labelled("Names", self.names(*linear))
        if not all(map(_exact_factor, uses)):
            line = (
                f"At each reachable state the {'weights' if self.is_rule else 'ratios'} are one "
                "factor $λ$, given below, times $w_j = ${} and $w_new = ${}."
            )
            if self.is_rule:
                line += " That factor cancels from the probabilities."
            yield Row("Weights", prose(line, self.formula(linear.old(N_J)), self.formula(B)))
        summed = call("+", self.formula(A * (s * N + t * K)), self.formula(B))
        total = self.formula(linear.total)
        forms = "{}" if plain(summed) == plain(total) else "{}$ = ${}"
        line = "The $k$ sizes sum to $n$, so the total is $W = $" + forms + "."
        yield Row("Total", prose(line, summed, total))
        if self.is_rule:
            is_identity = all(x.balance.value == 0 for x in uses)
            yield from labelled("Balance", self._balance(linear, is_identity))

    def _balance(self, linear: LinearWeights, is_identity: bool) -> Iterator[Line]:
        old, new, W = linear.old(N_J), linear.B, linear.total

        def chance(first: Value, second: Value, child: Point) -> Expression:
            """Of one move, and then of another from the child that it leads to."""
            moves = (first, W), (at(second, child), at(W, child))
            return call("*", *(call("/", *map(self.formula, move)) for move in moves))

        yield prose(
            "There are $n + 1$ items in $c + j$ and in $c + new$, in $k$ blocks and in "
            "$k + 1$. So for a block $j$ and a new one, balance asks that these two be equal:"
        )
        yield prose("$p_j(c) p_new(c + j) = ${},", chance(old, new, JOINED))
        yield prose("$p_new(c) p_j(c + new) = ${}.", chance(new, old, OPENED))
        if is_identity:
            yield ["They are equal as formulas."]
        else:
            yield ["Cross-multiplied, they differ by a multiple of what is shown below to be 0."]
        yield prose(
            "If a weight is 0, it is still 0 after the other move has been made, so that both "
            "sides are 0. For two blocks $i ≠ j$,"
        )
        yield prose(
            "$p_j(c) p_i(c + j) = ${}, which is symmetric in $i$ and $j$.",
            chance(old, linear.old(N_I), JOINED),
        )

    def _checks(self, step: Reduction) -> Iterator[Row]:
        """Show what is not plain from the linear weights. An EPPF's ratios always balance."""
        if self.is_rule:
            if step.balance.value != 0:
                yield from labelled("Balance", self.shown(step.balance))
            for (zero, why), other_move in zip(step.zeros, (OPENED, JOINED)):
                if at(zero.value, other_move) != zero.value:  # or it plainly stays 0
                    yield from labelled("Zeros", self.case(zero, why))
        if exact := _exact_factor(step):
            yield from labelled("Signs", self._factor(exact, is_named=False))
        else:
            yield from labelled("Factor", self.told(step.proportion))

    def told(self, step: Step) -> Iterator[Line]:
        if isinstance(step, CommonFactor):
            return self._factor(step, is_named=True)
        return super().told(step)

    def _factor(self, step: CommonFactor, is_named: bool) -> Iterator[Line]:
        """Show the proportion, with λ if it `is_named`, then the total and the three signs."""
        for equation in step.equations:
            yield from self.why(equation)
        if is_named:
            yield from self.names(step.factor)
            yield prose("$λ = ${}.", self.formula(step.factor))
        if step.sums_to_1:
            yield from self.why(step.sums_to_1)
            line = "They sum to $λW = 1$" if is_named else "They sum to $W = 1$"
            yield prose(line + ("." if self.is_rule else ", which is the addition rule."))
        if step.signs and not is_polynomial(step.factor):
            yield from self.why(step.is_defined)
            yield ["A quotient has the sign of its numerator times its denominator."]
        for what, sign in zip(("Joining: ", "Opening: ", "The total: "), step.signs):
            first, *rest = self.shown(sign)
            yield [what, *first]
            yield from rest


def _exact_factor(step: Reduction) -> CommonFactor | None:
    """Give the step of proportion, if the weights are the linear ones with no factor or case."""
    proportion = step.proportion
    return proportion if isinstance(proportion, CommonFactor) and proportion.factor == 1 else None
