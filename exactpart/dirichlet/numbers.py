"""Exact numbers in and out, among them those that only SymPy can write, such as erf(1).

Such a number is carried as a symbol of its own. Sums and quotients of it are then exact, and
nothing is ever concluded from its digits.
"""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from fractions import Fraction
from hashlib import sha1
from typing import Any

from ..arithmetic.conditions import Condition, both
from ..arithmetic.products import Product
from ..arithmetic.regions import Region
from ..arithmetic.values import Value, parameters_of, product, rational, symbol, total
from ..display.cells import latex, plain
from ..errors import FormulaError, InputError
from ..formulas.evaluation import condition_of, value_of
from ..formulas.floats import floats_in, rescaled
from ..formulas.inputs import as_expression, sympy_context
from ..formulas.presentation import Presentation, to_python
from ..formulas.writing import formula_of
from ..models.probabilities import listed

_FOREIGN = "sympy"


@dataclass
class Numbers:
    """Reads numbers, and remembers the SymPy objects in them and what those assume."""

    symbols: dict[str, Any] = field(default_factory=dict)
    assumed: Condition = True
    floats: bool = False  # whether a rounded float was read, so that floats are given back

    def copy(self) -> Numbers:
        return Numbers(dict(self.symbols), self.assumed, self.floats)

    def read(self, x: Any, name: str) -> Value:
        if type(x) in (int, Fraction) and (value := rational(x)).height_bits() < 1000:
            return value
        try:
            value = value_of(formula := as_expression(x, name, block=False, state=False), name)
            symbols, assumed = sympy_context(x)
        except FormulaError:
            if not getattr(x, "args", ()) or not hasattr(x, "is_Add") or _is_no_number(x):
                raise
            return self._read_in_parts(x, name)
        self.symbols.update(symbols)
        self.floats = self.floats or bool(floats_in(formula))
        if symbols:
            self.assumed = both(self.assumed, condition_of(assumed))
        return value

    def _read_in_parts(self, x: Any, name: str) -> Value:
        import sympy

        if x.is_Add or x.is_Mul:
            return (total if x.is_Add else product)([self.read(part, name) for part in x.args])
        if x.is_Pow and x.exp.is_Integer and abs(x.exp) < 100:
            return self.read(x.base, name) ** int(x.exp)
        if isinstance(x, sympy.erfc):
            return 1 - self.read(sympy.erf(*x.args), name)
        key = _FOREIGN + sha1(sympy.srepr(x).encode()).hexdigest()
        self.symbols[key] = x
        return symbol(key)

    def read_all(self, given: Any, name: str) -> list[Value]:
        entries = None if isinstance(given, Mapping | Set) else listed(given)
        if not entries:
            raise InputError(f"{name}={reprlib.repr(given)} must be a list of numbers.")
        return [self.read(x, name) for x in entries]

    def rescaled(self, masses: list[Value], inputs: Iterable[Any]) -> list[Value]:
        """Make masses sum to 1, if they were floats that miss it only by rounding."""
        whole = rescaled(masses, inputs)
        self.floats = self.floats or bool(whole)
        return whole or masses

    def product(self, x: Product) -> Any:
        return self._presentation.product(x)

    @property
    def _presentation(self) -> Presentation:
        return Presentation(symbols=self.symbols, floats=self.floats)

    def rule_out(self, *conditions: Condition) -> bool:
        """Say whether it is proved that these cannot all hold."""
        return Region(self.assumed).excludes(*conditions)

    def to_python(self, x: Value) -> Any:
        return self._presentation.value(x) if self.floats else self.exactly(x)

    def exactly(self, x: Value) -> Any:
        return to_python(x, self.symbols)

    def all_to_python(self, values: Iterable[Value]) -> tuple[Any, ...]:
        return tuple(map(self.to_python, values))

    def text(self, x: Value) -> str:
        return str(self.to_python(x)) if self.floats or _is_foreign(x) else plain(formula_of(x))

    def latex(self, x: Value) -> str:
        if not self.floats and not _is_foreign(x):
            return latex(formula_of(x))
        import sympy

        return str(sympy.latex(self.to_python(x)))

    def require_plain(self, x: Value) -> None:
        if parameters_of(x):
            raise InputError(f"A draw needs a number in place of {self.text(x)}.")


def _is_foreign(x: Value) -> bool:
    return any(name.startswith(_FOREIGN) for name in parameters_of(x))


def _is_no_number(x: Any) -> bool:
    import sympy

    unbounded = x.has(sympy.oo, -sympy.oo) and not x.has(sympy.Sum, sympy.Integral)
    return bool(
        not isinstance(x, sympy.Expr) or unbounded or x.has(sympy.Float, sympy.nan, sympy.zoo)
    ) or (x.is_extended_real is False)
