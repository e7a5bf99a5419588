"""Each sampler has its model's law: by following every integer draw, or by a seeded chi-square."""

from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import product
from math import sqrt

import mpmath
import numpy
import pytest
from flint import arb, fmpq

import exactpart as ep
from exactpart.arithmetic.enclosures import enclose
from exactpart.candidates.structure import structure_of
from exactpart.laws.block_counts import gibbs_counts
from exactpart.laws.gibbs.form import GibbsFromEppf
from exactpart.laws.request import Request
from exactpart.laws.sampling import draws, linear, restaurant, sequential
from exactpart.laws.sampling import labels as labels_module
from exactpart.laws.sampling.block_sizes import Cohesions
from exactpart.laws.sampling.draws import Choice, Source
from exactpart.models.model import candidate_of

HUGE = "(10^30 + 1)/(3*10^30)"


class Scripted(numpy.random.Generator):
    """Answers each integer draw from a script, then with 0, and notes the bounds."""

    def __init__(self, script):
        super().__init__(numpy.random.PCG64(0))
        self.script, self.bounds = script, []

    def one(self, bound):
        self.bounds.append(int(bound))
        return self.script[len(self.bounds) - 1] if len(self.bounds) <= len(self.script) else 0

    def integers(self, high, size=None, dtype=numpy.int64):
        highs = numpy.asarray(high) if size is None else numpy.broadcast_to(high, size)
        return numpy.array([self.one(h) for h in highs.flat], dtype=dtype).reshape(highs.shape)

    def permutation(self, n):
        left = list(range(n))
        return numpy.array([left.pop(self.one(len(left))) for _ in range(n)])

    def permuted(self, rows, axis):
        return numpy.array([row[self.permutation(len(row))] for row in rows])


def law_of_every_draw(draw):
    law, script = Counter(), []
    while True:
        rng = Scripted(script)
        outcome, chance = tuple(draw(rng)), Fraction(1)
        for bound in rng.bounds:
            chance /= bound
        law[outcome] += chance
        script = script + [0] * (len(rng.bounds) - len(script))
        while script and script[-1] + 1 == rng.bounds[len(script) - 1]:
            script.pop()
        if not script:
            return law
        script[-1] += 1


def law_of(model, n):
    law = {tuple(p.labels): model.probability(p) for p in ep.set_partitions(n)}
    return {labels: p for labels, p in law.items() if p != 0}


def assert_fits(counts, law):
    """A chi-square test at the level 10^-4, with the rare outcomes pooled."""
    assert counts.keys() <= law.keys()
    size, cells, pool = sum(counts.values()), [], [0, 0.0]
    for outcome, p in sorted(law.items(), key=lambda entry: float(entry[1])):
        pool = [pool[0] + counts[outcome], pool[1] + float(p) * size]
        if pool[1] >= 10:
            cells, pool = [*cells, pool], [0, 0.0]
    statistic = sum((seen - expected) ** 2 / expected for seen, expected in cells)
    assert mpmath.gammainc((len(cells) - 1) / 2, statistic / 2, regularized=True) > 1e-4


def tally(rows):
    return Counter(map(tuple, numpy.asarray(rows).tolist()))


def source(seed=1):
    return Source(numpy.random.default_rng(seed))


@pytest.mark.parametrize(
    "spelling",
    [
        "crp(3/2)",
        "weights(n_j, 0)",
        "weights(0, 1)",
        "pitman_yor(sigma=1/2, theta=0)",
        "pitman_yor(sigma=1/2, theta=-1/4)",
        "pitman_yor(sigma=-1, theta=2)",
        "dirichlet_multinomial(m=1, gamma=1)",
        "coupon(3)",
        "gnedin(gamma=1/2)",
        "gnedin(gamma=0, zeta=-1/2)",
        "gnedin(gamma=4, zeta=4)",
        "weights(1, 1)",
        "weights(n_j, k)",
        "weights(n_j^2, 1)",
        "weights(2 - n_j, 1)",
        "weights(n_j - 1, 1)",
        "weights(j, 1)",
        "eppf(ff(2, k)/2^n)",
        "product_partition(1)",
        "paintbox(1/2, 1/4)",
        "paintbox()",
        "mixture([(1/3, crp(1)), (2/3, paintbox(1/2))])",
        "from_compositions({(3, 2): 1/2, (1, 1, 3): 1/2})",
    ],
)
def test_the_integer_draws_add_up_to_exactly_the_models_law(spelling):
    model = ep.parse(spelling)
    n = 3 if "-1/4" in spelling or "gnedin" in spelling else 4
    assert law_of_every_draw(lambda rng: ep.sample(model, n, rng=rng)) == law_of(model, n)


