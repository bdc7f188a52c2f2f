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


def afresh(graph):
    """Return the same edges with none of the measures that a graph remembers."""
    return gd.Graph.from_simple(graph.n, graph.edges)
