"""Put values in place of parameters, in a value or a condition."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Set
from functools import reduce
from itertools import count
from typing import Any, TypeAlias

from flint import fmpq

from .conditions import Condition, Relation, relation, rewrite
from .functions import apply, choose
from .rings import Atom, Polynomial, join
from .sizes import allow_power
from .values import (
    ONE,
    ZERO,
    Symbolic,
    Undefined,
    Value,
    gamma_scale,
    generator,
    parameters_of,
    product,
    quotient,
    symbol,
)

Point: TypeAlias = Mapping[str, Value]


def at(x: Value, point: Point) -> Value:
    """Give x with these values for some of its parameters, or raise `Undefined`.

    >>> from .values import symbol
    >>> at(1 / (symbol("a") + 1), {"a": fmpq(2)})
    1/3
    """
    if not isinstance(x, Symbolic) or x.parameters.isdisjoint(point):
        return x
    return replace_atoms(x, lambda atom: _atom_at(atom, point))


def condition_at(condition: Condition, point: Point) -> Condition:
    """Give the condition with these values for some of its parameters: a bool, if for all."""

    def one(part: Relation) -> Condition:
        try:
            return relation(part.kind, at(part.value, point))
        except Undefined:
            return False

    return rewrite(condition, one)


def replace_atoms(x: Value, image: Callable[[Atom], Value]) -> Value:
    """Give x with each of its atoms replaced by its image."""
    images = [image(atom) if atom in x.atoms else ONE for atom in x.ring.atoms]
    denominator = _evaluate(x.denominator, images)
    if denominator == 0:
        raise Undefined("a division by 0")
    return _evaluate(x.numerator, images) / denominator


def _evaluate(polynomial: Polynomial, images: list[Value]) -> Value:
    for image, degree in zip(images, polynomial.degrees()):
        if degree > 8:
            allow_power(image, int(degree))
    if not any(isinstance(image, Symbolic) for image in images):
        return polynomial(*images)
    if polynomial.total_degree() <= 8 and all(map(_is_short_polynomial, images)):
        ring = reduce(join, (x.ring for x in images if isinstance(x, Symbolic)))
        lifted = (
            ring.lift(x.numerator, x.ring) if isinstance(x, Symbolic) else ring.one * x
            for x in images
        )
        return quotient(ring, polynomial.compose(*lifted, ctx=ring.context))
    terms = (
        product(image ** int(e) for image, e in zip(images, exponents) if e) * coefficient
        for exponents, coefficient in polynomial.terms()
    )
    return sum(terms, ZERO)


def _is_short_polynomial(x: Value) -> bool:
    """Say whether it is as short as n + 1, so that its low powers cannot fill the memory."""
    return not isinstance(x, Symbolic) or (x.is_polynomial and len(x.numerator) <= 2)


def _atom_at(atom: Atom, point: Point) -> Value:
    if atom.parameters.isdisjoint(point):
        return generator(atom)
    if atom.kind == "parameter":
        return point[atom.name]
    if atom.kind == "if":
        condition, x, y = atom.arguments
        condition = condition_at(condition, point)
        if isinstance(condition, bool):
            return at(x if condition else y, point)
        return choose(condition, _branch_at(x, point), _branch_at(y, point))
    if atom.kind in ("sum over", "prod over"):
        from .indexed import over

        term, index, *ends = atom.arguments
        free = {name: x for name, x in point.items() if name in atom.parameters}
        if index.parameters & (incoming := parameters_of(*free.values())):  # it would be captured
            (name,) = index.parameters
            free[name] = index = symbol(fresh_index(atom.parameters | incoming))
        return over(atom.kind, _branch_at(term, free), index, *(at(x, free) for x in ends))
    name, arguments = as_call(atom)
    return apply(name, *(at(x, point) for x in arguments))[0] / at(gamma_scale(atom), point)


def fresh_index(taken: Set[str]) -> str:
    """Give a name for the index of a sum or product, other than these."""
    return next(name for m in count(1) if (name := f"#i{m}") not in taken)


def _branch_at(x: Value, point: Point) -> Value:
    """A branch that is undefined is not taken wherever the whole is defined, so 0 will do."""
    try:
        return at(x, point)
    except Undefined:
        return ZERO


def as_call(atom: Atom) -> tuple[str, tuple[Value, ...]]:
    """Give the function, and the arguments, whose value this atom is, up to `gamma_scale`."""
    match atom.kind, atom.arguments:
        case "exp", (u,):
            return "exp", (u / atom.order,)
        case "root", (x,):
            return "^", (x, fmpq(1, atom.order))
        case "rgamma", (x,):
            return "1/Gamma", (x + atom.order,)
    return atom.kind, atom.arguments


def rational_function(x: Value, *names: str) -> Callable[..., fmpq] | None:
    """Give x as a function of these variables, or None unless it is rational in them alone.

    >>> from .values import symbol
    >>> rational_function(symbol("k") / (symbol("n") + 1), "n", "k")(5, 2)
    1/3
    """
    if not isinstance(x, Symbolic):
        return lambda *point: x
    if any(atom.name not in names for atom in x.atoms):
        return None
    places = [names.index(atom.name) if atom.name in names else 0 for atom in x.ring.atoms]
    above, below = x.numerator, x.denominator

    def value(*point: int) -> fmpq:
        ordered = [point[i] for i in places]
        return above(*ordered) if below.is_one() else above(*ordered) / below(*ordered)

    return value


def coefficients_in(x: Value, name: str) -> list[Value]:
    """Give the coefficients of a value that is a polynomial in this variable, the constant first.

    >>> from .values import symbol
    >>> coefficients_in(symbol("y") ** 2 / symbol("a") + 3, "y")
    [3, 0, (1)/(a)]
    """
    if name not in parameters_of(x):
        return [x]
    place = [atom.name for atom in x.ring.atoms].index(name)
    terms: list[dict[Any, Value]] = [{} for _ in range(x.numerator.degrees()[place] + 1)]
    for powers, c in x.numerator.terms():
        terms[powers[place]][(*powers[:place], 0, *powers[place + 1 :])] = c
    return [quotient(x.ring, x.ring.context.from_dict(own), x.denominator) for own in terms]
