"""A digit is the same on every platform, and is given only if it is proved."""

from fractions import Fraction

import numpy as np
import pytest

import exactpart as ep

JUST_OVER_AN_EIGHTH = ep.parse("mixture([(1/8, coupon(1)), (7/8, coupon(2))])")


def test_a_near_tie_is_settled_exactly_or_not_at_all():
    """One block of n items has the probability 1/8 + (7/8)/2^(n - 1)."""
    assert str(JUST_OVER_AN_EIGHTH.eppf((1_000,), digits=2)) == "0.13"
    with pytest.raises(ep.UndecidedError, match=r"agrees with 0\.125 .* one more digit"):
        JUST_OVER_AN_EIGHTH.eppf((10**7,), digits=2)
    assert str(JUST_OVER_AN_EIGHTH.eppf((10**7,), digits=3)) == "0.125"


def test_a_true_tie_goes_to_the_even_digit():
    assert str(ep.crp(1).eppf((8_000,), digits=2)) == "0.00012"


@pytest.fixture
def narrow_integers(monkeypatch):
    """Make NumPy's default integer 32 bits long, as it is in Pyodide."""

    def narrowed(make):
        def made(*arguments, **options):
            array = make(*arguments, **options)
            is_default = array.dtype == np.int64 and "dtype" not in options
            return array.astype(np.int32) if is_default else array

        return made

    for name in ("arange", "array", "repeat"):
        monkeypatch.setattr(np, name, narrowed(getattr(np, name)))


def test_a_long_product_does_not_need_long_default_integers(narrow_integers):
    """Seat the items one at a time, modulo a prime."""
    q, prime, expected = 100_003, 2**61 - 1, 1
    weights = [*range(q, 40_000 * q, q), 1, q, 2 * q]
    for seated, weight in enumerate(weights, 1):
        expected = expected * weight * pow(seated * q + 1, -1, prime) % prime
    p = ep.crp(Fraction(1, q)).eppf((40_000, 3))
    assert p.numerator % prime == expected * p.denominator % prime


@pytest.mark.parametrize("model", ["crp(1/100000007)", "pitman_yor(sigma=1/2, theta=1/100000007)"])
def test_draws_do_not_need_long_default_integers(request, model):
    expected = ep.sample(model, 200, size=3, rng=1).tolist()
    request.getfixturevalue("narrow_integers")
    assert ep.sample(model, 200, size=3, rng=1).tolist() == expected
