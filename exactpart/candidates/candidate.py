"""What every candidate has: parameters, their range, and a way to be written down.

A candidate is a seating rule or an EPPF as it was given. It may well be wrong: nothing here judges
it. Its formulas are `Expression`s, trees as they were typed, and its numbers are exact `Value`s.
It is immutable: giving a value to a parameter makes a new one.

Most methods here are defaults that say "nothing special", for a named family or a Python function
to override. What can be read off the formulas themselves is in `structure`.
"""

from __future__ import annotations

import pickle
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from ..arithmetic.regions import Region
from ..arithmetic.substitution import Point
from ..arithmetic.values import Value
from ..combinatorics import Composition
from ..formulas.evaluation import condition_of
from ..formulas.expression import (
    EVERYWHERE,
    Expression,
    Float,
    Unknown,
    parameters,
    substitute,
    unknowns_in,
)
from ..formulas.writing import formula_of
from .gibbs_form import GibbsForm

if TYPE_CHECKING:
    from ..formulas.computed import ComputedNumbers
    from ..formulas.inputs import Symbols


@dataclass(frozen=True, kw_only=True)
class Candidate(ABC):
    """A rule or an EPPF, whose parameters meet the condition `where`."""

    where: Expression = EVERYWHERE
    symbols: Symbols = field(default_factory=dict, compare=False)  # the user's own, in SymPy
    floats: tuple[Float, ...] = ()  # those that it was given; if any, users get floats back

    @property
    def formulas(self) -> dict[str, Expression]:
        """The fields that hold formulas, by name."""
        return {}

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the parameters, in the order of reading."""
        return parameters(*self.formulas.values(), self.stated_range)

    @property
    def free_parameters(self) -> tuple[str, ...]:
        """Those that `where` does not mention: they range over whatever makes sense."""
        mentioned = parameters(self.stated_range)
        return tuple(name for name in self.parameters if name not in mentioned)

    def unknown_calls(self) -> list[Unknown]:
        """List each place at which an unknown function is applied, in the order of reading."""
        return unknowns_in(*self.formulas.values())

    @cached_property
    def unknowns(self) -> tuple[str, ...]:
        """The names of the unknown functions, in the order of reading."""
        return tuple(dict.fromkeys(x.function for x in self.unknown_calls()))

    @property
    def symmetric(self) -> bool:
        """Whether, by its very form, the order of the blocks plays no part."""
        return False

    @property
    def tolerance(self) -> float | None:
        """The relative error to allow in its values so far, or None if they are exact."""
        return None

    @property
    def numerical(self) -> bool:
        """Whether its values are known only through balls. Such a family is a law by its theory."""
        return False

    @property
    def rounding(self) -> float | None:
        """The tolerance that floats call for. Balls need one only to be compared."""
        return None if self.numerical else self.tolerance

    def state(self, sizes: Composition, labels: Sequence[int] = ()) -> Composition:
        """Give the state of items with these sizes and labels, as much of it as it reads."""
        return sizes

    def equivalent(self) -> Candidate | None:
        """Give a simpler candidate with the same law, if it knows one.

        A class that gives one states the theorem behind it as `identity`, for proofs to cite.
        """
        return None

    def gibbs_form(self) -> GibbsForm | None:
        """Give V and ρ, if it knows them and no formula shows them."""
        return None

    def components(self) -> Sequence[tuple[Value, Candidate]]:
        """Give the weights and candidates whose weighted sum it is, if it is one."""
        return ()

    @property
    def stated_range(self) -> Expression:
        """`where`, and what the assumptions on any SymPy symbols that it has shown add to it."""
        return self.where

    def region(self) -> Region:
        """Give the stated range in the form in which questions about it are decided."""
        return Region(condition_of(self.stated_range))

    def show_symbols(self) -> None:
        """Make `parameters` complete: a Python function shows its symbols only when called."""
        return

    @property
    def readers(self) -> list[ComputedNumbers]:
        """One for each Python function in it, holding the symbols and floats that it has shown."""
        return []

    def with_tolerance(self, tolerance: float | None) -> Self:
        """Start afresh, with this tolerance for any values that turn out not to be exact."""
        return self

    def subs(self, values: Mapping[str, Expression]) -> Self:
        """Replace parameters by formulas, in the range too. Nothing is checked."""
        changed: dict[str, Any] = {name: substitute(x, values) for name, x in self.formulas.items()}
        return replace(self, where=substitute(self.where, values), **changed)

    def at(self, point: Point) -> Self:
        """Replace parameters by values."""
        return self.subs({name: formula_of(x) for name, x in point.items()}) if point else self

    @abstractmethod
    def description(self) -> list[str | Expression]:
        """Say what it is, as text with formulas set into it."""

    def remarks_on(self, condition: str) -> tuple[str, ...]:
        """Say what a failure of this condition, or a wrong "total", means for such a model."""
        return ()

    def __getstate__(self) -> dict[str, object]:
        """Pickle the fields alone, and none of the caches."""
        values = {f.name: vars(self)[f.name] for f in fields(self)}
        return {name: _ByValue(x) if callable(x) else x for name, x in values.items()}


@dataclass(frozen=True)
class _ByValue:
    """Pickles as the function that it holds, even a lambda or one from a notebook."""

    function: object

    def __reduce__(self) -> tuple[object, ...]:
        import cloudpickle

        return pickle.loads, (cloudpickle.dumps(self.function),)
