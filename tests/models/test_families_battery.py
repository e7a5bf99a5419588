"""What must hold of every family and construction."""

import pickle
from collections import Counter
from fractions import Fraction
from math import log, sqrt

import pytest

import exactpart as ep
from exactpart.families.spelling import families, modules_of_models

N = 5
# Each symbolic model, with values in its range.
SYMBOLIC = {
    "crp()": {"alpha": "3/2"},
    "pitman_yor()": {"sigma": "1/3", "theta": "-1/4"},
    "dirichlet_multinomial()": {"m": 3, "gamma": "1/2"},
    "coupon()": {"m": 4},
    "gnedin()": {"gamma": "1/3"},
    "gnedin(zeta=zeta)": {"gamma": 7, "zeta": 12},
    "gibbs(v=a^k/rf(a, n), sigma=0)": {"a": 2},
    "mixture([(w, crp(a)), (1 - w, coupon(m))])": {"w": "1/3", "a": 2, "m": 2},
    "product_partition(a*(n_j - 1)!, v=1/rf(a, n))": {"a": 2},
    "from_compositions({(2, 3): p, (1, 1, 3): 1 - p})": {"p": "1/5"},
    "paintbox(x, y)": {"x": "1/2", "y": "1/5"},
    "size_biased_sticks(a=1 - sigma, b=theta + j*sigma)": {"sigma": "1/2", "theta": 1},
    "product_partition((n_j - 1)!, v=a^k, normalise=true) where a > 0": {"a": 2},
    "iid_sticks()": {"w": "1/3"},
    "iid_sticks(Beta(a=a, b=b))": {"a": 2, "b": "1/2"},
    "coagulate(crp(a), coupon(m))": {"a": 2, "m": 3},
    "fragment(pitman_yor(theta=1), iid_sticks(w))": {"w": "1/2", "sigma": "1/3"},
    "with_dust(crp())": {"alpha": 2, "w": "1/4"},
}
NUMERIC = [
    "crp(1)",
    "pitman_yor(sigma=0, theta=2)",
    "pitman_yor(sigma=1/2, theta=0)",
    "dirichlet_multinomial(m=1, gamma=2)",
    "dirichlet_multinomial(m=3, gamma=1/2)",
    "coupon(1)",
    "coupon(3)",
    "gnedin(gamma=0)",
    "gnedin(gamma=1)",
    "gnedin(gamma=1/2, zeta=3)",
    "gnedin(gamma=7, zeta=10)",
    "gibbs(v=sigma^(k - 1)*(k - 1)!/(n - 1)!, sigma=1/2)",
    "gibbs(v=ff(3, k)/rf(3, n), sigma=-1)",
    "generalized_gamma(sigma=1/2, beta=1)",
    "generalized_gamma(sigma=3/10, beta=0)",
    "mixture([(1/2, crp(1)), (1/2, crp(2))])",
    "mixture([(1/4, dirichlet_multinomial(m=1, gamma=1)), (3/4, paintbox(1/2)), (0, coupon(2))])",
    "mixture([(1/3, generalized_gamma(sigma=1/4, beta=2)), (2/3, mixture([(1, coupon(2))]))])",
    "product_partition(2*(n_j - 1)!)",
    "from_compositions({(2, 3): 1/2, (3, 2): 1/4, (1, 1, 3): 1/8, (5,): 1/8})",
    "paintbox()",
    "paintbox(1)",
    "paintbox(1/2, 1/4)",
    "paintbox(1/3, 1/3, 0, 1/3)",
    "size_biased_sticks(a=1, b=2)",
    "size_biased_sticks(a=2, b=3 - j)",
    "product_partition(n_j!, v=ff(4, k)/n, normalise=true)",
    "iid_sticks(1)",
    "iid_sticks(Beta(a=2, b=1/2))",
    "iid_sticks(Uniform(low=1/4, high=1/2))",
    "with_prior(crp(), alpha=Gamma(shape=2, rate=1))",
    "with_prior(dirichlet_multinomial(gamma=1/m), m=1 + Poisson(1))",
    "with_prior(with_dust(coupon(2)), w=Beta(a=1, b=2))",
    "coagulate(gnedin(gamma=1/2), paintbox(1/2, 1/4))",
    "coagulate(pitman_yor(sigma=1/2, theta=1), pitman_yor(sigma=1/3, theta=2))",
    "fragment(coupon(2), with_dust(crp(1), 1/3))",
    "with_dust(crp(1), 1)",
    "with_dust(generalized_gamma(sigma=1/2, beta=1), 1/5)",
]
every_numeric = pytest.mark.parametrize("text", NUMERIC)
every_model = pytest.mark.parametrize("text", [*NUMERIC, *SYMBOLIC])


def expected(text, value):
    """Exactly that value, but for the models whose values are decimals."""
    is_numerical = "generalized_gamma" in text or "with_prior" in text
    return pytest.approx(value, rel=1e-13) if is_numerical else value


