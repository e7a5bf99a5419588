"""What a range of parameters says, as facts about polynomials, in a case for each side of `or`.

A range is a `Term` made of comparisons by Not and And: "P or Q" is Not(And(Not P, Not Q)). It is
taken apart with a list of tests, each of which is known to be true, or known to be false:

    Not P         P has the other truth value
    P and Q       if it is true, both are. If it is false, one is, and there are two cases.
    f < g, f = g  f - g is read as N/D, and a sign of N D or of N is added to what is `Known`
    f integer     if it is true, f becomes a whole variable, or equals a new one

Every point of the range lies in one of the cases, so what is shown in each holds throughout it.
"""

from __future__ import annotations

from collections.abc import Callable

from ...arithmetic.values import Symbolic, parameters_of, symbol
from ...formulas.expression import Expression, call
from ...formulas.writing import formula_of
from .known import Known
from .places import Place
from .readings import Reader, compared
from .steps import Alternative, Alternatives, Claim, Lemma, Phrase, Step, split
from .terms import Term, minus

#: A condition, whether it is true or false, and the proof of that.
Test = tuple[Term, bool, Step]


def in_range(known: Known, place: Place, task: Callable[[Known], Step], *tests: Test) -> Step:
    """Learn what the tests say, case by case, and then carry out a task in each case."""
    if not tests:
        return known.carry_out(task)
    (test, truth, proof), *rest = tests

    def go_on(case: Known, *more: Test) -> Step:
        return in_range(case, place, task, *more, *rest)

    if test.node == "Not":
        return go_on(known, (test.parts[0], not truth, proof))
    if test.node == "And" and truth:
        return go_on(known, *zip(test.parts, (True, True), split(proof, 2)))
    if test.node == "And":
        sides = {Alternative(known.fresh("Case"), _denial(x)): x for x in test.parts}
        cases = [(side, go_on(known, (x, False, side.name))) for side, x in sides.items()]
        return Alternatives(cases, proof)

    def learn_and_go_on(case: Known) -> Step:
        _learn(case, place, test, truth, proof)
        return go_on(case)

    return known.carry_out(learn_and_go_on)


def _denial(test: Term) -> Expression | None:
    """Give the condition that a test fails. The sides of an `or` are tests that were denied."""
    if test.source:
        return call("not", test.source)
    return test.parts[0].source if test.node == "Not" else None


def _learn(known: Known, place: Place, test: Term, truth: bool, proof: Step) -> None:
    """Learn from one comparison. It is true or false only where both of its sides are defined."""
    said = Lemma("compared", truth, test.name, *test.parts, proof)
    gap = Reader(known, place).value(minus(*test.parts), Lemma("proj1", said))
    meaning = Lemma("compared_gap", said, gap.proof)
    x = gap.value
    if test.name != "WholeApart":
        known.learn(*compared(test.name, truth, gap), meaning)
    elif not truth:
        if gap.below == 1:
            known.not_whole += ((x, meaning),)
    elif x in [*map(symbol, parameters_of(x))]:  # it is one variable
        known.learn_whole(x, Lemma("whole_as", x, meaning))
        known.learn_again()  # its bounds can now be rounded
    elif isinstance(x, Symbolic):
        lemma = Lemma("whole_quotient", meaning, gap.proof)
        m, (is_whole, is_equal) = known.introduce("m", lemma, formula_of(x))
        known.learn_whole(m, is_whole)
        # A quotient such as Pitman and Yor's −θ/σ is plainly positive, and so at least 1.
        if sign := known.show(">", gap.above * gap.below, effort=0):
            is_positive = Claim(Phrase(*sign.says), sign)
            lemma = Lemma(
                "positive_quotient", is_equal, is_whole, is_positive, gap.above, gap.below
            )
            known.learn(">=", m - 1, lemma, ["it is whole and positive"])
        known.learn("==", m * gap.below - gap.above, is_equal)
