"""The posterior on set partitions: the prior times a user's likelihood, normalised."""

import reprlib
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ..combinatorics import SetPartition
from ..errors import FunctionError, InputError, described
from .numbers import Numbers, Probabilities

__tracebackhide__ = True

Likelihood = Callable[[SetPartition], Any]


def posterior(
    prior: Probabilities, likelihood: Likelihood, numbers: Numbers
) -> dict[SetPartition, Fraction]:
    """Give the posterior on its support. `numbers` learns whether the likelihood rounds."""
    weights = {}
    for partition, p in prior.items():
        try:
            result = likelihood(partition)
        except Exception as error:
            raise FunctionError(
                f"likelihood({partition}) raised {described(error)}. It is given a SetPartition, "
                "whose `blocks` count the items from 1 and whose `labels` count from 0."
            ) from error
        try:
            value = numbers.read(result)
        except InputError:
            value = None
        if value is None or value < 0:
            raise InputError(
                f"likelihood({partition}) is {reprlib.repr(result)}: it must be a finite number, "
                "at least 0, and not a logarithm."
            )
        weights[partition] = p * value
    if not (total := sum(weights.values())):
        raise InputError(
            "The likelihood is 0 wherever the prior is not. If it underflows, scale it."
        )
    return {partition: weight / total for partition, weight in weights.items() if weight}
