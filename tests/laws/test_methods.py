"""Each kind of model gets the method that its structure allows, however it is spelt."""

import sys

import pytest

import exactpart as ep

ROUTES = {
    "Stirling row": ("gibbs/stirling.py", None),
    "powers of a series": ("gibbs/series.py", "by_powers"),
    "chain": ("laws/chains.py", "run"),
    "chain over sizes": ("laws/chains.py", "_weights"),
    "Gibbs shapes": ("gibbs/shapes.py", None),
    "listed shapes": ("laws/shapes.py", "_eppf_by_shape"),
    "own block counts": (".py", "block_counts"),
    "linear sampler": ("sampling/linear.py", None),
    "cohesions": ("sampling/block_sizes.py", "shape"),
    "one at a time": ("sampling/sequential.py", None),
    "own sampler": (".py", "sampler"),
}


def routes_of(work):
    calls = set()

    def note(frame, event, argument):
        if (
            event == "call"
            and frame.f_code.co_flags & 1
            and "exactpart" in frame.f_code.co_filename
        ):
            calls.add((frame.f_code.co_filename.replace("\\", "/"), frame.f_code.co_name))

    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(None)
    return {
        route
        for route, (file, function) in ROUTES.items()
        if any(path.endswith(file) and function in (None, name) for path, name in calls)
    }


PITMAN_YOR = [
    "pitman_yor(sigma=1/3, theta=2)",
    "weights(3 n_j - 1, k + 6)",
    "eppf(rf(7, k - 1) prod(3^(n_j - 1) rf(2/3, n_j - 1))/(3^(n - 1) rf(3, n - 1)))",
    "size_biased_sticks(a=2/3, b=2 + j/3)",
]
SLOW = {"chain", "listed shapes", "one at a time"}


@pytest.mark.parametrize(
    ("model", "route"),
    [
        *((model, "Stirling row") for model in PITMAN_YOR),
        ("gnedin(gamma=1/3)", "Stirling row"),
        ("generalized_gamma(sigma=1/2, beta=1)", "Stirling row"),
        ("mixture([(1/2, crp(1)), (1/2, coupon(3))])", "Stirling row"),
        ("product_partition(n_j^2)", "powers of a series"),
        ("paintbox([1/2, 1/4])", "own block counts"),
    ],
)
def test_block_counts_list_no_states(model, route):
    routes = routes_of(lambda: dict(ep.block_count_law(model, 30, digits=10)))
    assert route in routes and not routes & SLOW


def test_a_linear_rule_that_is_not_exchangeable_is_a_chain_over_the_number_of_blocks():
    assert routes_of(lambda: dict(ep.block_count_law("weights(1, 2)", 30))) == {"chain"}


def test_any_other_rule_is_a_chain_over_sizes():
    assert "chain over sizes" in routes_of(lambda: dict(ep.block_count_law("weights(n_j^2, 1)", 9)))


@pytest.mark.parametrize("model", [*PITMAN_YOR, "gnedin(gamma=1/3)", "coupon(4)"])
def test_shapes_of_a_gibbs_form_are_products(model):
    routes = routes_of(lambda: dict(ep.shape_law(model, 12)))
    assert "Gibbs shapes" in routes and not routes & SLOW


@pytest.mark.parametrize(
    ("model", "route"),
    [
        *((model, "linear sampler") for model in PITMAN_YOR[:3]),
        ("gnedin(gamma=1/3)", "linear sampler"),
        ("generalized_gamma(sigma=1/2, beta=1)", "cohesions"),
        ("product_partition(n_j^2)", "cohesions"),
        ("paintbox([1/2, 1/4])", "own sampler"),
        ("weights(n_j^2, 1)", "one at a time"),
    ],
)
def test_samplers(model, route):
    routes = routes_of(lambda: ep.sample(model, 30, rng=1))
    assert route in routes and not routes & SLOW - {route}
