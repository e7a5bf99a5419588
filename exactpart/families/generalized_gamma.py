"""The partition of the normalised generalised gamma process: Gibbs-type, with V(n, k) an integral.

Lijoi, Mena and Prünster (2007), "Controlling the reinforcement in Bayesian non-parametric mixture
models", J. R. Stat. Soc. B 69, 715-740.

    V(n, k) = e^β σ^(k - 1)/Γ(n) · Σ_i C(n - 1, i) (-1)^i β^(i/σ) Γ(k - i/σ, β)

At k = 1 the terms are exponential integrals, β^s Γ(1 - s, β) = β E_s(β), and the sum is their
(n - 1)-th difference. The addition rule V(n, k) = (n - kσ) V(n + 1, k) + V(n + 1, k + 1) gives the
rest of each row from the row before. So n rows need n integrals. Both steps subtract, and lose a
few bits for each item: the precision is raised until the balls are tight. From a row to the one
before it, the same rule only adds.

One V(n, k) by itself is an integral of positive terms, which costs the same at any n:

    V(n, k) = (σβ)^k/Γ(n) · ∫ x^(n - 1) (1 + x)^(kσ - n) exp(-β((1 + x)^σ - 1)) dx, over x > 0.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import Any, Self

from flint import acb, arb, fmpq

from ..arithmetic.enclosures import Ball, enclose
from ..arithmetic.factorials import gamma, rising
from ..arithmetic.log_concave import log_concave_integral
from ..arithmetic.precision import at_precision, working_bits
from ..arithmetic.rings import Atom
from ..arithmetic.values import ONE, Value, generator, parameters_of, product
from ..candidates.eppfs import Eppf
from ..candidates.gibbs_form import GibbsForm
from ..certificates.certificate import Theorem
from ..combinatorics import Composition
from ..errors import LimitError, UndecidedError
from ..formulas.computed import DOUBLE_TOLERANCE
from ..formulas.evaluation import Result, value_of
from ..formulas.expression import Expression, Name
from ..formulas.reading import read_range
from ..models.labels import Words, spelling
from ..models.model import Model
from ..typing import FormulaLike, RangeLike
from ..verification.prover import ProofAttempt
from ..verification.routes import from_parts
from .family import Family, model_of, with_values

FAMILY = Family(
    "generalized_gamma",
    "sigma=, beta=",
    "gibbs with v = e^beta sigma^(k-1)/Gamma(n) "
    "Σ_i binomial(n-1, i) (-1)^i beta^(i/sigma) Γ(k - i/sigma, beta)",
    "0 < sigma < 1, beta >= 0",
)
NORMALISED_PROCESS = Theorem(
    "the normalised generalised gamma process",
    "For $0 < σ < 1$ and $β ≥ 0$, the ties among independent draws from the normalised generalised "
    "gamma process make an exchangeable partition of all the integers. Its EPPF is of Gibbs type, "
    "with the discount $σ$.",
    source="Lijoi, Mena and Prünster (2007), Journal of the Royal Statistical Society B 69",
)


@dataclass(frozen=True)
class GeneralizedGamma(Eppf):
    """Its values are known through enclosures, which can show two numbers close but never equal."""

    sigma: Expression
    beta: Expression
    given_tolerance: float | None = None

    @property
    def formulas(self) -> dict[str, Expression]:
        return {"sigma": self.sigma, "beta": self.beta}

    symmetric = True

    @cached_property
    def values(self) -> tuple[Value, Value]:
        return value_of(self.sigma), value_of(self.beta)

    @property
    def numerical(self) -> bool:
        return self.values[1] != 0

    @property
    def has_balls(self) -> bool:
        """Whether its values come as enclosures, for which both parameters must be numbers."""
        return self.numerical and not parameters_of(*self.values)

    def prove(self) -> ProofAttempt:
        """Its range is the theorem's hypothesis, so there is nothing left to check."""
        return from_parts([], NORMALISED_PROCESS)

    @property
    def tolerance(self) -> float | None:
        return (self.given_tolerance or DOUBLE_TOLERANCE) if self.has_balls else None

    def with_tolerance(self, tolerance: float | None) -> Self:
        return replace(self, given_tolerance=tolerance)

    def v(self, n: int, k: int) -> Value:
        """Give V(n, k), so that p(c) = V(n, k) ∏ (1 - σ)_(n_j - 1)."""
        sigma, beta = self.values
        if n == 1:
            return ONE
        if beta == 0:  # only the term i = 0 is left
            return sigma ** (k - 1) * gamma(fmpq(k)) / gamma(fmpq(n))
        if names := sorted(parameters_of(sigma, beta)):
            raise UndecidedError(
                f"The generalised gamma is numerical: give {' and '.join(names)} a value."
            )
        return Coefficient(sigma, beta, n, k).value()

    def value(self, sizes: Composition) -> Result:
        blocks = product(rising(1 - self.values[0], fmpq(size - 1)) for size in sizes)
        return self.v(sum(sizes), len(sizes)) * blocks, True

    def gibbs_form(self) -> GibbsForm:
        form = GibbsForm.with_discount(
            self.values[0], lambda n: [self.v(n, k) for k in range(1, n + 1)]
        )
        if self.has_balls:
            form = replace(form, balls=partial(enclosed_row, *self.values), entry=self.v)
        return replace(form, normalised=True)

    def description(self) -> Words:
        return ["the generalised gamma, with discount ", self.sigma, " and tilt ", self.beta]


