"""The answer to "which values make it exchangeable?"."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from ..candidates.candidate import Candidate
from ..display.cells import Cell
from ..display.report import EQUALS, Line, Report, Reported, Row, joined, line_text
from ..formulas.expression import EVERYWHERE, Expression, Name, Number, Unknown, call
from ..formulas.printing import plain
from ..verification.reports import naming
from .unknowns import is_call

_MAX_VALUES_SHOWN = 12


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

    def lines(self) -> Iterator[Line]:
        equations = [[", ", _called(name), EQUALS, x] for name, x in self.formulas.items()]
        if len(equations) > _MAX_VALUES_SHOWN:
            equations[_MAX_VALUES_SHOWN // 2 : -1] = [[", ", "…"]]
        has_range = self.range != EVERYWHERE
        unchanged = "every value" if has_range or self.candidate.parameters else "as it stands"
        yield [x for equation in equations for x in equation][1:] or [unchanged]
        if has_range:
            yield ["where ", self.range]
        claim = "Proved for every n" if self.n is None else f"Verified to n = {self.n}"
        yield [f"{claim}: {self.degeneracy}." if self.degeneracy else f"{claim}."]
        if self.family:
            yield naming(self.family, self.family_where)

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
    doubts: tuple[Line, ...]  # where the search gave up
    n: int | None
    noun: str
    description: Line
    where: Expression
    unknowns: tuple[str, ...] = ()  # the functions, of which only positive ones were sought
    reasons: tuple[Line, ...] = ()  # why there is no solution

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

    def report(self) -> Report:
        rows = [Row(self.noun, self.description)]
        if self.where != EVERYWHERE:
            rows.append(Row("Range", [self.where]))
        if self.assumptions:
            rows.append(Row("Assuming", [*joined(self.assumptions, ", "), " at every argument"]))
        for solution in self.solutions:
            label = "Degenerate" if solution.degenerate else "Solution"
            rows += [Row("" if i else label, line) for i, line in enumerate(solution.lines())]
        rows += [Row("Because", line) for line in self.reasons]
        rows += [Row("Open", line) for line in self.doubts]
        return Report([self._headline()], rows)

    def to_dict(self) -> dict[str, Any]:
        """Give the solutions in JSON's types. Exact values are strings."""
        written = {"complete": self.complete, "solutions": [x.to_dict() for x in self.solutions]}
        more = {
            "where": plain(self.where),
            "assumptions": list(map(plain, self.assumptions)),
            "because": list(map(line_text, self.reasons)),
            "open": list(map(line_text, self.doubts)),
        }
        return written | {key: value for key, value in more.items() if value}
