import pickle
import random

import mpmath
import pytest
from flint import ctx, fmpq

from exactpart import LimitError
from exactpart.arithmetic.enclosures import Unsettled, enclose, sign, within
from exactpart.arithmetic.substitution import at
from exactpart.arithmetic.values import Undefined
from exactpart.formulas.evaluation import Formula
from exactpart.formulas.printing import plain
from exactpart.formulas.reading import read_formula
from exactpart.formulas.writing import formula_of


def value(text):
    return Formula(read_formula(text)).at()[0]


@pytest.mark.parametrize(
    "text",
    [
        "log(6) - log(2) - log(3)",
        "4^r - (2^r)^2",
        "6^r - 2^r*3^r",
        "sqrt(2)*2^(1/3) - 2^(5/6)",
        "sqrt(8) - 2 sqrt(2)",
        "exp(a/2)^2 - exp(a)",
        "exp(2 log(a)) - a^2",
        "log(e^3*2^r) - 3 - r*log(2)",
        "sqrt(1/a)^2 - 1/a",
        "Gamma(a + 3) - a*(a + 1)*(a + 2)*Gamma(a)",
        "Gamma(t/s + 2) - (t/s)*(t/s + 1)*Gamma(t/s)",
        "Gamma(7/2) - 15 sqrt(pi)/8",
        "Gamma(-2/3)*(-2/3) - Gamma(1/3)",
        "(1 - t)^-1 - 1/(1 - t)",
        "rf(a, -2)*(a - 1)*(a - 2) - 1",
        "binomial(-1, 3) + 1",
        "binomial(10^9, 10^9 - 1) - 10^9",
        "3!/(3 - 5)!",
        "0^0 - 1",
        "(-1)^(10^30 + 1) + 1",
        "floor(100 pi) - 314",
        "ceil(-sqrt(2)) + 1",
        "max(e, pi, 3) - pi",
    ],
)
def test_an_identity_reduces_to_zero(text):
    assert value(text) == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("log(1 + log(6) - log(2) - log(3) + 10^-200)", 1),
        ("log(1 - 10^-3000)", -1),
        ("exp(pi*sqrt(163)) - 262537412640768744", -1),
        ("sqrt(3 + 2 sqrt(2)) - 1 - sqrt(2)", 0),
        ("sqrt(3 + 2 sqrt(2) + 10^-300) - 1 - sqrt(2)", 1),
        ("(7 + 5 sqrt(2))^(1/3) - 1 - sqrt(2)", 0),
        ("exp(-10^6)", 1),
        ("1 + ((sqrt(2) - 1)^7000)^2", 1),
    ],
)
def test_a_sign_near_zero_is_exact(text, expected):
    assert sign(value(text)) == expected


def test_a_zero_that_cannot_be_proved_is_not_guessed():
    with pytest.raises(Unsettled):
        sign(value("Gamma(1/4) Gamma(3/4) - pi*sqrt(2)"))


@pytest.mark.parametrize(
    "text",
    ["1/0", "0/0", "0^-1", "(-8)^(1/3)", "sqrt(1 - sqrt(2))", "log(0)", "(-1)!", "rf(1, -1)"],
)
def test_a_value_that_is_no_real_number_is_undefined(text):
    with pytest.raises(Undefined):
        value(text)


@pytest.mark.parametrize(
    "text",
    ["9^9^9", "(10^9)!", "rf(a, 10^6)", "a^(10^9)", "(a + b + c + d)^500", "2^(10^9/3)",
     "Gamma(10^9 + 1/2)", "binomial(10^12, 10^9)", "floor(exp(10^9))", "9^999999*9^999999"],
)  # fmt: skip
def test_a_huge_value_is_refused_before_it_is_computed(text):
    with pytest.raises(LimitError):
        value(text)


def test_a_product_too_large_for_memory_is_refused():
    x, y = (value("*".join(f"({c}{i} + 1)" for i in range(12))) for c in "ab")
    with pytest.raises(LimitError):
        x * y


def test_a_tolerance_is_relative():
    assert within(fmpq(10**12), fmpq(10**12 + 1), 1e-9)
    assert not within(fmpq(1, 10**12), fmpq(2, 10**12), 1e-9)
    assert not within(fmpq(2, 10**12), fmpq(1, 10**12), 1e-9)
    assert not within(fmpq(10**12), fmpq(10**12 + 1), None)


def random_formula(draw, depth):
    """Give a positive formula in a and b, and a function that computes it in mpmath."""
    if depth == 0:
        leaf = draw.choice(["a", "b", "2", "3", "1/2", "5/6", "12"])
        return f"({leaf})", lambda point: point.get(leaf) or mpmath.mpf(leaf)
    (x, f), (y, g) = random_formula(draw, depth - 1), random_formula(draw, draw.randrange(depth))
    text, function = draw.choice(
        [
            (f"{x} + {y}", lambda u, v: u + v),
            (f"{x}*{y}", lambda u, v: u * v),
            (f"{x}/{y}", lambda u, v: u / v),
            (f"{x}^(1/(1 + {y}))", lambda u, v: u ** (1 / (1 + v))),
            (f"{x}^(-2/3)", lambda u, v: u ** (mpmath.mpf(-2) / 3)),
            (f"sqrt({x})", lambda u, v: mpmath.sqrt(u)),
            (f"log(1 + {x})", lambda u, v: mpmath.log(1 + u)),
            (f"exp(1/(1 + {x}))", lambda u, v: mpmath.exp(1 / (1 + u))),
            (f"Gamma(a + 2)/Gamma(a)*{x}", None),
            (f"Gamma(1/(1 + {x}) + 2)", lambda u, v: mpmath.gamma(1 / (1 + u) + 2)),
            (f"rf(1/(1 + {x}), b)", None),
            (f"max({x}, {y} + 1/7)", lambda u, v: max(u, v + mpmath.mpf(1) / 7)),
        ]
    )
    if text.startswith("Gamma(a + 2)"):
        return f"({text})", lambda p: p["a"] * (p["a"] + 1) * f(p)
    if function is None:
        return f"({text})", lambda p: mpmath.rf(1 / (1 + f(p)), p["b"])
    return f"({text})", lambda point: function(f(point), g(point))


@pytest.mark.parametrize("seed", range(150))
def test_the_normal_form_keeps_the_value(seed):
    text, compute = random_formula(random.Random(seed), 3)
    x = pickle.loads(pickle.dumps(value(text)))
    for written in (x, value(plain(formula_of(x)))):
        with ctx.workprec(200), mpmath.workdps(50):
            ball = enclose(at(written, {"a": fmpq(7, 3), "b": fmpq(3, 2)}))
            expected = compute({"a": mpmath.mpf(7) / 3, "b": mpmath.mpf(3) / 2})
            assert abs(mpmath.mpf(ball.mid().str(45, radius=False)) / expected - 1) < 1e-35
