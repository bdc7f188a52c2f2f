"""Each null against a list of all the graphs that it should give, and what it keeps."""

import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import graphdial as gd
from graphdial.evaluation.nulls import modelled, switched


def ties(graph):
    pairs = graph.pairs if graph.directed else np.sort(graph.pairs)
    weights = [0] * len(pairs) if graph.weights is None else graph.weights.tolist()
    return frozenset(zip(*pairs.T.tolist(), weights, strict=True))


def degrees(graph):
    return graph.out_degrees.tolist(), graph.in_degrees.tolist()


def mutual_ties(graph):
    return degrees(graph), graph.degrees.tolist()


def between(graph, classes):
    ends = np.asarray(classes)[graph.pairs]
    return Counter(map(tuple, (ends if graph.directed else np.sort(ends)).tolist()))


def joint_degrees(graph):
    sent_and_received = graph.out_degrees[graph.pairs[:, 0]], graph.in_degrees[graph.pairs[:, 1]]
    arcs = graph.directed and Counter(zip(*sent_and_received, strict=True))
    return mutual_ties(graph), between(graph.undirected(), graph.degrees), arcs


def blocks(graph):
    return degrees(graph), between(graph, graph.attributes["block"])


def triangles_by_degree(graph):
    return np.bincount(graph.degrees, gd.node_triangles(graph))


