import json
import shutil
import subprocess
from fractions import Fraction
from itertools import combinations
from xml.etree import ElementTree

import networkx
import pytest

from exactpart import InputError, LimitError
from exactpart.display.cells import pretty
from exactpart.display.tree.formats import tree_json, tree_table, write_tree
from exactpart.display.tree.layout import lay_out

from .trees import HOSTILE, merged_tree, path_to, restaurant_tree

MARKED = [path_to(0, 0, 1), path_to(0, 1, 0)]


@pytest.fixture
def tree():
    return restaurant_tree(3, title=HOSTILE, notes=[HOSTILE], marked=MARKED)


def test_the_terminal_shows_an_outline_with_the_marked_paths():
    assert str(tree_table(restaurant_tree(3, marked=MARKED))).splitlines()[2:] == [
        "{{1}}                           1             A B",
        "├─ {{1, 2}}            1/2      1/2           A",
        "│  ├─ {{1, 2, 3}}      2/3      1/3",
        "│  └─ {{1, 2}, {3}}    1/3      1/6           A",
        "└─ {{1}, {2}}          1/2      1/2           B",
        "   ├─ {{1, 3}, {2}}    1/3      1/6           B",
        "   ├─ {{1}, {2, 3}}    1/3      1/6",
        "   └─ {{1}, {2}, {3}}  1/3      1/6",
        "",
        "Path A: {{1}} → {{1, 2}} → {{1, 2}, {3}}",
        "Path B: {{1}} → {{1}, {2}} → {{1, 3}, {2}}",
    ]


def test_a_merged_tree_takes_one_line_for_each_shape():
    graph = merged_tree(14)
    lines = str(tree_table(graph)).splitlines()
    assert len(lines) == 2 + len(graph)
    assert lines[2].endswith("(2): 1/2; (1, 1): 1/2")


def test_networkx_reads_the_json_back(tree):
    data = json.loads("".join(tree_json(tree)))
    graph = networkx.node_link_graph(data, edges="edges")
    assert networkx.is_isomorphic(graph, tree)
    end = graph.nodes[data["marked"][1][-1]]
    assert end == {"outcome": [[1, 3], [2]], "level": 3, "probability": "1/6"}


def test_networkx_reads_the_graphml_back(tree, tmp_path):
    write_tree(tree, tmp_path / "t.graphml")
    graph = networkx.read_graphml(tmp_path / "t.graphml")
    assert graph.graph["title"] == HOSTILE and graph.nodes["{{1}}"]["marked"] == "AB"
    assert {(x, y): Fraction(p) for x, y, p in graph.edges(data="probability")} == {
        (str(x), str(y)): p for x, y, p in tree.edges(data="probability")
    }


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_typed_text_as_typed(tree, tmp_path):
    write_tree(tree, tmp_path / "t.dot")
    svg = subprocess.run(["dot", "-Tsvg", tmp_path / "t.dot"], capture_output=True, check=True)
    texts = [x.text for x in ElementTree.fromstring(svg.stdout).findall(".//{*}text")]
    assert texts.count(HOSTILE) == 2 and "{{1, 3}, {2}}" in texts


def test_a_tex_file_compiles_alone_and_both_kinds_can_be_input(tree, tmp_path, pdflatex):
    write_tree(tree, tmp_path / "a.tex")
    write_tree(merged_tree(4), tmp_path / "wide.tikz")
    write_tree(restaurant_tree(4), tmp_path / "tall.tikz")
    assert "(1 page," in pdflatex((tmp_path / "a.tex").read_text())
    body = r"\hsize=6.5in \linewidth=\hsize \input{a.tex}\par\input{wide.tikz}\par\input{tall.tikz}"
    assert "Overfull" not in pdflatex(body, "amsmath, tikz")


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize(("name", "start"), [("t.PNG", b"\x89PNG"), ("t.pdf", b"%PDF")])
def test_the_ending_chooses_the_kind_of_picture(tree, tmp_path, name, start):
    write_tree(tree, tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_the_picture_colours_the_marked_paths(tmp_path):
    for marked in ([], MARKED):
        write_tree(restaurant_tree(3, marked=marked), tmp_path / "t.svg")
        svg = (tmp_path / "t.svg").read_text()
        assert ("#d55e00" in svg) == ("#0072b2" in svg) == bool(marked)


@pytest.mark.parametrize("graph", [restaurant_tree(1), restaurant_tree(5), merged_tree(7)])
def test_every_label_is_placed_and_none_overlaps_another(graph):
    layout = lay_out(graph, lambda cell: (5 * len(pretty(cell)), 12))
    boxes = layout.nodes + layout.labels
    assert len(boxes) == len(graph) + graph.number_of_edges()
    for a, b in combinations(boxes, 2):
        beside = abs(a.x - b.x) >= (a.width + b.width) / 2
        assert beside or abs(a.y - b.y) >= (a.height + b.height) / 2


def test_a_picture_says_when_it_leaves_edges_unlabelled():
    layout = lay_out(merged_tree(11), lambda cell: (5 * len(pretty(cell)), 12))
    assert "no room to label the edges" in layout.notes[-1]


def test_a_tree_too_large_to_draw_is_refused_with_a_way_round(tmp_path):
    with pytest.raises(LimitError, match=r"1,155 nodes.*--merge"):
        write_tree(restaurant_tree(7), tmp_path / "t.svg")
    with pytest.raises(LimitError, match="metres long"):
        write_tree(restaurant_tree(2, Fraction(10**50_000)), tmp_path / "t.tex")
    assert not list(tmp_path.iterdir())


def test_an_unknown_ending_is_refused_with_the_known_ones(tree, tmp_path):
    with pytest.raises(InputError, match=r"\.svg, \.png, \.pdf, \.tex, \.tikz, \.dot, \.gv"):
        write_tree(tree, tmp_path / "t.jpg")
