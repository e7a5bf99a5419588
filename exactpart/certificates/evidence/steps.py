"""The steps of an argument, as data. Coq, LaTeX, text and JSON are all printed from these.

An argument shows that a rule or an EPPF is exchangeable. At a state of n items in k blocks, with
a block of size n_j, it comes down to signs of polynomials in n, k, n_j and the parameters. Such a
polynomial is a `Value`. A `Term` is a formula as it was typed, with nothing simplified.

Each step holds those that it rests on, so an argument is a graph with no cycle, and a printer
that starts from the last step writes only what is used. From the top down:

    Alternatives   one argument for each side of an `or` in the range
    Cases          one argument for each sign of a polynomial
    Ratios         an EPPF, or a term of one, is a multiple of the law of a rule
    Reduction      a rule is exchangeable, since it is in proportion to `LinearWeights`
    CommonFactor   that proportion, in one case
    Claim          a statement about formulas, such as that one has the value N/D
    Auxiliary      a name for a value that is no polynomial
    Fact           the sign of a polynomial
    Sum            a polynomial identity that makes such a sign plain
    Lemma          a use of a lemma of the library
    str            the name of a hypothesis, such as "State": the sizes c are a state

Nothing here checks a step. Coq does, or the reader.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from flint import fmpz

from ...arithmetic.values import ZERO, Value, symbol
from ...candidates.generic import K, N
from ...display.sentences import Line
from ...formulas.expression import EVERYWHERE, Expression
from .terms import Term

J_I = symbol("j_{i}")  # the position of a second block, of size n_i
JOINED = {"n": N + 1}  # the counts after an item has joined a block
OPENED = {"n": N + 1, "k": K + 1}  # and after it has opened one
TRIVIAL = "I"  # the proof of what needs none, by the library's name for it


class Phrase:
    """A name of the library with its arguments, as in the statement Phrase("computes", f, ...).

    The arguments are those that must be found. What follows from them, and each side condition
    that is plain arithmetic, is left to the printer: see ../coq/spellings.py.
    """

    def __init__(self, name: str, *arguments: Argument) -> None:
        self.name = name
        self.arguments = arguments


class Lemma(Phrase):
    """A phrase that is a proof: a use of a lemma, as in Lemma("by_times", for_f, for_g)."""


class Square(Lemma):
    """A square is at least 0, and is positive if its root is not 0."""


class Rounding(Lemma):
    """A whole number that is above -1 is at least 0."""


class Naming(NamedTuple):
    """The hypothesis that gives a parameter, or an index, its value."""

    name: str


@dataclass(frozen=True, eq=False)
class Fact:
    """The polynomial `value` is ">", ">=", "==" or "!=" 0, or it is "whole".

    `words` tells a reader why, if the reason is a lemma that no identity would make plain.
    """

    kind: str
    value: Value
    reason: Step = "supposed"  # by the case in hand
    words: Line = ()

    @property
    def says(self) -> tuple[str, Value]:
        return self.kind, self.value

    @property
    def is_absurd(self) -> bool:
        """Say whether it is 0 > 0, with which a case that cannot occur is closed."""
        return self.says == (">", ZERO)


class Sum(NamedTuple):
    """A polynomial equals the sum of c · f_1 ⋯ f_m over `terms`, and of q · e over `multiples`.

    Each c is a number, and the sign of each f is known. Each e is known to be 0, so q may be any
    polynomial.
    """

    terms: Sequence[tuple[Value, Sequence[Fact]]]
    multiples: Sequence[tuple[Value, Fact]] = ()

    @property
    def facts(self) -> list[Fact]:
        return [f for _, factors in self.terms for f in factors] + [e for _, e in self.multiples]


class Cases(NamedTuple):
    """Each case supposes a fact, and then reaches the goal, or else an absurd fact.

    The supposed facts cover all the signs of one polynomial, but for those that `bound` rules out.
    """

    cases: Sequence[tuple[Fact, Step]]
    bound: Step = TRIVIAL


class Alternative(NamedTuple):
    """One side of an `or` in the range: its name as a hypothesis, and what the user typed."""

    name: str
    condition: Expression | None  # None for a group of sides, which is split further


class Alternatives(NamedTuple):
    """One argument for each side of an `or`. `either` shows that one of the sides holds."""

    cases: Sequence[tuple[Alternative, Step]]
    either: Step


@dataclass(frozen=True, eq=False)
class Claim:
    """A statement about formulas. Its proof may start by taking any values of some variables."""

    statement: Phrase
    proof: Step
    variables: Sequence[Argument] = ()


@dataclass(frozen=True, eq=False)
class Auxiliary:
    """A variable that stands for the formula `meaning`, such as a floor or a square root.

    The lemma says that there is a value with certain properties. As a step, this is their proof.
    """

    variable: Value
    lemma: Lemma
    meaning: Expression


class Reading(NamedTuple):
    """A formula's value, or the ratio of two of its values, as a quotient of polynomials."""

    above: Value
    below: Value
    proof: Step

    @property
    def value(self) -> Value:
        return self.above / self.below

    def by(self, lemma: str, *arguments: Argument) -> Reading:
        """Give the same quotient, as that of a larger formula, by this lemma.

        The proof that it has so far is the lemma's last argument.
        """
        return self._replace(proof=Lemma(lemma, *arguments, self.proof))


