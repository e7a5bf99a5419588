"""What users hold: a seating rule or an EPPF, with the way that it was spelled.

The rule or EPPF is a `Candidate`, which may well be wrong. A model asks its `Validity` for each
probability, and that first makes sure of what the answer presumes: a rule has an EPPF, for
instance, only if it is exchangeable. The probability comes as a `Product` of factors, and a
`Presentation` writes it as the user asked: exactly, to certified digits, or as a float if the model
was given in floats.
"""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

from ..arithmetic.digits import read_digits, require_numbers
from ..arithmetic.products import Product
from ..candidates.candidate import Candidate
from ..candidates.factored import chances
from ..candidates.rules import Rule
from ..candidates.structure import structure_of
from ..combinatorics import SetPartition
from ..display.cells import plain
from ..display.report import Report, Row
from ..display.titles import model_title
from ..errors import InputError
from ..formulas.cases import without_excluded_cases
from ..formulas.evaluation import Blocks
from ..formulas.expression import free_names
from ..formulas.floats import floats_in
from ..formulas.presentation import DEFAULT_DIGITS, Presentation
from ..laws.second_opinions import confirmed_probability, could_be_probability
from ..typing import Answer, FormulaLike, SizesLike
from ..verification.validity import Validity
from .labels import Label, label_with, text_of
from .parameters import in_range, read_values, with_floats
from .sizes import as_sizes

_AFFORDABLE_ITEMS = 2_000  # for which a tie in rounding is settled by the exact value


class Definition(NamedTuple):
    """A model as it was written. If `narrowed`, its range says more than its label does."""

    candidate: Candidate
    label: Label
    narrowed: bool


