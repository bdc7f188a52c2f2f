"""The solved sampler against all pairs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphdial as gd
from graphdial.engine.solved import sampler, weights
from graphdial.engine.solved.recipe import Band, Census, Recipe
from graphdial.engine.solved.ring import Ring
from graphdial.engine.solved.sampler import SolvedDraw
from graphdial.engine.solved.shortcuts import shortcuts
from graphdial.engine.solved.stubs import deal_stubs, matched_pairs
from graphdial.engine.solved.tiling import Tiling, tiling_for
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
        pairs, scores = draw.proposer.within(
            draw.proposer.sorted(0), members, members.clump_edges, 1
        )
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
    monkeypatch.setattr(sampler, "tiling_for", lambda recipe: Tiling(8))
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
    monkeypatch.setattr(sampler, "tiling_for", lambda recipe: Tiling(32))
    monkeypatch.setattr(SolvedDraw, "regions", 8)
    model = gd.Dialled(n=40_000, mean_degree=8, exponent=2.8, rank_assortativity=mixing)
    draw = SolvedDraw(model.recipe(model.n, Knobs(-0.3, -0.3)), 3)
    borders = [len(draw.proposer.border(draw.proposer.sorted(tile))) for tile in range(32)]
    shared = sum(draw.proposer.hubs(tile).tile.layer_starts[-1] for tile in range(32))
    assert np.median(borders) <= 8
    assert 0 < shared <= model.n / 32
    assert np.array_equal(by_regions(draw), draw.edges(1))


@pytest.mark.parametrize("level", [-2.6, -2, -1.95, -1.6])
def test_stubs_keep_the_degrees_and_the_mixing_of_independent_shortcuts(monkeypatch, level):
    model = gd.Dialled(n=40_000, mean_degree=12, exponent=2.8, rank_assortativity=0.25)
    recipe = model.recipe(model.n, Knobs(level, level))
    independent = gd.Graph(model.n, SolvedDraw(recipe, 3).edges(1))
    monkeypatch.setattr(sampler, "tiling_for", lambda recipe: Tiling(8, stubs=True))
    monkeypatch.setattr(SolvedDraw, "regions", 4)
    draw = SolvedDraw(recipe, 3)
    graph = gd.Graph(model.n, edges := draw.edges(2))
    assert not graph.dropped
    assert model.degree_error(graph.degrees) < 0.01
    error = np.sqrt(2 / graph.m)
    assert gd.rank_assortativity(graph) == pytest.approx(
        gd.rank_assortativity(independent), abs=4 * error
    )
    assert np.array_equal(by_regions(draw), edges)


def test_stubs_join_every_pair_of_two_classes_alike():
    recipe, runs = two_classes(shortcut=0.005), 400
    counts = np.zeros((500, 500))
    for seed in range(runs):
        ring = Ring(recipe, 1, seed)
        pairs = matched_pairs(deal_stubs(recipe, ring, np.uint64(seed)), 0, ring.n)
        counts[pairs[:, 0], pairs[:, 1]] += 1
    assert np.array_equal(counts, counts.T)
    across = counts[:200, 400:]
    # The first kind has 4 of the 4.5 stubs that its class has on average.
    expected = runs * recipe.shortcuts[0, 1] * 4 / 4.5
    assert across.mean() == pytest.approx(expected, abs=4 * np.sqrt(expected / across.size))
    # Each node's stubs are a whole number, so the pairs are alike given the two ends' totals.
    given_totals = np.outer(across.sum(axis=1), across.sum(axis=0)) / across.sum()
    dispersion = np.mean((across - given_totals) ** 2 / given_totals)
    assert dispersion == pytest.approx(1, abs=4 * np.sqrt(2 / across.size))


def test_only_a_large_graph_of_shortcuts_takes_stubs():
    def tiling(n, level=-2, **request):
        model = gd.Dialled(n=n, **{"mean_degree": 40, "exponent": 2.6} | request)
        return tiling_for(model.recipe(n, Knobs(level, level)))

    assert tiling(5 * 10**7) == Tiling(256, stubs=True)
    assert not tiling(10**6).stubs
    assert not tiling(5 * 10**7, level=-0.4).stubs
    assert not tiling(5 * 10**7, connected=True).stubs