def listed_law(model, n, outcome):
    law = Counter()
    for partition in ep.set_partitions(n):
        law[outcome(partition)] += model.probability(partition)
    return {x: p for x, p in law.items() if p}


def test_battery_and_catalogue_cover_every_model():
    names = set(modules_of_models()) - {"weights", "ppf", "eppf", "history", "joint_of"}
    assert {text.partition("(")[0] for text in NUMERIC} == names
    assert {family.name for family in families()} == names
    assert all(callable(getattr(ep, name)) for name in names)


@every_numeric
def test_probabilities_sum_to_one(text):
    assert listed_law(ep.parse(text), N, lambda partition: None)[None] == expected(text, 1)


@every_numeric
def test_fewer_items_have_the_marginal_law(text):
    model = ep.parse(text)
    margin = listed_law(model, N, lambda partition: partition.restrict(N - 1))
    assert margin == expected(text, listed_law(model, N - 1, lambda partition: partition))


@every_numeric
def test_predictive_is_a_ratio_of_eppfs(text):
    model = ep.parse(text)
    for sizes in filter(model.eppf, [(2,), (1, 1), (2, 1), (1, 3)]):
        children = [(*sizes[:j], sizes[j] + 1, *sizes[j + 1 :]) for j in range(len(sizes))]
        ratios = [model.eppf(child) / model.eppf(sizes) for child in [*children, (*sizes, 1)]]
        assert list(model.predictive(sizes)) == expected(text, ratios)


@every_model
def test_it_passes_check_by_proof_and_by_enumeration(text):
    status = "verified" if "from_compositions" in text else "proved"
    assert ep.check(text).status == status
    listed = ep.check(text, N, method="enumerate")
    assert (listed.status, listed.n) == ("verified", N)


@every_numeric
def test_fast_laws_equal_sums_over_set_partitions(text):
    model = ep.parse(text)
    for law, outcome in [
        (ep.block_count_law, lambda partition: partition.k),
        (ep.shape_law, lambda partition: partition.shape),
        (ep.partition_law, lambda partition: partition),
    ]:
        listed = listed_law(model, N, outcome)
        assert dict(law(model, N)) == expected(text, listed)
    decimals = {k: float(p) for k, p in ep.block_count_law(model, N, digits=15).items()}
    listed = listed_law(model, N, lambda partition: partition.k)
    assert decimals == pytest.approx({k: float(p) for k, p in listed.items()}, rel=1e-13)


@every_model
def test_it_gets_the_tree_the_counts_the_predictions_and_solve(text):
    model = ep.parse(text)
    assert len(ep.partition_tree(3, model)) >= 3
    assert ep.check_counts(4, model).status == "verified"
    assert ep.predictive_table(model, 2).rows
    found = ep.solve(model, 4)
    assert found.complete and found.solutions
    assert all(ep.check(x.model, 4) for x in found.solutions)


@every_numeric
def test_sampler_has_its_law(text):
    model, size = ep.parse(text), 3000
    counts = Counter(map(tuple, ep.sample(model, 4, size=size, rng=1).tolist()))
    law = listed_law(model, 4, lambda partition: partition.labels)
    assert set(counts) <= set(law)
    bound = log(2 * len(law) / 1e-6)  # Bernstein's inequality, at the level 1e-6
    for labels, p in law.items():
        assert abs(counts[labels] - size * p) <= sqrt(2 * size * p * bound) + 2 * bound / 3


@every_model
def test_it_pickles_and_its_repr_reads_back(text):
    model = ep.parse(text)
    value = model.eppf((2, 1))
    for copy in (pickle.loads(pickle.dumps(model)), ep.parse(repr(model))):
        assert (repr(copy), copy.where, copy.eppf((2, 1))) == (repr(model), model.where, value)


@pytest.mark.parametrize(("text", "values"), SYMBOLIC.items())
def test_values_may_go_in_before_or_after(text, values):
    model = ep.parse(text)
    assert set(model.parameters) == set(values)
    member = model.subs(**values)
    assert member.parameters == ()
    for shape in ep.shapes(4):
        after = model.eppf(shape)
        if not isinstance(after, Fraction):
            after = after.subs({x: values[x.name] for x in after.free_symbols})
        assert member.eppf(shape) == ep.parse(repr(member)).eppf(shape) == Fraction(str(after))


@pytest.mark.parametrize(("text", "values"), SYMBOLIC.items())
def test_where_narrows_the_range(text, values):
    name, value = next(iter(values.items()))
    model = ep.parse(text, where=f"{name} <= {value}")
    assert model.subs(**values).parameters == ()
    for narrow in (model, ep.parse(repr(model))):
        with pytest.raises(ep.InputError, match="outside"):
            narrow.subs(**{**values, name: f"{value} + 1"})
