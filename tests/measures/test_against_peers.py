"""Every measure beside igraph's or SciPy's."""

import csv
import warnings

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import graphdial as gd


def close(expected, rel=1e-9):
    return pytest.approx(expected, rel=rel, abs=1e-12, nan_ok=True)


def check_against_peers(graph, threads=None):
    peer, ours = graph.to_igraph(), gd.measure(graph, threads, full=True)
    local = np.array(peer.transitivity_local_undirected(mode="zero"))
    np.testing.assert_allclose(gd.local_clustering(graph), local)
    assert ours.transitivity == close(peer.transitivity_undirected())
    assert ours.clustering == close(local.mean())
    assert ours.assortativity == close(peer.assortativity_degree())
    assert gd.core_numbers(graph).tolist() == peer.coreness()

    pieces = peer.connected_components()
    assert np.bincount(gd.components(graph)).tolist() == sorted(pieces.sizes(), reverse=True)
    assert len(set(zip(gd.components(graph).tolist(), pieces.membership, strict=True))) == len(
        pieces
    )

    degrees, values, _ = gd.clustering_by_degree(graph)
    np.testing.assert_allclose(values, [local[graph.degrees == k].mean() for k in degrees])
    degrees, values, _ = gd.neighbour_degree_by_degree(graph)
    np.testing.assert_allclose(values, np.array(peer.knn()[1])[degrees - 1])

    here, there = graph.degrees[graph.to_edge_index()]
    with warnings.catch_warnings(action="ignore"):
        assert ours.rank_assortativity == close(stats.spearmanr(here, there).statistic)
        assert ours.kendall_assortativity == close(stats.kendalltau(here, there).statistic)
        radius = peer.eigenvector_centrality(return_eigenvalue=True)[1]
    assert ours.spectral_radius == close(radius, rel=1e-4)


def exact_distance_counts(graph):
    giant = graph.to_igraph().subgraph(np.flatnonzero(gd.components(graph) == 0).tolist())
    return [0, *(2 * count for _, _, count in giant.path_length_hist(directed=False).bins())]


@st.composite
def small_graphs(draw):
    n = draw(st.integers(2, 25))
    node = st.integers(0, n - 1)
    return gd.Graph(n, [(0, 1), *draw(st.lists(st.tuples(node, node), max_size=120))])


@given(small_graphs())
def test_any_small_graph(graph):
    check_against_peers(graph)
    assert gd.distance_counts(graph).tolist() == exact_distance_counts(graph)


@given(small_graphs())
def test_the_joint_degree_matrix_counts_each_edge_both_ways(graph):
    degrees, counts = gd.joint_degrees(graph)
    expected = np.zeros_like(counts)
    np.add.at(expected, tuple(np.searchsorted(degrees, graph.degrees[graph.to_edge_index()])), 1)
    assert np.array_equal(counts, expected)


def test_a_graph_large_enough_to_be_split_between_threads():
    graph = gd.GIRG(mean_degree=20, exponent=2.8).sample(n=42_000, rng=1)
    check_against_peers(graph, threads=3)
    alone = gd.measure(gd.Graph(graph.n, graph.edges), threads=1, full=True)
    assert alone == close(dict(gd.measure(graph, full=True)))


@pytest.mark.parametrize("exponent", [2.3, 20], ids=["short paths", "long paths"])
def test_sampled_distances_are_unbiased_and_all_sources_are_exact(exponent):
    graph = gd.GIRG(mean_degree=7, exponent=exponent).sample(n=1500, rng=2)
    exact = exact_distance_counts(graph)
    assert gd.distance_counts(graph, sources=graph.n).tolist() == exact
    means = [gd.mean_distance(graph, sources=10, rng=seed) for seed in range(100)]
    assert abs(np.mean(means) - np.average(range(len(exact)), weights=exact)) < 4 * stats.sem(means)


def test_real_networks_give_their_published_figures(shared):
    with open(shared / "networks" / "expected.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        graph = gd.read(shared / "networks" / row["file"])
        ours = gd.measure(graph)
        expected = {name: float(row[name]) for name in ours if name in row}
        assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=1e-6, rel=0)
        if graph.m < 60_000:
            check_against_peers(graph)


@pytest.mark.parametrize("shape", ["small world", "lattice"])
def test_the_mean_distance_has_one_value_within_a_hundredth(shape):
    if shape == "lattice":
        graph = gd.as_graph(networkx.grid_2d_graph(70, 70))
    else:
        graph = gd.GIRG(mean_degree=6, exponent=2.8).sample(n=6000, rng=1)
    exact = gd.mean_distance(graph, sources=graph.n)
    assert [gd.mean_distance(graph, rng=seed) for seed in range(20)] == pytest.approx(
        [exact] * 20, rel=0.01
    )
    assert gd.measure(graph, full=True).mean_distance == gd.mean_distance(graph)
