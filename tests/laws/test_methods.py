"""Every method that applies to a model gives the law that the plainest one gives.

And each kind of model gets the quickest method that its structure allows, however it is spelt.
"""

from dataclasses import replace
from functools import cache

import pytest

import exactpart as ep
from exactpart.arithmetic.enclosures import enclose
from exactpart.arithmetic.lifts import exactly
from exactpart.arithmetic.precision import at_precision
from exactpart.laws.block_counts import METHODS
from exactpart.laws.block_sizes import FIRST_METHODS, LARGEST_METHODS, MULTIPLICITY_METHODS
from exactpart.laws.shapes import PARTITION_METHODS, SHAPE_METHODS
from exactpart.models.model import candidate_of
from exactpart.models.requests import make_request

TABLES = {
    "blocks": METHODS,
    "shapes": SHAPE_METHODS,
    "partitions": PARTITION_METHODS,
    "largest": LARGEST_METHODS,
    "first": FIRST_METHODS,
    "multiplicity": MULTIPLICITY_METHODS,
}
PITMAN_YOR = [
    "pitman_yor(sigma=1/3, theta=2)",
    "weights(3 n_j - 1, k + 6)",
    "eppf(rf(7, k - 1) prod(3^(n_j - 1) rf(2/3, n_j - 1))/(3^(n - 1) rf(3, n - 1)))",
    "size_biased_sticks(a=2/3, b=2 + j/3)",
]
MIXTURE = "mixture([(1/2, crp(1)), (1/2, coupon(3))])"
MODELS = [
    *PITMAN_YOR,
    MIXTURE,
    "crp(3/2)",
    "coupon(4)",
    "gnedin(gamma=1/3)",
    "product_partition(n_j^2)",
    "paintbox([1/2, 1/4])",
    "with_dust(crp(1), 1/3)",
    "weights(1, 2)",
    "weights(n_j^2, 1)",
]
SAMPLES = [(), (2, 1), (3, 1, 1, 1)]
N = 6

model_of = cache(ep.parse)


def request_for(model, n, digits=None, given=None):
    return make_request(candidate_of(model_of(model)), n, digits, True, given)


def laws_by_method(table, request):
    attempts = {method.name: method.attempt(request) for method in table}
    return {name: masses for name, masses in attempts.items() if masses is not None}


def positive(masses):
    return {outcome: p for outcome, p in masses.by_outcome(exactly).items() if p != 0}


@pytest.mark.parametrize("given", SAMPLES)
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("law", TABLES)
def test_each_method_that_applies_agrees_with_the_plainest(law, model, given):
    *others, plainest = laws_by_method(TABLES[law], request_for(model, N, given=given)).values()
    expected = positive(plainest)
    assert sum(expected.values()) == 1
    for masses in others:
        assert positive(masses) == expected


@pytest.mark.parametrize("model", [*PITMAN_YOR[:3], MIXTURE, "product_partition(n_j^2)"])
@pytest.mark.parametrize("law", ["blocks", "largest", "first", "multiplicity"])
def test_in_balls_each_method_encloses_the_exact_law(law, model):
    request = replace(request_for(model, 12), r=2)
    expected = positive(TABLES[law][-1].attempt(request))
    for masses in laws_by_method(TABLES[law], replace(request, digits=20)).values():
        with at_precision(128):
            balls = masses.by_outcome(enclose)
            assert all(balls[x].overlaps(enclose(p)) for x, p in expected.items())
            assert all(balls[x].rad() < 1e-20 for x in expected)


@pytest.mark.parametrize("law", TABLES)
def test_those_models_reach_every_method(law):
    requests = (request_for(model, N, given=given) for model in MODELS for given in SAMPLES)
    used = {name for request in requests for name in laws_by_method(TABLES[law], request)}
    assert used == {method.name for method in TABLES[law]}


def first_method(table, request):
    return next(method.name for method in table if method.attempt(request) is not None)


@pytest.mark.parametrize(
    ("model", "method"),
    [
        *((model, "a row of Stirling numbers") for model in PITMAN_YOR),
        ("gnedin(gamma=1/3)", "a row of Stirling numbers"),
        ("generalized_gamma(sigma=1/2, beta=1)", "a row of Stirling numbers"),
        ("product_partition(n_j^2)", "powers of a series"),
        ("paintbox([1/2, 1/4])", "the model's own"),
        (MIXTURE, "the model's own"),
        ("weights(1, 2)", "a chain over the number of blocks"),
        ("weights(n_j^2, 1)", "from the shapes"),
    ],
)
def test_the_number_of_blocks_gets_the_quickest_method(model, method):
    assert first_method(METHODS, request_for(model, 12, digits=10)) == method


@pytest.mark.parametrize("model", [*PITMAN_YOR, "gnedin(gamma=1/3)", "coupon(4)"])
def test_shapes_of_a_gibbs_form_are_products(model):
    assert first_method(SHAPE_METHODS, request_for(model, 12)) == "products of a Gibbs form"
