"""A proof that stands alone, as in a paper's appendix: it defines and states all that it uses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

from ..arithmetic.substitution import at
from ..arithmetic.values import Value
from ..candidates.eppfs import FormulaEppf
from ..candidates.generic import N_I, N_J, K, N
from ..display.report import Row, labelled
from ..display.sentences import Line, joined, prose
from ..formulas.cases import is_excluded, without_excluded_cases
from ..formulas.expression import EVERYWHERE, Call, Expression, call
from ..formulas.printing import plain
from .certificate import SAME_LAW, ByLemma8, ByTheorem, Certificate, Theorem, is_built
from .citations import LEMMA_8, citations, in_full
from .definitions import assignments, meanings
from .evidence.linear_rules import LinearWeights, Proportion, Reduction
from .evidence.ratios import Ratios
from .evidence.search import Evidence
from .evidence.steps import Alternative, Case, Cases, Fact
from .evidence.words import Words
from .proof import balance_lines

_STATES = (
    "A state $c = (n_1, …, n_k)$ lists the sizes of the $k$ blocks of the first $n$ items, in "
    "order of appearance. So $1 ≤ k ≤ n$ and $1 ≤ n_j ≤ n − k + 1$. It becomes $c + j$ if the "
    "next item joins block $j$, and $c + new$ if that item opens a block."
)
_SUMS = (
    "A sign is shown by writing a value as a sum or a product of others whose signs are known: "
    "from these bounds, from the range, or from an earlier line."
)
_RULES = (
    "A rule gives these moves the weights $w_j$ and $w_new$, whose total is "
    "$W = w_1 + ⋯ + w_k + w_new$, and the probabilities $p_j(c) = w_j/W$ and "
    "$p_new(c) = w_new/W$. A state is reachable if its probability is positive."
)
_EPPFS = (
    "An EPPF $p(c)$ is the probability of any one partition with these sizes. It is exchangeable "
    "and consistent if $p$ is symmetric, $p(1) = 1$, $p ≥ 0$, and the addition rule "
    "$p(c) = p(c + 1) + ⋯ + p(c + k) + p(c + new)$ holds."
)
_CHILDREN = {"n": N + 1}, {"n": N + 1, "k": K + 1}


def paper(proof: Certificate, known: Sequence[Theorem]) -> list[Row]:
    """State the notation and the lemma once, however many parts there are."""
    leaves = list(_leaves(proof))
    has_rule = any(x.rule is x.candidate for x in leaves)
    has_eppf = isinstance(proof, ByTheorem) or not has_rule
    notation = [_STATES, *[_RULES] * has_rule, *[_EPPFS] * has_eppf, *[_SUMS] * bool(leaves)]
    formulas = [x for leaf in leaves for x in leaf.candidate.formulas.values()]
    rows = labelled("Notation", [*map(prose, notation), *meanings(formulas)])
    if has_rule:
        rows.append(Row("Lemma", prose(in_full(LEMMA_8))))
    covered = set(_covered(proof))
    others = [theorem for theorem in known if theorem not in covered]
    return [*rows, *citations(others, alone=True), *_proof(proof, "")]


def _covered(proof: Certificate) -> Iterator[Theorem]:
    """List the theorems that the argument states itself. For an EPPF it does without the lemma."""
    if isinstance(proof, ByLemma8):
        yield LEMMA_8
    else:
        yield proof.theorem
        yield from (x for part in proof.parts for x in _covered(part.certificate))


def _leaves(proof: Certificate) -> Iterator[ByLemma8]:
    if isinstance(proof, ByLemma8):
        yield proof
    else:
        yield from (x for part in proof.parts for x in _leaves(part.certificate))


def _proof(proof: Certificate, number: str) -> Iterator[Row]:
    if isinstance(proof, ByLemma8):
        yield from Argument(proof).rows()
        return
    theorem = proof.theorem
    if theorem != SAME_LAW:
        yield Row("Theorem", prose(in_full(theorem)))
        yield from proof.premises
    for i, (candidate, inner) in enumerate(proof.parts, 1):
        label = "Equals" if theorem == SAME_LAW else f"Part {number}{i}"
        is_code = is_built(inner) and not isinstance(candidate, FormulaEppf)
        description = ["built from the parts below"] if is_code else candidate.description()
        stated = candidate.parameters and candidate.stated_range != EVERYWHERE
        where = [", where ", without_excluded_cases(candidate.stated_range)] if stated else []
        name = [] if theorem == SAME_LAW else prose(f"$p_{i}$: " if i < 10 else f"$p_{{{i}}}$: ")
        yield Row(label, [*name, *description, *where, "."])
        yield from _proof(inner, number if theorem == SAME_LAW else f"{number}{i}.")


class Argument:
    """The proof of one rule or one product form."""

    def __init__(self, proof: ByLemma8) -> None:
        self.proof, self.is_rule = proof, proof.rule is proof.candidate
        self.invariants: list[Expression] = []

    def rows(self) -> Iterator[Row]:
        proof, evidence = self.proof, self.proof.readable_evidence
        if not self.is_rule:
            yield from self._ratios()
        elif evidence is not proof.evidence:
            line = "Where they are defined, they are $w_j = ${} and $w_new = ${}."
            yield Row("Weights", prose(line, proof.old, proof.new))
        what = "weights" if self.is_rule else "value"
        yield Row("Symmetry", [f"The order of the blocks plays no part in the {what}."])
        yield from self._with(evidence) if evidence else self._without_evidence()
        if proof.candidate.parameters and proof.point:
            yield Row("Range", ["It is not empty: take ", *assignments(proof.point), "."])

    def _ratios(self) -> list[Row]:
        lines = [
            prose(
                "One more item adds 1 to $n$, and adds 1 to $n_j$, or else to $k$ with a block of "
                "size 1. Each power and factorial then gains or loses factors, and "
                "$p(c + j) = p_j(c) p(c)$ and $p(c + new) = p_new(c) p(c)$, where"
            ),
            prose("$p_j(c) = ${} and $p_new(c) = ${}.", self.proof.old, self.proof.new),
            prose(
                "Neither divides by 0 in the range, so $p$ stays 0 after a 0. At $n = k = 1$ the "
                "formula gives $p(1) = 1$. By "
                "induction it is enough that these ratios sum to 1 and are at least 0 at each "
                "reachable state, which is one with $p(c) > 0$."
            ),
        ]
        return labelled("Ratios", lines)

    def _with(self, evidence: Evidence) -> Iterator[Row]:
        words = Words(evidence)
        self.invariants = words.invariants
        if evidence.given != EVERYWHERE:
            yield Row("Constants", [words.restored(evidence.given), "."])
        kinds = {x.linear for x in evidence.reductions()}
        is_common = len(kinds) == 1
        if is_common:
            yield from self._identities(words, kinds.pop(), evidence.reductions())
        if evidence.assumed:
            valid = "they are the range" if self.is_rule else "the range says that $p ≥ 0$"
            yield Row("Signs", prose(f"There is nothing to show, since {valid}."))
        numbers, stated_range = count(1), self.proof.candidate.stated_range

        def in_case(proof: Any, conditions: list[Expression]) -> Iterator[Row]:
            if isinstance(proof, Ratios):
                yield from in_case(proof.evidence, conditions)
            elif isinstance(proof, Cases):
                for supposed, inner in proof.cases:
                    is_stated = isinstance(supposed, Alternative)
                    said = supposed.condition if is_stated else words.condition(supposed)  # type: ignore[arg-type,union-attr]
                    if is_stated and said and is_excluded(said, stated_range, *conditions):
                        continue
                    more = [] if said is None or _is_or(said) else [words.restored(said)]
                    yield from words.apart(partial(in_case, inner, [*conditions, *more]), *more)
            elif isinstance(proof, Fact):
                lines = [["Let ", *joined(conditions, " and "), "."], *words.shown(proof)]
                yield from labelled(f"Case {next(numbers)}", lines)
            else:
                own = [] if is_common else list(self._identities(words, proof.linear, [proof]))
                rows = [*own, *self._checks(words, proof)]
                if conditions and rows:
                    yield Row(f"Case {next(numbers)}", ["Let ", *joined(conditions, " and "), "."])
                yield from rows

        yield from in_case(evidence.proof, [])

    def _identities(self, words: Words, w: LinearWeights, uses: list[Reduction]) -> Iterator[Row]:
        f, W = words.formula, w.total
        yield from labelled("Names", words.names(*w))
        is_exact = all(getattr(x.proportion, "factor", None) == 1 for x in uses)
        if not is_exact:
            line = (
                f"At each reachable state the {'weights' if self.is_rule else 'ratios'} are one "
                "factor $λ$, given below, times $w_j = ${} and $w_new = ${}."
            )
            cancels = " That factor cancels from the probabilities." * self.is_rule
            yield Row("Weights", prose(line + cancels, f(w.old(N_J)), f(w.B)))
        summed = call("+", f(w.A * (w.s * N + w.t * K)), f(w.B))
        forms = {plain(x): x for x in (summed, f(W))}
        line = "The $k$ sizes sum to $n$, so the total is $W" + " = ${}$" * len(forms)
        yield Row("Total", prose(line.removesuffix("$") + ".", *forms.values()))
        if not self.is_rule:
            return

        def route(first: Value, second: Value, child: dict[str, Value]) -> Expression:
            steps = ((first, W), (at(second, child), at(W, child)))
            return call("*", *(call("/", f(x), f(total)) for x, total in steps))

        joined_, opened = _CHILDREN
        lines = [
            prose(
                "There are $n + 1$ items in $c + j$ and in $c + new$, in $k$ blocks and in "
                "$k + 1$. So for a block $j$ and a new one, these two are to be equal:"
            ),
            prose("$p_j(c) p_new(c + j) = ${},", route(w.old(N_J), w.B, joined_)),
            prose("$p_new(c) p_j(c + new) = ${}.", route(w.B, w.old(N_J), opened)),
            [
                "They are, identically."
                if all(x.balance.value == 0 for x in uses)
                else "Cross-multiplied, they differ by a multiple of what is shown below to be 0."
            ],
            prose(
                "If a weight is 0, it is still 0 after the other move has been made, so that both "
                "sides are 0. For two blocks $i ≠ j$,"
            ),
            prose(
                "$p_j(c) p_i(c + j) = ${}, which is symmetric in $i$ and $j$.",
                route(w.old(N_J), w.old(N_I), joined_),
            ),
        ]
        yield from labelled("Balance", lines)

    def _checks(self, words: Words, proof: Reduction) -> Iterator[Row]:
        if self.is_rule and proof.balance.value != 0:
            yield from labelled("Balance", words.shown(proof.balance))
        w = proof.linear
        for (shut, _, why), stays in zip(proof.zeros, _stay(w)):
            if self.is_rule and not stays:
                yield from labelled("Zeros", words.cases(Cases([Case(shut, why)]), words.shown))
        is_exact = getattr(proof.proportion, "factor", None) == 1
        tell = partial(self._proportion, words, is_exact)
        yield from labelled("Signs" if is_exact else "Factor", words.told(proof.proportion, tell))

    def _proportion(self, words: Words, is_exact: bool, x: Proportion) -> Iterator[Line]:
        for equation in x.equations[1:]:
            yield from words.why(equation)
        if not is_exact:
            yield from words.names(x.factor)
            yield prose("$λ = ${}.", words.formula(x.factor))
        if x.sums_to_1:
            yield from words.why(x.sums_to_1)
            rule = "" if self.is_rule else ", which is the addition rule"
            yield prose(f"They sum to ${'λ' * (not is_exact)}W = 1${rule}.")
        if x.signs and not getattr(x.factor, "is_polynomial", True):
            yield from words.why(x.equations[0])
            yield ["A quotient has the sign of its numerator times its denominator."]
        for what, sign in zip(("Joining", "Opening", "The total"), x.signs):
            first, *rest = words.shown(sign)
            yield from ([f"{what}: ", *first], *rest)

    def _without_evidence(self) -> Iterator[Row]:
        proof = self.proof
        sums = [prose("Here {}$ = ${}.", *definition) for definition in proof.sums]
        if self.is_rule:
            yield from labelled("Total", [prose("$W = ${}.", proof.total), *sums])
            yield from labelled("Balance", balance_lines(proof))
        else:
            line = prose("The ratios sum to {}, which is the addition rule.", proof.total)
            yield from labelled("Total", [line, *sums])
        why = "No argument was found that is short enough to print: an exact solver decided it."
        if proof.candidate.free_parameters:
            why = "That is the range."
        elif proof.signs_hold_everywhere:
            why = "Each factor keeps one sign, given the bounds on the sizes and the parameters."
        claims = [*joined(proof.signs, ", "), " and " * bool(proof.signs)]
        yield Row("Signs", ["At each reachable state, ", *claims, *prose("$W > 0$. "), why])


def _stay(w: LinearWeights) -> tuple[bool, bool]:
    """Say whether each weight is plainly the same after the other move."""
    joined_, opened = _CHILDREN
    return at(w.A, opened) == w.A, at(w.B, joined_) == w.B


def _is_or(condition: Expression) -> bool:
    return isinstance(condition, Call) and condition.function == "or"
