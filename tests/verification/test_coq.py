"""Coq accepts each file that is written, and rejects one that has been made false.

These tests run `coqc`. tests/fuzz/compile_exports.py runs them with another compiler.
"""

import json
import pickle
import re
import subprocess
import sys
from fractions import Fraction
from random import Random

import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.arithmetic.values import Undefined
from exactpart.certificates.coq.file import VERDICT, library
from exactpart.certificates.coq.formulas import formula_text
from exactpart.certificates.evidence.terms import term_of
from exactpart.cli.main import commands
from exactpart.formulas.evaluation import Blocks, Formula
from exactpart.formulas.reading import read_formula

from .random_rules import random_rule

needs_coq = pytest.mark.coq
AXIOMS = {"sig_forall_dec", "functional_extensionality_dep"}
WHOLE = "m integer, m >= 1"
DISCOUNT = "0 <= s < 1, t > -s"

FAMILIES = [
    "crp()",
    "pitman_yor()",
    "pitman_yor(sigma=sigma, theta=1)",
    "gnedin()",
    "gnedin(zeta=zeta)",
    "gnedin(gamma=5, zeta=6)",
    "coupon()",
    "dirichlet_multinomial()",
]
RULES = [
    "weights(n_j - s, t + k*s)",
    "ppf(n_j/(n + a), 1 - sum(n_j/(n + a)))",
    "weights(n_j, a^(-2))",
    "weights(n_j, sqrt(a))",
    f"ppf((n_j - s)/(n + t), (t + k*s)/(n + t)) | {DISCOUNT}",
    f"weights(n_j + 1, max(m - k, 0)) | {WHOLE}",
    f"weights(1, if(k < m, m - k, 17*(k - m))) | {WHOLE}",
    "weights(n_j + 1, if(k == 1, 1, 0))",
    "weights(n_j + 1, floor(m) - k) | m >= 1",
    "weights(min(n_j, n), abs(a)) | a != 0",
    "weights(n_j + if(a == 0 and k > 1, 1, 0), a) | a >= 0",
    "weights((n_j + 1)*(n - k + g), k^2 - g*k + z) | g >= 0, g^2 < 4*z",
    "ppf(n_j/(n + a), 1/(n + 1)) | a^2 == 1, a > 0",
    "weights(n_j*2^n*sum(n_j^2), 2^n*sum(n_j^2))",
    f"weights(rf(1 - s, n_j)/rf(1 - s, n_j - 1), (t + k*s)*n!/(n - 1)!/n) | {DISCOUNT}",
    "weights(n_j^2, 0)",
    "weights(if(a > 0, n_j, 1), if(a > 0, a, 3 - k))",
    "weights(n_j - 1, k)",
    "weights(n_j/(a - k)^2, 1/(a - k)^2) | not(a integer)",
    "weights(n_j + fun, model*H1*S*up) | fun == 0, model > 0, H1 > 0, S > 0, up > 0",
]
EPPFS = [
    "eppf(alpha^k*prod((n_j - 1)!)/rf(alpha, n))",
    "eppf(a^k*prod(Gamma(n_j))/(binomial(a + n - 1, n)*n!)) | a > 0",
    f"eppf(ff(m, k)*m^(-n)) | {WHOLE}",
    f"eppf(m!/((m - k)!*m^n)) | {WHOLE}",
    "eppf(2*prod(n_j!)/Gamma(3 - k)/(n + 1)!)",
    f"eppf(ff(m, k)*prod(rf(g, n_j))/rf(m*g, n)) | {WHOLE}, g > 0",
    "eppf((k-1)!*rf(1-g, k-1)*rf(g, n-k)*prod(n_j!)/((n-1)!*rf(1+g, n-1))) | 0 < g < 1",
    "eppf(prod(t + (j - 1)*s)*prod(rf(1 - s, n_j - 1))/rf(t, n)) | 0 <= s < 1, t > 0",
    f"eppf(prod(t + i*s, i=1..k-1)*prod(rf(1 - s, n_j - 1))/rf(t + 1, n - 1)) | {DISCOUNT}",
    "eppf(prod(t + i*s, i=1..k-1)*prod(rf(1 - s, n_j - 1))/rf(t + 1, n - 1))",
    "eppf(a^k*prod(prod(i, i=1..n_j-1))/prod(a + i, i=0..n-1)) | a > 0",
]
# One of each kind. tests/fuzz/coq_models.py has many more.
TERMS_AND_CASES = [
    "eppf(sum(m*ff(m, k)/m^n, m=1..2)/3)",
    "eppf(w*a^k*Gamma(a)/Gamma(a+n)*prod(Gamma(n_j)) - (w-1)*if(k == 1, 1, 0)) | a > 0, 0 < w < 1",
    "eppf(if(k == n, w + (1 - w)/n!, (1 - w)*prod((n_j - 1)!)/n!)) | 0 < w < 1",
    "eppf(prod(if(n_j == 1, 1, prod(i, i=1..n_j-1)))/n!)",
]
REFUTED = {
    "weights(n_j^2, alpha)": "balance",
    "weights(min(n_j, 500), 1)": "balance",
    "weights(n_j + count(3), sum(i, i=1..2))": "balance",
    "ppf((n_j + if(j == 1, 1, 0))/(n + 2), 1/(n + 2))": "symmetry",
    "weights(n_j + 1, 201/2 - k)": "probability",
    "weights(n_j*(40 - n), 40 - n)": "probability",
    "weights(n_j, 1/a) | a >= 0": "probability",
    "eppf(1/2)": "probability",
    "eppf(2/(2 - k)!/2^n + if(n == 3 and k == 3, -1, 0))": "probability",
    "eppf(alpha^k*prod(n_j!)/rf(alpha, n)) | alpha > 0": "probability",
    "eppf(ff(7/2, k)*prod(n_j!)/rf(7/2, n))": "probability",
    "eppf(n^k*prod((n_j - 1)!)/rf(n, n))": "consistency",
    "eppf(prod((n_j - 1)!)/n! + if(n == 3 and k == 2, (sum(j*n_j) - 13/3)/100, 0))": "symmetry",
    "product_partition(n_j^a)": "consistency",
    "product_partition(if(n_j < 6, (n_j - 1)!, 1))": "consistency",
    "eppf(sum(j*n_j), normalise=true)": "symmetry",
    "product_partition(n_j - 1)": "probability",
    "product_partition(1, v=1/(k - 2), normalise=true)": "probability",
}


