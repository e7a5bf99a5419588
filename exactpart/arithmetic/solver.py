"""Ask z3 whether a condition on the parameters can hold, within a budget of work.

z3 decides linear problems with integers, and polynomial ones over the reals, but is erratic on a
mixture. So it is led, by these steps in turn:

1. An equation that gives one parameter in terms of the others is substituted.
2. The linear relaxation is tried, in which each product of atoms is a variable of its own.
3. min, max, abs and if are split into their cases.
4. Integrality is relaxed, and restored by cuts (t <= c or t >= c + 1) as solutions violate it, on
   each integer term and on the difference of each two.
5. If the degree is low, z3 is given the mixed problem after all.

Each step keeps every true solution. So the answer None, "there is no point", is a proof. A point
that is found is only likely, and the caller evaluates the condition there. `smtlib` writes the
`Script` that z3 reads, and explains the names in it.
"""

import signal
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import combinations
from typing import NamedTuple, TypeAlias

import z3
from flint import fmpq

from ..errors import LimitError, UndecidedError
from .axioms import branches
from .conditions import (
    Condition,
    Junction,
    Relation,
    both,
    conjuncts,
    has_total_atoms,
    map_values,
)
from .polynomials import coefficients_in, put
from .powers import power
from .rings import Atom
from .smtlib import Inconclusive, Script, number
from .substitution import at, condition_at, holds_at
from .values import ONE, Undefined, Value, parameters_of, varying_functions

WORK = 400_000  # z3's resource units for one question
_ROUNDS_OF_CUTS = 12
_MAX_SPLITS = 40
_MAX_DEGREE_WITH_INTEGERS = 3
_PATIENCE = 6  # after this many questions that used up their work, only linear ones are asked
_BACKSTOP = 10_000  # milliseconds, for work that z3 fails to count; a question takes a few


class _Z3(NamedTuple):
    """A context of z3, with its methods for polynomial problems and for those with integers."""

    context: z3.Context
    over_the_reals: z3.Tactic
    mixed: z3.Tactic


_IN_USE: dict[weakref.ref["Solver"], _Z3] = {}  # by solver, so that `_uninterrupted` frees them
_Found: TypeAlias = dict[str, Value] | None  # a likely point, or None if there is provably none
_Question = Callable[..., _Found]


def _uninterrupted(question: _Question) -> _Question:
    """Hold Ctrl-C back while z3's objects are made, used and freed.

    Their finalisers are Python code, and Python drops a KeyboardInterrupt that is raised in one.
    """

    def asked(*arguments: object) -> _Found:
        handler = signal.getsignal(signal.SIGINT)
        pressed = []
        holds = callable(handler) and threading.current_thread() is threading.main_thread()
        if holds:
            signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
        try:
            for solver in list(_IN_USE):
                if solver() is None:
                    _IN_USE.pop(solver, None)
            with suppress(Inconclusive):  # its traceback would keep the objects alive
                return question(*arguments)
            raise Inconclusive
        finally:
            if holds:
                signal.signal(signal.SIGINT, handler)
            if pressed:
                signal.raise_signal(signal.SIGINT)

    return asked


