"""A fine histogram of positive values, in bounded memory."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from graphdial.runtime.arrays import Floats
from graphdial.runtime.compiled import kernel

# A bin holds the doubles that share their first 5 bits of fraction: 32 bins a doubling.
_BIN_SHIFT = 47


class Tally(NamedTuple):
    """The mean of the values in each bin that has any, and how many they are."""

    values: Floats
    counts: Floats


def tally_of(batches: Iterable[Floats], low: float, high: float) -> Tally:
    """Count values from ``low`` to ``high``."""
    first, last = np.array([low, high]).view(np.int64) >> _BIN_SHIFT
    sums = np.zeros((last - first + 1, 2))
    for values in batches:
        _count(values, first, sums)
    totals, counts = sums[sums[:, 1] > 0].T
    return Tally(totals / counts, counts)


@kernel
def _count(values: Floats, first: int, sums: Floats) -> None:
    for value in values:
        row = np.uint64((np.float64(value).view(np.int64) >> _BIN_SHIFT) - first)
        sums[row, 0] += value
        sums[row, 1] += 1
