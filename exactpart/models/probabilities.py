"""Read probabilities that a user lists: a mixture's weights, a paintbox's atoms, a finite law.

They may hold parameters, as in w and 1 - w. The condition for them to be probabilities then becomes
the model's range.
"""

from __future__ import annotations

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..arithmetic.conditions import both, nonnegative, zero
from ..arithmetic.regions import Region
from ..arithmetic.values import as_fraction, as_rational, total
from ..errors import InputError, is_sequence
from ..formulas.evaluation import condition_of, value_of
from ..formulas.expression import Expression, Float, all_of
from ..formulas.floats import floats_in, rescaled
from ..formulas.inputs import as_expression, sympy_context
from ..formulas.parsing.calls import split_arguments
from ..formulas.parsing.refusals import excerpt
from ..formulas.printing import plain
from ..formulas.writing import formula_of, formula_of_condition
from .sizes import Listable, is_table


class Probabilities(NamedTuple):
    """Probabilities as formulas, their range, and the `inputs` that they were read from."""

    formulas: tuple[Expression, ...]
    where: Expression  # the values of their parameters at which they are probabilities
    inputs: Sequence[object]


def read_distribution(
    noun: str, inputs: Sequence[object], *, may_fall_short: bool = False
) -> Probabilities:
    """Read numbers that are at least 0 and sum to 1, or to at most 1 if they may fall short.

    Floats that miss 1 only by rounding are rescaled.

    >>> read_distribution("weight", ["1/2", "1/3"])
    Traceback (most recent call last):
    exactpart.errors.InputError: The weights 1/2, 1/3 sum to 5/6, but their sum must be 1.
    """
    formulas = tuple(as_expression(x, noun, block=False, state=False) for x in inputs)
    values = [value_of(x, f"{noun}={plain(x)}") for x in formulas]
    is_dust = may_fall_short and not floats_in(*formulas)  # short decimals may leave a speck
    if (whole := rescaled(values, inputs)) and not (is_dust and as_rational(total(values)) < 1):
        values, formulas = whole, tuple(Float(as_fraction(as_rational(x))) for x in whole)
    assumed = Region(condition_of(sympy_context(*inputs)[1]))
    for formula, value in zip(formulas, values):
        if assumed.excludes(nonnegative(value)):
            raise InputError(f"{noun}={plain(formula)} is outside its range: 0 <= {noun} <= 1.")
    mass = total(values)
    needed = both(*map(nonnegative, values), (nonnegative if may_fall_short else zero)(1 - mass))
    if assumed.excludes(needed):
        bound = "at most 1" if may_fall_short else "1"
        raise InputError(
            f"The {noun.replace('ty', 'tie')}s {excerpt(', '.join(map(plain, formulas)))} sum to "
            f"{plain(formula_of(mass))}, but their sum must be {bound}"
            f"{'' if isinstance(needed, bool) else ', with none of them negative'}."
        )
    return Probabilities(formulas, all_of(formula_of_condition(needed)), inputs)


def read_law(law: object, example: str) -> Sequence[Sequence[object]]:
    """Give the (outcome, probability) pairs of a mapping, or of its spelling with braces."""
    pairs: Sequence[Sequence[object]] = []
    if isinstance(law, Mapping):
        pairs = list(law.items())
    elif isinstance(law, str) and (text := law.strip()).startswith("{") and text.endswith("}"):
        entries = split_arguments(f"[{text[1:-1]}]")
        pairs = [[side.strip().strip("\"'") for side in entry.split(":")] for entry in entries]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise InputError(f"law={reprlib.repr(law)} must be a mapping such as {example}.")
    return pairs


def listed(given: Any) -> list[Any] | None:
    """Give the entries of a list, or of its spelling with brackets. Anything else gives None."""
    if isinstance(given, str):
        entries = split_arguments(given)
        is_list = len(entries) != 1 or given.strip().startswith("[") or given.count(",)") == 1
        return entries if is_list else None
    is_matrix = is_table(given) and isinstance(given, Listable)  # an array goes by its rows
    return list(given) if is_sequence(given) or is_matrix else None
