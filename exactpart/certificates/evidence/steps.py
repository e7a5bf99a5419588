"""The steps of an argument. Each holds those that it rests on, so only what is used is written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...arithmetic.values import Value


class NoEvidence(Exception):
    """None was found. The message says what is in the way."""


class Lemma:
    """A use of the Coq library. Each {} takes a value, a formula or another step."""

    def __init__(self, template: str, *arguments: Any) -> None:
        self.template, self.arguments = template, arguments


@dataclass(frozen=True, eq=False)
class Fact:
    """A polynomial is "> 0", ">= 0", "== 0" or "!= 0", or it is "whole". 0 > 0 is absurd."""

    kind: str
    value: Value
    reason: Sum | Cases | Rounding | Lemma | None = None  # None, for what a case supposes
    words: Sequence[Any] = ()  # for a reader, why a lemma gives it

    @property
    def is_absurd(self) -> bool:
        return self.kind == ">" and self.value == 0


class Sum(NamedTuple):
    """The polynomial is a sum of numbers times products of facts, and of multiples of equations."""

    terms: Sequence[tuple[Value, Sequence[Fact]]]
    multiples: Sequence[tuple[Value, Fact]] = ()


class Rounding(NamedTuple):
    """A whole number that is above -1 is at least 0."""

    whole: Fact
    bound: Fact


class Case(NamedTuple):
    supposed: Fact | Alternative
    conclusion: Any  # an absurd fact, or what was to be shown


class Alternative(NamedTuple):
    """One side of an `or` in the range."""

    name: str
    condition: Any


class Cases(NamedTuple):
    cases: Sequence[Case]
    among: Lemma | Fact | None = None  # why there is no other, unless the cases are all the signs


@dataclass(frozen=True, eq=False)
class Claim:
    """A statement about formulas. Its proof may start by taking any values of some variables."""

    statement: Lemma
    proof: Any
    variables: Sequence[Value | str] = ()


@dataclass(frozen=True, eq=False)
class Witness:
    """A name for a value whose existence a lemma gives, such as a floor or a square root."""

    variable: Value
    lemma: Lemma
    meaning: Any  # the formula that it stands for
