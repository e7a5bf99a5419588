"""Show that a formula is >= 0, term by term, before anything is multiplied out.

The formula is known to be defined. A sum, a product or a quotient is then >= 0 if all its parts
are, and so is a power if its base is. A factor may be negative where another one is 0, as m - k is
beside m(m - 1)...(m - k + 1). Only a part that this does not settle is evaluated, and its sign is
asked of the solver. That is told two bounds on each sum G of a polynomial g over blocks that hold n
items: G >= n g(1) if g(m)/m >= g(1) at each size m, and G <= g(n) if g(m)/m <= g(n)/n.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from ...arithmetic.conditions import Condition, nonnegative, nonzero
from ...arithmetic.substitution import at
from ...arithmetic.values import ONE, Value, is_polynomial, is_rational_function, total
from ...candidates.eppfs import Eppf, FormulaEppf
from ...candidates.generic import N_U
from ...combinatorics import Composition
from ...formulas.evaluation import Count, Formula
from .cases import NO_ARGUMENT, Case
from .patterns import Pattern


def is_nonnegative(x: Formula, state: Pattern, size: Count = None) -> bool:
    """Say whether it is proved that x >= 0 at the state, for a block of this size."""
    return _by_parts(x, state, size) or has_sign(nonnegative(state.value(x, size, True)), state)


def is_plainly_nonnegative(eppf: Eppf, sizes: Composition) -> bool:
    """Say whether its parts show that p >= 0 at these sizes, wherever it is defined in range."""
    if not isinstance(eppf, FormulaEppf) or eppf.free_parameters:
        return False
    listed: dict[Value, Value] = {fmpq(size): fmpq(m) for size, m in Counter(sizes).items()}
    state = Pattern(Case(eppf.region(), ()), fmpq(sum(sizes)), fmpq(len(sizes)), listed)
    with suppress(*NO_ARGUMENT):
        return _by_parts(eppf.probability, state, None)
    return False


def _by_parts(x: Formula, state: Pattern, size: Count) -> bool:
    case = state.case
    match x.function, x.arguments:
        case "+", terms:
            plain = [y for y in terms if is_nonnegative(y, state, size)]
            rest = (
                state.value(y, size, True) for y in terms if not (y in plain and y.reads_blocks)
            )
            return plain == terms or has_sign(nonnegative(total(rest)), state)
        case "/", parts:
            return all(is_nonnegative(y, state, size) for y in parts)
        case "^", [base, _]:
            return is_nonnegative(base, state, size)
        case "*", factors:
            plain = [y for y in factors if is_nonnegative(y, state, size)]
            if plain == factors:
                return True
            # Nothing is assumed of the block in hand, whose symbol also serves inside a sum.
            fixed = (state.value(y, size, True) for y in plain if "n_j" not in y.reads)
            inside = replace(state, case=case.given(*map(nonzero, fixed)))
            return all(is_nonnegative(y, inside, size) for y in factors if y not in plain)
        case "if", [test, first, second]:
            holds = case.decides(test.at(state, size)[0])
            taken = [first, second] if holds is None else [first if holds else second]
            return all(is_nonnegative(y, state, size) for y in taken)
        case "sum" | "prod", [term]:
            return all(is_nonnegative(term, state, m) for m in state.sizes)
        case "sum over" | "prod over", [term, *limits]:
            running = case.running(*(state.value(y, size, True) for y in limits))
            return is_nonnegative(term, replace(state, case=running), size)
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
