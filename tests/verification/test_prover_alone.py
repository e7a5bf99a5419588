"""The prover, with no listing before it to hide its mistakes.

`python -m tests.verification.test_prover_alone FIRST LAST` runs those seeds of each comparison.
"""

import random
import re
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from math import inf

import pytest
from flint import fmpq

import exactpart as ep
from exactpart.arithmetic.enclosures import sign
from exactpart.arithmetic.substitution import condition_at
from exactpart.arithmetic.values import Undefined
from exactpart.candidates.structure import structure_of
from exactpart.errors import InternalError
from exactpart.models.model import candidate_of
from exactpart.verification.prover import attempt as attempt
from exactpart.verification.prover import obligations as obligations
from exactpart.verification.prover import prove
from exactpart.verification.routes import enumeration, from_parts
from exactpart.verification.terms import by_terms

from . import brute_force
from .edge_forms import edge_form
from .edge_rules import edge_eppf, edge_rule
from .test_against_brute_force import A_VALUES, confirm, model_of, outcome


def prover_alone(model):
    """Give the n up to which it says that every condition holds, and its counterexample."""
    search = enumeration(candidate_of(model))
    if found := search.advance(2, inf):
        return found.n - 1, found
    claim = by_terms(search, partial(from_parts, may_split=False)) or prove(search, None)
    return max(claim.holds_to, 2), claim.counterexample


def kind_of(holds_to, found):
    return "refuted" if found else "proved" if holds_to == inf else "verified"


def agrees_with_brute_force(seed):
    old, new, normalised = edge_rule(random.Random(seed), far=5)
    model = model_of(old, new, normalised)
    holds_to, found = prover_alone(model)
    for a in A_VALUES if model.parameters else [None]:
        rule = brute_force.python_rule(old.python, new.python, a=a)
        assert brute_force.first_failure(rule, min(holds_to, 7), normalised) is None
    if found and found.n <= 7:
        values = {name: brute_force.Fraction(str(x)) for name, x in found.point.items()}
        rule = brute_force.python_rule(old.python, new.python, **values)
        assert brute_force.first_failure(rule, 7, normalised) == (found.n, found.condition)
    return kind_of(holds_to, found)


def agrees_with_listing(seed):
    draw = random.Random(seed)
    if seed % 5:
        model = model_of(*edge_rule(draw, far=14))
    else:
        formula = edge_eppf(draw, far=14)
        model = ep.eppf(formula, where="0 <= a <= 2" if re.search(r"\ba\b", formula) else None)
    return _agrees(model, 16)


def form_with_range(seed):
    draw = random.Random(seed)
    spelling = edge_form(draw, far=8)
    where = draw.choice(["0 <= a <= 2", "0 < a < 1", "-1 <= a <= 0", None])
    return ep.parse(spelling, where if re.search(r"\ba\b", spelling) else None)


def rewriting_agrees_with_listing(seed):
    """The listing is at single values of a parameter, where nothing but arithmetic decides."""
    model = form_with_range(seed)
    if not model.parameters:
        return _agrees(model, 11)
    try:
        holds_to, found = prover_alone(model)
    except ep.UndecidedError:  # in the listing of two items
        return "undecided"
    for a in _values_in_range(model) if holds_to >= 2 else ():
        listed = ep.check(model.subs(a=a), min(holds_to, 10), method="enumerate")
        out_of_range = not model.where and listed.condition == "probability" and listed.state
        assert listed.status != "refuted" or out_of_range, a
    if found and found.n <= 11:
        at_its_values = ep.check(model.subs(a=str(found.point["a"])), 11, method="enumerate")
        assert outcome(at_its_values) == (found.n, found.condition)
    return kind_of(holds_to, found)


def _values_in_range(model):
    region = candidate_of(model).region().condition
    values = map(fmpq, ["-1", "-1/2", "0", "1/3", "1", "2"])
    return [str(a) for a in values if condition_at(region, {"a": a})]


def rewriting_keeps_values_and_poles(seed):
    model = form_with_range(seed)
    given = candidate_of(model)

    def value(candidate, sizes):
        with suppress(Undefined):
            return (
                candidate.value(sizes)[:1]
                if hasattr(candidate, "value")
                else candidate.weights(sizes)[0]
            )

    for a in _values_in_range(model) if model.parameters else ["0"]:
        one, other = (x.at({"a": fmpq(a)}) for x in (given, structure_of(given).rewritten))
        if structure_of(given).rewritten is not given and (model.where or value(one, (1,))):
            for shape in (shape for n in range(1, 10) for shape in ep.shapes(n)):
                x, y = value(one, shape), value(other, shape)
                assert (x is None) == (y is None), (a, shape)
                assert not any(sign(u - v) for u, v in zip(x or (), y or ())), (a, shape)
    return "kept"


def _agrees(model, n):
    listed, (holds_to, found) = ep.check(model, n, method="enumerate"), prover_alone(model)
    if listed.status == "refuted":
        assert holds_to < listed.n
        assert not found or (found.n, found.condition) == outcome(listed)
    else:
        assert not found or found.n > listed.n
    return kind_of(holds_to, found)


@pytest.mark.parametrize("seed", range(24))
def test_the_prover_alone_agrees_with_the_brute_force(seed):
    agrees_with_brute_force(seed)


