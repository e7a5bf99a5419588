"""The notes' constructions, each against a brute force of its definition."""

from collections import Counter
from fractions import Fraction as F
from itertools import permutations, product
from math import factorial, prod

import pytest
import sympy

import exactpart as ep
from exactpart.models.model import candidate_of

FIFTY = [F(1, 60 + i) for i in range(50)]


def test_product_partition_is_normalised_for_each_n():
    def cohesion(size):
        return size * size if size != 2 else 0

    for model in map(ep.product_partition, [cohesion, "if(n_j == 2, 0, n_j^2)"]):
        for n in range(1, 7):
            weights = {x: prod(map(cohesion, x.sizes)) for x in ep.set_partitions(n)}
            total = sum(weights.values())
            assert all(model.probability(x) == F(w, total) for x, w in weights.items())


def test_normalised_product_partition_fails_only_consistency():
    verdict = ep.check(ep.product_partition("n_j"))
    assert (verdict.status, verdict.n, verdict.condition) == ("refuted", 3, "consistency")
    assert "has an exchangeable law" in " ".join(verdict.to_text().split())
    assert dict(ep.block_count_law("product_partition(n_j)", 3)) == {
        1: F(3, 10),
        2: F(6, 10),
        3: F(1, 10),
    }


def test_cohesion_of_pairs_gives_a_law_at_even_n_alone():
    model = ep.product_partition("if(n_j == 2, 1, 0)")
    assert dict(ep.shape_law(model, 6)) == {(2, 2, 2): 1}
    assert dict(ep.block_count_law(model, 6)) == {3: 1}
    assert model.eppf((2, 2)) == F(1, 3)
    with pytest.raises(ep.InputError, match="sum to 0"):
        model.eppf((2, 1))


def test_cohesion_may_be_a_function_in_floats_or_symbols():
    verdict = ep.check(ep.product_partition(lambda size: 0.1 * factorial(size - 1)), 7)
    assert (verdict.status, verdict.tolerance) == ("verified", 1e-9)
    a = sympy.Symbol("a", positive=True)
    model = ep.product_partition(lambda size: a * factorial(size - 1), v="1/rf(a, n)")
    assert ep.check(model, 5).status == "verified"
    assert model.subs(a=2).eppf((3, 1)) == ep.crp(2).eppf((3, 1))


def test_partition_of_a_sequence_groups_equal_terms():
    assert ep.partition_of([3.5, "x", 3.5, None]).blocks == ((1, 3), (2,), (4,))


def test_exchangeable_sequence_has_an_exchangeable_partition():
    colours = {"r": F(1, 2), "g": F(1, 3), "b": F(1, 6)}
    sequences = {x: prod(map(colours.get, x)) for x in product(colours, repeat=4)}
    law = ep.sequence_partition_law(sequences)
    assert dict(law) == dict(ep.partition_law(ep.paintbox(*colours.values()), 4))


def test_sequence_law_need_not_be_exchangeable():
    p = sympy.Symbol("p")
    law = ep.sequence_partition_law({"aab": p, "bba": "1/2 - p", "abc": 0.5, "aaa": 0})
    assert {x.labels: q for x, q in law.items()} == {(0, 0, 1): F(1, 2), (0, 1, 2): F(1, 2)}
    with pytest.raises(ep.InputError, match="one length"):
        ep.sequence_partition_law({"a": 0.5, "ab": 0.5})
    with pytest.raises(ep.InputError, match="sum to 1/2"):
        ep.sequence_partition_law({"a": 0.5})


def test_from_compositions_is_a_uniform_shuffle_and_has_its_margins():
    law = {(1, 3, 1): F(1, 2), (3, 1, 1): F(1, 6), (2, 3): F(1, 4), (5,): F(1, 12)}
    model = ep.from_compositions(law)
    for n in range(1, 6):
        shuffled = Counter()
        for sizes, p in law.items():
            for labels in permutations(j for j, size in enumerate(sizes) for _ in range(size)):
                shuffled[ep.partition_of(labels[:n])] += p / 120
        assert all(model.probability(x) == shuffled[x] for x in ep.set_partitions(n))


