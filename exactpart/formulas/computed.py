"""Read the numbers that a user gives a law: its probabilities, and the values of a function."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Rational, Real
from typing import Any

from flint import fmpq

from ..arithmetic.enclosures import sign, within
from ..arithmetic.lifts import summed
from ..arithmetic.values import ONE, Symbolic, Value, parameters_of, rational
from ..candidates.python_functions import Seen
from ..display.cells import plain
from ..errors import InputError
from .evaluation import value_of
from .inputs import as_expression
from .writing import to_cell


@dataclass
class Reader:
    """Remembers the SymPy symbols that it has met, and the tolerance that floats call for."""

    symbols: dict[str, Any] = field(default_factory=dict)
    seen: Seen = field(default_factory=Seen)

    def number(self, x: Any, name: str) -> Value:
        if type(x) is int:
            return fmpq(x)
        if isinstance(x, Symbolic | fmpq):
            return x
        if getattr(x, "dtype", None) == "bool":
            x = bool(x)
        if isinstance(x, Rational):
            return rational(x)
        if isinstance(x, Real):
            return self._float(x, name)
        if hasattr(x, "free_symbols"):
            from .from_sympy import symbols_of

            self.symbols.update(symbols_of(x))
        return value_of(as_expression(x, name, block=False, state=False), name)

    def _float(self, x: Any, name: str) -> Value:
        if x != x or x in (math.inf, -math.inf):
            raise InputError(f"{name}={x} must be a finite number.")
        self.seen.note_rounding(str(getattr(x, "dtype", "float64")))
        if hasattr(x, "_mpf_"):  # it may lie far below the least float
            negative, mantissa, exponent, _ = x._mpf_
            return int(-mantissa if negative else mantissa) * fmpq(2) ** exponent
        return rational(float(x))


def read_probabilities(
    probabilities: Mapping[Any, Any], tolerance: float | None
) -> tuple[dict[Any, Value], dict[str, Any], float | None]:
    """Check a law, and give its positive entries, its symbols and its tolerance."""
    if not isinstance(probabilities, Mapping):
        shown = reprlib.repr(probabilities)
        raise InputError(f"probabilities={shown} must map each outcome to its probability.")
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 < tolerance < 0.1):
        raise InputError(f"tolerance={tolerance!r} must be a number between 0 and 0.1.")
    reader = Reader()
    values = {x: reader.number(p, "A probability") for x, p in probabilities.items()}
    tolerance = float(tolerance) if tolerance else reader.seen.tolerance
    if tolerance and parameters_of(*values.values()):
        raise InputError("A law cannot mix symbols with floats or a tolerance.")
    for outcome, p in values.items():
        if not parameters_of(p) and sign(p + rational(tolerance or 0)) < 0:
            raise InputError(f"The probability of {outcome!r} is negative.")
    whole = summed(values.values())
    if whole != 1 and (parameters_of(whole) or not within(whole, ONE, tolerance)):
        inexact = tolerance and not isinstance(whole, Symbolic)
        shown = plain(float(whole) if inexact else to_cell(whole))
        raise InputError(f"The probabilities sum to {shown}, not to 1.")
    kept = {x: p for x, p in values.items() if parameters_of(p) or sign(p) > 0}
    return kept, reader.symbols, tolerance
