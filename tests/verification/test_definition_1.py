"""Rules that read the whole history, and laws, against every relabelling of every set partition."""

import json
import pickle
import random
from collections import Counter
from fractions import Fraction
from itertools import permutations

import pytest
import sympy
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands
from exactpart.testing import exact_law


def by_distance(labels):
    weights = [Fraction(0)] * (max(labels) + 1) + [1]
    for distance, label in enumerate(reversed(labels), 1):
        weights[label] += Fraction(1, 2**distance)
    return weights


def restaurant(labels):
    return [*Counter(labels).values(), 2]


def law_by_hand(rule, n):
    law = {(0,): Fraction(1)}
    for _ in range(n - 1):
        steps = ((z, p, rule(z)) for z, p in law.items())
        law = {(*z, j): p * w / sum(ws) for z, p, ws in steps for j, w in enumerate(ws) if w}
    return {ep.SetPartition.from_labels(z): p for z, p in law.items()}


def is_invariant(law, groups):
    n = sum(map(len, groups))
    orders = (
        x
        for x in permutations(range(n))
        if all({x[i - 1] + 1 for i in g} == set(g) for g in groups)
    )
    return all(
        law.get(ep.SetPartition.from_labels([x.labels[i] for i in order])) == p
        for order in orders
        for x, p in law.items()
    )


def test_the_distance_dependent_restaurant_is_refuted_at_3():
    verdict = pickle.loads(pickle.dumps(ep.check(ep.history(by_distance))))
    assert (verdict.status, verdict.n, verdict.condition) == ("refuted", 3, "symmetry")
    assert [(str(x), x.probability) for x in verdict.witness] == [
        ("{{1, 2}, {3}}", Fraction(4, 21)),
        ("{{1, 3}, {2}}", Fraction(2, 21)),
    ]
    assert "Definition 1" in verdict.to_text()


@pytest.mark.parametrize("seed", range(30))
def test_a_change_at_one_history_is_found_at_its_n(seed):
    draw = random.Random(seed)
    odd = draw.choice(list(ep.set_partitions(draw.randint(1, 4)))).labels
    seat, factor = draw.randint(0, max(odd) + 1), draw.choice([0, 2])

    def rule(labels):
        weights = restaurant(labels) if seed % 3 else [1] * (max(labels) + 1) + [1 - max(labels)]
        weights[seat if labels == odd else 0] *= factor if labels == odd else 1
        return weights

    failing = (n for n in range(1, 6) if not is_invariant(law_by_hand(rule, n), [range(1, n + 1)]))
    first, verdict = next(failing, None), ep.check(ep.history(rule), 5)
    assert (verdict.status, verdict.n) == (("refuted", first) if first else ("verified", 5))
    for x in verdict.witness or ():
        assert x.probability == law_by_hand(rule, first).get(x.partition, 0)


def test_every_law_of_a_history_rule_is_that_of_seating_in_order():
    model, law = ep.history(by_distance), law_by_hand(by_distance, 5)
    assert dict(ep.partition_law(model, 5)) == law
    assert dict(ep.shape_law(model, 5)) == dict(ep.Law(law).map(lambda x: x.shape))
    assert dict(ep.block_count_law(model, 5)) == dict(ep.Law(law).map(lambda x: len(x.shape)))
    assert all(model.probability(x) == p for x, p in law.items())
    tree, merged = (ep.partition_tree(5, model, merge=merge) for merge in (False, True))
    assert all(tree.nodes[x]["probability"] == p for x, p in law.items())
    assert all(merged.nodes[x]["probability"] == p for x, p in ep.shape_law(model, 5).items())
    first = ep.SetPartition.from_labels([0, 1, 0])
    after = ep.Law(law).given(lambda x: x.restrict(3) == first)
    assert dict(ep.partition_law(model, 5, given=first)) == dict(after)
    assert dict(ep.shape_law(model, 5, given=first)) == dict(after.map(lambda x: x.shape))


def test_a_sample_follows_the_history():
    def alternates(labels):
        return [0, 1] if len(labels) == 1 else [labels[-1], 1 - labels[-1], 0]

    assert list(ep.sample(ep.history(alternates), 40, rng=0)) == [0, 1] * 20