def check(text):
    model, _, where = text.partition("|")
    return ep.check(ep.parse(model, where or None))


def own_part(text):
    return check(text).to_coq().split(VERDICT)[1]


def coqc(folder, text, name="verdict"):
    (folder / f"{name}.v").write_text(text, "ascii")
    run = subprocess.run(["coqc", f"{name}.v"], cwd=folder, capture_output=True, text=True)
    if run.returncode == 0:
        assert run.stderr == "", "A file that compiles gives no warning."
    return run


@pytest.fixture(scope="module")
def with_library(tmp_path_factory):
    """Compile the library once, and then any number of verdicts on top of it."""
    folder = tmp_path_factory.mktemp("coq")
    assert coqc(folder, library(), "Library").returncode == 0
    opening = re.search(r"Set Warnings.*?R_scope\.", library(), re.S)[0]

    def run(*parts):
        modules = (f"Module V{i}.\n{part}\nEnd V{i}." for i, part in enumerate(parts))
        text = "\n".join([opening, "Require Import Library.", *modules])
        return coqc(folder, text.replace("Print Assumptions verdict.", ""))

    return run


@needs_coq
@pytest.mark.parametrize("model", [EPPFS[0], "weights(n_j^2, alpha)"])
def test_a_file_compiles_alone_with_only_the_axioms_of_the_reals(model, tmp_path):
    result = CliRunner().invoke(commands, ["check", model, "--format", "coq"])
    assert result.exit_code == ("^2" in model)
    run = coqc(tmp_path, result.stdout)
    assert (run.returncode, run.stderr) == (0, "")
    assert set(re.findall(r"^(?:\w+\.)*(\w+)\s+:", run.stdout, re.M)) == AXIOMS
    assert not re.search(r"Admitted|admit|Axiom|Parameter|Unset", result.stdout)


@needs_coq
@pytest.mark.parametrize(
    "models", [FAMILIES, RULES, EPPFS, TERMS_AND_CASES], ids=["families", "rules", "EPPFs", "terms"]
)
def test_proofs_compile(models, with_library):
    parts = list(map(own_part, models))
    assert all("~ exchangeable" not in part for part in parts)
    run = with_library(*parts)
    assert run.returncode == 0, run.stderr


