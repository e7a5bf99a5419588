"""Independent Beta sticks, taken as the blocks' frequencies in order of appearance.

With β_j ~ Beta(a_j, b_j), and r_j items in the blocks after the j-th,

    p(c) = ∏_j E[β_j^(n_j - 1) (1 - β_j)^r_j]
         = ∏_j (a_j)_(n_j - 1) (b_j)_r_j / (a_j + b_j)_(n_j - 1 + r_j).

If b_j = 0, stick j takes all that is left, and no later stick is consulted. If a_j = 1 - σ and b_j
= θ + jσ, then a_j + b_j = b_(j-1) + 1, and the product telescopes to Pitman-Yor's EPPF.

Here (x)_m is the rising factorial, and a `Condition` is a statement about the parameters, or True
or False.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from flint import fmpq

from ..arithmetic.conditions import Condition, both, either, implies, integer, nonnegative, positive
from ..arithmetic.factorials import rising
from ..arithmetic.regions import Region
from ..arithmetic.values import ZERO, Undefined, Value, parameters_of, product
from ..caching import cached
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.generic import J
from ..certificates.certificate import Theorem
from ..combinatorics import Composition
from ..display.sentences import sentence
from ..errors import InputError, RefutedError
from ..formulas.evaluation import NO_BLOCKS, Formula, Result
from ..formulas.expression import Expression, Name, all_of, free_names
from ..formulas.printing import plain
from ..formulas.writing import formula_of, formula_of_condition
from ..laws import sampling
from ..models.constructors import Names
from ..models.labels import Words, spelling
from ..models.model import Model
from ..typing import FormulaLike, RangeLike
from .family import Family, formula_in, model_of, pitman_yor_rule

if TYPE_CHECKING:
    from ..laws.sampling import Sampler

FAMILY = Family(
    "size_biased_sticks",
    "a=, b=",
    "Beta(a, b) sticks are the frequencies in order of appearance; a and b are formulas in j",
    "a > 0 and b >= 0 at each stick j that is reached",
)


@dataclass(frozen=True)
class Sticks(Eppf):
    a: Expression
    b: Expression

    @property
    def formulas(self) -> dict[str, Expression]:
        return {"a": self.a, "b": self.b}

    def stick(self, j: int) -> tuple[Value, Value, Condition]:
        """Give a_j, b_j and the condition for Beta(a_j, b_j) to exist, or raise `Undefined`."""
        (a, has_a), (b, has_b) = (Formula(x).at(NO_BLOCKS, None, j) for x in (self.a, self.b))
        defined_if = both(has_a, has_b, positive(a), nonnegative(b))
        if defined_if is False:
            raise Undefined(f"Beta({plain(formula_of(a))}, {plain(formula_of(b))}) as stick {j}")
        return a, b, defined_if

    @cached
    def _moment(self, j: int, joining: int, later: int) -> tuple[Value, Condition, Condition]:
        """Give E[β_j^joining (1 - β_j)^later], when it exists, and when β_j leaves something."""
        a, b, defined_if = self.stick(j)
        above = rising(a, fmpq(joining)) * rising(b, fmpq(later))
        return above / rising(a + b, fmpq(joining + later)), defined_if, positive(b)

    def value(self, sizes: Composition) -> Result:
        """Give the product, which is defined if each stick that can be reached exists.

        A last block that is a singleton asks nothing of its stick.
        """
        later, factors, defined_if = sum(sizes), [], []
        reached: Condition = True
        for j, size in enumerate(sizes, 1):
            later -= size
            if size == 1 and not later:
                break
            try:
                factor, exists, leaves_some = self._moment(j, size - 1, later)
            except Undefined:
                if reached is True:
                    raise
                factor, exists, leaves_some = ZERO, False, False
            factors.append(factor)
            defined_if.append(implies(reached, exists))
            reached = both(reached, leaves_some)
            if reached is False:
                break
        return product(factors), both(*defined_if)

    def has_sign(self, p: Value) -> Condition:
        """Wherever the sticks exist, p is the mean of something >= 0."""
        return True

    @cached_property
    def pitman_yor(self) -> tuple[Value, Value] | None:
        """σ and θ, if the product telescopes."""
        if self.unknowns:  # g(j) would be taken for a constant
            return None
        with suppress(Undefined):
            if self.stick(1)[1] == 0:  # one block, whatever the other sticks are
                return ZERO, ZERO
            (a, has_a), (b, has_b) = (Formula(x).at(NO_BLOCKS, None, J) for x in (self.a, self.b))
            sigma, theta = 1 - a, b - J * (1 - a)
            if "j" not in parameters_of(sigma, theta, has_a, has_b):
                return sigma, theta
        return None

    def condition(self) -> Condition:
        """Give the range: the condition for every stick that is reached to exist.

        It is known for Pitman-Yor's sticks, and for sticks that are all alike. For others it is
        True, and each value checks its own sticks.
        """
        *_, first = self.stick(1)
        if self.pitman_yor:
            sigma, theta = self.pitman_yor  # falling b_j must land on 0
            lands = sigma != 0 and both(positive(-sigma), integer(-theta / sigma))
            return both(first, either(nonnegative(sigma), lands))
        return "j" in free_names(self.a) | free_names(self.b) or first

    identity = Theorem(
        "Pitman-Yor's stick-breaking",
        "If the blocks' frequencies, in order of appearance, are broken off by independent "
        "Beta$(1 − σ, θ + jσ)$ sticks, then block $j$ weighs $n_j − σ$ and a new block $θ + kσ$.",
        source="Pitman (1995), Exchangeable and partially exchangeable random partitions, "
        "Probability Theory and Related Fields 102",
    )

    def equivalent(self) -> Candidate | None:
        return pitman_yor_rule(*self.pitman_yor, self) if self.pitman_yor else None

    def sampler(self, n: int, limit: bool) -> Sampler:
        @cache
        def stick(j: int) -> tuple[Value, Value]:
            try:
                return self.stick(j)[:2]
            except Undefined as fault:
                message = f"The sticks are no law on {n} items: they hold {fault.step}."
                raise RefutedError(message) from None

        return sampling.size_biased_sticks(stick, n)

    def description(self) -> Words:
        return [sentence("stick $j$ ~ Beta("), self.a, ", ", self.b, "), in order of appearance"]

    def remarks_on(self, condition: str) -> tuple[str, ...]:
        if condition != "symmetry":
            return ()
        return (
            "So these sticks cannot be the frequencies in order of appearance. Sampling from them "
            "is still exchangeable (Theorem 7), but its blocks appear in another order.",
        )


def size_biased_sticks(
    *unnamed: object,
    a: FormulaLike | None = None,
    b: FormulaLike | None = None,
    where: RangeLike | None = None,
    unknown: Names = None,
) -> Model:
    """Let the j-th block to appear take a Beta(a, b) share of what the earlier blocks leave.

    a and b are formulas in j. (1, α) is the restaurant, and (1 - σ, θ + jσ) is Pitman-Yor.
    `unknown` names functions in them that `solve` is to find.

    >>> size_biased_sticks(a=1, b=1).eppf((2, 1))  # E[β(1 - β)]
    Fraction(1, 6)
    """
    FAMILY.require_keywords(unnamed)
    given = {
        name: Name(name) if x is None else formula_in(x, name, "j", where=where, unknown=unknown)
        for name, x in (("a", a), ("b", b))
    }
    sticks = Sticks(given["a"], given["b"])
    try:
        condition = sticks.condition()
    except Undefined:
        condition = False
    if Region().excludes(condition):
        raise InputError(
            f"a={plain(sticks.a)}, b={plain(sticks.b)} is outside the sticks' range: "
            f"{FAMILY.range}."
        )
    if not unknown:  # or else the range is for `solve` to find
        sticks = replace(sticks, where=all_of(formula_of_condition(condition)))
    return model_of(sticks, spelling("size_biased_sticks", given), where, a, b, unknown=unknown)
