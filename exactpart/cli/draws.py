"""exactpart test-draws"""

from __future__ import annotations

import json
import sys
from typing import Any

import click

from .options import REFUTED, format_option, prints_aside


@click.command("test-draws")
@click.argument("file")
@click.argument("model")
@click.option("--chain", is_flag=True, help="The rows are successive states of a Markov chain.")
@click.option("--likelihood", metavar="FILE.py:NAME", help="Test against the posterior.")
@click.option("--log-likelihood", metavar="FILE.py:NAME", help="The same, as a logarithm.")
@format_option()
def draws(file: str, model: str, chain: bool, format: str, **likelihoods: Any) -> None:
    """Test whether FILE holds draws of MODEL: a CSV or TSV file, a row of labels for each."""
    from ..models.constructors import function_in_file, names_a_function
    from ..testing import Mismatch, assert_draws_fit

    with prints_aside():
        for name, reference in likelihoods.items():
            if reference is not None and names_a_function(reference):
                likelihoods[name] = function_in_file(reference)
        try:
            result: Any = assert_draws_fit(file, model, chain, **likelihoods)
            details = {"status": "passed", "n": result.n, "draws": result.runs}
            details |= {"false_alarm": result.false_alarm, "could_miss": result.could_miss}
        except Mismatch as failure:
            result = failure
            details = {"status": "mismatch", "n": failure.n}
            details |= {"expected": float(failure.expected), "found": failure.found}
    print(json.dumps(details | {"text": str(result)}) if format == "json" else result)
    sys.exit(REFUTED if isinstance(result, Mismatch) else 0)
