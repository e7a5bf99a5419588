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
from operator import mul

from flint import fmpq, fmpq_mat

from ..arithmetic.values import ONE, ZERO, Value, as_fraction, as_rational
from ..combinatorics import Shape, class_size, shapes
from ..display.cells import jsonable
from ..display.report import Report, Reported, Row
from ..display.sentences import line_text, prose
from ..errors import LimitError, UndecidedError
from ..formulas.expression import number
from ..laws.law import Law
from ..typing import Answer
from .mixing import nearest_mixture
from .urns import Urns

_GRID = 12  # whose multiples have many divisors, and so give many simple paintboxes


@dataclass(frozen=True, repr=False)
class Extension(Reported):
    """How far a law of n items extends. It is true if that is as far as was asked.

    n            the number of items in the law that was asked about
    to           the number of items that was asked for, or None for every number
    greatest     the most items to which it extends: a whole number, `math.inf`, or None if unknown
    reached      the most items to which an extension was found
    law          the law of the shape of `reached` items in an extension, unless `to` is more
    inequality   {shape of n: whole number}. Its sum against p, the probability of one set partition
                 of each shape, is ≥ 0 for every law that extends further, and < 0 here
    violation    that sum for this law, which is negative
    paintboxes   the law of the atoms, if a mixture of paintboxes shows that there is no end
    """

    n: int
    to: int | None
    greatest: float | None
    reached: int
    law: Law | None = None
    inequality: dict[Shape, int] | None = None
    violation: Fraction | None = None
    paintboxes: Law | None = None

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
                "one set partition with those block sizes. Here that sum is {}.",
                self.reached + 1,
                terms.replace(" 1 p", " p").lstrip(" +"),
                self.violation and number(self.violation),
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
            "violation": jsonable(self.violation),
            "paintboxes": _listed(self.paintboxes, "atoms", "weight"),
        }


def _listed(entries: Mapping[Shape, Answer] | None, key: str, value: str) -> object:
    return entries and [{key: jsonable(x), value: jsonable(y)} for x, y in entries.items()]


def extension_of(chances: Mapping[Shape, Value], n: int, to: int | None) -> Extension:
    """Extend a law of the shapes of n to `to` items, or else as far as it goes."""
    # 60 balls make a million urns, whose table fills 170 MB for n = 8. A law of 12 items has 77
    # shapes, and each round of the search then solves so many equations.
    limit = 60 if n <= 10 else 24
    if to and to > limit:
        raise LimitError(f"to={to} is past the limit of {limit} items, for n={n}.")
    law = fmpq_mat([[as_rational(chances.get(shape, ZERO))] for shape in shapes(n)])
    nearest = cache(lambda items: nearest_mixture(law, Urns(n, items)))

    def fails(items: int) -> bool:
        return any(nearest(items)[1])

    greatest: float | None = None
    inequality = violation = paintboxes = extended = None
    for reached in [to] if to else range(_GRID, limit + 1, _GRID):
        if fails(reached):
            greatest = reached = bisect_left(range(reached), True, n, key=fails) - 1
            separating = nearest(reached + 1)[1]
            inequality, violation = _inequality(separating, law, n, Urns(n, reached + 1))
            break
        if not to:
            equal_atoms = [(fmpq(reached, m),) * m for m in range(1, reached + _GRID)]
            mixture, rest = nearest_mixture(law, Urns(n, reached, loss=0), equal_atoms)
            if not any(rest):
                atoms = (tuple(as_fraction(ONE * x / reached) for x in urn) for urn in mixture)
                greatest, paintboxes = inf, Law(dict(zip(atoms, mixture.values())))
                break
    if to in (None, reached):
        urns = sorted(nearest(reached)[0].items(), reverse=True)
        extended = Law({urn + (1,) * int(reached - sum(urn)): weight for urn, weight in urns})
    return Extension(n, to, greatest, reached, extended, inequality, violation, paintboxes)


def _inequality(
    rest: fmpq_mat, law: fmpq_mat, n: int, urns: Urns
) -> tuple[dict[Shape, int], Fraction]:
    """Round the inequality -r·a ≥ 0 to small whole coefficients of p, and check it afresh.

    The coefficients are scaled by ever larger numbers, and rounded to the nearest, or else up.
    Since p ≥ 0, rounding up leaves it true of every urn, and in the end the law still breaks it.
    The sum for the law comes with the coefficients.
    """
    sizes = list(map(class_size, shapes(n)))
    exact = [-r * size for r, size in zip(rest, sizes)]
    largest, scale = max(map(abs, exact)), 1
    while True:
        for slack in ONE / 2, 0:
            rounded = [int((c * scale / largest - slack).ceil()) for c in exact]
            score = fmpq_mat([[fmpq(-c, size)] for c, size in zip(rounded, sizes)])
            violation = -as_fraction(sum(map(mul, score, law), ZERO))
            if violation < 0 and urns.with_positive_mean(score) is None:
                return {shape: c for shape, c in zip(shapes(n), rounded) if c}, violation
        scale += 1 + scale // 100
