"""Polynomial rings over the rationals whose generators, the atoms, are parameters and irrationals.

An atom is whatever cannot be taken apart by + - * /: a parameter a, or a call such as exp(a), √2 or
floor(n/2). Its `kind` names the function, and three kinds use an integer q, the `order`:

    "exp"     exp(u/q)
    "root"    x^(1/q), for a polynomial x
    "rgamma"  1/Γ(x + q), over `values.gamma_scale`

Atoms of such a kind and with one argument form a family, and a ring holds one of each family:

    exp(u/q) and x^(1/q)   are powers of the atom whose order is the least common multiple;
    1/Γ(x + q)             is (x + q)(x + q + 1)... times the atom with the greatest order.

With the relation g^q = x for each root g, every step is an identity between real numbers. So a
polynomial that reduces to 0 is 0. The converse is never assumed: atoms may have other relations.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import lcm
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

Polynomial: TypeAlias = fmpq_mpoly

MAX_ORDER = 120  # past it, a root or an exponential stands alone: degrees would grow too large


@dataclass(frozen=True)
class Atom:
    """A parameter, or the function `kind` at `arguments`, which are values or conditions.

    The name spells out the whole call, so two atoms are equal if their names are. `parameters` are
    those on which it depends, and `depth` counts the calls that are nested in it.
    """

    name: str
    kind: str = field(default="parameter", compare=False)
    arguments: tuple[Any, ...] = field(default=(), compare=False)
    order: int = field(default=1, compare=False)
    parameters: frozenset[str] = field(default=frozenset(), compare=False)
    depth: int = field(default=0, compare=False)

    @staticmethod
    def of(kind: str, *arguments: object, order: int = 1) -> Atom:
        """Give the atom for the function `kind` at these arguments."""
        return Atom(
            f"{kind}[{fmpz(order)}]({', '.join(map(str, arguments))})",
            kind,
            arguments,
            order,
            parameters_of(*arguments),
            1 + max((atom.depth for atom in atoms_of(*arguments)), default=0),
        )

    def merged(self, other: Atom) -> Atom | None:
        """Give the atom in which both can be written, if they are of one family."""
        if self == other:
            return self
        has_family = self.kind in ("exp", "root", "rgamma")
        if not has_family or self.kind != other.kind or self.arguments != other.arguments:
            return None
        if self.kind == "rgamma":
            near = abs(self.order - other.order) <= MAX_ORDER
            return max(self, other, key=lambda atom: atom.order) if near else None
        order = lcm(self.order, other.order)
        return Atom.of(self.kind, *self.arguments, order=order) if order <= MAX_ORDER else None


class HasAtoms:
    """Something that is written in atoms: a symbolic value, or a condition on such values."""

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        """The atoms that occur in it, but not those inside their arguments."""
        raise NotImplementedError

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The names of the parameters on which it depends, at any depth."""
        return frozenset[str]().union(*(atom.parameters for atom in self.atoms))


def atoms_of(*values: object) -> tuple[Atom, ...]:
    """List the atoms of values or conditions, each once. A rational or a bool has none."""
    atoms = (atom for x in values if isinstance(x, HasAtoms) for atom in x.atoms)
    return tuple(dict.fromkeys(atoms))


def parameters_of(*values: object) -> frozenset[str]:
    """Give the names of the parameters on which some values, or conditions, depend."""
    return frozenset[str]().union(*[x.parameters for x in values if isinstance(x, HasAtoms)])


class Ring:
    """Q[atoms], modulo the relations of its roots. `ring_of` makes one."""

    def __init__(self, atoms: tuple[Atom, ...]) -> None:
        self.atoms = atoms
        self.context = fmpq_mpoly_ctx.get(tuple(atom.name for atom in atoms), "lex")
        self.generators = dict(zip(atoms, self.context.gens()))
        self.one = self.context.constant(1)
        self._images: dict[Ring, list[Polynomial | None]] = {}
        # An atom precedes those inside it, so g^q leads its relation, and division reduces by it.
        self.relations = [
            generator**atom.order - self._argument(atom)[0]
            for atom, generator in self.generators.items()
            if atom.kind == "root"
        ]

    def __reduce__(self) -> tuple[object, ...]:
        return _ring, (self.atoms,)

    def reduce(self, polynomial: Polynomial) -> Polynomial:
        """Bring the exponent of each root below its order."""
        for relation in self.relations:
            polynomial %= relation
        return polynomial

    def lift(self, polynomial: Polynomial, source: Ring) -> Polynomial:
        """Rewrite a polynomial of another ring, whose atoms in use this ring can express."""
        if source is self:
            return polynomial
        if polynomial.is_one():
            return self.one
        if source not in self._images:
            self._images[source] = [self._image(atom) for atom in source.atoms]
        images = self._images[source]
        if any(image is None and d > 0 for image, d in zip(images, polynomial.degrees())):
            raise ArithmeticError(f"{polynomial} cannot be written in {self.context}")
        return polynomial.compose(*(x or self.one for x in images), ctx=self.context)

    def _image(self, atom: Atom) -> Polynomial | None:
        """Write an atom in this ring's member of its family, or give None if there is none."""
        if atom in self.generators:
            return self.generators[atom]
        for own, generator in self.generators.items():
            if own.merged(atom) != own:
                continue
            if atom.kind != "rgamma":
                return generator ** (own.order // atom.order)
            p, q = self._argument(atom)
            # For x = p/q, the atom of order s is (p + q s) times that of order s + 1.
            for shift in range(atom.order, own.order):
                generator = generator * (p + q * shift)
            return generator
        return None

    def _argument(self, atom: Atom) -> tuple[Polynomial, Polynomial]:
        """Give the numerator and the denominator under a root or a Gamma."""
        (x,) = atom.arguments
        if isinstance(x, fmpq):
            return self.one * x, self.one
        inner = ring_of(*x.atoms)
        p, q = (self.lift(inner.lift(f, x.ring), inner) for f in (x.numerator, x.denominator))
        return p, q


def ring_of(*atoms: Atom) -> Ring:
    """Give the smallest ring in which these atoms, and their identities, can be written."""
    waiting = sorted(set(atoms), key=lambda atom: atom.name)
    kept: list[Atom] = []
    while waiting:
        atom = waiting.pop()
        if atom.kind in ("root", "rgamma"):  # their identities are written in their arguments
            waiting.extend(atoms_of(*atom.arguments))
        for i, other in enumerate(kept):
            if both := atom.merged(other):
                kept[i] = both
                break
        else:
            kept.append(atom)
    return _ring(tuple(sorted(set(kept), key=lambda atom: (-atom.depth, atom.name))))


@lru_cache(maxsize=1 << 14)
def _ring(atoms: tuple[Atom, ...]) -> Ring:
    """Give one object for each tuple of atoms, so that rings can mostly be compared by `is`."""
    return Ring(atoms)


@lru_cache(maxsize=1 << 14)
def join(first: Ring, second: Ring) -> Ring:
    """Give a ring in which the polynomials of both can be written."""
    return ring_of(*first.atoms, *second.atoms)
