"""The ratios p(c + j)/p(c) of an EPPF in product form, factor by factor.

Each factor F obeys F(c + j) = F(c) ρ(c) for a simple ρ: x^(m + 1) = x^m x, Γ(x + 1) = Γ(x) x, and
so on. Where every ρ is defined, p(c) is p(1) times the ratios along any path to c. In particular
p stays 0 below a zero, and p is the EPPF of the rule whose probabilities are those ratios.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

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

_Place = tuple[Any, Value | None, Value | None]  # a state, a block's size and its position
# Left in a ratio, these were inside a sum.
_NO_FACTOR = frozenset({"exp", "^", "rgamma", "rf", "binomial", "prod over"})
_PIECEWISE = frozenset({"if", "min", "max", "abs", "floor"})
_MAX_SHIFT, _MOST_INSIDE_A_SUM = 50, 3


class Ratio(NamedTuple):
    value: Value
    defined: Condition = True  # where this fails, p(c) or p(c + j) is undefined
    regular: Condition = True  # where this fails, p(c + j) may be other than p(c) times the ratio
    support: Condition = True  # where this fails, p(c) is 0


@dataclass(frozen=True)
class ProductForm:
    """`defined` and `regular` speak of n, k, n_j and j, and are to hold at every state."""

    rule: FormulaRule
    defined: Condition
    regular: Condition
    support: Condition  # where this fails for any block, p is 0

    def holds(self, condition: Condition) -> bool:
        """Say whether it is proved that a condition holds at every state, throughout the range."""
        return condition is True or Region(ANY_STATE, self.rule.region()).excludes(
            negation(condition)
        )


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
            _ratio(eppf.probability, (state, None, None), (state.child(size), None, None))
            for size in (N_J, ZERO)
        )
    except (NoGenericForm, Undefined):
        return None
    if "j" in parameters_of(old.value, new.value) or not eppf.symmetric:
        return None
    formulas = formula_of(old.value), formula_of(new.value)
    rule = FormulaRule(*formulas, normalised=True, where=eppf.where, symbols=eppf.symbols)
    return ProductForm(rule, *map(both, old[1:], new[1:]))


def _ratio(factor: Formula, before: _Place, after: _Place) -> Ratio:
    """Give F(after)/F(before)."""
    if not factor.reads and not factor.reads_blocks:
        return Ratio(ONE)
    if isinstance(factor.expression, Unknown):
        raise NoGenericForm
    inside = factor.arguments
    match factor.function:
        case "*" | "neg":
            return _times(*(_ratio(x, before, after) for x in inside))
        case "/":
            return _times(_ratio(inside[0], before, after), _over(_ratio(inside[1], before, after)))
        case "prod":
            return _ratio_of_products(inside[0], before[0], after[0])
        case "prod over" if not factor.reads_blocks and not (inside[0].reads or inside[2].reads):
            return _one_more_factor(factor, before, after)
        case "if" if not inside[0].reads_blocks and any(map(_is_zero, inside[1:])):
            return _guarded(inside, before, after)
        case "^" if (
            not inside[1].reads and not inside[1].reads_blocks and is_whole(m := inside[1].at()[0])
        ):
            ratio = _ratio(inside[0], before, after)
            ratio = _over(ratio) if m < 0 else ratio
            return ratio._replace(value=apply("^", ratio.value, abs(m))[0])
    if factor.reads_blocks:
        raise NoGenericForm
    if factor.function in (*_SHIFT_RULES, "^", "exp"):
        starts, ends = ([x.at(*place) for x in inside] for place in (before, after))
        values = [x for x, _ in starts]
        shifts = [y - x for x, (y, _) in zip(values, ends)]
        if ratio_by_shift := _by_cases(factor.function, values, shifts, before[0]):
            return _times(ratio_by_shift, Ratio(ONE, both(*(defined_if for _, defined_if in ends))))
    (x, _), (y, defined_if) = factor.at(*before), factor.at(*after)
    if x == y:
        return Ratio(ONE, defined_if)
    ratio = y * _inverse(x)
    if len(_varying(ratio, _NO_FACTOR)) > _MOST_INSIDE_A_SUM:
        raise NoGenericForm
    if _varying(x, _PIECEWISE):  # it may be 0 on a stretch, if it stays so
        return Ratio(ratio, defined_if, either(nonzero(x), zero(y)), nonzero(x))
    return Ratio(ratio, defined_if, nonzero(x))


def _varying(x: Value | Condition, kinds: frozenset[str]) -> set[Atom]:
    """Give the functions of the state, of these kinds, that occur in x, however deep."""
    atoms = [atom for atom in getattr(x, "atoms", ()) if reads_state(generator(atom))]
    inner = (_varying(y, kinds) for atom in atoms for y in atom.arguments)
    return {atom for atom in atoms if atom.kind in kinds}.union(*inner)


def _is_zero(x: Formula) -> bool:
    return isinstance(x.expression, Number) and not x.expression.value


def _guarded(inside: list[Formula], before: _Place, after: _Place) -> Ratio:
    """if(test, F, 0) has F's ratio while the test holds. Once it fails, it must not hold again."""
    test, first, second = inside
    (was, _), (stays, defined_if) = test.at(*before), test.at(*after)
    if _is_zero(first):
        was, stays = negation(was), negation(stays)
    ratio = _ratio(second if _is_zero(first) else first, before, after)
    above, below = numerator_and_denominator(ratio.value)
    if stays == was:
        value = ratio.value
    elif before[0].symbols.simplify(nonzero(below)) is True and is_total(above * below):
        value = choose(stays, ONE, ZERO) * ratio.value  # which can be summed over the blocks
    else:
        value = choose(stays, ratio.value, ZERO)
    return Ratio(
        value,
        both(defined_if, implies(both(was, stays), ratio.defined)),
        implies(stays, both(was, ratio.regular)),
        both(was, ratio.support),
    )


