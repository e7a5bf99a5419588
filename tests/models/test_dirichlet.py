"""The Dirichlet distribution and process, against integrals, urns and each other."""

import math
import pickle
from collections import Counter
from fractions import Fraction as F
from itertools import product
from statistics import fmean, median

import numpy
import pytest
import sympy
from sympy import FiniteSet, Interval, Rational, S, oo, stats

import exactpart as ep

a, b, x, y = sympy.symbols("a b x y", positive=True)
COLOURS = {"red": "1/2", "green": "1/3", "blue": "1/6"}
NORMAL = stats.Normal("x", 0, 1)
HALVES = [Interval(-oo, 0), Interval.open(0, oo)]


@pytest.mark.parametrize("powers", [(0, 0, 0), (1, 0, 0), (2, 0, 1), (1, 1, 3)])
def test_moments_are_integrals_of_the_density(powers):
    law = ep.Dirichlet([2, 1, 3])
    integrand = law.density([x, y]) * x ** powers[0] * y ** powers[1] * (1 - x - y) ** powers[2]
    assert law.moment(powers) == sympy.integrate(integrand.expand(), (y, 0, 1 - x), (x, 0, 1))


def test_mean_and_covariance_follow_from_the_moments():
    law, units = ep.Dirichlet([a, b, "1/2"]), numpy.eye(3, dtype=int)
    for i, j in product(range(3), repeat=2):
        expected = law.moment(units[i] + units[j]) - law.mean()[i] * law.mean()[j]
        assert sympy.cancel(law.covariance()[i][j] - expected) == 0
    assert law.variance() == tuple(law.covariance()[i][i] for i in range(3))


def test_irrational_densities_and_moments_are_exact():
    assert ep.Dirichlet([0.5, 0.5]).density(["1/2", "1/2"]) == 2 / sympy.pi
    assert ep.Dirichlet([1, 1]).moment(["1/2", 0]) == F(2, 3)
    assert ep.Dirichlet([1, 2]).density([0, 1]) == 2


def test_dirichlet_multinomial_probabilities_are_those_of_an_urn():
    start, law = [F(1, 2), F(2), F(1)], Counter()
    for draws in product(range(3), repeat=4):
        urn, p = list(start), 1
        for colour in draws:
            p, urn[colour] = p * urn[colour] / sum(urn), urn[colour] + 1
        law[tuple(map(draws.count, range(3)))] += p
    assert {counts: ep.Dirichlet(start).dirichlet_multinomial(counts) for counts in law} == law


def test_the_posterior_is_bayes_rule():
    prior, counts, p = ep.Dirichlet([2, 1, 3]), [2, 0, 1], ["1/5", "3/10", "1/2"]
    joint = prior.density(p) * prior.multinomial(counts, p)
    assert prior.posterior(counts).density(p) == joint / prior.dirichlet_multinomial(counts)
    assert ep.Dirichlet([a, b]).posterior([2, 1]).a == (a + 2, b + 1)


@pytest.mark.parametrize(
    ("base", "cells", "observations", "counts"),
    [
        (COLOURS, [{"red", "blue"}, {"green"}], ["red", "green", "blue"], [2, 1]),
        (COLOURS, [FiniteSet("red", "blue"), "green"], ["green"], [0, 1]),
        (stats.Die("d"), [Interval(1, 2), range(3, 7)], [2, 2, 6], [2, 1]),
        (NORMAL, HALVES, [0, 0.1, "1/10", -sympy.sqrt(2)], [2, 2]),
        (NORMAL, [Interval(-1, 1), S.Reals - Interval(-1, 1)], [1, 3.141592653589793], [1, 1]),
        (stats.Poisson("p", 2), [{0, 1}, Interval(2, oo)], [1, 5, 5], [1, 2]),
        (stats.Geometric("g", 0.5), [{1}, S.Naturals - {1}], [1, 3], [1, 1]),
    ],
)
def test_conditioning_commutes_with_taking_a_marginal(base, cells, observations, counts):
    process = ep.DirichletProcess(a, base)
    updated = process.posterior(observations)
    assert updated.marginal(cells) == process.marginal(cells).posterior(counts)
    assert updated == process.posterior(observations[:1]).posterior(observations[1:])
    assert sympy.simplify(sum(process.marginal(cells).a) - a) == 0
    for thing in (updated, updated.marginal(cells)):
        assert pickle.loads(pickle.dumps(thing)) == thing
        assert hash(pickle.loads(pickle.dumps(thing))) == hash(thing)


