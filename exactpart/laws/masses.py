"""The probabilities behind a law, which can be had exactly or as balls of any precision."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any

from ..arithmetic.enclosures import enclose
from ..arithmetic.lifts import FIRST_PRECISION, Lift, Mass, exactly, is_zero, summed
from ..arithmetic.precision import at_precision, working_bits
from ..arithmetic.values import ZERO, Value, parameters_of
from ..formulas.presentation import Presentation, to_python


@dataclass(frozen=True, eq=False)
class Masses(ABC):
    """Outcomes of positive probability, and their masses by position."""

    @property
    @abstractmethod
    def outcomes(self) -> Sequence[Any]: ...

    @abstractmethod
    def compute(self, lift: Lift) -> Sequence[Mass]:
        """Give the masses, as a list or as a sequence that computes them on access."""

    @property
    def affordable(self) -> bool:
        """Whether the exact masses are small enough to be computed without being asked for."""
        return True

    @cached_property
    def parameters(self) -> frozenset[str]:
        return parameters_of(*self.distinct[0].entries(exactly))

    def entries(self, lift: Lift) -> Sequence[Mass]:
        precision = working_bits() if lift is enclose else 0
        if precision not in self._known:
            self._known[precision] = self.compute(lift)
        return self._known[precision]

    def by_outcome(self, lift: Lift) -> dict[Any, Mass]:
        return dict(zip(self.outcomes, self.entries(lift)))

    @property
    def distinct(self) -> tuple[Masses, Sequence[int]]:
        """Masses that are shared by many outcomes, and each outcome's position among them."""
        return self, range(len(self.outcomes))

    def written(self, form: Presentation) -> Sequence[Any]:
        """Give the masses as users get them."""
        if form.is_exact:
            return self.to_python(form.symbols)
        return OnAccess(
            len(self.outcomes),
            lambda i: form.number(lambda lift: self.entries(lift)[i], self.affordable),
        )

    def to_python(self, symbols: Mapping[str, Any]) -> Sequence[Any]:
        exact = self.entries(exactly)
        return OnAccess(len(exact), lambda i: to_python(exact[i], symbols))

    def mass_of(self, positions: list[int], lift: Lift) -> Mass:
        """Add up some masses. A list that extends the last one asked for costs only its end."""
        precision, masses = working_bits() if lift is enclose else 0, self.entries(lift)
        earlier, mass = self._last_sums.get(precision, ([], ZERO))
        if positions[: len(earlier)] != earlier:
            earlier, mass = [], ZERO
        mass = summed([masses[i] for i in positions[len(earlier) :]]) + mass
        self._last_sums[precision] = positions, mass
        return mass

    @cached_property
    def _last_sums(self) -> dict[int, tuple[list[int], Mass]]:
        return {}

    @cached_property
    def _known(self) -> dict[int, Sequence[Mass]]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self)}


class WithMoments(Masses):
    """Masses whose mean and variance have a closed form."""

    @abstractmethod
    def mean(self, lift: Lift) -> Mass: ...

    @abstractmethod
    def variance(self, lift: Lift) -> Mass: ...


class OnAccess(Sequence[Any]):
    """A sequence whose entries are computed when they are first asked for."""

    def __init__(self, length: int, entry: Callable[[int], Any]) -> None:
        self._entry = entry
        self._entries: list[Any] = [None] * length

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Mass]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, i: Any) -> Any:
        if self._entries[i] is None:
            self._entries[i] = self._entry(i)
        return self._entries[i]


@dataclass(frozen=True, eq=False)
class Listed(Masses):
    """Exact values, none of them 0."""

    values: Mapping[Any, Value]

    @cached_property
    def outcomes(self) -> Sequence[Any]:
        return list(self.values)

    def compute(self, lift: Lift) -> Sequence[Mass]:
        return list(map(lift, self.values.values()))


