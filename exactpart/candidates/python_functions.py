"""Rules and EPPFs that are Python functions of the tuple of sizes.

A function may return exact numbers, SymPy expressions or floats. A float is read as the rational
that it is, and the candidate then carries a tolerance.
"""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Iterable, Mapping, Set, Sized
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from numbers import Rational, Real
from typing import Any, Self

from flint import fmpq

from ..arithmetic.conditions import both
from ..arithmetic.enclosures import nearest_rational
from ..arithmetic.values import ZERO, rational
from ..combinatorics import Composition
from ..errors import FunctionError, InputError, described
from ..formulas.evaluation import Formula, Result
from ..formulas.expression import STATE, Expression, all_of, free_names, parameters, substitute
from .candidate import Candidate
from .eppfs import Eppf
from .rules import Rule, Weights

TOLERANCES = {"float16": 1e-2, "float32": 1e-5}
DOUBLE_TOLERANCE = 1e-9
# What rounding alone can leave of a 0, as a share of the total, at each of those tolerances.
_NOISE = {1e-2: 2e-3, 1e-5: 3e-7, 1e-9: 1e-14}
_MIXED = "rounded floats cannot be mixed with symbols, so write 0.1 as Fraction(1, 10)"
_whole = lru_cache(maxsize=1 << 10)(fmpq)  # a value that recurs is sent between processes once


@dataclass
class Seen:
    """What a function's results have shown so far."""

    tolerance: float | None = None
    parameters: dict[str, None] = field(default_factory=dict)
    ranges: dict[Expression, None] = field(default_factory=dict)  # its symbols' assumptions

    def note_rounding(self, type_name: str) -> None:
        self.tolerance = max(self.tolerance or 0, TOLERANCES.get(type_name, DOUBLE_TOLERANCE))

    def include(self, other: Seen) -> None:
        self.tolerance = max(self.tolerance or 0, other.tolerance or 0) or None
        self.parameters.update(other.parameters)
        self.ranges.update(other.ranges)


