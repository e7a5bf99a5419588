"""The strategies reach every value, filter nothing, and shrink to the smallest case."""

from fractions import Fraction
from itertools import product

import pytest
from hypothesis import HealthCheck, find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

import exactpart as ep
from exactpart import strategies

SIZED = {
    strategies.compositions: sum,
    strategies.shapes: sum,
    strategies.set_partitions: lambda partition: partition.n,
    strategies.labelings: len,
}
THOROUGH = settings(max_examples=2000)


def drawn(strategy, count):
    values = []

    @settings(max_examples=count, suppress_health_check=[HealthCheck.too_slow])
    @given(strategy)
    def collect(value):
        values.append(value)

    collect()
    return values


@pytest.mark.parametrize("strategy", SIZED)
def test_every_size_between_the_bounds_is_drawn_and_no_other(strategy):
    assert set(map(SIZED[strategy], drawn(strategy(min_n=3, max_n=6), 100))) == {3, 4, 5, 6}
    assert min(map(SIZED[strategy], drawn(strategy(min_n=30), 5))) == 30


@pytest.mark.parametrize(
    ("strategy", "count"),
    [(strategies.compositions, 8), (strategies.shapes, 5), (strategies.set_partitions, 15)],
)
def test_every_value_of_four_items_is_drawn(strategy, count):
    assert len(set(drawn(strategy(min_n=4, max_n=4), 300))) == count


def test_labels_come_as_integers_floats_and_strings():
    kinds = {frozenset(map(type, labels)) for labels in drawn(strategies.labelings(), 100)}
    assert kinds == {frozenset({int}), frozenset({float}), frozenset({str})}


@pytest.mark.parametrize("strategy", SIZED)
@pytest.mark.parametrize("bounds", [{"min_n": 0}, {"min_n": 3, "max_n": 2}, {"max_n": 2.5}])
def test_senseless_bounds_are_refused_as_hypothesis_refuses_them(strategy, bounds):
    with pytest.raises(InvalidArgument, match="_n=") as caught:
        strategy(**bounds)
    assert isinstance(caught.value, ep.InputError)


@pytest.mark.parametrize("name", strategies.__all__)
def test_nothing_is_filtered_out(name, monkeypatch):
    def forbidden(*args):
        pytest.fail("A value was filtered.")

    monkeypatch.setattr(st.SearchStrategy, "filter", forbidden)
    monkeypatch.setattr("hypothesis.errors.UnsatisfiedAssumption.__init__", forbidden)
    assert len(drawn(getattr(strategies, name)(), 30)) == 30


@pytest.mark.parametrize(
    ("strategy", "condition", "smallest"),
    [
        (strategies.compositions(min_n=3), bool, (3,)),
        (strategies.compositions(), lambda c: len(c) >= 3, (1, 1, 1)),
        (strategies.compositions(), lambda c: c[0] < c[-1], (1, 2)),
        (strategies.shapes(), lambda s: s[0] >= 3, (3,)),
        (strategies.shapes(max_n=30), lambda s: len(s) > 1 and s[1] >= 2, (2, 2)),
        (strategies.set_partitions(), bool, ep.SetPartition([[1]])),
        (
            strategies.set_partitions(),
            lambda p: list(p.labels) != sorted(p.labels),
            ep.SetPartition([[1, 3], [2]]),
        ),
        (strategies.labelings(min_n=2), bool, [0, 0]),
        (strategies.labelings(), lambda labels: len(set(labels)) == 2, [0, 1]),
        (strategies.models(), bool, ep.crp(1)),
        (strategies.models(), lambda model: model.eppf((2,)) < Fraction(1, 2), ep.crp(2)),
        (strategies.non_exchangeable_rules(), bool, ep.weights("n_j^2", 1)),
    ],
)
def test_values_shrink_to_the_smallest(strategy, condition, smallest):
    assert find(strategy, condition, settings=THOROUGH) == smallest


def seating_probabilities(model, n):
    """Give each shape's set of probabilities, from the model's predictions alone."""
    found = {}
    for labels in product(range(n), repeat=n):
        if any(label > max(labels[:i], default=-1) + 1 for i, label in enumerate(labels)):
            continue
        sizes, probability = [], Fraction(1)
        for label in labels:
            probability = probability and probability * model.predictive(sizes)[label]
            sizes += [0] * (label == len(sizes))
            sizes[label] += 1
        found.setdefault(tuple(sorted(sizes)), []).append(probability)
    assert sum(map(sum, found.values())) == 1
    assert all(type(p) is Fraction and p >= 0 for ps in found.values() for p in ps)
    return [set(probabilities) for probabilities in found.values()]


@settings(max_examples=30)
@given(strategies.non_exchangeable_rules())
def test_each_bad_rule_gives_one_shape_two_probabilities(rule):
    assert max(map(len, seating_probabilities(rule, 5))) > 1


@given(strategies.models())
def test_each_model_gives_one_shape_one_rational_probability(model):
    assert max(map(len, seating_probabilities(model, 4))) == 1


def test_the_models_include_each_family_and_its_boundaries():
    spellings = " ".join(map(repr, drawn(strategies.models(), 700)))
    for spelling in [
        *("crp(", "coupon(1)", "dirichlet_multinomial(m=1,", "gibbs(", "paintbox(1)", "mixture("),
        *("pitman_yor(sigma=0,", "pitman_yor(sigma=-", "theta=0)", "theta=-", "beta=0)"),
        *("gnedin(gamma=0", "gnedin(gamma=1, zeta=0)", "gnedin(gamma=2, zeta=1)"),
        *("iid_sticks(", "coagulate(", "fragment(", "with_dust(", "normalise=true"),
    ]:
        assert spelling in spellings


def test_priors_are_drawn_only_on_request():
    models = drawn(strategies.models(numerical=True), 60)
    priors = [model for model in models if "with_prior" in repr(model)]
    assert priors
    for model in priors[:5]:
        assert model.eppf((2,)) + model.eppf((1, 1)) == pytest.approx(1, rel=1e-13)
