"""Powers, exponentials and logarithms, in a form that shows their identities.

Values are compared as polynomials in their atoms, which are calls such as log 2 or exp(a). So each
result here is broken into the simplest atoms that will do: rationals are split into primes, and
exponents into terms. Then log 6 - log 2 - log 3 and 4^r - (2^r)^2 both reduce to 0.

Only a factor that is plainly positive is ever split off, since (xy)^r = x^r y^r may fail for the
others. Each function assumes that its arguments are in its domain, which `functions` checks.
"""

from functools import lru_cache

from flint import fmpq

from .enclosures import sign
from .rings import MAX_ORDER, Atom
from .sizes import allow_power
from .values import (
    ONE,
    ZERO,
    Symbolic,
    Value,
    atoms_of,
    generator,
    has_parameters,
    is_polynomial,
    numerator_and_denominator,
    product,
    quotient,
)

_FULLY_FACTORED_BITS = 80  # an integer so short is quickly split into primes
_MAX_MULTIPLE = 1000  # past it, exp(c u) is an atom of its own and not a power of exp(u)


def pi() -> Value:
    return generator(Atom.of("pi"))


def power(base: Value, exponent: Value) -> Value:
    """Give base^exponent.

    >>> power(fmpq(8), fmpq(1, 2)) / power(fmpq(2), fmpq(1, 2))
    2
    """
    if isinstance(exponent, fmpq) and exponent.q == 1:
        return _integer_power(base, int(exponent))
    if base == 0 and not has_parameters(exponent):
        return ZERO
    logarithm, rest = _split(base)
    scale = exp(exponent * logarithm)
    if rest == 1:
        return scale
    if isinstance(exponent, fmpq) and exponent.q <= MAX_ORDER:
        return scale * _integer_power(_root(rest, int(exponent.q)), int(exponent.p))
    if isinstance(rest, Symbolic) and not rest.parameters and sign(rest) > 0:
        return scale * exp(exponent * log(rest))
    return scale * generator(Atom.of("^", rest, exponent))


def _integer_power(base: Value, exponent: int) -> Value:
    if base in (0, 1, -1) and exponent:  # only its parity matters, however large it is
        return base ** (2 - exponent % 2)
    allow_power(base, abs(exponent))
    return base**exponent


def _root(x: Value, q: int) -> Value:
    """Give the q-th root of x >= 0, in an atom whose argument is a polynomial."""
    if is_polynomial(x):
        return generator(Atom.of("root", x, order=q))
    # The denominator's sign is not known, but its square's is.
    above, below = numerator_and_denominator(x)
    return _root(above * _integer_power(below, 2 * q - 1), q) / below**2


def exp(x: Value) -> Value:
    """Give e^x, as a product with a factor for each term of x."""
    if not isinstance(x, Symbolic):
        return _exp_of_multiple(x, ONE)
    monomial = x.ring.context.term
    return product(
        _exp_of_multiple(c, quotient(x.ring, monomial(exp_vec=exponents), x.denominator))
        for exponents, c in x.numerator.terms()
    )


def _exp_of_multiple(c: fmpq, unit: Value) -> Value:
    """Give exp(c · unit). For c = p/q, that is the p-th power of the atom exp(unit/q)."""
    scale: Value = ONE
    match atoms_of(unit):
        case [Atom(kind="log", arguments=[base]) as atom] if unit == generator(atom):
            # It is base^c, of which the whole part of c gives a plain power, and the rest a root.
            scale = _integer_power(base, int(c.floor()))
            c -= c.floor()
            if c != 0 and c.q <= MAX_ORDER:
                return scale * _root(base, int(c.q)) ** int(c.p)
    if c == 0:
        return scale
    if c.q > MAX_ORDER or abs(c.p) > _MAX_MULTIPLE:
        return scale * generator(Atom.of("exp", abs(c) * unit)) ** sign(c)
    return scale * generator(Atom.of("exp", unit, order=int(c.q))) ** int(c.p)


def log(x: Value) -> Value:
    """Give the natural logarithm.

    >>> log(fmpq(6)) - log(fmpq(2)) - log(fmpq(3))
    0
    """
    logarithm, rest = _split(x)
    return logarithm if rest == 1 else logarithm + generator(Atom.of("log", rest))


def _split(x: Value) -> tuple[Value, Value]:
    """Write x = e^logarithm * rest, taking out the factors that are plainly positive."""
    if not isinstance(x, Symbolic):
        if x == 0:
            return ZERO, ZERO
        return _log_of_integer(int(abs(x.p))) - _log_of_integer(int(x.q)), fmpq(sign(x))
    content = abs(x.factors[0])
    logarithm = _split(content)[0]
    rest = x / content
    # The exponent of each atom that divides all the terms of the numerator, or of the denominator.
    (above,), (below,) = (side.term_content().monoms() for side in (x.numerator, x.denominator))
    for atom, up, down in zip(x.ring.atoms, above, below):
        if up != down and (own := _log_of_atom(atom)) is not None:
            logarithm += own * (up - down)
            rest /= generator(atom) ** int(up - down)
    if isinstance(rest, Symbolic) or rest in (1, -1):
        return logarithm, rest
    more, rest = _split(rest)
    return logarithm + more, rest


def _log_of_atom(atom: Atom) -> Value | None:
    """Give the logarithm of an atom that is plainly positive, and None for any other."""
    if atom.kind == "exp":
        return atom.arguments[0] / atom.order
    if atom.kind == "root" and not atom.parameters and sign(atom.arguments[0]) > 0:
        return log(atom.arguments[0]) / atom.order
    return generator(Atom.of("log", pi())) if atom.kind == "pi" else None


@lru_cache(maxsize=1 << 12)
def _log_of_integer(m: int) -> Value:
    """Give log m as a sum over its primes, or as far as is quick: any split is a true one."""
    whole = fmpq(m).p
    if m.bit_length() <= _FULLY_FACTORED_BITS:
        factors = whole.factor()
    else:
        factors = whole.factor(trial_limit=1000) if m.bit_length() <= 4096 else [(whole, 1)]
    return sum((generator(Atom.of("log", fmpq(p))) * e for p, e in factors), ZERO)
