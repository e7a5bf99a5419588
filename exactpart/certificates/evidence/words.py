"""Evidence in sentences. Each is an identity that can be multiplied out by hand, or a case."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

from ...arithmetic.conditions import relation
from ...arithmetic.values import Value, parameters_of, product, symbol
from ...display.sentences import EQUALS, PLUS, Line, Symbol, joined, prose
from ...formulas.expression import Expression, Name, call, free_names, substitute
from ...formulas.printing import plain
from ...formulas.writing import expanded, formula_of, formula_of_condition
from .search import Evidence
from .steps import Cases, Claim, Fact, Lemma, Rounding, Sum, Witness

_SIGNS = {">": "$ > 0$", ">=": "$ ≥ 0$", "==": "$ = 0$", "!=": "$ ≠ 0$"}
_UNBROKEN, _SHORT = (Symbol("(", r"\left("), Symbol(")", r"\right)")), 50
_INDENT = Symbol("  ", r"\quad ")


class Words:
    """Says why facts hold. It remembers what has been said, until the case in hand ends."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self._said = evidence, set[Any]()
        self.invariants: list[Expression] = []
        self._case: tuple[Fact | Expression, ...] = ()  # what is supposed at present
        self.formula: Callable[[Value], Expression] = cache(lambda x: self.restored(formula_of(x)))

    def restored(self, x: Expression) -> Expression:
        return substitute(x, self.evidence.constants) if self.evidence.constants else x

    def condition(self, fact: Fact) -> Expression:
        return self.restored(formula_of_condition(relation(fact.kind, fact.value)))

    def names(self, *values: Value) -> Iterator[Line]:
        """Define the variables that are not the user's."""
        for name in sorted(parameters_of(*values) & self.evidence.witnesses.keys()):
            if name in self._said:
                continue
            self._said.add(name)
            meaning = self.restored(self.evidence.witnesses[name].meaning)
            yield from self.names(*map(symbol, free_names(meaning)))
            yield ["Write ", Name(name), EQUALS, meaning, "."]

    def apart(self, lines: Callable[[], Iterator[Any]], *supposed: Fact | Expression) -> list[Any]:
        """Collect what is said in one case."""
        before = {*self._said}, self._case
        self._case += supposed
        said = list(lines())
        self._said, self._case = before
        return said

    def _invariant(self, fact: Fact) -> Expression:
        """State it in the user's letters, so that it is also true outside the case in hand."""
        used = [x for x in self._case if not isinstance(x, Fact) or _rests_on(fact, x)]
        denials = (call("not", self.condition(x) if isinstance(x, Fact) else x) for x in used)
        whole = call("or", *denials, self.condition(fact)) if used else self.condition(fact)
        for name, witness in reversed([*self.evidence.witnesses.items()]):
            if name in free_names(whole):
                whole = substitute(whole, {name: self.restored(witness.meaning)})
        return whole

    def cases(self, cases: Cases, tell: Callable[[Any], Iterator[Line]]) -> Iterator[Line]:
        for supposed, conclusion in cases.cases:
            if not isinstance(supposed, Fact):
                raise TypeError("The cases of a range are worded where its proof is.")
            yield from self.names(supposed.value)
            lines = self.apart(lambda: self.told(conclusion, tell), supposed)  # noqa: B023
            start = prose("If {}: ", self.condition(supposed))
            if len(lines) == 1:
                yield [*start, *lines[0]]
            else:
                yield from (start, *([_INDENT, *line] for line in lines))

    def told(self, proof: Any, tell: Callable[[Any], Iterator[Line]]) -> Iterator[Line]:
        if isinstance(proof, Cases):
            return self.cases(proof, tell)
        return self.shown(proof) if isinstance(proof, Fact) else tell(proof)

    def shown(self, fact: Fact) -> Iterator[Line]:
        """Say why a fact holds, and state it even if it is plain."""
        lines = list(self.why(fact))
        if fact.is_absurd and not isinstance(fact.reason, Sum):
            lines.append(["This cannot be."])
        yield from lines or [self._claim(fact)]

    def _claim(self, fact: Fact) -> Line:
        return [self.formula(fact.value), *prose(_SIGNS[fact.kind] + ".")]

    def why(self, fact: Fact) -> Iterator[Line]:
        """Say what a fact rests on and how, unless the range or the case says it outright."""
        claims = {(fact.kind, fact.value), (">", fact.value)}
        if fact.kind == "whole" or (claims & self._said and not fact.is_absurd):
            return
        for used in _facts_in(fact.reason):
            yield from self.why(used)
        yield from self.names(fact.value)
        sign, reason = prose(_SIGNS[fact.kind]), fact.reason
        if fact.words:
            self.invariants.append(self._invariant(fact))
            yield [self.condition(fact), ", since ", *fact.words, "."]
        elif isinstance(reason, Rounding):
            yield [self.condition(fact), ", since these are whole numbers."]
        elif isinstance(reason, Cases):
            yield from self._by_cases(fact, reason)
        elif isinstance(reason, Sum) and (parameters_of(fact.value) or fact.is_absurd):
            yield from self._by_sum(fact, reason, sign)
        self._said.add((fact.kind, fact.value))

    def _by_cases(self, fact: Fact, cases: Cases) -> Iterator[Line]:
        first = cases.cases[0].supposed
        is_itself = isinstance(first, Fact) and (first.kind, first.value) == (fact.kind, fact.value)
        yield from self.cases(Cases(cases.cases[is_itself:]), self.shown)
        yield ["So ", *self._claim(fact)]

    def _by_sum(self, fact: Fact, how: Sum, sign: Line) -> Iterator[Line]:
        yield from self.names(*(x.value for x in _facts_in(how)))
        equations = [self.condition(e) for _, e in how.multiples if parameters_of(e.value)]
        using = [", as ", *joined(dict.fromkeys(equations), " and ")] if equations else []
        whole, middle = self._sum(fact.value), list[Any]()
        if len(how.terms) == 1 and not fact.is_absurd:
            c, factors = how.terms[0]
            if not using and len(factors) == 1:
                return  # it is a known fact, times a number
            whole, same = self.formula(fact.value), product(x.value for x in factors) * c
            middle = [EQUALS, self.formula(same)] if using else []
        elif how.terms:
            middle = [EQUALS, *chain(*joined((self._term(*x) for x in how.terms), [PLUS]))]
        elif len(equations) == 1 and equations[0] == self.condition(fact):
            return
        yield [whole, *middle, *sign, *using, ", which cannot be." if fact.is_absurd else "."]

    def _sum(self, p: Value) -> Expression:
        return self.restored(expanded(p))

    def _term(self, c: Value, factors: Sequence[Fact]) -> Line:
        """Keep each known fact in brackets of its own, so that it can be recognised."""
        line: list[Any] = [formula_of(c)] * (c != 1 or not factors)
        line += [Symbol("·", " ")] * (c.q != 1 and bool(factors))
        for fact in factors:
            is_square = isinstance(fact.reason, Lemma) and "square" in fact.reason.template
            x = self.formula(fact.value) if is_square else self._sum(fact.value)
            opening, closing = _UNBROKEN if len(plain(x)) < _SHORT else (Symbol("("), Symbol(")"))
            is_bare = isinstance(x, Name) and not any(isinstance(y, Name) for y in line[-1:])
            line += [x] if is_bare else [opening, x, closing]
        return line


def _rests_on(step: Any, supposed: Fact) -> bool:
    seen, waiting = set[int](), [step]
    while waiting:
        if id(x := waiting.pop()) not in seen:
            seen.add(id(x))
            is_step = isinstance(x, Fact | Lemma | Claim | Witness)
            waiting += vars(x).values() if is_step else x if isinstance(x, tuple | list) else ()
    return id(supposed) in seen


def _facts_in(reason: Any) -> Iterator[Fact]:
    match reason:
        case Fact():
            yield reason
        case Sum(terms, multiples):
            yield from (*(x for _, factors in terms for x in factors), *(e for _, e in multiples))
        case Rounding(_, bound):
            yield bound
        case Lemma() if not reason.template.startswith(("proj2", "divides")):
            yield from (x for argument in reason.arguments for x in _facts_in(argument))
        case Claim(proof=Fact() as proof):
            yield from _facts_in(proof.reason) if isinstance(proof.reason, Sum) else ()
