"""A calibrated value is the root, correctly rounded, of a mean that is computed by another road."""

from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest

import exactpart as ep
from exactpart.inference.calibration import excess as calibration


def mean_by_listing(model, n):
    return sum(p.k * model.probability(p) for p in ep.set_partitions(n))


def mean_by_steps(sigma, theta, n):
    mean = 1
    for seated in range(1, n):
        mean += (theta + sigma * mean) / (theta + seated)
    return mean


def half_a_unit_either_side(value):
    decimal = Decimal(str(value))
    half = Fraction(10) ** decimal.as_tuple().exponent / 2
    return Fraction(decimal) - half, Fraction(decimal) + half


@pytest.mark.parametrize(
    ("model", "n", "mean", "name", "published"),
    [
        # The roots behind the README of github.com/konkam/GibbsTypePriors.
        ("crp()", 50, 25, "alpha", "19.233567"),
        ("pitman_yor(sigma=0.25)", 50, 25, "theta", "12.216190"),
        # The vignette of the R package untb.
        ("crp()", 8419, 176, "alpha", "31.35894"),
    ],
)
def test_published_calibrations(model, n, mean, name, published):
    assert str(ep.calibrate(model, n, mean=mean, digits=len(published) - 1)[name]) == published


@pytest.mark.parametrize("model", ["crp(19.233)", "pitman_yor(sigma=0.25, theta=12.2157)"])
def test_the_values_in_gibbs_type_priors_give_about_25_blocks(model):
    """From the README of github.com/konkam/GibbsTypePriors."""
    assert abs(ep.block_count_law(model, 50).mean() - 25) < 0.005


@pytest.mark.parametrize(
    "spelling",
    [
        "crp()",
        "pitman_yor(sigma=1/3)",
        "pitman_yor(theta=-1/4)",
        "dirichlet_multinomial(m=4)",
        "gnedin()",
        "weights(n_j^2, a)",
        "weights(a n_j, 1)",
        "weights(n_j, a - 7/3)",
        "weights(1, m - k)",
        "eppf(a^k prod((n_j - 1)!)/rf(a, n))",
        "product_partition(a)",
        "paintbox(w, 1/4)",
        "mixture([(w, crp(1)), (1 - w, crp(5))])",
    ],
)
def test_the_mean_is_passed_within_half_a_unit_of_the_last_digit(spelling):
    model, mean = ep.parse(spelling), Fraction(10, 3) if "m - k" in spelling else Fraction(13, 5)
    ((name, value),) = ep.calibrate(model, 5, mean=mean, digits=20).items()
    low, high = (mean_by_listing(model.subs({name: x}), 5) for x in half_a_unit_either_side(value))
    assert (low - mean) * (high - mean) < 0


@pytest.mark.parametrize("mean", ["1 + 10^-40", "7", "60 - 10^-40"])
def test_sixty_digits_are_right_near_the_ends_too(mean):
    exact = {"1": 1 + Fraction(1, 10**40), "7": 7, "6": 60 - Fraction(1, 10**40)}[mean[0]]
    theta = ep.calibrate("pitman_yor(sigma=1/2)", 60, mean=mean, digits=60)["theta"]
    low, high = (mean_by_steps(Fraction(1, 2), x, 60) for x in half_a_unit_either_side(theta))
    assert low < exact < high


def test_a_million_items_need_no_law():
    sigma = ep.calibrate("pitman_yor(theta=1)", 10**6, mean=2500)["sigma"]
    assert mean_by_steps(float(sigma), 1, 10**6) == pytest.approx(2500, rel=1e-9)


@pytest.mark.parametrize(
    ("model", "n", "mean", "root"),
    [
        ("crp()", 10, "7381/2520", 1),
        ("crp()", 2, "1 + 5/(5 + 16)", 0.3125),
        ("pitman_yor(theta=1)", 3, "11/6", 0),
        ("pitman_yor(theta=1)", 2, "5/4", -0.5),
        ("gnedin()", 20, 1, 1),
        ("gnedin()", 20, 20, 0),
        ("coupon()", 2, "2 - 1/777", 777),
        ("weights(n_j, a (1 - a))", 2, "6/5", 0.5),
    ],
)
def test_exact_roots_at_a_boundary_a_peak_or_a_whole_number_are_found(model, n, mean, root):
    assert list(ep.calibrate(model, n, mean=mean).values()) == [root]


def test_a_root_half_way_between_two_decimals_rounds_to_even():
    assert str(ep.calibrate("crp()", 2, mean="1 + 1/9", digits=2)["alpha"]) == "0.12"


def test_a_root_is_half_way_only_if_it_is_exactly_so():
    """E[K_2] = 1 + α/(1 + α), and no ball holds 0.12385 alone."""

    def alpha(root):
        return str(ep.calibrate("crp()", 2, mean=1 + root / (1 + root), digits=4)["alpha"])

    assert alpha(Fraction("0.12385")) == "0.1238"
    with pytest.raises(ep.UndecidedError, match="ask for one more digit"):
        alpha(Fraction("0.12385") + Fraction(1, 10**300))


