"""Fit a model's one free scale to the weights actually drawn.

Under a heavy tail the few largest weights move the mean degree by tens of percent, so a scale that
is right on average is wrong for nearly every graph.
"""

import math
from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np

from graphdial.engine.spatial.tally import Tally
from graphdial.runtime.arrays import Floats

_TOLERANCE = 1e-4


class WeightClasses(NamedTuple):
    """Nodes of nearly one weight, taken together, in each of some graphs."""

    weights: Floats
    """[graph, class]"""
    pairs: Floats
    """[graph, a, b]: the ordered pairs of distinct nodes, over the number of nodes."""

    @property
    def product_sum(self) -> Floats:
        """The mean degree if each pair's probability were the product of its weights."""
        return np.asarray(np.einsum("ga,gab,gb->g", self.weights, self.pairs, self.weights))


def classes_of(tally: Tally, power: float, per_doubling: float) -> WeightClasses:
    """Group nodes whose weights are their counted values to ``power``. A row is a graph.

    A class takes its members' mean weight, which is exact while degree is proportional to weight.
    """
    values, members = np.atleast_2d(tally.values), tally.counts.ravel()
    logs = np.log2(values) * (power * per_doubling)
    groups = (logs - logs.min(axis=1, keepdims=True)).astype(np.intp)
    width = int(groups.max()) + 1
    keys = (groups + width * np.arange(len(values))[:, None]).ravel()
    counts, totals = (
        np.bincount(keys, each, width * len(values)).reshape(-1, width)
        for each in (members, members * values.ravel() ** power)
    )
    # Each graph's empty classes go last, where most can be cut off.
    order = np.argsort(counts == 0, kind="stable")[:, : np.count_nonzero(counts, axis=1).max()]
    rows = np.arange(len(values))[:, None]
    counts, totals = counts[rows, order], totals[rows, order]
    pairs = counts[:, :, None] * counts[:, None]
    np.einsum("gaa->ga", pairs)[:] -= np.minimum(counts, counts**2)
    weights = np.divide(totals, counts, out=np.ones(counts.shape), where=counts > 0)
    return WeightClasses(weights, pairs / counts[0].sum())


def require_reachable(mean_degree: float, n: int, most: float) -> None:
    """Refuse a mean degree above the most that ``n`` nodes can have."""
    if n > 1 and mean_degree > most:
        raise ValueError(
            f"mean_degree must be at most {most:.6g} on these {n:,} nodes, not {mean_degree:g}"
        )


def solve(degree_at: Callable[[Floats], Floats], mean_degree: float, guess: Floats) -> Floats:
    """Return the scales at which rising functions, roughly proportional to them, reach a degree."""
    searches = dict(enumerate(map(_secant_steps, np.log(guess).tolist())))
    at = np.array([next(search) for search in searches.values()])
    while searches:
        misses = np.log(degree_at(np.exp(at)) / mean_degree).tolist()
        for graph, search in list(searches.items()):
            try:
                at[graph] = search.send(misses[graph])
            except StopIteration:
                del searches[graph]
    return np.asarray(np.exp(at))


def _secant_steps(at: float) -> Generator[float, float, None]:
    """Yield trials and take their misses, until the last trial is a root.

    Between logarithms this takes three or four trials, where a bracketing solver takes ten.
    """
    low, high, slope = -math.inf, math.inf, 1.0
    miss = yield at
    while abs(miss) > _TOLERANCE and high - low > _TOLERANCE**2:
        low, high = (at, high) if miss < 0 else (low, at)
        to = at - min(max(miss / slope, -8), 8)
        to = to if low < to < high else (low + high) / 2
        new_miss = yield to
        at, miss, slope = to, new_miss, max((new_miss - miss) / (to - at), 1e-6)
