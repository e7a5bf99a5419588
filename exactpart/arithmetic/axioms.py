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
from .rings import Atom
from .substitution import as_call
from .values import Value, generator, numerator_and_denominator


def facts_about(atom: Atom) -> Condition:
    """State facts about an atom that has parameters. They bind it only where it is defined."""
    g = generator(atom)
    if atom.kind == "if":
        condition, x, y = atom.arguments
        poles = [_has_pole(part.value) for part in relations(condition)]
        return either(
            *poles,
            both(condition, either(_has_pole(x), zero(g - x))),
            both(negation(condition), either(_has_pole(y), zero(g - y))),
        )
    name, arguments = as_call(atom)
    return either(*map(_has_pole, arguments), _facts(g, name, arguments))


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
            return implies(both(positive(x), positive(x + m)), positive(g))
        case "binomial", (x, m):
            return implies(both(nonnegative(m), nonnegative(x - m)), positive(g))
        case "floor", (x,):
            return both(integer(g), nonnegative(x - g), positive(g + 1 - x))
        case "abs", (x,):
            return both(nonnegative(g), either(zero(g - x), zero(g + x)))
        case (("min" | "max"), (x, y)):
            side = 1 if name == "max" else -1
            reached = either(zero(g - x), zero(g - y))
            return both(reached, nonnegative((g - x) * side), nonnegative((g - y) * side))
    return True
