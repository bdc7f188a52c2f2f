import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphdial as gd

PAW = [(0, 1), (1, 2), (0, 2), (2, 3)]


def test_loops_and_repeats_are_dropped_and_counted():
    graph = gd.Graph(4, [*PAW, (3, 3), (1, 0)])
    assert graph == gd.Graph(4, PAW)
    assert (graph.dropped.loops, graph.dropped.repeats) == (1, 1)
    assert not gd.Graph(4, PAW).dropped


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9))), st.sampled_from([1, 2**27, 2**36])
)
def test_edges_are_the_sorted_distinct_pairs(pairs, scale):
    graph = gd.Graph(10 * scale, np.array(pairs, dtype=np.int64) * scale)
    expected = {(min(u, v) * scale, max(u, v) * scale) for u, v in pairs if u != v}
    assert list(map(tuple, graph.edges.tolist())) == sorted(expected)


def test_a_large_input_is_simplified_and_left_unchanged():
    pairs = np.random.default_rng(1).integers(500, size=(100_000, 2), dtype=np.int32)
    before = pairs.copy()
    graph = gd.Graph(501, pairs)
    expected = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0)
    np.testing.assert_array_equal(graph.edges, expected)
    np.testing.assert_array_equal(graph.degrees, np.bincount(expected.ravel(), minlength=501))
    np.testing.assert_array_equal(pairs, before)


@pytest.mark.parametrize(
    ("n", "edges", "cause"),
    [
        (-1, [], "number of nodes"),
        (3, [(0, 3)], "node id 3"),
        (3, [(0, -1)], "node id -1"),
        (3, [(0, 2**32 + 1)], "node id 4294967297"),
        (3, [(0, 1.5)], "not 1.5"),
        (3, [(0, np.nan)], "not nan"),
        (3, [("a", "b")], "whole numbers"),
        (3, [(0, 1, 2)], r"shape \(m, 2\)"),
    ],
)
def test_bad_input_is_named(n, edges, cause):
    with pytest.raises(ValueError, match=cause):
        gd.Graph(n, edges)


def test_each_node_needs_a_label():
    with pytest.raises(ValueError, match="3 labels"):
        gd.Graph(3, [], labels=["a"])


def test_equality_ignores_the_order_of_edges_only():
    paw = gd.Graph(4, PAW)
    assert paw == gd.Graph.from_simple(4, np.array(PAW)[::-1, ::-1])
    assert paw != gd.Graph(5, PAW)
    assert paw != gd.Graph(4, [*PAW[:3], (1, 3)])
    assert paw != gd.Graph(4, PAW, labels="abcd")


def test_pickling_keeps_marks_that_a_closure_gives():
    graph = gd.Graph.from_simple(
        4, np.array(PAW), marks=lambda: {"weight": np.arange(4)}, provenance={"seed": 1}
    )
    copy = pickle.loads(pickle.dumps(graph))
    assert (copy, copy.provenance) == (graph, {"seed": 1})
    assert copy.marks["weight"].tolist() == [0, 1, 2, 3]


def test_the_notebook_view_keeps_labels_as_text():
    view = gd.Graph(2, [(0, 1)], labels=["<script>", "b"])._repr_html_()
    assert "&lt;script&gt;" in view
    assert "<script>" not in view


def test_a_graph_cannot_be_changed_through_its_arrays_or_the_callers():
    pairs, weights, ages = np.array(PAW, np.int32), np.arange(4.0), np.arange(4)
    graphs = [
        gd.Graph(4, pairs, weights=weights, attributes={"age": ages}),
        gd.Graph.from_simple(4, pairs, weights=weights, attributes={"age": ages}),
    ]
    expected = gd.Graph(4, PAW, weights=[0, 1, 2, 3], attributes={"age": range(4)})
    pairs[:], weights[:], ages[:] = 9, 9, 9
    for graph in graphs:
        for array in graph.edges, graph.degrees, graph.weights, graph.attributes["age"]:
            with pytest.raises(ValueError, match="read-only"):
                array.sort()
        with pytest.raises(AttributeError, match="cannot be changed"):
            graph.edges = pairs
        assert graph == expected


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(-9, 9))),
    st.booleans(),
    st.sampled_from([1, 2**28, 2**36]),
)
def test_the_weights_of_repeats_add_up(rows, directed, scale):
    expected = {}
    for u, v, weight in rows:
        if u != v:
            pair = tuple(end * scale for end in ((u, v) if directed else sorted((u, v))))
            expected[pair] = expected.get(pair, 0) + weight
    table = np.array(rows, np.int64).reshape(-1, 3)
    graph = gd.Graph(6 * scale, table[:, :2] * scale, directed, table[:, 2])
    found = zip(map(tuple, graph.pairs.tolist()), graph.weights.tolist(), strict=True)
    assert list(found) == sorted(expected.items())
