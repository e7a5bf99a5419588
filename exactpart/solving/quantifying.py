"""Write "for every whole m from 1 to `last`" as a condition on the parameters alone.

For instance, a m + 1 > 0 for every m >= 1 if and only if a >= 0. A rule's range comes from such
claims about its weights. The variable m is the symbol `N`, whose name is "n", and `last` may be
infinite. Each answer is equivalent to the claim throughout the `Branch`, which is the set of
parameter values in hand. Where no method applies the answer is None, and never an approximation.

A `Condition` is True, False, a `Relation`, which states the sign of a value, or an "and" or "or" of
those. A `Value` is a quotient of polynomials in atoms, and an `Atom` is a symbol or a function such
as exp at some arguments. A relation is factored, and the factors of known sign are dropped. What is
left can be settled if it is linear in one monotone function of m, or quadratic in m.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import inf

from flint import fmpq

from ..arithmetic.conditions import (
    Condition,
    Relation,
    both,
    either,
    integer,
    junction,
    negation,
    nonnegative,
    nonzero,
    positive,
    relation,
    zero,
)
from ..arithmetic.functions import apply
from ..arithmetic.polynomials import coefficients_in
from ..arithmetic.rings import Atom
from ..arithmetic.substitution import at, condition_at
from ..arithmetic.values import (
    ONE,
    Value,
    atoms_of,
    factors_of,
    numerator_and_denominator,
    parameters_of,
    product,
)
from ..candidates.generic import N
from .branch import Branch
from .tidying import without_extremes

FEW = 8  # values of m: a few are simply listed, and many if nothing else will do
_MANY = 30  # values of m: a few are simply listed, and many if nothing else will do


def up_to(branch: Branch, last: float) -> Branch:
    """Add that 1 <= m <= last."""
    return branch.assuming(nonnegative(N - 1), last == inf or nonnegative(int(last) - N))


def for_every(condition: Condition, branch: Branch, last: float) -> Condition | None:
    """Give the condition for a claim to hold at m = 1, ..., `last`, or None if none is found.

    >>> from ..arithmetic.values import symbol
    >>> from .branch import Budget
    >>> for_every(positive(symbol("a") * N + 1), Branch(Budget()), inf)
    ((a + 1) > 0 and (a) >= 0)
    """
    if isinstance(condition, bool) or not reads_m(condition):
        return condition
    found = None
    if isinstance(condition, Relation):
        found = _of_relation(condition, branch, last)
    elif condition.kind == "and" or sum(map(reads_m, condition.parts)) == 1:
        # Two cases of an `or` that both read m could take turns.
        parts = _all_known(for_every(part, branch, last) for part in condition.parts)
        found = None if parts is None else junction(condition.kind, parts)
    return _listed(condition, last) if found is None and last <= _MANY else found


def reads_m(x: Value | Condition) -> bool:
    return "n" in parameters_of(x)


def at_m(x: Value, m: float) -> Value:
    """Give a value at a whole m."""
    return at(x, {"n": fmpq(int(m))})


def _all_known(conditions: Iterable[Condition | None]) -> list[Condition] | None:
    """Give the conditions, or None if any is None."""
    found = list(conditions)
    return None if None in found else [x for x in found if x is not None]


def _at(condition: Condition, *points: float) -> Condition:
    """Ask for a condition at each of these m, leaving out any below 1."""
    return both(*(condition_at(condition, {"n": fmpq(int(m))}) for m in points if m >= 1))


def _listed(condition: Condition, last: float) -> Condition:
    return _at(condition, *range(1, int(last) + 1))


def _of_relation(claim: Relation, branch: Branch, last: float) -> Condition | None:
    """Quantify one sign, by the factors that may change theirs.

    The factors of odd exponent decide the sign, and the others must merely have no root at a whole
    m. If that is too hard, and a constant factor holds parameters, take each of its two signs in
    turn.
    """
    if (plainer := without_extremes(claim)) != claim:
        return for_every(plainer, branch, last)
    if _has_cases(claim.value):
        return _past_the_first_cases(claim, branch, last)
    if claim.kind not in (">", ">=", "!="):
        return None
    scale, factors = open_factors(claim.value, up_to(branch, last))
    signed = [f for f, exponent in factors if claim.kind != "!=" and exponent % 2]
    if claim.kind == ">=" and len(signed) < len(factors):
        return None
    never_zero = (f for f, e in factors if f not in signed or (claim.kind == ">=" and e < 0))
    sign = _keeps_its_sign(claim.kind, scale * product(signed), branch, last)
    parts = _all_known([sign, *(_has_no_root(f, last) for f in never_zero)])
    if parts is not None:
        return both(*parts)
    bare = product(f**e for f, e in factors)
    if claim.kind != ">" or not parameters_of(claim.value / bare):
        return None
    match _all_known(for_every(positive(s * bare), branch, last) for s in (1, -1)):
        case [above, below]:
            return either(both(positive(scale), above), both(positive(-scale), below))
    return None


def _has_cases(x: Value) -> bool:
    return any(a.kind == "if" and "n" in a.parameters for a in atoms_of(x))


def _past_the_first_cases(claim: Relation, branch: Branch, last: float) -> Condition | None:
    """List the first few m, if each `if` takes one side from there on."""
    for skipped in range(int(min(last, FEW))):
        x = up_to(branch, last - skipped).value(at(claim.value, {"n": N + skipped}))
        if not _has_cases(x):
            later = for_every(relation(claim.kind, x), branch, last - skipped)
            return None if later is None else both(_listed(claim, skipped), later)
    return None


def open_factors(x: Value, branch: Branch) -> tuple[Value, list[tuple[Value, int]]]:
    """Give the factors that read m and may change sign, and a constant that stands for the rest."""
    if not reads_m(x):
        return x, []
    scale: Value
    scale, factors = factors_of(x)
    left: list[tuple[Value, int]] = []
    for factor, exponent in factors:
        if not reads_m(factor):
            scale *= factor**exponent
        elif sign := branch.sign(factor):
            scale *= sign ** abs(exponent)
        else:
            left.append((factor, exponent))
    return scale, left


def _in_one_atom(x: Value) -> tuple[Atom, list[Value]] | None:
    """Give the one atom that reads m and the coefficients of its powers, if x is so written."""
    atom, *others = (atom for atom in atoms_of(x) if "n" in atom.parameters)
    if others or reads_m(numerator_and_denominator(x)[1]):
        return None
    return atom, coefficients_in(x, atom.name)


def in_powers_of_m(x: Value) -> list[Value] | None:
    """Give the coefficients of a polynomial in m, or None if x is not one."""
    if not reads_m(x):
        return [x]
    found = _in_one_atom(x)
    return found[1] if found and found[0].kind == "parameter" else None


def _has_no_root(x: Value, last: float) -> Condition | None:
    """Say when a line c + b m is 0 at no whole m in the range."""
    match in_powers_of_m(x):
        case [c, b]:
            root = -c / b
            outside = positive(1 - root), last < inf and positive(root - int(last))
            return either(*outside, negation(integer(root)), both(zero(b), nonzero(c)))
    return None


def _keeps_its_sign(kind: str, x: Value, branch: Branch, last: float) -> Condition | None:
    """Say when x has the sign `kind` at every m, if it is c + b g(m) or c + b m + a m²."""
    claim = relation(kind, x)
    if not reads_m(x):
        return claim
    match _in_one_atom(x):
        case atom, [c, b]:
            return _linear(kind, atom, c, b, claim, branch, last)
        case atom, [c, b, a] if atom.kind == "parameter" and last > FEW:
            # It rises from m = 1, or else it is least at the integer nearest to its vertex.
            least = apply("floor", (a - b) / (2 * a))[0]
            dip = both(positive(a), relation(kind, (a * least + b) * least + c))
            if last == inf:
                rises = both(nonnegative(a), nonnegative(3 * a + b))
                return both(_at(claim, 1), either(rises, dip))
            # Or it is least at an end: it is concave, rises from the first m, or falls to the last.
            ends = (-a, 3 * a + b, -a * (2 * int(last) - 1) - b)
            return both(_at(claim, 1, last), either(*map(nonnegative, ends), dip))
    return None


def _linear(
    kind: str, atom: Atom, c: Value, b: Value, claim: Condition, branch: Branch, last: float
) -> Condition | None:
    """Keep the sign of c + b g(m). If g is monotone, only its first value and its limit matter."""
    match atom.kind, atom.arguments:
        case "^", (base, r) if not reads_m(base) and r == N:
            # It is monotone on the even m, and on the odd.
            if last < inf:
                return _at(claim, 1, min(2, last), last - 1, last)
            return both(
                _at(claim, 1, 2),
                either(nonnegative(1 - base), nonnegative(b)),
                either(nonnegative(base + 1), zero(b)),
                either(nonnegative(-base), nonnegative(base - 1), nonnegative(c)),
            )
        case "^", (base, r) if not reads_m(r) and _rises(base, branch):
            rate = r
        case "^", (base, r) if not reads_m(r) and c == 0 and kind == ">":
            # The power is positive at the even r and negative at the odd, if its base is negative.
            even = either(zero(r), both(nonzero(base), either(positive(base), integer(r / 2))))
            odd = both(positive(-base), integer((r + 1) / 2))
            sign = branch.sign(b)
            return None if sign is None else for_every(even if sign > 0 else odd, branch, last)
        case "exp", (u,) if not reads_m(u / N):
            rate = u / N
        case "log" | "root", (u,) if _rises(u, branch):
            rate = ONE
        case "parameter", _:
            rate = ONE
        case _:
            return None
    if last < inf:
        return _at(claim, 1, last)
    # g tends to infinity if the rate is positive, and to 0 if it is negative.
    limits = either(nonnegative(-rate), nonnegative(b)), either(nonnegative(rate), nonnegative(c))
    return both(_at(claim, 1), *limits)


def _rises(x: Value, branch: Branch) -> bool:
    """Say whether x is a line in m that starts above 0 and rises."""
    match in_powers_of_m(x):
        case [c, b]:
            return branch.implies(both(positive(b), positive(b + c)))
    return False
