"""Linear relations between sums, which the arithmetic of values takes for unrelated symbols.

Sums over one range are related if their terms are: that is `combination`. A sum over an index may
also telescope, Σ (T(i + 1) - T(i)) = T(high + 1) - T(low), and Gosper's method guesses T. Write the
term as a polynomial in i times a core h(i), with h(i + 1)/h(i) = a(i)/b(i). Then T is sought as
h(i) b(i - 1) times a polynomial, whose coefficients solve linear equations. Following Zeilberger,
a multiple of a second sum may be among the unknowns, which gives a recurrence between the two.

Nothing rests on the guess: the equations state an identity, and T is shown to have no pole. See
Petkovšek, Wilf and Zeilberger (1996), A = B, chapters 5 and 6.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import mul

from ...arithmetic.conditions import nonnegative
from ...arithmetic.polynomials import coefficients_in, collect, put
from ...arithmetic.substitution import at
from ...arithmetic.values import (
    ZERO,
    Symbolic,
    Value,
    atoms_of,
    factors_of,
    name_of,
    numerator_and_denominator,
    parameters_of,
    product,
    symbol,
    total,
    varying_functions,
)
from ...candidates.generic import NoGenericForm
from ...candidates.terms import fresh
from ...display.cells import Cell
from .cases import Case, require, said


def combination(target: Value, basis: Sequence[Value], name: str) -> list[Value] | None:
    """Find weights, free of the variable `name`, with which the basis sums to the target.

    Each monomial in that variable gives a linear equation. Early members are preferred.

    >>> x = symbol("x")
    >>> combination(x**2, [x * (x + 1), x], "x")
    [1, -1]
    """
    unknowns = [f"weight{{{i}}}" for i in range(len(basis))]
    weights: list[Value] = list(map(symbol, unknowns))
    excess = numerator_and_denominator(total(map(mul, weights, basis)) - target)[0]
    while excess != 0:
        equation = collect(excess, {name})[0][0] if isinstance(excess, Symbolic) else excess
        unknown = next((x for x in unknowns if x in parameters_of(equation)), None)
        if unknown is None:
            return None
        rest, slope = coefficients_in(equation, unknown)
        excess, *weights = (put(x, unknown, -rest / slope) for x in (excess, *weights))
    return [at(w, dict.fromkeys(unknowns, ZERO)) for w in weights]


def show_zero(case: Case, x: Value, known: Value = ZERO) -> list[Cell]:
    """Prove that x is 0 wherever `known` is, and say why. Else raise `NoGenericForm`.

    Both are simplified values. Their numerators may be linear in sums with one range.
    """
    if x == 0:
        return ["The two sides cancel."]
    numerators = [numerator_and_denominator(y)[0] for y in (x, known)]
    sums = [atom for atom in atoms_of(*numerators) if atom.kind == "sum over"]
    require(len({atom.arguments[2:] for atom in sums}) == 1)
    _, i, low, high = sums[0].arguments
    name = name_of(i)
    (term, rest), (known_term, known_rest) = (_under_one_sum(y, i) for y in numerators)
    tries = _antidifferences(term + symbol("any{}") * known_term, i)
    steps = [at(y, {name: i + 1}) - y for y in tries]
    if (weights := combination(term, [*steps, known_term], name)) is None:
        raise NoGenericForm
    multiple = weights.pop()
    rest -= multiple * known_rest
    t = total(map(mul, weights, tries))
    require(
        case.shows(nonnegative(high - low + 1))
        and case.has_no_pole(multiple)
        and case.running(i, low, high + 1).has_no_pole(t)
        and all(y.kind in ("exp", "rgamma") for y in varying_functions(t) if name in y.parameters)
        and case.simplified(at(t, {name: high + 1}) - at(t, {name: low}) + rest) == 0
    )
    shown = {name: symbol(next(fresh("i_", case.parameters)))}
    less = said(", less {} times that of the hypothesis,", multiple) if multiple else []
    telescopes = said(
        " is {} plus the sum of {} for {} from {} to {}. That term is the forward difference of "
        "{}, so the sum telescopes, and the whole is 0.",
        *(at(y, shown) for y in (rest, term - multiple * known_term, i, low, high, t)),
    )
    return ["The numerator of the difference", *less, *telescopes]


def _under_one_sum(x: Value, index: Value) -> tuple[Value, Value]:
    """Write x as a sum over the index, plus a rest. Give that sum's term, and the rest."""
    term: Value = ZERO
    for atom in atoms_of(x):
        if atom.kind == "sum over":
            x, *multiples = coefficients_in(x, atom.name)
            require(len(multiples) < 2)
            own_term, own_index, _, _ = atom.arguments
            term += total(multiples) * at(own_term, {name_of(own_index): index})
    return term, x


def _antidifferences(term: Value, i: Value) -> list[Value]:
    """List h(i) b(i - 1) i^d, for d up to one more than the degree of the term's polynomial."""
    name = name_of(i)
    if term == 0:
        return []
    polynomial = product(
        f**e
        for f, e in factors_of(term)[1]
        if e > 0 and all(name not in atom.parameters for atom in varying_functions(f))
    )
    core = term / polynomial
    below = numerator_and_denominator(at(core, {name: i + 1}) / core)[1]
    start = core * at(below, {name: i - 1})
    return [start * i**d for d in range(len(coefficients_in(polynomial, name)) + 1)]
