"""The probabilities behind a law, which can be had exactly or as balls of any precision.

A *value* is an exact number or formula. A *ball* is an interval that is certain to hold a number.
A *mass* is either. Each algorithm is written once, for a *lift* that takes values into the field
that it works in: `exactly` leaves them as they are, and `enclose` makes them balls at the working
precision. A `Presentation` says how users get a number: exactly, to some digits, or as a float.

Digits come from balls, at a precision that rises until all of a ball rounds alike. No ball can show
that a number is 0, or that it lies half-way between two decimals. Then `settled` asks for the exact
value, which is computed if the same law, asked for exactly, would be within the limits.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from typing import Any, SupportsIndex, TypeAlias, TypeVar

from flint import arb, fmpq

from ..arithmetic.enclosures import enclose
from ..arithmetic.lifts import (
    FIRST_PRECISION,
    Lift,
    Mass,
    cached_by_precision,
    exactly,
    is_zero,
    summed,
)
from ..arithmetic.precision import at_precision, working_bits
from ..arithmetic.values import ZERO, Value, parameters_of
from ..errors import UndecidedError
from ..formulas.inputs import Symbols
from ..formulas.presentation import ROUGH_BITS, Presentation, middle_of, to_python
from ..typing import Answer

Field = TypeVar("Field", Value, arb, Mass)  # what a lift gives: values, balls, or either
Lifted: TypeAlias = Callable[[Value], Field]  # a lift into that field
Outcome = TypeVar("Outcome", int, tuple[int, ...])  # a count or a list of sizes
Entry = TypeVar("Entry")
Quantity: TypeAlias = Callable[[Lift], Mass]  # one number, in whichever field is asked for


def settled(write: Callable[[Quantity, bool], Entry], quantity: Quantity, is_exact: bool) -> Entry:
    """Write a number from balls if they settle its digits, and from its exact value if not.

    `write` is a presentation's `number` or `cell`, whose second argument allows the exact value.
    `is_exact` says that this is being computed in any case.
    """
    try:
        return write(quantity, is_exact)
    except UndecidedError:
        return write(quantity, True)


@dataclass(eq=False)
class Masses(ABC):
    """The outcomes of positive probability, in a fixed order, and their masses by position.

    A subclass says what the `outcomes` are and how to `compute` the masses.
    """

    # If digits were asked for, this asks for the same law exactly. That does no long work, but
    # raises `LimitError` if the exact law is past a limit.
    exact_plan: Callable[[], object] | None = field(default=None, kw_only=True)

    @property
    @abstractmethod
    def outcomes(self) -> Sequence[Any]: ...

    @abstractmethod
    def compute(self, lift: Lift) -> Sequence[Mass]:
        """Give the masses, as a list or as a sequence that computes them on access."""

    def compute_exactly(self) -> Sequence[Mass]:
        self.admit_exact()
        return self.compute(exactly)

    def admit_exact(self) -> None:
        """Raise `LimitError` if the exact masses are past a limit."""
        if self.exact_plan:
            self.exact_plan()

    @property
    def is_exact(self) -> bool:
        """Whether the law was asked for exactly."""
        return not self.exact_plan

    def entries(self, lift: Lifted[Field]) -> Sequence[Field]:
        """Give the masses. They are computed once exactly, and once at each precision."""
        bits = _bits_of(lift)
        if bits not in self._known:
            self._known[bits] = self.compute(lift) if bits else self.compute_exactly()
        return self._known[bits]

    def by_outcome(self, lift: Lifted[Field]) -> dict[Any, Field]:
        return dict(zip(self.outcomes, self.entries(lift)))

    @property
    def distinct(self) -> tuple[Masses, Sequence[int]]:
        """Masses that are shared by many outcomes, and each outcome's position among them."""
        return self, range(len(self.outcomes))

    @cached_property
    def parameters(self) -> frozenset[str]:
        return parameters_of(*self.distinct[0].entries(exactly))

    def written(self, form: Presentation) -> Sequence[Answer]:
        """Give the masses as users get them."""
        if form.is_exact:
            return self.to_python(form.symbols)
        if form.rough and not self.is_exact:
            with at_precision(FIRST_PRECISION):
                balls = self.entries(enclose)
            # A row that is computed whole is handed over whole, which is far quicker.
            if isinstance(balls, list) and all(
                arb(x).rel_accuracy_bits() >= ROUGH_BITS for x in balls
            ):
                return [middle_of(arb(x)) for x in balls]
        return OnAccess(
            len(self.outcomes),
            lambda i: settled(form.number, lambda lift: self.entries(lift)[i], self.is_exact),
        )

    def to_python(self, symbols: Symbols) -> Sequence[Answer]:
        """Give the exact masses as Fractions, or as SymPy expressions in the user's symbols."""
        exact = self.entries(exactly)
        return OnAccess(len(exact), lambda i: to_python(exact[i], symbols))

    def mass_of(self, positions: list[int], lift: Lift) -> Mass:
        """Add up some masses. A list that extends the last one asked for costs only its end.

        So a loop over cdf(1), cdf(2), ... adds each mass once.
        """
        masses = self.entries(lift)
        earlier, mass = self._last_sums.get(_bits_of(lift), ([], ZERO))
        if positions[: len(earlier)] != earlier:
            earlier, mass = [], ZERO
        mass = summed([masses[i] for i in positions[len(earlier) :]]) + mass
        self._last_sums[_bits_of(lift)] = positions, mass
        return mass

    @cached_property
    def _last_sums(self) -> dict[int, tuple[list[int], Mass]]:
        return {}

    @cached_property
    def _known(self) -> dict[int, Sequence[Any]]:
        """The masses by precision: values under 0, and balls under any other."""
        return {}

    def __getstate__(self) -> dict[str, object]:
        """Leave out the caches, since balls cannot be pickled."""
        return {x.name: vars(self)[x.name] for x in fields(self)}


