"""A sampler evaluates one formula at millions of states, so it does not walk it each time."""

from __future__ import annotations

from collections.abc import Callable

from ...arithmetic.values import Symbolic, Value


def rational_function(x: Value, *names: str) -> Callable[..., Value] | None:
    """Give x as a function of these variables, or None unless it is rational in them alone.

    >>> from ...arithmetic.values import symbol
    >>> rational_function(symbol("k") / (symbol("n") + 1), "n", "k")(5, 2)
    1/3
    """
    if not isinstance(x, Symbolic):
        return lambda *point: x
    if any(atom.name not in names for atom in x.atoms):
        return None
    places = [names.index(atom.name) if atom.name in names else 0 for atom in x.ring.atoms]
    above, below = x.numerator, x.denominator

    def value(*point: int) -> Value:
        ordered = [point[i] for i in places]
        return above(*ordered) if below.is_one() else above(*ordered) / below(*ordered)

    return value
