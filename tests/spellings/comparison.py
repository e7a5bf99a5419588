"""When two answers agree, and which refusals claim nothing."""

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import sympy

import exactpart as ep
from exactpart.formulas.expression import Expression
from exactpart.formulas.to_sympy import to_sympy

# Where one number is exact and the other has 15 digits, or is a float.
TOLERANCE = Fraction(1, 10**14)

ROUNDED = float | Decimal | mpmath.mpf

# An `InputError` with these words says what a function takes, and nothing of the model's law.
ABOUT_THE_QUESTION = (
    "Digits need a value for each parameter",
    "is neither a rule in formulas nor an EPPF in product form",
    "hangs on how a float was rounded",
    "its probabilities must be exact fractions",
)
# One with these words is an answer, and the named family has to give the same.
CLAIMS = (
    "probability 0",
    "probability above 0",
    "no maximum",
    "no single maximum",
    "cannot be reached",
)


def claims_nothing(error):
    """Say whether an error only declines to answer."""
    if isinstance(error, ep.UndecidedError | ep.LimitError):
        return True
    return type(error) is ep.InputError and any(x in str(error) for x in ABOUT_THE_QUESTION)


def same_claim(one, other):
    """Say whether both are errors that claim one thing, such as that a sample cannot occur."""
    if not (type(one) is type(other) is ep.InputError):
        return False
    return any(claim in str(one) and claim in str(other) for claim in CLAIMS)


def entries(answer, values, path=()):
    """List an answer's (path, entry), with these values for its symbols."""
    if isinstance(answer, Mapping):
        for key, part in answer.items():
            yield from entries(part, values, (*path, key))
    elif isinstance(answer, list | tuple):
        for position, part in enumerate(answer):
            yield from entries(part, values, (*path, position))
    elif isinstance(answer, Expression):  # in a table
        yield path, evaluated(to_sympy(answer), values)
    elif isinstance(answer, flint.fmpq):  # likewise
        yield path, Fraction(int(answer.p), int(answer.q))
    elif isinstance(answer, sympy.Expr):
        yield path, evaluated(answer, values)
    else:
        yield path, answer


def evaluated(expression, values):
    point = {x: sympy.Rational(values[x.name]) for x in expression.free_symbols}
    number = expression.xreplace(point).doit()
    if number.is_Rational:
        return Fraction(number.p, number.q)
    if not number.is_real:
        return str(number)
    value = number.evalf(30)  # SymPy's own `chop` would also drop a tiny factor, such as 1/Γ(120)
    return Decimal(str(value) if abs(value) > 1e-100 else 0)


def agree(x, y):
    """Two exact numbers must be equal, and so must the certified digits of two others."""
    if isinstance(x, mpmath.mpf) and isinstance(y, mpmath.mpf):
        return str(x) == str(y)
    if not (isinstance(x, ROUNDED) or isinstance(y, ROUNDED)):
        return x == y
    try:
        x, y = (Fraction(str(z)) if isinstance(z, ROUNDED) else Fraction(z) for z in (x, y))
    except ValueError:  # one is infinite, or no number
        return x == y
    return abs(x - y) <= TOLERANCE * abs(y)


def difference(answer, expected, values):
    """Describe the first entry that differs, if any. An outcome that is left out has mass 0."""
    ours, theirs = dict(entries(answer, values)), dict(entries(expected, values))
    for path in ours | theirs:
        x, y = ours.get(path, 0), theirs.get(path, 0)
        if not agree(x, y):
            return f"entry {path} is {shown(x)}, and should be {shown(y)}"
    return None


def shown(x):
    if isinstance(x, Fraction) and x.denominator > 10**20:
        return mpmath.nstr(mpmath.mpf(x.numerator) / x.denominator, 20)
    return str(x)
