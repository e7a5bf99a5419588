"""Lemma 8 at real states, worked out exactly: to confirm the solver's hint, and to test a proof.

The prover reasons about a generic state, whose counts are symbols. Here every parameter has a
value, a `Point`, and a state is a real shape: block sizes in decreasing order. Its children are the
shapes with one more item. A rule must give probabilities at each state that it reaches, and two
more items must be as likely to take two seats in one order as in the other, which is balance. An
EPPF must be >= 0, and be the sum of its values at the children.

These tests repeat what balance.py and the finite check do, on purpose. They share no code with the
argument that they test, so a mistake in it is unlikely to be made twice. Whatever cannot be decided
is passed over: it neither confirms a failure nor contradicts a proof.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from flint import fmpq

from ...arithmetic.conditions import both, integer, negation, nonnegative, positive
from ...arithmetic.enclosures import nearest_rational, sign
from ...arithmetic.regions import Region
from ...arithmetic.substitution import Point
from ...arithmetic.values import ONE, ZERO, Symbolic, Undefined, Value, total
from ...candidates.candidate import Candidate
from ...candidates.eppfs import Eppf, FormulaEppf
from ...candidates.generic import Hook, N, NoGenericForm
from ...candidates.rules import FormulaRule
from ...certificates.counterexamples import (
    Counterexample,
    MassDrifts,
    improper_value,
    no_probability_vector,
    unbalanced,
)
from ...combinatorics import Shape, children_of, shape_of
from ...errors import InternalError, LimitError, UndecidedError
from ...formulas.evaluation import Formula, constants_in

MAX_WITNESS = 1_100_000  # items in a witness, or blocks in a state
_MAX_WALK = 1_000  # past it, ask the solver whether the path is open
_FURTHEST_RULE = 100_000  # the largest constants that get a second opinion
_FURTHEST_EPPF = 3_000  # the largest constants that get a second opinion


def shapes_like(n: int, hint: Point) -> Iterator[Shape]:
    """List a few shapes of n items: the extreme ones, and some that fit the solver's hint.

    A plan is some sizes to start with, and a number of blocks in all. The remaining items are
    shared out in two ways: as unevenly as can be, and as evenly.
    """
    k, *sizes = (_count(hint.get(name)) for name in ("k", "n_j", "n_i", "n_u"))
    given = [size for size in sizes if size]
    plans = [
        ([], 1),
        ([], n),
        ([], 2),
        *((given[:i], k) for i in (3, 2, 1, 0)),
        *(([a], k) for a in given),
    ]
    seen = set()
    for start, blocks in plans:
        others = blocks - len(start)
        left = n - sum(start)
        if not 0 <= others <= min(left, MAX_WITNESS) or (left and not others):
            continue
        size, larger = divmod(left, others or 1)
        hook = [left - others + 1, *[1] * (others - 1)] if others else []
        for rest in (hook, [size + 1] * larger + [size] * (others - larger)):
            shape = shape_of([*start, *rest])
            if shape not in seen:
                seen.add(shape)
                yield shape


def _count(x: Value | None) -> int:
    """Read a count from a hint, with 0 if it gives none."""
    return max(int(x), 0) if isinstance(x, fmpq) else 0


def failure_at(
    candidate: Candidate, point: Point, shape: Shape, balance: bool
) -> Counterexample | None:
    """Give the failure at this state and these parameter values, if there is one."""
    concrete = candidate.at(point)
    with suppress(UndecidedError, LimitError):
        if isinstance(concrete, FormulaEppf):
            children = (child for child, _, _ in children_of(shape))
            improper = next((x for x in children if _probability(concrete, x) is None), None)
            return improper_value(concrete, point, improper) if improper else None
        if not isinstance(concrete, FormulaRule):
            return None
        if balance:
            seats = _unbalanced_seats(concrete, shape) if sum(shape) <= MAX_WITNESS else None
            if seats and _is_reached(concrete, shape):
                return unbalanced(concrete, point, shape, *seats)
        elif _probabilities(concrete, shape) is None and _is_reached(concrete, shape):
            return no_probability_vector(concrete, concrete.weights, point, shape)
    return None


def second_opinion(candidate: Candidate, point: Point, listed: int, holds_to: float) -> None:
    """Raise if a real state contradicts the argument that `holds_to` items are exchangeable.

    The states are hooks on each side of every constant in the formulas, beyond those that were
    listed. Nothing that the generic state assumes plays a part here.
    """
    concrete = candidate.at(point)
    for shape in _hooks_at_constants(concrete, listed):
        with suppress(UndecidedError, LimitError):
            if _fails_at(concrete, shape, holds_to - sum(shape)):
                raise InternalError(
                    f"The prover found no failure, but there is one at {sum(shape)} items in "
                    f"{len(shape)} blocks, the largest of size {shape[0]}, with {dict(point)}."
                )


def _hooks_at_constants(candidate: Candidate, listed: int) -> list[Shape]:
    """List shapes with one large block and some singletons, where a formula may change its form."""
    furthest = _FURTHEST_RULE if isinstance(candidate, FormulaRule) else _FURTHEST_EPPF
    values = (x for formula in candidate.formulas.values() for x in constants_in(Formula(formula)))
    constants = (abs(int(nearest_rational(x))) for x in values if isinstance(x, fmpq | Symbolic))
    near = {c + side for c in constants if listed <= c + 2 <= furthest for side in (-2, -1, 0, 1)}
    # The constant may be meant for n, for a block's size or for k.
    return [
        (size, *[1] * singletons)
        for m in sorted({listed + 3, *near})
        if m > 1
        for size, singletons in ((m, 0), (1, m - 1), (m - m // 2, m // 2), (m, 2), (3, m - 1))
    ]


def _fails_at(candidate: Candidate, shape: Shape, more_items: float) -> bool:
    """Say whether seating up to this many more items from a real state breaks a condition."""
    if more_items < 1:
        return False
    if isinstance(candidate, FormulaRule):
        fails = _probabilities(candidate, shape) is None or (
            more_items > 1 and _unbalanced_seats(candidate, shape) is not None
        )
        return fails and _is_reached(candidate, shape)
    assert isinstance(candidate, Eppf)
    own = _probability(candidate, shape)
    below = _mass_of_children(candidate, shape)
    return own is None or below is None or sign(own - below) != 0


def _probability(eppf: Eppf, shape: Shape) -> Value | None:
    """Give p, or None if it is undefined or negative."""
    try:
        p = eppf.value(shape)[0]
    except Undefined:
        return None
    return p if sign(p) >= 0 else None


def _mass_of_children(eppf: Eppf, shape: Shape) -> Value | None:
    """Give Σ_j p(c + j), or None if a term is undefined or negative."""
    terms = []
    for child, _, m in children_of(shape):
        if (p := _probability(eppf, child)) is None:
            return None
        terms.append(p * m)
    return total(terms)


def mass_is_not_one(eppf: FormulaEppf, point: Point, shape: Shape) -> Counterexample | None:
    """Show a state whose children's mass is not its own, given that none errs the other way."""
    with suppress(UndecidedError, LimitError):
        concrete = eppf.at(point)
        own = _probability(concrete, shape)
        below = _mass_of_children(concrete, shape)
        if own is not None and below is not None and sign(own) and sign(below - own):
            return Counterexample(
                sum(shape) + 1, "probability", point, cause=MassDrifts(shape, below / own)
            )
    return None


