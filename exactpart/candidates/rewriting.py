"""Rewrite a formula so that its recurrences show: exp(lgamma(x)) as Γ(x), (x)_m by Γ, and so on.

A rule or an EPPF is proved exchangeable by comparing its formula at a state, n items in k blocks,
with the same at the next state. That works only if what they share cancels as it is written. So a
formula, an `Expression` as it was typed, is first brought to a form in which it does:

    exp(log a + log b)       a b
    a^m, (a)_m and the like  by exp and Γ, or with their last factors split off
    Σ_i f(i) count(i)        Σ f(n_j) over the blocks
    ∏ count(i)!/∏ count(i)!  1
    Σ or ∏ over an index     written out, in closed form, or with its last terms split off
    if(k == 1, a, b)         b, if that equals a wherever k = 1

The result has the same value and is defined in the same places, at every state and throughout the
range. So each step is taken only where its conditions are proved, for all the states that pass the
guards around it. `Scope.always` is the one place that proves them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..arithmetic.conditions import Condition, both, negation
from ..arithmetic.factorials import is_whole
from ..arithmetic.indexed import EMPTY, OPERATIONS, closed_form
from ..arithmetic.regions import Region
from ..arithmetic.values import ONE, ZERO, Undefined, Value, parameters_of
from ..errors import LimitError, UndecidedError
from ..formulas.evaluation import Formula, State, reciprocal_gammas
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
    calls,
    factors_of,
    free_names,
    is_call,
    is_index,
    number,
    operands,
    parts,
    product_of,
    substitute,
)
from ..formulas.writing import formula_of
from .eppfs import FormulaEppf
from .generic import ANY_STATE, N_J, GenericState, Hook, J, N, NoGenericForm, is_block_symbol
from .rules import FormulaRule

_NOT_SHOWN = (Undefined, NoGenericForm, UndecidedError, LimitError)
_MOST_WRITTEN_OUT = 30  # terms of a sum or a product over an index
_MOST_PEELED = 4  # last factors or terms that are split off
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
    """The budget of steps is spent, so the candidate is left as it was."""


@dataclass
class _Range:
    """The states and parameters for which a rewriting has to hold, and its budget of steps."""

    candidate: FormulaRule | FormulaEppf
    steps_left: int = 10_000

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise _TooLong

    @cached_property
    def region(self) -> Region:
        """Every state, and every value of the parameters that is in range.

        A parameter with no stated range is in range only where the first state has a value.
        """
        candidate = self.candidate
        if not candidate.free_parameters:
            defined_if: Condition = True
        elif isinstance(candidate, FormulaRule):
            defined_if = candidate.weights((1,)).defined_if
        else:
            defined_if = candidate.value((1,))[1]
        return Region(both(ANY_STATE, defined_if), within=candidate.region())


@dataclass(frozen=True)
class Scope:
    """A place in a formula, with the `guards` that hold there: tests of `if`, and ends of sums.

    A place is `evaluated` if the prover will take its value whole, as it does with a rule, and with
    an EPPF's sums and cases. Elsewhere an EPPF's ratios are taken factor by factor, and (x)_m or
    x^m is best left as it is.
    """

    range: _Range
    evaluated: bool
    drops_cases: bool  # a rule's cases are left to the solver
    guards: tuple[Expression, ...] = ()

    def given(self, *guards: Expression) -> Scope:
        """Give the scope in which these further guards hold."""
        return replace(self, guards=(*self.guards, *guards))

    def within(self, binder: Call) -> Scope:
        """Give the scope of the term of a sum or product, whose names hide any outer ones."""
        if binder.function in BINDERS:
            return self._forgetting(BLOCK)
        _, i, low, high = binder.arguments
        runs = call("integer", i), call("<=", low, i), call("<=", i, high)
        return self._forgetting(free_names(i)).given(*runs)

    def _forgetting(self, names: frozenset[str]) -> Scope:
        """Drop the guards that speak of these names."""
        return replace(self, guards=tuple(x for x in self.guards if not free_names(x) & names))

    def always(self, *claims: Expression, state: State | None = None, size: Value = N_J) -> bool:
        """Say whether it is proved that the claims are defined and true here.

        That is at the generic state, which stands for all, unless a `state` and a block's `size`
        are given.
        """
        self.range.spend(_QUESTION)
        place = state or GenericState(), size, J
        with suppress(*_NOT_SHOWN):
            guard = both(*(Formula(x).at(*place)[0] for x in self.guards))
            claim, defined_if = Formula(call("and", *claims)).provided(guard, *place)
            holds = both(defined_if, claim is not ZERO and claim)  # it is ZERO if never defined
            return guard is False or self.range.region.excludes(guard, negation(holds))
        return False

    def is_positive(self, x: Expression) -> bool:
        if is_call(x, "Gamma"):
            return self.is_positive(x.arguments[0])
        return self.always(call("<", 0, x))

    def is_defined(self, x: Expression) -> bool:
        return self.always(call("==", x, x))

    def is_count(self, x: Expression) -> bool:
        """Say whether x is proved to be one of 0, 1, 2, ... here."""
        return self.always(call("integer", x), call("<=", 0, x))

    def rewrite(self, x: Expression) -> Expression:
        """Give a formula that has the same value here, and is defined in the same places."""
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
        if function in ("*", "/") and (cancelled := self._without_count_factorials(x)):
            return self.rewrite(cancelled)
        inner = replace(self, evaluated=True) if function == "+" else self
        new = Call(function, tuple(map(inner.rewrite, inside)))
        if function == "/" and self._gains_a_pole(inside[1], new.arguments[1]):
            return call("/", new.arguments[0], inside[1])
        return self._unfolded(new)

    def _without_count_factorials(self, x: Call) -> Expression | None:
        """Cancel ∏ count(i)! from above and below the line, as in Ewens' formula for one partition.

        It is finite and positive. Two products over one range are taken apart to find it.
        """
        factors = []
        excess: Counter[tuple[Expression, ...]] = Counter()  # of those above the line, by range
        for factor in factors_of(x):
            side = -1 if is_call(factor, "/") else 1
            match operands(factor, "/")[-1]:
                case Call("prod over", (term, i, *ends)):
                    up = call("factorial", call("count", i))
                    powers: dict[Expression, int] = {up: side, call("/", 1, up): -side}
                    inside = factors_of(term)
                    excess[*ends] += sum(powers.get(y, 0) for y in inside)
                    if (kept := [y for y in inside if y not in powers]) != inside:
                        if not kept:
                            continue
                        rest = call("prod over", product_of(kept), i, *ends)
                        factor = rest if side == 1 else call("^", rest, -1)
            factors.append(factor)
        is_cancelled = factors != factors_of(x) and not any(excess.values())
        return product_of(factors) if is_cancelled else None

    def _gains_a_pole(self, divisor: Expression, written: Expression) -> bool:
        """A Γ that comes to stand right below the line would give 0 where there was no value."""
        before, after = (len(reciprocal_gammas(x)[0]) for x in (divisor, written))
        return after > before and not self.is_defined(written)

    def _exp(self, y: Expression) -> Expression:
        """Write e^y as a product, with x for each e^log(x)."""
        if not calls(y, "log", "sum"):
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
                for i, factor in enumerate(factors):  # e^(m log a) is a^m
                    if not is_call(base := self._exp(factor), "exp"):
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
        if not (peeled := self._most_to_peel(m)):
            return x
        # Its factors are a + step · i, for i = 0, ..., m - 1.
        step = {"^": 0, "rf": 1, "ff": -1}[x.function]
        fewer = call("+", m, -peeled)
        last = (call("+", a, call("*", step, call("+", fewer, i))) for i in range(peeled))
        return call("*", call(x.function, a, fewer), *last)

    def _most_to_peel(self, count: Expression) -> int:
        """Give how many of so many terms are sure to be there, so that they can be split off."""
        counts = range(_MOST_PEELED, 0, -1)
        return next((m for m in counts if self.is_count(call("+", count, -m))), 0)

    def _indexed(self, x: Call) -> Expression:
        """Rewrite a sum or a product over an index, in the first of four ways that applies."""
        if over_blocks := self._by_sizes(x):
            return self.rewrite(over_blocks)
        if written_out := self._written_out(x):
            return written_out
        term, index, low, high = x.arguments
        (name,) = free_names(index)
        count = call("+", high, call("neg", low), 1)
        inside = self.within(x)
        new_term = inside.rewrite(term)
        x = call(x.function, new_term, index, low, high)
        # A product that only gains factors as the state grows has a plain ratio already.
        only_grows = x.function == "prod over" and not _varies(call("+", term, low), name)
        if (only_grows and not self.evaluated) or not self.is_count(count):
            return x
        closed = self.always(call("integer", low)) and _closed(x)
        if closed and inside.is_defined(term):
            return self.rewrite(closed)
        can_peel = self.evaluated and not calls(term, *BINDERS, *INDEXED)
        if not can_peel or not (peeled := self._most_to_peel(count)):
            return x
        fewer = call(x.function, new_term, index, low, call("+", high, -peeled))
        last = (substitute(term, {name: call("+", high, -i)}) for i in range(peeled))
        return call(OPERATIONS[x.function], fewer, *map(self.rewrite, last))

    def _written_out(self, x: Call) -> Expression | None:
        """Write a sum or a product term by term, if it has few terms at any state."""
        term, index, low, high = x.arguments
        (name,) = free_names(index)
        indices = _few_indices(low, high)
        if indices is None:
            # In Σ from i = k to 5, take each i from 1 on, with the term 0 while i < k.
            indices = _few_indices(number(1), high)
            if indices is None or not self.is_count(call("+", low, -1)):
                return None
            term = call("if", call("<=", low, index), term, int(EMPTY[x.function]))
        terms = (substitute(term, {name: number(i)}) for i in indices)
        return call(OPERATIONS[x.function], *map(self.rewrite, terms))

    def _by_sizes(self, x: Call) -> Expression | None:
        """Write Σ f(i) count(i) as Σ f(n_j), and ∏ f(i)^count(i) as ∏ f(n_j).

        count(i) is the number of blocks of size i, so each block is met once, at i = n_j.
        """
        term, index, low, high = x.arguments
        factors = factors_of(term)
        count = call("count", index)
        bases = []
        for factor in factors:
            match factor:
                case Call("^", (base, power)) if power == count:
                    bases.append(base)
                case Call("/", (_, Call("^", (base, power)))) if power == count:
                    bases.append(call("^", base, -1))
        if x.function == "sum over" and count in factors:
            factors.remove(count)
            function, f = "sum", product_of(factors)
        elif x.function == "prod over" and len(bases) == len(factors):
            function, f = "prod", product_of(bases)
        else:
            return None
        if free_names(call("+", f, low, high)) & BLOCK or Formula(f).reads_blocks:
            return None
        has_whole_ends = self.always(call("integer", low), call("integer", high))
        if not has_whole_ends or not self.within(x).is_defined(f):
            return None
        # Sizes run from 1 to n - k + 1. Where the index may not, the other blocks are left out.
        of_size = substitute(f, dict.fromkeys(free_names(index), _SIZE))
        empty = int(EMPTY[x.function])
        if not self.always(call("<=", low, 1)):
            of_size = call("if", call("<=", low, _SIZE), of_size, empty)
        if not self.always(call("<=", call("+", _N, call("neg", _K), 1), high)):
            of_size = call("if", call("<=", _SIZE, high), of_size, empty)
        return call(function, of_size)

    def _cases(self, test: Expression, first: Expression, second: Expression) -> Expression:
        """Drop a case that is never taken, or that only spells out the other at an edge."""
        scopes = self.given(test), self.given(call("not", test))
        if self.drops_cases and self.is_defined(call("if", test, 0, 0)):
            for special, usual in zip(scopes, (second, first)):
                if special._agree_at_an_edge(first, second):
                    return self.rewrite(usual)
        # if(test, F, 0) is a factor with F's own ratios. Any other `if` is evaluated whole.
        whole = self.evaluated or number(0) not in (first, second)
        inner = (replace(scope, evaluated=whole) for scope in scopes)
        return call("if", test, *(scope.rewrite(x) for scope, x in zip(inner, (first, second))))

    def _agree_at_an_edge(self, x: Expression, y: Expression) -> bool:
        """Say whether the guards allow only one block, singletons or n_j = 1, and there x = y."""
        edges: list[tuple[State, Value]]  # each state, with the size of its blocks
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
    """Say whether x reads the state, or any index other than `but_for`."""
    names = (part.name for part in parts(x) if isinstance(part, Name) and part.name != but_for)
    return any(name in STATE or is_index(name) for name in names) or calls(x, *BINDERS, "count")


def _few_indices(low: Expression, high: Expression) -> range | None:
    """Give low, ..., high, if they are plain integers, and are few but not none."""
    with suppress(*_NOT_SHOWN):
        if not _varies(low) and not _varies(high):
            (first, has_first), (last, has_last) = Formula(low).at(), Formula(high).at()
            are_whole = has_first is has_last is True and is_whole(first) and is_whole(last)
            if are_whole and 0 <= last - first < _MOST_WRITTEN_OUT:
                return range(int(first), int(last) + 1)
    return None


def _in_n_and_k(over_blocks: Call) -> Expression | None:
    """Write a sum such as Σ (n_j - 1) as n - k."""
    with suppress(*_NOT_SHOWN):
        value = Formula(over_blocks).at(GenericState())[0]
        if not any(map(is_block_symbol, parameters_of(value))):
            return formula_of(value)
    return None


def _closed(x: Call) -> Expression | None:
    """Give a sum or a product over an index in closed form, if it has one."""
    with suppress(*_NOT_SHOWN):
        if not (formula := Formula(x)).reads_blocks:
            values = (y.at(GenericState(), N_J, J)[0] for y in formula.arguments)
            if (closed := closed_form(x.function, *values)) is not None:
                return formula_of(closed)
    return None
