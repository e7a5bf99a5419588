"""The law that code is held against, as fractions: a prior, or the posterior under it.

For a prior p on the set partitions of n items and a likelihood L, the target is

    π(x) = p(x) L(x) / Σ_y p(y) L(y).

Every number becomes a Fraction: a float exactly, and an irrational number to 20 digits. A
`FractionReader` remembers the greatest relative error of what it has read, so that a comparison is
exact unless something was rounded.
"""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from ..arithmetic.digits import rounded_value
from ..arithmetic.values import Symbolic, Value, as_fraction, parameters_of
from ..combinatorics import SetPartition
from ..errors import FunctionError, InputError, LimitError, described, whole_number
from ..families.spelling import as_model
from ..formulas.computed import BadNumber, ComputedNumbers
from ..laws.law import Law, exact_values
from ..models.model import Model, ModelLike
from ..questions.exchangeable_laws import as_partition_law
from ..questions.laws import partition_law, shape_law
from .marginals import Marginal

__tracebackhide__ = True

MOST_ITEMS = 10  # they have 115,975 set partitions
DIGITS = 20  # of an irrational number
#: The probability of each outcome: a set partition, a shape, a number of blocks or a state.
Probabilities = Mapping[Any, Fraction]
Prior = ModelLike | Law  # the Law is one of set partitions
Likelihood = Callable[[SetPartition], object]


def numeric_model(model: ModelLike) -> Model:
    """Take a model, or its spelling, if every parameter has a value."""
    model = as_model(model)
    if names := model.parameters:
        values = ", ".join(f"{name}=..." for name in names)
        raise InputError(
            f"model={model!r} is symbolic, and code is compared with numbers: give "
            f"{' and '.join(names)} a value, as in model.subs({values})."
        )
    return model


class FractionReader(ComputedNumbers):
    """Gives numbers as fractions. `tolerance` is the greatest relative error that any may have.

    >>> numbers = FractionReader()
    >>> numbers.of_result(3), numbers.tolerance, numbers.of_result(0.5), numbers.tolerance
    (Fraction(3, 1), None, Fraction(1, 2), 1e-09)
    """

    def allow(self, tolerance: float | None) -> None:
        """Note that something has this relative error."""
        self.include(ComputedNumbers(tolerance))

    def of_result(self, x: Any) -> Fraction:
        """Read what a user's function returned. Raise BadNumber unless it is finite and real."""
        if getattr(x, "is_number", False) and not x.is_Rational:  # SymPy's, of whatever functions
            x = Decimal(str(x.evalf(DIGITS))) if x.is_real else None
        return self.of_value(self.read(x)[0])

    def of_value(self, x: Value) -> Fraction:
        """Read one of the package's own values."""
        if not isinstance(x, Symbolic):
            return as_fraction(x)
        if names := sorted(parameters_of(x)):
            raise InputError(f"Code is compared with numbers: give {' and '.join(names)} a value.")
        self.allow(10.0 ** (2 - DIGITS))
        return Fraction(rounded_value(x, DIGITS).decimal)

    def of_law(self, law: Law) -> Probabilities:
        """Read the probabilities of one of the package's own laws."""
        self.allow(law.tolerance)
        if not law.digits:
            return {outcome: self.of_value(p) for outcome, p in exact_values(law).items()}
        self.allow(10.0 ** (2 - law.digits))
        exact = FractionReader()  # an mpf is no float of the user's
        return {outcome: exact.of_result(p) for outcome, p in law.items()}


