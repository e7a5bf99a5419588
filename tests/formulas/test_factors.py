"""A formula has one value, whether it is multiplied out, kept in factors, or read with symbols."""

import random
from fractions import Fraction
from math import prod

import pytest
from flint import fmpq

import exactpart as ep
from exactpart.arithmetic.conditions import both, positive, zero
from exactpart.arithmetic.substitution import at
from exactpart.arithmetic.values import Undefined, as_fraction, symbol
from exactpart.candidates.generic import GenericState
from exactpart.formulas.evaluation import Blocks, Formula
from exactpart.formulas.expression import Name, free_names, substitute
from exactpart.formulas.factors import FactoredFormula
from exactpart.formulas.reading import read_formula

# On both sides of the number of terms at which a product is written in rising factorials.
STATES = [(1,), (2, 1), (4, 4, 1), (3, 2) + (1,) * 29, (3, 2, 2) + (1,) * 31]
LEAVES = [
    "a",
    "k",
    "(n + a)",
    "2^k",
    "a^(k - 1)",
    "n!",
    "1/Gamma(k - 2)",
    "rf(a + 1, k - 1)",
    "binomial(n, k)",
    "prod(n_j + a)",
    "prod(rf(a, n_j - 1))",
    "prod(if(n_j == 1, 1, a)*j)",
    "prod(2)",
    "sum(n_j^2)",
    "count(1)",
    "prod(a + i, i=1..k-1)",
    "prod(1 + i*a, i=0..k)",
    "prod(i^2 + 1, i=1..k)",
    "prod(i^2 + a, i=1..k)",
    "prod(1/(k - 2), i=3..k)",
    "prod(n - i, i=1..k)",
    "prod((a + i)/(i + 1), i=1..k)",
]
FORMS = [
    "({})*({})",
    "({})/({})",
    "({}) + ({})",
    "({}) - ({})",
    "({})^2*({})",
    "if(a == 1, {}, {})",
    "if(a > 1 and k > 1, {}, {})",
    "if(k == n, {}, {})",
]


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    return rng.choice(FORMS).format(*(random_formula(rng, rng.randrange(depth)) for _ in "xy"))


@pytest.mark.parametrize("seed", range(60))
def test_factors_with_a_symbol_have_the_value_that_a_number_in_its_place_gives(seed):
    rng = random.Random(seed)
    expression = read_formula(random_formula(rng, 2))
    compared = 0
    for sizes in STATES:
        for a in ("1", "1/3", "5/2"):
            with_number = substitute(expression, {"a": read_formula(a)})
            try:
                expected = Formula(with_number).at(Blocks(sizes))[0]
            except Undefined:
                continue
            with_symbol = FactoredFormula(expression).product(Blocks(sizes)).value()
            assert at(with_symbol, {"a": fmpq(a)}) == expected
            assert FactoredFormula(with_number).product(Blocks(sizes)).value() == expected
            compared += 1
    assert compared


def test_a_long_sum_that_is_0_can_be_added_to():
    formula = FactoredFormula(read_formula("(n! - n*(n - 1)!)*2^k + 1/n"))
    assert formula.product(Blocks((10**5,))).value() == fmpq(1, 10**5)


def random_nest(rng, names, depth):
    """Give sums and products whose indices hide one another, as text and as a Python function."""
    if depth == 0:
        x, y = rng.choice(names), rng.choice(names)
        return f"(abs({x} - {y}) + {x})", lambda v: abs(v[x] - v[y]) + v[x]
    index = rng.choice("il")
    outer = [name for name in names if name != index]
    low, high, more = rng.choice([*outer, "1"]), rng.choice(outer), rng.randrange(2)
    word, combine = rng.choice([("sum", sum), ("sum", sum), ("prod", prod)])
    text, term = random_nest(rng, [*outer, index], depth - 1)

    def value(v):
        indices = range(v.get(low, 1), v[high] + more + 1)
        return combine(term({**v, index: i}) for i in indices)

    return f"{word}({text}, {index}={low}..{high} + {more})", value


@pytest.mark.parametrize("seed", range(150))
def test_an_index_is_never_captured_by_an_inner_one_of_its_name(seed):
    text, value = random_nest(random.Random(seed), ["k"], 3)
    for_any_k = Formula(read_formula(text)).at(GenericState())[0]
    for k in (1, 2, 3):
        assert as_fraction(at(for_any_k, {"k": fmpq(k)})) == value({"k": k}), text


def test_a_formula_that_is_put_under_an_index_keeps_its_own():
    assert free_names(substitute(read_formula("sum(i*a, i=1..3)"), {"a": Name("#i")})) == {"#i"}


def test_the_law_of_a_rule_whose_inner_index_hides_the_outer():
    new = "1 + sum(sum(sum(abs(i-l), i=1..k), l=i..i), i=1..k)"  # 1, 3 and 9 for k = 1, 2 and 3
    assert ep.block_count_law(ep.weights("n_j", new), 4)[4] == Fraction(1 * 3 * 9, 2 * 5 * 12)


def test_a_parameter_may_end_a_sum_whose_inner_index_hides_the_outer():
    model = ep.crp("sum(sum(sum(1/i, i=1..l), l=i..i+1), i=1..m)", where="m integer, m>=1")
    alpha = sum(Fraction(1, i) for h in (1, 2) for last in (h, h + 1) for i in range(1, last + 1))
    assert model.eppf((2,)).subs("m", 2).doit() == 1 / (1 + alpha)


@pytest.mark.parametrize(
    "condition", [zero(symbol("a")), both(positive(symbol("a")), positive(symbol("b")))]
)
def test_a_condition_with_parameters_is_no_truth_value(condition):
    with pytest.raises(TypeError, match="no truth value"):
        bool(condition)


@pytest.mark.parametrize("term", ["1/(k - 2)", "i/(k - 2)", "(k - 2)/(i*(k - 2)^2)"])
def test_an_empty_product_is_1_even_where_its_term_has_a_pole(term):
    for_any_k = Formula(read_formula(f"prod({term}, i=3..k)")).at(GenericState())[0]
    assert at(for_any_k, {"k": fmpq(2)}) == 1