@needs_coq
def test_refutations_compile_for_each_condition(with_library):
    assert {model: check(model).condition for model in REFUTED} == REFUTED
    run = with_library(*map(own_part, REFUTED))
    assert run.returncode == 0, run.stderr


@needs_coq
def test_whatever_is_written_for_a_random_rule_compiles(with_library):
    parts, random = [], Random(17)
    for _ in range(30):
        old, new, normalised = random_rule(random, 12)
        verdict = ep.check((ep.ppf if normalised else ep.weights)(old[0], new[0]))
        try:
            parts.append(verdict.to_coq().split(VERDICT)[1])
        except ep.InputError as refusal:
            assert str(refusal).startswith("This verdict cannot be written for Coq: ")
    assert len(parts) >= 20
    run = with_library(*parts)
    assert run.returncode == 0, run.stderr


@needs_coq
@pytest.mark.parametrize(
    ("model", "true", "false"),
    [
        ("crp()", "weights (n_j)", "weights (n_j ^ 2)"),
        ("crp()", "0 < alpha.", "-1 < alpha."),
        ("pitman_yor()", "(theta + k * sigma).", "(theta + n * sigma)."),
        ("pitman_yor()", r" /\ integer (- (theta / sigma))).", ")."),
        (EPPFS[5], "/ rf (m * g) n).", "/ rf (m * g + 1) n)."),
        ("weights(n_j^2, alpha)", "(n_j ^ 2)", "(n_j ^ 1)"),
        ("weights(n_j, 1 + 0/(n + 1))", "0 / (n + 1)).", "0 / (n - n))."),
        (TERMS_AND_CASES[1], "w < 1.", "w < 2."),
        ("product_partition(n_j!)", "(factorial n_j)", "(factorial (n_j - 1))"),
        ("weights(n_j, 2)", "weights (n_j)", "ppf (n_j)"),
    ],
)
def test_a_false_formula_or_range_is_rejected(model, true, false, with_library):
    part = own_part(model)
    assert true in part
    assert with_library(part.replace(true, false, 1)).returncode == 1


@needs_coq
def test_a_division_by_0_and_a_total_other_than_1_are_refuted_so_no_proof_could_pass(with_library):
    traps = "weights(n_j, 1 + 1/(n - n))", "ppf(n_j/(n + 1), 2/(n + 1))", "weights(-n_j, -1)"
    parts = list(map(own_part, traps))
    assert all("Theorem verdict : ~ exchangeable model." in part for part in parts)
    assert with_library(*parts).returncode == 0


@needs_coq
def test_an_empty_range_fails_at_its_point(with_library):
    part = own_part("weights(n_j, a) | a > 0, a < 50").replace("a < 50", "a < 0")
    every, some = part.split("  exists (Rational")
    assert with_library(f"{every} Abort.").returncode == 0
    assert with_library(f"{every} exists (Rational{some}").returncode == 1


@needs_coq
def test_coq_reads_a_formula_as_the_package_does(with_library):
    formulas = [
        "-n^2 - -k - (n - k) + 2^-k*3 - 1/2/3 + 0.25/(1/n)",
        "(-2)^n_j*(-n)^2 - (1/2)^(n - 9) + 2^3^2 - -(-(-3))",
        "min(n, k, j) + max(n_j, 5/2, -k) + abs(k - n) + floor(-n/4) + ceil(n/4)",
        "rf(1/2, n) + ff(-3/2, k) + rf(9, -2) + ff(9, -k) + binomial(7/2, k) + n! + Gamma(k)",
        "sum(j*n_j^2) - prod(n_j + sum(1/n_j)) + count(k - 2) + count(9)",
        "sum(i*prod(i + u, u=0..k), i=-1..n_j) + prod(i, i=5..k) + sum(1, i=k..0)",
        "if(k <= 3 and not(n == 5 or n > 6), 1, 10) + if(n/2 integer, 2, 20) + if(k != j, 3, 30)",
        "if(k == 3 or 1/(k - 3) > 0, 1, 2) + if(n >= 6 > k, 5, 1/0)",
        "n/(1 - k)! + 2/(5*(7 - k)!*Gamma(5 - j)) + 1/(3 - k)! + 1/Gamma(3 - k)",
        "1/(1/(2 - k)!)",
        "1/(k - 3)",
        "0*rf(2, -k)",
        "0^(j - 3)",
    ]
    examples = []
    for formula in map(read_formula, formulas):
        outcome = f"compute [3; 2; 1]%nat ({formula_text(term_of(formula))}) (2, 2)%Q"
        try:
            value = Fraction(str(Formula(formula).at(Blocks((3, 2, 1)), 2, 2)[0]))
            claim = f"is ({outcome}) (Qeq_bool ({value.numerator} # {value.denominator}))"
        except Undefined:
            claim = f"is_undefined ({outcome})"
        examples.append(f"Import Syntax. Goal {claim} = true. Proof. vm_compute. reflexivity. Qed.")
    run = with_library(*examples)
    assert run.returncode == 0, run.stderr


