"""A case: assumptions on the state and the parameters, under which values can be compared.

A `Value` is a quotient of polynomials in atoms, which are symbols and calls such as (a)_n. Two are
seen to be equal only if their difference cancels. But (a)_n and (a)_(n + 1) are unrelated atoms. So
a case rewrites each atom in a form that does not depend on such shifts:

    if(t, x, y), min, max, abs    the branch that is taken
    (x)_m                         Γ(x + m)/Γ(x) if x + m > 0, where 1/Γ is 0 at a pole
    x^m                           exp(m log x) if x > 0
    anything else with m terms    the same with m - 1 terms, and one term, for as long as m >= 1

The arithmetic of values knows the recurrences of Γ and exp. By the last rule, the products of m and
of m + 1 factors come down to the same atom. Each step is an identity wherever the value is defined,
and is taken only if its condition is proved from the assumptions.

If the assumptions leave a test open, `Fork` is raised. `in_each_case` then starts again three
times, with the test's value negative, zero and positive. A value that is zero is solved for one of
its symbols, which is `pinned`: it is replaced wherever it stands.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from flint import fmpq

from ...arithmetic.axioms import branches
from ...arithmetic.conditions import (
    Condition,
    both,
    failure,
    integer,
    is_total,
    map_values,
    negation,
    nonnegative,
    nonzero,
    positive,
    relations,
    zero,
)
from ...arithmetic.factorials import falling, gamma, reciprocal_gamma, rising
from ...arithmetic.functions import apply
from ...arithmetic.indexed import EMPTY, OPERATIONS
from ...arithmetic.polynomials import by_functions, coefficients_in, replace_atoms
from ...arithmetic.powers import exp, log, power
from ...arithmetic.regions import Region
from ...arithmetic.rings import Atom
from ...arithmetic.substitution import Point, as_call, at, over
from ...arithmetic.values import (
    ONE,
    Symbolic,
    Undefined,
    Value,
    atoms_of,
    factors_of,
    gamma_scale,
    generator,
    is_rational_function,
    name_of,
    numerator_and_denominator,
    parameters_of,
    product,
)
from ...caching import cached
from ...candidates.generic import NoGenericForm
from ...display.cells import Cell
from ...display.report import Row
from ...display.sentences import prose
from ...errors import LimitError, UndecidedError
from ...formulas.evaluation import Result
from ...formulas.expression import is_index, joined
from ...formulas.writing import formula_of, formula_of_condition

NO_ARGUMENT = (Undefined, NoGenericForm, UndecidedError, LimitError)

_MOST_SPLIT_OFF = 12  # terms of one sum or product
_MOST_FORKS = 4  # one inside another
# A value with more terms, or a higher degree, would take minutes to factor, and is given up. Such
# values come from a case such as n = 158. Those in the proofs that succeed are far smaller.
_MOST_TERMS, _HIGHEST_DEGREE = 2_000, 60


def require(is_shown: bool) -> None:
    """Give up the argument unless a step of it has been shown."""
    if not is_shown:
        raise NoGenericForm


def _degree(x: Value) -> int:
    """Give the degrees above and below the line, added up. A monomial costs nothing."""
    sides = (x.numerator, x.denominator) if isinstance(x, Symbolic) else ()
    return sum(int(p.total_degree()) for p in sides if len(p) > 1)


def _small(x: Value) -> Value:
    """Give x back, or give up the argument if x is too large to work with."""
    for p in (x.numerator, x.denominator) if isinstance(x, Symbolic) else ():
        is_easy = len(p) == 1 or sum(degree > 0 for degree in p.degrees()) == 1
        require(len(p) <= _MOST_TERMS and (is_easy or p.total_degree() <= _HIGHEST_DEGREE))
    return x


def said(template: str, *values: Value) -> list[Cell]:
    """Write a sentence with a formula for each value."""
    sums = (by_functions(x) if isinstance(x, Symbolic) else [x] for x in values)
    return prose(template, *(joined("+", map(formula_of, terms)) for terms in sums))


def part_in(x: Value, name: str) -> Value:
    """Give the product of those factors of x that hold the variable of this name."""
    return product(f**e for f, e in factors_of(x)[1] if name in f.parameters)


@dataclass
class Fork(Exception):
    """The work cannot go on until it is known whether this value is negative, zero or positive."""

    value: Value


@dataclass(frozen=True, eq=False)
class Case:
    """The values of the symbols that lie in `region`.

    `counts` names the symbols of the state on which it may fork, beside the `parameters`. A symbol
    that stands for any block, or for an index, is not among them: it has many values at once.
    """

    region: Region
    parameters: tuple[str, ...]
    counts: tuple[str, ...] = ()
    pinned: Point = field(default_factory=dict)
    forks: tuple[Condition, ...] = ()  # the assumptions that were added by forking

    def given(self, *conditions: Condition) -> Case:
        return replace(self, region=Region(both(*conditions), within=self.region))

    def running(self, index: Value, low: Value, high: Value) -> Case:
        """Give the case in which the index is one of low, ..., high."""
        require(name_of(index) not in parameters_of(self.region.condition))  # of an outer sum
        return self.given(integer(index), nonnegative(index - low), nonnegative(high - index))

    def words(self) -> list[Cell]:
        """Say what has been assumed by forking, to follow a sentence's first clause."""
        return [y for x in self.forks for y in (", with ", formula_of_condition(x))]

    def shows(self, condition: Condition) -> bool:
        """Say whether a condition, as it is written, is proved to hold throughout."""
        return condition is True or self.region.excludes(failure(condition))

    @cached
    def holds(self, condition: Condition) -> bool:
        """Say the same, after simplifying it and finding the signs of its atoms."""
        condition = self.region.simplify(map_values(condition, self.simplified))
        signs = (self._sign(x) for x in atoms_of(condition) if x.kind != "parameter")
        return self.given(*signs).shows(condition)

    @cached
    def _sign(self, atom: Atom) -> Condition:
        """Give what is shown of an atom: that it is positive, or is a sum of terms >= 0."""
        x = generator(atom)
        if atom.kind == "sum over":
            term, *limits = atom.arguments
            return not self.running(*limits).holds(nonnegative(term)) or nonnegative(x)
        return not self.shows(positive(x)) or positive(x)

    def has_no_pole(self, x: Value) -> bool:
        return self.holds(nonzero(numerator_and_denominator(x)[1]))

    def decides(self, test: Condition) -> bool | None:
        """Give the truth value of a test, forking if need be, or None if it has no one value."""
        test = map_values(test, self.simplified)
        if self.shows(test):
            return True
        if self.shows(negation(test)):
            return False
        for part in relations(test):
            has_one_value = is_total(part) and part.parameters <= {*self.counts, *self.parameters}
            if has_one_value and not self.shows(part) and not self.shows(negation(part)):
                raise Fork(part.value)
        return None

    def in_each_case(self, work: Callable[[Case], list[Row]]) -> list[Row]:
        """Do the work, in as many cases as it takes, and give the lines that it writes."""
        try:
            return work(self)
        except Fork as fork:
            require(len(self.forks) < _MOST_FORKS)
            return [row for case in self._by_sign(fork.value) for row in case.in_each_case(work)]

    def _by_sign(self, x: Value) -> Iterator[Case]:
        """List those of the cases x < 0, x = 0 and x > 0 that may occur."""
        for test, pinned in ((positive(-x), {}), (zero(x), self._solved(x)), (positive(x), {})):
            if not self.region.excludes(test):
                earlier = {name: at(y, pinned) for name, y in self.pinned.items()}
                yield replace(self.given(test), pinned=earlier | pinned, forks=(*self.forks, test))

    def _solved(self, x: Value) -> dict[str, Value]:
        """Solve x = 0 for a count or else a parameter, if it is linear in one."""
        for name in (*self.counts, *self.parameters):
            match coefficients_in(x, name):
                case [rest, fmpq() as slope] if is_rational_function(rest):
                    return {name: -rest / slope}
        return {}

    def value(self, result: Result, assumed: bool = False) -> Value:
        """Simplify a formula's value. That it has one is proved, unless that is `assumed`."""
        value, defined_if = result
        require(assumed or self.holds(defined_if))
        return self.simplified(value)

    def simplified(self, x: Value) -> Value:
        """Give a value that equals x throughout the case, wherever x is defined."""
        x = _small(at(_small(x), self.pinned))
        atoms = x.atoms if isinstance(x, Symbolic) else ()
        require(sum(_degree(self._atom(atom)) for atom in atoms) <= _HIGHEST_DEGREE)
        return _small(replace_atoms(x, self._atom))

    @cached
    def _atom(self, atom: Atom) -> Value:
        if atom.kind == "parameter" or not atom.parameters:
            return generator(atom)
        if cases := branches(atom):
            (test, first), (_, second), _ = cases
            holds = self.decides(test)
            return generator(atom) if holds is None else self.simplified(first if holds else second)
        if atom.kind in EMPTY:
            return self._series(atom.kind, *atom.arguments)
        name, given = as_call(atom)
        arguments = list(map(self.simplified, given))
        match name, arguments:
            case "^", [x, m]:
                return self._power(x, m)
            case "rf", [x, m]:
                return self._rising(x, m)
            case "binomial", [x, m] if self.shows(positive(x + 1)) or self.shows(nonnegative(m)):
                return self.simplified(falling(x, m)) * reciprocal_gamma(m + 1)
        return apply(name, *arguments)[0] / gamma_scale(atom)

    def _can_shorten(self, count: Value) -> bool:
        """Say whether so many terms are sure to have a last one. Very many are left whole."""
        has_a_term = self.shows(both(integer(count), positive(count)))
        return has_a_term and not self.shows(positive(count - _MOST_SPLIT_OFF))

    def _power(self, x: Value, m: Value) -> Value:
        """Give x^m. Under a sum, where no factor can be split off for good, x = 0 stands apart."""
        content, factors = factors_of(x)
        sizes = [(f if self.holds(positive(f)) else -f, e) for f, e in factors]
        if self.holds(both(positive(x), *(positive(f) for f, _ in sizes))):
            return power(abs(content), m) * product(exp(e * m * log(f)) for f, e in sizes)
        if any(map(is_index, parameters_of(m))):
            self.decides(zero(x))
        return x * self._power(x, m - 1) if self._can_shorten(m) else power(x, m)

    def _rising(self, x: Value, m: Value) -> Value:
        """Give (x)_m. A falling factorial keeps its largest factor, so loses the least."""
        if self.shows(positive(x + m)):
            return gamma(x + m) * reciprocal_gamma(x)
        if not self._can_shorten(m):
            return rising(x, m)
        if parameters_of(x + m) <= set(self.parameters):
            return x * self._rising(x + 1, m - 1)
        return self._rising(x, m - 1) * (x + m - 1)

    def _series(self, kind: str, given: Value, index: Value, low: Value, high: Value) -> Value:
        """Give a sum or a product over an index. A sum's constant factor is put in front."""
        name = name_of(index)
        term = self.running(index, low, high).simplified(given)
        if not self._can_shorten(high - low + 1):
            whole = over(kind, term, index, low, high)
            return whole if term - given == 0 else self.simplified(whole)
        constant: Value = ONE
        if kind == "sum over":
            if self.running(index, low + 1, high).simplified(term) == 0:  # as 0^i is
                return self.simplified(at(term, {name: low}))
            constant = term / part_in(term, name)
        term /= constant
        pieces = over(kind, term, index, low, high - 1), at(term, {name: high})
        return constant * self.simplified(apply(OPERATIONS[kind], *pieces)[0])
