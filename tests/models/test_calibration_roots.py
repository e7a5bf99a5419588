"""`calibrate` gives a value only if it is the only one, and never denies one that there is."""

import json
import random
import re
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands


def mean_by_seating(old, new, n):
    """Give E[K_n] for weights that are functions of (n, k, n_j) and (n, k), or None for no law."""
    level = {(1,): Fraction(1)}
    for seated in range(1, n):
        below = Counter()
        for sizes, mass in level.items():
            k = len(sizes)
            try:
                weights = [*(old(seated, k, size) for size in sizes), new(seated, k)]
            except ZeroDivisionError:
                return None
            if min(weights) < 0 or not (whole := sum(weights)):
                return None
            for j, w in enumerate(weights):
                if w:
                    grown = (*sizes[:j], (*sizes, 0)[j] + 1, *sizes[j + 1 :])
                    below[tuple(sorted(grown))] += mass * w / whole
        level = below
    return sum(len(sizes) * mass for sizes, mass in level.items())


TERMS = ["a", "a", "a - C", "C - a", "a*(C - a)", "(a - C)**2", "(a - C)**2 + 1", "abs(a - C)",
         "1/a", "a/(a + C)", "min(a, C)", "a*a - C", "(a if a < C else a/2)", "a//1"]  # fmt: skip
RULES = ["n_j; T", "n_j + 1; T - k", "1; T - k", "n_j + T; 1", "n_j - T; C + k*T", "n_j**2; T",
         "T*n_j; 1", "n_j + T; T", "n_j; T*k", "n_j; T + k/n", "min(n_j, T); 1", "T - n_j; C",
         "n_j**2 + T; T - k", "(n_j + 1)*(n - k + T); k*(k - T)", "n_j + T*k; T**2"]  # fmt: skip
RANGES = ["True", "True", "a > 0", "a == a//1", "a*a < 30", "a < 1 or (a - 5)**2 < 7"]
GRID = [Fraction(i, 6) for i in range(-30, 91)]


def round_trip(seed, most_items=6):
    """Calibrate a random rule for its own mean at some value, and say what kind of answer came."""
    rng = random.Random(seed)
    x = None
    while x is None:
        rule = re.sub("T", lambda _: f"({rng.choice(TERMS)})", rng.choice(RULES))
        old, new = re.sub("C", lambda _: str(rng.randint(1, 7)), rule).split("; ")
        where, n = rng.choice(RANGES), rng.randint(2, most_items)
        code = f"(lambda n, k, n_j: {old}), (lambda n, k: {new})".replace("k/n", "F(k, n)")

        def mean(a):
            names = {"a": a, "F": Fraction}
            return mean_by_seating(*eval(code, names), n) if eval(where, names) else None  # noqa: B023

        x = next((a for a in rng.sample(GRID, 12) if mean(a) is not None), None)

    def typed(text):
        return text.replace("a == a//1", "a integer").replace("a//1", "floor(a)")

    model = ep.weights(typed(old), typed(new), where=None if where == "True" else typed(where))
    target, case = mean(x), (seed, model, n, x)
    excess = {a: m - target for a in GRID if (m := mean(a)) is not None}
    try:
        found, kind = [float(ep.calibrate(model, n, mean=target)["a"])], "one"
    except ep.UndecidedError:
        return "undecided"
    except ep.InputError as error:
        if "constant" in str(error) or ", ..." in str(error):
            return "many"
        listed = re.search(r"more than one a \((.*?)\)", str(error))
        assert listed, (case, error)
        found, kind = list(map(float, listed[1].split(", "))), "several"
    for a in (a for a, y in excess.items() if y == 0):
        assert any(abs(a - root) < 1e-4 for root in found), case
    for root in found:
        near = [mean(Fraction(root).limit_denominator(1000)), mean(Fraction(root))]
        assert any(m is not None and abs(m - target) < 1e-3 for m in near), case
    for low, high in pairwise(excess):  # a change of sign is a root unless it is a jump or a gap
        if excess[low] * excess[high] < 0 and not any(low <= root <= high for root in found):
            y = excess[low]
            for _ in range(30):
                middle = low + (high - low) * Fraction(1009, 2003)
                if (m := mean(middle)) is None:
                    break
                low, high = (middle, high) if (m - target) * y > 0 else (low, middle)
            assert m is None or abs(mean(low) - mean(high)) > 1e-6, case
    return kind


