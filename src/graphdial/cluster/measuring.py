"""Estimate the headline statistics of parts that no one machine could hold.

The parts are read twice: for a sample of the edges, and for the degrees of the sample's nodes.
Neither pass holds anything that grows with the graph.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from distributed import Client

from graphdial.cluster.client import results, shared, while_wanted
from graphdial.engine.streams import stream_key
from graphdial.graph import Graph
from graphdial.io.parts import Folder
from graphdial.measures.colours import keep
from graphdial.measures.estimates import Sample, estimated
from graphdial.measures.summary import Measures
from graphdial.runtime.arrays import Edges, Ints, id_type
from graphdial.runtime.compiled import kernel

SAMPLE_EDGES = 4_000_000
_EDGES_SAMPLED_AT_ONCE = 2**18
_EDGES_COUNTED_AT_ONCE = 2**23


def estimate_parts(
    client: Client, folder: Folder, parts: Mapping[str, int], n: int, seed: int, threads: int | None
) -> Measures:
    """Return the counts of nodes and edges, and estimates with their standard errors."""
    names, m = list(parts), sum(parts.values())
    colours = max(math.ceil(m / SAMPLE_EDGES), 1)
    common = {"folder": folder, "seed": seed, "colours": colours}
    kept = dict(results(client, "Sampling edges", _sample, names, **common))
    edges = np.concatenate([np.empty((0, 2), id_type(n)), *(x for y in names for x in kept[y])])
    nodes, renumbered = np.unique(edges, return_inverse=True)

    # Each task returns a count for every sampled node, so tasks are no more than can run at once.
    tasks = min(max(sum(client.nthreads().values()), 1), len(names))
    groups = [names[first::tasks] for first in range(tasks)]
    common = {"folder": folder, "nodes": shared(client, nodes)}
    degrees = np.asarray(sum(results(client, "Counting degrees", _count, groups, **common)))

    graph = Graph.from_simple(len(nodes), renumbered.astype(np.int32).reshape(-1, 2))
    counts = {"nodes": n, "edges": m, "mean_degree": 2 * m / n}
    return estimated(counts, Sample(graph, degrees, 1 / colours), None, threads)


def _sample(name: str, folder: Folder, seed: int, colours: int) -> tuple[str, list[Edges]]:
    key = stream_key(seed, "colours")

    def kept(edges: Edges) -> Edges:
        return edges[: keep(edges.ravel(), key, colours, edges, 0)].copy()

    return name, list(map(kept, _batches(folder, [name], _EDGES_SAMPLED_AT_ONCE)))


def _count(names: Sequence[str], folder: Folder, nodes: Ints) -> Ints:
    degrees = np.zeros(len(nodes), np.int64)
    for edges in _batches(folder, names, _EDGES_COUNTED_AT_ONCE):
        ends = edges.ravel()
        ends.sort()
        _count_matches(ends, nodes, degrees)
    return degrees


def _batches(folder: Folder, names: Sequence[str], size: int) -> Iterator[Edges]:
    return while_wanted(batch for name in names for batch in folder.read_part(name, size))


@kernel
def _count_matches(ends: Ints, nodes: Ints, counts: Ints) -> None:
    """Walk two sorted arrays side by side, with no branch to guess."""
    end = node = np.uint64(0)
    while end < len(ends) and node < len(nodes):
        counts[node] += ends[end] == nodes[node]
        is_past = ends[end] > nodes[node]
        end, node = end + np.uint64(not is_past), node + np.uint64(is_past)
