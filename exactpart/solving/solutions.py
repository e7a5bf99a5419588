"""The answer to "which values make it exchangeable?", as users see it, and its words.

Nothing is decided here. A `Solution` is one family of values that work: some parameters as formulas
in the rest, and a range for those. `Solutions` lists them, with the `Gap`s at which the search gave
up. It is complete if there is none.

An `Expression` is a formula as a tree. A `Report` is a headline and some `Row`s, each a label and a
`Line` of words and formulas, and `prose` makes a line from a template in which $...$ is
mathematics. A report that stands `alone` is meant for a paper, and shows the equations that force
the answer.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from math import inf
from typing import Any, Literal

from ..arithmetic.values import Value
from ..candidates.candidate import Candidate
from ..certificates.certificate import Theorem
from ..certificates.citations import citations, citations_as_json
from ..certificates.definitions import assignments, meanings
from ..display.cells import Cell
from ..display.report import Report, Reported, Row, labelled
from ..display.sentences import EQUALS, Line, joined, line_text, prose
from ..formulas.expression import EVERYWHERE, Expression, Name, Number, call, uses
from ..formulas.printing import plain
from ..formulas.writing import formula_of
from ..typing import Answer
from ..verification.reports import naming, with_bold_states
from ..verification.verdict import without_empty
from .branch import size
from .outcome import Gap, Owed
from .roots import factors_of
from .unknowns import named, written

_MAX_SHOWN = 12  # values of a function, or equations
_MAX_TERMS_SHOWN = 200  # in one equation
_SIZES = (
    "A state $c = (n_1, …, n_k)$ lists the sizes of the $k$ blocks of $n$ items, and $c + j$ is "
    "the state once the next item has joined block $j$, or for $j = k + 1$ a new one."
)
_GAPS = {
    "error": "{}",
    "budget": "the search reached its budget of work",
    "component": "a component has no proof",
    "zero unknown": "it is not known where a weight of the mixture is 0",
    "zero weight": "a weight of the mixture may be 0",
    "no formula": "no formula was derived for the values past $n = {}$",
    "range": "the range could not be settled",
    "inside": "the exact range could not be settled, inside {}",
    "verified": "it was checked only to $n = {}$, and may fail after that",
    "long equation": "an equation could not be solved",
    "equation": "an equation could not be solved: {}",
}
_OWED = {
    "Rule": (
        _SIZES,
        "Two more items may take the seats $i ≠ j$ in either order, and the two partitions have "
        "the same block sizes. So if the seats have the weights $w_j$, with the total $W$, an "
        "exchangeable rule has $w_i(c) w_j(c + i) W(c + j) − w_j(c) w_i(c + j) W(c + i) = 0$ "
        "wherever it gets to. Its probabilities also sum to 1 and ignore the blocks' order. These "
        "give the equations, and the ranges are where no weight is negative.",
    ),
    "EPPF": (
        _SIZES,
        "An EPPF is symmetric, with $p(1) = 1$ and $p(c) − Σ_j p(c + j) = 0$. These give the "
        "equations, and the ranges are where $p$ is never negative.",
    ),
}


def _owed(owed: Owed) -> Line:
    """Say that, given some values, a residual is 0 unless a weight on the way to its state is."""
    values, degeneracy, state, (residual, unless) = owed
    line: list[Cell] = prose("At $c = ${}", state) if state else ["It follows"]
    if degeneracy:
        line = [f"To make {degeneracy}"]
    if values:
        line += [" with ", *_equalities({x: written(formula_of(y)) for x, y in values.items()})]
    line += [": ", _is_zero(residual)]
    if others := [x for x in factors_of(unless) if x not in factors_of([residual])]:
        line += [", unless ", *joined(map(_is_zero, others), " or ")]
    return [*line, "."]


def _is_zero(x: Value) -> Expression:
    return call("==", written(formula_of(x)), 0)


def _equalities(formulas: Mapping[str, Expression], most: float = inf) -> list[Cell]:
    """Write "a = 1, b = 2". If there are more than `most`, dots stand for some."""
    pieces: list[Line] = [[", ", named(name), EQUALS, x] for name, x in formulas.items()]
    if len(pieces) > most:
        pieces[_MAX_SHOWN // 2 : -1] = [[", ", "…"]]
    return list(chain(*pieces))[1:]


@dataclass(frozen=True, repr=False)
class Solution:
    """One family of values that work.

    values       what is fixed, by name: Fractions, or SymPy expressions in the rest
    where        the range of the rest, as `where=` takes it; "" if there is no restriction
    conditions   the equations that the unknown functions must satisfy, for all arguments
    degenerate   whether it makes one block for ever, or only singletons
    status       "proved" for every n, or "verified" for up to `n` items
    family       the known family that it is, as in "crp(alpha/a)"
    model        the model with these values, in this range
    n            the number of items for which it is verified, or None if it is proved
    degeneracy   "one block for ever" or "only singletons", or None if it is neither

    candidate, equations, family_where, family_words   used inside the package, and may change
    formulas, range   used inside the package, and may change
    """

    formulas: Mapping[str, Expression]
    range: Expression
    degeneracy: str | None
    n: int | None
    candidate: Candidate
    equations: tuple[Expression, ...] = ()
    family: str | None = None
    family_where: Expression = EVERYWHERE
    family_words: Line = field(default=(), compare=False)
    model: Any = field(default=None, compare=False)

    @cached_property
    def values(self) -> dict[str, Answer]:
        return {name: self._to_python(x) for name, x in self.formulas.items()}

    @property
    def conditions(self) -> list[Answer]:
        """The equations that the unknown functions must satisfy for all 1 <= k <= n, in SymPy."""
        return list(map(self._to_python, self.equations))

    def _to_python(self, x: Expression) -> Answer:
        if isinstance(x, Number):
            return x.value
        from ..formulas.to_sympy import to_sympy  # SymPy is slow to import

        return to_sympy(x, self.candidate.symbols)

    @property
    def where(self) -> str:
        return plain(self.range)

    @property
    def degenerate(self) -> bool:
        return self.degeneracy is not None

    @property
    def status(self) -> Literal["proved", "verified"]:
        return "proved" if self.n is None else "verified"

    def to_dict(self) -> dict[str, Any]:
        """Give the solution in JSON's types. Exact values are strings."""
        more = {
            "n": self.n,
            "family": self.family,
            "family_where": plain(self.family_where),
        }
        return {
            "values": {name: plain(x) for name, x in self.formulas.items()},
            "where": self.where,
            "conditions": list(map(plain, self.equations)),
            "degenerate": self.degenerate,
            "status": self.status,
            **without_empty(more),
        }

    def lines(self, alone: bool = False) -> Iterator[Line]:
        """Give the values, the range, what is proved, and the family."""
        has_range = self.range != EVERYWHERE
        unchanged = "every value" if has_range or self.candidate.parameters else "as it stands"
        if self.formulas or not self.equations:
            yield _equalities(self.formulas, _MAX_SHOWN) or [unchanged]
        for equation in self.equations:
            yield [equation, *prose(" for all $1 ≤ k ≤ n$" if uses(equation, "n") else "")]
        if has_range:
            yield ["where ", self.range]
        claim = "Proved for every $n$" if self.n is None else f"Verified to $n = {self.n}$"
        yield [*prose(claim), f": {self.degeneracy}." if self.degeneracy else "."]
        if self.family:
            yield naming(self.family_words if alone else [self.family], self.family_where)

    def __repr__(self) -> str:
        return "\n".join(map(line_text, self.lines()))


