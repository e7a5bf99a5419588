"""A base measure: finitely many atoms, and some share of a sympy.stats distribution."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cmp_to_key, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from ..arithmetic.conditions import nonnegative, zero
from ..arithmetic.values import ONE, ZERO, Value, total
from ..errors import InputError, is_sequence
from ..formulas.parsing.refusals import excerpt
from .cells import Cell, CellReader, Gap, Point, holders, is_number, order, read_point
from .numbers import Numbers

if TYPE_CHECKING:
    from ..laws.sampling.draws import Source
    from .variables import Variable


class BaseMeasure(Mapping[Any, Any]):
    """A mapping from each atom to its mass. The mass `rest` is spread as `distribution`."""

    def __init__(
        self,
        atoms: Mapping[Point, Value],
        names: Mapping[Point, Any],  # each point as the user gave it
        variable: Variable | None,
        numbers: Numbers,
    ) -> None:
        self._atoms = {point: mass for point, mass in atoms.items() if mass != 0}
        self._names, self._variable, self._numbers = names, variable, numbers
        self._rest = ONE - total(atoms.values()) if variable else ZERO

    @classmethod
    def read(cls, base: Any, numbers: Numbers) -> BaseMeasure:
        if isinstance(base, BaseMeasure):
            numbers.symbols.update(base._numbers.symbols)
            numbers.floats |= base._numbers.floats
            return cls(base._atoms, base._names, base._variable, numbers)
        if hasattr(base, "free_symbols") and not hasattr(base, "items"):
            from .variables import read_distribution

            if not isinstance(base := read_distribution(base, numbers), dict):
                return cls({}, {}, base, numbers)
        if not hasattr(base, "items") or not len(base):
            raise InputError(
                f"base={reprlib.repr(base)} must be a mapping from points to probabilities, or a "
                'sympy.stats variable such as Normal("x", 0, 1).'
            )
        atoms, names = dict[Point, Value](), dict[Point, Any]()
        for name, mass in base.items():
            if (point := read_point(name, numbers)) in names:
                raise InputError(f"base lists one point twice, as {names[point]!r} and {name!r}.")
            atoms[point], names[point] = numbers.read(mass, f"base[{name!r}]"), name
        masses = numbers.rescaled([*atoms.values()], [mass for _, mass in base.items()])
        atoms, whole = dict(zip(atoms, masses)), total(masses)
        if numbers.rule_out(*map(nonnegative, atoms.values()), zero(whole - 1)):
            shown = excerpt(", ".join(map(numbers.text, atoms.values())))
            raise InputError(
                f"base has the masses {shown}, with the sum {numbers.text(whole)}: each must be "
                "at least 0, and their sum must be 1."
            )
        return cls(atoms, names, None, numbers)

    @property
    def rest(self) -> Any:
        return self._numbers.to_python(self._rest)

    @property
    def distribution(self) -> Any:
        """The sympy.stats distribution, or None if the base is a finite mapping."""
        return self._variable and self._variable.law

    @property
    def has_atoms(self) -> bool:
        return bool(self._atoms) or not (self._variable and self._variable.is_diffuse)

    def probability(self, cell: Any) -> Any:
        """Give the mass of a cell: a set of points, or a SymPy set."""
        numbers = self._numbers.copy()
        read = self._reader(numbers).read(cell)
        pieces = filter(read.holds, self._pieces([read], numbers))
        return numbers.to_python(total(self._mass(piece, numbers) for piece in pieces))

    # What a Dirichlet process asks of it.

    def masses_of_partition(self, cells: Any, numbers: Numbers) -> list[Value]:
        """Give each cell's mass. Intervals may share an end, or leave it out, if it has no mass."""
        given = _sequence(cells, "cells", "sets of points or SymPy sets")
        read = list(map(self._reader(numbers).read_part, given))
        masses: list[list[Value]] = [[] for _ in read]
        pieces = self._pieces(read, numbers)
        for piece, inside in zip(pieces, holders(pieces, read)):
            mass = self._mass(piece, numbers)
            if len(inside) > 1 and (mass != 0 or piece in self._names):
                first, second = (excerpt(str(given[i])) for i in inside[:2])
                raise InputError(
                    f"The cells {first} and {second} overlap in {self._shown(piece, numbers)}: "
                    "each point must be in exactly one cell."
                )
            if inside:
                masses[inside[0]].append(mass)
            elif mass != 0:
                raise InputError(
                    f"The cells {excerpt(str(given))} do not cover {self._shown(piece, numbers)}, "
                    f"which has the mass {excerpt(numbers.text(mass))}: each point must be in "
                    "exactly one cell."
                )
        return list(map(total, masses))

    def updated(
        self, alpha: Value, observations: Any, numbers: Numbers
    ) -> tuple[Value, BaseMeasure]:
        """Give α + n and (αH + Σ δ)/(α + n)."""
        names, counts = dict(self._names), Counter[Point]()
        for name, times in _tallied(_sequence(observations, "observations", "points")):
            point = read_point(name, numbers, numeric=bool(self._variable))
            if not (
                point in counts
                or point in self._atoms
                or (self._variable and self._variable.may_give(point, numbers))
            ):
                raise InputError(
                    f"The observation {name!r} is not a value that the base {excerpt(repr(self))} "
                    "can give, so there is no posterior."
                )
            counts[point] += times
            names.setdefault(
                point,
                numbers.to_python(point) if isinstance(name, str) and self._variable else name,
            )
        strength = alpha + counts.total()
        atoms = {
            point: (alpha * self._atoms.get(point, ZERO) + counts[point]) / strength
            for point in (*self._atoms, *counts)
        }
        return strength, BaseMeasure(atoms, names, self._variable, numbers)

    def draws(self, source: Source, size: int) -> list[Any]:
        """Draw independently. Atoms are chosen exactly; the distribution gives floats."""
        from ..laws.sampling.draws import Choice

        weights = [*self._atoms.values(), self._rest]
        for weight in weights:
            self._numbers.require_plain(weight)
        chosen, atoms = Choice(weights).many(source, size).tolist(), list(self)
        levels = source.rng.random(chosen.count(len(atoms))).tolist()
        fresh = iter(self._variable.quantiles(levels) if self._variable else [])
        return [atoms[i] if i < len(atoms) else next(fresh) for i in chosen]

    def _reader(self, numbers: Numbers) -> CellReader:
        variable = self._variable
        return CellReader(numbers, bool(variable), bool(variable and variable.is_diffuse))

    def _pieces(self, cells: Sequence[Cell], numbers: Numbers) -> list[Point | Gap]:
        """Cut the space so finely that each piece is inside or outside each cell."""
        if not self._variable:
            return list(self._names)
        marks = dict.fromkeys(mark for cell in cells for mark in cell.marks)
        if (
            not self._variable.is_diffuse
        ):  # or a gap would count the distribution's mass there again
            marks |= self._atoms
        ends = sorted(marks, key=cmp_to_key(partial(order, numbers=numbers)))
        return [*(Gap(*pair) for pair in pairwise([None, *ends, None])), *(marks | self._atoms)]

    def _mass(self, piece: Point | Gap, numbers: Numbers) -> Value:
        """An atom of the mapping is a piece of its own, so a gap does not count it."""
        spread = self._rest * self._variable.mass(piece, numbers) if self._variable else ZERO
        if isinstance(piece, Gap) or piece not in self._atoms:
            return spread
        return self._atoms[piece] + spread

    def _shown(self, piece: Point | Gap, numbers: Numbers) -> str:
        if not isinstance(piece, Gap):
            return f"the point {numbers.text(piece) if is_number(piece) else repr(piece)}"
        low, high = ("oo" if x is None else numbers.text(x) for x in piece)
        return f"Interval.open({'-' * (piece.low is None)}{low}, {high})"

    # As a mapping.

    def __len__(self) -> int:
        return len(self._atoms)

    def __iter__(self) -> Iterator[Any]:
        return map(self._names.__getitem__, self._atoms)

    def __getitem__(self, name: Any) -> Any:
        """A discrete distribution's atoms can be looked up too, though they are not listed."""
        numbers = self._numbers.copy()
        mass = self._mass(read_point(name, numbers, numeric=bool(self._variable)), numbers)
        if mass == 0:
            raise KeyError(name)
        return numbers.to_python(mass)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, BaseMeasure):
            return self._variable is None and super().__eq__(other) is True
        return (self._variable, self._atoms.keys()) == (
            other._variable,
            other._atoms.keys(),
        ) and all(mass - other._atoms[point] == 0 for point, mass in self._atoms.items())

    def __hash__(self) -> int:
        return hash((self._variable, len(self)))

    def __repr__(self) -> str:
        text = self._numbers.text
        entries = (
            f"{text(x) if is_number(x) else repr(x)}: {text(p)}" for x, p in self._atoms.items()
        )
        atoms = "{" + ", ".join(entries) + "}"
        if not self._variable:
            return atoms
        return f"({text(self._rest)}) {self._variable} + {atoms}" if self else str(self._variable)


def _tallied(given: list[Any]) -> list[tuple[Any, int]]:
    """Count the repeats, so that each value is read once. Equal values of two types may differ."""
    try:
        return [(x, times) for (x, _), times in Counter(zip(given, map(type, given))).items()]
    except TypeError:  # reading the one that has no hash will say so
        return [(x, 1) for x in given]


def _sequence(given: Any, name: str, kind: str) -> list[Any]:
    given = given.tolist() if hasattr(given, "tolist") and given.ndim != 1 else given
    if not is_sequence(given) or hasattr(given, "is_Interval"):
        raise InputError(f"{name}={reprlib.repr(given)} must be a list of {kind}.")
    return list(given)
