"""The LaTeX of a verdict, or of `solve`, stands alone and stays on the page."""

import re
import shutil
import subprocess

import pytest

import exactpart as ep
from exactpart.formulas.evaluation import Formula
from exactpart.formulas.reading import read_formula

CLASH = "ppf(n_j/(n + lambda*W*c), lambda*W*c/(n + lambda*W*c)) | lambda > 0, W > 0, c > 0"
LONG = " + ".join(f"a{i}*b{i}" for i in range(14))
MODELS = [
    "pitman_yor()",
    "gnedin(zeta=zeta)",
    "weights(n_j + 1, max(m - k, 0)) | m integer, m >= 1",
    "weights(sqrt(2)*n_j, log(3))",
    "weights(n_j*exp(n), exp(n))",
    "weights(n_j^2, 0)",
    f"ppf(n_j/(n + {LONG}), ({LONG})/(n + {LONG}))",
    "eppf(a^k*prod(Gamma(n_j))*Gamma(a)/Gamma(a + n))",
    "eppf(ff(m, k)*prod(rf(g, n_j))/rf(m*g, n)) | m integer, m >= 1, g > 0",
    "mixture([(1/2, crp(1)), (1/2, paintbox([1/2, 1/4]))])",
    "weights(n_j^2, alpha)",
    "weights(n_j + 1/7^150, 1)",
    "weights(n_j - 1/2, 1 + min(k, 30)/2)",
    "eppf(n^k*prod((n_j - 1)!)/rf(n, n))",
    CLASH,
]


def check(text):
    model, _, where = text.partition("|")
    return ep.check(ep.parse(model, where or None))


@pytest.fixture(scope="module")
def papers():
    solved = map(ep.solve, ["weights(n_j^a + b, c + d*k)", "eppf(a^k*prod(n_j!)/rf(b, n))"])
    return [x.to_latex() for x in (*map(check, MODELS), *solved)]


def test_it_names_no_code_no_command_and_no_result_that_it_does_not_state(papers):
    code = r"Lemma 8|Definition \d|Example \d|Theorem \d|z3|\\_|crp|paintbox\(|use solve|--[a-z]"
    assert [found for paper in papers for found in re.findall(code, paper)] == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles_and_no_line_runs_off_the_page(papers, tmp_path):
    body = "\n\\par\n".join(papers)
    document = (
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "paper.tex").write_text(document, "ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0 and "Overfull \\hbox" not in run.stdout, run.stdout[-3000:]


def test_a_rule_has_its_lemma_its_total_its_identities_and_each_sign():
    text = ep.check("pitman_yor()").proof.to_text()
    for words in (
        "Lee, Quintana, Müller and Trippa (2013)",
        "W = w_1 + ⋯ + w_k + w_new",
        "For two blocks i ≠ j",
        "W = n − kσ + kσ + θ = n + θ",
        "kσ + θ = (θ + σ) + σ(k − 1) ≥ 0",
        "Write m = −θ/σ",
        "m ≥ 1, since it is whole and positive",
        "The total: n + θ = 1 + θ + (n − 1) > 0.",
        "k ≤ m, since a new block has the weight 0 at k = m",
        "It is not empty: take σ = 1/2, θ = 1",
    ):
        assert words in text


def test_a_case_that_cannot_occur_names_the_fact_that_it_contradicts():
    proof = check("weights(n_j + 1, floor(m) - k) | m >= 1").proof
    assert "Then m − 1 = −(z − m + 1) − (−z) < 0, contrary to m ≥ 1." in proof.to_text()
    assert r"< 0$, contrary to $m \ge 1$." in proof.to_latex()


def test_the_proof_primes_a_letter_of_its_own_that_a_parameter_has_taken():
    verdict = check(CLASH)
    for words in ("λ' = 1/(n + W·cλ)", "W' = n + W·cλ", "p_j(c') p_new(c' + j)"):
        assert words in verdict.proof.to_text() and words in str(verdict.proof.to_dict())
    assert "W' = 1" in str(verdict) and "W = n" not in verdict.to_latex()


@pytest.mark.parametrize(
    ("family", "points"),
    [
        ("pitman_yor(sigma={}, theta={})", [("1/2", "1"), ("-1", "2"), ("-1/2", "3/2")]),
        ("gnedin(gamma={}, zeta={})", [("1/2", "0"), ("2", "1"), ("5", "6"), ("1", "3")]),
    ],
)
def test_an_invariant_of_one_case_is_stated_so_that_it_is_true_in_all(family, points):
    names = re.findall(r"(\w+)=", family)
    invariants = check(family.format(*names)).proof.to_dict()["invariants"]
    assert invariants
    for point in points:
        model = ep.parse(family.format(*point))
        for sizes in filter(model.eppf, [(1,), (3,), (2, 1), (1, 1, 2), (2, 1, 1, 1)]):
            values = {"n": sum(sizes), "k": len(sizes), "n_j": sizes[0], **dict(zip(names, point))}
            claim = " and ".join(f"({x})" for x in invariants)
            for name, value in values.items():
                claim = re.sub(rf"\b{name}\b", f"({value})", claim)
            assert Formula(read_formula(f"if({claim}, 1, 0)")).at()[0] == 1, (point, sizes)


def test_each_case_of_a_sign_has_its_own_reason():
    text = ep.check("gnedin(zeta=zeta)").proof.to_text()
    assert "(3 − γ)(k − 2) + (k − 1)(k − 2) ≥ 0" in text


def test_an_eppf_has_its_addition_rule_and_a_construction_its_theorem():
    text = check(MODELS[8]).proof.to_text()
    assert "W = n + g·k + g·(m − k) = n + g·m" in text and "which is the addition rule" in text
    assert "Symmetry and the addition rule are linear in p" in check(MODELS[9]).proof.to_text()


def test_solve_shows_the_equation_that_forces_its_answer():
    latex = ep.solve(ep.weights("n_j^r", 1)).to_latex()
    assert re.search(r"Equations.*At \$c = \(1\)\$: \$2(\^\{r\} - 2| - 2\^\{r\}) = 0\$", latex)
