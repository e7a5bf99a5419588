"""What to try when no equation can be solved alone.

The search for exchangeable parameter values holds a `Branch`, which is a set of values, and some
`Equation`s, each of which says "this residual is 0, or else one of these weights is". A residual is
a quotient of polynomials in atoms: parameters, and functions of them such as x^r. The first two
functions here derive new equations that hold wherever the old ones do, so they lose no solution.
The third only guesses, and the caller still records the branch as unsolved.
"""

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
    atoms_of,
    generator,
    parameters_of,
    quotient,
)
from ..errors import LimitError
from .branch import Branch
from .constraints import Equation

_MAX_RESULTANT = 4_000  # the product of two polynomials' sizes and degrees


def by_convexity(equations: Sequence[Equation], branch: Branch) -> Equation | None:
    """Derive r(r - 1) = 0, if x^r is to be linear on three equally spaced points of one sign.

    For any other r the function is strictly convex or concave on each side of 0, so its second
    difference is not 0. The solver knows nothing of powers. It is told that fact, and that x^r is 0
    only at x = 0, and must then find the equations impossible unless r is 0 or 1.
    """
    atoms = {x for e in equations for x in atoms_of(e.residual) if x.kind == "^"}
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
    """Give a point x and the value x^r, with x scaled so that the points can be compared."""
    base, r = atom.arguments
    scale = abs(base.numerator.leading_coefficient()) if isinstance(base, Symbolic) else ONE
    return base / scale, generator(atom) / power(scale, r)


def by_elimination(equations: Sequence[Equation], branch: Branch) -> Iterator[Equation]:
    """List consequences of pairs of equations: a resultant is 0 wherever both polynomials are."""
    for one, other in combinations(equations, 2):
        x = one.residual
        y = other.residual
        if not (isinstance(x, Symbolic) and isinstance(y, Symbolic)):
            continue
        ring = join(x.ring, y.ring)
        p = ring.lift(x.numerator, x.ring)
        q = ring.lift(y.numerator, y.ring)
        # A common factor would make the resultant 0, so it becomes one more way out.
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
