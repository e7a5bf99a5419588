"""The laws of a random parameter X, and how much of each lies in its tails.

A continuous law is taken as that of a number t > 0: X itself for the gamma, and the odds X/(1 - X)
for the beta. Its `weight` is the density of log t, which is t^a c(t) for the law's first parameter
a and a `decay` c that falls as t grows:

    gamma   c(t) = b^a e^(-bt)/Γ(a),
    beta    c(t) = (1 + t)^-(a + b)/B(a, b).

A discrete law is on 0, 1, 2, ..., and is known by P(0) and the ratios P(m + 1)/P(m).

The parameters are exact values. Every result is a `Ball`: an interval that is sure to hold the
number, as tight as FLINT's working precision allows.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

from flint import arb

from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.lifts import cached_by_precision
from ...arithmetic.substitution import Point, at
from ...arithmetic.values import Value


@dataclass(frozen=True)
class Distribution:
    """A law, whose fields are its parameters."""

    @property
    def values(self) -> list[Value]:
        """The parameters, in the order of the fields."""
        return [getattr(self, field.name) for field in fields(self)]

    @property
    @cached_by_precision
    def balls(self) -> list[Ball]:
        """The same, enclosed at the working precision."""
        return list(map(enclose, self.values))

    def at(self, point: Point) -> Self:
        """Give the law when the symbols in its parameters take these values."""
        return type(self)(*(at(x, point) for x in self.values))


class Continuous(Distribution, ABC):
    @abstractmethod
    def decay(self, t: Ball) -> Ball:
        """Give c(t)."""

    @abstractmethod
    def log_mode(self) -> Ball:
        """Give the log t at which the weight is greatest."""

    @abstractmethod
    def log_growth(self, angle: Ball, degree: int) -> Ball:
        """Bound the log of the factor by which ∫ |weight| F grows when t turns through this angle.

        F(|t|) is any function >= 0 for which F(s)/s^degree falls.
        """

    def weight(self, t: Ball) -> Ball:
        """Give the density of log t, at t."""
        return t ** self.balls[0] * self.decay(t)


@dataclass(frozen=True)
class Gamma(Continuous):
    shape: Value
    rate: Value

    @cached_by_precision
    def _log_scale(self) -> Ball:
        a, b = self.balls
        return a * b.log() - a.lgamma()

    def decay(self, t: Ball) -> Ball:
        return (self._log_scale() - self.balls[1] * t).exp()

    def log_mode(self) -> Ball:
        return enclose(self.shape / self.rate).log()

    def log_growth(self, angle: Ball, degree: int) -> Ball:
        """|e^(-bt)| is e^(-bs) at s = |t| cos(angle): change the variable to s."""
        return -(self.balls[0] + degree) * angle.cos().log()


@dataclass(frozen=True)
class Beta(Continuous):
    a: Value
    b: Value

    @cached_property
    def reflected(self) -> Beta:
        """The law of 1 - X, and so of 1/t."""
        return Beta(self.b, self.a)

    @cached_by_precision
    def _log_scale(self) -> Ball:
        a, b = self.balls
        return (a + b).lgamma() - a.lgamma() - b.lgamma()

    def decay(self, t: Ball) -> Ball:
        a, b = self.balls
        return (self._log_scale() - (a + b) * t.log1p()).exp()

    def log_mode(self) -> Ball:
        return enclose(self.a / self.b).log()

    def log_growth(self, angle: Ball, degree: int) -> Ball:
        """|1 + t| is at least (1 + |t|) cos(angle/2)."""
        return -sum(self.balls) * (angle / 2).cos().log()


class Discrete(Distribution, ABC):
    @abstractmethod
    def first(self) -> Ball:
        """Give P(0)."""

    @abstractmethod
    def ratio(self, m: int) -> Ball:
        """Give P(m + 1)/P(m)."""

    def greatest_ratio(self, m: int) -> Ball | None:
        """Bound the ratios from m on, or give None if they tend to 1: the tail is then heavy."""
        return None

    @cached_by_precision
    def _masses_so_far(self) -> list[Ball]:
        return [self.first()]

    def masses(self, stop: int) -> list[Ball]:
        """Give P(0), P(1), ..., at least as far as P(stop)."""
        masses = self._masses_so_far()
        for m in range(len(masses), stop + 1):
            masses[m : m + 1] = [masses[m - 1] * self.ratio(m - 1)]
        return masses

    def tail(self, m: int) -> Ball:
        """Bound P(X >= m) by P(m)/(1 - q), if some q < 1 bounds the later ratios, or by 1."""
        q = self.greatest_ratio(m)
        return (self.masses(m)[m] / (1 - q)).min(1) if q is not None and q < 1 else arb(1)


@dataclass(frozen=True)
class Poisson(Discrete):
    rate: Value

    def first(self) -> Ball:
        return (-self.balls[0]).exp()

    def ratio(self, m: int) -> Ball:
        return self.balls[0] / (m + 1)

    def greatest_ratio(self, m: int) -> Ball:
        return self.ratio(m)


@dataclass(frozen=True)
class NegativeBinomial(Discrete):
    """The failures before the r-th success, where each trial succeeds with probability p."""

    r: Value
    p: Value

    def first(self) -> Ball:
        r, p = self.balls
        return p**r

    def ratio(self, m: int) -> Ball:
        r, p = self.balls
        return (1 - p) * (r + m) / (m + 1)

    def greatest_ratio(self, m: int) -> Ball:
        """The ratios move steadily from this one to their limit 1 - p."""
        return self.ratio(m).max(1 - self.balls[1])


@dataclass(frozen=True)
class BetaNegativeBinomial(Discrete):
    """The negative binomial with p ~ Beta(a, b). P(m) falls only as m^-(a + 1)."""

    r: Value
    a: Value
    b: Value

    def first(self) -> Ball:
        r, a, b = self.balls
        return ((a + r).lgamma() + (a + b).lgamma() - a.lgamma() - (a + b + r).lgamma()).exp()

    def ratio(self, m: int) -> Ball:
        r, a, b = self.balls
        return (r + m) * (b + m) / ((r + a + b + m) * (m + 1))

    @cached_by_precision
    def tail_moments(self, start: int, count: int) -> list[Ball]:
        """Give Z_j = Σ P(m) m^-j over m >= start, for j < count. The first are the tightest.

        Let G(m) = P(m) (m + r + a + b - 1) m^-j. Then G(start) = Σ (G(m) - G(m + 1)), and
        G(m + 1) = P(m) (m + r)(m + b) m^-(j + 1) (1 + 1/m)^-(j + 1). Expand that last power: the
        remainder is at most the next term. This gives (a + j) Z_j from the later Z, and the last
        few lie between 0 and start^-j.
        """
        r, a, b = self.balls
        edge = self.masses(start)[start] * (r + a + b + (start - 1))
        z = [arb(0)] * count + [arb(0).union(arb(start) ** -j) for j in range(count, count + 4)]
        y = [arb(0)] * (count + 2)  # y[i] is Σ P(m) (m + r)(m + b) m^-(i + 2)
        for j in reversed(range(count + 2)):
            if j < count:
                binomial = -(j + 1)
                known = r * b * z[j + 1] - (j + 1) * ((r + b) * z[j + 1] + r * b * z[j + 2])
                for i in range(2, count + 3 - j):
                    binomial = binomial * -(j + i) // i
                    known += y[j + i - 1] * binomial * (arb(0, 1) if j + i == count + 2 else 1)
                z[j] = (edge * arb(start) ** -j + known) / (a + j)
            y[j] = z[j] + (r + b) * z[j + 1] + r * b * z[j + 2]
        return z[:count]
