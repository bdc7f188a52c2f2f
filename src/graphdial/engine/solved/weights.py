"""Solve the weights so that each node has its degree, when i and j are joined if score ≤ wᵢ wⱼ.

A node's degree is a step function of its own weight, so an order statistic of its scores sets it
exactly. That passes the error on to neighbours, until a surplus meets a deficit.
"""

from typing import NamedTuple, Self

import numpy as np

from graphdial.engine.ids import look_up
from graphdial.engine.lane_math import minimum
from graphdial.engine.lanes import (
    WIDTH,
    bits,
    count_bits,
    gather,
    lane_count,
    least,
    load,
    repeat,
    store,
    where,
)
from graphdial.engine.solved.lists import (
    Lists,
    before,
    count_degrees,
    find_edges,
    joined,
    list_by_node,
    list_edges,
)
from graphdial.runtime.arrays import Array, Edges, Floats, Ints
from graphdial.runtime.compiled import formula, kernel

_MOST_STEPS = 8
"""A node further than this from its degree rescales its weight instead of counting steps."""
_LIGHTEST, _HEAVIEST = 1e-6, 1e6
_OVERSHOOT = 0.9
"""How far to go towards the next step, so that the neighbour does not just undo this one."""
_SWEEPS = 6
_SWEEPS_WITHOUT_HUBS = 10
_HUB_SHARE = 0.03


class Sweep(NamedTuple):
    """Which nodes may move in a pass over them all."""

    highest: int
    """The greatest wanted degree."""
    may_gain: bool


class Solver:
    """Scored pairs, and ``weights`` that move until each node's ``surplus`` of edges is 0.

    A pair that is proposed twice keeps its lower score.
    """

    def __init__(self, pairs: Edges, scores: Floats, wanted: Ints, weights: Floats) -> None:
        self.wanted, self.weights = wanted, weights.astype(np.float32)
        self.lists = self._list_by_node(pairs, scores)
        self.surplus = self._degrees() - wanted

    def solve(self) -> Self:
        """Move the weights towards the wanted degrees."""
        nodes = len(self.wanted)
        self._repeat(_SWEEPS, Sweep(nodes, may_gain=True))
        # The last sweeps leave the hubs still, so that errors end where they matter least.
        common = np.bincount(self.wanted).cumsum().searchsorted((1 - _HUB_SHARE) * nodes)
        self._repeat(_SWEEPS_WITHOUT_HUBS, Sweep(int(common), may_gain=True))
        return self

    def shed(self) -> None:
        """Lower the weights of the nodes that are above their degrees, and raise none."""
        self._repeat(_SWEEPS, Sweep(len(self.wanted), may_gain=False))

    def edges(self, ids: Ints) -> Edges:
        """Return the ids of the joined pairs."""
        edges = np.empty((int((self.wanted + self.surplus).sum()) // 2 + WIDTH, 2), np.int32)
        list_edges(self.lists, self.weights, edges)
        named = edges[:-WIDTH].astype(ids.dtype, copy=False)
        look_up(named.reshape(-1), ids)
        return named

    def joins(self, pairs: Edges) -> Array:
        """Tell which of these pairs are edges."""
        found = np.zeros(len(pairs), bool)
        find_edges(self.lists, self.weights, pairs, found)
        return found

    def _list_by_node(self, pairs: Edges, scores: Floats) -> Lists:
        return list_by_node(len(self.wanted), pairs, scores)

    def _degrees(self) -> Ints:
        degrees = np.empty(len(self.wanted), np.int64)
        count_degrees(self.lists, self.weights, degrees)
        return degrees

    def _repeat(self, times: int, sweep: Sweep) -> None:
        others = np.empty(len(self.wanted) + WIDTH, np.float32)
        for _ in range(times):
            if not _sweep(self.lists, self.wanted, sweep, self.weights, self.surplus, others):
                break


@formula
def may_move(sweep: Sweep, wanted: int, surplus: int) -> bool:
    """Tell whether a node takes its turn in a sweep."""
    return surplus != 0 and wanted <= sweep.highest and (surplus > 0 or sweep.may_gain)


@formula
def next_weight(
    weight: float, wanted: int, surplus: int, scores: Floats, others: Floats
) -> np.float32:
    """Return the weight that rids a node of its surplus, given its scores and partners' weights."""
    if abs(surplus) > _MOST_STEPS:
        factor = (wanted + 0.5) / (wanted + surplus + 0.5)
    else:
        factor = _factor_for_steps(weight, -surplus, scores, others)
    return np.float32(min(max(weight * factor, _LIGHTEST), _HEAVIEST))


@formula
def _factor_for_steps(weight: float, steps: int, scores: Floats, others: Floats) -> float:
    """Return the factor on a node's weight that gains it ``steps`` edges, or loses them."""
    gaining, last = steps > 0, 0.0
    beyond = _next_step(weight, gaining, last, scores, others)
    for _ in range(abs(steps)):
        if beyond < np.inf:
            last, beyond = beyond, _next_step(weight, gaining, beyond, scores, others)
    if not last:
        return 1.0
    factor = last + _OVERSHOOT * (min(beyond, 2 * last) - last)
    return factor if gaining else 1 / factor


@formula
def _next_step(weight: float, gaining: bool, last: float, scores: Floats, others: Floats) -> float:
    """Return the least factor above ``last`` at which a pair is gained, or lost."""
    nearest = repeat(np.float32(np.inf))
    for entry in range(0, len(scores), lane_count()):
        score, product = load(scores, entry), weight * load(others, entry)
        factor = score / product if gaining else product / score
        is_step = (score > product if gaining else score <= product) & (factor > last)
        nearest = minimum(nearest, where(is_step & before(len(scores), entry), factor, np.inf))
    return float(np.float64(least(nearest)))


@kernel
def _sweep(
    lists: Lists, wanted: Ints, sweep: Sweep, weights: Floats, surplus: Ints, others: Floats
) -> bool:
    """Move each node that misses its degree, in turn, and tell whether any weight changed."""
    changed = False
    for node in range(len(weights)):
        if not may_move(sweep, wanted[node], surplus[node]):
            continue
        start, stop, old = lists.starts[node], lists.stops[node], weights[node]
        for entry in range(start, stop, WIDTH):
            store(others, entry - start, gather(weights, load(lists.partners, entry)))
        new = next_weight(old, wanted[node], surplus[node], lists.scores[start:stop], others)
        weights[node], change, changed = new, 1 if new > old else -1, changed or new != old
        for entry in range(start, stop, WIDTH):
            scores, other = load(lists.scores, entry), load(others, entry - start)
            flipped = bits(
                (joined(scores, new, other) ^ joined(scores, old, other)) & before(stop, entry)
            )
            surplus[node] += change * count_bits(flipped)
            while flipped:
                lane = count_bits(~flipped & (flipped - 1))
                surplus[np.uint32(lists.partners[np.uint64(entry + lane)])] += change
                flipped &= flipped - 1
    return changed
