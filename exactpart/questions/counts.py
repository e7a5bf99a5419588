"""Check the formulas that count set partitions (Proposition 5), and say what was compared.

The shape of a set partition lists its block sizes. If it has m_i blocks of size i, then n!/∏ (m_i!
i!^m_i) set partitions share it: that is its count. The counts add up to the Stirling numbers S(n,
k), and those to the Bell number. Under an exchangeable model each such set partition has the same
probability p, so the shape has count · p.

The other side of each `Comparison` uses no formula. In the partition tree a node's children are the
ways to seat one more item, so each set partition is one path from the root. The paths are counted,
and a model's probability, its mass, is pushed down them. `laws/proposition_5.py` computes both
sides. This module sets the limits, judges whether the sides agree, and writes the report.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from math import comb, inf
from typing import Any, Literal, NamedTuple

from ..arithmetic.conditions import nonzero
from ..arithmetic.enclosures import sign, within
from ..arithmetic.sizes import require_memory
from ..arithmetic.values import ZERO, Value, parameters_of, rational
from ..caching import cached
from ..candidates.candidate import Candidate
from ..candidates.rules import Rule
from ..combinatorics import shape_count
from ..display.cells import Cell, Json, pretty
from ..display.grid import Column
from ..display.sentences import counted, sentence
from ..display.table import Table, Tabulated
from ..errors import LimitError, RefutedError, UndecidedError, whole_number
from ..families.spelling import as_model
from ..formulas.inputs import Symbols
from ..formulas.presentation import to_cell, to_python
from ..laws.costs import ROW_BYTES, count_shapes
from ..laws.proposition_5 import MAX_N_UNMERGED, Comparison, compare_counts, compare_probabilities
from ..models.model import ModelLike, candidate_of, title_of, validity_of
from ..typing import Answer
from ..verification.check import check
from ..verification.finite.parameter_range import ParameterRange
from ..verification.routes import enumeration
from ..verification.validity import Validity
from ..verification.verdict import Verdict, Witness
from .tree import LIFT, require_few_compositions

MAX_N, MAX_MASSES, MAX_TERMS = 60, 210_000, 1_000_000
# Without exchangeability the masses swell, and they only illustrate the counterexample.
MAX_N_ILLUSTRATED = 6
_LARGEST_N_COUNTED = 250  # whose shapes are counted for a message

_COMPARED = {
    "count": "Each shape's count by the formula, with its paths in the {} tree",
    "stirling": "The Stirling numbers $S(n, k)$, with the paths to $k$ blocks",
    "bell": "The Bell number, with all the paths",
    "shape_law": "Each shape's count · $p$, with its mass in the {} tree",
    "block_count_law": "$P(K = k)$ as a sum over compositions, with the mass on $k$ blocks",
}
_COLUMNS = (
    Column("outcome", "Shape", outcome=True, shape=True),
    Column("count", "Count"),
    Column("paths", "Paths"),
    Column(
        "probability",
        sentence("$P$(shape) = count · $p$"),
        r"$P(\mbox{shape}) = \mbox{count} \cdot p$",
    ),
    Column("mass", "Mass in the tree"),
)


def check_counts(n: int, model: ModelLike | None = None, *, limit: bool = True) -> CountCheck:
    """Compare Proposition 5's formulas with the paths of the tree, and with a model's mass on them.

    >>> result = check_counts(3, "crp(1)")
    >>> result.status, result.rows[1]["outcome"], result.rows[1]["count"], result.rows[1]["mass"]
    ('verified', (2, 1), 3, Fraction(1, 2))
    """
    n = whole_number("n", n)
    if limit and n > MAX_N:
        counted_at = min(n, _LARGEST_N_COUNTED)
        size = f"{'over ' if n > counted_at else ''}{shape_count(counted_at):,}"
        raise LimitError(
            f"n={n} is past the limit of {MAX_N}: it has {size} shapes. Lower n, or {LIFT}."
        )
    if not limit:
        require_memory(3 * ROW_BYTES * count_shapes(n))
    verdict, candidate = None, None
    if model is not None:
        model = as_model(model)
        # Errors in single set partitions can cancel in every total, so Lemma 8 is asked as well.
        verdict = validity_of(model).verdict(n)
        if validity_of(model).is_exchangeable(n) is None:
            if limit:
                require_few_compositions(model, n)
            verdict = check(candidate_of(model), n)
        candidate = _with_mass(candidate_of(model), verdict, n)
    if limit and candidate:
        _require_few_terms(n, len(candidate.parameters))
    comparisons = compare_counts(n)
    outcomes = _judged(comparisons, None, n)
    if candidate:
        of_masses = compare_probabilities(candidate, n)
        comparisons += of_masses
        outcomes += _judged(of_masses, candidate, n)
    return CountCheck(
        n,
        verdict,
        tuple(outcomes),
        tuple(c for c in comparisons if c.name in ("count", "shape_law")),
        title_of(model) if model else "",
        dict(candidate.symbols) if candidate else {},
    )


def _require_few_terms(n: int, symbols: int) -> None:
    """A shape's mass is a number, or a polynomial of degree about n in the symbols."""
    terms, most = shape_count(n) * comb(n + symbols, n), MAX_TERMS if symbols else MAX_MASSES
    if terms > most:
        raise LimitError(
            f"n={n} is past the limit for this model: the shapes' masses would have {terms:,} "
            f"terms, and the limit is {most:,}. Lower n, or {LIFT}."
        )


