"""One partition of many items: its probability, logarithm and predictions, against plain loops."""

import math
import random
from fractions import Fraction as F

import mpmath
import pytest
import sympy
from flint import fmpq

import exactpart as ep
from exactpart.arithmetic.precision import at_precision
from exactpart.arithmetic.products import Product, rising_product
from exactpart.arithmetic.values import as_fraction
from exactpart.families.generalized_gamma import Coefficient, enclosed_row


def pitman_yor(sigma, theta):
    return lambda size, n, k: size - sigma if size else theta + k * sigma


def gnedin(gamma, zeta):
    return lambda size, n, k: (size + 1) * (n - k + gamma) if size else k * k - gamma * k + zeta


def seated(weight, sizes):
    """Multiply the chances of the items, block after block."""
    p, state = F(1), [1]
    for j, size in enumerate(sizes):
        for neighbours in range(j == 0, size):
            n, k = sum(state), len(state)
            p *= F(weight(neighbours, n, k)) / sum(weight(m, n, k) for m in (*state, 0))
            if not p:
                return p
            state[j : j + 1] = [neighbours + 1]
    return p


THIRD = pitman_yor(F(1, 3), F(5, 2))
MODELS = {
    "pitman_yor(sigma=1/3, theta=5/2)": [(1, THIRD)],
    "weights(6 n_j - 2, 15 + 2k)": [(1, THIRD)],
    "eppf(3^(1 - k) rf(17/2, k - 1) prod(Gamma(n_j - 1/3)/Gamma(2/3))/rf(7/2, n - 1))": [
        (1, THIRD)
    ],
    "pitman_yor(sigma=1/2, theta=-1/4)": [(1, pitman_yor(F(1, 2), F(-1, 4)))],
    "dirichlet_multinomial(m=5, gamma=2/3)": [(1, pitman_yor(F(-2, 3), F(10, 3)))],
    "coupon(6)": [(1, lambda size, n, k: 1 if size else 6 - k)],
    "eppf(binomial(6, k) k!/6^n)": [(1, lambda size, n, k: 1 if size else 6 - k)],
    "gnedin(gamma=1/2)": [(1, gnedin(F(1, 2), 0))],
    "gnedin(gamma=1, zeta=3)": [(1, gnedin(1, 3))],
    "gnedin(gamma=11, zeta=30)": [(1, gnedin(11, 30))],
    "product_partition(3 (n_j - 1)!)": [(1, pitman_yor(0, 3))],
    "eppf(prod((n_j - 1)!) (1/n! + 2^k/(n + 1)!)/2)": [
        (F(1, 2), pitman_yor(0, 1)),
        (F(1, 2), pitman_yor(0, 2)),
    ],
    "mixture([(1/2, gnedin(gamma=1/2)), (1/3, coupon(4)), (1/6, crp(2))])": [
        (F(1, 2), gnedin(F(1, 2), 0)),
        (F(1, 3), lambda size, n, k: 1 if size else 4 - k),
        (F(1, 6), pitman_yor(0, 2)),
    ],
}


def close(x, exact, digits):
    with mpmath.workdps(digits + 20):
        return abs(mpmath.mpf(str(x)) - exact) <= abs(exact) * mpmath.mpf(10) ** (1 - digits) / 2


@pytest.mark.parametrize("spelling", MODELS)
def test_probabilities_and_predictions_are_those_of_the_seating(spelling):
    def p(sizes):
        return sum(w * seated(weight, sizes) for w, weight in MODELS[spelling])

    model = ep.parse(spelling)
    for sizes in [(2, 1), (45,), (1,) * 33, (9, 30, 1, 4), (3, 20, 1, 7, 1, 12), (8, 9, 10, 11, 2)]:
        exact = p(sizes)
        assert model.eppf(sizes) == exact
        if exact == 0:
            assert model.eppf(sizes, digits=5) == 0
            assert model.log_eppf(sizes) == -math.inf
            with pytest.raises(ep.InputError, match="probability 0"):
                model.predictive(sizes)
            continue
        grown = [(*sizes[:j], m + 1, *sizes[j + 1 :]) for j, m in enumerate((*sizes, 0))]
        chances = tuple(p(c) / exact for c in grown)
        assert model.predictive(sizes) == chances
        with mpmath.workdps(60):
            number = lambda x: mpmath.mpf(x.numerator) / x.denominator  # noqa: E731
            assert close(model.eppf(sizes, digits=30), number(exact), 30)
            assert close(model.log_eppf(sizes, 30), mpmath.log(number(exact)), 30)
            for x, chance in zip(model.predictive(sizes, digits=30), chances, strict=True):
                assert close(x, number(chance), 30)