def _bits_of(lift: Lift) -> int:
    return working_bits() if lift is enclose else 0


class WithMoments(Masses):
    """Masses whose mean and variance can be had without listing them."""

    @abstractmethod
    def mean(self, lift: Lift) -> Mass: ...

    @abstractmethod
    def variance(self, lift: Lift) -> Mass: ...


class OnAccess(Sequence[Entry]):
    """The sequence entry(0), entry(1), ..., each computed when it is first asked for."""

    def __init__(self, length: int, entry: Callable[[int], Entry]) -> None:
        self._entry = entry
        self._entries: list[Entry | None] = [None] * length

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, i: Any) -> Any:  # an index: `Sequence` also promises slices
        if self._entries[i] is None:
            self._entries[i] = self._entry(i)
        return self._entries[i]


@dataclass(eq=False)
class Listed(Masses):
    """Exact values that are already known, none of them 0."""

    values: Mapping[Any, Value]

    @cached_property
    def outcomes(self) -> Sequence[Hashable]:
        return list(self.values)

    def compute(self, lift: Lift) -> Sequence[Mass]:
        return list(map(lift, self.values.values()))


@dataclass(eq=False)
class Computed(Masses):
    """What `algorithm(lift)` gives: a mass for each outcome, less those that are written as 0."""

    algorithm: Callable[[Lift], Mapping[Any, Mass]]
    exact: bool  # whether the algorithm is run once exactly, or in balls at each precision

    @property
    def is_exact(self) -> bool:
        return self.exact

    @cached_by_precision
    def _run(self, lift: Lift) -> Mapping[Hashable, Mass]:
        return self.algorithm(lift)

    @cached_property
    def outcomes(self) -> Sequence[Hashable]:
        with at_precision(FIRST_PRECISION):
            found = self._run(exactly if self.exact else enclose)
        return [x for x, mass in found.items() if not is_zero(mass)]

    def compute(self, lift: Lift) -> Sequence[Mass]:
        if self.exact and lift is enclose:
            return list(map(enclose, self.entries(exactly)))
        found = self._run(lift)
        return [found.get(x, ZERO) for x in self.outcomes]

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[object, ...]:
        """Exact masses need no algorithm, which may hold a function that cannot be pickled."""
        if self.exact:
            return Listed, (self.by_outcome(exactly),)
        return super().__reduce_ex__(protocol)


