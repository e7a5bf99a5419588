"""Is a law of set partitions exchangeable, among all its items or within groups of them?

It is so within some groups if no permutation that keeps each item in its group changes any set
partition's probability. With a single group that is the definition of exchangeability. A `Law`
lists every probability, so the definition is tested directly: `asymmetry` looks for two set
partitions that such a permutation relates, and for values of the parameters at which their
probabilities differ. The `Verdict` is then about this one n. It is never a proof for all n.
"""

from __future__ import annotations

import re
import reprlib
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ..arithmetic.conditions import both, nonnegative
from ..arithmetic.regions import Region
from ..arithmetic.substitution import at
from ..arithmetic.values import ZERO, parameters_of
from ..certificates.counterexamples import Seating, unequal
from ..combinatorics import SetPartition
from ..display.sentences import counted
from ..errors import InputError, UndecidedError, is_sequence, whole_number
from ..families.spelling import as_model
from ..formulas.evaluation import condition_of
from ..formulas.expression import EVERYWHERE, Expression, all_of
from ..formulas.inputs import sympy_context
from ..laws.law import Law, exact_values
from ..models.model import ModelLike, candidate_of
from ..verification.findings import Doubt, Findings
from ..verification.finite.definition1 import Chance, asymmetry
from ..verification.verdict import Verdict
from .laws import partition_law

Groups = tuple[tuple[int, ...], ...]


def read_groups(groups: Any) -> Groups:
    """Read lists of items, or text such as "1, 2; 3". Each of 1, ..., n must be in one of them.

    >>> read_groups("1, 3; 2") == read_groups("[[3, 1], [2]]") == read_groups([[1, 3], [2]])
    True
    """
    given = groups
    if isinstance(groups, str) and re.fullmatch(r"[\d\s,;|()\[\]{}]*", groups):
        found = (re.findall(r"\d{1,9}", text) for text in re.split(r"[;|)\]}]", groups))
        groups = [list(map(int, items)) for items in found if items]
    elif isinstance(groups, SetPartition):
        groups = groups.blocks
    if is_sequence(groups) and all(map(is_sequence, groups := list(groups))):
        read = tuple(tuple(sorted(whole_number("An item", i, least=0) for i in x)) for x in groups)
        items = sorted(item for group in read for item in group)
        if items and items == list(range(1, len(items) + 1)):
            return read
    raise InputError(
        f"groups={reprlib.repr(given)} must put each of the items 1, ..., n in one group, as "
        '[[1, 2], [3]] or "1, 2; 3" does.'
    )


def as_partition_law(subject: Mapping[Any, Any], tolerance: float | None = None) -> Law:
    """Take a law whose outcomes are set partitions of one set of items."""
    law = subject if isinstance(subject, Law) else Law(subject, tolerance)
    if not all(isinstance(x, SetPartition) for x in law) or len({x.n for x in law}) > 1:
        raise InputError(
            "This needs a Law of set partitions of one set of items, and this one has the outcome "
            f"{reprlib.repr(next(iter(law)))}: for labels, use .map(ep.SetPartition.from_labels)."
        )
    return law


def check_law(
    subject: Law | ModelLike, n: int | None, grouping: object, tolerance: float | None
) -> Verdict:
    """Judge a law, or a model's law of the items in the groups. With n, judge the first n items."""
    groups = () if grouping is None else read_groups(grouping)
    where: Expression = EVERYWHERE
    if isinstance(subject, Mapping):
        law = as_partition_law(subject, tolerance)
    else:
        model = as_model(subject)
        law, where = partition_law(model, sum(map(len, groups))), candidate_of(model).stated_range
    items = next(iter(law)).n
    if n is not None and whole_number("n", n) > items:
        raise InputError(f"n={n} is more than the law's {items} items.")
    if n is not None and n < items:
        law, items = law.map(lambda x: x.restrict(n)), n
    if groups and sum(map(len, groups)) != items:
        raise InputError(f"groups has {sum(map(len, groups))} items, and the law has {items}.")
    values = {x.labels: p for x, p in exact_values(law).items()}
    names = tuple(sorted(parameters_of(*values.values())))
    if names:
        where = all_of(where, sympy_context(*set(law.values()))[1])
    tolerance = law.tolerance and (tolerance or law.tolerance)
    findings = Findings(
        "law",
        "probability",
        [f"of the set partition of {counted(items, 'item')}"],
        where,
        names,
        (),
        tolerance,
        by_definition=True,
        groups=groups if len(groups) > 1 else (),
    )
    # The parameters range over the values at which it is a law.
    region = Region(
        both(condition_of(where), *map(nonnegative, set(values.values()) if names else ()))
    )
    chances = {labels: Chance(p) for labels, p in values.items()}
    try:
        found = asymmetry(
            chances, groups or [range(1, items + 1)], tolerance, partial(region.point, names=names)
        )
    except UndecidedError as error:
        return Verdict("undecided", 1, replace(findings, doubts=(Doubt.of(error),)))
    if found is None:
        return Verdict("verified", items, findings)
    point, pair = found
    witness = (Seating(x, (at(values.get(x.labels, ZERO), point),)) for x in pair)
    counterexample = unequal("symmetry", point, pair[1].sizes, *witness)
    return Verdict("refuted", items, replace(findings, counterexample=counterexample))
