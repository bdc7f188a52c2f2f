"""Connected components, by union-find on the edge array, which needs no adjacency lists."""

import math

import numpy as np

from graphdial.graph import Graph
from graphdial.io.convert import as_graph
from graphdial.measures.work import index_type, once_per_graph
from graphdial.runtime.arrays import Edges, Ints
from graphdial.runtime.compiled import kernel
from graphdial.runtime.forest import root_of


def components(graph: object) -> Ints:
    """Return each node's component, numbered from 0 by falling size, as a read-only array.

    Examples
    --------
    >>> import graphdial as gd
    >>> gd.components(gd.Graph(6, [(0, 1), (2, 3), (3, 4)]))
    array([1, 1, 0, 0, 0, 2])
    """
    return _components(as_graph(graph), None)


def giant_share(graph: object) -> float:
    """Return the share of the nodes that are in the largest component.

    Examples
    --------
    >>> import graphdial as gd
    >>> gd.giant_share(gd.Graph(6, [(0, 1), (2, 3), (3, 4)]))
    0.5
    """
    labels = components(graph)
    return float(np.mean(labels == 0)) if len(labels) else math.nan


@once_per_graph
def _components(graph: Graph, _: int | None) -> Ints:
    roots, sizes = np.empty((2, graph.n), index_type(graph.n))
    labels = np.empty(graph.n, np.int64)
    count = _label(graph.edges, roots, labels, sizes)
    if count > 1:
        numbers = np.empty(count, np.int64)
        numbers[(graph.n - sizes[:count]).argsort(kind="stable")] = np.arange(count)
        labels = numbers.take(labels)
    labels.flags.writeable = False
    return labels


@kernel
def _label(edges: Edges, parents: Ints, labels: Ints, sizes: Ints) -> int:
    """Number the components in order of their first nodes, and return how many there are."""
    for node in range(len(parents)):
        parents[node], sizes[node], labels[node] = node, 1, -1
    for edge in range(len(edges)):
        one, other = np.uint64(edges[edge, 0]), np.uint64(edges[edge, 1])
        if parents[one] != parents[other]:
            u, v = root_of(parents, parents[one]), root_of(parents, parents[other])
            root, joining = (u, v) if sizes[u] >= sizes[v] else (v, u)
            sizes[root] += sizes[joining] * (u != v)
            parents[joining] = parents[one] = parents[other] = root
    count = 0
    for node in range(len(parents)):
        root = root_of(parents, node)
        if labels[root] < 0:
            labels[root], count = count, count + 1
        labels[node] = labels[root]
    for label in range(count):
        sizes[label] = 0
    for node in range(len(parents) if count > 1 else 0):
        sizes[np.uint64(labels[node])] += 1
    return count
