"""Where the nodes of a solved graph lie on the circle."""

from typing import NamedTuple

import numpy as np

from graphdial.engine.ids import shuffle
from graphdial.engine.solved.recipe import Recipe
from graphdial.engine.spatial.nodes import (
    Layers,
    Nodes,
    Population,
    coordinates_of,
    needs_precision,
)
from graphdial.engine.streams import Key, stream_key, uniform, uniforms
from graphdial.runtime.arrays import Array, Edges, Floats, Ints, id_type
from graphdial.runtime.compiled import kernel

_GAP = 0.2
"""The share of each community's arc that is left empty."""
_CLUMP_WIDTH = 0.02
"""A clump's width beside the distance to the next. Being above 0 keeps scores from tying."""
_LIGHTEST = 1e-3


class Members(NamedTuple):
    """The nodes of one tile, in order of class."""

    first: int
    """The number of the first node, among those of all tiles."""
    classes: Ints
    degrees: Ints
    weights: Floats
    """Unsolved: the free degree over its class's mean."""
    positions: Floats
    clumps: Ints
    """The number of the first member of each node's clump."""
    clump_edges: Edges

    @property
    def numbers(self) -> Ints:
        """The nodes' numbers."""
        return np.arange(self.first, self.first + len(self.degrees))

    def holds(self, numbers: Ints) -> Array:
        """Tell which of these nodes are in the tile."""
        return (numbers >= self.first) & (numbers < self.first + len(self.degrees))


