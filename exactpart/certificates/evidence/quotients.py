"""A formula's value at a state with symbols in it, as N/D, by the rules of Evaluation.v."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

from ...arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Value,
    numerator_and_denominator,
    parameters_of,
    symbol,
)
from ...formulas.expression import call
from ...formulas.printing import plain
from ...formulas.writing import formula_of
from .known import Absurd, Known, Split
from .polynomials import coefficients, small
from .steps import Claim, Fact, Lemma, NoEvidence
from .terms import Term, apply, factorial, identifier

_MAX_FACTORS = 60


class Quotient(NamedTuple):
    above: Value
    below: Value
    proof: Lemma | Claim

    @property
    def value(self) -> Value:
        return self.above if self.below == 1 else self.above / self.below


class Place(NamedTuple):
    """Where a formula is read: Coq's names for the sizes and the block, and each name's value."""

    sizes: str
    seat: str
    values: dict[str, Quotient]
    state: str = ""  # the proof that the sizes are a state

    def with_state(self, sizes: str, state: str, n: Value, k: Value) -> Place:
        more = {"n": _whole(n, f"by_items {state}"), "k": _whole(k, f"by_blocks {state}")}
        return Place(sizes, "0", self.values | more, state)

    def with_block(self, seat: str, block: Lemma | str, size: Value, position: Value) -> Place:
        more = {
            "n_j": Quotient(size, ONE, Lemma("by_size {}", block)),
            "j": Quotient(position, ONE, Lemma("by_position {}", block)),
        }
        return self._replace(seat=seat, values=self.values | more)


def _whole(x: Value, proof: str) -> Quotient:
    return Quotient(x, ONE, Lemma(proof))


def learn_state(known: Known, place: Place) -> None:
    n, k = (place.values[name].above for name in ("n", "k"))
    about = Lemma(f"about_state {place.state}")
    known.wholes["n"] = Fact("whole", n, part(about, 0))
    known.wholes["k"] = Fact("whole", k, part(about, 1))
    known.add(Fact(">=", n - 1, part(about, 2, last=True)))
    known.add(Fact(">=", k - 1, part(about, 2)))
    known.add(Fact(">=", n - k, part(about, 3, last=True)))


def learn_block(known: Known, place: Place, block: str) -> Lemma:
    n, k, size = (place.values[name].above for name in ("n", "k", "n_j"))
    about = Lemma(f"about_block {place.state} {block}")
    (name,) = size.parameters
    known.wholes[name] = Fact("whole", size, part(about, 0))
    known.add(Fact(">=", size - 1, part(about, 1)))
    known.add(Fact(">=", n - k + 1 - size, part(about, 2)))
    return part(about, 3, last=True)  # if k = 1, it is the only block


def part(conjunction: Any, index: int, last: bool = False) -> Lemma:
    for _ in range(index):
        conjunction = Lemma("proj2 {}", conjunction)
    return conjunction if last else Lemma("proj1 {}", conjunction)


def cancelled(q: Quotient, statement: Lemma, rule: str) -> Quotient:
    """State a quotient in lowest terms. The statement lacks only its N and D."""
    above, below = numerator_and_denominator(q.value)
    proof = Lemma(
        rule + " {} {} {} {} ltac:(from I) ltac:(from I)", q.below / below, above, below, q.proof
    )
    whole = Lemma(statement.template + " {} {}", *statement.arguments, above, below)
    return Quotient(above, below, Claim(whole, proof))


@dataclass
class Reader:
    """Reads formulas at one place. `defined`, if given, is the proof that a formula is defined."""

    known: Known
    place: Place
    _read: dict[Term, Quotient] = field(default_factory=dict)

    def at(self, place: Place) -> Reader:
        return Reader(self.known, place)

    def value(self, term: Term, defined: Lemma | None = None) -> Quotient:
        if term not in self._read:
            statement = Lemma("computes {} {} {}", term, self.place.sizes, self.place.seat)
            self._read[term] = cancelled(self._value(term, defined), statement, "cancelled")
        return self._read[term]

    def _value(self, term: Term, defined: Lemma | None) -> Quotient:
        def inner(i: int) -> Lemma | None:
            return defined and part(defined, i)

        match term.node, term.parts:
            case "literal", _:
                return _whole(ONE * term.detail, f"by_literal ({term.text}) 1")
            case "name", _:
                return self.place.values[term.detail]
            case "Plus" | "Minus" | "Times", (f, g):
                (a, b, x), (c, d, y) = self._value(f, inner(0)), self._value(g, inner(1))
                above = {"Plus": a * d + c * b, "Minus": a * d - c * b, "Times": a * c}[term.node]
                return Quotient(
                    small(above), small(b * d), Lemma(f"by_{term.node.lower()} {{}} {{}}", x, y)
                )
            case "Over", (f, g):
                (a, b, x), (c, d, y) = self._value(f, inner(0)), self.value(g, inner(1))
                if defined:
                    nonzero = Fact("!=", c, Lemma("divides {} {}", y, part(defined, 2, last=True)))
                    self.known.add(nonzero)
                else:
                    nonzero = self.known.require("!=", c)
                return Quotient(a * d, b * c, Lemma("by_over {} {} {}", x, y, nonzero))
            case "Factors", _ if term.of and (reciprocal := self._reciprocal(term, term.of)):
                return reciprocal
            case "Factors", (f, g):
                base, m = self.value(f, inner(0)), self.count(term, inner(1))
                if defined and not isinstance(m.above, Symbolic) and m.above < 0:
                    template = "first_divisor {} {} {} {} ltac:(from I)"
                    lemma = Lemma(
                        template,
                        ONE * term.detail,
                        base.proof,
                        m.proof,
                        part(defined, 2, last=True),
                    )
                    self.known.add(Fact("!=", base.above - base.below * term.detail, lemma))
                return self._factors(term, base, m)
            case "Branch", _:
                return self._branch(term, defined)
            case "Floor", (f,):
                return self._floor(self.value(f, defined))
            case "Indexed", _:
                return self._over_index(term)
            case "root", (f,):
                return self._root(self.at(Place("[]", "0", self.place.values)).value(f))
        return self._over_blocks(term)

    def count(self, term: Term, defined: Lemma | None = None) -> Quotient:
        """Read the number of factors, which must be a polynomial."""
        m = self.value(term.parts[1], defined)
        if m.below != 1:
            raise _not_whole(term)
        return m

    def shift(
        self, term: Term, h: int, x: Value, y: Value, start: Value, end: Value
    ) -> Quotient | None:
        """Give the ratio as x/y (x/y + h) ... goes from `start` factors to `end`, if near."""
        steps = self.known.reduced(end - start)[0]
        if isinstance(steps, Symbolic):
            return None
        if steps.q != 1:
            raise _not_whole(term)
        if abs(steps) > _MAX_FACTORS:
            raise NoEvidence(f"{_quoted(term)} has more than {_MAX_FACTORS} factors")
        d = abs(int(steps))
        factors = reduce(
            lambda so_far, i: small(so_far * (x + ((start if steps >= 0 else end) + i) * h * y)),
            range(d),
            ONE,
        )
        equal = self.known.require("==", end - start - steps)
        arguments = h, x, y, start, end, str(d), equal
        if steps >= 0:
            return Quotient(factors, y**d, Lemma("up {} {} {} {} {} {} ltac:(from {})", *arguments))
        if not (nonzero := self.known.show("!=", factors)):
            raise NoEvidence(f"{_quoted(term)} may be at a pole")
        template = "down {} {} {} {} {} {} ltac:(from {}) ltac:(from {})"
        return Quotient(y**d, factors, Lemma(template, *arguments, nonzero))

    def _reciprocal(self, term: Term, m: Term) -> Quotient | None:
        """Give 1/m! from m!, where m is at least 0."""
        count = self.value(m)
        if count.below != 1 or not (sign := self.known.show(">=", count.above)):
            return None
        x = self.value(replace(factorial(m), source=term.source))
        template = "by_reciprocal {} ltac:(from {}) {} {}"
        proof = Lemma(template, count.proof, sign, x.proof, self.known.require("!=", x.above))
        return Quotient(x.below, x.above, proof)

    def _factors(self, term: Term, base: Quotient, m: Quotient) -> Quotient:
        """Count on from no factors, or from a product that has a name. Or else give it one."""
        known, h, key = self.known, term.detail, ("factors", term.detail, base.value)
        named = known.memory.get(key, ())
        for start, value, proof in ((ZERO, ONE, Lemma("no_factors _ _")), *named):
            if ratio := self.shift(term, h, base.above, base.below, start, m.above):
                lemma = Lemma("by_factors {} {} {} {}", base.proof, m.proof, ratio.proof, proof)
                return Quotient(value * ratio.above, ratio.below, lemma)
        if not (whole := known.whole(m.above)):
            raise _not_whole(term)
        if h < 0 or base.below != 1:
            raise NoEvidence(f"{_quoted(term)} is no rational function")
        signs = known.require(">", base.above), whole, known.require(">=", m.above)
        template = "a_positive_product {} {} {} ltac:(from I) {} {} {}"
        lemma = Lemma(template, h, base.above, m.above, *signs)
        arguments = map(formula_of, (base.above, m.above))
        witness = known.witness("v", lemma, call("rf" if h else "^", *arguments))
        known.add(Fact(">", witness.variable, part(witness, 0)))
        known.memory[key] = (*named, (m.above, witness.variable, part(witness, 1, last=True)))
        return self._factors(term, base, m)

    def _branch(self, term: Term, defined: Lemma | None) -> Quotient:
        f, g, yes, no = term.parts
        both = defined and Lemma("conj {} (conj {} I)", part(defined, 0), part(defined, 1))
        gap = self.value(apply("Minus", f, g), both)
        if term.detail == "WholeApart":
            raise NoEvidence("it asks whether a value is whole inside `if`")
        truth, test = self.known.decide(*(tested(term.detail, x, gap) for x in (True, False)))
        case = term.detail, str(truth).lower()
        taken = defined and Lemma(
            "taken {} {} {} {} {} {} {} {} ltac:(from {})",
            *case,
            *term.parts,
            defined,
            gap.proof,
            test,
        )
        chosen = self.value(yes if truth else no, taken)
        template = "@by_branch _ _ {} {} {} {} {} {} _ _ _ _ {} ltac:(from {}) {}"
        return chosen._replace(
            proof=Lemma(template, *case, *term.parts, gap.proof, test, chosen.proof)
        )

    def _floor(self, x: Quotient) -> Quotient:
        known, key = self.known, ("floor", x.value)
        if key not in known.memory:
            meaning = call("floor", formula_of(x.value))
            known.memory[key] = witness = known.witness("z", Lemma("a_floor {}", x.proof), meaning)
            z = witness.variable
            known.wholes[z.atoms[0].name] = Fact("whole", z, part(witness, 0))
            known.add(Fact(">=", (x.above - z * x.below) * x.below, part(witness, 1)))
            known.add(Fact(">", ((z + 1) * x.below - x.above) * x.below, part(witness, 2)))
        witness = known.memory[key]
        proof = Lemma("{} _ _ _ {}", part(witness, 3, last=True), x.proof)
        return Quotient(witness.variable, ONE, proof)

    def _root(self, x: Quotient) -> Quotient:
        known, key = self.known, ("root", x.value)
        if key not in known.memory:
            sign = known.require(">=", x.above * x.below)
            lemma = Lemma("a_root {} ltac:(from {})", x.proof, sign)
            known.memory[key] = witness = known.witness(
                "s", lemma, call("sqrt", formula_of(x.value))
            )
            s = witness.variable
            known.add(Fact(">=", s, part(witness, 0)))
            known.add(Fact("==", s * s * x.below - x.above, part(witness, 1)))
        witness = known.memory[key]
        proof = Lemma("by_name ({} _ {})", part(witness, 2, last=True), x.proof)
        return Quotient(witness.variable, ONE, proof)

    def ends(self, term: Term) -> tuple[Quotient, Quotient]:
        """Read the first and the last index of a product."""
        first, last = map(self.value, term.parts[1:])
        if term.detail[0] or first.below != 1 or last.below != 1:
            raise NoEvidence(f"{_quoted(term)} is no product between two whole numbers")
        return first, last

    def factor(self, term: Term, at: Value) -> Quotient:
        """Give a product's factor at one index."""
        body, index = term.parts[0], identifier(term.detail[1])
        values = self.place.values | {term.detail[1]: _whole(at, f"by_name Is_{index}")}
        x = Reader(self.known.copy(), self.place._replace(values=values)).value(body)
        each = f"forall the_{index}, named {{}} (real the_{index}) -> computes" + " {}" * 5
        statement = Lemma(each, at, body, self.place.sizes, self.place.seat, x.above, x.below)
        claim = Claim(statement, x.proof, [f"the_{index}", f"Is_{index}"])
        return x._replace(proof=claim)

    def _over_index(self, term: Term) -> Quotient:
        first, last = self.ends(term)
        low, high, gap = (
            self.known.whole(first.above),
            self.known.whole(last.above),
            last.above - first.above,
        )
        if not low or not high or isinstance(gap, Symbolic) or gap > 0:
            raise NoEvidence(f"{_quoted(term)} is no rational function")
        if gap < 0:
            return Quotient(
                ONE,
                ONE,
                Lemma(
                    "by_no_factor _ {} {} {} {} ltac:(from I)", first.proof, last.proof, low, high
                ),
            )
        x = self.factor(term, first.above)
        template = "by_one_factor {} {} {} {} ltac:(from I) {}"
        return x._replace(
            proof=Lemma(template, factor_of(term), first.proof, last.proof, low, x.proof)
        )

    def _over_blocks(self, term: Term) -> Quotient:
        """A sum of terms a n_j + b is a n + b k. Of any other, it is enough that it is positive."""
        known, place, (f,) = self.known, self.place, term.parts
        if place.sizes == "[1%nat]" and term.node == "Product":
            only = self.at(place.with_block("0", "(proj2 first_state)", ONE, ONE)).value(f)
            return only._replace(proof=Lemma("by_only_block {}", only.proof))
        key = term.text, place.sizes
        if key not in known.memory:
            size, position = known.fresh("x"), known.fresh("y")
            names = [f"u_{size}", symbol(size), symbol(position), f"Block_{size}"]
            inside = Reader(known.copy(), place.with_block(names[0], names[3], *names[1:3]))  # type: ignore[arg-type]
            learn_block(inside.known, inside.place, f"Block_{size}")
            try:
                x = inside.value(f)
                known.memory[key] = self._linear_sum(term, x, names) or self._positive(
                    term, inside, names
                )
            except (Split, Absurd, NoEvidence):
                reason = f"{_quoted(term)} is neither linear in the sizes nor plainly positive"
                raise NoEvidence(reason) from None
        return known.memory[key]

    def _for_each_block(self, statement: Lemma, proof: Lemma, names: list[Any]) -> Claim:
        each = Lemma(
            "forall {0} {1} {2}, block {3} {0} {1} {2} -> {4}",
            *names[:3],
            self.place.sizes,
            statement,
        )
        return Claim(each, proof, names)

    def _linear_sum(self, term: Term, x: Quotient, names: list[Any]) -> Quotient | None:
        (size,), (f,), place = names[1].parameters, term.parts, self.place
        b, a, *higher = [*coefficients(x.above, size), ZERO]
        outer = parameters_of(*(x.above for x in place.values.values()))
        if term.node != "Sum" or any(higher) or not parameters_of(a, b, x.below) <= outer:
            return None
        statement = Lemma(
            "computes {} {} {} ({} * {} + {}) {}", f, place.sizes, names[0], a, names[1], b, x.below
        )
        restated = Lemma(
            "cancelled 1 ({} * {} + {}) {} {} ltac:(from I) ltac:(from I)",
            a,
            names[1],
            b,
            x.below,
            x.proof,
        )
        each = self._for_each_block(statement, restated, names)
        proof = Lemma("by_linear_sum {} {} {} {} {} {}", f, a, b, x.below, place.state, each)
        return Quotient(a * place.values["n"].above + b * place.values["k"].above, x.below, proof)

    def _positive(self, term: Term, inside: Reader, names: list[Any]) -> Quotient:
        (f,), place = term.parts, self.place
        x = inside.value(f)
        sign = inside.known.require(">", x.above * x.below)
        statement = Lemma("is_positive {} {} {}", f, place.sizes, names[0])
        each = self._for_each_block(
            statement, Lemma("positive_by {} ltac:(from {})", x.proof, sign), names
        )
        adds = str(term.node == "Sum").lower()
        lemma = Lemma("positive_over_blocks {} {} {} {}", adds, f, place.state, each)
        witness = self.known.witness("G", lemma, term.source)
        self.known.add(Fact(">", witness.variable, part(witness, 0)))
        return Quotient(witness.variable, ONE, Lemma("proj2 {} _", witness))


def factor_of(term: Term) -> Lemma:
    """Give a product's factor, as a function of the index."""
    return Lemma(f"fun the_{identifier(term.detail[1])} : number => {{}}%formula", term.parts[0])


def _quoted(term: Term) -> str:
    return plain(term.source) if term.source else "a factor"


def _not_whole(term: Term) -> NoEvidence:
    return NoEvidence(f"{_quoted(term)} need not be a product of a whole number of factors")


def tested(relation: str, truth: bool, gap: Quotient, reason: Lemma | None = None) -> Fact:
    """Say what it means for f - g that f < g or f = g, or that it is not so."""
    if relation == "Equal":
        return Fact("==" if truth else "!=", gap.above, reason)
    signed = gap.above * gap.below
    return Fact(">", -signed, reason) if truth else Fact(">=", signed, reason)
