"""What to try when no equation can be solved alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from flint import fmpq

from ..arithmetic.conditions import both, either, implies, nonzero, positive, zero
from ..arithmetic.powers import power
from ..arithmetic.rings import Atom, join
from ..arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Undefined,
    Value,
    generator,
    parameters_of,
    quotient,
)
from ..errors import LimitError
from .branch import Branch
from .constraints import Equation

_MAX_RESULTANT = 4_000  # the product of two polynomials' sizes and degrees


def by_convexity(equations: Sequence[Equation], branch: Branch) -> Equation | None:
    """Derive r(r - 1) = 0, if x^r is to be linear on three equally spaced points of one sign."""
    atoms = {x for e in equations for x in getattr(e.residual, "atoms", ()) if x.kind == "^"}
    powers = sorted(atoms, key=lambda atom: atom.name)
    for r in dict.fromkeys(atom.arguments[1] for atom in powers):
        points = [_with_monic_base(x) for x in powers if x.arguments[1] == r]
        curved = [
            implies(both(nonzero(x - z), positive(x * z)), nonzero(fx - 2 * fy + fz))
            for (x, fx), (z, fz) in combinations(points, 2)
            for y, fy in points
            if x + z - 2 * y == 0
        ]
        stated = (e.condition for e in equations)
        zeros = (either(both(zero(x), zero(fx)), nonzero(x * fx)) for x, fx in points)
        if curved and branch.excludes(nonzero(r * (r - 1)), *curved, *zeros, *stated):
            return Equation(r * (r - 1))
    return None


def _with_monic_base(atom: Atom) -> tuple[Value, Value]:
    base, r = atom.arguments
    scale = abs(base.numerator.leading_coefficient()) if isinstance(base, Symbolic) else ONE
    return base / scale, generator(atom) / power(scale, r)


def by_elimination(equations: Sequence[Equation], branch: Branch) -> Iterator[Equation]:
    """List consequences of pairs of equations: a resultant is 0 wherever both polynomials are."""
    for one, other in combinations(equations, 2):
        if not (isinstance(one.residual, Symbolic) and isinstance(other.residual, Symbolic)):
            continue
        ring = join(one.residual.ring, other.residual.ring)
        p, q = (ring.lift(e.residual.numerator, e.residual.ring) for e in (one, other))
        common = p.gcd(q)
        p = p / common
        q = q / common
        for i, (atom, dp, dq) in enumerate(zip(ring.atoms, p.degrees(), q.degrees())):
            work = len(p) * len(q) * int(dp * dq)
            if atom.parameters and 0 < work <= _MAX_RESULTANT:
                branch.budget.spend(work // 4)
                resultant = quotient(ring, p.resultant(q, i))
                if resultant != 0:
                    unless = (*one.unless, *other.unless, quotient(ring, common))
                    yield Equation(resultant, unless)


def guesses(equation: Equation, branch: Branch) -> Iterator[Branch]:
    """List some branches in which a stubborn equation may give way. They need not cover it."""
    for name in sorted(parameters_of(equation.residual)):
        for x in (ONE, ZERO, fmpq(2), -ONE):
            with suppress(Undefined, LimitError):
                yield branch.assigning(name, x)
