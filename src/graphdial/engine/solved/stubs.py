"""Shortcuts that give each node a fixed number of ends, for graphs too large for one tile.

Independent shortcuts overfill nodes once most of them leave the tile. Here each node has stubs in
proportion to its degree. A group is the nodes of one class on one side. A keyed permutation deals a
group's stubs into one row of slots for each group, and the same slot in the mirrored row holds the
other end. Any tile can so find its own edges from the census alone.
"""

from typing import NamedTuple

import numpy as np

from graphdial.engine.ids import shuffled, unshuffled
from graphdial.engine.solved.recipe import Recipe
from graphdial.engine.solved.ring import Ring
from graphdial.engine.streams import Key, word
from graphdial.runtime.arrays import Array, Edges, Ints, id_type
from graphdial.runtime.compiled import formula, kernel
from graphdial.runtime.search import first_above

_DENSEST = 0.5
"""Likelier shortcuts stay independent, since stubs would mostly repeat them."""


class Stubs(NamedTuple):
    """Runs of the nodes of one kind, tile and side, in order of group. Stubs follow suit."""

    key: Key
    tiles: Ints
    first_nodes: Ints
    sizes: Ints
    first_stubs: Ints
    first_runs: Ints
    """[group]"""
    slots: Ints
    """[a, b]: where the row of group a's slots for group b ends."""


def for_stubs(recipe: Recipe) -> Array:
    """Tell which pairs of classes take their shortcuts from stubs."""
    return recipe.shortcuts <= _DENSEST


def deal_stubs(recipe: Recipe, ring: Ring, key: Key) -> Stubs:
    """Give each node its stubs, and each pair of groups its slots."""
    census = recipe.census
    groups, kinds, tiles, first_nodes, sizes = _runs(ring)
    nodes, degrees = (
        np.bincount(groups, weights, 2 * len(census.sizes))
        for weights in (sizes, sizes * census.free_degrees[kinds])
    )
    chances = recipe.shortcuts * for_stubs(recipe)
    chances = np.kron(chances * recipe.same_side, np.eye(2)) + np.kron(chances, 1 - np.eye(2))
    # Stubs can join a pair twice, so they must join it a little more often than its chance.
    ends = -np.log1p(-chances) * (np.outer(nodes, nodes) - np.diag(nodes))
    per_degree = ends.sum(axis=1) / np.maximum(degrees, 1e-12)
    counts = np.rint(sizes * census.free_degrees[kinds] * per_degree[groups]).astype(np.int64)
    first_stubs = np.append(0, counts.cumsum())
    first_runs = groups.searchsorted(np.arange(len(ends) + 1))

    # Rounding leaves a group a few stubs short of its slots, which then shrink to fit.
    fit = np.minimum(np.diff(first_stubs[first_runs]) / np.maximum(ends.sum(axis=1), 1e-12), 1)
    slots = (np.minimum(ends, ends.T) * np.minimum.outer(fit, fit)).astype(np.int64)
    slots -= np.diag(slots.diagonal() % 2)
    return Stubs(key, tiles, first_nodes, sizes, first_stubs, first_runs, slots.cumsum(axis=1))


def _runs(ring: Ring) -> list[Ints]:
    """Return each run's group, kind, tile, first node and size. Nodes take the sides in turn."""
    tiles, kinds = (index.repeat(2) for index in np.nonzero(ring.counts))
    stops = ring.counts.cumsum().reshape(ring.counts.shape)[tiles, kinds]
    firsts = stops - ring.counts[tiles, kinds] + np.arange(len(kinds)) % 2
    groups = 2 * ring.census.classes[kinds] + firsts % 2
    order = groups.argsort(kind="stable")
    return [column[order] for column in (groups, kinds, tiles, firsts, (stops - firsts + 1) // 2)]


def matched_pairs(stubs: Stubs, tile: int, n: int) -> Edges:
    """Return each stub of a tile's nodes with the node at its other end. Some pairs repeat."""
    runs = np.flatnonzero(stubs.tiles == tile)
    pairs = np.empty((int(np.diff(stubs.first_stubs)[runs].sum()), 2), id_type(n))
    return pairs[: _match(stubs, runs, pairs)]


@kernel
def _match(stubs: Stubs, runs: Ints, pairs: Edges) -> int:
    count, groups = 0, len(stubs.slots)
    for run in runs:
        a = first_above(stubs.first_runs, 0, groups, run) - 1
        first, total = _stubs_of(stubs, a)
        for stub in range(stubs.first_stubs[run], stubs.first_stubs[run + 1]):
            slot = shuffled(word(stubs.key, a), total, stub - first)
            b = first_above(stubs.slots[a], 0, groups, slot)
            if b == groups:
                continue
            # Slots are counted back from the row's end. Within a group, neighbours pair up.
            mirrored = stubs.slots[b, a] - 1 - ((stubs.slots[a, b] - 1 - slot) ^ (a == b))
            other_first, other_total = _stubs_of(stubs, b)
            other = other_first + unshuffled(word(stubs.key, b), other_total, mirrored)
            begin, stop = stubs.first_runs[b], stubs.first_runs[b + 1]
            other_run = first_above(stubs.first_stubs, begin, stop, other) - 1
            pairs[count, 0], pairs[count, 1] = (
                _node(stubs, run, stub),
                _node(stubs, other_run, other),
            )
            count += pairs[count, 0] != pairs[count, 1]
    return count


@formula
def _stubs_of(stubs: Stubs, a: int) -> tuple[int, int]:
    """Return a group's first stub, and how many it has."""
    first = stubs.first_stubs[stubs.first_runs[a]]
    return first, stubs.first_stubs[stubs.first_runs[a + 1]] - first


@formula
def _node(stubs: Stubs, run: int, stub: int) -> int:
    first, stop = stubs.first_stubs[run], stubs.first_stubs[run + 1]
    return int(stubs.first_nodes[run] + 2 * ((stub - first) * stubs.sizes[run] // (stop - first)))
