"""Estimate a large graph's clustering from a few of its pieces."""

import numpy as np

from graphdial.engine.groups.piece import pairs_of, wired
from graphdial.graph import Graph
from graphdial.measures.triangles import count_wedges, node_triangles
from graphdial.models.tuned.layout import Layout


def sampled_closures(layout: Layout) -> dict[str, float]:
    """Return the clustering and transitivity before steering, if the graph is made of rows.

    A triangle nearly always lies in one piece, or in one piece and that of the hubs.
    """
    if not layout.is_in_rows:
        return {}
    typical = layout.samples()
    portions = [layout.portion(index) for index in typical]
    ids, first = np.unique(np.concatenate([x.ids for x in portions]), return_index=True)
    degrees = np.concatenate([portion.degrees for portion in portions])[first]
    pairs = [pairs_of(wired(x.piece), ids.searchsorted(x.ids).astype(np.int32)) for x in portions]
    among_hubs = [edges for edges, count in zip(pairs, typical.values(), strict=True) if count == 1]
    once, every = (
        node_triangles(Graph(len(ids), np.concatenate([pairs[0][:0], *edges])), 1)
        for edges in (among_hubs, pairs)
    )
    triangles = once + (every - once) * float(max(typical.values()))
    return {
        "clustering": float((2 * triangles / (degrees * (degrees - 1.0)).clip(2)).sum()) / layout.n,
        "transitivity": float(triangles.sum()) / max(count_wedges(*layout.histogram), 1),
    }
