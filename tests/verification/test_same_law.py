"""`same_law`, against the probability of every set partition."""

import json
import random
from fractions import Fraction

import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands

from . import brute_force
from .edge_rules import late_change
from .random_rules import valid_rule
from .test_against_brute_force import A_VALUES, model_of

PRINTED = "eppf(prod(theta + i*sigma, i=1..k-1)*prod(rf(1-sigma, n_j-1))/rf(theta+1, n-1))"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("pitman_yor()", f"{PRINTED} where 0 <= sigma < 1"),
        ("crp(a)", "weights(2*n_j, 2*a)"),
        ("weights(n_j, a)", "ppf(n_j/(n + a), a/(n + a))"),
        ("dirichlet_multinomial(m=3, gamma=1)", "pitman_yor(sigma=-1, theta=3)"),
        ("coupon(3)", "eppf(if(k <= 3, ff(3, k)/3^n, 0))"),
        ("coupon(2)", "weights(1, if(k > 2, 7, 2 - k))"),
        ("size_biased_sticks(a=1, b=2)", "crp(2)"),
        ("weights(n_j^2, a)", "weights(n*n_j^2, n*a)"),
        ("paintbox([1/2, 1/3])", "paintbox([1/2, 1/3])"),
    ],
)
def test_equal_laws_are_proved(a, b):
    for verdict in (ep.same_law(a, b), ep.same_law(b, a)):
        assert (verdict.status, verdict.n) == ("proved", None)
        assert verdict.to_text().startswith("Proved") and verdict.to_dict()["proof"]


@pytest.mark.parametrize(
    ("a", "b", "n"),
    [
        ("crp(a)", "crp(b)", 2),
        ("crp(1)", "pitman_yor(sigma=1/2, theta=0)", 3),
        ("crp(1)", "eppf(prod(n_j!)/n!)", 2),
        ("crp(1)", "weights(min(n_j, 500), 1)", 502),
        ("crp(a)", "weights(n_j, if(k == 30, 2*a, a))", 31),
        ("crp(1)", "eppf(prod((min(n_j, 40) - 1)!)/n!)", 41),
        ("weights(n_j^2, 1)", "weights(n_j^2, if(n == 20, 2, 1))", 21),
        ("crp(1)", ep.weights(lambda c: [*c, 2 if c == (1, 5) else 1]), 7),
        ("weights(a, 1) where a >= 0", "weights(if(a == 0 and n == 2, 1, a), 1)", 3),
    ],
)
def test_the_smallest_difference_is_found_with_its_witness(a, b, n):
    verdict = ep.same_law(a, b)
    assert (verdict.status, verdict.n, sum(verdict.shape)) == ("refuted", n, n)
    for model, x in zip((a, b), verdict.witness):
        model = ep.parse(model) if isinstance(model, str) else model
        values = {name: verdict.parameters[name] for name in model.parameters}
        assert model.subs(values).probability(x.partition) == x.probability
    assert verdict.witness[0].probability != verdict.witness[1].probability
    assert ep.same_law(a, b, n - 1).status == "verified"


def test_other_models_are_verified_with_their_symbols():
    mixed = "mixture([(w, crp(1)), (1 - w, crp(2))])"
    summed = "eppf(prod((n_j-1)!)*(w/n! + (1 - w)*2^k/(n+1)!))"
    verdict = ep.same_law(mixed, summed)
    assert (verdict.status, verdict.n) == ("verified", 12) and "no proof" in verdict.to_text()
    floats = ep.same_law("crp(3)", ep.weights(lambda c: [x / 3 for x in (*c, 3)]), 7)
    assert (floats.status, floats.n, floats.tolerance) == ("verified", 7, 1e-9)


@pytest.mark.parametrize(
    "model", ["weights(n_j*(30 - n), 30 - n)", "eppf(1/n)", "weights(n_j, -1)"]
)
def test_what_is_no_law_is_not_called_the_same_law(model):
    with pytest.raises(ep.RefutedError):
        ep.same_law(model, model)


def test_ranges_that_do_not_meet_are_refused():
    with pytest.raises(ep.InputError, match="both"):
        ep.same_law("crp(a) where a < 1", "crp(a) where a > 2")


@pytest.mark.parametrize("seed", range(40))
def test_a_rule_and_a_late_change_of_it_agree_with_the_brute_force(seed):
    draw = random.Random(seed)
    pair = [rule := valid_rule(draw), late_change(draw, *rule, far=6)]
    try:
        verdict = ep.same_law(*(model_of(*x, False) for x in pair))
    except ep.RefutedError as error:
        assert error.verdict.condition == "probability"
        return

    def probabilities(labels, **values):
        rules = (brute_force.python_rule(old.python, new.python, **values) for old, new in pair)
        return [brute_force.probability_of(rule, labels) for rule in rules]

    agreed = min(6, (verdict.n or 7) - (verdict.status == "refuted"))
    for a in A_VALUES if verdict.findings.parameters else [None]:
        assert all(len({*probabilities(x.labels, a=a)}) == 1 for x in ep.set_partitions(agreed))
    if verdict.witness:
        values = {name: Fraction(x) for name, x in verdict.parameters.items()}
        assert len({*probabilities(verdict.witness[0].labels, **values)}) == 2


def test_the_command_gives_the_verdict_and_its_exit_status():
    run = CliRunner().invoke
    differ = run(commands, ["compare", "crp(1)", "crp(a)", "--where", "a > 1", "--format", "json"])
    assert (differ.exit_code, json.loads(differ.output)["shape"]) == (1, [2])
    assert run(commands, ["compare", "crp(1)", "weights(n_j, 1)"]).exit_code == 0
