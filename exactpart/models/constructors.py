"""A user's own rule or EPPF, from formulas or from a function."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any
from zlib import crc32

from ..candidates.eppfs import FormulaEppf
from ..candidates.python_functions import FunctionEppf, FunctionRule
from ..candidates.rules import FormulaRule
from ..errors import FunctionError, InputError, described, is_sequence
from ..formulas.expression import Expression, Unknown, all_of, parts
from ..formulas.inputs import as_expression, sympy_context
from ..formulas.parsing.names import canonical_name
from .history import HistoryRule
from .model import Model
from .parameters import narrowed, read_where, require_plain_names

Names = str | Iterable[str] | None


def weights(old: Any, new: Any = None, *, where: Any = None, unknown: Names = None) -> Model:
    """A rule: the next item joins block j, or opens a block, in proportion to these weights.

    Give two formulas, or one function of the tuple of sizes that returns k + 1 weights.

    >>> weights("n_j^2", 1).predictive((2, 1))
    (Fraction(2, 3), Fraction(1, 6), Fraction(1, 6))
    """
    return _rule("weights", old, new, where, unknown)


def ppf(old: Any, new: Any = None, *, where: Any = None, unknown: Names = None) -> Model:
    """A rule given by its probabilities. That they sum to 1 is checked, never repaired.

    >>> ppf("n_j/(n + 1)", "1/(n + 1)").eppf((2, 1))
    Fraction(1, 6)
    """
    return _rule("ppf", old, new, where, unknown)


def eppf(p: Any, *, where: Any = None, unknown: Names = None) -> Model:
    """The probability of one set partition: a formula, or a function of the tuple of sizes.

    >>> eppf("ff(3, k)/3^n").predictive((2, 1))
    (Fraction(1, 3), Fraction(1, 3), Fraction(1, 3))
    """
    if found := function_given(p, unknown):
        function, name = found
        candidate = narrowed(FunctionEppf(function, name), read_where(where))
        return Model(candidate, [f"eppf({name})"], narrowed=True)
    formula = as_expression(p, "eppf", unknown=_unknowns(unknown), block=False, state=True)
    _require_used(unknown, formula)
    symbols, assumed = sympy_context(p)
    stated = all_of(read_where(where, _unknowns(unknown)), assumed)
    require_plain_names([formula], stated)
    return Model(
        narrowed(FormulaEppf(formula, symbols=symbols), stated),
        ["eppf(", formula, ")"],
        narrowed=True,
    )


def history(f: Any, *, where: Any = None) -> Model:
    """A rule that reads the labels so far, as in (0, 1, 0), and returns k + 1 weights.

    >>> follows_the_last = history(lambda z: [1 + (j == z[-1]) for j in range(max(z) + 2)])
    >>> follows_the_last.probability([[1, 3], [2]])  # 1/3 · 1/4
    Fraction(1, 12)
    """
    if not (found := function_given(f)):
        raise InputError("history takes a function of the labels, as in history(rules.py:mine).")
    candidate = narrowed(HistoryRule(*found), read_where(where))
    return Model(candidate, [f"history({found[1]})"], narrowed=True)


def _rule(kind: str, old: Any, new: Any, where: Any, unknown: Names) -> Model:
    normalised, found = kind == "ppf", function_given(old, unknown)
    if (new is None) != bool(found) or function_given(new, None):
        raise InputError(
            f"{kind} takes two formulas, for block j and for a new block, or one function that "
            f"returns all k + 1 values, as in {kind}(rules.py:mine)."
        )
    if found:
        function, name = found
        candidate = narrowed(FunctionRule(function, name, normalised=normalised), read_where(where))
        return Model(candidate, [f"{kind}({name})"], narrowed=True)
    names = _unknowns(unknown)
    first = as_expression(old, "old", unknown=names, block=True, state=True)
    second = as_expression(new, "new", unknown=names, block=False, state=True)
    _require_used(unknown, first, second)
    symbols, assumed = sympy_context(old, new)
    rule = FormulaRule(first, second, normalised=normalised, symbols=symbols)
    label = [f"{kind}(", first, ", ", second, ")"]
    stated = all_of(read_where(where, names), assumed)
    require_plain_names([first, second], stated)
    return Model(narrowed(rule, stated), label, narrowed=True)


def function_given(given: Any, unknown: Names = None) -> tuple[Callable[..., Any], str] | None:
    found = None
    if isinstance(given, str) and names_a_function(given):
        found = function_in_file(given), given.strip()
    elif callable(given) and not hasattr(given, "free_symbols"):
        found = given, getattr(given, "__name__", type(given).__name__)
    if found and _unknowns(unknown):
        raise InputError("unknown= needs formulas: a Python function cannot hold an unknown.")
    return found


def _unknowns(unknown: Names) -> tuple[str, ...]:
    if isinstance(unknown, str | None):
        unknown = (unknown or "").replace(",", " ").split()
    if not is_sequence(unknown):
        raise InputError(f'unknown={unknown!r} must name functions, as "f" or ["f", "g"] does.')
    return tuple(canonical_name(str(name)) for name in unknown)


def _require_used(unknown: Names, *formulas: Expression) -> None:
    used = {x.function for formula in formulas for x in parts(formula) if isinstance(x, Unknown)}
    for name in _unknowns(unknown):
        if name not in used:
            raise InputError(f"unknown={name!r} is not applied in the formulas, as in {name}(n_j).")


_REFERENCE = re.compile(r"\s*(.+\.py)\s*(?:::?\s*(\w*)\s*)?")


def names_a_function(text: str) -> bool:
    return ".py" in text and len(text) < 4096 and bool(_REFERENCE.fullmatch(text))


def function_in_file(reference: str) -> Callable[..., Any]:
    file, name = _REFERENCE.findall(reference)[0]
    if not name:
        raise InputError(f"Say which function of {file} to use, as in {file}:mine.")
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {file}.")
    function = getattr(_run(path.resolve(), file), name, None)
    if not callable(function):
        raise InputError(f"{file} has no function {name}.")
    return function


def _run(path: Path, shown: str) -> ModuleType:
    import cloudpickle

    module = ModuleType(f"exactpart_file_{crc32(bytes(path)):x}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    cloudpickle.register_pickle_by_value(module)  # a worker may not have the file
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the modules that lie beside it
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise FunctionError(f"Running {shown} raised {described(error)}") from error
    return module
