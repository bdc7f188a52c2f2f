"""Halve each layer of a tile again and again into boxes, for the search by skips."""

import functools
from typing import NamedTuple

import numpy as np

from graphdial.engine.sorting import counting_sort
from graphdial.engine.spatial.tile import Tile, cell_of
from graphdial.runtime.arrays import Floats, Ints
from graphdial.runtime.compiled import formula, kernel

_NODES_A_LEAF = 4


class Halvings(NamedTuple):
    """The boxes of a tile, numbered as in a heap: box k splits into 2k and 2k + 1."""

    axes: Ints
    """[depth]: the axis that is halved."""
    sides: Floats
    """[depth, axis]"""
    centres: Floats
    """[box, axis], from the tile's corner."""


class Boxes(NamedTuple):
    """A tile's nodes again, in order of layer and then of leaf box."""

    ids: Ints
    weights: Floats
    coordinates: Ints
    unit: float
    depths: Ints
    first_leaves: Ints
    leaf_starts: Ints


@functools.lru_cache(maxsize=4)
def halvings(dimension: int, tiles: int, depth: int) -> Halvings:
    """Halve a tile ``depth`` times, always across its longest side."""
    sides = np.ones((depth + 1, dimension))
    sides[:, 0] /= tiles
    centres = np.empty((2 << depth, dimension))
    centres[:2] = sides[0] / 2
    axes = np.empty(depth, np.int64)
    for level in range(depth):
        axes[level] = axis = sides[level].argmax()
        sides[level + 1 :, axis] /= 2
        children = centres[2 << level : 4 << level]
        children[:] = centres[1 << level : 2 << level].repeat(2, axis=0)
        children[0::2, axis] -= sides[level + 1, axis] / 2
        children[1::2, axis] += sides[level + 1, axis] / 2
    return Halvings(axes, sides, centres)


def depth_for(nodes: int) -> int:
    """Return how often to halve a tile's layer of this many nodes."""
    return (nodes // (2 * _NODES_A_LEAF)).bit_length()


def make_boxes(tile: Tile, places: Ints, halves: Halvings) -> Boxes:
    """Sort each layer of a tile by leaf box.

    Within a leaf, nodes keep the order of ``places``, so that the skips do not depend on the grid.
    """
    counts = np.diff(tile.layer_starts).tolist()
    depths = np.array([min(depth_for(count), len(halves.axes)) for count in counts])
    first_leaves = np.append(0, np.cumsum(1 << depths))
    leaves, keys = np.zeros((2, sum(counts)), np.int32)
    ids, weights = np.empty_like(tile.ids), np.empty_like(tile.weights)
    coordinates = np.empty_like(tile.coordinates)
    leaf_starts = np.zeros(first_leaves[-1] + 2, np.int32)
    boxes = Boxes(ids, weights, coordinates, tile.unit, depths, first_leaves, leaf_starts)
    _sort_by_leaf(tile, places, halves, boxes, leaves, keys)
    return boxes


@formula
def members(boxes: Boxes, layer: int, box: int, depth: int) -> tuple[int, int]:
    """Return where a box's nodes start, and how many there are."""
    below = boxes.depths[np.uint64(layer)] - depth
    leaf = boxes.first_leaves[np.uint64(layer)] + ((box - (1 << depth)) << below)
    start = np.int64(boxes.leaf_starts[np.uint64(leaf)])
    return int(start), int(boxes.leaf_starts[np.uint64(leaf + (1 << below))] - start)


@kernel
def _sort_by_leaf(
    tile: Tile, places: Ints, halves: Halvings, boxes: Boxes, leaves: Ints, keys: Ints
) -> None:
    for layer in range(len(boxes.depths)):
        start, stop = np.uint64(tile.layer_starts[layer]), np.uint64(tile.layer_starts[layer + 1])
        for depth in range(boxes.depths[layer]):
            axis = halves.axes[depth]
            parts = int(halves.sides[0, axis] / halves.sides[depth + 1, axis])
            for place in range(start, stop):
                half = cell_of(tile, tile.coordinates[axis, place], axis, parts) & 1
                leaves[place] = 2 * leaves[place] + half
        for place in range(start, stop):
            leaves[place] += boxes.first_leaves[layer]
    for node in range(len(keys)):
        keys[node] = leaves[np.uint32(places[node])]
    counting_sort(keys, boxes.leaf_starts)
    for node in range(len(keys)):
        leaves[np.uint32(keys[node])] = places[node]
    for rank, place in enumerate(leaves):
        boxes.ids[rank] = tile.ids[np.uint32(place)]
        boxes.weights[rank] = tile.weights[np.uint32(place)]
    for axis in range(len(tile.coordinates)):
        for rank, place in enumerate(leaves):
            boxes.coordinates[axis, rank] = tile.coordinates[axis, np.uint32(place)]
