"""Means under a prior, against mpmath's sums and integrals and against known identities."""

from collections import Counter
from fractions import Fraction as F
from math import log, sqrt

import mpmath
import pytest
from flint import arb, fmpq

import exactpart as ep
from exactpart.arithmetic.enclosures import enclose
from exactpart.arithmetic.precision import at_precision
from exactpart.arithmetic.values import symbol
from exactpart.laws.priors import distributions as laws
from exactpart.laws.priors.means import Means
from exactpart.laws.sampling import gamma_prior
from exactpart.laws.sampling.draws import source_of
from exactpart.laws.sampling.variates import variate

from .by_construction import added, set_partitions

mp = mpmath.mp.clone()
mp.dps = 30
STATIC = "with_prior(dirichlet_multinomial(gamma=1), m=1 + Poisson(1))"
DYNAMIC = "with_prior(dirichlet_multinomial(gamma=1/m), m=1 + Poisson(1))"
ROOTED = "with_prior(pitman_yor(sigma=1/sqrt(a), theta=1), a=2 + Poisson(1))"
RESTAURANT = "with_prior(crp(), alpha=Exponential(1))"


def pitman_yor(sigma, theta, sizes):
    """Multiply the chances of seating the blocks one after another."""
    p, seated = mp.one, 0
    for k, size in enumerate(sizes):
        for before in range(size):
            if seated:
                p *= (before - sigma if before else theta + k * sigma) / (theta + seated)
            seated += 1
    return p


def gamma_mean(a, b, f):
    """In s = x^a the density has no pole."""
    a, b = mp.mpf(a), mp.mpf(b)
    ends = [0, *((x / b) ** a for x in (0.001, 0.1, 1, 5, 25, 120))]
    return mp.quad(lambda s: f(x := s ** (1 / a)) * mp.exp(-b * x), ends) * b**a / mp.gamma(a + 1)


def poisson_mean(rate, f):
    return mp.fsum(f(mp.mpf(m)) * mp.exp(-rate) * rate**m / mp.factorial(m) for m in range(60))


BY_MPMATH = {
    RESTAURANT: lambda c: gamma_mean(1, 1, lambda x: pitman_yor(0, x, c)),
    "with_prior(pitman_yor(sigma=1/4), theta=Gamma(shape=1/2, rate=3))": lambda c: gamma_mean(
        0.5, 3, lambda x: pitman_yor(0.25, x, c)
    ),
    "with_prior(crp(), alpha=1/Gamma(shape=2, rate=1))": lambda c: gamma_mean(
        2, 1, lambda x: pitman_yor(0, 1 / x, c)
    ),
    "with_prior(dirichlet_multinomial(m=3), gamma=Uniform(low=1, high=4))": lambda c: (
        mp.quad(lambda x: pitman_yor(-x, 3 * x, c), [1, 4]) / 3
    ),
    "with_prior(pitman_yor(theta=1 - sigma), sigma=Beta(a=2, b=3))": lambda c: mp.quad(
        lambda x: 12 * x * (1 - x) ** 2 * pitman_yor(x, 1 - x, c), [0, 1]
    ),
    "with_prior(pitman_yor(theta=sqrt(2)), sigma=Beta(a=1, b=2))": lambda c: mp.quad(
        lambda x: 2 * (1 - x) * pitman_yor(x, mp.sqrt(2), c), [0, 1]
    ),
    DYNAMIC: lambda c: poisson_mean(1, lambda m: pitman_yor(-1 / (m + 1), 1, c)),
    "with_prior(crp(sqrt(a)), a=1 + Poisson(2))": lambda c: poisson_mean(
        2, lambda m: pitman_yor(0, mp.sqrt(m + 1), c)
    ),
    "with_prior(dirichlet_multinomial(gamma=2), m=2 + NegativeBinomial(r=1/2, p=3/4))": lambda c: (
        mp.fsum(
            mp.binomial(m - 0.5, m) * mp.sqrt(0.75) / 4**m * pitman_yor(-2, mp.mpf(2 * m + 4), c)
            for m in range(60)
        )
    ),
    ROOTED: lambda c: poisson_mean(1, lambda m: pitman_yor(1 / mp.sqrt(m + 2), 1, c)),
}


