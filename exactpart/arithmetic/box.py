"""Signs that follow from bounds on each parameter alone. Most do, and then no solver is needed.

A box is a product of intervals, such as 0 < a <= 1 and n >= 1. Write each variable as its lower
bound plus t, or as its upper bound minus t: a choice for each variable is a corner. If at some
corner the coefficients of a polynomial in these t >= 0 all have one sign, then the polynomial has
that sign, or is 0, throughout the box. For example, n² - 1 is t² + 2t at the corner n = 1 + t.

The variables are the polynomial's atoms. Those that are no parameters get bounds of their own: π
lies between two rationals, and exp(a) > 0.
"""

from itertools import islice, product
from typing import NamedTuple

from flint import fmpq

from ..caching import cached
from .conditions import SIGNS, Condition, Relation, conjuncts, integer, relation, rewrite
from .enclosures import bounds, enclose, sign
from .precision import at_precision
from .rings import Atom
from .values import ZERO, Symbolic, generator
from .values import product as multiply

ANY_SIGN = frozenset({-1, 0, 1})
_POLE = 2  # stands among the signs for "undefined", which no relation allows
_MAX_CORNERS = 64  # that are tried for one polynomial
_MAX_DEGREE = 40  # of a polynomial that is tried at all


class Bound(NamedTuple):
    """The variable is `edge` + `side` * t, where t >= 0, or t > 0 if `strict`."""

    edge: fmpq
    side: int
    strict: bool

    def admits(self, x: fmpq) -> bool:
        t = (x - self.edge) * self.side
        return t > 0 if self.strict else t >= 0


class Box:
    """The bounds on single parameters that a condition states outright."""

    def __init__(self, condition: Condition) -> None:
        self.bounds: dict[str, dict[int, Bound]] = {}  # by name, and then by side
        self._stated = conjuncts(condition)
        for part in self._stated:
            if isinstance(part, Relation) and part.kind in (">", ">=", "=="):
                self._note(part.value, strict=part.kind == ">")
                if part.kind == "==":
                    self._note(-part.value, strict=False)

    def _note(self, x: Symbolic, strict: bool) -> None:
        """If x > 0, or x >= 0, bounds one atom, keep the tighter of that bound and an earlier."""
        if len(x.atoms) == 1 and x.is_polynomial and x.numerator.total_degree() == 1:
            slope, intercept = [*x.numerator.coeffs(), ZERO][:2]
            bound = Bound(-intercept / slope, sign(slope), strict)
            known = self.bounds.setdefault(x.atoms[0].name, {})
            if bound.side not in known or known[bound.side].admits(bound.edge):
                known[bound.side] = bound

    def simplify(self, condition: Condition) -> Condition:
        """Give a condition that is equivalent inside the box, less the factors of known sign."""
        return rewrite(condition, self._simplify)

    @cached
    def _simplify(self, given: Relation) -> Condition:
        if given.kind not in SIGNS:
            return given.kind == "integer" if self._is_whole(given.value) else given
        content, factors = given.value.factors
        known_sign = sign(content)  # of the factors that are dropped
        kept = []
        possible = {1}  # the signs that the product of those kept may have
        for factor, exponent in factors:
            signs = {s ** abs(exponent) for s in self.signs(factor)}
            if signs in ({1}, {-1}):
                known_sign *= signs.pop()
            else:
                kept.append(factor**exponent)
                possible = {s * t for s in possible for t in signs}
                if exponent < 0:
                    possible.add(_POLE)
        verdicts = {s * known_sign in SIGNS[given.kind] for s in possible}
        if len(verdicts) > 1:
            return relation(given.kind, multiply(kept) * known_sign)
        return all(verdicts)

    def _is_whole(self, x: Symbolic) -> bool:
        """Say whether x is a polynomial with whole coefficients in atoms stated to be whole."""
        has_whole_atoms = all(integer(generator(atom)) in self._stated for atom in x.atoms)
        return has_whole_atoms and x.is_polynomial and all(c.q == 1 for c in x.numerator.coeffs())

    @cached
    def signs(self, polynomial: Symbolic) -> frozenset[int]:
        """Give a set that holds every sign that the polynomial takes in the box."""
        possible = ANY_SIGN
        if polynomial.numerator.total_degree() <= _MAX_DEGREE:
            for corner in islice(product(*map(self._edges, polynomial.atoms)), _MAX_CORNERS):
                possible &= _signs_from(polynomial, dict(zip(polynomial.atoms, corner)))
                if len(possible) <= 1:
                    break
        return possible

    def _edges(self, atom: Atom) -> list[Bound | None]:
        """List the bounds of an atom, or only None if it has none."""
        if atom.name in self.bounds:
            return list(self.bounds[atom.name].values())
        if not atom.parameters and (ends := moderate_bounds(atom)):
            return [Bound(ends[0], 1, False), Bound(ends[1], -1, False)]
        if atom.kind in ("exp", "root", "abs"):
            return [Bound(ZERO, 1, atom.kind == "exp")]
        return [None]


def moderate_bounds(atom: Atom) -> tuple[fmpq, fmpq] | None:
    """Enclose a constant atom between rationals, unless it is huge or tiny."""
    with at_precision(48):
        ball = enclose(generator(atom))
        if not 1e-300 < abs(ball) < 1e300:
            return None
        return bounds(ball.lower())[0], bounds(ball.upper())[1]


def _signs_from(polynomial: Symbolic, corner: dict[Atom, Bound | None]) -> frozenset[int]:
    """Give the signs that the coefficients at one corner leave possible.

    A variable with no bound is harmless in an even power. The polynomial cannot be 0 if one of its
    terms is made of strictly positive t alone.
    """
    edges = [corner.get(atom) for atom in polynomial.ring.atoms]
    generators = polynomial.ring.generators.values()
    shifted = polynomial.numerator.compose(
        *(t * bound.side + bound.edge if bound else t for t, bound in zip(generators, edges))
    )
    signs = set()
    strict = False
    for exponents, coefficient in shifted.terms():
        used = [(bound, e) for bound, e in zip(edges, exponents) if e]
        if any(bound is None and e % 2 for bound, e in used):
            return ANY_SIGN
        signs.add(sign(coefficient))
        strict = strict or all(bound and bound.strict for bound, _ in used)
    if len(signs) > 1:
        return ANY_SIGN
    return frozenset(signs if strict else {0, *signs})