@dataclass(eq=False)
class Shared(Masses):
    """Many outcomes with few masses, such as set partitions whose mass depends on their shape.

    `listing()` pairs each outcome with its class, and `base` has the mass of one member of each
    class. A class that `base` lacks has the mass 0.
    """

    listing: Callable[[], Iterable[tuple[Hashable, Hashable]]]
    base: Masses

    @cached_property
    def _columns(self) -> tuple[Sequence[Hashable], Sequence[int]]:
        """The outcomes, and the position in `base` of each one's class."""
        positions = {name: i for i, name in enumerate(self.base.outcomes)}
        outcomes, classes = zip(
            *((x, positions[name]) for x, name in self.listing() if name in positions)
        )
        return outcomes, classes

    @property
    def outcomes(self) -> Sequence[Hashable]:
        return self._columns[0]

    @property
    def distinct(self) -> tuple[Masses, Sequence[int]]:
        return self.base, self._columns[1]

    def compute(self, lift: Lift) -> Sequence[Mass]:
        shared, classes = self.base.entries(lift), self._columns[1]
        return OnAccess(len(classes), lambda i: shared[classes[i]])


@dataclass(eq=False)
class Pushforward(Masses):
    """Each outcome has the total mass of a group of positions in `parent`.

    If `conditional`, those totals are divided by their sum, which conditions on the groups.
    """

    parent: Masses
    groups: Mapping[Any, Sequence[int]]
    conditional: bool = False

    @cached_property
    def outcomes(self) -> Sequence[Hashable]:
        return list(self.groups)

    @property
    def is_exact(self) -> bool:
        return self.parent.is_exact

    def compute(self, lift: Lift) -> Sequence[Mass]:
        masses, groups = self.parent.entries(lift), list(self.groups.values())
        sums = OnAccess(len(groups), lambda i: summed([masses[j] for j in groups[i]]))
        if not self.conditional:
            return sums
        whole = summed(sums)
        return OnAccess(len(groups), lambda i: sums[i] / whole)


def grouped(
    pairs: Iterable[tuple[Outcome, Entry]], descending: bool = False
) -> dict[Outcome, list[Entry]]:
    """Collect what is paired with each outcome, and put the outcomes in order.

    >>> grouped([(2, "a"), (1, "b"), (2, "c")])
    {1: ['b'], 2: ['a', 'c']}
    """
    groups = defaultdict(list)
    for outcome, entry in pairs:
        groups[outcome].append(entry)
    return dict(sorted(groups.items(), reverse=descending))


def added_up(
    terms: Iterable[tuple[Outcome, Field]], descending: bool = False
) -> dict[Outcome, Field | fmpq]:
    """Add up the terms of each outcome, and put the outcomes in order."""
    return {x: summed(group) for x, group in grouped(terms, descending).items()}


def mixed(laws: Sequence[tuple[Value, Masses]], exact: bool, descending: bool = False) -> Masses:
    """Give Σ w P, for these pairs of a weight w and a law P."""
    return Computed(partial(_weighted_sum, laws, descending), exact)


def _weighted_sum(
    laws: Sequence[tuple[Value, Masses]], descending: bool, lift: Lift
) -> Mapping[Any, Mass]:
    terms = ((x, lift(w) * p) for w, law in laws for x, p in law.by_outcome(lift).items())
    return added_up(terms, descending)
