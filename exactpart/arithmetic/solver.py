"""Ask z3 whether a condition can hold, within a budget of work.

z3 decides polynomial inequalities over the reals, but is erratic once integers enter. So
integrality is relaxed, and restored by cuts (t <= c or t >= c + 1) as solutions violate it, on
each integer term and on the difference of each two. z3's own integer search is the last resort,
and the first if all is linear.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import z3
from flint import fmpq

from .axioms import facts_about
from .box import moderate_bounds
from .conditions import Condition, Junction, Relation
from .powers import power
from .rings import Atom
from .values import Symbolic, Value, numerator_and_denominator

WORK = 400_000  # z3's resource units for one question
_ROUNDS_OF_CUTS = 12
_MAX_DEGREE = 60


class Unknown(Exception):
    """The solver reached no answer within its budget."""


class _Script:
    """A condition, with the facts about its atoms, in SMT-LIB."""

    def __init__(self, condition: Condition) -> None:
        self.variables: dict[Atom, str] = {}
        self.integer_terms: dict[Symbolic, int] = {}  # t3 is the term, and i3 its integrality
        self.assertions: list[str] = []
        self.linear = True
        self.assertions.append(self.condition(condition))

    def text(self, extra: list[str]) -> str:
        lines = [f"(declare-const {name} Real)" for name in self.variables.values()]
        for i in self.integer_terms.values():
            lines.append(f"(declare-const t{i} Real) (declare-const i{i} Bool)")
            lines.append(f"(declare-const z{i} Int)")
        return "\n".join(lines + [f"(assert {line})" for line in self.assertions + extra])

    def condition(self, condition: Condition) -> str:
        if isinstance(condition, bool):
            return str(condition).lower()
        if isinstance(condition, Junction):
            return f"({condition.kind} {' '.join(map(self.condition, condition.parts))})"
        return self.relation(condition)

    def relation(self, given: Relation) -> str:
        """State a sign through the signs of the factors, which keeps the degrees low."""
        content, factors = given.value.factors
        terms = [(self.polynomial(factor), exponent) for factor, exponent in factors]
        defined = " ".join(f"(distinct {f} 0.0)" for f, exponent in terms if exponent < 0)
        vanishes = "(or false " + " ".join(f"(= {f} 0.0)" for f, e in terms if e > 0) + ")"
        sign = "true" if content > 0 else "false"
        for f, exponent in terms:
            if exponent % 2:
                sign = f"(xor {sign} (< {f} 0.0))"
        if given.kind in ("integer", "fractional"):
            claim = f"i{self.integer_term(given.value)}"
            claim = claim if given.kind == "integer" else f"(not {claim})"
        else:
            claim = {
                ">": f"(and (not {vanishes}) {sign})",
                ">=": f"(or {vanishes} {sign})",
                "==": vanishes,
                "!=": f"(not {vanishes})",
            }[given.kind]
        return f"(and {claim} {defined})"

    def integer_term(self, x: Symbolic) -> int:
        if x not in self.integer_terms:
            i = self.integer_terms[x] = len(self.integer_terms)
            p, q = map(self.polynomial, numerator_and_denominator(x))
            self.linear &= x.is_polynomial
            self.assertions.append(f"(or (= {q} 0.0) (= (* t{i} {q}) {p}))")
        return self.integer_terms[x]

    def polynomial(self, x: Value) -> str:
        if not isinstance(x, Symbolic):
            return _number(x)
        if x.numerator.total_degree() > _MAX_DEGREE:
            raise Unknown
        self.linear &= x.numerator.total_degree() <= 1
        names = [self.variable(atom) if atom in x.atoms else "" for atom in x.ring.atoms]
        terms = [
            f"(* {_number(c)} 1.0{''.join(f' {name}' * int(e) for name, e in zip(names, powers))})"
            for powers, c in x.numerator.terms()
        ]
        return f"(+ 0.0 {' '.join(terms)})"

    def variable(self, atom: Atom) -> str:
        if atom not in self.variables:
            g = self.variables[atom] = f"x{len(self.variables)}"
            if atom.parameters and atom.kind != "parameter":
                self.assertions.append(self.condition(facts_about(atom)))
            elif not atom.parameters and (ends := moderate_bounds(atom)):
                self.assertions.append(f"(<= {_number(ends[0])} {g} {_number(ends[1])})")
            elif atom.kind == "exp":
                self.assertions.append(f"(> {g} 0.0)")
            if atom.kind == "root" and atom.order <= 6:
                x, self.linear = self.polynomial(atom.arguments[0]), False
                is_root = f"(and (>= {g} 0.0) (= (*{f' {g}' * atom.order}) {x}))"
                self.assertions.append(f"(or (< {x} 0.0) {is_root})")
        return self.variables[atom]


def _number(x: Value) -> str:
    size = f"(/ {abs(x.p)}.0 {x.q}.0)"
    return f"(- {size})" if x < 0 else size


class Solver:
    """One z3 context. Each check has its own, so an answer never depends on earlier checks."""

    def __init__(self) -> None:
        self._context = z3.Context()
        self._over_the_reals = z3.Tactic("qfnra-nlsat", self._context)

    def solve(self, condition: Condition) -> dict[str, Value] | None:
        """Give a likely point, or None if there is provably none. Raise `Unknown` otherwise."""
        script, cuts = _Script(condition), list[str]()
        terms = list(script.integer_terms.values())
        try:
            for _ in range(0 if script.linear else _ROUNDS_OF_CUTS):
                model = self._model(self._over_the_reals.solver(), script.text(cuts))
                if model is None:
                    return None
                violated = list(self._cuts(model, terms))
                if not violated:
                    return self._point(model, script)
                cuts += violated
        except Unknown:
            pass
        exact = [
            f"(ite i{i} (= t{i} (to_real z{i})) (< (to_real z{i}) t{i} (to_real (+ z{i} 1))))"
            for i in terms
        ]
        model = self._model(z3.SimpleSolver(self._context), script.text(cuts + exact))
        return None if model is None else self._point(model, script)

    def _model(self, solver: Any, text: str) -> Any:
        solver.set(rlimit=WORK, ctrl_c=False)
        solver.from_string(text)
        answer = solver.check()
        if answer == z3.unknown:
            raise Unknown
        return solver.model() if answer == z3.sat else None

    def _cuts(self, model: Any, terms: list[int]) -> Iterator[str]:
        """List true statements about integers that this solution breaks."""
        values = {i: _approximate(self._read(model, f"t{i}")) for i in terms}
        flag = {i: z3.is_true(model.eval(z3.Bool(f"i{i}", self._context), True)) for i in terms}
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
            below, above = f"(<= {term} {_number(low)})", f"(>= {term} {_number(low + 1)})"
            if claimed and value != low:
                yield f"(=> {premise} (or {below} {above}))"
            elif not claimed and value == low:
                yield f"(=> (= {term} {_number(low)}) {premise})"

    def _read(self, model: Any, name: str) -> Any:
        return model.eval(z3.Real(name, self._context), True)

    def _point(self, model: Any, script: _Script) -> dict[str, Value]:
        return {
            atom.name: _exact(self._read(model, name))
            for atom, name in script.variables.items()
            if atom.kind == "parameter"
        }


def _approximate(number: Any) -> Value:
    return fmpq((number.approx(30) if z3.is_algebraic_value(number) else number).as_string())


def _exact(number: Any) -> Value:
    """Give a rational, a root of a quadratic or of x^q = c exactly, and any other nearly."""
    near = _approximate(number)
    if not z3.is_algebraic_value(number):
        return near
    constant, *middle, lead = (fmpq(c.as_string()) for c in number.poly())
    if len(middle) == 1:
        centre = -middle[0] / (2 * lead)
        radius = power(centre**2 - constant / lead, fmpq(1, 2))
        return centre + radius if near > centre else centre - radius
    if not any(middle):
        return power(abs(constant / lead), fmpq(1, len(middle) + 1)) * (1 if near > 0 else -1)
    return near