@dataclass(frozen=True)
class Target:
    """A law of set partitions, times a likelihood if there is one, and normalised.

    `model` gives that law for any number of items, or is a `Law` and has its own number.
    """

    model: Model | Law
    likelihood: Likelihood | None = None
    is_log: bool = False

    @classmethod
    def of(
        cls,
        model: Prior,
        likelihood: Likelihood | None = None,
        log_likelihood: Likelihood | None = None,
    ) -> Target:
        """Check a user's arguments."""
        if likelihood is not None and log_likelihood is not None:
            raise InputError("Give likelihood= or log_likelihood=, and not both.")
        function = log_likelihood if likelihood is None else likelihood
        prior = as_partition_law(model) if isinstance(model, Mapping) else numeric_model(model)
        target = cls(prior, function, log_likelihood is not None or isinstance(function, Marginal))
        if function is not None and not callable(function):
            shown = reprlib.repr(function)
            raise InputError(f"{target._name}={shown} must be a function of a set partition.")
        return target

    def __str__(self) -> str:
        prior = "the target" if isinstance(self.model, Law) else repr(self.model)
        return f"the posterior under {prior}" if self.likelihood else prior

    @property
    def n(self) -> int | None:
        """The number of items, if a `Law` or the observations of a marginal fix it."""
        if isinstance(self.model, Law):
            return next(iter(self.model.keys())).n
        return self.likelihood.n if isinstance(self.likelihood, Marginal) else None

    def items(self, n: int | None, default: int) -> int:
        """Read a user's n."""
        return (self.n or default) if n is None else whole_number("n", n)

    def require_items(self, n: int) -> None:
        """Refuse a `Law`, or observations, of another number of items."""
        if isinstance(self.model, Law) and n != self.n:
            raise InputError(f"There are {n} items, and the Law is of {self.n}.")
        if isinstance(self.likelihood, Marginal) and n != self.likelihood.n:
            raise InputError(f"There are {n} items, and {self.likelihood.n} observations.")

    @property
    def _name(self) -> str:
        return "log_likelihood" if self.is_log else "likelihood"

    def law(self, n: int, numbers: FractionReader) -> Probabilities:
        """Give the law on its support. `numbers` learns whether anything was rounded."""
        if n > MOST_ITEMS:
            raise LimitError(
                f"n={n} is past the limit of {MOST_ITEMS} items, since every set partition is "
                "compared. Most faults show by n = 5."
            )
        if isinstance(self.model, Law) or n > (self.n or n):  # the first observations will do
            self.require_items(n)
        law = self.model if isinstance(self.model, Law) else partition_law(self.model, n)
        prior = numbers.of_law(law)
        if self.likelihood is None:
            return prior
        values = {x: self._value(self.likelihood, x, numbers) for x in prior}
        possible = {x: value for x, value in values.items() if value is not None}
        if not possible:
            raise InputError(
                "The likelihood is 0 wherever the prior is not. If it underflows, give its "
                "logarithm as log_likelihood=."
            )
        if self.is_log:
            top = max(possible.values())
            numbers.note_rounding()
            # A float underflows soon after exp(-700), and what is possible must stay so.
            possible = {
                x: Fraction(math.exp(max(v - top, Fraction(-700)))) for x, v in possible.items()
            }
        total = sum(prior[x] * value for x, value in possible.items())
        return {x: prior[x] * value / total for x, value in possible.items()}

    def shapes(self, n: int, numbers: FractionReader) -> Probabilities:
        """Give the prior's law of the block sizes."""
        if isinstance(self.model, Law):
            return numbers.of_law(self.model.map(lambda x: x.shape))
        return numbers.of_law(shape_law(self.model, n))

    def _value(
        self, function: Likelihood, x: SetPartition, numbers: FractionReader
    ) -> Fraction | None:
        """Give the likelihood or its logarithm, or None if the likelihood is 0."""
        try:
            result: Any = function(x)
        except Exception as error:
            raise FunctionError(
                f"{self._name}({x}) raised {described(error)}. It is given a SetPartition, "
                "whose `blocks` count the items from 1 and whose `labels` count from 0."
            ) from error
        if np.size(result) == 1 and result == (-math.inf if self.is_log else 0):
            return None
        with suppress(BadNumber):
            if (value := numbers.of_result(result)) > 0 or self.is_log:
                return value
        rule = "or -inf" if self.is_log else "at least 0, and not a logarithm (see log_likelihood=)"
        raise InputError(
            f"{self._name}({x}) is {reprlib.repr(result)}: it must be a finite number, {rule}."
        )
