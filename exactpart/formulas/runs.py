"""A formula as a product of powers, in which a run such as x (x + 1)(x + 2) can be written once.

A run is a list of factors x, x + s, ..., x + (m - 1)s. It is written rf(x, m) if s = 1, ff(x, m) if
s = -1, and rf(x, m, s) if s is one of the terms of x, as in (θ + σ)(θ + 2σ)(θ + 3σ).

This works on the formula's tree, and is for display only. Two factors are taken to differ by s only
if their terms, as written, show it. So a run may be missed, but the value never changes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import count, takewhile
from typing import NamedTuple, TypeAlias

from .expression import Call, Expression, Number, call, number, operands, term_of

#: Factors, each with its positive exponent.
Powers: TypeAlias = Counter[Expression]
#: A term without its coefficient: its factors, each with its exponent.
Monomial: TypeAlias = frozenset[tuple[Expression, int]]
#: A sum in no order: its monomials, each with its coefficient.
Polynomial: TypeAlias = frozenset[tuple[Monomial, Fraction]]

_MOST_TERMS = 4  # of a factor in a run
_CONSTANT: Monomial = frozenset()


class Factored(NamedTuple):
    """number · above / below"""

    number: Fraction
    above: Powers
    below: Powers

    def formula(self, *more: tuple[Expression, int]) -> Expression:
        """Write the product, followed by any further powers x^e, given as pairs (x, e)."""
        below = [(x, -e) for x, e in self.below.items()]
        return term_of(self.number, [*self.above.items(), *below, *more])


def factored(x: Expression) -> Factored:
    """Read off the factors as they are written. Nothing is expanded or cancelled."""
    coefficient = Fraction(1)
    above, below = Powers(), Powers()
    for factor, exponent in _factors(x, 1):
        if type(factor) is Number and not factor.typed:  # a decimal is to be shown as typed
            coefficient *= factor.value**exponent
        else:
            (above if exponent > 0 else below)[factor] += abs(exponent)
    return Factored(coefficient, above, below)


def _factors(x: Expression, exponent: int) -> Iterator[tuple[Expression, int]]:
    """List the pairs (y, e) such that x^exponent is the product of the y^e."""
    match x:
        case Call("neg", (y,)):
            yield from ((number(-1), exponent), *_factors(y, exponent))
        case Call("*", factors):
            yield from (power for y in factors for power in _factors(y, exponent))
        case Call("/", (y, z)):
            yield from (*_factors(y, exponent), *_factors(z, -exponent))
        case Call("^", (y, Number(e))) if e.denominator == 1 and e and not isinstance(y, Number):
            yield y, exponent * int(e)
        case _:
            yield x, exponent


def with_runs(x: Expression, any_step: bool = True, shortest: int = 3) -> Expression:
    """Write each run of at least `shortest` factors once. Without `any_step`, s must be 1.

    >>> from .printing import plain
    >>> from .reading import read_formula
    >>> plain(with_runs(read_formula("2*(1 - s)^2*(2 - s)*(3 - s)/(m*(m - 1)*(m - 2))")))
    '2*(1 - s)*rf(1 - s, 3)/ff(m, 3)'
    """
    coefficient, *sides = factored(x)
    joined = [_joined(tuple(side.items()), any_step, shortest) for side in sides]
    return x if joined == sides else Factored(coefficient, *joined).formula()


@lru_cache(maxsize=1 << 8)  # the entries of a table share their denominators
def _joined(powers: Iterable[tuple[Expression, int]], any_step: bool, shortest: int) -> Powers:
    """Go through the factors in order, and take out the runs that start at each."""
    left = Counter(dict(powers))
    joined = Powers()
    for first in list(left):
        runs = Powers()
        while left[first] and (found := _run_from(first, +left, any_step, shortest)):
            written, members = found  # `+left` has only the factors that are not used up
            runs[written] += 1
            left.subtract(members)
        joined += Counter({first: left.pop(first)}) + runs
    return joined


def _run_from(
    first: Expression, factors: Powers, any_step: bool, shortest: int
) -> tuple[Expression, list[Expression]] | None:
    """Find the longest run that starts at `first`, if it has at least `shortest` factors.

    Give its short form, and the factors that this stands for.
    """
    if not (terms := dict(_polynomial(first))):
        return None
    known = {_polynomial(x): x for x in factors}
    steps = [(_CONSTANT, 1)]
    if any_step:
        steps += [(_CONSTANT, -1), *((x, 1) for x in terms if x and len(terms) > 1)]
    found = None
    for monomial, sign in steps:
        # These are first + i·step for i = 0, 1, ..., and the run lasts while they are factors.
        moved = ({**terms, monomial: terms.get(monomial, Fraction(0)) + sign * i} for i in count())
        keys = (frozenset((x, c) for x, c in later.items() if c) for later in moved)
        run = [known[key] for key in takewhile(lambda key: key and key in known, keys)]
        if len(run) >= shortest:
            step = [term_of(Fraction(1), list(monomial))] if monomial else []
            found = call("rf" if sign > 0 else "ff", first, len(run), *step), run
            shortest = len(run) + 1
    return found


@lru_cache(maxsize=1 << 12)
def _polynomial(x: Expression) -> Polynomial:
    """Read x as a polynomial. It is empty if x cannot be part of a run."""
    terms = operands(x, "+")
    coefficients: dict[Monomial, Fraction] = {}
    for coefficient, above, below in map(factored, terms if len(terms) <= _MOST_TERMS else ()):
        if below or (monomial := frozenset(above.items())) in coefficients:
            return frozenset()
        coefficients[monomial] = coefficient
    return frozenset(coefficients.items())
