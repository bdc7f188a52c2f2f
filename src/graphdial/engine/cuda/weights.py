"""The weight solver, with one thread for each node.

On the CPU nodes move in turn, each seeing the moves before it. Here all move at once, and those
after a node whose move has changed move again. A node depends on earlier ones alone, so this ends,
and with exactly the CPU's weights.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from graphdial.engine.cuda.device import Device, DeviceArray
from graphdial.engine.lanes import WIDTH
from graphdial.engine.solved.lists import Lists, entries_of, find_edge, joined
from graphdial.engine.solved.sampler import SolvedDraw
from graphdial.engine.solved.weights import Solver, Sweep, may_move, next_weight
from graphdial.runtime.arrays import Array, Edges, Floats, Ints
from graphdial.runtime.compiled import formula


def solved_edges(draw: SolvedDraw, device: Device, threads: int | None) -> DeviceArray:
    """Return all of a draw's edges, on the device. The CPU's threads propose the pairs."""
    # CUDA's current device and stream belong to the caller's thread, so it does the solving.
    problems = draw.for_each_tile(lambda problem: problem, threads)
    tiles = (draw.solve(problem, partial(DeviceSolver, device)) for problem in problems)
    return device.xp.concatenate([device.xp.asarray(x) for tile in tiles for x in tile.chunks])


class Moves(NamedTuple):
    """The weights before and after one sweep, and room for each entry's partner's weight."""

    before: Floats
    after: Floats
    others: Floats


class DeviceSolver(Solver):
    """A `Solver` whose lists and edges are on the device."""

    def __init__(
        self, device: Device, pairs: Edges, scores: Floats, wanted: Ints, weights: Floats
    ) -> None:
        self.device, self.xp, self.nodes = device, device.xp, len(wanted)
        super().__init__(pairs, scores, wanted, weights)

    def edges(self, ids: Ints) -> DeviceArray:
        xp, starts = self.xp, self.xp.zeros(self.nodes + 1, np.int64)
        work = self.nodes, self.lists, xp.asarray(self.weights), xp.asarray(ids)
        self.device.launch(_list_edges, *work, False, starts, xp.empty((1, 2), ids.dtype))
        starts = xp.cumsum(starts)
        edges = xp.empty((int(starts[-1]) + 1, 2), ids.dtype)
        self.device.launch(_list_edges, *work, True, starts, edges)
        return edges[:-1]

    def joins(self, pairs: Edges) -> Array:
        found = self.xp.zeros(len(pairs), bool)
        weights, ends = self.xp.asarray(self.weights), self.xp.asarray(pairs)
        self.device.launch(find_edge, len(pairs), self.lists, weights, ends, found)
        return np.asarray(found.get())

    def _list_by_node(self, pairs: Edges, scores: Floats) -> Lists:
        xp, (one, other) = self.xp, self.xp.asarray(pairs).astype(np.int64).T
        beyond = xp.full(WIDTH, self.nodes << 32, np.int64)
        keys = xp.concatenate([one << 32 | other, other << 32 | one, beyond])
        order = xp.argsort(keys)
        keys, both_ways = xp.take(keys, order), xp.asarray(scores)
        both_ways = xp.concatenate([both_ways, both_ways, xp.zeros(WIDTH, np.float32)])
        starts = xp.searchsorted(keys, xp.arange(self.nodes + 1, dtype=np.int64) << 32)
        lists = Lists(starts, xp.copy(starts), keys.astype(np.int32), xp.take(both_ways, order))
        self.device.launch(_merge_repeats, self.nodes, lists)
        return lists

    def _degrees(self) -> Ints:
        degrees, weights = self.xp.empty(self.nodes, np.int64), self.xp.asarray(self.weights)
        self.device.launch(_count_degree, self.nodes, self.lists, weights, degrees)
        return np.asarray(degrees.get())

    def _repeat(self, times: int, sweep: Sweep) -> None:
        xp, nodes = self.xp, self.nodes
        wanted, weights = xp.asarray(self.wanted), xp.asarray(self.weights)
        others = xp.empty(len(self.lists.scores), np.float32)
        for _ in range(times):
            moves, due = Moves(weights, xp.copy(weights), others), xp.ones(nodes, bool)
            while xp.any(due):
                now, due = due, xp.zeros(nodes, bool)
                self.device.launch(_move, nodes, self.lists, wanted, sweep, moves, now, due)
            weights = moves.after
        self.weights = weights.get()
        self.surplus = self._degrees() - self.wanted


@formula
def _move(
    node: int, lists: Lists, wanted: Ints, sweep: Sweep, moves: Moves, now: Array, again: Array
) -> None:
    """A weight that is read as it changes does no harm, since its reader is then due again."""
    if not now[node]:
        return
    (before, after, others), start, stop = moves, lists.starts[node], lists.stops[node]
    weight, surplus = before[node], -wanted[node]
    for entry in entries_of(lists, node):
        other = lists.partners[entry]
        others[entry] = after[other] if other < node else before[other]
        surplus += joined(lists.scores[entry], weight, others[entry])
    if may_move(sweep, wanted[node], surplus):
        scores = lists.scores[start:stop]
        weight = next_weight(weight, wanted[node], surplus, scores, others[start:stop])
    if weight != after[node]:
        after[node] = weight
        for entry in entries_of(lists, node):
            if lists.partners[entry] > node:
                again[lists.partners[entry]] = True


@formula
def _merge_repeats(node: int, lists: Lists) -> None:
    starts, stops, partners, scores = lists
    kept = starts[node]
    for entry in range(starts[node], starts[node + 1]):
        if kept > starts[node] and partners[entry] == partners[kept - 1]:
            scores[kept - 1] = min(scores[kept - 1], scores[entry])
        else:
            partners[kept], scores[kept] = partners[entry], scores[entry]
            kept += 1
    stops[node] = kept


@formula
def _count_degree(node: int, lists: Lists, weights: Floats, degrees: Ints) -> None:
    degree = 0
    for entry in entries_of(lists, node):
        degree += joined(lists.scores[entry], weights[node], weights[lists.partners[entry]])
    degrees[node] = degree


@formula
def _list_edges(
    node: int, lists: Lists, weights: Floats, ids: Ints, writes: bool, starts: Ints, edges: Edges
) -> None:
    """Write a node's edges to earlier nodes from ``starts[node]`` on, or else count them."""
    count = starts[node] if writes else 0
    for entry in entries_of(lists, node):
        other = lists.partners[entry]
        if other < node and joined(lists.scores[entry], weights[node], weights[other]):
            if writes:
                edges[count, 0], edges[count, 1] = ids[node], ids[other]
            count += 1
    if not writes:
        starts[node + 1] = count
