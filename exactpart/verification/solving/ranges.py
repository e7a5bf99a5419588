"""Settle the range of a branch whose equations hold, and put it through `check`.

The range is built from necessary conditions only, so it holds every solution in the branch. If
`check` passes it, it is exact. If not, the state at fault has more to ask, and the search goes on.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from math import inf

from ...arithmetic.conditions import (
    Condition,
    Relation,
    both,
    conjuncts,
    integer,
    nonzero,
    positive,
    zero,
)
from ...arithmetic.values import Undefined, numerator_and_denominator, parameters_of
from ...candidates.eppfs import FormulaEppf
from ...candidates.generic import N, NoGenericForm
from ...candidates.product_form import product_form
from ...candidates.rules import FormulaRule
from ...errors import LimitError
from ...formulas.expression import EVERYWHERE, Name, all_of, call
from ...formulas.writing import formula_of_condition
from ..check import check
from ..verdict import Verdict
from .branch import MAX_BULK, ONE_BLOCK, Branch, bulk
from .demands import Formulas
from .functions import is_call, positive_calls, written
from .outcome import Found
from .rays import Ray, along, narrow, one_block, rays_of, singletons, surely_positive, up_to
from .roots import Roots
from .search import DEPTH, Search
from .substituting import with_values
from .tidying import tidy

_CHECK = 4_000  # what one check counts for, in the budget of work
_STATES_A_CHECK = 3_000
_ROUNDS, _ROUNDS_WITH_AN_OPEN_RAY = 12, 4
_LARGEST_STATE = 2_000


def settle(search: Search, branch: Branch) -> None:
    """Record the solution in this branch, or send the branch back with more states to meet."""
    demands, solved = search.demands(branch), with_values(search.candidate, branch.values)
    owed = [both(demands.signs(x), demands.shut_seats(x)) for x in branch.states]
    rays = _rays(solved, branch, search.n == inf) if search.n > 2 else []
    ranged, left = narrow(branch.assuming(demands.signs((1,)), *owed), rays or [], search.n - 1)
    if ranged.excludes():
        search.settled.append(branch)
        return
    if branch.degeneracy and rays and not left and stays_degenerate(solved, ranged, search.n):
        accept(search, branch, ranged, search.items)
        return
    likely = ranged.assuming(*_sure(left))
    if branch.degeneracy and left and _accept_implicitly(search, branch, solved, likely):
        return
    ranged = ranged.only(tidy(ranged))
    verdict = _check(search, solved, ranged)
    if verdict.status in ("proved", "verified"):
        accept(search, branch, _widened(search, solved, ranged, verdict), verdict.n)
    elif verdict.status == "refuted" and not _parameters(solved, ranged):
        search.settled.append(branch)
    elif further := _with_more_states(search, branch, verdict, bool(left)):
        search.add([further])
    else:
        reason = [
            "the exact range could not be settled, inside ",
            written(formula_of_condition(tidy(branch))),
        ]
        search.outcome.doubt(
            branch, reason if branch.condition is not True else ["the range could not be settled"]
        )
        _accept_a_part(search, branch, ranged, solved)


def _parameters(solved: Formulas, branch: Branch) -> frozenset[str]:
    return parameters_of(branch.condition).union(replace(solved, where=EVERYWHERE).parameters)


def _as_rule(solved: Formulas) -> FormulaRule | None:
    if isinstance(solved, FormulaEppf):
        form = product_form(solved)
        return form.rule if form and form.regular is True else None
    return solved


def _rays(solved: Formulas, branch: Branch, for_ever: bool) -> list[Ray] | None:
    with suppress(NoGenericForm, Undefined):
        if rule := _as_rule(solved):
            rays = rays_of(rule, branch.degeneracy, for_ever)
            return [ray._replace(weight=branch.value(ray.weight)) for ray in rays]
    return None


def _is_shut(solved: Formulas, branch: Branch) -> bool:
    """Say whether a degenerate rule gives all its weight to its ray, at every state on it."""
    with suppress(NoGenericForm, Undefined):
        if isinstance(solved, FormulaRule):
            is_block = branch.degeneracy == ONE_BLOCK
            old, new, total, _ = along(solved, one_block() if is_block else singletons())
            branch = up_to(branch, inf)
            return branch.value(new if is_block else old) == 0 and (
                not solved.normalised or branch.value(total) == 1
            )
    return False


def stays_degenerate(solved: Formulas, branch: Branch, n: float) -> bool:
    """Prove that a rule follows its ray. Without unknowns, the range keeps its weight positive."""
    if not isinstance(solved, FormulaRule) or not _is_shut(solved, branch):
        return False
    is_block = branch.degeneracy == ONE_BLOCK
    old, new, _, needs = along(solved, one_block() if is_block else singletons())
    taken = old if is_block else new
    branch = up_to(branch, n - 1).assuming(positive_calls(taken, needs))
    claim = both(needs, not solved.unknowns or positive(taken))
    return branch.implies(claim) or branch.assuming(integer(N)).implies(claim)


def in_range(solved: Formulas, condition: Condition) -> Formulas:
    return replace(solved, where=all_of(formula_of_condition(condition)))


def _check(search: Search, solved: Formulas, branch: Branch, implicit: bool = False) -> Verdict:
    """Check every value that meets the branch's condition, or if `implicit` every proper one."""
    branch.budget.spend(_CHECK)
    if bulk(branch.condition) > MAX_BULK:
        raise LimitError("its range is too intricate to check")
    candidate = in_range(solved, branch.condition)
    if not implicit:
        mentions = (call("==", Name(x), Name(x)) for x in candidate.free_parameters)
        candidate = replace(candidate, where=all_of(candidate.where, *mentions))
    return check(candidate, search.items, method=search.method, budget=_STATES_A_CHECK)


