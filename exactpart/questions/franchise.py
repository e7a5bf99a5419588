"""The partition that a hierarchical process makes of items that come in groups.

Each group is a restaurant, whose items `within` seats at tables. Then `across` partitions the
tables of all the groups, and tables in one block serve one dish. Items share a block of the result
when they eat the same dish. With T_g for the tables of group g, and D for the dishes,

    P(π) = Σ P_across(D) ∏_g P_within(T_g),

over the T_g and D that give π. If both models are exchangeable, the law is so within each group.

Teh, Jordan, Beal and Blei (2006), Hierarchical Dirichlet processes, section 4.2.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, partial
from itertools import product

from ..arithmetic.digits import require_numbers
from ..arithmetic.lifts import Lift, Mass
from ..arithmetic.values import ZERO
from ..combinatorics import SetPartition
from ..errors import LimitError
from ..families.spelling import as_model
from ..formulas.parsing.names import canonical_name
from ..formulas.presentation import Presentation
from ..laws.law import Law, law_of, masses_of, presentation_of
from ..laws.masses import Computed
from ..laws.tables import Caption, title_for
from ..models.model import Model, ModelLike
from .exchangeable_laws import Groups, read_groups
from .laws import partition_law

MOST_ITEMS = 10  # in two groups of five, the sum has 1.9 million terms


def franchise(within: ModelLike, across: ModelLike, groups: Iterable[Iterable[int]] | str) -> Law:
    """Give the law of the set partition when `within` seats each group, and `across` partitions
    all their blocks.

    `groups` is as in [[1, 2], [3]] or "1, 2; 3". Items, and blocks, arrive in order of their
    numbers and of their first items. Two restaurants give the hierarchical Dirichlet process.

    >>> dict(franchise("crp(2)", "crp(1)", [[1, 2]]))  # together: 1/3 + 2/3 · 1/2
    {{{1, 2}}: Fraction(2, 3), {{1}, {2}}: Fraction(1, 3)}
    >>> dict(franchise("crp(2)", "crp(1)", [[1], [2]]))  # they cannot share a table
    {{{1, 2}}: Fraction(1, 2), {{1}, {2}}: Fraction(1, 2)}
    """
    within, across = as_model(within), as_model(across)
    members = tuple(filter(None, read_groups(groups)))
    if (n := sum(map(len, members))) > MOST_ITEMS:
        raise LimitError(f"groups has {n} items, which is past the limit of {MOST_ITEMS}.")
    seatings = [partition_law(within, len(group)) for group in members]
    most_tables = sum(max(x.k for x in law) for law in seatings)
    menus = [partition_law(across, k) for k in range(1, most_tables + 1)]

    forms = [presentation_of(law) for law in (*seatings, *menus)]
    form = Presentation.within(
        min(filter(None, (x.digits for x in forms)), default=None),
        max(filter(None, (x.tolerance for x in forms)), default=None),
        {**forms[0].symbols, **forms[-1].symbols},
        any(x.floats for x in forms),
    )
    if form.digits:
        require_numbers({*within.parameters, *across.parameters})
    is_exact = not form.digits and all(masses_of(law).is_exact for law in (*seatings, *menus))
    masses = Computed(partial(_masses, members, seatings, menus), is_exact)

    def again(values: Mapping[object, object]) -> Law:
        return franchise(_subs(within, across, values), _subs(across, within, values), members)

    name = f"franchise({within!r}, {across!r}, {list(map(list, members))})"
    return law_of(
        masses, form, Caption("partitions", title_for("partitions", name, [n]), n=n), again
    )


def _subs(model: Model, other: Model, values: Mapping[object, object]) -> Model:
    """Give a model all the values but those that are only the other's, so that it checks them."""
    foreign = set(other.parameters) - set(model.parameters)
    return model.subs({x: values[x] for x in values if canonical_name(str(x)) not in foreign})


def _masses(
    groups: Groups, seatings: list[Law], menus: list[Law], lift: Lift
) -> dict[SetPartition, Mass]:
    """`seatings` has the law of each group's tables, and menus[k - 1] that of k tables' dishes."""
    dishes_of = cache(lambda k: masses_of(menus[k - 1]).by_outcome(lift))
    sums: dict[tuple[int, ...], Mass] = defaultdict(lambda: ZERO)
    for seating in product(*(masses_of(law).by_outcome(lift).items() for law in seatings)):
        tables = SetPartition(
            [group[i - 1] for i in table] for group, (x, _) in zip(groups, seating) for table in x
        )
        p = math.prod(mass for _, mass in seating)
        for dishes, q in dishes_of(tables.k).items():
            sums[tuple(map(dishes.labels.__getitem__, tables.labels))] += p * q
    # Tables and dishes are both numbered in order of appearance, so the items' labels are too.
    return {SetPartition.from_canonical_labels(labels): sums[labels] for labels in sorted(sums)}
