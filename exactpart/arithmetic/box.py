"""Signs that follow from bounds on each parameter alone. Most do, and then no solver is needed.

Write each variable as its lower bound plus t, or its upper bound minus t. If the coefficients of
a polynomial in these t >= 0 all have one sign, the polynomial has that sign throughout the box.
"""

from dataclasses import dataclass
from itertools import islice, product

from flint import fmpq

from .conditions import SIGNS, Condition, Relation, conjuncts, relation, rewrite
from .enclosures import bounds, enclose
from .precision import at_precision
from .rings import Atom
from .values import ZERO, Symbolic, Value, generator
from .values import product as multiply

ANY_SIGN = frozenset({-1, 0, 1})
_MAX_CORNERS = 64
_MAX_DEGREE = 40


@dataclass(frozen=True)
class Bound:
    """The variable is `edge` + `side` * t, where t >= 0, or t > 0 if `strict`."""

    edge: fmpq
    side: int
    strict: bool

    def admits(self, x: Value) -> bool:
        t = (x - self.edge) * self.side
        return bool(t > 0 or (t == 0 and not self.strict))


class Box:
    """The bounds on single parameters that a condition states outright."""

    def __init__(self, condition: Condition) -> None:
        self.bounds: dict[str, dict[int, Bound]] = {}
        self._signs: dict[Symbolic, frozenset[int]] = {}
        self._simplified: dict[Relation, Condition] = {}
        for part in conjuncts(condition):
            if isinstance(part, Relation) and part.kind in (">", ">=", "=="):
                self._note(part.value, strict=part.kind == ">")
                if part.kind == "==":
                    self._note(-part.value, strict=False)

    def _note(self, x: Value, strict: bool) -> None:
        if len(x.atoms) == 1 and x.is_polynomial and x.numerator.total_degree() == 1:
            slope, intercept = [*x.numerator.coeffs(), ZERO][:2]
            bound = Bound(-intercept / slope, 1 if slope > 0 else -1, strict)
            known = self.bounds.setdefault(x.atoms[0].name, {})
            if bound.side not in known or known[bound.side].admits(bound.edge):
                known[bound.side] = bound

    def simplify(self, condition: Condition) -> Condition:
        """Give a condition that is equivalent inside the box, less the factors of known sign."""
        return rewrite(condition, self._simplify)

    def _simplify(self, given: Relation) -> Condition:
        if given.kind not in SIGNS:
            return given
        if given not in self._simplified:
            content, factors = given.value.factors
            scale, possible, open_factors = content / abs(content), {1}, []
            for factor, exponent in factors:
                signs = {s ** abs(exponent) for s in self.signs(factor)}
                if signs in ({1}, {-1}):
                    scale *= signs.pop()
                else:
                    open_factors.append(factor**exponent)
                    possible = {s * t for s in possible for t in signs}
                    if exponent < 0:  # a pole makes every relation false
                        possible.add(2)
            possible = {s * int(scale) for s in possible}
            allowed = SIGNS[given.kind]
            self._simplified[given] = possible <= allowed or (
                not possible.isdisjoint(allowed)
                and relation(given.kind, multiply(open_factors) * scale)
            )
        return self._simplified[given]

    def signs(self, polynomial: Symbolic) -> frozenset[int]:
        """Give a set that holds every sign that the polynomial takes in the box."""
        if polynomial not in self._signs:
            possible = ANY_SIGN
            if polynomial.numerator.total_degree() <= _MAX_DEGREE:
                edges = [self._edges(atom) for atom in polynomial.atoms]
                for corner in islice(product(*edges), _MAX_CORNERS):
                    possible &= _signs_from(polynomial, dict(zip(polynomial.atoms, corner)))
                    if len(possible) <= 1:
                        break
            self._signs[polynomial] = possible
        return self._signs[polynomial]

    def _edges(self, atom: Atom) -> list[Bound | None]:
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
    edges = [corner.get(atom) for atom in polynomial.ring.atoms]
    generators = polynomial.ring.generators.values()
    shifted = polynomial.numerator.compose(
        *(t * bound.side + bound.edge if bound else t for t, bound in zip(generators, edges))
    )
    signs, strict = set(), False
    for exponents, coefficient in shifted.terms():
        used = [(bound, e) for bound, e in zip(edges, exponents) if e]
        if any(bound is None and e % 2 for bound, e in used):
            return ANY_SIGN
        signs.add(1 if coefficient > 0 else -1)
        strict = strict or all(bound and bound.strict for bound, _ in used)
    if len(signs) > 1:
        return ANY_SIGN
    return frozenset(signs if strict else {0, *signs})
