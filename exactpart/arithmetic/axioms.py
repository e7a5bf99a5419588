"""What the solver is told about each atom, which it otherwise takes for any real number.

Every statement here is true of the real function. So a condition that the solver finds
impossible is impossible, while a point that it finds must still be tried.
"""

from .conditions import (
    Condition,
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
from .indexed import OPERATIONS, sign_facts
from .rings import Atom
from .substitution import as_call
from .values import ZERO, Value, gamma_scale, generator, numerator_and_denominator


def facts_about(atom: Atom) -> Condition:
    """State facts about an atom that has parameters. They bind it only where it is defined."""
    g = generator(atom)
    if cases := branches(atom):
        return either(*(both(guard, either(_has_pole(x), zero(g - x))) for guard, x in cases))
    if atom.kind in OPERATIONS:
        return sign_facts(g, atom.kind, *atom.arguments)
    name, arguments = as_call(atom)
    return either(*map(_has_pole, arguments), _facts(g * gamma_scale(atom), name, arguments))


def branches(atom: Atom) -> list[tuple[Condition, Value]]:
    """Give the cases of a piecewise atom, with its value in each. They cover every point."""
    match atom.kind, atom.arguments:
        case "if", (test, x, y):
            pass
        case "abs", (x,):
            test, y = nonnegative(x), -x
        case (("min" | "max"), (x, y)):
            test = nonnegative(x - y if atom.kind == "max" else y - x)
        case _:
            return []
    undefined = either(*(_has_pole(part.value) for part in relations(test)))
    return [(test, x), (negation(test), y), (undefined, ZERO)]


def _has_pole(x: Value) -> Condition:
    return zero(numerator_and_denominator(x)[1])


def _same_sign(x: Value, y: Value) -> Condition:
    return either(*(both(test(x), test(y)) for test in (positive, zero, lambda z: positive(-z))))


def _facts(g: Value, name: str, arguments: tuple[Value, ...]) -> Condition:
    match name, arguments:
        case "exp", (u,):
            return both(positive(g), _same_sign(u, g - 1), nonnegative(g - 1 - u))
        case "log", (x,):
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
