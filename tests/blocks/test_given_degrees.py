"""The soft configuration, configuration and Chung-Lu models, and the Erdős–Gallai test."""

import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from block_reference import drawn_both_ways
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

import graphdial as gd
from graphdial.models.graphical import require_graphical


def probabilities(model):
    ids = np.arange(model.n)
    return model.probability(ids[:, None], ids)


def all_graphs(n):
    pairs = list(itertools.combinations(range(n), 2))
    for kept in itertools.product([False, True], repeat=len(pairs)):
        yield list(itertools.compress(pairs, kept))


@st.composite
def pair_probabilities(draw):
    """Mostly 0 or 1, so that the degrees often lie on the boundary of what is possible."""
    n = draw(st.integers(1, 9))
    values = st.sampled_from([0, 0, 0, 1, 1, 1, 0.5, 0.125, 1e-4, 0.9999])
    upper = np.triu(np.reshape(draw(st.lists(values, min_size=n * n, max_size=n * n)), (n, n)), 1)
    return upper + upper.T


def test_graphical_sequences_are_those_networkx_accepts():
    for n in range(7):
        for degrees in itertools.combinations_with_replacement(range(n + 1), n):
            if nx.is_graphical(degrees):
                assert tuple(require_graphical(degrees)) == degrees
            else:
                with pytest.raises(ValueError, match="degree"):
                    require_graphical(degrees)


@pytest.mark.parametrize(
    ("model", "degrees", "message"),
    [
        (gd.Configuration, [1, 1, 1], "even sum.* not 3"),
        (gd.Configuration, [1.5, 1.5, 1], "whole numbers, not 1.5"),
        (gd.Configuration, [4, 2, 1, 1], "at most 3, not 4"),
        (gd.Configuration, [3, 3, 1, 1], "2 largest degrees sum to 6.* at most 4"),
        (gd.SoftConfiguration, [3, 3, 1, 1], "2 largest degrees sum to 6.* at most 4"),
        (gd.SoftConfiguration, [1.9, 0.5, 0.5], "largest degree is 1.9.* at most 1 "),
        (gd.SoftConfiguration, [4.5] * 5, "at most 4, not 4.5"),
        (gd.SoftConfiguration, [1, math.nan], "not nan"),
        (gd.SoftConfiguration, [[1, 1]], "sequence of numbers"),
        (gd.ChungLu, [1, -1, 1], "at least 0, not -1"),
        (gd.ChungLu, "many", "not 'many'"),
    ],
)
def test_impossible_degrees_are_refused_with_the_cause(model, degrees, message):
    with pytest.raises(ValueError, match=message):
        model(degrees=degrees)


@given(st.lists(st.integers(0, 20).map(lambda quarters: quarters / 4), min_size=2, max_size=6))
def test_real_degrees_are_accepted_when_a_linear_program_finds_probabilities(degrees):
    ends = nx.incidence_matrix(nx.complete_graph(len(degrees)))
    if optimize.linprog(np.zeros(ends.shape[1]), A_eq=ends, b_eq=degrees, bounds=(0, 1)).success:
        solved = probabilities(gd.SoftConfiguration(degrees=degrees))
        assert solved.sum(axis=1) == pytest.approx(degrees, abs=1e-8)
    else:
        with pytest.raises(ValueError, match="degree"):
            gd.SoftConfiguration(degrees=degrees)


@pytest.mark.parametrize("model", [gd.ChungLu, gd.SoftConfiguration])
@pytest.mark.parametrize("degrees", [[1e-17] * 3, [0, 0, 0], [0], []])
def test_vanishing_degrees_give_an_empty_graph(model, degrees):
    graph = model(degrees=degrees).sample(rng=1)
    assert (graph.n, graph.m) == (len(degrees), 0)


def test_hubs_get_their_degrees():
    p = probabilities(gd.SoftConfiguration(degrees=[4, 4, 2, 2, 2, 2]))
    assert (p[0, 1], p[0, 2], p[2, 3]) == pytest.approx((0.97987, 0.75503, 0.16331), abs=1e-5)


@pytest.mark.parametrize(
    "graph",
    [
        nx.star_graph(3),
        nx.star_graph(500),
        nx.complete_graph(30),
        nx.Graph([(i, j) for i in range(200) for j in range(i) if i + j >= 200]),
    ],
    ids=["claw", "star", "complete", "threshold"],
)
def test_degrees_that_leave_no_choice_give_certain_pairs(graph):
    model = gd.SoftConfiguration(degrees=[degree for _, degree in graph.degree])
    assert np.array_equal(probabilities(model), nx.to_numpy_array(graph))
    assert model.entropy() == pytest.approx(0, abs=1e-8)
    assert np.array_equal(model.sample(rng=1).degrees, model.degrees)


