"""Laws as tables and plots: their titles, columns and notes.

Nothing is computed here. A law's `Masses` give its probabilities, and its `Presentation` turns each
into a `Cell`: an exact number, a formula or a rounded decimal. Its `Caption` says what it is a law
of, which fixes the title and the columns. A `Table` then prints itself in any format.

In text, $...$ marks mathematics: `sentence` and `prose` keep it apart from words and users' text,
so that each format can set it. The last part of the file joins the tables of several n or models.
"""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from ..arithmetic.digits import supported_digits
from ..arithmetic.regions import Region
from ..arithmetic.values import Value
from ..combinatorics import Composition, SetPartition, class_size, shape_of
from ..display.cells import Cell, is_rational, plain
from ..display.grid import Column
from ..display.notations import in_unicode
from ..display.plots import Series, plot_series
from ..display.sentences import Line, Sentence, Symbol, counted, prose, sentence
from ..display.table import ENDS_SHOWN, MOST_ROWS_SHOWN, Table, Tabulated, import_pandas
from ..errors import InputError, whole_number
from ..formulas.expression import STATE, Call, Expression, Name, free_names
from ..formulas.presentation import Presentation
from ..progress import tracked
from .masses import Masses, settled
from .second_opinions import confirm_masses

if TYPE_CHECKING:
    import numpy
    import pandas
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

# Items, up to which a shape's multiplicities are listed to m_n, and up to which they are at all.
_MOST_PADDED, _MOST_MULTIPLICITIES = 12, 100
Rows: TypeAlias = Sequence[Sequence[Cell]]
Label = TypeVar("Label")
_TOPICS = {
    "blocks": "The number of blocks",
    "shapes": "Shapes",
    "partitions": "Set partitions",
    "largest": "The size of the largest block",
    "first": "The size of the first block",
    "multiplicity": "The number of blocks of size {r}",
    "moments": "The mean and variance of the number of blocks",
    "new": "New blocks among {r} more items",
    "predictive": "Predictive probabilities",
}


def title_for(
    of: str,
    model: str,
    n: Line = (),
    k: int | None = None,
    given: Composition = (),
    r: int | None = None,
) -> str:
    """Give a law's title. A table or a picture of several models gives no `model`."""
    title: list[Cell] = [_TOPICS[of].format(r=r)]
    if model:
        title += [" under ", model]
    if of == "predictive":
        title += [*prose(", with $n = $"), *n, " seated"]
    elif of not in ("moments", "new"):
        title += [*prose(", $n = $"), *n]
    if given:
        title.append(f", given {sample_text(given)}")
    if k:
        title += prose("{} $k = {}$", " and" if given else ", given", k)
    return Sentence.of(*title)


def name_of(of: str, r: int | None = None) -> str:
    """Name the outcome of a law of block sizes."""
    names = {"largest": "Size", "first": "Size", "multiplicity": f"Blocks of size {r}"}
    return "New blocks" if of == "new" else names.get(of, "")


def sample_text(sizes: Composition) -> str:
    return f"a sample of {counted(sum(sizes), 'item')} in {counted(len(sizes), 'block')}"


def rounding_notes(presentation: Presentation) -> tuple[str, ...]:
    if not (tolerance := presentation.tolerance):
        return ()
    digits = supported_digits(tolerance)
    return (
        f"These come from floats with a tolerance of {tolerance:g}, "
        f"which supports {digits} digits.",
    )


