"""Tables as a book sets them. What is printed is read back, and must be the law."""

import csv
import io
import json
import re
from fractions import Fraction
from math import factorial, prod
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands

POINT = {"θ": Fraction(7, 3), "σ": Fraction(2, 9), "γ": Fraction(3, 11), "m": 13, "ζ": 5, "w": 0.25}
NAMES = {"theta": "θ", "sigma": "σ", "gamma": "γ", "zeta": "ζ", "m": "m", "w": "w"}
MODELS = [
    "crp(theta)",
    "pitman_yor()",
    "pitman_yor(sigma=1/2)",
    "gnedin(gamma=gamma)",
    "gnedin(gamma=gamma, zeta=zeta)",
    "coupon(m)",
    "dirichlet_multinomial()",
    "mixture([(w, crp(theta)), (1 - w, coupon(2))])",
    "weights(n_j^2, theta)",
    "crp(5/2)",
]


def table(*arguments):
    return CliRunner().invoke(commands, ["table", *arguments]).stdout


def value(element):
    """Evaluate a cell of HTML at POINT, from its MathML alone."""

    def source(x):
        parts = [source(child) for child in x]
        if x.tag == "msub":
            length, arrow, step = re.fullmatch(
                r"(\d+)([↑↓]?)(.*)", "".join(x[1].itertext())
            ).groups()
            return f"rising({parts[0]}, {length}, {step or (-1 if arrow else 1)})"
        if x.tag in ("msup", "mfrac"):
            return f"({parts[0]}{'**' if x.tag == 'msup' else '/'}{parts[1]})"
        if x.tag in ("mn", "mi", "mo"):
            return {"mn": "(F({}))", "mi": "({})", "mo": "{}"}[x.tag].format(x.text)
        return f"({''.join(parts)})"

    def rising(x, length, step):
        return prod(x + i * step for i in range(length))

    if not len(element):
        return Fraction(element.text)
    text = re.sub(r"\)·?(?=[(r])", ")*", source(element)).replace("−", "-")
    return eval(
        text, {"F": Fraction, "rising": rising} | {x: Fraction(v) for x, v in POINT.items()}
    )


def at_point(model):
    model = ep.parse(model)
    return model.subs({name: POINT[NAMES[name]] for name in model.parameters})


@pytest.mark.parametrize("shared", [None, True, False])
@pytest.mark.parametrize("model", MODELS)
def test_each_entry_over_the_stated_denominator_is_the_probability(model, shared):
    for law_of in (ep.shape_law, ep.block_count_law):
        html = law_of(model, 6).to_html(title=False, common_denominator=shared)
        page = ElementTree.fromstring(f"<body>{html}</body>")
        divisor, caption = 1, page.find(".//caption")
        if caption is not None:
            divisor = value(caption[0]) if len(caption) else int(re.search(r"\d+", caption.text)[0])
        printed = [value(row[-1]) / divisor for row in page.find(".//tbody")]
        assert printed == list(law_of(at_point(model), 6).values())


@pytest.mark.parametrize("model", MODELS)
def test_each_row_of_a_triangle_is_over_its_own_denominator(model):
    html = table(model, "-n", "1..5", "--common-denominator", "--format", "html")
    for n, divisor, *cells in ElementTree.fromstring(f"<body>{html}</body>").find(".//tbody"):
        printed = [value(x) / value(divisor) for x in cells[: int(n.text)]]
        assert printed == list(ep.block_count_law(at_point(model), int(n.text)).values())


def test_ewens_formula_is_set_as_in_a_book():
    lines = ep.shape_law("crp(theta)", 4).to_markdown().splitlines()
    assert lines[0] == "**Shapes under CRP(θ), n = 4**"
    assert lines[2].endswith("by (θ)₄ = θ(θ + 1)(θ + 2)(θ + 3).")
    assert [x.strip() for x in lines[-2].split("|")[1:-1]] == ["2 1²", "6", "θ³", "6θ³"]


def test_numbers_and_text_share_a_denominator_only_when_asked():
    for law, write in ("crp(1)", "to_latex"), ("crp(theta)", "to_text"):
        write = getattr(ep.block_count_law(law, 4), write)
        assert "Divide" not in write() and "Divide" in write(common_denominator=True)


