"""What is worked out once with symbols agrees with the formula at each real state."""

from contextlib import suppress

import pytest
from flint import fmpq

from exactpart.arithmetic.substitution import at, condition_at
from exactpart.arithmetic.values import ONE, ZERO, Undefined, product, total
from exactpart.candidates.eppfs import FormulaEppf
from exactpart.candidates.generic import N_J, GenericState, Hook, K, NoGenericForm
from exactpart.candidates.product_form import product_form
from exactpart.candidates.rules import FormulaRule, ignores_order
from exactpart.formulas.evaluation import Blocks, Formula
from exactpart.formulas.reading import read_formula

STATES = [(1,), (2,), (1, 1), (3,), (2, 1), (1, 1, 1), (4,), (3, 2), (2, 1, 1, 1), (4, 2, 2)]
OVER_BLOCKS = [
    "n + 10k",
    "sum(3 n_j + n)",
    "sum(k*n_j^2 + 1/n_j)",
    "sum(n_j/(n + 1))",
    "sum(n/((n_j + 1)^2 (k + 2)))",
    "sum(1/(n_j + n))",
    "sum(n_j^2) + 7 sum(n_j^3)",
    "prod(n_j + 1) + 7 prod(n_j + 2)",
    "prod(0*n_j)",
    "count(1) + 10 count(2)",
    "sum(n_j*sum(n_j^2))",
    # Each of these is defined at some child of a state at which its sum or product is not.
    "prod(n_j - 3)",
    "if(count(1) == 0, sum(1/(n_j - 1)), 7)",
    "if(k == 1 and n > 1, prod(1/(n_j - 1)), 7)",
    "if(k == 1 and n > 2, sum(log(n_j - 2)), 7)",
    "if(k == 1, sum(1/(n - n_j - 1)), 7)",
]


def formula(text):
    return Formula(read_formula(text))


def moves(sizes):
    """List each seat: the size of its block, 0 if new, its position, and the next state."""
    for j, size in enumerate((*sizes, 0)):
        yield size, j + 1, (*sizes[:j], size + 1, *sizes[j + 1 :])


def counts(sizes, size, j):
    return {"n": fmpq(sum(sizes)), "k": fmpq(len(sizes)), "n_j": fmpq(size), "j": fmpq(j)}


@pytest.mark.parametrize("text", [*OVER_BLOCKS, "sum(j)", "sum(j^2 + n_j)"])
def test_a_generic_child_has_the_value_of_each_real_child(text):
    f, state = formula(text), GenericState()
    old, new = (f.at(state.child(size))[0] for size in (N_J, ZERO))
    for sizes in STATES:
        blocks = [{"n_u": fmpq(size), "j": fmpq(j)} for j, size in enumerate(sizes, 1)]
        for size, j, child in moves(sizes):
            point = counts(sizes, size, j)
            for known, combine in ((state.symbols.sums, total), (state.symbols.products, product)):
                for term, name in known.items():
                    point[name.atoms[0].name] = combine(at(term, point | u) for u in blocks)
            assert at(old if size else new, point) == f.at(Blocks(child))[0]


@pytest.mark.parametrize(
    "text", ["sum(j*n_j)", "prod(n_j + j)", "sum(count(n_j))", "sum(sum(1/(n_j - 9)))"]
)
def test_a_formula_that_asks_more_of_the_blocks_has_no_generic_form(text):
    with pytest.raises(NoGenericForm):
        formula(text).at(GenericState().child(N_J))


@pytest.mark.parametrize("text", OVER_BLOCKS)
def test_a_hook_has_the_value_of_one_block_beside_singletons(text):
    f = formula(text)
    symbolic = f.at(Hook(N_J, K - 1))[0]
    for sizes in [(1,), (3,), (1, 1, 1), (2, 1), (2, 1, 1), (4, 1, 1, 1)]:
        expected = f.at(Blocks(sizes))[0]
        assert at(symbolic, counts(sizes, sizes[0], 1)) == expected
        assert f.at(Hook(fmpq(sizes[0]), len(sizes) - ONE))[0] == expected


