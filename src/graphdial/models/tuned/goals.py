"""What a piece is steered towards, and for how long."""

import functools
import itertools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from graphdial.engine.groups import steering
from graphdial.engine.groups.piece import pairs_of
from graphdial.engine.groups.steering import FIRST_CLASS, FIRST_TRIAD, Aims, fathom, steer
from graphdial.engine.groups.ties import IN, OUT, Ties
from graphdial.graph import Graph
from graphdial.measures.directed import CLOSED_TRIADS, triads
from graphdial.measures.mixing import class_pairs
from graphdial.measures.motifs import four_cycles
from graphdial.measures.triangles import node_triangles
from graphdial.models.tuned.classes import scores
from graphdial.models.tuned.degrees import Histogram
from graphdial.models.tuned.layout import Portion
from graphdial.runtime.arrays import Floats, Ints, frozen

STEERED = {
    "transitivity": steering.TRANSITIVITY,
    "bipartite_clustering": steering.TRANSITIVITY,
    "clustering": steering.CLUSTERING,
    "assortativity": steering.ASSORTATIVITY,
    "rank_assortativity": steering.RANK_ASSORTATIVITY,
}
CLOSURES = "transitivity", "clustering", "bipartite_clustering"
TOLERANCE = 0.002
"""Steering stops this near a figure, or within a thirtieth of a low clustering."""
_WORK_AN_EDGE, _LEAST_WORK = 20, 100_000
"""The length of a round of steering, in entries read."""
_EDGES_OF_FULL_EFFORT = 400_000
_ROUNDS_OF_PATIENCE, _FAR_OFF = 4, 0.01
_WEIGHT_OF_CLASSES, _WEIGHT_OF_TRIADS, _WEIGHT_OF_PAIRS = 0.1, 0.01, 0.001
"""What the clustering by class, the triads and the edges between classes count beside a figure."""


class Goals(NamedTuple):
    """The figures to meet, and the tables to stay near meanwhile."""

    figures: Mapping[str, float]
    effort: float
    """The most work to spend on each edge."""
    least_gain: float
    """Steering gives up when the loss falls by a smaller share than this in a few rounds."""
    octaves: int = 20
    """As in `Aims`."""
    class_parts: Floats | None = None
    """[class, 2]: a class's share of the nodes, and their mean clustering."""
    class_ends: Floats | None = None
    segment_ends: Floats | None = None
    """[port, a, b]: the share of all edges' ends that leave an a by a port, for a b."""
    triads: Floats | None = None
    """The shares of the closed triads."""
    segment_weight: float = 0.3
    """How much ``segment_ends`` counts beside the figures."""
    homophily: float | None = None
    """The mean over the nodes of the share of a node's neighbours that are of its segment."""


def tolerance(name: str, target: float) -> float:
    """Return how near to a figure is near enough."""
    return TOLERANCE if "assortativity" in name else min(max(target / 30, 1e-4), TOLERANCE)


def graph_of(ties: Ties, portion: Portion) -> Graph:
    """Return a piece as a graph on its own numbers."""
    sides = portion.piece.sides if portion.piece.sides.any() else None
    pairs, is_directed = frozen(pairs_of(ties)), ties.spare.shape[1] > 1
    return Graph.from_simple(len(portion.ids), pairs, directed=is_directed, sides=sides)


def ends_by_port(graph: Graph, keys: Ints, count: int) -> Floats:
    """Count [port, a, b]: the edges' ends that leave a node with the key a, for one with b."""
    edges = class_pairs(graph.edges, keys, count, 1)
    if not graph.directed:
        return edges[None].astype(float)
    arcs = class_pairs(graph.pairs, keys, count, 1, directed=True)
    mutual = arcs + arcs.T - edges
    return np.array([mutual, arcs - mutual, arcs.T - mutual], float)


def share_between(graph: Graph, groups: Ints) -> float:
    """Return the share of the edges that join two groups."""
    ends = groups[graph.edges]
    return int(np.count_nonzero(ends[:, 0] != ends[:, 1])) / max(graph.m, 1)


