"""Twins of made-up networks, and of real ones where they are at hand."""

import itertools
import json

import igraph
import networkx as nx
import numpy as np
import pytest

import graphdial as gd


@pytest.fixture(scope="module")
def coauthors():
    """Cliques of every size over busy and idle authors, with many small components."""
    rng = np.random.default_rng(5)
    activity = rng.pareto(3, 6000) + 0.3
    papers = (
        rng.choice(6000, min(1 + rng.zipf(2.2), 30), False, activity / activity.sum())
        for _ in range(3000)
    )
    return gd.Graph(6000, [pair for paper in papers for pair in itertools.combinations(paper, 2)])


@pytest.fixture(scope="module")
def model(coauthors):
    return gd.fit(coauthors)


def gaps(real, twin):
    one, other = (igraph.Graph(graph.n, graph.edges) for graph in (real, twin))
    assert other.is_simple()
    return (
        abs(one.transitivity_undirected() - other.transitivity_undirected())
        + abs(one.assortativity_degree() - other.assortativity_degree()),
        abs(gd.clustering(real) - gd.clustering(twin)),
        gd.degree_ks(real, twin),
    )


@pytest.mark.parametrize("scale", [1, 4])
def test_a_twin_follows_its_network(coauthors, model, scale):
    twin = model.sample(scale * coauthors.n, rng=1)
    assert np.less_equal(gaps(coauthors, twin), (0.02, 0.02, 0.01)).all()
    assert gd.giant_share(twin) == pytest.approx(gd.giant_share(coauthors), abs=0.002)
    if scale == 1:
        assert gd.mean_distance(twin) == pytest.approx(gd.mean_distance(coauthors), rel=0.1)


def test_a_tenth_keeps_the_degrees(coauthors, model):
    assert gd.degree_ks(model.sample(coauthors.n // 10, rng=1), coauthors) < 0.05


def test_hubs_grow_only_if_asked(coauthors, model):
    n, largest = 1000 * coauthors.n, coauthors.degrees.max()
    assert model.degree_histogram(n).degrees[-1] == largest
    growing = gd.fit(coauthors, grow_hubs=True)
    assert growing.degree_histogram(n).degrees[-1] > 2 * largest
    twin = growing.sample(5 * coauthors.n, rng=1)
    assert twin.degrees.max() > 1.1 * largest
    assert gd.degree_ks(twin, coauthors) < 0.01


def test_the_model_file_gives_the_same_twin_and_holds_no_node(coauthors, model, tmp_path):
    model.save(tmp_path / "model.json")
    assert np.array_equal(
        gd.load(tmp_path / "model.json").sample(rng=3).edges, model.sample(rng=3).edges
    )
    tables = json.loads((tmp_path / "model.json").read_text())["parameters"].values()
    assert max(table["shape"][0] for table in tables if isinstance(table, dict)) < coauthors.n / 5


@pytest.mark.parametrize(
    "network",
    [
        nx.random_regular_graph(4, 500, seed=1),
        nx.grid_2d_graph(30, 30),
        nx.random_labeled_tree(500, seed=1),
        nx.star_graph(300),
        nx.complete_graph(12),
        nx.complete_bipartite_graph(20, 30),
        nx.cycle_graph(5),
        nx.path_graph(2),
    ],
    ids=["regular", "grid", "tree", "star", "complete", "bipartite", "cycle", "edge"],
)
def test_the_twin_of_a_plain_connected_graph(network):
    real = gd.as_graph(network)
    twin = gd.fit(network).sample(rng=1)
    assert gd.giant_share(twin) == 1
    assert twin.m == pytest.approx(real.m, rel=0.03, abs=1)
    assert gd.clustering(twin) == pytest.approx(gd.clustering(real), abs=0.02)


@pytest.mark.parametrize("n", [0, 1, 7])
def test_the_twin_of_a_graph_with_no_edge(n):
    twin = gd.fit(gd.Graph(n, [])).sample(rng=1)
    assert (twin.n, twin.m) == (n, 0)


@pytest.mark.parametrize("name", ["ca-HepTh.txt.gz", "as-caida20071105.txt.gz", "MIT8.edgelist.gz"])
def test_real_networks(shared, name):
    real = gd.read(shared / "networks" / name)
    assert np.less_equal(gaps(real, gd.fit(real).sample(rng=1)), (0.01, 0.02, 0.005)).all()


def test_a_larger_twin_recovers_from_knobs_that_drifted(shared):
    real = gd.read(shared / "networks" / "as-caida20071105.txt.gz")
    twin = gd.fit(real).sample(10 * real.n, rng=1)
    assert gd.clustering(twin) == pytest.approx(gd.clustering(real), abs=0.02)