def test_an_eppf_that_is_not_symmetric_is_drawn_exactly():
    table = {(3,): Fraction(1, 6), (2, 1): Fraction(1, 3), (1, 2): Fraction(1, 6), (1, 1, 1): 0}
    model = ep.eppf(lambda sizes: table.get(sizes, 0))
    expected = {(0, 0, 0): 1, (0, 0, 1): 2, (0, 1, 0): 2, (0, 1, 1): 1}
    law = law_of_every_draw(lambda rng: ep.sample(model, 3, rng=rng))
    assert law == {labels: Fraction(sixths, 6) for labels, sixths in expected.items()}


@pytest.mark.parametrize("spelling", ["weights(n_j^2 + k, n)", "weights(n_j/sum(n_j^2), 1/2)"])
def test_choosing_a_size_and_then_a_block_is_exact(spelling):
    model = ep.parse(spelling)
    law = law_of_every_draw(lambda rng: sequential.by_sizes(candidate_of(model), 4, Source(rng)))
    assert law == law_of(model, 4)


SPELLINGS = [
    "crp(3/2)",
    "crp(pi)",
    f"crp({HUGE})",
    "pitman_yor(sigma=0.613, theta=1)",
    f"pitman_yor(sigma={HUGE}, theta=-1/7)",
    "pitman_yor(sigma=-sqrt(2), theta=3 sqrt(2))",
    f"gnedin(gamma={HUGE})",
    "weights(n_j, log(n + 1))",
    "weights(sqrt(n_j), 1)",
    f"paintbox({HUGE}, 1/pi)",
    "generalized_gamma(sigma=1/2, beta=1)",
    "size_biased_sticks(a=2, b=j)",
    "size_biased_sticks(a=1/2, b=3 - j)",
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_large_denominators_and_irrationals_have_the_models_law(spelling):
    model = ep.parse(spelling)
    assert_fits(tally(ep.sample(model, 5, size=3000, rng=1)), law_of(model, 5))


@pytest.mark.parametrize("spelling", SPELLINGS[1:7])
@pytest.mark.parametrize("many_rows", [1, 10**6])
def test_close_calls_are_settled_exactly(spelling, many_rows, monkeypatch):
    """With two bits to a float, most comparisons are close."""
    monkeypatch.setattr(linear, "_FLOAT_BITS", 2)
    monkeypatch.setattr(linear, "_MARGIN", 0.26)
    monkeypatch.setattr(linear, "_MANY_ROWS", many_rows)
    model = ep.parse(spelling)
    assert_fits(tally(ep.sample(model, 4, size=1500, rng=2)), law_of(model, 4))


@pytest.mark.parametrize(
    "spelling",
    ["pitman_yor(sigma=1/2, theta=0)", "gnedin(gamma=1/pi)", "weights(n_j, k)", "coupon(3)"],
)
def test_a_row_that_is_seated_in_runs_has_the_rules_law(spelling, monkeypatch):
    for module in (linear, labels_module):
        monkeypatch.setattr(module, "BATCH", 2)
    model = ep.parse(spelling)
    assert_fits(tally(ep.sample(model, 5, size=800, rng=2)), law_of(model, 5))


def test_the_excess_of_a_last_cell_is_drawn_again(monkeypatch):
    monkeypatch.setattr(draws, "WORD_BITS", 6)  # the heaviest weight gets about one cell
    weights = [fmpq(x * 10**30 + 1, 10**31) for x in (1, 6, 3)]
    drawn = Choice(weights).many(source(), 5000)
    assert_fits(Counter(drawn.tolist()), {0: 0.1, 1: 0.6, 2: 0.3})


def test_a_uniform_number_gets_more_bits_until_the_comparison_is_certain():
    def third():
        return arb(1) / 3, arb(2) / 3

    word = 2**62 // 3  # 1/3 repeats this word for ever
    assert Source(Scripted([word, word, word - 1])).pick(third) == 0
    assert Source(Scripted([word, word, word + 1])).pick(third) == 1


@pytest.mark.parametrize("bound", [3 << 60, 3 << 62, 3 * 10**40])
def test_integers_are_uniform_below_any_bound(bound):
    draw = source().below
    thirds = Counter(3 * draw(bound) // bound for _ in range(3000))
    assert_fits(thirds, dict.fromkeys(range(3), 1 / 3))


@pytest.mark.parametrize(("rows", "few"), [(1, 0), (3, 32), (50, 0), (50, 32)])
def test_the_restaurants_runs_have_its_law(rows, few, monkeypatch):
    for name, value in {"_SHORT_RUN": 0, "_SHARE": 1, "_ROWS": rows, "_FEW_ITEMS": few}.items():
        monkeypatch.setattr(restaurant, name, value)
    model = ep.crp("3/2")
    assert_fits(tally(ep.sample(model, 6, size=3000, rng=3)), law_of(model, 6))


@pytest.mark.parametrize(
    "spelling",
    [
        "weights(n_j^2, k)",
        "weights(j/n_j, k/n)",
        "weights(sqrt(n_j)/10^40, 10^-40)",
        "weights(10^30*n_j^2, 10^30)",
    ],
)
def test_the_tree_of_weights_has_the_rules_law(spelling, monkeypatch):
    monkeypatch.setattr(sequential, "_CELLS", 4)
    model = ep.parse(spelling)
    rows = sequential.by_own_weights(candidate_of(model), 5)(source(), 2000)
    assert_fits(tally(rows), law_of(model, 5))


@pytest.mark.parametrize(
    "spelling",
    [
        "generalized_gamma(sigma=1/3, beta=2)",
        "gibbs(v=(k - 1)! (1/2)^(k - 1)/(n - 1)!, sigma=1/2)",
        "product_partition(n_j^2)",
        "product_partition(if(n_j <= 2, 1, 0))",
    ],
)
def test_sums_of_cohesions_give_the_law(spelling):
    model = ep.parse(spelling)
    gibbs = GibbsFromEppf(5, candidate_of(model))
    counts = gibbs_counts(Request(candidate_of(model), 5, digits=15), gibbs)
    for given in (counts, None) if "product" in spelling else (counts,):
        weights = partial(gibbs.block_weights, enclose, 5)
        assert_fits(
            tally(Cohesions(5, weights, given, gibbs.sigma)(source(), 2000)), law_of(model, 5)
        )


@pytest.mark.parametrize(
    ("model", "n", "size"),
    [
        ("crp(3/2)", 3000, 1500),
        ("pitman_yor(sigma=0.613, theta=2)", 300, 1500),
        ("gnedin(gamma=1/2)", 40, 1500),
        ("eppf(ff(3, k)/3^n)", 200, 1500),
        ("eppf((ff(3, k)/3^n + ff(2, k)/2^n)/2)", 30, 500),
        ("generalized_gamma(sigma=1/2, beta=1)", 40, 500),
        ("size_biased_sticks(a=1/2, b=1 + j/2)", 40, 500),
        ("paintbox(1/2, 1/4)", 300, 1500),
    ],
)
def test_far_apart_items_of_a_long_exchangeable_draw_are_like_the_first_four(model, n, size):
    rows = ep.sample(model, n, size=size, rng=4)[:, [n - 1, 1, n // 2, n - 2]]
    seen = Counter(tuple(ep.SetPartition.from_labels(row).labels) for row in rows.tolist())
    assert_fits(seen, law_of(ep.parse(model), 4))


@pytest.mark.parametrize(
    "model", ["crp(300)", "crp(10^6)", "pitman_yor(sigma=9/10, theta=1)", "weights(1/n_j, 1)"]
)
def test_labels_come_in_order_of_appearance_and_follow_the_seed(model):
    labels = ep.sample(model, 5000, rng=5)
    assert labels.shape == (5000,) and labels.dtype == numpy.int64
    assert tuple(labels) == tuple(ep.SetPartition.from_labels(labels.tolist()).labels)
    assert (labels == ep.sample(model, 5000, rng=numpy.random.default_rng(5))).all()
    assert (labels != ep.sample(model, 5000, rng=6)).any()


def test_one_long_draw_has_about_the_expected_number_of_blocks():
    n, alpha = 200_000, 5000
    mean = sum(alpha / (alpha + i) for i in range(n))
    assert abs(ep.sample(ep.crp(alpha), n, rng=7).max() + 1 - mean) < 4 * sqrt(mean)


@pytest.mark.parametrize("spelling", [*SPELLINGS, "weights(n_j^2, 1)", "product_partition(1)"])
def test_one_item_and_no_draws(spelling):
    assert ep.sample(spelling, 1).tolist() == [0]
    assert ep.sample(spelling, 2, size=0).shape == (0, 2)


def test_a_users_own_spelling_gets_the_same_draws_as_the_family():
    own = ep.weights("2 n_j", 3)
    assert structure_of(candidate_of(own)).linear.pitman_yor.theta == fmpq(3, 2)
    assert (ep.sample(own, 100, rng=8) == ep.sample("crp(3/2)", 100, rng=8)).all()


def test_a_function_of_floats_is_sampled():
    model = ep.weights(lambda sizes: [*(size - 0.3 for size in sizes), 0.3 * len(sizes) + 1])
    law = law_of(ep.pitman_yor(sigma="0.3", theta=1), 4)
    assert_fits(tally(ep.sample(model, 4, size=2000, rng=9)), law)


@pytest.mark.parametrize(
    ("model", "n", "fails_at"),
    [
        (ep.weights("n_j", "5/2 - k"), 5, 4),
        (ep.ppf("n_j/(n + 1)", "2/(n + 1)"), 100, 2),
        (ep.weights("n_j^2", "20 - n"), 30, 22),
        (ep.weights("n_j", "1/(n - 50)^2"), 60, 51),
        (ep.weights(lambda sizes: [*sizes, 30 - sum(sizes)]), 40, 32),
        (ep.eppf("2 ff(3, k)/3^n"), 4, 1),
        (ep.eppf("2 ff(3, k)/3^n"), 40, 1),
    ],
)
def test_a_model_without_probabilities_is_refused_with_its_counterexample(model, n, fails_at):
    with pytest.raises(ep.RefutedError) as raised:
        ep.sample(model, n, rng=1)
    assert (raised.value.verdict.condition, raised.value.verdict.n) == ("probability", fails_at)


@pytest.mark.parametrize("old", ["1", "n_j", "n_j + 2", "n_j - 1", "n_j - 2", "n_j - 1/2"])
def test_the_signs_of_pitman_yor_weights_say_what_a_listing_says(old):
    sigma = -1 if old == "1" else f"1 - ({old.replace('n_j', '1')})"
    for theta, n in product(["-1", "-1/2", "0", "1", "5/2", "4"], range(1, 6)):
        model = ep.weights(old, f"{theta} + k*({sigma})")
        weights = structure_of(candidate_of(model)).linear.pitman_yor
        assert structure_of(candidate_of(model)).plain_pitman_yor == weights
        assert weights.seat(n) == bool(ep.check(model, n, method="enumerate"))


def test_a_rule_is_sampled_up_to_the_item_before_it_fails():
    assert len(ep.sample("weights(n_j^2, 20 - n)", 21, rng=1)) == 21


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ep.sample("pitman_yor()", 5), "value for sigma and theta"),
        (lambda: ep.sample("crp(1)", 0), "n=0"),
        (lambda: ep.sample("crp(1)", 5, size=-1), "size=-1"),
        (lambda: ep.sample("crp(1)", 5, rng="seed"), "rng='seed'"),
        (lambda: ep.sample("crp(1)", 10**12), "limit=False"),
        (lambda: ep.sample("crp(1)", 10**30, limit=False), "fit in memory"),
        (lambda: ep.sample("from_compositions({(2, 1): 1})", 4), "3 items"),
        (lambda: ep.sample("mixture([(1, weights(n_j^2, 1))])", 4), "not exchangeable"),
    ],
)
def test_a_senseless_request_gets_a_message(call, message):
    with pytest.raises(ep.InputError, match=message):
        call()


@pytest.mark.parametrize("cohesion", ["3*rf(1/2, n_j - 1)", "5*n_j!"])
def test_a_constant_factor_in_the_cohesion_counts_once_for_each_block(cohesion):
    model = ep.product_partition(cohesion)
    blocks = ep.sample(model, 14, size=2000, rng=1).max(axis=1) + 1
    assert_fits(Counter(blocks.tolist()), dict(ep.block_count_law(model, 14)))


def test_blocks_may_be_split_by_a_model_that_is_drawn_from_its_cohesions():
    v = "(k - 1)!*rf(1 - g, k - 1)*rf(g, n - k)/((n - 1)!*rf(1 + g, n - 1))"
    by = ep.gibbs(v=f"if(g != 1/5, {v}, {v.replace('g', '(1/5)')})", sigma=-1).subs(g=0.5 + 1e-14)
    blocks = ep.sample(ep.fragment("coupon(1)", by), 12, size=2000, rng=1).max(axis=1) + 1
    assert_fits(Counter(blocks.tolist()), dict(ep.block_count_law("gnedin(gamma=1/2)", 12)))
