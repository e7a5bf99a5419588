"""How the number K_n of blocks grows under a model that is exchangeable for every n.

The model is taken apart into a mixture of simple ones, which `frequency.py` treats. As far as the
order of E[K_n] goes, a model with dust w is a mixture too: of singletons, with the weight w, and of
the model without its dust. But any dust at all makes infinitely many blocks. The m atoms of a
paintbox are all found in the end, as m equally likely species are.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction

import sympy

from ..arithmetic.conditions import both, nonnegative, positive, zero
from ..arithmetic.values import ONE, ZERO, Value
from ..candidates.candidate import Candidate
from ..candidates.structure import structure_of
from ..display.cells import cell_of
from ..display.report import Report, Reported
from ..display.sentences import prose
from ..errors import LimitError, whole_number
from ..families.coupon import coupon
from ..families.paintbox import Paintbox
from ..families.with_dust import WithDust
from ..models.constructors import weights
from ..models.model import candidate_of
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
        self._candidate = candidate
        self._parts = list(self._apart(candidate, ONE, ZERO))
        orders = [(weight, part, *part.order()) for weight, _, part in self._parts]
        terms = []
        for weight, part, constant, power, logs in orders:
            # A part is left out if another, whose weight cannot be 0, is proved to grow faster.
            outgrown = (
                both(positive(w), (nonnegative if d > logs else positive)(b - power))
                for w, _, _, b, d in orders
            )
            if not any(map(part.far.shows, outgrown)):
                order = _N ** part.written(power) * sympy.log(_N) ** logs
                terms.append(part.written(weight) * constant * order)
        self.mean = sympy.Add(*terms)
        self.dust = _total(x.coeff(_N) for x in terms)

    def _apart(
        self, model: Candidate, weight: Value, dust: Value
    ) -> Iterator[tuple[Value, Value, Frequency]]:
        """List each simple part's weight, the total of the dusts added to it, and the part."""
        if weight == 0:
            return
        part = Frequency(model := structure_of(model).simplest, self._candidate)
        if isinstance(model, WithDust):
            w, rest = model.chance, model.models[0]
        elif isinstance(model, Paintbox):
            atoms = sum(part.holds(positive(x)) for x in model.masses)
            w, rest = model.dust, candidate_of(coupon(atoms or 1))
        else:
            for share, component in model.components():
                yield from self._apart(component, weight * share, dust)
            if not model.components():
                yield weight, dust, part
            return
        yield from self._apart(candidate_of(weights(0, 1)), weight * w, dust)
        yield from self._apart(rest, weight * (1 - w), dust + w)

    def species(self, m: int) -> Answer:
        """Give the chance that there are exactly m blocks in all, however many items come."""
        if (m := whole_number("m", m)) > MAX_SPECIES:
            raise LimitError(f"m={m} is past the limit of {MAX_SPECIES:,} species.")
        return _total(
            part.written(weight) * part.species(m)
            for weight, dust, part in self._parts
            if part.holds(zero(dust))
        )

    def report(self, alone: bool = False) -> Report:
        mean, line = self.mean, "The mean number of blocks among $n$ items is asymptotic to {}."
        if mean.has(sympy.re):  # the package's formulas cannot write Γ at a complex number
            mean, line = mean.factor().as_independent(_N)[1], line.format("a constant times {}")
        return Report(prose(line, cell_of(mean)), [])

    def to_dict(self) -> dict[str, object]:
        return {"mean": str(self.mean), "dust": str(self.dust)}


def _total(terms: Iterable[sympy.Expr]) -> Answer:
    x = sympy.Add(*terms)
    return Fraction(x.p, x.q) if x.is_Rational else x
