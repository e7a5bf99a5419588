"""Normalised products whose exact values are out of reach, against a recurrence in mpmath."""

import mpmath
import pytest
from flint import arb

import exactpart as ep
from exactpart.laws.gibbs.series import exponential

mp = mpmath.mp.clone()
mp.dps = 40

COHESIONS = {
    "((n_j-1)!)^(101/100)": lambda m: mp.factorial(m - 1) ** mp.mpf("1.01"),
    "prod(i^1.01, i=1..n_j-1)": lambda m: mp.factorial(m - 1) ** mp.mpf("1.01"),
    "prod(1 + sqrt(i), i=2..n_j)": lambda m: mp.fprod(1 + mp.sqrt(i) for i in range(2, m + 1)),
    "Gamma(n_j + 1/2)^(-sqrt(2))": lambda m: mp.gamma(m + 0.5) ** -mp.sqrt(2),
    "if(n_j == 2, 0, n_j^(1/3))": lambda m: 0 if m == 2 else mp.cbrt(m),
}


def sums_by_blocks(rho, n):
    """Sum the products with each k, by the size of the last item's block."""
    rhos = [0, *map(rho, range(1, n + 1))]
    sums = [[mp.mpf(1)] + [0] * n]
    for r in range(1, n + 1):
        ways = [(mp.binomial(r - 1, m - 1) * rhos[m], sums[r - m]) for m in range(1, r + 1)]
        sums.append([0, *(mp.fdot((w, row[k]) for w, row in ways) for k in range(n))])
    return sums[n]


@pytest.mark.parametrize("cohesion", COHESIONS)
@pytest.mark.parametrize(("v", "factor"), [(None, lambda k: 1), ("n*3^k", lambda k: 3**k)])
def test_moments_and_probabilities_match_the_recurrence(cohesion, v, factor):
    n, rho = 35, COHESIONS[cohesion]
    masses = [x * factor(k) for k, x in enumerate(sums_by_blocks(rho, n))]
    mean, square = (sum(x * k**j for k, x in enumerate(masses)) / sum(masses) for j in (1, 2))
    model = ep.product_partition(cohesion, v=v, normalise=True)
    law = ep.block_count_law(model, n, digits=12)
    found = law.mean(), law.variance(), law[3], model.eppf((24, 11), digits=12)
    one = rho(24) * rho(11) * factor(2)
    expected = mean, square - mean**2, masses[3] / sum(masses), one / sum(masses)
    assert all(abs(mp.mpf(x) / y - 1) < 1e-11 for x, y in zip(found, expected))


@pytest.mark.parametrize(
    ("cohesion", "mean"), [("((n_j-1)!)^(101/100)", "4.0236811"), ("1", "189.55787")]
)
def test_the_mean_number_of_blocks_among_a_thousand_items(cohesion, mean):
    assert str(ep.block_count_law(ep.product_partition(cohesion), 1000, digits=8).mean()) == mean


def test_a_variance_of_zero_is_found():
    pairs = ep.product_partition("if(n_j == 2, sqrt(2), 0)")
    law = ep.block_count_law(pairs, 40, digits=5)
    assert (law.mean(), law.variance(), list(law)) == (20, 0, [20])


def test_the_exponential_series_counts_set_partitions_and_keeps_its_zeros():
    bells = exponential([1 / arb.fac_ui(m) for m in range(1, 101)])
    assert (bells[100] * arb.fac_ui(100)).overlaps(arb.bell_number(100))
    assert bells[100].rel_accuracy_bits() > 40
    in_pairs = exponential([arb(int(m == 2)) for m in range(1, 100)])
    assert [c.is_zero() for c in in_pairs] == [r % 2 == 1 for r in range(100)]


@pytest.mark.parametrize("cohesion", ["sqrt((n_j - 1)!)", "(n_j - 1)!^a", "a*n_j"])
def test_an_exact_total_that_has_no_end_is_refused(cohesion):
    with pytest.raises(ep.LimitError, match=r"exact total Z_n: .*digits=15"):
        ep.product_partition(cohesion).eppf((999, 1))


def test_an_undefined_cohesion_leaves_no_law():
    with pytest.raises(ep.ExactpartError):
        ep.block_count_law(ep.product_partition("sqrt(n_j)/(n_j - 50)^2"), 60, digits=5).mean()


def test_a_few_items_with_irrational_cohesions_are_not_listed_exactly():
    sums = sums_by_blocks(lambda m: mp.gamma(m + mp.sqrt(2)), 14)
    law = ep.block_count_law("product_partition(Gamma(n_j + sqrt(2)))", 14, digits=12)
    assert float(law[1]) == pytest.approx(float(sums[1] / sum(sums)))


@pytest.mark.parametrize("cohesion", ["(n_j - 1)!", "n_j"])
@pytest.mark.parametrize("n", [3, 30])
def test_a_product_that_is_0_throughout_cannot_be_normalised(cohesion, n):
    model = ep.eppf(f"(n - {n})^2*prod({cohesion})", normalise=True)
    for digits in None, 5:
        with pytest.raises(ep.RefutedError, match=f"n = {n}"):
            ep.block_count_law(model, n, digits=digits)
