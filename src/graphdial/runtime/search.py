"""Binary search for kernels. NumPy's would do, but takes Numba seconds to compile."""

import numpy as np

from graphdial.runtime.arrays import Ints
from graphdial.runtime.compiled import formula


@formula
def first_above(ascending: Ints, begin: int, stop: int, value: int) -> int:
    """Return the first place from ``begin`` on whose entry exceeds ``value``, or else ``stop``."""
    length = stop - begin
    while length > 0:
        half = length >> 1
        begin += (length - half) * (ascending[np.uint64(begin + half)] <= value)
        length = half
    return begin
