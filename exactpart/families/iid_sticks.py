"""Draws from the frequencies W_1, (1 - W_1) W_2, ..., for independent sticks with the law of W.

Of s items, the first stick that is hit at all takes a given i of them with probability

    q(s, i) = E[W^i (1 - W)^(s - i)]/(1 - E[(1 - W)^s]),

and the later sticks partition the rest in the same way. So p(c) sums ∏ q over the orders of the
blocks. Beta(1, α) sticks give the restaurant, and a constant W gives geometric frequencies.

Gnedin and Pitman (2005), "Regenerative composition structures", arXiv:math/0307307.

A `Lift` says whether a sum is taken exactly or in balls.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from math import comb, prod
from typing import TYPE_CHECKING

from ..arithmetic.enclosures import enclose
from ..arithmetic.factorials import rising
from ..arithmetic.lifts import Lift, Mass, cached_by_precision, exactly, summed
from ..arithmetic.regions import Region
from ..arithmetic.substitution import Point, at
from ..arithmetic.values import ONE, ZERO, Undefined, Value, total
from ..candidates.candidate import Candidate
from ..certificates.certificate import Theorem
from ..certificates.citations import KINGMAN
from ..combinatorics import Shape, multiplicities
from ..combinatorics.sizes import selections
from ..display.report import Row
from ..display.sentences import prose
from ..errors import InputError
from ..formulas.evaluation import condition_of, value_of
from ..formulas.expression import Name, all_of, call
from ..formulas.reading import read_range
from ..formulas.writing import formula_of_condition
from ..laws import sampling
from ..laws.marks import Marks, Polynomial
from ..models.labels import Label, Words, call_label, spelling, text_of
from ..models.model import Model
from ..models.priors import Prior, read_random
from ..typing import FormulaLike, RangeLike
from .construction import Construction, allow_steps
from .family import Family, WithEntries, model_of, with_values

if TYPE_CHECKING:
    from ..laws.sampling import Sampler

FAMILY = Family(
    "iid_sticks",
    "w",
    "draws from the frequencies W1, (1 - W1)*W2, ..., for independent sticks with the law w",
    "Beta(a=, b=), Uniform(low=, high=) or a constant, within 0 < w <= 1",
)


@dataclass(frozen=True)
class IidSticks(Construction, WithEntries):
    """It has no parts. Its entries are the arguments of the sticks' law, or the constant W."""

    kind: str  # "Beta", "Uniform" or "constant"

    theorem = Theorem(
        "Theorem 7",
        "Let the sticks $W_i$ be independent, with one law on $(0, 1]$. Each item takes colour "
        "$i$ with probability $W_i$ times what the earlier sticks leave. The partition by colour "
        "is exchangeable and consistent.",
        "The frequencies sum to 1, and given them it is a paintbox. Symmetry and the addition "
        "rule are linear in $p$, so they hold for its mean over the sticks.",
        KINGMAN.source,
    )

    @property
    def values(self) -> list[Value]:
        """The entries' values. A limit may be asked for at an open end of their range."""
        values = list(map(value_of, self.entries))
        if values == [0] or (self._prior and condition_of(self._prior.where) is False):
            raise Undefined("a stick outside its range")
        return values

    @property
    def _prior(self) -> Prior | None:
        return None if self.kind == "constant" else Prior(self.kind, self.entries)

    @property
    def stick(self) -> Label:
        """The law of W, as it is typed."""
        return self._prior.label if self._prior else self.entries

    def premises(self) -> list[Row]:
        return [Row("Sticks", [*self.stick, *prose(", which lies in $(0, 1]$")])]

    identity = Theorem(
        "the restaurant's stick-breaking",
        "Draws from the frequencies that independent Beta$(1, α)$ sticks break off have the "
        "partition of the Chinese restaurant with the parameter $α$.",
        source="Sethuraman (1994), A constructive definition of Dirichlet priors, Statistica "
        "Sinica 4",
    )

    def equivalent(self) -> Candidate | None:
        """Beta(1, α) sticks give the restaurant."""
        is_restaurant = self.kind == "Beta" and self.values[0] == 1
        return self.pitman_yor(ZERO, self.values[1]) if is_restaurant else None

    @cached_by_precision
    def _q(self, lift: Lift) -> Callable[[int, int], Mass]:
        return _chances(self.kind, self.values, lift)

    def probability(self, shape: Shape, lift: Lift) -> Mass:
        """Give p(c) = Σ_j q(n, n_j) p(c without block j).

        `selections` lists the sub-multisets of the blocks, so p is filled in from the least of
        them.
        """
        q, p = self._q(lift), self.masses(lift).table(sum(shape))
        p[()] = lift(ONE)
        counts = multiplicities(shape)
        steps = prod(m + 1 for m in counts.values()) * (len(counts) + len(shape) // 20)
        growth = sum(shape) ** 2 // 2 if self.parameters else 1  # the degree of a denominator
        allow_steps(
            steps * growth, shape, "the sticks in symbols" if self.parameters else "the sticks"
        )
        for blocks, _, _ in selections(shape):  # each comes after all that it holds
            if blocks not in p:
                terms = []
                for size, m in multiplicities(
                    blocks
                ).items():  # the size of the first stick's block
                    j = blocks.index(size)
                    terms.append(q(sum(blocks), size) * m * p[blocks[:j] + blocks[j + 1 :]])
                p[blocks] = total(terms)
        return p[shape]

    def mean_of(self, marks: Marks, n: int) -> Polynomial:
        """Give E ∏ f(n_j) for the marks f, by the size i of the first stick's block."""
        q, rests = self._q(marks.lift), [marks.mean(self, s) for s in range(n)]
        terms = (rests[n - i] * (q(n, i) * comb(n, i)) for i in range(1, n + 1))
        if marks.count_blocks:  # every mark is y
            return marks.f(1) * total(terms)
        return total(x * marks.f(i) for i, x in enumerate(terms, 1))

    def sampler_at(self, point: Point, n: int, limit: bool) -> Sampler:
        values = [at(x, point) for x in self.values]
        return sampling.iid_sticks(partial(_chances, self.kind, values, enclose), n)

    def description(self) -> Words:
        return ["draws from stick-breaking frequencies, each stick ", *self.stick]


def _chances(kind: str, values: list[Value], lift: Lift) -> Callable[[int, int], Mass]:
    """Give q(s, i), for sticks of this kind with these arguments."""
    remembered = lru_cache(1 << 12)

    @remembered
    def run(which: int, m: int) -> Mass:
        """Give (a)_m, (b)_m or (a + b)_m, for `which` = 0, 1 or 2."""
        x = (*values, total(values))[which]
        return rising(x, ONE * m) if lift is exactly else enclose(x).rising(m)

    @remembered
    def uniform_power(m: int) -> Value:
        """Give E[W^m] for a uniform stick."""
        low, high = values
        return (high ** (m + 1) - low ** (m + 1)) / ((high - low) * (m + 1))

    def moment(i: int, r: int) -> Mass:
        """Give E[W^i (1 - W)^r]."""
        if kind == "Beta":
            return run(0, i) * run(1, r) / run(2, i + r)
        if kind == "Uniform":
            return lift(summed(uniform_power(i + j) * comb(r, j) * (-1) ** j for j in range(r + 1)))
        return lift(values[0]) ** i * lift(1 - values[0]) ** r

    is_hit = remembered(lambda s: 1 - moment(0, s))
    return lambda s, i: moment(i, s - i) / is_hit(s)


def iid_sticks(w: FormulaLike | None = None, *, where: RangeLike | None = None) -> Model:
    """Draw from the frequencies W_1, (1 - W_1) W_2, ..., for independent sticks with one law.

    w is "Beta(a=, b=)", "Uniform(low=, high=)", or a constant for geometric frequencies.

    >>> iid_sticks("1/2").eppf((2,))  # 1/4 + 1/16 + ...
    Fraction(1, 3)
    """
    if not (random := read_random(w, "w")):
        template = IidSticks((), "constant", entries=(Name("w"),), where=read_range("0 < w <= 1"))
        sticks, arguments = with_values(template, {"w": w}, "the stick", "0 < w <= 1")
        return model_of(sticks, spelling("iid_sticks", arguments), where, w)
    prior = random.prior
    inside = condition_of(prior.where)
    if prior.kind == "Uniform":
        low, high = prior.arguments
        inside = condition_of(all_of(prior.where, call("<=", 0, low), call("<=", high, 1)))
    if not random.is_bare or prior.kind not in ("Beta", "Uniform") or Region().excludes(inside):
        raise InputError(f"w={text_of(random.label)} is outside the sticks' range: {FAMILY.range}.")
    sticks = IidSticks(
        (), prior.kind, entries=prior.arguments, where=all_of(formula_of_condition(inside))
    )
    return model_of(sticks, call_label("iid_sticks", prior.label), where)
