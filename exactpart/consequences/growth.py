"""How the number K_n of blocks grows under a model that is exchangeable for every n.

The model is taken apart into a mixture of simple ones, which `frequency.py` treats. As far as the
order of E[K_n] goes, a model with dust w is a mixture too: of singletons, with the weight w, and of
the model without its dust. But any dust at all makes infinitely many blocks. The m atoms of a
paintbox are all found in the end, as m equally likely species are.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction

import sympy

from ..arithmetic.conditions import both, nonnegative, positive
from ..arithmetic.values import ONE, ZERO, Value
from ..candidates.candidate import Candidate
from ..candidates.generic import NoGenericForm
from ..candidates.rules import FormulaRule
from ..candidates.structure import structure_of
from ..display.cells import cell_of
from ..display.report import Report, Reported
from ..display.sentences import prose
from ..errors import LimitError, UndecidedError, whole_number
from ..families.coupon import coupon
from ..families.paintbox import Paintbox
from ..families.with_dust import WithDust
from ..formulas.expression import number
from ..models.model import candidate_of
from ..solving.branch import OutOfWork
from ..typing import Answer
from .frequency import Frequency

MAX_SPECIES = 1000
_N = sympy.Symbol("n")


class Growth(Reported):
    """How the number of blocks grows, as the number n of items does.

    mean   a SymPy expression in `n` to which the mean number of blocks is asymptotic
    dust   the chance that an item stays alone for ever
    """

    def __init__(self, candidate: Candidate) -> None:
        self._whole = whole = Frequency(candidate, candidate)
        with _within_the_argument():
            self._parts = [
                (weight, dust, Frequency(part, candidate))
                for weight, dust, part in self._apart(candidate, ONE, ZERO)
            ]
            orders = [(weight, *part.order()) for weight, _, part in self._parts]
            n = _N
            terms = [
                whole.written(weight) * constant * n ** whole.written(power) * sympy.log(n) ** logs
                for weight, constant, power, logs in orders
                if not any(
                    whole.far.implies(
                        both(positive(w), (nonnegative if d > logs else positive)(b - power))
                    )
                    for w, _, b, d in orders
                )
            ]
        self.mean: sympy.Expr = sympy.Add(*terms)
        self.dust = _answer(x / n for x in terms if not (x / n).has(n))

    def _apart(
        self, candidate: Candidate, weight: Value, dust: Value
    ) -> Iterator[tuple[Value, Value, Candidate]]:
        """List each simple part's weight, the total of the dusts added to it, and the part."""
        if weight == 0:
            return
        candidate = structure_of(candidate).simplest
        if isinstance(candidate, WithDust):
            w, rest = candidate.chance, candidate.models[0]
        elif isinstance(candidate, Paintbox):
            atoms = sum(map(self._whole.is_positive, candidate.masses))
            w, rest = candidate.dust, candidate_of(coupon(atoms or 1))
        else:
            for share, part in candidate.components():
                yield from self._apart(part, weight * share, dust)
            if not candidate.components():
                yield weight, dust, candidate
            return
        yield from self._apart(FormulaRule(number(0), number(1)), weight * w, dust)
        yield from self._apart(rest, weight * (1 - w), dust + w)

    def species(self, m: int) -> Answer:
        """Give the chance that there are exactly m blocks in all, however many items come."""
        if (m := whole_number("m", m)) > MAX_SPECIES:
            raise LimitError(f"m={m} is past the limit of {MAX_SPECIES:,} species.")
        with _within_the_argument():
            return _answer(
                part.written(weight) * part.species(m)
                for weight, dust, part in self._parts
                if not part.is_positive(dust)
            )

    def report(self, alone: bool = False) -> Report:
        mean, line = self.mean, "The mean number of blocks among $n$ items is asymptotic to {}."
        if mean.has(sympy.I):  # the package's formulas cannot write Γ at a complex number
            mean, line = mean.factor().as_independent(_N)[1], line.format("a constant times {}")
        return Report(prose(line, cell_of(mean)), [])

    def to_dict(self) -> dict[str, object]:
        return {"mean": str(self.mean), "dust": str(self.dust)}


def _answer(terms: Iterable[sympy.Expr]) -> Answer:
    x = sympy.Add(*terms)
    return Fraction(x.p, x.q) if x.is_Rational else x


@contextmanager
def _within_the_argument() -> Iterator[None]:
    try:
        yield
    except (NoGenericForm, OutOfWork):
        raise UndecidedError(
            "No argument here gives this model's growth: `moment_table` gives the mean number of "
            "blocks at any one n."
        ) from None
