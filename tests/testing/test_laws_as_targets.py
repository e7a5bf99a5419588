"""A Law of set partitions in place of a model, and the franchise's law."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import exactpart as ep
from exactpart import testing
from exactpart.testing import Mismatch

GROUPS = [[1, 3], [2, 4]]
HDP = ep.franchise("crp(2)", "crp(1/2)", GROUPS)


def by_seating(within, across, groups):
    """Seat the items in order, each model being a function from block sizes to weights."""
    group_of = {item: g for g, items in enumerate(groups) for item in items}
    law = Counter()

    def chances(rule, sizes):
        weights = rule(sizes) if sizes else [1]
        return [(j, Fraction(w) / sum(weights)) for j, w in enumerate(weights) if w]

    def seat(tables, seats, p):  # a table is (group, dish), and a seat is a table's number
        if len(seats) == len(group_of):
            law[ep.partition_of([tables[t][1] for t in seats])] += p
            return
        group = group_of[len(seats) + 1]
        own = [t for t, table in enumerate(tables) if table[0] == group]
        for j, q in chances(within, [seats.count(t) for t in own]):
            if j < len(own):
                seat(tables, [*seats, own[j]], p * q)
                continue
            for dish, r in chances(across, list(Counter(d for _, d in tables).values())):
                seat([*tables, (group, dish)], [*seats, len(tables)], p * q * r)

    seat([], [], 1)
    return dict(law)


RULES = {
    "crp(2)": lambda c: [*c, 2],
    "pitman_yor(sigma=1/3, theta=1)": lambda c: [*(3 * m - 1 for m in c), 3 + len(c)],
    "coupon(2)": lambda c: [*(1 for _ in c), 2 - len(c)],
    "weights(n_j^2, 3)": lambda c: [*(m * m for m in c), 3],  # which is not exchangeable
}


@pytest.mark.parametrize("within", RULES)
@pytest.mark.parametrize("across", RULES)
def test_the_franchise_is_what_seating_item_by_item_gives(within, across):
    for groups in [[1]], [[1, 2, 3, 4]], [[2, 3, 5, 6], [1, 4]], [[4], [1, 5], [2, 3]]:
        expected = by_seating(RULES[within], RULES[across], groups)
        assert dict(ep.franchise(within, across, groups)) == expected


def test_the_franchise_keeps_symbols_floats_and_digits():
    symbolic = ep.franchise("crp(a)", "crp(b)", "1, 3; 2, 4")
    assert dict(symbolic.subs(a=2, b="1/2")) == dict(HDP)
    assert ep.check(symbolic, groups=GROUPS).status != "refuted" == ep.check(HDP).status
    floats = ep.franchise(ep.crp(math.pi), "crp(1)", "1, 2")
    assert floats.pmf([[1], [2]]) == pytest.approx(math.pi / (1 + math.pi) / 2, rel=1e-15)
    numerical = ep.generalized_gamma(sigma="1/2", beta=1)
    found = ep.franchise("crp(1)", numerical, "1, 2; 3")
    # The first two share a table, or else all three tables share a dish.
    expected = (numerical.eppf((2,)) + numerical.eppf((3,))) / 2
    assert float(found.pmf([[1, 2, 3]])) == pytest.approx(float(expected), rel=1e-14)


def test_the_franchise_refuses_what_has_no_answer_or_too_long_a_one():
    with pytest.raises(ep.InputError, match="each of the items"):
        ep.franchise("crp(1)", "crp(1)", [[0, 1], [2]])
    with pytest.raises(ep.InputError, match="range"):  # although no probability is negative there
        ep.franchise("crp(a)", "crp(1)", "1, 2; 3").subs(a=-5)
    with pytest.raises(ep.InputError, match="give one to a"):
        ep.franchise("generalized_gamma(sigma=1/2, beta=1)", "crp(a)", "1, 2; 3")
    with pytest.raises(ep.LimitError, match="11 items"):
        ep.franchise("crp(1)", "crp(1)", [range(1, 12)])


def franchise_sampler(n, rng, share_tables=False):
    tables, seats = [], []  # each table's dish, and each item's table
    for i in range(n):
        own = seats if share_tables else seats[i % 2 :: 2]
        j = rng.choices(range(len(own) + 1), [1] * len(own) + [2])[0]
        if j == len(own):
            tables.append(rng.choices([*tables, len(tables)], [2] * len(tables) + [1])[0])
        seats.append(own[j] if j < len(own) else len(tables) - 1)
    return [tables[t] for t in seats]


def test_a_sampler_is_held_to_a_law_at_its_own_n():
    passed = testing.assert_samples_from(franchise_sampler, HDP)
    assert passed.exact and passed.n == 4
    assert testing.assert_samples_from(lambda n, rng: Counter(franchise_sampler(n, rng)), HDP).exact
    with pytest.raises(Mismatch, match="At n = 4"):
        testing.assert_samples_from(lambda n, rng: franchise_sampler(n, rng, True), HDP)
    with pytest.raises(ep.InputError, match="5 items, and the Law is of 4"):
        testing.assert_samples_from(franchise_sampler, HDP, n=5)


def test_a_kernel_is_held_to_a_law():
    law = ep.franchise("crp(2)", "crp(1/2)", "1, 2; 3")
    assert testing.assert_invariant(lambda z, rng: [z[1], z[0], z[2]], law).n == 3
    with pytest.raises(Mismatch, match="At n = 3"):
        testing.assert_invariant(lambda z, rng: z[::-1], law)
    with pytest.raises(Mismatch, match="posterior"):
        testing.assert_invariant(
            lambda z, rng: [z[1], z[0], z[2]],
            law,
            likelihood=lambda x: x.sizes[0],
        )


@pytest.mark.parametrize("groups", ["1, 3; 2, 4", "1, 2, 3, 4; 5, 6, 7"])
def test_draws_are_held_to_a_law(groups):
    law = ep.franchise("crp(1/2)", "crp(3)", groups)
    labels = np.array([x.labels for x in law])
    draws = np.random.default_rng(0).choice(labels, 20_000, p=[float(p) for p in law.values()])
    assert testing.assert_draws_fit(draws, law).runs == 20_000
    with pytest.raises(Mismatch):
        testing.assert_draws_fit(draws[:, [0, 2, 1, -1, *range(3, draws.shape[1] - 1)]], law)
    with pytest.raises(ep.InputError, match="3 items, and the Law"):
        testing.assert_draws_fit(draws[:, :3], law)


@pytest.mark.parametrize("p", [Fraction(1, 15), 1 / 15])
def test_formulas_are_held_to_a_law_at_its_own_n(p):
    uniform = ep.Law(dict.fromkeys(ep.set_partitions(4), p))  # its margins are not uniform
    assert testing.assert_exchangeable(uniform).n == 4
    assert testing.assert_eppf_matches(lambda sizes: p, uniform).n == 4
    assert testing.assert_predictive_matches(lambda c: [1 / (len(c) + 1)] * (len(c) + 1), uniform)
    assert testing.assert_block_counts_match(lambda n: [p, 7 * p, 6 * p, p], uniform).n == 4
    with pytest.raises(Mismatch, match="At n = 4"):
        testing.assert_eppf_matches(ep.crp(1).eppf, uniform)
    with pytest.raises(Mismatch, match="At n = 3"):
        testing.assert_predictive_matches(ep.crp(1).predictive, uniform)


def test_a_law_that_is_not_exchangeable_has_block_counts_and_no_eppf():
    counts = HDP.map(lambda x: x.k)
    assert testing.assert_block_counts_match(lambda n: dict(counts), HDP).exact
    with pytest.raises(Mismatch):
        testing.assert_block_counts_match(lambda n: [1, 0, 0, 0], HDP)
    with pytest.raises(Mismatch):
        testing.assert_exchangeable(HDP)
    for assertion in testing.assert_eppf_matches, testing.assert_predictive_matches:
        with pytest.raises(ep.InputError, match="not exchangeable"):
            assertion(lambda sizes: 1, HDP)


def test_a_law_of_something_else_or_with_symbols_is_refused():
    with pytest.raises(ep.InputError, match="Law of set partitions"):
        testing.assert_samples_from(franchise_sampler, ep.shape_law("crp(1)", 4))
    with pytest.raises(ep.InputError, match="give alpha a value"):
        testing.assert_samples_from(franchise_sampler, ep.partition_law("crp()", 4))


def test_a_franchise_may_have_both_a_float_and_a_prior():
    across = ep.with_prior(ep.pitman_yor(sigma=0.1 + 0.2), theta="Gamma(shape=2, rate=1)")
    together = ep.franchise("crp(2)", across, [[1], [2]])[ep.SetPartition([[1, 2]])]
    assert together == pytest.approx(float(across.eppf((2,))))
