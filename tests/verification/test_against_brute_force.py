import random
import re
from fractions import Fraction
from math import factorial, prod

import pytest

import exactpart as ep
from exactpart.models.model import candidate_of

from . import brute_force
from .random_rules import random_rule

MOST = 7
A_VALUES = [Fraction(x) for x in ("0", "1/2", "1", "2")]


def model_of(old, new, normalised):
    has_a = re.search(r"\ba\b", old.formula + new.formula)
    constructor = ep.ppf if normalised else ep.weights
    return constructor(old.formula, new.formula, where="0 <= a <= 2" if has_a else None)


def outcome(verdict):
    return (verdict.n, verdict.condition) if verdict.status == "refuted" else None


def confirm(verdict, rule, normalised):
    """Recompute the certificate without the checker."""
    if verdict.witness is None:
        assert sum(verdict.state) == verdict.n - 1
        assert brute_force.probabilities(rule, verdict.state, normalised) is None
        in_order = tuple(j for j, size in enumerate(verdict.state) for _ in range(size))
        assert brute_force.probability_of(rule, in_order, normalised) > 0
        return
    first, second = verdict.witness
    assert first.shape == second.shape
    assert first.n == verdict.n and first.probability != second.probability
    for partition in verdict.witness:
        assert (
            brute_force.probability_of(rule, partition.labels, normalised) == partition.probability
        )


def agree_with_brute_force(seed):
    old, new, normalised = random_rule(random.Random(seed), far=5)
    model = model_of(old, new, normalised)
    values = A_VALUES if model.parameters else [None]
    rules = {a: brute_force.python_rule(old.python, new.python, a=a) for a in values}
    failures = [brute_force.first_failure(rule, MOST, normalised) for rule in rules.values()]
    for method in ("enumerate", "auto"):
        verdict = ep.check(model, MOST, method=method)
        if verdict:
            assert (verdict.status, verdict.n) == ("verified", MOST) and not any(failures)
            continue
        rule = brute_force.python_rule(old.python, new.python, **verdict.parameters)
        assert outcome(verdict) == brute_force.first_failure(rule, MOST, normalised)
        order = ["probability", "balance", "symmetry"].index
        assert all(
            (n, order(c)) >= (verdict.n, order(verdict.condition))
            for n, c in filter(None, failures)
        )
        confirm(verdict, rule, normalised)


def agree_with_enumeration(seed):
    old, new, normalised = random_rule(random.Random(seed), far=11)
    model = model_of(old, new, normalised)
    most = 14 if candidate_of(model).symmetric else 9
    listed, argued = ep.check(model, most, method="enumerate"), ep.check(model)
    if not listed:
        assert outcome(argued) == outcome(listed)
    else:
        assert argued.status == "proved" or argued.n >= min(most, 12)
    if not argued:
        assert listed.status == "refuted" or argued.n > most
        confirm(
            argued, brute_force.python_rule(old.python, new.python, **argued.parameters), normalised
        )
    return argued.status


@pytest.mark.parametrize("seed", range(120))
def test_a_formula_gets_the_brute_forces_verdict(seed):
    agree_with_brute_force(seed)


@pytest.mark.parametrize("seed", range(1000, 1040))
def test_the_prover_never_disagrees_with_the_enumeration(seed):
    agree_with_enumeration(seed)


@pytest.mark.parametrize("kind", [Fraction, float])
@pytest.mark.parametrize("seed", range(80))
def test_a_function_changed_at_one_state_gets_the_brute_forces_verdict(seed, kind):
    draw = random.Random(seed)
    old, new, _ = random_rule(draw, far=5)
    base = brute_force.python_rule(old.python, new.python, a=Fraction(0))
    state = tuple(draw.randint(1, 2) for _ in range(draw.randint(1, 3)))
    seat, factor = draw.randint(0, len(state)), draw.choice([0, 1, 2, -1, Fraction(1001, 1000)])

    def rule(sizes):
        try:
            weights = base(sizes)
        except ZeroDivisionError:
            return [0] * (len(sizes) + 1)
        if sizes == state:
            weights[seat] *= factor
        return [w * (1 + sizes[0] % 3) for w in weights]  # a scale that depends on the order

    verdict = ep.check(ep.weights(lambda sizes: [kind(w) / 7 for w in rule(sizes)]), MOST)
    assert outcome(verdict) == brute_force.first_failure(rule, MOST)
    if kind is Fraction and not verdict:
        confirm(verdict, rule, False)


@pytest.mark.parametrize("seed", range(60))
def test_an_eppf_gets_the_brute_forces_verdict(seed):
    draw = random.Random(seed)
    turn, fault = draw.randint(1, 5), draw.choice(["none", "alpha", "scale", "order", "sign"])

    def p(sizes):
        n, k = sum(sizes), len(sizes)
        alpha = Fraction(2 if fault == "alpha" and n >= turn else 1, 2)
        value = alpha**k * prod(factorial(s - 1) for s in sizes) / prod(alpha + i for i in range(n))
        if n == turn + 1 and fault in ("order", "sign") and k == 2 and 1 in sizes:
            shift = Fraction(1, 10**6) if fault == "order" else 1
            return value + (shift if sizes[0] == 1 else -shift / Fraction(turn))
        return value * (2 if fault == "scale" and n == turn else 1)

    assert outcome(ep.check(ep.eppf(p), MOST)) == brute_force.first_failure_of_eppf(p, MOST)
