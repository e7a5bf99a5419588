"""What a family's file is built from: its row in the list of families, and its arguments.

A family is a few formulas with named parameters, and their range. Its constructor reads the user's
arguments, refuses values outside that range, and makes a `Model`: a `Candidate`, which is a seating
rule or an EPPF, together with a `Label`, its spelling. An `Expression` is a formula as a tree, and
a `Value` is an exact number or a rational function of the parameters.
"""

from __future__ import annotations

import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from ..arithmetic.conditions import Condition, both
from ..arithmetic.functions import apply
from ..arithmetic.regions import Region
from ..arithmetic.substitution import Point
from ..arithmetic.values import ONE, Value
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.generic import N_J, K
from ..candidates.rules import FormulaRule
from ..errors import InputError
from ..formulas.evaluation import Formula, require_small_constants
from ..formulas.expression import (
    EVERYWHERE,
    Expression,
    Name,
    all_of,
    calls,
    free_names,
    substitute,
    uses,
)
from ..formulas.inputs import as_expression, sympy_context
from ..formulas.parsing.refusals import excerpt
from ..formulas.printing import plain
from ..formulas.reading import read_formula, read_range
from ..formulas.writing import formula_of
from ..models.constructors import Names, read_unknowns, require_applied
from ..models.labels import Label, Substitution, spelling
from ..models.model import Model, validity_of
from ..models.parameters import C, in_range, narrowed, read_values, read_where, require_plain_names
from ..typing import RangeLike


@dataclass(frozen=True)
class Family:
    """A row of `exactpart families`."""

    name: str
    arguments: str
    formula: str
    range: str

    def require_keywords(self, unnamed: Sequence[object]) -> None:
        """Refuse the arguments that were passed by position, `unnamed`, if there are any."""
        if unnamed:
            example = re.sub(r"=\w*", "=...", self.arguments)
            raise InputError(
                f"{self.name} takes its parameters by keyword, since authors disagree on their "
                f"order: {self.name}({example})."
            )


class RuleFamily(Family):
    """A family of seating rules, with the weights `old` and `new` in the range `where`.

    `from_odds` guesses its parameters from o(1) and o(2), where o(m) is the odds that the next item
    joins one block of m items rather than opening a second. `check` then tests the guess.
    """

    def __init__(
        self,
        name: str,
        arguments: str,
        title: str,  # as in "Pitman-Yor's range"
        *,
        old: str,
        new: str,
        where: str,
        from_odds: Callable[[Value, Value, Region], Point | None],
        range_text: str = "",  # the range in plainer words, if `where` is hard to read
    ) -> None:
        super().__init__(
            name, arguments, f"block j ∝ {old}, new block ∝ {new}", range_text or where
        )
        self.title, self.from_odds, self._texts = title, from_odds, (old, new, where)

    @cached_property
    def rule(self) -> FormulaRule:
        """The rule with every parameter a symbol."""
        old, new, where = self._texts
        return FormulaRule(read_formula(old), read_formula(new), where=read_range(where))

    def member(
        self, where: RangeLike | None, rule: FormulaRule | None = None, **values: object
    ) -> Model:
        """Give the model with these parameter values. One that is None stays a symbol."""
        member, arguments = with_values(rule or self.rule, values, self.title, self.range)
        model = model_of(member, spelling(self.name, arguments), where, *values.values())
        validity_of(model).accept_proof()  # the tests prove the family throughout its range
        return model


def discount_and_strength(first: Value, second: Value) -> tuple[Value, Value]:
    """Give the σ and θ of the Pitman-Yor rule whose odds o(1) and o(2) are these.

    After m items in one block, the odds of joining it are o(m) = (m - σ)/(θ + σ).
    """
    sigma = apply("/", second - 2 * first, second - first)[0]
    return sigma, apply("/", ONE, second - first)[0] - sigma