def test_sizes_alone_are_enough_only_for_an_exchangeable_rule():
    assert ep.history(restaurant).eppf((2, 1)) == ep.crp(2).eppf((2, 1))
    assert ep.history(restaurant).predictive((2, 1)) == ep.crp(2).predictive((2, 1))
    for ask in (ep.history(by_distance).eppf, ep.history(by_distance).predictive):
        with pytest.raises(ep.RefutedError):
            ask((2, 1))
    with pytest.raises(ep.LimitError, match="whole history"):
        ep.block_count_law(ep.history(by_distance), 15)


def test_a_history_rule_may_give_floats_symbols_or_a_negative_weight():
    a = sympy.Symbol("a", positive=True)
    assert ep.check(ep.history(lambda z: [x / 3 for x in restaurant(z)]), 5).tolerance == 1e-9
    assert ep.check(ep.history(lambda z: [*restaurant(z)[:-1], a]), 5).status == "verified"
    odd = ep.check(ep.history(lambda z: [*restaurant(z)[:-1], a if z == (0, 1, 0) else 1]))
    assert (odd.status, odd.n) == ("refuted", 4) and odd.parameters["a"] != 1
    bad = ep.check(ep.history(lambda z: [*restaurant(z)[:-1], -1 if z == (0, 1, 0) else 1]))
    assert (bad.n, bad.condition, bad.state) == (4, "probability", (2, 1))
    assert "labels (0, 1, 0)" in bad.to_text()


def test_a_franchise_is_exchangeable_within_its_groups_only():
    masses = {"000": 7, "001": 5, "010": 2, "011": 2, "012": 2}
    law = ep.Law({ep.SetPartition.from_labels(z): Fraction(m, 18) for z, m in masses.items()})
    within = ep.check(law, groups=[[1, 2], [3]])
    assert (within.status, within.n) == ("verified", 3) and "within its groups" in within.to_text()
    assert not ep.check(law) and not ep.check(law, groups=[[1], [2, 3]])
    assert ep.check(law, 2)


@pytest.mark.parametrize("seed", range(60))
def test_a_law_is_judged_as_every_relabelling_would_judge_it(seed):
    draw = random.Random(seed)
    made, asked = (draw.choice(list(ep.set_partitions(4))).blocks for _ in range(2))
    masses = {}

    def mass(x):
        orbit = tuple(sorted(tuple(len({*b} & {*g}) for g in made) for b in x.blocks))
        return masses.setdefault(orbit, draw.randint(len(x.blocks) == 1, 1 + seed % 2))

    law = {x: mass(x) for x in ep.set_partitions(4) if mass(x)}
    law = {x: Fraction(m, sum(law.values())) for x, m in law.items()}
    verdict = ep.check(ep.Law(law), groups=asked)
    assert bool(verdict) == is_invariant(law, asked)
    assert all(x.probability == law.get(x.partition, 0) for x in verdict.witness or ())


def test_a_samplers_law_and_a_symbolic_one_are_judged():
    assert ep.check(exact_law(lambda n, rng: [rng.randrange(3) for _ in range(n)], 4))
    assert not ep.check(exact_law(lambda n, rng: [rng.randrange(i + 1) for i in range(n)], 4))
    assert ep.check(ep.partition_law("pitman_yor()", 4))
    assert ep.check(ep.partition_law("weights(n_j^2, a)", 3)).parameters == {"a": 1}
    assert not ep.check(ep.partition_law("weights(n_j + 1/10^40, 1)", 3, digits=5))


@pytest.mark.parametrize("groups", [[[0, 1], [2]], [[1, 2]], [[1, 2], [2, 3]], [1, 2, 3], "a", []])
def test_groups_must_hold_each_item_once(groups):
    with pytest.raises(ep.InputError, match="groups"):
        ep.check(ep.partition_law("crp(1)", 3), groups=groups)


def test_a_law_of_something_else_is_refused():
    with pytest.raises(ep.InputError, match="set partitions"):
        ep.check(ep.shape_law("crp(1)", 3))


def test_the_command_line_reads_a_history_and_groups(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.py").write_text("def f(z): return [1] * (max(z) + 1) + [len(z)]")
    arguments = ["check", "history(rules.py:f)", "--format", "json"]
    assert CliRunner().invoke(commands, arguments).exit_code == 1
    result = CliRunner().invoke(commands, [*arguments, "--groups", "1,2; 3"])
    assert (result.exit_code, json.loads(result.output)["groups"]) == (0, [[1, 2], [3]])
