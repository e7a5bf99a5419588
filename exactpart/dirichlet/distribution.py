"""The Dirichlet distribution of a probability vector X, with parameters a and their sum A.

All its moments come from one formula, E[∏ X_i^r_i] = ∏ (a_i)_r_i / (A)_(Σ r_i), where (x)_r is the
rising factorial Γ(x + r)/Γ(x). The mean, the covariance and the Dirichlet-multinomial law are cases
of it.

A `Value` is an exact number, which may hold parameters. A `Product` is one whose powers and
factorials are not multiplied out, so that counts may be huge; `NOTHING` is the product 0. `Numbers`
reads the user's arguments as values and hands the answers back.
"""

from __future__ import annotations

import reprlib
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any, TypeAlias

from ..arithmetic.conditions import integer, nonnegative, positive, zero
from ..arithmetic.products import NOTHING, Product, call_product
from ..arithmetic.values import ZERO, Undefined, Value, total
from ..errors import InputError
from ..formulas.libraries import is_instance
from ..models.probabilities import listed
from ..typing import Answer, FormulaLike
from .numbers import Numbers, VectorLike

#: The names of the categories, if a pandas Series gave any.
Labels: TypeAlias = list[Hashable] | None


class Dirichlet:
    """The law with density Γ(A) ∏ x_i^(a_i - 1)/Γ(a_i) on probability vectors x, where A = Σ a_i.

    a   the parameters a_i, as a tuple

    >>> Dirichlet([1, 2, 3]).posterior([2, 0, 1])
    Dirichlet([3, 2, 4])
    """

    def __init__(self, a: VectorLike | FormulaLike, *more: FormulaLike) -> None:
        self._numbers = Numbers()
        self._a = self._numbers.read_all([a, *more] if more else a, "a")
        self._labels = _labels(a)
        if self._numbers.rule_out(*map(positive, self._a)):
            raise InputError(
                f"a={self._numbers.spelled(self._a)} is outside Dirichlet's range: each a_i > 0."
            )

    @classmethod
    def _of(cls, a: list[Value], numbers: Numbers, labels: Labels = None) -> Dirichlet:
        """Here an a_i may be 0, as for a cell of mass 0, and X_i is then always 0."""
        result = object.__new__(cls)
        result._a = a
        result._numbers = numbers
        result._labels = labels
        return result

    @property
    def a(self) -> tuple[Answer, ...]:
        return self._numbers.all_to_python(self._a)

    def density(self, x: VectorLike | FormulaLike) -> Answer:
        """Give the density of all but the last coordinate, which x may leave out.

        >>> Dirichlet([2, 1]).density(["1/4", "3/4"])
        Fraction(1, 2)
        """
        if ZERO in self._a:
            raise InputError(f"{self!r} has no density: one of its coordinates is always 0.")
        numbers = self._numbers.copy()
        point = _probabilities(numbers, x, "x", len(self._a), self._labels)
        try:
            powers = [call_product("^", x_i, a - 1) for x_i, a in zip(point, self._a)]
        except Undefined:
            raise InputError(
                f"The density is unbounded at x={numbers.spelled(point)}, where x_i = 0 and "
                "a_i < 1."
            ) from None
        below = (call_product("1/Gamma", a) for a in self._a)
        whole = call_product("Gamma", total(self._a))
        return numbers.product(Product.of_all([whole, *below, *powers]))

    def mean(self) -> tuple[Answer, ...]:
        """Give each E[X_i] = a_i/A."""
        whole = total(self._a)
        return self._numbers.all_to_python(a / whole for a in self._a)

    def variance(self) -> tuple[Answer, ...]:
        """Give each a_i (A - a_i)/(A² (A + 1))."""
        whole = total(self._a)
        scale = whole**2 * (whole + 1)
        return self._numbers.all_to_python(a * (whole - a) / scale for a in self._a)

    def covariance(self) -> tuple[tuple[Answer, ...], ...]:
        """Give the rows of the matrix a_i (A δ_ij - a_j)/(A² (A + 1))."""
        whole = total(self._a)
        scale = whole**2 * (whole + 1)
        return tuple(
            self._numbers.all_to_python(
                a * (whole - b if i == j else -b) / scale for j, b in enumerate(self._a)
            )
            for i, a in enumerate(self._a)
        )

    def moment(self, powers: VectorLike) -> Answer:
        """Give E[∏ X_i^r_i] = ∏ (a_i)_r_i / (A)_(Σ r_i).

        For whole powers it is also the probability of one sequence of draws with these counts.

        >>> Dirichlet([1, 1]).moment([1, 1])
        Fraction(1, 6)
        """
        numbers = self._numbers.copy()
        exponents = self._one_each(numbers, powers, "powers")
        if numbers.rule_out(*(positive(a + r) for a, r in zip(self._a, exponents) if r != 0)):
            raise InputError(
                f"powers={numbers.spelled(exponents)} gives an infinite moment: each power must "
                "be above -a_i."
            )
        return numbers.product(self._moment(exponents))

    def _moment(self, powers: Sequence[Value]) -> Product:
        if any(a == 0 and r != 0 for a, r in zip(self._a, powers)):
            return NOTHING
        above = Product.of_all(map(partial(call_product, "rf"), self._a, powers))
        return above / call_product("rf", total(self._a), total(powers))

    @staticmethod
    def multinomial(counts: VectorLike, p: VectorLike | FormulaLike) -> Answer:
        """Give the probability of these counts when X is p: n! ∏ p_i^x_i / x_i!.

        >>> Dirichlet.multinomial([2, 1], ["1/2", "1/2"])
        Fraction(3, 8)
        """
        numbers = Numbers()
        drawn = _as_counts(numbers, numbers.read_all(counts, "counts"))
        chances = _probabilities(numbers, p, "p", len(drawn), _labels(counts))
        powers = map(partial(call_product, "^"), chances, drawn)
        return numbers.product(_orders(drawn) * Product.of_all(powers))

    def dirichlet_multinomial(self, counts: VectorLike) -> Answer:
        """Give the probability of these counts when X is not known: the multinomial's mean.

        >>> Dirichlet([1, 1]).dirichlet_multinomial([2, 1])
        Fraction(1, 4)
        """
        numbers = self._numbers.copy()
        drawn = _as_counts(numbers, self._one_each(numbers, counts, "counts"))
        return numbers.product(_orders(drawn) * self._moment(drawn))

    def posterior(self, counts: VectorLike) -> Dirichlet:
        """Give the law of X after draws with these counts: Dirichlet(a + counts)."""
        numbers = self._numbers.copy()
        drawn = _as_counts(numbers, self._one_each(numbers, counts, "counts"))
        if numbers.rule_out(*(zero(x) for a, x in zip(self._a, drawn) if a == 0)):
            raise InputError(
                f"counts={numbers.spelled(drawn)} has probability 0 under {self!r}, so there is "
                "no posterior."
            )
        labels = self._labels or _labels(counts)
        return Dirichlet._of([a + x for a, x in zip(self._a, drawn)], numbers, labels)

    def _one_each(self, numbers: Numbers, given: VectorLike, name: str) -> list[Value]:
        """Read one number for each category."""
        values = numbers.read_all(_aligned(given, name, self._labels), name)
        if len(values) != len(self._a):
            raise InputError(
                f"{name}={numbers.spelled(values)} must have {len(self._a)} entries, one for each "
                "category."
            )
        return values

    def __repr__(self) -> str:
        return f"Dirichlet({self._numbers.spelled(self._a)})"

    def _repr_latex_(self) -> str:
        arguments = ", ".join(map(self._numbers.latex, self._a))
        return rf"$\operatorname{{Dirichlet}}\left({arguments}\right)$"

    def __eq__(self, other: object) -> bool:
        """Say whether the parameters are equal in their exact normal form."""
        if not isinstance(other, Dirichlet) or len(self._a) != len(other._a):
            return False
        return all(a - b == 0 for a, b in zip(self._a, other._a))

    def __hash__(self) -> int:
        return hash(repr(self))


