"""The number of new blocks after a sample, at sizes where each fast method decides."""

import json
import math
import pickle
import random
from decimal import Context
from fractions import Fraction

import mpmath
import numpy
import pytest
from click.testing import CliRunner
from flint import arb, fmpq, fmpz

import exactpart as ep
from exactpart.arithmetic.precision import at_precision
from exactpart.candidates.structure import PitmanYorWeights
from exactpart.cli.main import commands
from exactpart.errors import InputError, LimitError, RefutedError
from exactpart.laws.gibbs.contour import by_contour
from exactpart.laws.gibbs.floats import Band, numbers_in_floats
from exactpart.laws.gibbs.stirling import StirlingRow


def sample_with(n, k):
    """Under a Gibbs form, any sample with these counts has the same future."""
    return (n - k + 1, *[1] * (k - 1))


def seated(opening, n, k, m):
    """Push the law of the new blocks forward, where `opening(n, k)` is the chance of one."""
    law = [fmpq(1)]
    for i in range(n, n + m):
        moved = [p * opening(i, k + j) if p else p for j, p in enumerate(law)]
        law = [p - out + into for p, out, into in zip([*law, 0], [*moved, 0], [0, *moved])]
    return law


def triangle(a, b, slope, n, k, m):
    """Give b^(m - j) times the Stirling numbers for σ = a/b, in Python's integers."""
    row = [1]
    for i in range(n, n + m):
        pairs = enumerate(zip([*row, 0], [0, *row]))
        row = [(slope * b * i - a * (k + j)) * x + y for j, (x, y) in pairs]
    return row


def pitman_yor_law(sigma, theta, n, k, m):
    law, opened = [], 1 / math.prod(theta + i for i in range(n, n + m))
    for j, x in enumerate(triangle(int(sigma.p), int(sigma.q), 1, n, k, m)):
        law.append(opened * x / sigma.q ** (m - j))
        opened *= theta + sigma * (k + j)
    return [p for p in law if p]


def fraction(x):
    return Fraction(int(x.p), int(x.q))


def to_digits(x, digits):
    shift = digits + 40 + max(0, x.q.bit_length() - x.p.bit_length()) * 31 // 100
    return Context(prec=digits).create_decimal(f"{x.p * fmpz(10) ** shift // x.q}e-{shift}")


def quantile(law, level):
    return next(j for j, below in enumerate(numpy.cumsum(law)) if below >= level)


@pytest.mark.parametrize(
    ("model", "opening"),
    [
        ("crp(7/5)", lambda n, k: fmpq(7, 5 * n + 7)),
        ("pitman_yor(sigma=1/3, theta=2)", lambda n, k: fmpq(k + 6, 3 * n + 6)),
        ("pitman_yor(sigma=3/4, theta=-1/2)", lambda n, k: fmpq(3 * k - 2, 4 * n - 2)),
        ("pitman_yor(sigma=0.613, theta=1)", lambda n, k: fmpq(613 * k + 1000, 1000 * n + 1000)),
        ("pitman_yor(sigma=-3/2, theta=150)", lambda n, k: fmpq(300 - 3 * k, 2 * n + 300)),
        ("dirichlet_multinomial(m=30, gamma=7/3)", lambda n, k: fmpq(210 - 7 * k, 3 * n + 210)),
        ("coupon(40)", lambda n, k: fmpq(40 - k, 40)),
        ("gnedin(gamma=1/2)", lambda n, k: fmpq(k * (2 * k - 1), n * (2 * n + 1))),
        ("gnedin(gamma=61, zeta=930)", lambda n, k: fmpq((k - 30) * (k - 31), (n + 30) * (n + 31))),
        ("gibbs(v=1/n!, sigma=0)", lambda n, k: fmpq(1, n + 1)),
        ("weights(1, 3)", lambda n, k: fmpq(3, k + 3)),
    ],
)
@pytest.mark.parametrize(("n", "k"), [(9, 9), (500_000, 17)])
def test_exact_laws_are_those_of_the_chain(model, opening, n, k):
    m, given = 60, sample_with(n, k)
    expected = {j: p for j, p in enumerate(seated(opening, n, k, m)) if p}
    law = ep.new_blocks_law(model, m, given=given)
    assert dict(law) == {j: fraction(p) for j, p in expected.items()}
    mean = sum(j * p for j, p in expected.items())
    assert law.mean() == fraction(mean)
    assert law.variance() == fraction(sum((j - mean) ** 2 * p for j, p in expected.items()))
    discovery = sum(p * opening(n + m, k + j) for j, p in expected.items())
    assert ep.discovery_probability(model, m, given=given) == fraction(discovery)