def generalized_gamma(
    *unnamed: object,
    sigma: FormulaLike | None = None,
    beta: FormulaLike | None = None,
    where: RangeLike | None = None,
) -> Model:
    """The Gibbs-type partition of a normalised σ-stable process, tilted exponentially by β.

    Its probabilities have no closed form, and come as `mpmath.mpf` with certified digits.
    β = 0 is Pitman-Yor with θ = 0, which is exact.

    >>> print(generalized_gamma(sigma="1/2", beta=1).eppf((2,)))  # e (E_0(1) - E_2(1))/2
    0.298173681161597
    """
    FAMILY.require_keywords(unnamed)
    template = GeneralizedGamma(Name("sigma"), Name("beta"), where=read_range(FAMILY.range))
    values = {"sigma": sigma, "beta": beta}
    eppf, arguments = with_values(template, values, "the generalised gamma", FAMILY.range)
    return model_of(eppf, spelling("generalized_gamma", arguments), where, sigma, beta)


MAX_N = 5000  # for a whole row
_SHORT_ROW = 64  # items, up to which one V(n, k) is taken from its whole row
MAX_WORKING_BITS = 1 << 17
_STRIDE = 16  # one row in so many is kept
_GUARD_BITS = 24  # for rounding errors
_MOST_STEPS = 100  # for which the recurrence of E_s is the quicker road


@dataclass(frozen=True)
class Coefficient:
    """The number V(n, k)."""

    sigma: Value
    beta: Value
    n: int
    k: int

    def value(self) -> Value:
        """Give it as an exact value, in which it stands as a symbol would."""
        return generator(Atom.of("enclosed", self))

    def ball(self) -> Ball:
        """Enclose it at the working precision: from a short row, or by the integral."""
        if self.n <= _SHORT_ROW:  # whoever lists states will want the rest of the row
            with suppress(LimitError):
                return enclosed_row(self.sigma, self.beta, self.n)[self.k - 1]
        return self.by_integral()

    def by_integral(self) -> Ball:
        """Enclose it by itself, which is quicker than a row that nobody else will read."""
        bits = working_bits()
        with at_precision(bits + 2 * self.n.bit_length() + _GUARD_BITS):
            return self._by_integral(bits)

    def _by_integral(self, bits: int) -> Ball:
        """With x = e^t the integrand is e^g(t), and g is concave, as log(1 + e^t) is convex."""
        n, k, sigma, beta = self.n, self.k, enclose(self.sigma), enclose(self.beta)

        def g(t: Ball) -> Ball:
            up, down = _softplus(t), _softplus(-t)
            return k * sigma * up - beta * (sigma * up).expm1() - n * down

        def slope(t: Ball) -> Ball:
            up, down = _softplus(t), _softplus(-t)
            return n * (-up).exp() + sigma * (k - beta * (sigma * up).exp()) * (-down).exp()

        area = log_concave_integral(g, slope, 1 / arb(n).sqrt(), bits)
        return (sigma * beta) ** k * arb(n).rgamma() * area

    def __str__(self) -> str:
        return f"V({self.n}, {self.k}; {self.sigma}, {self.beta})"