@pytest.mark.parametrize(
    ("base", "cell", "mass"),
    [
        (NORMAL, Interval(0, oo), F(1, 2)),
        (NORMAL, Interval(-1, 1), sympy.erf(sympy.sqrt(2) / 2)),
        (NORMAL, {0}, 0),
        (stats.Uniform("u", 0, 4), Interval(-3, 0.5), F(1, 8)),
        (stats.Exponential("e", b), Interval(x, oo), sympy.exp(-b * x)),
        (stats.Cauchy("c", 0, 1), Interval(0, 1), F(1, 4)),
        (stats.Beta("b", 2, 1), Interval(0, Rational(1, 2)), F(1, 4)),
        (stats.Poisson("p", 1), Interval.Ropen(0.5, 3), 3 / (2 * sympy.E)),
        (stats.Bernoulli("b", 0.3), {1}, F(3, 10)),
    ],
)
def test_a_cell_has_its_exact_mass(base, cell, mass):
    assert sympy.simplify(ep.DirichletProcess(1, base).base.probability(cell) - mass) == 0


def test_a_point_is_placed_by_exact_arithmetic_however_close_it_is():
    near = sympy.log(1 + Rational(1, 10**200))
    assert ep.DirichletProcess(2, NORMAL).posterior([near]).marginal(HALVES).a == (1, 2)


def test_the_predictive_has_atoms_beside_a_continuous_base():
    law = ep.DirichletProcess(2, NORMAL).predictive([1, 1, 2])
    assert (dict(law), law.rest) == ({1: F(2, 5), 2: F(1, 5)}, F(2, 5))
    assert ep.DirichletProcess(1, {0: 0.5, 1: 0.5}).predictive([0]) == {0: F(3, 4), 1: F(1, 4)}


def test_a_cell_of_mass_zero_is_a_coordinate_that_is_always_zero():
    law = ep.DirichletProcess(2, stats.Uniform("u", 0, 1)).marginal(HALVES)
    assert (law.mean(), law.variance(), law.moment([1, 0])) == ((0, 1), (0, 0), 0)
    assert law.dirichlet_multinomial([0, 3]) == 1
    with pytest.raises(ep.InputError, match="no density"):
        law.density([0, 1])
    with pytest.raises(ep.InputError, match="probability 0"):
        law.posterior([1, 0])


def test_intervals_may_share_an_end_only_while_it_has_no_mass():
    process, cells = ep.DirichletProcess(2, NORMAL), [Interval(-oo, 0), Interval(0, oo)]
    assert process.marginal(cells) == ep.Dirichlet([1, 1])
    with pytest.raises(ep.InputError, match="overlap in the point 0"):
        process.posterior([0]).marginal(cells)


def test_stick_moments_are_integrals_over_beta_sticks():
    process = ep.DirichletProcess(3, COLOURS)

    def mean(f):
        return sympy.integrate((f * 9 * (1 - x) ** 2 * (1 - y) ** 2).expand(), (x, 0, 1), (y, 0, 1))

    assert process.stick_moment(2, 3) == mean(((1 - x) * y) ** 3)
    assert process.joint_stick_moment([2, 1]) == mean(x**2 * (1 - x) * y)
    assert process.leftover_moment(2, 2) == mean(((1 - x) * (1 - y)) ** 2)


def test_the_partition_is_the_restaurant_unless_the_base_has_atoms():
    process = ep.DirichletProcess("3/2", NORMAL)
    assert process.partition() == ep.crp("3/2")
    discrete = [COLOURS, stats.Poisson("p", 1), stats.Die("d"), process.predictive([1])]
    for base in discrete:
        with pytest.raises(ep.InputError, match="has atoms"):
            ep.DirichletProcess(1, base).partition()


