"""Ensembles. The laws of the models without positions are checked both ways in tests/blocks."""

import math
import pickle

import numpy as np
import pytest
from scipy import stats
from spatial_reference import (
    assert_same_edges,
    colas_chances,
    distances,
    girg_chances,
    hyperbolic_chances,
    pair_codes,
)

import graphdial as gd

GIRG = gd.GIRG(mean_degree=6, exponent=2.2, dimension=3)
HYPERBOLIC = gd.Hyperbolic(mean_degree=6, exponent=2.2)


@pytest.mark.parametrize(
    "model",
    [
        GIRG,
        gd.HSCM(mean_degree=6, exponent=2.5),
        gd.GrowingHSCM(nu=6),
        gd.DirectedHSCM(mean_degree=6, exponent=2.5),
        gd.Gnm(m=90, left_nodes=30, right_nodes=20),
        gd.Configuration(degrees=[4] * 50),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_graph_depends_on_the_seed_and_its_place_alone(model):
    graphs = list(model.ensemble(100, 50, rng=1, threads=1))
    assert len({graph.pairs.tobytes() for graph in graphs}) == 100
    assert list(model.ensemble(30, 50, rng=1, threads=3)) == graphs[:30]
    assert not any(graph in graphs[:9] for graph in model.ensemble(9, 50, rng=2))
    last, marks = pickle.loads(pickle.dumps(graphs[-1])), graphs[-2].marks
    assert (last.n, last.provenance["ensemble_seed"], last.provenance["member"]) == (50, 1, 99)
    assert last.marks.keys() == model.sample(50).marks.keys()
    assert not any(np.array_equal(last.marks[name], marks[name]) for name in marks)


@pytest.mark.parametrize("model", [gd.Gnp(p=0), gd.Geometric(radius=1e-4), gd.Gnm(m=0)])
def test_empty_ensembles_and_graphs(model):
    assert not list(model.ensemble(0, 5))
    for n in (0, 1, 2):
        assert list(model.ensemble(6, n, rng=1)) == [gd.Graph(n, [])] * 6


def test_a_bad_request_is_refused_before_the_first_graph_is_asked_for():
    with pytest.raises(ValueError, match=r"count must be .* not -1"):
        GIRG.ensemble(-1, 50)
    with pytest.raises(ValueError, match="at most 4"):
        GIRG.ensemble(10, 5)


@pytest.mark.parametrize("model", [GIRG, HYPERBOLIC], ids=repr)
def test_each_small_graph_is_fitted_to_its_own_weights(model):
    edges = np.array([graph.m for graph in model.ensemble(400, 100, rng=1)])
    assert abs(edges.mean() - 300) < 4.5 * stats.sem(edges)
    # Given the weights, edges are pairwise independent: the variance is below the mean.
    assert edges.var() < 300 * (1 + 4.5 * math.sqrt(2 / 400))


def test_small_graphs_follow_from_their_marks():
    for graph in gd.Geometric(radius=0.2).ensemble(8, 70, rng=1):
        assert_same_edges(graph.edges, girg_chances(graph.marks, 0.2**2))
    for graph in HYPERBOLIC.ensemble(8, 70, rng=1):
        radii, angles = graph.marks["radius"], graph.marks["angle"]
        disk = radii[0] + 2 * math.log(graph.marks["weight"][0])
        assert_same_edges(graph.edges, hyperbolic_chances(radii, angles, disk, 0))
    for graph in GIRG.ensemble(8, 70, rng=1):
        weights = graph.marks["weight"]
        needed = distances(graph.marks["position"], True) ** 3 / np.outer(weights, weights)
        assert_same_edges(graph.edges, needed <= needed[tuple(graph.edges.T)].max())


def test_small_graphs_toss_their_own_coins():
    settings = {"dimension": 2, "rho": 20, "lam": 6, "kernel": gd.Kernel((1, 0.5))}
    model = gd.CoLaS(regime="fixed_range", weights=gd.Pareto(4), copula=gd.Frank(5), **settings)
    surpluses = []
    for graph in model.ensemble(300, 30, rng=1):
        p = np.triu(colas_chances(graph.marks, heavy_tail=False, linear_link=False, **settings), 1)
        joined = np.bincount(pair_codes(graph.edges, 30), minlength=900)
        surpluses.append((joined - p.ravel())[np.tri(30, k=-1, dtype=bool).T.ravel()])
    assert abs(np.mean(surpluses)) < 4.5 * stats.sem(surpluses, axis=None)
    assert stats.kstest(stats.ttest_1samp(surpluses, 0).pvalue, "uniform").pvalue > 1e-4
