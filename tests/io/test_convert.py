import igraph
import networkit
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse

import graphdial as gd

PAW = [(0, 1), (1, 2), (0, 2), (2, 3)]


@pytest.mark.parametrize("library", ["networkx", "igraph", "networkit", "scipy"])
@pytest.mark.parametrize("graph", [gd.Graph(5, PAW), gd.Graph(2, []), gd.Graph(0, [])])
def test_round_trips_keep_isolated_nodes_and_drop_nothing(library, graph):
    back = gd.as_graph(getattr(graph, f"to_{library}")())
    assert back == graph
    assert not back.dropped


@pytest.mark.parametrize("library", ["networkx", "igraph", "pandas"])
def test_round_trips_keep_labels(named, library):
    graph = gd.Graph(4, PAW, labels=["007", "7", "c", "d"])
    assert named(gd.as_graph(getattr(graph, f"to_{library}")())) == named(graph)


def test_edge_index_has_both_directions():
    index = gd.Graph(4, PAW).to_edge_index()
    assert index.dtype == np.int64
    assert sorted(map(tuple, index.T.tolist())) == sorted(PAW + [(v, u) for u, v in PAW])
    assert gd.as_graph(index) == gd.Graph(4, PAW)


def test_any_hashable_node_is_a_label():
    grid = nx.grid_2d_graph(2, 3)
    assert nx.utils.graphs_equal(gd.as_graph(grid).to_networkx(), grid)


def test_networkx_nodes_that_are_ids_keep_them_in_any_order():
    assert gd.as_graph(nx.Graph([(2, 3), (0, 1), (1, 2), (0, 2)])) == gd.Graph(4, PAW)


def test_direction_and_weights_are_kept_or_reported():
    directed = [
        nx.DiGraph([(0, 1, {"weight": 2})]),
        igraph.Graph([(0, 1)], directed=True, edge_attrs={"weight": [2]}),
        scipy.sparse.csr_matrix([[0, 2], [0, 0]]),
    ]
    for theirs in directed:
        assert gd.as_graph(theirs) == gd.Graph(2, [(0, 1)], directed=True, weights=[2])
        plain = gd.as_graph(theirs, directed=False, weight=False)
        assert plain == gd.Graph(2, [(0, 1)])
        assert str(plain.dropped) == "weights or other edge data, direction"


def test_stored_zeros_are_not_edges():
    assert gd.as_graph(scipy.sparse.coo_array(([0, 1], ([0, 1], [1, 2])), (3, 3))).m == 1


def test_removed_networkit_nodes_leave_no_phantom():
    theirs = networkit.Graph(3)
    theirs.addEdge(0, 2)
    theirs.removeNode(1)
    assert gd.as_graph(theirs).labels.tolist() == [0, 2]


def test_data_frames(named):
    frame = pd.DataFrame({"w": [1, [2]], "from": pd.Categorical(["a", "b"]), "to": ["b", "c"]})
    with pytest.warns(UserWarning, match="DataFrame dropped weights or other edge data"):
        assert named(gd.as_graph(frame)) == "a-b b-c"
    table = pa.table({"x": [5], "y": [6], "z": [7]})
    assert named(gd.as_graph(table, weight="y", columns=["x", "z"])) == "5-7"


@pytest.mark.parametrize(
    ("thing", "cause"),
    [
        ("graph.txt", "graphdial.read"),
        (np.zeros((4, 3)), r"not \(4, 3\)"),
        (scipy.sparse.eye_array(2, 3), "square"),
        (pd.DataFrame({"a": [1, None], "b": [2, 3]}), "'a' has no value in row 1"),
        ([(0, 10**12)], "memory"),
    ],
)
def test_what_is_not_a_graph_is_refused(thing, cause):
    with pytest.raises(ValueError, match=cause):
        gd.as_graph(thing)
