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

from collections.abc import Iterator
from contextlib import suppress
from math import factorial

import sympy

from ..arithmetic.conditions import Condition, both, integer, negation, nonnegative, positive, zero
from ..arithmetic.functions import apply
from ..arithmetic.polynomials import coefficients_in
from ..arithmetic.substitution import at
from ..arithmetic.values import ONE, ZERO, Value, factors_of, parameters_of, product
from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.generic import Hook, N, NoGenericForm
from ..candidates.structure import structure_of
from ..errors import UndecidedError
from ..formulas.presentation import to_python
from ..verification.direct.cases import Case
from ..verification.validity import Validity

_FAR = 10**12  # any case of a formula that holds from this s on will do
_NO_ARGUMENT = (
    "The growth is not shown: that needs a rule or a product form whose chances are rational in n, "
    "and a range narrow enough to settle the case. `moment_table` gives E[K_n] at any one n."
)


class Frequency:
    """What W shows of a proved model with no parts, in the range of the model `whole`."""

    def __init__(self, candidate: Candidate, whole: Candidate) -> None:
        self.structure = structure_of(structure_of(candidate).rewritten)
        self.symbols = whole.symbols
        self.eppf = Validity.of(candidate).eppf
        self.far = Case(whole.region(), ()).given(integer(N), positive(N - _FAR))

    def holds(self, case: Condition) -> bool:
        """Say whether a condition holds throughout the range, or nowhere in it. Or else raise."""
        if (is_true := self.far.shows(case)) or self.far.shows(negation(case)):
            return is_true
        raise UndecidedError(_NO_ARGUMENT)

    def written(self, x: Value) -> sympy.Expr:
        return sympy.S(to_python(x, self.symbols))

    def _staying(self, m: int) -> Value:
        """Give the chance of no new block, after a block of s + 1 items and m - 1 singletons.

        For m = 1 this is r(s). The formula is right for large s.
        """
        state, eppf = Hook(N + 1, ONE * m - 1), self.structure.candidate
        with suppress(NoGenericForm):
            if rule := self.structure.rule:
                old = state.sum(rule.old_weight)[0]
                return self.far.simplified(old / (old + rule.new_weight.at(state)[0]))
            if isinstance(eppf, FormulaEppf):  # then m is 1
                p = eppf.probability.at(state)[0]
                return self.far.simplified(_at(p, N + 1) / p)
        raise UndecidedError(_NO_ARGUMENT)

    def _is_stable(self, ratio: Value) -> bool:
        """Say whether every zero and pole is proved to have a negative real part.

        For a monic factor of degree 1 or 2, that is so if its coefficients are positive.
        """
        return self.far.shows(both(*(positive(c) for lower, _ in _factors(ratio) for c in lower)))

    def _gammas(self, scale: Value, *ratios: Value) -> sympy.Expr:
        """Give scale · ∏ Γ(a)^e, over the ratios z ∏ (s + a)^e. A quadratic has two such a."""
        pairs = 1
        for lower, exponent in _factors(*ratios):
            match lower:
                case [a]:
                    scale *= apply("Gamma", a)[0] ** exponent
                case [c, b]:
                    middle, gap = self.written(b / 2), sympy.sqrt(self.written(b**2 / 4 - c))
                    pair = sympy.gamma(middle + gap) * sympy.gamma(middle - gap)
                    pairs *= sympy.re(pair, evaluate=False) ** exponent  # it is real
        return self.written(scale) * pairs

    def order(self) -> tuple[sympy.Expr, Value, int]:
        """Give c, b and d such that E[K_n] is asymptotic to c n^b (log n)^d."""
        if self.holds(zero(pair := self.eppf((2,)))):
            return sympy.S.One, ONE, 0
        r = self._staying(1)
        roots = [(lower[0], e) for lower, e in _factors(r) if len(lower) == 1]
        for beta, d in (ONE, 0), *roots:
            rest, power = _at(r / (N + beta) ** d, N - beta), 1 - beta
            in_reach = self.far.shows(both(positive(beta), nonnegative(power)))
            if not (in_reach and self._is_stable(rest)):  # so -β is not shown to come first
                continue
            if self.holds(positive(dust := 1 - pair / _at(r, ZERO))):
                return self.written(dust), ONE, 0
            residue = 1 / _at(rest, ZERO)  # C is M(1 - β) times this
            if self.holds(zero(power)):
                return self.written(residue / factorial(d)), ZERO, d
            scale = residue / power / factorial(d - 1) * apply("^", _limit(r), power)[0]
            return self._gammas(scale, N + beta, _at(r, N + power), 1 / r), power, d - 1
        raise UndecidedError(_NO_ARGUMENT)

    def species(self, m: int) -> sympy.Expr:
        """Give the chance of exactly m blocks in all.

        It is the chance of one set partition of m + 1 items into m blocks, with no new block ever,
        times a factor for the other ways to reach m blocks. For m > 1 that needs weights in
        proportion to n_j + γ. If γ > 0, the model is a mixture over the number of species, which
        have Dirichlet(γ) shares, and the factor is known. Otherwise there is one block or there are
        infinitely many: Gnedin and Pitman (2006), "Exchangeable Gibbs partitions and Stirling
        triangles", Theorem 12.
        """
        if self.holds(zero(chance := self.eppf((2, *(1,) * (m - 1))))):
            return sympy.S.Zero
        if m > 1:
            if not (rule := self.structure.linear):
                raise UndecidedError(_NO_ARGUMENT)
            if not self.holds(positive(gamma := rule.intercept)):
                return sympy.S.Zero
            step = rule.slope / gamma
            chance *= product(m + step * (i + 1) for i in range(m)) / (1 + step) / factorial(m - 1)
        # The product of these chances over s ≥ 0 is 0, unless they are 1 - O(1/s²). They too are
        # the ratios of some moments, so the formula for large s holds for all.
        staying = _at(self._staying(m), N + 1)
        if not self._is_stable(staying):
            raise UndecidedError(_NO_ARGUMENT)
        if self.holds(zero(_limit(staying) - 1)) and self.holds(zero(_limit(N * staying - N))):
            return self._gammas(chance, 1 / staying)
        return sympy.S.Zero


def _at(ratio: Value, s: Value) -> Value:
    return at(ratio, {"n": s})


def _limit(ratio: Value) -> Value:
    """Give the value at s = ∞."""
    return _at(_at(ratio, 1 / N), ZERO)


def _factors(*ratios: Value) -> Iterator[tuple[list[Value], int]]:
    """List the monic factors, by their coefficients below the highest, each with its exponent."""
    for factor, exponent in (x for ratio in ratios for x in factors_of(ratio)[1]):
        *lower, leading = coefficients_in(factor, "n")
        if len(lower) > 2 or "n" in parameters_of(*lower, leading):  # as in 2^n, or n!
            raise UndecidedError(_NO_ARGUMENT)
        yield [c / leading for c in lower], exponent
