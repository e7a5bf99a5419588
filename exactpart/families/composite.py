"""A model that is made of other models has their parameters, their ranges and their rounding.

A name that two parts use is one parameter.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..formulas.computed import ComputedNumbers
from ..formulas.evaluation import condition_of
from ..formulas.expression import Expression, all_of, conjuncts, parameters
from ..models.model import Label, Model, candidate_of, definition_of, label_with
from ..models.parameters import narrowed, read_where, require_relevant
from ..verification.validity import Validity
from .family import model_of


@dataclass(frozen=True)
class Part:
    candidate: Candidate
    label: Label

    @staticmethod
    def of(model: Model) -> Part:
        return Part(candidate_of(model), definition_of(model).label)

    def subs(self, values: Mapping[str, Expression]) -> Self:
        """A part that the values leave alone keeps what has been found out about it."""
        part = replace(self, label=label_with(self.label, values))
        if self.candidate.floats or not values.keys().isdisjoint(self.candidate.parameters):
            return part.narrowed_to(self.candidate.subs(values))
        return part

    def narrowed_to(self, candidate: Candidate) -> Self:
        """Take a candidate that has some of this one's members, and so whatever holds of all."""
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


P = TypeVar("P", bound=Part)


@dataclass(frozen=True)
class Composite(Eppf, Generic[P]):
    parts: tuple[P, ...]

    @property
    def parameters(self) -> tuple[str, ...]:
        inside = (x for part in self.parts for x in part.candidate.parameters)
        return tuple(dict.fromkeys([*inside, *parameters(*self.formulas.values(), self.where)]))

    @property
    def stated_range(self) -> Expression:
        """`where` holds the parts' ranges, but for what their functions have since shown."""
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

    def subs(self, values: Mapping[str, Expression]) -> Self:
        return replace(super().subs(values), parts=tuple(x.subs(values) for x in self.parts))


def model_from(
    eppf: Composite[Any], models: Sequence[Model], label: Label, where: Any, *inputs: Any
) -> Model:
    """Give a composite the ranges of the models that are its parts, and then the user's `where`."""
    eppf.show_symbols()
    candidates = [part.candidate for part in eppf.parts]
    eppf = replace(
        eppf,
        largest_n=min(filter(None, (getattr(x, "largest_n", 0) for x in candidates)), default=None),
        floats=tuple(dict.fromkeys(x for c in (*candidates, eppf) for x in c.floats)),
        symbols={name: symbol for x in (*candidates, eppf) for name, symbol in x.symbols.items()},
    )
    eppf = narrowed(eppf, eppf.inherited_range)
    require_relevant(read_where(where), eppf.parameters)
    candidate, _, is_narrowed = definition_of(model_of(eppf, label, where, *inputs))
    has_ranges = any(definition_of(model).narrowed and model.where for model in models)
    return Model(candidate, label, narrowed=is_narrowed or has_ranges)
