"""Verdicts that turn on the order of the blocks, or on the tolerance for floats."""

from fractions import Fraction
from itertools import product
from math import factorial, prod

import pytest
import sympy
from flint import fmpq

import exactpart as ep
from exactpart.arithmetic.substitution import condition_at
from exactpart.arithmetic.values import ONE, ZERO, symbol
from exactpart.verification.balance import Weight, balanced_in_floats, imbalance
from exactpart.verification.finite.orbits import agree


def outcome(verdict):
    return verdict.status, verdict.n, verdict.condition


def restaurant_but(state, result, number=Fraction):
    def rule(sizes):
        usual = [Fraction(x, sum(sizes) + 1) for x in (*sizes, 1)]
        return [number(x) for x in (result if sizes == state else usual)]

    return rule


@pytest.mark.parametrize("number", [Fraction, float])
@pytest.mark.parametrize(
    ("kind", "result", "expected"),
    [
        (ep.weights, [1, 2, 1], None),
        (ep.weights, [-1, -2, -1], (4, "probability")),
        (ep.weights, [0, 0, 0], (4, "probability")),
        (ep.ppf, [1, 2, 1], (4, "probability")),
        (ep.weights, [2, 1, 1], (4, "balance")),
    ],
)
def test_another_order_may_change_the_scale_of_weights_and_nothing_else(
    kind, result, expected, number
):
    verdict = ep.check(kind(restaurant_but((1, 2), result, number)), 5)
    assert (None if verdict else (verdict.n, verdict.condition)) == expected


def test_weights_that_are_all_zero_in_every_order_are_refuted():
    model = ep.weights(lambda c: [0] * 3 if c == (2, 1) else [*c, 1])
    assert outcome(ep.check(model, 5)) == ("refuted", 4, "probability")


def test_two_blocks_of_one_size_must_have_one_weight_in_every_order():
    def rule(sizes):
        weights = [*sizes, 1]
        if sorted(sizes) == [1, 1, 2]:
            weights[sizes.index(1)] = 0.5
            weights[2 - sizes[::-1].index(1)] = 1.5
        return weights

    assert outcome(ep.check(ep.weights(rule), 6))[:2] == ("refuted", 5)


def test_a_function_with_a_symbol_may_scale_its_weights_by_the_order():
    a = sympy.Symbol("a", positive=True)
    assert ep.check(ep.weights(lambda c: [c[0] * w for w in (*c, a)]), 4)


def test_a_short_result_in_another_order_is_bad_input():
    with pytest.raises(ep.InputError, match="must return 3 values"):
        ep.check(ep.weights(lambda c: [1.0, 2.0] if c == (1, 2) else [*map(float, c), 1.0]))


def ewens(sizes):
    return prod(factorial(size - 1) for size in sizes) / factorial(sum(sizes))


@pytest.mark.parametrize(("error", "passes"), [(1e-7, True), (5e-6, False)])
def test_an_error_in_one_order_is_measured_against_the_tolerance(error, passes):
    rule = restaurant_but((1, 2), [0.25 * (1 + error), 0.5, 0.25 * (1 - error)], float)
    for kind in (ep.weights, ep.ppf):
        assert bool(ep.check(kind(rule), 5, tolerance=1e-6)) == passes
    eppf = ep.eppf(lambda c: ewens(c) * (1 + error * (c == (1, 2))))
    assert bool(ep.check(eppf, 5, tolerance=1e-6)) == passes


def test_probabilities_in_floats_need_only_sum_to_one_within_the_tolerance():
    assert ep.check(ep.ppf(lambda c: [x / (sum(c) + 0.7) for x in (*c, 0.7)]), 6)


@pytest.mark.parametrize(("error", "passes"), [(1e-8, True), (-1e-8, True), (-1e-6, False)])
def test_a_shape_whose_whole_mass_is_within_the_tolerance_of_zero_has_none(error, passes):
    def one_block(sizes):  # three set partitions have the shape (2, 1)
        return (
            1 - 3 * error * (sizes == (3,))
            if len(sizes) == 1
            else error * (sum(sizes) == 3 and len(sizes) == 2)
        )

    expected = ("verified", 4, None) if passes else ("refuted", 3, "probability")
    assert outcome(ep.check(ep.eppf(one_block), 4, tolerance=1e-6)) == expected


@pytest.mark.parametrize("scale", [1e-6, 1.0, 1e6])
@pytest.mark.parametrize(("late", "passes"), [(1e-12, True), (1e-4, False)])
@pytest.mark.parametrize("joins", [False, True])
def test_a_shut_seat_may_open_only_within_the_tolerance(joins, late, passes, scale):
    def rule(sizes):
        shut = late * (sum(sizes) > 1)
        old, new = (shut, 1.0) if joins else (1.0, shut)
        return [scale * old * size for size in sizes] + [scale * new]

    assert bool(ep.check(ep.weights(rule), 3)) == passes


def weight(x):
    return Weight(x, lambda condition: condition)


def test_balance_fails_exactly_where_the_two_orders_have_different_probabilities():
    a, b, c, d, s, t = (weight(symbol(name)) for name in "abcdst")
    fails = imbalance((a, (c, s)), (b, (d, t)))
    # After a seat of weight 0 the weights are never used, and may be anything.
    routes = [(0, 1, 0), (0, -1, 1), (0, 1, 1), *product((1, 2), (0, 1), (1, 2))]
    for one, other in product(routes, repeat=2):
        point = dict(zip("acsbdt", map(fmpq, one + other)))
        p, q = (first and Fraction(first * second, total) for first, second, total in (one, other))
        assert condition_at(fails, point) is (p != q)


def test_a_step_that_was_rounded_to_zero_bounds_its_route():
    one, zero, small, tiny = map(weight, (ONE, ZERO, fmpq(1, 10**6), fmpq(1, 10**12)))
    assert balanced_in_floats(one, (zero, None), (one, (tiny, one)), 1e-9)
    assert balanced_in_floats(one, (zero, (one, zero)), (one, (tiny, one)), 1e-9)
    assert not balanced_in_floats(one, (small, (zero, one)), (one, (tiny, one)), 1e-9)
    assert agree(tiny.value, ZERO, 1e-9) and not agree(tiny.value, ZERO, 1e-9, small.value)


@pytest.mark.parametrize("scale", [1e-6, 1.0, 1e6])
def test_a_seat_that_opens_in_one_order_only_is_found_at_any_scale(scale):
    def two_species(c):
        return [scale * w for w in (*(size + 1 for size in c), 2 - len(c) + 1e-4 * (c == (1, 2)))]

    assert outcome(ep.check(ep.weights(two_species), 4)) == ("refuted", 4, "balance")


def test_a_probability_of_zero_in_one_order_only_breaks_symmetry():
    model = ep.eppf(lambda c: {(2, 1): 0.25, (1, 2): 0.0}.get(c, ewens(c)))
    assert outcome(ep.check(model, 3)) == ("refuted", 3, "symmetry")
