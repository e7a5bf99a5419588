"""A formula as a sum of terms, each a tuple of factors. It is defined where every term is.

An EPPF is easiest to judge when it is one product. One that is a sum, or has cases, may be a
mixture of such products, and here it is taken apart into them. A formula is an `Expression`, a
tree as it was typed. A factor is constant if it reads nothing of the state: not n, k or a block.

Two identities are used: the distributive law, and if(c, a, b) = if(c, a, 0) + if(c, 0, b).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, product
from typing import TypeAlias

from ..arithmetic.values import Undefined
from ..formulas.evaluation import Formula, condition_of
from ..formulas.expression import (
    BINDERS,
    STATE,
    Call,
    Expression,
    Name,
    Number,
    all_of,
    call,
    calls,
    factors_of,
    free_names,
    is_call,
    joined,
    number,
    operands,
    parts,
    product_of,
    substitute,
)
from .candidate import Candidate
from .eppfs import FormulaEppf
from .generic import NoGenericForm
from .rules import FormulaRule
from .structure import structure_of

Term: TypeAlias = tuple[Expression, ...]

_MOST_TERMS = 32  # into which a product is multiplied out
_ZERO = number(0)
_K = Name("k")


def terms_of(x: Expression) -> list[Term]:
    """Multiply out all but the rational functions, and split if(c, a, b) into two cases.

    >>> from ..formulas.printing import plain
    >>> from ..formulas.reading import read_formula
    >>> [plain(product_of(term)) for term in terms_of(read_formula("n if(k < 3, w 2^k, k + 1)"))]
    ['n*w*if(k < 3, 2^k, 0)', 'n*if(k < 3, 0, k + 1)']
    """
    if not isinstance(x, Call) or not _reads_state(x):
        return [(x,)]
    if len(factors := factors_of(x)) > 1:
        terms: list[Term] = [()]
        for factor in factors:
            terms = [a + b for a, b in product(terms, terms_of(factor))]
            if len(terms) > _MOST_TERMS:
                raise NoGenericForm
        return terms
    if x.function == "+" and not _is_rational(x):
        return [term for y in x.arguments for term in terms_of(y)]
    if x.function == "if":
        test, *cases = x.arguments
        taken = [(holds, y) for holds, y in zip((True, False), cases) if y != _ZERO]
        return [_case(test, holds, term) for holds, y in taken for term in terms_of(y)] or [(x,)]
    return [(x,)]


def _case(test: Expression, holds: bool, term: Term) -> Term:
    """Give the term that is `term` where the test has the truth value `holds`, and 0 elsewhere.

    A constant comes out of its case, unless the case may be what keeps it defined.
    """
    outside = [x for x in constants_and_rest(term)[0] if _is_defined(x)]
    inside = product_of([x for x in term if x not in outside])
    return *outside, call("if", test, inside, 0) if holds else call("if", test, 0, inside)


def constants_and_rest(term: Sequence[Expression]) -> tuple[Term, Term]:
    """Split a term into its constant factors and those that read the state."""
    return tuple(x for x in term if not _reads_state(x)), tuple(filter(_reads_state, term))


def mixed_terms(eppf: FormulaEppf) -> Iterator[FormulaEppf]:
    """List the terms of each sum over an index whose ends are constant, and then the rest.

    The index becomes a parameter of its term, with those ends as its range. A sum from k on
    is taken as one from 1 on, with the term 0 below k.
    """
    if not has_mixture(eppf):
        yield eppf
        return
    rest = []
    for term in terms_of(eppf.formula):
        mixture = next(filter(_is_mixture, term), None)
        if mixture is None:
            rest.append(product_of(term))
            continue
        summand, index, low, high = operands(mixture, "sum over")
        if low == _K:
            summand, low = call("if", call("<=", low, index), summand, 0), number(1)
        if not eppf.region().excludes(condition_of(call("<", high, low))):
            raise NoGenericForm  # no term would show that the other factors are defined
        (name,) = free_names(index)
        i = Name(next(fresh(name.lstrip("#"), eppf.parameters)))
        factors = [*term, substitute(summand, {name: i})]
        factors.remove(mixture)
        where = all_of(eppf.where, call("integer", i), call("<=", low, i), call("<=", i, high))
        yield from mixed_terms(replace(eppf, formula=product_of(factors), where=where))
    if rest:
        yield replace(eppf, formula=joined("+", rest))


def fresh(letter: str, taken: tuple[str, ...]) -> Iterator[str]:
    """List names such as G1, G2, ..., passing over those that are taken."""
    return (name for i in count(1) if (name := f"{letter}{i}") not in taken)


def has_mixture(candidate: Candidate) -> bool:
    """Say whether a formula has a sum over an index that `mixed_terms` would take apart."""
    return any(_is_mixture(x) for y in candidate.formulas.values() for x in parts(y))


def _is_mixture(x: Expression) -> bool:
    match x:
        case Call("sum over", (term, _, low, high)):
            is_fixed = (low == _K or not _reads_state(low)) and not _reads_state(high)
            return is_fixed and _reads_state(term)
    return False


def is_one_product(eppf: FormulaEppf) -> bool:
    """Say whether, as it stands, it has one term and no cases."""
    with suppress(NoGenericForm):
        first, *others = terms_of(eppf.formula)
        has_cases = any(is_call(x, "if", "sum over") for x in first)
        return not others and not has_cases and structure_of(eppf).rewritten is eppf
    return False


def has_long_cases(rule: Candidate) -> bool:
    """Say whether a rule with parameters has a case that is no rational function of the state.

    Its weights then grow in degree with n, and the solver is slow to find their signs.
    """
    cases = (x for y in rule.formulas.values() for x in parts(y) if is_call(x, "if"))
    is_long = not all(_is_rational(y) or is_call(y, "if") for x in cases for y in x.arguments[1:])
    return is_long and isinstance(rule, FormulaRule) and bool(rule.parameters)


def has_rational_ratios(eppf: FormulaEppf) -> bool:
    """Say whether, as it stands, each p(c + j)/p(c) is a rational function of the state."""
    form = structure_of(eppf).rewritten is eppf and structure_of(eppf).ratios
    return bool(form and all(map(_is_rational, form.rule.formulas.values())))


def _is_defined(constant: Expression) -> bool:
    """Say whether a constant plainly has a value, whatever the parameters are."""
    with suppress(Undefined):
        return Formula(constant).at()[1] is True
    return False


def _reads_state(x: Expression) -> bool:
    return bool(free_names(x) & STATE) or calls(x, *BINDERS, "count")


def _is_rational(x: Expression) -> bool:
    """Say whether the state enters only by + - * / and by powers whose exponent is a number."""
    if not isinstance(x, Call) or not _reads_state(x):
        return True
    is_power = x.function == "^" and isinstance(x.arguments[1], Number)
    is_arithmetic = is_power or x.function in ("+", "*", "/", "neg")
    return is_arithmetic and all(map(_is_rational, x.arguments))
