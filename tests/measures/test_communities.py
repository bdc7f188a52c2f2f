import igraph
import networkx as nx
import numpy as np
import pytest

import graphdial as gd


@pytest.fixture(scope="module")
def graph():
    return gd.GIRG(mean_degree=8, exponent=2.7, temperature=0.6).sample(n=4000, rng=1)


def test_planted_communities_are_recovered():
    found = gd.communities(nx.planted_partition_graph(6, 50, 0.4, 0.01, seed=1))
    assert np.array_equal(found, np.arange(300) // 50)


def test_modularity_is_as_high_as_igraph_finds_and_is_measured_alike(graph):
    peer, found = igraph.Graph(graph.n, graph.edges.tolist()), gd.communities(graph)
    assert gd.modularity(graph) == pytest.approx(peer.modularity(found.tolist()))
    assert gd.modularity(graph) > peer.community_leiden("modularity").modularity - 0.01
    assert all(peer.subgraph(np.flatnonzero(found == c)).is_connected() for c in range(20))
    assert (np.diff(np.bincount(found)) <= 0).all()


def test_communities_follow_from_the_graph_and_the_seed(graph):
    shuffled = gd.Graph(graph.n, np.random.default_rng(0).permutation(graph.edges))
    assert np.array_equal(gd.communities(graph, 1), gd.communities(shuffled, 3))
    assert not np.array_equal(gd.communities(graph), gd.communities(graph, rng=1))


def test_no_edges_and_a_wrong_partition():
    assert gd.communities(gd.Graph(3, [])).tolist() == [0, 1, 2]
    assert np.isnan(gd.modularity(gd.Graph(3, [])))
    with pytest.raises(ValueError, match="one value for each"):
        gd.modularity(gd.Graph(3, [(0, 1)]), [0, 1])
