"""What to make of floats that have been rounded: the numbers they may stand for, and their sums.

A `Float` is a number in a formula that was given as a long float, such as the result of 1/3. It has
its exact binary value, and the relative `error` that rounding may have left in it. A rule that
holds at 1/3 may fail at that binary value. The guesses here serve to say so: each is only a
candidate, and whoever uses one checks the rule again at it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from flint import fmpq

from ..arithmetic.lifts import summed
from ..arithmetic.values import Value, as_rational, rational
from .computed import ComputedNumbers
from .expression import Expression, Float, Number, parts
from .libraries import is_instance

_SIMPLE = 10_000  # the largest denominator of a number that a float is taken to stand for


def floats_in(*expressions: Expression) -> tuple[Float, ...]:
    """List the floats in these formulas, each once."""
    return tuple(dict.fromkeys(x for e in expressions for x in parts(e) if isinstance(x, Float)))


def unrounded(floats: Iterable[Float]) -> dict[str, Number]:
    """Guess the exact numbers behind floats, in the form that `substitute` takes.

    Each may be a simple fraction or, with x an earlier one, such a fraction times x or plus ±x.

    >>> advice(unrounded([Float(Fraction(-1 / 3)), Float(Fraction(2**0.5))]))
    'write "-1/3" for -0.3333333333333333'
    """
    meant = {}
    others: list[Fraction] = []  # the floats that no guess has explained
    for x in floats:
        margin = abs(x.value) * Fraction(x.error)
        guess = next((y for y in _guesses(x.value, others) if abs(y - x.value) <= margin), None)
        if guess is None:
            others.append(x.value)
        elif guess != x.value:
            meant[x.name] = Number(guess)
    return meant


def _guesses(x: Fraction, others: Sequence[Fraction]) -> Iterator[Fraction]:
    """Propose what x may stand for, the simplest first. Few relations are tried, so few fit by
    chance.
    """
    yield x.limit_denominator(_SIMPLE)
    for y in others[:10]:
        yield (x / y).limit_denominator(100) * y
        yield from ((x - z).limit_denominator(100) + z for z in (y, -y))


def advice(meant: dict[str, Number]) -> str:
    """Say how to write the exact numbers that `unrounded` has guessed."""
    return "write " + " and ".join(f'"{rational(x.value)}" for {name}' for name, x in meant.items())


def rescaled(masses: Sequence[Value], inputs: Iterable[object]) -> list[Value] | None:
    """Make masses sum to 1, if they were read from floats and miss it by no more than rounding.

    `inputs` are the masses as the user gave them. Give None if the masses are to stay as they are.
    """
    reader = ComputedNumbers()
    for x in inputs:
        is_float = isinstance(x, float) or is_instance(x, "sympy", "Float")
        reader.note_rounding(getattr(x, "dtype", "float64" if is_float else "exact"))
    if not reader.tolerance or not all(isinstance(x, fmpq) for x in masses):
        return None
    whole = as_rational(summed(masses))
    return [x / whole for x in masses] if 0 < abs(whole - 1) <= rational(reader.tolerance) else None
