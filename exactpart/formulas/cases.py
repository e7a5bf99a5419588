"""A range as a reader should see it: without the cases that its other conditions exclude.

A range is a formula for a condition on the parameters. If B and C never hold together, then "(A or
B) and C" holds just where "A and C" does. A `Region` is the set where a condition holds, and says
that it excludes another only if that is proved. So a case in doubt is kept.
"""

from __future__ import annotations

from ..arithmetic.regions import Region
from ..errors import LimitError, UndecidedError
from .evaluation import condition_of
from .expression import Expression, all_of, conjuncts, is_call, joined


def without_excluded_cases(where: Expression, *given: Expression) -> Expression:
    """Drop each side of an `or` that is proved never to hold beside the rest, and the `given`.

    The range holds at the same values as before, and all that is kept stays as it was typed.

    >>> from .printing import plain
    >>> from .reading import read_range
    >>> plain(without_excluded_cases(read_range("(a < 0 or b > 0), 0 < a < 1")))
    'b > 0, 0 < a < 1'
    """
    conditions = list(conjuncts(where))
    for i, condition in enumerate(conditions):
        if is_call(condition, "or"):
            others = *given, *conditions[:i], *conditions[i + 1 :]
            possible = [case for case in condition.arguments if not is_excluded(case, *others)]
            if possible:  # or else the range is empty, and all its cases show why
                conditions[i] = joined("or", (without_excluded_cases(x, *others) for x in possible))
    return all_of(*conditions)


def is_excluded(case: Expression, *others: Expression) -> bool:
    """Say whether it is proved that the case never holds together with the other conditions."""
    try:
        region = Region(condition_of(all_of(*others)))
        condition = condition_of(case)
        # With no other condition, a look at the bounds spares every family's range the solver.
        return region.excludes(condition) if others else region.simplify(condition) is False
    except (UndecidedError, LimitError):
        return False
