"""The polynomial through given values at consecutive integers.

Newton's formula is f(s + x) = Σ Δ^r f(s) · x (x - 1) ... (x - r + 1)/r!, where Δf(s) is the
difference f(s + 1) - f(s). For a polynomial of degree d, the sum ends at r = d.
"""

from itertools import pairwise
from math import factorial

from .values import Value, product, total


def interpolate(values: list[Value], variable: Value, start: int) -> Value:
    """Give the polynomial with these values at start, start + 1, ..., by Newton's formula.

    >>> from .values import ONE, symbol
    >>> interpolate([ONE, 4 * ONE, 9 * ONE], symbol("m"), 1)
    (m^2)
    """
    terms = []
    for order in range(len(values)):
        falling = product(variable - start - i for i in range(order))
        terms.append(values[0] * falling / factorial(order))
        values = [y - x for x, y in pairwise(values)]
    return total(terms)