@pytest.mark.parametrize("least", [1, 10**9], ids=["sieve", "gcd"])
def test_a_long_product_is_in_lowest_terms(least, monkeypatch):
    monkeypatch.setattr("exactpart.arithmetic.sieve._LEAST_TERMS", least)
    rng = random.Random(1)
    for _ in range(12):
        found, above, below = Product.of(fmpq(-(7**40), 10**30)), -(7**40), 10**30
        for exponent in (1, -1, rng.choice((2, -2))):
            a, h, d, m = (rng.randint(*ends) for ends in ((-900, 90), (-9, 9), (1, 9), (600, 900)))
            terms = [a + h * i for i in range(m)]
            if all(terms):
                found *= rising_product(fmpq(a, d), fmpq(h, d), {m: 1}) ** exponent
                up, down = (math.prod(terms), d**m)[:: 1 if exponent > 0 else -1]
                above, below = above * up ** abs(exponent), below * down ** abs(exponent)
        exact = found.exact()
        assert (exact if isinstance(exact, F) else as_fraction(exact)) == F(above, below)


def test_a_billion_items_cost_only_their_distinct_sizes():
    sizes = (10**9, 10**6, 5, 5, 1)
    n, log_gamma = sum(sizes), mpmath.loggamma
    with mpmath.workdps(50):
        half = mpmath.mpf(1) / 2
        blocks = sum(log_gamma(m - half) - log_gamma(half) for m in sizes)
        expected = blocks + mpmath.log(mpmath.rf(3, 4) / 16) - log_gamma(n + 1)
    for model in ("pitman_yor(sigma=1/2, theta=1)", "gibbs(v=(k + 1)!/(2^k n!), sigma=1/2)"):
        assert close(ep.parse(model).log_eppf(sizes, 25), expected, 25)


def test_the_logarithm_of_a_certainty_is_zero_and_a_tie_goes_to_even():
    assert ep.weights("n_j", 0).log_eppf((10**6,)) == ep.crp(2).log_eppf((1,)) == 0
    assert str(ep.crp(1).eppf((80,), digits=2)) == "0.012"


def test_digits_need_values_and_a_negative_formula_is_refused():
    for ask in (ep.crp().log_eppf, lambda c: ep.crp().predictive(c, digits=3)):
        with pytest.raises(ep.InputError, match="give one to alpha"):
            ask((2, 1))
    with pytest.raises(ep.RefutedError, match="negative"):
        ep.eppf("(-1)^k/n!").log_eppf((50,))


def test_a_symbolic_prediction_needs_no_path():
    sigma, theta = sympy.symbols("sigma theta")
    last = ep.pitman_yor(sigma=sigma, theta=theta).predictive((1,) * 473)[-1]
    assert sympy.cancel(last - (theta + 473 * sigma) / (theta + 473)) == 0


@pytest.mark.parametrize(("sigma", "beta"), [("1/2", "1"), ("1/50", "1/100"), ("9/10", "40")])
def test_the_generalised_gammas_integral_agrees_with_its_sum_and_its_recurrence(sigma, beta):
    sigma, beta = fmpq(sigma), fmpq(beta)
    with at_precision(128):
        for k in (1, 17, 80):
            ball = Coefficient(sigma, beta, 80, k).ball()
            assert ball.rel_accuracy_bits() > 100
            assert ball.overlaps(enclosed_row(sigma, beta, 80)[k - 1])
        n, k = 500_000, 700
        parent, stay, move = (
            Coefficient(sigma, beta, *x).ball() for x in ((n, k), (n + 1, k), (n + 1, k + 1))
        )
        assert abs(((n - k * sigma) * stay + move) / parent - 1) < 1e-30
