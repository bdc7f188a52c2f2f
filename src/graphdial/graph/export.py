"""A graph as other libraries hold it, and the names that its data go by there and in files.

The methods of `Graph` that call the ``to_`` functions say what each returns.
"""

import itertools
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Protocol

import numpy as np

from graphdial.runtime.arrays import Array, Edges, Ints, id_type
from graphdial.runtime.extras import require_extra
from graphdial.runtime.memory import require_memory

LAYER = "layer_"
"""What comes before a layer's name, to name the edges' column of it."""
SIDE = "bipartite"
"""The node attribute that holds the sides, as in NetworkX."""

_FEATURE = re.compile(r"features_\d+")


class Carrier(Protocol):
    """The parts of a `Graph` that are exported."""

    n: int
    pairs: Edges
    directed: bool
    weights: Array | None
    layers: Mapping[str, Array]
    sides: Ints | None
    attributes: Mapping[str, Any]
    labels: Array | None


def edge_data(graph: Carrier) -> dict[str, Array]:
    """Return the weights and the layers as columns."""
    weights = {} if graph.weights is None else {"weight": graph.weights}
    return weights | {LAYER + name: flags for name, flags in graph.layers.items()}


def node_data(graph: Carrier, side: str = SIDE) -> dict[str, Any]:
    """Return the sides and the attributes as columns."""
    if graph.sides is None:
        return dict(graph.attributes)
    return {side: graph.sides, **apart_from([side], graph.attributes)}


def apart_from(taken: Collection[str], columns: Mapping[str, Any]) -> dict[str, Any]:
    """Return columns by name, with an underscore after each name that means something else."""
    found = {}
    for name, values in columns.items():
        key = name
        while key in taken or (key != name and key in columns):
            key += "_"
        found[key] = values
    return found


def dense(values: Any) -> Array:
    """Return a column or a matrix, which may be sparse, as an array."""
    if hasattr(values, "toarray"):
        size = values.dtype.itemsize * values.shape[0] * values.shape[1]
        require_memory(size, f"writing out a sparse matrix of shape {values.shape}")
        values = values.toarray()
    return np.asarray(values)


def spread(columns: Mapping[str, Any]) -> dict[str, Array]:
    """Return columns with each matrix ``x`` spread over ``x_0``, ``x_1`` and so on."""
    flat: dict[str, Array] = {}
    for name, values in columns.items():
        values = dense(values)
        if values.ndim == 1:
            flat[name] = values
        else:
            flat |= apart_from(columns, {f"{name}_{i}": part for i, part in enumerate(values.T)})
    return flat


def gathered(columns: Mapping[str, Any]) -> dict[str, Any]:
    """Undo `spread` for the features."""
    parts = [f"features_{i}" for i in range(sum(bool(_FEATURE.fullmatch(n)) for n in columns))]
    if not parts or "features" in columns or not columns.keys() >= set(parts):
        return dict(columns)
    others = {name: columns[name] for name in columns if not _FEATURE.fullmatch(name)}
    return {**others, "features": np.column_stack([columns[name] for name in parts])}


def records(columns: Mapping[str, Any], count: int) -> Iterable[dict[str, Any]]:
    """Return each row's values by name, without those that are missing."""
    if not columns:
        return itertools.repeat({}, count)
    rows = zip(*(dense(values).tolist() for values in columns.values()), strict=True)
    return (
        {
            key: item
            for key, item in zip(columns, row, strict=True)
            if item is not None and item == item
        }
        for row in rows
    )


def check_distinct(names: list[Any]) -> None:
    """Refuse names that would merge two nodes wherever nodes go by name."""
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        raise ValueError(
            f"several nodes are named {name!r:.60}, and would become one; "
            "give them distinct names, or none with graph.replace(labels=None)"
        )


def carried(graph: Carrier) -> list[str]:
    """Return the names of what a graph has besides its edges."""
    present = {
        "direction": graph.directed,
        "weights": graph.weights is not None,
        "layers": bool(graph.layers),
        "sides": graph.sides is not None,
        "attributes": bool(graph.attributes),
        "labels": graph.labels is not None,
    }
    return [name for name, is_present in present.items() if is_present]


def both_ways(graph: Carrier, dtype: type[np.integer[Any]]) -> tuple[Ints, dict[str, Array]]:
    """Return the arcs as two rows, an edge being two arcs, and their `edge_data`."""
    if graph.directed:
        return graph.pairs.T.astype(dtype, order="C"), edge_data(graph)
    m = len(graph.pairs)
    ends = np.empty((2, 2 * m), dtype)
    ends[:, :m], ends[:, m:] = graph.pairs.T[::-1], graph.pairs.T
    return ends, {name: np.tile(values, 2) for name, values in edge_data(graph).items()}


def to_networkx(graph: Carrier) -> Any:
    require_extra("networkx", "to_networkx()", "networkx")
    import networkx

    names = list(range(graph.n)) if graph.labels is None else graph.labels.tolist()
    check_distinct(names)
    theirs = networkx.DiGraph() if graph.directed else networkx.Graph()
    theirs.add_nodes_from(zip(names, records(node_data(graph), graph.n), strict=True))
    data = [records(columns, len(graph.pairs))] if (columns := edge_data(graph)) else []
    theirs.add_edges_from(zip(*_named_pairs(graph).T.tolist(), *data, strict=True))
    return theirs


