"""`fit`, against likelihoods that are written out afresh and maximised by other means."""

import math
import pickle
import random
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest

import exactpart as ep
from exactpart.candidates.structure import structure_of
from exactpart.formulas.evaluation import Blocks
from exactpart.inference import fit as fitting

SMALL = (52, 9, 8, 4, 4, 2, 2) + (1,) * 8
EVEN = (30, 22, 17, 12, 9, 7, 4, 3, 2, 2, 1, 1)


def pitman_yor(sizes, sigma, theta, log=np.log):
    """One factor for each item. It takes arrays, or mpmath's numbers and logarithm."""
    opens = sum(log(theta + i * sigma) for i in range(1, len(sizes)))
    joins = sum(log(i - sigma) for size in sizes for i in range(1, size))
    return opens + joins - sum(log(theta + i) for i in range(1, sum(sizes)))


def best_on_a_grid(sizes):
    sigma, t = np.meshgrid(np.linspace(0, 0.995, 90), np.exp(np.linspace(-6, 10, 130)))
    gamma, m = np.meshgrid(np.exp(np.linspace(-6, 9, 110)), np.arange(len(sizes), 200))
    return max(pitman_yor(sizes, *x).max() for x in [(sigma, t - sigma), (-gamma, m * gamma)])


def stationary(f, start):
    """Solve for a zero gradient by Newton's method, with plain differences at 90 digits."""
    with mpmath.workdps(90):
        x, h = mpmath.matrix([mpmath.mpf(str(y)) for y in start]), mpmath.mpf("1e-30")
        steps = [mpmath.eye(len(x))[:, i] * h for i in range(len(x))]

        def gradient(x):
            return mpmath.matrix([(f(*(x + e)) - f(*(x - e))) / (2 * h) for e in steps])

        for _ in range(12):
            g = gradient(x)
            hessian = mpmath.matrix([list((gradient(x + e) - g) / h) for e in steps])
            x -= (move := mpmath.lu_solve(hessian, g))
            if mpmath.norm(move) < 1e-15:
                return list(x), f(*x)
    raise AssertionError("no convergence")


def assert_digits(found, expected, digits=15):
    assert Fraction(str(found)) == Fraction(mpmath.nstr(expected, digits))


def test_an_interior_maximum_has_the_digits_of_an_independent_root():
    found = ep.fit("pitman_yor()", SMALL, digits=25)
    (sigma, theta), top = stationary(lambda *x: pitman_yor(SMALL, *x, mpmath.log), found.values())
    for x, expected in (found["sigma"], sigma), (found["theta"], theta), (found.log_eppf, top):
        assert_digits(x, expected, 25)
    assert found.is_global


def test_the_negative_branch_is_searched_and_subs_keeps_its_equation():
    found = pickle.loads(pickle.dumps(ep.fit("pitman_yor()", EVEN)))
    urn = ep.fit("dirichlet_multinomial()", EVEN)
    m = urn["m"]
    assert type(m) is int and found.is_global and urn.is_global

    def profile(m):
        return stationary(lambda g: pitman_yor(EVEN, -g, m * g, mpmath.log), [urn["gamma"]])

    (gamma,), top = profile(m)
    assert profile(m + 1)[1] < top > profile(m - 1)[1]
    assert_digits(urn["gamma"], gamma)
    assert str(found["sigma"]) == f"-{urn['gamma']}"
    assert_digits(ep.pitman_yor().subs(found).log_eppf(EVEN), top)
    assert f"θ = −{m}σ" in found.to_text()


@pytest.mark.parametrize(
    ("sizes", "where", "on_edge"),
    [
        (EVEN, "sigma >= 0", lambda x: (0, x)),
        (SMALL, "sigma <= 1/3", lambda x: (mpmath.mpf(1) / 3, x)),
        (SMALL, "sigma + theta <= 1/3", lambda x: (mpmath.mpf(1) / 3 - x, x)),
    ],
)
def test_a_maximum_on_a_boundary(sizes, where, on_edge):
    model = ep.pitman_yor(where=where)
    found = ep.fit(model, sizes)
    (theta,), top = stationary(
        lambda x: pitman_yor(sizes, *on_edge(x), mpmath.log), [found["theta"]]
    )
    assert_digits(found["theta"], theta)
    assert_digits(found["sigma"], on_edge(theta)[0])
    assert_digits(model.subs(found).log_eppf(sizes), top)
    assert found.is_global