@pytest.mark.parametrize("text", BY_MPMATH)
def test_the_laws_are_sums_over_set_partitions_of_mpmaths_means(text):
    model, mean = ep.parse(text), BY_MPMATH[text]
    assert ep.check(model).status == "proved"
    shapes = Counter(tuple(sorted(map(len, x))[::-1]) for x in set_partitions(tuple(range(4))))
    counts = Counter()
    for shape, ways in shapes.items():
        counts[len(shape)] += (p := mean(shape)) * ways
        assert abs(mp.mpf(str(model.eppf(shape, digits=22))) - p) <= 1e-20 * p
    law = ep.block_count_law(model, 4, digits=22)
    assert all(abs(mp.mpf(str(law.get(k, 0))) - p) <= 1e-20 * p for k, p in counts.items())


def test_models_from_the_literature_have_their_values():
    for text, values in {
        STATIC: ["0.735758882342885", "0.113928941256923"],
        DYNAMIC: ["0.816060279414279", "0.0858618155007187"],
        RESTAURANT: ["0.596347362323194", "0.126309871453251"],
    }.items():
        assert [str(ep.parse(text).eppf(sizes)) for sizes in [(2,), (2, 1)]] == values
    law = ep.block_count_law(STATIC, 100, digits=10)
    assert [str(law[k]) for k in (1, 2, 3)] == ["0.3752727148", "0.3714097107", "0.1801189673"]
    assert str(ep.block_count_law(RESTAURANT, 50, digits=10).mean()) == "4.158659542"


@pytest.mark.parametrize("gamma", [F(1, 2), F(1, 50)])
def test_a_tail_with_no_mean_gives_gnedins_model_to_every_digit(gamma):
    prior = f"1 + BetaNegativeBinomial(r=1, a={gamma}, b={1 - gamma})"
    models = ep.with_prior("dirichlet_multinomial(gamma=1)", m=prior), ep.gnedin(gamma=gamma)
    for ask in (
        lambda model: ep.block_count_law(model, 20, digits=40).values(),
        lambda model: [model.eppf((1,) * 60, digits=15), model.log_eppf((300, 20, 1))],
    ):
        assert list(map(str, ask(models[0]))) == list(map(str, ask(models[1])))


X = symbol("x")


@pytest.mark.parametrize("bits", [64, 72, 90, 200])
@pytest.mark.parametrize(
    ("law", "f", "mean"),
    [
        (
            laws.Gamma(fmpq(1, 1000), fmpq(1, 1000)),
            1 / (1 + X),
            lambda a, b: b * b.exp() * b.expint(a),
        ),
        (laws.Gamma(fmpq(10**4), fmpq(100)), 1 / (1 + X), lambda a, b: b**a * b.hypgeom_u(a, a)),
        (
            laws.Beta(fmpq(1, 100), fmpq(1, 90)),
            1 / (1 + X),
            lambda a, b: arb(-1).hypgeom_2f1(1, a, a + b),
        ),
        (
            laws.Beta(fmpq(1), fmpq(1)),
            1 / (1 + 100 * (2 * X - 1) ** 2),
            lambda *_: arb(10).atan() / 10,
        ),
        (laws.Beta(fmpq(1), fmpq(1)), (2 * X - 1) ** 2 / (1 + X), lambda *_: 9 * arb(2).log() - 6),
        (laws.Poisson(fmpq(300)), 1 / (1 + X), lambda rate: (1 - (-rate).exp()) / rate),
        (
            laws.NegativeBinomial(fmpq(1), fmpq(1, 50)),
            X / (1 + X),
            lambda r, p: 1 + p * p.log() / (1 - p),
        ),
        (
            laws.BetaNegativeBinomial(fmpq(2), fmpq(1, 10), fmpq(7)),
            X / (1 + X),
            lambda r, a, b: 1 - a / (a + b),
        ),
    ],
)
def test_the_ball_holds_the_mean_even_when_the_method_is_cut_short(law, f, mean, bits):
    """With few bits the tails and the rule's error are large, and they must be in the ball."""
    with at_precision(bits):
        found = Means({"x": law}).of([(f, 1)])
    with at_precision(1000):
        truth = mean(*map(enclose, law.values))
    assert found.contains(truth) and found.rel_accuracy_bits() > bits - 62


