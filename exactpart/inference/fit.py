"""The values of a model's parameters under which a sample is most likely.

The sample is a set partition of n items into k blocks. The model must be exchangeable, so that the
block sizes alone fix its probability p, the likelihood. A fit has five steps.

- The parameters' range is cut into charts, in which each coordinate runs between two bounds.
- Newton's method looks for the peaks of log p on each chart. That proves nothing.
- The highest is proved to be a strict local maximum, and enclosed in balls: a `Maximum`.
- Where a method applies, it is proved to be global. The result says whether it was.
- As a second opinion, p is computed again from the model with those numbers put into it.

A `Candidate` is the model's rule or EPPF, and a `Value` an exact formula in its parameters.
"""

from __future__ import annotations

import json
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from ..arithmetic.conditions import Condition, both, failure
from ..arithmetic.digits import Rounded, read_digits, rounded, rounded_value
from ..arithmetic.enclosures import bounds, enclose
from ..arithmetic.lifts import Lift, Mass, as_ball
from ..arithmetic.precision import at_precision
from ..arithmetic.substitution import at
from ..arithmetic.values import ZERO, Symbolic, Value, parameters_of, rational, symbol
from ..candidates.candidate import Candidate
from ..candidates.factored import MAX_ITEMS, factored
from ..candidates.structure import structure_of
from ..display.cells import Cell, cell_of, jsonable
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
from ..laws.masses import Quantity
from ..models.model import Model, ModelLike, candidate_of, title_of
from ..models.requests import make_request, require_law
from ..models.sizes import as_sizes
from ..questions.checking import check
from ..typing import Answer, NumberLike, SizesLike
from ..verification.validity import Validity
from .fitting.charts import charts_of
from .fitting.extreme_samples import plain_probability, refuse_extreme_sample
from .fitting.jets import jet_of
from .fitting.maxima import Maximum
from .fitting.of_models import WITHOUT_FORMULA, likelihood_of
from .fitting.search import highest_maximum
from .spectrum import spectrum_table

MAX_PARAMETERS, MAX_DIGITS = 3, 1_000
_AGREEMENT = 1e-6  # between logarithms, with room for a model that computes in floats
_FEW_ITEMS = 100  # whose probability is soon had with no shortcut
_ROUGH_DIGITS = 8  # of a standard error or an expected count, of which nobody needs more
_MOST_DECIMALS = 6  # of a printed log likelihood
_ALL_SIZES = 101  # below which a spectrum has a row for each size, seen or not
_SIZES_SHOWN, _DIGITS_SHOWN = 5, 5  # of the spectrum that is printed with a fit
_COLUMNS = (
    Column("name", "Quantity"),
    Column("value", "Value"),
    Column("standard_error", "Standard error"),
)


class Fit(dict[str, NumberLike], Tabulated):
    """{name: value} at a maximum of the likelihood, as `subs` takes it.

    log_eppf          the logarithm of the likelihood there
    is_global         whether it is proved that every other value in the range is less likely
    standard_errors   {name: value}, from the curvature of the log likelihood, to at most 8 digits;
                      a whole number or a value on a boundary has None, and is taken as known
    aic               Akaike's criterion, 2 (the free parameters - log_eppf): the lowest is best
    """

    log_eppf: Answer
    is_global: bool
    standard_errors: dict[str, Answer | None]
    aic: Answer
    _model: Model
    _blocks: Blocks
    _scores: list[Cell]  # the log likelihood and AIC, to a fixed number of decimals
    _notes: list[str]

    def spectrum(self) -> Table:
        """Tabulate how many blocks have each size, in the sample and under the fitted model.

        The rows are the sizes up to the largest that was seen; past 100, only those that were seen.
        Under Pitman-Yor's weights, each expected count has its standard deviation beside it.

        >>> fit("coupon()", (3, 1)).spectrum().rows[1]  # 4 tosses split 2 : 2 with the chance 3/8
        (2, 0, Decimal('0.75000000'), Decimal('0.96824584'))
        """
        seen = self._blocks.multiplicities
        sizes = sorted({*seen, *range(1, min(max(seen), _ALL_SIZES))})
        return spectrum_table(self._model.subs(self), self._blocks, sizes, _ROUGH_DIGITS)

    def table(self) -> Table:
        """Give the values with their standard errors, and below them the start of the spectrum."""
        blocks, errors = self._blocks, self.standard_errors
        sizes = range(1, min(blocks.n, _SIZES_SHOWN) + 1)
        spectrum = spectrum_table(self._model.subs(self), blocks, sizes, _DIGITS_SHOWN)
        extra = {
            "values": {name: jsonable(cell_of(x)) for name, x in self.items()},
            "standard_errors": {name: jsonable(cell_of(x)) for name, x in errors.items()},
            "log_eppf": str(self.log_eppf),
            "aic": str(self.aic),
            "is_global": self.is_global,
            "n": blocks.n,
            "k": blocks.k,
            "spectrum": json.loads(spectrum.to_json())["rows"],
        }
        rows = [(Name(name), cell_of(x), cell_of(errors[name])) for name, x in self.items()]
        title = sentence(
            "{}, fitted to $n = {}$ items in $k = {}$ blocks",
            title_of(self._model),
            f"{blocks.n:,}",
            f"{blocks.k:,}",
        )
        scores = zip(("log EPPF", "AIC"), self._scores)
        return Table(_COLUMNS, [*rows, *scores], title, self._notes, extra, [spectrum])

    def __repr__(self) -> str:
        return f"Fit({dict(self)}, log_eppf={self.log_eppf}, is_global={self.is_global})"


