"""Geometric graphs, GIRGs and hyperbolic graphs."""

import dataclasses
import math
import pickle
import re

import numpy as np
import pytest
from scipy import stats
from spatial_reference import (
    assert_frequencies,
    assert_same_edges,
    girg_chances,
    hyperbolic_chances,
)

import graphdial as gd
from graphdial.engine.spatial import populations

MODELS = [
    gd.Geometric(mean_degree=6),
    gd.Geometric(mean_degree=6, dimension=5),
    gd.Geometric(mean_degree=6, dimension=3, temperature=0.7),
    gd.GIRG(mean_degree=6, exponent=2.1),
    gd.GIRG(mean_degree=6, exponent=2.1, dimension=1, temperature=0.5),
    gd.GIRG(mean_degree=6, exponent=4, dimension=3, temperature=1),
    gd.Hyperbolic(mean_degree=6, exponent=2.1),
    gd.Hyperbolic(mean_degree=6, exponent=2.1, temperature=0.5),
    gd.Hyperbolic(mean_degree=6, exponent=8, temperature=1),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=repr)


@each_model
def test_the_mean_degree_is_delivered_on_twenty_nodes(model):
    degrees = [model.sample(n=20, rng=seed).m / 10 for seed in range(300)]
    assert abs(np.mean(degrees) - 6) < 4.5 * stats.sem(degrees)


@each_model
def test_every_large_graph_has_the_mean_degree(model):
    model = dataclasses.replace(model, mean_degree=20)
    for seed in range(4):
        # Given the weights, edges are pairwise independent: the variance is below the mean.
        assert abs(model.sample(n=10_000, rng=seed).m - 100_000) < 4.5 * 100_000**0.5


def test_beyond_what_is_counted_the_law_of_the_weights_stands_in(monkeypatch):
    monkeypatch.setattr(populations, "_MOST_COUNTED", 0)
    for model in gd.GIRG(mean_degree=10, exponent=6), gd.Hyperbolic(mean_degree=10, exponent=6):
        degrees = [model.sample(n=2000, rng=seed).m / 1000 for seed in range(30)]
        assert abs(np.mean(degrees) - 10) < 4.5 * stats.sem(degrees)


@each_model
def test_tiny_graphs(model):
    assert [(graph.n, graph.m) for graph in map(model.sample, (0, 1))] == [(0, 0), (1, 0)]
    model = dataclasses.replace(model, mean_degree=0.25)
    joined = sum(model.sample(n=2, rng=seed).m for seed in range(200))
    assert abs(joined - 50) < 4.5 * math.sqrt(200 * 0.25 * 0.75)


@pytest.mark.parametrize(
    "model",
    [
        gd.Geometric(mean_degree=1e-9, dimension=1),
        gd.GIRG(mean_degree=1e-9, exponent=3, dimension=1),
        gd.Hyperbolic(mean_degree=1e-9, exponent=3),
    ],
    ids=repr,
)
def test_a_vanishing_reach_is_not_rounded_up_to_one_step_of_a_coordinate(model):
    assert model.sample(n=300_000, rng=1).m == 0


@pytest.mark.parametrize("model", MODELS[:6], ids=repr)
def test_the_greatest_mean_degree_is_reached_and_no_more_is_promised(model):
    assert dataclasses.replace(model, mean_degree=4).sample(n=5, rng=1).m == 10
    assert dataclasses.replace(model, mean_degree=48.99).sample(n=50, rng=1).m >= 1220
    with pytest.raises(ValueError, match=r"at most 4 .* not 4\.5"):
        dataclasses.replace(model, mean_degree=4.5).sample(n=5, rng=1)


@pytest.mark.parametrize("temperature", [0, 0.5])
def test_a_disk_states_the_most_that_it_can_join(temperature):
    model = gd.Hyperbolic(mean_degree=400, exponent=2.5, temperature=temperature)
    with pytest.raises(ValueError, match="not 400") as refusal:
        model.sample(n=500, rng=1)
    most = float(re.search(r"at most ([\d.]+)", str(refusal.value))[1])
    graph = dataclasses.replace(model, mean_degree=most - 0.01).sample(n=500, rng=1)
    assert abs(graph.m - 250 * most) < 4.5 * math.sqrt(250 * most)


@pytest.mark.parametrize("kind", [gd.GIRG, gd.Hyperbolic])
def test_degrees_have_the_exponent(kind):
    degrees = kind(mean_degree=20, exponent=2.5).sample(n=200_000, rng=1).degrees
    tail = degrees[degrees >= 200]
    assert abs(1 / np.log(tail / 199.5).mean() - 1.5) < 4.5 * 1.5 / math.sqrt(len(tail))


@pytest.mark.parametrize(("radius", "exponent"), [(1, 2.2), (12, 2.2), (12, 30)])
def test_hyperbolic_radii_follow_their_law(radius, exponent):
    radii = gd.Hyperbolic(radius=radius, exponent=exponent).population(20_000, 1).marks()["radius"]
    alpha = (exponent - 1) / 2
    shares = (np.cosh(alpha * radii) - 1) / (np.cosh(alpha * radius) - 1)
    assert stats.kstest(shares, "uniform").pvalue > 1e-4


def test_a_graph_follows_from_its_marks():
    graph = gd.Geometric(radius=0.1, dimension=3).sample(n=500, rng=1)
    assert_same_edges(graph.edges, girg_chances(graph.marks, 0.1**3))


