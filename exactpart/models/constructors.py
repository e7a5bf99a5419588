"""A user's own seating rule or EPPF, from formulas or from a Python function.

Nothing here judges whether it is a law, or exchangeable: that is for `check`. Each constructor
reads its input into a `Candidate`, narrows that to the range `where`, and labels it as it was
spelled. `unknown` names functions in the formulas that `solve` is to find.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias
from zlib import crc32

from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.python_functions import FromFunction, FunctionEppf, FunctionRule
from ..candidates.rules import FormulaRule
from ..errors import FunctionError, InputError, described, is_sequence
from ..formulas.expression import all_of
from ..formulas.inputs import as_expression, sympy_context
from ..formulas.libraries import is_instance
from ..formulas.parsing.names import canonical_name
from ..typing import FormulaLike, RangeLike
from .history import HistoryRule
from .labels import call_label
from .model import Model
from .parameters import narrowed, read_where, require_plain_names

Names: TypeAlias = str | Iterable[str] | None  # of unknown functions, as "f", "f, g" or ["f", "g"]

#: A formula, a Python function, or the place of one in a file, such as "rules.py:mine".
FormulaOrFunction: TypeAlias = "FormulaLike | Callable[..., object]"


def weights(
    old: FormulaOrFunction,
    new: FormulaLike | None = None,
    *,
    where: RangeLike | None = None,
    unknown: Names = None,
) -> Model:
    """A rule: the next item joins block j, or opens a block, in proportion to these weights.

    Give two formulas, or one function of the tuple of sizes that returns k + 1 weights.

    >>> weights("n_j^2", 1).predictive((2, 1))
    (Fraction(2, 3), Fraction(1, 6), Fraction(1, 6))
    """
    return _rule("weights", old, new, where, unknown)


def ppf(
    old: FormulaOrFunction,
    new: FormulaLike | None = None,
    *,
    where: RangeLike | None = None,
    unknown: Names = None,
) -> Model:
    """A rule given by its probabilities. That they sum to 1 is checked, never repaired.

    >>> ppf("n_j/(n + 1)", "1/(n + 1)").eppf((2, 1))
    Fraction(1, 6)
    """
    return _rule("ppf", old, new, where, unknown)


def of_one_partition(p: FormulaOrFunction, where: RangeLike | None, unknown: Names) -> Model:
    """Make the model in which one set partition has the probability p. `eppf` starts from it."""
    if found := function_given(p, unknown):
        return _of_function("eppf", FunctionEppf(*found), where)
    return _of_formulas(FormulaEppf, {"eppf": p}, where, unknown)


def history(f: Callable[..., object] | str, *, where: RangeLike | None = None) -> Model:
    """A rule that reads the labels so far, as in (0, 1, 0), and returns k + 1 weights.

    >>> follows_the_last = history(lambda z: [1 + (j == z[-1]) for j in range(max(z) + 2)])
    >>> follows_the_last.probability([[1, 3], [2]])  # 1/3 · 1/4
    Fraction(1, 12)
    """
    if not (found := function_given(f)):
        raise InputError("history takes a function of the labels, as in history(rules.py:mine).")
    return _of_function("history", HistoryRule(*found), where)


def _rule(
    kind: str, old: FormulaOrFunction, new: object, where: RangeLike | None, unknown: Names
) -> Model:
    """Make a rule of the kind "weights" or "ppf", from one function or from two formulas."""
    normalised = kind == "ppf"
    found = function_given(old, unknown)
    if (new is None) != bool(found) or function_given(new):
        raise InputError(
            f"{kind} takes two formulas, for block j and for a new block, or one function that "
            f"returns all k + 1 values, as in {kind}(rules.py:mine)."
        )
    if found:
        return _of_function(kind, FunctionRule(*found, normalised=normalised), where)
    make = partial(FormulaRule, normalised=normalised)
    return _of_formulas(make, {"old": old, "new": new}, where, unknown)


def _of_function(kind: str, candidate: FromFunction, where: RangeLike | None) -> Model:
    """Give a Python function's candidate its range and its label."""
    label = [f"{kind}({candidate.name})"]
    return Model(narrowed(candidate, read_where(where)), label, narrowed=True)


def _of_formulas(
    make: Callable[..., FormulaRule | FormulaEppf],
    inputs: Mapping[str, object],
    where: RangeLike | None,
    unknown: Names,
) -> Model:
    """Read the inputs as formulas of the state, and `make` a candidate of them.

    Only the input "old", the weight of block j, may speak of j and n_j outside a sum or product.
    """
    names = read_unknowns(unknown)
    formulas = [
        as_expression(x, key, unknown=names, block=key == "old", state=True)
        for key, x in inputs.items()
    ]
    symbols, assumed = sympy_context(*inputs.values())
    candidate = make(*formulas, symbols=symbols)
    require_applied(names, candidate)
    stated = all_of(read_where(where, names), assumed)
    require_plain_names(formulas, stated)
    return spelled_out(narrowed(candidate, stated))


def spelled_out(candidate: FormulaRule | FormulaEppf) -> Model:
    """Make the model that is spelled by the candidate's own formulas, as weights(n_j, 2) is."""
    kind = "eppf"
    if isinstance(candidate, FormulaRule):
        kind = "ppf" if candidate.normalised else "weights"
    return Model(candidate, call_label(kind, *zip(candidate.formulas.values())), narrowed=True)


def require_applied(names: Iterable[str], candidate: Candidate) -> None:
    """Refuse to solve for a function that the candidate does not hold."""
    for name in names:
        if name not in candidate.unknowns:
            raise InputError(f"unknown={name!r} is not applied in the formulas, as in {name}(n_j).")


def function_given(given: object, unknown: Names = None) -> tuple[Callable[..., Any], str] | None:
    """Give the function that was passed, or named as "file.py:name", and what to call it.

    Anything else gives None. That includes a SymPy object, though some can be called.
    """
    found = None
    if isinstance(given, str) and names_a_function(given):
        found = function_in_file(given), given.strip()
    elif callable(given) and not is_instance(given, "sympy", "Basic"):
        found = given, getattr(given, "__name__", type(given).__name__)
    if found and read_unknowns(unknown):
        raise InputError("unknown= needs formulas: a Python function cannot hold an unknown.")
    return found


def read_unknowns(unknown: Names) -> tuple[str, ...]:
    """Read the argument `unknown`."""
    if isinstance(unknown, str | None):
        unknown = (unknown or "").replace(",", " ").split()
    if not is_sequence(unknown):
        raise InputError(f'unknown={unknown!r} must name functions, as "f" or ["f", "g"] does.')
    return tuple(canonical_name(str(name)) for name in unknown)


_REFERENCE = re.compile(r"\s*(.+\.py)\s*(?:::?\s*(\w*)\s*)?")


def names_a_function(text: str) -> bool:
    """Say whether the text has the form "file.py:name", or is just a Python file's name."""
    return ".py" in text and len(text) < 4096 and bool(_REFERENCE.fullmatch(text))


def function_in_file(reference: str) -> Callable[..., Any]:
    """Run the file of a reference "file.py:name", and give its function of that name."""
    file, name = _REFERENCE.findall(reference)[0]
    if not name:
        raise InputError(f"Say which function of {file} to use, as in {file}:mine.")
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {file}.")
    function = _run(path.resolve(), file).get(name)
    if not callable(function):
        raise InputError(f"{file} has no function {name}.")
    return function


def _run(path: Path, shown: str) -> dict[str, object]:
    """Run a user's file as a module, and give its names. What it prints goes to standard error."""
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
    return vars(module)
