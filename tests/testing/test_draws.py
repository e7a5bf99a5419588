"""`assert_draws_fit` and `exactpart test-draws`, on draws that the package did not make."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands
from exactpart.testing import Mismatch, assert_draws_fit


def restaurant(runs, n, alpha=1.5, seed=0):
    rng, rows = np.random.default_rng(seed), np.tile(np.arange(n), (runs, 1))
    for i in range(1, n):
        copied = np.minimum(rng.random(runs) * (i + alpha), i).astype(int)
        rows[:, i] = rows[np.arange(runs), copied]
    return rows


def sticky(rows, stay, seed=0):
    """Make a chain that repeats its state with this probability, and otherwise draws afresh."""
    fresh = np.random.default_rng(seed).random(len(rows)) > stay
    return rows[np.cumsum(fresh) - fresh[0]]


@pytest.mark.parametrize("n", [2, 5, 6, 7, 20, 300])
def test_right_draws_pass_and_a_wrong_alpha_does_not(n):
    result = assert_draws_fit(restaurant(5000, n), "crp(1.5)")
    assert (result.exact, result.n, result.runs, result.false_alarm) == (False, n, 5000, 1e-6)
    with pytest.raises(Mismatch):
        assert_draws_fit(restaurant(5000, n, alpha=2.5), "crp(1.5)")


def test_items_that_are_not_exchangeable_show_though_the_shapes_are_right():
    with pytest.raises(Mismatch) as caught:
        assert_draws_fit(np.sort(restaurant(5000, 20), axis=1), "crp(1.5)")
    assert "P({{1, 2, 3, 4}})" in str(caught.value)


@pytest.mark.parametrize("item", [2, 35, 51, 77, 100])
def test_a_fault_in_any_one_item_shows(item):
    rows = restaurant(2000, 100)
    rows[:, item - 1] = rows[:, item - 2]
    with pytest.raises(Mismatch):
        assert_draws_fit(rows, "crp(1.5)")


def test_one_impossible_draw_fails():
    rows = np.random.default_rng(0).integers(3, size=(5000, 12))
    assert assert_draws_fit(rows, "coupon(3)")
    rows[7] = np.arange(12)
    with pytest.raises(Mismatch, match="expected 0,"):
        assert_draws_fit(rows, "coupon(3)")


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows).reset_index(),
        lambda rows: pd.DataFrame(rows).map("c{}".format).astype("category"),
        lambda rows: pd.DataFrame(rows).add_prefix("z").assign(chain=1, alpha=1.5),
        lambda rows: np.c_[: len(rows), np.sin(rows + 10 * np.arange(len(rows))[:, None])],
        lambda rows: rows.tolist(),
        lambda rows: pd.Series(list(rows)),
        lambda rows: map(ep.SetPartition.from_labels, rows),
        lambda rows: np.asfortranarray(np.sin(rows)),
        lambda rows: rows + 2**62,
        lambda rows: rows + 100 * np.arange(len(rows))[:, None],
    ],
)
def test_labels_may_be_of_any_kind(convert):
    result = assert_draws_fit(convert(restaurant(1000, 8)), "crp(1.5)")
    assert (result.n, result.runs) == (8, 1000)


@pytest.mark.parametrize(
    ("draws", "words"),
    [
        ([], "shape"),
        (np.zeros(9), "shape"),
        ([[0, 1], [0, 1], [0]], "Draw 3"),
        ([[0, 1], [0, np.nan]], "Draw 2 has no label for item 2"),
        (pd.DataFrame([["a", "b"], [None, "b"]]), "Draw 2 has no label for item 1"),
        (restaurant(500, 5).T, "transpose"),
        ([np.bincount(row, minlength=5) for row in restaurant(500, 5)], "block sizes"),
    ],
)
def test_what_is_no_matrix_of_labels_is_refused(draws, words):
    with pytest.raises(ep.InputError, match=words):
        assert_draws_fit(draws, "crp(1)")


@pytest.mark.parametrize("n", [4, 7])
def test_a_likelihood_gives_the_posterior(n):
    rows = restaurant(4000, n, alpha=3)  # the prior with α = 1, tilted by 3 for each block
    assert assert_draws_fit(rows, "crp(1)", likelihood=lambda x: 3**x.k)
    with pytest.raises(Mismatch, match="posterior"):
        assert_draws_fit(rows, "crp(1)", log_likelihood=lambda x: 0.5 * x.k)


@pytest.mark.parametrize("n", [7, 12])
def test_a_rule_that_is_not_exchangeable_can_be_the_model(n):
    rows = ep.sample("weights(n_j^2, 1)", n, size=3000, rng=0)
    assert assert_draws_fit(rows, "weights(n_j^2, 1)")
    with pytest.raises(Mismatch):
        assert_draws_fit(rows[:, ::-1], "weights(n_j^2, 1)")


@pytest.mark.parametrize("n", [2, 5, 12])
def test_a_chain_passes_only_if_its_autocorrelation_is_allowed_for(n):
    for seed in range(5):
        rows = sticky(restaurant(40_000, n, seed=seed), 0.98, seed)
        assert "assume one chain" in str(assert_draws_fit(rows, "crp(1.5)", chain=True))
    with pytest.raises(Mismatch, match="chain=True"):
        assert_draws_fit(rows, "crp(1.5)")
    with pytest.raises(Mismatch):
        assert_draws_fit(sticky(restaurant(40_000, n, alpha=2.5), 0.8), "crp(1.5)", chain=True)


def test_a_chain_that_hardly_moves_gets_no_verdict():
    with pytest.raises(ep.UndecidedError, match="longer"):
        assert_draws_fit(sticky(restaurant(5000, 4), 0.998), "crp(1.5)", chain=True)


ROWS = restaurant(400, 4) + 1


def lines(pattern, header=""):
    return header + "".join(pattern.format(*row, i=i) + "\n" for i, row in enumerate(ROWS, 1))


def run(tmp_path, text, *arguments):
    path = tmp_path / "draws.csv"
    path.write_bytes(text.encode())
    return CliRunner().invoke(commands, ["test-draws", str(path), *arguments])


FILES = {
    "bare": lines("{},{},{},{}"),
    "R, write.csv": lines('"{i}",{},{},{},{}', '"","V1","V2","V3","V4"\n'),
    "R, write.csv2": lines('"{i}";{},5;{},5;{},5;{},5', '"";"V1";"V2";"V3";"V4"\n'),
    "R, write.table": lines('"{i}" {} {} {} {}', '"V1" "V2" "V3" "V4"\n'),
    "R, no header": lines('"{i}"\t{}\t{}\t{}\t{}'),
    "R, factors with no header": lines('"{i}" "c{}" "c{}" "c{}" "c{}"'),
    "R, named rows": lines('"draw {i}",{},{},{},{}'),
    "R, factors": lines('"{i}","c{}","c{}","c{}","c{}"', '"","V1","V2","V3","V4"\n'),
    "Julia": lines("{}.0\t{}\t{}.0\t{}", "x1\tx2\tx3\tx4\n"),
    "C++": lines("{}, {}, {}, {}, "),
    "aligned": lines("{:4} {:4} {:4} {:4} "),
    "pandas": lines("{i},{},{},{},{}", ",0,1,2,3\n"),
    "pandas, no index": lines("{},{},{},{}", "0,1,2,3\n"),
    "savetxt": lines("{:.18e} {:.18e} {:.18e} {:.18e}", "# z1 z2 z3 z4\n"),
    "iterations": lines("{i}0,{},{},{},{}", "iter,z[1],z[2],z[3],z[4]\n"),
    "Stan": lines("1,{},{},{},{},-3.{i}", "# draws\nchain,z.1,z.2,z.3,z.4,lp__\n"),
    "Julia, println": lines("[{}, {}, {}, {}]"),
    "Julia, typed": lines("Int32[{}, {}, {}, {}]"),
    "NumPy, print": lines("[{:2} {:2} {:2} {:2}]"),
    "C++, braces": lines("{{{},{},{},{}}},"),
    "C++, log": lines("iter {i}: {} {} {} {}"),
    "R, print": lines("[{i},] {:4} {:4} {:4} {:4}", "     [,1] [,2] [,3] [,4]\n"),
    "R, numbered items": lines("{},{},{},{}", '"11","12","14","17"\n'),
    "genes": lines("{},{},{},{}", "TP53,MYC,BRCA1,KRAS\n"),
    "chain and step": lines("1,{i},{},{},{},{}"),
    "a log-likelihood": lines("{},{},{},{},-3.{i}1"),
    "means": lines("{},{},{},{},0.{i}1,7.{i}1,1.5", "z[1],z[2],z[3],z[4],mu[1],mu[2],sigma2\n"),
    "pandas, words": lines("c{},c{},c{},c{}", "0,1,2,3\n"),
    "words": lines("c{},c{},c{},c{}"),
    "words with a header": lines("c{},c{},c{},c{}", "a,b,c,d\n"),
    "hashes": lines(",".join(["1234567890123456789{}"] * 4)),
    "spreadsheet": lines("{};{};{};{}\r\n;;;\r", "\ufeffMy draws, run 3;;;\r\n\r\na;b;c;d\r\n"),
}


@pytest.mark.parametrize("writer", FILES)
def test_a_file_is_read_as_each_language_writes_it(writer, tmp_path):
    clean = run(tmp_path, FILES["bare"], "crp(5)").output
    result = run(tmp_path, FILES[writer], "crp(5)")
    assert result.exit_code == 1
    assert result.output.splitlines()[:5] == clean.splitlines()[:5]


def test_the_command_passes_right_draws(tmp_path):
    result = run(tmp_path, FILES["bare"], "crp(1.5)", "--chain", "--format", "json")
    report = json.loads(result.output)
    assert (result.exit_code, report["status"], report["n"], report["draws"]) == (
        0,
        "passed",
        4,
        400,
    )
    assert (
        CliRunner().invoke(commands, ["test-draws", "-", "crp(1.5)"], FILES["bare"]).exit_code == 0
    )


def test_the_command_takes_a_likelihood(tmp_path):
    (tmp_path / "tilt.py").write_text("def tilt(partition):\n    return 15**partition.k\n")
    assert run(tmp_path, FILES["bare"], "crp(0.1)").exit_code == 1
    tilt = "--likelihood", f"{tmp_path}/tilt.py:tilt"
    assert run(tmp_path, FILES["bare"], "crp(0.1)", *tilt).exit_code == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "line 1"),
        ("\n\na,b,c\n", "header on line 3"),
        ("1,1,2\n\n1,2\n1,1,1\n", "Line 3 of"),
        ("1,1\n1,2,1\n1,1,1\n", "Line 1 of"),
        ("a,b,c\n1,1,1\n1,1,2\n1,1,2,3\n", "Line 4 of"),
        ("a,b,c\n1,1,1\n1,2\n", "Line 3 of"),
        ("a,b,c,d,e\n1,1\n1,2\n", "header on line 1"),
        ("1,1,1\n1,NA,1\n1,1,2\n", "Line 2 of"),
        ("1,1,1\n1,,1\n1,1,2\n", "Line 2 of"),
        ("a,b\n1,1\n1,2\na,b\n1,2\n", "Line 4 of"),
        (lines("{i}\t{} {} {} {}"), "nothing to test"),
        (lines("{}{}{}{}"), "nothing to test"),
        (lines("{i},1,{}\n{i},2,{}", "draw,item,label\n"), "'draw' of"),
        (lines("{},{},{},{},NA"), "Line 1 of"),
        ('1,1\n"1,2\n1,1\n1,1\n', "Line 2 of"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(text, words, tmp_path):
    result = run(tmp_path, text, "crp(1)")
    assert result.exit_code == 2
    assert words in result.output
