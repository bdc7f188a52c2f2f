"""Solve the weights so that each node has its degree, when i and j are joined if score ≤ wᵢ wⱼ.

A node's degree is a step function of its own weight, so an order statistic of its scores sets it
exactly. That passes the error on to neighbours, until a surplus meets a deficit.
"""

from typing import NamedTuple, Self

import numpy as np

from graphdial.runtime.arrays import Array, Edges, Floats, Ints
from graphdial.runtime.compiled import formula, kernel

MOST_STEPS = 8
"""A node further than this from its degree rescales its weight instead of counting steps."""
_LIGHTEST, _HEAVIEST = 1e-6, 1e6
_OVERSHOOT = 0.9
"""How far to go towards the next step, so that the neighbour does not just undo this one."""
_SWEEPS = 6
_SWEEPS_WITHOUT_HUBS = 10
_HUB_SHARE = 0.03


class Lists(NamedTuple):
    """Each node's proposed partners, and the scores of those pairs."""

    starts: Ints
    stops: Ints
    partners: Ints
    scores: Floats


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
        edges = np.empty((int((self.wanted + self.surplus).sum()) // 2 + 1, 2), ids.dtype)
        _list_edges(self.lists, self.weights, ids, edges)
        return edges[:-1]

    def joins(self, pairs: Edges) -> Array:
        """Tell which of these pairs are edges."""
        found = np.zeros(len(pairs), bool)
        _find_edges(self.lists, self.weights, pairs, found)
        return found

    def _list_by_node(self, pairs: Edges, scores: Floats) -> Lists:
        nodes, entries = len(self.wanted), 2 * len(scores)
        starts, stops = np.zeros((2, nodes + 1), np.int64)
        lists = Lists(starts, stops, np.empty(entries, np.int32), np.empty(entries, np.float32))
        _list_by_node(pairs, scores, lists)
        _merge_repeats(lists, np.full(nodes, -1, np.int64))
        return lists

    def _degrees(self) -> Ints:
        degrees = np.empty(len(self.wanted), np.int64)
        _count_degrees(self.lists, self.weights, degrees)
        return degrees

    def _repeat(self, times: int, sweep: Sweep) -> None:
        nearest = np.empty(MOST_STEPS + 1)
        for _ in range(times):
            if not _sweep(self.lists, self.wanted, sweep, self.weights, self.surplus, nearest):
                break


@formula
def joined(score: float, weight: float, other: float) -> bool:
    """Tell whether a pair is an edge."""
    return score <= weight * other


@formula
def entries_of(lists: Lists, node: int) -> range:
    """Return where a node's list lies."""
    return range(np.uint64(lists.starts[node]), np.uint64(lists.stops[node]))


@formula
def degree_of(lists: Lists, node: int, weights: Floats, moved: Floats | None = None) -> int:
    """Count a node's edges. ``moved``, if given, has the weights of the nodes before it."""
    degree = 0
    for entry in entries_of(lists, node):
        other = _partner_weight(lists, node, entry, weights, moved)
        degree += joined(lists.scores[entry], weights[node], other)
    return degree


@formula
def may_move(sweep: Sweep, wanted: int, surplus: int) -> bool:
    """Tell whether a node takes its turn in a sweep."""
    return surplus != 0 and wanted <= sweep.highest and (surplus > 0 or sweep.may_gain)


@formula
def next_weight(
    lists: Lists,
    node: int,
    wanted: int,
    surplus: int,
    weights: Floats,
    nearest: Floats,
    moved: Floats | None = None,
) -> np.float32:
    """Return the weight that rids a node of its surplus. ``nearest`` is scratch space."""
    if abs(surplus) > MOST_STEPS:
        factor = (wanted + 0.5) / (wanted + surplus + 0.5)
    else:
        factor = _factor_for_steps(lists, node, -surplus, weights, nearest, moved)
    return np.float32(min(max(weights[node] * factor, _LIGHTEST), _HEAVIEST))


@formula
def find_edge(pair: int, lists: Lists, weights: Floats, pairs: Edges, found: Array) -> None:
    """Record whether one of some pairs is an edge."""
    node, other = pairs[pair, 0], pairs[pair, 1]
    for entry in entries_of(lists, node):
        if lists.partners[entry] == other:
            found[pair] = joined(lists.scores[entry], weights[node], weights[other])


@formula
def _partner_weight(
    lists: Lists, node: int, entry: int, weights: Floats, moved: Floats | None
) -> float:
    other = np.uint32(lists.partners[entry])
    weight: float = weights[other]
    if moved is not None:
        weight = moved[other] if other < node else weight
    return weight


@formula
def _factor_for_steps(
    lists: Lists, node: int, steps: int, weights: Floats, nearest: Floats, moved: Floats | None
) -> float:
    """Return the factor on a node's weight that gains it ``steps`` edges, or loses them."""
    gaining, count = steps > 0, abs(steps)
    for place in range(count + 1):
        nearest[place] = np.inf
    for entry in entries_of(lists, node):
        score = lists.scores[entry]
        product = weights[node] * _partner_weight(lists, node, entry, weights, moved)
        factor = score / product if gaining else product / score
        if ((score > product) == gaining) & (factor < nearest[count]):
            place = count
            while place and nearest[place - 1] > factor:
                nearest[place] = nearest[place - 1]
                place -= 1
            nearest[place] = factor
    while count and nearest[count - 1] == np.inf:
        count -= 1
    if not count:
        return 1.0
    last, beyond = nearest[count - 1], min(nearest[count], 2 * nearest[count - 1])
    factor = last + _OVERSHOOT * (beyond - last)
    return float(factor if gaining else 1 / factor)


@kernel
def _sweep(
    lists: Lists, wanted: Ints, sweep: Sweep, weights: Floats, surplus: Ints, nearest: Floats
) -> bool:
    """Move each node that misses its degree, in turn, and tell whether any weight changed."""
    changed = False
    for node in range(len(weights)):
        if not may_move(sweep, wanted[node], surplus[node]):
            continue
        old = weights[node]
        weights[node] = next_weight(lists, node, wanted[node], surplus[node], weights, nearest)
        new = weights[node]
        changed |= new != old
        for entry in entries_of(lists, node):
            other, score = np.uint32(lists.partners[entry]), lists.scores[entry]
            is_edge = joined(score, new, weights[other])
            if is_edge != joined(score, old, weights[other]):
                surplus[other] += 2 * is_edge - 1
                surplus[node] += 2 * is_edge - 1
    return changed


@kernel
def _count_degrees(lists: Lists, weights: Floats, degrees: Ints) -> None:
    for node in range(len(weights)):
        degrees[node] = degree_of(lists, node, weights)


@kernel
def _find_edges(lists: Lists, weights: Floats, pairs: Edges, found: Array) -> None:
    for pair in range(len(pairs)):
        find_edge(pair, lists, weights, pairs, found)


@kernel
def _list_edges(lists: Lists, weights: Floats, ids: Ints, edges: Edges) -> None:
    """Fill ``edges``, which has one spare row, with the ids of the joined pairs."""
    count = 0
    for node in range(len(weights)):
        for entry in entries_of(lists, node):
            other = np.uint32(lists.partners[entry])
            edges[np.uint64(count), 0], edges[np.uint64(count), 1] = ids[node], ids[other]
            is_edge = joined(lists.scores[entry], weights[node], weights[other])
            count += int((other < node) & is_edge)


@kernel
def _list_by_node(pairs: Edges, scores: Floats, lists: Lists) -> None:
    starts, stops, partners, listed_scores = lists
    for pair in range(len(scores)):
        for end in range(2):
            starts[np.uint32(pairs[pair, end] + 1)] += 1
    for node in range(len(starts) - 1):
        starts[node + 1] += starts[node]
        stops[node] = starts[node]
    for pair in range(len(scores)):
        for end in range(2):
            owner = np.uint32(pairs[pair, end])
            slot = np.uint64(stops[owner])
            partners[slot], listed_scores[slot] = pairs[pair, 1 - end], scores[pair]
            stops[owner] += 1


@kernel
def _merge_repeats(lists: Lists, seen_at: Ints) -> None:
    starts, stops, partners, scores = lists
    for node in range(len(seen_at)):
        kept = starts[node]
        for entry in entries_of(lists, node):
            other = np.uint32(partners[entry])
            if seen_at[other] >= starts[node]:
                scores[seen_at[other]] = min(scores[seen_at[other]], scores[entry])
            else:
                partners[np.uint64(kept)], scores[np.uint64(kept)] = other, scores[entry]
                seen_at[other] = kept
                kept += 1
        stops[node] = kept