def _probabilities(rule: FormulaRule, shape: Shape) -> dict[int, Value] | None:
    """Give the probability of a seat in a block of each size, or None if there is none."""
    try:
        weights, whole, _ = rule.weights_by_size(Counter(shape))
    except Undefined:
        return None
    if not rule.gives_probabilities(weights.values(), whole):
        return None
    return {size: w / whole for size, w in weights.items()}


def _unbalanced_seats(rule: FormulaRule, shape: Shape) -> tuple[int, int] | None:
    """Find two seats whose order matters. A state with no probability vector is passed over."""
    if (here := _probabilities(rule, shape)) is None:
        return None
    routes = []
    for child, j, _ in children_of(shape):
        size = (*shape, 0)[j]
        after = _probabilities(rule, child) if sign(here[size]) else dict.fromkeys(here, ZERO)
        routes.append((j, size, after))
    for (i, a, after_a), (j, b, after_b) in combinations(routes, 2):
        if after_a and after_b and sign(here[a] * after_a[b] - here[b] * after_b[a]):
            return i, j
    return None


def _is_reached(rule: FormulaRule, shape: Shape) -> bool:
    """Say whether it is shown that a state has positive probability.

    Walk back from it by removing items, the last first. A state has probability 0 if any step on
    the way has. Such a step is usually among the last, so look there first.
    """
    n = sum(shape)
    counts = Counter(shape)
    for step, size in enumerate(m for last in reversed(shape) for m in range(last, 0, -1)):
        if step == n - 1 or (step == _MAX_WALK and _is_open_ray(rule, shape)):
            return True
        counts[size] -= 1
        if size > 1:
            counts[size - 1] += 1
        counts = +counts  # without the sizes that no block has
        try:
            weights, whole, _ = rule.weights_by_size(counts)
        except Undefined:
            return False
        if step > MAX_WITNESS or sign(weights[size - 1]) <= 0 or sign(whole) <= 0:
            return False
    return False


def _is_open_ray(rule: FormulaRule, shape: Shape) -> bool:
    """Ask the solver whether every step to one block, or to singletons, has a positive weight."""
    n = sum(shape)
    if len(shape) not in (1, n):
        return False
    weight, state = (
        (rule.old_weight, Hook(N, ZERO)) if len(shape) == 1 else (rule.new_weight, Hook(ONE, N - 1))
    )
    with suppress(NoGenericForm, Undefined):
        value, defined_if = weight.at(state, state.size)
        ray = Region(both(integer(N), nonnegative(N - 1), positive(n - N)))
        return ray.excludes(negation(both(defined_if, positive(value))))
    return False
