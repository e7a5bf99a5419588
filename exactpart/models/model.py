"""What users hold. A model asks for a verdict before it gives an answer that presumes one."""

from __future__ import annotations

import reprlib
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import fmpq

from ..arithmetic.conditions import nonzero, positive
from ..arithmetic.enclosures import within
from ..arithmetic.values import ONE, ZERO, Undefined, Value, lacks_closed_form, product, total
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.python_functions import FromFunction
from ..candidates.rules import FormulaRule, Rule
from ..combinatorics import Composition, SetPartition, grow
from ..display.cells import plain
from ..display.report import Report, Row, line_text
from ..errors import InputError, LimitError, RefutedError, UndecidedError, is_sequence, whole_number
from ..formulas.expression import EVERYWHERE, Expression, substitute
from ..formulas.writing import to_python
from ..verification.check import check
from ..verification.counterexamples import in_order, steps
from ..verification.finite.walk import checked_steps
from ..verification.prover import is_plainly_reached
from ..verification.validity import require_probabilities, weights_if_reached
from ..verification.verdict import Verdict
from .parameters import in_range, read_values

Label = Sequence[str | Expression]

# How many states a model lists, at most, to learn whether it is exchangeable.
QUICK_BUDGET, PATIENT_BUDGET = 2_500, 600_000
DEFAULT_DIGITS = 15  # of a number that has no closed form
_SHORT_PATH, MAX_PATH = 200, 2_000_000


