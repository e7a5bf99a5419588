"""What users hold. A model asks for a verdict before it gives an answer that presumes one."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..arithmetic.values import Value
from ..candidates.candidate import Candidate
from ..candidates.rules import Rule
from ..combinatorics import SetPartition
from ..display.cells import plain
from ..display.report import Report, Row, line_text
from ..errors import InputError
from ..formulas.expression import EVERYWHERE, Expression, substitute
from ..formulas.presentation import Presentation
from ..observed.sizes import as_sizes
from ..verification.validity import Validity
from .parameters import in_range, read_values

Label = Sequence[str | Expression]


class Definition(NamedTuple):
    """A model as it was written. If `narrowed`, its range says more than its label does."""

    candidate: Candidate
    label: tuple[str | Expression, ...]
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
        return None if stated == EVERYWHERE else plain(stated)

    def subs(self, values: Any = None, /, **named: Any) -> Model:
        """Give some parameters a value, as in `model.subs(alpha=2)`."""
        try:
            named = {**dict({} if values is None else values), **named}
        except (TypeError, ValueError):
            raise InputError(
                f"values={reprlib.repr(values)} must be a mapping, or (name, value) pairs."
            ) from None
        given, symbols, assumed = read_values(named)
        for name in given:
            if name not in self.parameters:
                known = ", ".join(self.parameters) or "none"
                raise InputError(f"{name} is not a parameter of {self!r}, which has {known}.")
        candidate, label, narrowed = self._definition
        candidate = in_range(candidate, given, assumed, symbols, owner="the model")
        return Model(candidate, label_with(label, given), narrowed=narrowed)

    def predictive(self, sizes: Iterable[int]) -> tuple[Any, ...]:
        """Give the probability that the next item joins each block, then that it opens one."""
        return tuple(map(self._written, validity_of(self).predictive(as_sizes(sizes))))

    def eppf(self, sizes: Iterable[int]) -> Any:
        """Give the probability of any one set partition with these block sizes."""
        return self._written(validity_of(self).eppf(as_sizes(sizes)))

    def probability(self, set_partition: SetPartition | Iterable[Iterable[int]]) -> Any:
        """Give the probability of this set partition, whether or not the model is exchangeable."""
        if not isinstance(set_partition, SetPartition):
            set_partition = SetPartition.from_blocks(set_partition)
        return self._written(
            validity_of(self).probability(set_partition.labels, set_partition.sizes)
        )

    def _written(self, x: Value) -> Any:
        candidate = self._definition.candidate
        return Presentation(None, candidate.tolerance, candidate.symbols).value(x)

    def __repr__(self) -> str:
        spelling = "".join(map(plain, self._definition.label))
        return (
            f"{spelling} where {self.where}"
            if self._definition.narrowed and self.where
            else spelling
        )

    def _repr_html_(self) -> str:
        candidate, label, _ = self._definition
        rows = [Row("Rule" if isinstance(candidate, Rule) else "EPPF", candidate.description())]
        if self.where:
            rows.append(Row("Range", [candidate.stated_range]))
        return Report(label, rows).html()

    def __eq__(self, other: object) -> bool:
        """Say whether the two were written alike."""
        return isinstance(other, Model) and self._definition[:2] == other._definition[:2]

    def __hash__(self) -> int:
        return hash(self._definition.label)


def definition_of(model: Model) -> Definition:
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
    return Validity.of(candidate_of(model))


def title_of(model: Model) -> str:
    """Give the model's name for a reader, with Greek letters."""
    return line_text(model._definition.label)


def label_with(label: Label, values: Mapping[str, Expression]) -> tuple[str | Expression, ...]:
    return tuple(x if isinstance(x, str) else substitute(x, values) for x in label)
