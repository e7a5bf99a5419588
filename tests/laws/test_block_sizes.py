"""The laws of block sizes and the closed forms, against a sum over every set partition."""

import json
import shlex
from collections import defaultdict
from fractions import Fraction
from math import factorial

import pytest
import sympy
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands

WITH_FORMULAS = [
    "crp(7/5)",
    "crp(1)",
    "pitman_yor(sigma=1/3, theta=2)",
    "pitman_yor(sigma=1/2, theta=0)",
    "pitman_yor(sigma=2/3, theta=-1/3)",
    "pitman_yor(sigma=-3/2, theta=9/2)",
    "weights(3 n_j - 1, k + 6)",
    "ppf(n_j/(n + 2), 2/(n + 2))",
    "eppf(ff(3, k)/3^n)",
    "dirichlet_multinomial(m=2, gamma=1)",
    "coupon(1)",
    "coupon(2)",
    "coupon(4)",
    "gnedin(gamma=1/3)",
    "gnedin(gamma=1)",
    "weights(n_j, 0)",
    "weights(0, 1)",
    "weights(n_j - 1, k + 1)",
    "size_biased_sticks(a=2/3, b=2 + j/3)",
    "mixture([(1/3, crp(1)), (2/3, coupon(3))])",
]
PAINTBOXES = [
    "paintbox([1/2, 1/4])",
    "paintbox([1/5, 1/5, 3/5])",
    "paintbox([1])",
    "paintbox([1/2, 1/2])",
]
OTHERS = [
    "gnedin(gamma=2, zeta=3)",
    "product_partition(n_j^2)",
    "product_partition(if(n_j == 2 or n_j == 5, 0, n_j))",
    "product_partition(if(n_j == 1 or n_j == 3, 1, 0))",
    "gibbs(v=(k - 1)! (1/2)^(k - 1)/(n - 1)!, sigma=1/2)",
    "from_compositions({(2, 1, 4): 1/2, (7): 1/2})",
    "size_biased_sticks(a=2, b=2)",
    "weights(n_j^2, 1)",
    "weights(1, 2)",
    "weights(n_j/j, k)",
    "mixture([(1/2, paintbox([1/2])), (1/2, crp(2))])",
]


def law_of(f, model, n, start=()):
    """Seat the items in every way, with no shapes and no series."""
    law, model = defaultdict(Fraction), ep.parse(model)
    for partition in ep.set_partitions(n):
        if partition.labels[: len(start)] == start and (p := model.probability(partition)):
            law[f(partition.sizes)] += p
    return {x: law[x] / sum(law.values()) for x in sorted(law)}


@pytest.mark.parametrize("model", WITH_FORMULAS + PAINTBOXES + OTHERS)
@pytest.mark.parametrize("n", [1, 2, 7])
def test_the_laws_of_block_sizes_are_sums_over_the_set_partitions(model, n):
    laws = {(ep.largest_block_law, ()): max, (ep.first_block_law, ()): lambda sizes: sizes[0]}
    laws |= {(ep.multiplicity_law, (r,)): lambda c, r=r: c.count(r) for r in (1, 2, 3, 7, 8)}
    by_sizes = law_of(tuple, model, n)
    for (law, arguments), f in laws.items():
        expected = defaultdict(Fraction)
        for sizes, p in by_sizes.items():
            expected[f(sizes)] += p
        exact, rounded = law(model, n, *arguments), law(model, n, *arguments, digits=12)
        assert list(exact.items()) == sorted(expected.items())
        assert dict(rounded) == pytest.approx({x: float(p) for x, p in expected.items()}, rel=1e-11)
        mean = sum(x * p for x, p in expected.items())
        assert exact.mean() == mean
        assert exact.variance() == sum(x * x * p for x, p in expected.items()) - mean**2


@pytest.mark.parametrize(
    "model", ["crp(2)", "weights(n_j^2, 1)", "weights(n_j/j, k)", PAINTBOXES[0]]
)
def test_they_can_start_from_a_sample(model):
    start, given = (0, 1, 1), {"given": (1, 2)}
    assert dict(ep.first_block_law(model, 6, **given)) == law_of(lambda c: c[0], model, 6, start)
    assert dict(ep.largest_block_law(model, 6, **given)) == law_of(max, model, 6, start)
    pairs = law_of(lambda c: c.count(2), model, 6, start)
    assert dict(ep.multiplicity_law(model, 6, 2, **given)) == pairs