@pytest.mark.parametrize("n", [10, 1_000])
def test_a_wrong_mean_gives_no_value(monkeypatch, n):
    right = calibration.PitmanYorMoments
    monkeypatch.setattr(calibration, "PitmanYorMoments", lambda *x: right(*x[:2], n + 1))
    with pytest.raises(ep.InternalError, match="with that value put into the model"):
        ep.calibrate("crp()", n, mean=4)


def test_a_rule_that_is_linear_only_once_rewritten_is_calibrated():
    rule = ep.weights("n_j", "a*sum(count(u), u=1..n)/k", where="a > 0")
    assert ep.calibrate(rule, 3, mean="11/6") == {"a": 1}


def test_a_steep_mean_is_confirmed_all_the_same():
    assert ep.calibrate(ep.crp("1/(10^30 (a - 1))", where="a > 1"), 5, mean=3) == {"a": 1}


def test_the_result_can_be_put_back_and_mpmath_is_left_alone():
    before = mpmath.mp.prec
    model = ep.crp().subs(ep.calibrate("crp()", 30, mean=5, digits=40))
    assert mpmath.mp.prec == before
    assert abs(ep.block_count_law(model, 30).mean() - 5) < 1e-38


def test_where_picks_one_of_two_roots():
    with pytest.raises(ep.InputError, match=r"more than one a \(-1, 1\)"):
        ep.calibrate("weights(n_j, a^2)", 3, mean="11/6")
    assert ep.calibrate(ep.weights("n_j", "a^2", where="a < 0"), 3, mean="11/6") == {"a": -1}


@pytest.mark.parametrize(
    ("model", "mean", "message"),
    [
        ("crp()", 60, "mean=60 cannot be reached: .* from 1 to 50"),
        ("crp()", 50, "only approaches"),
        ("crp()", 1, "only approaches"),
        ("dirichlet_multinomial(m=2)", 3, "mean=3.* from 1 to 2"),
        ("coupon()", 20, "jumps from 19.8509 at m=22 to 20.5084 at m=23"),
        ("weights(n_j, floor(a))", 5, "skips that mean on its way from 4.49921"),
        (ep.crp(where="alpha < 2 or alpha > 3"), 8, "skips that mean"),
        ("weights(n_j, a (1 - a))", 5, "from 1 to 2.03362"),
        ("weights(a n_j, a)", 5, "stays at 4.49921"),
        ("crp(1)", 5, "has none"),
        ("pitman_yor()", 5, "has sigma and theta"),
        ("crp()", "x", "mean=x must be a number"),
    ],
)
def test_a_mean_out_of_reach_gets_the_value_and_the_range(model, mean, message):
    with pytest.raises(ep.InputError, match=message):
        ep.calibrate(model, 50, mean=mean)


@pytest.mark.parametrize(
    "spelling",
    [
        "gnedin()",
        "paintbox(w, 1/5)",
        "size_biased_sticks(a=1)",
        "mixture([(1/3, crp(a)), (1/3, coupon(3)), (1/3, gnedin(gamma=1/2))])",
    ],
)
def test_other_closed_forms_agree_with_the_law_and_reach_a_million_items(spelling):
    model = ep.parse(spelling)
    ((name, value),) = ep.calibrate(model, 40, mean="22/3").items()
    members = (model.subs({name: x}) for x in half_a_unit_either_side(value))
    low, high = sorted(ep.block_count_law(member, 40).mean() for member in members)
    assert low < Fraction(22, 3) < high
    assert ep.calibrate(model, 10**6, mean=5000)[name] > 0


def test_an_end_that_meets_the_mean_is_never_said_to_miss_it():
    assert ep.calibrate("gnedin()", 10**6, mean=1) == {"gamma": 1}
    with pytest.raises(ep.UndecidedError):  # the root is about 10^-176092
        ep.calibrate("mixture([(w, crp(1)), (1 - w, coupon(3))])", 10**6, mean=3)


def test_a_stretch_of_answers_does_not_hide_the_others():
    with pytest.raises(ep.InputError, match=r"every a in \(9, inf\).* also reached at a = 1, 3\."):
        ep.calibrate("weights(n_j, if(a > 9, 1, (a - 2)^2))", 3, mean="11/6")


@pytest.mark.parametrize(
    ("model", "n", "value"), [("gnedin(gamma=g, zeta=6)", 12, "5"), ("gnedin(gamma=g)", 500, "1/4")]
)
def test_an_awkward_range_does_not_stand_in_the_way(model, n, value):
    mean = ep.block_count_law(ep.parse(model).subs(g=value), n).mean()
    assert ep.calibrate(model, n, mean=mean) == {"g": float(Fraction(value))}


def test_a_method_that_has_no_value_does_not_put_a_mean_out_of_reach(monkeypatch):
    from exactpart.arithmetic.values import Undefined

    def failing(*arguments):
        raise Undefined

    monkeypatch.setattr(calibration, "PitmanYorMoments", failing)
    with pytest.raises(ep.UndecidedError):
        ep.calibrate("crp()", 50, mean=5)
