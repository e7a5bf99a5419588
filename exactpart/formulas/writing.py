"""Write a value as a formula, factored as a textbook would."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from flint import fmpq

from ..arithmetic.conditions import Condition, Junction
from ..arithmetic.rings import Atom
from ..arithmetic.substitution import as_call
from ..arithmetic.values import (
    Symbolic,
    Value,
    as_fraction,
    gamma_scale,
    generator,
    quotient,
)
from .expression import Call, Expression, Name, Number, call

_COUNTS = ("n", "n_i", "n_j", "k")  # they lead a sum, as in n - k + γ
_AT_MOST_ONE = ("sigma", "gamma", "d", "g", "p", "q", "s", "w")  # by custom


def formula_of(x: Value) -> Expression:
    """Write a value as a product of powers over a product of powers.

    >>> from ..arithmetic.values import symbol
    >>> from .printing import plain
    >>> a = symbol("a")
    >>> plain(formula_of(a**2 / (a**2 + 3 * a + 2)))
    'a^2/((a + 1)*(a + 2))'
    """
    if not isinstance(x, Symbolic):
        return Number(as_fraction(fmpq(x)))
    return formula_of_factors(*x.factors)


def formula_of_factors(content: Value, powers: Iterable[tuple[Symbolic, int]]) -> Expression:
    """Write a rational times powers of polynomials."""
    factors, written = sorted(powers, key=lambda pair: _rank(pair[0])), []
    runs: dict[Any, list[int]] = {}  # of differences with the same terms, as in (1 - γ)(2 - γ)
    for i, (factor, exponent) in enumerate(factors):
        if _reads_better_negated(factor):
            factor, content = -factor, content * (-1) ** (exponent % 2)
        written.append((factor, exponent))
        if min(_coefficients(factor)) < 0:
            runs.setdefault((exponent > 0, *factor.numerator.monoms()), []).append(i)
    if content < 0:  # -(k - m) is m - k. A run turns as a whole, if that takes the sign.
        turns = sorted(runs.values(), key=lambda run: _is_complement(written[run[0]][0]))
        for run in [*turns, *([i] for whole in turns for i in whole)]:
            if sum(written[i][1] for i in run) % 2:
                written = [(-f if i in run else f, e) for i, (f, e) in enumerate(written)]
                content = -content
                break
    return _term(content, [part for f, e in written for part in _powers(f, e)])


def _coefficients(polynomial: Value) -> list[Value]:
    return list(polynomial.numerator.coeffs()) if isinstance(polynomial, Symbolic) else [polynomial]


def _rank(polynomial: Symbolic) -> tuple[Any, ...]:
    """Order factors so that a run counts upwards: (1 - σ)(2 - σ), and (m - 1)(m - 2)."""
    p, names = polynomial.numerator, [atom.name for atom in polynomial.atoms]
    signs = [c < 0 for c in p.coeffs()]
    return len(p), p.total_degree(), names, signs, list(map(abs, p.coeffs()))


def _reads_better_negated(polynomial: Value) -> bool:
    """Prefer 1 - σ to σ - 1, and n - k + γ to its negative; leave n - 1 as it is."""
    coefficients = _coefficients(polynomial)
    surplus = sum(1 if c < 0 else -1 for c in coefficients)
    return surplus > 0 if surplus else _is_complement(-polynomial)


def _is_complement(polynomial: Value) -> bool:
    """Recognise the likes of 1 - σ."""
    names = [atom.name for atom in polynomial.atoms]
    return len(names) == 1 and names[0] in _AT_MOST_ONE and _coefficients(polynomial)[-1] > 0


def _powers(polynomial: Value, exponent: int) -> list[tuple[Expression, int]]:
    if not isinstance(polynomial, Symbolic):
        return [] if polynomial == 1 else [(formula_of(polynomial), exponent)]
    if polynomial.numerator.coeffs() == [1] and len(polynomial.atoms) == 1:
        degree = int(polynomial.numerator.total_degree())
        return [_atom_power(polynomial.atoms[0], exponent * degree)]
    return [(expanded(polynomial), exponent)]


def expanded(polynomial: Value) -> Expression:
    """Write a polynomial as a sum of terms, starting with a positive one if there is any."""
    if not isinstance(polynomial, Symbolic):
        return formula_of(polynomial)
    atoms, terms = polynomial.ring.atoms, list(polynomial.numerator.terms())
    counts = [i for name in _COUNTS for i, atom in enumerate(atoms) if atom.name == name]
    discount = [i for i, atom in enumerate(atoms) if atom.name == "sigma"]
    if len(terms) == 2 and all(sum(term[0]) == 1 for term in terms):  # θ + 2σ
        terms.sort(key=lambda term: [term[0][i] for i in discount])
    terms.sort(key=lambda term: [-sum(term[0][i] for i in counts), *(-term[0][i] for i in counts)])
    if len(polynomial.atoms) == 1 and terms[0][1] < 0 < terms[-1][1]:
        terms.reverse()  # 6 - 5σ + σ² - σ³
    first = next((i for i, (_, c) in enumerate(terms) if c > 0), 0)
    terms.insert(0, terms.pop(first))
    written = [
        _term(c, [_atom_power(atom, int(e)) for atom, e in zip(atoms, exponents) if e])
        for exponents, c in terms
    ]
    return written[0] if len(written) == 1 else call("+", *written)


def _term(coefficient: Value, powers: list[tuple[Expression, int]]) -> Expression:
    sides, powers = list[Expression](), _under_one_root(powers)
    for number, side in ((abs(coefficient.p), 1), (coefficient.q, -1)):
        factors = [x if e == side else call("^", x, e * side) for x, e in powers if e * side > 0]
        if number != 1 or (not factors and side == 1):
            factors.insert(0, Number(Fraction(int(number))))
        sides += [call("*", *factors)] if factors[1:] else factors
    term = call("/", *sides) if sides[1:] else sides[0]
    return call("neg", term) if coefficient < 0 else term


def _under_one_root(powers: list[tuple[Expression, int]]) -> list[tuple[Expression, int]]:
    """Write √2·√5 as √10."""
    radicands, others = dict[int, Any]({1: 1, -1: 1}), []
    for x, exponent in powers:
        match x:
            case Call("sqrt", (Number(value),)) if exponent in radicands:
                radicands[exponent] *= value
            case _:
                others.append((x, exponent))
    return [(call("sqrt", Number(x)), side) for side, x in radicands.items() if x != 1] + others


def _atom_power(atom: Atom, exponent: int) -> tuple[Expression, int]:
    """Write atom^exponent as a formula and the exponent that is left to apply to it."""
    side = 1 if exponent > 0 else -1
    if atom.kind == "parameter":
        return Name(atom.name), exponent
    if atom.kind == "if":
        condition, x, y = atom.arguments
        return call("if", formula_of_condition(condition), formula_of(x), formula_of(y)), exponent
    name, arguments = as_call(atom)
    if name == "exp":
        return _exponential(arguments[0] * abs(exponent)), side
    if atom.kind == "root":
        base, power = formula_of(arguments[0]), arguments[1] * abs(exponent)
        return call("sqrt", base) if power * 2 == 1 else call("^", base, formula_of(power)), side
    if name == "1/Gamma":
        gamma, scale = call("Gamma", expanded_if_polynomial(arguments[0])), gamma_scale(atom)
        return gamma if scale == 1 else call("*", formula_of(scale), gamma), -exponent
    return Call(name, tuple(map(formula_of, arguments))), exponent


def expanded_if_polynomial(x: Value) -> Expression:
    return expanded(x) if not isinstance(x, Symbolic) or x.is_polynomial else formula_of(x)


def _exponential(x: Value) -> Expression:
    """Write exp(r log 2) as 2^r."""
    if isinstance(x, Symbolic):
        for atom in x.atoms:
            if atom.kind == "log" and atom not in getattr(rest := x / generator(atom), "atoms", ()):
                return call("^", formula_of(atom.arguments[0]), formula_of(rest))
    return call("e") if x == 1 else call("exp", formula_of(x))


def formula_of_condition(condition: Condition) -> Expression:
    """Write a condition as a range, with each term on the side where it is positive."""
    if isinstance(condition, bool):
        return call("and") if condition else call("<", 0, 0)
    if isinstance(condition, Junction):
        return call(condition.kind, *map(formula_of_condition, condition.parts))
    x = condition.value
    if condition.kind in ("integer", "fractional"):
        test = call("integer", formula_of(x))
        return test if condition.kind == "integer" else call("not", test)
    less, more = Number(Fraction(0)), formula_of(x)
    if x.is_polynomial:
        if len(x.atoms) == 1:
            x = x / abs(x.numerator.leading_coefficient())
        plus = x.ring.context.from_dict({m: c for m, c in x.numerator.terms() if c > 0})
        if len(x.numerator) == 2 and x.numerator.monoms()[-1] == (0,) * len(x.ring.atoms):
            lead = x.ring.context.from_dict(dict(list(x.numerator.terms())[:1]))
            plus = lead if lead.leading_coefficient() > 0 else x.numerator - lead  # a > -1
        high = quotient(x.ring, plus)
        less, more = expanded(high - x), expanded(high)  # type: ignore[assignment]
    if condition.kind in (">", ">="):
        return call("<" if condition.kind == ">" else "<=", less, more)
    return call(condition.kind, *((less, more) if isinstance(more, Number) else (more, less)))