class Solver:
    """One z3 context. Each check has its own, so an answer never depends on earlier checks."""

    def __init__(self) -> None:
        self.questions = self._splits_left = 0
        self._patience = _PATIENCE

    @cached_property
    def _z3(self) -> _Z3:
        context = z3.Context()
        # z3's default strategy switches method by the clock. This one does not.
        mixed = z3.Then("simplify", "propagate-values", "solve-eqs", "smt", ctx=context)
        own = _Z3(context, z3.Tactic("qfnra-nlsat", context), mixed)
        _IN_USE[weakref.ref(self)] = own
        return own

    def solve(self, condition: Condition) -> _Found:
        """Give a likely point, or None if there is provably none, or raise `Inconclusive`."""
        self._splits_left = _MAX_SPLITS
        try:
            return self._solve(condition)
        except (UndecidedError, LimitError, Undefined):
            raise Inconclusive from None

    def _solve(self, condition: Condition) -> _Found:
        """Search, and give the value 1 to each parameter that turns out not to matter."""
        if isinstance(condition, bool):
            return {} if condition else None
        found = self._search(condition)
        return None if found is None else dict.fromkeys(sorted(condition.parameters), ONE) | found

    def _search(self, condition: Relation | Junction) -> _Found:
        """Take the steps of the module's list in turn, until one of them gives an answer."""
        if pinned := _solved_for(condition):
            name, value = pinned
            found = self._solve(condition_at(condition, {name: value}))
            if found is None:
                return None
            found = dict.fromkeys(parameters_of(value), ONE) | found
            return found | {name: at(value, found)}
        script = Script(condition, linearised=True)
        with suppress(Inconclusive):
            found = self._with_integers(script, [])
            # A point of the relaxation often meets the condition itself, which saves every split.
            if found is None or script.degree == 1 or holds_at(condition, found):
                return found
        piecewise = next((atom for atom in condition.atoms if _can_split(atom)), None)
        if piecewise and self._splits_left:
            self._splits_left -= 1
            return self._by_cases(condition, piecewise)
        if self._patience <= 0:
            raise Inconclusive
        return self._by_cuts(Script(condition))

    def _by_cases(self, condition: Condition, atom: Atom) -> _Found:
        """Solve in each case of a piecewise atom. There is no point only if no case has one."""
        doubt = None
        for guard, value in branches(atom):
            try:
                in_case = partial(put, name=atom.name, value=value)
                case = guard is not False and both(guard, map_values(condition, in_case))
                if (found := self._solve(case)) is not None:
                    return found
            except Inconclusive as unknown:
                doubt, self._splits_left = unknown, 0
        if doubt:
            raise doubt
        return None

    @_uninterrupted
    def _by_cuts(self, script: Script) -> _Found:
        """Solve over the reals, and add cuts until the solution respects integrality."""
        cuts = list[str]()
        with suppress(Inconclusive):
            for _ in range(_ROUNDS_OF_CUTS):
                model = self._model(
                    self._z3.over_the_reals.solver(), script.text(cuts, integers=False)
                )
                if model is None:
                    return None
                violated = list(self._cuts(model, list(script.integer_terms.values())))
                if not violated:
                    return self._point(model, script)
                cuts += violated
        if script.degree > _MAX_DEGREE_WITH_INTEGERS:  # z3 would not count that work
            raise Inconclusive
        return self._with_integers(script, cuts)

    @_uninterrupted
    def _with_integers(self, script: Script, cuts: list[str]) -> _Found:
        """Give z3 the problem with its integers declared as such."""
        model = self._model(self._z3.mixed.solver(), script.text(cuts, integers=True))
        return None if model is None else self._point(model, script)

    def _model(self, solver: z3.Solver, text: str) -> z3.ModelRef | None:
        """Give z3's solution of a script, or None if it has none."""
        self.questions += 1
        solver.set(rlimit=WORK, timeout=_BACKSTOP, ctrl_c=False)
        solver.from_string(text)
        answer = solver.check()
        if answer == z3.unknown:
            self._patience -= _PATIENCE if solver.reason_unknown() == "timeout" else 1
            raise Inconclusive
        return solver.model() if answer == z3.sat else None

    def _cuts(self, model: z3.ModelRef, terms: list[int]) -> Iterator[str]:
        """List true statements about integers that this solution breaks.

        Each entry of `sums` is a term, its value in the solution, a premise about integrality, and
        whether the solution claims that the term is whole. Two integers have a whole difference,
        while an integer and a fraction have neither a whole sum nor a whole difference.
        """
        values = {i: _approximate(self._read(model, f"t{i}")) for i in terms}
        flag = {i: z3.is_true(model.eval(z3.Bool(f"i{i}", self._z3.context), True)) for i in terms}
        sums = [(f"t{i}", values[i], f"i{i}", flag[i]) for i in terms]
        for i, j in combinations(terms, 2):
            difference = f"(- t{i} t{j})", values[i] - values[j]
            if flag[i] and flag[j]:
                sums.append((*difference, f"(and i{i} i{j})", True))
            elif flag[i] or flag[j]:
                sums.append((*difference, f"(= i{i} i{j})", False))
                sums.append((f"(+ t{i} t{j})", values[i] + values[j], f"(= i{i} i{j})", False))
        for term, value, premise, claimed in sums:
            low = fmpq(value.floor())
            below, above = f"(<= {term} {number(low)})", f"(>= {term} {number(low + 1)})"
            if claimed and value != low:
                yield f"(=> {premise} (or {below} {above}))"
            elif not claimed and value == low:
                yield f"(=> (= {term} {number(low)}) {premise})"

    def _read(self, model: z3.ModelRef, name: str) -> z3.ExprRef:
        """Give a variable's value in the solution, whether it was declared whole or real."""
        whole = model[z3.Int(f"w{name}", self._z3.context)]
        return model.eval(z3.Real(name, self._z3.context), True) if whole is None else whole

    def _point(self, model: z3.ModelRef, script: Script) -> dict[str, Value]:
        """Read the parameters' values off a solution."""
        return {
            atom.name: _exact(self._read(model, name))
            for atom, name in script.variables.items()
            if atom.kind == "parameter"
        }


def _solved_for(condition: Condition) -> tuple[str, Value] | None:
    """Find an equation that gives one parameter as a polynomial in the others."""
    for part in conjuncts(condition):
        if isinstance(part, Relation) and part.kind == "==" and part.value.is_polynomial:
            for atom in part.atoms:
                match coefficients_in(part.value, atom.name):
                    case [rest, fmpq() as slope] if atom.kind == "parameter":
                        if not varying_functions(rest):
                            return atom.name, -rest / slope
    return None


def _can_split(atom: Atom) -> bool:
    """Say whether an atom has cases that cover every point, also those where it is undefined."""
    guards = [guard for guard, _ in branches(atom) if not isinstance(guard, bool)]
    return bool(guards) and all(map(has_total_atoms, guards))


def _approximate(found: z3.ExprRef) -> fmpq:
    """Give z3's number as a rational: to 30 places, if it is irrational."""
    return fmpq((found.approx(30) if z3.is_algebraic_value(found) else found).as_string())


def _exact(found: z3.ExprRef) -> Value:
    """Give a rational, a root of a quadratic or of x^q = c exactly, and any other nearly."""
    near = _approximate(found)
    if not z3.is_algebraic_value(found):
        return near
    constant, *middle, lead = (fmpq(c.as_string()) for c in found.poly())
    if len(middle) == 1:
        centre = -middle[0] / (2 * lead)
        radius = power(centre**2 - constant / lead, fmpq(1, 2))
        return centre + radius if near > centre else centre - radius
    if not any(middle):
        return power(abs(constant / lead), fmpq(1, len(middle) + 1)) * (1 if near > 0 else -1)
    return near
