"""How a graph falls apart as its hubs are removed."""

import numpy as np

from graphdial.graph import Graph
from graphdial.measures.adjacency import adjacency
from graphdial.measures.degrees import degree_tally
from graphdial.runtime.arrays import Floats, Ints
from graphdial.runtime.compiled import kernel
from graphdial.runtime.forest import root_of


def hub_removal(graph: Graph, threads: int | None = None) -> tuple[Floats, Floats]:
    """Return the share of nodes removed, and the share in the largest component that is left.

    All nodes of one degree go at once, from the highest, so the curve does not depend on the ids.
    """
    _, starts, neighbours = adjacency(graph, threads, both_ways=True)
    largest = np.zeros(graph.n + 1, np.int64)
    _put_back(starts, neighbours, np.arange(graph.n), np.ones(graph.n, np.int64), largest)
    left = np.append(0, degree_tally(graph, threads)[1].cumsum())[::-1].astype(np.intp)
    return (graph.n - left) / max(graph.n, 1), largest[left] / max(graph.n, 1)


@kernel
def _put_back(starts: Ints, neighbours: Ints, parents: Ints, sizes: Ints, largest: Ints) -> None:
    """Add the nodes by rising degree, and note the largest component after each."""
    for node in range(len(parents)):
        for place in range(starts[node], starts[node + 1]):
            if neighbours[place] < node:
                u, v = root_of(parents, node), root_of(parents, neighbours[place])
                root, joining = (u, v) if sizes[u] >= sizes[v] else (v, u)
                sizes[root] += sizes[joining] * (u != v)
                parents[joining] = root
        largest[node + 1] = max(largest[node], sizes[root_of(parents, node)])
