"""Graphs that the suites share."""

import numpy as np

import graphdial as gd


def network(edges):
    """Return a clustered, heavy-tailed graph of about this many edges, with shuffled ids."""
    model = gd.GIRG(mean_degree=20, exponent=2.8, temperature=0.5)
    return model.sample(n=max(edges // 10, 100), rng=1)


def star(edges):
    """Return one hub that is joined to every other node."""
    ids = np.random.default_rng(1).permutation(edges + 1)
    return gd.Graph(edges + 1, np.column_stack([np.full(edges, ids[0]), ids[1:]]))


def directed(graph):
    """Return a graph's edges as arcs, a third of them both ways."""
    way = np.random.default_rng(1).integers(3, size=graph.m)
    return gd.Graph(graph.n, np.vstack([graph.edges[way != 0], graph.edges[way != 1, ::-1]]), True)


def weighted(graph):
    """Return a graph with heavy-tailed whole weights."""
    return graph.replace(weights=np.ceil(np.random.default_rng(1).lognormal(1, 1.5, graph.m)))


def two_mode(graph):
    """Return each edge as a tie from a node to the other's double, on a second side."""
    sides = np.repeat([0, 1], graph.n)
    return gd.Graph(2 * graph.n, np.add(graph.edges, [0, graph.n]), sides=sides)


def attributed(graph):
    """Return a graph with a class label and 16 features for each node."""
    return graph.replace(
        attributes=gd.node_labels(graph, classes=4, homophily=0.5, features=16, rng=1)
    )


def people(n):
    """Return a table with 16 equal age groups, households of 3 and schools of 500."""
    ids = np.random.default_rng(1).permutation(n)
    return {"age": np.arange(n) % 16, "household": ids // 3, "school": ids // 500}


def contact_matrix():
    """Return about 20 contacts for each of those age groups, more of them with like ages."""
    near = np.exp(-np.abs(np.subtract.outer(range(16), range(16))) / 4)
    return near * 20 / near.sum(axis=1).mean()


def afresh(graph):
    """Return the same edges with none of the measures that a graph remembers."""
    return graph.with_pairs(graph.pairs, weights=graph.weights)