@dataclass(frozen=True)
class FromFunction(Candidate):
    function: Callable[[Composition], Any]
    name: str
    given_tolerance: float | None = None
    on_trial: bool = False  # its values are for a verdict, and not for a user
    values: Mapping[str, Expression] = field(default_factory=dict)  # for the symbols it returns
    seen: Seen = field(default_factory=Seen, compare=False)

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

    def with_tolerance(self, tolerance: float | None) -> Self:
        return replace(self, given_tolerance=tolerance, on_trial=True, seen=Seen())

    def subs(self, values: Mapping[str, Expression]) -> Self:
        earlier = {name: substitute(x, values) for name, x in self.values.items()}
        where = substitute(self.stated_range, values)
        return replace(self, where=where, values={**values, **earlier}, seen=Seen())

    def call(self, sizes: Composition, rest: Callable[[Composition], Any] | None = None) -> Any:
        """Run the function, or the `rest` of its work, and name the state if that raises."""
        try:
            return (rest or self.function)(sizes)
        except (Exception, SystemExit) as error:
            raise FunctionError(f"{self.name}({sizes}) raised {described(error)}") from error

    def bad_result(self, sizes: Composition, result: Any, advice: str) -> InputError:
        shown = " ".join(reprlib.repr(result).split())
        return InputError(f"{self.name}({sizes}) returned {shown}: {advice}.")

    def number(self, x: Any, sizes: Composition) -> Result:
        """Read one number that the function returned."""
        result = self._number(x, sizes)
        if self.seen.tolerance and self.seen.parameters:
            raise self.bad_result(sizes, x, _MIXED)
        return result

    def _number(self, x: Any, sizes: Composition) -> Result:
        if type(x) is int:
            return _whole(x), True
        if type(x).__module__.startswith("sympy") and not getattr(x, "is_Rational", False):
            return self._from_sympy(x, sizes)
        if hasattr(x, "dtype") and getattr(x, "size", 0) == 1 and hasattr(x, "item"):
            if "float" in str(x.dtype):
                self.seen.note_rounding(str(x.dtype).removeprefix("torch."))
            x = x.item()
        if isinstance(x, Rational | fmpq):
            return rational(x), True
        if not isinstance(x, Real | Decimal):
            raise self.bad_result(sizes, x, "that is not a real number")
        if not x.is_finite() if isinstance(x, Decimal) else x != x or x in (math.inf, -math.inf):
            raise self.bad_result(sizes, x, "a value must be finite, and not NaN")
        self.seen.note_rounding("float64")
        if hasattr(x, "man_exp"):  # an mpmath.mpf, which may lie far below the least float
            mantissa, exponent = x.man_exp
            return fmpq(int(mantissa)) * fmpq(2) ** exponent * (-1 if x < 0 else 1), True
        return fmpq(*x.as_integer_ratio()), True  # type: ignore[union-attr]

    def _from_sympy(self, x: Any, sizes: Composition) -> Result:
        import sympy

        from ..formulas.from_sympy import assumed_range, from_sympy, symbols_of

        if not isinstance(x, sympy.Expr) or x.has(sympy.I):
            raise self.bad_result(sizes, x, "that is not a real number")
        if x.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
            raise self.bad_result(sizes, x, "a value must be finite, and not NaN")
        floats = [float(number) for number in x.atoms(sympy.Float)]
        if floats and not x.free_symbols:
            return self.number(float(x), sizes)
        if any(float(f"{number:.12g}") != number for number in floats):
            raise self.bad_result(sizes, x, _MIXED)
        expression = substitute(from_sympy(x), self.values)
        if not self.seen.parameters.keys() >= set(names := parameters(expression)):
            self.seen.parameters.update(dict.fromkeys(names))
            self.seen.ranges[substitute(assumed_range(x), self.values)] = None
            self.symbols.update(symbols_of(x))  # type: ignore[attr-defined]
        if reserved := free_names(expression) & STATE:
            raise self.bad_result(sizes, x, f"{min(reserved)} cannot be the name of a parameter")
        return Formula(expression).at()


@dataclass(frozen=True)
class FunctionRule(FromFunction, Rule):
    def weights(self, sizes: Composition) -> Weights:
        return self.read(self.listed(self.call(sizes), sizes), sizes)

    def listed(self, result: Any, sizes: Composition) -> list[Any]:
        """Give the function's result as a list of k + 1 things."""
        if type(result) is list:
            entries = result
        elif hasattr(result, "dtype") and getattr(result, "ndim", 0) == 1:
            if "float" in (kind := str(result.dtype)):
                self.seen.note_rounding(kind.removeprefix("torch."))
            entries = result.tolist()
        elif isinstance(result, Iterable | Sized) and not isinstance(result, str | Mapping | Set):
            entries = self._drained(result, sizes) if getattr(result, "ndim", 1) else []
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

    def _drained(self, result: Any, sizes: Composition) -> list[Any]:
        """A generator runs the user's code only now, and may never end."""
        return self.call(sizes, lambda _: list(islice(result, len(sizes) + 10)))  # type: ignore[no-any-return]

    def read(self, entries: list[Any], sizes: Composition) -> Weights:
        """Read the entries as weights.

        For a verdict, a float within tolerance × total of 0 is 0. For a user, a small weight is
        kept unless it is negative or mere rounding.
        """
        values, defined_if = zip(*[self.number(x, sizes) for x in entries])
        total = sum(values[1:], values[0])
        if self.tolerance:
            values = tuple(nearest_rational(w) for w in values)
            total = sum(values, ZERO)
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
    def value(self, sizes: Composition) -> Result:
        return self.read(self.call(sizes), sizes)

    def read(self, result: Any, sizes: Composition) -> Result:
        if isinstance(result, list | tuple) and len(result) != 1:
            raise self.bad_result(sizes, result, "an EPPF must return one value")
        return self.number(result[0] if isinstance(result, list | tuple) else result, sizes)

    def description(self) -> list[str | Expression]:
        return [f"p = what {self.name} returns"]