def test_symbols_and_numerical_families():
    values = {"sigma": Fraction(1, 3), "theta": 2}
    for law in ep.largest_block_law, ep.first_block_law, lambda m, n: ep.multiplicity_law(m, n, 2):
        found = {x: p.subs(values) for x, p in law("pitman_yor()", 6).items()}
        assert found == dict(law(ep.pitman_yor(**values), 6))
    model = "generalized_gamma(sigma=1/2, beta=2)"
    expected = ep.shape_law(model, 12, digits=14).map(max)
    assert dict(ep.largest_block_law(model, 12, digits=14)) == dict(expected)


@pytest.mark.parametrize(
    "model", ["crp(7/5)", "pitman_yor(sigma=0.613, theta=3)", "coupon(9)", "gnedin(gamma=1/3)"]
)
def test_many_items_agree_with_their_shapes(model):
    shapes = ep.shape_law(model, 28)
    assert dict(ep.largest_block_law(model, 28)) == dict(shapes.map(max))
    assert dict(ep.multiplicity_law(model, 28, 1)) == dict(shapes.map(lambda c: c.count(1)))


def test_the_hundred_prisoners():
    escape = ep.largest_block_law("crp(1)", 100).cdf(50)
    assert escape == 1 - sum(Fraction(1, r) for r in range(51, 101))
    assert str(ep.largest_block_law("crp(1)", 100, digits=10).cdf(50)) == "0.3118278207"


def test_the_mean_number_of_singletons_needs_no_row():
    assert str(ep.multiplicity_law("crp(41.99451)", 12_548, 1, digits=7).mean()) == "41.85776"
    huge = ep.multiplicity_law("pitman_yor(sigma=1/2, theta=1)", 100_000, 1, digits=5)
    assert huge.mean() > 300
    with pytest.raises(ep.LimitError, match="only for its mean"):
        huge[0]


def test_fixed_points_of_a_large_permutation():
    law, n = ep.multiplicity_law("crp(1)", 400, 1, digits=12), 400
    for j in 0, 3, 200, 398:
        deranged = sum(Fraction((-1) ** i, factorial(i)) for i in range(n - j + 1))
        assert float(law[j] * factorial(j)) == pytest.approx(float(deranged), rel=1e-11)
    assert 399 not in law


def at(formula, **values):
    return sympy.sympify(formula).subs(values).doit()


@pytest.mark.parametrize("model", WITH_FORMULAS + PAINTBOXES)
def test_the_closed_moments_are_sums_over_the_set_partitions(model):
    mean, variance, multiplicity = ep.moments_of(model)
    for n in 1, 2, 6:
        law = law_of(tuple, model, n)
        blocks = sum(len(c) * p for c, p in law.items())
        assert at(mean, n=n) == blocks
        assert at(variance, n=n) == sum(len(c) ** 2 * p for c, p in law.items()) - blocks**2
        for r in range(1, n + 1):
            assert at(multiplicity, n=n, r=r) == sum(c.count(r) * p for c, p in law.items())


@pytest.mark.parametrize("model", [*WITH_FORMULAS, "gnedin(gamma=2, zeta=3)"])
def test_the_closed_eppf_is_the_product_of_the_seating_probabilities(model):
    eppf, model = ep.eppf_of(model), ep.parse(model)
    assert repr(eppf).startswith("eppf(") and ep.parse(repr(eppf)).eppf((2, 1)) == eppf.eppf((2, 1))
    for partition in (x for n in (1, 2, 5) for x in ep.set_partitions(n)):
        assert eppf.eppf(partition.sizes) == model.probability(partition)


@pytest.mark.parametrize(
    ("model", "values"),
    [
        ("crp()", {"alpha": 2}),
        ("pitman_yor()", {"sigma": 0, "theta": 2}),
        ("pitman_yor()", {"sigma": Fraction(1, 2), "theta": 0}),
        ("pitman_yor()", {"sigma": -1, "theta": 3}),
        ("coupon()", {"m": 1}),
        ("dirichlet_multinomial()", {"m": 3, "gamma": Fraction(1, 2)}),
        ("gnedin()", {"gamma": Fraction(1, 2)}),
    ],
)
def test_formulas_with_symbols_hold_throughout_the_range(model, values):
    member = ep.parse(model).subs(values)
    for general, special in zip(ep.moments_of(model), ep.moments_of(member)):
        assert at(general.subs(values), n=5, r=2) == at(special, n=5, r=2)
    assert ep.check(ep.eppf_of(model)).status == "proved"
    assert ep.eppf_of(model).subs(values).eppf((3, 1)) == member.eppf((3, 1))


