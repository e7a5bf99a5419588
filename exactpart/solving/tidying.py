"""State a solution's range and formulas briefly, with no change in what they mean.

A range comes out of the search as a long `Condition`: signs of values (`Relation`s), joined by
"and" and "or" (`Junction`s). A `Branch` is a set of parameter values, and its `implies` and
`excludes` say True only of what is proved. A part of a range is dropped, or shortened, only where
the other parts are proved to make that harmless. The parts are taken one at a time, each against
the latest form of the rest, so two of them are never dropped on the strength of each other.

A formula loses only a term 0 or a factor 1, and never a part that could be undefined: 0*log(a)
still says that a > 0.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import filterfalse
from typing import Any

from flint import fmpq

from ..arithmetic.conditions import (
    SIGNS,
    Condition,
    Junction,
    Relation,
    both,
    conjuncts,
    either,
    nonnegative,
    positive,
    relation,
    rewrite,
)
from ..arithmetic.polynomials import coefficients_in
from ..arithmetic.substitution import Point
from ..arithmetic.values import parameters_of, product
from ..candidates.eppfs import FormulaEppf
from ..candidates.rules import FormulaRule
from ..formulas.expression import Call, Expression, Number, Unknown, number
from .branch import Branch, pieces
from .constraints import Formulas


def tidy(branch: Branch, known: Condition = True) -> Condition:
    """Give the branch's condition, less whatever its other parts and `known` already say.

    >>> from ..arithmetic.values import symbol
    >>> from .branch import Budget
    >>> a, b = symbol("a"), symbol("b")
    >>> tidy(Branch(Budget(), both(positive(a), positive(a * b), positive(a + b))))
    ((a) > 0 and (b) > 0)
    """
    condition = rewrite(branch.condition, without_extremes)
    parts = sorted(conjuncts(condition), key=lambda part: len(str(part)))
    for i in reversed(range(len(parts))):
        # Questions about a floor are slow, and seldom shorten anything.
        rest = branch.only(known, *filterfalse(_has_floor, parts[:i] + parts[i + 1 :]))
        if _has_floor(parts[i]):
            parts[i] = rest.region.simplify(parts[i])
        else:
            parts[i] = rest.implies(parts[i]) or _briefer(parts[i], rest)
    return both(*parts)


def union(cases: list[Condition], known: Branch) -> Condition:
    """State briefly that one of the cases holds, as m >= 1 does for m > 1 or m = 1."""
    whole = either(*cases)
    for case in cases if len(cases) > 1 else ():
        parts = conjuncts(case)
        for edge in (x for x in parts if isinstance(x, Relation) and x.kind == ">"):
            closed = both(*(nonnegative(edge.value) if x == edge else x for x in parts))
            if known.assuming(closed).implies(whole):
                rest = [x for x in cases if not known.assuming(x).implies(closed)]
                if len(rest) + 1 < len(cases):
                    return union([closed, *rest], known)
    return either(*(tidy(known.only(case), known.condition) for case in cases))


def _has_floor(condition: Condition) -> bool:
    return isinstance(condition, Junction) and any(atom.kind == "floor" for atom in condition.atoms)


def _briefer(condition: Condition, rest: Branch) -> Condition:
    """Drop the factors whose signs the rest decides, and the cases that it rules out."""
    condition = rest.region.simplify(condition)
    if isinstance(condition, Relation) and condition.kind in SIGNS:
        content, factors = condition.value.factors
        signs = [rest.sign(f) if len(factors) > 1 else None for f, _ in factors]
        scale = content * product(fmpq(s) ** e for s, (_, e) in zip(signs, factors) if s)
        match [factor for s, factor in zip(signs, factors) if not s]:
            case [(f, e)] if e % 2 and (e > 0 or condition.kind in (">", "!=")):
                return relation(condition.kind, scale * f)
            case left:
                return relation(condition.kind, scale * product(f**e for f, e in left))
    if isinstance(condition, Junction) and condition.kind == "or":
        cases = [case for case in condition.parts if not rest.excludes(case)]
        return either(*(tidy(rest.only(case), rest.condition) for case in cases))
    return condition


def without_extremes(claim: Relation) -> Condition:
    """Write min(x, y) > c as x > c and y > c, and likewise for max and abs.

    >>> from ..arithmetic.functions import apply
    >>> from ..arithmetic.values import symbol
    >>> without_extremes(positive(apply("min", symbol("a"), symbol("b"))[0]))
    ((a) > 0 and (b) > 0)
    """
    x = claim.value
    for atom in x.atoms if claim.kind in SIGNS and x.is_polynomial else ():
        rest, slope, *higher = coefficients_in(x, atom.name)
        sides = [rest + slope * piece for _, piece in pieces(atom)]
        if atom.kind in ("if", "^") or not sides or higher or parameters_of(slope):
            continue
        if atom.kind in ("abs", "root") and rest == 0 and claim.kind != ">=" and positive(slope):
            plain = relation("==" if claim.kind == "==" else "!=", sides[0])
        elif claim.kind == "==":
            plain = both(nonnegative(x), nonnegative(-x))
        elif claim.kind == "!=":
            plain = either(positive(x), positive(-x))
        else:
            join = both if (atom.kind == "min") == positive(slope) else either
            plain = join(*(relation(claim.kind, side) for side in sides))
        return rewrite(plain, without_extremes)
    return claim


_ZERO = number(0)
_ONE = number(1)
# The functions that have a value wherever their arguments do.
_TOTAL = ("+", "*", "neg", "sum", "count", "min", "max", "abs", "floor", "ceil", "exp")


def with_values(candidate: Formulas, values: Point) -> Formulas:
    """Put values for some parameters, and tidy the formulas that result."""
    solved = candidate.at(values)
    if not isinstance(solved, FormulaRule | FormulaEppf):
        return solved

    def cleaned(x: Expression) -> Expression:
        """Drop the idle terms from every part of a formula, the innermost first."""
        if isinstance(x, Call):
            x = Call(x.function, tuple(map(cleaned, x.arguments)))
        return _without_idle_terms(x)

    formulas: dict[str, Any] = {key: cleaned(x) for key, x in solved.formulas.items()}
    return replace(solved, **formulas)


def _without_idle_terms(x: Expression) -> Expression:
    """Drop a factor 1 or a term 0 from the outermost operation, but nothing that may be undefined.

    >>> from ..formulas.printing import plain
    >>> from ..formulas.reading import read_formula
    >>> [plain(_without_idle_terms(read_formula(x))) for x in ("n_j^1", "0*j", "0*log(a)")]
    ['n_j', '0', '0*log(a)']
    """
    match x:
        case Call("*", factors) if _ZERO in factors and _is_always_defined(x):
            return _ZERO
        case Call("+" | "*" as function, operands):
            idle = _ZERO if function == "+" else _ONE
            kept = tuple(y for y in operands if y != idle) or (idle,)
            return Call(function, kept) if len(kept) > 1 else kept[0]
        case Call("neg", (Number(0),)):
            return _ZERO
        case Call("^" | "/", (y, Number(1))):
            return y
        case Call("^", (Number(1), y) | (y, Number(0))) if _is_always_defined(y):
            return _ONE
    return x


def _is_always_defined(x: Expression) -> bool:
    match x:
        case Call("^", (base, Number(power))) if power >= 0 and power.denominator == 1:
            return _is_always_defined(base)
        case Call(function, arguments):
            return function in _TOTAL and all(map(_is_always_defined, arguments))
    return not isinstance(x, Unknown)