class Model:
    """Anything that gives set partitions a probability: a known family, or a user's candidate.

    >>> import exactpart as ep
    >>> model = ep.crp()
    >>> model.predictive((2, 1))
    (2/(alpha + 3), 1/(alpha + 3), alpha/(alpha + 3))
    >>> model.subs(alpha=1).eppf((2, 1))
    Fraction(1, 6)
    """

    def __init__(self, candidate: Candidate, label: Label, *, narrowed: bool = False) -> None:
        if floats := floats_in(*(x for x in label if not isinstance(x, str))):
            candidate = with_floats(candidate, floats)
        self._definition = Definition(candidate, tuple(label), narrowed)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the parameters that are still symbols."""
        self._definition.candidate.show_symbols()
        return self._definition.candidate.parameters

    @property
    def where(self) -> str | None:
        """The range of the parameters, as `where=` takes it."""
        stated = self._definition.candidate.stated_range
        possible = without_excluded_cases(stated)
        # To `where=`, a parameter that is no longer mentioned would be a free one.
        return plain(possible if free_names(possible) == free_names(stated) else stated) or None

    def subs(
        self,
        values: Mapping[Any, FormulaLike | None]
        | Iterable[tuple[Any, FormulaLike | None]]
        | None = None,
        /,
        **named: FormulaLike | None,
    ) -> Model:
        """Give some parameters a value, as in `model.subs(alpha=2)`."""
        try:
            named = {**dict(() if values is None else values), **named}
        except (TypeError, ValueError):
            raise InputError(
                f"values={reprlib.repr(values)} must be a mapping, or (name, value) pairs."
            ) from None
        given, symbols, assumed = read_values(named)
        require_parameters(self, [name for name in given if name not in self._names])
        candidate, label, narrowed = self._definition
        member = in_range(candidate, given, assumed, symbols, owner="the model")
        Validity.of(member).inherit(candidate)
        return Model(member, label_with(label, given), narrowed=narrowed)

    @cached_property
    def _names(self) -> tuple[str, ...]:
        """The parameters as they were first seen, so that `subs` need not seek them."""
        return self.parameters

    def predictive(self, sizes: SizesLike, *, digits: int | None = None) -> tuple[Answer, ...]:
        """Give the probability that the next item joins each block, then that it opens one."""
        validity, blocks, digits = validity_of(self), Blocks(as_sizes(sizes)), read_digits(digits)
        if not validity.predicts_by_size(blocks):
            values = validity.predictive(blocks.sizes)
            return tuple(map(self._presentation(digits).value, values))
        distinct = [*blocks.multiplicities, 0]
        form = self._presentation(digits)
        numbers = form.numbers(
            partial(chances, validity.candidate, blocks, distinct),
            len(distinct),
            affordable=bool(
                structure_of(validity.candidate).rule or (digits and blocks.n <= _AFFORDABLE_ITEMS)
            ),
        )
        by_size = {size: confirmed_probability(p, form) for size, p in zip(distinct, numbers)}
        return tuple(map(by_size.__getitem__, (*blocks.sizes, 0)))

    def eppf(self, sizes: SizesLike, *, digits: int | None = None) -> Answer:
        """Give the probability of any one set partition with these block sizes."""
        digits, sizes = read_digits(digits), as_sizes(sizes)
        return self._probability(validity_of(self).factored(sizes), sum(sizes), digits)

    def log_eppf(self, sizes: SizesLike, digits: int = DEFAULT_DIGITS) -> Answer:
        """Give the natural logarithm of `eppf(sizes)`, to certified digits. That of 0 is -inf.

        >>> import exactpart as ep
        >>> print(ep.crp(1).log_eppf((10**6,), digits=8))  # log(1/10^6)
        -13.815511
        """
        digits = read_digits(digits) or DEFAULT_DIGITS
        require_numbers(self.parameters)
        p = validity_of(self).factored(sizes := as_sizes(sizes))
        as_float = digits == DEFAULT_DIGITS and self._definition.candidate.floats
        logarithm = self._presentation(None if as_float else digits).logarithm(p)
        if logarithm > 0:
            self._probability(p, sum(sizes), digits)  # which raises, if p should be at most 1
        return logarithm

    def probability(
        self, set_partition: SetPartition | Iterable[Iterable[int]], *, digits: int | None = None
    ) -> Answer:
        """Give the probability of this set partition, whether or not the model is exchangeable."""
        if not isinstance(set_partition, SetPartition):
            set_partition = SetPartition(set_partition)
        p = validity_of(self).probability(set_partition.labels, set_partition.sizes)
        return self._probability(p, set_partition.n, read_digits(digits))

    def _probability(self, p: Product, n: int, digits: int | None) -> Answer:
        """Write p. Outside [0, 1] it is our fault, unless the model may be no law on n items."""
        form = self._presentation(digits)
        number = form.product(p)
        if could_be_probability(number, form) or not validity_of(self).is_known_exchangeable(n):
            return number
        return confirmed_probability(number, form)

    def _presentation(self, digits: int | None) -> Presentation:
        """Ask this after a value is computed: only then has a function shown what it returns."""
        candidate = self._definition.candidate
        floats = bool(candidate.floats)
        if digits := digits or (DEFAULT_DIGITS if candidate.numerical and not floats else None):
            require_numbers(self.parameters)
        return Presentation.within(digits, candidate.rounding, candidate.symbols, floats)

    def __repr__(self) -> str:
        text = text_of(self._definition.label)
        return f"{text} where {self.where}" if self._definition.narrowed and self.where else text

    def _repr_html_(self) -> str:
        candidate, label, _ = self._definition
        rows = [Row("Rule" if isinstance(candidate, Rule) else "EPPF", candidate.description())]
        if self.where:
            rows.append(Row("Range", [without_excluded_cases(candidate.stated_range)]))
        return Report([model_title(label)], rows).html()

    def __eq__(self, other: object) -> bool:
        """Say whether the two were written alike."""
        return isinstance(other, Model) and self._definition[:2] == other._definition[:2]

    def __hash__(self) -> int:
        return hash(self._definition.label)


#: A model, or its spelling, as in "pitman_yor(sigma=1/2, theta=1)".
ModelLike: TypeAlias = Model | str


def definition_of(model: Model) -> Definition:
    """Give the model as it was written."""
    return model._definition


def candidate_of(model: Model) -> Candidate:
    """Give the model's rule or EPPF, which has values only if it holds no unknown function."""
    candidate = model._definition.candidate
    if candidate.unknowns:
        raise InputError(
            f"{model!r} holds the unknown function {candidate.unknowns[0]}, so it has no "
            "probabilities yet: use `solve` to find it."
        )
    return candidate


def validity_of(model: Model) -> Validity:
    """Give what is known of the model."""
    return Validity.of(candidate_of(model))


def title_of(model: Model) -> str:
    """Give the model's name for a reader, with Greek letters."""
    return model_title(model._definition.label)


def require_parameters(model: Model, names: Iterable[str]) -> None:
    """Refuse a name that is not one of the model's parameters."""
    for name in names:
        if name not in model.parameters:
            known = ", ".join(model.parameters) or "none"
            raise InputError(f"{name} is not a parameter of {model!r}, which has {known}.")