def to_igraph(graph: Carrier) -> Any:
    import igraph

    theirs = igraph.Graph(n=graph.n, directed=graph.directed)
    theirs.add_edges(zip(*graph.pairs.T.tolist(), strict=True))
    for name, values in edge_data(graph).items():
        theirs.es[name] = values.tolist()
    for name, values in apart_from(["name"], node_data(graph, "type")).items():
        is_sides = values is graph.sides
        theirs.vs[name] = (values.astype(bool) if is_sides else dense(values)).tolist()
    if graph.labels is not None:
        theirs.vs["name"] = [str(label) for label in graph.labels.tolist()]
    return theirs


def to_networkit(graph: Carrier) -> Any:
    import networkit

    theirs = networkit.Graph(graph.n, weighted=graph.weights is not None, directed=graph.directed)
    if len(graph.pairs):
        ends = tuple(np.ascontiguousarray(graph.pairs.T, dtype=np.uint64))
        theirs.addEdges(ends if graph.weights is None else (graph.weights.astype(float), ends))
    labels = {} if graph.labels is None else {"label": graph.labels}
    columns = labels | spread(apart_from(labels, node_data(graph)))
    for name, values in columns.items():
        fits_int = values.dtype.kind in "biu" and np.abs(values * 1.0).max(initial=0) < 2**31
        kind = int if fits_int else float if values.dtype.kind == "f" else str
        attribute = theirs.attachNodeAttribute(name, kind)
        for node, value in enumerate(values.tolist()):
            if value is not None:
                attribute[node] = kind(value)
    _warn_of_dropping(graph, "a NetworKit graph", "layers")
    return theirs


def to_scipy(graph: Carrier) -> Any:
    from scipy.sparse import csr_array

    ends, data = both_ways(graph, id_type(graph.n))
    values = data["weight"].astype(float) if "weight" in data else np.ones(ends.shape[1])
    _warn_of_dropping(graph, "a matrix", "layers", "sides", "attributes")
    return csr_array((values, tuple(ends)), shape=(graph.n, graph.n))


def to_pandas(graph: Carrier) -> Any:
    import pandas

    if graph.labels is not None:
        check_distinct([str(label) for label in graph.labels.tolist()])
    sources, targets = _named_pairs(graph, left_first(graph, graph.pairs)).T
    frame = pandas.DataFrame({"source": sources, "target": targets, **edge_data(graph)}, copy=True)
    is_two_mode = graph.sides is not None and not graph.directed
    frame.attrs["graphdial"] = {"directed": graph.directed, "bipartite": is_two_mode}
    _warn_of_dropping(graph, "a table of edges", "attributes", *["sides"] * graph.directed)
    if lost := graph.n - np.count_nonzero(np.bincount(graph.pairs.ravel())):
        warnings.warn(f"a table of edges cannot hold isolated nodes ({lost:,} here)", stacklevel=3)
    return frame


def to_pyg(graph: Carrier) -> Any:
    import torch
    from torch_geometric.data import Data

    def tensor(values: Any) -> Any:
        values = dense(values)
        if values.dtype.kind not in "biuf":
            return values.tolist()
        return torch.tensor(values, dtype=torch.float32 if values.dtype.kind == "f" else None)

    ends, data = both_ways(graph, np.int64)
    theirs = Data(edge_index=torch.from_numpy(ends), num_nodes=graph.n)
    for name, values in data.items():
        is_weight = name == "weight"
        theirs[f"edge_{name}"] = tensor(values.astype(float) if is_weight else values)
    reserved = [*dir(theirs), "x", "y", "edge_index", "node_name", "directed"]
    for name, values in apart_from(reserved, node_data(graph)).items():
        if name == "features":
            theirs.x = tensor(dense(values).astype(np.float32).reshape(graph.n, -1))
        else:
            is_target = name == "label" and values.dtype.kind in "biuf"
            theirs["y" if is_target else name] = tensor(values)
    if graph.labels is not None:
        theirs.node_name = tensor(graph.labels)
    if graph.directed:
        theirs.directed = True
    return theirs


def left_first(graph: Carrier, pairs: Edges) -> Edges:
    """Return the edges of a bipartite graph with the end on side 0 first. Arcs stay as they are."""
    if graph.sides is None or graph.directed:
        return pairs
    return np.where(graph.sides.take(pairs[:, :1]), pairs[:, ::-1], pairs)


def _named_pairs(graph: Carrier, pairs: Edges | None = None) -> Array:
    pairs = graph.pairs if pairs is None else pairs
    return pairs if graph.labels is None else graph.labels[pairs]


def _warn_of_dropping(graph: Carrier, holder: str, *kinds: str) -> None:
    if lost := [kind for kind in carried(graph) if kind in kinds]:
        warnings.warn(f"{holder} cannot hold the graph's {', '.join(lost)}", stacklevel=4)