def test_two_priors_give_the_iterated_mean():
    sizes = (3, 1, 1)
    with mp.workdps(15):
        nodes = [(1 + mp.sqrt(0.6) * s) / 2 for s in (-1, 0, 1)]  # exact for degree 5 in σ
        expected = sum(
            w / 18 * gamma_mean(2, 1, lambda x, s=s: pitman_yor(s, x, sizes))
            for s, w in zip(nodes, (5, 8, 5))
        )
    priors = {"sigma": "Uniform(0, 1)", "theta": "Gamma(shape=2, rate=1)"}
    together = ep.with_prior("pitman_yor()", **priors)
    nested = ep.with_prior(
        ep.with_prior("pitman_yor()", sigma=priors["sigma"]), theta=priors["theta"]
    )
    assert together.eppf(sizes) == nested.eppf(sizes) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("gamma", ["a", "a/m"])
def test_a_mixture_of_finite_mixtures_takes_a_prior_on_its_weight(gamma):
    model = ep.with_prior(
        f"dirichlet_multinomial(gamma={gamma})", m="1 + Poisson(1)", a="Uniform(1, 2)"
    )

    def given(m):
        scale = 1 if gamma == "a" else 1 / m
        return mp.quad(lambda a: pitman_yor(-a * scale, m * a * scale, (2, 1)), [1, 2], maxdegree=3)

    expected = poisson_mean(1, lambda m: given(m + 1) if m < 20 else 0)
    assert model.eppf((2, 1)) == pytest.approx(expected, rel=1e-13)


def test_a_prior_goes_through_a_construction_and_a_construction_round_a_prior():
    inside = "coagulate(with_dust(with_prior(crp(), alpha=Exponential(1)), 1/3), coupon(3))"
    outside = "with_prior(coagulate(with_dust(crp(), 1/3), coupon(3)), alpha=Exponential(1))"
    assert ep.check(inside).status == ep.check(outside).status == "proved"
    for law in ep.block_count_law, ep.shape_law:
        assert str(dict(law(inside, 6))) == str(dict(law(outside, 6)))


def test_a_random_parameter_is_not_confused_with_another_of_its_name():
    model = ep.parse("coagulate(with_prior(crp(), alpha=Exponential(b)), crp())")
    expected = ep.parse("coagulate(with_prior(crp(), alpha=Exponential(2)), crp(2))")
    for member in model.subs(alpha=2, b=2), model.subs(b="alpha").subs(alpha=2):
        assert (repr(member), member.eppf((2, 1))) == (repr(expected), expected.eppf((2, 1)))


@pytest.mark.parametrize(
    "text",
    [
        "with_prior(pitman_yor(theta=1), sigma=Exponential(1))",
        "with_prior(pitman_yor(theta=-1/4), sigma=Beta(a=1, b=1))",
        "with_prior(pitman_yor(sigma=-1), theta=Exponential(1))",
        "with_prior(crp(), alpha=Poisson(1))",
        "with_prior(crp(), alpha=Uniform(low=-1/1000, high=1))",
        "with_prior(crp(), alpha=1/Poisson(1))",
        "with_prior(coupon(), m=Poisson(1))",
        "with_prior(coupon(), m=1 + Exponential(1))",
        "with_prior(coupon(), m=1 + Poisson(1)/2)",
        "with_prior(coupon(), m=1000 - Poisson(1))",
        "with_prior(with_dust(crp(1)), w=Uniform(0, 2))",
        "with_prior(crp(), alpha=Gamma(shape=0, rate=1))",
    ],
)
def test_a_prior_that_leaves_the_range_is_refused(text):
    with pytest.raises(ep.InputError, match="outside"):
        ep.parse(text)


def test_the_other_parameters_keep_the_range_that_suits_every_draw():
    assert ep.with_prior("pitman_yor()", theta="Exponential(1)").where == "0 <= sigma < 1"
    model = ep.with_prior("pitman_yor()", sigma="Uniform(low=0, high=h)")
    assert ep.check(model).status == "proved"
    assert model.subs(theta=0, h=1).eppf((2,)) == pytest.approx(0.5)
    for values in {"theta": "-1/100"}, {"h": "11/10"}, {"h": 0}:
        with pytest.raises(ep.InputError, match="outside"):
            model.subs(values)