def test_pairs_from_the_urn_have_the_predictive_law():
    process, rng = ep.DirichletProcess(2, COLOURS), numpy.random.default_rng(1)
    seen = Counter(tuple(process.polya_urn(2, rng=rng)) for _ in range(1000))
    for first, second in product(COLOURS, repeat=2):
        expected = 1000 * process.base[first] * process.predictive([first])[second]
        assert abs(seen[first, second] - expected) < 4 * expected**0.5


@pytest.mark.parametrize(
    ("base", "middle", "slack"),
    [
        (stats.Normal("x", 100, 2), 100, 0.4),
        (stats.Gamma("g", 1, 3), 2.08, 0.5),
        (stats.Logistic("l", 1000, 1), 1000, 0.4),
        (stats.Poisson("p", 300), 300, 3),
    ],
)
def test_atoms_are_drawn_from_the_base(base, middle, slack):
    assert (
        abs(median(ep.DirichletProcess(1, base).stick_breaking(600, rng=1).atoms) - middle) < slack
    )


def test_broken_sticks_have_the_exact_means_and_report_what_is_left():
    process, rng = ep.DirichletProcess(2, COLOURS), numpy.random.default_rng(2)
    draws = [process.stick_breaking(3, rng=rng) for _ in range(2000)]
    assert fmean(x.weights[1] for x in draws) == pytest.approx(process.stick_moment(2), abs=0.02)
    assert fmean(x.leftover for x in draws) == pytest.approx(process.leftover_moment(3), abs=0.02)
    _, weights, leftover = process.stick_breaking(tolerance=1e-6, rng=3)
    assert leftover < 1e-6 <= leftover + weights[-1]
    assert sum(weights) + leftover == pytest.approx(1)


def test_a_users_text_stays_text_in_a_notebook():
    assert "<b>x" not in ep.DirichletProcess(1, {"<b>x": 1})._repr_html_()
    assert r"\frac{1}{2}, a" in ep.Dirichlet(["1/2", a])._repr_latex_()


FINITE = ep.DirichletProcess(1, COLOURS)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ep.Dirichlet([1, 0]), r"a=\[1, 0\] is outside"),
        (lambda: ep.Dirichlet([1, -a]), "outside"),
        (lambda: ep.Dirichlet([1, oo]), "a"),
        (lambda: ep.Dirichlet(3), "list of numbers"),
        (lambda: ep.Dirichlet([1, 1]).posterior([1]), "2 entries"),
        (lambda: ep.Dirichlet([1, 1]).posterior([1, "1/2"]), "whole numbers"),
        (lambda: ep.Dirichlet([1, 1]).density([1, 1]), "sum to 1"),
        (lambda: ep.Dirichlet(["1/2", 1]).density([0, 1]), "unbounded"),
        (lambda: ep.Dirichlet([1, 1]).moment([-1, 0]), "infinite"),
        (lambda: ep.DirichletProcess(0, COLOURS), "alpha=0"),
        (lambda: ep.DirichletProcess(1, {1: "1/2", 2: "2/3"}), "sum 7/6"),
        (lambda: ep.DirichletProcess(1, sympy.Max(NORMAL, 0)), "one sympy.stats variable"),
        (
            lambda: FINITE.marginal([{"red"}, {"red", "green", "blue"}]),
            "overlap in the point 'red'",
        ),
        (lambda: FINITE.marginal([{"red"}, {"blue"}]), "do not cover the point 'green'"),
        (lambda: FINITE.posterior(["Red"]), "'Red' is not a value"),
        (lambda: ep.DirichletProcess(1, NORMAL).base.probability((0, 1)), "write Interval"),
        (lambda: FINITE.posterior("red"), "must be a list"),
        (lambda: FINITE.stick_breaking(tolerance=0), "between 0 and 1"),
        (lambda: ep.DirichletProcess(a, COLOURS).polya_urn(3), "number in place of a"),
        (lambda: ep.DirichletProcess(1, NORMAL).marginal(HALVES[:1]), r"open\(0, oo\)"),
        (lambda: ep.DirichletProcess(1, NORMAL).marginal([*HALVES, Interval(1, 2)]), "overlap"),
    ],
)
def test_bad_input_gets_a_message(call, message):
    with pytest.raises(ep.InputError, match=message):
        call()


