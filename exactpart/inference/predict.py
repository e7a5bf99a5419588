"""What follows a sample: the chance of a new block, and how many to expect as more items come.

The sample has n items in k blocks, and m more items follow. They open K_(n + m) - k new blocks. The
law of that number, given the sample, is exact (`new_blocks_law`), and its mean and quantiles are
read from it. The discovery probability is the chance that item n + m + 1 opens a block. In ecology
the blocks are species, and the mean as a function of m is the accumulation curve.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from math import nan
from typing import TYPE_CHECKING

from ..arithmetic.digits import read_digits
from ..arithmetic.lifts import as_ball
from ..combinatorics import Composition
from ..display.cells import Cell, cell_of
from ..display.grid import Column
from ..display.plots import plot_accumulation
from ..display.sentences import Sentence, joined, sentence
from ..display.table import Table, Tabulated
from ..errors import InputError, LimitError, is_sequence, whole_number
from ..families.spelling import as_model
from ..formulas.expression import Name
from ..laws.block_counts import last_opening
from ..laws.gibbs.pitman_yor import PitmanYorMoments
from ..laws.law import Law
from ..laws.masses import Quantity, settled
from ..laws.moments import closed_form
from ..laws.second_opinions import confirmed_probability
from ..laws.tables import notes_of, sample_text
from ..models.given import read_sample, require_predictions
from ..models.model import Model, ModelLike, candidate_of, title_of
from ..models.requests import make_request, require_law
from ..models.sizes import as_sizes
from ..questions.laws import new_blocks_law
from ..typing import Answer, SizesLike
from ..verification.validity import Validity

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DIGITS = 8
_GUARD_DIGITS = 7  # by which fitted parameters are more precise than the predictions
_LEVELS = "1/40", "39/40"  # the quantiles between which lies the 95% interval
_POINTS_OF_A_CURVE, _DIGITS_IN_A_PICTURE = 20, 5
_COLUMNS = (
    Column("m", sentence("More items, $m$"), outcome=True),
    Column("mean", "New blocks, mean"),
    Column("interval", "95% interval", outcome=True),
    Column("discovery", sentence("$P$(the next is new)")),
    Column("std", "Standard deviation"),  # only if some row has no interval
)
_WITHOUT_INTERVAL = "Where m is too large to compute the interval, the standard deviation is given."
_NO_INTERVAL = nan, nan  # which a picture leaves blank


def discovery_probability(
    model: ModelLike, m: int = 0, *, given: SizesLike, digits: int | None = None, limit: bool = True
) -> Answer:
    """Give the chance that, after a sample of these sizes and m more items, the next opens a block.

    >>> discovery_probability("crp(1)", 2, given=(2, 1))  # α/(5 + α)
    Fraction(1, 6)
    """
    candidate, m = candidate_of(as_model(model)), whole_number("m", m, least=0)
    given, n, _ = read_sample(given)
    require_predictions(candidate, n + m + 1, given)
    request = make_request(candidate, n + m + 1, digits, limit, given)
    chance = last_opening(request)
    require_law(request)
    form = request.presentation
    return confirmed_probability(settled(form.number, chance, request.exact), form)


def predict(
    model: ModelLike,
    m: int | Iterable[int],
    *,
    given: SizesLike,
    fit: bool = False,
    digits: int = DIGITS,
    limit: bool = True,
) -> Prediction:
    """Tabulate the new blocks among m more items, for one m or several; `plot()` draws the curve.

    Each row has their mean, their 2.5% and 97.5% quantiles, and the discovery probability. With
    `fit`, the model's free parameters first take the values that make the sample most likely.
    Under Pitman-Yor's weights m has no limit: past that of the quantiles, a row has the standard
    deviation instead.

    >>> predict("crp(1)", 2, given=(2,), digits=3).table().rows  # 1/3 + 1/4, and then 1/5
    ((2, Decimal('0.583'), (0, 2), Decimal('0.200')),)
    """
    model, (given, n, k) = as_model(model), read_sample(given)
    ms = [
        whole_number("m", x, least=0)
        for x in (m if isinstance(m, Iterable) and is_sequence(m) else [m])
    ]
    digits = read_digits(digits) or DIGITS
    if not ms:
        raise InputError("m is empty: give a number of further items, or several.")
    name = heading = title_of(model)  # of the table, and of the picture
    notes: tuple[str, ...] = ()
    fitted = Table((), ())
    if fit:
        from .fit import fit as fit_to  # most predictions need none of its machinery

        values = fit_to(model, given, digits=max(digits, DIGITS) + _GUARD_DIGITS)
        model, fitted = model.subs(values), values.table()
        known = "At the fitted {}, which the interval takes as known."
        notes = sentence(known, _listed(values, digits)), *fitted.notes
        name = sentence("{}, fitted", name)
        heading = sentence("{}: {}", name, _listed(values, _DIGITS_IN_A_PICTURE))
    elif names := model.parameters:
        raise InputError(
            f"A prediction needs a value for {' and '.join(names)}: write it into the model, or "
            "fit it to the sample with --fit (fit=True)."
        )
    law_after = partial(new_blocks_law, model, given=given, digits=digits, limit=limit)
    moments_after = partial(_moments_alone, model, given, digits)
    columns: Sequence[Column] = _COLUMNS[:-1]
    law_notes: dict[str, None] = {}
    curve = {}
    rows: dict[int, tuple[Cell, ...]] = {}
    for m in sorted(set(ms), reverse=True):  # the largest is the one that may be refused
        try:
            law = law_after(m)
            discovery = discovery_probability(model, m, given=given, digits=digits, limit=limit)
            mean, interval = law.mean(), tuple(law.quantile(_LEVELS))
            rows[m] = m, cell_of(mean), interval, cell_of(discovery)
            law_notes |= dict.fromkeys(notes_of(law))
        except LimitError:
            if not (moments := moments_after(m)):
                raise
            (mean, discovery, std), interval, columns = moments, _NO_INTERVAL, _COLUMNS
            rows[m] = m, cell_of(mean), None, cell_of(discovery), cell_of(std)
            law_notes[_WITHOUT_INTERVAL] = None
        curve[m] = float(mean), *interval
    sizes, extra = as_sizes(given), {**fitted.extra, "n": n, "k": k}
    title = sentence("Predictions under {}, given {}", name, sample_text(sizes))
    table = Table(columns, [rows[m] for m in ms], title, [*notes, *law_notes], extra, fitted.below)
    return Prediction(table, law_after, moments_after, curve, sizes, heading)


def _listed(values: Mapping[str, Answer], digits: int) -> Sentence:
    """Write σ = 0.220, θ = 5.31. A whole number keeps all its digits."""
    equations = (
        sentence("${} = {}$", Name(name), x if isinstance(x, int) else Decimal(f"{x:.{digits}g}"))
        for name, x in values.items()
    )
    return Sentence.of(*joined(equations, ", "))


def _moments_alone(model: Model, given: SizesLike, digits: int, m: int) -> list[Answer] | None:
    """Give the mean, the discovery probability and the standard deviation, with no limit on m.

    They have closed forms under Pitman-Yor's weights. For any other model, give None.
    """
    candidate, (given, n, k) = candidate_of(model), read_sample(given)
    request = make_request(candidate, n + 1, digits, True, given)
    moments = closed_form(request.candidate, n + m, request.start)
    is_law = Validity.of(request.candidate).is_known_exchangeable(n + m + 1)
    if not (is_law and isinstance(moments, PitmanYorMoments)):
        return None
    quantities: list[Quantity] = [
        lambda lift: moments.mean(lift) - k,
        moments.opening,
        lambda lift: as_ball(moments.variance(lift)).sqrt(),
    ]
    return [settled(request.presentation.number, x, False) for x in quantities]


@dataclass(frozen=True, repr=False)
class Prediction(Tabulated):
    """A table of what to expect from further items, which can also be drawn."""

    _table: Table
    _law: Callable[[int], Law]
    _moments: Callable[[int], list[Answer] | None]  # where the law is past its limit
    _curve: dict[int, tuple[float, ...]]  # for each m of the table, the mean and the interval
    _sizes: Composition
    _title: str

    def table(self) -> Table:
        return self._table

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the accumulation curve with its 95% band, on `ax` or on a new figure."""
        known = dict(self._curve)
        asked, last = sorted(known), max(known)
        # The curve bends most at its start, so the points are closest there.
        grid = {round(last * (i / _POINTS_OF_A_CURVE) ** 2) for i in range(_POINTS_OF_A_CURVE)}
        for m in (set(range(last)) if last <= _POINTS_OF_A_CURVE else grid) - known.keys():
            try:
                law = self._law(m)
                known[m] = float(law.mean()), *law.quantile(_LEVELS)
            except LimitError:
                if moments := self._moments(m):
                    known[m] = float(moments[0]), *_NO_INTERVAL
        return plot_accumulation(self._sizes, known, asked, title=self._title, ax=ax)

    def __repr__(self) -> str:
        return repr(self._table)

    def _repr_html_(self) -> str:
        return self._table._repr_html_()