@pytest.mark.parametrize("seed", range(24))
def test_no_point_of_a_grid_beats_the_fit_of_a_random_sample(seed):
    rng = random.Random(seed)
    tail = rng.choice([0.8, 1.3, 3])
    base = rng.choice([1, 1, 3])
    sizes = [min(int(base * rng.paretovariate(tail)), 60) for _ in range(rng.randint(3, 14))]
    best = best_on_a_grid(sizes)
    try:
        found = ep.fit("pitman_yor()", sizes)
    except ep.ExactpartError as error:  # then equally likely species are more likely still
        k, n = len(sizes), sum(sizes)
        assert ("has no maximum" if k == n else "had not begun to fall") in str(error)
        limit = max(math.log(math.perm(m, k)) - n * math.log(m) for m in range(k, 500))
        assert k == n or best < limit
    else:
        assert found.is_global
        at_fit = pitman_yor(sizes, float(found["sigma"]), float(found["theta"]))
        assert best - 1e-9 < float(found.log_eppf) == pytest.approx(at_fit)


def test_the_proof_refuses_a_maximum_that_is_only_local():
    from exactpart.arithmetic.precision import at_precision
    from exactpart.formulas.evaluation import condition_of
    from exactpart.inference.fitting import charts, climbing, critical_points, maxima, of_models
    from exactpart.inference.fitting.pitman_yor import is_global
    from exactpart.models.model import candidate_of

    def first_peak(model, sizes):
        candidate = candidate_of(ep.parse(model))
        pieces = charts.charts_of(condition_of(candidate.stated_range), candidate.parameters)
        surface = climbing.Surface(of_models.likelihood_of(candidate, Blocks(sizes)), pieces[0])
        return maxima.Maximum(climbing.peaks_on(surface, False)[0]), pieces, surface, candidate

    with at_precision(128):
        peak, pieces, _, candidate = first_peak("pitman_yor()", EVEN)  # at σ = 0
        weights = structure_of(candidate).pitman_yor
        assert is_global(peak, pieces[:1], weights, Blocks(EVEN), True)
        assert not is_global(peak, pieces, weights, Blocks(EVEN), True)
        peak, _, surface, _ = first_peak("paintbox([p, 1 - p])", (7, 3))  # which has a twin
        assert not critical_points.is_highest_on(surface, peak)


@pytest.mark.parametrize("sizes", [(2, 1, 1, 1, 1, 1), (3, 2, 2, 1, 1, 1, 1), (5, 5, 5), (7,)])
def test_a_whole_number_is_the_best_of_all(sizes):
    def likelihood(m):
        return Fraction(math.perm(m, len(sizes)), m ** sum(sizes))

    found = ep.fit("coupon()", sizes)
    assert found == {"m": max(range(1, 300), key=likelihood)} and found.is_global


def test_gnedin_is_proved_by_isolating_the_roots_of_its_derivative():
    n, k = sum(SMALL), len(SMALL)

    def log_v(g):
        rf = mpmath.rf
        return mpmath.log(rf(1 - g, k - 1) * rf(g, n - k) / rf(1 + g, n - 1))

    found = ep.fit("gnedin()", SMALL)
    assert_digits(found["gamma"], stationary(log_v, found.values())[0][0])
    assert found.is_global
    assert ep.fit("gnedin()", (1, 1, 1)) == {"gamma": 0} and ep.fit("gnedin()", (4,)).log_eppf == 0


def test_three_parameters_of_a_mixture():
    found = ep.fit("mixture([(1/3, pitman_yor()), (2/3, crp())])", SMALL)
    assert found == {**ep.fit("pitman_yor()", SMALL), **ep.fit("crp()", SMALL)}
    assert not found.is_global and "not proved global" in found.to_text()


@pytest.mark.parametrize(
    "model",
    [
        "weights(n_j, alpha)",
        "eppf(alpha^k*prod((n_j - 1)!)/rf(alpha, n))",
        "eppf(alpha^k*prod(Gamma(n_j))*Gamma(alpha)/Gamma(alpha + n))",
    ],
)
def test_any_spelling_of_the_restaurant_has_its_fit(model):
    (alpha,), _ = stationary(lambda x: pitman_yor(SMALL, 0, x, mpmath.log), [5])
    assert_digits(ep.fit(model, SMALL)["alpha"], alpha)


