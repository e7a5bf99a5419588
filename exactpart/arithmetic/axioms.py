"""What the solver is told about each atom, which it otherwise takes for any real number.

An atom is a call such as exp(a) or floor(n/2), and z3 knows only polynomials. So each atom g is a
variable to it, tied to its arguments by polynomial facts, such as g >= 1 + a for g = exp(a).

Every statement here is true of the real function. So a condition that the solver finds
impossible is impossible, while a point that it finds must still be tried.
"""

from .conditions import (
    Condition,
    at_a_pole,
    both,
    either,
    implies,
    integer,
    negation,
    nonnegative,
    nonzero,
    positive,
    relations,
    zero,
)
from .indexed import EMPTY
from .polynomials import coefficients_in, put
from .rings import Atom
from .substitution import as_call
from .values import (
    ZERO,
    Undefined,
    Value,
    factors_of,
    gamma_scale,
    generator,
    is_polynomial,
    is_rational_function,
    name_of,
)


def facts_about(atom: Atom) -> Condition:
    """State facts about an atom that has parameters. They bind it only where it is defined."""
    g = generator(atom)
    if cases := branches(atom):
        return either(*(both(guard, either(at_a_pole(x), zero(g - x))) for guard, x in cases))
    if atom.kind in EMPTY:
        return _facts_of_series(g, atom.kind, *atom.arguments)
    name, arguments = as_call(atom)
    return either(*map(at_a_pole, arguments), _facts(g * gamma_scale(atom), name, arguments))


def branches(atom: Atom) -> list[tuple[Condition, Value]]:
    """Give the cases of a piecewise atom, each a condition and the value under it.

    They cover every point: the last case is that in which the test itself is at a pole. An atom
    that is not piecewise has no cases.
    """
    match atom.kind, atom.arguments:
        case "if", (test, x, y):
            pass
        case "abs", (x,):
            test, y = nonnegative(x), -x
        case (("min" | "max"), (x, y)):
            test = nonnegative(x - y if atom.kind == "max" else y - x)
        case _:
            return []
    undefined = either(*(at_a_pole(part.value) for part in relations(test)))
    return [(test, x), (negation(test), y), (undefined, ZERO)]


def _facts_of_series(
    g: Value, kind: str, term: Value, index: Value, low: Value, high: Value
) -> Condition:
    """State facts about g, the sum or product of a term over index = low, ..., high.

    A factor that is linear in the index, and has one sign at both ends, keeps it in between. If
    all the term's factors do so and the first term is positive, then so is each, and so is g.
    """
    name = name_of(index)
    factors = [factor for factor, _ in factors_of(term)[1]]
    is_plain = is_rational_function(term, low, high) and is_polynomial(low) and is_polynomial(high)
    if not is_plain or any(len(coefficients_in(factor, name)) > 2 for factor in factors):
        return True
    try:
        starts = positive(put(term, name, low))
    except Undefined:
        return True
    steady = (positive(put(x, name, low) * put(x, name, high)) for x in factors)
    return either(
        both(positive(low - high), zero(g - EMPTY[kind])),
        both(nonnegative(high - low), implies(both(starts, *steady), positive(g))),
    )


def _same_sign(x: Value, y: Value) -> Condition:
    return either(
        both(positive(x), positive(y)), both(zero(x), zero(y)), both(positive(-x), positive(-y))
    )


def _facts(g: Value, name: str, arguments: tuple[Value, ...]) -> Condition:
    """State facts about g, the value of the named function at these arguments."""
    match name, arguments:
        case "exp", (u,):
            return both(positive(g), _same_sign(u, g - 1), nonnegative(g - 1 - u))
        case "log", (x,):
            # 1 - 1/x <= log x <= x - 1
            below, above = nonnegative(x - 1 - g), nonnegative(x * g - x + 1)
            return implies(positive(x), both(_same_sign(x - 1, g), below, above))
        case "^", (x, y):
            return both(
                implies(positive(x), both(positive(g), _same_sign((x - 1) * y, g - 1))),
                implies(both(zero(x), positive(y)), zero(g)),
                implies(zero(y), zero(g - 1)),
                implies(zero(y - 1), zero(g - x)),
            )
        case "1/Gamma", (x,):
            return either(
                both(positive(x), positive(g)),
                both(nonnegative(-x), integer(x), zero(g)),
                both(positive(-x), negation(integer(x)), nonzero(g)),
            )
        case "rf", (x, m):
            vanishes = both(integer(x), integer(m), nonnegative(-x), positive(x + m))
            rises = both(positive(x), positive(x + m))
            return both(implies(rises, positive(g)), implies(vanishes, zero(g)))
        case "binomial", (x, m):
            return implies(both(nonnegative(m), nonnegative(x - m)), positive(g))
        case "floor", (x,):
            return both(integer(g), nonnegative(x - g), positive(g + 1 - x))
    return True
