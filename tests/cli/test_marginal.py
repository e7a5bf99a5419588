"""exactpart test-draws --marginal ... --observations FILE"""

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.stats import multivariate_normal

import exactpart as ep
from exactpart.cli.main import commands
from exactpart.testing.marginals import beta_bernoulli, normal, read_marginal

Y = np.array([-1.5, 0.25, 1, 2])
NORMAL = "normal(variance=1/2, prior_variance=2)"


@pytest.fixture
def observations(tmp_path):
    def saved(text):
        (path := tmp_path / "y.csv").write_text(text, "utf-8")
        return str(path)

    return saved


def test_draws_of_a_posterior_fit_their_own_marginal_and_no_other(tmp_path, observations):
    prior, weights = ep.partition_law("crp(1)", 4), []
    for x, p in prior.items():  # items of one block have the covariance 2
        covariance = np.eye(4) / 2 + 2 * np.equal.outer(x.labels, x.labels)
        weights.append(float(p) * multivariate_normal(cov=covariance).pdf(Y))
    labels = [x.labels for x in prior]
    draws = np.random.default_rng(0).choice(labels, 20_000, p=weights / np.sum(weights))
    np.savetxt(path := tmp_path / "draws.csv", draws + 1, "%d", ",")

    def status(marginal):
        options = ["--marginal", marginal, "--observations", observations("-1.5\n.25\n1\n2\n")]
        return CliRunner().invoke(commands, ["test-draws", str(path), "crp(1)", *options]).exit_code

    assert status(NORMAL) == 0
    assert status("normal(variance=1/4, prior_variance=2)") == 1


@pytest.mark.parametrize(
    "text",
    [
        "-1.5\n0.25\n1\n2",
        "y\n-1.5\n0.25\n1\n2\n",
        "-1.5,0.25,1,2\n",
        "-1.5 0.25 1 2\n",
        '"","x"\n"1",-1.5\n"2",0.25\n"3",1\n"4",2\n',  # write.csv
        '"";"x"\n"1";-1,5\n"2";0,25\n"3";1\n"4";2\n',  # write.csv2
        '"x"\n"1" -1.5\n"2" 0.25\n"3" 1\n"4" 2\n',  # write.table
        ",0\n0,-1.5\n1,0.25\n2,1.0\n3,2.0\n",  # a Series
        "-1.500000000000000000e+00\n2.500000000000000000e-01\n1.0e+00\n2.0e+00\n",
    ],
)
def test_observations_are_read_as_people_save_them(text, observations):
    found, expected = (
        read_marginal(NORMAL, observations(text)),
        normal(Y, variance=0.5, prior_variance=2),
    )
    assert found.n == 4 and all(found(x) == expected(x) for x in ep.set_partitions(4))


@pytest.mark.parametrize(
    "text", ['"","x"\n"1",TRUE\n"2",FALSE\n"3",FALSE\n', "True\nFalse\nFalse\n"]
)
def test_truth_values_are_tosses(text, observations):
    found = read_marginal("beta_bernoulli(a=1, b=2)", observations(text))
    expected = beta_bernoulli([1, 0, 0], a=1, b=2)
    assert found.n == 3 and all(found(x) == expected(x) for x in ep.set_partitions(3))


@pytest.mark.parametrize(
    ("marginal", "text", "message"),
    [
        ("gauss(variance=1)", "1\n2\n", "there are beta_bernoulli, gamma_poisson, normal"),
        ("normal(1, 2)", "1\n2\n", r"Write normal\(variance=..., prior_variance="),
        ("normal(sd=1, prior_variance=2)", "1\n2\n", r"Write normal\(variance="),
        (NORMAL, "1\nNA\n2\n", "Line 2 .* 'NA', which is no number"),
        (NORMAL, "id,y\n1,0.5\n2,0.7\n", "as one column"),
        ("gamma_poisson(shape=1, rate=1)", "1\n2.5\n", "Observation 2 is 2.5"),
    ],
)
def test_a_refusal_names_its_cause(marginal, text, message, observations):
    with pytest.raises(ep.InputError, match=message):
        read_marginal(marginal, observations(text))