class Ring(Population):
    """Each kind of node spread evenly around the circle, with jitter, and gathered into clumps.

    Even spacing leaves the weights little noise to undo. Nodes are numbered by tile, then class.
    """

    def __init__(self, recipe: Recipe, tiles: int, seed: int) -> None:
        self.census = census = recipe.census
        self.communities, self.pull = recipe.communities, recipe.pull
        self.tiles, self.seed = tiles, seed
        self.n, self.dimension = int(census.counts.sum()), 1
        self.precise = needs_precision(self.n, 1)
        means = np.maximum(census.mean_free_degrees, _LIGHTEST)
        self.weights = np.maximum(census.free_degrees / means[census.classes], _LIGHTEST)
        starts = np.flatnonzero(np.diff(census.classes, prepend=-1))
        low, high = (extreme.reduceat(self.weights, starts) for extreme in (np.minimum, np.maximum))
        self.layers = Layers(low, high, census.sizes / self.n, np.ones(len(low)))

        self.borders = self._occupied_before(np.arange(tiles + 1) / tiles)
        self.counts = self._deal_kinds()
        """[tile, kind]"""
        self.firsts = np.append(0, np.add.reduceat(self.counts, starts, axis=1).cumsum())
        """[tile · classes + class]: the number of the first such node."""

    def members(self, tile: int) -> Members:
        """Return the marks of one tile's nodes."""
        census, counts = self.census, self.counts[tile]
        kinds, places = np.arange(len(counts)).repeat(counts), np.empty(counts.sum())
        _spread(stream_key(self.seed, f"places {tile}"), counts, places)

        clumped = np.flatnonzero(census.clump_sizes[kinds] > 1)
        clumped = clumped[(census.cohorts[kinds[clumped]] + places[clumped]).argsort(kind="stable")]
        clumps, kind = np.arange(len(kinds)), kinds[clumped]
        edges = np.empty((int(census.clump_sizes[kind].sum()) // 2 + 1, 2), np.int32)
        key = stream_key(self.seed, f"clumps {tile}")
        cohorts = census.cohorts[kind], census.clump_sizes[kind], census.clump_densities[kind]
        count = _gather(key, clumped, *cohorts, places, clumps, edges)
        if self.pull.any():
            hosts = np.sort(places[clumped[census.free_degrees[kind] > 0]])
            pull = self.pull[census.classes] * (census.clump_sizes == 1)
            _pull_towards(hosts, pull[kinds], places)

        positions = self._leave_gaps(self.borders[tile] + np.diff(self.borders)[tile] * places)
        first = int(self.firsts[tile * len(census.sizes)])
        return Members(
            first,
            census.classes[kinds].astype(np.int32),
            census.degrees[kinds],
            self.weights[kinds].astype(np.float64 if self.precise else np.float32),
            np.clip(positions, tile / self.tiles, (tile + 1) / self.tiles - 2.0**-52),
            first + clumps,
            edges[:count],
        )

    def nodes(self, tile: int) -> Nodes:
        members = self.members(tile)
        numbers: Array = np.array(members.numbers, id_type(self.n))
        coordinates = coordinates_of(members.positions[None], self.precise)
        return Nodes(numbers, members.weights, members.classes, coordinates)

    def classes_of(self, numbers: Ints) -> Ints:
        """Return the class of the nodes with these numbers."""
        return (self.firsts.searchsorted(numbers, side="right") - 1) % len(self.census.sizes)

    def ids_of(self, numbers: Ints) -> Ints:
        """Return the ids of the nodes with these numbers: a random permutation."""
        ids: Array = numbers.astype(id_type(self.n))
        shuffle(ids, stream_key(self.seed, "ids"), self.n)
        return ids

    def community_at(self, positions: Floats) -> Array:
        """Return the community that each position belongs to."""
        return (positions * self.communities).astype(np.int64)

    def _deal_kinds(self) -> Ints:
        """Share each kind among the tiles by their lengths, keeping clumps whole where it can."""
        census = self.census
        members = np.bincount(census.cohorts, census.counts)[census.cohorts]
        clumps = np.maximum(members // census.clump_sizes, 1)
        turn, phase = uniforms(stream_key(self.seed, "tiles"), 0, 2 * len(members)).reshape(2, -1)
        shares = np.floor(np.outer(self.borders, clumps) + turn[census.cohorts]) / clumps
        before: Ints = (shares * census.counts + phase).astype(np.int64)
        return np.diff(before, axis=0)

    def _leave_gaps(self, places: Floats) -> Floats:
        arcs = self.communities
        return places if arcs == 1 else places - _GAP * (places * arcs % 1) / arcs

    def _occupied_before(self, positions: Floats) -> Floats:
        arcs = self.communities
        within, whole = np.modf(positions * arcs)
        return positions if arcs == 1 else (whole + np.minimum(within / (1 - _GAP), 1)) / arcs


def _pull_towards(hosts: Floats, pull: Floats, places: Floats) -> None:
    """Move each place part of the way to the nearest of the sorted ``hosts``."""
    if len(hosts):
        nearest = hosts[((hosts[1:] + hosts[:-1]) / 2).searchsorted(places)]
        places += pull * (nearest - places)


@kernel
def _spread(key: Key, counts: Ints, places: Floats) -> None:
    """Place each kind in [0, 1), one node to each of its equal slots."""
    node = 0
    for kind in range(len(counts)):
        turn = uniform(key, len(places) + kind)
        for slot in range(counts[kind]):
            place = turn + (slot + uniform(key, node)) / counts[kind]
            places[node] = place - int(place)
            node += 1


@kernel
def _gather(
    key: Key,
    nodes: Ints,
    cohorts: Ints,
    sizes: Ints,
    densities: Floats,
    places: Floats,
    clumps: Ints,
    edges: Edges,
) -> int:
    """Cut each cohort's nodes into clumps, draw each together, and list and count its edges."""
    start = stop = draws = count = 0
    while stop < len(nodes):
        start = stop
        while stop < len(nodes) and cohorts[stop] == cohorts[start]:
            stop += 1
        size, turn = sizes[start], uniform(key, -1 - start)
        spacing = 1 / ((stop - start + size - 1) // size)
        width = _CLUMP_WIDTH * min(spacing, 4 * size / len(places))
        for first in range(start, stop, size):
            centre = turn + ((first - start) // size + uniform(key, draws)) * spacing
            for member in range(first, min(first + size, stop)):
                draws += 1
                place = centre + width * uniform(key, draws)
                places[nodes[member]], clumps[nodes[member]] = place - int(place), nodes[first]
                for other in range(first, member):
                    draws += 1
                    edges[count, 0], edges[count, 1] = nodes[member], nodes[other]
                    count += uniform(key, draws) < densities[start]
            draws += 1
    return count