def steered(
    ties: Ties,
    portion: Portion,
    whole: Histogram,
    goals: Goals,
    pushes: Mapping[str, float],
    is_alike: bool,
) -> None:
    """Switch a piece's edges until it does its share towards the whole graph's goals.

    That is its share of each figure if the pieces are alike, and otherwise what it has now. In
    both cases it takes on a share of the ``pushes`` too.
    """
    figures = goals.figures.keys() & {*STEERED, "mixing"}
    if (
        not (figures or goals.segment_ends is not None)
        or len(ties.entries) < 2
        or not (is_alike or pushes)
    ):
        return
    edges, marks = len(ties.entries) // 2, np.zeros(len(ties.stops), np.uint8)
    work = max(_WORK_AN_EDGE * edges, _LEAST_WORK)
    aims = aims_of(graph_of(ties, portion), portion, whole, goals, pushes, is_alike)
    bounds, is_connected = portion.piece.realms[-1]
    for low, high in zip(bounds[:-1][is_connected], bounds[1:][is_connected], strict=True):
        root = low + int((ties.stops - ties.starts[:-1])[low:high].argmax()) if high > low else 0
        fathom(ties, root, aims.depths, np.empty(len(marks), np.int32))
    rounds, change = goals.effort * max(edges, _LEAST_WORK) / work, np.empty_like(aims.gaps)
    # The edges between each two groups are kept at first, in a large graph for less long an edge.
    stages = [
        (portion.groups, rounds * min(_EDGES_OF_FULL_EFFORT / edges, 1)),
        (portion.cells, rounds),
    ]
    for cells, most in stages["mixing" in figures or portion.cells is portion.groups :]:
        aims.cells[:], losses = cells, [_loss(aims)]
        while len(losses) <= most + 1 and _is_worth_going_on(aims, losses, goals):
            steer(ties, aims, work, marks, change)
            losses.append(_loss(aims))
        if _pressing_loss(aims, goals) < _FAR_OFF**2:
            break


def _is_worth_going_on(aims: Aims, losses: list[float], goals: Goals) -> bool:
    earlier = losses[-1 - _ROUNDS_OF_PATIENCE] if len(losses) > _ROUNDS_OF_PATIENCE else np.inf
    is_off = _pressing_loss(aims, goals) > TOLERANCE**2
    return is_off and losses[-1] < (1 - goals.least_gain) * earlier


def _pressing_loss(aims: Aims, goals: Goals) -> float:
    """Leave out the tables by class, which guide the switches but are no reason to make more."""
    loss = (aims.weights * aims.gaps**2)[:FIRST_CLASS].sum()
    if goals.segment_ends is not None and len(aims.keys):
        loss += (aims.table_weights[-1] * aims.table_gaps[-1] ** 2).sum()
    return float(loss)


def _loss(aims: Aims) -> float:
    return float(
        (aims.weights * aims.gaps**2).sum() + (aims.table_weights * aims.table_gaps**2).sum()
    )