def test_no_formula_is_made_up():
    for model in "gnedin(gamma=2, zeta=3)", "generalized_gamma(sigma=1/2, beta=1)":
        with pytest.raises(ep.UndecidedError, match="No closed form is known"):
            ep.moments_of(model)
    for function in ep.moments_of, ep.eppf_of:
        with pytest.raises(ep.RefutedError):
            function("weights(n_j, 5/2 - k)")
    with pytest.raises(ep.InputError, match="another name"):
        ep.moments_of("crp(r)")


def run(line):
    return CliRunner().invoke(commands, shlex.split(line))


def rows(line):
    return json.loads(run(line + " --format json").output)["rows"]


def test_the_command_line_has_each_law():
    for option, f in (
        ("--of largest", max),
        ("--of first", lambda c: c[0]),
        ("-r 2", lambda c: c.count(2)),
    ):
        found = {
            x["outcome"]: Fraction(x["probability"]) for x in rows(f"table crp(2) -n 5 {option}")
        }
        assert found == law_of(f, "crp(2)", 5)
    for slip in (
        "--of multiplicity",
        "-r 0",
        "--of first -r 1",
        "--vary alpha=1",
        "--of moments --vary x=1",
    ):
        assert run(f"table crp(2) -n 5 {slip}").exit_code == 2


def test_a_grid_of_moments():
    found = rows("table pitman_yor() --of moments -n 3,5 --vary sigma=0,1/2 --vary theta=1,2.5")
    assert len(found) == 8
    for row in found:
        law = law_of(len, f"pitman_yor(sigma={row['sigma']}, theta={row['theta']})", row["n"])
        mean = sum(k * p for k, p in law.items())
        assert Fraction(row["mean"]) == mean
        assert Fraction(row["variance"]) == sum((k - mean) ** 2 * p for k, p in law.items())
    for typed, ns in ("10,100", [10, 100]), ("10,000", [10_000]), ("2..3", [2, 3]):
        assert [x["n"] for x in rows(f"table crp(1) --of moments --digits 3 -n {typed}")] == ns


def test_the_triangle_counts_the_set_partitions():
    for n, *counts, whole in ep.stirling_table(range(1, 8)).rows:
        blocks = [len(x.sizes) for x in ep.set_partitions(n)]
        assert (counts[:n], whole) == ([blocks.count(k) for k in range(1, n + 1)], len(blocks))
    assert run("counts -n 1..100000").exit_code == run("counts crp(1) -n 1..3").exit_code == 2


@pytest.mark.parametrize(
    ("model", "points"),
    [
        ("weights(a*n_j, 1)", [{"a": 0}, {"a": 2}]),
        ("weights(a*n_j + 1, 3 - k)", [{"a": 0}, {"a": 2}]),
        ("weights(a*n_j + b, 2 - b*k)", [{"a": a, "b": b} for a in (0, 1) for b in (0, 1)]),
        ("weights(a, 1 - a*k)", [{"a": 0}, {"a": Fraction(1, 2)}]),
        ("weights(n_j + 1, max(3 - k, 0))", [{}]),
        ("weights(1, 0)", [{}]),
    ],
)
def test_the_moments_hold_where_weights_degenerate(model, points):
    mean, variance, pairs = ep.moments_of(model)
    for point in points:
        law = ep.shape_law(ep.parse(model).subs(point), 5)
        assert at(mean, n=5, **point) == law.expect(len)
        assert at(variance, n=5, **point) == law.map(len).variance()
        assert at(pairs, n=5, r=2, **point) == law.expect(lambda x: x.count(2))


def test_a_long_law_is_refused_only_if_it_is_needed():
    n, mixture = 100_000, "mixture([(1/4, crp(1)), (3/4, coupon(1))])"
    law = ep.multiplicity_law(mixture, n, 2, digits=9)  # M_2 has mean and variance 1/2, or is 0
    assert (law.mean(), law.variance()) == (1 / 8, 3 / 16 - 1 / 64)
    assert list(ep.multiplicity_law("dirichlet_multinomial(m=2, gamma=1)", n, 1, digits=9)) == [
        0,
        1,
    ]


def test_a_parameter_may_have_the_name_of_a_moment():
    table = ep.moment_table("weights(n_j, mean)", [2], mean=[7])
    assert json.loads(table.to_json())["rows"] == [
        {"parameter_mean": "7", "n": 2, "mean": "15/8", "variance": "7/64"}
    ]


def test_no_index_is_left_loose_in_a_closed_eppf():
    one = "(stirling2(n, 2) + 1)/2^(n - 1)"
    rule = ep.parse(f"ppf((n_j + 2)/(n + 2)*min(k, 1), (1 - k)*2/(n + 2)*{one})")
    closed = ep.eppf_of(rule)
    assert not closed.parameters and (closed.eppf((4,)), closed.eppf((3, 1))) == (1, 0)