@pytest.mark.parametrize(
    ("text", "symmetric"),
    [
        ("sum(j + n_j)", True),
        ("prod(j*n_j)", True),
        ("prod(n_j/j)", True),
        ("sum(j*n_j)", False),
        ("prod(j + n_j)", False),
        ("sum(1 + n_j^j)", False),
        ("j", False),
    ],
)
def test_a_formula_ignores_order_unless_it_ties_a_size_to_a_position(text, symmetric):
    assert ignores_order(read_formula(text)) == symmetric


def value_or_none(f, sizes):
    with suppress(Undefined):
        return f.at(Blocks(sizes))[0]


FACTORS = [
    *(
        pattern.replace("X", x)
        for pattern in ("Gamma(X)", "(X)!", "1/Gamma(X)", "1/(X)!", "(X)^-2", "(X)^3", "-2^(X)")
        for x in ("n - 2k + 2", "4 - n", "2n + k", "k - 3")
    ),
    *(
        f"{name}({arguments})"
        for name in ("rf", "ff", "binomial")
        for arguments in ("7/2, k", "2, k", "-2, n", "n, k", "3 - k, n - k", "2n, 3 - k")
    ),
    "1/rf(-2, n)",
    "rf(k - 3, 2)",
    "rf(1 + 0/(n - 3), k)",
    "1/(1 + 0/(n - 3))",
    "1/(3 - k)",
    "1/(1/(3 - k))",
    "exp(n - 2k)",
    "0^(n - k)",
    "Gamma(n + 0/(n - 3))",
    "prod((3 - n_j)!)",
    "prod(j*n_j)",
    "prod(1/(j - 3))",
    "1 + 0/(n - 3)",
]


@pytest.mark.parametrize("text", FACTORS)
def test_a_regular_ratio_carries_the_formula_from_a_state_to_its_children(text):
    form, f, compared = product_form(FormulaEppf(read_formula(text))), formula(text), 0
    for sizes in STATES:
        if (own := value_or_none(f, sizes)) is None:
            continue
        children = [(counts(sizes, size, j), value_or_none(f, c)) for size, j, c in moves(sizes)]
        for point, child in children[:-1]:
            if not condition_at(form.defined, point):
                assert None in (child, children[-1][1]), sizes
            elif condition_at(form.regular, point):
                old = form.rule.old_weight.at(Blocks(sizes), point["n_j"])[0]
                new = form.rule.new_weight.at(Blocks(sizes))[0]
                assert (own * old - child, own * new - children[-1][1]) == (0, 0), sizes
                compared += 1
    assert compared


@pytest.mark.parametrize(
    "text",
    [
        "sum(n_j^2)",
        "prod(n_j + n)",
        "prod(n_j + k)",
        "prod(n_j^j)",
        "prod(prod(n_j))",
        "2^sum(n_j^2)",
    ],
)
def test_a_formula_whose_factors_read_the_whole_state_is_not_in_product_form(text):
    assert product_form(FormulaEppf(read_formula(text))) is None


def test_a_hook_does_not_know_its_blocks_positions():
    with pytest.raises(NoGenericForm):
        formula("sum(j)").at(Hook(N_J, K - 1))


def poles(defined_if):
    return [a for a in range(6) if not condition_at(defined_if, {"a": fmpq(a)})]


@pytest.mark.parametrize("binder", ["sum", "prod"])
@pytest.mark.parametrize("state", [Blocks((3, 1, 1)), Hook(fmpq(3), fmpq(2))], ids=type)
def test_a_sum_or_product_is_defined_only_where_every_term_is(binder, state):
    assert poles(formula(f"{binder}(1/(n_j - a))").at(state)[1]) == [1, 3]


@pytest.mark.parametrize("old", ["1/(n_j - a)", "j/(n_j - a)"])
def test_a_states_weights_are_defined_only_where_each_of_them_is(old):
    rule = FormulaRule(read_formula(old), read_formula("1/(n - a)"))
    assert poles(rule.weights((3, 1)).defined_if) == [1, 3, 4]


def test_a_rule_depends_on_order_if_its_new_block_does():
    assert not FormulaRule(read_formula("n_j"), read_formula("sum(j*n_j)")).symmetric