def _ratio_of_products(factor: Formula, state: GenericState, child: GenericState) -> Ratio:
    if factor.reads_blocks or factor.reads & {"n", "k"}:
        raise NoGenericForm
    if child.joined == 0:
        return Ratio(*factor.at(child, ONE, K + 1))
    return _ratio(factor, (state, N_J, J), (state, N_J + 1, J))


def _one_more_factor(whole: Formula, before: _Place, after: _Place) -> Ratio:
    """A product whose last index goes up gains those factors, but for any below its first."""
    _, index, first, last = whole.arguments
    (low, _), (high, _), (new_high, defined_if) = first.at(), last.at(*before), last.at(*after)
    if not is_whole(shift := new_high - high) or not 0 <= shift <= _MAX_SHIFT:
        raise NoGenericForm
    ratios = [Ratio(ONE, defined_if)]
    for i in (high + step + 1 for step in range(int(shift))):
        at_i = dict.fromkeys(free_names(index.expression), formula_of(i))
        factor = Formula(substitute(whole.arguments[0].expression, at_i))
        counts = Box(COUNTS_ARE_POSITIVE).simplify(nonnegative(i - low))
        value, has_value = factor.provided(counts, *before)
        ratios.append(Ratio(choose(counts, value, ONE), has_value))
    return _times(*ratios)


def _times(*ratios: Ratio) -> Ratio:
    values, *conditions = zip(*ratios)
    return Ratio(product(values), *(both(*x) for x in conditions))


def _inverse(x: Value) -> Value:
    return apply("/", ONE, x)[0]


def _over(ratio: Ratio) -> Ratio:
    """Below the line no factor may be 0, so there each ratio is regular if p is defined."""
    return Ratio(_inverse(ratio.value), both(ratio.defined, ratio.regular, nonzero(ratio.value)))


def _gamma(x: Value, shift: Value) -> Ratio:
    """Γ(x + shift)/Γ(x)"""
    return Ratio(rising(x, shift)) if shift >= 0 else _over(Ratio(rising(x + shift, -shift)))


def _reciprocal_gamma(x: Value, shift: Value) -> Ratio:
    """Γ(x)/Γ(x + shift). Going up from a pole, 1/Γ comes back from 0."""
    if shift <= 0:
        return Ratio(rising(x + shift, -shift))
    return Ratio(_inverse(rising(x, shift)), regular=nonzero(rising(x, shift)))


def _rising(x: Value, m: Value, dx: Value, dm: Value) -> Ratio:
    """(x)_m is Γ(x + m)/Γ(x), and may be finite although both are at a pole."""
    ratio = _times(_gamma(x + m, dx + dm), _reciprocal_gamma(x, dx))
    return Ratio(ratio.value, regular=both(ratio.defined, ratio.regular))


_SHIFT_RULES: dict[str, Any] = {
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


def _by_cases(
    function: str, values: list[Value], shifts: list[Value], state: GenericState
) -> Ratio | None:
    """An argument such as min(n_j, 400) moves by 1 or by 0: take each step that it can."""
    shift = next((x for x in shifts if _varying(x, _PIECEWISE)), None)
    if shift is None:
        return _by_shift(function, values, shifts)
    states = Region(both(ANY_STATE, state.symbols.parameter_range))
    steps = [step for step in (ZERO, ONE, -ONE, 2 * ONE) if not states.excludes(zero(shift - step))]
    if not states.excludes(*(nonzero(shift - step) for step in steps)):
        return None
    whole = None
    for step in steps:
        taken = zero(shift - step)
        ratio = _by_cases(function, values, [step if x is shift else x for x in shifts], state)
        if ratio is None:
            return None
        value = choose(taken, ratio.value, whole.value) if whole else ratio.value
        conditions = (
            both(implies(taken, x), y) for x, y in zip(ratio[1:], (whole or Ratio(ONE))[1:])
        )
        whole = Ratio(value, *conditions)
    return whole


def _by_shift(function: str, values: list[Value], shifts: list[Value]) -> Ratio | None:
    if function == "exp":
        return Ratio(apply("exp", shifts[0])[0])
    if function == "^":
        if reads_state(values[0]):
            return None
        value, defined_if = apply("^", values[0], shifts[1])
        return Ratio(value, regular=defined_if)
    if not all(is_whole(shift) and abs(shift) <= _MAX_SHIFT for shift in shifts):
        return None
    ratio: Ratio = _SHIFT_RULES[function](*values, *shifts)
    return ratio
