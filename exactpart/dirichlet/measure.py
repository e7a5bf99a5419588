"""A base measure: finitely many atoms, and some share of a sympy.stats distribution.

It is H = Σ p_x δ(x) + rest · F, where F is the distribution of a `Variable` and rest = 1 - Σ p_x. A
user gives either part alone. A posterior has both, since each observation adds an atom.

The mass of a cell is a sum over pieces, each of which is a point or a `Gap`, an open interval. The
pieces are disjoint, and so fine that each is wholly inside or outside each cell in question. Masses
are exact `Value`s, which `Numbers` reads from the user and hands back.
"""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cmp_to_key, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias

from ..arithmetic.conditions import nonnegative, zero
from ..arithmetic.values import ONE, ZERO, Value, total
from ..errors import InputError, is_sequence
from ..formulas.libraries import is_instance
from ..formulas.parsing.refusals import excerpt
from ..laws import sampling
from ..typing import Answer, FormulaLike
from .cells import Cell, CellLike, CellReader, Gap, Point, holders, is_number, order, read_point
from .numbers import Numbers

if TYPE_CHECKING:
    from sympy import Basic

    from .variables import Variable

#: A mapping from points to probabilities, or a sympy.stats random variable or its distribution.
BaseLike: TypeAlias = "Mapping[Any, FormulaLike] | Basic"