@pytest.mark.parametrize(
    ("sigma", "theta", "n", "k", "digits"),
    [
        ("613/1000", "1", 1, 1, 8),
        ("613/1000", "1", 1, 1, 11),  # floats settle some of these, and balls the others
        ("67/100", "463/10", 959, 473, 15),
        ("0", "35", 460_182, 54, 6),
        ("1/2", "-1/3", 5, 2, 30),
        ("-5/2", "250", 40, 7, 9),
        ("999999999999/1000000000000", "1", 3, 3, 8),  # the weights are rounded
        ("1/7", "1" + "0" * 25, 3, 2, 8),  # floats overflow
    ],
    ids=lambda x: str(x)[:12],
)
def test_every_digit_of_a_long_row(sigma, theta, n, k, digits):
    m = 320
    expected = pitman_yor_law(fmpq(sigma), fmpq(theta), n, k, m)
    model = ep.pitman_yor(sigma=sigma, theta=theta)
    law = ep.new_blocks_law(model, m, given=sample_with(n, k), digits=digits)
    assert [p.decimal for p in law.values()] == [to_digits(p, digits) for p in expected]
    for j in (0, len(law) // 3, len(law) - 2):
        assert law.cdf(j).decimal == to_digits(sum(expected[: j + 1]), digits)
        assert law.sf(j).decimal == to_digits(sum(expected[j + 1 :]), digits)
    assert law.quantile("39/40") == quantile(expected, fmpq(39, 40))
    assert pickle.loads(pickle.dumps(law))[1] == law[1]


@pytest.mark.parametrize("seed", range(12))
def test_floats_and_the_contour_enclose_the_stirling_numbers_tightly(seed):
    rng, m = random.Random(seed), 400
    b = rng.choice([1, 7, 1000, 10**15 + 37])
    a, slope = rng.choice([(rng.randrange(b), 1), (-rng.randrange(1, 50 * b), 1), (-b, 0)])
    n = rng.choice([1, 30, 500_000])
    k, sigma = rng.randint(1, min(n, 30)), fmpq(a, b)
    row, exact = StirlingRow(n + m, k + m, sigma, slope, (n, k)), triangle(a, b, slope, n, k, m)
    with at_precision(128):
        number = numbers_in_floats(row)
        for j, x in enumerate(exact):
            balls = [number(j), *([by_contour(row, j, 60)] if j % 100 == seed else [])]
            for ball in balls:
                assert ball.overlaps(arb(x) / arb(b) ** (m - j)) and ball.rel_accuracy_bits() > 38


def test_entries_that_are_nothing_beside_their_neighbours_do_not_underflow():
    m, width = 3000, 4
    with at_precision(128):
        number = numbers_in_floats(StirlingRow(m + 1, width, fmpq(-1), 0))
        for k in range(1, width + 1):
            onto = sum((-1) ** i * math.comb(k, i) * (k - i) ** (m + 1) for i in range(k))
            assert number(k - 1).overlaps(arb(onto // math.factorial(k)))


def test_the_band_accounts_for_the_mass_that_it_drops():
    (n, k, m), sigma, theta = (50, 20, 400), fmpq(1, 2), fmpq(3)
    expected = pitman_yor_law(sigma, theta, n, k, m)
    with at_precision(128):
        band = Band.of(StirlingRow(n + m, k + m, sigma, 1, (n, k)), PitmanYorWeights(sigma, theta))
        assert band.masses[-100] == 0
        assert all(band.mass_of([j]).overlaps(arb(p)) for j, p in enumerate(expected))


def test_one_entry_of_a_row_that_is_too_long_for_balls():
    """One new block: the first i items join old ones, and none but the next opens another."""
    (n, k, m), sigma, theta = (959, 473, 3000), Fraction(67, 100), Fraction(463, 10)
    model = ep.pitman_yor(sigma=sigma, theta=theta)
    law = ep.new_blocks_law(model, m, given=sample_with(n, k), digits=25)
    s, t = fmpq(67, 100), fmpq(463, 10)
    rising = [math.prod(x + i for i in range(m)) for x in (n - k * s, n - k * s - s, n + t)]
    assert law[1].decimal == to_digits((t + k * s) * (rising[0] - rising[1]) / s / rising[2], 25)


def test_a_mixture_of_restaurants_is_weighed_by_the_sample():
    (n, k, m), alphas = (2000, 30, 350), (4, 5, 6)
    odds = [fmpq(a**k, math.prod(range(a, a + n))) for a in alphas]
    rows = [pitman_yor_law(fmpq(0), fmpq(a), n, k, m) for a in alphas]
    expected = [sum(w * p for w, p in zip(odds, column)) / sum(odds) for column in zip(*rows)]
    model = ep.mixture([*(("1/4", ep.crp(a)) for a in alphas), ("1/4", ep.coupon(29))])
    law = ep.new_blocks_law(model, m, given=sample_with(n, k), digits=8)
    assert [p.decimal for p in law.values()] == [to_digits(p, 8) for p in expected]
    assert law.mean().decimal == to_digits(sum(j * p for j, p in enumerate(expected)), 8)
    assert law.quantile("39/40") == quantile(expected, fmpq(39, 40))


@pytest.mark.parametrize(("n", "k"), [(4, 2), (500_000, 54)])
def test_the_generalised_gamma_agrees_with_a_quadrature(n, k):
    sigma, beta, m = mpmath.mpf(1) / 2, 2, 3

    def v(n, k):  # in y = log x, where the integrand has one peak
        def log_f(y):
            grown = mpmath.log1p(mpmath.exp(y))
            return n * y + (k * sigma - n) * grown - beta * mpmath.expm1(sigma * grown)

        peak = max(range(-5, 30), key=log_f)
        cuts = [peak + step for step in (-20, -3, -1, -0.5, 0, 0.5, 1, 3, 8)]
        area = mpmath.quad(lambda y: mpmath.exp(log_f(y) - log_f(peak)), cuts)
        return (sigma * beta) ** k / mpmath.gamma(n) * area * mpmath.exp(log_f(peak))

    model, given = "generalized_gamma(sigma=1/2, beta=2)", sample_with(n, k)
    with mpmath.workdps(22):
        first = v(n, k)
        numbers = enumerate(triangle(1, 2, 1, n, k, m))
        expected = [v(n + m, k + j) / first * x / 2 ** (m - j) for j, x in numbers]
        discovery = v(n + 1, k + 1) / first
    assert list(ep.new_blocks_law(model, m, given=given).values()) == pytest.approx(
        expected, 1e-12, 0
    )
    assert ep.discovery_probability(model, given=given) == pytest.approx(discovery, 1e-12, 0)


def test_published_figures():
    """The Naegleria library of Susko and Roger (2004), BNPvegan's moths, and Fu's Fs."""
    library, model = sample_with(959, 473), "pitman_yor(sigma=0.67, theta=46.3)"
    rows = ep.predict(model, [959, 10_000], given=library, digits=9).table().rows
    assert [(str(mean), interval) for _, mean, interval, _ in rows] == [
        ("307.110096", (272, 343)),
        ("2152.29226", (1982, 2327)),
    ]
    assert str(ep.discovery_probability(model, 959, given=library, digits=7)) == "0.2896573"
    moths, model = sample_with(12_548, 240), "crp(41.99451)"
    assert round(float(1 - ep.discovery_probability(model, given=moths)), 7) == 0.9966645
    assert str(ep.block_count_law(model, 13_548, given=moths, digits=7).mean()) == "243.2098"
    law = ep.block_count_law("crp(9.03)", 2001, digits=8)
    assert mpmath.log(law.sf(212) / law.cdf(212)) == pytest.approx(-192.2182390, abs=1e-7)


def test_no_sample_and_no_more_items():
    assert dict(ep.new_blocks_law("crp(1)", 3, given=())) == dict(ep.block_count_law("crp(1)", 3))
    assert ep.discovery_probability("crp(1)", given=[0, 0]) == 1
    for given in [(), (1,), (4, 2)]:
        assert dict(ep.new_blocks_law("gnedin(gamma=1/2)", 0, given=given)) == {0: 1}
    assert ep.predict("coupon(2)", 500, given=(3, 1)).table().rows == ((500, 0, (0, 0), 0),)


def test_what_has_no_answer_is_refused():
    with pytest.raises(RefutedError):  # its law at each n is no margin of the next
        ep.new_blocks_law("product_partition(n_j)", 3, given=(2, 1))
    with pytest.raises(InputError, match="needs a value for alpha"):
        ep.predict("crp()", 5, given=(2, 1))
    with pytest.raises(LimitError, match="--digits"):
        ep.new_blocks_law("gnedin(gamma=1/2)", 100_000, given=(2, 1))


def test_the_curve_passes_through_the_sample_and_the_rows():
    from matplotlib.figure import Figure

    ax = ep.predict("crp(1)", 2, given=(2, 1)).plot(Figure().add_subplot())
    within, _, beyond = (line.get_xydata() for line in ax.lines)
    assert within == pytest.approx(numpy.array([[0, 0], [1, 1], [2, 5 / 3], [3, 2]]))
    assert beyond == pytest.approx(numpy.array([[3, 2], [4, 2.25], [5, 2.45]]))


def test_a_fit_comes_first():
    """α/((α + 1)(α + 2)) is greatest at √2, where the fourth item is new with chance α/(α + 3)."""
    written = json.loads(ep.predict("crp()", 1, given=(2, 1), fit=True).to_json())
    assert float(written["values"]["alpha"]) == pytest.approx(2**0.5, rel=1e-14)
    assert written["rows"][0]["mean"] == f"{2**0.5 / (2**0.5 + 3):.8f}"


def test_the_command(tmp_path):
    words = ["predict", "crp(1)", "--given", "2", "--digits", "3", "--format", "json"]
    result = CliRunner().invoke(commands, [*words, "-m", "2,0", "--plot", str(tmp_path / "a.svg")])
    assert json.loads(result.stdout)["rows"] == [
        {"m": 2, "mean": "0.583", "interval": [0, 2], "discovery": "0.200"},
        {"m": 0, "mean": "0", "interval": [0, 0], "discovery": "0.333"},
    ]
    assert "<svg" in (tmp_path / "a.svg").read_text()
    refused = CliRunner().invoke(commands, [*words, "-m", "10,000"])
    assert refused.exit_code == 2 and "a comma separates two values" in refused.stderr


@pytest.mark.parametrize("ask", [ep.new_blocks_law, ep.discovery_probability, ep.predict])
def test_an_impossible_sample_is_refused_where_only_a_listing_shows_consistency(ask):
    one_block = "coagulate(coupon(1), product_partition(n_j))"
    with pytest.raises(InputError, match=r"probability 0.*the model allows 1"):
        ask(one_block, 1, given=(2, 2))
    assert ep.discovery_probability(one_block, 1, given=(2,)) == 0
