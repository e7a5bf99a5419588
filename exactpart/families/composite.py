"""What every model shares that is made of other models, its parts.

Examples are a mixture, a fragmentation, and a model under a prior. The whole has its parts'
parameters and ranges, and a name that two parts use is one parameter. A `Candidate` is a seating
rule or an EPPF as it was given, not yet judged; `Validity` holds what has been found out about one.
A parameter is free if no range mentions it. It then stands for whatever values make its model a
law.

The whole is as inexact as its least exact part. `tolerance` is the relative error within which a
part's values are compared, and `rounding` is that error where it comes from floats. A part may be a
Python function, whose `readers` hold the symbols and the floats that it has returned so far.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from ..arithmetic.lifts import Lift, Mass
from ..arithmetic.products import Deferred
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.structure import structure_of
from ..errors import RefutedError
from ..formulas.computed import ComputedNumbers
from ..formulas.evaluation import condition_of
from ..formulas.expression import Expression, Unknown, all_of, conjuncts, parameters
from ..models.labels import Label, Substitution, label_with
from ..models.model import Model, candidate_of, definition_of
from ..models.parameters import narrowed, read_where, require_relevant
from ..typing import RangeLike
from ..verification.validity import LawOfItems, Validity
from .family import model_of

_FIRST_FEW = 5  # items, for which a composite in symbols is quickly checked


@dataclass(frozen=True)
class Part:
    """A model inside another: its rule or EPPF, and how it was spelled."""

    candidate: Candidate
    label: Label

    @staticmethod
    def of(model: Model) -> Part:
        return Part(candidate_of(model), definition_of(model).label)

    def subs(self, values: Substitution) -> Self:
        """Replace parameters by formulas. A part that has none of them is kept as it is, with all
        that has been found out about it.
        """
        part = replace(self, label=label_with(self.label, values))
        own = self.candidate
        if own.floats or own.unknowns or not values.keys().isdisjoint(own.parameters):
            return part.narrowed_to(own.subs(values))
        return part

    def narrowed_to(self, candidate: Candidate) -> Self:
        """Put in its place a candidate that is this one at some of the values in its range.

        What is known to hold throughout a range holds in any piece of it, so that knowledge is
        handed on. With a free parameter it is not, since it then holds only at values that are
        unstated.
        """
        if not self.candidate.free_parameters and condition_of(candidate.where) is not False:
            Validity.of(candidate).inherit(self.candidate)
        return replace(self, candidate=candidate)

    def within(self, where: Expression) -> Self:
        """Add to its range whatever `where` says of its parameters."""
        if not (own := {*self.candidate.parameters}):
            return self
        ranges = (x for x in conjuncts(where) if own & {*parameters(x)})
        where = all_of(self.candidate.where, *ranges)
        return self.narrowed_to(replace(self.candidate, where=where))


@dataclass(frozen=True)
class Composite(Eppf):
    """An EPPF that is built from parts. A subclass says how, by giving `value`."""

    parts: tuple[Part, ...]

    @property
    def parameters(self) -> tuple[str, ...]:
        inside = (x for part in self.parts for x in part.candidate.parameters)
        return tuple(dict.fromkeys([*inside, *parameters(*self.formulas.values(), self.where)]))

    def unknown_calls(self) -> list[Unknown]:
        return [x for part in self.parts for x in part.candidate.unknown_calls()]

    @property
    def stated_range(self) -> Expression:
        """Its range. `where` holds the parts' ranges as they were when it was made. A Python
        function among them may since have returned a SymPy symbol that assumes more.
        """
        candidates = (part.candidate for part in self.parts)
        return all_of(
            self.where, *(c.stated_range for c in candidates if c.stated_range != c.where)
        )

    @property
    def inherited_range(self) -> Expression:
        """What its parts ask of its parameters."""
        return all_of(*(part.candidate.stated_range for part in self.parts))

    @property
    def tolerance(self) -> float | None:
        return max((x.candidate.tolerance or 0 for x in self.parts), default=0) or None

    @property
    def rounding(self) -> float | None:
        return max((x.candidate.rounding or 0 for x in self.parts), default=0) or None

    def show_symbols(self) -> None:
        for part in self.parts:
            part.candidate.show_symbols()

    @property
    def readers(self) -> list[ComputedNumbers]:
        return [reader for part in self.parts for reader in part.candidate.readers]

    def with_tolerance(self, tolerance: float | None) -> Self:
        fresh = [replace(x, candidate=x.candidate.with_tolerance(tolerance)) for x in self.parts]
        is_same = all(x.candidate is y.candidate for x, y in zip(fresh, self.parts))
        return self if is_same else replace(self, parts=tuple(fresh))

    def subs(self, values: Substitution) -> Self:
        return replace(super().subs(values), parts=tuple(x.subs(values) for x in self.parts))


class CompositeOfLaws(Composite):
    """A composite of parts that must be laws. It is exchangeable for as long as they all are.

    That is because it is built from independent draws of its parts in a way that ignores the items'
    order, as when a mixture picks one part at random. Each subclass cites its own theorem.
    """

    @cached_property
    def models(self) -> list[Candidate]:
        """The parts that play a role, each within what the whole's range says of its parameters."""
        return [part.within(self.where).candidate for part in self.parts]

    @property
    def numerical(self) -> bool:
        return any(model.numerical for model in self.models)

    def is_known_exchangeable(self, n: int) -> bool:
        each_is = all(simplest_validity(model).is_known_exchangeable(n) for model in self.models)
        return each_is and not self._conflict(n)

    def law_from(self, n: int, laws: Sequence[LawOfItems], exchangeable: bool | None) -> LawOfItems:
        """Say what is known of n items, from what is known of the parts' laws."""
        if error := self._conflict(n):
            raise error
        caveats = (x._replace(of_component=True) for law in laws for x in law.caveats)
        return LawOfItems(exchangeable, tuple(caveats))

    def _conflict(self, n: int) -> RefutedError | None:
        """Give the error to raise, if it is shown that no value makes all the parts laws at once.

        A free parameter ranges over the values at which its model is a law. Two parts that share
        one may each have such values, and yet have none in common. Two things can show that:

        - `check` finds that the whole has no probabilities, at any value, for the first few items;
        - the parts with Pitman-Yor's weights each have a condition, `seat(n)`, under which those
          weights are probabilities for n items, and the range `excludes` their holding together.

        If neither does, the answers hold at whatever values make all the parts laws.
        """
        uses = (sum(name in x.parameters for x in self.models) for name in self.free_parameters)
        if max(uses, default=0) < 2:
            return None
        verdict = Validity.of(self).verdict(min(n, _FIRST_FEW))
        if verdict.condition == "probability":
            return verdict.as_error()
        weights = (structure_of(model).plain_pitman_yor for model in self.models)
        if self.region().excludes(*(x.seat(n) for x in weights if x)):
            return RefutedError(f"No parameter value makes all the parts laws on {n} items.")
        return None


