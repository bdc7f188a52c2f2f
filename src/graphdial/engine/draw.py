"""One seeded graph, before its edges are drawn."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from graphdial.graph import Chunk, Graph
from graphdial.runtime.arrays import Array, Edges, Ints, frozen, id_type

MOST_EDGES_HELD = 30_000_000
"""Above this many edges a graph is streamed where it can be."""


class Draw(ABC):
    """What a model hands to a runner: the same edges, in chunks, however often it is asked.

    Making one is cheap, and it pickles. The work starts when chunks are taken.

    A cluster divides the work into `regions`, in two rounds of one task a region. The first finds
    each region's `hubs`, and the second its `region_chunks`, given everyone's hubs. Both rounds
    depend on their arguments alone, so a lost task can be run again anywhere, and both run on one
    thread. By default the whole graph is one region.

    The chunks of a `directed` draw hold arcs, and the two arcs of a mutual pair lie in one chunk.
    A draw with a `weight_type` also gives `weighted_chunks` and `weighted_region_chunks`.
    """

    n: int
    expected_edges: float
    """A rough count, for sizing buffers and refusing what cannot fit."""
    directed: bool = False
    weight_type: type[np.int64] | type[np.float64] | None = None

    @abstractmethod
    def chunks(self, threads: int | None) -> Iterator[Edges]:
        """Yield every edge once, in an order that does not depend on ``threads``."""

    @abstractmethod
    def marks(self) -> Mapping[str, Array]:
        """Return what the model gave each node to make the edges, by node id."""

    def sides(self) -> Ints | None:
        """Return 0 or 1 for each node, if the graph is bipartite."""
        return None

    def attributes(self) -> Mapping[str, Any]:
        """Return one value or row for each node, by name. A matrix may be sparse."""
        return {}

    def labels(self) -> Array | None:
        """Return each node's name, if that is not its id."""
        return None

    def weighted_chunks(self, threads: int | None) -> Iterator[Chunk]:
        """Yield the pairs of `chunks`, each chunk with its weights."""
        return map(Chunk, self.chunks(threads))

    @property
    def regions(self) -> int:
        """The number of regions. It depends on the graph alone, so that any cluster can resume."""
        return 1

    def hubs(self, region: int) -> Any:
        """Return what distant regions need of this one. Every worker holds it, so it is small."""
        return None

    def region_chunks(self, region: int, hubs: Sequence[Any]) -> Iterator[Edges]:
        """Yield one region's part of the edges of `chunks`, given each region's `hubs` in order.

        Every edge belongs to exactly one region. Whatever the hubs leave out, such as the nodes
        across the border, is made again from the seed. The hubs must not be changed.
        """
        return self.chunks(1)

    def weighted_region_chunks(self, region: int, hubs: Sequence[Any]) -> Iterator[Chunk]:
        """Yield the pairs of `region_chunks`, each chunk with its weights."""
        return map(Chunk, self.region_chunks(region, hubs))

    def edges(self, threads: int | None) -> Edges:
        """Return all the edges, or all the arcs, in one array."""
        return self._gathered(map(Chunk, self.chunks(threads))).pairs

    def graph(self, threads: int | None, provenance: Mapping[str, Any] | None = None) -> Graph:
        """Return the graph, with all that it carries."""
        if self.weight_type is None:
            return self.carrying(Chunk(self.edges(threads)), provenance)
        pairs, weights = self._gathered(self.weighted_chunks(threads))
        return self.carrying(Chunk(pairs, np.asarray(weights, self.weight_type)), provenance)

    def without_pairs(self, provenance: Mapping[str, Any] | None = None) -> Graph:
        """Return the graph with all that its nodes carry, and none of its pairs."""
        weights = None if self.weight_type is None else np.empty(0, self.weight_type)
        return self.carrying(Chunk(np.empty((0, 2), id_type(self.n)), weights), provenance)

    def carrying(self, whole: Chunk, provenance: Mapping[str, Any] | None = None) -> Graph:
        """Return the graph of this draw's nodes and these pairs, which are made read-only."""
        return Graph.from_simple(
            self.n,
            frozen(whole.pairs),
            directed=self.directed,
            weights=None if whole.weights is None else frozen(whole.weights),
            sides=self.sides(),
            attributes=self.attributes(),
            labels=self.labels(),
            marks=self.marks,
            provenance=provenance,
        )

    def _gathered(self, chunks: Iterable[Chunk]) -> Chunk:
        # Pages never written cost nothing, so room to spare beats joining chunks at the end,
        # which would hold every edge twice.
        edges = np.empty((int(1.2 * self.expected_edges) + 1024, 2), id_type(self.n))
        count, weights = 0, [np.empty(0, self.weight_type)]
        for pairs, their_weights in chunks:
            if count + len(pairs) > len(edges):
                edges.resize((int(1.2 * (count + len(pairs))), 2), refcheck=False)
            edges[count : count + len(pairs)] = pairs
            count += len(pairs)
            if their_weights is not None:
                weights.append(their_weights.copy())
        edges.resize((count, 2), refcheck=False)
        return Chunk(edges, np.concatenate(weights))


def even_share(count: int, part: int, parts: int) -> range:
    """Return one of ``parts`` nearly equal runs of the numbers below ``count``."""
    return range(count * part // parts, count * (part + 1) // parts)


def region_count(edges: float, most: int) -> int:
    """Return a power of two up to ``most``: regions enough to share out, each worth a task."""
    edges_a_region = min(max(edges / 64, 2**19), 2**27)
    return 1 << int(math.log2(max(min(edges / edges_a_region, most), 1)))