@dataclass(frozen=True, eq=False)
class Computed(Masses):
    """What `algorithm(lift)` gives: a mass for each outcome, less those that are 0."""

    algorithm: Callable[[Lift], Mapping[Any, Mass]]
    exact: bool  # whether the outcomes are learnt from an exact run, or from one with balls
    small: bool

    @property
    def affordable(self) -> bool:
        return self.small

    @cached_property
    def outcomes(self) -> Sequence[Any]:
        with at_precision(FIRST_PRECISION):
            found = self.algorithm(exactly if self.exact else enclose)
        kept = {x: mass for x, mass in found.items() if not is_zero(mass)}
        self._known[0 if self.exact else FIRST_PRECISION] = list(kept.values())
        return list(kept)

    def entries(self, lift: Lift) -> Sequence[Mass]:
        self.outcomes  # noqa: B018  (the run that finds them also finds their masses)
        return super().entries(lift)

    def compute(self, lift: Lift) -> Sequence[Mass]:
        if self.exact:
            exact = self.entries(exactly)
            return OnAccess(len(exact), lambda i: lift(exact[i]))
        found = self.algorithm(lift)
        return [found.get(x, ZERO) for x in self.outcomes]

    def __reduce__(self) -> tuple[Any, ...]:
        """Exact masses need no algorithm, which may hold a function that cannot be pickled."""
        if self.exact:
            return Listed, (self.by_outcome(exactly),)
        return Computed, (self.algorithm, self.exact, self.small)


@dataclass(frozen=True, eq=False)
class Shared(Masses):
    """Many outcomes with few masses: `listing()` pairs each with a class, an outcome of `base`."""

    listing: Callable[[], Iterable[tuple[Any, Any]]]
    base: Masses

    @cached_property
    def _columns(self) -> tuple[Sequence[Any], ...]:
        positions = {name: i for i, name in enumerate(self.base.outcomes)}
        return tuple(
            zip(*((x, positions[name]) for x, name in self.listing() if name in positions))
        )

    @property
    def outcomes(self) -> Sequence[Any]:
        return self._columns[0]

    @property
    def distinct(self) -> tuple[Masses, Sequence[int]]:
        return self.base, self._columns[1]

    @property
    def affordable(self) -> bool:
        return self.base.affordable

    def compute(self, lift: Lift) -> Sequence[Mass]:
        shared, classes = self.base.entries(lift), self._columns[1]
        return OnAccess(len(classes), lambda i: shared[classes[i]])


@dataclass(frozen=True, eq=False)
class Pushforward(Masses):
    """Each outcome gathers some positions of `parent`. If `conditional`, they are rescaled."""

    parent: Masses
    groups: Mapping[Hashable, Sequence[int]]
    conditional: bool = False

    @cached_property
    def outcomes(self) -> Sequence[Any]:
        return list(self.groups)

    @property
    def affordable(self) -> bool:
        return self.parent.affordable

    def compute(self, lift: Lift) -> Sequence[Mass]:
        masses, groups = self.parent.entries(lift), list(self.groups.values())
        sums = OnAccess(len(groups), lambda i: summed([masses[j] for j in groups[i]]))
        if not self.conditional:
            return sums
        whole = summed(sums)
        return OnAccess(len(groups), lambda i: sums[i] / whole)


def mixed(laws: Sequence[tuple[Value, Masses]], exact: bool, descending: bool = False) -> Masses:
    """Give the weighted sum of these laws."""
    small = all(masses.affordable for _, masses in laws)
    return Computed(partial(_weighted_sum, laws, descending), exact, small)


def _weighted_sum(
    laws: Sequence[tuple[Value, Masses]], descending: bool, lift: Lift
) -> dict[Any, Mass]:
    terms = defaultdict(list)
    for weight, masses in laws:
        for outcome, mass in masses.by_outcome(lift).items():
            terms[outcome].append(lift(weight) * mass)
    return {x: summed(terms[x]) for x in sorted(terms, reverse=descending)}