@dataclass(frozen=True)
class Caption:
    """What a law is a law of, and all that is said around its numbers."""

    of: str = "outcomes"  # or, as in `exactpart table --of`, "blocks", "shapes" and so on
    title: str = ""
    notes: tuple[str, ...] = ()
    n: int = 0
    exchangeable: bool | None = None  # whether a set partition's probability is that of its shape
    conditional: bool = False
    given: Composition = ()  # the sample, after which a shape's set partitions are not alike
    name: str = ""  # what a user calls the outcome
    model: str = ""  # as the title has it

    @property
    def outcome_name(self) -> str:
        names = {"blocks": "Blocks, k", "shapes": "Shape", "partitions": "Set partition"}
        return names.get(self.of, self.name or "Outcome")

    def continued(self, *line: Cell) -> Caption:
        """Add to the title, if there is one."""
        return replace(self, title=self.title and Sentence.of(self.title, *line))

    def mapped(self, name: str) -> Caption:
        """Give the caption of a function of the outcome."""
        return replace(
            self.continued(f": {name}" if name else ", mapped"), of="outcomes", name=name
        )

    def conditioned(self) -> Caption:
        """Give the caption given an event, which may tell a shape's set partitions apart."""
        uniform = self.exchangeable if self.of != "partitions" else None
        return replace(self.continued(", given an event"), conditional=True, exchangeable=uniform)

    def outcome(self, typed: Any) -> Hashable:
        """Read an outcome as people type it: sizes in any order, multiplicities, or blocks."""
        if self.of == "outcomes":
            return tuple(typed) if isinstance(typed, list) else typed
        if self.of == "partitions":
            return typed if isinstance(typed, SetPartition) else SetPartition(typed)
        if self.of != "shapes":
            if isinstance(typed, Iterable):
                raise InputError(f"outcome={typed!r} must be one number, such as 2.")
            return typed
        if isinstance(typed, str | SetPartition) or not isinstance(typed, Iterable):
            raise InputError(f"outcome={typed!r} must be a shape, such as (2, 1).")
        sizes = Counter(typed).elements() if isinstance(typed, Mapping) else typed
        return shape_of(whole_number("A block's size", x) for x in sizes)

    def table(
        self, outcomes: Sequence[Any], positions: Iterable[int], cell: Callable[[int, int], Cell]
    ) -> Table:
        """Lay out some of the outcomes. `cell(i, m)` is the probability of outcome i, over m."""
        given = ", conditional" if self.conditional else ""
        columns = [Column("outcome", self.outcome_name, outcome=True, shape=self.of == "shapes")]
        whole = Column("probability", f"Probability{given}")
        rows: Iterable[Iterable[Cell]] = ((as_cell(outcomes[i]), cell(i, 1)) for i in positions)
        if self.of == "blocks":
            columns = [Column("outcome", sentence("$k$"), outcome=True)]
            in_latex = f"$P(K_{{{self.n}}} = k)${given}"
            whole = Column("probability", sentence("$P$($k$ blocks){}", given), in_latex)
        elif self.of == "partitions":
            columns.append(Column("shape", "Shape", outcome=True, shape=True))
            whole = Column("probability", sentence("$P$(this set partition){}", given))
            rows = ((outcomes[i], outcomes[i].shape, cell(i, 1)) for i in positions)
        elif self.of == "shapes" and not self.given:
            # A row also counts its set partitions and, if they are alike, gives one's share.
            has_multiplicities = self.n <= _MOST_MULTIPLICITIES
            if has_multiplicities:
                header = sentence("Multiplicities ($m₁$, $m₂$, …)")
                columns.append(Column("multiplicities", header, outcome=True, redundant=True))
            columns.append(Column("count", "Set partitions"))
            if self.exchangeable:
                header = sentence("$P$(one set partition){}", given or ", the EPPF")
                columns.append(Column("eppf", header))
            whole = Column("probability", sentence("$P$(the whole shape){}", given))

            def row(i: int) -> list[Cell]:
                shape, count = outcomes[i], class_size(outcomes[i])
                multiplicities = [_multiplicities(shape)] if has_multiplicities else []
                eppf = [cell(i, count)] if self.exchangeable else []
                return [shape, *multiplicities, count, *eppf, cell(i, 1)]

            rows = map(row, positions)
        return Table([*columns, whole], rows, self.title, self.notes, self.extra)

    @property
    def extra(self) -> dict[str, object]:
        """The further keys of the table's JSON."""
        sample = {"given": {"n": sum(self.given), "k": len(self.given)}} if self.given else {}
        return {"n": self.n, "exchangeable": self.exchangeable, **sample} if self.n else {}


