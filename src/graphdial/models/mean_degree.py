"""Fit a model's one free scale to the weights actually drawn.

Under a heavy tail the few largest weights move the mean degree by tens of percent, so a scale that
is right on average is wrong for nearly every graph.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from graphdial.engine.spatial.histogram import Histogram
from graphdial.runtime.arrays import Floats

_TOLERANCE = 1e-4


class Classes(NamedTuple):
    """Nodes of nearly one weight, taken together."""

    weights: Floats
    pairs: Floats
    """[a, b]: the ordered pairs of distinct nodes, over the number of nodes."""

    @property
    def product_sum(self) -> float:
        """The mean degree if each pair's probability were the product of its weights."""
        return float(self.weights @ self.pairs @ self.weights)


def classes_of(histogram: Histogram, power: float, per_doubling: float) -> Classes:
    """Group nodes whose weights are their counted values to ``power``.

    A class takes its members' mean weight, which is exact while degree is proportional to weight.
    """
    logs = np.log2(histogram.values) * (power * per_doubling)
    groups = (logs - logs.min()).astype(np.intp)
    counts = np.bincount(groups, histogram.counts)
    totals = np.bincount(groups, histogram.counts * histogram.values**power)[counts > 0]
    counts = counts[counts > 0]
    pairs = counts[:, None] * counts - np.diag(np.minimum(counts, counts**2))
    return Classes(totals / counts, pairs / counts.sum())


def require_reachable(mean_degree: float, n: int, most: float) -> None:
    """Refuse a mean degree above the most that ``n`` nodes can have."""
    if n > 1 and mean_degree > most:
        raise ValueError(
            f"mean_degree must be at most {most:.6g} on these {n:,} nodes, not {mean_degree:g}"
        )


def solve(degree_at: Callable[[float], float], mean_degree: float, guess: float) -> float:
    """Return the scale at which a rising function, roughly proportional to it, is ``mean_degree``.

    Secant steps between logarithms take three or four calls, where a bracketing solver takes ten.
    """
    low, high, at = -math.inf, math.inf, math.log(guess)
    miss, slope = math.log(degree_at(guess) / mean_degree), 1.0
    while abs(miss) > _TOLERANCE and high - low > _TOLERANCE**2:
        low, high = (at, high) if miss < 0 else (low, at)
        to = at - min(max(miss / slope, -8), 8)
        to = to if low < to < high else (low + high) / 2
        new_miss = math.log(degree_at(math.exp(to)) / mean_degree)
        at, miss, slope = to, new_miss, max((new_miss - miss) / (to - at), 1e-6)
    return math.exp(at)
