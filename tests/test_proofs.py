"""Every claim holds at a small n, and its argument rejects a false variant of it."""

import ast
import shutil
import subprocess
import sys
from fractions import Fraction
from importlib import import_module
from itertools import combinations
from math import factorial, prod
from pathlib import Path

import pytest
from sympy import Symbol, gamma

import exactpart as ep
from proofs import NAMES, by_coq, example_2, restaurant
from proofs.__main__ import main
from proofs.lemma_8 import FAILING_ONLY
from proofs.notation import any_eppf, children, free, multinomial, normalised
from proofs.steps import StepFailed, at_each_n, claims_of, same

ROOT = Path(__file__).parents[1]
CLAIMS = {
    f"{name}.{key}": claim
    for name in NAMES
    for key, claim in claims_of(import_module(f"proofs.{name}")).items()
}
alpha, f1, w1, w2, w3 = Symbol("alpha"), Symbol("f1"), *(free("w", i) for i in (1, 2, 3))


def rotations(items):
    return [items[i:] + items[:i] for i in range(len(items))]


def ordered_count(sizes):
    """It forgets that blocks of one size can change places."""
    return factorial(sum(sizes)) // prod(map(factorial, sizes))


def consistent_but_not_symmetric(n):
    def mass(c):
        return free("p", *c) if sum(c) == n else sum(map(mass, children(c)))

    return mass


def first_item_is_painted_otherwise(item, n):
    return [w1, w2, w3, 1 - w1 - w2 - w3] if item else [w2, w1, w3, 1 - w1 - w2 - w3]


def atoms_shrink_with_n(item, n):
    return [w1 / n, w2, w3, 1 - w1 / n - w2 - w3]


def moment_of_beta_alpha_one(r, s):
    return alpha * gamma(alpha + r) * gamma(1 + s) / gamma(1 + alpha + r + s)


def base_without_alpha(mass, hits, draws):
    return (mass + hits) / (1 + draws)


