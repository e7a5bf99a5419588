"""Kingman's paintbox: an item falls on atom i with probability w_i, or else in the dust, alone.

p(c) is the sum of ∏_j w_i(j)^n_j over the ways to give each block its own atom, where any number of
singletons may take the dust instead. That sum is never listed. With the power sums s_a = Σ w_i^a
for a > 1, and s_1 = 1 because it includes the dust,

    p(c, a) = s_a p(c) - Σ_j p(c with a more items in block j),

since a further items of one colour either have a colour of their own or share that of a block. The
recurrence is cheap when all shapes are wanted. For one large shape, the atoms are dealt out in
turn.

With dust d, the number of blocks has the generating function below, whose terms are all positive:

    Σ_k P(K_n = k) y^k = n! [x^n] e^(d x y) ∏_i (1 + y (e^(w_i x) - 1)).

A `Value` is an exact number or a rational function of the parameters, and a `Lift` says whether a
sum is taken exactly or in balls.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, partial
from itertools import accumulate, combinations_with_replacement, count
from math import factorial, lcm, perm, prod
from typing import TYPE_CHECKING, Any

from flint import fmpq

from ..arithmetic.conditions import Condition, both, nonnegative
from ..arithmetic.lifts import Lift, Mass, exactly, summed
from ..arithmetic.sizes import allow_power
from ..arithmetic.values import ONE, ZERO, Symbolic, Value, total
from ..caching import ByShape
from ..certificates.certificate import Theorem
from ..certificates.citations import KINGMAN
from ..combinatorics import Composition, Shape, multiplicities, shape_of
from ..display.report import Row
from ..display.sentences import prose
from ..errors import LimitError
from ..formulas.evaluation import Result
from ..formulas.presentation import to_cell
from ..formulas.templates import filled
from ..laws import sampling
from ..laws.closed_forms import Moments, added
from ..laws.costs import steps
from ..laws.gibbs.series import times
from ..laws.masses import Computed, Masses
from ..laws.request import Request
from ..models.labels import Words, call_label, with_commas
from ..models.model import Model
from ..models.probabilities import listed, read_distribution
from ..typing import FormulaLike, RangeLike
from ..verification.prover.attempt import ProofAttempt
from ..verification.routes import from_parts
from .family import Family, WithEntries, model_of

if TYPE_CHECKING:
    from ..laws.sampling import Sampler


_SHORT = 1000  # items, past which a power of an atom is first checked for its size
_NEW_SHAPES = 200  # that the recurrence may start on, for one value
MAX_DEALS = 200_000_000  # steps for one probability
MAX_STEPS = 5_000_000  # for the law of K_n


class _TooManyShapes(Exception):
    """The recurrence would need many shapes that nobody has asked for."""


PAINTING = Theorem(
    "Example 3",
    "Let the atoms $w_i ≥ 0$ leave the dust $1 − Σ_i w_i ≥ 0$. Each item takes colour $i$ with "
    "probability $w_i$, or else one of its own. The partition by colour is exchangeable.",
    "The colours are independent and alike in law, so their sequence is exchangeable. So is its "
    "partition, and each $n$ is a margin of the next.",
    KINGMAN.source,
)


class Paintbox(WithEntries):
    """Its entries are the atoms.

    >>> from ..formulas.expression import call
    >>> Paintbox(entries=(call("/", 1, 2), call("/", 1, 4))).value((2,))  # 1/4 + 1/16
    (5/16, True)
    """

    symmetric = True

    @cached_property
    def masses(self) -> list[Value]:
        """The atoms that are not 0."""
        return [w for w in self.numbers if w != 0]

    @cached_property
    def dust(self) -> Value:
        """The mass d = 1 - Σ w_i that the atoms leave."""
        return ONE - total(self.masses)

    @cached_property
    def _known(self) -> ByShape[Value]:
        return ByShape()

    def value(self, sizes: Composition) -> Result:
        shape = shape_of(sizes)
        if sum(shape) > _SHORT:
            for w in self.masses:
                allow_power(w, sum(shape))
        known = self._known.table(sum(shape))
        known[()] = known[(1,)] = ONE
        started = count(1)

        def p(c: Shape) -> Value:
            """Follow the recurrence in the power sums, with the last block of c as the new one."""
            if c not in known:
                if next(started) > _NEW_SHAPES:
                    raise _TooManyShapes
                rest, a = c[:-1], c[-1]
                x = p((a,)) * p(rest) if rest else total(w**a for w in self.masses)
                for size, m in multiplicities(rest).items():
                    j = rest.index(size)
                    x -= p(shape_of((*rest[:j], size + a, *rest[j + 1 :]))) * m
                known[c] = x
            return known[c]

        try:
            p(shape)
        except _TooManyShapes:
            known[shape] = self._by_dealing(shape)
        return known[shape], self.defined_if

    def has_sign(self, p: Value) -> Condition:
        """p is a sum of products of the atoms and the dust, whose signs are far easier."""
        return both(*map(nonnegative, [*self.masses, self.dust]))

    def mean_blocks(self, n: int, lift: Lift) -> Mass:
        """An atom w makes a block unless all n items miss it. Each item in the dust makes one."""
        if lift is exactly:
            for w in self.masses:
                allow_power(1 - w, n)
        return summed([lift(self.dust * n), *(1 - lift(1 - w) ** n for w in self.masses)])

    def moments(self) -> Moments:
        """Give formulas for the mean and variance of K_n, and the mean number of blocks of size r.

        K_n is a binomial number of items in the dust, plus one for each atom that is hit. Equal
        atoms are taken together: m is their number. An atom w is missed with probability (1 - w)^n,
        two are both missed with (1 - v - w)^n, and the covariance of the dust's count with a hit is
        -d w n (1 - w)^(n - 1).
        """
        atoms, d = Counter(self.masses).items(), self.dust
        mean, variance = [filled("d n", d=d)], [filled("d (1 - d) n", d=d)]
        blocks = [filled("if(r == 1, d n, 0)" if d != 0 else "0", d=d)]
        for w, m in atoms:
            atom = partial(filled, w=w, m=ONE * m, d=d)
            mean.append(atom("m - m (1 - w)^n"))
            variance.append(atom("m (1 - w)^n - 2 m d w n (1 - w)^(n - 1)"))
            blocks.append(atom("m binomial(n, r) w^r (1 - w)^(n - r)"))
        for (v, a), (w, b) in combinations_with_replacement(atoms, 2):
            pairs = ONE * (a * (a - 1) if v is w else 2 * a * b)
            variance.append(filled("m (1 - v - w)^n" if v + w != 1 else "0", m=pairs, v=v, w=w))
        missed = added(*(filled("m (1 - w)^n", m=ONE * m, w=w) for w, m in atoms))
        return Moments(added(*mean), added(*variance, filled("-x^2", x=missed)), added(*blocks))

    def _by_dealing(self, shape: Shape) -> Value:
        """Read p off ∏_i (1 + Σ_a w_i^a t_a), where the power of t_a counts blocks of size a.

        The polynomial is an array with one axis for each size, the singletons' first, and is
        multiplied by one atom's factor at a time. Its coefficients count the blocks of one size as
        alike, so factorials put them in order. The singletons that took no atom are dust.
        """
        import numpy  # which is slow to import, and is needed only for a large shape

        counts, atoms = {1: 0} | multiplicities(shape), len(self.masses)
        if len(shape) - counts[1] > atoms:
            return ZERO
        lengths = [min(m, atoms) + 1 for m in counts.values()]
        if prod(lengths) * len(counts) * atoms > MAX_DEALS:
            raise LimitError(
                f"{len(shape)} blocks of {len(set(shape))} different sizes are past the limit for "
                f"a paintbox with {atoms} atoms: {MAX_DEALS:,} steps."
            )
        # In units of the common denominator, no sum has to be reduced.
        unit = fmpq(lcm(*(int(w.q) for w in self.masses if not isinstance(w, Symbolic))))
        units = [w * unit if isinstance(w, Symbolic) else int(w * unit) for w in self.masses]
        # A term has one block for each atom that it used, and must still be able to fill them all.
        places = numpy.indices(lengths).reshape(len(lengths), -1)
        used, unfilled = places.sum(axis=0), len(shape) - counts[1] - places[1:].sum(axis=0)
        series: Any = numpy.zeros(prod(lengths), dtype=object)
        series[0] = 1
        for dealt, w in enumerate(units, 1):
            before, alive = series.copy(), (used <= dealt) & (unfilled <= atoms - dealt)
            for axis, size in enumerate(counts):
                grown = numpy.flatnonzero(alive & (places[axis] > 0))
                series[grown] += before[grown - prod(lengths[axis + 1 :])] * w**size
        m, *others = counts.values()
        terms = (
            x * perm(m, coloured) * (self.dust * unit) ** (m - coloured)
            for coloured, x in enumerate(series.reshape(lengths)[(slice(None), *others)])
        )
        return total(terms) * prod(map(factorial, others)) / unit ** sum(shape)

    def prove(self) -> ProofAttempt | None:
        is_law = self.region().has_only_probabilities([*self.masses, self.dust])
        return from_parts([], PAINTING, self._premises) if is_law else None

    def _premises(self) -> list[Row]:
        return [Row("Dust", prose("{}, which like each atom is $≥ 0$", to_cell(self.dust)))]

    def block_counts(self, request: Request) -> Masses:
        n, atoms = request.n, min(len(self.masses), request.n)
        values, entries = [*self.masses, self.dust], n * (atoms + 1)
        request.admit(
            steps(len(values) * atoms * n, MAX_STEPS), request.cost_of_entries(entries, values)
        )
        return Computed(partial(_block_counts, self, n), request.exact)

    def sampler(self, n: int, limit: bool) -> Sampler:
        return sampling.painted(self.masses, self.dust, n)

    def description(self) -> Words:
        if not self.entries:
            return ["a paintbox that is all dust"]
        return ["a paintbox with the atoms ", *with_commas(zip(self.entries)), "; the rest is dust"]


def _block_counts(paintbox: Paintbox, n: int, lift: Lift) -> dict[int, Mass]:
    """Give P(K_n = k) for each k, from the generating function at the top of this file."""

    def exponential(w: Value) -> list[Mass]:
        """Give the coefficients of e^(wx), up to x^n."""
        steps = (lift(w / m) for m in range(1, n + 1))
        return list(accumulate(steps, operator.mul, initial=lift(ONE)))

    # by_atoms[r] is the coefficient of y^r in the product so far, divided by x^r.
    by_atoms = [exponential(ZERO)]
    for w in paintbox.masses:
        hit = exponential(w)[1:]
        more = [times(series, hit, n - r, lift) for r, series in enumerate(by_atoms[:n])]
        sums = (list(map(operator.add, *pair)) for pair in zip(by_atoms[1:], more))
        by_atoms = [by_atoms[0], *sums, *more[len(by_atoms) - 1 :]]
    dust, scale = exponential(paintbox.dust), lift(fmpq(factorial(n)))
    return {
        k: scale * summed(x[n - k] * dust[k - r] for r, x in enumerate(by_atoms[: k + 1]))
        for k in range(1, n + 1)
    }


FAMILY = Family(
    "paintbox",
    "w1, w2, ...",
    "an item takes colour i with probability wi, and otherwise stays alone",
    "each wi >= 0, with a sum of at most 1",
)


def paintbox(*atoms: FormulaLike | Iterable[FormulaLike], where: RangeLike | None = None) -> Model:
    """Give each item colour i with the probability atoms[i]. The rest is dust: it makes singletons.

    The atoms may also come as one list.

    >>> paintbox("1/2", "1/4").eppf((2, 1))  # 1/4 · 1/2 + 1/16 · 3/4
    Fraction(11, 64)
    """
    entries = listed(atoms[0]) if len(atoms) == 1 else None
    masses = read_distribution("atom", atoms if entries is None else entries, may_fall_short=True)
    label = call_label("paintbox", *zip(masses.formulas))
    return model_of(
        Paintbox(entries=masses.formulas, where=masses.where), label, where, *masses.inputs
    )
