"""The directed and bipartite forms of the models without positions, against all pairs."""

import itertools
import math
import pickle
from collections import Counter

import numpy as np
import pytest
from block_reference import assert_standard_normal, drawn_both_ways, power_law_degrees
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

import graphdial as gd

N = 200
SENT, RECEIVED = power_law_degrees(N, 8), power_law_degrees(N, 8, seed=1)
SIDES = np.arange(N) % 3 == 0
TWO_SIDED = np.where(SIDES, SENT / SENT[SIDES].sum(), SENT / SENT[~SIDES].sum()) * 400


def matrix(graph):
    """Return the arcs, with a bipartite graph's edges as arcs from its left side."""
    joined = np.zeros((graph.n, graph.n))
    np.add.at(joined, tuple(graph.pairs.T), 1)
    return joined if graph.directed else (joined + joined.T) * (graph.sides[:, None] == 0)


def probabilities(model):
    ids = np.arange(model.n)
    return model.probability(ids[:, None], ids)


def logistic(name):
    def chances(model, graph):
        x, y = (graph.marks.get(end + name, graph.marks.get(name)) for end in ("out_", "in_"))
        return special.expit(-x[:, None] - y)

    return chances


def chung_lu(model, graph):
    x, y = (model.out_degrees, model.in_degrees) if graph.directed else (model.degrees,) * 2
    return np.minimum(np.outer(x, y) / (x.sum() / (2 - graph.directed)), 1)


def constant(p):
    return lambda model, graph: np.full((N, N), p)


def dyad_chances(model, graph, reference):
    """Return the probabilities of an arc that is not returned, and of a mutual pair."""
    if reference is None:
        x, y, z = (np.exp(-graph.marks[f"{end}_multiplier"]) for end in ("out", "in", "mutual"))
        total = 1 + np.outer(x, y) + np.outer(y, x) + np.outer(z, z)
        return np.array([np.outer(x, y), np.outer(z, z)]) / total * (1 - np.eye(graph.n))
    p = reference(model, graph) * (1 - np.eye(graph.n))
    if not graph.directed:
        p *= graph.sides[:, None] < graph.sides
    return np.array([p * (1 - p.T), p * p.T])


SIZES = {"left_nodes": 150, "right_nodes": 50}
ARCS = {"out_degrees": SENT, "in_degrees": RECEIVED}
REFERENCES = {
    "soft": (gd.SoftConfiguration(**ARCS), logistic("multiplier")),
    "reciprocal": (
        gd.SoftConfiguration(**ARCS, mutual_degrees=np.minimum(SENT, RECEIVED) / 2),
        None,
    ),
    "chung-lu": (gd.ChungLu(**ARCS), chung_lu),
    "hscm": (
        gd.DirectedHSCM(mean_degree=20, exponent=2.2, out_exponent=4, copula=gd.Frank(5)),
        logistic("coordinate"),
    ),
    "gnp": (gd.Gnp(p=0.3, directed=True), constant(0.3)),
    "gnm": (gd.Gnm(m=3980, directed=True), constant(0.1)),
    "two-sided soft": (
        gd.SoftConfiguration(degrees=TWO_SIDED, sides=SIDES),
        logistic("multiplier"),
    ),
    "two-sided chung-lu": (gd.ChungLu(degrees=TWO_SIDED, sides=SIDES), chung_lu),
    "two-sided hscm": (
        gd.BipartiteHSCM(**SIZES, mean_degree=6, exponent=4, right_exponent=2.2),
        logistic("coordinate"),
    ),
    "two-sided gnp": (gd.Gnp(**SIZES, mean_degree=5), constant(0.1)),
    "two-sided gnm": (gd.Gnm(**SIZES, m=750), constant(0.1)),
}


@pytest.mark.parametrize("name", REFERENCES)
def test_single_and_mutual_ties_are_as_frequent_as_the_law_says(name):
    model, reference = REFERENCES[name]
    pools, surplus, variance = np.floor(3 * np.log1p(np.arange(N))).astype(int), 0, 0
    for graph in drawn_both_ways(model, N, 30):
        joined, p = matrix(graph), dyad_chances(model, graph, reference)
        assert joined.max() == 1
        assert joined.sum() == len(graph.pairs)
        # Pairs are pooled by their ends' expected degrees, finely among the hubs.
        rows, columns = (pools[np.argsort(np.argsort(-p.sum((0, axis))))] for axis in (2, 1))
        cell = (np.arange(2)[:, None, None] * 256 + rows[:, None] * 16 + columns).ravel()
        counted = np.array([np.ones((N, N)), np.tri(N)])
        seen = np.array([joined * (1 - joined.T), joined * joined.T])
        surplus = surplus + np.bincount(cell, (counted * (seen - p)).ravel(), 512)
        variance = variance + np.bincount(cell, (counted * p * (1 - p)).ravel(), 512)
    assert_standard_normal(surplus, variance)


