"""Write the steps of an argument (../evidence/steps.py) as a Coq proof.

A `Fact`, a `Claim` or an `Auxiliary` is stated once, as a hypothesis H1, H2, ..., just before the
first line that needs it. So writing a step's name may first write the lines that prove it. What
is stated inside braces is forgotten after them, as it is by Coq.

No line searches. The only tactic that computes is `from H`, which is linear arithmetic on the
facts H, with each monomial taken for a variable. The products that it needs are formed by lemmas.

A parameter a has three names: the_a is the number in the formula, a' is its value as a real, and
Is_a is the hypothesis that says so.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from itertools import count

from flint import fmpq, fmpz

from ...arithmetic.values import Symbolic, Value, numerator_and_denominator, parameters_of
from ...candidates.generic import N_I, N_J, J, K, N
from ..evidence.polynomials import terms_of
from ..evidence.steps import (
    J_I,
    TRIVIAL,
    Alternatives,
    Argument,
    Auxiliary,
    Cases,
    Claim,
    CommonFactor,
    Evidence,
    Fact,
    Lemma,
    Naming,
    Phrase,
    Ratios,
    Reduction,
    Step,
    Sum,
)
from ..evidence.terms import NoEvidence, Term
from .formulas import formula_text, identifier
from .spellings import PLACES, SPELLINGS


def variable(name: str) -> str:
    """A real number's name differs from the formula's: n' is the value of n."""
    return identifier(name) + "'"


