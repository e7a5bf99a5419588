"""Rules and EPPFs that are Python functions of the tuple of sizes.

Such a function is a black box: it is called at one state at a time, and what it returns is read as
exact values. So its parameters are the SymPy symbols that it has returned so far, and it has a
tolerance only once it has returned a float. `seen` keeps that record. Whatever the user's code
raises, or returns amiss, is reported with the state at which it did so.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set, Sized
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Protocol, Self, runtime_checkable

from ..arithmetic.conditions import both
from ..arithmetic.enclosures import nearest_rational
from ..arithmetic.values import ZERO, Undefined, rational
from ..caching import cached
from ..combinatorics import Composition
from ..errors import FunctionError, InputError, briefly, described
from ..formulas.computed import DOUBLE_TOLERANCE, BadNumber, ComputedNumbers
from ..formulas.evaluation import Result
from ..formulas.expression import Expression, all_of, parameters, substitute
from .candidate import Candidate
from .eppfs import Eppf
from .rules import Rule, Weights

# What rounding alone can leave of a 0, as a share of the total, at each of those tolerances.
_NOISE = {1e-2: 2e-3, 1e-5: 3e-7, 1e-9: 1e-14}


@runtime_checkable
class _Array(Protocol):
    """An array or a scalar of NumPy, or of a library like it."""

    dtype: object
    ndim: int

    def tolist(self) -> list[object]: ...


@dataclass(frozen=True)
class FromFunction(Candidate):
    """A candidate that is computed by `function`, which messages call `name`."""

    function: Callable[[Composition], object]
    name: str
    given_tolerance: float | None = None
    on_trial: bool = False  # its values are for a verdict, and not for a user
    values: Mapping[str, Expression] = field(default_factory=dict)  # for the symbols it returns
    seen: ComputedNumbers = field(default_factory=ComputedNumbers, compare=False)

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.seen.parameters, *parameters(self.where)]))

    @property
    def tolerance(self) -> float | None:
        if self.seen.tolerance is None or self.given_tolerance is None:
            return self.seen.tolerance
        return self.given_tolerance

    @property
    def stated_range(self) -> Expression:
        return all_of(self.where, *self.seen.ranges)

    @property
    def readers(self) -> list[ComputedNumbers]:
        return [self.seen]

    @cached
    def show_symbols(self) -> None:
        """Call the function at the first states, unless it has shown a symbol already."""
        if self.seen.parameters:
            return
        with suppress(Undefined):
            if isinstance(self, Rule):
                self.weights((1,))
            elif isinstance(self, Eppf):
                self.value((2,))
                self.value((1, 1))

    def with_tolerance(self, tolerance: float | None) -> Self:
        return replace(self, given_tolerance=tolerance, on_trial=True, seen=ComputedNumbers())

    def subs(self, values: Mapping[str, Expression]) -> Self:
        earlier = {name: substitute(x, values) for name, x in self.values.items()}
        where = substitute(self.stated_range, values)
        return replace(self, where=where, values={**values, **earlier}, seen=ComputedNumbers())

    def call(self, sizes: Composition, rest: Callable[[Composition], object] | None = None) -> Any:
        """Run the function, or the `rest` of its work, and name the state if that raises."""
        try:
            return (rest or self.function)(sizes)
        except (Exception, SystemExit) as error:
            raise FunctionError(f"{self.name}({sizes}) raised {described(error)}") from error

    def bad_result(self, sizes: Composition, result: object, advice: str) -> InputError:
        """Give the error for a result that cannot be read."""
        return InputError(f"{self.name}({sizes}) returned {briefly(result)}: {advice}.")

    def number(self, x: object, sizes: Composition) -> Result:
        """Read one number that the function returned."""
        try:
            result = self.seen.read(x, self.values)
        except BadNumber as fault:
            raise self.bad_result(sizes, x, str(fault)) from None
        if self.seen.symbols:
            self.symbols.update(self.seen.symbols)  # type: ignore[attr-defined]
        return result


@dataclass(frozen=True)
class FunctionRule(FromFunction, Rule):
    """A function that returns the k + 1 weights at a state, the new block's last."""

    def weights(self, sizes: Composition) -> Weights:
        return self.read(self.listed(self.call(sizes), sizes), sizes)

    def listed(self, result: object, sizes: Composition) -> list[object]:
        """Give the function's result as a list of k + 1 things."""
        if isinstance(result, list | tuple):
            entries = list(result)
        elif isinstance(result, _Array) and result.ndim <= 1:
            self.seen.note_rounding(result.dtype)
            entries = result.tolist() if result.ndim else []
        elif isinstance(result, Iterable | Sized) and not isinstance(result, str | Mapping | Set):
            entries = self._drained(result, sizes)
        else:
            entries = []
        if len(entries) != len(sizes) + 1:
            raise self.bad_result(
                sizes,
                entries or result,
                f"it must return {len(sizes) + 1} values, one for each block and then one for a "
                "new block",
            )
        return entries

    def _drained(self, result: Any, sizes: Composition) -> list[object]:
        """List a few more entries than are due. A generator runs only now, and may never end."""
        return self.call(sizes, lambda _: list(islice(result, len(sizes) + 10)))

    def read(self, entries: list[object], sizes: Composition) -> Weights:
        """Read the entries as weights.

        For a verdict, a float within tolerance × total of 0 is 0. For a user, a small weight is
        kept unless it is negative or mere rounding.
        """
        values, defined_if = zip(*[self.number(x, sizes) for x in entries])
        total = sum(values[1:], values[0])
        if self.tolerance:
            values = tuple(nearest_rational(w) for w in values)
            total = sum(values, ZERO)
            # A weight between these two is taken as 0.
            below = -abs(total) * rational(self.tolerance)
            noise = _NOISE[self.seen.tolerance or DOUBLE_TOLERANCE]
            above = -below if self.on_trial else abs(total) * rational(noise)
            values = tuple(ZERO if below <= w <= above else w for w in values)
            total = total if self.on_trial else sum(values, ZERO)
        return Weights(values, total, both(*defined_if))

    def description(self) -> list[str | Expression]:
        return [f"the {'probabilities' if self.normalised else 'weights'} that {self.name} returns"]


@dataclass(frozen=True)
class FunctionEppf(FromFunction, Eppf):
    """A function that returns the probability of one set partition with the given sizes."""

    shared = ""  # how the description ends, if what it returns is shared among many

    def value(self, sizes: Composition) -> Result:
        return self.read(self.call(sizes), sizes)

    def read(self, result: object, sizes: Composition) -> Result:
        if isinstance(result, list | tuple) and len(result) != 1:
            raise self.bad_result(sizes, result, "an EPPF must return one value")
        return self.number(result[0] if isinstance(result, list | tuple) else result, sizes)

    def description(self) -> list[str | Expression]:
        return [f"p = what {self.name} returns{self.shared}"]