def test_a_rule_that_fails_somewhere_on_the_support_is_refused():
    for text in "weights(n_j^r, 1), r=Uniform(0, 2)", "weights(n_j, a), a=Uniform(-1/2, 1)":
        with pytest.raises(ep.RefutedError):
            ep.check(f"with_prior({text})")


@pytest.mark.parametrize(
    ("prior", "cause"),
    [
        ("alpha=Gamma(2, 1)", r"Gamma\(shape=\.\.\., rate=\.\.\.\)"),
        ("alpha=Gamma(shape=2, scale=1)", "rate="),
        ("alpha=2", "needs a law"),
        ("beta=Exponential(1)", "not a parameter"),
        ("alpha=Exponential(alpha)", "independent"),
        ("alpha=c + Exponential(1)", "only numbers"),
    ],
)
def test_a_prior_that_cannot_be_read_gets_its_cause(prior, cause):
    with pytest.raises(ep.InputError, match=cause):
        ep.parse(f"with_prior(crp(), {prior})")


def test_a_mean_with_no_certified_method_is_undecided_but_can_be_sampled():
    model = ep.with_prior("crp(sqrt(a))", a="Exponential(1)")
    with pytest.raises(ep.UndecidedError, match="certified"):
        model.eppf((2,))
    together = (ep.sample(model, 2, size=300, rng=1)[:, 1] == 0).sum()
    assert within_bernstein(together, 300, gamma_mean(1, 1, lambda a: 1 / (1 + mp.sqrt(a))), 1)


def within_bernstein(count, size, p, tests):
    bound = log(2 * tests / 1e-6)
    return abs(count - size * p) <= sqrt(2 * size * p * bound) + 2 * bound / 3


@pytest.mark.parametrize(
    ("law", "cuts", "cdf"),
    [
        (
            laws.Gamma(fmpq(1, 3), fmpq(2)),
            [0.001, 0.03, 0.2, 1],
            lambda x: mp.gammainc(1 / 3, 0, 2 * x, True),
        ),
        (laws.Gamma(fmpq(5), fmpq(1)), [2, 4, 6, 9], lambda x: mp.gammainc(5, 0, x, True)),
        (laws.Beta(fmpq(2), fmpq(1)), [0.3, 0.6, 0.9], lambda x: x * x),
        (laws.Poisson(fmpq(5)), [1, 3, 5, 8], lambda m: mp.gammainc(m + 1, 5, mp.inf, True)),
        (
            laws.NegativeBinomial(fmpq(1), fmpq(1, 500)),
            [99, 499, 999],
            lambda m: 1 - 0.998 ** (m + 1),
        ),
        (
            laws.BetaNegativeBinomial(fmpq(1), fmpq(1), fmpq(2)),
            [0, 3, 40],
            lambda m: 1 - 2 / (m + 3),
        ),
    ],
)
def test_each_variate_has_its_law(law, cuts, cdf):
    size, source = 1000, source_of(3)
    with at_precision(128):
        draws = [float(enclose(variate(source, law))) for _ in range(size)]
    for cut in cuts:
        assert within_bernstein(sum(x <= cut for x in draws), size, float(cdf(cut)), len(cuts))


@pytest.mark.parametrize(
    "text",
    [
        DYNAMIC,
        "with_prior(pitman_yor(), sigma=Beta(a=1, b=3), theta=Exponential(1/3))",
        "with_prior(with_dust(iid_sticks(w), w), w=Beta(a=1/2, b=2))",
    ],
)
def test_draws_of_many_items_have_the_law_of_the_number_of_blocks(text):
    size, law = 300, ep.block_count_law(text, 12)
    labels = ep.sample(text, 12, size=size, rng=4)
    assert labels[:3].tolist() != labels[3:6].tolist()
    assert (ep.sample(text, 12, size=3, rng=5) == ep.sample(text, 12, size=3, rng=5)).all()
    counts = added((k, 1) for k in labels.max(axis=1) + 1)
    assert all(within_bernstein(counts.get(k, 0), size, float(p), 12) for k, p in law.items())


