"""Estimate a large graph's figures from a few of its pieces."""

from collections.abc import Collection

import numpy as np

from graphdial.engine.groups.piece import pairs_of, wired
from graphdial.graph import Graph
from graphdial.measures.motifs import four_cycles
from graphdial.measures.triangles import count_wedges, node_triangles
from graphdial.models.tuned.classes import scores
from graphdial.models.tuned.layout import Layout
from graphdial.runtime.arrays import Edges, frozen
from graphdial.runtime.threads import in_order


def sampled_figures(
    layout: Layout, names: Collection[str], threads: int | None
) -> dict[str, float]:
    """Return figures that the wiring gives, before any steering.

    Each is a sum over the pieces, but for the triangles that two joined hubs close in other pieces.
    """
    whole, counts = layout.histogram, layout.samples()
    by_rank, by_degree = (scores(*whole, by_rank=x) for x in (True, False))
    among_hubs: Edges = np.empty((0, 2), np.int64)
    if layout.piece_of_hubs is not None:
        hubs = layout.portion(layout.piece_of_hubs)
        among_hubs = pairs_of(wired(hubs.piece), hubs.ids)

    def sums(index: int) -> list[float]:
        portion = layout.portion(index)
        pairs, degrees, ids = pairs_of(wired(portion.piece)), portion.degrees, portion.ids
        is_directed = portion.piece.stubs.shape[1] > 1
        graph = Graph.from_simple(len(ids), frozen(pairs), directed=is_directed).undirected()
        (one, other), rows = graph.edges.T, whole.degrees.searchsorted(degrees)
        triangles = np.zeros(len(ids), np.int64)
        if "bipartite_clustering" not in names:
            triangles += node_triangles(graph, 1)
        if index < layout.homes and index != layout.piece_of_hubs and len(among_hubs):
            order = ids.argsort()
            known = order[ids[order].searchsorted(among_hubs)]
            alone, together = (
                node_triangles(Graph(len(ids), edges), 1)
                for edges in (known, np.vstack([known, graph.edges]))
            )
            triangles = together - alone
        return [
            graph.m,
            float(triangles.sum()),
            float((2 * triangles / (degrees * (degrees - 1.0)).clip(2)).sum()),
            *(float((x[rows][one] * x[rows][other]).sum()) for x in (by_degree, by_rank)),
            float(np.count_nonzero(portion.groups[one] != portion.groups[other])),
            4 * four_cycles(graph, 1) if "bipartite_clustering" in names else 0,
            float(((degrees[one] - 1.0) * (degrees[other] - 1)).sum()),
        ]

    found = np.array(list(counts.values())) @ np.array(list(in_order(sums, counts, threads)))
    edges, corners, closed, products, ranks, between, squares, paths = found.tolist()
    figures = {
        "transitivity": corners / max(count_wedges(*whole), 1),
        "clustering": closed / layout.n,
        "assortativity": products / edges,
        "rank_assortativity": ranks / edges,
        "mixing": 2 * between / float(whole.degrees @ whole.counts),
        "bipartite_clustering": squares / max(paths, 1),
    }
    return {name: value for name, value in figures.items() if name in names}
