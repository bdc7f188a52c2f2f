"""Graphs whose statistics can be worked out on paper."""

import gc
import math
import pickle
import subprocess
import sys
import weakref

import networkx
import numpy as np
import pytest

import graphdial as gd
from graphdial.measures.degrees import tally_degrees

PAW = [(0, 1), (1, 2), (0, 2), (2, 3)]


@pytest.mark.parametrize(
    "graph",
    [gd.Graph(4, PAW), gd.Graph(4, [*PAW, (3, 3), (1, 0)]), networkx.Graph(PAW), PAW],
    ids=["plain", "loop and repeat", "networkx", "pairs"],
)
def test_the_paw(graph):
    assert gd.measure(graph) == {
        "nodes": 4,
        "edges": 4,
        "mean_degree": 2,
        "max_degree": 3,
        "triangles": 1,
        "transitivity": 3 / 5,
        "clustering": pytest.approx(7 / 12),
        "assortativity": -5 / 7,
        "rank_assortativity": -51 / 70,
    }


def test_degrees_are_correlated_rather_than_their_places_in_a_table():
    assert gd.assortativity([(0, 1), (0, 2), (0, 3), (0, 4), (4, 5)]) == -17 / 23


def test_a_cycle_has_no_assortativity_and_says_why():
    measures = gd.measure(networkx.cycle_graph(5))
    assert math.isnan(measures.assortativity)
    assert measures.undefined.keys() == {"assortativity", "rank_assortativity"}
    assert "same degree" in str(measures)
    assert "same degree" in measures._repr_html_()


@pytest.mark.parametrize(("n", "edges"), [(0, []), (1, []), (3, []), (2, [(0, 1)])])
def test_every_nan_of_a_tiny_graph_has_a_reason(n, edges):
    measures = gd.measure(gd.Graph(n, edges), full=True)
    assert "transitivity" in measures.undefined
    assert measures.undefined.keys() == {k for k, value in measures.items() if math.isnan(value)}
    assert measures.components == n - len(edges)


def test_many_nodes_and_few_edges_do_not_overflow():
    clique = np.argwhere(np.triu(np.ones((5, 5)), 1)) + 69_995
    measures = gd.measure(gd.Graph(70_000, clique))
    assert (measures.triangles, measures.transitivity) == (10, 1)
    assert measures.clustering == 5 / 70_000


def test_a_hub_of_over_two_million_is_exact():
    k = 2_200_000
    spokes = np.stack([np.zeros(k, np.int32), np.arange(1, k + 1, dtype=np.int32)], axis=1)
    star = gd.Graph.from_simple(k + 1, spokes)
    assert gd.assortativity(star) == gd.rank_assortativity(star) == -1
    assert gd.kendall_assortativity(star) == -1

    graph = gd.Graph.from_simple(k + 1, np.concatenate([spokes, [(1, 2)]], dtype=np.int32))
    assert gd.transitivity(graph) == 3 / (math.comb(k, 2) + 2)
    assert gd.local_clustering(graph)[0] == 1 / math.comb(k, 2)
    assert np.bincount(gd.core_numbers(graph)).tolist() == [0, k - 2, 3]


def test_a_long_path_is_searched_to_its_end():
    n = 1500
    counts = gd.distance_counts(networkx.path_graph(n), sources=n)
    assert counts.tolist() == [0, *range(2 * (n - 1), 0, -2)]


def test_degree_ks_takes_graphs_and_sequences():
    assert gd.degree_ks(PAW, np.array([2.0, 2.0, 2.0])) == 0.25
    assert gd.degree_ks([1, 2, 2, 3] * 5, PAW) == 0
    assert math.isnan(gd.degree_ks([], PAW))


@pytest.mark.parametrize("bad", [-1, 1.5, math.nan, math.inf, "x"])
def test_a_bad_degree_is_named(bad):
    with pytest.raises(ValueError, match=f"whole numbers.*{bad}"):
        gd.degree_ks([bad, 2], PAW)


def test_measures_are_read_only_and_pickle():
    measures = gd.measure(PAW)
    assert pickle.loads(pickle.dumps(measures)) == measures
    assert not hasattr(measures, "diameter")
    with pytest.raises(AttributeError):
        measures.edges = 5


def test_remembered_work_cannot_be_changed_and_goes_with_its_graph():
    graph = gd.Graph(4, PAW)
    with pytest.raises(ValueError, match="read-only"):
        gd.node_triangles(graph)[0] = 7
    remembered = weakref.ref(gd.node_triangles(graph))
    del graph
    gc.collect()
    assert remembered() is None


def test_what_the_solvers_call_needs_no_scipy_routine():
    # Numba imports scipy.linalg, which in SciPy 1.15 imports scipy.sparse.
    script = (
        "import sys, scipy.linalg; before = set(sys.modules);"
        f"import graphdial as gd; gd.measure({PAW}); gd.mean_distance({PAW});"
        "assert not {'scipy.sparse', 'scipy.special', 'matplotlib'} & (set(sys.modules) - before)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_small_dense_part_sets_the_spectral_radius():
    n = 200_000
    ring = np.column_stack([np.arange(n), (np.arange(n) + 1) % n])
    clique = n + np.argwhere(np.tri(4, k=-1))
    assert gd.spectral_radius(gd.Graph(n + 4, np.vstack([ring, clique]))) == pytest.approx(3)
    assert gd.spectral_radius(gd.Graph(n, ring[:-1])) == pytest.approx(2, rel=1e-4)


def test_degrees_past_the_table_are_tallied():
    degrees = np.array([3, 2**14, 2**14 - 1, 3, 10**12, 2**14, 0])
    assert [column.tolist() for column in tally_degrees(degrees)] == [
        column.tolist() for column in np.unique(degrees, return_counts=True)
    ]