def test_the_generalised_gamma_has_the_maximum_of_its_alternating_sum():
    sizes = (6, 2, 1, 1, 1)
    n, k = sum(sizes), len(sizes)

    def log_p(sigma, beta):
        terms = (
            (-1) ** i
            * math.comb(n - 1, i)
            * beta ** (i / sigma)
            * mpmath.gammainc(k - i / sigma, beta)
            for i in range(n)
        )
        blocks = mpmath.fprod(mpmath.rf(1 - sigma, size - 1) for size in sizes)
        return mpmath.log(mpmath.exp(beta) * sigma ** (k - 1) * sum(terms) * blocks / math.gamma(n))

    found = ep.fit("generalized_gamma()", sizes)
    (sigma, beta), top = stationary(log_p, found.values())
    for x, expected in (found["sigma"], sigma), (found["beta"], beta), (found.log_eppf, top):
        assert_digits(x, expected)


def test_the_cost_does_not_grow_with_n():
    """With k = 2, α/(α)_n is greatest where α(ψ(α + n) - ψ(α + 1)) = 1."""
    n = 10**12
    with mpmath.workdps(40):
        alpha = mpmath.findroot(
            lambda a: a * (mpmath.psi(0, a + n) - mpmath.psi(0, a + 1)) - 1, 0.03
        )
    assert_digits(ep.fit("crp()", (n - 1, 1))["alpha"], alpha)


@pytest.mark.parametrize(
    ("model", "sizes", "words"),
    [
        ("crp()", (1, 1, 1), "no maximum.*alpha runs off to infinity.*all singletons"),
        ("crp()", (5,), "no maximum.*alpha tends to 0.*one block"),
        ("coupon()", (1, 1), "m runs off to infinity"),
        ("pitman_yor()", (5,), "no single maximum: it is 1 at sigma = -1, theta = 1, and at"),
        ("pitman_yor()", (1,) * 5_000, "no maximum.*all singletons"),
        ("dirichlet_multinomial()", (1, 1, 1), "no maximum.*m runs off to infinity"),
        (ep.weights("n_j", "a^2", where="a < 0"), (1, 1), "a runs off to minus infinity"),
        (ep.pitman_yor(where="sigma >= 0"), (4,), "sigma stays at 1/2 and theta tends to -1/2"),
        ("weights(n_j, 1/a)", (1, 1, 1), "no maximum.*a tends to 0"),
        ("mixture([(1/3, crp(a)), (2/3, crp(b))])", (4,), "a tends to 0 and b tends to 0"),
        ("paintbox([p, 1 - p])", (2, 1, 1), "probability above 0"),
        ("weights(n_j^r, 1)", SMALL, "not exchangeable"),
        ("crp(1)", SMALL, "has none"),
        ("crp(a + b + c + d)", SMALL, "one to three"),
        ("crp()", (1,), "needs two"),
        ("paintbox([p, 1 - p])", (700, 300), "past the limit of 100"),
        ("gnedin(zeta=z)", (3000, 1), "past the limit of 2,000"),
    ],
)
def test_no_answer_is_given_where_there_is_none(model, sizes, words):
    with pytest.raises(ep.InputError, match=words):
        ep.fit(model, sizes)


@pytest.mark.parametrize(
    ("model", "sizes", "words"),
    [
        ("pitman_yor()", (5, 5, 5), r"went as far as sigma = -1.9\d*e\+130"),
        ("dirichlet_multinomial()", SMALL, r"went as far as .* m = 1.9\d*e\+130"),
        ("crp(a/10^160)", SMALL, "went as far as"),  # which has a maximum, further on
        (ep.crp(where="alpha < 5"), (1, 1, 1), "went as far as alpha = 5"),
        ("paintbox([p, 1 - p])", (7, 3), "As far as 28 digits show.* p = 0.318.* p = 0.681"),
        (ep.crp("floor(a) + 1", where="0 < a < 10"), (3, 2, 1, 1), "ended near a = 2"),
        (ep.crp("max(a - 10^20, 0)", where="a > 0"), (2, 1), "could not be shown to be above 0"),
    ],
)
def test_a_search_that_proves_nothing_says_how_far_it_went(model, sizes, words):
    with pytest.raises(ep.UndecidedError, match=words):
        ep.fit(model, sizes)


@pytest.mark.parametrize("scale", [Fraction(10) ** 60, Fraction(10) ** -60])
def test_a_maximum_far_out_is_found(scale):
    found = ep.fit(f"crp(a/({scale}))", SMALL)
    assert Fraction(str(found["a"])) == Fraction(str(ep.fit("crp()", SMALL)["alpha"])) * scale


