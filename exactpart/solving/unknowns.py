"""Unknown functions. Each value, such as f(3), is a positive parameter of that name.

The first values suggest a closed form. It is the only one by induction: if it holds up to m, the
equations at one block of m items and at m singletons leave one choice for the value at m + 1.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from flint import fmpq

from ..arithmetic.conditions import Condition, both, either, nonzero, positive, zero
from ..arithmetic.interpolation import interpolate
from ..arithmetic.substitution import at, condition_at
from ..arithmetic.values import ONE, Value, parameters_of, symbol
from ..candidates.generic import Hook, N
from ..candidates.rules import FormulaRule
from ..errors import InputError
from ..formulas.evaluation import name_of_call
from ..formulas.expression import (
    STATE,
    Call,
    Expression,
    Name,
    Number,
    Unknown,
    all_of,
    call,
    parameters,
    parts,
    substitute,
)
from ..formulas.printing import plain
from ..formulas.writing import formula_of
from .branch import Branch
from .constraints import Formulas
from .quantifying import up_to
from .rays import along, one_block, singletons

Forms = Mapping[str, Value]  # each function's value at n

_COUNTS = (Name("n_j"),), (Name("k"),), (Name("n"),)


def calls_in(candidate: Formulas) -> list[Unknown]:
    inside = (x for formula in candidate.formulas.values() for x in parts(formula))
    return [x for x in inside if isinstance(x, Unknown)]


def require_plain_arguments(candidate: Formulas) -> None:
    """Two calls must be known to be at one point or at two, so arguments are rational counts."""
    for unknown in calls_in(candidate):
        for x in (part for argument in unknown.arguments for part in parts(argument)):
            if not (
                isinstance(x, Number)
                or (isinstance(x, Name) and x.name in STATE)
                or (isinstance(x, Call) and x.function in ("+", "*", "/", "neg", "min", "max"))
            ):
                raise InputError(
                    f"{plain(unknown)} cannot be solved for: an unknown function's argument may "
                    "hold n, k, n_j, j and numbers, with + - * / min and max."
                )


def is_call(name: str) -> bool:
    return name.endswith(")")


def read_call(name: str) -> tuple[str, tuple[Fraction, ...]]:
    """
    >>> read_call("f(3)")
    ('f', (Fraction(3, 1),))
    """
    function, _, arguments = name[:-1].partition("(")
    return function, tuple(map(Fraction, arguments.split(",")))


def as_unknown(name: str) -> Unknown:
    function, arguments = read_call(name)
    return Unknown(function, tuple(map(Number, arguments)))


def written(formula: Expression) -> Expression:
    """Turn each parameter such as f(1) back into a call."""
    return substitute(formula, {x: as_unknown(x) for x in parameters(formula) if is_call(x)})


def _replacing(candidate: Formulas, body: Callable[[Unknown], Expression]) -> Formulas:
    def replaced(x: Expression) -> Expression:
        if isinstance(x, Unknown):
            return body(x)
        return replace(x, arguments=tuple(map(replaced, x.arguments))) if isinstance(x, Call) else x

    return replace(candidate, **{key: replaced(x) for key, x in candidate.formulas.items()})  # type: ignore[arg-type]


def with_forms(candidate: Formulas, forms: Forms) -> Formulas:
    """Put each function's closed form in its place."""
    return _replacing(
        candidate, lambda x: substitute(formula_of(forms[x.function]), {"n": x.arguments[0]})
    )


def with_tables(candidate: Formulas, names: list[str]) -> Formulas:
    """Put a table of these values in each function's place. Elsewhere it is 1."""

    def table(unknown: Unknown, entries: list[str]) -> Expression:
        if not entries:
            return Number(Fraction(1))
        name, *rest = entries
        points = as_unknown(name).arguments
        if as_unknown(name).function != unknown.function or len(points) != len(unknown.arguments):
            return table(unknown, rest)
        here = all_of(*(call("==", x, y) for x, y in zip(unknown.arguments, points)))
        return call("if", here, Name(name), table(unknown, rest))

    return _replacing(candidate, lambda unknown: table(unknown, names))


