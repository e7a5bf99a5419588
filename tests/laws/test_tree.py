import gc
import json
import pickle
from collections import Counter, defaultdict
from fractions import Fraction as F
from pathlib import Path

import networkx as nx
import pytest
import sympy

import exactpart as ep

CASES = json.loads((Path(__file__).parents[1] / "cases" / "rules.json").read_text())

# Each model beside its weights in plain Python.
RULES = {
    "crp(3/2)": lambda c: [*c, F(3, 2)],
    "eppf(2^k*prod((n_j - 1)!)/rf(2, n))": lambda c: [*c, 2],
    "eppf(ff(2, k)/2^n)": lambda c: [*[1] * len(c), 2 - len(c)],
    "weights(n_j + 1, 3 - k)": lambda c: [*(x + 1 for x in c), 3 - len(c)],
    "weights(n_j^2, 1)": lambda c: [*(x * x for x in c), 1],
    "weights(j*n_j, 2)": lambda c: [*(j * x for j, x in enumerate(c, 1)), 2],
    "weights(j - 1, 1)": lambda c: [*range(len(c)), 1],
}


def by_hand(weights, n):
    """Give each labelling of up to n items its probability."""
    level = everything = {(0,): F(1)}
    for _ in range(1, n):
        below = {}
        for labels, p in level.items():
            sizes = tuple(Counter(labels).values())
            w = weights(sizes) if p else [1] * (len(sizes) + 1)
            below |= {(*labels, j): p * x / sum(w) for j, x in enumerate(w)}
        level, everything = below, everything | below
    return everything


def shape(labels):
    return tuple(sorted(Counter(labels).values(), reverse=True))


@pytest.mark.parametrize("model", [None, "coupon(2)"])
@pytest.mark.parametrize("n", [1, 2, 6])
def test_every_set_partition_hangs_from_its_restriction(n, model):
    tree = ep.partition_tree(n, model)
    assert type(tree) is nx.DiGraph and nx.is_arborescence(tree)
    assert list(tree) == [x for m in range(1, n + 1) for x in ep.set_partitions(m)]
    assert all(level == x.n for x, level in tree.nodes(data="level"))
    assert all(parent == child.restrict(child.n - 1) for parent, child in tree.edges)


@pytest.mark.parametrize("model", RULES)
def test_nodes_carry_the_sequential_law_and_edges_the_conditional_one(model):
    tree, expected = ep.partition_tree(6, model), by_hand(RULES[model], 6)
    assert {x.labels: p for x, p in tree.nodes(data="probability")} == expected
    for parent, child, step in tree.edges(data="probability"):
        above = expected[parent.labels]
        assert type(step) is F and step == (above and expected[child.labels] / above)


@pytest.mark.parametrize("model", RULES)
def test_merging_adds_up_the_mass_and_the_flow(model):
    mass, flow, count = defaultdict(F), defaultdict(F), Counter()
    for labels, p in by_hand(RULES[model], 7).items():
        mass[shape(labels)] += p
        count[shape(labels)] += 1
        if labels[:-1]:
            flow[shape(labels[:-1]), shape(labels)] += p
    tree = ep.partition_tree(7, model, merge=True)
    assert dict(tree.nodes(data="probability")) == mass
    assert dict(tree.nodes(data="count")) == count
    steps = {(x, y): p for x, y, p in tree.edges(data="probability")}
    assert steps == {(x, y): mass[x] and p / mass[x] for (x, y), p in flow.items()}


@pytest.mark.parametrize("merge", [False, True])
def test_a_rule_is_never_asked_at_a_state_that_it_does_not_reach(merge):
    def two_blocks(sizes):
        assert len(sizes) <= 2
        return [*(j + x for j, x in enumerate(sizes)), 2 - len(sizes)]

    tree = ep.partition_tree(5, ep.weights(two_blocks), merge=merge)
    assert sum(x["probability"] for x in tree.nodes.values()) == 5


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
@pytest.mark.parametrize("merge", [False, True])
def test_a_tree_is_refused_or_marked_as_the_verdict_says(case, merge):
    model = ep.parse(case["model"], case.get("where"))
    fails = case["status"] == "refuted" and case["n"] <= 4
    if fails and case["condition"] in ("probability", "consistency"):
        with pytest.raises(ep.RefutedError) as refusal:
            ep.partition_tree(4, model, merge=merge)
        assert refusal.value.verdict.n == case["n"]
    else:
        tree = ep.partition_tree(4, model, merge=merge)
        assert len(tree.graph["marked"]) == 2 * fails
        assert all(nx.is_path(tree, path) for path in tree.graph["marked"])


