"""Class labels of a chosen homophily, and features that hint at them, for graph learning."""

import numpy as np

from graphdial.engine.streams import stream_key, uniforms
from graphdial.graph import Graph
from graphdial.io.convert import as_graph
from graphdial.measures.adjacency import adjacency
from graphdial.runtime.arrays import Array, Ints
from graphdial.runtime.checks import real_number, whole_number
from graphdial.runtime.compiled import kernel
from graphdial.runtime.memory import require_memory
from graphdial.runtime.seeds import Rng, seed_from

_MOST_SWEEPS = 20
_AT_RANDOM, _APART, _TOGETHER = 0, -1, 1
_LARGEST_CLASS = 1.25
"""Beside an equal share. Otherwise one class of all the nodes would be perfect homophily."""


def node_labels(
    graph: object,
    *,
    classes: int,
    homophily: float = 0.7,
    features: int = 0,
    separation: float = 1.0,
    rng: Rng = None,
) -> dict[str, Array]:
    """Return a ``label`` for each node, such that a share ``homophily`` of the edges joins equals.

    Labels start as equal stretches of the nodes' positions, if the graph has any. Nodes then change
    label one by one until the share is met: at random, or to be like or unlike their neighbours.

    Parameters
    ----------
    classes
        The number of labels. Classes are of nearly equal size.
    features
        If above 0, ``features`` has this many columns: the class's centre plus unit normal noise.
    separation
        The typical distance between two classes' centres.

    Raises
    ------
    ValueError
        If the graph does not allow this homophily. The message gives the nearest found.

    Examples
    --------
    >>> import graphdial as gd
    >>> graph = gd.dial(n=2000, mean_degree=10, clustering=0.3).sample(rng=1)
    >>> label = gd.node_labels(graph, classes=4, homophily=0.6, rng=1)["label"]
    >>> round(float((label[graph.edges[:, 0]] == label[graph.edges[:, 1]]).mean()), 2)
    0.6
    """
    graph, seed = as_graph(graph), seed_from(rng)
    classes = whole_number("classes", classes, at_least=2, at_most=max(graph.n, 2))
    homophily = real_number("homophily", homophily, at_least=0, at_most=1)
    features = whole_number("features", features)
    separation = real_number("separation", separation, at_least=0)
    require_memory(8 * features * graph.n, f"{features:,} features for {graph.n:,} nodes")

    generator = np.random.default_rng(seed)
    found: dict[str, Array] = {"label": _labels(graph, classes, homophily, seed, generator)}
    if features:
        centres = (
            generator.standard_normal((classes, features)) * separation / np.sqrt(2 * features)
        )
        noise = generator.standard_normal((graph.n, features), np.float32)
        found["features"] = noise + centres.astype(np.float32)[found["label"]]
    return found


def _labels(
    graph: Graph, classes: int, homophily: float, seed: int, generator: np.random.Generator
) -> Ints:
    positions = graph.marks.get("position")
    along = (
        uniforms(stream_key(seed, "labels"), 0, graph.n) if positions is None else positions[:, 0]
    )
    rank, starts, neighbours = adjacency(graph, None, both_ways=True)
    labels = np.empty(graph.n, np.int64)
    labels[rank[along.argsort(kind="stable")]] = np.arange(graph.n) * classes // max(graph.n, 1)
    alike = int(
        np.count_nonzero(labels[rank[graph.edges[:, 0]]] == labels[rank[graph.edges[:, 1]]])
    )

    wanted, room = round(homophily * graph.m), int(np.ceil(_LARGEST_CLASS * graph.n / classes))
    allowed = max(0.005 * graph.m, 2)
    for sweep in range(_MOST_SWEEPS):
        if abs(alike - wanted) <= allowed / 5:
            break
        way = _TOGETHER if alike < wanted else _APART if sweep else _AT_RANDOM
        order, offers = generator.permutation(graph.n), generator.integers(classes, size=graph.n)
        sizes, tally = np.bincount(labels, minlength=classes), np.zeros(classes, np.int64)
        alike = _relabel(
            starts, neighbours, order, offers, way, alike, wanted, room, labels, sizes, tally
        )
    if abs(alike - wanted) > allowed:
        raise ValueError(
            f"a homophily of {homophily:g} is out of reach with {classes} classes on this graph; "
            f"the nearest found is {alike / graph.m:.3f}"
        )
    by_node: Ints = labels[rank]
    return by_node


@kernel
def _relabel(
    starts: Ints,
    neighbours: Ints,
    order: Ints,
    offers: Ints,
    way: int,
    alike: int,
    wanted: int,
    room: int,
    labels: Ints,
    sizes: Ints,
    tally: Ints,
) -> int:
    """Offer each node a label, and return the number of edges between equals."""
    for node in order:
        around, old, new = neighbours[starts[node] : starts[node + 1]], labels[node], offers[node]
        for other in around:
            tally[labels[other]] += 1
        for other in around:
            label = labels[other]
            if way == _TOGETHER and tally[label] > tally[new] and sizes[label] < room:
                new = label
        change = tally[new] - tally[old]
        for other in around:
            tally[labels[other]] = 0
        helps = change * way >= 0 and abs(alike + change - wanted) <= abs(alike - wanted)
        if helps and sizes[new] < room:
            labels[node], alike = new, alike + change
            sizes[old] -= 1
            sizes[new] += 1
        if alike == wanted:
            break
    return alike
