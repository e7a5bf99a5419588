"""Laws given a sample, against a list of all set partitions that is filtered and added up."""

import json
import random
from collections import Counter
from fractions import Fraction
from functools import cache

import pytest
import sympy
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands
from exactpart.errors import InputError

from .by_listing import image, partition_law, shape_of, sizes_of

N = 6
CONSISTENT = [
    "crp(7/5)",
    "coupon(1)",
    "pitman_yor(sigma=1/2, theta=1)",
    "pitman_yor(sigma=2/3, theta=-1/3)",
    "pitman_yor(sigma=-1/2, theta=2)",
    "dirichlet_multinomial(m=3, gamma=2)",
    "coupon(4)",
    "gnedin(gamma=1/2)",
    "gnedin(gamma=0, zeta=1)",
    "gnedin(gamma=7, zeta=12)",
    "generalized_gamma(sigma=1/2, beta=0)",
    "paintbox(1/2, 1/4)",
    "paintbox(1/2, 1/3, 1/6)",
    "mixture([(1/3, crp(1)), (1/2, pitman_yor(sigma=1/4, theta=3)), (1/6, coupon(2))])",
    "mixture([(1/2, paintbox(1/2)), (1/2, gnedin(gamma=1/3))])",
    "eppf(2^k prod((n_j - 1)!)/rf(2, n))",
    "from_compositions({(3, 2, 1, 1): 1/2, (4, 3): 1/4, (2, 2, 1, 1, 1): 1/4})",
    "coagulate(crp(2), pitman_yor(sigma=1/3, theta=1))",
    "fragment(coupon(2), crp(1/2))",
    "with_dust(crp(3), 1/4)",
    "iid_sticks(1/3)",
]
NUMERICAL = [
    "generalized_gamma(sigma=1/3, beta=2)",
    "with_prior(crp(), alpha=Gamma(shape=2, rate=1))",
    "with_prior(dirichlet_multinomial(gamma=1), m=1 + Poisson(1))",
    "mixture([(1/2, generalized_gamma(sigma=1/3, beta=2)), (1/2, paintbox(1/2))])",
]
WRITTEN = [  # these are listed with no help from the package
    "weights(1, 2)",
    "weights(n_j^2, 1)",
    "weights(n_j*j, k)",
    "weights(n_j/n, 1)",
    "weights(if(n_j < 3, 1, 0), 1)",
]
AT_ONE_N = [
    "product_partition(n_j)",
    "product_partition(1)",
    "product_partition(n_j, v=2^k, normalise=true)",
]


def all_labels(n):
    rows = [(0,)]
    for _ in range(1, n):
        rows = [(*row, j) for row in rows for j in range(max(row) + 2)]
    return rows


def in_order(sizes):
    return tuple(j for j, size in enumerate(sizes) for _ in range(size))


@cache
def listed(model, n):
    if model in WRITTEN:
        return partition_law(model, n, {})
    eppf = ep.parse(model).eppf
    p = cache(lambda sizes: float(eppf(sizes)) if model in NUMERICAL else eppf(sizes))
    return {labels: p(sizes_of(labels)) for labels in all_labels(n) if p(sizes_of(labels))}


def after(model, n, first):
    kept = {x: p for x, p in listed(model, n).items() if x[: len(first)] == first}
    return {x: p / sum(kept.values()) for x, p in kept.items()}


def samples(model):
    """The edges, and a few more that depend on nothing but the model's name."""
    rng = random.Random(model)
    drawn = (sizes_of(rng.choice(all_labels(n))) for n in (3, 4, 5, N))
    return [(1,), (2,), (1, 1), (1, 2), *drawn]


@pytest.mark.parametrize("model", CONSISTENT + WRITTEN + AT_ONE_N)
def test_each_law_is_that_of_the_set_partitions_that_start_with_the_sample(model):
    for given in samples(model):
        expected = after(model, N, in_order(given))
        if not expected:
            for law in (ep.partition_law, ep.shape_law, ep.block_count_law, ep.sample):
                with pytest.raises(InputError, match="probability 0"):
                    law(model, N, given=given)
            continue
        assert {x.labels: p for x, p in ep.partition_law(model, N, given=given).items()} == expected
        shapes = image(expected, shape_of)
        assert dict(ep.shape_law(model, N, given=given)) == shapes
        counts = image(shapes, len)
        assert dict(ep.block_count_law(model, N, given=given)) == counts
        for law, f in [(ep.largest_block_law, max), (ep.first_block_law, lambda sizes: sizes[0])]:
            assert dict(law(model, N, given=given)) == image(image(expected, sizes_of), f)
        singletons = image(shapes, lambda shape: shape.count(1))
        assert dict(ep.multiplicity_law(model, N, 1, given=given)) == singletons
        if model not in AT_ONE_N:
            m, new = N - sum(given), {k - len(given): p for k, p in counts.items()}
            assert dict(ep.new_blocks_law(model, m, given=given)) == new
            opens = sum(p for x, p in expected.items() if x[-1] not in x[:-1])
            assert not m or ep.discovery_probability(model, m - 1, given=given) == opens
        for k, whole in counts.items():
            with_k = {x: p / whole for x, p in shapes.items() if len(x) == k}
            assert dict(ep.shape_law(model, N, k, given=given)) == with_k


