"""The answer to "which values make it exchangeable?"."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ..arithmetic.substitution import Point
from ..arithmetic.values import Value
from ..candidates.candidate import Candidate
from ..certificates.certificate import Theorem
from ..certificates.citations import citations, citations_as_json
from ..certificates.definitions import assignments, meanings
from ..combinatorics import Composition
from ..display.cells import Cell
from ..display.report import Report, Reported, Row, labelled
from ..display.sentences import EQUALS, Line, joined, line_text, prose
from ..formulas.expression import EVERYWHERE, Expression, Name, Number, Unknown, call
from ..formulas.printing import plain
from ..formulas.writing import formula_of
from ..verification.reports import naming, with_bold_states
from .branch import size
from .outcome import Gap
from .roots import factors_of
from .unknowns import is_call, written

_MAX_VALUES_SHOWN = 12
_MAX_EQUATIONS_SHOWN = 12
_MAX_TERMS_SHOWN = 200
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


class Owed(NamedTuple):
    """Given some values, the residual is 0 at a state, unless a weight on the way to it is."""

    values: Point
    degeneracy: str | None
    state: Composition | None
    residual: Value
    unless: tuple[Value, ...]

    def line(self) -> Line:
        if size(self.residual) > _MAX_TERMS_SHOWN:
            return []
        known = [
            x
            for name, value in self.values.items()
            for x in (", ", _called(name), EQUALS, written(formula_of(value)))
        ]
        given = [" with ", *known[1:]] if known else []
        source = prose("At $c = ${}", self.state) if self.state else ["It follows"]
        if self.degeneracy:
            source = [f"To make {self.degeneracy}"]
        others = [x for x in factors_of(self.unless) if x not in factors_of([self.residual])]
        shut = joined([call("==", written(formula_of(x)), 0) for x in others], " or ")
        equation = call("==", written(formula_of(self.residual)), 0)
        return [*source, *given, ": ", equation, *[", unless "] * bool(shut), *shut, "."]


@dataclass(frozen=True, repr=False)
class Solution:
    """One family of values that work.

    values       what is fixed, by name: Fractions, or SymPy expressions in the rest
    where        the range of the rest, as `where=` takes it; "" if there is no restriction
    degenerate   whether it makes one block for ever, or only singletons
    status       "proved" for every n, or "verified" for up to `n` items
    family       the known family that it is, as in "crp(alpha/a)"
    model        the model with these values, in this range
    """

    formulas: Mapping[str, Expression]
    range: Expression
    degeneracy: str | None
    n: int | None
    candidate: Candidate
    family: str | None = None
    family_where: Expression = EVERYWHERE
    family_words: Line = field(default=(), compare=False)
    model: Any = field(default=None, compare=False)

    @cached_property
    def values(self) -> dict[str, Any]:
        return {name: self._to_python(x) for name, x in self.formulas.items()}

    def _to_python(self, x: Expression) -> Any:
        if isinstance(x, Number):
            return x.value
        from ..formulas.to_sympy import to_sympy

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
            "degenerate": self.degenerate,
            "status": self.status,
            **{key: value for key, value in more.items() if value},
        }

    def lines(self, alone: bool = False) -> Iterator[Line]:
        equations = [[", ", _called(name), EQUALS, x] for name, x in self.formulas.items()]
        if len(equations) > _MAX_VALUES_SHOWN:
            equations[_MAX_VALUES_SHOWN // 2 : -1] = [[", ", "…"]]
        has_range = self.range != EVERYWHERE
        unchanged = "every value" if has_range or self.candidate.parameters else "as it stands"
        yield [x for equation in equations for x in equation][1:] or [unchanged]
        if has_range:
            yield ["where ", self.range]
        claim = "Proved for every $n$" if self.n is None else f"Verified to $n = {self.n}$"
        yield [*prose(claim), f": {self.degeneracy}." if self.degeneracy else "."]
        if self.family:
            yield naming(self.family_words if alone else [self.family], self.family_where)

    def __repr__(self) -> str:
        return "\n".join(map(line_text, self.lines()))


def _called(name: str) -> Cell:
    if not is_call(name):
        return Name(name)
    function, _, inside = name[:-1].partition("(")
    arguments = (x.strip() for x in inside.split(","))
    return Unknown(
        function, tuple(Name(x) if x[0].isalpha() else Number(Fraction(x)) for x in arguments)
    )


@dataclass(frozen=True, repr=False)
class Solutions(Reported):
    """What `solve` found.

    solutions   each `Solution`, with the degenerate ones last
    complete    whether it is proved that these work, and that no other real value in range does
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
        found = f"{proper or 'No'} solution{'s' * (proper > 1)}"
        found += "" if self.n is None else f" for n = {self.n}"
        if degenerate:
            found += f"{', and' if proper else ' but'} {degenerate} degenerate"
        if not self.complete:
            if not proper:
                listed = f", apart from {degenerate} degenerate" * bool(degenerate)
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

    def to_latex(self) -> str:
        """Write it to stand alone, with the equations that force it. It needs amsmath."""
        return self.report(alone=True).latex()

    def _forcing(self) -> Iterator[Row]:
        yield from labelled(
            "Notation", [*map(prose, _OWED[self.noun]), *meanings(self.description)]
        )
        lines = {line_text(line): line for x in self.equations if (line := x.line())}
        more = [["and so on."]] * (len(lines) > _MAX_EQUATIONS_SHOWN)
        yield from labelled("Equations", [*list(lines.values())[:_MAX_EQUATIONS_SHOWN], *more])

    def report(self, alone: bool = False) -> Report:
        rows = [Row(self.noun, self.description)]
        if self.where != EVERYWHERE:
            rows.append(Row("Range", [self.where]))
        if self.assumptions:
            rows.append(Row("Assuming", [*joined(self.assumptions, ", "), " at every argument"]))
        rows += self._forcing() if alone else ()
        for solution in self.solutions:
            label = "Degenerate" if solution.degenerate else "Solution"
            rows += labelled(label, solution.lines(alone))
        rows += [Row("Because", line) for line in map(_never, self.hopeless)]
        rows += [Row("Open", line) for line in map(_open, self.doubts)]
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
            "known": citations_as_json(self.known),
        }
        return written | {key: value for key, value in more.items() if value}


def _open(gap: Gap) -> Line:
    place = [*assignments(gap.values), ": "] if gap.values else []
    return [*place, *prose(_GAPS[gap.kind], gap.detail)]


def _never(component: Candidate) -> Line:
    return ["the component with ", *component.description(), " is never exchangeable"]