@each_model
def test_models_are_values(model, tmp_path):
    model.save(tmp_path / "model.json")
    assert gd.load(tmp_path / "model.json") == pickle.loads(pickle.dumps(model)) == model
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.temperature = 0.3
    graph = model.sample(n=100, rng=1)
    copy = pickle.loads(pickle.dumps(graph))
    np.testing.assert_array_equal(copy.marks["weight"], graph.marks["weight"])


@pytest.mark.parametrize(
    ("kind", "parameters", "message"),
    [
        (gd.Geometric, {}, "one of radius or mean_degree"),
        (gd.Geometric, {"radius": 0.1, "mean_degree": 3}, "one of radius or mean_degree"),
        (gd.Geometric, {"radius": -1}, "radius .* at least 1e-15, not -1"),
        (gd.Geometric, {"radius": 0.1, "dimension": 9}, "dimension .* from 1 to 8, not 9"),
        (gd.GIRG, {"mean_degree": math.nan, "exponent": 3}, "mean_degree .* not nan"),
        (gd.GIRG, {"mean_degree": 5, "exponent": 2}, "exponent .* above 2, not 2"),
        (gd.GIRG, {"mean_degree": 5, "exponent": 3, "temperature": 2}, "at most 1, not 2"),
        (gd.Hyperbolic, {"exponent": 3}, "one of mean_degree or radius"),
        (gd.Hyperbolic, {"radius": 100, "exponent": 3}, "at most 80, not 100"),
        (gd.Hyperbolic, {"radius": 9, "exponent": 3, "temperature": -1}, "at least 0 .* not -1"),
    ],
)
def test_parameters_outside_their_domains(kind, parameters, message):
    with pytest.raises(ValueError, match=message):
        kind(**parameters)


def test_a_reach_wider_than_the_space_joins_each_pair_once():
    assert_same_edges(gd.Geometric(radius=0.6, dimension=1).sample(n=5).edges, np.ones((5, 5)))


def test_every_pair_of_four_nodes_is_joined_half_the_time():
    model = gd.CoLaS(rho=100, lam=50, link="linear")
    chances = np.full((4, 4), 0.5)
    assert_frequencies(lambda seed: model.sample(n=4, rng=seed).edges, chances, samples=500)


@pytest.mark.parametrize("dimension", [1, 2, 3])
@pytest.mark.parametrize("radius", [0.3, 0.01, 1e-6])
def test_given_points_just_within_reach_across_the_wrap_around(dimension, radius):
    generator = np.random.default_rng(1)
    near = generator.uniform(-radius, radius, (200, dimension))
    steps = generator.normal(size=near.shape)
    steps *= radius / np.linalg.norm(steps, axis=1, keepdims=True)
    steps *= generator.choice([1 - 1e-8, 1 + 1e-8], (200, 1))
    points = np.vstack([near % 1, (near + steps) % 1, np.zeros(dimension), np.ones(dimension)])
    graph = gd.Geometric(radius=radius, dimension=dimension).sample_from_marks(positions=points)
    assert_same_edges(graph.edges, girg_chances(graph.marks, radius**dimension))


def test_given_weights_keep_their_nodes_and_the_mean_degree():
    generator = np.random.default_rng(1)
    n = 100_000
    weights, positions = 1e-6 * generator.lognormal(0, 1.5, n), generator.random((n, 2))
    model = gd.GIRG(mean_degree=8, exponent=3)
    graph = model.sample_from_marks(positions=positions, weights=weights)
    assert abs(graph.m - 4 * n) < 4.5 * math.sqrt(4 * n)
    assert np.corrcoef(graph.degrees, weights)[0, 1] > 0.95
    np.testing.assert_array_equal(graph.marks["position"], positions)


def test_given_marks_in_a_disk():
    generator = np.random.default_rng(1)
    radii = np.append([0.01, 8], generator.uniform(0, 8, 300))
    turns = generator.random(len(radii))
    graph = gd.Hyperbolic(radius=8, exponent=3).sample_from_marks(
        positions=turns, weights=np.exp((8 - radii) / 2)
    )
    assert_same_edges(graph.edges, hyperbolic_chances(radii, 2 * np.pi * turns, 8, 0))


def test_tiny_given_weights_or_none_at_all_give_an_empty_graph():
    model = gd.CoLaS(dimension=1, rho=1, lam=100)
    assert model.sample_from_marks(positions=[0.1, 0.2, 0.3], weights=[1e-17] * 3).m == 0
    assert model.sample_from_marks(positions=[]).n == 0


@pytest.mark.parametrize(
    ("model", "marks", "message"),
    [
        (MODELS[4], {"weights": [1, -1, 1]}, "weights must be above 0 .* not -1"),
        (MODELS[4], {"weights": [1, 1]}, r"shape \(3,\), not \(2,\)"),
        (MODELS[4], {"positions": [0, math.nan]}, "from 0 to 1, not nan"),
        (MODELS[3], {}, r"shape \(n, 2\), not \(3, 1\)"),
        (gd.Geometric(radius=1, dimension=1), {"weights": [1, 2, 3]}, "has no weights"),
        (MODELS[6], {}, "give the disk's radius"),
        (gd.Hyperbolic(radius=2, exponent=3), {"weights": [1, 2, 3]}, "1 to 2.71828, not 3"),
    ],
)
def test_bad_marks(model, marks, message):
    with pytest.raises(ValueError, match=message):
        model.sample_from_marks(**{"positions": [0.1, 0.2, 0.3]} | marks)
