"""What Rationals.v and Refutations.v will compute. A file is written only if it comes out right."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from ...arithmetic.values import ONE, Undefined, Value, product, total
from ...combinatorics import Composition
from ..evidence.steps import NoEvidence
from ..evidence.terms import Term

_MAX_FACTORS, _MAX_BITS, _MAX_STEPS = 2_000, 40_000, 20_000_000


class _Pole(Undefined):
    """As of (-1)!."""


class Rationals:
    """Evaluates terms at one rational value of each parameter, and counts Coq's steps."""

    def __init__(self, point: Mapping[str, Value]) -> None:
        self.point, self.steps = point, 0

    def value(self, term: Term, sizes: Composition = (), i: int = 0) -> Value:
        """Raise `Undefined` where the term has no value, and `NoEvidence` where Coq cannot tell."""
        self.steps += 1
        if term.node == "literal":
            return ONE * term.detail
        if term.node == "name":
            if term.detail in self.point:
                return self.point[term.detail]
            size = sizes[i] if i < len(sizes) else 0
            return ONE * {"n": sum(sizes), "k": len(sizes), "n_j": size, "j": i + 1}[term.detail]
        if term.node == "root":
            raise NoEvidence("Coq would have to compute with a square root")
        if term.node in ("Sum", "Product"):
            return (total if term.node == "Sum" else product)(self.each(term.parts[0], sizes))
        if term.node == "Indexed":
            return self._over_index(term, sizes, i)
        x = self.value(term.parts[0], sizes, i)
        try:
            rest = [self.value(part, sizes, i) for part in term.parts[1:2]]
        except _Pole:
            if term.node == "Over":
                raise NoEvidence(
                    "it divides by a factorial at a pole, which gives 0 only outside Coq"
                ) from None
            raise
        if term.node == "Floor":
            return ONE * x.floor()
        if term.node == "Branch":
            return self.value(term.parts[2 if _related(term.detail, x, *rest) else 3], sizes, i)
        return small(self._operate(term, x, *rest))

    def _over_index(self, term: Term, sizes: Composition, i: int) -> Value:
        (adds, index), body = term.detail, term.parts[0]
        first, last = (self.value(end, sizes, i) for end in term.parts[1:])
        if first.q != 1 or last.q != 1 or last - first > _MAX_FACTORS:
            raise NoEvidence(
                f"it has an index that is not whole, or runs past {_MAX_FACTORS:,} values"
            )
        outer, values = self.point, []
        for x in range(int(first), int(last) + 1):
            self.point = {**outer, index: ONE * x}
            values.append(self.value(body, sizes, i))
        self.point = outer
        return small((total if adds else product)(values))

    def each(self, term: Term, sizes: Composition) -> list[Value]:
        """Give a term's value at every block. Coq works each out, even for blocks of one size."""
        keys = range(len(sizes)) if "j" in term.reads else sizes
        values: dict[int, Value] = {}
        counts = Counter(keys)
        for i, key in enumerate(keys):
            if key not in values:
                before = self.steps
                values[key] = self.value(term, sizes, i)
                self.steps += (self.steps - before) * (counts[key] - 1)
        if self.steps > _MAX_STEPS:
            raise NoEvidence(f"Coq would need more than {_MAX_STEPS:,} steps to evaluate it")
        return [values[key] for key in keys]

    def _operate(self, term: Term, x: Value, y: Value) -> Value:
        if term.node == "Factors":
            if y.q != 1:
                raise NoEvidence("it has a power or a factorial whose value need not be rational")
            if abs(y) > _MAX_FACTORS:
                raise NoEvidence(f"it has a power or a factorial of over {_MAX_FACTORS:,} factors")
            self.steps += abs(int(y))
            factors = product(x + term.detail * i for i in range(*sorted((0, int(y)))))
            x, y = (factors, ONE) if y >= 0 else (ONE, factors)
        elif term.node != "Over":
            return {"Plus": x + y, "Minus": x - y, "Times": x * y}[term.node]
        if y == 0:
            raise Undefined if term.node == "Over" else _Pole
        return x / y

    def holds(self, test: Term, truth: bool = True) -> bool:
        if test.node == "Not":
            return self.holds(test.parts[0], not truth)
        if test.node == "And":
            return (all if truth else any)(self.holds(x, truth) for x in test.parts)
        try:
            return _related(test.detail, *map(self.value, test.parts)) == truth
        except (Undefined, NoEvidence):
            return False


def small(x: Value) -> Value:
    if x.height_bits() > _MAX_BITS:
        raise NoEvidence(f"Coq would have to compute with numbers of over {_MAX_BITS:,} bits")
    return x


def _related(relation: str, x: Value, y: Value) -> bool:
    return {"Less": x < y, "Equal": x == y, "WholeApart": (x - y).q == 1}[relation]
