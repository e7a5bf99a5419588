"""Facts about the first stretch of a function of one count, for the solver, which lacks them.

The solver knows min and floor, but neither log nor the sum over the blocks. So tabulate:
floor(log(n_j)/6) is 0 up to n_j = 403, and the sum of min(n_u, 500) is n while no block is
larger than 500.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from math import factorial

from flint import fmpq

from ...arithmetic.conditions import (
    Condition,
    both,
    implies,
    integer,
    nonnegative,
    nonzero,
    positive,
    relations,
    zero,
)
from ...arithmetic.enclosures import sign
from ...arithmetic.regions import Region
from ...arithmetic.rings import Atom
from ...arithmetic.substitution import at, replace_atoms
from ...arithmetic.values import Undefined, Value, generator, parameters_of, product, symbol, total
from ...candidates.generic import N_U, K, N
from ...errors import LimitError, UndecidedError
from .states import States, least

_COUNTS = ("n", "k", "n_j", "n_i", "n_u")
_PIECEWISE = ("min", "max", "abs", "floor", "if")
_STOPS = (Undefined, UndecidedError, LimitError)
_RUNS, _SHORT_RUN, _MAX_DEGREE = 4, 10, 3


def facts_about_runs(states: States, condition: Condition, furthest: int) -> list[Condition]:
    """State facts about the parts of a condition, for counts up to `furthest`."""
    tabulate, facts = _Tables(furthest), list[Condition]()
    factors = {f: None for x in relations(condition) for f, _ in x.value.factors[1]}
    for factor in factors:
        if _is_beyond_the_solver(factor):
            facts += tabulate.signs(factor)
    for atom in dict.fromkeys(atom for factor in factors for atom in factor.atoms):
        if atom.kind in _PIECEWISE and _is_beyond_the_solver(generator(atom)):
            facts += tabulate.pieces(generator(atom))
    for term, whole in list(states.symbols.sums.items()):
        if whole.parameters <= parameters_of(condition):
            with suppress(*_STOPS):
                facts += _sum_of_small_blocks(states, term, whole, tabulate)
    return facts


def _is_beyond_the_solver(x: Value) -> bool:
    """Say whether x is a function of one count alone, with an atom that z3 does not know."""

    def opaque(atom: Atom) -> bool:
        inside = (inner for x in atom.arguments for inner in getattr(x, "atoms", ()))
        known = atom.kind in (*_PIECEWISE, "parameter") or not atom.parameters
        return not known or any(map(opaque, inside))

    return len(x.parameters) == 1 and x.parameters <= set(_COUNTS) and any(map(opaque, x.atoms))


def _sum_of_small_blocks(
    states: States, term: Value, whole: Value, tabulate: _Tables
) -> Iterator[Condition]:
    """While every block is within a summand's first, polynomial piece, so is the sum."""
    if term.parameters == {"n_u"} and term == N_U ** (m := int(term.numerator.total_degree())):
        yield both(
            nonnegative(whole - N), nonnegative((N - K + 1) ** m + K - 1 - whole)
        )  # convexity
    if not term.parameters.isdisjoint({"j", "n", "k"}) or all(
        a.kind == "parameter" for a in term.atoms
    ):
        return
    values = [at(term, {"n_u": fmpq(size)}) for size in range(1, _MAX_DEGREE + 2)]
    for degree in range(1, _MAX_DEGREE + 1):
        piece = _through(values[: degree + 1], N_U, 1)
        if _is_beyond_the_solver(term):
            end = tabulate.end_of_run(term, 1, lambda size, x: x - at(piece, {"n_u": size}) == 0)  # noqa: B023
        else:
            apart = both(integer(N_U), nonnegative(N_U - 1), nonzero(term - piece))
            end = least(Region(apart, within=states.parameters), N_U, degree + 2, 1 << 60) - 1
        if end > degree + 1 or degree == 1:
            yield implies(
                nonnegative(end - (N - K + 1)), zero(whole - states.symbols.sum_of(piece))
            )
        if end > degree + 1:
            return


def _through(values: list[Value], variable: Value, start: int) -> Value:
    """Give the polynomial with these values at start, start + 1, ..., by Newton's formula."""
    terms = []
    for order in range(len(values)):
        falling = product(variable - start - i for i in range(order))
        terms.append(values[0] * falling / factorial(order))
        values = [y - x for x, y in pairwise(values)]
    return total(terms)


class _Tables:
    def __init__(self, furthest: int) -> None:
        self.furthest = furthest
        self._atoms: dict[tuple[Atom, int], Value] = {}

    def _value(self, x: Value, count: int) -> Value:
        """Give x at a count. Its atoms, the slow part, recur in the other tables."""

        def image(atom: Atom) -> Value:
            if (atom, count) not in self._atoms:
                self._atoms[atom, count] = at(generator(atom), dict.fromkeys(_COUNTS, fmpq(count)))
            return self._atoms[atom, count]

        return replace_atoms(x, image)

    def end_of_run(self, x: Value, start: int, goes_on: Callable[[Value, Value], bool]) -> int:
        """Give the last count of the run from `start` in which goes_on(count, x) holds."""
        # The first long run's end is where a failure lies, if anywhere: look only just past it.
        last = self.furthest if start <= _SHORT_RUN else min(start + 2, self.furthest)
        for count in range(start, last + 1):
            with suppress(*_STOPS):
                if goes_on(fmpq(count), self._value(x, count)):
                    continue
            return count - 1
        return last

    def signs(self, x: Value) -> Iterator[Condition]:
        def run(start: int, first: Value, _: Value) -> tuple[int, Condition]:
            side = sign(first)
            end = self.end_of_run(x, start, lambda _, value: sign(value) == side)
            return end, positive(x * side) if side else zero(x)

        return self._runs(x, run)

    def pieces(self, x: Value) -> Iterator[Condition]:
        (name,) = x.parameters

        def run(start: int, first: Value, second: Value) -> tuple[int, Condition]:
            line = _through([first, second], symbol(name), start)
            end = self.end_of_run(
                x, start, lambda count, value: value - at(line, {name: count}) == 0
            )
            return end, zero(x - line)

        return self._runs(x, run)

    def _runs(
        self, x: Value, run: Callable[[int, Value, Value], tuple[int, Condition]]
    ) -> Iterator[Condition]:
        (name,), start = x.parameters, 1
        count = symbol(name)
        with suppress(*_STOPS):
            for _ in range(_RUNS):
                if start > self.furthest:
                    return
                end, fact = run(start, *(at(x, {name: fmpq(start + i)}) for i in (0, 1)))
                yield implies(both(nonnegative(count - start), nonnegative(end - count)), fact)
                start = end + 1