@given(pair_probabilities())
def test_any_attainable_degrees_are_solved_with_the_most_entropy(p):
    model = gd.SoftConfiguration(degrees=p.sum(axis=1))
    assert probabilities(model).sum(axis=1) == pytest.approx(model.degrees, rel=1e-8, abs=1e-8)
    assert model.entropy() >= np.sum(special.entr(p) + special.entr(1 - p)) / 2 - 1e-6


@pytest.mark.parametrize(("n", "alpha", "whole"), [(3000, 1.05, True), (150_000, 1.2, False)])
def test_heavy_tails_are_solved(n, alpha, whole):
    weights = gd.Pareto(alpha).upper_quantile((np.arange(n) + 0.5) / n)
    degrees = np.minimum(weights * 20 / weights.mean(), 0.6 * n)
    model = gd.SoftConfiguration(degrees=degrees.round() if whole else degrees)
    for node in np.unique(np.geomspace(1, n, 40).astype(int) - 1):
        total = model.probability(node, np.arange(n)).sum()
        assert total == pytest.approx(model.degrees[node], rel=1e-8)


@pytest.mark.parametrize("degrees", [[2.2, 1.5, 1.5, 0.4], [3, 1.5, 1.5, 2], [1.5, 1, 1, 0]])
def test_likelihood_and_entropy_match_enumeration(degrees):
    model = gd.SoftConfiguration(degrees=degrees)
    p, upper = probabilities(model), np.triu_indices(4, 1)
    chances = []
    for edges in all_graphs(4):
        graph = gd.Graph(4, edges)
        chances.append(np.where(graph.to_scipy().toarray(), p, 1 - p)[upper].prod())
        assert math.exp(model.log_likelihood(graph)) == pytest.approx(chances[-1], abs=1e-7)
        assert (model.log_likelihood(graph) == -math.inf) == (chances[-1] == 0)
    assert model.entropy() == pytest.approx(special.entr(chances).sum())


def test_a_model_of_degrees_has_one_size_and_keeps_its_own_copy():
    degrees = np.array([1.0, 1.0, 1.0])
    model = gd.SoftConfiguration(degrees=degrees)
    degrees[0] = 2
    assert model == gd.SoftConfiguration(degrees=[1, 1, 1]) != gd.ChungLu(degrees=[1, 1, 1])
    assert hash(model) == hash(gd.SoftConfiguration(degrees=[1, 1, 1]))
    with pytest.raises(ValueError, match="must be 3, not 4"):
        model.sample(n=4)
    with pytest.raises(ValueError, match="from 0 to 2, not 3"):
        model.probability(0, 3)


@pytest.mark.parametrize(
    "degrees", [(3, 2, 2, 1, 1, 1), (2, 2, 2, 2, 2, 2), (4, 3, 3, 2, 2, 2), (1, 1, 1, 1)]
)
def test_the_configuration_model_is_uniform(degrees):
    nodes = range(len(degrees))
    graphs = [
        frozenset(edges)
        for edges in itertools.combinations(itertools.combinations(nodes, 2), sum(degrees) // 2)
        if tuple(map(sum(edges, ()).count, nodes)) == degrees
    ]
    model = gd.Configuration(degrees=degrees)
    drawn = Counter(
        frozenset(map(tuple, np.sort(graph.edges).tolist()))
        for graph in model.ensemble(5000, rng=1, threads=1)
    )
    assert set(drawn) == set(graphs)
    assert stats.chisquare(list(drawn.values())).pvalue > 1e-3


@given(st.integers(0, 40), st.floats(0, 1), st.integers(0, 2**32))
def test_the_configuration_model_keeps_any_graphs_degrees(n, p, seed):
    degrees = gd.Gnp(p=p).sample(n, rng=seed).degrees
    graph = gd.Configuration(degrees=degrees).sample(rng=seed)
    assert np.array_equal(gd.Graph(n, graph.edges).degrees, degrees)


def test_the_default_number_of_swaps_forgets_the_starting_graph():
    degrees = gd.HSCM(mean_degree=8, exponent=2.1).sample(500, rng=1).degrees

    def transitivities(**options):
        model = gd.Configuration(degrees=degrees, **options)
        return [gd.transitivity(model.sample(rng=seed)) for seed in range(60)]

    assert stats.ttest_ind(transitivities(), transitivities(swaps_per_edge=50)).pvalue > 1e-3


def test_gnm_is_uniform():
    drawn = Counter(
        frozenset(map(frozenset, graph.edges.tolist()))
        for graph in drawn_both_ways(gd.Gnm(m=2), 6, 1500)
    )
    assert len(drawn) == math.comb(15, 2)
    assert stats.chisquare(list(drawn.values())).pvalue > 1e-3
