"""Why a polynomial has its sign, in sentences: identities that can be multiplied out, and cases.

A `Fact` gives the sign of a polynomial, with its reason (../evidence/steps.py). The facts that it
rests on are told first, and then one line for the fact itself, by the kind of its reason:

    Sum        θ + kσ = (θ + σ) + σ (k − 1) > 0.
    0 > 0      Then m − 1 = −(z − m + 1) − (−z) < 0, contrary to m ≥ 1.
    Rounding   k ≤ 2, since these are whole numbers.
    Cases      If k = 1: ... If k > 1: ... So ...
    its words  k ≤ m, since a new block has the weight 0 at k = m.

What the range or the case says outright gets no line, and nothing is said twice within a case.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import inf

from ...arithmetic.conditions import relation
from ...arithmetic.values import Value, as_rational, parameters_of, product, symbol, total
from ...caching import cached
from ...display.cells import Cell
from ...display.sentences import EQUALS, PLUS, Line, Symbol, joined, prose
from ...formulas.expression import Expression, Name, call, free_names, substitute
from ...formulas.printing import plain
from ...formulas.writing import expanded, formula_of, formula_of_condition
from ..evidence.steps import (
    Cases,
    Claim,
    Evidence,
    Fact,
    Rounding,
    Square,
    Step,
    Sum,
    premises,
    steps_within,
)

_SIGNS = {">": "$ > 0$", ">=": "$ ≥ 0$", "==": "$ = 0$", "!=": "$ ≠ 0$"}
_INDENT = Symbol("  ", r"\quad ")
_MINUS, _NEGATIVE = Symbol(" − ", " - "), Symbol("−", "-")
# LaTeX breaks no line between \left( and \right), so only a short factor gets those.
_SHORT = 50  # characters
_TALL = Symbol("(", r"\left("), Symbol(")", r"\right)")
_BREAKABLE = Symbol("("), Symbol(")")


class Words:
    """Says why facts hold. It remembers what has been said, until the case in hand ends.

    `invariants` collects the facts that were told in words. They hold at each reachable state.
    """

    def __init__(self, evidence: Evidence, invariants: list[Expression]) -> None:
        self.evidence = evidence
        self.invariants = invariants
        self._said: set[tuple[str, Value] | str] = set()  # facts, and the names that were defined
        self._supposed: tuple[Fact | Expression, ...] = ()

    def restored(self, x: Expression) -> Expression:
        """Put back each irrational constant for which the evidence has a parameter."""
        return substitute(x, self.evidence.constants)

    @cached
    def formula(self, p: Value) -> Expression:
        return self.restored(formula_of(p))

    def condition(self, fact: Fact) -> Expression:
        return self.restored(formula_of_condition(relation(*fact.says)))

    def names(self, *values: Value) -> Iterator[Line]:
        """Define the variables in these values that are not the user's."""
        for name in sorted(parameters_of(*values) & self.evidence.auxiliaries.keys()):
            if name not in self._said:
                self._said.add(name)
                meaning = self.restored(self.evidence.auxiliaries[name].meaning)
                yield from self.names(*map(symbol, free_names(meaning)))
                yield ["Write ", Name(name), EQUALS, meaning, "."]

    @contextmanager
    def supposing(self, *supposed: Fact | Expression) -> Iterator[None]:
        """Enter a case. What is said in it is forgotten afterwards."""
        before = {*self._said}, self._supposed
        self._supposed += supposed
        yield
        self._said, self._supposed = before

    def case(self, supposed: Fact, conclusion: Step) -> Iterator[Line]:
        """Write "If ...:" and what follows, on the same line if it is one line."""
        yield from self.names(supposed.value)
        with self.supposing(supposed):
            lines = list(self.told(conclusion))
        start = prose("If {}: ", self.condition(supposed))
        if len(lines) == 1:
            yield [*start, *lines[0]]
        else:
            yield start
            yield from ([_INDENT, *line] for line in lines)

    def told(self, step: Step) -> Iterator[Line]:
        """Tell a fact, or some cases."""
        if isinstance(step, Cases):
            for case in step.cases:
                yield from self.case(*case)
        elif isinstance(step, Fact):
            yield from self.shown(step)

    def shown(self, fact: Fact) -> Iterator[Line]:
        """Say why a fact holds, and state it even if it is plain."""
        lines = list(self.why(fact))
        if fact.is_absurd and not isinstance(fact.reason, Sum):
            lines.append(["This cannot be."])
        yield from lines or [self._stated(fact)]

    def _stated(self, fact: Fact) -> Line:
        return [self.formula(fact.value), *prose(_SIGNS[fact.kind] + ".")]

    def why(self, fact: Fact) -> Iterator[Line]:
        """Say what a fact rests on and how, unless the range or the case says it outright."""
        was_said = {fact.says, (">", fact.value)} & self._said
        if fact.kind == "whole" or (was_said and not fact.is_absurd):
            return
        reason = _direct(fact, fact.reason) if isinstance(fact.reason, Sum) else fact.reason
        for used in _cited(reason):
            yield from self.why(used)
        yield from self.names(fact.value)
        if fact.words:
            self.invariants.append(self._invariant(fact))
            yield [self.condition(fact), ", since ", *fact.words, "."]
        elif isinstance(reason, Rounding):
            yield [self.condition(fact), ", since these are whole numbers."]
        elif isinstance(reason, Cases):
            (supposed, _), *others = reason.cases  # the first may suppose the fact itself
            yield from self.told(Cases(others) if supposed.says == fact.says else reason)
            yield ["So ", *self._stated(fact)]
        elif isinstance(reason, Sum) and (parameters_of(fact.value) or fact.is_absurd):
            yield from self.names(*(x.value for x in reason.facts))
            if fact.is_absurd:
                yield self._contradiction(reason)
            else:
                yield from self._identity(fact, reason)
        self._said.add(fact.says)

    def _invariant(self, fact: Fact) -> Expression:
        """State it in the user's letters, so that it is also true outside the case in hand.

        That is "the case fails, or the fact holds", with only the suppositions that it needs.
        """
        needed = steps_within(fact)
        denials = [
            call("not", self.condition(x) if isinstance(x, Fact) else x)
            for x in self._supposed
            if id(x) in needed or not isinstance(x, Fact)
        ]
        whole = call("or", *denials, self.condition(fact)) if denials else self.condition(fact)
        for name, auxiliary in reversed([*self.evidence.auxiliaries.items()]):
            if name in free_names(whole):
                whole = substitute(whole, {name: self.restored(auxiliary.meaning)})
        return whole

    def _identity(self, fact: Fact, reason: Sum) -> Iterator[Line]:
        """Write "p = a sum > 0, as these equations hold", unless that only repeats a known fact."""
        equations = self._equations(reason)
        line: list[Cell] = [self._expanded(fact.value)]
        if len(reason.terms) == 1:  # a product: its factors show its sign
            ((c, factors),) = reason.terms
            line = [self.formula(fact.value)]
            if equations:
                line += [EQUALS, self.formula(product(x.value for x in factors) * c)]
            elif len(factors) == 1:
                return
        elif not reason.terms and equations == [self.condition(fact)]:
            return
        else:
            for i, term in enumerate(reason.terms):
                line += [PLUS if i else EQUALS, *self._term(*term)]
        yield [*line, *prose(_SIGNS[fact.kind]), *_as(equations), "."]

    def _contradiction(self, reason: Sum) -> Line:
        """Terms that are at least 0, and not all 0, sum to 0. Solve for one, and deny its sign."""
        # The term to deny: one known fact if there is such a term, and not a mere number.
        (c, denied), *others = sorted(reason.terms, key=lambda term: len(term[1]) or inf)
        is_strict = all(x.kind == ">" for x in denied)  # or else one of the others is positive
        known = Fact(">" if is_strict else ">=", product(x.value for x in denied))
        rest = [cell for d, factors in others for cell in (_MINUS, *self._term(d / c, factors))]
        line: list[Cell] = ["Then ", self.formula(known.value), EQUALS]
        line += [_NEGATIVE, *rest[1:]] if rest else [0]
        sign = prose("$ ≤ 0$" if is_strict else "$ < 0$")
        return [
            *line,
            *sign,
            *_as(self._equations(reason)),
            ", contrary to ",
            self.condition(known),
            ".",
        ]

    def _equations(self, reason: Sum) -> list[Expression]:
        """List the known equations that an identity uses, once each."""
        return [
            *dict.fromkeys(self.condition(e) for _, e in reason.multiples if parameters_of(e.value))
        ]

    def _expanded(self, p: Value) -> Expression:
        return self.restored(expanded(p))

    def _term(self, c: Value, factors: Sequence[Fact]) -> Line:
        """Keep each known fact in brackets of its own, so that it can be recognised."""
        line: list[Cell] = [] if c == 1 and factors else [formula_of(c)]
        if factors and as_rational(c).q != 1:
            line.append(Symbol("·", " "))
        for fact in factors:
            x = (self.formula if isinstance(fact.reason, Square) else self._expanded)(fact.value)
            if isinstance(x, Name) and not (line and isinstance(line[-1], Name)):
                line.append(x)  # a letter needs none, unless it would run into another
            else:
                opening, closing = _TALL if len(plain(x)) < _SHORT else _BREAKABLE
                line += [opening, x, closing]
        return line


