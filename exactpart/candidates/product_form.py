"""The ratios p(c + j)/p(c) of an EPPF in product form, factor by factor.

An EPPF p gives the probability of one set partition with the block sizes c. The state c + j has one
more item: in block j, of size n_j, or in a new block. The ratio p(c + j)/p(c) is then the chance of
that seat. Here it is found for all states at once, in the symbols n, k and n_j of a `GenericState`.

Each factor F obeys F(c + j) = F(c) ρ(c) for a simple ρ: x^(m + 1) = x^m x, Γ(x + 1) = Γ(x) x, and
so on. Where every ρ is defined, p(c) is p(1) times the ratios along any path to c. In particular
p stays 0 below a zero, and p is the EPPF of the rule whose probabilities are those ratios.

Such a recurrence can fail at a zero or a pole. So each `Ratio` comes with the conditions under
which it is right. They are only collected here: whoever uses the ratios has to prove them. A
formula that has none of the forms below raises `NoGenericForm`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from operator import sub
from typing import NamedTuple, TypeAlias

from flint import fmpq

from ..arithmetic.box import Box
from ..arithmetic.conditions import (
    Condition,
    both,
    either,
    implies,
    is_total,
    negation,
    nonnegative,
    nonzero,
    zero,
)
from ..arithmetic.factorials import is_whole, rising
from ..arithmetic.functions import apply, choose
from ..arithmetic.regions import Region
from ..arithmetic.rings import Atom
from ..arithmetic.values import (
    ONE,
    ZERO,
    Undefined,
    Value,
    atoms_of,
    generator,
    numerator_and_denominator,
    parameters_of,
    product,
)
from ..formulas.evaluation import Formula
from ..formulas.expression import Number, Unknown, free_names, substitute
from ..formulas.writing import formula_of
from .eppfs import FormulaEppf
from .generic import (
    ANY_STATE,
    COUNTS_ARE_POSITIVE,
    N_J,
    BlockSymbols,
    GenericState,
    J,
    K,
    NoGenericForm,
    reads_state,
)
from .rules import FormulaRule

# A state, with a block's size and position if the factor is inside a product over the blocks.
_Place: TypeAlias = tuple[GenericState, Value | None, Value | None]

# These kinds of atom cancel from the ratio of a product. If many are left, they were inside a sum.
_NO_FACTOR = frozenset({"exp", "^", "rgamma", "rf", "binomial", "prod over"})
_PIECEWISE = frozenset({"if", "min", "max", "abs", "floor"})
_MOST_INSIDE_A_SUM = 3
_MAX_SHIFT = 50  # by which one item may move an argument of Γ, or the end of a product


class Ratio(NamedTuple):
    """F(c + j)/F(c) for a factor F, with the conditions on the state c that go with it."""

    value: Value
    defined: Condition = True  # where this fails, p(c) or p(c + j) is undefined
    regular: Condition = True  # where this fails, p(c + j) may be other than p(c) times the ratio
    support: Condition = True  # where this fails, p(c) is 0


@dataclass(frozen=True)
class ProductForm:
    """An EPPF's ratios as a rule, with the conditions of `Ratio` for all its factors.

    `defined` and `regular` speak of n, k, n_j and j, and are to hold at every state.
    """

    rule: FormulaRule
    defined: Condition
    regular: Condition
    support: Condition  # where this fails for any block, p is 0

    def holds(self, condition: Condition) -> bool:
        """Say whether it is proved that a condition holds at every state, throughout the range."""
        if condition is True:
            return True
        return Region(ANY_STATE, self.rule.region()).excludes(negation(condition))


def product_form(eppf: FormulaEppf) -> ProductForm | None:
    """Give the EPPF's ratios as a rule, or None if it is not in product form.

    >>> from ..formulas.printing import plain
    >>> from ..formulas.reading import read_formula
    >>> rule = product_form(FormulaEppf(read_formula("a^k prod((n_j - 1)!)/rf(a, n)"))).rule
    >>> plain(rule.old), plain(rule.new)
    ('n_j/(n + a)', 'a/(n + a)')
    """
    state = GenericState(BlockSymbols(eppf.region().condition))
    try:
        old, new = (
            _Step((state, None, None), (state.child(size), None, None)).ratio(eppf.probability)
            for size in (N_J, ZERO)
        )
    except (NoGenericForm, Undefined):
        return None
    if "j" in parameters_of(old.value, new.value) or not eppf.symmetric:
        return None
    formulas = formula_of(old.value), formula_of(new.value)
    rule = FormulaRule(*formulas, normalised=True, where=eppf.where, symbols=eppf.symbols)
    # Each of the three conditions is to hold for joining a block, and for opening one.
    return ProductForm(rule, *map(both, old[1:], new[1:]))


class _Step(NamedTuple):
    """The seating of one item, as a factor of the EPPF sees it."""

    before: _Place
    after: _Place

    def ratio(self, factor: Formula) -> Ratio:
        """Give F(after)/F(before), by the outermost operation of the factor F."""
        if _is_constant(factor):
            return Ratio(ONE)
        if isinstance(factor.expression, Unknown):
            raise NoGenericForm
        match factor.function, factor.arguments:
            case "*" | "neg", factors:
                return _times(*map(self.ratio, factors))
            case "/", [above, below]:
                return _times(self.ratio(above), _over(self.ratio(below)))
            case "prod", [of_block]:
                return self._over_blocks(of_block)
            case "prod over", [term, _, low, _] if not (
                factor.reads_blocks or term.reads or low.reads
            ):
                return self._further_factors(*factor.arguments)
            case "if", [test, x, y] if not test.reads_blocks and (_is_zero(x) or _is_zero(y)):
                return self._guarded(test, x, y)
            case "^", [base, power] if _is_constant(power) and is_whole(m := power.at()[0]):
                ratio = _over(self.ratio(base)) if m < 0 else self.ratio(base)
                return ratio._replace(value=apply("^", ratio.value, abs(m))[0])
        if factor.reads_blocks:
            raise NoGenericForm
        return self._by_recurrence(factor) or self._by_division(factor)

    def _over_blocks(self, factor: Formula) -> Ratio:
        """Of a product over the blocks, only the factor of the block that is seated changes."""
        if factor.reads_blocks or factor.reads & {"n", "k"}:
            raise NoGenericForm
        state, child = self.before[0], self.after[0]
        if child.joined == 0:
            return Ratio(*factor.at(child, ONE, K + 1))
        return _Step((state, N_J, J), (state, N_J + 1, J)).ratio(factor)

    def _further_factors(self, term: Formula, index: Formula, low: Formula, high: Formula) -> Ratio:
        """A product whose last index goes up gains those factors, but for any below its first."""
        last = high.at(*self.before)[0]
        new_last, defined_if = high.at(*self.after)
        if not is_whole(shift := new_last - last) or not 0 <= shift <= _MAX_SHIFT:
            raise NoGenericForm
        ratios = [Ratio(ONE, defined_if)]
        (name,) = free_names(index.expression)
        for i in (last + step + 1 for step in range(int(shift))):
            factor = Formula(substitute(term.expression, {name: formula_of(i)}))
            is_in_range = Box(COUNTS_ARE_POSITIVE).simplify(nonnegative(i - low.at()[0]))
            value, has_value = factor.provided(is_in_range, *self.before)
            ratios.append(Ratio(choose(is_in_range, value, ONE), has_value))
        return _times(*ratios)

    def _guarded(self, test: Formula, first: Formula, second: Formula) -> Ratio:
        """if(test, F, 0) has F's ratio while the test holds. Once it fails, it must stay false."""
        was = test.at(*self.before)[0]
        stays, defined_if = test.at(*self.after)
        if _is_zero(first):  # if(test, 0, F) is if(not test, F, 0)
            was, stays, first = negation(was), negation(stays), second
        ratio = self.ratio(first)
        above, below = numerator_and_denominator(ratio.value)
        if stays == was:
            value = ratio.value
        elif self.before[0].symbols.simplify(nonzero(below)) is True and is_total(above * below):
            value = choose(stays, ONE, ZERO) * ratio.value  # which can be summed over the blocks
        else:
            value = choose(stays, ratio.value, ZERO)
        return Ratio(
            value,
            defined=both(defined_if, implies(both(was, stays), ratio.defined)),
            regular=implies(stays, both(was, ratio.regular)),
            support=both(was, ratio.support),
        )

    def _by_recurrence(self, factor: Formula) -> Ratio | None:
        """Give the ratio of a power, or of Γ or its kin, from how far its arguments move."""
        if factor.function not in (*_SHIFT_RULES, "^", "exp"):
            return None
        starts = [x.at(*self.before)[0] for x in factor.arguments]
        ends, defined_if = zip(*(x.at(*self.after) for x in factor.arguments))
        ratio = self._by_cases(factor.function, starts, list(map(sub, ends, starts)))
        return ratio and _times(ratio, Ratio(ONE, both(*defined_if)))

    def _by_cases(self, function: str, values: list[Value], shifts: list[Value]) -> Ratio | None:
        """An argument such as min(n_j, 400) moves by 1 or by 0: take each step that it can."""
        shift = next((x for x in shifts if _varying(x, _PIECEWISE)), None)
        if shift is None:
            return _by_shift(function, values, shifts)
        states = Region(both(ANY_STATE, self.before[0].symbols.parameter_range))
        steps = [fmpq(step) for step in (0, 1, -1, 2) if not states.excludes(zero(shift - step))]
        if not states.excludes(*(nonzero(shift - step) for step in steps)):
            return None  # it may move by some other amount
        whole = None  # the ratio for the steps so far
        for step in steps:
            is_taken = zero(shift - step)
            ratio = self._by_cases(function, values, [step if x is shift else x for x in shifts])
            if ratio is None:
                return None
            case = Ratio(ratio.value, *(implies(is_taken, x) for x in ratio[1:]))
            if whole:
                value = choose(is_taken, case.value, whole.value)
                case = Ratio(value, *map(both, case[1:], whole[1:]))
            whole = case
        return whole

    def _by_division(self, factor: Formula) -> Ratio:
        """Divide the factor's two values, which is right wherever the first is not 0."""
        x = factor.at(*self.before)[0]
        y, defined_if = factor.at(*self.after)
        if x == y:
            return Ratio(ONE, defined_if)
        ratio = y * _inverse(x)
        if len(_varying(ratio, _NO_FACTOR)) > _MOST_INSIDE_A_SUM:
            raise NoGenericForm
        if _varying(x, _PIECEWISE):  # it may be 0 on a stretch, if it stays so
            return Ratio(ratio, defined_if, either(nonzero(x), zero(y)), nonzero(x))
        return Ratio(ratio, defined_if, nonzero(x))