class TabulatedLaw(Tabulated):
    """How a `Law` is shown."""

    _masses: Masses
    _presentation: Presentation
    _caption: Caption
    _region: Region | None

    def table(self) -> Table:
        """Give the law as a table."""
        count = len(self._masses.outcomes)
        table = self._table(tracked(range(count), "Computing rows", count))
        confirm_masses(self._masses, self._presentation, self._region)
        return table

    def _table(self, positions: Iterable[int]) -> Table:
        """Lay out these outcomes. Where many share one mass, its cell is written once."""
        masses = self._masses
        base, classes = masses.distinct

        def cell(i: int, over: int) -> Cell:
            return settled(
                self._presentation.cell, lambda lift: base.entries(lift)[i] / over, base.is_exact
            )

        of_class = cell if base is masses else cache(cell)
        caption = replace(self._caption, notes=notes_of(self))
        return caption.table(masses.outcomes, positions, lambda i, over: of_class(classes[i], over))

    def _abridged(self) -> Table:
        """Give the table for the screen. Of a long law only the two ends are computed."""
        if (count := len(self._masses.outcomes)) <= MOST_ROWS_SHOWN:
            return self.table().abridged()
        return self._table([*range(ENDS_SHOWN), *range(count - ENDS_SHOWN, count)]).abridged(count)

    def plot(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """Draw the law on a new figure, or on `ax` beside the laws there. A legend has `label`."""
        return plot_series([self._series(label)], ax, legend=label is not None)

    def _series(self, label: object) -> Series:
        caption = self._caption
        return Series(
            list(map(as_cell, self._masses.outcomes)),
            self._floats(),
            in_unicode(caption.model if label is None else as_cell(label)),
            in_unicode(caption.title),
            caption.title.replace(f" under {caption.model}", ""),
            caption.outcome_name,
            caption.notes,
        )

    def _floats(self) -> list[float]:
        """Give each probability as a float, the middle of an enclosure that settles its digits."""
        masses, classes = self._masses.distinct
        self._require_values("A plot or an array")
        floats = list(map(float, masses.written(Presentation(self._presentation.digits or 17))))
        return [floats[i] for i in classes]

    def _require_values(self, subject: str) -> None:
        if self._presentation.is_exact and (names := self._masses.parameters):
            raise InputError(f"{subject} needs a value for {', '.join(sorted(names))}.")

    def to_numpy(self) -> tuple[NDArray[Any], NDArray[numpy.float64]]:
        """Give two arrays: the outcomes, and their probabilities as floats."""
        import numpy

        outcomes = self._masses.outcomes
        if all(isinstance(x, Real) for x in outcomes):
            array = numpy.array([x if isinstance(x, Integral) else float(x) for x in outcomes])
        else:
            array = numpy.fromiter(outcomes, object, len(outcomes))
        return array, numpy.array(self._floats())

    def to_pandas(self) -> pandas.Series[float]:
        """Give the probabilities as a Series of floats, indexed by the outcomes."""
        pandas = import_pandas()
        outcomes, floats = self.to_numpy()
        index = pandas.Index(outcomes, name=self._caption.name or "outcome", tupleize_cols=False)
        return pandas.Series(floats, index, name="probability")

    def __repr__(self) -> str:
        return self._abridged().to_text()

    def _repr_html_(self) -> str:
        return self._abridged().to_html()


def plot_laws(
    laws: Mapping[Label, TabulatedLaw] | Iterable[TabulatedLaw], ax: Axes | None = None
) -> Axes:
    """Draw {label: law} in one picture, with a legend. Laws in a list go by their models' names."""
    if isinstance(laws, TabulatedLaw) or not isinstance(laws, Iterable):
        laws = [laws]
    pairs = list(laws.items()) if isinstance(laws, Mapping) else [(None, law) for law in laws]
    for _, law in pairs:
        if not isinstance(law, TabulatedLaw):
            raise InputError(
                f"{reprlib.repr(law)} is not a law: give one such as block_count_law(model, 50)."
            )
    return plot_series([law._series(label) for label, law in pairs], ax, legend=True)


def notes_of(law: TabulatedLaw) -> tuple[str, ...]:
    return law._caption.notes + rounding_notes(law._presentation)


def prediction_table(
    predictions: Iterable[tuple[Composition, Sequence[Value]]], form: Presentation, caption: Caption
) -> Table:
    """Give a row to each seat of each state."""
    columns = (
        Column("state", "Block sizes", outcome=True),
        Column("outcome", sentence("$j$"), outcome=True),
        Column("block", sentence("Block $j$")),
        Column("probability", sentence("$P$(the next item goes there)")),
    )

    def row(sizes: Composition, j: int, p: Value) -> tuple[Cell, ...]:
        block = f"of size {sizes[j - 1]}" if j <= len(sizes) else "new"
        return sizes, j, block, form.cell(lambda lift: lift(p))

    rows = (row(sizes, j, p) for sizes, vector in predictions for j, p in enumerate(vector, 1))
    return Table(columns, rows, caption.title, caption.notes + rounding_notes(form), caption.extra)


def _multiplicities(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Give m_1, ..., m_n or, if that is long, stop at the largest size."""
    counts, n = Counter(shape), sum(shape)
    return tuple(counts[size] for size in range(1, (n if n <= _MOST_PADDED else shape[0]) + 1))


def as_cell(outcome: object) -> Cell:
    """An outcome may be anything hashable. What is no kind of cell is shown as text."""
    if isinstance(outcome, tuple):
        return tuple(map(as_cell, outcome))
    if isinstance(outcome, float):  # NumPy's floats and integers become Python's
        return float(outcome)
    if isinstance(outcome, Integral) and not isinstance(outcome, int):
        return int(outcome)
    if isinstance(outcome, SetPartition | Decimal) or is_rational(outcome):
        return outcome
    return str(outcome)


_N = Column("n", sentence("$n$"), outcome=True)
_BLOCKS = Column("probability", sentence("$P$($k$ blocks)"), "$P(K_n = k)$")


def stacked(tables: Mapping[int, Table], title: str, of: str) -> Table:
    """Give each table's rows in turn, after a column for n."""
    columns, rows = _in_turn(_N, tables.items())
    return _joined(tables, title, [*columns[:-1], _BLOCKS] if of == "blocks" else columns, rows)


def triangle(tables: Mapping[int, Table], title: str) -> Table:
    """Give the laws of the number of blocks, with a row for each n and a column for each k."""
    laws = {n: {row[0]: row[-1] for row in table.rows} for n, table in tables.items()}
    sample = tables[max(tables)].extra.get("given")
    first = sample["k"] if isinstance(sample, dict) else 1
    ks = range(first, max(k for law in laws.values() for k in law if isinstance(k, int)) + 1)
    columns = [Column(f"k={k}", sentence("$k = {}$", k)) for k in ks]
    rows = [(n, *(law.get(k, 0) for k in ks if k <= n)) for n, law in laws.items()]
    return _joined(tables, title, [_N, *columns], rows)


def _joined(tables: Mapping[int, Table], title: str, columns: list[Column], rows: Rows) -> Table:
    """The last table's notes will do: what fails for fewer items is known to fail by then."""
    last = tables[max(tables)]
    verdicts = [table.extra["exchangeable"] for table in tables.values()]  # None is unknown
    extra: dict[str, object] = {
        "exchangeable": False if False in verdicts else all(verdicts) or None
    }
    if "given" in last.extra:
        extra["given"] = last.extra["given"]
    return Table(columns, rows, title, last.notes, extra)


def moments_table(title: str, names: list[str], rows: Rows, notes: Iterable[str]) -> Table:
    """Each row has a value for each of the named parameters, then n, the mean and the variance."""
    keys = {x: f"parameter_{x}" if x in ("mean", "variance") else x for x in names}
    columns = [Column(keys[x], Sentence.of(Name(x)), outcome=True) for x in names]
    mean = Column("mean", Sentence.of(_QUANTITIES["mean"]))
    variance = Column("variance", Sentence.of(_QUANTITIES["variance"]))
    return Table([*columns, _N, mean, variance], rows, title, notes)


_QUANTITIES = {
    "old": Symbol("p_j(c), j ≤ k", r"p_j(c),\ j \le k"),
    "new": Symbol("p_(k + 1)(c)", "p_{k + 1}(c)"),
    "eppf": Symbol("p(c)"),
    "mean": Symbol("E[K_n]", r"\mathrm{E}[K_n]"),
    "variance": Symbol("Var[K_n]", r"\mathrm{Var}[K_n]"),
    "multiplicity": Symbol("E[M_r]", r"\mathrm{E}[M_r]"),
}


def formulas_table(model: str, formulas: Mapping[str, Expression | None]) -> Table:
    """Give a row to each closed form, and below it one to each of its special cases."""
    rows: list[tuple[Cell, Cell]] = []
    for key, formula in formulas.items():
        cases: list[tuple[Cell, Cell]] = []
        while isinstance(formula, Call) and formula.function == "if" and _is_special(formula):
            test, special, formula = formula.arguments
            cases.append((Sentence.of("else if " if cases else "if ", test), special))
        rows += [(Sentence.of(_QUANTITIES[key]), formula or "none is known"), *cases]
    note = sentence(
        "$c$ has $n$ items in $k$ blocks. $K_n$ counts the blocks, and $M_r$ those of size $r$, "
        "for $r ≤ n$."
    )
    extra = {key: x and plain(x) for key, x in formulas.items()}
    columns = [Column("quantity", "Quantity"), Column("formula", "Formula")]
    title = sentence("Closed forms under {}", model)
    return Table(columns, rows, title, [note], extra)


def _is_special(case: Call) -> bool:
    """Say whether an `if` tests only the parameters."""
    return free_names(case.arguments[0]).isdisjoint({"r", *STATE})


def side_by_side(tables: Mapping[str, Table], title: str, wide: bool) -> Table:
    """Join the tables of several models: a column for each if `wide`, and else row after row."""
    notes = [Sentence.of(name, ": ", x) for name, table in tables.items() for x in table.notes]
    first = next(iter(tables.values()))
    if wide:
        laws: list[dict[Any, Cell]] = [
            {row[0]: row[-1] for row in table.rows} for table in tables.values()
        ]
        outcomes = sorted({x for law in laws for x in law}, reverse=first.columns[0].shape)
        columns = [first.columns[0], *(Column(name, name) for name in tables)]
        return Table(
            columns, ((x, *(law.get(x, 0) for law in laws)) for x in outcomes), title, notes
        )
    extra = {key: x for key, x in first.extra.items() if key in ("n", "given")}
    return Table(
        *_in_turn(Column("model", "Model", outcome=True), tables.items()), title, notes, extra
    )


def _in_turn(lead: Column, tables: Collection[tuple[Cell, Table]]) -> tuple[list[Column], Rows]:
    """Give each table's rows in turn, after a column for its name.

    The columns are those that any table has, with the probability last.
    """
    columns = {c.key: c for _, table in tables for c in table.columns}
    keys = sorted(columns, key=lambda key: key == "probability")
    rows = []
    for name, table in tables:
        own = [column.key for column in table.columns]
        rows += [(name, *map(dict(zip(own, row)).get, keys)) for row in table.rows]
    return [lead, *map(columns.__getitem__, keys)], rows
