"""Unknown functions, as in weights(f(n_j), alpha).

Each value, such as f(3), is treated as a positive parameter of that name, which is known as a call.
The search solves the equations of a few items for those. A `Branch` is one case that it found, with
the later values as formulas in the earlier ones.

The first values suggest a closed form. That is only a guess, and `is_forced` shows by induction
that there is no other: if it holds up to m, the equations at one block of m items and at m
singletons leave one choice for the value at m + 1. That the form does work is then for `check` to
show. m is the symbol `N`, whose name is "n", and `Hook(m, s)` is one block of m items beside s
singletons.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import count
from math import inf

from flint import fmpq

from ..arithmetic.conditions import Condition, both, either, nonzero, positive, zero
from ..arithmetic.interpolation import interpolate
from ..arithmetic.substitution import at, condition_at
from ..arithmetic.values import ONE, Value, parameters_of, symbol
from ..candidates.candidate import Candidate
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
    argument,
    call,
    number,
    parameters,
    parts,
    substitute,
)
from ..formulas.printing import plain
from ..formulas.writing import formula_of
from .branch import Branch
from .constraints import Formulas
from .quantifying import at_m, up_to
from .rays import along, one_block, singletons

Forms = Mapping[str, Value]  # each function's value at n

_COUNTS = (Name("n_j"),), (Name("k"),), (Name("n"),)


def require_plain_arguments(candidate: Formulas) -> None:
    """Two calls must be known to be at one point or at two, so arguments are rational counts."""
    for unknown in candidate.unknown_calls():
        for x in (part for given in unknown.arguments for part in parts(given)):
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
    """Say whether a parameter stands for a value of an unknown function."""
    return name.endswith(")")


def read_call(name: str) -> tuple[str, tuple[Fraction, ...]]:
    """Give the function and the arguments of such a parameter.

    >>> read_call("f(3)")
    ('f', (Fraction(3, 1),))
    """
    function, _, arguments = name[:-1].partition("(")
    return function, tuple(map(Fraction, arguments.split(",")))


def named(name: str) -> Expression:
    """Give a parameter's name as a formula, in which f(3) or f(m) is a call again."""
    if not is_call(name):
        return Name(name)
    function, _, inside = name[:-1].partition("(")
    arguments = (x.strip() for x in inside.split(","))
    return Unknown(
        function, tuple(Name(x) if x[0].isalpha() else Number(Fraction(x)) for x in arguments)
    )


def written(formula: Expression) -> Expression:
    """Turn each parameter such as f(1) back into a call."""
    return substitute(formula, {x: named(x) for x in parameters(formula)})


def unused(names: Iterable[str], candidate: Candidate) -> str:
    """Give the first of the names that it does not use, or else one with a number after it."""
    taken = candidate.parameters + candidate.unknowns
    return next(x for i in count() for name in names if (x := f"{name}{i or ''}") not in taken)


def with_forms(candidate: Formulas, forms: Forms) -> Formulas:
    """Put each function's closed form in its place."""
    return candidate.subs(
        {f"{f}/1": substitute(formula_of(x), {"n": argument(0)}) for f, x in forms.items()}
    )


def with_tables(candidate: Formulas, names: list[str]) -> Formulas:
    """Put a table of these values in each function's place. Elsewhere it is 1."""

    def table(unknown: Unknown) -> Expression:
        formula: Expression = number(1)
        for name in reversed(names):
            function, point = read_call(name)
            if function == unknown.function and len(point) == len(unknown.arguments):
                here = all_of(*(call("==", argument(i), Number(y)) for i, y in enumerate(point)))
                formula = call("if", here, Name(name), formula)
        return formula

    return candidate.subs({x.key: table(x) for x in candidate.unknown_calls()})


def through_earlier_values(branch: Branch) -> Branch:
    """Turn g(1) = g(3) round, so that a function's later values are given by its earlier ones."""
    for name in sorted(filter(is_call, branch.values), key=read_call):
        x = branch.values[name]
        for later in sorted(filter(is_call, parameters_of(x)), key=read_call, reverse=True):
            if read_call(later)[0] == read_call(name)[0] and read_call(later) > read_call(name):
                slope = at(x, {later: symbol(later) + 1}) - x
                intercept = x - slope * symbol(later)
                if not parameters_of(slope) and later not in parameters_of(intercept):
                    rest = {key: y for key, y in branch.values.items() if key != name}
                    root = (symbol(name) - intercept) / slope
                    return through_earlier_values(
                        replace(branch, values=rest).assigning(later, root)
                    )
    return branch


def guess_forms(candidate: Formulas, branch: Branch, last: int) -> Forms | None:
    """Fit a polynomial, or 1 over one, of the least degree to each function's values up to `last`.

    It takes functions of n_j, of k or of n.
    """
    if any(x.arguments not in _COUNTS for x in candidate.unknown_calls()):
        return None
    forms = {}
    for function in candidate.unknowns:
        names = (name_of_call(function, [fmpq(m)]) for m in range(1, last + 1))
        values = [branch.values.get(name, symbol(name)) for name in names]
        forms[function] = next(_fits(values))
    return forms


def _fits(values: list[Value]) -> Iterator[Value]:
    """List the polynomials in m that pass through all these values, or 1 over those, by degree."""
    for points in range(1, len(values) + 1):
        for exponent in (1, -1):
            powers = [x**exponent for x in values]
            fit = interpolate(powers[:points], N, 1)
            if all(at_m(fit, m) - x == 0 for m, x in enumerate(powers, 1)):
                yield fit**exponent


def is_forced(rule: Formulas, forms: Forms, branch: Branch, last: int) -> bool:
    """Prove the step of the induction, from m to m + 1, for every m >= `last`.

    Each ray's state has two children: the next item has joined a block, or has opened one. The
    equations are that both orders of joining and opening are equally likely, and that the
    probabilities sum to 1 where that is claimed. The solver must find no other positive values at m
    + 1 that meet them.
    """
    if not isinstance(rule, FormulaRule) or not rule.symmetric:
        return False
    known = dict(branch.values)
    later = {}
    for function, form in forms.items():
        known |= {name_of_call(function, [m]): at(form, {"n": m}) for m in (ONE, fmpq(2), N)}
        later[name_of_call(function, [N + 1])] = at(form, {"n": N + 1})
    branch = up_to(branch, inf).assuming(*map(positive, forms.values()))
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
    """Give the total weight at a state."""
    return state.sum(rule.old_weight)[0] + rule.new_weight.at(state)[0]


def positive_calls(*values: Value | Condition) -> Condition:
    """State that each value of an unknown function in these is positive."""
    return both(*(positive(symbol(x)) for x in sorted(parameters_of(*values)) if is_call(x)))