def test_every_exchangeable_law_comes_from_its_shapes():
    model = ep.from_compositions(ep.shape_law(ep.crp(2), 6))
    assert all(model.eppf(shape) == ep.crp(2).eppf(shape) for shape in ep.shapes(4))


@pytest.mark.parametrize(
    "question",
    [
        lambda model: model.eppf((2, 2)),
        lambda model: model.predictive((2, 1)),
        lambda model: ep.check(model, 4),
        lambda model: ep.block_count_law(model, 4),
        lambda model: ep.sample(model, 4),
        lambda model: ep.shape_law(ep.mixture([(0.5, model), (0.5, ep.crp(1))]), 4),
    ],
)
def test_from_compositions_refuses_more_items(question):
    with pytest.raises(ep.InputError, match="more than this model's 3 items"):
        question(ep.from_compositions({(2, 1): 1}))


def test_paintbox_is_the_partition_of_independent_colours():
    atoms, n = [F(1, 2), F(1, 5), F(1, 7)], 5
    chances, law = [*atoms, 1 - sum(atoms)], Counter()
    for colours in product(range(4), repeat=n):
        labels = [-item if c == 3 else c for item, c in enumerate(colours, 1)]
        law[ep.partition_of(labels)] += prod(chances[c] for c in colours)
    model = ep.paintbox(atoms)
    assert all(model.probability(x) == law[x] for x in ep.set_partitions(n))


@pytest.mark.parametrize("atoms", [FIFTY, [F(1, 2), F(1, 4)], ["x", "1/4"]])
def test_dealing_the_atoms_agrees_with_the_power_sums(atoms):
    paintbox = candidate_of(ep.paintbox(atoms))
    assert all(paintbox._by_dealing(x) == paintbox.value(x)[0] for x in ep.shapes(8))


def test_fifty_equal_atoms_are_fifty_coupons():
    paintbox, coupon = ep.paintbox([F(1, 50)] * 50), ep.coupon(50)
    for sizes in [(5, 3, 3, 2, 2, 2, *[1] * 25), (1,) * 50, (1,) * 51, (300, 200)]:
        assert paintbox.eppf(sizes) == coupon.eppf(sizes)
    assert dict(ep.block_count_law(paintbox, 100)) == dict(ep.block_count_law(coupon, 100))


def test_fifty_unequal_atoms_pass_the_enumeration():
    assert ep.check(ep.paintbox(FIFTY), 15, method="enumerate").status == "verified"


def test_sticks_have_the_moments_of_beta_integrals():
    x = sympy.Symbol("x")

    def moment(a, b, r, s):
        def integral(p, q):
            return sympy.Poly(x ** (p - 1) * (1 - x) ** (q - 1)).integrate().eval(1)

        return integral(a + r, b + s) / integral(a, b)

    model = ep.size_biased_sticks(a="j + 1", b="j^2")
    for sizes in ep.compositions(5):
        factors = (moment(j + 1, j * j, m - 1, sum(sizes[j:])) for j, m in enumerate(sizes, 1))
        assert model.eppf(sizes) == prod(factors)


def test_sticks_of_one_and_alpha_are_the_restaurant():
    model = ep.size_biased_sticks(a=1, b="alpha")
    assert all(model.eppf(sizes) == ep.crp().eppf(sizes) for sizes in ep.compositions(5))


def test_sticks_of_two_and_two_cannot_be_in_order_of_appearance():
    verdict = ep.check(ep.size_biased_sticks(a=2, b=2))
    assert (verdict.status, verdict.n, verdict.condition) == ("refuted", 3, "symmetry")
    assert "cannot be the frequencies in order of appearance" in " ".join(verdict.to_text().split())