def fit(model: ModelLike, sizes: SizesLike, *, digits: int = 15) -> Fit:
    """Give {name: value} of greatest likelihood for a sample with these block sizes.

    Up to three parameters may be free. A whole number is an int, and any other value is an
    `mpmath.mpf` whose digits are certified. The result is a `Fit`, which also has the log
    likelihood, standard errors, AIC, and a `spectrum()` that shows how well the model fits.

    >>> fit("crp()", (2, 1), digits=5)  # α/((α + 1)(α + 2)) is greatest at √2
    Fit({'alpha': mpf('1.4142')}, log_eppf=-1.7627, is_global=True)
    """
    model, blocks = as_model(model), Blocks(as_sizes(sizes))
    digits = read_digits(digits) or DEFAULT_DIGITS
    _require_sense(model, blocks, digits)
    candidate = candidate_of(model)
    domain = _range(model, blocks.n)
    if blocks.k in (1, blocks.n):
        with suppress(UndecidedError, LimitError):  # with no proof, the search decides
            refuse_extreme_sample(candidate, blocks, domain)
    charts = charts_of(domain, candidate.parameters)
    likelihood = likelihood_of(candidate, blocks)
    maximum, is_global = highest_maximum(candidate, blocks, charts, likelihood)
    _confirm(model, blocks, maximum)
    result = Fit(_values(maximum, digits))
    log_p = _log_eppf(maximum, candidate, blocks)
    dimension = max(len(chart.axes) for chart in charts)  # an equation in the range lowers it

    def aic(lift: Lift) -> Mass:
        return 2 * (dimension - log_p(lift))

    result.log_eppf, result.aic = (rounded(x, digits, False).to_python() for x in (log_p, aic))
    result._scores = [_to_decimals(x, min(digits, _MOST_DECIMALS)) for x in (log_p, aic)]
    result.standard_errors = {x: _standard_error(maximum, x, digits) for x in result}
    result.is_global, result._model, result._blocks = is_global, model, blocks
    result._notes = [
        *_ties_between(maximum),
        "The maximum is proved to be global."
        if is_global
        else "This is a local maximum, and the highest that was found. It is not proved global.",
    ]
    return result


def _require_sense(model: Model, blocks: Blocks, digits: int) -> None:
    """Refuse a question that has no answer, or that is past a limit."""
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
    # Pitman-Yor's weights need no check if no value in the stated range fails to seat all items.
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
    # A parameter with no stated range is searched wherever `check` finds a law.
    if not (free := candidate.free_parameters):
        return stated
    if (valid := check(model).findings.valid_range) is None:
        raise UndecidedError(
            f"The values of {' and '.join(free)} that give a law are not known: state a range with "
            f'where (--where), such as "{free[0]} > 0".'
        )
    return both(stated, condition_of(valid))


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
            p = enclose(plain_probability(member, blocks.sizes))
        else:
            p = as_ball(factored(member, blocks).value(enclose))
        if p <= 0 or abs(p.log() - maximum.height) > _AGREEMENT:
            raise InternalError(
                f"fit found a log EPPF of {float(maximum.height):.9g}, but with those values put "
                f"into the model it is {float(p.log()):.9g}."
            )


def _values(maximum: Maximum, digits: int) -> dict[str, NumberLike]:
    """Round each parameter. For `subs` it stands for a number that keeps the range's equations."""

    def digits_of(x: Value, digits: int) -> Rounded:
        if not isinstance(x, Symbolic):
            return rounded_value(x, digits)
        return rounded(lambda lift: jet_of(x, maximum.coordinates()).value, digits, False)

    near = {
        axis.name: rational(Fraction(digits_of(symbol(axis.name), max(digits, 15)).decimal))
        for axis in maximum.surface.free
    }
    values: dict[str, NumberLike] = {}
    for name in maximum.surface.chart.values:
        x = maximum.formula(name)
        if not isinstance(x, Symbolic) and x.q == 1:
            values[name] = int(x)
        else:
            values[name] = number = digits_of(x, digits).to_python()
            number.stands_for = formula_of(at(x, near))
    return values


def _ties_between(maximum: Maximum) -> list[str]:
    """Say which parameters are functions of others at the maximum, as θ = -3σ is."""
    formulas = ((name, maximum.formula(name)) for name in maximum.surface.chart.values)
    tied = [(name, x) for name, x in formulas if parameters_of(x) - {name}]
    return [f"At the maximum, {pretty(Name(name))} = {pretty(formula_of(x))}." for name, x in tied]


def _standard_error(maximum: Maximum, name: str, digits: int) -> Answer | None:
    """Give None if a parameter is held fixed, or moves only along a slanting edge of the range."""
    x = maximum.formula(name)
    if parameters_of(x) <= parameters_of(*maximum.surface.fixed.values()):
        return None
    digits = min(digits, _ROUGH_DIGITS)
    return rounded(lambda lift: maximum.standard_error(x), digits, False).to_python()


def _log_eppf(maximum: Maximum, candidate: Candidate, blocks: Blocks) -> Quantity:
    """Give log p in balls. No ball can show that it is 0, so then p is computed exactly."""
    if not maximum.surface.free and maximum.height.contains(0):
        point = {name: maximum.formula(name) for name in candidate.parameters}
        if factored(candidate.at(point), blocks).value() == 1:
            return lambda lift: lift(ZERO)
    return lambda lift: maximum.log_likelihood()


def _to_decimals(x: Quantity, places: int) -> Decimal:
    """Round to so many decimal places, by first adding a number that fixes how long it is.

    >>> _to_decimals(lambda lift: lift(rational(Fraction(-200, 3))), 2)
    Decimal('-66.67')
    """
    length = max(rounded(x, 1, False).decimal.adjusted(), 0) + 1  # at least that of its whole part
    offset = 5 * 10**length
    return rounded(lambda lift: x(lift) + offset, length + 1 + places, False).decimal - offset