def with_values(
    candidate: C, values: Mapping[str, object], title: str, range_text: str
) -> tuple[C, Substitution]:
    """Put in the values that are not None, or refuse them as outside the range of `title`.

    Give also each argument as it was read, or as its own name if it was left out.
    """
    given, symbols, assumed = read_values(values)
    member = in_range(candidate, given, assumed, symbols, owner=title, range_text=range_text)
    return member, {name: given.get(name) or Name(name) for name in values}


def read_switch(name: str, value: object) -> bool | None:
    """Read true or false, as Python or the command line gives it. None stays None."""
    if (word := str(value).strip().lower()) not in ("true", "false", "none"):
        raise InputError(f"{name}={reprlib.repr(value)} must be true or false.")
    return None if word == "none" else word == "true"


def model_of(
    candidate: Candidate,
    label: Label,
    where: RangeLike | None,
    *inputs: object,
    unknown: Names = None,
) -> Model:
    """Narrow a candidate to the user's `where`, and to what SymPy symbols in the inputs assume."""
    require_applied(read_unknowns(unknown), candidate)
    symbols, assumed = sympy_context(*inputs)
    if symbols:
        candidate = replace(candidate, symbols={**candidate.symbols, **symbols})
    stated = all_of(read_where(where, candidate.unknowns), assumed)
    if stated == EVERYWHERE:
        return Model(candidate, label)
    return Model(narrowed(candidate, stated), label, narrowed=True)


def formula_in(
    value: object, name: str, *variables: str, where: RangeLike | None, unknown: Names = None
) -> Expression:
    """Read the argument `name` as a formula that depends on the state through these alone.

    A sum or product over j = 1, ..., k counts as a formula in k.
    """
    functions = read_unknowns(unknown)
    formula = as_expression(value, name, unknown=functions)
    compiled = Formula(formula)
    stray = sorted(compiled.reads - {*variables})
    reads_sizes = uses(formula, "n_j") or calls(formula, "count")
    if compiled.reads_blocks and ("k" not in variables or reads_sizes):
        stray.append("the blocks")
    if stray:
        raise InputError(
            f"{name}={excerpt(plain(formula))} must be a formula in {' and '.join(variables)}, "
            f"but it depends on {stray[0]}."
        )
    require_small_constants(formula)
    require_plain_names([formula], all_of(read_where(where, functions), sympy_context(value)[1]))
    return formula


def refuse_misnamed(formula: Expression, name: str, variable: str, usual: str) -> None:
    """Books write `usual` for this variable. Read as a parameter, it would give another model."""
    if usual in (names := free_names(formula)) and variable not in names:
        raise InputError(
            f"{name}={excerpt(plain(formula))} must be a formula in {variable}: write {variable} "
            f"for {usual}, or give that parameter another name."
        )


def pitman_yor_rule(sigma: Value, theta: Value, like: Candidate) -> FormulaRule:
    """Give the rule with the weights n_j - σ and θ + kσ, in the range of the candidate `like`."""
    old, new = formula_of(N_J - sigma), formula_of(theta + K * sigma)
    return FormulaRule(old, new, where=like.where, symbols=like.symbols)


@dataclass(frozen=True, kw_only=True)
class WithEntries(Eppf):
    """An EPPF whose formulas are one list of numbers, such as atoms or the weights of a mixture."""

    entries: tuple[Expression, ...]

    @property
    def formulas(self) -> dict[str, Expression]:
        return {f"entry {i}": x for i, x in enumerate(self.entries, 1)}

    def subs(self, values: Substitution) -> Self:
        entries = tuple(substitute(x, values) for x in self.entries)
        return replace(self, entries=entries, where=substitute(self.where, values))

    @cached_property
    def numbers(self) -> list[Value]:
        """The entries' values."""
        return [Formula(x).at()[0] for x in self.entries]

    @cached_property
    def defined_if(self) -> Condition:
        """The condition on the parameters for every entry to have a value."""
        return both(*(Formula(x).at()[1] for x in self.entries))
