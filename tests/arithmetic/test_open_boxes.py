"""Whatever is claimed of a box holds at each point of it that is tried."""

import random

import pytest
from flint import arb, fmpq

from exactpart.arithmetic.conditions import integer, nonnegative, positive
from exactpart.arithmetic.enclosures import enclose, sign
from exactpart.arithmetic.precision import at_precision
from exactpart.arithmetic.substitution import at, condition_at
from exactpart.arithmetic.values import Undefined
from exactpart.errors import ExactpartError
from exactpart.formulas.evaluation import Formula
from exactpart.formulas.reading import read_formula
from exactpart.inference.enclosing.open_boxes import OpenBox
from exactpart.inference.enclosing.spans import Span

FORMS = ["X + X", "X - X", "X*X", "X/X", "X^2", "X^3", "exp(X/4)", "2^X", "log(X)", "sqrt(X)",
         "abs(X)", "floor(X)", "min(X, X)", "if(X < X, X, X)", "Gamma(X)", "X^X"]  # fmt: skip


def formula(rng, depth):
    if not depth:
        return rng.choice(["a", "a", "a", "(a + 1/2)", "1", "3", "(a - 1/3)", "(2 - a)"])
    first, *rest = rng.choice(FORMS).split("X")
    return first + "".join(f"({formula(rng, rng.randrange(depth))}){text}" for text in rest)


def span(rng):
    low, high = sorted(rng.sample([fmpq(i, 3) for i in range(-6, 13)], 2))
    return Span(None if rng.random() < 0.15 else low, None if rng.random() < 0.15 else high)


def inside(rng, span):
    for _ in range(rng.randrange(4)):
        span = rng.choice([Span(span.low, span.inner), Span(span.inner, span.high)])
    return span.inner


def check_box(seed):
    rng = random.Random(seed)
    try:
        x, needs = Formula(read_formula(formula(rng, 3))).at()
    except (Undefined, ExactpartError):
        return
    box = OpenBox("a", span(rng))
    values, signs, slope = box.enclose(x), box.signs(x), box.slope(x)
    for _ in range(6):
        point = {"a": inside(rng, box.span)}
        try:
            if not condition_at(needs, point):
                assert box.holds(needs) is not True
                continue
            y = at(x, point)
            assert not (enclose(y) < values.low or enclose(y) > values.high) and sign(y) in signs
            for test in (positive(x), nonnegative(x), integer(x)):
                assert box.holds(test) in (None, condition_at(test, point))
            if slope and abs(enclose(y)) < 1e6:
                step = fmpq(1, 2**40)
                rise = (enclose(at(x, point | {"a": point["a"] + step})) - enclose(y)) / step
                margin = (abs(rise) + 1) / arb(10**6)
                assert not (rise < slope.low - margin or rise > slope.high + margin)
        except (ExactpartError, Undefined):  # too large, or not defined a step away
            continue


@pytest.mark.parametrize("first", [0, 100])
def test_enclosures_signs_and_slopes_hold_at_points(first):
    with at_precision(200):
        for seed in range(first, first + 100):
            check_box(seed)