def bands_of_triangles(graph):
    return joint_degrees(graph), (triangles_by_degree(graph) // 2).tolist()


def bands_of_strengths(graph):
    return degrees(graph), np.round(np.log(gd.strengths(graph)) / np.log(1.05)).tolist()


def all_with_its_degrees(graph):
    """Give each node in turn every choice of targets."""

    def choices(node, sends, takes):
        if node == graph.n:
            yield []
            return
        others = range(graph.n) if graph.directed else range(node + 1, graph.n)
        others = [other for other in others if other != node and takes[other]]
        if graph.sides is not None:
            others = [other for other in others if graph.sides[other] != graph.sides[node]]
        for targets in itertools.combinations(others, sends[node]):
            left = takes - np.bincount(np.array(targets, int), minlength=graph.n)
            for rest in choices(node + 1, sends if graph.directed else left, left):
                yield [(node, target) for target in targets] + rest

    orders = [None] if graph.weights is None else set(itertools.permutations(graph.weights))
    for pairs, weights in itertools.product(
        choices(0, graph.out_degrees, graph.in_degrees), orders
    ):
        yield gd.Graph(graph.n, pairs, graph.directed, weights, graph.sides, graph.attributes)


def small(text, **carried):
    pairs = [tuple(map(int, pair)) for pair in text.split()]
    return gd.Graph(np.max(pairs) + 1, pairs, **carried)


LISTED = {
    "a directed triangle": ("configuration", small("01 12 20", directed=True), degrees),
    "directed": ("configuration", small("01 10 12 23 34 40", directed=True), degrees),
    "two modes": ("configuration", small("10 12 32 34 50", sides=[0, 1] * 3), degrees),
    "directed, two modes": (
        "configuration",
        small("01 12 23 34 45 50", directed=True, sides=[0, 1] * 3),
        degrees,
    ),
    "reciprocal": ("reciprocal", small("01 10 23 32 12 34 40", directed=True), mutual_ties),
    "joint degrees": ("joint-degree", small("01 02 03 14 15 23"), joint_degrees),
    "blocks": (
        "block",
        small("01 12 23 34 45 50", attributes={"block": [0, 0, 0, 1, 1, 1]}),
        blocks,
    ),
    "with triangles": ("clustering", small("01 12 20 34 45 53 03 14"), bands_of_triangles),
    "without": ("clustering", small("01 12 23 34 45 50"), bands_of_triangles),
    "strengths": (
        "strength",
        small("01 12 23 34 40", weights=[100, 100, 101, 103, 109]),
        bands_of_strengths,
    ),
    "complete": (
        "strength",
        small("01 02 03 12 13 23", weights=[100, 100, 100, 104, 104, 110]),
        bands_of_strengths,
    ),
}


@pytest.mark.parametrize(("null", "graph", "kept"), LISTED.values(), ids=LISTED)
def test_a_switching_null_is_uniform_on_the_graphs_that_keep_what_it_says(null, graph, kept):
    wanted = kept(graph)
    listed = {ties(other) for other in all_with_its_degrees(graph) if kept(other) == wanted}
    samples = gd.null_graphs(graph, null, samples=max(20 * len(listed), 400), rng=1, threads=1)
    drawn = Counter(map(ties, samples))
    assert len(listed) > 1
    assert set(drawn) == listed
    assert stats.chisquare(list(drawn.values())).pvalue > 1e-3


@settings(max_examples=25)
@given(st.integers(0, 24), st.floats(0, 1), st.booleans(), st.booleans(), st.integers(0, 2**32))
def test_every_null_keeps_its_part_of_any_kind_of_graph(n, p, directed, two_mode, seed):
    generator, sides = np.random.default_rng(seed), np.arange(n) % 3 // 2
    allowed = sides[:, None] != sides if two_mode else True
    pairs = np.argwhere(allowed & (generator.random((n, n)) < p**2))
    graph = gd.Graph(
        n,
        pairs,
        directed,
        weights=generator.integers(-3, 60, len(pairs)),
        sides=sides if two_mode else None,
        attributes={"block": np.arange(n) % 2},
        labels=[f"node {node}" for node in range(n)],
        layers={"first": np.arange(len(pairs)) % 2},
    )
    kept = {"configuration": degrees, "block": blocks, "strength": degrees}
    kept |= {"joint-degree": joint_degrees, "clustering": joint_degrees}
    kept |= {"reciprocal": mutual_ties} if directed else {}
    drawn = {}
    for null, part in kept.items():
        by = "block" if null == "block" else None
        (sample,) = gd.null_graphs(graph, null, by=by, samples=1, rng=seed)
        drawn[null] = gd.Graph(n, sample.pairs, directed, sample.weights, sample.sides)
        assert not drawn[null].dropped
        assert part(sample) == part(graph)
        assert sorted(sample.weights) == sorted(graph.weights)
        assert sample.layers["first"].sum() == graph.layers["first"].sum()
        assert sample.with_pairs(graph.pairs) == graph.with_pairs(graph.pairs)
    assert triangles_by_degree(drawn["clustering"]) == pytest.approx(
        triangles_by_degree(graph), rel=0.02, abs=1
    )
    for column in ([0], [1]) if directed else ([0, 1],):
        found, wanted = (
            np.bincount(each.pairs[:, column].ravel(), each.weights.repeat(len(column)), n)
            for each in (drawn["strength"], graph)
        )
        assert found == pytest.approx(wanted, rel=0.05)


def test_the_clustering_null_moves_whole_cliques_between_nodes():
    def tree_of_cliques(*hosts):
        cliques = [(host, *range(3 * at + 1, 3 * at + 4)) for at, host in enumerate((0, *hosts))]
        return gd.as_graph([pair for one in cliques for pair in itertools.combinations(one, 2)])

    # Both have the same joint degrees and triangles, and no single trade keeps the triangles.
    shapes = [tree_of_cliques(1, 2, 4, 5, 7, 10), tree_of_cliques(1, 2, 4, 5, 7, 16)]
    samples = gd.null_graphs(shapes[0], "clustering", samples=100, rng=1)
    drawn = {gd.mean_distance(sample) for sample in samples}
    assert len({gd.mean_distance(shape) for shape in shapes} & drawn) == 2


def test_p_is_uniform_even_if_the_chain_hardly_moves(monkeypatch):
    def position(graph):
        return np.sin(graph.edges.prod(axis=1) + graph.edges.sum(axis=1) / 100).sum()

    monkeypatch.setattr(switched, "_SWAPS_PER_EDGE", 1e-6)
    # Few trades succeed in so dense a graph.
    model, options = gd.Gnp(p=0.96), {"samples": 4, "alternative": "greater", "threads": 1}
    graphs = [model.sample(60, rng=seed) for seed in range(200)]
    tests = [gd.null_test(g, position, rng=at, **options) for at, g in enumerate(graphs)]
    assert stats.chisquare(np.bincount([round(5 * test.p) - 1 for test in tests])).pvalue > 1e-3
    assert stats.pearsonr(*np.transpose([(t.observed, t.mean) for t in tests])).pvalue < 1e-3


def test_refitting_cancels_the_bias_of_a_model_whatever_it_is():
    def too_dense(graph, seed, threads):
        return gd.Gnp(p=(graph.m + 40) / (60 * 59 / 2))

    def edges(graph, threads):
        return np.array([float(graph.m)])

    ranks = []
    for seed in range(100):
        graph = gd.Gnp(p=0.3).sample(60, rng=seed)
        null = modelled.Refitted(graph, too_dense, 1, set(), "dense", keeps_degrees=False)
        replicate = null.replicator(edges, seed, 1)
        ranks.append(sum(value[0] < graph.m for value in replicate(3, 1000 + seed, 1)))
    assert stats.chisquare(np.bincount(ranks, minlength=4)).pvalue > 1e-3


def test_a_sample_remembers_who_is_who():
    karate = nx.karate_club_graph()
    club = {node + 1: club for node, club in karate.nodes(data="club")}
    graph = gd.Graph(34, list(karate.edges), labels=range(1, 35))

    def inside(sample):
        return np.mean([club[u] == club[v] for u, v in sample.labels[sample.edges]])

    assert gd.null_test(graph, inside, rng=1).mean == pytest.approx(0.49, abs=0.015)
    for null in "hscm", "tuned", gd.Gnm(m=78):
        (sample,) = gd.null_graphs(graph, null, samples=1, rng=1)
        assert sample.labels.tolist() == graph.labels.tolist()
        if null == "tuned":
            assert sample.degrees.tolist() == graph.degrees.tolist()


def test_a_two_mode_graph_gets_a_two_mode_null():
    davis = nx.convert_node_labels_to_integers(nx.davis_southern_women_graph())
    graph = gd.Graph(32, list(davis.edges), sides=[side for _, side in davis.nodes("bipartite")])

    def triangles(sample):
        return gd.triangles(sample.edges)

    cycles, closed = gd.null_tests(graph, ["four_cycles", triangles], rng=1)
    assert cycles.observed == 341
    assert cycles.mean == pytest.approx(313, abs=0.5 + 4 * cycles.sd / 200**0.5)
    assert not closed.values.any()
    for null in "hscm", gd.Gnm(m=89):
        with pytest.raises(ValueError, match="two-mode"):
            gd.null_test(graph, null=null)


def test_a_model_with_no_direction_or_weights_tests_the_simple_graph_and_says_so():
    graph = small("01 10 12 23 34 40", directed=True, weights=range(6))
    result = gd.null_test(graph, lambda g: [g.directed, len(g.pairs)], null=gd.Gnm(m=5), samples=3)
    assert result.observed.tolist() == result.mean.tolist() == [0, 5]
    assert "no direction or weights" in str(result)
    with pytest.raises(ValueError, match="Gnm null draws graphs that have no reciprocity"):
        gd.null_test(graph, "reciprocity", null=gd.Gnm(m=5))