@pytest.mark.parametrize("model", NUMERICAL)
def test_so_is_a_law_that_is_known_only_in_digits(model):
    expected = after(model, N, (0, 0, 1))
    shapes = image(expected, shape_of)
    assert dict(ep.shape_law(model, N, given=(2, 1))) == pytest.approx(shapes, rel=1e-12)
    new = image(shapes, lambda shape: len(shape) - 2)
    assert dict(ep.new_blocks_law(model, N - 3, given=(2, 1))) == pytest.approx(new, rel=1e-12)
    opens = sum(p for x, p in expected.items() if x[-1] not in x[:-1])
    assert ep.discovery_probability(model, N - 4, given=(2, 1)) == pytest.approx(opens, rel=1e-12)


def test_a_set_partition_is_continued_as_it_stands():
    first = ep.SetPartition([[1, 3], [2]])
    law = ep.partition_law("weights(n_j*j, k)", 5, given=first)
    assert {x.labels: p for x, p in law.items()} == after("weights(n_j*j, k)", 5, (0, 1, 0))
    assert ep.sample("crp(1)", 5, given=first, rng=1)[:3].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "model",
    ["pitman_yor()", "gnedin()", "paintbox(a, b)", "mixture([(w, crp(1)), (1 - w, crp(a))])"],
)
def test_a_symbolic_law_has_the_value_of_the_law_at_a_point(model):
    point = {"sigma": "1/3", "theta": 2, "gamma": "1/4", "a": "1/2", "b": "1/5", "w": "1/3"}
    point = {name: sympy.Rational(point[name]) for name in ep.parse(model).parameters}
    law = ep.block_count_law(model, 5, given=(2, 1))
    values = {k: p.subs({x: point[x.name] for x in p.free_symbols}) for k, p in law.items()}
    assert values == dict(ep.block_count_law(ep.parse(model).subs(point), 5, given=(2, 1)))


@pytest.mark.parametrize(
    ("model", "given", "reason"),
    [
        ("coupon(2)", (1, 1, 1), "its blocks is 3, and the model allows 2"),
        ("dirichlet_multinomial(m=9, gamma=1)", (40_000,) * 12, "is 12, and the model allows 9"),
        ("paintbox(1/2)", (2, 1, 2), "two items or more is 2, and the model allows 1"),
        ("paintbox()", (3,), "the model allows"),
        ("weights(if(n_j < 3, 1, 0), 1)", (1, 4), "item 5 cannot join block 2"),
        ("weights(n_j, if(n == 1, 0, 1))", (1, 2), "item 2 cannot open block 2"),
        ("product_partition(if(n_j > 2, 0, 1))", (3,), "no set partition"),
    ],
)
def test_an_impossible_sample_is_refused_with_the_reason(model, given, reason):
    with pytest.raises(InputError, match=reason):
        ep.block_count_law(model, sum(given) + 1, given=given)


def test_n_counts_the_sample():
    with pytest.raises(InputError, match="for 2 more, take n=8"):
        ep.block_count_law("crp(1)", 2, given=(3, 3))


@pytest.mark.parametrize(
    ("model", "given"),
    [
        *(
            (x, (2, 1))
            for x in [*CONSISTENT[2:], *NUMERICAL, *WRITTEN, *AT_ONE_N]
            if "gamma=0" not in x
        ),
        *(
            (x, (7, 1, 3))
            for x in ["weights(n_j^2, 9)", "weights(n_j*j, k)", "weights(n_j^2/n, 1)"]
        ),
    ],
)
def test_draws_start_with_the_sample_and_go_on_with_its_law(model, given):
    n, size = sum(given) + 2, 2000
    law = {x.labels: p for x, p in ep.partition_law(model, n, given=given).items()}
    seen = Counter(map(tuple, ep.sample(model, n, given=given, size=size, rng=15).tolist()))
    assert set(seen) <= set(law)
    assert all(abs(seen[x] - size * p) <= 4.5 * (size * p) ** 0.5 + 1 for x, p in law.items())


def test_predictions_are_listed_for_the_states_after_the_sample():
    for model in ("crp(1)", "paintbox(1/2, 1/4)"):
        rows = ep.predictive_table(model, 5, given=(2, 2)).rows
        assert {row[0] for row in rows} == {(3, 2), (2, 2, 1)}
        assert set(rows) < set(ep.predictive_table(model, 5).rows)


def test_the_commands_take_a_sample():
    def run(*words):
        return json.loads(CliRunner().invoke(commands, [*words, "--format", "json"]).stdout)

    table = run("table", "crp(2)", "-n", "4", "--given", "2, 1")
    assert [Fraction(row["probability"]) for row in table["rows"]] == [
        Fraction(3, 5),
        Fraction(2, 5),
    ]
    assert table["given"] == {"n": 3, "k": 2}
    words = ["table", "crp(1)", "-n", "600000..600001", "--given", "200000^3", "--format", "csv"]
    assert CliRunner().invoke(commands, words).stdout.startswith("n,k=3,k=4")
    assert run("sample", "crp(2)", "-n", "6", "--given", "2^2")["labels"][:4] == [0, 0, 1, 1]


@pytest.mark.parametrize(
    "model", ["coagulate(crp(2), crp(1))", "generalized_gamma(sigma=1/2, beta=1)"]
)
def test_a_long_draw_after_a_sample_is_refused_beforehand_if_each_item_is_dear(model):
    with pytest.raises(ep.LimitError, match="take fewer further items"):
        ep.sample(model, 1000, given=(5, 2, 1))
