"""Say why `calibrate` gives no value, claiming no more than the search has shown.

The search (`Isolation`) is for the roots of f, which is E[K_n] less the wanted mean (`Excess`). It
reports rational `points` at which f is 0, `brackets` that each hold one root, `stretches` on which
f is 0 throughout, and `doubts`, the spans that it could not settle. Only if there are no doubts
does a message say that a mean cannot be reached.
"""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import partial

from flint import arb, fmpq

from ...arithmetic.digits import Rounded, rounded, rounded_value
from ...arithmetic.enclosures import Ball, bounds, enclose
from ...arithmetic.values import rational
from ...errors import (
    ExactpartError,
    InputError,
    UndecidedError,
)
from ...formulas.expression import EVERYWHERE
from ...formulas.parsing.refusals import excerpt
from ...formulas.printing import plain
from ...formulas.writing import formula_of
from ..enclosing.isolation import Bracket, Isolation
from ..enclosing.spans import Span
from .excess import Excess

_MOST_SHOWN = 8  # values or spans in one message
_TOLERANCE = 2e-7  # of the mean's least and greatest values, which are shown to six digits


def refusal(
    f: Excess, found: Isolation, roots: list[Ball], digits: int, patience: int
) -> ExactpartError:
    """Give the error for a search that did not prove a single root. `roots` are in order."""
    mean = f"mean={excerpt(plain(formula_of(f.target)))}"
    if found.stretches:
        return InputError(_constant(f.name, found, mean, digits))
    if found.doubts:
        return UndecidedError(_in_doubt(f, found, mean, roots, digits))
    if not roots:
        return _unreached(f, found, mean, patience)
    low, high = roots[-2:]
    between = Span(bounds(low)[0], bounds(high)[0]).inner if low < high else short(low)
    return InputError(
        f"{mean} is reached at more than one {f.name} ({_listed(roots)}): narrow its "
        f'range with where (--where), as in "{f.name} > {between}".'
    )


def rounded_root(bracket: Bracket, digits: int) -> Rounded:
    """Round a root. If it seems to lie half-way between two decimals, try that very point."""
    to_digits = partial(rounded, lambda lift: bracket.root(), affordable=False)
    try:
        return to_digits(digits)
    except UndecidedError:
        half_way = rational(Fraction(to_digits(digits + 1).decimal))
        if bracket.low[0] < half_way < bracket.high[0] and bracket.f.at(half_way, 64) == 0:
            return rounded_value(half_way, digits)
        raise


def _constant(name: str, found: Isolation, mean: str, digits: int) -> str:
    """Name the stretches on which the mean is as asked, and whatever lies outside them."""
    stretches = _merged(found.stretches, found.points)

    def is_outside(x: fmpq) -> bool:
        return not any((a is None or a < x) and (b is None or x < b) for a, b in stretches)

    values = [*map(arb, filter(is_outside, found.points))]
    values += [rounded_root(bracket, digits).ball.mid() for bracket in found.brackets]
    said = f"{mean} is reached at every {_spans(name, stretches)}: the mean is constant there."
    if values:
        said += f" It is also reached at {name} = {_listed(sorted(values))}."
    if found.doubts:
        said += f" It could not be settled for {_spans(name, _merged(found.doubts))}."
    return said


def _in_doubt(f: Excess, found: Isolation, mean: str, values: list[Ball], digits: int) -> str:
    """Name the roots that were found, the changes of sign in unsettled spans, and those spans."""
    said = [f"{mean} is reached at {f.name} = {_listed(values, digits)}"] if values else []
    crossings = []
    for bracket in found.crossings[:_MOST_SHOWN]:
        with suppress(UndecidedError):
            if Span(bracket.low[0], bracket.high[0]) in found.doubts:
                crossings.append(rounded_root(bracket, digits).ball)
    if crossings:
        said.append(f"E[K_{f.n}] passes {mean} at {f.name} = {_listed(crossings, digits)}")
    doubt = f"could not be settled for {_spans(f.name, _merged(found.doubts))}"
    if said:
        return f"{', and '.join(said)}. Whether there are other values {doubt}."
    return f"Whether {mean} can be reached {doubt}. It is reached nowhere else."


def _unreached(f: Excess, found: Isolation, mean: str, patience: int) -> InputError:
    """It is proved that f has no root. Say which means can be reached, and where it jumps."""
    least, most = (found.supremum(side, _TOLERANCE, patience // 8) for side in (-1, 1))
    if not most.high.is_finite():  # the supremum of nothing
        return f.obstacle or InputError(f"No {f.name} gives {f.n} items a law.")

    def shown(excess: Ball) -> str:
        return short(excess + enclose(f.target))

    low, high = shown(-least.high), shown(most.high)
    if not all(x.high - x.low < _TOLERANCE for x in (least, most)):
        span = f"stays between {low} and {high}"
    else:
        span = f"stays at {low}" if low == high else f"runs from {low} to {high}"
    among = "its values"
    if f.candidate.stated_range != EVERYWHERE:
        where = plain(f.candidate.stated_range)
        among = "its range" if " or " in where else f"its range, {where}"
    message = f"{mean} cannot be reached: E[K_{f.n}] {span} over {among}."
    if jumps := found.crossings:
        ends = jumps[0][1:]
        first, second = (f"{shown(y)} at {f.name}={simple(x)}" for x, y in ends)
        is_gap = f.over(Span(*(x for x, _ in ends)), False) is None
        how = "jumps" if is_gap else "skips that mean on its way"
        message += f" It {how} from {first} to {second}."
    elif span.startswith("runs") and f.target in (1, f.n) and shown(arb(0)) in (low, high):
        message += " It only approaches that end, to within the digits shown."
    return InputError(message)


def short(x: Ball, digits: int = 6) -> str:
    """Write a ball's middle to so many digits, but a large whole part in full."""
    if 10**digits <= abs(x) < 1e15:
        return f"{float(x):.0f}"
    if digits <= 15 and 1e-300 < abs(x) < 1e300:
        return f"{float(x):.{digits}g}"
    return str(x.mid().str(digits, radius=False))


def _listed(values: list[Ball], digits: int = 6) -> str:
    """Write the first few, with enough digits to tell them apart."""
    while len({short(x, digits) for x in values}) < len(values) and digits < 30:
        digits += 3
    return _first_few([short(x, digits) for x in values], ", ")


def _first_few(texts: list[str], separator: str) -> str:
    return separator.join(texts if len(texts) <= _MOST_SHOWN else [*texts[:_MOST_SHOWN], "..."])


def simple(x: fmpq) -> str:
    """Write a rational exactly if it is short, and else as a decimal."""
    return str(x) if x.height_bits() < 32 else short(arb(x))


def _merged(spans: list[Span], joints: list[fmpq] | None = None) -> list[Span]:
    """Put spans in order, and join those that meet: anywhere, or only at one of the `joints`."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.inner):
        if merged and merged[-1].high == span.low and (joints is None or span.low in joints):
            span = Span(merged.pop().low, span.high)
        merged.append(span)
    return merged


def _spans(name: str, spans: list[Span]) -> str:
    """Write, for example, "a in (0, 1) or near 2"."""
    texts = []
    for low, high in spans:
        first = "-inf" if low is None else simple(low)
        last = "inf" if high is None else simple(high)
        texts.append(f"near {first}" if first == last else f"in ({first}, {last})")
    return f"{name} {_first_few(list(dict.fromkeys(texts)), ' or ')}"
