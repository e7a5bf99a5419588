"""Why an EPPF with several terms is exchangeable: it is a mixture, by the lemmas of Mixtures.v.

Say that a formula has the mass w >= 0 if it is w times an exchangeable partition's EPPF. One
product has a mass if its ratios are an exchangeable rule (ratios.py), and w is then its value at
one item. If f = g + h, where g and h have masses, then f has their sum for its mass, since each
condition on an EPPF is linear in it. And a formula of mass 1 is exchangeable.

So a formula is split in two, and each half again, until every part has such ratios. It splits

    at a sum               (a + b) x = a x + b x, also where the sum is over an index
    between its cases      if(t, a, b) = if(t, a, 0) + if(t, 0, b)
    inside its cases       if(t, a + a', b) = if(t, a, 0) + if(t, a', b), and so on

Some of these parts are no multiple of an EPPF, as the n + 1 in a product must not be split. So the
splits are tried in turn, until one succeeds. A `Term` is a formula as it was typed (terms.py), and
a `Reading` is here a mass N/D with its proof.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import product

from .known import Known
from .places import Place
from .ratios import at_one_item, ratios
from .readings import cancelled
from .steps import Claim, Lemma, Phrase, Reading, Step
from .terms import NOTHING, NoEvidence, Term, negative, plus

_MOST_PARTS = 60  # that are tried, for one formula

#: Two formulas, and the proof that they add up to the one that was split.
Halves = tuple[Term, Term, Step]


def product_or_mixture(known: Known, place: Place, p: Term) -> Step:
    """Give the evidence for the EPPF p, in one case of its range."""
    try:
        first = at_one_item(known, place, p)
        is_one = known.require("==", first.above - first.below)
        return ratios(known, place, p, Lemma("by_ratios", first.proof, is_one))
    except NoEvidence:
        mass = _Masses(known, place).by_halves(p)
        if mass is None:
            raise
    return Lemma("of_mass_1", mass.proof, known.require("==", mass.above - mass.below))


class _Masses:
    """Finds the masses of a formula's parts. None means that none was found."""

    def __init__(self, known: Known, place: Place) -> None:
        self.known = known
        self.place = place
        self._tried: dict[Hashable, Reading | None] = {}

    def of(self, term: Term) -> Reading | None:
        if term.key not in self._tried:
            if len(self._tried) > _MOST_PARTS:
                raise NoEvidence(f"no mixture was found among {_MOST_PARTS} of its parts")
            self._tried[term.key] = self._as_product(term) or self.by_halves(term)
        return self._tried[term.key]

    def _as_product(self, term: Term) -> Reading | None:
        self.known.work[0] = 0  # what was spent on a wrong split is not held against this part
        with suppress(NoEvidence):
            above, below, first = at_one_item(self.known, self.place, term)
            start = Lemma("mass_by_ratios", first, self.known.require(">=", above * below))
            proof = ratios(self.known, self.place, term, start)
            return Reading(above, below, Claim(Phrase("has_mass", term, above, below), proof))
        return None

    def by_halves(self, term: Term) -> Reading | None:
        for g, h, adds_up in _splits(term):
            if (x := self.of(g)) and (y := self.of(h)):
                (a, b, of_g), (c, d, of_h) = x, y
                mass = Reading(a * d + c * b, b * d, Lemma("masses_add", term, of_g, of_h, adds_up))
                return cancelled(mass, "mass_cancelled", "has_mass", term)
        return None


def _splits(term: Term) -> Iterator[Halves]:
    """List the ways to write a formula as a sum of two. A constant is left whole."""
    if not term.reads:
        return
    match term.node, term.parts:
        case "Plus", (f, g):
            yield f, g, "splits_plus"
        case "Minus", (f, g):
            yield f, negative(g), "splits_minus"
        case "Times" | "Over", (f, g):
            for a, b, why in _splits(f):
                yield term.of(a, g), term.of(b, g), Lemma("splits_" + term.node, why)
            if term.node == "Times":
                for a, b, why in _splits(g):
                    yield term.of(f, a), term.of(f, b), Lemma("splits_second_factor", why)
        case "sum over", (body, Term("literal", number=first), Term("literal", number=last)):
            if first < last:
                terms = (body.at(term.name, i) for i in range(int(first), int(last) + 1))
                for a, b, why in _splits(reduce(plus, terms)):
                    yield a, b, Lemma("splits_written_out", first, last, why)
        case "Branch", (f, g, yes, no):
            for (a, b, why), (c, d, why_else) in product(_shares(yes), _shares(no)):
                if not (a.is_zero and c.is_zero) and not (b.is_zero and d.is_zero):
                    both = Lemma("splits_branch", why, why_else)
                    yield term.of(f, g, a, c), term.of(f, g, b, d), both


def _shares(case: Term) -> list[Halves]:
    """One case of a formula may go wholly to either half, or be split between them."""
    return [(case, NOTHING, "all_first"), (NOTHING, case, "all_second"), *_splits(case)]