FALSE_VARIANTS = [
    ("definition_1.symmetric_eppf_gives_invariance", {"statistic": lambda pi: pi.sizes}),
    ("definition_1.invariance_gives_symmetric_eppf", {"statistic": lambda pi: pi.k}),
    ("example_2.is_exchangeable", {"cohesion": lambda block: free("rho", min(block))}),
    ("example_2.is_the_packages_law", {"cohesion": lambda block: free("rho", len(block)) ** 2}),
    ("example_3.is_exchangeable", {"depends_on": tuple}),
    ("example_3.is_exchangeable", {"depends_on": lambda x: min(rotations(x))}),
    ("example_4.is_exchangeable", {"shuffles": rotations}),
    ("example_4.converse", {"q": lambda c: any_eppf(c) * multinomial(c)}),
    ("proposition_5.law_of_the_shape", {"count": ordered_count}),
    ("proposition_5.law_of_the_number_of_blocks", {"coefficient": multinomial}),
    ("proposition_5.paths_in_the_tree", {"count": ordered_count}),
    ("definition_6.addition_rule", {"terms": lambda c: children(c)[:-1]}),
    ("definition_6.the_process", {"rule_of": lambda p: lambda c: list(map(p, children(c)))}),
    (
        "definition_6.the_process",
        {"rule_of": lambda p: lambda c: normalised([p(x) ** 2 for x in children(c)])},
    ),
    ("theorem_7.is_exchangeable", {"chances": first_item_is_painted_otherwise}),
    ("theorem_7.is_consistent", {"chances": atoms_shrink_with_n}),
    ("theorem_7.frequency", {"mean": lambda w, n: w / n}),
    ("theorem_7.frequency", {"variance": lambda w, n: w * (1 - w) / n**2}),
    ("lemma_8.necessity", {"eppf": lambda n: any_eppf}),
    ("lemma_8.necessity", {"eppf": consistent_but_not_symmetric}),
    ("lemma_8.sufficiency", {"pairs": lambda c: combinations(range(len(c)), 2)}),
    ("lemma_8.sufficiency", {"rule": lambda c: [free("x", *c, j) for j in range(len(c) + 1)]}),
    ("lemma_8.independence", {"rules": {"balance": "ppf(n_j/(n + 1), 1/(n + 1))"}}),
    ("lemma_8.independence", {"rules": {"probability": "ppf(1/(k + 1), 2/(k + 1))"}}),
    ("lemma_8.independence", {"rules": {"symmetry": FAILING_ONLY["balance"]}}),
    ("restaurant.ppf_gives_eppf", {"rho": lambda m: gamma(m + 1)}),
    ("restaurant.ppf_gives_eppf", {"v": lambda n, k: 2 * restaurant.ewens(n, k)}),
    ("restaurant.eppf_gives_ppf", {"formula": "2 alpha^k prod((n_j - 1)!)/rf(alpha, n)"}),
    ("restaurant.eppf_gives_ppf", {"formula": "(2 alpha)^k prod((n_j - 1)!)/rf(2 alpha, n)"}),
    ("proposition_9.exchangeable_implies_linear", {"f": lambda m: m**2 * f1}),
    ("proposition_9.linear_gives_the_restaurant", {"parameter": alpha * f1}),
    ("proposition_9.linear_gives_the_restaurant", {"f": lambda m: (m + 1) * f1 / 2}),
    ("proposition_9.finite_necessity", {"f": lambda m: 2 ** (m - 1) * f1}),
    ("proposition_9.finite_sufficiency", {"f": lambda m: 2 ** (m - 1) * f1}),
    ("dirichlet.conjugacy", {"update": lambda a, x: a + x - 1}),
    ("dirichlet.bayes_formula", {"update": lambda a, x: a + 2 * x}),
    ("dirichlet_process.marginals", {"merged": lambda a, b: (a + b) / 2}),
    ("dirichlet_process.posterior", {"base": base_without_alpha}),
    ("dirichlet_process.posterior_moments", {"base": base_without_alpha}),
    ("urn_and_sticks.urn", {"base": base_without_alpha}),
    ("urn_and_sticks.sticks", {"moment": moment_of_beta_alpha_one}),
    ("urn_and_sticks.sticks_in_order", {"moment": moment_of_beta_alpha_one}),
    ("urn_and_sticks.three_laws", {"parameter": 1 / alpha}),
    ("urn_and_sticks.pitman_yor_sticks", {"b": "theta + (j - 1) sigma"}),
    ("misreadings.balance_needs_the_new_block", {"rule": "crp(1)"}),
    ("misreadings.balance_needs_the_new_block", {"rule": "weights(n_j^2, 1)"}),
    ("misreadings.only_reachable_states_count", {"rule": "crp(1)"}),
    ("misreadings.eppf_is_no_law_on_compositions", {"model": "coupon(1)"}),
    ("misreadings.cohesion_is_unbounded", {"model": "coupon(3)"}),
    ("misreadings.exchangeable_is_not_consistent", {"cohesion": "(n_j - 1)!/2"}),
    ("misreadings.multiplicities_matter", {"old": "n_j"}),
    ("misreadings.n_leaves_out_the_arriving_item", {"denominator": "n + 1"}),
]


@pytest.mark.parametrize("name", CLAIMS)
def test_the_claim_holds(name):
    assert CLAIMS[name].check(4) in (
        "proved for all n",
        "proved by example",
        "verified up to n = 4",
        "checked by Coq" if by_coq.compiler() else "not run: no coqc found",
    )


@pytest.mark.parametrize(("name", "variant"), FALSE_VARIANTS, ids=[x for x, _ in FALSE_VARIANTS])
def test_a_false_variant_is_rejected(name, variant):
    with pytest.raises(StepFailed):
        CLAIMS[name].check(4, **variant)


def test_every_claim_has_a_false_variant():
    assert {name for name, _ in FALSE_VARIANTS} == {
        name for name, claim in CLAIMS.items() if not isinstance(claim, by_coq.ByCoq)
    }


@pytest.mark.coq
@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("((S (list_sum c) < n)%nat -> balance_at", "((S (S (list_sum c)) < n)%nat -> balance_at"),
        ("<-> forall m, (1 <= m < n)%nat", "<-> forall m, (1 <= m <= n)%nat"),
        (
            "Qed.\nEnd Proposition9.",
            "Admitted.\nEnd Proposition9.",
        ),
    ],
)
def test_coq_rejects_a_false_or_an_unfinished_variant(true, false):
    claim = CLAIMS["lemma_8.in_both_directions"]
    assert claim.check() == "checked by Coq" and true in by_coq.source()
    with pytest.raises(StepFailed):
        claim.check(text=by_coq.source().replace(true, false))


