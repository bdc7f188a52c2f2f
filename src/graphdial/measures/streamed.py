"""The headline statistics of a graph that is seen once, chunk by chunk, and never held."""

import math

import numpy as np

from graphdial.engine.streams import stream_key
from graphdial.graph import Graph
from graphdial.measures.colours import keep
from graphdial.measures.estimates import Sample, estimated
from graphdial.measures.summary import Measures, degree_measures, measure
from graphdial.runtime.arrays import Edges, Ints, id_type
from graphdial.runtime.checks import real_number, whole_number
from graphdial.runtime.compiled import kernel
from graphdial.runtime.prefetch import prefetch

_ROOM_TO_SPARE = 1.25
_EDGES_IN_A_RUN = 2**18
_ENDS_AHEAD = 128


class StreamSummary:
    """Gather what `measure` gives from one pass over the edges, in O(n) memory.

    Degrees are exact. Triangles, clustering and the assortativities are exact if the graph has at
    most ``sample_edges`` edges, and otherwise unbiased estimates with ``standard_errors``. The
    sample depends on the seed and the set of edges, not on their order or the chunks.

    Parameters
    ----------
    n
        The number of nodes.
    expected_edges
        About how many edges will come. If more do, the sample is thinned to stay within bounds.
    seed
        The seed of the sample.
    sample_edges
        About how many edges to keep.

    Examples
    --------
    >>> import graphdial as gd
    >>> summary = gd.StreamSummary(4, expected_edges=4, seed=1)
    >>> summary.add([(0, 1), (1, 2)])
    >>> summary.add([(0, 2), (2, 3)])
    >>> summary.degrees.tolist(), summary.result().transitivity
    ([2, 2, 3, 1], 0.6)
    """

    def __init__(
        self, n: int, expected_edges: float, seed: int, *, sample_edges: int = 8_000_000
    ) -> None:
        n = whole_number("the number of nodes", n)
        expected_edges = real_number("expected_edges", expected_edges, at_least=0)
        sample_edges = whole_number("sample_edges", sample_edges, at_least=1)
        self._key = stream_key(seed, "colours")
        self._colours = max(1, math.ceil(expected_edges / sample_edges))
        self._most_kept = int(_ROOM_TO_SPARE * sample_edges)
        self._sample = np.empty((self._most_kept + _EDGES_IN_A_RUN, 2), id_type(n))
        self._kept = 0
        # A degree is counted in one byte, so that more fit in the cache, and seldom carries.
        self._low_bytes = np.zeros(n, np.uint8)
        self._carried = np.zeros(n, id_type(n))

    def add(self, chunk: Edges) -> None:
        """Take in a (k, 2) array of edges, none of them a loop or seen before."""
        chunk = np.asarray(chunk)
        if chunk.size and (chunk.shape[1:] != (2,) or chunk.dtype.kind not in "iu"):
            raise ValueError(f"a chunk holds integer pairs, not {chunk.dtype} {chunk.shape}")
        for start in range(0, len(chunk), _EDGES_IN_A_RUN):
            run = chunk[start : start + _EDGES_IN_A_RUN]
            for extreme in (run.min(), run.max()):
                whole_number("a node id", extreme, at_most=len(self._carried) - 1)
            ends = run.astype(self._sample.dtype, copy=False).ravel()
            _count_ends(ends, self._low_bytes, self._carried)
            self._kept = keep(ends, self._key, self._colours, self._sample, self._kept)
            while self._kept > self._most_kept:
                self._colours *= 2
                ends = self._sample[: self._kept].ravel()
                self._kept = keep(ends, self._key, self._colours, self._sample, 0)

    @property
    def degrees(self) -> Ints:
        """Each node's degree so far."""
        return self._carried + self._low_bytes

    def result(self, threads: int | None = None) -> Measures:
        """Return the statistics of the edges so far."""
        degrees, sample = self.degrees, self._sample[: self._kept]
        if self._colours == 1:
            return measure(Graph.from_simple(len(degrees), sample), threads)

        touched = np.zeros(len(degrees), bool)
        touched[sample] = True
        renumbered = np.cumsum(touched, dtype=sample.dtype)[sample] - 1
        graph = Graph.from_simple(int(np.count_nonzero(touched)), renumbered)
        kept = Sample(graph, degrees[touched], 1 / self._colours)
        return estimated(degree_measures(degrees), kept, degrees, threads)


@kernel
def _count_ends(ends: Ints, low_bytes: Ints, carried: Ints) -> None:
    for end in range(len(ends)):
        prefetch(low_bytes, ends[np.uint64(min(end + _ENDS_AHEAD, len(ends) - 1))])
        node = np.uint64(ends[end])
        low_bytes[node] += 1
        if low_bytes[node] == 0:
            carried[node] += 256