def _with_mass(candidate: Candidate, verdict: Verdict, n: int) -> Candidate | None:
    """Give the candidate whose mass is to be pushed down the tree, if there is one."""
    found = verdict.findings.counterexample
    if found is None:
        return candidate if _holds_to(verdict, n) else None
    candidate = candidate.at(found.point)
    if isinstance(candidate, Rule) and n <= MAX_N_ILLUSTRATED:
        with suppress(RefutedError, UndecidedError):
            Validity(candidate).require_probabilities(n)
            return candidate
    return None


def _holds_to(verdict: Verdict, n: int) -> bool:
    """Say whether the verdict shows the model exchangeable for n items."""
    return verdict.status != "refuted" and (verdict.proof is not None or (verdict.n or 0) >= n)


@dataclass(frozen=True, repr=False)
class CountCheck(Tabulated):
    """What `check_counts` found. As a truth value it acts as a `Verdict` does.

    status       "verified", "refuted" or "undecided"
    items        the n that was asked about
    n            the n that was asked about, or the n of the verdict if the model fails sooner
    condition    the model's condition that fails, or else the comparison that does
    witness      two set partitions of one shape and their probabilities, at `parameters`
    compared     whether each formula agrees with the tree, or None if that is not settled. The keys
                 are "count", "stirling", "bell", "shape_law" and "block_count_law"
    rows         for each shape: outcome, count, paths and, with a model, probability and mass
    parameters   for a refutation, a value of each parameter
    tolerance    the relative error allowed for floats, or None if all was exact
    verdict      the model's own verdict for that many items
    """

    items: int
    verdict: Verdict | None
    _outcomes: tuple[_Outcome, ...]
    _by_shape: tuple[Comparison, ...]
    _model: str
    _symbols: Symbols = field(compare=False)

    @property
    def _falls_short(self) -> bool:
        """Whether there is a model, and it is not shown to be exchangeable for so many items."""
        return self.verdict is not None and not _holds_to(self.verdict, self.items)

    @property
    def compared(self) -> dict[str, bool | None]:
        return {outcome.name: outcome.agrees for outcome in self._outcomes}

    @property
    def condition(self) -> str | None:
        if self.verdict is not None and self.verdict.status == "refuted":
            return self.verdict.condition
        return next((name for name, agrees in self.compared.items() if agrees is False), None)

    @property
    def status(self) -> Literal["verified", "refuted", "undecided"]:
        if self.condition:
            return "refuted"
        return "undecided" if self._falls_short or None in self.compared.values() else "verified"

    @property
    def n(self) -> int | None:
        return self.verdict.n if self.verdict is not None and self._falls_short else self.items

    @property
    def witness(self) -> tuple[Witness, ...] | None:
        return None if self.verdict is None else self.verdict.witness

    @property
    def parameters(self) -> dict[str, Answer]:
        return {} if self.verdict is None else self.verdict.parameters

    @property
    def tolerance(self) -> float | None:
        return None if self.verdict is None else self.verdict.tolerance

    def __bool__(self) -> bool:
        if self.status == "undecided":
            raise UndecidedError(f"The result is neither true nor false. {self._headline()}")
        return self.status == "verified"

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        cells = self._cells(lambda x: to_python(x, self._symbols))
        return [{column.key: x for column, x in zip(_COLUMNS, row)} for row in cells]

    def _cells(self, write: Callable[[Value], object]) -> list[list[Any]]:
        """Give each shape with its count and paths and, with a model, its probability and mass."""
        counts, *laws = self._by_shape
        rows: list[list[object]] = [list(row) for row in counts.pairs()]
        for law in laws:
            for row, (_, x, y) in zip(rows, law.pairs()):
                cell = write(x)
                row += [cell, cell if x == y else write(y)]
        return rows

    def _headline(self) -> str:
        items = counted(self.items, "item")
        if self._model:
            items = sentence("{} under {}", items, self._model)
        if self.condition and self.condition not in self.compared:  # it is the model that fails
            template = "Refuted: the model fails at $n = {}$. The counts for {} follow."
            return sentence(template, self.n, items)
        return sentence("{}: Proposition 5 for {}.", self.status.capitalize(), items)

    def _notes(self) -> list[str]:
        """Say how each comparison came out, and then what is known of the model."""
        tree = "full" if self.items <= MAX_N_UNMERGED else "merged"
        notes: list[str] = [
            sentence("{}: {}.", sentence(_COMPARED[x.name], tree), self._result(x))
            for x in self._outcomes
        ]
        if self.verdict is None:
            return notes
        if self.condition == "consistency":
            remark = sentence(
                "The formulas need only a law for that $n$, but the tree needs one process."
            )
            notes += [self.verdict.summary(), remark]
        elif not self._falls_short:
            notes.append("Set partitions of one shape, with each other (Lemma 8): all agree.")
        elif len(self._by_shape) == 1:
            notes += [self.verdict.summary(), "So no probabilities were compared."]
        else:
            values = ", at those values" if self.parameters else ""
            notes += [
                self.verdict.summary(),
                sentence("Above, $p$ fills the blocks in order{}.", values),
            ]
        if self.tolerance:
            slack = self.tolerance * self.items**2
            notes.append(f"The model gives floats: the relative tolerance is {slack:g}.")
        return notes

    def _cell(self, x: Value) -> Cell:
        return to_cell(x + ZERO, self.tolerance)

    def _result(self, outcome: _Outcome) -> str:
        if outcome.at is None:
            return "they agree" if outcome.values == 1 else f"all {outcome.values:,} agree"
        place, x, y = outcome.at
        verb = "is not" if outcome.agrees is False else "could not be told from"
        return f"at {pretty(place)}, {pretty(self._cell(x))} {verb} {pretty(self._cell(y))}"

    def table(self) -> Table:
        """Give a row for each shape, under the status and over what was compared."""
        rows = self._cells(self._cell)
        found = {} if self.verdict is None else self.verdict.to_dict()
        extra = {
            "status": self.status,
            "n": self.n,
            "items": self.items,
            "condition": self.condition,
            "parameters": found.get("parameters", {}),
            "tolerance": self.tolerance,
            "state": found.get("state"),
            "witness": found.get("witness"),
            "compared": self.compared,
        }
        return Table(_COLUMNS[: len(rows[0])], rows, self._headline(), self._notes(), extra)

    def to_dict(self) -> dict[str, Json]:
        """Give the result in JSON's types. Exact values are strings."""
        return json.loads(self.to_json())

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table().abridged().to_html()