class LinearWeights(NamedTuple):
    """A block of size x weighs A (s x + t), and a new one B. Only A and B may hold n and k."""

    A: Value
    s: Value
    t: Value
    B: Value

    def old(self, size: Value) -> Value:
        return self.A * (self.s * size + self.t)

    @property
    def total(self) -> Value:
        """The k sizes sum to n."""
        return self.A * (self.s * N + self.t * K) + self.B


class CommonFactor(NamedTuple):
    """Any two blocks and a new one weigh `factor` times their linear weights."""

    factor: Value
    weights: Sequence[Reading]  # the rule's own three weights
    is_defined: Fact  # the factor's denominator is not 0
    equations: Sequence[Fact]  # one for each weight
    sums_to_1: Fact | None  # for a rule that claims to give probabilities
    signs: Sequence[Fact]  # of the old weight, the new one and the total; none if they are assumed


class Reduction(NamedTuple):
    """A rule is exchangeable, in one part of its range, since it follows these linear weights."""

    linear: LinearWeights
    balance: Fact  # joining and opening have one chance in either order
    zeros: Sequence[tuple[Fact, Step]]  # if A, or B, is 0, then the other order has the chance 0
    proportion: Step  # a `CommonFactor`, or one for each of some `Cases`


class Ratios(NamedTuple):
    """The ratios p(c + j)/p(c) and p(c + new)/p(c) are the chances of an exchangeable `rule`."""

    start: Lemma  # what follows from that, given p(1)
    rule: Sequence[Term]  # its two chances
    are_equal: Step  # to the two ratios, at any state and any block
    evidence: Step  # that the rule is exchangeable


Step: TypeAlias = (
    Alternatives
    | Cases
    | Ratios
    | Reduction
    | CommonFactor
    | Claim
    | Auxiliary
    | Fact
    | Sum
    | Reading
    | Lemma
    | Naming
    | str
)
#: What a lemma may take. A str may also name a state or a block, as in places.py.
Argument: TypeAlias = Step | Phrase | Value | Term | int | fmpz


class Evidence(NamedTuple):
    """A whole argument, and what a printer must know beside its steps."""

    proof: Step  # `Ratios` or a `Reduction`, in each case of the range
    auxiliaries: Mapping[str, Auxiliary]  # by their variables' names, the earliest first
    assumed: bool  # whether the weights are taken to be valid wherever the rule gets to
    is_as_typed: bool = True  # if not, it starts from simplified weights, and is not for Coq
    constants: Mapping[str, Expression] = {}  # the parameters that stand for irrational constants
    given: Expression = EVERYWHERE  # what was taken for granted of those


def split(conjunction: Step, count: int) -> list[Step]:
    """From a proof of "P_1 and ... and P_count", give a proof of each.

    A conjunction is nested to the right, so with a smaller count the last holds all the rest.
    """
    if count == 1:
        return [conjunction]
    return [Lemma("proj1", conjunction), *split(Lemma("proj2", conjunction), count - 1)]


def premises(step: Argument) -> Iterable[Argument]:
    """List what a step rests on directly. A `Reduction` is not opened."""
    match step:
        case Fact(reason=x) | Claim(proof=x) | Auxiliary(lemma=x):
            return [x]
        case Lemma():
            return step.arguments
        case Sum():
            return step.facts
        case Cases(cases, cover) | Alternatives(cases, cover):
            return [cover, *(conclusion for _, conclusion in cases)]
    return []


def steps_within(last: Step) -> dict[int, Argument]:
    """Collect a step and all that it rests on, however indirectly, each under its `id`."""
    found = {}
    waiting: list[Argument] = [last]
    while waiting:
        step = waiting.pop()
        if id(step) not in found:
            found[id(step)] = step
            waiting += premises(step)
    return found
