"""The Dirichlet process G ~ DP(α, H): (G(A_1), ..., G(A_r)) is Dirichlet(αH(A_1), ..., αH(A_r)).

Also G = Σ π_i δ(θ_i), with θ_i drawn from H, and sticks π_i = β_i ∏_(l < i) (1 - β_l) for
independent β_i ~ Beta(1, α). (x)_r is the rising factorial x (x + 1) ... (x + r - 1).

α is held as a `Value`, an exact number that may hold parameters, and H as a `BaseMeasure`.
`Numbers` reads the user's arguments as values and hands the answers back.

Ferguson (1973), Ann. Statist. 1, 209-230. Sethuraman (1994), Statist. Sinica 4, 639-650.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from copy import copy
from math import ceil, exp, log
from numbers import Real
from typing import NamedTuple

from ..arithmetic.conditions import positive
from ..arithmetic.enclosures import enclose
from ..arithmetic.factorials import rising
from ..arithmetic.functions import apply
from ..arithmetic.values import ONE, ZERO, Value, product
from ..display.escapes import html_text
from ..errors import InputError, LimitError, is_sequence, whole_number
from ..families.crp import crp
from ..formulas.parsing.refusals import excerpt
from ..laws import sampling
from ..models.model import Model
from ..typing import Answer, FormulaLike, SeedLike
from .cells import CellLike
from .distribution import Dirichlet
from .measure import BaseLike, BaseMeasure
from .numbers import Numbers

MAX_STICKS = 10**7
DEFAULT_LEFTOVER = 1e-9
_TINY = 1e-300  # stands for a smaller α, which as a float may be 0


class BrokenStick(NamedTuple):
    """What `stick_breaking` gives: the first terms of a draw of the random measure.

    atoms      the points that were drawn from the base
    weights    the mass of each of those points
    leftover   the mass that all the later terms hold
    """

    atoms: list[Hashable]
    weights: list[float]
    leftover: float


class DirichletProcess:
    """The Dirichlet process DP(α, H): the law of a random probability measure G.

    alpha   the concentration α
    base    the base measure H, given as {point: probability} or as a sympy.stats variable

    >>> DirichletProcess(2, {"a": "1/4", "b": "3/4"}).posterior(["a"])
    DirichletProcess(3, {'a': 1/2, 'b': 1/2})
    """

    def __init__(self, alpha: FormulaLike, base: BaseLike) -> None:
        self._numbers = Numbers()
        self._alpha = self._numbers.read(alpha, "alpha")
        self._given_alpha = alpha
        if self._numbers.rule_out(positive(self._alpha)):
            raise InputError(
                f"alpha={self._numbers.text(self._alpha)} is outside the Dirichlet process's "
                "range: alpha > 0."
            )
        self._base = BaseMeasure.read(base, self._numbers)

    @property
    def alpha(self) -> Answer:
        return self._numbers.to_python(self._alpha)

    @property
    def base(self) -> BaseMeasure:
        return self._base

    def marginal(self, cells: Iterable[CellLike]) -> Dirichlet:
        """Give the law of G's masses on cells that partition the space.

        >>> DirichletProcess(2, {1: "1/4", 2: "1/4", 3: "1/2"}).marginal([{1}, {2, 3}])
        Dirichlet([1/2, 3/2])
        """
        numbers = self._numbers.copy()
        masses = self._base.masses_of_partition(cells, numbers)
        return Dirichlet._of([self._alpha * mass for mass in masses], numbers)

    def posterior(self, observations: Iterable[Hashable]) -> DirichletProcess:
        """Give the law of G after n draws θ_i from it: DP(α + n, (αH + Σ δ(θ_i))/(α + n))."""
        result = copy(self)
        result._numbers = self._numbers.copy()
        result._alpha, result._base = self._base.updated(self._alpha, observations, result._numbers)
        return result

    def predictive(self, observations: Iterable[Hashable] = ()) -> BaseMeasure:
        """Give the law of the next draw, which is the posterior's base."""
        return self.posterior(observations).base

    def partition(self) -> Model:
        """Give the law of the draws' partition by equality, which is the restaurant."""
        if self._base.has_atoms:
            raise InputError(
                f"base={excerpt(repr(self._base))} has atoms, so two blocks of the restaurant may "
                "draw the same value: the partition is crp(alpha) only for a base without atoms."
            )
        return crp(self._given_alpha)  # with no atoms, nothing has been observed

    def stick_moment(self, i: int, power: int = 1) -> Answer:
        """Give E[π_i^r] = (α/(α + r))^(i - 1) r!/(α + 1)_r. Sticks count from 1.

        >>> DirichletProcess(1, {0: 1}).stick_moment(2)
        Fraction(1, 4)
        """
        earlier = whole_number("i", i) - 1
        r = whole_number("power", power, least=0)
        return self._numbers.to_python(self._passed(earlier, r) * self._beta_moment(r, 0))

    def joint_stick_moment(self, powers: Iterable[int]) -> Answer:
        """Give E[π_1^r_1 π_2^r_2 ...] = ∏ E[β^r_i (1 - β)^(r_(i + 1) + r_(i + 2) + ...)]."""
        if not is_sequence(powers):
            raise InputError(f"powers={powers!r} must be a list, with a power for each stick.")
        moments = []
        later = 0  # the sum of the powers of the later sticks
        for r in reversed([whole_number("power", r, least=0) for r in powers]):
            moments.append(self._beta_moment(r, later))
            later += r
        return self._numbers.to_python(product(moments))

    def leftover_moment(self, sticks: int, power: int = 1) -> Answer:
        """Give E[(1 - π_1 - ... - π_m)^r] = (α/(α + r))^m, for m sticks."""
        m = whole_number("sticks", sticks, least=0)
        r = whole_number("power", power, least=0)
        return self._numbers.to_python(self._passed(m, r))

    def _passed(self, sticks: int, r: int) -> Value:
        """Give E[(1 - β)^r]^sticks = (α/(α + r))^sticks."""
        return apply("^", self._alpha / (self._alpha + r), ZERO + sticks)[0]

    def _beta_moment(self, r: int, s: int) -> Value:
        """Give E[β^r (1 - β)^s] = α r!/(α + s)_(r + 1)."""
        return self._alpha * rising(ONE, ZERO + r) / rising(self._alpha + s, ONE + r)

    def polya_urn(self, n: int, *, rng: SeedLike = None) -> list[Hashable]:
        """Draw n values from one G: each repeats an earlier one, or else comes from the base."""
        from ..questions.sampling import sample

        self._numbers.require_plain(self._alpha)
        source = sampling.source_of(rng)
        labels = sample(crp(self._numbers.exactly(self._alpha)), n, rng=source.rng)
        values = self._base.draws(source, int(labels.max()) + 1)
        return [values[label] for label in labels.tolist()]

    def stick_breaking(
        self, sticks: int | None = None, *, tolerance: float | None = None, rng: SeedLike = None
    ) -> BrokenStick:
        """Draw G's first atoms and weights, in floats, and say what mass is left over.

        Break this many sticks, or as many as leave less than `tolerance`, which is 1e-9 by default.
        """
        import numpy

        self._numbers.require_plain(self._alpha)
        source = sampling.source_of(rng)
        alpha = float(enclose(self._alpha))
        if sticks is not None and tolerance is not None:
            raise InputError(f"Give sticks={sticks} or tolerance={tolerance}, but not both.")
        tolerance = DEFAULT_LEFTOVER if tolerance is None else tolerance
        if not isinstance(tolerance, Real) or not 0 < tolerance < 1:
            raise InputError(f"tolerance={tolerance!r} must be a number between 0 and 1.")
        # -log(1 - β) is exponential with rate α, so the sticks end at a Poisson process's points.
        # After steps whose sum is d, the mass left is e^-d. So about α·depth + 1 sticks are needed.
        depth = -log(tolerance)
        batch = alpha * depth + 1 if sticks is None else whole_number("sticks", sticks)
        if batch > MAX_STICKS:
            raise LimitError(f"So many sticks are past the limit of {MAX_STICKS:,}.")
        steps = source.rng.standard_exponential(ceil(batch)) / max(alpha, _TINY)
        if sticks is None:
            while steps.cumsum()[-1] <= depth:
                steps = numpy.append(steps, source.rng.standard_exponential(ceil(batch)) / alpha)
            steps = steps[: steps.cumsum().searchsorted(depth, side="right") + 1]
        depths = numpy.append(0, steps.cumsum())
        weights = -numpy.expm1(-steps) * numpy.exp(-depths[:-1])
        return BrokenStick(self._base.draws(source, len(steps)), weights.tolist(), exp(-depths[-1]))

    def __repr__(self) -> str:
        return f"DirichletProcess({self._numbers.text(self._alpha)}, {self._base!r})"

    def _repr_html_(self) -> str:
        alpha, base = html_text(self._numbers.text(self._alpha)), html_text(repr(self._base))
        return f"<p><b>Dirichlet process</b> with α = {alpha} and the base {base}</p>"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, DirichletProcess)
            and self._alpha - other._alpha == 0
            and self._base == other._base
        )

    def __hash__(self) -> int:
        return hash(self._base)
