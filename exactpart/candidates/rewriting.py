"""Rewrite a formula so that its recurrences show: exp(lgamma(x)) as Γ(x), (x)_m by Γ, and so on.

The result has the same value and is defined in the same places, at every state and throughout the
range. So each step is taken only where its conditions are proved, for all the states that pass the
guards around it.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..arithmetic.conditions import both, negation
from ..arithmetic.factorials import is_whole
from ..arithmetic.indexed import EMPTY, OPERATIONS, closed_form
from ..arithmetic.regions import Region
from ..arithmetic.values import ONE, ZERO, Undefined, Value, parameters_of
from ..errors import LimitError, UndecidedError
from ..formulas.evaluation import Formula, reciprocal_gammas
from ..formulas.expression import (
    BINDERS,
    BLOCK,
    INDEXED,
    STATE,
    Call,
    Expression,
    Name,
    Number,
    call,
    factors_of,
    free_names,
    is_index,
    parts,
    product_of,
    substitute,
)
from ..formulas.writing import formula_of
from .eppfs import FormulaEppf
from .generic import ANY_STATE, N_J, GenericState, Hook, J, N, NoGenericForm, is_block_symbol
from .rules import FormulaRule

_NOT_SHOWN = (Undefined, NoGenericForm, UndecidedError, LimitError)
_MOST_WRITTEN_OUT, _MOST_PEELED = 30, 4
_QUESTION = 50  # the work of a question to the solver, in steps
_N, _K, _SIZE = Name("n"), Name("k"), Name("n_j")


def rewritten(candidate: FormulaRule | FormulaEppf) -> FormulaRule | FormulaEppf:
    """Give the candidate with its formulas rewritten, or itself if there is nothing to gain.

    >>> from ..formulas.printing import plain
    >>> from ..formulas.reading import read_formula
    >>> plain(rewritten(FormulaEppf(read_formula("exp(sum(lgamma(n_j)) - log(n!))"))).formula)
    'prod(Gamma(n_j))*1/factorial(n)'
    """
    is_rule = isinstance(candidate, FormulaRule)
    scope = Scope(_Range(candidate), evaluated=is_rule, drops_cases=not is_rule)
    try:
        changed: dict[str, Any] = {name: scope.rewrite(x) for name, x in candidate.formulas.items()}
    except _TooLong:
        return candidate
    return candidate if changed == candidate.formulas else replace(candidate, **changed)


class _TooLong(Exception):
    pass


@dataclass
class _Range:
    candidate: FormulaRule | FormulaEppf
    steps_left: int = 10_000

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise _TooLong

    @cached_property
    def region(self) -> Region:
        """Every state, and the range. That of a free parameter needs a value at the first state."""
        candidate, first = self.candidate, (1,)
        defined_if = not candidate.free_parameters or (
            candidate.weights(first).defined_if
            if isinstance(candidate, FormulaRule)
            else candidate.value(first)[1]
        )
        return Region(both(ANY_STATE, defined_if), within=candidate.region())


@dataclass(frozen=True)
class Scope:
    """A place in a formula. A rule is `evaluated` whole, and so are an EPPF's sums and cases.

    Elsewhere an EPPF's ratios are taken factor by factor, and (x)_m or x^m is best left as it is.
    """

    range: _Range
    evaluated: bool
    drops_cases: bool  # a rule's cases are left to the solver
    guards: tuple[Expression, ...] = ()

    def given(self, *guards: Expression) -> Scope:
        return replace(self, guards=(*self.guards, *guards))

    def within(self, binder: Call) -> Scope:
        """Give the scope of the term of a sum or product, whose names hide any outer ones."""
        if binder.function in BINDERS:
            return self._forgetting(BLOCK)
        _, i, low, high = binder.arguments
        runs = call("integer", i), call("<=", low, i), call("<=", i, high)
        return self._forgetting(free_names(i)).given(*runs)

    def _forgetting(self, names: frozenset[str]) -> Scope:
        return replace(self, guards=tuple(x for x in self.guards if not free_names(x) & names))

    def always(self, *claims: Expression, state: Any = None, size: Value = N_J) -> bool:
        """Say whether it is proved that the claims are defined and true here."""
        self.range.spend(_QUESTION)
        place = state or GenericState(), size, J
        with suppress(*_NOT_SHOWN):
            guard = both(*(Formula(x).at(*place)[0] for x in self.guards))
            claim, defined_if = Formula(call("and", *claims)).provided(guard, *place)
            return guard is False or self.range.region.excludes(
                guard, negation(both(defined_if, claim is not ZERO and claim))
            )
        return False

    def is_positive(self, x: Expression) -> bool:
        if isinstance(x, Call) and x.function == "Gamma":
            return self.is_positive(x.arguments[0])
        return self.always(call("<", 0, x))

    def is_defined(self, x: Expression) -> bool:
        return self.always(call("==", x, x))

    def is_count(self, x: Expression) -> bool:
        return self.always(call("integer", x), call("<=", 0, x))

    def rewrite(self, x: Expression) -> Expression:
        if not isinstance(x, Call) or not _varies(x):
            return x
        self.range.spend(1)
        function, inside = x.function, x.arguments
        if function == "if":
            return self._cases(*inside)
        if function in BINDERS:
            x = call(function, self.within(x).rewrite(inside[0]))
            counted = not self.evaluated and function == "sum" and _in_n_and_k(x)
            return counted if counted and self.is_defined(x) else x
        if function in INDEXED:
            return self._indexed(x)
        if function == "exp":
            return self._exp(inside[0])
        inner = replace(self, evaluated=True) if function == "+" else self
        new = Call(function, tuple(map(inner.rewrite, inside)))
        if function == "/" and self._gains_a_pole(inside[1], new.arguments[1]):
            return call("/", new.arguments[0], inside[1])
        return self._unfolded(new)

    def _gains_a_pole(self, divisor: Expression, written: Expression) -> bool:
        """A Γ that comes to stand right below the line would give 0 where there was no value."""
        before, after = (len(reciprocal_gammas(x)[0]) for x in (divisor, written))
        return after > before and not self.is_defined(written)

    def _exp(self, y: Expression) -> Expression:
        """Write e^y as a product, with x for each e^log(x)."""
        if not any(getattr(part, "function", "") in ("log", "sum") for part in parts(y)):
            return call("exp", self.rewrite(y))
        match y:
            case Call("+", terms):
                return call("*", *map(self._exp, terms))
            case Call("neg", (x,)):
                return call("/", 1, self._exp(x))
            case Call("sum" | "sum over", (term, *limits)):
                return self.rewrite(
                    call(y.function.replace("sum", "prod"), call("exp", term), *limits)
                )
            case Call("log", (Call("abs", (x,)),)) if self.is_positive(x):
                return self.rewrite(x)
            case Call("log", (x,)):
                if self.is_positive(x := self.rewrite(x)):
                    return x
            case Call("*" | "/") if len(factors := factors_of(y)) > 1:
                for i, factor in enumerate(factors):
                    if getattr(base := self._exp(factor), "function", "") != "exp":
                        rest = product_of([*factors[:i], *factors[i + 1 :]])
                        return self._unfolded(call("^", base, self.rewrite(rest)))
        return call("exp", self.rewrite(y))

    def _unfolded(self, x: Call) -> Expression:
        """Write a product whose number of factors varies so that two of its kind can cancel."""
        if not self.evaluated or x.function not in ("^", "rf", "ff", "binomial"):
            return x
        a, m = x.arguments
        if not _varies(m) or (x.function == "^" and isinstance(a, Number)):
            return x
        if (smooth := by_gamma(x, self.is_positive)) != x or x.function == "binomial":
            return smooth
        for peeled in range(_MOST_PEELED, 0, -1):
            if self.is_count(fewer := call("+", m, -peeled)):
                last = (call("+", fewer, i) for i in range(peeled))
                step = {"^": 0, "rf": 1, "ff": -1}[x.function]
                factors = (call("+", a, call("*", step, i)) for i in last)
                return call("*", call(x.function, a, fewer), *factors)
        return x

    def _indexed(self, x: Call) -> Expression:
        term, index, low, high = x.arguments
        (name,), count = free_names(index), call("+", high, call("neg", low), 1)

        def at_index(i: Expression) -> Expression:
            return self.rewrite(substitute(term, {name: i}))

        if over_blocks := self._by_sizes(x):
            return self.rewrite(over_blocks)
        for first in (low, formula_of(ONE)):  # as in Σ from m = k to 5, whose first terms may be 0
            ends = _whole_ends(first, high)
            if ends and ends.stop - ends.start <= _MOST_WRITTEN_OUT:
                if first is not low and not self.is_count(call("+", low, -1)):
                    break
                empty = formula_of(EMPTY[x.function])
                each = term if first is low else call("if", call("<=", low, index), term, empty)
                written = (substitute(each, {name: formula_of(ONE * i)}) for i in ends)
                return call(OPERATIONS[x.function], *map(self.rewrite, written))
        x = call(x.function, self.within(x).rewrite(term), index, low, high)
        grows_by_a_factor = x.function == "prod over" and not _varies(call("+", term, low), name)
        if (grows_by_a_factor and not self.evaluated) or not self.is_count(count):
            return x
        closed = self.always(call("integer", low)) and _closed(x)
        if closed and self.within(x).is_defined(term):
            return self.rewrite(closed)
        binds = any(getattr(y, "function", "") in BINDERS | INDEXED for y in parts(term))
        for peeled in range(_MOST_PEELED, 0, -1) if self.evaluated and not binds else ():
            if self.is_count(call("+", count, -peeled)):
                last = (at_index(call("+", high, -i)) for i in range(peeled))
                fewer = call(x.function, *x.arguments[:3], call("+", high, -peeled))
                return call(OPERATIONS[x.function], fewer, *last)
        return x

    def _by_sizes(self, x: Call) -> Expression | None:
        """Write Σ f(i) count(i) as Σ f(n_j), and ∏ f(i)^count(i) as ∏ f(n_j)."""
        term, index, low, high = x.arguments
        factors, count = factors_of(term), call("count", index)
        if x.function == "sum over" and count in factors:
            factors.remove(count)
        elif x.function == "prod over" and all(_is_power(y, count) for y in factors):
            factors = [y.arguments[0] for y in factors if isinstance(y, Call)]
        else:
            return None
        f, largest = product_of(factors), call("+", _N, call("neg", _K), 1)
        ends = call("integer", low), call("integer", high)
        if free_names(call("+", f, low, high)) & BLOCK or Formula(f).reads_blocks:
            return None
        if not self.always(*ends) or not self.within(x).is_defined(f):
            return None
        function, of_size = (
            x.function.split()[0],
            substitute(f, dict.fromkeys(free_names(index), _SIZE)),
        )
        for always, test in ((low, 1), (low, _SIZE)), ((largest, high), (_SIZE, high)):
            if not self.always(call("<=", *always)):
                of_size = call("if", call("<=", *test), of_size, int(function == "prod"))
        return call(function, of_size)

    def _cases(self, test: Expression, first: Expression, second: Expression) -> Expression:
        """Drop a case that is never taken, or that only spells out the other at an edge."""
        scopes = self.given(test), self.given(call("not", test))
        if self.drops_cases and self.is_defined(call("if", test, 0, 0)):
            for special, usual in zip(scopes, (second, first)):
                if special._agree_at_an_edge(first, second):
                    return self.rewrite(usual)
        whole = self.evaluated or not any(
            isinstance(x, Number) and not x.value for x in (first, second)
        )
        inner = (replace(scope, evaluated=whole) for scope in scopes)
        return call("if", test, *(scope.rewrite(x) for scope, x in zip(inner, (first, second))))

    def _agree_at_an_edge(self, x: Expression, y: Expression) -> bool:
        """Say whether the guards allow only one block, singletons or n_j = 1, and there x = y."""
        edges: list[tuple[Any, Value]]
        if self.always(call("or", call("==", _K, 1), call("==", _K, _N))):
            edges = [(Hook(N, ZERO), N), (Hook(ONE, N - 1), ONE)]
        elif self.always(call("==", _SIZE, 1)):
            edges = [(GenericState(), ONE)]
        else:
            return False
        same = call("==", *map(replace(self, evaluated=True, drops_cases=False).rewrite, (x, y)))
        return all(self.always(same, state=state, size=size) for state, size in edges)


def by_gamma(x: Call, is_positive: Callable[[Expression], bool]) -> Expression:
    """Write a^m, (a)_m, ff(a, m) or binomial(a, m) by exp and Γ, if a is large enough for that."""
    a, m = x.arguments
    if not is_positive(a if x.function in ("^", "rf") else call("+", a, 1)):
        return x
    if x.function == "^":
        return call("exp", call("*", m, call("log", a)))
    if x.function == "rf":
        return call("/", call("Gamma", call("+", a, m)), call("Gamma", a))
    falling = call("/", call("factorial", a), call("factorial", call("+", a, call("neg", m))))
    return falling if x.function == "ff" else call("/", falling, call("factorial", m))


def _varies(x: Expression, but_for: str = "") -> bool:
    """Say whether x reads the state or an index."""
    names = (part.name for part in parts(x) if isinstance(part, Name) and part.name != but_for)
    return any(name in STATE or is_index(name) for name in names) or any(
        getattr(part, "function", "") in (*BINDERS, "count") for part in parts(x)
    )


def _is_power(x: Expression, exponent: Expression) -> bool:
    return isinstance(x, Call) and x.function == "^" and x.arguments[1] == exponent


def _whole_ends(*ends: Expression) -> range | None:
    with suppress(*_NOT_SHOWN):
        if not any(map(_varies, ends)):
            (low, has_low), (high, has_high) = (Formula(x).at() for x in ends)
            if has_low is has_high is True and is_whole(low) and is_whole(high):
                return range(int(low), int(high) + 1)
    return None


def _in_n_and_k(over_blocks: Call) -> Expression | None:
    """Write a sum such as Σ (n_j - 1) as n - k."""
    with suppress(*_NOT_SHOWN):
        value = Formula(over_blocks).at(GenericState())[0]
        if not any(map(is_block_symbol, parameters_of(value))):
            return formula_of(value)
    return None


def _closed(x: Call) -> Expression | None:
    with suppress(*_NOT_SHOWN):
        if not (formula := Formula(x)).reads_blocks:
            values = (y.at(GenericState(), N_J, J)[0] for y in formula.arguments)
            if (closed := closed_form(x.function, *values)) is not None:
                return formula_of(closed)
    return None
