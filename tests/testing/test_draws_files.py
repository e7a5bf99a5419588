"""Which columns of a file of draws are the labels, and several chains."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands
from exactpart.testing import Mismatch, assert_draws_fit
from exactpart.testing.matrices import read_draws

from .test_draws import FILES, ROWS, restaurant, sticky

Z = ep.sample("crp(1.5)", 4, size=5000, rng=0) + 1
K, COUNTS = Z.max(1), (Z[:, :, None] == np.arange(1, 5)).sum(1)
STEPS = np.arange(len(Z))


def saved(path, header, cells):
    np.savetxt(path, cells, "%d", ",", header=header, comments="")
    return str(path)


@pytest.mark.parametrize(
    ("header", "cells", "columns"),
    [
        ('"","","","","K"', np.c_[Z, K], "1:4"),
        ("ann,bob,cy,di,K", np.c_[Z, K], "ann:di"),
        ("", np.c_[K, Z], "2:"),
        ("n[1],n[2],n[3],n[4],z[1],z[2],z[3],z[4]", np.c_[COUNTS, Z], "z[*]"),
        ("z1,z2,z3,z4,accepted", np.c_[Z, STEPS % 3 > 0], "z1,z2,z3,z4"),
        ("ann,bob,cy,di,step", np.c_[Z, STEPS], "ann:di"),
        ("run,ann,bob,cy,di", np.c_[STEPS // 1250, Z], "ann:"),
        ("run,ann,bob,cy,di", np.c_[0 * STEPS + 1, Z], "ann:"),
        ("ann,bob,cy,di,score", np.c_[Z, -5 - STEPS % 7], "ann:di"),
    ],
)
def test_a_column_that_may_be_no_item_gets_a_question(header, cells, columns, tmp_path):
    path = saved(tmp_path / "draws.csv", header, cells)
    with pytest.raises(ep.InputError, match="--columns"):
        assert_draws_fit(path, "crp(1.5)")
    result = assert_draws_fit(path, "crp(1.5)", columns=columns)
    assert (result.n, result.runs) == (4, 5000) and "column" in str(result)
    with pytest.raises(Mismatch):
        assert_draws_fit(path, "crp(1.5)", columns="all")


def test_an_array_or_a_data_frame_gets_the_same_question():
    frame = pd.DataFrame(np.c_[Z, K], columns=[*"abcd", "K"])
    for draws in frame, frame.to_numpy():
        with pytest.raises(ep.InputError, match="number of blocks"):
            assert_draws_fit(draws, "crp(1.5)")
    assert assert_draws_fit(frame, "crp(1.5)", columns=[*"abcd"]).n == 4
    assert assert_draws_fit(frame.iloc[:, :4], "crp(1.5)").n == 4


def ties(labels):
    return labels[:, :, None] == labels[:, None, :]


@pytest.mark.parametrize("writer", FILES)
def test_draws_that_are_saved_again_keep_every_tie(writer, tmp_path):
    for title, end, encoding in ("", "\r\n", "cp1252"), ("Draws of run 3\n\n", "\r", "utf-16"):
        text = title + FILES[writer].lstrip("\ufeff").replace("\r", "")
        (path := tmp_path / "draws.csv").write_bytes(text.replace("\n", end).encode(encoding))
        assert np.array_equal(ties(read_draws(path, None, None, 0).labels), ties(ROWS))


def chains():
    """Give three chains, each of which starts with 2,000 steps in one block."""
    found = [sticky(restaurant(8000, 4, seed=seed), 0.8, seed) for seed in range(3)]
    return [np.r_[np.zeros((2000, 4), int), chain] for chain in found]


def test_each_file_is_a_chain_with_a_burn_in_of_its_own(tmp_path):
    paths = [saved(tmp_path / f"{i}.csv", "a,b,c,d", x) for i, x in enumerate(chains())]
    options = ["test-draws", *paths, "crp(1.5)", "--burn-in", "2000", "--format", "json"]
    report = json.loads(CliRunner().invoke(commands, options).output)
    assert (report["status"], report["draws"]) == ("passed", 24_000)
    assert "3 chains" in report["text"]
    with pytest.raises(Mismatch):
        assert_draws_fit(paths, "crp(3)", burn_in=2000)
    with pytest.raises(ep.InputError, match="leaves nothing"):
        assert_draws_fit(paths, "crp(1.5)", burn_in=10_000)
    with pytest.raises(ep.InputError, match="same columns"):
        assert_draws_fit([*paths, saved(tmp_path / "x.csv", "a,b,d,c", Z)], "crp(1.5)")


def test_a_column_sorts_interleaved_rows_into_chains(tmp_path):
    rows = np.stack([np.c_[x, np.full(len(x), i)] for i, x in enumerate(chains())], 1)
    path = saved(tmp_path / "draws.csv", "z1,z2,z3,z4,run", rows.reshape(-1, 5))
    labels = read_draws(path, None, "run", 2000).labels
    assert np.array_equal(labels, np.concatenate([x[2000:] for x in chains()]))
    assert assert_draws_fit(path, "crp(1.5)", chain_column="run", burn_in=2000).runs == 24_000


def test_the_command_takes_a_marginal_and_its_observations(tmp_path):
    # Under Beta(1, 1), two successes have the chance 1/3 together and 1/4 apart.
    apart = np.random.default_rng(0).random(20_000) < 3 / 7
    path = saved(tmp_path / "draws.csv", "z1,z2", np.c_[0 * apart, apart])
    (tmp_path / "y.csv").write_text('"","x"\n"1",1\n"2",1\n')
    marginal = ["--marginal", "beta_bernoulli(a=1, b=1)", "--observations", tmp_path / "y.csv"]
    for options, status in ([], 1), (marginal, 0), (marginal[:2], 2):
        result = CliRunner().invoke(commands, ["test-draws", path, "crp(1)", *map(str, options)])
        assert result.exit_code == status