class Model:
    """Anything that gives set partitions a probability: a known family, or a user's candidate.

    >>> import exactpart as ep
    >>> model = ep.crp()
    >>> model.predictive((2, 1))
    (2/(alpha + 3), 1/(alpha + 3), alpha/(alpha + 3))
    >>> model.subs(alpha=1).eppf((2, 1))
    Fraction(1, 6)
    """

    def __init__(self, candidate: Candidate, label: Label, *, narrowed: bool = False) -> None:
        """`label` spells the model. If `narrowed`, its range says more than the label does."""
        self.written, self.label, self.narrowed = candidate, tuple(label), narrowed
        self._verdicts: dict[tuple[int | None, int], Verdict] = {}

    @cached_property
    def candidate(self) -> Candidate:
        """The rule or EPPF as it was written, which has values only if it holds no unknown."""
        if names := self.written.unknowns:
            raise InputError(
                f"{self!r} holds the unknown function {names[0]}, so it has no probabilities "
                "yet: use `solve` to find it."
            )
        return self.written

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the parameters that are still symbols."""
        if isinstance(self.written, FromFunction) and not self.written.seen.parameters:
            self._first_values  # noqa: B018  (a function shows its symbols only when it is called)
        return self.written.parameters

    @cached_property
    def _first_values(self) -> object:
        with suppress(Undefined):
            if isinstance(self.candidate, Rule):
                return self.candidate.weights((1,))
            if isinstance(self.candidate, Eppf):
                return self.candidate.value((2,)), self.candidate.value((1, 1))
        return None

    @property
    def where(self) -> str | None:
        """The range of the parameters, as `where=` takes it."""
        stated = self.written.stated_range
        return None if stated == EVERYWHERE else plain(stated)

    def subs(self, values: Any = None, /, **named: Any) -> Model:
        """Give some parameters a value, as in `model.subs(alpha=2)`."""
        try:
            named = {**dict({} if values is None else values), **named}
        except (TypeError, ValueError):
            raise InputError(
                f"values={reprlib.repr(values)} must be a mapping, or (name, value) pairs."
            ) from None
        given, symbols, assumed = read_values(named)
        for name in given:
            if name not in self.parameters:
                known = ", ".join(self.parameters) or "none"
                raise InputError(f"{name} is not a parameter of {self!r}, which has {known}.")
        candidate = in_range(self.written, given, assumed, symbols, owner="the model")
        label = [x if isinstance(x, str) else substitute(x, given) for x in self.label]
        return Model(candidate, label, narrowed=self.narrowed)

    def predictive(self, sizes: Iterable[int]) -> tuple[Any, ...]:
        """Give the probability that the next item joins each block, then that it opens one."""
        return tuple(map(self.to_python, self.predictive_values(as_sizes(sizes))))

    def eppf(self, sizes: Iterable[int]) -> Any:
        """Give the probability of any one set partition with these block sizes."""
        return self.to_python(self.eppf_value(as_sizes(sizes)))

    def probability(self, set_partition: SetPartition | Iterable[Iterable[int]]) -> Any:
        """Give the probability of this set partition, whether or not the model is exchangeable."""
        if not isinstance(set_partition, SetPartition):
            set_partition = SetPartition.from_blocks(set_partition)
        return self.to_python(self.probability_value(set_partition))

    # The same, in the package's own values.

    def predictive_values(self, sizes: Composition) -> list[Value]:
        if not sizes:
            return [ONE]
        n, candidate = sum(sizes), self.candidate
        if isinstance(candidate, Rule):
            if (
                n > _SHORT_PATH
                and self.is_exchangeable(n + 1)
                and is_plainly_reached(candidate, sizes)
            ):
                return candidate.weights(sizes).probabilities
            weights = weights_if_reached(candidate, sizes, detours=False)
            if weights is None and not self.is_exchangeable(n):
                weights = weights_if_reached(candidate, sizes, detours=True)
            if weights is not None:
                return weights.probabilities
        else:
            self.require_not_refuted(n + 1)
            parent = self.eppf_value(sizes)
            if not candidate.region().excludes(positive(parent)):
                children = [self.eppf_value(grow(sizes, j)) for j in range(len(sizes) + 1)]
                self._require_addition_rule(sizes, parent, total(children))
                return [child / parent for child in children]
        raise InputError(f"sizes={sizes} has probability 0, so there is no prediction from it.")

    def _require_addition_rule(self, sizes: Composition, parent: Value, below: Value) -> None:
        tolerance = self.candidate.tolerance
        if parent - below == 0 or (tolerance and within(parent, below, tolerance)):
            return
        if tolerance or self.candidate.region().point(nonzero(parent - below)) is not None:
            raise RefutedError(
                f"The EPPF is not consistent: p{sizes} is not the sum of its children."
            )

    def eppf_value(self, sizes: Composition) -> Value:
        if not sizes:
            return ONE
        if isinstance(self.candidate, Eppf):
            self.candidate.require_items(sum(sizes))
            try:
                value = self.candidate.value(sizes)[0]
            except Undefined as fault:
                raise InputError(f"p{sizes} is undefined: its formula holds {fault}.") from None
            if isinstance(value, fmpq) and value < 0 and not self.candidate.tolerance:
                raise RefutedError(f"p{sizes} = {value} is negative, so it is no probability.")
            return value
        if sum(sizes) > MAX_PATH:
            raise LimitError(
                f"n={sum(sizes)} is past the limit of {MAX_PATH:,} items for a rule's EPPF."
            )
        self.require_exchangeable(sum(sizes))
        return self._along(in_order(sizes), proper=True)

    def probability_value(self, partition: SetPartition) -> Value:
        if isinstance(self.candidate, Eppf):
            return self.eppf_value(partition.sizes)
        verdict = self.verdict(partition.n)
        if verdict.condition == "probability":
            raise verdict.as_error()
        return self._along(partition.labels, proper=self.is_exchangeable(partition.n) is True)

    def _along(self, labels: Sequence[int], proper: bool) -> Value:
        rule: Any = self.candidate
        if not proper:
            return product(checked_steps(rule, labels))
        try:
            return product(steps(rule if isinstance(rule, FormulaRule) else rule.weights, labels))
        except (Undefined, ZeroDivisionError):  # a proper rule is defined wherever it goes
            return ZERO

    def to_python(self, value: Value) -> Any:
        if lacks_closed_form(value):
            from ..arithmetic.digits import rounded_value

            return rounded_value(value, DEFAULT_DIGITS).to_python()
        exact = to_python(value, self.candidate.symbols)
        if not self.candidate.tolerance or not isinstance(exact, Fraction):
            return exact
        if exact == 0 or abs(exact) > sys.float_info.min:
            return float(exact)  # it came from floats, and is no better than they are
        import mpmath

        return mpmath.fdiv(exact.numerator, exact.denominator, prec=53)

    # What is known of it.

    def verdict(self, n: int, budget: int = QUICK_BUDGET) -> Verdict:
        """Check n items, or as many as a budget of states allows. The result is remembered."""
        for (asked, allowed), known in self._verdicts.items():
            settled = known.n is not None and (
                known.n <= n if known.status == "refuted" else known.n >= n
            )
            if known.proof or settled or (asked, allowed) == (n, budget):
                return known
        self._verdicts[n, budget] = check(self.candidate, n, budget=budget)
        return self._verdicts[n, budget]

    def is_exchangeable(self, n: int, budget: int = QUICK_BUDGET) -> bool | None:
        """Say whether every condition holds for up to n items, or None if that is not known."""
        verdict = self.verdict(n, budget)
        if verdict.status == "refuted":
            return False
        return True if verdict.proof or (verdict.n or 0) >= n else None

    def require_not_refuted(self, n: int, budget: int = QUICK_BUDGET) -> None:
        if self.is_exchangeable(n, budget) is False:
            verdict = self.verdict(n, budget)
            raise verdict.as_error()

    def require_exchangeable(self, n: int) -> None:
        self.require_not_refuted(n, PATIENT_BUDGET)
        if not self.is_exchangeable(n, PATIENT_BUDGET):
            raise UndecidedError(
                f"{self!r} is known to be exchangeable only to "
                f"n = {self.verdict(n, PATIENT_BUDGET).n}, not to {n}; "
                "`probability` needs no such thing."
            )

    def require_probabilities(self, n: int) -> None:
        """For a rule, raise with the counterexample unless it seats each of n items."""
        if isinstance(self.candidate, Rule) and not self.is_exchangeable(n):
            if (verdict := self.verdict(n)).condition == "probability":
                raise verdict.as_error()
            require_probabilities(self.candidate, n)

    # How it is shown.

    @property
    def title(self) -> str:
        """Its name for a reader, with Greek letters."""
        return line_text(self.label)

    def __repr__(self) -> str:
        spelling = "".join(map(plain, self.label))
        return f"{spelling} where {self.where}" if self.narrowed and self.where else spelling

    def _repr_html_(self) -> str:
        noun = "Rule" if isinstance(self.written, Rule) else "EPPF"
        rows = [Row(noun, self.written.description())]
        if self.where:
            rows.append(Row("Range", [self.written.stated_range]))
        return Report(self.label, rows).html()

    def __eq__(self, other: object) -> bool:
        """Say whether the two were written alike."""
        return isinstance(other, Model) and (self.label, self.written) == (
            other.label,
            other.written,
        )

    def __hash__(self) -> int:
        return hash(self.label)

    def __getstate__(self) -> dict[str, Any]:
        return vars(Model(self.written, self.label, narrowed=self.narrowed))


def as_sizes(sizes: Iterable[int]) -> Composition:
    if isinstance(sizes, SetPartition):
        return sizes.sizes
    if isinstance(sizes, set) or not is_sequence(sizes):
        raise InputError(f"sizes={sizes!r} must be a sequence of block sizes, such as (2, 1).")
    return tuple(whole_number("A block's size", size) for size in sizes)
