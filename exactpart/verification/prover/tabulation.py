"""Facts about the first stretch of a function of one count, for the solver, which lacks them.

The prover asks a solver (z3) about a generic state, in which the counts are symbols: n items, k
blocks, and the sizes n_j, n_i and n_u of some blocks. The solver knows min and floor, but neither
log nor the sum over the blocks. So tabulate: floor(log(n_j)/6) is 0 up to n_j = 403, and the sum of
min(n_u, 500) is n while no block is larger than 500.

Each fact has the form "while the count is in this run, the function has this sign, or is this
polynomial", and is checked exactly at every count of the run. So it is true of every state, and
telling it to the solver can only sharpen its bound on the first failure.

A `Value` is a quotient of polynomials in atoms. An `Atom` is a symbol, or a function such as log at
some arguments, and `generator` gives it as a value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from math import inf

from flint import fmpq

from ...arithmetic.conditions import (
    Condition,
    both,
    implies,
    integer,
    is_total,
    nonnegative,
    nonzero,
    positive,
    relations,
    zero,
)
from ...arithmetic.enclosures import sign
from ...arithmetic.interpolation import interpolate
from ...arithmetic.polynomials import replace_atoms
from ...arithmetic.regions import Region
from ...arithmetic.rings import Atom
from ...arithmetic.substitution import at
from ...arithmetic.values import (
    Symbolic,
    Undefined,
    Value,
    atoms_of,
    generator,
    is_rational_function,
    parameters_of,
    symbol,
)
from ...caching import cached
from ...candidates.generic import N_U, K, N
from ...errors import LimitError, UndecidedError
from .states import States, least

_COUNTS = ("n", "k", "n_j", "n_i", "n_u")
_PIECEWISE = ("min", "max", "abs", "floor", "if")
_STOPS = (Undefined, UndecidedError, LimitError)  # a run ends where a value cannot be had
_SHORT_RUN = 10  # no run is started past this count
_MAX_DEGREE = 3  # of a summand's first piece


class Tables:
    """Tabulates functions of one count, up to `furthest`."""

    def __init__(self, furthest: float) -> None:
        self.furthest = int(furthest)

    def are_needed_for(self, conditions: list[Condition]) -> bool:
        return any(map(_is_beyond_the_solver, _parts(conditions)))

    def facts_about_functions(self, conditions: list[Condition]) -> list[Condition]:
        """State the first runs of one sign of each factor, and the first pieces of each atom."""
        facts: list[Condition] = []
        for x in filter(_is_beyond_the_solver, _parts(conditions)):
            piecewise = x.atoms[0].kind in _PIECEWISE and x == generator(x.atoms[0])
            facts += self._runs(x, self._line if piecewise else self._sign)
        return facts

    def facts_about_sums(self, states: States, conditions: list[Condition]) -> list[Condition]:
        """State bounds on each sum over the blocks that occurs in the conditions."""
        facts: list[Condition] = []
        for term, whole in list(states.symbols.sums.items()):
            if parameters_of(whole) <= parameters_of(*conditions):
                with suppress(*_STOPS):
                    facts += states.facts_about_sum(term, whole)
                    facts += filter(is_total, self._sum(states, term, whole))
        return facts

    def _sum(self, states: States, term: Value, whole: Value) -> Iterator[Condition]:
        """While every block is within a summand's first, polynomial piece, so is the sum."""
        largest = N - K + 1
        if isinstance(term, fmpq):
            return
        # A sum of powers of the sizes is least for singletons, and greatest with one large block.
        if term == N_U ** (m := int(term.numerator.total_degree())):
            yield both(nonnegative(whole - N), nonnegative(largest**m + K - 1 - whole))
        if term.parameters & {"j", "n", "k"} or is_rational_function(term):
            return
        values = [at(term, {"n_u": fmpq(size)}) for size in range(1, _MAX_DEGREE + 2)]
        for degree in range(1, _MAX_DEGREE + 1):
            piece = interpolate(values[: degree + 1], N_U, 1)
            if _is_beyond_the_solver(term):
                end = self._end_of_run(term - piece, 1, 0)
            else:
                apart = both(integer(N_U), nonnegative(N_U - 1), nonzero(term - piece))
                end = least(Region(apart, within=states.parameters), N_U, degree + 2, inf) - 1
            if end > degree + 1:
                yield implies(
                    nonnegative(end - largest), zero(whole - states.symbols.sum_of(piece)[1])
                )
                return

    def _runs(
        self, x: Value, run: Callable[[Value, int], tuple[int, Condition]]
    ) -> Iterator[Condition]:
        """State the first runs of x. `run` gives the end of one from its start, and what holds on
        it.
        """
        count = symbol(*parameters_of(x))
        start = 1
        with suppress(*_STOPS):
            # A failure lies where the first long run ends, if anywhere, so stop after it.
            while start <= min(_SHORT_RUN, self.furthest):
                end, fact = run(x, start)
                yield implies(both(nonnegative(count - start), nonnegative(end - count)), fact)
                start = end + 1

    def _sign(self, x: Value, start: int) -> tuple[int, Condition]:
        """Find the run on which x keeps its sign."""
        side = sign(self._value(x, start))
        return self._end_of_run(x, start, side), positive(x * side) if side else zero(x)

    def _line(self, x: Value, start: int) -> tuple[int, Condition]:
        """Find the run on which x keeps to the line through its first two values."""
        values = [self._value(x, start), self._value(x, start + 1)]
        if any(isinstance(y, Symbolic) for y in values):
            return self._sign(x, start)
        gap = x - interpolate(values, symbol(*parameters_of(x)), start)
        return self._end_of_run(gap, start, 0), zero(gap)

    def _end_of_run(self, x: Value, start: int, side: int) -> int:
        """Give the last count up to which x has this sign, as it has at `start`."""
        for count in range(start + 1, self.furthest + 1):
            with suppress(*_STOPS):
                if sign(self._value(x, count)) == side:
                    continue
            return count - 1
        return self.furthest

    def _value(self, x: Value, count: int) -> Value:
        """Give x at a count."""
        return replace_atoms(x, lambda atom: self._atom_at(atom, count))

    @cached
    def _atom_at(self, atom: Atom, count: int) -> Value:
        """Give an atom at a count. This is the slow part, and atoms recur in several tables."""
        return at(generator(atom), dict.fromkeys(_COUNTS, fmpq(count)))


def _parts(conditions: list[Condition]) -> list[Symbolic]:
    """List the factors of these conditions, and their piecewise atoms."""
    values = [part.value for condition in conditions for part in relations(condition)]
    factors = [factor for x in values for factor, _ in x.factors[1]]
    atoms = [generator(atom) for x in factors for atom in x.atoms if atom.kind in _PIECEWISE]
    return [x for x in dict.fromkeys([*factors, *atoms]) if isinstance(x, Symbolic)]


def _is_beyond_the_solver(x: Symbolic) -> bool:
    """Say whether x is a function of one count alone, with an atom that z3 does not know."""

    def opaque(atom: Atom) -> bool:
        known = atom.kind in (*_PIECEWISE, "parameter") or not atom.parameters
        return not known or any(map(opaque, atoms_of(*atom.arguments)))

    return len(x.parameters) == 1 and x.parameters <= set(_COUNTS) and any(map(opaque, x.atoms))
