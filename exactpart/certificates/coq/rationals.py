"""What Rationals.v and Refutations.v will compute. A file is written only if it comes out right.

Coq checks a counterexample, or that a point is in a range, by evaluating formulas in rational
numbers. Its evaluator knows less than the package's own: no roots, no poles of factorials. So the
same evaluation is rehearsed here, node for node on a `Term` (../evidence/terms.py), and what Coq
would reject, or would take too long over, is refused with the reason.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial

from flint import fmpq

from ...arithmetic.values import Undefined, product, total
from ...combinatorics import Composition
from ..evidence.terms import NoEvidence, Term

# Limits on the work that a file may ask of Coq.
_MAX_FACTORS = 2_000  # in one product
_MAX_BITS = 40_000  # in one number
_MAX_STEPS = 20_000_000  # nodes and factors evaluated, in all


class _Pole(Undefined):
    """As of (-1)!."""


class Rationals:
    """Evaluates terms at one rational value of each parameter, and counts Coq's steps."""

    def __init__(self, point: Mapping[str, fmpq]) -> None:
        self.point = point
        self.steps = 0

    def value(self, term: Term, sizes: Composition = (), i: int = 0) -> fmpq:
        """Evaluate at the state with these sizes, and at its block i, counted from 0.

        Raise `Undefined` where the term has no value, and `NoEvidence` where Coq cannot tell.
        """
        self.steps += 1
        here = partial(self.value, sizes=sizes, i=i)
        match term.node, term.parts:
            case "literal", _:
                return term.number
            case "name", _ if term.name in self.point:
                return self.point[term.name]
            case "name", _:
                size = sizes[i] if i < len(sizes) else 0
                return fmpq({"n": sum(sizes), "k": len(sizes), "n_j": size, "j": i + 1}[term.name])
            case "root", _:
                raise NoEvidence("Coq would have to compute with a square root")
            case "Floor", [f]:
                return fmpq(here(f).floor())
            case "Sum" | "Product", [f]:
                return (total if term.node == "Sum" else product)(self.each(f, sizes))
            case "sum over" | "prod over", _:
                return self._over_index(term, here)
        x = here(term.parts[0])
        try:
            y = here(term.parts[1])
        except _Pole:
            if term.node == "Over":
                raise NoEvidence(
                    "it divides by a factorial at a pole, which gives 0 only outside Coq"
                ) from None
            raise
        if term.node == "Branch":
            return here(term.parts[2 if _related(term.name, x, y) else 3])
        return small(self._operate(term, x, y))

    def _over_index(self, term: Term, here: Callable[[Term], fmpq]) -> fmpq:
        """The index is taken for one more parameter, at each of its values."""
        body, *ends = term.parts
        first, last = map(here, ends)
        if first.q != 1 or last.q != 1 or last - first > _MAX_FACTORS:
            raise NoEvidence(
                f"it has an index that is not whole, or runs past {_MAX_FACTORS:,} values"
            )
        outer = self.point
        values = []
        for index in range(int(first), int(last) + 1):
            self.point = {**outer, term.name: fmpq(index)}
            values.append(here(body))
        self.point = outer
        return small((total if term.node == "sum over" else product)(values))

    def each(self, term: Term, sizes: Composition) -> list[fmpq]:
        """Give a term's value at every block.

        Unless it reads the position j, one block of each size is enough. Coq works each out, so
        the steps are counted for all of them.
        """
        keys = range(len(sizes)) if "j" in term.reads else sizes
        values = {}
        for key, blocks in Counter(keys).items():
            before = self.steps
            values[key] = self.value(term, sizes, keys.index(key))
            self.steps += (self.steps - before) * (blocks - 1)
        if self.steps > _MAX_STEPS:
            raise NoEvidence(f"Coq would need more than {_MAX_STEPS:,} steps to evaluate it")
        return [values[key] for key in keys]

    def _operate(self, term: Term, x: fmpq, y: fmpq) -> fmpq:
        if term.node == "Over":
            if y:
                return x / y
            raise Undefined
        if term.node != "Factors":
            return {"Plus": x + y, "Minus": x - y, "Times": x * y}[term.node]
        if y.q != 1:
            raise NoEvidence("it has a power or a factorial whose value need not be rational")
        m = int(y)
        if abs(m) > _MAX_FACTORS:
            raise NoEvidence(f"it has a power or a factorial of over {_MAX_FACTORS:,} factors")
        self.steps += abs(m)
        if m >= 0:
            return product(x + i * term.number for i in range(m))
        if divisor := product(x + i * term.number for i in range(m, 0)):
            return 1 / divisor
        raise _Pole

    def holds(self, test: Term, truth: bool = True) -> bool:
        """Say whether Coq finds that a condition has this truth value. It may find neither."""
        if test.node == "Not":
            return self.holds(test.parts[0], not truth)
        if test.node == "And":
            return (all if truth else any)(self.holds(x, truth) for x in test.parts)
        try:
            return _related(test.name, *map(self.value, test.parts)) == truth
        except (Undefined, NoEvidence):
            return False


def small(x: fmpq) -> fmpq:
    """Give x back, unless it is too long for Coq."""
    if x.height_bits() > _MAX_BITS:
        raise NoEvidence(f"Coq would have to compute with numbers of over {_MAX_BITS:,} bits")
    return x


def _related(relation: str, x: fmpq, y: fmpq) -> bool:
    return {"Less": x < y, "Equal": x == y, "WholeApart": (x - y).q == 1}[relation]
