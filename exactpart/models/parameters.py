"""Read parameter values and ranges, and refuse values that are out of range.

A value is a number, or a formula in other parameters. A range is a condition on the parameters.
Both are read into an `Expression`, a formula as a tree. A `Candidate`, which is a seating rule or
an EPPF, keeps its range in `where`. Putting in values substitutes them into that range too, so the
values are allowed just if the range that is left is not empty.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from flint import fmpq

from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.rules import FormulaRule
from ..errors import FormulaError, InputError, LimitError, UndecidedError
from ..formulas.evaluation import condition_of, require_small_constants, value_of
from ..formulas.expression import (
    EVERYWHERE,
    Call,
    Expression,
    Float,
    Name,
    Number,
    all_of,
    parameters,
    parts,
)
from ..formulas.floats import advice, floats_in, unrounded
from ..formulas.inputs import Symbols, as_expression, sympy_context
from ..formulas.libraries import is_instance
from ..formulas.parsing.names import canonical_name, usual_meaning
from ..formulas.printing import plain
from ..formulas.reading import read_range
from ..formulas.writing import formula_of, formula_of_condition
from ..typing import RangeLike
from ..verification.members import members_of
from .labels import Substitution

C = TypeVar("C", bound=Candidate)

MAX_PARAMETERS = 200
_canonical = lru_cache(1 << 10)(canonical_name)


class Reading(NamedTuple):
    """Formulas by name, with the SymPy symbols in them and the range that those assume."""

    formulas: dict[str, Expression]
    symbols: Symbols
    assumed: Expression


def read_values(values: Mapping[Any, object]) -> Reading:
    """Read a value, or a formula in other parameters, for each name. None leaves one out."""
    names = {_canonical(str(key)): x for key, x in values.items() if x is not None}
    formulas = {name: _read_value(x, name) for name, x in names.items()}
    return Reading(formulas, *sympy_context(*values.values()))


def _read_value(value: object, name: str) -> Expression:
    """Read one value. A rational, such as 1/2 + 1/3, becomes one number; a decimal stays one."""
    formula = as_expression(value, name, block=False, state=False)
    if isinstance(formula, Number):
        return formula
    _require_few(names := parameters(formula))
    number = value_of(formula, f"{name}={plain(formula)}")
    match formula:
        case Call("neg", (Number(size, typed=typed),)) if size > 0 and typed:
            return Number(-size, typed=f"-{typed}")
    is_rational = isinstance(number, fmpq) and not names and not floats_in(formula)
    return formula_of(number) if is_rational else formula


def read_where(where: RangeLike | None, unknown: tuple[str, ...] = ()) -> Expression:
    """Read a range: text, a SymPy condition, or a list of them."""
    if where is None:
        return EVERYWHERE
    if isinstance(where, list | tuple):
        return all_of(*(read_where(part, unknown) for part in where))
    if isinstance(where, str):
        return all_of(read_range(where, unknown))
    if not is_instance(where, "sympy.logic.boolalg", "Boolean"):
        raise InputError(f'where={where!r} must be a range, such as "0 <= sigma < 1".')
    from ..formulas.from_sympy import from_sympy  # only now is SymPy needed

    return all_of(from_sympy(where), sympy_context(where)[1])


def narrowed(candidate: C, where: Expression) -> C:
    """Add to a candidate's range, and refuse a range that nothing meets."""
    result = replace(candidate, where=all_of(candidate.where, where))
    _require_small(result)
    if candidate.formulas:
        require_relevant(where, candidate.parameters)
    if _is_empty(result):
        raise InputError(f'No parameter value meets where="{plain(result.where)}".')
    return result


def require_plain_names(formulas: Iterable[Expression], where: Expression) -> None:
    """In a formula of the state, a name such as m_1 is a parameter only if the range says so."""
    for name in parameters(*formulas):
        if (meaning := usual_meaning(name)) and name not in parameters(where):
            raise FormulaError(
                f"{name} usually means {meaning}. For a parameter, use another name or give it a "
                f'range with where (--where), such as "{name} > 0".'
            )