def test_without_coq_its_claims_say_that_they_were_not_run(monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    assert main(["proposition_9", "-n", "2"]) == 0
    assert capsys.readouterr().out.count("not run: no coqc found") == 1


def test_a_variant_that_first_fails_at_some_n_is_rejected_from_there_on():
    def bent_at_five(m):
        return (m + (m == 5)) * f1

    for name in ("finite_necessity", "finite_sufficiency"):
        claim = CLAIMS[f"proposition_9.{name}"]
        assert claim.check(5, f=bent_at_five) == "verified up to n = 5"
        with pytest.raises(StepFailed, match=r"f\(5\)"):
            claim.check(6, f=bent_at_five)


@pytest.mark.parametrize("path", sorted(ROOT.glob("proofs/*.py")), ids=lambda path: path.stem)
def test_a_file_has_no_assert_and_uses_only_the_public_interface(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        assert not isinstance(node, ast.Assert)
        if isinstance(node, ast.ImportFrom):
            assert not (node.module or "").startswith("exactpart")
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "ep":
            assert node.attr in ep.__all__


@pytest.mark.parametrize("name", NAMES)
def test_a_proof_opens_with_its_claim_and_is_linked_from_the_manual(name):
    opening = import_module(f"proofs.{name}").__doc__
    assert all(f"\n{heading} " in opening for heading in ("Claim", "Hypotheses", "Unproved"))
    assert f"../proofs/{name}.py" in (ROOT / "docs/mathematics.md").read_text(encoding="utf-8")


def test_every_file_with_a_claim_is_run():
    support = {"__init__", "__main__", "by_coq", "notation", "steps"}
    assert {path.stem for path in ROOT.glob("proofs/*.py")} - support == set(NAMES)


def test_the_command_prints_a_line_for_each_claim(capsys):
    assert main(["-n", "1"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line for line in lines if not line.startswith(" ")] == list(NAMES)
    assert len(lines) == len(NAMES) + len(CLAIMS)


@pytest.mark.parametrize("name", ["proposition_9", "Proposition 9", "proofs/proposition_9.py"])
def test_one_proof_runs_further(name, capsys):
    assert main([name, "-n", "40"]) == 0
    output = capsys.readouterr().out
    assert output.count("proved for all n") == output.count("verified up to n = 40") == 2


@pytest.mark.parametrize(
    "arguments", [["lemma_9"], [""], ["-n", "0"], ["-n", "-3"], ["-n", "2.5"], ["-n"], ["--fast"]]
)
def test_bad_input_gets_one_line_and_status_2(arguments, capsys):
    assert main(arguments) == 2
    output, errors = capsys.readouterr()
    assert not output and errors.count("\n") == 1


def test_an_n_past_the_limit_is_capped_and_said_to_be():
    visited = []
    claim = at_each_n("", default=2, limit=3)(visited.append)
    assert claim.check(200) == "verified up to n = 3 (capped at its limit)"
    assert visited == [1, 2, 3]


def test_a_claim_that_fails_gives_status_1_and_the_rest_still_run(monkeypatch, capsys):
    false = at_each_n("Halves are thirds.", default=2, limit=2)(
        lambda n: same(Fraction(n, 2), Fraction(n, 3), "the only step")
    )
    monkeypatch.setattr(example_2, "is_exchangeable", false)
    assert main(["example_2", "-n", "2"]) == 1
    _, first, second = capsys.readouterr().out.splitlines()
    assert "FAILED" in first and "the only step" in first and "verified" in second


def test_a_step_still_fails_when_python_is_optimising():
    code = "from proofs.proposition_5 import *; law_of_the_shape.check(3, count=lambda sizes: 1)"
    run = subprocess.run([sys.executable, "-O", "-c", code], cwd=ROOT, capture_output=True)
    assert b"StepFailed: the probability of the shape (2, 1)" in run.stderr


@pytest.mark.coq
def test_coq_gives_no_warning_for_the_proofs():
    run = by_coq.run_coq(by_coq.source())
    assert (run.returncode, run.stderr) == (0, "")


def test_rocq_is_used_where_there_is_no_coqc(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda program: program == "rocq")
    assert by_coq.compiler() == ["rocq", "compile"]
