"""A family is a few formulas with named parameters, and their range."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from ..candidates.candidate import Candidate
from ..candidates.rules import FormulaRule
from ..errors import InputError
from ..formulas.evaluation import Formula, require_small_constants
from ..formulas.expression import EVERYWHERE, Expression, Name, all_of, free_names, parts
from ..formulas.inputs import as_expression
from ..formulas.parsing.refusals import excerpt
from ..formulas.printing import plain
from ..formulas.reading import read_formula, read_range
from ..models.model import Label, Model
from ..models.parameters import (
    in_range,
    narrowed,
    read_values,
    read_where,
    require_plain_names,
    sympy_context,
)


class Entry(NamedTuple):
    """A row of `exactpart families`."""

    spelling: str
    formula: str
    range: str


@dataclass(frozen=True)
class Family:
    name: str
    title: str  # as in "Pitman-Yor's range"
    old: str  # the weight of block j
    new: str  # the weight of a new block
    where: str
    range_text: str = ""  # the range in plainer words, if `where` is hard to read

    @cached_property
    def rule(self) -> FormulaRule:
        return FormulaRule(
            read_formula(self.old), read_formula(self.new), where=read_range(self.where)
        )

    def member(self, where: Any, **values: Any) -> Model:
        """Give the model with these parameter values. One that is None stays a symbol."""
        rule, arguments = with_values(self.rule, values, self.title, self.range_text or self.where)
        return model_of(rule, spelling(self.name, arguments), where, *values.values())

    def entry(self, arguments: str) -> Entry:
        formula = f"block j ∝ {self.old}, new block ∝ {self.new}"
        return Entry(f"{self.name}({arguments})", formula, self.range_text or self.where)


def with_values(
    candidate: Candidate, values: Mapping[str, Any], title: str, range_text: str
) -> tuple[Candidate, dict[str, Expression]]:
    """Put in the values that are not None, or refuse them. Give each argument as it was read."""
    given, symbols, assumed = read_values(values)
    member = in_range(candidate, given, assumed, symbols, owner=title, range_text=range_text)
    return member, {name: given.get(name, Name(name)) for name in values}


def model_of(candidate: Candidate, label: Label, where: Any, *inputs: Any) -> Model:
    """Narrow a candidate to the user's `where`, and to what SymPy symbols in the inputs assume."""
    symbols, assumed = sympy_context(*inputs)
    candidate = replace(candidate, symbols={**candidate.symbols, **symbols})
    stated = all_of(read_where(where), assumed)
    if stated != EVERYWHERE:
        candidate = narrowed(candidate, stated)
    return Model(candidate, label, narrowed=stated != EVERYWHERE)


def formula_in(value: Any, name: str, *variables: str, where: Any) -> Expression:
    """Read the argument `name` as a formula that depends on the state through these alone.

    A sum or product over j = 1, ..., k counts as a formula in k.
    """
    formula = as_expression(value, name)
    compiled = Formula(formula)
    reads_sizes = any(
        x == Name("n_j") or getattr(x, "function", "") == "count" for x in parts(formula)
    )
    over_blocks = compiled.reads_blocks and ("k" not in variables or reads_sizes)
    if stray := sorted(compiled.reads - {*variables}) or ["the blocks"] * over_blocks:
        raise InputError(
            f"{name}={excerpt(plain(formula))} must be a formula in {' and '.join(variables)}, "
            f"but it depends on {stray[0]}."
        )
    require_small_constants(formula)
    require_plain_names([formula], all_of(read_where(where), sympy_context(value)[1]))
    return formula


def refuse_misnamed(formula: Expression, name: str, variable: str, usual: str) -> None:
    """Books write `usual` for this variable. Read as a parameter, it would give another model."""
    if usual in (names := free_names(formula)) and variable not in names:
        raise InputError(
            f"{name}={excerpt(plain(formula))} must be a formula in {variable}: write {variable} "
            f"for {usual}, or give that parameter another name."
        )


def spelling(name: str, arguments: dict[str, Expression]) -> list[str | Expression]:
    """Spell a call: one argument goes by position, and more by keyword."""
    pieces: list[str | Expression] = []
    for key, value in arguments.items():
        pieces += [", ", f"{key}=" if len(arguments) > 1 else "", value]
    return [f"{name}(", *pieces[1:], ")"]


def require_keywords(name: str, unnamed: tuple[Any, ...], *keywords: str) -> None:
    if unnamed:
        example = ", ".join(f"{keyword}=..." for keyword in keywords)
        raise InputError(
            f"{name} takes its parameters by keyword, since authors disagree on their order: "
            f"{name}({example})."
        )
