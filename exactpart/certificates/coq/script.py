"""Write evidence as a Coq proof. Each step is stated once, before the first that needs it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from flint import fmpq

from ...arithmetic.values import Symbolic, Value, numerator_and_denominator, parameters_of
from ...candidates.generic import N_I, N_J, J, K, N
from ..evidence.linear_rules import J_I, Proportion, Reduction
from ..evidence.polynomials import terms_of
from ..evidence.ratios import Ratios
from ..evidence.steps import (
    Alternative,
    Cases,
    Claim,
    Fact,
    Lemma,
    NoEvidence,
    Rounding,
    Sum,
    Witness,
)
from ..evidence.terms import MARK, Term, identifier, term_of

_CLAIMS = {">": "0 < {}", ">=": "0 <= {}", "==": "{} = 0", "!=": "{} <> 0", "whole": "whole {}"}


def variable(name: str) -> str:
    """A real number's name differs from the formula's: n' is the value of n."""
    return identifier(name) + "'"


class Script:
    """`mode` says whether the weights are to sum to 1, and whether their signs are assumed."""

    def __init__(
        self, parameters: Sequence[str], witnesses: Mapping[str, Witness], mode: tuple[bool, bool]
    ) -> None:
        self.lines: list[str] = []
        self._witnesses, self._mode, self._depth = witnesses, mode, 1
        self._names: dict[Any, str] = {x: variable(x) for x in parameters}  # all that is in scope
        self._numbers = count(1)

    def say(self, template: str, *arguments: Any) -> None:
        line = template.format(*map(self._text, arguments))
        self.lines.append("  " * self._depth + line)

    @contextmanager
    def goal(self, *variables: Any) -> Iterator[None]:
        """Prove the next goal. What is stated inside is forgotten afterwards."""
        outer = {**self._names}
        self.say("{{")
        self._depth += 1
        if variables:
            self._intros(*variables)
        yield
        self._depth -= 1
        self.say("}}")
        self._names = outer

    def _intros(self, *variables: Any) -> None:
        self._bind(*(x for x in variables if isinstance(x, Symbolic)))
        self.say("intros {}.", " ".join(map(self._text, variables)))

    def _bind(self, *variables: Value) -> None:
        self._names |= {name: variable(name) for name in parameters_of(*variables)}

    def _name(self, step: Any) -> str:
        self._names[step] = f"H{next(self._numbers)}"
        return self._names[step]

    def _text(self, x: Any) -> str:
        """Write anything as one argument."""
        if isinstance(x, str):
            return x
        if isinstance(x, Term):
            return x.within(0).replace(MARK, "the_")
        if isinstance(x, Lemma):
            return "(" + x.template.format(*map(self._text, x.arguments)) + ")"
        if isinstance(x, Fact | Claim | Witness):
            return self._names.get(x) or self._state(x)
        return self._polynomial(x)

    def _polynomial(self, p: Value) -> str:
        if isinstance(p, Symbolic):
            for name in sorted(p.parameters & self._witnesses.keys()):
                self._text(self._witnesses[name])
            if not p.parameters <= self._names.keys():
                raise NoEvidence("its cases depend on the state, outside the proof for one state")
        terms = []
        for monomial, c in terms_of(p if isinstance(p, Symbolic) else fmpq(p)).items():
            factors = [variable(name) for name, e in monomial for _ in range(e)]
            terms.append(" * ".join([str(c)] * (c != 1 or not factors) + factors))
        text = " + ".join(terms).replace("+ -", "- ") or "0"
        return f"({text})" if {*text} & {*" -/"} else text

    def _state(self, step: Fact | Claim | Witness) -> str:
        if isinstance(step, Witness):
            lemma, name = self._text(step.lemma), variable(step.variable.atoms[0].name)
            self.say("destruct {} as [{} {}].", lemma, name, self._name(step))
            self._bind(step.variable)
            return self._names[step]
        variables = step.variables if isinstance(step, Claim) else ()
        self._bind(*(x for x in variables if isinstance(x, Symbolic)))
        statement = self._text(step.statement if isinstance(step, Claim) else _claim(step))
        proof = step.proof if isinstance(step, Claim) else step.reason
        name = f"H{next(self._numbers)}"
        if isinstance(proof, Cases) or variables:
            self.say("assert ({} : {}).", name, statement)
            with self.goal(*variables):
                self.prove(proof)
        elif isinstance(step, Fact) and step.kind != "whole":
            self.say("assert ({} : {}) by from {}.", name, statement, _facts(step))
        else:
            self.say("assert ({} : {}) by exact {}.", name, statement, proof)
        self._names[step] = name
        return name

    def prove(self, proof: Any) -> None:
        """Finish the goal in hand."""
        match proof:
            case Fact():
                self.say("exfalso. " * proof.is_absurd + "from {}.", proof)
            case Cases():
                self._by_cases(proof)
            case Ratios():
                self._by_ratios(proof)
            case Reduction():
                self._by_lemma_8(proof)
            case Proportion(factor, weights, (nonzero, *equations), one, signs):
                self.say(
                    "refine (fits_by _ _ _ _ {} {} {} {} {} {} _ _ _ _ _); [{}].",
                    *numerator_and_denominator(factor),
                    *(w.proof for w in weights),
                    nonzero,
                    "|".join(
                        f"from {self._text(_all(facts))}" if facts else "exact I"
                        for facts in (*([x] for x in equations), [one] if one else [], signs)
                    ),
                )
            case _:
                self.say("exact {}.", proof)

    def _by_cases(self, cases: Cases) -> None:
        supposed = [case.supposed for case in cases.cases]
        name = f"H{next(self._numbers)}"
        if isinstance(cases.among, Lemma):
            names = "|".join(x.name for x in supposed if isinstance(x, Alternative))
            self.say("pose proof {} as {}. destruct {} as [{}].", cases.among, name, name, names)
        else:
            either = r" \/ ".join(self._text(_claim(x)) for x in supposed if isinstance(x, Fact))
            pattern = f"[{name}|" * (len(supposed) - 1) + name + "]" * (len(supposed) - 1)
            self.say("assert ({}) as {} by from {}.", either, pattern, cases.among or "I")
        for case in cases.cases:
            with self.goal():
                if isinstance(case.supposed, Fact):
                    self._names[case.supposed] = name
                self.prove(case.conclusion)

    def _by_lemma_8(self, proof: Reduction) -> None:
        A, s, t, B = proof.linear
        self._bind(N, K)
        self.say(
            "refine (by_lemma_8 {} {} _ _ (fun n' k' => {}) (fun n' k' => {}) {} {} _ {}).",
            *(str(x).lower() for x in self._mode),
            *(A, B, s, t),
            "(fun _ => Valid)" if self._mode[1] else "ltac:(discriminate)",
        )
        self._intros("c", N, K, "i", N_J, J, "u", N_I, J_I, "State One Other Invariant Defined")
        self.say("split; [split; [|split]; cbv beta|].")
        with self.goal():
            self.prove(proof.balance)
        for shut, _, conclusion in proof.zeros:
            with self.goal("Shut"):
                self.say("assert ({1} : {0}) by from Shut.", _claim(shut), self._name(shut))
                self.prove(conclusion)
        with self.goal():
            self.prove(proof.proportion)

    def _by_ratios(self, proof: Ratios) -> None:
        formulas = term_of(proof.rule.old), term_of(proof.rule.new)
        self.say(
            "refine (by_ratios _ {} {} (is_one {} ltac:(from {})) _ _).",
            *formulas,
            proof.first.proof,
            proof.is_one,
        )
        with self.goal("c", N, K, "i", N_J, J, "State", "One"):
            ratios = (x.proof for pair in proof.ratios for x in pair)
            self.say("exact (conj (ratio_by {} {}) (ratio_by {} {})).", *ratios)
        with self.goal():
            self.prove(proof.evidence)


def _claim(fact: Fact) -> Lemma:
    return Lemma(_CLAIMS[fact.kind], fact.value)


def _all(facts: Sequence[Any]) -> Any:
    return (
        Lemma("conj {} {}", facts[0], _all(facts[1:])) if facts[1:] else facts[0] if facts else "I"
    )


def _facts(fact: Fact) -> Any:
    """Give what linear arithmetic needs, to reach the fact."""
    match fact.reason:
        case Sum(terms, multiples):
            zeros = [Lemma("times_zero {} _ {}", q, e) for q, e in multiples]
            return _all([*(_product(factors) for _, factors in terms if factors), *zeros])
        case Rounding(whole, bound):
            return Lemma("whole_gap {} ltac:(from {})", whole, bound)
    return fact.reason


def _product(factors: Sequence[Fact]) -> Any:
    kinds = {x.kind for x in factors}
    rule = "nonzero" if "!=" in kinds else "nonnegative" if ">=" in kinds else "positive"
    first, *rest = (
        Lemma("weakly {}", x) if x.kind == ">" and ">=" in kinds else x for x in factors
    )
    for factor in rest:
        first = Lemma(rule + "_times {} {}", first, factor)
    return first