@pytest.mark.parametrize("prior", ["Exponential(1/3)", "Gamma(shape=0.05, rate=0.01)"])
@pytest.mark.parametrize(("size", "error"), [(20_000, gamma_prior._ERROR), (600, 1e9)])
def test_restaurants_side_by_side_have_their_law_by_floats_and_by_balls(
    prior, size, error, monkeypatch
):
    """With the huge allowance for error, no comparison is left to the floats."""
    monkeypatch.setattr(gamma_prior, "_ERROR", error)
    monkeypatch.setattr("exactpart.laws.sampling.constructions.defaultdict", None)  # row by row
    text = f"with_prior(crp(), alpha={prior})"
    labels = ep.sample(text, 12, size=size, rng=4)
    blocks, first_four = Counter(labels.max(axis=1) + 1), Counter(map(tuple, labels[:, :4]))
    for k, p in ep.block_count_law(text, 12).items():
        assert within_bernstein(blocks[k], size, float(p), 27)
    for partition, p in ep.partition_law(text, 4).items():
        assert within_bernstein(first_four[tuple(partition.labels)], size, float(p), 27)


@pytest.mark.parametrize("shape", [fmpq(1, 100), fmpq(1), fmpq(9000)])
def test_the_float_of_a_gamma_draw_is_far_within_its_allowance(shape):
    floats, exact = gamma_prior._gammas(shape, fmpq(3, 7), source_of(1), 300)
    allowance = gamma_prior._ERROR * float(1 + 1 / shape)
    with at_precision(128):
        expected = [float(exact(row)()) for row in range(300)]
    assert floats == pytest.approx(expected, rel=allowance / 16, abs=1e-300)


@pytest.mark.parametrize(
    "text",
    [
        "with_prior(crp(), alpha=Gamma(shape=2, rate=b))",
        "with_prior(dirichlet_multinomial(gamma=1), m=1 + Poisson(c))",
        "with_prior(dirichlet_multinomial(gamma=a/m), m=3 + Poisson(2))",
    ],
)
def test_calibration_meets_the_mean(text):
    model = ep.parse(text)
    values = {name: str(x) for name, x in ep.calibrate(model, 10, mean=3, digits=10).items()}
    assert ep.block_count_law(model.subs(values), 10).mean() == pytest.approx(3, rel=1e-8)


@pytest.mark.parametrize(
    "text", [*list(BY_MPMATH)[::2], "with_prior(crp(sqrt(a)), a=1 + Poisson(2))", ROOTED]
)
def test_the_new_blocks_after_a_sample_are_ratios_of_mpmaths_means(text):
    p = BY_MPMATH[text]
    expected = [p((4, 1)) + 2 * p((3, 2)) + p((2, 3)), 0, p((2, 1, 1, 1))]
    expected[1] = (whole := p((2, 1))) - expected[0] - expected[2]
    law = ep.new_blocks_law(text, 2, given=(2, 1))
    assert list(law.values()) == pytest.approx([x / whole for x in expected], rel=1e-13)


@pytest.mark.parametrize(
    "text",
    [
        "with_prior(crp(), alpha=Gamma(shape=2, rate=h))",
        "with_prior(dirichlet_multinomial(gamma=9/m), m=1 + Poisson(h))",
        "with_prior(coupon(), m=1 + NegativeBinomial(r=2, p=h))",
        "with_dust(with_prior(crp(), alpha=Exponential(1)), h)",
    ],
)
def test_fit_finds_where_the_likelihood_is_level(text):
    model, sizes = ep.parse(text), (6, 3, 1, 1, 1)
    h = F(str(ep.fit(model, sizes, digits=12)["h"]))
    below, top, above = (
        F(str(model.subs(h=h + i * F(1, 10**9)).log_eppf(sizes, digits=30))) for i in (-1, 0, 1)
    )
    assert below < top > above


def test_fit_says_which_arguments_of_a_prior_it_can_find():
    with pytest.raises(ep.UndecidedError, match="only the rate"):
        ep.fit("with_prior(crp(), alpha=Gamma(shape=a, rate=1))", (3, 1))