@pytest.mark.parametrize(
    "cells",
    [
        [(-oo, 0), (0, 1), (1, oo)],
        [(-numpy.inf, 0.0), [0, 1], (1, float("inf"))],
        [NORMAL < 0, (NORMAL >= 0) & (NORMAL < 1), NORMAL >= 1],
    ],
)
def test_cells_may_be_pairs_of_ends_or_comparisons(cells):
    process = ep.DirichletProcess(2, NORMAL).posterior([0.5])
    intervals = [Interval(-oo, 0), Interval(0, 1), Interval(1, oo)]
    assert process.marginal(cells) == process.marginal(intervals)


def test_an_end_with_mass_goes_where_a_comparison_puts_it_and_is_never_guessed():
    process = ep.DirichletProcess(2, NORMAL).posterior([0])
    assert process.marginal([NORMAL < 0, NORMAL >= 0]).a == (1, 2)
    assert process.marginal([NORMAL <= 0, NORMAL > 0]).a == (2, 1)
    assert process.marginal([sympy.Eq(NORMAL, 0), sympy.Ne(NORMAL, 0)]).a == (1, 2)
    with pytest.raises(ep.InputError, match="do not cover the point 0"):
        process.marginal([(-oo, 0), (0, oo)])


def test_a_discrete_base_predicts_values_that_have_not_been_seen():
    law = ep.DirichletProcess(2, stats.Geometric("x", Rational(1, 2))).predictive([1])
    assert (law[1], law[2], law.get(0)) == (F(2, 3), F(1, 6), None)


def test_two_categories_are_the_beta_distribution():
    assert ep.Dirichlet(2, 3).density(0.5) == 12 * F(1, 2) * F(1, 4)


@pytest.mark.parametrize(
    ("base", "middle"),
    [
        (stats.ExponentialPower("x", 5, 1, 3), 5),  # `math` has no incomplete gamma function
        (stats.Frechet("x", 2, 1, 1), 2.2),  # SymPy's formula divides by 0 at x = 1
        (stats.Hermite("x", 1, Rational(1, 100)), 1),  # a sum as far as x/2
    ],
)
def test_draws_from_awkward_distributions_have_their_median(base, middle):
    atoms = ep.DirichletProcess(1, base).stick_breaking(101, rng=1).atoms
    assert median(atoms) == pytest.approx(middle, abs=0.4)


def test_a_series_is_matched_by_its_labels():
    series = pytest.importorskip("pandas").Series
    prior, counts = ep.Dirichlet(series([1, 2], index=["a", "b"])), series([3, 4], index=["b", "a"])
    assert prior.posterior(counts).a == (5, 5)
    assert prior.posterior([0, 0]).posterior(counts).a == (5, 5)
    assert prior.posterior(series([4, 3])).a == (5, 5)
    assert prior.moment(counts) == prior.moment([4, 3])
    assert prior.dirichlet_multinomial(counts) == prior.dirichlet_multinomial([4, 3])
    p = series(["3/4", "1/4"], index=["b", "a"])
    assert prior.density(p) * 2 == 3
    assert prior.multinomial(series([1, 0], index=["a", "b"]), p) * 4 == 1
    with pytest.raises(ep.InputError, match="reindex"):
        prior.posterior(series([3, 4], index=["b", "c"]))
    with pytest.raises(ep.InputError, match="reindex"):
        ep.Dirichlet([1, 2]).posterior(series([1, 1, 0]).value_counts())


def test_large_counts_cancel_before_they_are_multiplied():
    found = ep.Dirichlet([1, 2, 3]).dirichlet_multinomial([100000, 200000, 300000])
    ways = math.comb(200001, 1) * math.comb(300002, 2)
    assert found == F(ways, math.comb(600005, 5))
    symbols = sympy.symbols("a b c", positive=True)
    found = ep.Dirichlet(symbols).dirichlet_multinomial([10, 20, 30])
    assert found.subs(zip(symbols, (1, 2, 3))) == sympy.Rational(21 * 496, math.comb(65, 5))


def test_a_sympy_dict_is_a_mapping_from_points_to_probabilities():
    base = {1: sympy.Rational(1, 4), 2: sympy.Rational(3, 4)}
    assert ep.DirichletProcess(2, sympy.Dict(base)) == ep.DirichletProcess(2, base)
