"""What is known in one case of an argument, and the signs that follow from it.

A sign is shown factor by factor. A factor is written as a sum of products of known facts, with
positive coefficients, as in θ + kσ = (θ + σ) + σ (k - 1); a linear programme finds them. Failing
that there are cases, such as k = 1 and k >= 2. Equations are used by substituting them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import combinations_with_replacement, count
from math import comb, gcd, lcm, prod
from typing import Any

from ...arithmetic.conditions import integer, negation, relation
from ...arithmetic.regions import Region
from ...arithmetic.values import ONE, ZERO, Symbolic, Value, parameters_of, product, symbol, total
from ...formulas.printing import plain
from ...formulas.writing import formula_of
from .polynomials import coefficients, degree, divided, exact_quotient, factors_of, terms_of
from .simplex import combination
from .steps import Case, Cases, Fact, Lemma, NoEvidence, Rounding, Sum, Witness

_EFFORT = 2  # splits into cases, one inside the other, for one sign
SIZES = {"n", "k", "n_j", "n_i"}
_MAX_WORK, _MAX_PRODUCTS = 40_000, 1_500  # terms in all the linear programmes; products in one


class Absurd(Exception):
    """This case cannot occur."""

    def __init__(self, fact: Fact) -> None:
        self.fact = fact


class Split(Exception):
    """The task can go on only in each of these cases."""

    def __init__(self, *cases: Fact) -> None:
        self.cases = cases


class _WrongCases(NoEvidence):
    """These cases do not help; others may."""


def unshown(kind: str, p: Value) -> NoEvidence:
    return NoEvidence(f"no short argument was found that {plain(formula_of(p))} {kind} 0")


def _replaces(equation: Fact, name: str | None) -> bool:
    return name is not None and len(coefficients(equation.value, name)) == 2


class Known:
    """
    >>> known, a = Known(["a"]), symbol("a")
    >>> known.add(Fact(">", a - 1))
    >>> known.require(">", a**2 - 1).reason.terms[0][1][0].value, known.show(">", a - 2)
    ((a - 1), None)
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.facts: list[Fact] = []  # with the equations substituted
        self.equations: list[tuple[Fact, str | None]] = []  # each with the variable it replaces
        self.wholes: dict[str, Fact] = {}
        self.not_whole: tuple[tuple[Value, Lemma], ...] = ()
        self.memory: dict[Any, Any] = {}
        self.deduce: Callable[[Known], None] = lambda known: None  # is run in each new case
        # These are shared by all the cases.
        self.names = {*names, *SIZES, "j", "i", "c", "e", "p", "W"}
        self.witnesses: dict[str, Witness] = {}
        self._work, self._solver = [0], Region()

    def copy(self) -> Known:
        other = copy(self)
        other.facts, other.equations = [*self.facts], [*self.equations]
        other.wholes, other.memory = {**self.wholes}, {**self.memory}
        return other

    def fresh(self, letter: str) -> str:
        name = next(x for i in count() if (x := f"{letter}{i or ''}") not in self.names)
        self.names.add(name)
        return name

    def witness(self, letter: str, lemma: Lemma, meaning: Any) -> Witness:
        name = self.fresh(letter)
        self.witnesses[name] = Witness(symbol(name), lemma, meaning)
        return self.witnesses[name]

    # Learning

    def reduced(self, p: Value, wholly: bool = True) -> tuple[Value, list[tuple[Value, Fact]]]:
        """Substitute the equations. Give what is left, and the multiples that were taken off.

        One such as ab = 1, which replaces no variable, only removes a multiple of itself `wholly`.
        """
        multiples = []
        for equation, name in self.equations:
            if name is None:
                quotient = exact_quotient(p, equation.value) if wholly else None
            else:
                quotient = divided(p, equation.value, name) if name in parameters_of(p) else None
            if quotient:
                multiples.append((quotient, equation))
                p -= quotient * equation.value
        return p, multiples

    def add(self, fact: Fact) -> None:
        """Learn a fact, or raise `Absurd`."""
        rest, multiples = self.reduced(fact.value)
        if multiples and fact.kind == "==":
            fact = Fact("==", rest, Sum([], [(ONE, fact), *((-q, e) for q, e in multiples)]))
        elif multiples:
            fact = Fact(fact.kind, rest, Sum([(ONE, [fact])], [(-q, e) for q, e in multiples]))
        if not isinstance(rest, Symbolic):
            if not relation(fact.kind, rest):
                raise Absurd(Fact(">", ZERO, Lemma("{}", fact)))
        elif fact.kind == "==":
            self._add_equation(fact)
        elif fact.kind == "!=":
            self._add_nonzero(fact)
        else:
            self._add_bound(self._rounded(fact))

    def _add_equation(self, fact: Fact) -> None:
        def preference(name: str) -> tuple[Any, ...]:
            *lower, lead = coefficients(fact.value, name)
            return len(lower), name in self.wholes, abs(lead) != 1, name in self.witnesses, name

        names = fact.value.parameters
        monic = [x for x in names if not parameters_of(coefficients(fact.value, x)[-1])]
        name = min(monic, key=preference, default=None)
        is_linear = _replaces(fact, name)
        # An earlier equation that replaces only a power of a variable may now become simpler.
        again = [x for x, other in self.equations if is_linear and not _replaces(x, other)]
        self.equations = [*(x for x in self.equations if x[0] not in again), (fact, name)]
        facts, self.facts = self.facts, []
        for other in (*again, *facts):
            self.add(other)
        if name is None:
            self.facts += [Fact(">=", fact.value * s, Sum([], [(ONE * s, fact)])) for s in (1, -1)]

    def _add_nonzero(self, fact: Fact) -> None:
        for factor, _ in fact.value.factors[1]:
            rest = fact.value / factor
            lemma = Lemma("proj1 (Rmult_neq_0_reg {} {} ltac:(from {}))", factor, rest, fact)
            part = Fact("!=", factor, lemma if parameters_of(rest) else Sum([(1 / rest, [fact])]))
            for p in (factor, -factor):
                if weak := self._combined(">=", p, 1):
                    self.add(Fact(">", p, Lemma("conj {} {}", weak, part)))
                    break
            else:
                self.facts.append(part)

    def _add_bound(self, fact: Fact) -> None:
        for other in self.facts:
            if other.value == fact.value and other.kind in (fact.kind, ">"):
                return
            if other.value == -fact.value and other.kind == fact.kind == ">=":
                return self.add(Fact("==", fact.value, Lemma("conj {} {}", fact, other)))
        self.facts.append(fact)

    def whole(self, p: Value) -> Fact | None:
        """Show that a polynomial is whole, if its coefficients and its variables are."""
        terms = terms_of(p)
        if any(c.q != 1 for c in terms.values()) or not parameters_of(p) <= self.wholes.keys():
            return None
        proof = Lemma("whole_IZR 0")
        for monomial, c in terms.items():
            term = Lemma("whole_IZR {}", c)
            for name in (x for x, e in monomial for _ in range(e)):
                term = Lemma("whole_times {} {}", term, self.wholes[name])
            proof = Lemma("whole_plus {} {}", proof, term)
        return Fact("whole", p, Lemma("whole_as {} {} ltac:(from I)", p, proof))

    def _rounded(self, fact: Fact) -> Fact:
        """For a whole k, k < 5/2 says that k <= 2."""
        varying = [c for monomial, c in terms_of(fact.value).items() if monomial]
        scale = ONE * lcm(*(int(c.q) for c in varying)) / gcd(*(int(c.p) for c in varying))
        constant = terms_of(fact.value).get((), ZERO) * scale
        slack = constant - (constant.ceil() - 1 if fact.kind == ">" else constant.floor())
        whole = self.whole(fact.value * scale - slack) if slack else None
        return Fact(">=", whole.value, Rounding(whole, fact)) if whole else fact

    # Cases

    def supposing(self, fact: Fact | None, task: Callable[[Known], Any]) -> Any:
        """Carry out a task in a case of its own, and in further cases where it asks for them."""
        case = self.copy()
        try:
            if fact:
                case.add(fact)
                case.deduce(case)
                case._combined(">", ZERO, 1)
            try:
                return task(case)
            except NoEvidence:
                if absurd := case._combined(">", ZERO, 2):
                    return absurd
                raise
        except Absurd as absurd_:
            return absurd_.fact
        except Split as split:
            return Cases([Case(x, case.supposing(x, task)) for x in split.cases])

    def decide(self, yes: Fact, no: Fact) -> tuple[bool, Fact]:
        """Say which of two opposite facts holds, or ask for both cases."""
        for effort in (0, 1):
            for truth, fact in ((True, yes), (False, no)):
                if shown := self.show(fact.kind, fact.value, effort):
                    return truth, shown
        if self.memory.setdefault(("split", yes.kind, yes.value), yes) is not yes:
            raise NoEvidence("a comparison in it could not be settled")
        raise Split(yes, no)

    # Signs

    def require(self, kind: str, p: Value) -> Fact:
        if shown := self.show(kind, p):
            return shown
        raise unshown(kind, p)

    def show(self, kind: str, p: Value, effort: int = _EFFORT) -> Fact | None:
        rest, multiples = self.reduced(p)
        key = kind, rest
        if not (shown := self.memory.get(key)):
            shown = self._directly(kind, rest) or self._by_factors(kind, rest, 0)
            if not shown and effort and self._is_true(kind, rest):
                shown = self._by_factors(kind, rest, effort) or self._by_cases(kind, rest, effort)
            self.memory[key] = shown
        if not shown or not multiples:
            return shown
        if kind == "==":
            return Fact(kind, p, Sum([], [(ONE, shown), *multiples]))
        return Fact(kind, p, Sum([(ONE, [shown])], multiples))

    def _directly(self, kind: str, p: Value) -> Fact | None:
        if not isinstance(p, Symbolic):
            return Fact(kind, p, Sum([(p, [])])) if relation(kind, p) else None
        if same := next((x for x in self.facts if (x.kind, x.value) == (kind, p)), None):
            return same
        if kind == "==":
            low = self._combined(">=", p, 2)
            high = low and self._combined(">=", -p, 2)
            return high and Fact(kind, p, Lemma("conj {} {}", low, high))
        if kind == "!=":
            return next(self._apart(p), None)
        is_prime = [e for _, e in p.factors[1]] == [1]
        return self._combined(kind, p, 1) or (self._combined(kind, p, 3) if is_prime else None)

    def _apart(self, p: Value) -> Iterator[Fact]:
        """Show that p = ±(z - x) is not 0, where z is whole and x is not."""
        for x, reason in self.not_whole:
            rest, multiples = self.reduced(x)
            for sign in (ONE, -ONE):
                if z := self.whole(rest + sign * p):
                    words = [formula_of(x), " is not whole"]
                    gap = Fact("!=", z.value - x, Lemma("not_whole {} {}", reason, z), words)
                    yield Fact("!=", p, Sum([(sign, [gap])], [(sign * q, e) for q, e in multiples]))

    def _by_factors(self, kind: str, p: Value, effort: int) -> Fact | None:
        factors = factors_of(p)[1]
        if kind == "==":
            for factor, _ in factors if degree(p) > 1 else ():
                if degree(factor) < degree(p) and (zero := self.show("==", factor, effort)):
                    return Fact(kind, p, Sum([], [(p / factor, zero)]))
            return None
        if kind != "!=" and [e for _, e in factors] in ([], [1]):
            return None
        shown = []
        for factor, exponent in factors:
            if kind != "!=" and exponent > 1:
                shown += [self._square(kind, factor, effort)] * (exponent // 2)
                exponent %= 2
            shown += [self._sign(kind, factor, effort)] * exponent if exponent else []
            if not all(shown):
                break
        if not factors or not all(shown):
            return self._combined(kind, p, 3) if factors and kind != "!=" and not effort else None
        facts = [x for x in shown if x]
        scale = p / product(x.value for x in facts)
        return Fact(kind, p, Sum([(scale, facts)])) if kind == "!=" or scale > 0 else None

    def _sign(self, kind: str, factor: Value, effort: int) -> Fact | None:
        """Give the factor's sign, whichever it is."""
        if kind == "!=" and (known := self._directly(kind, factor)):
            return known
        signed = ">" if kind == "!=" else kind
        tries = ((p, e) for e in sorted({0, effort}) for p in (factor, -factor))
        shown = next(filter(None, (self.show(signed, p, e) for p, e in tries)), None)
        return Fact(kind, shown.value, Sum([(ONE, [shown])])) if shown and kind == "!=" else shown

    def _square(self, kind: str, p: Value, effort: int = 0) -> Fact | None:
        if kind == ">=":
            return Fact(kind, p * p, Lemma("square {}", p))
        nonzero = self.show("!=", p, effort)
        return nonzero and Fact(kind, p * p, Lemma("positive_square {}", nonzero))

    def _combined(self, kind: str, p: Value, most: int) -> Fact | None:
        """Write p as a positive sum of products of at most so many facts. For 0 > 0, raise."""
        products = list(self._products(p, most))
        self._work[0] += sum(prod(len(terms_of(x.value)) for x in some) for some in products)
        if self._work[0] > _MAX_WORK:
            raise NoEvidence("the search for its evidence reached its budget of work")
        values = [product(x.value for x in factors) for factors in products]
        columns = [{**terms_of(self.reduced(x, False)[0] if most > 1 else x)} for x in values]
        if kind == ">":  # some term is positive; the last column scales p, since p may be 0
            for column, factors in zip(columns, products):
                column |= {"strict": ONE} if all(x.kind == ">" for x in factors) else {}
            found = combination([*columns, terms_of(-p)], {"strict": ONE})
        else:
            found = combination(columns, terms_of(p))
        if found is None:
            return None
        scale = found.pop(len(columns), ZERO) if kind == ">" else ONE
        terms = [(c / (scale or ONE), products[i]) for i, c in found.items()]
        rest = (p if scale else ZERO) - total(values[i] * c for i, (c, _) in zip(found, terms))
        remainder, multiples = self.reduced(rest, False)
        if remainder != 0:
            return None
        if not scale or (kind == ">" and p == 0):
            raise Absurd(Fact(">", ZERO, Sum(terms, multiples)))
        return Fact(kind, p, Sum(terms, multiples))

    def _products(self, p: Value, most: int) -> Iterator[tuple[Fact, ...]]:
        bounds = [x for x in self.facts if x.kind != "!="]
        yield ()
        yield from ((x,) for x in bounds)
        if most == 1:
            return
        # To complete a square in x, take the derivative in x.
        names = sorted(parameters_of(p, *(x.value for x in bounds if degree(x.value) > 1)))
        quadratics = ((x, c) for x in names if len(c := coefficients(p, x)) == 3)
        roots = [*map(symbol, names), *(b + 2 * a * symbol(x) for x, (_, b, a) in quadratics)]
        squares = [Fact(">=", x * x, Lemma("square {}", x)) for x in roots]
        squares += [
            Fact(">", x.value**2, Lemma("positive_square {}", x))
            for x in self.facts
            if x.kind == "!="
        ]
        yield from ((x,) for x in squares)
        for monomial in terms_of(p) if len(terms_of(p)) > 1 else ():
            if len(monomial) > most:
                signs = [self._sign(">", symbol(x), 0) for x, e in monomial for _ in range(e)]
                yield tuple(x for x in signs if x)
        highest = max(2, degree(p), *(degree(x.value) for x in bounds))
        for size in range(2, most + 1):
            if comb(len(bounds) + len(squares) + size - 1, size) > 10 * _MAX_PRODUCTS:
                return
            some = combinations_with_replacement([*bounds, *squares], size)
            kept = [x for x in some if sum(degree(f.value) for f in x) <= highest]
            yield from kept if len(kept) <= _MAX_PRODUCTS else ()

    def _is_true(self, kind: str, p: Value) -> bool:
        """Ask the solver, so that no time goes on what is false. Nothing rests on its answer."""
        known = [*self.facts, *(equation for equation, _ in self.equations)]
        return self._solver.excludes(
            *(relation(x.kind, x.value) for x in known),
            *(integer(symbol(name)) for name in self.wholes),
            negation(relation(kind, p)),
        )

    def _by_cases(self, kind: str, p: Value, effort: int) -> Fact | None:
        def again(case: Known) -> Fact:
            if shown := case.show(kind, p, effort - 1):
                return shown
            raise _WrongCases

        def absurd(case: Known) -> Fact:
            raise _WrongCases

        if kind in (">", ">="):
            itself, opposite = Fact(kind, p), Fact(">" if kind == ">=" else ">=", -p)
            with suppress(_WrongCases):
                otherwise = Case(opposite, self.supposing(opposite, absurd))
                return Fact(kind, p, Cases([Case(itself, itself), otherwise]))
        for cut in dict.fromkeys(self._cuts(kind, p)):
            bound = next((x for x in self.facts if (x.kind, x.value) == (">=", cut)), None)
            cases = [Fact(">", -cut), Fact("==", cut), Fact(">", cut)][bool(bound) :]
            with suppress(_WrongCases):
                return Fact(
                    kind, p, Cases([Case(x, self.supposing(x, again)) for x in cases], bound)
                )
        return None

    def _cuts(self, kind: str, p: Value) -> list[Value]:
        """List the values whose signs may be worth telling apart."""
        names = parameters_of(p)
        near = [x for x in self.facts if names & x.value.parameters]
        products = [p, *(x.value for x in near), *(x.value for x, _ in self.equations)]
        cuts = [p] * (kind in ("==", "!=") and isinstance(p, Symbolic))
        cuts += [x.value for x in near if x.kind == "!=" or self.whole(x.value)]
        cuts += [f for x in products if len(factors := factors_of(x)[1]) > 1 for f, _ in factors]
        counts = names & {*self.wholes}
        others = parameters_of(*(x.value for x in near)) & {*self.wholes} - SIZES | counts
        cuts[:0] = [symbol(x) - symbol(y) for x in sorted(counts) for y in sorted(others - {x})]
        for x in sorted(counts):  # a parabola is cut at its vertex
            if len(c := coefficients(p, x)) == 3 and not parameters_of(vertex := -c[1] / c[2] / 2):
                cuts.insert(0, symbol(x) - vertex.round())
        cuts += [symbol(x) - shift for shift in (0, 1) for x in sorted(names - SIZES)]
        return cuts
