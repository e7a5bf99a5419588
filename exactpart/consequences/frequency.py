"""How the blocks grow under an exchangeable rule or product form, read off a single block.

Let W be the limiting frequency of item 1's block, and M(s) = E[W^s; W > 0]. For a whole s ≥ 1,
M(s) = p(s + 1), the chance that s + 1 items are all in one block. The dust is 1 - M(0), and the
number K_n of blocks has the mean E[(1 - (1 - W)^n)/W].

Suppose that r(s) = M(s + 1)/M(s) is a rational function, z ∏ (s + a)^e, at every large whole s.
M is analytic and bounded for Re s > 0, so by Carlson's theorem that holds at every such s, and

    M(s) = M(0) z^s ∏ (Γ(s + a)/Γ(a))^e.

With no dust, M(s) = M(s + 1)/r(s) has its first pole at the first zero -β of r. If M(s) is like
C/(s + β)^d there, and has no other pole with that real part, then by Mellin inversion E[K_n] is
asymptotic to

    C Γ(β) n^(1 - β) (log n)^(d - 1)/((1 - β) (d - 1)!)    if β < 1,
    C (log n)^d/d!                                        if β = 1, or with d = 0 and C = M(-1) if
                                                          there is no pole before -1.

In the code s is written n, which no parameter may be called. Each case must be proved to hold
throughout the range of the parameters, and anything else is undecided.
"""

from __future__ import annotations

from math import factorial
from typing import NamedTuple, TypeAlias

import sympy

from ..arithmetic.conditions import Condition, both, negation, nonnegative, nonzero, positive, zero
from ..arithmetic.functions import apply
from ..arithmetic.polynomials import coefficients_in
from ..arithmetic.substitution import at
from ..arithmetic.values import (
    ONE,
    ZERO,
    Value,
    factors_of,
    parameters_of,
    product,
    total,
    varying_functions,
)
from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.generic import Hook, N, NoGenericForm
from ..candidates.rules import FormulaRule
from ..candidates.structure import structure_of
from ..errors import UndecidedError
from ..formulas.presentation import to_python
from ..solving.branch import Branch, Budget
from ..verification.validity import Validity

#: Monic polynomials in s, of degree 1 or 2, each with its exponent.
Factors: TypeAlias = list[tuple[Value, int]]

_FAR = 10**12  # any case of a formula that holds from here on will do


class Order(NamedTuple):
    """constant · n^power · (log n)^logs."""

    constant: sympy.Expr
    power: Value
    logs: int = 0


