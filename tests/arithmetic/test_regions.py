import random
from itertools import product

import pytest
from flint import fmpq

from exactpart.arithmetic.conditions import both, negation, zero
from exactpart.arithmetic.regions import Region
from exactpart.arithmetic.substitution import condition_at
from exactpart.arithmetic.values import symbol
from exactpart.formulas.evaluation import condition_of
from exactpart.formulas.reading import read_range


def condition(text):
    return condition_of(read_range(text))


@pytest.mark.parametrize(
    "text",
    [
        "a^2 < 0",
        "0 < a < 1, a integer",
        "a integer, b integer, b < a < b + 1",
        "2a == 1, a integer",
        "s < 0, t > 0, -t/s integer, m integer, t + m*s > 0, t + (m + 1)*s < 0",
        "exp(a) <= 0",
        "r > 0, 2^r <= 1",
        "a > 1, log(a) <= 0",
        "a > 0, Gamma(a) < 0",
        "sqrt(a^2) != abs(a)",
        "floor(a) > a",
        "min(a, b) > max(a, b)",
        "1/a > 0, a <= 0",
        "a > pi, a < 3.14159",
    ],
)
def test_an_impossible_condition_has_no_point(text):
    assert Region(condition(text)).point() is None
    assert Region().excludes(condition(text))


@pytest.mark.parametrize(
    "text",
    [
        "1.234 < a < 1.235",
        "a^2 == 2",
        "a^3 == -5",
        "a^2 + a == 1, a < 0",
        "a*b == 1, a + b == 17/4, a > b",
        "a integer, a^2 > 10^9",
        "-t/s integer, s < -7, t > 50",
        "2^r > 1000",
        "a > pi, a < 3.1416",
        "floor(a) == 41, not a integer",
    ],
)
def test_a_point_that_is_found_meets_the_condition(text):
    assert condition_at(condition(text), Region(condition(text)).point()) is True
    assert not Region().excludes(condition(text))


def random_relation(draw):
    def term():
        linear = f"({draw.randint(-2, 2)}*a + {draw.randint(-2, 2)}*b + {draw.randint(-2, 2)})"
        forms = [linear] * 4 + [
            "(a^2 - b)",
            f"abs{linear}",
            f"min(a, {linear})",
            f"floor({linear}/2)",
        ]
        return draw.choice([*forms, f"max(b, 1/{linear})", f"if({linear} > 0, a, 1/b)"])

    x = draw.choice([term(), f"{term()}*{term()}", f"{term()}/{term()}", f"{term()}^2*{term()}"])
    return x + draw.choice([" > 0", " >= 0", " < 0", " <= 0", " == 0", " != 0", " integer"])


@pytest.mark.parametrize("seed", range(120))
def test_nothing_that_holds_at_a_grid_point_is_excluded_or_simplified_away(seed):
    draw = random.Random(seed)
    box = (
        f"a {draw.choice(['>', '>='])} {draw.randint(-1, 1)}, b {draw.choice(['<', '<=', '>='])} 1"
    )
    region, asked = (
        Region(condition(box)),
        condition(f"{random_relation(draw)}, {random_relation(draw)}"),
    )
    simplified, excluded = region.simplify(asked), region.excludes(asked)
    holding = []
    for a, b in product([fmpq(i, 2) for i in range(-3, 6)], repeat=2):
        point = {"a": a, "b": b}
        if condition_at(region.condition, point):
            holds = condition_at(asked, point)
            assert condition_at(simplified, point) == holds
            assert not (holds and (excluded or condition_at(negation(asked), point)))
            holding += [point] * holds
    for point in holding[:: max(len(holding) // 2, 1)]:
        # Pin the point by inequalities, so that the solver and not substitution must allow it.
        pinned = condition(", ".join(f"{x} <= {name} <= {x}" for name, x in point.items()))
        assert region.guess(both(asked, pinned)) is not None
        assert not region.excludes(asked, zero(symbol("a") - point["a"]))