def test_a_later_stick_that_does_not_exist_is_named():
    with pytest.raises(ep.InputError, match=r"Beta\(1, -1\) as stick 2"):
        ep.size_biased_sticks(a=1, b="3 - j^2").eppf((1, 2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("paintbox(1/2, 2/3)", "sum to 7/6, but their sum must be at most 1"),
        ("paintbox(-1/4, 1/2)", "atom=-1/4 is outside its range"),
        ("paintbox(x^2, 3/2)", "at most 1"),
        ("from_compositions({(2, 1): 1/2})", "sum to 1/2"),
        ("from_compositions({(2, 1): 1/2, (2,): 1/2})", "of one n"),
        ("from_compositions({(2, 1): 1/2, (2, 1): 1/2})", "twice"),
        ("from_compositions({(2, 0): 1})", "size=0"),
        ("from_compositions(1/2)", "must be a mapping"),
        ("product_partition(k)", "formula in n_j"),
        ("size_biased_sticks(a=0, b=1)", "a=0, b=1 is outside .*a > 0"),
        ("size_biased_sticks(a=2, b=5/2 - j)", "outside"),
        ("size_biased_sticks(a=1, b=n)", "formula in j"),
    ],
)
def test_bad_arguments_are_refused_with_the_value_and_the_range(text, message):
    with pytest.raises(ep.InputError, match=message):
        ep.parse(text)


@pytest.mark.parametrize(
    ("spelling", "values", "family"),
    [
        ("size_biased_sticks()", {"a": 1}, "crp(b)"),
        ("size_biased_sticks(a=1/2, b=1 + c*j)", {"c": F(1, 2)}, "pitman_yor(sigma=1/2, theta=1)"),
        ("product_partition((n_j - 1)!^r)", {"r": 1}, "crp(1)"),
        ("mixture([(w, crp(2)), (1 - w, product_partition(n_j))])", {"w": 1}, "crp(2)"),
    ],
)
def test_solve_finds_the_one_exchangeable_member_of_a_construction(spelling, values, family):
    found = ep.solve(spelling)
    (only,) = (x for x in found.solutions if not x.degenerate)
    assert found.complete and (only.values, only.family, only.status) == (values, family, "proved")
    assert only.model.eppf((2, 1)) == ep.parse(family).eppf((2, 1))


def test_normalised_factorial_cohesions_are_the_restaurant():
    model = ep.product_partition("2 * 3^n_j * (n_j - 1)!")
    assert ep.check(model).status == "proved"
    assert all(model.eppf(x) == ep.crp(2).eppf(x) for x in ep.shapes(6))
    assert (ep.sample(model, 20_000, rng=1) == ep.sample("crp(2)", 20_000, rng=1)).all()
    assert ep.check(ep.product_partition("(n_j - 1)! (n_j - 30)/(n_j - 30)")).status != "proved"


@pytest.mark.parametrize(
    ("spelling", "repair"),
    [
        ("product_partition((m - 1)!)", "write n_j for m"),
        ("size_biased_sticks(a=1 - sigma, b=theta + i*sigma)", "write j for"),
    ],
)
def test_a_books_letter_for_the_variable_is_not_taken_for_a_parameter(spelling, repair):
    with pytest.raises(ep.InputError, match=repair):
        ep.parse(spelling)


def test_a_large_shape_of_unequal_atoms_obeys_the_addition_rule():
    model, sizes = ep.paintbox([F(i, 1400) for i in range(1, 51)]), (4, 3, 2, 1) * 4
    children = [4 * model.eppf((*sizes[:j], sizes[j] + 1, *sizes[j + 1 :])) for j in range(4)]
    assert model.eppf(sizes) == sum(children) + model.eppf((*sizes, 1)) > 0


def test_a_few_compositions_of_many_items_need_no_list_of_all_shapes():
    model = ep.from_compositions(
        {(300, 700): "1/4", (999, 1): "1/4", (1000,): "1/2", (500, 500): 0}
    )
    assert (ep.check(model).status, ep.check(model).n) == ("verified", 1000)
    assert dict(ep.block_count_law(model, 999)) == {1: F(2001, 4000), 2: F(1999, 4000)}
    assert dict(ep.shape_law(model, 1000, k=2)) == {(999, 1): F(1, 2), (700, 300): F(1, 2)}
    assert ep.check(ep.mixture([("1/2", model), ("1/2", "crp(1)")]), 6).proof is None