def aims_of(
    graph: Graph,
    portion: Portion,
    whole: Histogram,
    goals: Goals,
    pushes: Mapping[str, float],
    is_alike: bool,
) -> Aims:
    """Measure a piece, and set out its gaps for the engine."""
    n, ends = int(whole.counts.sum()), float(whole.degrees @ whole.counts)
    degrees, classes, share = portion.degrees, portion.classes, 2 * graph.m / ends
    if is_alike:
        share = 1 / round(1 / max(share, 1e-9))
    wedges = float(whole.counts @ (whole.degrees * (whole.degrees - 1.0))) / 2
    triangles = np.array(node_triangles(graph, 1))
    worth = 2 / (degrees * (degrees - 1.0)).clip(2) / n
    rows, edges = whole.degrees.searchsorted(degrees).clip(max=len(whole.degrees) - 1), graph.edges
    values = np.zeros((graph.n, 3))
    for column in range(2):
        values[:, column] = scores(*whole, by_rank=bool(column))[rows] / np.sqrt(ends / 2)

    gaps, weights = np.zeros((2, FIRST_CLASS + classes.max() + 1))
    gaps[steering.TRANSITIVITY] = triangles.sum() / max(wedges, 1)
    gaps[steering.CLUSTERING] = triangles @ worth
    for column in range(2):
        found = values[:, column].copy()
        gaps[steering.ASSORTATIVITY + column] = (found[edges[:, 0]] * found[edges[:, 1]]).sum()
    segments, says = portion.piece.segments, 1 / (n * degrees.clip(1))
    if is_alike and goals.homophily is not None:
        found = says[edges[np.equal(*segments[edges.T])]].sum()
        gaps[steering.HOMOPHILY] = found - goals.homophily * share
        weights[steering.HOMOPHILY] = share**-2
    per_square = 0.0
    if (closure := goals.figures.get("bipartite_clustering")) is not None:
        paths = max(float(((degrees[edges] - 1.0).prod(axis=1)).sum()), 1) / share
        per_square, values[:, 2] = 4 / paths, degrees * np.sqrt(closure / paths)
        gaps[steering.TRANSITIVITY] = per_square * four_cycles(graph, 1)
    for name, target in goals.figures.items():
        if name in STEERED:
            figure = STEERED[name]
            aim = target * share if is_alike else gaps[figure]
            gaps[figure] -= aim + pushes.get(name, 0) * share
            weights[figure] = (TOLERANCE / tolerance(name, target) / share) ** 2
    # With no mixing asked for and no segments to serve, it is held where the wiring left it.
    if is_alike and "mixing" in goals.figures:
        gaps[steering.MIXING] = share_between(graph, portion.groups) - goals.figures["mixing"]
    weights[steering.MIXING] = "mixing" in goals.figures or goals.segment_ends is None

    if is_alike and goals.class_parts is not None:
        sizes, closed = goals.class_parts[: classes.max() + 1].T
        gaps[FIRST_CLASS:] = np.bincount(classes, triangles * worth) - sizes * closed * share
        weights[FIRST_CLASS:] = _WEIGHT_OF_CLASSES / (sizes + 1e-3) / share**2
    has_triads = is_alike and goals.triads is not None and triangles.any()
    if has_triads and goals.triads is not None:
        census = triads(graph, 1)
        total = max(goals.figures.get("transitivity", 0) * wedges * share / 3, 1)
        gaps[FIRST_TRIAD:FIRST_CLASS] = [
            census[name] for name in CLOSED_TRIADS
        ] - goals.triads * total
        weights[FIRST_TRIAD:FIRST_CLASS] = _WEIGHT_OF_TRIADS / total**2

    tables = [
        (keys, shares, weight)
        for keys, shares, weight in (
            (classes, goals.class_ends, _WEIGHT_OF_PAIRS),
            (segments, goals.segment_ends, goals.segment_weight),
        )
        if is_alike and shares is not None
    ]
    width = max((shares.shape[1] for _, shares, _ in tables), default=0)
    table_gaps, table_weights = np.zeros(
        (2, len(tables), portion.piece.stubs.shape[1], width, width)
    )
    for table, (keys, shares, weight) in enumerate(tables):
        count, wanted = shares.shape[1], shares * 2 * graph.m
        table_gaps[table, :, :count, :count] = ends_by_port(graph, keys, count) - wanted
        # Pearson's χ² for each edge, with a floor where a cell is nearly empty.
        table_weights[table, :, :count, :count] = weight / (wanted + 10) / max(2 * graph.m, 1)
    return Aims(
        gaps,
        weights,
        graph.sides is not None,
        3 / max(wedges, 1),
        per_square,
        worth,
        values,
        segments.astype(np.int32),
        says,
        classes.astype(np.int32),
        portion.piece.sides.astype(np.int32),
        portion.groups.astype(np.int32),
        1 / max(graph.m, 1),
        goals.octaves,
        portion.cells.astype(np.int32),
        triangles,
        np.zeros((graph.n, 2), np.int32),
        _triad_figures() if has_triads else np.empty((0, 3, 3), np.int64),
        np.array([keys for keys, _, _ in tables], np.int32).reshape(-1, graph.n),
        table_gaps,
        table_weights,
    )


@functools.cache
def _triad_figures() -> Ints:
    """Return `Aims.triads`, by taking the census of each triangle."""
    figures = np.empty((3, 3, 3), np.int64)
    for ports in itertools.product(range(3), repeat=3):
        ways = list(zip(((0, 1), (0, 2), (1, 2)), ports, strict=True))
        arcs = [pair for pair, port in ways if port != IN]
        arcs += [pair[::-1] for pair, port in ways if port != OUT]
        census = triads(Graph(3, arcs, directed=True), 1)
        figures[ports] = FIRST_TRIAD + np.argmax([census[name] for name in CLOSED_TRIADS])
    return figures
