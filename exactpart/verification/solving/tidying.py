"""State a range briefly, with no change in the values that meet it."""

from __future__ import annotations

from itertools import filterfalse

from ...arithmetic.conditions import (
    SIGNS,
    Condition,
    Junction,
    Relation,
    both,
    conjuncts,
    either,
    positive,
    relation,
)
from ...arithmetic.values import ONE, Value, product
from .branch import Branch


def tidy(branch: Branch, known: Condition = True) -> Condition:
    """Give the branch's condition, less whatever its other parts and `known` already say.

    >>> from ...arithmetic.values import symbol
    >>> from .branch import Budget
    >>> a, b = symbol("a"), symbol("b")
    >>> tidy(Branch(Budget(), both(positive(a), positive(a * b), positive(a + b))))
    ((a) > 0 and (b) > 0)
    """
    parts = sorted(conjuncts(branch.condition), key=lambda part: len(str(part)))
    for i in reversed(range(len(parts))):
        # Questions about a floor are slow, and seldom shorten anything.
        rest = branch.only(known, *filterfalse(_has_floor, parts[:i] + parts[i + 1 :]))
        if _has_floor(parts[i]):
            parts[i] = rest.region.simplify(parts[i])
        else:
            parts[i] = rest.implies(parts[i]) or _briefer(parts[i], rest)
    return both(*parts)


def _has_floor(condition: Condition) -> bool:
    return any(atom.kind == "floor" for atom in getattr(condition, "atoms", ()))


def _briefer(condition: Condition, rest: Branch) -> Condition:
    condition = rest.region.simplify(condition)
    if isinstance(condition, Relation) and condition.kind in SIGNS:
        content, factors = condition.value.factors
        if len(factors) > 1:
            return relation(
                condition.kind, content * product(_sign(f, rest) ** e for f, e in factors)
            )
    if isinstance(condition, Junction) and condition.kind == "or":
        cases = [case for case in condition.parts if not rest.excludes(case)]
        return either(*(tidy(rest.only(case), rest.condition) for case in cases))
    return condition


def _sign(factor: Value, branch: Branch) -> Value:
    """Give the factor's sign if it has but one, and else the factor."""
    return next((s for s in (ONE, -ONE) if branch.implies(positive(factor * s))), factor)
