"""How many steps a kernel takes to forget where it was, measured on a few long chains.

Cut the chains into batches of b steps. For an event, let S(b) be b times the variance, between the
batches, of the share of the time that is spent in it. If the correlation at lag t is exp(-t/T),
then S(b) grows in proportion to b while b is small beside T, and is half way to its limit at
b = 1.6 T. So it goes on growing for a chain that is stuck, that drifts, or that has a slow part
behind a fast one, such as a hyperparameter that takes small steps.

The mixing time is here 2b, for the least b past which no event's S doubles. It is an estimate: a
part of the state that hardly changes the partitions within these chains cannot be seen.
"""

from collections.abc import Sequence

import numpy as np

from ..combinatorics import SetPartition

_FLOOR = 0.05  # is added to each S, so that a few visits to a rare event are not taken for a trend


def mixing_time(paths: Sequence[Sequence[SetPartition]]) -> int:
    """Estimate the mixing time from chains of one length, which is a power of 2.

    The events are that two given items share a block, and that there are at most k blocks.

    >>> a, b = SetPartition([[1, 2]]), SetPartition([[1], [2]])
    >>> mixing_time([[a, b] * 32] * 32), mixing_time([[a] * 64, [b] * 64] * 16)
    (2, 64)
    """
    labels = np.array([[x.labels for x in path] for path in paths], np.int8)
    first, second = np.triu_indices(labels.shape[2], 1)
    together = labels[..., first] == labels[..., second]
    few_blocks = labels.max(axis=2, keepdims=True) <= np.arange(labels.shape[2])
    shares = np.dstack([together, few_blocks]).astype(np.float32)  # by chain, batch and event
    time, size, spreads = 2, 1, []
    while True:
        spreads.append(size * shares.var(axis=(0, 1)) + _FLOOR)
        noise = 3 * np.sqrt(2 / shares[..., 0].size)  # three standard errors of a variance
        for level, spread in enumerate(spreads):
            if (spreads[-1] > 2 * (1 + noise) * spread).any():
                time = max(time, 4 * 2**level)
        if shares.shape[1] == 1:
            return time
        shares, size = (shares[:, ::2] + shares[:, 1::2]) / 2, 2 * size