def _softplus(t: Any) -> Any:
    """Give log(1 + e^t), for a real or a complex ball.

    It is nan near its cuts, which run from ±πi along the imaginary axis.
    """
    if t.real > 0:
        return t + (-t).exp().log1p()
    return t.exp().log1p() if t.real < 0 or abs(t.imag) < 3 else acb("nan")


def enclosed_row(sigma: Value, beta: Value, n: int) -> list[Ball]:
    """Enclose V(n, 1), ..., V(n, n), each as tightly as FLINT's working precision allows.

    >>> from flint import fmpq
    >>> one, two = enclosed_row(fmpq(1, 2), fmpq(1), 2)
    >>> (one / 2 + two).str(10, radius=False)
    '1.000000000'
    """
    if n > MAX_N:
        raise LimitError(f"n={n} is past the generalised gamma's limit of {MAX_N:,} items.")
    return _row(sigma, beta, n, max(128, working_bits()) + _GUARD_BITS)


@lru_cache(maxsize=256)
def _row(sigma: Value, beta: Value, n: int, bits: int) -> list[Ball]:
    """Give V(n, 1), ..., V(n, n) to so many bits: a kept row, or else from the row of n + 1."""
    if n % _STRIDE == 0:
        step = 1 << n.bit_length() - 3  # so that growing n starts afresh only now and then
        return _kept_rows(sigma, beta, -(-n // step) * step, bits)[n]
    with at_precision(bits):
        s, below = enclose(sigma), _row(sigma, beta, n + 1, bits)
        return [(n - k * s) * x + y for k, (x, y) in enumerate(pairwise(below), 1)]


@lru_cache(maxsize=8)
def _kept_rows(sigma: Value, beta: Value, last: int, bits: int) -> dict[int, list[Ball]]:
    """Give every `_STRIDE`-th row up to the last, at a precision raised until all are tight."""
    loss = 3 - float(enclose(sigma).log_base(2))  # bits for each item, as measured for small β
    precision = bits + int(min(loss, 16) * last)
    while precision <= MAX_WORKING_BITS:
        with at_precision(precision):
            rows = _by_differences(sigma, beta, last)
        if all(x.rel_accuracy_bits() >= bits for row in rows.values() for x in row):
            with at_precision(bits):
                return {n: [+x for x in row] for n, row in rows.items()}
        precision *= 2
    raise LimitError(
        f"The generalised gamma at these values is past the limit of {MAX_WORKING_BITS:,} bits."
    )


def _by_differences(sigma: Value, beta: Value, last: int) -> dict[int, list[Ball]]:
    """Give those rows at the working precision: V(n, 1) by differences, then the addition rule."""
    # σ = p/q: a long ball is quickly multiplied and divided by small integers.
    p, q = (sigma.p, sigma.q) if isinstance(sigma, fmpq) else (enclose(sigma), 1)
    b = enclose(beta)
    differences = _exponential_integrals(sigma, beta, last)
    multiples = [k * p for k in range(1, last)]
    scale, row, rows = b * b.exp(), [arb(1)], {}
    for n in range(1, last):
        differences = [x - y for x, y in pairwise(differences)]
        scale /= n
        above, row = row, [scale * differences[0]]
        for v, kp in zip(above, multiples):
            row.append(v - row[-1] * (n * q - kp) / q)
        if len(row) % _STRIDE == 0:
            rows[len(row)] = row
    return rows


def _exponential_integrals(sigma: Value, beta: Value, count: int) -> list[Ball]:
    """Give E_(i/σ)(β) for i < count. For σ = p/q, the order of term i + p is q more than term i's.

    So all but the first few come from s E_(s + 1)(β) = e^-β - β E_s(β), which magnifies an error
    by at most about e^β.
    """
    b = enclose(beta)
    if not (isinstance(sigma, fmpq) and sigma.q <= _MOST_STEPS and 2 * b < working_bits()):
        return [b.expint(enclose(i / sigma)) for i in range(count)]
    with at_precision(working_bits() + int(1.5 * float(b))):
        b, p, q = enclose(beta), int(sigma.p), int(sigma.q)
        terms, decay = [b.expint(enclose(i / sigma)) for i in range(min(p + 1, count))], (-b).exp()
        for i in range(1, count - p):
            term = terms[i]
            for step in range(q):
                term = (decay - b * term) * p / (q * i + p * step)
            terms.append(term)
    return terms
