"""Exact numbers in and out, among them those that only SymPy can write, such as erf(1).

Inside, each number is a `Value`: a rational, or a quotient of polynomials in parameters and known
irrationals. A foreign number, such as the mass that a normal law gives to an interval, is carried
as a parameter of its own, and is put back when an answer is handed over. Sums and quotients of it
are then exact, and nothing is ever concluded from its digits.
"""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from fractions import Fraction
from hashlib import sha1
from typing import TYPE_CHECKING, Any, TypeAlias

from ..arithmetic.conditions import Condition, both
from ..arithmetic.products import Product
from ..arithmetic.regions import Region
from ..arithmetic.values import Value, parameters_of, product, rational, symbol, total
from ..display.cells import latex, plain
from ..errors import FormulaError, InputError
from ..formulas.evaluation import condition_of, value_of
from ..formulas.floats import floats_in, rescaled
from ..formulas.inputs import as_expression, sympy_context
from ..formulas.libraries import is_instance
from ..formulas.presentation import Presentation, to_python
from ..formulas.writing import formula_of
from ..models.probabilities import listed
from ..typing import Answer, FormulaLike

if TYPE_CHECKING:
    from sympy import Expr

#: Numbers or formulas in order: a list, an array, a pandas Series, or a text such as "[1, a]".
VectorLike: TypeAlias = "Iterable[FormulaLike] | str"

_FOREIGN = "sympy"  # starts the name of each symbol that stands for a foreign number
_SMALL_BITS = 1000  # so short a rational is far within the limit on digits
_SMALL_POWER = 100  # a higher power of a foreign number is carried whole


@dataclass
class Numbers:
    """Reads numbers, and remembers the SymPy objects in them and what those assume.

    `symbols` gives the SymPy object behind each name, and `assumed` is the condition that the
    symbols' assumptions put on the parameters. A question reads its arguments into a copy, so that
    the object that is asked never changes.
    """

    symbols: dict[str, Expr] = field(default_factory=dict)
    assumed: Condition = True
    floats: bool = False  # whether a rounded float was read, so that floats are given back

    def copy(self) -> Numbers:
        return Numbers(dict(self.symbols), self.assumed, self.floats)

    def read(self, x: Any, name: str) -> Value:
        """Read a number or a formula. `name` is what a refusal calls it."""
        if type(x) in (int, Fraction) and (small := rational(x)).height_bits() < _SMALL_BITS:
            return small
        try:
            formula = as_expression(x, name, block=False, state=False)
            value = value_of(formula, name)
            symbols, assumed = sympy_context(x)
        except FormulaError:
            if is_instance(x, "sympy", "Expr") and x.args and _may_be_real(x):
                return self._read_in_parts(x, name)
            raise
        self.symbols.update(symbols)
        self.floats |= bool(floats_in(formula))
        if symbols:
            self.assumed = both(self.assumed, condition_of(assumed))
        return value

    def _read_in_parts(self, x: Expr, name: str) -> Value:
        """Read sums, products and whole powers part by part, and name whatever else is met."""
        import sympy

        if x.is_Add or x.is_Mul:
            return (total if x.is_Add else product)([self.read(part, name) for part in x.args])
        if x.is_Pow and x.exp.is_Integer and abs(x.exp) < _SMALL_POWER:
            return self.read(x.base, name) ** int(x.exp)
        if isinstance(x, sympy.erfc):  # so that erf(x) + erfc(x) is 1
            return 1 - self.read(sympy.erf(*x.args), name)
        key = _FOREIGN + sha1(sympy.srepr(x).encode()).hexdigest()
        self.symbols[key] = x
        return symbol(key)

    def read_all(self, given: object, name: str) -> list[Value]:
        entries = None if isinstance(given, Mapping | Set) else listed(given)
        if not entries:
            raise InputError(f"{name}={reprlib.repr(given)} must be a list of numbers.")
        return [self.read(x, name) for x in entries]

    def rescaled(self, masses: list[Value], inputs: Iterable[object]) -> list[Value]:
        """Make masses sum to 1, if they were floats that miss it only by rounding."""
        whole = rescaled(masses, inputs)
        self.floats |= bool(whole)
        return whole or masses

    def product(self, x: Product) -> Answer:
        return self._presentation.product(x)

    @property
    def _presentation(self) -> Presentation:
        return Presentation(symbols=self.symbols, floats=self.floats)

    def rule_out(self, *conditions: Condition) -> bool:
        """Say whether it is proved that these cannot all hold. In doubt, an input is accepted."""
        return Region(self.assumed).excludes(*conditions)

    def to_python(self, x: Value) -> Answer:
        """Hand a value over: exactly, or as a float if floats were given."""
        return self._presentation.value(x) if self.floats else self.exactly(x)

    def exactly(self, x: Value) -> Answer:
        return to_python(x, self.symbols)

    def all_to_python(self, values: Iterable[Value]) -> tuple[Answer, ...]:
        return tuple(map(self.to_python, values))

    def text(self, x: Value) -> str:
        return plain(formula_of(x)) if self._is_native(x) else str(self.to_python(x))

    def spelled(self, values: Iterable[Value]) -> str:
        return f"[{', '.join(map(self.text, values))}]"

    def _is_native(self, x: Value) -> bool:
        """Say whether x is shown by the package's own printers, and not as a float or by SymPy."""
        return not self.floats and not any(name.startswith(_FOREIGN) for name in parameters_of(x))

    def latex(self, x: Value) -> str:
        if self._is_native(x):
            return latex(formula_of(x))
        import sympy

        return sympy.latex(self.to_python(x))

    def require_plain(self, x: Value) -> None:
        """Refuse a value that holds a parameter or a foreign number."""
        if parameters_of(x):
            raise InputError(f"A draw needs a number in place of {self.text(x)}.")


def _may_be_real(x: Expr) -> bool:
    """Say whether x may be an exact real number. In a sum or an integral, ∞ may be a limit."""
    import sympy

    unbounded = x.has(sympy.oo, -sympy.oo) and not x.has(sympy.Sum, sympy.Integral)
    return not (
        unbounded or x.has(sympy.Float, sympy.nan, sympy.zoo) or x.is_extended_real is False
    )
