"""The Gibbs sampler's law and the asymmetry, against brute forces on set partitions."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from random import Random

import pytest
import sympy

import exactpart as ep

# The brute forces. A rule is a function of the sizes, and a partition a tuple of canonical labels.


def canonical(labels):
    names = {}
    return tuple(names.setdefault(x, len(names)) for x in labels)


def sizes_of(labels):
    return tuple(Counter(labels).values())


def shape(labels):
    return tuple(sorted(sizes_of(labels), reverse=True))


@cache
def partitions(n):
    return [(*x, j) for x in partitions(n - 1) for j in range(len(set(x)) + 1)] if n else [()]


def rule_of(old, new):
    """Read two formulas as Python reads them."""

    def weights(sizes):
        state = {"n": Fraction(sum(sizes)), "k": Fraction(len(sizes))}
        state["G"] = sum(Fraction(x) ** 2 for x in sizes)
        blocks = [eval(old, {**state, "n_j": Fraction(x)}) for x in sizes]
        return [*map(Fraction, blocks), Fraction(eval(new, state))]

    return cache(weights)


def model_of(old, new, normalised=False):
    old, new = (f"({x})".replace("G", "sum(n_j^2)") for x in (old, new))
    if normalised:
        return ep.ppf(*(f"{x}/(sum{old} + {new})" for x in (old, new)))
    return ep.weights(old, new)


def flows(rule, law):
    """Give the stationary flow from each set partition to each other, in one random-scan step."""
    found = defaultdict(Fraction)
    for labels, p in law.items():
        for i in range(len(labels) if p else 0):
            rest = canonical(labels[:i] + labels[i + 1 :])
            weights = rule(sizes_of(rest))
            for j, w in enumerate(weights):
                assert w >= 0
                after = canonical((*rest[:i], j, *rest[i:]))
                found[labels, after] += p * w / sum(weights) / len(labels)
    return dict(found)


def is_reversible(rule, law):
    flow = flows(rule, law)
    return all(p == flow.get((y, x), 0) for (x, y), p in flow.items())


def spread_evenly(shapes, n):
    members = Counter(map(shape, partitions(n)))
    return {x: Fraction(shapes.get(shape(x), 0)) / members[shape(x)] for x in partitions(n)}


def in_order(rule, labels):
    p = Fraction(1)
    for i in range(1, len(labels)):
        if p:
            weights = rule(sizes_of(labels[:i]))
            p *= Fraction(weights[labels[i]]) / sum(weights)
    return p


def distance(law):
    shapes = Counter()
    for x, p in law.items():
        shapes[shape(x)] += p
    shuffled = spread_evenly(shapes, len(next(iter(law))))
    return sum(abs(p - shuffled[x]) for x, p in law.items()) / 2


def random_rule(seed):
    rng = Random(seed)
    u = ["1", "n_j**2", "1/n_j", "n_j + n", "max(3 - n_j, 0)", "abs(n_j - 2)", "2**n_j", "n_j + 1"]
    v = ["1", "1", "k", "n + k", "1/n", "G"]
    twist = ["0", "0", "0", "k", "n_j*n", "max(k - 2, 0)"]
    new = ["1", "k**2", "1/n", "n + k", "2**k", "G", "1/2", "max(3 - k, 0)", "abs(k - 3)"]
    return f"({rng.choice(u)})*({rng.choice(v)}) + {rng.choice(twist)}", rng.choice(new)


def assert_agrees_with_brute_force(old, new, most=6):
    """Each stationary law is stationary, and there is a joint law just while it is reversible."""
    rule, model = rule_of(old, new), model_of(old, new)
    laws = {n: spread_evenly(ep.stationary_law(model, n), n) for n in range(2, most + 1)}
    for law in laws.values():
        after = Counter()
        for (_, y), p in flows(rule, law).items():
            after[y] += p
        assert after == Counter(law) and sum(law.values()) == 1
    fails_at = next((n for n, law in laws.items() if not is_reversible(rule, law)), None)
    try:
        joint = ep.joint_of(model)
    except ep.RefutedError as error:
        assert error.verdict.n == fails_at if fails_at else error.verdict.n > most
        return "refuted"
    except ep.UndecidedError:
        assert not fails_at
        return "undecided"
    assert not fails_at and joint.eppf((1,)) == 1
    for n, law in laws.items():
        assert spread_evenly(ep.shape_law(joint, n), n) == law
    return "joint"


@pytest.mark.parametrize("seed", range(10))
def test_a_random_rule_agrees_with_its_chain_on_set_partitions(seed):
    old, new = random_rule(seed)
    assert_agrees_with_brute_force(old, new)
    law = {x: in_order(rule_of(old, new), x) for x in partitions(6)}
    assert ep.asymmetry(model_of(old, new), 6) == distance(law)


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("n_j + k", "1", "refuted"),
        ("n_j**k", "1", "refuted"),
        ("n_j + k", "3 - k", "refuted"),
        ("abs(n_j + k - 4)", "1", "refuted"),  # a seat of weight 0, in a shape that recurs
        ("n_j**2*(n + k)", "k**3 + n", "joint"),
        ("n_j**2", "3 - k", "joint"),
        ("3 - n_j", "1", "joint"),
        ("n_j*(k - 1)", "1", "joint"),
        ("G + 2*n_j + 1", "G + 1", "joint"),  # p is in proportion to the sum of the squares
    ],
)
def test_a_rule_has_a_joint_law_just_if_its_sampler_is_reversible(old, new, outcome):
    assert assert_agrees_with_brute_force(old, new) == outcome


@pytest.mark.parametrize(
    ("rule", "n", "seated", "sampled", "asymmetry"),
    [
        ("weights(1, 1)", 3, "23/12", "2", "1/18"),
        ("weights(1, 1)", 4, "41/18", "37/15", "11/108"),
        ("weights(n_j^2, 1)", 4, "3457/1800", "48/31", "989/10800"),
    ],
)
def test_the_two_laws_of_a_rule_differ(rule, n, seated, sampled, asymmetry):
    assert ep.block_count_law(rule, n).mean() == Fraction(seated)
    assert ep.block_count_law(f"joint_of({rule})", n).mean() == Fraction(sampled)
    assert ep.stationary_law(rule, n).map(len).mean() == Fraction(sampled)
    assert ep.asymmetry(rule, n) == Fraction(asymmetry)


@pytest.mark.parametrize(("old", "mean"), [("1", "189.55787"), ("n_j^1.01", "4.0236811")])
def test_a_joint_law_in_product_form_reaches_a_thousand_items(old, mean):
    assert str(ep.block_count_law(f"joint_of(weights({old}, 1))", 1000, digits=8).mean()) == mean


def test_probabilities_have_the_joint_law_of_their_weights():
    laws = (ep.block_count_law(ep.joint_of(model_of("n_j**2", "3 - k", x)), 60) for x in (0, 1))
    assert dict(next(laws)) == dict(next(laws))
    with pytest.raises(ep.RefutedError, match="n = 5"):
        ep.joint_of(model_of("n_j + k", "1", normalised=True))


def test_a_joint_law_keeps_its_symbols_and_their_range():
    a = sympy.Symbol("a", positive=True)
    joint = ep.joint_of(ep.weights("n_j^2", a))
    assert sympy.cancel(joint.eppf((1, 1)) - a / (a + 1)) == 0
    with pytest.raises(ep.InputError):
        joint.subs(a=-1)
    assert ep.joint_of("weights(n_j^r, a)").subs(r=2, a=1).eppf((2, 1, 1)) == Fraction(1, 62)
    capped = ep.parse("joint_of(weights(n_j^2, m - k))", where="m >= 1 and integer(m)")
    assert set(ep.block_count_law(capped.subs(m=2), 9)) == {1, 2}


def test_the_witness_has_two_ways_that_can_be_followed_by_hand():
    """At 5 items, 5·5·3 by way of (3, 1, 1), and 5·4·4 by way of (2, 2, 1)."""
    with pytest.raises(ep.RefutedError) as caught:
        ep.joint_of("weights(n_j + a*k, 1)")
    verdict = caught.value.verdict
    assert (verdict.n, verdict.condition, verdict.parameters) == (5, "conditionals", {"a": 1})
    assert "(3, 1, 1) → (3, 2) gives the last and the first the odds 75 : 1" in verdict.to_text()
    assert "(2, 2, 1) → (3, 2) gives the last and the first the odds 80 : 1" in verdict.to_text()


def test_a_conflict_past_the_first_look_is_found_at_its_own_n():
    with pytest.raises(ep.RefutedError, match="n = 12"):
        ep.joint_of("weights(n_j + if(n > 10, k, 0), 1)")


@pytest.mark.parametrize(
    "rule",
    [
        "weights(n_j + if(n > 50, a*k, 0), 1) where a > 0",
        "weights(n_j^2, a*if(n > 50 and k == 1, -1, 1)/log(k + 1)) where a > 0",
        "weights(n_j^2, m - k) where m > 50",
        "weights(n_j^2, a*(3 - k)/(5 - k)) where a > 0",  # the product would hold a pole
        ep.weights(lambda sizes: [*(x * x for x in sizes), 1]),
    ],
)
def test_no_joint_law_is_claimed_from_a_listing(rule):
    with pytest.raises(ep.UndecidedError, match="up to 12"):
        ep.joint_of(rule)


def test_an_exchangeable_model_is_its_own_joint_law():
    model = ep.pitman_yor(sigma=-1, theta=3)
    assert ep.joint_of(model) == model and ep.asymmetry(model, 10**5) == 0
    for spelling in (model, ep.eppf_of(model)):
        assert dict(ep.stationary_law(spelling, 7)) == dict(ep.shape_law(model, 7))


def test_every_arithmetic_gives_one_stationary_law():
    exact = ep.stationary_law("weights(n_j + k, 2)", 7)
    assert dict(ep.stationary_law("weights(n_j + k, a)", 7).subs(a=2)) == dict(exact)
    function = ep.weights(lambda sizes: [*(x + len(sizes) for x in sizes), 2])
    assert dict(ep.stationary_law(function, 7)) == dict(exact)
    floats = ep.weights(lambda sizes: [*((x + len(sizes)) / 7 for x in sizes), 2 / 7])
    balls = ep.stationary_law("weights(sqrt(2)*(n_j + k), sqrt(8))", 13, digits=20)
    exact = ep.stationary_law("weights(n_j + k, 2)", 13, digits=20)
    assert dict(balls) == dict(exact)
    assert dict(ep.stationary_law(floats, 13)) == pytest.approx(dict(exact), rel=1e-9)


def test_the_digits_of_an_irrational_asymmetry_are_those_of_its_exact_value():
    exact = ep.asymmetry("weights(sqrt(n_j), 1)", 5)
    assert str(ep.asymmetry("weights(sqrt(n_j), 1)", 5, digits=30)) == str(exact.evalf(30))


def test_an_asymmetry_in_symbols_holds_at_each_value():
    formula = ep.asymmetry("weights(n_j^2, a)", 4)
    for a in (1, 50):
        assert formula.subs("a", a) == ep.asymmetry(f"weights(n_j^2, {a})", 4)


FIRST_BLOCKS = {n: sum(x.count(0) for x in partitions(n)) for n in range(1, 6)}


@pytest.mark.parametrize(
    "model",
    [
        "weights(j*n_j, 1)",
        ep.history(lambda z: [*(1 + (j == z[-1]) for j in range(max(z) + 1)), 1]),
        ep.eppf(lambda sizes: Fraction(sizes[0], FIRST_BLOCKS[sum(sizes)])),
    ],
)
def test_the_asymmetry_of_a_model_that_reads_the_order(model):
    law = dict.fromkeys(partitions(5), 0) | {
        x.labels: p for x, p in ep.partition_law(model, 5).items()
    }
    assert ep.asymmetry(model, 5) == distance(law) > 0


@pytest.mark.parametrize(
    ("ask", "arguments", "error", "words"),
    [
        (ep.stationary_law, ("weights(n_j - 1, if(k == n, 1, 0))", 4), ep.InputError, "no unique"),
        (ep.stationary_law, ("weights(n_j^2, 5/2 - k)", 6), ep.RefutedError, "negative"),
        (ep.stationary_law, ("weights(j, 1)", 4), ep.UndecidedError, "order of the blocks"),
        (ep.stationary_law, ("weights(1, 1)", 10**6), ep.LimitError, "limit is 35"),
        (ep.stationary_law, ("weights(n_j + k, a)", 9), ep.LimitError, "22 equations"),
        (ep.stationary_law, ("weights(1, 1)", 0), ep.InputError, "n=0"),
        (ep.asymmetry, ("weights(1, 1)", 21), ep.LimitError, "limit is 20"),
        (ep.joint_of, ("weights(3 - n_j, 3 - k)",), ep.RefutedError, "n = 10"),
    ],
)
def test_what_has_no_answer_is_refused_with_the_reason(ask, arguments, error, words):
    with pytest.raises(error, match=words):
        ask(*arguments)
