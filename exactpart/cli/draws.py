"""exactpart test-draws"""

from __future__ import annotations

import json
import sys
from typing import Any

import click

from ..models.constructors import function_in_file, names_a_function
from ..testing import Mismatch, assert_draws_fit
from ..testing.marginals import read_marginal
from .options import REFUTED, format_option, prints_aside


@click.command("test-draws")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.argument("model")
@click.option("--chain", is_flag=True, help="The rows are successive states of a Markov chain.")
@click.option("--columns", metavar="NAMES", help="Those of labels: a,b or a:d or 'z[*]' or all.")
@click.option(
    "--chain-column", metavar="NAME", help="The column that says which chain a row is of."
)
@click.option("--burn-in", type=int, default=0, metavar="N", help="Leave out each chain's first N.")
@click.option("--likelihood", metavar="FILE.py:NAME", help="Test against the posterior.")
@click.option("--log-likelihood", metavar="FILE.py:NAME", help="The same, as a logarithm.")
@click.option("--marginal", metavar="MARGINAL", help='The same, as in "beta_bernoulli(a=1, b=1)".')
@click.option("--observations", metavar="FILE", help="The data of --marginal, one for each item.")
@format_option()
def draws(
    files: tuple[str, ...],
    model: str,
    chain: bool,
    columns: str | None,
    chain_column: str | None,
    burn_in: int,
    marginal: str | None,
    observations: str | None,
    format: str,
    **likelihoods: Any,
) -> None:
    """Test whether FILE holds draws of MODEL: a CSV or TSV file, a row of labels for each.

    Several files are several chains.
    """
    if (marginal is None) != (observations is None):
        raise click.UsageError("--marginal and --observations go together.")
    if marginal is not None and any(likelihoods.values()):
        raise click.UsageError("Give only one of --marginal, --likelihood and --log-likelihood.")
    with prints_aside():
        for name, reference in likelihoods.items():
            if reference is not None and names_a_function(reference):
                likelihoods[name] = function_in_file(reference)
        if marginal is not None and observations is not None:
            likelihoods["log_likelihood"] = read_marginal(marginal, observations)
        try:
            result: Any = assert_draws_fit(
                files,
                model,
                chain,
                columns=columns,
                chain_column=chain_column,
                burn_in=burn_in,
                **likelihoods,
            )
            details = {"status": "passed", "n": result.n, "draws": result.runs}
            details |= {"false_alarm": result.false_alarm, "could_miss": result.could_miss}
        except Mismatch as failure:
            result = failure
            details = {"status": "mismatch", "n": failure.n}
            details |= {"expected": float(failure.expected), "found": failure.found}
    print(json.dumps(details | {"text": str(result)}) if format == "json" else result)
    sys.exit(REFUTED if isinstance(result, Mismatch) else 0)
