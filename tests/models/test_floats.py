"""Float in, float out; and no verdict that rounding alone has decided."""

import math
import pickle
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest
import sympy

import exactpart as ep

ROOT = 2**0.5
MAKERS = [
    ep.crp,
    lambda x: ep.pitman_yor(theta=3).subs(sigma=x / 2),
    lambda x: ep.gnedin(gamma=x / 2),
    lambda x: ep.weights("n_j", "a").subs(a=x),
    lambda x: ep.eppf("a^k prod((n_j - 1)!) Gamma(a)/Gamma(a + n)").subs(a=x),
    lambda x: ep.paintbox(x / 4, x / 8),
    lambda x: ep.mixture([("1/3", ep.crp(x)), ("2/3", ep.coupon(9))]),
]


@pytest.mark.parametrize("make", MAKERS)
def test_a_long_float_is_its_binary_value_and_gives_the_nearest_floats(make):
    model, exact = pickle.loads(pickle.dumps(make(ROOT))), make(F(ROOT))
    for sizes in [(2, 1), (40, 3, 1)]:
        ours = [model.eppf(sizes), *model.predictive(sizes)]
        assert {*map(type, ours)} == {float}
        assert ours == [*map(float, (exact.eppf(sizes), *exact.predictive(sizes)))]
        assert model.log_eppf(sizes) == float(exact.log_eppf(sizes, 30))
        assert str(model.eppf(sizes, digits=30)) == str(exact.eppf(sizes, digits=30))
    for law in (ep.block_count_law, ep.shape_law):
        assert dict(law(model, 5)) == {x: float(p) for x, p in law(exact, 5).items()}
    assert type(ep.block_count_law(model, 5).mean()) is float


def test_a_short_float_is_its_decimal_and_a_long_one_prints_as_typed():
    assert ep.crp(0.1).eppf((2,)) == ep.crp(np.array([0.1])).eppf((2,)) == F(10, 11)
    assert repr(ep.pitman_yor(sigma=0.1 + 0.2, theta=-0.1 * ROOT)) == (
        f"pitman_yor(sigma={0.1 + 0.2}, theta={-0.1 * ROOT})"
    )
    assert ep.weights("n_j", sympy.Float(ROOT)).eppf((2,)) == float(1 / (1 + F(ROOT)))


def test_what_would_underflow_is_an_mpf():
    p = ep.crp(ROOT).eppf((500,) * 9)
    assert isinstance(p, mpmath.mpf)
    assert float(mpmath.log(p)) == pytest.approx(ep.crp(ROOT).log_eppf((500,) * 9), rel=1e-14)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_weights_that_sum_to_one_but_for_rounding_are_rescaled(dtype):
    for w in np.random.default_rng(1).dirichlet(np.ones(4), size=6).astype(dtype):
        assert ep.paintbox(w).eppf((1,) * 5) == 0  # no speck of dust is left
        mixed = ep.mixture([(x, ep.crp(i)) for i, x in enumerate(w, 1)])
        assert mixed.eppf((2,)) == pytest.approx(w @ [1 / 2, 1 / 3, 1 / 4, 1 / 5])
        assert ep.Dirichlet([2, 1, 1, 1]).density(w) == pytest.approx(24 * w[0])
        assert ep.DirichletProcess(1, dict(enumerate(w))).base[0] == pytest.approx(w[0])
    with pytest.raises(ep.InputError, match="sum"):
        ep.mixture([(1 / 3, "crp(1)"), (2 / 3 + 1e-8, "crp(2)")])


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: ep.pitman_yor(sigma=-1 / 3, theta=1), '"-1/3"'),
        (lambda: ep.pitman_yor(sigma=-1 / 3).subs(theta=1), '"-1/3"'),
        (lambda: ep.pitman_yor(sigma=-ROOT, theta=7 * ROOT), f'"{7 * F(ROOT)}"'),
        (lambda: ep.coupon(0.1 * 3 * 10), '"3"'),
        (lambda: ep.check(ep.weights("n_j - s", "1 + k/3").subs(s=1 / 3)), '"1/3"'),
        (lambda: ep.check(ep.weights("n_j + s", "1 - k*s").subs(s=1 / 3)), '"1/3"'),
        (lambda: ep.weights("n_j - s", "1 + k/3").subs(s=1 / 3).eppf((2, 1)), '"1/3"'),
        (lambda: ep.solve(ep.weights("n_j - s", "t + k/3").subs(s=1 / 3)), '"1/3"'),
        (lambda: ep.equal(1 / 3, "1/3"), '"1/3"'),
        (
            lambda: ep.check(ep.weights("n_j - s", "1 + k*t^2").subs(s=0.7, t=math.sqrt(0.7))),
            "rounding",
        ),
    ],
)
def test_rounding_alone_decides_nothing(ask, words):
    with pytest.raises(ep.InputError, match=words) as refusal:
        ask()
    assert not isinstance(refusal.value, ep.RefutedError)


def test_a_verdict_that_rounding_does_not_touch_is_given():
    assert ep.check(ep.crp(1 / 3)).status == "proved"
    assert ep.check(ep.weights("n_j^r", 1).subs(r=ROOT)).n == 3