def test_a_rule_that_is_unbalanced_first_and_improper_later_is_refused():
    with pytest.raises(ep.RefutedError, match="negative"):
        ep.partition_tree(6, "weights(n_j^2, 7/2 - k)")


def test_the_marked_paths_end_in_one_shape_with_two_probabilities():
    tree = ep.partition_tree(4, "weights(n_j^2, 1)")
    ends = [path[-1] for path in tree.graph["marked"]]
    assert [x.shape for x in ends] == [(2, 1), (2, 1)]
    assert [tree.nodes[x]["probability"] for x in ends] == [F(1, 10), F(1, 6)]
    assert "not exchangeable" in tree.graph["notes"][0]


def test_symbolic_values_are_factored_in_the_users_own_symbols():
    a = sympy.Symbol("a", positive=True)
    tree = ep.partition_tree(3, ep.crp(a), merge=True)
    assert tree.nodes[1, 1, 1]["probability"] == a**2 / ((a + 1) * (a + 2))
    assert tree.edges[(1, 1), (2, 1)]["probability"] == 2 / (a + 2)


@pytest.mark.parametrize("merge", [False, True])
def test_a_symbolic_tree_at_a_point_is_that_points_tree(merge):
    point = {"sigma": F(1, 3), "theta": F(7, 5)}
    general, special = (
        ep.partition_tree(5, model, merge=merge)
        for model in (ep.pitman_yor(), ep.pitman_yor(**point))
    )
    for node, p in general.nodes(data="probability"):
        values = {x: point[x.name] for x in sympy.S(p).free_symbols}
        assert sympy.S(p).subs(values) == special.nodes[node]["probability"]


@pytest.mark.parametrize("merge", [False, True])
def test_a_model_in_floats_gives_floats(merge):
    rough = ep.partition_tree(5, ep.weights(lambda c: [*c, 0.7]), merge=merge)
    exact = ep.partition_tree(5, "crp(0.7)", merge=merge)
    for node, p in rough.nodes(data="probability"):
        assert type(p) is float and p == pytest.approx(exact.nodes[node]["probability"], rel=1e-13)


def test_the_graph_is_the_users_to_change_and_to_pickle():
    tree = ep.partition_tree(4, "crp(1)")
    attributes = [*tree.nodes.values(), *tree.edges.values()]
    assert len(set(map(id, attributes))) == len(attributes)
    assert nx.utils.graphs_equal(pickle.loads(pickle.dumps(tree)), tree)
    assert gc.isenabled()


@pytest.mark.parametrize(
    ("n", "model", "merge", "words"),
    [
        (15, None, False, "1,606,536,888 nodes.*--merge.*--no-limit"),
        (10**9, "crp(1)", False, "over"),
        (100, None, True, "--of blocks.*--no-limit"),
        (30, "weights(j, 1)", True, "536,870,912 compositions"),
        (30, "weights(sqrt(n_j), 1)", True, "characters.*--no-limit"),
        (45, "pitman_yor()", True, "probabilities have .* characters.*--no-limit"),
    ],
)
def test_a_tree_past_the_limit_is_refused_with_its_size(n, model, merge, words):
    with pytest.raises(ep.LimitError, match=words):
        ep.partition_tree(n, model, merge=merge)


def test_the_limit_can_be_lifted():
    tree = ep.partition_tree(21, "weights(j, 0)", merge=True, limit=False)
    assert tree.nodes[(21,)]["probability"] == 1


@pytest.mark.parametrize("merge", [False, True])
def test_a_tree_with_no_closed_form_has_the_certified_digits_of_its_law(merge, tmp_path):
    model = "generalized_gamma(sigma=1/2, beta=1)"
    tree = ep.partition_tree(4, model, merge=merge)
    law = (ep.shape_law if merge else ep.partition_law)(model, 4)
    assert [repr(tree.nodes[x]["probability"]) for x in law] == list(map(repr, law.values()))
    assert "certified" in tree.graph["notes"][0]
    ep.write_tree(tree, tmp_path / "tree.tex")
    assert all(str(p) in (tmp_path / "tree.tex").read_text() for p in law.values())


def test_a_title_in_tikz_sets_the_block_size_with_a_subscript(tmp_path):
    ep.write_tree(ep.partition_tree(2, "weights(n_j^2, 1)"), tmp_path / "tree.tikz")
    assert "Weights($n_j" in (tmp_path / "tree.tikz").read_text()
