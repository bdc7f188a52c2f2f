"""The solved sampler against all pairs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphdial as gd
from graphdial.engine.solved import sampler, weights
from graphdial.engine.solved.recipe import Band, Census, Recipe
from graphdial.engine.solved.sampler import SolvedDraw
from graphdial.engine.solved.shortcuts import shortcuts
from graphdial.models.tuned.calibration import Knobs


def pairs_of(edges):
    return {tuple(pair) for pair in np.sort(edges, axis=1).tolist()}


def two_classes(core=0.0, halo=0.0, keep=0.25, shortcut=0.0, same_side=1.0):
    ones = np.ones((2, 2))
    kinds = np.array([4, 5, 12]), np.array([200, 200, 100]), np.ones(3, int), np.ones(3)
    census = Census(*kinds, np.array([0, 0, 1]), np.zeros(2, bool))
    affinity = np.array([[1, 2], [2, 5.0]])
    bands = Band(core * affinity, ones), Band(halo * affinity, keep * ones)
    return Recipe(census, bands, shortcut * affinity, same_side * ones, 1, np.zeros(2))


def in_reach(recipe, members, band, weight):
    """The pairs whose distance is at most reach · w · w′, by testing them all."""
    apart = np.abs(np.subtract.outer(members.positions, members.positions))
    reach = recipe.bands[band].reach[np.ix_(members.classes, members.classes)]
    return np.triu(np.minimum(apart, 1 - apart) <= reach * weight, 1)


@pytest.mark.parametrize("seed", range(3))
def test_every_edge_follows_from_the_marks_and_the_rule(seed, monkeypatch):
    monkeypatch.setattr(sampler, "spoils_distribution", lambda *_: False)
    recipe = two_classes(core=0.0075)
    draw = SolvedDraw(recipe, seed)
    members = draw.ring.members(0)
    ids = draw.ring.ids_of(members.numbers)
    solved = draw.marks()["weight"][ids] / recipe.census.mean_free_degrees[members.classes]
    slack = recipe.census.slack[np.ix_(members.classes, members.classes)]
    proposed = slack * np.outer(members.weights, members.weights)
    products = np.minimum(np.outer(solved, solved), proposed)
    # Solved weights can settle within single-precision rounding of a score.
    sure, possible = (
        pairs_of(ids[np.argwhere(in_reach(recipe, members, 0, products * (1 + margin)))])
        for margin in (-1e-6, 1e-6)
    )
    assert sure <= pairs_of(draw.edges(1)) <= possible
    assert len(sure) > 0.98 * len(possible)


def test_the_halo_keeps_pairs_in_reach_at_its_chance():
    recipe = two_classes(halo=0.0075)
    kept = possible = 0
    for seed in range(10):
        draw = SolvedDraw(recipe, seed)
        members = draw.ring.members(0)
        pairs, scores = draw.proposer.within(draw.proposer.sorted(0), members, 1)
        near = pairs_of(np.argwhere(in_reach(recipe, members, 1, 1.0)))
        chosen = pairs_of(pairs[scores <= 1])
        assert chosen <= near
        kept, possible = kept + len(chosen), possible + len(near)
    assert kept / possible == pytest.approx(0.25, abs=4 * np.sqrt(0.25 * 0.75 / possible))


def test_shortcuts_reach_every_pair_at_its_chance():
    firsts, chances = np.array([0, 2, 4, 5, 7]), np.array([[0.5, 0.2], [0.2, 0.9]])
    classes, runs, counts = [0, 0, 1, 1, 0, 1, 1], 2000, np.zeros((7, 7))
    for seed in range(runs):
        for tiles in (0, 0), (0, 1), (1, 1):
            np.add.at(counts, tuple(shortcuts(np.uint64(seed), firsts, chances, *tiles).T), 1)
    expected = np.tril(chances[np.ix_(classes, classes)], -1)
    assert (np.abs(counts / runs - expected) <= 4 * np.sqrt(expected * (1 - expected) / runs)).all()


def test_two_sides_close_no_triangle():
    def triangles(same_side):
        edges = SolvedDraw(two_classes(core=0.015, same_side=same_side), 1).edges(1)
        return gd.triangles(gd.Graph(500, edges))

    assert triangles(0.0) == 0 < triangles(0.3) < triangles(1.0)


@given(st.integers(0, 2**32), st.integers(2, 30))
def test_solved_lists_give_exactly_the_pairs_under_their_weights(seed, n):
    rng = np.random.default_rng(seed)
    pairs = rng.integers(n, size=(4 * n, 2), dtype=np.int32)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    scores = rng.random(len(pairs), np.float32) * 3
    solver = weights.Solver(pairs, scores, rng.integers(4, size=n), np.ones(n)).solve()
    edges, solved = solver.edges(np.arange(n, dtype=np.int32)), solver.weights
    reference = pairs_of(pairs[scores <= solved[pairs[:, 0]] * solved[pairs[:, 1]]])
    assert pairs_of(edges) == reference
    assert len(edges) == len(reference)


@pytest.mark.parametrize("knobs", [Knobs(-0.4, -0.4), Knobs(0.5, 0.0), Knobs(-0.5, -2.8)])
def test_tiles_keep_the_degrees_the_component_and_the_edges(monkeypatch, knobs):
    monkeypatch.setattr(sampler, "tiles_for", lambda recipe: 8)
    monkeypatch.setattr(SolvedDraw, "regions", 4)
    model = gd.Dialled(n=12_000, mean_degree=12, exponent=3, connected=True, communities=5)
    recipe = model.recipe(model.n, knobs)
    if knobs.high_level < -2:
        recipe = recipe._replace(shortcuts=recipe.shortcuts / 2)
    draw = SolvedDraw(recipe, 3)
    edges = draw.edges(1)
    graph = gd.Graph(model.n, edges)
    assert graph.m == len(edges)
    assert gd.giant_share(graph) == 1
    if knobs.high_level > -2:
        assert gd.degree_ks(graph, np.repeat(*model.degree_histogram(model.n))) < 0.02
    assert all(np.array_equal(draw.edges(threads), edges) for threads in (2, 7))
    assert np.array_equal(by_regions(draw), edges)


def by_regions(draw):
    hubs = [draw.hubs(region) for region in range(draw.regions)]
    chunks = [chunk for region in range(draw.regions) for chunk in draw.region_chunks(region, hubs)]
    return np.concatenate(chunks)


@pytest.mark.parametrize("mixing", [-0.4, 0.3])
def test_a_region_makes_its_border_again_and_takes_hubs_from_the_rest(monkeypatch, mixing):
    monkeypatch.setattr(sampler, "tiles_for", lambda recipe: 32)
    monkeypatch.setattr(SolvedDraw, "regions", 8)
    model = gd.Dialled(n=40_000, mean_degree=8, exponent=2.8, rank_assortativity=mixing)
    draw = SolvedDraw(model.recipe(model.n, Knobs(-0.3, -0.3)), 3)
    borders = [len(draw.proposer.border(draw.proposer.sorted(tile))) for tile in range(32)]
    shared = sum(draw.proposer.hubs(tile).tile.layer_starts[-1] for tile in range(32))
    assert np.median(borders) <= 8
    assert 0 < shared <= model.n / 32
    assert np.array_equal(by_regions(draw), draw.edges(1))
