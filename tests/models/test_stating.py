"""An EPPF as a paper states it: of a shape, up to a constant, or with Bell and Stirling numbers."""

import pickle
from collections import Counter
from fractions import Fraction
from functools import cache
from math import factorial, prod

import pytest
import sympy

import exactpart as ep

EWENS = "n!/rf(t, n) * prod((t/i)^count(i)/count(i)!, i=1..n)"
PITMAN = (
    "n! prod(t + i s, i=1..k - 1)/rf(t + 1, n - 1)"
    " * prod((rf(1 - s, i - 1)/i!)^count(i)/count(i)!, i=1..n)"
)


@cache
def all_sizes(n):
    """The block sizes of each set partition of n items, in order of appearance."""
    if n == 1:
        return [(1,)]
    joined = [(*c[:j], c[j] + 1, *c[j + 1 :]) for c in all_sizes(n - 1) for j in range(len(c))]
    return joined + [(*c, 1) for c in all_sizes(n - 1)]


def ewens(shape):
    """Ewens' formula at θ = 1, which is the law of a random permutation's cycles."""
    assert list(shape) == sorted(shape, reverse=True)
    return Fraction(1, prod(shape) * prod(map(factorial, Counter(shape).values())))


@pytest.mark.parametrize(
    ("model", "family"),
    [
        (f"eppf({EWENS}, of=shape) where t > 0", "crp(t)"),
        (
            "eppf(n! t^k/(rf(t, n) prod(i^count(i) count(i)!, i=1..n)), of=shape) where t > 0",
            "crp(t)",
        ),
        (f"eppf({PITMAN}, of=shape) where 0 < s < 1, t > 0", "pitman_yor(sigma=s, theta=t)"),
        ("eppf(t^k prod((n_j - 1)!), normalise=true) where t > 0", "crp(t)"),
        ("eppf(prod((2/i)^count(i)/count(i)!, i=1..n), of=shape, normalise=true)", "crp(2)"),
    ],
)
def test_a_sampling_formula_is_proved_as_it_is_printed(model, family):
    verdict = ep.check(model)
    assert (verdict.status, verdict.family) == ("proved", family)
    assert ep.parse(repr(ep.parse(model))) == ep.parse(model)


@pytest.mark.parametrize("p", [EWENS.replace("(t", "(1"), ewens, lambda shape: float(ewens(shape))])
def test_a_shape_shares_its_probability_among_its_set_partitions(p):
    model = pickle.loads(pickle.dumps(ep.eppf(p, of="shape")))
    for sizes in set(all_sizes(5)):
        assert model.eppf(sizes) == pytest.approx(prod(factorial(m - 1) for m in sizes) / 120)
    assert ep.check(model, 6).status == "verified"


@pytest.mark.parametrize(
    ("p", "weight"),
    [
        ("1", lambda c: 1),
        ("sum(n_j^2) + count(1)", lambda c: sum(m * m for m in c) + c.count(1)),
        ("k prod(n_j)", lambda c: len(c) * prod(c)),
        ("sum(j n_j)", lambda c: sum(j * m for j, m in enumerate(c, 1))),
        ("ff(2, k)/(n + k)", lambda c: Fraction(2 * (len(c) < 3), sum(c) + len(c))),
        (max, max),
    ],
)
def test_each_n_is_divided_by_its_own_total(p, weight):
    model = ep.eppf(p, normalise=True)
    for n in (1, 3, 6):
        total = sum(map(weight, all_sizes(n)))
        for sizes in set(all_sizes(n)):
            assert model.eppf(sizes) == Fraction(weight(sizes)) / total
        pairs = sum(weight(c) for c in all_sizes(n) if len(c) == 2)
        assert ep.block_count_law(model, n).get(2, 0) == Fraction(pairs) / total


def test_a_total_is_undefined_where_any_one_shape_is():
    model = ep.eppf("1/(a - count(2))^2", normalise=True, where="a > 1")
    verdict = ep.check(model, 2)
    assert verdict.status == "verified"
    with pytest.raises(ep.InputError):
        model.subs(a=2).eppf((4,))


@pytest.mark.parametrize(
    ("p", "is_hinted"),
    [
        (EWENS, True),
        (PITMAN, True),
        (lambda sizes: float(ewens(sorted(sizes, reverse=True))), True),
        ("1/2^(n - 1)", False),
    ],
)
def test_a_formula_that_sums_to_one_over_the_shapes_gets_a_hint(p, is_hinted):
    verdict = ep.check(ep.eppf(p))
    assert verdict.status == "refuted"
    assert ("of=shape" in verdict.to_text()) == is_hinted


@pytest.mark.parametrize(
    "options", [{"of": "shapes"}, {"normalise": "yes"}, {"of": "shape", "p": "sum(j n_j)"}]
)
def test_a_senseless_option_is_refused_by_name(options):
    with pytest.raises(ep.InputError, match=f"{next(iter(options))}="):
        ep.eppf(**{"p": "1"} | options)


def test_bell_and_stirling_numbers_count_the_set_partitions():
    uniform, two_stage = ep.eppf("1/bell(n)"), ep.eppf("1/(n*stirling2(n,k))")
    counts = Counter(map(len, all_sizes(7)))
    for sizes in set(all_sizes(7)):
        assert uniform.eppf(sizes) == Fraction(1, len(all_sizes(7)))
        assert two_stage.eppf(sizes) == Fraction(1, 7 * counts[len(sizes)])
    assert set(ep.block_count_law(two_stage, 40).values()) == {Fraction(1, 40)}
    verdict = ep.check(two_stage)
    assert (verdict.status, verdict.n, verdict.condition) == ("refuted", 3, "consistency")
    assert r"\genfrac{\{}{\}}{0pt}{}{n}{k}" in verdict.to_latex()
    assert "set partitions of" in verdict.to_markdown()


def test_a_count_of_a_parameter_goes_to_sympy_and_back():
    joins = ep.weights("n_j", "bell(m) + stirling2(m, 2)").eppf((2,))
    assert joins.subs("m", 4) == sympy.Rational(1, 1 + 15 + 7)
    assert ep.weights(1, joins).subs(m=4).eppf((2,)) == Fraction(23, 24)
    with pytest.raises(ep.InputError):
        ep.weights("n_j", sympy.bell(*sympy.symbols("m x")))


def test_a_count_of_what_is_no_count_has_no_value():
    for argument in ("n/2", "2 - n", "sqrt(n)"):
        assert ep.check(f"weights(n_j, bell({argument})/bell({argument}))").status == "refuted"
    with pytest.raises(ep.LimitError):
        ep.weights("n_j", "bell(10^6)")


@pytest.mark.parametrize(
    "model",
    [
        "generalized_gamma()",
        "generalized_gamma(sigma=1/2, beta=1)",
        "generalized_gamma(sigma=s, beta=0)",
        "with_dust(generalized_gamma(sigma=1/2, beta=b^2), 1/3)",
    ],
)
def test_the_generalised_gamma_is_proved_by_the_theorem_that_it_cites(model):
    verdict = ep.check(model).to_dict()
    assert verdict["status"] == "proved"
    assert any("Lijoi" in x["source"] for x in verdict["known"])
