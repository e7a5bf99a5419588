"""Show that a formula is >= 0, term by term, before anything is multiplied out.

The formula is known to be defined. A sum, a product or a quotient is then >= 0 if all its parts
are, and so is a power if its base is. A factor may be negative where another one is 0, as m - k is
beside m(m - 1)...(m - k + 1). Only a part that this does not settle is evaluated, and its sign is
asked of the solver.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from ...arithmetic.conditions import nonnegative, nonzero
from ...arithmetic.values import Value, total
from ...candidates.eppfs import Eppf, FormulaEppf
from ...combinatorics import Composition
from ...formulas.evaluation import Count, Formula
from .cases import NO_ARGUMENT, Case
from .patterns import Pattern


def is_nonnegative(x: Formula, state: Pattern, size: Count = None) -> bool:
    """Say whether it is proved that x >= 0 at the state, for a block of this size."""
    return _by_parts(x, state, size) or state.holds(nonnegative(state.value(x, size, True)))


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
            return plain == terms or state.holds(nonnegative(total(rest)))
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