def _require_small(candidate: Candidate) -> None:
    """Refuse too many parameters, or a constant too large to compute."""
    _require_few(candidate.parameters)
    for formula in candidate.formulas.values():
        require_small_constants(formula)


def _require_few(names: tuple[str, ...]) -> None:
    if len(names) > MAX_PARAMETERS:
        raise LimitError(f"{len(names):,} parameters are past the limit of {MAX_PARAMETERS}.")


def require_relevant(where: Expression, known: tuple[str, ...]) -> None:
    """Refuse a range that names something which is tied to none of the `known` parameters.

    Two names are tied if one comparison holds both, as in theta = -m*sigma, or through a chain of
    such. A name that is tied to none is a slip, and would leave the parameter that was meant
    unbounded.
    """
    tests = [
        x for x in parts(where) if isinstance(x, Call) and x.function not in ("and", "or", "not")
    ]
    groups, tied = [set(parameters(test)) for test in tests], set(known)
    for _ in groups:
        tied = tied.union(*(group for group in groups if group & tied))
    for name in parameters(where):
        if name not in tied:
            have = f"its parameters are {', '.join(known)}" if known else "it has none"
            raise InputError(
                f"where mentions {name}, which is not a parameter of the model: {have}."
            )


def _is_empty(candidate: Candidate) -> bool:
    """Say whether it is shown that no parameter value is in the candidate's range."""
    with suppress(UndecidedError):  # `check` will say so
        return candidate.region().point() is None
    return False


def in_range(
    candidate: C,
    values: Substitution,
    assumed: Expression,
    symbols: Symbols,
    *,
    owner: str,
    range_text: str | None = None,
) -> C:
    """Give parameters these values, or say that they are outside `owner`'s range.

    `assumed` is the range that the values' SymPy `symbols` assume, and `range_text` is the range in
    words for the message.
    """
    if not symbols and (member := _plain_member(candidate, values)):
        return member
    result = candidate.subs(values)
    _require_small(result)
    where = all_of(result.where, assumed)
    floats = floats_in(*values.values())  # which stay in a range, to be named if they break it
    if not all(isinstance(x, Name) for x in values.values()) and not (floats and result.parameters):
        with suppress(UndecidedError):
            briefer = all_of(formula_of_condition(condition_of(where)))  # less what is now settled
            # A parameter that dropped out of the range would be free, which is another question.
            if set(parameters(briefer)) == set(parameters(where)):
                where = briefer
    result = replace(result, where=where, symbols={**candidate.symbols, **symbols})
    result = with_floats(result, floats)
    if not _is_empty(result):
        return result
    given = ", ".join(f"{name}={plain(x)}" for name, x in values.items())
    meant = unrounded(result.floats)
    if meant and not _is_empty(candidate.subs(values).subs(meant)):
        raise InputError(f"{given} is outside {owner}'s range only by rounding: {advice(meant)}.")
    raise InputError(
        f"{given} is outside {owner}'s range: {range_text or plain(candidate.stated_range)}."
    )


def _plain_member(candidate: C, values: Substitution) -> C | None:
    """Take the short way, if each parameter of a formula gets a number that is in range."""
    numbers = {name: x for name, x in values.items() if isinstance(x, Number)}
    if isinstance(candidate, FormulaRule | FormulaEppf) and len(numbers) == len(values):
        with suppress(UndecidedError, LimitError):
            members = members_of(candidate)
            if numbers.keys() == {*members.names}:
                return members.at(numbers)
    return None


def with_floats(candidate: C, floats: Iterable[Float]) -> C:
    """Record that the candidate was given these floats, so that its answers are floats too."""
    new = [x for x in floats if x not in candidate.floats]
    return replace(candidate, floats=(*candidate.floats, *new)) if new else candidate
