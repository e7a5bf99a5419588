"""A formula as a product of powers, in which a run such as x (x + 1)(x + 2) can be written once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import count, takewhile
from typing import NamedTuple, TypeAlias

from .expression import Call, Expression, Number, call

Powers: TypeAlias = Counter[Expression]
Monomial: TypeAlias = frozenset[tuple[Expression, int]]
Polynomial: TypeAlias = frozenset[tuple[Monomial, Fraction]]

_MOST_TERMS = 4
_CONSTANT: Monomial = frozenset()


class Factored(NamedTuple):
    """number · above / below"""

    number: Fraction
    above: Powers
    below: Powers

    def formula(self) -> Expression:
        top, bottom = abs(self.number.numerator), self.number.denominator
        x = _product(top, self.above)
        if bottom != 1 or self.below:
            x = call("/", x, _product(bottom, self.below))
        return call("neg", x) if self.number < 0 else x


def factored(x: Expression) -> Factored:
    """Read off the factors as they are written. Nothing is expanded or cancelled."""
    number, above, below = Fraction(1), Counter[Expression](), Counter[Expression]()
    for factor, exponent in _factors(x, 1):
        if type(factor) is Number and not factor.typed:
            number *= factor.value**exponent
        else:
            (above if exponent > 0 else below)[factor] += abs(exponent)
    return Factored(number, above, below)


def _factors(x: Expression, exponent: int) -> Iterator[tuple[Expression, int]]:
    match x:
        case Call("neg", (y,)):
            yield from ((Number(Fraction(-1)), exponent), *_factors(y, exponent))
        case Call("*", factors):
            yield from (power for y in factors for power in _factors(y, exponent))
        case Call("/", (y, z)):
            yield from (*_factors(y, exponent), *_factors(z, -exponent))
        case Call("^", (y, Number(e))) if e.denominator == 1 and e and not isinstance(y, Number):
            yield y, exponent * int(e)
        case _:
            yield x, exponent


def _product(number: int, powers: Powers) -> Expression:
    factors = [x if e == 1 else call("^", x, e) for x, e in powers.items()]
    if number != 1 or not factors:
        factors.insert(0, Number(Fraction(number)))
    return factors[0] if len(factors) == 1 else call("*", *factors)


def with_runs(x: Expression, any_step: bool = True, shortest: int = 3) -> Expression:
    """Write each run of factors as rf(x, m), or else as ff(x, m) or rf(x, m, step).

    >>> from .printing import plain
    >>> from .reading import read_formula
    >>> plain(with_runs(read_formula("2*(1 - s)^2*(2 - s)*(3 - s)/(m*(m - 1)*(m - 2))")))
    '2*(1 - s)*rf(1 - s, 3)/ff(m, 3)'
    """
    number, *sides = factored(x)
    joined = [_joined(tuple(side.items()), any_step, shortest) for side in sides]
    return x if joined == sides else Factored(number, *joined).formula()


@lru_cache(maxsize=1 << 8)
def _joined(powers: Iterable[tuple[Expression, int]], any_step: bool, shortest: int) -> Powers:
    left, joined = Counter(dict(powers)), Counter[Expression]()
    for first in list(left):
        runs = Counter[Expression]()
        while left[first] and (found := _run_from(first, +left, any_step, shortest)):
            runs[found[0]] += 1
            left.subtract(found[1])
        joined += Counter({first: left.pop(first)}) + runs
    return joined


def _run_from(
    first: Expression, factors: Powers, any_step: bool, shortest: int
) -> tuple[Expression, list[Expression]] | None:
    if not (terms := dict(_polynomial(first))):
        return None
    known = {_polynomial(x): x for x in factors}
    steps = [(_CONSTANT, 1)]
    if any_step:
        steps += [(_CONSTANT, -1), *((x, 1) for x in terms if x and len(terms) > 1)]
    found = None
    for monomial, sign in steps:
        moved = ({**terms, monomial: terms.get(monomial, Fraction(0)) + sign * i} for i in count())
        keys = (frozenset((x, c) for x, c in later.items() if c) for later in moved)
        run = [known[key] for key in takewhile(lambda key: key and key in known, keys)]
        if len(run) >= shortest:
            step = [_product(1, Counter(dict(monomial)))] if monomial else []
            found = call("rf" if sign > 0 else "ff", first, len(run), *step), run
            shortest = len(run) + 1
    return found


@lru_cache(maxsize=1 << 12)
def _polynomial(x: Expression) -> Polynomial:
    """Give each term's coefficient, or nothing for a sum that is too long to be part of a run."""
    terms = x.arguments if isinstance(x, Call) and x.function == "+" else (x,)
    coefficients: dict[Monomial, Fraction] = {}
    for number, above, below in map(factored, terms if len(terms) <= _MOST_TERMS else ()):
        if below or (monomial := frozenset(above.items())) in coefficients:
            return frozenset()
        coefficients[monomial] = number
    return frozenset(coefficients.items())
