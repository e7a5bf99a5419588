"""What is known in one case of an argument, and the signs of polynomials that follow from it.

A `Fact` says that a polynomial (a `Value`) is > 0, >= 0, == 0 or != 0, or that it is whole, and
holds its reason. To show a new one, these are tried in turn:

1. The known equations are substituted, so that p becomes p minus multiples of what is 0.
2. p is written as a `Sum` of products of known facts and squares, with positive coefficients, as
   in θ + kσ = (θ + σ) + σ (k - 1). A linear programme finds the coefficients.
3. p is factored, and the sign of each factor is shown.
4. There are `Cases`, such as k = 1 and k >= 2, in each of which more is known.

Each way gives a reason that can be checked by multiplying out, so the search may be as heuristic
as it likes. It is not complete: None, or `NoEvidence`, means only that no reason was found.

Two exceptions steer it. `Absurd` ends a case in which 0 > 0 has been shown. `Split` asks for two
cases, and `carry_out` then starts its task again in each.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from itertools import combinations_with_replacement, count
from math import comb, gcd, lcm, prod

from flint import fmpq

from ...arithmetic.conditions import integer, negation, relation
from ...arithmetic.regions import Region
from ...arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Value,
    as_fraction,
    is_polynomial,
    name_of,
    parameters_of,
    product,
    symbol,
    total,
)
from ...display.sentences import Line
from ...formulas.expression import Expression
from ...formulas.printing import plain
from ...formulas.writing import formula_of
from .polynomials import Monomial, coefficients, degree, divided, factors_of, terms_of
from .simplex import combination
from .steps import (
    TRIVIAL,
    Auxiliary,
    Cases,
    Fact,
    Lemma,
    Reading,
    Rounding,
    Square,
    Step,
    Sum,
    split,
)
from .terms import NoEvidence

SIZES = {"n", "k", "n_j", "n_i"}  # the variables of the state; the others are constants
_EFFORT = 2  # splits into cases, one inside the other, for one sign
_MAX_WORK = (
    40_000  # terms, in all the linear programmes of one argument, or of one part of a mixture
)
_MAX_PRODUCTS = 1_500  # products of one length, in one linear programme

#: Pairs (q, e) of a polynomial and an equation. The sum of the q · e is known to be 0.
Multiples = list[tuple[Value, Fact]]


@dataclass
class Absurd(Exception):
    """This case cannot occur, since 0 > 0 for this reason."""

    reason: Step


@dataclass
class Split(Exception):
    """The task can go on only in each of these cases."""

    cases: Sequence[Fact]


class _WrongCases(NoEvidence):
    """These cases do not help; others may."""


def unshown(kind: str, p: Value) -> NoEvidence:
    return NoEvidence(f"no short argument was found that {plain(formula_of(p))} {kind} 0")


class Known:
    """The facts of one case. A case within it starts from a `copy`.

    >>> known, a = Known(["a"]), symbol("a")
    >>> bound = known.learn(">", a - 1, "Range")
    >>> known.require(">", a**2 - 1).reason.facts[0].value, known.show(">", a - 2)
    ((a - 1), None)
    """

    #: Each with the variable that it is solved for, or None if there is none, as in ab = 1.
    equations: Sequence[tuple[Fact, str | None]] = ()
    #: Polynomials that are not whole, each with the proof.
    not_whole: tuple[tuple[Value, Step], ...] = ()
    #: The bounds on the number of blocks that have been learned as invariants.
    most_blocks: tuple[Value, ...] = ()
    #: Whether Γ(x) is read for any x > 0, and not as (x - 1)!.
    real_gamma = False
    #: Each x whose Γ(x) is 1 or has a name, read with the proof of that, and then Γ(x).
    gammas: tuple[tuple[Reading, Value], ...] = ((Reading(ONE, ONE, "gamma_of_1"), ONE),)
    #: Is run in each new case, to learn what follows only there.
    deduce: Callable[[Known], None] | None = None
    #: The comparisons on which the argument has been split, on the way to this case.
    _split_on: tuple[tuple[str, Value], ...] = ()

    def __init__(self, parameters: Sequence[str]) -> None:
        self.facts: list[Fact] = []  # inequalities, with the equations substituted
        self.wholes: dict[str, Fact] = {}  # the variables that are whole numbers
        self._shown: dict[tuple[str, Value], Fact | None] = {}

        # The floors, roots and sums over the blocks read so far, so that none gets two names.
        self.named: dict[Hashable, Reading] = {}
        # For x (x + h) ⋯, by (h, x): a number of factors, their product's name, and the proof.
        self.products: dict[tuple[fmpq, Value], list[tuple[Value, Value, Step]]] = {}

        # These are shared by all the cases, so they are changed in place and never copied.
        self.auxiliaries: dict[str, Auxiliary] = {}
        self._names = {*parameters, *SIZES, "j", "i", "c", "e", "p", "W"}  # all that are taken
        self.work = [0]
        self._solver = Region()

    def copy(self) -> Known:
        other = copy(self)
        other.facts = copy(self.facts)
        other.wholes = copy(self.wholes)
        other._shown = copy(self._shown)
        other.named = copy(self.named)
        other.products = copy(self.products)
        return other

    def fresh(self, letter: str) -> str:
        """Take a name that no case has used: the letter, with a number if it needs one."""
        name = next(x for i in count() if (x := f"{letter}{i or ''}") not in self._names)
        self._names.add(name)
        return name

    def introduce(
        self, letter: str, lemma: Lemma, meaning: Expression, count: int = 2
    ) -> tuple[Value, list[Step]]:
        """Name a value that has so many properties, by the lemma. Give also the proof of each."""
        name = self.fresh(letter)
        self.auxiliaries[name] = Auxiliary(symbol(name), lemma, meaning)
        return symbol(name), split(self.auxiliaries[name], count)

    # Equations

    def reduced(self, p: Value) -> Value:
        """Substitute the equations."""
        return self._divided(p)[0]

    def _divided(self, p: Value, wholly: bool = True) -> tuple[Value, Multiples]:
        """Divide by the equations. Give the remainder, and the multiples that were taken off.

        An equation that is solved for no variable is used only if it divides p, and only if
        `wholly` is set. Without it, the remainder is a linear function of p.
        """
        multiples = []
        for equation, name in self.equations:
            if name in parameters_of(p):
                quotient = divided(p, equation.value, name)
            elif name is None and wholly:
                quotient = p / equation.value
            else:
                continue
            if quotient and is_polynomial(quotient):
                multiples.append((quotient, equation))
                p -= quotient * equation.value
        return p, multiples

    # Learning

    def learn(self, kind: str, p: Value, reason: Step, words: Line = ()) -> Fact:
        """Learn a fact and give it, or raise `Absurd`."""
        fact = Fact(kind, p, reason, words)
        self._add(fact)
        return fact

    def learn_whole(self, variable: Value, reason: Step) -> None:
        self.wholes[name_of(variable)] = Fact("whole", variable, reason)

    def learn_again(self, *first: Fact) -> None:
        """Learn these facts and then each inequality afresh, since more is now known."""
        facts = *first, *self.facts
        self.facts = []
        for fact in facts:
            self._add(fact)

    def _add(self, fact: Fact) -> None:
        rest, multiples = self._divided(fact.value)
        fact = _plus_zeros(fact, rest, [(-q, e) for q, e in multiples])
        if not isinstance(rest, Symbolic):
            if not relation(fact.kind, rest):
                raise Absurd(Lemma("false_of_numbers", fact))
        elif fact.kind == "==":
            self._add_equation(fact)
        elif fact.kind == "!=":
            self._add_nonzero(fact)
        else:
            self._add_bound(self._rounded(fact))

    def _add_equation(self, fact: Fact) -> None:
        """Solve it for a variable whose highest power has a number for its coefficient."""
        p = fact.value

        def preference(name: str) -> tuple[int | str, ...]:
            """The lowest degree is best. Then keep the whole variables, and avoid fractions."""
            *lower, lead = coefficients(p, name)
            return len(lower), name in self.wholes, lead**2 != 1, name in self.auxiliaries, name

        solvable = [x for x in parameters_of(p) if not parameters_of(coefficients(p, x)[-1])]
        name = min(solvable, key=preference, default=None)
        # Once a variable is eliminated, an earlier equation that eliminates none may get simpler.
        again = [e for e, x in self.equations if _eliminates(fact, name) and not _eliminates(e, x)]
        self.equations = [*((e, x) for e, x in self.equations if e not in again), (fact, name)]
        self.learn_again(*again)
        if name is None:  # it cannot be substituted, so it serves as p >= 0 and -p >= 0
            self.facts += [Fact(">=", p * sign, Sum([], [(sign, fact)])) for sign in (ONE, -ONE)]

    def _add_nonzero(self, fact: Fact) -> None:
        """No factor is 0. So one that is known to be at least 0 is positive."""
        for factor, _ in factors_of(fact.value):
            rest = fact.value / factor
            lemma = Lemma("factor_is_nonzero", factor, rest, fact)
            nonzero = Fact("!=", factor, lemma if degree(rest) else Sum([(1 / rest, [fact])]))
            for p in (factor, -factor):
                if weak := self._combined(">=", p, 1):
                    self.learn(">", p, Lemma("conj", weak, nonzero))
                    break
            else:
                self.facts.append(nonzero)

    def _add_bound(self, fact: Fact) -> None:
        """Keep a bound unless it is known already. p >= 0 and -p >= 0 make an equation."""
        for other in self.facts:
            if other.says in (fact.says, (">", fact.value)):
                return
            if fact.kind == ">=" and other.says == (">=", -fact.value):
                self.learn("==", fact.value, Lemma("conj", fact, other))
                return
        self.facts.append(fact)

    def whole(self, p: Value) -> Fact | None:
        """Show that a polynomial is whole, if its coefficients and its variables are."""
        terms = terms_of(p)
        if any(c.q != 1 for c in terms.values()) or not parameters_of(p) <= self.wholes.keys():
            return None
        proof = Lemma("whole_IZR", 0)
        for monomial, c in terms.items():
            term = Lemma("whole_IZR", c)
            for name in monomial:
                term = Lemma("whole_times", term, self.wholes[name])
            proof = Lemma("whole_plus", proof, term)
        return Fact("whole", p, Lemma("whole_as", p, proof))

    def _rounded(self, fact: Fact) -> Fact:
        """Sharpen a bound on whole numbers: for a whole k, k < 5/2 says that k <= 2.

        The bound is scaled until its variables have coprime whole coefficients. Then its constant
        is lowered to a whole number, and strictly so if the bound is strict.
        """
        terms = terms_of(fact.value)
        varying = [c for monomial, c in terms.items() if monomial]
        scale = fmpq(lcm(*(int(c.q) for c in varying)), gcd(*(int(c.p) for c in varying)))
        constant = terms.get((), ZERO) * scale
        slack = constant - (constant.ceil() - 1 if fact.kind == ">" else constant.floor())
        if slack and (whole := self.whole(fact.value * scale - slack)):
            return Fact(">=", whole.value, Rounding("whole_gap", whole, fact))
        return fact

    # Cases

    def carry_out(self, task: Callable[[Known], Step], supposed: Fact | None = None) -> Step:
        """Carry out a task in a case of its own, and in further cases where it asks for them.

        If a case cannot occur, its result is an absurd fact. A short reason for that is looked for
        at the start, and a longer one if the task fails.
        """
        case = self.copy()
        try:
            if supposed:
                case._add(supposed)
                if case.deduce:
                    case.deduce(case)
                case._combined(">", ZERO, 1)
            try:
                return task(case)
            except NoEvidence:
                case._combined(">", ZERO, 2)
                raise
        except Absurd as absurd:
            return Fact(">", ZERO, absurd.reason)
        except Split as asked:
            return Cases([(x, case.carry_out(task, x)) for x in asked.cases])

    def decide(self, yes: tuple[str, Value], no: tuple[str, Value]) -> tuple[bool, Fact]:
        """Say whether the first of two opposite signs holds, and why; or ask for both cases."""
        for effort in (0, 1):
            for truth, sign in (True, yes), (False, no):
                if shown := self.show(*sign, effort):
                    return truth, shown
        if yes in self._split_on:  # to ask again would go on for ever
            raise NoEvidence("a comparison in it could not be settled")
        self._split_on += (yes,)
        raise Split([Fact(*yes), Fact(*no)])

    # Signs

    def require(self, kind: str, p: Value) -> Fact:
        """Show a sign, or raise `NoEvidence`."""
        if shown := self.show(kind, p):
            return shown
        raise unshown(kind, p)

    def show(self, kind: str, p: Value, effort: int = _EFFORT) -> Fact | None:
        """Show that "p kind 0", with at most `effort` splits into cases, one inside the other."""
        rest, multiples = self._divided(p)
        if not (shown := self._shown.get((kind, rest))):
            shown = self._directly(kind, rest) or self._by_factors(kind, rest, 0)
            if not shown and effort and self._is_true(kind, rest):
                shown = self._by_factors(kind, rest, effort) or self._by_cases(kind, rest, effort)
            self._shown[kind, rest] = shown
        return shown and _plus_zeros(shown, p, multiples)

    def _directly(self, kind: str, p: Value) -> Fact | None:
        """Show a sign with no cases and without factoring."""
        if not isinstance(p, Symbolic):
            return Fact(kind, p, Sum([(p, [])])) if relation(kind, p) else None
        if same := self._stated(kind, p):
            return same
        if kind == "==":
            if (low := self._combined(">=", p, 2)) and (high := self._combined(">=", -p, 2)):
                return Fact(kind, p, Lemma("conj", low, high))
            return None
        if kind == "!=":
            return self._apart(p)
        # If p has factors, their signs make a shorter reason than long products do.
        return self._combined(kind, p, 1) or (self._combined(kind, p, 3) if _is_prime(p) else None)

    def _stated(self, kind: str, p: Value) -> Fact | None:
        return next((x for x in self.facts if x.says == (kind, p)), None)

    def _apart(self, p: Value) -> Fact | None:
        """Show that p = ±(z - x) is not 0, where z is whole and x is not."""
        for x, reason in self.not_whole:
            rest, multiples = self._divided(x)
            for sign in (ONE, -ONE):
                if z := self.whole(rest + sign * p):
                    words: Line = [formula_of(x), " is not whole"]
                    gap = Fact("!=", z.value - x, Lemma("not_whole", reason, z), words)
                    zeros = [(sign * q, e) for q, e in multiples]
                    return Fact("!=", p, Sum([(sign, [gap])], zeros))
        return None

    def _by_factors(self, kind: str, p: Value, effort: int) -> Fact | None:
        """p is 0 if one factor is. Any other sign needs that of every factor, but for squares."""
        factors = factors_of(p)
        if kind == "==":
            for factor, _ in factors:
                if degree(factor) < degree(p) and (zero := self.show("==", factor, effort)):
                    return Fact(kind, p, Sum([], [(p / factor, zero)]))
            return None
        if not factors or (kind != "!=" and _is_prime(p)):
            return None
        facts: list[Fact] = []
        for factor, exponent in factors:
            squares, singles = (0, exponent) if kind == "!=" else divmod(exponent, 2)
            for show, times in (self._square, squares), (self._sign, singles):
                if not times:
                    continue
                if not (shown := show(kind, factor, effort)):
                    return None if kind == "!=" or effort else self._combined(kind, p, 3)
                facts += [shown] * times
        scale = p / product(x.value for x in facts)
        if isinstance(scale, fmpq) and (kind == "!=" or scale > 0):
            return Fact(kind, p, Sum([(scale, facts)]))
        return None

    def _sign(self, kind: str, factor: Value, effort: int) -> Fact | None:
        """Show the sign for the factor or for its negative, whichever has it."""
        if kind == "!=":
            if nonzero := self._directly(kind, factor):
                return nonzero
            positive = self._sign(">", factor, effort)
            return positive and Fact(kind, positive.value, Sum([(ONE, [positive])]))
        tries = (self.show(kind, p, e) for e in sorted({0, effort}) for p in (factor, -factor))
        return next(filter(None, tries), None)

    def _square(self, kind: str, p: Value, effort: int) -> Fact | None:
        """Show that p² >= 0, or that p² > 0."""
        if kind == ">=":
            return _any_square(p)
        nonzero = self.show("!=", p, effort)
        return nonzero and _positive_square(nonzero)

    def _combined(self, kind: str, p: Value, most: int) -> Fact | None:
        """Write p as a sum, with positive coefficients, of products of at most so many facts.

        For p > 0, some term must be a product of strict facts alone. So the linear programme asks
        for a sum in which those terms have the weight 1 in all, and which equals scale · p for some
        scale >= 0. If that is 0, then 0 > 0, and `Absurd` is raised.
        """
        products = list(self._products(p, most))
        self.work[0] += sum(prod(len(terms_of(x.value)) for x in facts) for facts in products)
        if self.work[0] > _MAX_WORK:
            raise NoEvidence("the search for its evidence reached its budget of work")
        values = [product(x.value for x in facts) for facts in products]
        # Single facts have had the equations substituted already.
        columns = [terms_of(self._divided(x, False)[0] if most > 1 else x) for x in values]
        if kind == ">":
            # One more row, under a key that no monomial has.
            strict: dict[Monomial, fmpq] = {("strict terms",): ONE}
            columns = [
                column | strict if all(x.kind == ">" for x in facts) else column
                for column, facts in zip(columns, products)
            ]
            found = combination([*columns, terms_of(-p)], strict)
        else:
            found = combination(columns, terms_of(p))
        if found is None:
            return None
        scale = found.pop(len(columns), ZERO) if kind == ">" else ONE
        if not scale:
            p, scale = ZERO, ONE
        rest = p - total(values[i] * c / scale for i, c in found.items())
        remainder, multiples = self._divided(rest, False)
        if remainder != 0:
            return None
        reason = Sum([(c / scale, products[i]) for i, c in found.items()], multiples)
        if kind == ">" and p == 0:
            raise Absurd(reason)
        return Fact(kind, p, reason)

    def _products(self, p: Value, most: int) -> Iterator[tuple[Fact, ...]]:
        """List the products of facts from which p may be made, the simplest first."""
        bounds = [x for x in self.facts if x.kind != "!="]
        yield ()  # the number 1
        yield from zip(bounds)
        if most == 1:
            return

        # The squares of the variables, and of what is not 0. To complete the square of
        # a x² + b x + c, take that of its derivative 2 a x + b.
        names = sorted(parameters_of(p, *(x.value for x in bounds if degree(x.value) > 1)))
        quadratics = ((x, c) for x in names if len(c := coefficients(p, x)) == 3)
        roots = [*map(symbol, names), *(b + 2 * a * symbol(x) for x, (_, b, a) in quadratics)]
        nonzero = (x for x in self.facts if x.kind == "!=")
        squares = [*map(_any_square, roots), *map(_positive_square, nonzero)]
        yield from zip(squares)

        # A long term of a sum may be a product of variables whose signs are known.
        terms = terms_of(p)
        for monomial in terms:
            if len(terms) > 1 and len({*monomial}) > most:
                yield tuple(filter(None, (self._sign(">", symbol(x), 0) for x in monomial)))

        highest = max(2, degree(p), *(degree(x.value) for x in bounds))
        factors = bounds + squares
        for size in range(2, most + 1):
            if comb(len(factors) + size - 1, size) > 10 * _MAX_PRODUCTS:  # too many even to list
                return
            every = combinations_with_replacement(factors, size)
            kept = [facts for facts in every if sum(degree(x.value) for x in facts) <= highest]
            if len(kept) <= _MAX_PRODUCTS:
                yield from kept

    def _is_true(self, kind: str, p: Value) -> bool:
        """Ask the solver, so that no time goes on what is false. Nothing rests on its answer."""
        known = [*self.facts, *(equation for equation, _ in self.equations)]
        return self._solver.excludes(
            *(relation(*x.says) for x in known),
            *(integer(symbol(name)) for name in self.wholes),
            negation(relation(kind, p)),
        )

    def _by_cases(self, kind: str, p: Value, effort: int) -> Fact | None:
        """Show that the opposite sign is absurd, or show the sign for each sign of some cut."""

        def again(case: Known) -> Fact:
            if shown := case.show(kind, p, effort - 1):
                return shown
            raise _WrongCases

        def give_up(case: Known) -> Fact:  # then `carry_out` succeeds only if the case is absurd
            raise _WrongCases

        if kind in (">", ">="):
            itself = Fact(kind, p)
            opposite = Fact(">" if kind == ">=" else ">=", -p)
            with suppress(_WrongCases):
                absurd = self.carry_out(give_up, opposite)
                return Fact(kind, p, Cases([(itself, itself), (opposite, absurd)]))
        for cut in dict.fromkeys(self._cuts(kind, p)):
            signs = [Fact(">", -cut), Fact("==", cut), Fact(">", cut)]
            if bound := self._stated(">=", cut):
                del signs[0]
            with suppress(_WrongCases):
                cases = [(x, self.carry_out(again, x)) for x in signs]
                return Fact(kind, p, Cases(cases, bound or TRIVIAL))
        return None

    def _cuts(self, kind: str, p: Value) -> Iterator[Value]:
        """List the polynomials whose signs may be worth telling apart, the likeliest first."""
        names = parameters_of(p)
        near = [x for x in self.facts if names & parameters_of(x.value)]
        nearby = [x.value for x in near]
        counts = names & {*self.wholes}
        for x in sorted(counts, reverse=True):  # a parabola in a whole variable, at its vertex
            match coefficients(p, x):
                case (_, b, a) if isinstance(vertex := -b / a / 2, fmpq):
                    yield symbol(x) - round(as_fraction(vertex))
        others = (parameters_of(*nearby) & {*self.wholes} - SIZES) | counts
        yield from (symbol(x) - symbol(y) for x in sorted(counts) for y in sorted(others - {x}))
        if kind in ("==", "!=") and names:
            yield p
        yield from (x.value for x in near if x.kind == "!=" or self.whole(x.value))
        for factors in map(factors_of, (p, *nearby, *(e.value for e, _ in self.equations))):
            if len(factors) > 1:
                yield from (factor for factor, _ in factors)
        yield from (symbol(x) - shift for shift in (0, 1) for x in sorted(names - SIZES))


def _plus_zeros(fact: Fact, p: Value, multiples: Multiples) -> Fact:
    """Carry a fact over to p, which is its polynomial plus these multiples of equations."""
    if not multiples:
        return fact
    if fact.kind == "==":
        return Fact("==", p, Sum([], [(ONE, fact), *multiples]))
    return Fact(fact.kind, p, Sum([(ONE, [fact])], multiples))


def _eliminates(equation: Fact, name: str | None) -> bool:
    """Say whether an equation that is solved for that variable is linear in it."""
    return name is not None and len(coefficients(equation.value, name)) == 2


def _is_prime(p: Value) -> bool:
    return [exponent for _, exponent in factors_of(p)] == [1]


def _any_square(x: Value) -> Fact:
    return Fact(">=", x**2, Square("square", x))


def _positive_square(nonzero: Fact) -> Fact:
    return Fact(">", nonzero.value**2, Square("positive_square", nonzero))
