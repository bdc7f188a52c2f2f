"""Twins of made-up networks, and of real ones where they are at hand."""

import itertools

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


def test_the_model_file_gives_the_same_twin(model, tmp_path):
    model.save(tmp_path / "model.json")
    assert gd.load(tmp_path / "model.json") == model
    assert gd.load(tmp_path / "model.json").sample(rng=3) == model.sample(rng=3)


def test_no_entry_but_the_histogram_describes_fewer_than_five_nodes(coauthors, model, carrying):
    for fitted in model, gd.fit(carrying):
        assert fitted.kinds.counts.min() >= 5
        assert np.bincount(fitted.kinds.groups, fitted.kinds.counts).min() >= 5
        assert np.bincount(fitted.classes, fitted.counts).min() >= 5
        assert fitted.segment_counts.min() >= 5
    # The histogram stands alone: it has a row for each degree, whose class follows from that.
    assert np.array_equal(model.degrees[:, 0], np.unique(coauthors.degrees))
    assert (np.diff(model.classes) <= 0).all()


@pytest.mark.parametrize("scale", [1, 3, 8])
def test_a_twin_has_communities_like_its_networks(small_pieces, scale):
    real = gd.dial(n=2000, mean_degree=8, communities=10, mixing=0.2, clustering=0.2).sample(rng=1)
    model = gd.fit(real)
    n = scale * real.n + (scale > 1)
    twin = model.sample(n, rng=1)
    assert (model.layout(n, 1).pieces > 1) == (scale > 1)
    assert np.less_equal(gaps(real, twin), (0.03, 0.01, 0.005)).all()
    community = twin.marks["community"]
    assert np.bincount(community) == pytest.approx(np.full(10 * scale, 200), abs=12)
    assert np.not_equal(*community[twin.edges].T).mean() == pytest.approx(0.2, abs=0.02)
    assert gd.giant_share(twin) > 0.998


@pytest.mark.parametrize(("n", "m"), [(5000, 25_000), (200, 13_930)])
def test_the_twin_of_a_uniform_graph_adds_no_structure(n, m):
    real = gd.Gnm(m=m).sample(n, rng=1)
    twin, cycles = gd.fit(real).sample(rng=1), gd.four_cycles(real)
    assert gd.degree_ks(real, twin) <= 0.01
    assert gd.four_cycles(twin) == pytest.approx(cycles, abs=4 * np.sqrt(2 * cycles), rel=0.01)


@pytest.fixture(scope="module")
def carrying():
    asked = {"communities": 6, "mixing": 0.2, "clustering": 0.25, "reciprocity": 0.4}
    graph = gd.dial(n=1500, mean_degree=6, exponent=3, directed=True, **asked).sample(rng=1)
    rng, colour = np.random.default_rng(1), np.array(list("rgb"))[graph.marks["community"] % 3]
    weights = rng.geometric(0.3, len(graph.arcs))
    return gd.Graph(1500, graph.arcs, directed=True, weights=weights, attributes={"colour": colour})


@pytest.mark.parametrize("scale", [0.5, 1, 4])
def test_a_twin_keeps_direction_weights_and_attributes_at_once(small_pieces, carrying, scale):
    real, twin = carrying, gd.fit(carrying).sample(round(scale * carrying.n), rng=1)
    assert igraph.Graph(twin.n, twin.arcs, directed=True).is_simple()
    assert gd.degree_ks(twin.in_degrees, real.in_degrees) < 0.03
    assert gd.reciprocity(twin) == pytest.approx(gd.reciprocity(real), abs=0.015)
    assert twin.weights.dtype.kind == "i"
    assert twin.weights.mean() == pytest.approx(real.weights.mean(), rel=0.03)
    assert gd.homophily(twin, "colour") == pytest.approx(gd.homophily(real, "colour"), abs=0.03)


def test_the_twin_of_an_acyclic_graph_is_acyclic(small_pieces):
    edges = gd.GIRG(mean_degree=8, exponent=3).sample(n=1500, rng=1).edges
    model = gd.fit(gd.Graph(1500, np.sort(edges, axis=1), directed=True))
    for n in 1500, 6000:
        twin = model.sample(n, rng=1)
        assert igraph.Graph(n, twin.arcs, directed=True).is_dag()
        assert twin.m == pytest.approx(len(edges) * n / 1500, rel=0.02)


def test_the_twin_of_two_modes():
    asked = {"right_nodes": 500, "bipartite_clustering": 0.2, "communities": 5}
    real = gd.dial(n=1500, mean_degree=4, exponent=4, **asked).sample(rng=1)
    twin = gd.fit(real).sample(2 * real.n, rng=1)
    assert np.bincount(twin.sides).tolist() == [3000, 1000]
    assert np.not_equal(*twin.sides[twin.edges].T).all()
    assert gd.bipartite_clustering(twin) == pytest.approx(gd.bipartite_clustering(real), rel=0.05)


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