class Frequency:
    """What W shows of a proved model with no parts, in the range of the model `whole`."""

    def __init__(self, candidate: Candidate, whole: Candidate) -> None:
        self.structure, self.symbols = structure_of(candidate), whole.symbols
        self.eppf = Validity.of(candidate).eppf
        self.far = Branch(Budget(), both(whole.region().condition, positive(N - _FAR)))

    def decide(self, case: Condition, otherwise: Condition) -> bool:
        """Say which of two conditions holds throughout the range. Raise if neither is proved to."""
        if self.far.implies(case):
            return True
        if self.far.implies(otherwise):
            return False
        raise UndecidedError(
            "The growth could not be shown to be of one kind throughout the range: give the "
            "parameters values, or a narrower range."
        )

    def is_positive(self, x: Value) -> bool:
        """Say whether an x ≥ 0 is positive throughout the range, or 0 throughout."""
        return self.decide(positive(x), zero(x))

    def written(self, x: Value) -> sympy.Expr:
        return sympy.S(to_python(x, self.symbols))

    def _joining(self) -> Value:
        """Give the chance r(s) that an item joins the one block of s + 1 items before it."""
        block, formulas = Hook(N + 1, ZERO), self.structure.rewritten
        if isinstance(rule := formulas, FormulaRule) or (rule := self.structure.rule):
            old = rule.old_weight.at(block, N + 1)[0]
            return old / (old + rule.new_weight.at(block)[0])
        if isinstance(formulas, FormulaEppf):
            p = formulas.probability.at(block)[0]
            return at(p, {"n": N + 1}) / p
        raise NoGenericForm

    def _factored(self, ratio: Value) -> tuple[Value, Factors]:
        """Write a ratio, for large s, as a limit z times monic factors."""
        ratio = self.far.value(ratio)
        if any("n" in atom.parameters for atom in varying_functions(ratio)):
            raise NoGenericForm
        factors = []
        for factor, exponent in factors_of(ratio)[1]:
            *lower, leading = coefficients_in(factor, "n")
            self.decide(nonzero(leading), False)
            if len(lower) > 2:
                raise NoGenericForm
            if lower:
                factors.append((factor / leading, exponent))
        return ratio / product(f**e for f, e in factors), factors

    def _gammas(self, scale: Value, factors: Factors) -> sympy.Expr:
        """Give scale · ∏ Γ(a)^e over the factors (s + a)^e. A quadratic has two such a."""
        pairs = []
        for factor, exponent in factors:
            c, b, *is_quadratic = coefficients_in(factor, "n")
            if is_quadratic:
                middle, gap = self.written(b / 2), sympy.sqrt(self.written(b**2 / 4 - c))
                pair = sympy.gamma(middle + gap) * sympy.gamma(middle - gap)
                pairs.append(
                    (sympy.re(pair, evaluate=False) if gap.has(sympy.I) else pair) ** exponent
                )
            else:
                scale *= apply("Gamma", c)[0] ** exponent
        return sympy.Mul(self.written(scale), *pairs)

    def order(self) -> Order:
        """Give that to which E[K_n] is asymptotic."""
        if not self.is_positive(pair := self.eppf((2,))):
            return Order(sympy.S.One, ONE)
        z, factors = self._factored(self._joining())
        for beta in ONE, *(f - N for f, _ in factors if "n" not in parameters_of(f - N)):
            others = _shifted([(f, e) for f, e in factors if f - N - beta != 0], -beta)
            in_reach = beta == 1 or both(positive(beta), positive(1 - beta))
            if self.far.implies(both(in_reach, _is_stable(others))):
                break
        else:
            self.decide(False, False)
        if self.is_positive(dust := 1 - pair / _at_zero(z, factors)):
            return Order(self.written(dust), ONE)
        degree = sum(e for f, e in factors if f - N - beta == 0)
        # C is M(1 - β) over this, which is r(s)/(s + β)^d at -β.
        slope = _at_zero(z, others)
        if beta == 1:
            return Order(self.written(1 / slope / factorial(degree)), ZERO, degree)
        power = 1 - beta
        gammas = [(N + beta, 1), *_shifted(factors, power), *((f, -e) for f, e in factors)]
        constant = self._gammas(1 / (slope * power * factorial(degree - 1)), gammas)
        return Order(constant * self.written(z) ** self.written(power), power, degree - 1)

    def species(self, m: int) -> sympy.Expr:
        """Give the chance of exactly m blocks in all.

        It is the chance of m blocks among m + 1 items, with no other ever, times a factor for the
        other ways to reach m blocks. For m > 1 that needs weights in proportion to n_j + γ. If
        γ > 0 the model is a mixture over the number of species, each with a Dirichlet(γ) share, and
        the factor is known. Otherwise there is one block, or there are infinitely many (Gnedin and
        Pitman, 2006, "Exchangeable Gibbs partitions and Stirling triangles", Theorem 12).
        """
        rule, none = self.structure.linear, sympy.S.Zero
        if not self.is_positive(chance := self.eppf((2, *(1,) * (m - 1)))):
            return none
        if m == 1:
            staying = at(self._joining(), {"n": N + 1})
        elif not rule:
            raise NoGenericForm
        elif self.decide(positive(gamma := rule.intercept), nonnegative(-gamma)):
            staying = 1 - at(rule.opening, {"n": N + m + 1, "k": ONE * m})
            ways = product(m + rule.slope * (i + 1) / gamma for i in range(m))
            chance *= ways * gamma / (gamma + rule.slope) / factorial(m - 1)
        else:
            return none
        # No block is opened with the chance ∏ staying(s), over s ≥ 0. That is 0 unless the factors
        # are 1 - O(1/s²).
        z, factors = self._factored(staying)
        drift = total(coefficients_in(f, "n")[-2] * e for f, e in factors)
        converges = both(zero(z - 1), zero(drift))
        if self.decide(both(converges, _is_stable(factors)), negation(converges)):
            return self._gammas(chance, [(f, -e) for f, e in factors])
        return none


def _shifted(factors: Factors, by: Value) -> Factors:
    return [(at(f, {"n": N + by}), e) for f, e in factors]


def _at_zero(z: Value, factors: Factors) -> Value:
    return z * product(at(f, {"n": ZERO}) ** e for f, e in factors)


def _is_stable(factors: Factors) -> Condition:
    """Say when all roots have negative real parts: up to degree 2, if all coefficients are > 0."""
    return both(*(positive(c) for f, _ in factors for c in coefficients_in(f, "n")))