def test_random_rules_come_back_to_their_value_and_miss_no_other():
    kinds = Counter(map(round_trip, range(27, 56)))
    assert kinds["one"] >= 10 and kinds["several"] >= 5 and kinds["undecided"] <= 1


AT_8 = "1 + 96/97 + 96/98 + 96/99 + 96/100"


@pytest.mark.parametrize(
    ("model", "n", "mean", "value"),
    [
        ("weights(n_j + 1, m - k)", 50, "25/4", "7.0000"),
        ("crp() where alpha < 1 or (alpha - 100)^2 < 2", 50, "40.7", "99.808"),
        ("weights(n_j, a*(20 - a)) where a > 8", 5, AT_8, "12.000"),
        ("dirichlet_multinomial(gamma=1)", 10**6, "1000", "1001.0"),  # the mean is mn/(m + n - 1)
        ("eppf(a^k prod((n_j - 1)!)/rf(a, n))", 8419, "176", "31.359"),
        ("weights(n_j, exp(a))", 2, "3/2", "0"),
        ("weights(n_j, Gamma(a)) where a > 2", 2, "1 + 6/7", "4.0000"),
        ("weights(n_j^r, 1)", 3, "1 + 1/2 + 1/6 + 1/18", "3.0000"),
        ("paintbox(w, 1 - w)", 10, "2 - 2/2^10", "0.50000"),
        ("mixture([(w, crp(w)), (1 - w, crp(3))])", 2, "1 + 1/6 + 3/8", "0.50000"),
    ],
)
def test_the_one_value_is_found(model, n, mean, value):
    assert list(map(str, ep.calibrate(model, n, mean=mean, digits=5).values())) == [value]
    call = ["calibrate", model, "-n", str(n), "--mean", mean, "--digits", "5", "--format", "json"]
    assert list(json.loads(CliRunner().invoke(commands, call).stdout).values()) == [value]


@pytest.mark.parametrize(
    ("model", "n", "mean", "status", "words"),
    [
        ("weights(n_j, (a - 7)^2 + 1) where a > 0", 20, "5", 2, "(6.10297, 7.89703)"),
        ("weights(n_j, a*(20 - a))", 5, AT_8, 2, "more than one a (8, 12)"),
        ("weights(n_j, 10^18 (a - 7)^2)", 2, "3/2", 2, "(6.999999999, 7.000000001)"),
        ("weights(n_j, floor(a))", 2, "3/2", 2, "every a in (1, 2)"),
        ("weights(n_j^2, a)", 6, "6", 2, "only approaches"),
        ("weights(n_j, -1 - a^2)", 6, "2", 2, "No a gives 6 items a law"),
        ("weights(n_j, 1 + (a^2 - 2)^2)", 2, "3/2", 3, "a near -1.41421 or near 1.41421"),
        ("generalized_gamma(beta=1)", 4, "3", 3, "passes mean=3 at sigma = 0."),
    ],
)
def test_anything_else_is_said(model, n, mean, status, words):
    with pytest.raises(ep.UndecidedError if status == 3 else ep.InputError, match=re.escape(words)):
        ep.calibrate(model, n, mean=mean)
    result = CliRunner().invoke(commands, ["calibrate", model, "-n", str(n), "--mean", mean])
    assert result.exit_code == status and words in result.stderr


def test_the_generalised_gammas_mean_grows_with_its_tilt():
    def mean(beta):
        return ep.block_count_law(ep.generalized_gamma(sigma="1/4", beta=beta), 20).mean()

    beta = ep.calibrate("generalized_gamma(sigma=1/4)", 20, mean=10)["beta"]
    means = [mean(x) for x in ("1/100", 1, 5, beta, 100, 1000)]
    assert means == sorted(means) and abs(means[3] - 10) < 1e-12