def simplest_validity(model: Candidate) -> Validity:
    """Give what is known of a part, by way of a simpler candidate with its law if it has one."""
    return Validity.of(structure_of(model).equivalent or model)


@dataclass(frozen=True, eq=False)
class Postponed(Deferred):
    """A number about n items, as a factor that is computed only in the arithmetic asked for."""

    compute: Callable[[Lift], Mass]
    n: int

    @property
    def bits(self) -> int:
        return self.n**2  # a rough size of its exact value, for refusing what would take too long

    def value(self, lift: Lift) -> Mass:
        return self.compute(lift)


def model_from(
    eppf: Composite, models: Sequence[Model], label: Label, where: RangeLike | None, *inputs: object
) -> Model:
    """Make a model of a composite, whose parts are these `models`.

    It takes their limits on n, their floats and their ranges, and then the user's `where`. `inputs`
    are its other arguments as they were passed, whose SymPy symbols may assume a range.
    """
    eppf.show_symbols()
    candidates = [part.candidate for part in eppf.parts]
    limits = (x.largest_n for x in candidates if isinstance(x, Eppf))
    eppf = replace(
        eppf,
        largest_n=min(filter(None, limits), default=None),
        floats=tuple(dict.fromkeys(x for c in (*candidates, eppf) for x in c.floats)),
        symbols={name: symbol for x in (*candidates, eppf) for name, symbol in x.symbols.items()},
    )
    eppf = narrowed(eppf, eppf.inherited_range)
    require_relevant(read_where(where), eppf.parameters)
    # A model is `narrowed` if its range is one that a user gave, and so must be shown with its
    # name.
    candidate, _, is_narrowed = definition_of(model_of(eppf, label, where, *inputs))
    has_ranges = any(definition_of(model).narrowed and model.where for model in models)
    return Model(candidate, label, narrowed=is_narrowed or has_ranges)
