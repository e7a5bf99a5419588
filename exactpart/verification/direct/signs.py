"""Show that a formula is >= 0, term by term, before anything is multiplied out.

The formula is known to be defined. A sum, a product or a quotient is then >= 0 if all its parts
are, and so is a power if its base is. A factor may be negative where another one is 0, as m - k is
beside m(m - 1)...(m - k + 1). Only a part that this does not settle is evaluated, and its sign is
asked of the solver. That is told two bounds on each sum G of a polynomial g over blocks that hold n
items: G >= n g(1) if g(m)/m >= g(1) at each size m, and G <= g(n) if g(m)/m <= g(n)/n.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...arithmetic.conditions import Condition, nonnegative, positive
from ...arithmetic.substitution import at
from ...arithmetic.values import ONE, Value, is_polynomial, is_rational_function
from ...candidates.generic import N_U
from ...formulas.evaluation import Count, Formula
from .patterns import Pattern


def is_nonnegative(x: Formula, state: Pattern, size: Count = None) -> bool:
    """Say whether it is proved that x >= 0 at the state, for a block of this size."""
    return _by_parts(x, state, size) or has_sign(nonnegative(state.value(x, size, True)), state)


def _by_parts(x: Formula, state: Pattern, size: Count) -> bool:
    case = state.case
    match x.function, x.arguments:
        case "+" | "/", parts:
            return all(is_nonnegative(y, state, size) for y in parts)
        case "^", [base, _]:
            return is_nonnegative(base, state, size)
        case "*", factors:
            doubtful = [y for y in factors if not is_nonnegative(y, state, size)]
            # Nothing is assumed of the block in hand, whose symbol also serves inside a sum.
            fixed = (y for y in factors if not y.reads_blocks and "n_j" not in y.reads)
            plain = (y for y in fixed if y not in doubtful)
            if doubtful:
                case = case.given(*(positive(state.value(y, size, True)) for y in plain))
            return all(is_nonnegative(y, replace(state, case=case), size) for y in doubtful)
        case "if", [test, first, second]:
            holds = case.decides(test.at(state, size)[0])
            taken = [first, second] if holds is None else [first if holds else second]
            return all(is_nonnegative(y, state, size) for y in taken)
        case "sum" | "prod", [term]:
            return all(is_nonnegative(term, state, m) for m in state.sizes)
        case "sum over" | "prod over", [term, *limits]:
            inside = case.running(*(state.value(y, size, True) for y in limits))
            return is_nonnegative(term, replace(state, case=inside), size)
    return False


def has_sign(sign: Condition, state: Pattern) -> bool:
    """Say whether a condition on a simplified value is proved, with the bounds on the sums."""
    return state.case.holds(sign) or state.case.given(*_bounds(state)).holds(sign)


def _bounds(state: Pattern) -> Iterator[Condition]:
    sums: dict[Value, Value] = state.others.sums if state.others else {}
    for g, whole in sums.items():
        if is_polynomial(g) and is_rational_function(g):
            n = sums[N_U]
            least, most = at(g, {"n_u": ONE}), at(g, {"n_u": n}) / n
            for side, slope in ((1, least), (-1, most)):
                if state.case.shows(nonnegative(side * (g - slope * N_U))):
                    yield nonnegative(side * (whole - slope * n))