class _Outcome(NamedTuple):
    """How a comparison of so many `values` came out. `agrees` is None if that is not settled."""

    name: str
    values: int
    agrees: bool | None = True
    at: tuple[Cell, Value, Value] | None = None  # where the sides differ, or may, and the sides


def _judged(comparisons: list[Comparison], candidate: Candidate | None, n: int) -> list[_Outcome]:
    """Decide whether the two sides of each are equal, throughout the parameters' range."""
    outcomes = []
    for comparison in comparisons:
        outcome = _Outcome(comparison.name, len(comparison.formula))
        for place, x, y in comparison.pairs():
            if x - y == 0:
                continue
            agrees = None
            with suppress(UndecidedError):
                agrees = _are_equal(candidate, n, comparison.name, place, x, y)
            # The first difference is reported or, if there is none, the first doubt.
            if agrees is False or (agrees is None and outcome.agrees):
                outcome = outcome._replace(agrees=agrees, at=(place, x, y))
            if agrees is False:
                break
        outcomes.append(outcome)
    return outcomes


def _are_equal(
    candidate: Candidate | None, n: int, name: str, place: Cell, x: Value, y: Value
) -> bool | None:
    """Compare the formula's x and the tree's y, at one place of the comparison of this name."""
    if candidate and parameters_of(x - y):
        if (point := _range_of(candidate, n).point_where(nonzero(x - y))) is None:
            return True
        # Cancelling forgets poles, so the difference counts only if it is found afresh there.
        again = next(c for c in compare_probabilities(candidate.at(point), n) if c.name == name)
        return False if sign(again.formula[place] - again.tree.get(place, ZERO)) else None
    if not (candidate and candidate.tolerance):
        return sign(x - y) == 0
    # Two paths to a shape are fewer than n² swaps apart, each good to the tolerance.
    negligible = all(sign(rational(candidate.tolerance) - z) > 0 for z in (x, y))
    return negligible or within(x, y, candidate.tolerance * n**2)


@cached
def _range_of(candidate: Candidate, n: int) -> ParameterRange:
    """Give the values at which n items have a law. Where none are stated, the states show them."""
    search = enumeration(candidate)
    if candidate.free_parameters:
        search.advance(n, inf, lambda reached: None)
    return search.parameter_range