def through_earlier_values(branch: Branch) -> Branch:
    """Turn g(1) = g(3) round, so that a function's later values are given by its earlier ones."""
    for name in sorted(filter(is_call, branch.values), key=read_call):
        x = branch.values[name]
        for later in sorted(filter(is_call, parameters_of(x)), key=read_call, reverse=True):
            if read_call(later)[0] == read_call(name)[0] and read_call(later) > read_call(name):
                slope = at(x, {later: symbol(later) + 1}) - x
                if not parameters_of(slope) and later not in parameters_of(
                    x - slope * symbol(later)
                ):
                    rest = {key: y for key, y in branch.values.items() if key != name}
                    root = symbol(later) + (symbol(name) - x) / slope
                    return through_earlier_values(
                        replace(branch, values=rest).assigning(later, root)
                    )
    return branch


def guess_forms(candidate: Formulas, branch: Branch, last: int) -> Forms | None:
    """Fit a polynomial, or 1 over one, of the least degree to each function's values up to `last`.

    It takes functions of n_j, of k or of n.
    """
    if any(x.arguments not in _COUNTS for x in calls_in(candidate)):
        return None
    forms = {}
    for function in candidate.unknowns:
        names = (name_of_call(function, [fmpq(m)]) for m in range(1, last + 1))
        values = [branch.values.get(name, symbol(name)) for name in names]
        forms[function] = next(_fits(values))
    return forms


def _fits(values: list[Value]) -> Iterator[Value]:
    for count in range(1, len(values) + 1):
        for exponent in (1, -1):
            powers = [x**exponent for x in values]
            fit = interpolate(powers[:count], N, 1)
            if all(at(fit, {"n": fmpq(m)}) - x == 0 for m, x in enumerate(powers, 1)):
                yield fit**exponent


def is_forced(rule: Formulas, forms: Forms, branch: Branch, last: int) -> bool:
    """Prove the step of the induction, from m to m + 1, for every m >= `last`."""
    if not isinstance(rule, FormulaRule) or not rule.symmetric:
        return False
    known = dict(branch.values)
    later = {}
    for function, form in forms.items():
        known |= {name_of_call(function, [m]): at(form, {"n": m}) for m in (ONE, fmpq(2), N)}
        later[name_of_call(function, [N + 1])] = at(form, {"n": N + 1})
    branch = up_to(branch, float("inf")).assuming(*map(positive, forms.values()))
    equations: list[Condition] = []
    for ray, joined, opened in (
        (one_block(), one_block(N + 1), Hook(N, ONE)),
        (singletons(), Hook(fmpq(2), N - 1), singletons(N + 1)),
    ):
        here = along(rule, ray)
        totals = [_total(rule, child) for child in (joined, opened)]
        # The ray goes on while the weight along it is positive, and has two children if both are.
        is_open = [branch.implies(condition_at(positive(x), known)) for x in (here.old, here.new)]
        onwards = 0 if ray.singletons == 0 else 1
        if rule.normalised and is_open[onwards]:
            equations.append(condition_at(zero(totals[onwards] - 1), known))
        if all(is_open):
            left = here.old * rule.new_weight.at(joined)[0] * totals[1]
            right = here.new * rule.old_weight.at(opened, ray.size)[0] * totals[0]
            equations.append(condition_at(zero(left - right), known))
    others = either(*(nonzero(symbol(name) - x) for name, x in later.items()))
    values = (positive(symbol(name)) for name in later)
    return branch.excludes(positive(N - last + 1), *values, *equations, others)


def _total(rule: FormulaRule, state: Hook) -> Value:
    return state.sum(rule.old_weight)[0] + rule.new_weight.at(state)[0]


def positive_calls(*values: Value | Condition) -> Condition:
    """State that each value of an unknown function in these is positive."""
    return both(*(positive(symbol(x)) for x in sorted(parameters_of(*values)) if is_call(x)))
