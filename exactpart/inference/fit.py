"""The values of a model's parameters under which a sample is most likely."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from ..arithmetic.conditions import Condition, both, either, failure, nonzero, zero
from ..arithmetic.digits import read_digits, rounded, rounded_value
from ..arithmetic.enclosures import bounds, enclose
from ..arithmetic.precision import at_precision
from ..arithmetic.regions import Region
from ..arithmetic.substitution import at
from ..arithmetic.values import ZERO, Symbolic, Value, parameters_of, product, rational, symbol
from ..candidates.candidate import Candidate
from ..candidates.factored import MAX_ITEMS, factored
from ..candidates.rules import FormulaRule, Rule, steps
from ..candidates.structure import structure_of
from ..combinatorics import Composition, in_order
from ..display.cells import cell_of, jsonable, plain
from ..display.grid import Column
from ..display.sentences import sentence
from ..display.table import Table, Tabulated
from ..errors import InputError, InternalError, LimitError, UndecidedError
from ..families.spelling import as_model
from ..formulas.evaluation import Blocks, condition_of
from ..formulas.expression import Name
from ..formulas.presentation import DEFAULT_DIGITS
from ..formulas.printing import pretty
from ..formulas.writing import formula_of
from ..laws.chains import probability_of
from ..models.given import is_possible
from ..models.model import Model, candidate_of, title_of
from ..models.requests import make_request, require_law
from ..models.sizes import as_sizes
from ..questions.checking import check
from ..verification.validity import Validity
from .fitting import critical_points, pitman_yor
from .fitting.charts import charts_of
from .fitting.climbing import Peak, Surface, followed, peaks_on
from .fitting.edges import EPSILON, limit, path_to_zero
from .fitting.jets import jet_of
from .fitting.maxima import Maximum
from .fitting.of_models import WITHOUT_FORMULA, likelihood_of

MAX_PARAMETERS, MAX_DIGITS = 3, 1_000
_TIE = 1e-28  # between logarithms, which a climb finds far more closely
_AGREEMENT = 1e-6  # between logarithms, with room for a model that computes in floats
_TINY = rational(Fraction(1, 10**1000))  # an ε by which a path has taken its last sign
_FEW_ITEMS = 100  # whose probability is soon had with no shortcut
_ADVICE = "Bound the range with where (--where), or give a parameter a value."


class Fit(dict[str, Any], Tabulated):
    """{name: value} at a maximum of the likelihood, as `subs` takes it.

    log_eppf    the logarithm of the likelihood there
    is_global   whether it is proved that every other value in the range is less likely
    """

    log_eppf: Any
    is_global: bool
    _title: str
    _notes: list[str]
    _sample: dict[str, int]

    def table(self) -> Table:
        """Give the values and the log likelihood, with what is proved of them."""
        extra = {
            "values": {name: jsonable(cell_of(x)) for name, x in self.items()},
            "log_eppf": jsonable(cell_of(self.log_eppf)),
            "is_global": self.is_global,
        }
        columns = Column("name", "Quantity"), Column("value", "Value")
        rows = [
            *((Name(name), cell_of(x)) for name, x in self.items()),
            ("log EPPF", cell_of(self.log_eppf)),
        ]
        return Table(columns, rows, self._title, self._notes, extra | self._sample)

    def __repr__(self) -> str:
        return f"Fit({dict(self)}, log_eppf={self.log_eppf}, is_global={self.is_global})"


def fit(model: Model | str, sizes: Iterable[int], *, digits: int = 15) -> Fit:
    """Give {name: value} of greatest likelihood for a sample with these block sizes.

    Up to three parameters may be free. A whole number is an int, and any other value is an
    `mpmath.mpf` whose digits are certified. The result also has `log_eppf` and `is_global`.

    >>> fit("crp()", (2, 1), digits=5)  # α/((α + 1)(α + 2)) is greatest at √2
    Fit({'alpha': mpf('1.4142')}, log_eppf=-1.7627, is_global=True)
    """
    model, blocks = as_model(model), Blocks(as_sizes(sizes))
    digits = read_digits(digits) or DEFAULT_DIGITS
    _require_sense(model, blocks, digits)
    candidate = candidate_of(model)
    domain = _range(model, blocks.n)
    if blocks.k in (1, blocks.n):
        with suppress(UndecidedError, LimitError):
            _refuse_extreme_sample(candidate, blocks, domain)
    maximum, is_global = _maximum(candidate, blocks, domain)
    _confirm(model, blocks, maximum)
    result = Fit(_values(maximum, digits))
    result.log_eppf, result.is_global = _log_eppf(maximum, candidate, blocks, digits), is_global
    result._sample = {"n": blocks.n, "k": blocks.k}
    result._title = sentence(
        "{}, fitted to $n = {}$ items in $k = {}$ blocks",
        title_of(model),
        f"{blocks.n:,}",
        f"{blocks.k:,}",
    )
    result._notes = [
        *_ties_between(maximum),
        "The maximum is proved to be global."
        if is_global
        else "This is a local maximum, and the highest that was found. It is not proved global.",
    ]
    return result


def _require_sense(model: Model, blocks: Blocks, digits: int) -> None:
    if not 1 <= len(names := model.parameters) <= MAX_PARAMETERS:
        advice = "give the others a value" if names else "leave one out, as in crp()"
        raise InputError(
            f"fit needs one to three free parameters, and {model!r} has "
            f"{', '.join(names) or 'none'}: {advice}."
        )
    if blocks.n < 2:
        raise InputError(f"A sample of n={blocks.n} is as likely under every value: fit needs two.")
    if blocks.n > MAX_ITEMS:
        raise LimitError(f"n={blocks.n} is past the limit of {MAX_ITEMS:,} items.")
    if digits > MAX_DIGITS:
        raise LimitError(f"digits={digits} is past the limit of {MAX_DIGITS:,} for a fit.")


def _range(model: Model, n: int) -> Condition:
    """Give the values to search. At each of them, block sizes alone must fix a probability."""
    candidate = candidate_of(model)
    stated = condition_of(candidate.stated_range)
    if isinstance(candidate, WITHOUT_FORMULA):
        return stated
    if (weights := structure_of(candidate).plain_pitman_yor) and not candidate.free_parameters:
        with suppress(UndecidedError):
            if not charts_of(both(stated, failure(weights.seat_all())), candidate.parameters):
                return stated
    validity = Validity.of(candidate)
    if candidate.numerical:
        validity.require_exchangeable(n)
    elif not validity.is_known_exchangeable(n):
        try:
            law = require_law(make_request(candidate, n, None, limit=True))
        except LimitError:
            raise LimitError(
                f"n={n} is too many items to be sure that {model!r} is a law throughout its range."
            ) from None
        if not law.exchangeable:
            validity.require_exchangeable(n)
    if not (free := candidate.free_parameters):
        return stated
    if (valid := check(model).findings.valid_range) is None:
        raise UndecidedError(
            f"The values of {' and '.join(free)} that give a law are not known: state a range with "
            f'where (--where), such as "{free[0]} > 0".'
        )
    return both(stated, condition_of(valid))


def _refuse_extreme_sample(candidate: Candidate, blocks: Blocks, domain: Condition) -> None:
    """Refuse one block, or all singletons, if it is proved that no one value is the most likely.

    Let q be the chance that two items are apart, or together, unlike those of the sample. Then
    1 - C(n, 2) q <= p <= 1 - q. So p is 1 just where q is 0, and it tends to 1 if q tends to 0.
    """
    if not Validity.of(candidate).is_exchangeable(blocks.n):
        return
    unlike, sample = ((1, 1), "one block") if blocks.k == 1 else ((2,), "all singletons")
    q = _plain_probability(candidate, unlike)
    region, names = Region(domain), candidate.parameters
    if first := region.point(zero(q), names=names):
        elsewhere = either(*(nonzero(symbol(name) - first[name]) for name in names))
        if second := region.point(zero(q), elsewhere, names=names):
            places = (", ".join(f"{x} = {_written(y[x])}" for x in names) for y in (first, second))
            raise InputError(
                f"The likelihood has no single maximum: it is 1 at {', and at '.join(places)}. "
                f"The sample is {sample}. {_ADVICE}"
            )
    elif path := path_to_zero(q, charts_of(domain, names)):
        ways = (_way(name, x) for name, x in path.items())
        raise InputError(
            f"The likelihood has no maximum: it is below 1, and tends to 1 as {' and '.join(ways)}."
            f" The sample is {sample}. {_ADVICE}"
        )


def _plain_probability(candidate: Candidate, sizes: Composition) -> Value:
    """Seat the items one at a time, or evaluate the EPPF as it is written."""
    if isinstance(candidate, Rule):
        seats = candidate if isinstance(candidate, FormulaRule) else candidate.weights
        return product(steps(seats, in_order(sizes)[1:]))
    return probability_of(candidate, sizes)


def _written(x: Value) -> str:
    return plain(formula_of(x))


def _way(name: str, x: Value) -> str:
    """Say where a parameter goes along a path."""
    if (end := limit(x)) is not None:
        return f"{name} {'tends to' if parameters_of(x) else 'stays at'} {_written(end)}"
    if enclose(at(x, {EPSILON: _TINY})) < 0:
        return f"{name} runs off to minus infinity"
    return f"{name} runs off to infinity"


def _maximum(candidate: Candidate, blocks: Blocks, domain: Condition) -> tuple[Maximum, bool]:
    """Find the highest peak, and say whether it is proved so. A proof spares the wider search."""
    charts = charts_of(domain, candidate.parameters)
    likelihood = likelihood_of(candidate, blocks)
    surfaces = [Surface(likelihood, chart) for chart in charts]
    weights = structure_of(structure_of(candidate).simplest).pitman_yor

    def is_global(maximum: Maximum, thorough: bool) -> bool:
        with at_precision(128):
            if weights and pitman_yor.is_global(maximum, charts, weights, blocks, thorough):
                return True
            return all(critical_points.is_highest_on(x, maximum) for x in surfaces)

    peaks: list[Peak] = []
    for surface in surfaces if weights else ():
        peaks += peaks_on(surface, thorough=False)
        if (
            peaks
            and not (best := _highest(peaks)[0]).running
            and best.surface.chart is surface.chart
        ):
            with suppress(UndecidedError):
                if is_global(maximum := Maximum(best), thorough=False):
                    return maximum, True
    peaks += [peak for surface in surfaces for peak in peaks_on(surface, thorough=True)]
    if not peaks:
        names = " and ".join(candidate.parameters)
        if not is_possible(candidate, blocks.sizes):
            raise InputError(f"No value of {names} gives the sample a probability above 0.")
        raise UndecidedError(
            f"The sample's probability could not be shown to be above 0 at any {names} of a grid "
            f"over the range, which was as far as the search went. {_ADVICE}"
        )
    if (best := _highest(peaks)[0]).running:
        peaks = [*followed(best), *(peak for peak in peaks if not peak.running)]
    maximum = _only(_highest(peaks))
    return maximum, is_global(maximum, thorough=True)


def _highest(peaks: Sequence[Peak]) -> list[Peak]:
    """Give the peaks that tie for the top, those that are reached first."""
    top = max(peak.height.mid() for peak in peaks)
    tied = (peak for peak in peaks if not top - peak.height > _TIE)
    return sorted(tied, key=lambda peak: (bool(peak.running), len(peak.surface.free)))


def _only(peaks: Sequence[Peak]) -> Maximum:
    """Certify the one highest peak. A search that finds none, or several, has proved nothing."""
    reached = {_place(peak): peak for peak in reversed(peaks) if not peak.running}
    maxima = {}
    for place, peak in reached.items():
        with suppress(UndecidedError):
            maxima[place] = Maximum(peak)
    if len(maxima) == len(reached) == 1:
        return maxima[_place(peaks[0])]
    if len(maxima) > 1:
        raise UndecidedError(
            f"As far as 28 digits show, the likelihood is as high at "
            f"{' as at '.join(sorted(maxima)[:2])}: narrow the range with where (--where)."
        )
    if not reached:
        raise UndecidedError(
            f"The search went as far as {_place(peaks[0])}, and the likelihood had not begun to "
            f"fall. Whether it has a maximum is not known. {_ADVICE}"
        )
    raise UndecidedError(
        f"The search ended near {min(reached.keys() - maxima.keys())}, where no single maximum "
        "could be certified. The sample may not determine every parameter, or the range may have "
        "a curved edge there: give a parameter a value, or change the range with where (--where)."
    )


def _place(peak: Peak) -> str:
    with peak.precision():
        point = peak.surface.parameters(peak.surface.unstretched(peak.stretched))
    return ", ".join(f"{name} = {float(x.value):.8g}" for name, x in point.items())


def _confirm(model: Model, blocks: Blocks, maximum: Maximum) -> None:
    """Compute the probability again, from the model with numbers in place of its parameters."""
    with at_precision(128):
        centre = {name: bounds(x.value.mid())[0] for name, x in maximum.coordinates().items()}
        values = {name: formula_of(at(maximum.formula(name), centre)) for name in model.parameters}
        try:
            member = candidate_of(model.subs(values))
        except InputError as error:
            raise InternalError(f"The maximum that fit found is refused by subs: {error}") from None
        if blocks.n <= _FEW_ITEMS:
            p = enclose(_plain_probability(member, blocks.sizes))
        else:
            p = factored(member, blocks).value(enclose)
        if p <= 0 or abs(p.log() - maximum.height) > _AGREEMENT:
            raise InternalError(
                f"fit found a log EPPF of {float(maximum.height):.9g}, but with those values put "
                f"into the model it is {float(p.log()):.9g}."
            )


def _values(maximum: Maximum, digits: int) -> dict[str, Any]:
    """Round each parameter. For `subs` it stands for a number that keeps the range's equations."""

    def digits_of(x: Value, digits: int) -> Any:
        if not isinstance(x, Symbolic):
            return rounded_value(x, digits)
        return rounded(lambda lift: jet_of(x, maximum.coordinates()).value, digits, False)

    near = {
        axis.name: rational(Fraction(digits_of(symbol(axis.name), max(digits, 15)).decimal))
        for axis in maximum.surface.free
    }
    values: dict[str, Any] = {}
    for name in maximum.surface.chart.values:
        x = maximum.formula(name)
        if not isinstance(x, Symbolic) and x.q == 1:
            values[name] = int(x)
        else:
            values[name] = digits_of(x, digits).to_python()
            values[name].stands_for = formula_of(at(x, near))
    return values


def _ties_between(maximum: Maximum) -> list[str]:
    formulas = ((name, maximum.formula(name)) for name in maximum.surface.chart.values)
    tied = [(name, x) for name, x in formulas if parameters_of(x) - {name}]
    return [f"At the maximum, {pretty(Name(name))} = {pretty(formula_of(x))}." for name, x in tied]


def _log_eppf(maximum: Maximum, candidate: Candidate, blocks: Blocks, digits: int) -> Any:
    if not maximum.surface.free and maximum.height.contains(0):  # which no ball can show
        point = {name: maximum.formula(name) for name in candidate.parameters}
        if factored(candidate.at(point), blocks).value() == 1:
            return rounded_value(ZERO, digits).to_python()
    return rounded(lambda lift: maximum.log_likelihood(), digits, False).to_python()