@dataclass(frozen=True, repr=False)
class Solutions(Reported):
    """What `solve` found.

    solutions   each `Solution`, with the degenerate ones last
    complete    whether it is proved that these work, and that no other real value in range does
    n           the number of items that were asked about, or None for every number
    unknowns    the names of the functions that were sought

    description, doubts, equations, hopeless   used inside the package, and may change
    known, noun, where   used inside the package, and may change
    """

    solutions: tuple[Solution, ...]
    doubts: tuple[Gap, ...]  # where the search gave up
    n: int | None
    noun: str
    description: Line
    where: Expression
    unknowns: tuple[str, ...] = ()  # the functions, of which only positive ones were sought
    hopeless: tuple[Candidate, ...] = ()  # the components of a mixture that never work
    equations: tuple[Owed, ...] = field(default=(), compare=False)  # the first that narrowed it
    known: tuple[Theorem, ...] = field(default=(), compare=False)  # taken as known on the way

    @property
    def complete(self) -> bool:
        return not self.doubts

    def __iter__(self) -> Iterator[Solution]:
        return iter(self.solutions)

    def __len__(self) -> int:
        return len(self.solutions)

    def __getitem__(self, index: int) -> Solution:
        return self.solutions[index]

    def _headline(self) -> str:
        degenerate = sum(x.degenerate for x in self.solutions)
        proper = len(self.solutions) - degenerate
        found = f"{proper or 'No'} {'solutions' if proper > 1 else 'solution'}"
        found += "" if self.n is None else f" for n = {self.n}"
        if degenerate:
            found += f"{', and' if proper else ' but'} {degenerate} degenerate"
        if not self.complete:
            if not proper:
                listed = f", apart from {degenerate} degenerate" if degenerate else ""
                return f"Incomplete: it could not be solved{listed}. There may be solutions."
            if any(x.n != self.n for x in self.solutions):
                return f"Incomplete. {found}, not all shown to work; there may be others."
            return f"Incomplete. {found}; there may be others."
        positive = f" with positive {' and '.join(self.unknowns)}" if self.unknowns else ""
        if self.solutions:
            return f"{found}. There is no other{positive}."
        return f"{found}{positive}{'.' if positive else ': no value works.'}"

    @property
    def assumptions(self) -> list[Expression]:
        """What the search took for granted, beyond `where`."""
        return [call("<", 0, Name(function)) for function in self.unknowns]

    def _forcing(self) -> Iterator[Row]:
        """Say what exchangeability asks, and list the equations."""
        notation = [*map(prose, _OWED[self.noun]), *meanings(self.description)]
        yield from labelled("Notation", notation)
        yield from labelled("Equations", self._equations())

    def _equations(self) -> list[Line]:
        """List those that narrowed the search or, if it gave up, those of the first states."""
        short = (_owed(x) for x in self.equations if size(x.equation.residual) <= _MAX_TERMS_SHOWN)
        lines = list({line_text(line): line for line in short}.values())
        if len(lines) > _MAX_SHOWN:
            lines[_MAX_SHOWN:] = [["and so on."]]
        return lines

    def report(self, alone: bool = False) -> Report:
        rows = [Row(self.noun, self.description)]
        if self.where != EVERYWHERE:
            rows.append(Row("Range", [self.where]))
        if self.assumptions:
            rows.append(Row("Assuming", [*joined(self.assumptions, ", "), " at every argument"]))
        if alone:
            rows += self._forcing()
        for solution in self.solutions:
            label = "Degenerate" if solution.degenerate else "Solution"
            rows += labelled(label, solution.lines(alone))
        rows += [Row("Because", _never(x)) for x in self.hopeless]
        rows += [Row("Open", _open(x)) for x in self.doubts]
        if self.doubts and not alone:
            rows += labelled("Necessary", self._equations())
        rows += citations(self.known, alone)
        return Report([self._headline()], with_bold_states(rows) if alone else rows)

    def to_dict(self) -> dict[str, Any]:
        """Give the solutions in JSON's types. Exact values are strings."""
        written = {"complete": self.complete, "solutions": [x.to_dict() for x in self.solutions]}
        more = {
            "where": plain(self.where),
            "assumptions": list(map(plain, self.assumptions)),
            "because": list(map(line_text, map(_never, self.hopeless))),
            "open": list(map(line_text, map(_open, self.doubts))),
            "equations": self.doubts and list(map(line_text, self._equations())),
            "known": citations_as_json(self.known),
        }
        return written | without_empty(more)


def _open(gap: Gap) -> Line:
    place = [*assignments(gap.values), ": "] if gap.values else []
    return [*place, *prose(_GAPS[gap.kind], gap.detail)]


def _never(component: Candidate) -> Line:
    return ["the component with ", *component.description(), " is never exchangeable"]