class BaseMeasure(Mapping[Hashable, Answer]):
    """The base or the predictive law of a Dirichlet process: a mapping from atoms to their masses.

    rest   the mass that is not on a listed atom, which is spread as `distribution`
    draws, has_atoms, masses_of_partition, read, updated   used inside the package, and may change
    """

    def __init__(
        self,
        atoms: Mapping[Point, Value],
        names: Mapping[Point, Hashable],  # each point as the user gave it
        variable: Variable | None,
        numbers: Numbers,
    ) -> None:
        self._atoms = {point: mass for point, mass in atoms.items() if mass != 0}
        self._names = names
        self._variable = variable
        self._numbers = numbers
        self._is_diffuse = bool(variable and variable.is_diffuse)  # it has a density
        self._rest = ONE - total(atoms.values()) if variable else ZERO

    @classmethod
    def read(cls, base: BaseLike, numbers: Numbers) -> BaseMeasure:
        """Read the user's base. What its numbers assume is noted in `numbers`."""
        if isinstance(base, BaseMeasure):
            numbers.symbols.update(base._numbers.symbols)
            numbers.floats |= base._numbers.floats
            return cls(base._atoms, base._names, base._variable, numbers)
        if is_instance(base, "sympy", "Dict"):
            base = dict(base)
        if is_instance(base, "sympy", "Basic"):
            from .variables import read_distribution

            if not isinstance(base := read_distribution(base, numbers), dict):
                return cls({}, {}, base, numbers)
        if not (isinstance(base, Mapping) or is_instance(base, "pandas", "Series")) or not len(
            base
        ):
            raise InputError(
                f"base={reprlib.repr(base)} must be a mapping from points to probabilities, or a "
                'sympy.stats variable such as Normal("x", 0, 1).'
            )
        masses = []
        names: dict[Point, Hashable] = {}
        for name, mass in base.items():
            if (point := read_point(name, numbers)) in names:
                raise InputError(f"base lists one point twice, as {names[point]!r} and {name!r}.")
            names[point] = name
            masses.append(numbers.read(mass, f"base[{name!r}]"))
        masses = numbers.rescaled(masses, [mass for _, mass in base.items()])
        whole = total(masses)
        if numbers.rule_out(*map(nonnegative, masses), zero(whole - 1)):
            shown = excerpt(", ".join(map(numbers.text, masses)))
            raise InputError(
                f"base has the masses {shown}, with the sum {numbers.text(whole)}: each must be "
                "at least 0, and their sum must be 1."
            )
        return cls(dict(zip(names, masses)), names, None, numbers)

    @property
    def rest(self) -> Answer:
        return self._numbers.to_python(self._rest)

    @property
    def distribution(self) -> Basic | None:
        """The sympy.stats distribution, or None if the base is a finite mapping."""
        return self._variable and self._variable.law

    @property
    def has_atoms(self) -> bool:
        return bool(self._atoms) or not self._is_diffuse

    def probability(self, cell: CellLike) -> Answer:
        """Give the mass of a cell: a set of points, or a SymPy set."""
        numbers = self._numbers.copy()
        read = self._reader(numbers).read(cell)
        pieces = filter(read.holds, self._pieces([read], numbers))
        return numbers.to_python(total(self._mass(piece, numbers) for piece in pieces))

    # What a Dirichlet process asks of it.

    def masses_of_partition(self, cells: Iterable[CellLike], numbers: Numbers) -> list[Value]:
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
        self, alpha: Value, observations: Iterable[Hashable], numbers: Numbers
    ) -> tuple[Value, BaseMeasure]:
        """Give α + n and (αH + Σ δ)/(α + n)."""
        names = dict(self._names)
        counts = Counter[Point]()
        for name, times in _tallied(_sequence(observations, "observations", "points")):
            point = read_point(name, numbers, numeric=bool(self._variable))
            is_known = point in counts or point in self._atoms
            if not (is_known or (self._variable and self._variable.may_give(point, numbers))):
                raise InputError(
                    f"The observation {name!r} is not a value that the base {excerpt(repr(self))} "
                    "can give, so there is no posterior."
                )
            counts[point] += times
            if isinstance(name, str) and is_number(point):  # "1/2" is listed as a number
                name = numbers.to_python(point)
            names.setdefault(point, name)
        strength = alpha + counts.total()
        atoms = {
            point: (alpha * self._atoms.get(point, ZERO) + counts[point]) / strength
            for point in (*self._atoms, *counts)
        }
        return strength, BaseMeasure(atoms, names, self._variable, numbers)

    def draws(self, source: sampling.Source, size: int) -> list[Hashable]:
        """Draw independently. Atoms are chosen exactly; the distribution gives floats."""

        weights = [*self._atoms.values(), self._rest]
        for weight in weights:
            self._numbers.require_plain(weight)
        atoms = list(self)
        chosen = (
            sampling.Choice(weights).many(source, size).tolist()
        )  # len(atoms) stands for the rest
        levels = source.rng.random(chosen.count(len(atoms))).tolist()
        fresh = iter(self._variable.quantiles(levels) if self._variable else [])
        return [atoms[i] if i < len(atoms) else next(fresh) for i in chosen]

    def _reader(self, numbers: Numbers) -> CellReader:
        return CellReader(numbers, bool(self._variable), self._is_diffuse)

    def _pieces(self, cells: Sequence[Cell], numbers: Numbers) -> list[Point | Gap]:
        """Cut the space so finely that each piece is inside or outside each cell."""
        if not self._variable:
            return list(self._names)
        marks = dict.fromkeys(mark for cell in cells for mark in cell.marks)
        if not self._is_diffuse:
            # An atom must be a mark too, or a gap would count the distribution's mass there again.
            marks |= self._atoms
        ends = sorted(filter(is_number, marks), key=cmp_to_key(partial(order, numbers=numbers)))
        return [*(Gap(*pair) for pair in pairwise([None, *ends, None])), *(marks | self._atoms)]

    def _mass(self, piece: Point | Gap, numbers: Numbers) -> Value:
        """Give a piece's mass. An atom is a piece of its own, so a gap does not count it."""
        spread = self._rest * self._variable.mass(piece, numbers) if self._variable else ZERO
        return spread if isinstance(piece, Gap) else self._atoms.get(piece, ZERO) + spread

    def _shown(self, piece: Point | Gap, numbers: Numbers) -> str:
        if not isinstance(piece, Gap):
            return f"the point {numbers.text(piece) if is_number(piece) else repr(piece)}"
        low = "-oo" if piece.low is None else numbers.text(piece.low)
        high = "oo" if piece.high is None else numbers.text(piece.high)
        return f"Interval.open({low}, {high})"

    # As a mapping.

    def __len__(self) -> int:
        return len(self._atoms)

    def __iter__(self) -> Iterator[Hashable]:
        return map(self._names.__getitem__, self._atoms)

    def __getitem__(self, name: Hashable) -> Answer:
        """A discrete distribution's atoms can be looked up too, though they are not listed."""
        numbers = self._numbers.copy()
        mass = self._mass(read_point(name, numbers, numeric=bool(self._variable)), numbers)
        if mass == 0:
            raise KeyError(name)
        return numbers.to_python(mass)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, BaseMeasure):
            return self._variable is None and super().__eq__(other) is True
        alike = self._variable == other._variable and self._atoms.keys() == other._atoms.keys()
        return alike and all(mass - other._atoms[x] == 0 for x, mass in self._atoms.items())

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


def _tallied(given: list[Hashable]) -> list[tuple[Hashable, int]]:
    """Count the repeats, so that each value is read once. Equal values of two types may differ."""
    try:
        return [(x, times) for (x, _), times in Counter(zip(given, map(type, given))).items()]
    except TypeError:  # reading the one that has no hash will say so
        return [(x, 1) for x in given]


def _sequence(given: Any, name: str, kind: str) -> list[Any]:
    """Give the entries of a list, or the rows of an array. A SymPy set is one cell, and no list."""
    if is_instance(given, "numpy", "ndarray") and given.ndim != 1:
        given = given.tolist()
    if not is_sequence(given) or is_instance(given, "sympy", "Set"):
        raise InputError(f"{name}={reprlib.repr(given)} must be a list of {kind}.")
    return list(given)