def _widened(search: Search, solved: Formulas, ranged: Branch, verdict: Verdict) -> Branch:
    """Put back the values that were set aside only to divide by something, if they work too."""
    parts = conjuncts(ranged.condition)
    kept = [x for x in parts if not (isinstance(x, Relation) and x.kind == "!=")]
    if len(kept) < len(parts) and verdict.proof and not any(map(is_call, ranged.values)):
        divisors = (nonzero(numerator_and_denominator(x)[1]) for x in ranged.values.values())
        stated = ranged.condition_of(search.candidate.region().condition)
        wider = ranged.only(*kept, *divisors, stated)
        joins_and_opens = search.demands(wider).second_item() or ()
        wider = wider.assuming(*(positive(x) for x in joins_and_opens if x != 0))
        if _check(search, solved, wider).proof:
            return wider
    return ranged


def _with_more_states(
    search: Search, branch: Branch, verdict: Verdict, has_open_ray: bool
) -> Branch | None:
    rounds = _ROUNDS_WITH_AN_OPEN_RAY if has_open_ray and search.n == inf else _ROUNDS
    if verdict.status != "refuted" or verdict.n is None or branch.rounds >= rounds:
        return None
    if verdict.n <= DEPTH - 1 or (verdict.state is None and verdict.n <= 2 * DEPTH):
        states = list(search.table.states(sum(verdict.state or ()) or max(verdict.n - 1, 1)))
    else:
        states = [verdict.state] if verdict.state and verdict.n <= _LARGEST_STATE else []
    new = tuple(state for state in states if state not in branch.states)
    return replace(branch, states=branch.states + new, rounds=branch.rounds + 1) if new else None


def _accept_implicitly(search: Search, branch: Branch, solved: Formulas, likely: Branch) -> bool:
    """Leave the range to the rule for free parameters: the weights are defined and non-negative.

    If the rule cannot leave its ray, all such values work. One from `likely` shows that some exist.
    """
    stated = branch.only(branch.condition_of(search.candidate.region().condition))
    if stated.condition is True and _is_shut(solved, stated) and bulk(likely.condition) <= MAX_BULK:
        point = likely.region.point(names=sorted(_parameters(solved, likely)))
        solved = solved if point is None else with_values(solved, point)
    verdict = _check(search, solved, stated, implicit=True)
    if verdict.findings.degeneracy != branch.degeneracy or not verdict.proof:
        return False
    search.settled.append(branch)
    search.outcome.found.append(Found(stated, search.candidate, verdict.n, implicit=True))
    return True


def _accept_a_part(search: Search, branch: Branch, ranged: Branch, solved: Formulas) -> None:
    """Fall back on the values at which the weights plainly stay positive."""
    rays = _rays(solved, branch, for_ever=True) or []
    exact, left = narrow(ranged, rays, inf)
    for part in (exact.assuming(*_sure(left)), ranged.assuming(*_sure(rays))):
        if part.condition != ranged.condition and not part.excludes():
            verdict = _check(search, solved, part.only(tidy(part)))
            if verdict.proof or (verdict.status == "verified" and verdict.n == search.n):
                search.outcome.found.append(Found(part, search.candidate, verdict.n))
                return


def _sure(rays: list[Ray]) -> list[Condition]:
    return [condition for ray in rays for condition in surely_positive(ray)]


def accept(search: Search, branch: Branch, ranged: Branch, n: int | None) -> None:
    """Record that `ranged` is all that is exchangeable in `branch`, for n items."""
    search.settled.append(branch)
    if n is not None and n < search.n < inf:
        search.outcome.doubt(branch, [f"it was checked only to n = {n}"])
    parts = _coupon_apart(search, ranged) if search.n == inf and not branch.degeneracy else None
    search.outcome.found += [Found(part, search.candidate, n) for part in parts or [ranged]]


def _coupon_apart(search: Search, branch: Branch) -> list[Branch] | None:
    """Set apart the edge on which blocks of all sizes attract alike: the coupon collector.

    The odds of joining a lone block cannot fall as it grows from one item to two, since they come
    from moments of its frequency. A solution with a fixed number of blocks is left whole.
    """
    rule = _as_rule(with_values(search.candidate, branch.values))
    if rule is None or not parameters_of(branch.condition):
        return None
    with suppress(Undefined, ZeroDivisionError):
        if any(rule.weights((1,) * k).values[-1] == 0 for k in range(2, DEPTH)):
            return None
        first, second = (old / new for old, new in (rule.weights((m,)).values for m in (1, 2)))
        gain = second - first
        if gain == 0 or branch.excludes(zero(gain)) or branch.excludes(positive(gain)):
            return None
        edges = Roots(search.rank).of([gain], branch.assuming(zero(gain)))
        if edges is not None:
            return [branch.assuming(positive(gain)), *(x for x in edges if not x.excludes())]
    return None
