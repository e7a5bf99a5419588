"""What follows a sample: the chance of a new block, and how many to expect as more items come.

The sample has n items in k blocks, and m more items follow. They open K_(n + m) - k new blocks. The
law of that number, given the sample, is exact (`new_blocks_law`), and its mean and quantiles are
read from it. The discovery probability is the chance that item n + m + 1 opens a block. In ecology
the blocks are species, and the mean as a function of m is the accumulation curve.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ..arithmetic.digits import read_digits
from ..combinatorics import Composition
from ..display.cells import Cell, cell_of, pretty
from ..display.grid import Column
from ..display.plots import plot_accumulation
from ..display.sentences import sentence
from ..display.table import Table, Tabulated
from ..errors import InputError, is_sequence, whole_number
from ..families.spelling import as_model
from ..formulas.expression import Name
from ..laws.block_counts import last_opening
from ..laws.law import Law
from ..laws.masses import settled
from ..laws.second_opinions import confirmed_probability
from ..laws.tables import notes_of, sample_text
from ..models.given import read_sample, require_predictions
from ..models.model import ModelLike, candidate_of, title_of
from ..models.requests import make_request, require_law
from ..models.sizes import as_sizes
from ..questions.laws import new_blocks_law
from ..typing import Answer, SizesLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DIGITS = 8
_GUARD_DIGITS = 7  # by which fitted parameters are more precise than the predictions
_LEVELS = "1/40", "39/40"  # the quantiles between which lies the 95% interval
_POINTS_OF_A_CURVE = 20
_COLUMNS = (
    Column("m", sentence("More items, $m$"), outcome=True),
    Column("mean", "New blocks, mean"),
    Column("interval", "95% interval", outcome=True),
    Column("discovery", sentence("$P$(the next is new)")),
)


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
    extra: dict[str, object] = {"n": n, "k": k}
    if fit:
        from .fit import fit as fit_to  # most predictions need none of its machinery

        values = fit_to(model, given, digits=max(digits, DIGITS) + _GUARD_DIGITS)
        model, fitted = model.subs(values), values.table()
        shown = ", ".join(f"{pretty(Name(x))} = {value}" for x, value in values.items())
        brief = ", ".join(f"{pretty(Name(x))} = {float(value):.5g}" for x, value in values.items())
        notes = f"At the fitted {shown}, which the interval takes as known.", *fitted.notes
        name = f"{name}, fitted"
        heading = f"{name}: {brief}"
        extra = {**fitted.extra, **extra}
    elif names := model.parameters:
        raise InputError(
            f"A prediction needs a value for {' and '.join(names)}: write it into the model, or "
            "fit it to the sample with --fit (fit=True)."
        )
    law_after = partial(new_blocks_law, model, given=given, digits=digits, limit=limit)
    rows: dict[int, tuple[Cell, ...]] = {}
    curve = {}
    for m in sorted(set(ms), reverse=True):  # the largest is the one that may be refused
        law = law_after(m)
        discovery = discovery_probability(model, m, given=given, digits=digits, limit=limit)
        mean, interval = law.mean(), tuple(law.quantile(_LEVELS))
        notes += () if rows else notes_of(law)
        rows[m] = m, cell_of(mean), interval, cell_of(discovery)
        curve[m] = float(mean), *interval
    sizes = as_sizes(given)
    title = f"Predictions under {name}, given {sample_text(sizes)}"
    table = Table(_COLUMNS, [rows[m] for m in ms], title, notes, extra)
    return Prediction(table, law_after, curve, sizes, heading)


@dataclass(frozen=True, repr=False)
class Prediction(Tabulated):
    """A table of what to expect from further items, which can also be drawn."""

    _table: Table
    _law: Callable[[int], Law]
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
            law = self._law(m)
            known[m] = float(law.mean()), *law.quantile(_LEVELS)
        return plot_accumulation(self._sizes, known, asked, title=self._title, ax=ax)

    def __repr__(self) -> str:
        return repr(self._table)

    def _repr_html_(self) -> str:
        return self._table._repr_html_()