def _as(equations: Sequence[Expression]) -> Line:
    return [", as ", *joined(equations, " and ")] if equations else []


def _direct(fact: Fact, reason: Sum) -> Sum:
    """Give a fact's sum without the detours that the search made through known equations.

    The search puts θ = −mσ into all that it knows and all that it is asked. So it shows n + θ > 0
    from n − mσ > 0, that from −mσ > 0, and that from θ > 0. Here such steps are merged into one,
    and the equations are dropped if they cancel: n + θ = 1 + θ + (n − 1).
    """
    terms: list[tuple[Value, Sequence[Fact]]] = []
    multiples = [*reason.multiples]
    for c, factors in reason.terms:
        match factors:
            case [Fact(">" | ">=", _, Sum() as why) as x] if _restates(reason) or _restates(why):
                inner = _direct(x, why)
                terms += [(c * d, more) for d, more in inner.terms]
                multiples += [(c * q, e) for q, e in inner.multiples]
            case _:
                terms.append((c, factors))
    is_identity = fact.value == total(c * product(x.value for x in xs) for c, xs in terms)
    return Sum(terms, [] if is_identity else multiples)


def _restates(reason: Sum) -> bool:
    """Say whether it is one other fact, rewritten by equations."""
    return bool(reason.multiples) and [len(factors) for _, factors in reason.terms] == [1]


def _cited(reason: Step) -> Iterator[Fact]:
    """List the facts that a reader needs before this reason. Those of a case are told within it."""
    if not isinstance(reason, Cases):
        for x in premises(reason):
            match x:
                case Fact():
                    yield x
                case Claim(proof=Fact(reason=Sum() as identity)):  # its words state the claim
                    yield from identity.facts