@pytest.mark.parametrize(
    "model",
    [
        gd.DirectedHSCM(mean_degree=6, exponent=2.3, out_exponent=900, copula=gd.Gaussian(1)),
        gd.BipartiteHSCM(**SIZES, mean_degree=6, exponent=5, right_exponent=2.3),
    ],
)
def test_the_hscms_mean_degree_is_exact(model):
    nodes = vars(model).get("left_nodes", N)
    degrees = [len(graph.pairs) / nodes for graph in drawn_both_ways(model, N, 200)]
    assert abs(np.mean(degrees) - 6) < 4 * stats.sem(degrees)


def test_a_copula_ties_out_degrees_to_in_degrees():
    for theta in (-1, 0, 1):
        model = gd.DirectedHSCM(mean_degree=5, exponent=3, copula=gd.Gaussian(theta))
        found = stats.spearmanr(*model.sample(2500, rng=1).marks.values()).statistic
        assert found == pytest.approx(theta, abs=4 / 50)


@pytest.mark.parametrize(
    "model",
    [
        gd.DirectedHSCM(mean_degree=20, exponent=2.3),
        gd.BipartiteHSCM(left_nodes=20_000, right_nodes=10_000, mean_degree=20, exponent=2.3),
        gd.ChungLu(degrees=np.full(30_000, 40), sides=np.arange(30_000) % 2),
        gd.Gnp(mean_degree=0.1, directed=True),
        gd.Gnm(m=400_000, directed=True),
        gd.Gnm(m=400_000, left_nodes=29_000, right_nodes=1000),
    ],
    ids=lambda model: type(model).__name__,
)
def test_one_seed_gives_one_simple_graph_however_it_is_drawn(model):
    n = 30_000
    graph = model.sample(n, rng=3, threads=1)
    assert not gd.Graph(n, graph.pairs, graph.directed, sides=graph.sides).dropped
    assert np.array_equal(model.sample(n, rng=3, threads=3).pairs, graph.pairs)
    draw = pickle.loads(pickle.dumps(model.draw(n, 3)))
    chunks = [chunk for region in range(draw.regions) for chunk in draw.region_chunks(region, [])]
    assert np.array_equal(np.concatenate(chunks), graph.pairs)
    # The two arcs of a mutual pair lie in one chunk.
    assert sum(gd.Graph(n, chunk).m for chunk in chunks) == graph.m


@st.composite
def arc_probabilities(draw):
    """Mostly 0 or 1, so that the degrees often lie on the boundary of what is possible."""
    n = draw(st.integers(1, 8))
    values = st.sampled_from([0, 0, 0, 1, 1, 1, 0.5, 0.125, 1e-4, 0.9999])
    p = np.reshape(draw(st.lists(values, min_size=n * n, max_size=n * n)), (n, n))
    return p * (1 - np.eye(n))


@given(arc_probabilities(), st.integers(0, 8))
def test_any_attainable_degrees_are_solved_with_the_most_entropy(p, left):
    model = gd.SoftConfiguration(out_degrees=p.sum(axis=1), in_degrees=p.sum(axis=0))
    for axis in (0, 1):
        assert probabilities(model).sum(axis) == pytest.approx(p.sum(axis), abs=1e-7)
    assert model.entropy() >= np.sum(special.entr(p) + special.entr(1 - p)) - 1e-6
    p = p[:left, left:]
    model = gd.SoftConfiguration(left_degrees=p.sum(axis=1), right_degrees=p.sum(axis=0))
    assert probabilities(model).sum(axis=1) == pytest.approx(model.degrees, abs=1e-7)
    assert model.entropy() >= np.sum(special.entr(p) + special.entr(1 - p)) - 1e-6


@given(st.integers(1, 12), st.floats(0, 1), st.integers(0, 2**32))
def test_any_graphs_mutual_ties_are_kept_on_average(n, p, seed):
    graph = gd.Gnp(p=p, directed=True).sample(n, rng=seed)
    model, joined = gd.SoftConfiguration.from_graph(graph, reciprocity=True), matrix(graph)
    single, mutual = dyad_chances(model, model.sample(rng=1), None)
    assert mutual.sum(axis=1) == pytest.approx((joined * joined.T).sum(axis=1), abs=1e-7)
    assert probabilities(model) == pytest.approx(single + mutual)
    for axis in (0, 1):
        assert probabilities(model).sum(axis) == pytest.approx(joined.sum(axis), abs=1e-7)