def _is_constant(x: Formula) -> bool:
    return not x.reads and not x.reads_blocks


def _is_zero(x: Formula) -> bool:
    return isinstance(x.expression, Number) and not x.expression.value


def _varying(x: Value | Condition, kinds: frozenset[str]) -> set[Atom]:
    """Give the functions of the state, of these kinds, that occur in x, however deep."""
    atoms = [atom for atom in atoms_of(x) if reads_state(generator(atom))]
    inner = (_varying(y, kinds) for atom in atoms for y in atom.arguments)
    return {atom for atom in atoms if atom.kind in kinds}.union(*inner)


def _times(*ratios: Ratio) -> Ratio:
    """Give the ratio of a product, which needs the conditions of all its factors."""
    values, *conditions = zip(*ratios)
    return Ratio(product(values), *(both(*x) for x in conditions))


def _inverse(x: Value) -> Value:
    """Give 1/x, or raise `Undefined` if x is 0."""
    return apply("/", ONE, x)[0]


def _over(ratio: Ratio) -> Ratio:
    """Give the ratio of 1/F from that of F. If a factor below the line is 0, p is undefined."""
    return Ratio(_inverse(ratio.value), both(ratio.defined, ratio.regular, nonzero(ratio.value)))


def _gamma(x: Value, shift: fmpq) -> Ratio:
    """Give Γ(x + shift)/Γ(x), for a whole shift."""
    return Ratio(rising(x, shift)) if shift >= 0 else _over(Ratio(rising(x + shift, -shift)))


