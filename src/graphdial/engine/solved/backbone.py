"""A spanning tree of low-scoring pairs, whose edges are kept whatever the weights."""

from typing import NamedTuple

import numpy as np

from graphdial.engine.solved.ring import Members
from graphdial.runtime.arrays import Array, Edges, Floats, Ints
from graphdial.runtime.compiled import kernel
from graphdial.runtime.forest import root_of


class Forest(NamedTuple):
    """Disjoint sets of nodes, with the edges that each node and each set can still take."""

    parents: Ints
    spare: Ints
    spare_in_set: Ints


def add_backbone(
    pairs: Edges, scores: Floats, weights: Floats, wanted: Ints, spanned: Array, members: Members
) -> tuple[Edges, Floats]:
    """Return the pairs and scores, with a tree over the ``spanned`` nodes scored 0.

    Kruskal's rule starts from the clumps and takes pairs in order of score over weights, so most
    of the tree is edges already. It first keeps within the wanted degrees, then exceeds them, and
    last joins neighbours on the circle between which no pair was proposed.
    """
    count, in_clumps = len(weights), members.clump_edges
    forest = Forest(np.arange(count), *np.zeros((2, count), np.int64))
    _join(forest, in_clumps, np.arange(len(in_clumps)), 0, np.empty(len(in_clumps), np.float32))
    forest.spare[:] = wanted - np.bincount(in_clumps.ravel(), minlength=count)
    forest.spare_in_set[:] = 0
    _total_by_set(forest)

    levels = np.empty(len(pairs), np.uint8)
    _grade(pairs, scores, weights, spanned, levels)
    order = levels.argsort(kind="stable")[: np.count_nonzero(levels < 255)]
    scores = scores.copy()
    for ends_with_room in 2, 1, 0:
        order = order[: _join(forest, pairs, order, ends_with_room, scores)]

    around = np.flatnonzero(spanned)
    around = around[members.positions[around].argsort(kind="stable")].astype(np.int32)
    steps = np.column_stack([around[:-1], around[1:]])
    step_scores = np.ones(len(steps), np.float32)
    _join(forest, steps, np.arange(len(steps)), 0, step_scores)
    taken = step_scores == 0
    return np.concatenate([pairs, steps[taken]]), np.concatenate([scores, step_scores[taken]])


@kernel
def _grade(pairs: Edges, scores: Floats, weights: Floats, spanned: Array, levels: Ints) -> None:
    """Put each pair's score over weights into a byte, to sort in linear time; 255 is no pair."""
    for pair in range(len(pairs)):
        one, other = np.uint32(pairs[pair, 0]), np.uint32(pairs[pair, 1])
        product = weights[one] * weights[other]
        level = int(254 * scores[pair] / (scores[pair] + product))
        levels[pair] = level if spanned[one] & spanned[other] else 255


@kernel
def _join(forest: Forest, pairs: Edges, order: Ints, ends_with_room: int, scores: Floats) -> int:
    """Take the pairs that join two sets, given room. Those passed over move to the front of
    ``order``, and their count is returned."""
    parents, spare, spare_in_set = forest
    waiting = 0
    for pair in order:
        one, other = pairs[pair, 0], pairs[pair, 1]
        root, other_root = root_of(parents, one), root_of(parents, other)
        if root == other_root:
            continue
        left = spare_in_set[root] + spare_in_set[other_root] - 2
        room = int(spare[one] > 0) + int(spare[other] > 0)
        # A set with no edge to spare could join nothing more.
        if room < ends_with_room or (ends_with_room == 2 and left <= 0):
            order[waiting] = pair
            waiting += 1
        else:
            root, other_root = max(root, other_root), min(root, other_root)
            parents[other_root], spare_in_set[root], scores[pair] = root, left, 0
            spare[one] -= 1
            spare[other] -= 1
    return waiting


@kernel
def _total_by_set(forest: Forest) -> None:
    for node in range(len(forest.parents)):
        forest.spare_in_set[root_of(forest.parents, node)] += max(forest.spare[node], 0)
