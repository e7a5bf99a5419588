"""Results for slides and web pages: every format says the same, and none shows code."""

import re
from html import unescape

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

import exactpart as ep
from exactpart.cli.main import commands

CODE = re.compile(r"\b(prod|sum|rf|ff|binomial|pitman_yor|crp)\(")
RESULTS = {
    "proof": lambda: ep.check("pitman_yor()"),
    "proof of an EPPF": lambda: ep.check("eppf(a^k prod((n_j - 1)!)/rf(a, n)) where a > 0"),
    "counterexample": lambda: ep.check("weights(n_j^2, alpha)"),
    "comparison": lambda: ep.same_law("crp(1)", "pitman_yor(sigma=1/2, theta=1)"),
    "solutions": lambda: ep.solve("weights(n_j^r, alpha) where alpha > 0"),
}


def run(*arguments):
    return CliRunner().invoke(commands, arguments)


def seen_in(markup):
    return unescape(re.sub(r"<[^>]*>", "", markup))


@pytest.mark.parametrize("name", RESULTS)
def test_each_format_has_the_same_rows_and_no_code(name):
    result = RESULTS[name]()
    latex, markdown, html = result.to_latex(), result.to_markdown(), result.to_html()
    labels = re.findall(r"\\item\[(.*?)\]", latex)
    assert labels == re.findall(r"^\*\*([\w ]+)\.\*\* ", markdown, re.M)
    assert labels == list(filter(None, re.findall(r"<td[^>]*><b>(.*?)</b>", html)))
    assert not any(map(CODE.search, (latex, markdown, seen_in(html))))
    assert html.isascii()


@pytest.mark.parametrize("name", RESULTS)
def test_markdown_keeps_its_mathematics_as_it_is(name):
    """A reader of Markdown that knows nothing of dollars must not eat a backslash or a star."""
    markdown = RESULTS[name]().to_markdown()
    formulas = re.findall(r"\$[^$]+\$", markdown)
    assert formulas and not any(re.search(r"^\$ | \$$|\\[^A-Za-z ]|[*|]", x) for x in formulas)


@pytest.mark.parametrize("format", ["latex", "markdown", "html"])
def test_brief_leaves_out_the_notation_and_the_lemma_and_nothing_else(format):
    whole, brief = (
        run("check", "crp()", "--format", format, *more).stdout for more in ([], ["--brief"])
    )
    assert all(
        x in whole and x not in brief for x in ("Notation", "if and only if", "reachable if")
    )
    assert all(x in brief for x in ("Proved", "Balance", "Signs", "Range"))


def test_closed_forms_in_markdown_are_mathematics():
    text = run("formulas", "pitman_yor()", "--format", "markdown").stdout
    assert r"\prod_{j=1}^{k}" in text and not CODE.search(text)
    assert MarkdownIt("commonmark").enable("table").render(text).count("<tr>") == 9


@pytest.mark.parametrize("law", [ep.shape_law("crp(t)", 7), ep.block_count_law("crp(t)", 40)])
def test_a_bare_table_is_one_tabular_with_every_row(law):
    source = law.to_latex(bare=True)
    assert re.findall(r"\\begin\{(\w+)\}", source) == ["tabular"]
    assert "under" not in source and len(re.findall(r"^\$\d.* & ", source, re.M)) == len(law)
    assert "Divide" in source  # without which the entries would be wrong


def test_a_bare_table_keeps_the_warning_that_its_rule_is_not_exchangeable():
    result = run("table", "weights(n_j^2, 1)", "-n", "4", "--format", "latex", "--bare")
    assert "not exchangeable" in result.stdout


@pytest.mark.parametrize("more", [[], ["--format", "latex", "--caption", "Blocks"]])
def test_bare_is_refused_where_it_makes_no_sense(more):
    assert run("table", "crp(1)", "-n", "4", "--bare", *more).exit_code == 2


def test_a_bare_tree_is_one_tikzpicture():
    source = run("tree", "crp(t)", "-n", "3", "--format", "latex", "--bare").stdout
    assert re.findall(r"\\begin\{(\w+)\}", source) == ["tikzpicture"]
    assert r"\scalebox" not in source and "under" not in source


def test_a_tree_that_would_not_be_legible_on_a_page_is_refused_with_its_size(tmp_path):
    tree = ep.partition_tree(5, "crp(t)")
    with pytest.raises(ep.LimitError, match=r"7 points it is \d+ cm wide and \d+ cm high"):
        ep.write_tree(tree, tmp_path / "tree.tikz")
    ep.write_tree(tree, tmp_path / "tree.tex")
    assert "max(0.78, " in (tmp_path / "tree.tex").read_text()