def _reciprocal_gamma(x: Value, shift: fmpq) -> Ratio:
    """Γ(x)/Γ(x + shift). Going up from a pole, 1/Γ comes back from 0."""
    if shift <= 0:
        return Ratio(rising(x + shift, -shift))
    return Ratio(_inverse(rising(x, shift)), regular=nonzero(rising(x, shift)))


def _rising(x: Value, m: Value, dx: fmpq, dm: fmpq) -> Ratio:
    """Give the ratio of (x)_m, as x moves by dx and m by dm.

    It is Γ(x + m)/Γ(x), but may be finite although both are at a pole. So a pole there does not
    make it undefined, but only leaves its recurrence in doubt.
    """
    ratio = _times(_gamma(x + m, dx + dm), _reciprocal_gamma(x, dx))
    return Ratio(ratio.value, regular=both(ratio.defined, ratio.regular))


# The ratio of each function, from its arguments and then the whole numbers by which they move.
_SHIFT_RULES: dict[str, Callable[..., Ratio]] = {
    "Gamma": _gamma,
    "factorial": lambda x, dx: _gamma(x + 1, dx),
    "1/Gamma": _reciprocal_gamma,
    "1/factorial": lambda x, dx: _reciprocal_gamma(x + 1, dx),
    "rf": _rising,
    "ff": lambda x, m, dx, dm: _rising(x - m + 1, m, dx - dm, dm),
    "binomial": lambda x, m, dx, dm: _times(
        _rising(x - m + 1, m, dx - dm, dm), _reciprocal_gamma(m + 1, dm)
    ),
}


def _by_shift(function: str, values: list[Value], shifts: list[Value]) -> Ratio | None:
    """Give f(values + shifts)/f(values), or None if f has no recurrence for such shifts."""
    if function == "exp":
        return Ratio(apply("exp", shifts[0])[0])
    if function == "^":
        if reads_state(values[0]):
            return None
        value, defined_if = apply("^", values[0], shifts[1])
        return Ratio(value, regular=defined_if)
    if not all(is_whole(shift) and abs(shift) <= _MAX_SHIFT for shift in shifts):
        return None
    return _SHIFT_RULES[function](*values, *shifts)
