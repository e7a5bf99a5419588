"""How far an exchangeable law of n items extends.

It extends to N if it is the law of the first n of N exchangeable items. Given their shape, those n
are drawn from an urn without replacement. So the law extends exactly when it is a mixture of the
laws of urns of N balls, and the weights are then a law of the shape of N items. If it is no such
mixture, some linear inequality holds for every urn and fails for the law. One that extends to N
extends to fewer, so the greatest N is found by bisection.

A mixture of paintboxes extends without end. Those that are tried have atoms that are multiples of
1/N, for N = 12, 24, ..., or else equal atoms. A law may be a mixture of others only, and then the
question stays undecided.

Throughout, p(ν) is the probability of one set partition of the shape ν.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import inf

from flint import fmpq, fmpq_mat

from ..arithmetic.values import ZERO, as_fraction
from ..combinatorics import Shape, class_size, shape_count, shapes
from ..display.cells import Json, jsonable
from ..display.report import Report, Reported, Row
from ..display.sentences import line_text, prose
from ..errors import LimitError, UndecidedError
from ..formulas.presentation import Presentation
from ..laws.law import Law, law_of
from ..laws.masses import Listed
from ..laws.tables import Caption
from .mixing import nearest_mixture
from .urns import Urns

MAX_ITEMS = 12  # in the law, which then has 77 shapes
# The urns' table has at most so many numbers, which fill 200 MB. Each urn has one for each shape
# of n, and a few besides.
_MAX_ENTRIES = 26_000_000
_GRID = 12  # whose multiples have many divisors, and so give many simple paintboxes


@dataclass(frozen=True, repr=False)
class Extension(Reported):
    """How far a law of n items extends. It is true if that is as far as was asked.

    n            the number of items in the law that was asked about
    to           the number of items that was asked for, or None for every number
    greatest     the most items to which it extends: a whole number, `math.inf`, or None if unknown
    reached      the most items to which an extension was found
    law          the law of the shape in an extension, to `to` items if given and else to `reached`
    inequality   {shape of n: whole number}. Its sum against p, the probability of one set partition
                 of each shape, is ≥ 0 for every law that extends past `greatest`, and < 0 here
    paintboxes   {atoms: weight}, if a mixture of paintboxes shows that there is no end
    """

    n: int
    to: int | None
    greatest: float | None
    reached: int
    law: Law | None = None
    inequality: dict[Shape, int] | None = None
    paintboxes: dict[tuple[Fraction, ...], Fraction] | None = None

    def __bool__(self) -> bool:
        if not (self.to or self.greatest):
            raise UndecidedError(line_text(self.report().headline))
        return not self.inequality

    def report(self, alone: bool = False) -> Report:
        rows = []
        if self.inequality:
            terms = "".join(
                f" {'−' if c < 0 else '+'} {abs(c)} p({', '.join(map(str, shape))})"
                for shape, c in self.inequality.items()
            )
            outcome = f"extends to {self.reached} items, and no further"
            reason = prose(
                "Every exchangeable law of {} items has ${} ≥ 0$, where $p$ is the probability of "
                "one set partition with those block sizes. Here that sum is negative.",
                self.reached + 1,
                terms.replace(" 1 p", " p").lstrip(" +"),
            )
            rows = [Row(None, reason)]
        elif self.to:
            outcome = f"extends to {self.to} items"
        elif self.greatest:
            why = "it is a mixture of paintboxes" if self.paintboxes else "the model is proved"
            outcome = f"extends without end: {why}"
        else:
            outcome = f"extends to {self.reached} items. Whether it goes further is undecided"
        return Report(prose("The law at $n = {}$ {}.", self.n, outcome), rows)

    def to_dict(self) -> dict[str, object]:
        return {
            "n": self.n,
            "greatest": "inf" if self.greatest == inf else self.greatest,
            "reached": self.reached,
            "law": _listed(self.law, "shape", "probability"),
            "inequality": _listed(self.inequality, "shape", "coefficient"),
            "paintboxes": _listed(self.paintboxes, "atoms", "weight"),
        }


def _listed(entries: Mapping[tuple[int | Fraction, ...], object] | None, *keys: str) -> Json:
    return entries and [dict(zip(keys, jsonable(x))) for x in entries.items()]


def most_items(n: int) -> int:
    """Give the largest N that is tried for a law of n items.

    >>> most_items(3), most_items(8), most_items(12)
    (69, 60, 52)
    """
    if n > MAX_ITEMS:
        raise LimitError(f"n={n} is past the limit of {MAX_ITEMS} items for a law to extend.")
    return bisect_left(range(1, 99), _MAX_ENTRIES / (shape_count(n) + 4), key=shape_count)


def extension_of(chances: Mapping[Shape, fmpq], n: int, to: int | None) -> Extension:
    """Extend a law of the shapes of n to `to` items, or else as far as it goes."""
    law = fmpq_mat([[chances.get(shape, ZERO) for shape in shapes(n)]])

    @cache
    def attempt(items: int) -> Law | dict[Shape, int]:
        """Give an extension to so many items, or an inequality that forbids it."""
        weights, rest = nearest_mixture(law, urns := Urns(n, items))
        if any(rest.entries()):
            return _inequality(rest, law, urns)
        found = {(*urn, *(1,) * (items - sum(urn))): w for urn, w in weights.items()}
        masses = Listed(dict(sorted(found.items(), reverse=True)))
        return law_of(masses, Presentation(), Caption("shapes", n=items, exchangeable=True))

    limit = most_items(n)
    for items in [to] if to else [*range(_GRID, limit, _GRID), limit]:
        if not isinstance(found := attempt(items), Law):
            end = bisect_left(range(items), True, n, key=lambda x: isinstance(attempt(x), dict))
            return Extension(
                n, to, end - 1, end - 1, None if to else attempt(end - 1), attempt(end)
            )
        if not to:
            equal_atoms = [(fmpq(items, m),) * m for m in range(1, items + _GRID)]
            weights, rest = nearest_mixture(law, Urns(n, items, replace=True), equal_atoms)
            if not any(rest.entries()):
                boxes = {
                    tuple(as_fraction(fmpq(1, items) * x) for x in urn): as_fraction(w)
                    for urn, w in weights.items()
                }
                return Extension(n, to, inf, items, found, paintboxes=boxes)
    return Extension(n, to, None, items, found)


def _inequality(rest: fmpq_mat, law: fmpq_mat, urns: Urns) -> dict[Shape, int]:
    """Round the inequality -r·a ≥ 0 to small whole coefficients of p, and check it afresh.

    The coefficients are scaled by ever larger numbers, and rounded to the nearest, or else up.
    Since p ≥ 0, rounding up leaves it true of every urn, and in the end the law still breaks it.
    """
    sizes = list(map(class_size, shapes(urns.n)))
    exact = [-r * size for r, size in zip(rest.entries(), sizes)]
    largest, scale = max(map(abs, exact)), 1
    while True:
        for slack in fmpq(1, 2), 0:
            rounded = [int((c * scale / largest - slack).ceil()) for c in exact]
            score = -fmpq_mat([list(map(fmpq, rounded, sizes))])
            if (score * law.transpose())[0, 0] > 0 and urns.with_positive_mean(score) is None:
                return {shape: c for shape, c in zip(shapes(urns.n), rounded) if c}
        scale += 1 + scale // 100
