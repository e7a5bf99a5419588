"""Write an exact value as a formula, factored as a textbook would.

A `Value` is a rational (`fmpq`) or a `Symbolic`: a quotient of polynomials in atoms. An `Atom` is a
parameter, or a function of values such as log 2 or √a. A formula (`Expression`) is a tree that can
be printed.

The formula always has the same value. All the choices here are about looks: the order of factors
and of terms, and which of x - y and y - x to show. Whenever a factor is negated, the rational in
front takes the sign (-1)^exponent to make up for it.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import starmap
from typing import TypeAlias

from flint import fmpq, fmpz

from ..arithmetic.conditions import Condition, Junction
from ..arithmetic.rings import Atom, atoms_of
from ..arithmetic.substitution import as_call
from ..arithmetic.values import (
    Symbolic,
    Value,
    as_fraction,
    gamma_scale,
    generator,
    quotient,
)
from .expression import Call, Expression, Name, Number, call, joined, number, term_of

#: The counts lead a sum, as in n - k + γ.
_COUNTS = ("n", "n_i", "n_j", "k")
#: By custom these parameters are at most 1, so that 1 - σ reads better than σ - 1.
_AT_MOST_ONE = ("sigma", "gamma", "d", "g", "p", "q", "s", "w")

#: A formula and the whole exponent to which it is raised.
Power: TypeAlias = tuple[Expression, int]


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


def formula_of_factors(content: fmpq, powers: Iterable[tuple[Symbolic, int]]) -> Expression:
    """Write the rational `content` times powers of polynomials."""
    factors = sorted(powers, key=lambda power: _rank(power[0]))

    def negate(i: int) -> None:
        nonlocal content
        polynomial, exponent = factors[i]
        factors[i] = -polynomial, exponent
        content *= (-1) ** (exponent % 2)

    # A run lists the places of differences with the same terms, as in (1 - γ)(2 - γ).
    runs: dict[object, list[int]] = {}
    for i, (polynomial, exponent) in enumerate(factors):
        if _reads_better_negated(polynomial):
            negate(i)
        if min(factors[i][0].numerator.coeffs()) < 0:
            runs.setdefault((exponent > 0, *polynomial.numerator.monoms()), []).append(i)
    if content < 0:
        # Write -(k - m) as m - k. A whole run is turned if that takes the sign, or else one
        # difference. The likes of 1 - σ are the last to be turned.
        whole_runs = sorted(runs.values(), key=lambda run: _is_complement(factors[run[0]][0]))
        choices = whole_runs + [[i] for run in whole_runs for i in run]
        for i in next((run for run in choices if sum(factors[i][1] for i in run) % 2), []):
            negate(i)
    return _term(content, list(starmap(_power, factors)))


def _rank(polynomial: Symbolic) -> tuple[object, ...]:
    """Order factors so that a run counts upwards: (1 - σ)(2 - σ), and (m - 1)(m - 2)."""
    p = polynomial.numerator
    names = [atom.name for atom in polynomial.atoms]
    signs = [c < 0 for c in p.coeffs()]
    return len(p), p.total_degree(), names, signs, list(map(abs, p.coeffs()))


def _reads_better_negated(polynomial: Symbolic) -> bool:
    """Prefer the form with fewer minus signs. In a tie, prefer 1 - σ to σ - 1, but leave n - 1."""
    surplus = sum(1 if c < 0 else -1 for c in polynomial.numerator.coeffs())
    return surplus > 0 if surplus else _is_complement(-polynomial)


def _is_complement(polynomial: Symbolic) -> bool:
    """Recognise the likes of 1 - σ: its one parameter is at most 1, and its last term positive."""
    atom, *others = polynomial.atoms
    return not others and atom.name in _AT_MOST_ONE and polynomial.numerator.coeffs()[-1] > 0


def _power(polynomial: Symbolic, exponent: int) -> Power:
    """Write polynomial^exponent."""
    if polynomial.numerator.coeffs() == [1] and len(polynomial.atoms) == 1:
        degree = int(polynomial.numerator.total_degree())
        return _atom_power(polynomial.atoms[0], exponent * degree)
    return expanded(polynomial), exponent


def expanded(x: Value) -> Expression:
    """Write a polynomial as a sum of terms, and any other value as `formula_of` does."""
    if not isinstance(x, Symbolic) or not x.is_polynomial:
        return formula_of(x)
    atoms = x.ring.atoms
    terms = list(x.numerator.terms())  # each is the atoms' exponents, with a coefficient

    def degrees(exponents: Sequence[int | fmpz], *names: str) -> list[int]:
        return [int(e) for name in names for atom, e in zip(atoms, exponents) if atom.name == name]

    # Each rule keeps the order that the earlier ones gave, as far as it can.
    if len(terms) == 2 and all(sum(exponents) == 1 for exponents, _ in terms):
        terms.sort(key=lambda term: degrees(term[0], "sigma"))  # θ + 2σ
    terms.sort(key=lambda term: (sum(d := degrees(term[0], *_COUNTS)), d), reverse=True)
    if len(x.atoms) == 1 and terms[0][1] < 0 < terms[-1][1]:
        terms.reverse()  # 6 - 5σ + σ² - σ³
    first_positive = next((i for i, (_, c) in enumerate(terms) if c > 0), 0)
    terms.insert(0, terms.pop(first_positive))
    written = (
        _term(c, [_atom_power(atom, int(e)) for atom, e in zip(atoms, exponents) if e])
        for exponents, c in terms
    )
    return joined("+", written)


def _term(coefficient: fmpq, powers: list[Power]) -> Expression:
    """Write a rational times powers, with √2·√5 as √10 on either side of the line."""
    radicands = {1: Fraction(1), -1: Fraction(1)}  # above the line and below it
    others = []
    for x, exponent in powers:
        match x:
            case Call("sqrt", (Number(value),)) if exponent in radicands:
                radicands[exponent] *= value
            case _:
                others.append((x, exponent))
    roots = [(call("sqrt", Number(x)), side) for side, x in radicands.items() if x != 1]
    return term_of(as_fraction(coefficient), roots + others)


def _atom_power(atom: Atom, exponent: int) -> Power:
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
        gamma, scale = call("Gamma", expanded(arguments[0])), gamma_scale(atom)
        return gamma if scale == 1 else call("*", formula_of(scale), gamma), -exponent
    return Call(name, tuple(map(formula_of, arguments))), exponent


def _exponential(x: Value) -> Expression:
    """Write exp(r log 2) as 2^r."""
    for atom in atoms_of(x):
        if atom.kind == "log" and atom not in atoms_of(rest := x / generator(atom)):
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
    less, more = _sides(x) if x.is_polynomial else (number(0), formula_of(x))
    if condition.kind in (">", ">="):
        return call("<" if condition.kind == ">" else "<=", less, more)
    return call(condition.kind, *((less, more) if isinstance(more, Number) else (more, less)))


def _sides(x: Symbolic) -> tuple[Expression, Expression]:
    """Give formulas `less` and `more` such that more - less is a positive multiple of x."""
    terms = list(x.numerator.terms())
    leading = terms[0][1]
    if len(terms) == 2 and not any(terms[1][0]):  # a constant stands alone, as in a > -1
        kept = terms[:1] if leading > 0 else terms[1:]
    else:
        kept = [(exponents, c) for exponents, c in terms if c > 0]
    more = quotient(x.ring, x.ring.context.from_dict(dict(kept)))
    scale = abs(leading) if len(x.atoms) == 1 else 1  # a > 1/2, and not 2a > 1
    return expanded((more - x) / scale), expanded(more / scale)