def test_a_prior_may_expect_far_more_species_than_were_seen():
    def log_p(rate):
        m = np.arange(9, 10_000)
        poisson = (m - 1) * math.log(rate) - rate - np.array([*map(math.lgamma, m)])
        return np.logaddexp.reduce(poisson + pitman_yor(sizes, -0.01, m / 100))

    sizes = (2,) + (1,) * 8
    found = ep.fit("with_prior(dirichlet_multinomial(gamma=1/100), m=1+Poisson(lam))", sizes)
    rate = float(found["lam"])
    assert log_p(rate - 5) < log_p(rate) > log_p(rate + 5)
    assert float(found.log_eppf) == pytest.approx(log_p(rate))


@pytest.mark.parametrize("cap", [1, 2])
def test_the_digits_do_not_depend_on_the_length_of_flints_series(monkeypatch, cap):
    monkeypatch.setattr(flint.ctx, "cap", cap)
    found = ep.fit("crp()", SMALL, digits=40)
    (alpha,), _ = stationary(lambda x: pitman_yor(SMALL, 0, x, mpmath.log), found.values())
    assert_digits(found["alpha"], alpha, 40)
    assert flint.ctx.cap == cap


@pytest.mark.parametrize("sizes", [SMALL, EVEN])  # on both sides of 100 items
def test_a_wrong_likelihood_gives_no_fit(monkeypatch, sizes):
    right, other = fitting.likelihood_of, Blocks((*sizes, 1))
    monkeypatch.setattr(fitting, "likelihood_of", lambda model, blocks: right(model, other))
    with pytest.raises(ep.InternalError, match="with those values put into the model"):
        ep.fit("crp()", sizes)


def test_parameters_that_the_sample_cannot_tell_apart_are_undecided():
    with pytest.raises(ep.UndecidedError, match="may not determine"):
        ep.fit("crp(a*b)", SMALL)


def test_the_coupon_collector_may_have_a_real_number_of_coupons():
    model = ep.parse("weights(1, a - k)", where="a >= 5")  # a law of 5 items
    root = mpmath.findroot(lambda a: 1 / (a - 1) + 1 / (a - 2) + 1 / (a - 3) - 4 / a, 8)
    assert float(ep.fit(model, (2, 1, 1, 1))["a"]) == pytest.approx(float(root), rel=1e-13)
    assert ep.fit(model, (3, 2)) == {"a": 5}


@pytest.mark.parametrize(
    ("model", "sizes", "words"),
    [
        ("pitman_yor()", (5, 5, 5), r"rising as sigma runs off to minus infinity.*fit coupon\(\)"),
        ("dirichlet_multinomial()", SMALL, r"gamma tends to 0 and m runs off.*fit crp\(\)"),
        (ep.crp(where="alpha < 5"), (1, 1, 1), "rising as alpha tends to 5.*Bound the range"),
    ],
)
def test_a_search_that_runs_off_says_where_and_what_to_fit_instead(model, sizes, words):
    with pytest.raises(ep.UndecidedError, match=words):
        ep.fit(model, sizes)


@pytest.mark.parametrize("n", [3, 500])
@pytest.mark.parametrize(
    ("rule", "best"),
    [
        ("weights(a*n_j, 1) where a >= 0", 0),
        ("weights((a - 2)*n_j, 3) where 2 <= a <= 5", 2),
        ("weights(a*(n_j - 1/2), 1 + a*k/2) where a >= 0", 0),
    ],
)
def test_a_maximum_is_found_where_the_old_blocks_weigh_nothing(rule, best, n):
    found = ep.fit(rule, (1,) * n)
    assert found == {"a": best} and found.log_eppf == 0


def test_a_factor_of_0_is_no_proof_that_a_product_with_a_pole_is_0():
    from flint import arb

    from exactpart.arithmetic.products import Product
    from exactpart.arithmetic.values import Undefined, symbol
    from exactpart.inference.fitting.jets import Jet
    from exactpart.inference.fitting.likelihood import Factors, Impossible

    product = Factors(Product([(symbol("a"), 1), (symbol("b"), -1)]))
    with pytest.raises(Impossible):
        product.at({"a": Jet(arb(0)), "b": Jet(arb(1))})
    with pytest.raises(Undefined) as caught:
        product.at({"a": Jet(arb(0)), "b": Jet(arb(0))})
    assert not isinstance(caught.value, Impossible)