class Script:
    """The `lines` of a proof. `normalised` says whether the weights are to sum to 1."""

    def __init__(self, evidence: Evidence, parameters: Sequence[str], normalised: bool) -> None:
        self.lines: list[str] = []
        self._evidence = evidence
        self._normalised = normalised
        self._depth = 1
        self._numbers = count(1)
        # All that is in scope: the steps that have been stated, and the real variables.
        self._stated: dict[Fact | Claim | Auxiliary, str] = {}
        self._variables = frozenset(parameters)
        self._prove(evidence.proof)

    def _say(self, template: str, *arguments: Argument) -> None:
        line = template.format(*map(self._text, arguments))
        self.lines.append("  " * self._depth + line)

    def _goal(self, step: Step, *variables: Argument, given: Step = TRIVIAL) -> None:
        """Prove the next goal, in braces: take any values of the variables, and state `given`."""
        outer = {**self._stated}, self._variables
        self._say("{{")
        self._depth += 1
        if variables:
            self._intros(*variables)
        self._text(given)
        self._prove(step)
        self._depth -= 1
        self._say("}}")
        self._stated, self._variables = outer

    def _intros(self, *variables: Argument) -> None:
        self._variables |= parameters_of(*variables)
        self._say("intros {}.", " ".join(map(self._text, variables)))

    def _fresh(self) -> str:
        return f"H{next(self._numbers)}"

    # Arguments

    def _text(self, x: Argument) -> str:
        """Write anything as one argument of a lemma."""
        match x:
            case str():
                return PLACES.get(x, x)
            case int() | fmpz():  # or a truth value
                return str(x).lower()
            case fmpq() | Symbolic():
                return self._polynomial(x)
            case Term():
                return formula_text(x, "the_", highest=0)
            case Naming(name):
                return "Is_" + identifier(name)
            case Phrase():
                spelling = SPELLINGS.get(x.name, x.name + " {}" * len(x.arguments))
                return "(" + spelling.format(*map(self._text, x.arguments)) + ")"
            case Sum(terms, multiples):  # the facts that `from` is to add up
                products = (_product(factors) for _, factors in terms if factors)
                zeros = (Lemma("times_zero", q, equation) for q, equation in multiples)
                return self._text(_all(*products, *zeros))
        assert isinstance(x, Fact | Claim | Auxiliary), "Any other step only finishes a goal."
        if x not in self._stated:
            self._state(x)
        return self._stated[x]

    def _polynomial(self, p: Value) -> str:
        """Write it multiplied out, after introducing each auxiliary variable in it."""
        auxiliaries = self._evidence.auxiliaries
        for name in sorted(parameters_of(p) & auxiliaries.keys()):
            self._text(auxiliaries[name])
        if not parameters_of(p) <= self._variables:
            raise NoEvidence("its cases depend on the state, outside the proof for one state")
        terms = []
        for monomial, c in terms_of(p).items():
            factors = list(map(variable, monomial))
            terms.append(" * ".join(factors if c == 1 and factors else [str(c), *factors]))
        text = " + ".join(terms).replace("+ -", "- ") or "0"
        return f"({text})" if {*text} & {*" -/"} else text

    def _state(self, step: Fact | Claim | Auxiliary) -> None:
        """Write the lines that make a step a hypothesis."""
        if isinstance(step, Auxiliary):
            lemma = self._text(step.lemma)
            self._stated[step] = self._fresh()
            self._variables |= parameters_of(step.variable)
            self._say("destruct {} as [{} {}].", lemma, step.variable, step)
            return
        claim = step if isinstance(step, Claim) else Claim(Phrase(*step.says), step.reason)
        self._variables |= parameters_of(*claim.variables)
        statement = self._text(claim.statement)
        name = self._fresh()
        if isinstance(claim.proof, Cases | Ratios | Fact) or claim.variables:
            self._say("assert ({} : {}).", name, statement)
            self._goal(claim.proof, *claim.variables)
        else:
            tactic = "from" if isinstance(step, Fact) and step.kind != "whole" else "exact"
            self._say("assert ({} : {}) by {} {}.", name, statement, tactic, claim.proof)
        self._stated[step] = name

    # Goals

    def _prove(self, step: Step) -> None:
        """Finish the goal in hand."""
        match step:
            case Fact():
                self._say("exfalso. from {}." if step.is_absurd else "from {}.", step)
            case Alternatives(sides, either):
                names = "|".join(side.name for side, _ in sides)
                self._say(
                    "pose proof {1} as {0}. destruct {0} as [{2}].", self._fresh(), either, names
                )
                for _, conclusion in sides:
                    self._goal(conclusion)
            case Cases():
                self._by_cases(step)
            case Ratios():
                # Its two goals are the ratios, and the rule's own proof.
                self._say("refine ({} {} {} _ _).", step.start, *step.rule)
                self._goal(step.are_equal, "c", N, K, "i", N_J, J, "State", "One")
                self._goal(step.evidence)
            case Reduction():
                self._by_lemma_8(step)
            case CommonFactor():
                self._by_factor(step)
            case _:
                self._say("exact {}.", step)

    def _by_cases(self, step: Cases) -> None:
        """Assert that one of the supposed facts holds. In each case it has the same name."""
        name = self._fresh()
        either = r" \/ ".join(self._text(Phrase(*supposed.says)) for supposed, _ in step.cases)
        splits = len(step.cases) - 1
        pattern = f"[{name}|" * splits + name + "]" * splits
        self._say("assert ({}) as {} by from {}.", either, pattern, step.bound)
        for supposed, conclusion in step.cases:
            self._stated[supposed] = name  # no step outside its case uses it
            self._goal(conclusion)

    def _by_lemma_8(self, step: Reduction) -> None:
        """Apply `by_lemma_8` of Rules.v. Its goals are balance, the two zeros, and proportion."""
        A, s, t, B = step.linear
        assumed = self._evidence.assumed
        self._variables |= {"n", "k"}
        self._say(
            "refine (by_lemma_8 {} {} _ _ (fun n' k' => {}) (fun n' k' => {}) {} {} _ {}).",
            self._normalised,
            assumed,
            A,
            B,
            s,
            t,
            "(fun _ => Valid)" if assumed else "ltac:(discriminate)",
        )
        self._intros("c", N, K, "i", N_J, J, "u", N_I, J_I, "State One Other Invariant Defined")
        self._say("split; [split; [|split]; cbv beta|].")
        self._goal(step.balance)
        for zero, conclusion in step.zeros:
            self._goal(conclusion, zero.reason, given=zero)
        self._goal(step.proportion)

    def _by_factor(self, step: CommonFactor) -> None:
        """Apply `fits_by` of Rules.v. Its goals are three equations, the total, and the signs."""
        goals = *step.equations, step.sums_to_1 or TRIVIAL, _all(*step.signs)
        self._say(
            "refine (fits_by _ _ _ _ {} {} {} {} {} {} _ _ _ _ _); [{}].",
            *numerator_and_denominator(step.factor),
            *(weight.proof for weight in step.weights),
            step.is_defined,
            "|".join("exact I" if x == TRIVIAL else "from " + self._text(x) for x in goals),
        )


def _all(first: Step = TRIVIAL, *rest: Step) -> Step:
    """Join proofs into one of their conjunction."""
    return Lemma("conj", first, _all(*rest)) if rest else first


def _product(factors: Sequence[Fact]) -> Step:
    """Prove the sign of a product: it is as weak as the weakest of its factors' signs."""
    kinds = {x.kind for x in factors}
    sign = "nonzero" if "!=" in kinds else "nonnegative" if ">=" in kinds else "positive"
    proofs: list[Step] = [
        Lemma("weakly", x) if x.kind == ">" and ">=" in kinds else x for x in factors
    ]
    return reduce(partial(Lemma, sign + "_times"), proofs)
