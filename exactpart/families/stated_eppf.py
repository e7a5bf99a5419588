"""An EPPF as a paper states it: for one set partition or for a whole shape, and up to a constant.

A shape is a list of block sizes in decreasing order, of which m_i are equal to i. It is the shape
of n!/(∏ n_j! ∏ m_i!) set partitions. Ewens' sampling formula is always printed as the probability
of them all, so the EPPF is that formula over their number.

Dividing each n by its own total is the work of `normalised.py`.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.python_functions import FunctionEppf
from ..combinatorics import Composition, class_size, shape_of
from ..errors import InputError
from ..formulas.evaluation import Result
from ..formulas.expression import call
from ..formulas.reading import read_formula
from ..models.constructors import FormulaOrFunction, Names, of_one_partition
from ..models.model import Model, definition_of
from ..typing import RangeLike
from .composite import Part
from .family import read_switch
from .normalised import Normalised

_SHARE_OF_ONE = "prod(n_j!) prod(count(i)!, i=1..n)/n!"


def eppf(
    p: FormulaOrFunction,
    *,
    of: Literal["partition", "shape"] = "partition",
    normalise: bool | str = False,
    where: RangeLike | None = None,
    unknown: Names = None,
) -> Model:
    """The probability of one set partition: a formula, or a function of the tuple of sizes.

    With of="shape", p is the probability of all the set partitions with those sizes together, and
    a function is given the sizes in decreasing order. With `normalise`, each n is divided by its
    own total. The laws then need not be consistent.

    >>> eppf("ff(3, k)/3^n").predictive((2, 1))
    (Fraction(1, 3), Fraction(1, 3), Fraction(1, 3))
    >>> eppf(1, of="shape", normalise=True).eppf((2, 1))  # one of 3 shapes, and one of its 3
    Fraction(1, 9)
    """
    candidate, label, _ = definition_of(of_one_partition(p, where, unknown))
    words = [*label[:-1]]
    if of == "shape":
        candidate = _shared_out(candidate)
        words.append(", of=shape")
    elif of != "partition":
        raise InputError(f'of={of!r} must be "partition" or "shape".')
    if read_switch("normalise", normalise):
        part = Part(candidate, tuple(candidate.description()))
        candidate = Normalised((part,), where=candidate.where, symbols=candidate.symbols)
        words.append(", normalise=true")
    return Model(candidate, [*words, ")"], narrowed=True)


def _shared_out(of_shape: Candidate) -> Candidate:
    """Share each shape's probability equally among its set partitions."""
    if isinstance(of_shape, FunctionEppf):
        return _SharedFunction(of_shape.function, of_shape.name, where=of_shape.where)
    if not isinstance(of_shape, FormulaEppf) or not of_shape.symmetric:
        raise InputError(
            "of=shape needs a formula that ignores the order of the blocks, but this one ties n_j "
            "to j. Write it with count(i), the number of blocks of size i."
        )
    return replace(of_shape, formula=call("*", of_shape.formula, read_formula(_SHARE_OF_ONE)))


class _SharedFunction(FunctionEppf):
    """A Python function that returns the probability of a whole shape."""

    symmetric = True
    shared = ", over the number of set partitions of that shape"

    def value(self, sizes: Composition) -> Result:
        p, defined_if = super().value(shape_of(sizes))
        return p / class_size(sizes), defined_if
