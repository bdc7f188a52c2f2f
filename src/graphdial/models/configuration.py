"""The configuration model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from graphdial.engine.draw import Draw
from graphdial.engine.streams import stream_key
from graphdial.models.edge_switching import BYTES_AN_EDGE, MOST_EDGES, shuffle_edges
from graphdial.models.given_degrees import DegreeModel
from graphdial.models.graphical import require_graphical
from graphdial.runtime.arrays import Array, Edges, Ints
from graphdial.runtime.checks import real_number, whole_number
from graphdial.runtime.compiled import kernel
from graphdial.runtime.memory import require_memory
from graphdial.runtime.search import first_above


@dataclass(frozen=True, init=False, eq=False)
class Configuration(DegreeModel):
    """A uniformly random simple graph with exactly the given degrees.

    Every sample starts from the Havel-Hakimi graph and switches edges at random. The degrees are
    exact; the law is uniform in the limit of many swaps. Sampling uses one thread and holds the
    whole graph, even when streamed.

    Parameters
    ----------
    degrees
        Node i's degree. A sequence that no simple graph has is refused, with the cause.
    swaps_per_edge
        About how many successful swaps to make for each edge. Attempts are capped at 20 times that.

    Examples
    --------
    >>> import graphdial as gd
    >>> gd.Configuration(degrees=[3, 2, 2, 2, 1]).sample(rng=1).degrees
    array([3, 2, 2, 2, 1])
    """

    swaps_per_edge: float

    def __init__(self, *, degrees: ArrayLike, swaps_per_edge: float = 10) -> None:
        whole = require_graphical(degrees)
        whole.flags.writeable = False
        whole_number("the number of edges", whole.sum() // 2, at_most=MOST_EDGES)
        swaps = real_number("swaps_per_edge", swaps_per_edge, above=0, at_most=1e6)
        self._settle(degrees=whole, swaps_per_edge=swaps)

    def draw(self, n: int, seed: int) -> Draw:
        return _SwitchedDraw(self, seed)


class _SwitchedDraw(Draw):
    def __init__(self, model: Configuration, seed: int) -> None:
        self.model, self.key = model, stream_key(seed, "switches")
        self.n, self.expected_edges = model.n, int(model.degrees.sum()) // 2

    def chunks(self, threads: int | None) -> Iterator[Edges]:
        yield self.edges(threads)

    def marks(self) -> Mapping[str, Array]:
        return {}

    def edges(self, threads: int | None) -> Edges:
        n, m = self.n, self.expected_edges
        require_memory(BYTES_AN_EDGE * m, f"switching {m:,} edges")
        if 4 * m <= n * (n - 1):
            return self._shuffled(self.model.degrees)
        # Few trades succeed in a dense graph, so its complement is shuffled instead.
        joined = np.tri(n, k=-1, dtype=bool)
        gaps = self._shuffled(n - 1 - self.model.degrees)
        joined[gaps.max(axis=1), gaps.min(axis=1)] = False
        return np.argwhere(joined).astype(np.int32, order="C")

    def _shuffled(self, degrees: Ints) -> Edges:
        order = np.argsort(degrees, kind="stable")
        edges = np.empty((degrees.sum() // 2, 2), np.int32)
        _havel_hakimi(edges, degrees[order], order)
        shuffle_edges(edges, self.key, self.model.swaps_per_edge)
        return edges


@kernel
def _havel_hakimi(edges: Edges, wanted: Ints, ids: Ints) -> None:
    """Join the node that wants most to those that want the next most, until none wants any."""
    count = 0
    for hub in range(len(wanted) - 1, 0, -1):
        first = hub - wanted[hub]
        # Among nodes that tie for the last places, taking the earliest keeps `wanted` ascending.
        tie = wanted[first]
        tie_begin, tie_end = first_above(wanted, 0, hub, tie - 1), first_above(wanted, 0, hub, tie)
        for place in range(first, hub):
            other = place if place >= tie_end else place - first + tie_begin
            edges[count, 0], edges[count, 1] = ids[hub], ids[other]
            wanted[other] -= 1
            count += 1
