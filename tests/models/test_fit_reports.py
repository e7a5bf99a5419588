"""What a fit says of itself: standard errors, AIC and the spectrum. And far predictions."""

import json
import math
import pickle
import re
from collections import Counter
from decimal import Decimal

import mpmath
import pytest
from click.testing import CliRunner
from flint import arb

import exactpart as ep
from exactpart.arithmetic.precision import at_precision
from exactpart.cli.main import commands
from exactpart.formulas.evaluation import Blocks
from exactpart.inference.fitting.jets import Jet
from exactpart.inference.fitting.of_models import likelihood_of
from exactpart.models.model import candidate_of

SMALL = (52, 9, 8, 4, 4, 2, 2) + (1,) * 8
EVEN = (30, 22, 17, 12, 9, 7, 4, 3, 2, 2, 1, 1)
GIVEN = "--given", "52, 9, 8, 4^2, 2^2, 1^8"


def run(*arguments):
    result = CliRunner().invoke(commands, arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def pitman_yor(sizes, sigma, theta):
    opens = sum(mpmath.log(theta + i * sigma) for i in range(1, len(sizes)))
    joins = sum(mpmath.log(mpmath.rf(1 - sigma, size - 1)) for size in sizes)
    return opens + joins - mpmath.log(mpmath.rf(theta + 1, sum(sizes) - 1))


def generalized_gamma(sizes, sigma, beta):
    """By the alternating sum, which the package's fit does not use past 64 items."""
    n, k = sum(sizes), len(sizes)
    terms = (
        (-1) ** i * math.comb(n - 1, i) * beta ** (i / sigma) * mpmath.gammainc(k - i / sigma, beta)
        for i in range(n)
    )
    blocks = mpmath.fprod(mpmath.rf(1 - sigma, size - 1) for size in sizes)
    return mpmath.log(mpmath.exp(beta) * sigma ** (k - 1) * sum(terms) * blocks / math.gamma(n))


def numerical_errors(f, *point):
    """Invert a Hessian of central differences."""
    with mpmath.workdps(50):
        x, h = mpmath.matrix([mpmath.mpf(str(y)) for y in point]), mpmath.mpf("1e-10")
        steps = [mpmath.eye(len(x))[:, i] * h for i in range(len(x))]
        corners = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
        bends = [
            [-sum(s * t * f(*(x + s * a + t * b)) for s, t in corners) / (4 * h * h) for a in steps]
            for b in steps
        ]
        inverse = mpmath.matrix(bends) ** -1
        return pytest.approx([float(inverse[i, i]) ** 0.5 for i in range(len(x))], rel=1e-7)


@pytest.mark.parametrize(
    ("model", "sizes", "log_p"),
    [
        ("pitman_yor()", SMALL, pitman_yor),
        ("weights(n_j, a^3) where a > 0", EVEN, lambda sizes, a: pitman_yor(sizes, 0, a**3)),
        ("generalized_gamma()", (6, 2, 1, 1, 1), generalized_gamma),
    ],
)
def test_standard_errors_are_those_of_a_numerical_hessian(model, sizes, log_p):
    found = pickle.loads(pickle.dumps(ep.fit(model, sizes)))
    errors = [float(found.standard_errors[name]) for name in found]
    assert errors == numerical_errors(lambda *x: log_p(sizes, *x), *found.values())
    assert float(found.aic) == pytest.approx(2 * len(found) - 2 * float(found.log_eppf), rel=1e-14)


def test_a_whole_number_or_a_boundary_has_no_standard_error_and_is_taken_as_known():
    urn = ep.fit("dirichlet_multinomial()", EVEN)
    m, error = urn["m"], float(urn.standard_errors["gamma"])
    assert urn.standard_errors["m"] is None
    assert [error] == numerical_errors(lambda g: pitman_yor(EVEN, -g, m * g), urn["gamma"])
    tied = ep.fit("pitman_yor()", EVEN).standard_errors  # θ = -mσ
    assert [float(tied["sigma"]), float(tied["theta"])] == pytest.approx([error, m * error])
    edge = ep.fit(ep.pitman_yor(where="sigma >= 0"), EVEN).standard_errors
    assert edge == {"sigma": None, "theta": ep.fit("crp()", EVEN).standard_errors["alpha"]}
    slant = ep.fit(ep.pitman_yor(where="sigma + theta <= 1/3"), SMALL)
    assert slant.standard_errors == {"sigma": None, "theta": None}


def test_aic_counts_the_parameters_that_are_free():
    found = ep.fit(ep.pitman_yor(where="theta == 2*sigma"), SMALL)
    assert float(found.aic) == pytest.approx(2 - 2 * float(found.log_eppf))
    assert ep.fit("gnedin()", (4,)).aic == 2


@pytest.mark.parametrize("model", ["pitman_yor()", "gnedin()", "with_dust(crp(1), p)"])
def test_the_spectrum_is_that_of_the_fitted_law_of_shapes(model):
    sizes = (6, 2, 1, 1, 1)
    found = ep.fit(model, sizes)
    shapes = {x: float(p) for x, p in ep.shape_law(ep.parse(model).subs(found), 11).items()}
    rows = found.spectrum().rows
    assert [row[:2] for row in rows] == [(r, Counter(sizes)[r]) for r in range(1, 7)]
    for r, _, *numbers in rows:
        mean = sum(x.count(r) * p for x, p in shapes.items())
        std = sum((x.count(r) - mean) ** 2 * p for x, p in shapes.items()) ** 0.5
        expected = [mean, std] if model == "pitman_yor()" else [mean]
        assert list(map(float, numbers)) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(("model", "largest"), [("gnedin()", 5_000), ("crp()", 10**9)])
def test_a_fit_is_printed_though_its_expected_spectrum_is_past_a_limit(model, largest):
    text = run("fit", model, "--given", f"{largest}, 3, 1^4")
    assert "AIC" in text and "past a limit" in text and "Expected" not in text
    assert ep.fit(model, (largest, 3, 1)).spectrum().rows[-2:] == ((100, 0), (largest, 1))


def test_several_models_are_compared_to_the_same_decimals():
    models = "pitman_yor()", "crp()"
    written = json.loads(run("fit", *models, *GIVEN, "--digits", "3", "--format", "json"))
    for model, row, each in zip(models, written["rows"], written["fits"], strict=True):
        found = ep.fit(model, SMALL)
        assert (row["log_eppf"], row["aic"]) == (f"{found.log_eppf:.3f}", f"{found.aic:.3f}")
        assert each == json.loads(ep.fit(model, SMALL, digits=3).to_json())
        assert each["spectrum"][0]["seen"] == 8 and each["standard_errors"].keys() == found.keys()
    assert run("fit", *models, *GIVEN).count("as seen and") == 2
    assert run("fit", *models, *GIVEN, "--format", "latex", "--bare").count(r"\begin") == 1
    assert len(run("fit", *models, *GIVEN, "--format", "csv").splitlines()) == 3


@pytest.mark.parametrize("format", ["markdown", "latex", "html"])
def test_nothing_for_print_shows_code_or_more_digits_than_were_asked(format):
    options = *GIVEN, "--digits", "3", "--format", format
    for words in ("predict", "pitman_yor()", "--fit", "-m", "9"), ("fit", "pitman_yor()", "crp()"):
        text = run(*words, *options)
        assert "Seen" in text and "0.449" in text
        assert not re.search(r"pitman|sigma=|crp|\d{6}", text)


def test_past_the_limit_of_its_interval_a_prediction_has_the_standard_deviation():
    from matplotlib.figure import Figure

    given, m = (300, 2, 1, 1), 300_000
    # The first two moments of K, one item at a time, for σ = 1/2 and θ = 3.
    mean, square = 4.0, 16.0
    for total in range(307, 307 + m):
        opens = (3 + mean / 2) / total
        mean, square = mean + opens, square + opens + (6 * mean + square) / total
    found = ep.predict("weights(2 n_j - 1, k + 6)", [0, m, 10**12], given=given, digits=10)
    first, row, last = found.table().rows
    assert first[2:] == ((0, 0), Decimal("0.01628664495"), None) and row[2] is last[2] is None
    expected = [mean - 4, (3 + mean / 2) / (307 + m), (square - mean**2) ** 0.5]
    assert [float(row[i]) for i in (1, 3, 4)] == pytest.approx(expected, rel=1e-8)
    curve = ep.predict("crp(2)", 10**9, given=given).plot(Figure().add_subplot()).lines[-1]
    assert len(curve.get_xdata()) == 21
    assert ep.predict("coupon(2)", 10**9, given=(3, 1)).table().rows == ((10**9, 0, None, 0, 0),)
    with pytest.raises(ep.LimitError):
        ep.predict("gnedin(gamma=1/2)", 10**9, given=given)
    with pytest.raises(ep.InputError, match="probability 0"):
        ep.predict("coupon(2)", 10**9, given=given)
    with pytest.raises(ep.ExactpartError):  # the weight of a new block turns negative
        ep.predict("weights(n_j + 1, 4000001/2 - k)", 10**9, given=given)


@pytest.mark.parametrize(("sigma", "beta"), [(0.6, 70), (2**-12, 2), (2**-10, 2**15), (0.9, 2**-9)])
def test_the_generalised_gammas_estimate_is_close_to_its_enclosure(sigma, beta):
    likelihood = likelihood_of(candidate_of(ep.generalized_gamma()), Blocks(SMALL))
    with at_precision(128):
        point = dict(zip(("sigma", "beta"), Jet.variables([arb(sigma), arb(beta)])))
        rough, sure = (
            [float(x) for x in (jet.value, *jet.gradient, *jet.hessian)]
            for jet in (likelihood.estimate(point), likelihood.at(point))
        )
    assert rough == pytest.approx(sure, rel=1e-7, abs=1e-9)


def test_a_generalised_gamma_that_tends_to_the_restaurant_says_so():
    with pytest.raises(ep.UndecidedError, match="sigma tends to 0 and beta runs off to infinity"):
        ep.fit("generalized_gamma()", [600 // i for i in range(5, 60)])