def test_the_theorem_shows_the_formula_as_typed_and_no_step_searches():
    part = own_part("weights(2*n_j - n_j + 0*k, a*(n + 1)/(n + 1)) | 0 < a <= 1/2")
    assert "weights (2 * n_j - n_j + 0 * k) (a * (n + 1) / (n + 1))." in part
    assert r"condition := 0 < a /\ a <= 1 / 2." in part
    assert not re.search(r"\b(nra|nia|psatz|auto)\b", part + own_part("gnedin(zeta=zeta)"))


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        ("weights(n_j, log(3))", "has no log"),
        ("weights(sqrt(n_j), 1)", "square root that depends on the state"),
        ("weights(n_j^r, 1) | 0 < r < 1", "need not be rational"),
        ("weights(min(n_j, 5000), 1)", "has 5002 items, and the limit is 600"),
        ("weights(n_j, a) | a^2 == 2, a > 0", "no rational point"),
        ("product_partition((n_j - 1)!)", "give that total as a formula"),
        ("product_partition(if(n_j < 9, (n_j - 1)!, 1))", "has 9 items, and the limit is 8"),
        ("weights(n_j, (a + b + c + d)^13) | a > 0, b > 0, c > 0, d > 0", "more than 500 terms"),
        (f"weights(n_j, {' + '.join(['1'] * 99)})", "more than 80 operations"),
        ("weights(n_j + 0*j, 1)", "it is verified"),
        ("paintbox([1/2, 1/3])", "not about one rule or EPPF in formulas"),
        ("weights(n_j/(n - 2)!, 1/(n - 2)!)", "factorial at a pole"),
        ("eppf(prod(((i - 1)!)^count(i), i=1..n)/n!)", "changes by more than a last factor"),
    ],
)
def test_anything_else_is_refused_with_the_reason(model, reason):
    with pytest.raises(ep.InputError, match=reason):
        check(model).to_coq()


@pytest.mark.parametrize(
    ("model", "a"),
    [
        ("weights(n_j^a, sqrt(a))", 4),
        ("weights(n_j^2, exp(a))", 0),
        ("weights(n_j^2, sqrt(a + 1)) | a > 0", 3),
        ("weights(n_j^a, 1) | 0 < a < 1", Fraction(1, 2)),  # no value will do
    ],
)
def test_a_counterexample_is_rational_if_a_simple_value_makes_it_so(model, a):
    verdict = check(model)
    assert (verdict.n, verdict.parameters["a"]) == (3, a)
    at_that_value = ep.parse(model.partition("|")[0]).subs(a=a)
    assert [x.probability for x in verdict.witness] == [
        x.probability for x in ep.check(at_that_value).witness
    ]


def test_a_function_or_a_comparison_is_refused_and_the_command_then_writes_nothing():
    with pytest.raises(ep.InputError, match="in formulas"):
        ep.check(ep.weights(lambda c: [1] * (len(c) + 1))).to_coq()
    with pytest.raises(ep.InputError, match="not about one rule"):
        ep.same_law("crp(2)", "weights(2*n_j, 4)").to_coq()
    command = [sys.executable, "-m", "exactpart", "check", "paintbox([1/2])", "--format", "coq"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)


def test_a_plain_check_looks_for_no_evidence():
    code = "import exactpart as ep, sys; repr(ep.check('coupon()')); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "certificates.certificate" in modules and "evidence.known" not in modules


def test_a_verdict_that_has_been_read_pickles_and_gives_the_same_file():
    verdict = ep.check("coupon()")
    written = verdict.to_coq()
    assert pickle.loads(pickle.dumps(verdict)).to_coq() == written == ep.check("coupon()").to_coq()
    proof = json.loads(verdict.to_json())["proof"]
    assert (proof["total"], proof["invariants"], proof["point"]) == ("m", ["k <= m"], {"m": "1"})
