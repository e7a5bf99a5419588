"""A family is a few formulas with named parameters, and their range."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..arithmetic.functions import apply
from ..arithmetic.regions import Region
from ..arithmetic.substitution import Point
from ..arithmetic.values import ONE, Value
from ..candidates.candidate import Candidate
from ..candidates.rules import FormulaRule
from ..errors import InputError
from ..formulas.evaluation import Formula, require_small_constants
from ..formulas.expression import EVERYWHERE, Expression, Name, all_of, free_names, parts
from ..formulas.inputs import as_expression, sympy_context
from ..formulas.parsing.refusals import excerpt
from ..formulas.printing import plain
from ..formulas.reading import read_formula, read_range
from ..models.model import Label, Model, validity_of
from ..models.parameters import in_range, narrowed, read_values, read_where, require_plain_names
from .spelling import spelling


@dataclass(frozen=True)
class Family:
    """A row of `exactpart families`."""

    name: str
    arguments: str
    formula: str
    range: str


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
        old, new, where = self._texts
        return FormulaRule(read_formula(old), read_formula(new), where=read_range(where))

    def member(self, where: Any, rule: FormulaRule | None = None, **values: Any) -> Model:
        """Give the model with these parameter values. One that is None stays a symbol."""
        member, arguments = with_values(rule or self.rule, values, self.title, self.range)
        model = model_of(member, spelling(self.name, arguments), where, *values.values())
        validity_of(model).accept_proof()  # the tests prove the family throughout its range
        return model


def discount_and_strength(first: Value, second: Value) -> tuple[Value, Value]:
    """Solve o(m) = (m - σ)/(θ + σ) at m = 1 and 2."""
    sigma = apply("/", second - 2 * first, second - first)[0]
    return sigma, apply("/", ONE, second - first)[0] - sigma


def with_values(
    candidate: Candidate, values: Mapping[str, Any], title: str, range_text: str
) -> tuple[Candidate, dict[str, Expression]]:
    """Put in the values that are not None, or refuse them. Give each argument as it was read."""
    given, symbols, assumed = read_values(values)
    member = in_range(candidate, given, assumed, symbols, owner=title, range_text=range_text)
    return member, {name: given.get(name) or Name(name) for name in values}


def model_of(candidate: Candidate, label: Label, where: Any, *inputs: Any) -> Model:
    """Narrow a candidate to the user's `where`, and to what SymPy symbols in the inputs assume."""
    symbols, assumed = sympy_context(*inputs)
    if where is None and not symbols:
        return Model(candidate, label)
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


def require_keywords(name: str, unnamed: tuple[Any, ...], *keywords: str) -> None:
    if unnamed:
        example = ", ".join(f"{keyword}=..." for keyword in keywords)
        raise InputError(
            f"{name} takes its parameters by keyword, since authors disagree on their order: "
            f"{name}({example})."
        )
