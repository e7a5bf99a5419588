"""A formula's value at a state with symbols in it, as a quotient of polynomials N/D, with a proof.

A `Term` is a formula as it was typed (terms.py), a `Place` says at which state and block it is
read (places.py), and `Known` holds the signs that are known there (known.py). The result is a
`Reading`: N, D, and a proof that the formula is defined there, that D != 0, and that the value is
N/D. Evaluation.v calls this statement `computes`, and has a lemma for each kind of term:

    f + g, f g, f/g   N/D + N'/D' = (N D' + N' D)/(D D'), and so on. A divisor must not be 0.
    a branch          the comparison is settled, or else the argument is split into its two cases
    x (x + h) ⋯       a fixed number of factors is multiplied out
    a sum of a n_j + b over the blocks is a n + b k

A value that is no rational function gets a new variable, an `Auxiliary`, of which a little is
known: a floor, a square root, a positive product of m factors, a value of Γ, or a sum or product
of positive terms over the blocks. That is enough where it cancels from the probabilities.

Each reading is put together from those of the formula's parts by the lemma for its kind, so Coq
can check it. What cannot be read raises `NoEvidence`.
"""

from __future__ import annotations

from dataclasses import replace

from flint import fmpq

from ...arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Value,
    numerator_and_denominator,
    parameters_of,
    symbol,
)
from ...formulas.expression import Name, call
from ...formulas.printing import plain
from ...formulas.writing import formula_of
from .known import Absurd, Known, Split
from .places import Place, learn_block, literal, named
from .polynomials import coefficients, small
from .steps import Argument, Claim, Lemma, Naming, Phrase, Reading, Step, split
from .terms import NoEvidence, Term, factorial, minus, term_of

_MAX_FACTORS = 60  # that are multiplied out


def cancelled(x: Reading, lemma: str, statement: str, *subject: Argument) -> Reading:
    """Bring x to lowest terms N/D, and claim the statement of that name about the subject, N, D."""
    above, below = numerator_and_denominator(x.value)
    proof = Lemma(lemma, x.below / below, above, below, x.proof)
    return Reading(above, below, Claim(Phrase(statement, *subject, above, below), proof))


def compared(relation: str, truth: bool, gap: Reading) -> tuple[str, Value]:
    """Say what it means for the gap f - g = N/D that f < g or f = g, or that it is not so."""
    if relation == "Equal":
        return "==" if truth else "!=", gap.above
    signed = gap.above * gap.below  # N D has the sign of N/D
    return (">", -signed) if truth else (">=", signed)