def _orders(counts: Sequence[Value]) -> Product:
    """Count the sequences with these counts x_i: (Σ x_i)!/∏ x_i!."""
    below = (call_product("1/factorial", x) for x in counts)
    return call_product("factorial", total(counts)) * Product.of_all(below)


def _labels(given: object) -> Labels:
    """Give the index of a pandas Series."""
    return list(given.keys()) if is_instance(given, "pandas", "Series") else None


def _aligned(given: Any, name: str, labels: Labels) -> object:
    """Put a Series in the order of the categories' labels. An index 0, 1, ... names none.

    Anything else is in order already. A Series whose order is in doubt is refused.
    """
    own = _labels(given)
    if own is None or own == labels:
        return given
    places = list(range(len(own)))
    if labels and len(own) == len(labels) == len({*own}) and {*own} == {*labels}:
        return given.iloc[list(map(own.index, labels))]
    # If the categories have no names, an index such as 2, 0, 1 may or may not be meant as an order.
    if own == places or (labels in (None, places) and {*own} != {*places}):
        return given
    raise InputError(
        f"{name} has the labels {reprlib.repr(own)}, but the categories are "
        f"{reprlib.repr(labels or places)}: reindex it, or give a list in their order."
    )


def _as_counts(numbers: Numbers, counts: list[Value]) -> list[Value]:
    if numbers.rule_out(*map(nonnegative, counts), *map(integer, counts)):
        raise InputError(f"counts={numbers.spelled(counts)} must be whole numbers, at least 0.")
    return counts


def _probabilities(
    numbers: Numbers, given: object, name: str, length: int, labels: Labels
) -> list[Value]:
    """Read a probability vector of this length. Its last entry may be left out."""
    given = _aligned(given, name, labels)
    is_first_of_two = length == 2 and listed(given) is None
    values = numbers.read_all([given] if is_first_of_two else given, name)
    if len(values) == length - 1:
        whole = [*values, 1 - total(values)]
    else:
        whole = numbers.rescaled(values, listed(given) or ())
    if len(whole) != length or numbers.rule_out(*map(nonnegative, whole), zero(total(whole) - 1)):
        raise InputError(
            f"{name}={numbers.spelled(values)} must be {length} probabilities that sum to 1; "
            "the last may be left out."
        )
    return whole