@pytest.mark.parametrize("seed", range(13))
def test_the_prover_alone_agrees_with_a_listing_of_16_items(seed):
    agrees_with_listing(seed)


@pytest.mark.parametrize("seed", range(10, 45))
def test_the_provers_rewriting_agrees_with_a_listing_of_the_formula_as_given(seed):
    rewriting_agrees_with_listing(seed)


@pytest.mark.parametrize("seed", range(100, 200))
def test_a_rewritten_formula_has_the_same_values_and_the_same_poles(seed):
    rewriting_keeps_values_and_poles(seed)


G = "if(k == 1 and n > 1, sum(1/(n_j - 1)), 1)"


@pytest.mark.parametrize(
    ("old", "new", "n", "condition"),
    [
        (f"n_j*{G}", f"{G}*if(k == 1 and n == 20, 2, 1)", 21, "balance"),
        (f"n_j*{G}", f"{G}*if(k == 1 and n == 20, 2, 1)*if(k == 30, 2, 1)", 21, "balance"),
        (f"n_j*{G}", f"{G}*if(k == 1 and n == 200, 2, 1)", 201, "balance"),
        ("if(count(1) == 0, sum(1/(n_j - 1)), 1)*(20 - n)", "0", 21, "probability"),
    ],
)
def test_a_summand_is_not_read_at_a_block_that_does_not_exist(old, new, n, condition):
    verdict = ep.check(ep.weights(old, new))
    assert outcome(verdict) == (n, condition)
    python = (
        x.replace(G, "(S(lambda n_j, j: 1/(n_j - 1)) if k == 1 and n > 1 else 1)")
        .replace("if(count(1) == 0, sum(1/(n_j - 1)), 1)", "(1/(n - 1) if n > 1 else 1)")
        .replace("if(", "(lambda test, x, y: x if test else y)(")
        for x in (old, new)
    )
    confirm(verdict, brute_force.python_rule(*python), False)


def test_a_guarded_sum_that_cancels_is_still_proved():
    assert ep.check(ep.weights(f"n_j*{G}", G)).status == "proved"


@pytest.mark.parametrize("method", ["auto", "enumerate"])
def test_a_branch_is_not_read_at_its_pole(method):
    new = "if(a > 0, a*Gamma(a), factorial(a)) - if(a > 0, 0, 2)"
    verdict = ep.check(ep.weights("n_j", new, where="a >= 0"), method=method)
    assert (*outcome(verdict), verdict.parameters) == (2, "probability", {"a": 0})


def test_a_late_branch_is_not_read_at_its_pole():
    cases = "if(n != 20, (n - 20)^2/sqrt((n - 20)^2), sqrt((n - 20)^2))"
    verdict = ep.check(ep.weights("n_j", f"1 + if(n == 20, 1, 0)*(1 + {cases})"))
    assert outcome(verdict) == (21, "balance")


@pytest.mark.parametrize(
    "model",
    [
        "weights(min(n_j, 500), 1)",
        "weights(n_j, if(k == 2*10^3, 2, 1))",
        "weights(n_j, 1 + if(n == 70 and k == 1, a, 0)) where 1 <= a <= 2",
        "weights(n_j*(300 - n), 300 - n)",
        "ppf(n_j/(n + 1), if(n > 40, 2, 1)/(n + 1))",
        "eppf(prod((n_j - 1)!)/n!*if(n == 90, 2, 1))",
    ],
)
def test_real_states_contradict_a_prover_that_overlooks_a_failure(model, monkeypatch):
    monkeypatch.setattr(obligations.States, "settle", lambda self, condition: False)
    with pytest.raises(InternalError, match="The prover found no failure, but there is one"):
        ep.check(model)


def test_a_fault_inside_the_prover_is_not_a_verdict(monkeypatch):
    monkeypatch.setattr(attempt, "write_proof", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ep.check("weights(n_j, 1)").to_dict()


@pytest.mark.parametrize(
    ("model", "options", "reason"),
    [
        (ep.weights(lambda sizes: [*sizes, 1]), {}, "can only be listed"),
        ("weights(n_j + 0*j, 1)", {}, "read the position j"),
        ("weights(n_j + 0*count(n_j), 1)", {}, "too intricate"),
        ("weights(n_j, 1)", {"method": "enumerate"}, "none was tried"),
        ("mixture([(1/2, crp(1)), (1/2, weights(n_j + 0*j, 1))])", {}, "one of its parts"),
        ("weights(n_j + 0*j, 1)", {"n": 50}, "read the position j"),
    ],
)
def test_a_verdict_that_stops_short_says_why(model, options, reason):
    verdict = ep.check(model, **options)
    assert verdict.status == "verified"
    assert reason in verdict.to_text() and reason in verdict.to_dict()["reason"]


if __name__ == "__main__":
    tally = Counter()
    for seed in range(*map(int, sys.argv[1:])):
        for compare in (
            agrees_with_brute_force,
            agrees_with_listing,
            rewriting_agrees_with_listing,
        ):
            try:
                tally[compare(seed)] += 1
            except Exception as error:
                tally["wrong" if isinstance(error, AssertionError) else "raised"] += 1
                print(compare.__name__, seed, repr(error), flush=True)
    print(dict(tally))
