"""A family: a seating rule with named parameters, and their range."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...candidates.rules import FormulaRule
from ...errors import InputError
from ...formulas.expression import EVERYWHERE, Expression, Name
from ...formulas.reading import read_formula, read_range
from ..model import Model
from ..parameters import in_range, narrowed, read_values, read_where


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
        given, symbols, assumed = read_values(values)
        range_text = self.range_text or self.where
        rule = in_range(self.rule, given, assumed, symbols, owner=self.title, range_text=range_text)
        stated = read_where(where)
        if stated != EVERYWHERE:
            rule = narrowed(rule, stated)
        label = spelling(self.name, {name: given.get(name, Name(name)) for name in values})
        return Model(rule, label, narrowed=stated != EVERYWHERE or assumed != EVERYWHERE)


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
