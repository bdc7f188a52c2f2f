"""Disjoint sets, as an array of parents."""

import numpy as np

from graphdial.runtime.arrays import Ints
from graphdial.runtime.compiled import formula


@formula
def root_of(parents: Ints, start: int) -> np.uint64:
    """Return the root of a node's set, halving the path to it."""
    node = np.uint64(start)
    while np.uint64(parents[node]) != node:
        parents[node] = parents[np.uint64(parents[node])]
        node = np.uint64(parents[node])
    return node
