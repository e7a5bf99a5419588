"""The partition of a sequence, in which two items share a block when their terms are equal.

A random sequence so gives a random partition. The probability of a partition is the sum of those of
the sequences that give it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from ..arithmetic.values import Value, total
from ..combinatorics import SetPartition
from ..errors import InputError
from ..formulas.evaluation import value_of
from ..formulas.floats import floats_in
from ..formulas.inputs import sympy_context
from ..formulas.presentation import Presentation
from ..laws.law import Law, law_of
from ..laws.masses import Listed
from ..laws.tables import Caption
from ..models.probabilities import read_distribution, read_law
from ..typing import FormulaLike

Terms = TypeVar("Terms", bound=Iterable[Hashable])  # a sequence, such as "aab" or (0, 0, 1)


def partition_of(sequence: Iterable[Hashable]) -> SetPartition:
    """Put items i and j in one block when terms i and j of the sequence are equal.

    >>> partition_of("abac")
    {{1, 3}, {2}, {4}}
    """
    return SetPartition.from_labels(sequence)


def sequence_partition_law(law: Mapping[Terms, FormulaLike]) -> Law:
    """Give the law of the partition of a random sequence, from {sequence: probability}.

    If the sequence is exchangeable, so is its partition.

    >>> dict(sequence_partition_law({"aa": "1/4", "bb": "1/4", "ab": "1/2"}))
    {{{1, 2}}: Fraction(1, 2), {{1}, {2}}: Fraction(1, 2)}
    """
    example = '{"aab": "1/2", "aba": "1/2"}'
    if not isinstance(law, Mapping):
        raise InputError(f"law must be a mapping such as {example}, not a {type(law).__name__}.")
    sequences, probabilities = zip(*read_law(law, example))
    partitions = list(map(partition_of, sequences))
    if len(lengths := sorted({partition.n for partition in partitions})) > 1:
        raise InputError(
            f"law has sequences of {lengths[0]} and of {lengths[-1]} terms: give them one length."
        )
    terms = defaultdict[SetPartition, list[Value]](list)
    masses = read_distribution("probability", probabilities).formulas
    for partition, p in zip(partitions, masses):
        terms[partition].append(value_of(p))
    values = {partition: x for partition in sorted(terms) if (x := total(terms[partition])) != 0}
    presentation = Presentation(
        symbols=sympy_context(*probabilities)[0], floats=bool(floats_in(*masses))
    )
    return law_of(Listed(values), presentation, Caption())