@given(st.lists(st.integers(0, 8), min_size=2, max_size=5), st.randoms(), st.sampled_from([1, 2]))
def test_degrees_are_accepted_when_a_linear_program_finds_probabilities(sent, random, parts):
    n, sent = len(sent), np.array(sent) % (parts * (len(sent) - 1) + 1) / parts
    arcs, received = np.array(list(itertools.permutations(range(n), 2))), random.sample([*sent], n)
    ends = np.vstack([arcs[:, end] == np.arange(n)[:, None] for end in (0, 1)])
    kind = gd.Configuration if parts == 1 else gd.SoftConfiguration
    if optimize.linprog(np.zeros(len(arcs)), None, None, ends, [*sent, *received], (0, 1)).success:
        kind(out_degrees=sent, in_degrees=received).sample(rng=1)
    else:
        with pytest.raises(ValueError, match="no simple graph has these degrees"):
            kind(out_degrees=sent, in_degrees=received)


@pytest.mark.parametrize(
    "graph",
    [
        gd.Graph(300, np.argwhere(np.tri(300, k=-1)), directed=True),
        gd.Graph(30, np.argwhere(np.ones((30, 30))), directed=True),
        gd.Graph(500, [(0, leaf) for leaf in range(500)] + [(1, 0)], directed=True),
        gd.Graph(200, np.argwhere(np.tri(100)) + np.array([0, 100]), sides=np.arange(200) // 100),
    ],
    ids=["transitive", "complete", "star", "nested"],
)
def test_degrees_that_leave_no_choice_give_the_one_graph(graph):
    model = gd.SoftConfiguration.from_graph(graph)
    assert model.sample(rng=1) == gd.Configuration.from_graph(graph).sample(rng=1) == graph
    assert model.log_likelihood(graph) == pytest.approx(0, abs=1e-6)


def test_many_distinct_degrees_are_solved():
    sent, received = (power_law_degrees(20_000, 20, seed) for seed in (0, 1))
    model, everyone = gd.SoftConfiguration(out_degrees=sent, in_degrees=received), np.arange(20_000)
    for node in [sent.argmax(), received.argmax(), sent.argmin(), 0, 1]:
        assert model.probability(node, everyone).sum() == pytest.approx(sent[node], rel=1e-8)
        assert model.probability(everyone, node).sum() == pytest.approx(received[node], rel=1e-8)


@pytest.mark.parametrize(
    "degrees",
    [
        {"out_degrees": [2, 0.5, 0.7], "in_degrees": [0.6, 1.3, 1.3]},
        {
            "out_degrees": [1.2, 1, 0.8],
            "in_degrees": [1, 1.1, 0.9],
            "mutual_degrees": [0.5, 0.6, 0.4],
        },
        {"degrees": [2, 1.5, 0.7, 1.2], "sides": [0, 1, 0, 1]},
    ],
)
def test_likelihoods_sum_to_one_and_give_the_entropy_and_the_arcs(degrees):
    model = gd.SoftConfiguration(**degrees)
    pairs = list(
        (itertools.permutations if model.directed else itertools.combinations)(range(model.n), 2)
    )
    kept = np.array(list(itertools.product([False, True], repeat=len(pairs))))
    graphs = [gd.Graph(model.n, np.array(pairs)[row], model.directed) for row in kept]
    chances = np.exp([model.log_likelihood(graph) for graph in graphs])
    assert chances.sum() == pytest.approx(1)
    assert model.entropy() == pytest.approx(special.entr(chances).sum())
    assert chances @ kept == pytest.approx(model.probability(*np.transpose(pairs)), abs=1e-8)


@pytest.mark.parametrize(
    ("degrees", "count"),
    [
        ({"out_degrees": [1, 1, 1], "in_degrees": [1, 1, 1]}, 2),
        ({"out_degrees": [2, 2, 2, 2], "in_degrees": [2, 2, 2, 2]}, 9),
        ({"left_degrees": [2, 1, 1], "right_degrees": [2, 1, 1]}, 5),
    ],
)
def test_the_configuration_model_is_uniform(degrees, count):
    model = gd.Configuration(**degrees)
    drawn = Counter(matrix(graph).tobytes() for graph in drawn_both_ways(model, None, 60 * count))
    assert len(drawn) == count
    assert stats.chisquare(list(drawn.values())).pvalue > 1e-3


@given(st.integers(1, 30), st.integers(1, 30), st.floats(0, 1), st.integers(0, 2**32))
def test_the_configuration_model_keeps_any_graphs_degrees(left, right, p, seed):
    weights = np.random.default_rng(seed).exponential(p * left, left)
    for source in (
        gd.ChungLu(out_degrees=weights, in_degrees=np.sort(weights)),
        gd.Gnp(p=p, left_nodes=left, right_nodes=right),
    ):
        graph = source.sample(rng=seed)
        joined = matrix(gd.Configuration.from_graph(graph).sample(rng=seed))
        assert joined.max(initial=0) <= 1
        assert not joined.diagonal().any()
        assert all(np.array_equal(joined.sum(axis), matrix(graph).sum(axis)) for axis in (0, 1))


@pytest.mark.parametrize("name", REFERENCES)
def test_a_saved_model_comes_back_equal(name, tmp_path):
    REFERENCES[name][0].save(tmp_path / "model.json")
    assert gd.load(tmp_path / "model.json") == REFERENCES[name][0]


@pytest.mark.parametrize("n", [0, 1, 2])
def test_tiny_graphs(n):
    for model in (
        gd.DirectedHSCM(mean_degree=0.5, exponent=3),
        gd.Gnm(m=2 * math.comb(n, 2), directed=True),
        gd.ChungLu(out_degrees=[0] * n, in_degrees=[0] * n),
        gd.SoftConfiguration(out_degrees=[0] * n, in_degrees=[0] * n, mutual_degrees=[0] * n),
        gd.SoftConfiguration(left_degrees=[0] * n, right_degrees=[]),
        gd.Configuration(out_degrees=[0] * n, in_degrees=[0] * n),
    ):
        graph = pickle.loads(pickle.dumps(model.sample(n, rng=1)))
        assert {len(graph.degrees), *map(len, graph.marks.values())} == {n}


ONES = {"out_degrees": [1, 1, 1], "in_degrees": [1, 1, 1]}


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (lambda: gd.ChungLu(out_degrees=[1, 1]), "not out_degrees$"),
        (lambda: gd.ChungLu(out_degrees=[1, 1], in_degrees=[2]), "each node, not 2 and 1"),
        (lambda: gd.ChungLu(left_degrees=[1, 1], right_degrees=[3]), "one sum.* not 2 and 3"),
        (lambda: gd.ChungLu(degrees=[1, 1], sides=[0, 2]), "0 or 1, not 2"),
        (lambda: gd.Configuration(left_degrees=[2, 0], right_degrees=[2, 0]), "is 2.* at most 1"),
        (lambda: gd.Configuration(out_degrees=[1, 0], in_degrees=[1, 0]), "is 1.* at most 0"),
        (lambda: gd.Configuration(out_degrees=[0.5] * 2, in_degrees=[0.5] * 2), "whole numbers"),
        (lambda: gd.SoftConfiguration(degrees=[1, 1], mutual_degrees=[1, 1]), "only a directed"),
        (lambda: gd.SoftConfiguration(**ONES, mutual_degrees=[0, 2, 0]), "node 1 .* 1 .* not 2"),
        (lambda: gd.SoftConfiguration(**ONES, mutual_degrees=[0, 1, 0]), "no simple graph"),
        (lambda: gd.SoftConfiguration(**ONES).log_likelihood(gd.Graph(3, [])), "is directed"),
        (lambda: gd.SoftConfiguration(**ONES).sample(device="cuda"), "no CUDA path"),
        (lambda: gd.Gnp(p=1, right_nodes=3), "both left_nodes and right_nodes"),
        (lambda: gd.Gnp(p=1, directed=True, **SIZES), "not both"),
        (lambda: gd.Gnp(p=1, **SIZES).sample(150), "must be 200 or left out, not 150"),
        (lambda: gd.Gnm(m=7, directed=True).sample(3), "from 0 to 6, not 7"),
        (lambda: gd.BipartiteHSCM(**SIZES, mean_degree=50, exponent=3), "below the 50 right"),
        (lambda: gd.DirectedHSCM(mean_degree=5, exponent=3, out_exponent=2), "above 2.* not 2"),
    ],
)
def test_errors_name_the_cause(request_, message):
    with pytest.raises(ValueError, match=message):
        request_()


def test_the_command_samples_and_fits_each_kind(command, tmp_path):
    (tmp_path / "ends.csv").write_text("node,out_degree,in_degree\na,2,0\nb,1,1\nc,0,2\n")
    assert not command("sample", "configuration", "degrees=ends.csv", "-o", "arcs.txt").returncode
    arcs = gd.Graph(3, [(0, 1), (0, 2), (1, 2)], directed=True)
    assert gd.read("arcs.txt") == arcs
    fit = "fit", "arcs.txt", "--model", "soft-configuration", "--reciprocity", "-o", "model.json"
    assert not command(*fit).returncode
    assert gd.load("model.json") == gd.SoftConfiguration.from_graph(arcs, reciprocity=True)

    words = "gnp", "p=1", "left-nodes=2", "right-nodes=3"
    assert not command("sample", *words, "-o", "sides.parquet").returncode
    graph = gd.read("sides.parquet")
    assert (graph.m, graph.sides.tolist()) == (6, [0, 0, 1, 1, 1])