class Reader:
    """Reads formulas at one place, and adds to `known` what it learns on the way.

    Several methods take `defined`, a proof that the formula has a value here, if one is at hand.
    Then no divisor need be shown to differ from 0: on the contrary, that is learned.
    """

    def __init__(self, known: Known, place: Place) -> None:
        self.known = known
        self.place = place
        self._read: dict[Term, Reading] = {}

    def value(self, term: Term, defined: Step | None = None) -> Reading:
        """Read a formula, in lowest terms."""
        if term not in self._read:
            subject = term, self.place.sizes, self.place.seat
            x = self._uncancelled(term, defined)
            self._read[term] = cancelled(x, "cancelled", "computes", *subject)
        return self._read[term]

    def _uncancelled(self, term: Term, defined: Step | None) -> Reading:
        match term.written:
            case "over_factorial", [m] if reciprocal := self._reciprocal(term, m):
                return reciprocal
            case _, [m] if self.is_gamma(term):
                return self._gamma(term, self.value(m))
        # An operation is defined if its two parts are, and if it has a result at their values.
        of_f, of_g, has_result = split(defined, 3) if defined else (None, None, None)
        match term.node, term.parts:
            case "literal", _:
                return literal(term.number)
            case "name", _:
                return self.place.values[term.name]
            case "Plus" | "Minus" | "Times", (f, g):
                a, b, x = self._uncancelled(f, of_f)
                c, d, y = self._uncancelled(g, of_g)
                above = {"Plus": a * d + c * b, "Minus": a * d - c * b, "Times": a * c}[term.node]
                return Reading(small(above), small(b * d), Lemma("by_" + term.node.lower(), x, y))
            case "Over", (f, g):
                a, b, x = self._uncancelled(f, of_f)
                c, d, y = self.value(g, of_g)
                if has_result:
                    nonzero = self.known.learn("!=", c, Lemma("divides", y, has_result))
                else:
                    nonzero = self.known.require("!=", c)
                return Reading(a * d, b * c, Lemma("by_over", x, y, nonzero))
            case "Factors", (f, _):
                base = self.value(f, of_f)
                count = self.count(term, of_g)
                # With fewer than no factors it divides by x - h, which is then not 0.
                if has_result and isinstance(count.above, fmpq) and count.above < 0:
                    lemma = Lemma("first_divisor", term.number, base.proof, count.proof, has_result)
                    self.known.learn("!=", base.above - base.below * term.number, lemma)
                return self._factors(term, base, count)
            case "Branch", _:
                of_gap = Lemma("both_defined", of_f, of_g) if of_f and of_g else None
                side, is_taken = self.side(term, of_gap)
                of_side = defined and Lemma("taken", is_taken, defined)
                return self.value(side, of_side).by("by_side", is_taken)
            case "Floor", (f,):
                return self._floor(self.value(f, defined))
            case "root", (f,):
                return self._root(Reader(self.known, Place(self.place.values)).value(f))
            case "Sum" | "Product", (f,):
                return self._over_blocks(term, f)
        return self._over_index(term)

    # Powers and factorials: x (x + h) ⋯ with m factors

    def count(self, term: Term, defined: Step | None = None) -> Reading:
        """Read the number of factors, which must be a polynomial."""
        m = self.value(term.parts[1], defined)
        if m.below != 1:
            raise _not_whole(term)
        return m

    def shift(
        self, term: Term, h: fmpq, x: Value, y: Value, start: Value, end: Value
    ) -> Reading | None:
        """Give the ratio by which (x/y) (x/y + h) ⋯ changes, from `start` factors to `end`.

        It is the product of the factors gained, or 1 over that of the factors lost. Give None if
        their number is not fixed.
        """
        gain = self.known.reduced(end - start)
        if isinstance(gain, Symbolic):
            return None
        if gain.q != 1:
            raise _not_whole(term)
        number = abs(int(gain))
        if number > _MAX_FACTORS:
            raise NoEvidence(f"{_quoted(term)} has more than {_MAX_FACTORS} factors")
        fewer = start if gain >= 0 else end
        factors: Value = ONE
        for i in range(number):
            factors = small(factors * (x + (fewer + i) * h * y))
        arguments = h, x, y, start, end, number, self.known.require("==", end - start - gain)
        if gain >= 0:
            return Reading(factors, y**number, Lemma("up", *arguments))
        if nonzero := self.known.show("!=", factors):
            return Reading(y**number, factors, Lemma("down", *arguments, nonzero))
        raise NoEvidence(f"{_quoted(term)} may be at a pole")

    def _reciprocal(self, term: Term, m: Term) -> Reading | None:
        """The term is 1/m!. If m is at least 0, read it from m!."""
        count = self.value(m)
        if count.below != 1 or not (sign := self.known.show(">=", count.above)):
            return None
        above, below, proof = self.value(replace(factorial(m), source=term.source))
        nonzero = self.known.require("!=", above)
        return Reading(below, above, Lemma("by_reciprocal", count.proof, sign, proof, nonzero))

    def _factors(self, term: Term, base: Reading, m: Reading) -> Reading:
        """Count on from no factors, or from a product that has a name. Or else give it one."""
        known = self.known
        h = term.number
        earlier = known.products.get((h, base.value), [])
        for start, value, proof in [(ZERO, ONE, Lemma("no_factors")), *earlier]:
            if ratio := self.shift(term, h, base.above, base.below, start, m.above):
                lemma = Lemma("by_factors", base.proof, m.proof, ratio.proof, proof)
                return Reading(value * ratio.above, ratio.below, lemma)
        x, count = base.above, m.above
        if not (is_whole := known.whole(count)):
            raise _not_whole(term)
        if h < 0 or base.below != 1:
            raise NoEvidence(f"{_quoted(term)} is no rational function")
        signs = known.require(">", x), is_whole, known.require(">=", count)
        meaning = call("rf" if h else "^", formula_of(x), formula_of(count))
        lemma = Lemma("a_positive_product", h, x, count, *signs)
        v, (is_positive, is_the_product) = known.introduce("v", lemma, meaning)
        known.learn(">", v, is_positive)
        known.products[h, x] = [*earlier, (count, v, is_the_product)]
        return self._factors(term, base, m)

    # The gamma function between the whole numbers

    def is_gamma(self, term: Term) -> bool:
        """Say whether it is a Γ(x) that is not to be read as (x - 1)!."""
        return self.known.real_gamma and term.written[0] == "Gamma"

    def _gamma(self, term: Term, x: Reading) -> Reading:
        """For x > 0, Γ(x) = Γ(y) y (y + 1) ⋯ (x - 1), from y = 1 or a Γ(y) that has a name."""
        known = self.known
        is_positive = known.require(">", x.above * x.below)
        for (Y, Z, is_its_gamma), value in known.gammas:
            gap, below = x.above * Z - Y * x.below, x.below * Z  # of x - y, where y = Y/Z
            gain = known.reduced(gap) / below
            if (
                isinstance(gain, fmpq)
                and gain.q == 1
                and (ratio := self.shift(term, ONE, Y, Z, ZERO, gain))
            ):
                is_gain = known.require("==", gap - gain * below)
                lemma = Lemma("by_gamma", x.proof, is_its_gamma, ratio.proof, is_positive, is_gain)
                return Reading(value * ratio.above, ratio.below, lemma)
        lemma = Lemma("a_gamma", x.proof, is_positive)
        v, (sign, is_its_gamma) = known.introduce("v", lemma, call("Gamma", formula_of(x.value)))
        known.learn(">", v, sign)
        known.gammas += ((x._replace(proof=is_its_gamma), v),)
        return self._gamma(term, x)

    # Branches, floors and roots

    def side(self, term: Term, gap_is_defined: Step | None = None) -> tuple[Term, Lemma]:
        """Give the side that a branch takes, and the proof. It compares f with g, by f - g."""
        f, g, yes, no = term.parts
        gap = self.value(minus(f, g), gap_is_defined)
        relation = term.name
        if relation == "WholeApart":
            raise NoEvidence("it asks whether a value is whole inside `if`")
        truth, test = self.known.decide(*(compared(relation, x, gap) for x in (True, False)))
        return yes if truth else no, Lemma("takes", relation, truth, *term.parts, gap.proof, test)

    def _floor(self, x: Reading) -> Reading:
        """The floor of N/D is a whole z with z <= N/D < z + 1. The bounds are multiplied by D²."""
        known = self.known
        N, D, proof = x
        meaning = call("floor", formula_of(x.value))
        if meaning not in known.named:
            z, properties = known.introduce("z", Lemma("a_floor", proof), meaning, 4)
            is_whole, lower, upper, is_the_floor = properties
            known.learn_whole(z, is_whole)
            known.learn(">=", (N - z * D) * D, lower)
            known.learn(">", ((z + 1) * D - N) * D, upper)
            known.named[meaning] = Reading(z, ONE, is_the_floor)
        return known.named[meaning].by("by_floor", proof)

    def _root(self, x: Reading) -> Reading:
        """The square root of N/D is an s >= 0 with s² D = N."""
        known = self.known
        N, D, proof = x
        meaning = call("sqrt", formula_of(x.value))
        if meaning not in known.named:
            lemma = Lemma("a_root", proof, known.require(">=", N * D))
            s, (lower, squared, is_the_root) = known.introduce("s", lemma, meaning, 3)
            known.learn(">=", s, lower)
            known.learn("==", s * s * D - N, squared)
            known.named[meaning] = Reading(s, ONE, is_the_root)
        return known.named[meaning].by("by_root", proof)

    # Products over an index

    def ends(self, term: Term) -> tuple[Reading, Reading]:
        """Read the first and the last index of a product."""
        first, last = map(self.value, term.parts[1:])
        if term.node == "sum over" or first.below != 1 or last.below != 1:
            raise NoEvidence(f"{_quoted(term)} is no product between two whole numbers")
        return first, last

    def factor(self, term: Term, at: Value) -> Reading:
        """Read a product's factor at one value of its index."""
        body = term.parts[0]
        place = self.place
        inside = place._replace(values=place.values | {term.name: named(term.name, at)})
        above, below, proof = Reader(self.known.copy(), inside).value(body)
        index = term_of(Name(term.name))
        statement = Phrase("at_index", index, at, body, place.sizes, place.seat, above, below)
        return Reading(above, below, Claim(statement, proof, [index, Naming(term.name)]))

    def _over_index(self, term: Term) -> Reading:
        """Read a product of one factor, or of none. That is all that p(1) needs."""
        first, last = self.ends(term)
        low, high = self.known.whole(first.above), self.known.whole(last.above)
        gap = self.known.reduced(last.above - first.above)
        if not low or not high or isinstance(gap, Symbolic) or gap > 0:
            raise NoEvidence(f"{_quoted(term)} is no rational function")
        ends = (
            first.proof,
            last.proof,
            low,
            self.known.require("==", last.above - first.above - gap),
        )
        if gap < 0:
            return Reading(ONE, ONE, Lemma("by_no_factor", *ends, high))
        return self.factor(term, first.above).by("by_one_factor", factor_of(term), *ends)

    # Sums and products over the blocks

    def _over_blocks(self, term: Term, f: Term) -> Reading:
        """Read the sum or the product of f, from f at any one block, of size x and position y."""
        known, place = self.known, self.place
        n, k = place.polynomials("n", "k")
        if term.node == "Product" and known.reduced(k - 1) == 0:
            is_alone = place.state, known.require("==", k - 1)
            sole = place.with_block("0", Lemma("sole_block", *is_alone), n, ONE)
            return Reader(known, sole).value(f).by("by_sole_block", *is_alone)
        key = term.key, place.sizes
        if key not in known.named:
            x, y = known.fresh("x"), known.fresh("y")
            block = place.with_block("u_" + x, "Block_" + x, symbol(x), symbol(y))
            inside = Reader(known.copy(), block)
            learn_block(inside.known, block)
            try:
                reading = self._linear_sum(term, inside, x) or self._positive(term, inside)
            except (Split, Absurd, NoEvidence):
                reason = f"{_quoted(term)} is neither linear in the sizes nor plainly positive"
                raise NoEvidence(reason) from None
            known.named[key] = reading
        return known.named[key]

    def _linear_sum(self, term: Term, inside: Reader, size: str) -> Reading | None:
        """The sum of (a x + b)/D over the blocks is (a n + b k)/D, if a, b and D do not vary."""
        (f,) = term.parts
        place = self.place
        above, below, proof = inside.value(f)
        b, a, *higher = [*coefficients(above, size), ZERO]
        outer = parameters_of(*place.polynomials(*place.values))
        if term.node != "Sum" or any(higher) or not parameters_of(a, b, below) <= outer:
            return None
        linear = Phrase("linear", a, symbol(size), b)
        each = inside._at_every_block(
            Lemma("cancelled", ONE, linear, below, proof), "computes", f, linear, below
        )
        n, k = place.polynomials("n", "k")
        lemma = Lemma("by_linear_sum", f, a, b, below, place.state, each)
        return Reading(a * n + b * k, below, lemma)

    def _positive(self, term: Term, inside: Reader) -> Reading:
        """A sum or a product of positive terms is some G > 0. A product of 1s is 1."""
        (f,) = term.parts
        above, below, proof = inside.value(f)
        if term.node == "Product" and inside.known.reduced(above - below) == 0:
            is_one = Lemma("is_one", proof, inside.known.require("==", above - below))
            each = inside._at_every_block(is_one, "computes", f, ONE, ONE)
            return Reading(ONE, ONE, Lemma("by_ones", f, each))
        sign = inside.known.require(">", above * below)
        each = inside._at_every_block(Lemma("positive_by", proof, sign), "is_positive", f)
        lemma = Lemma("positive_over_blocks", term.node == "Sum", f, self.place.state, each)
        assert term.source, "A sum over the blocks is always one that was typed."
        G, (properties,) = self.known.introduce("G", lemma, term.source, 1)
        self.known.learn(">", G, Lemma("proj1", properties))
        return Reading(G, ONE, Lemma("by_positive", properties))

    def _at_every_block(self, proof: Lemma, statement: str, f: Term, *more: Argument) -> Claim:
        """Claim of f at every block what was shown at this one, which was any."""
        place = self.place
        block = place.seat, *place.polynomials("n_j", "j")
        here = Phrase(statement, f, place.sizes, place.seat, *more)
        return Claim(Phrase("at_blocks", *block, place.sizes, here), proof, [*block, place.block])


def factor_of(term: Term) -> Phrase:
    """Give a product's factor, as a function of the index."""
    return Phrase("of_index", term_of(Name(term.name)), term.parts[0])


def _quoted(term: Term) -> str:
    return plain(term.source) if term.source else "a factor"


def _not_whole(term: Term) -> NoEvidence:
    return NoEvidence(f"{_quoted(term)} need not be a product of a whole number of factors")