@pytest.mark.parametrize(
    ("model", "title"),
    [
        ("pitman_yor()", "Pitman–Yor(σ, θ)"),
        ("pitman_yor(sigma=0.7353, theta=-0.5)", "Pitman–Yor(σ = 0.7353, θ = −0.5)"),
        (ep.crp().subs(alpha=0.25), "CRP(0.25)"),
        ("crp(1/4)", "CRP(1/4)"),
        ("crp(2.5e-30)", "CRP(2.5·10⁻³⁰)"),
        ("weights(n_j - 0.5, 1 + 0.5*k)", r"Weights(n_j − 0.5, 1 + 0.5k)"),
    ],
)
def test_a_title_is_mathematics_and_keeps_a_typed_decimal(model, title):
    assert f" under {title}, n = 2" in ep.block_count_law(model, 2).to_markdown()


def test_a_caption_stays_text_and_a_label_must_be_one():
    law = ep.block_count_law("crp(theta)", 3)
    latex = law.to_latex(caption=r"5% of \input", label="tab:k")
    assert r"5\% of" in latex and r"\input" not in latex and r"\label{tab:k}" in latex
    assert "CRP" not in law.to_latex(title=False) and "Divide" in law.to_latex(title=False)
    with pytest.raises(ep.InputError, match="label="):
        law.to_html(label='"><script>')


def test_a_mapped_law_goes_by_its_name():
    law = ep.shape_law("crp(1)", 4).map(max, "Largest block")
    assert law.to_text().splitlines()[2].startswith("Largest block")
    assert "CRP(1), n = 4: Largest block" in law.to_markdown()


def test_decimal_points_line_up():
    law = ep.Law({0.5: "1/2", 12.25: "1/4", 100.0: "1/4"})
    assert r"$\phantom{00}0.5$" in law.to_latex() and r"$\phantom{0}12.25$" in law.to_latex()
    assert "&#8199;12.25" in law.to_html() and "&numsp;12.25" in law.to_markdown()


def test_long_and_wide_tables_stay_on_the_page_in_one_size(pdflatex):
    requests = [
        "pitman_yor() -n 9 --of shapes --label long",
        "pitman_yor() -n 14",
        "crp(1) -n 1..16 --caption Wide",
        "crp(1) -n 70 --common-denominator --label big",
        "crp(0.7353) -n 120 --digits 30",
        "crp(1) crp(2) gnedin(gamma=1/2) pitman_yor(sigma=0.25,theta=12.2157) -n 9 --digits 8",
    ]
    source = "\n".join(table(*x.split(), "--format", "latex") for x in requests)
    assert "resizebox" not in source
    assert "Overfull" not in pdflatex(source, "amsmath, booktabs, longtable")


def test_a_notebook_typesets_formulas_and_keeps_a_long_law_short():
    assert "<msup>" in ep.block_count_law("crp()", 3)._repr_html_()
    assert "<math" in ep.pitman_yor()._repr_html_()
    for law in ep.block_count_law("crp(1)", 2000), ep.block_count_law("crp(0.7353)", 50):
        assert len(repr(law)) < 2000 and "rounded" in law._repr_html_()


def test_csv_has_a_decimal_for_each_exact_number():
    for model, n in ("crp(1)", 400), ("crp(1)", 1), ("crp(sqrt(2))", 5):
        rows = csv.DictReader(ep.block_count_law(model, n).table().lines("csv"))
        certified = ep.block_count_law(model, n, digits=17).values()
        decimals = [Fraction(row["probability_decimal"]) for row in rows]
        assert decimals == [Fraction(str(p)) for p in certified]


def test_pandas_reads_counts_and_decimals_as_numbers():
    pandas = pytest.importorskip("pandas")
    law = ep.shape_law("crp(1)", 24)
    frame = pandas.read_csv(io.StringIO(law.to_csv()))
    assert frame["count"].dtype.kind == "i" and frame["count"].sum() == 445958869294805289
    assert frame["eppf_decimal"].min() == pytest.approx(1 / factorial(24), abs=0)
    assert law.table().to_pandas()["probability"].sum() == pytest.approx(1)


def test_several_models_share_a_table_and_a_picture(tmp_path):
    both = ["crp(1)", "coupon(2)", "-n", "3"]
    assert table(*both).splitlines()[-1].split() == ["3", "1/6", "0"]
    last = json.loads(table(*both, "--format", "json"))["rows"][-1]
    assert last == {"model": "coupon(2)", "outcome": 2, "probability": "3/4"}
    table(*both, "--legend", "First", "--legend", "Second", "--plot", str(tmp_path / "p.svg"))
    assert "Second" in (tmp_path / "p.svg").read_text()
