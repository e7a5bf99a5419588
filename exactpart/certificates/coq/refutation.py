"""A counterexample, as a use of one theorem of Refutations.v."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, groupby, islice

from ...arithmetic.values import ONE, ZERO, Undefined, Value, total
from ...candidates.eppfs import FormulaEppf
from ...candidates.rules import FormulaRule
from ...combinatorics import Composition, SetPartition, compositions, in_order, shapes
from ..counterexamples import Counterexample, MassDrifts, Negative, NoValue
from ..evidence.steps import NoEvidence
from ..evidence.terms import term_of
from .rationals import Rationals, small

MAX_N = 600
_STATES_TRIED = 2_000
_DIFFERENT = "it needs a value that the Coq library leaves undefined, such as 1/(-1)!"

Labels = Sequence[int]  # oldest first


def refutation(candidate: FormulaRule | FormulaEppf, found: Counterexample) -> str:
    """Give the theorem that refutes the model, with its arguments."""
    if found.n > MAX_N:
        raise NoEvidence(f"its counterexample has {found.n} items, and the limit is {MAX_N}")
    model = _Model(candidate, Rationals(found.point))
    try:
        if found.witness:
            return model.unequal(*(x.partition for x in found.witness))
        if isinstance(candidate, FormulaRule):
            return model.no_probabilities(found.state or ())
        if isinstance(found.cause, NoValue | Negative):
            return model.no_probability(found.state or ())
        # If p sums to 1 at n - 1 and not at n, then some state's children do not sum to it.
        hint = found.cause.shape if isinstance(found.cause, MassDrifts) else found.state
        others = (
            (shapes if candidate.symmetric else compositions)(found.n - 1) if found.n > 1 else [()]
        )
        return model.wrong_sum(chain([hint] if hint else [], islice(others, _STATES_TRIED)))
    except Undefined:
        raise NoEvidence(_DIFFERENT) from None


class _Model:
    def __init__(self, candidate: FormulaRule | FormulaEppf, rationals: Rationals) -> None:
        self.rationals, self.terms = rationals, list(map(term_of, candidate.formulas.values()))
        self.is_rule = isinstance(candidate, FormulaRule)
        self.normalised = getattr(candidate, "normalised", False)

    def _weights(self, sizes: Composition) -> list[Value]:
        old, new = self.terms
        weights = [*self.rationals.each(old, sizes), self.rationals.value(new, sizes, len(sizes))]
        if min(weights) < 0:
            raise Undefined
        return weights

    def _eppf(self, sizes: Composition) -> Value:
        return self.rationals.value(self.terms[0], sizes) if sizes else ONE

    def _chance(self, labels: Labels) -> Value:
        chance, sizes = ONE, dict[int, int]()
        for label in labels:
            if self.is_rule and sizes and chance:
                weights = self._weights(tuple(sizes.values()))
                if not (whole := ONE if self.normalised else total(weights)):
                    raise Undefined
                chance *= weights[[*sizes, label].index(label)] / whole
            sizes[label] = sizes.get(label, 0) + 1
        return small(chance) if self.is_rule else self._eppf(tuple(sizes.values()))

    def unequal(self, first: SetPartition, second: SetPartition) -> str:
        """Label blocks of one size alike, so that one list is a permutation of the other."""
        ranks = (sorted(range(len(x.sizes)), key=x.sizes.__getitem__) for x in (second, first))
        label = dict(zip(*ranks))
        s, t = first.labels, [label[x] for x in second.labels]
        if self._chance(s) == self._chance(t):
            raise Undefined
        shared = next(i for i, (x, y) in enumerate(zip(s, t)) if x != y)
        return f"unequal _ {_list(s[:shared])} {_list(s[shared:])} {_list(t[shared:])}"

    def no_probabilities(self, sizes: Composition) -> str:
        labels = in_order(sizes)
        if self._chance(labels) == 0:
            raise NoEvidence("the order of seating that reaches its faulty state was not found")
        try:
            whole = total(self._weights(sizes))
        except Undefined:
            whole = ZERO
        if whole == 1 if self.normalised else whole != 0:
            raise Undefined
        flag = str(self.normalised).lower()
        return f"no_probabilities {flag} _ _ {labels[-1]} {_list(labels[:-1])}"

    def no_probability(self, sizes: Composition) -> str:
        try:
            is_fine = self._eppf(sizes) >= 0
        except Undefined:
            is_fine = False
        if is_fine:
            raise Undefined
        *earlier, last = in_order(sizes)
        return f"no_probability _ {last} {_list(earlier)}"

    def wrong_sum(self, states: Iterable[Composition]) -> str:
        for c in states:
            children = [(*c[:i], size + 1, *c[i + 1 :]) for i, size in enumerate((*c, 0))]
            if total(map(self._eppf, children)) != self._eppf(c):
                return f"wrong_sum _ {_list(in_order(c))} {len(c)}"
        raise NoEvidence("no single state was found whose children do not sum to it")


def _list(labels: Labels) -> str:
    """Write labels with the newest first, and long runs in short."""
    if len(labels) <= 20:
        return f"[{'; '.join(map(str, reversed(labels)))}]%nat"
    runs = [(label, len(list(run))) for label, run in groupby(labels)]
    pieces = []
    # Blocks of one size that follow each other have the same difference between label and place.
    for (_, size), group in groupby(enumerate(runs), lambda x: (x[1][0] - x[0], x[1][1])):
        (_, (first, _)), *rest = group
        pieces.append(f"in_turn {first} {len(rest) + 1} {size}")
    return f"({' ++ '.join(reversed(pieces))})"
