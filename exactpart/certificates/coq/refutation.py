"""A counterexample, as a use of one theorem of Refutations.v.

Coq describes a seating by its labels: the block of each item. There are four theorems, each of
which says that a model is not exchangeable if some computation comes out true:

    unequal            two seatings, one a permutation of the other, differ in probability
    no_probabilities   a rule reaches a state at which its weights give no probabilities
    no_probability     an EPPF is negative, or undefined, at some state
    wrong_sum          an EPPF's values at a state's children do not sum to its value there

The computation is rehearsed here with `Rationals`, which evaluates as Coq does. If it does not
come out true, there is no file. So a file that is written also compiles.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from flint import fmpq

from ...arithmetic.values import ONE, Undefined, total
from ...candidates.eppfs import FormulaEppf
from ...candidates.rules import FormulaRule
from ...combinatorics import (
    Composition,
    SetPartition,
    composition_class_size,
    compositions,
    in_order,
    shapes,
)
from ..counterexamples import Counterexample, MassDrifts, Negative, NoValue
from ..evidence.terms import NoEvidence, term_of
from .rationals import Rationals, small

MAX_N = 600  # items in a counterexample that Coq is to work through
_MAX_SUMMED = 8  # if it is to sum over all their set partitions, of which there are then 4,140
NORMALISED = "normalised_eppf"  # a formula that is divided by that sum
_STATES_TRIED = 2_000  # in the search for one whose children do not sum to it
_DIFFERENT = "it needs a value that the Coq library leaves undefined, such as 1/(-1)!"

Labels = Sequence[int]  # oldest first


def refutation(
    candidate: FormulaRule | FormulaEppf, kind: str, found: Counterexample, rationals: Rationals
) -> str:
    """Give the theorem that refutes the model at the counterexample's point, with its arguments.

    The `kind` is the model's in Formulas.v: "weights", "ppf", "eppf" or `NORMALISED`.
    """
    limit = _MAX_SUMMED if kind == NORMALISED else MAX_N
    if found.n > limit:
        raise NoEvidence(f"its counterexample has {found.n} items, and the limit is {limit}")
    model = _Model(candidate, kind, rationals)
    state = found.state or ()
    with suppress(Undefined):
        if found.witness:
            return model.unequal(*(x.partition for x in found.witness))
        if model.is_rule:
            return model.no_probabilities(state)
        if isinstance(found.cause, NoValue | Negative):
            return model.no_probability(state)
        # If p sums to 1 at n - 1 and not at n, then some state's children do not sum to it.
        hint = found.cause.shape if isinstance(found.cause, MassDrifts) else state
        listed = shapes if candidate.symmetric else compositions
        others = listed(found.n - 1) if found.n > 1 else [()]
        return model.wrong_sum(chain([hint] if hint else [], islice(others, _STATES_TRIED)))
    raise NoEvidence(_DIFFERENT)


class _Model:
    """A model as Coq computes it. `Undefined` is raised where Coq would find no value."""

    def __init__(
        self, candidate: FormulaRule | FormulaEppf, kind: str, rationals: Rationals
    ) -> None:
        self.kind = kind
        self.rationals = rationals
        self.terms = list(map(term_of, candidate.formulas.values()))
        self.is_rule = isinstance(candidate, FormulaRule)
        self.normalised = kind == "ppf"

    def _weights(self, sizes: Composition) -> list[fmpq]:
        old, new = self.terms
        weights = [*self.rationals.each(old, sizes), self.rationals.value(new, sizes, len(sizes))]
        if min(weights) < 0:
            raise Undefined
        return weights

    def _eppf(self, sizes: Composition) -> fmpq:
        if not sizes:
            return ONE
        p = partial(self.rationals.value, self.terms[0])
        if self.kind != NORMALISED:
            return p(sizes)
        if mass := total(composition_class_size(c) * p(c) for c in compositions(sum(sizes))):
            return p(sizes) / mass
        raise Undefined

    def _chance(self, labels: Labels) -> fmpq:
        """Give a seating's probability. After a step of chance 0, a rule is not read again."""
        chance = ONE
        sizes: dict[int, int] = {}  # by label, in order of appearance
        for label in labels:
            if self.is_rule and sizes and chance:
                weights = self._weights(tuple(sizes.values()))
                if not (whole := ONE if self.normalised else total(weights)):
                    raise Undefined
                seat = [*sizes, label].index(label)  # the last, if the label is new
                chance *= weights[seat] / whole
            sizes[label] = sizes.get(label, 0) + 1
        return small(chance) if self.is_rule else self._eppf(tuple(sizes.values()))

    def unequal(self, first: SetPartition, second: SetPartition) -> str:
        """Label blocks of one size alike, so that one list is a permutation of the other."""
        by_size = (sorted(range(len(x.sizes)), key=x.sizes.__getitem__) for x in (second, first))
        relabelled = dict(zip(*by_size))
        s, t = first.labels, [relabelled[x] for x in second.labels]
        if self._chance(s) == self._chance(t):
            raise NoEvidence(_DIFFERENT)
        shared = next(i for i, (x, y) in enumerate(zip(s, t)) if x != y)
        return f"unequal _ {_list(s[:shared])} {_list(s[shared:])} {_list(t[shared:])}"

    def no_probabilities(self, sizes: Composition) -> str:
        *earlier, last = labels = in_order(sizes)
        if self._chance(labels) == 0:
            raise NoEvidence("the order of seating that reaches its faulty state was not found")
        with suppress(Undefined):  # which confirms the fault
            whole = total(self._weights(sizes))
            if whole == 1 if self.normalised else whole != 0:
                raise NoEvidence(_DIFFERENT)
        return f"no_probabilities {str(self.normalised).lower()} _ _ {last} {_list(earlier)}"

    def no_probability(self, sizes: Composition) -> str:
        with suppress(Undefined):  # which confirms the fault
            if self._eppf(sizes) >= 0:
                raise NoEvidence(_DIFFERENT)
        *earlier, last = in_order(sizes)
        return f"no_probability _ {last} {_list(earlier)}"

    def wrong_sum(self, states: Iterable[Composition]) -> str:
        for c in states:
            children = [(*c[:i], size + 1, *c[i + 1 :]) for i, size in enumerate((*c, 0))]
            if total(map(self._eppf, children)) != self._eppf(c):
                return f"wrong_sum _ {_list(in_order(c))} {len(c)}"
        raise NoEvidence("no single state was found whose children do not sum to it")


def _list(labels: Labels) -> str:
    """Write labels with the newest first."""
    return f"[{'; '.join(map(str, reversed(labels)))}]%nat"
