"""Fit a network's weights, or choose a law for them."""

from typing import Any

import numpy as np

from graphdial.fitting.trees import Grower
from graphdial.graph import Graph
from graphdial.graph.checks import checked_weights
from graphdial.marks.weights import as_weight_law
from graphdial.models.tuned.columns import large_communities, listed_places
from graphdial.models.tuned.fitted_weights import OCTAVES, FittedWeights, Surroundings, octaves
from graphdial.models.tuned.part import FEWEST_NODES
from graphdial.models.tuned.quantiles import Quantiles, normal_scores
from graphdial.models.tuned.tree import leaf_means
from graphdial.models.tuned.weighting import DialledWeights, Weighting, correlation, spread_rows
from graphdial.runtime.arrays import Floats, Ints

_FEWEST_EDGES = (FEWEST_NODES - 1) * (FEWEST_NODES - 2) // 2 + 1
"""So many edges cannot lie among fewer than `FEWEST_NODES` nodes."""
_SMALLEST_LEAF = 20
_MOST_LEAVES = 128
_BACKFITS = 5
_PRIOR_PAIRS = 5
"""A node's term is shrunk as if the node had this many more pairs, all of them average."""


def dialled_weights(law_or_values: Any, overlap: float | None = None) -> Weighting:
    """Return weights of a law or from a list. ``overlap`` is their `graphdial.weight_overlap`."""
    if not isinstance(law_or_values, list | tuple) and not hasattr(law_or_values, "__array__"):
        return DialledWeights(law=as_weight_law(law_or_values), overlap=overlap)
    given = np.asarray(law_or_values)
    if given.ndim != 1 or not given.size:
        raise ValueError(f"edge weights must be a law or a list of numbers, not {given!r:.80}")
    values, counts = np.unique(checked_weights(len(given), given), return_counts=True)
    law = Quantiles(means=values, counts=counts, tied=np.ones(len(values), bool))
    return DialledWeights(law=law, overlap=overlap)


def fit_weights(
    graph: Graph, segments: Ints, communities: Ints, threads: int | None = None
) -> Weighting:
    """Fit how a graph's weights follow the degrees, overlaps, segments and communities.

    A graph with too few pairs to hide any one weight among others gets weights of 1.
    """
    weights, fewest = np.asarray(graph.weights), _FEWEST_EDGES * (1 + graph.directed)
    if len(weights) < fewest:
        return dialled_weights([1])
    around = Surroundings(graph, graph.degrees, segments, communities)
    scores, (u, v) = normal_scores(weights), around.ends
    levels = around.levels(largest_degree=np.sort(graph.degrees)[-FEWEST_NODES])
    rows = spread_rows(len(scores))
    grower = Grower(scores[rows, None], _SMALLEST_LEAF)
    tree = grower.grow(
        [each[rows] for each in levels], [True] * len(levels), _MOST_LEAVES
    ).finish()[0]
    leaves = tree.leaves(levels)
    centres = leaf_means(leaves, scores)
    rest = scores - centres[leaves]

    width = int(segments.max()) + 1
    cells = segments[u] * width + segments[v]
    if not graph.directed:
        cells = np.r_[cells, segments[v] * width + segments[u]]
    by_segments = _terms(cells, rest, width**2, fewest).reshape(width, width)
    rest -= by_segments[segments[u], segments[v]]
    places = listed_places(communities, listed := large_communities(communities))
    # Most pairs lie within a community, and take its term twice.
    by_community = _terms(places[around.ends].ravel(), rest, len(listed) + 1, fewest) / 2
    rest -= by_community[places[around.ends]].sum(0)
    node_spreads = _node_spreads(around, rest)
    rest -= _node_terms(around, rest)[around.ends].sum(0)
    spreads = np.sqrt(leaf_means(leaves, rest**2))
    return FittedWeights(
        quantiles=Quantiles.of(weights, shortest=fewest),
        is_whole=bool((weights % 1 == 0).all() and np.abs(weights).max() < 2**62),
        tree=tree,
        centres=centres,
        spreads=spreads,
        segment_terms=by_segments,
        communities=listed,
        community_terms=by_community,
        node_spreads=node_spreads,
        mutuality=_mutuality(around, rest / (spreads[leaves] + 1e-9), fewest),
        traits=tuple(np.clip(around.traits(weights), -1, 1)),
        log_strengths=_law_of_strengths(around, weights / 1),
    )


def _terms(cells: Ints, rest: Floats, count: int, fewest: int) -> Floats:
    """Return each cell's mean, or 0 if it has few pairs. ``cells`` may list the pairs twice."""
    repeats = len(cells) // len(rest)
    means = leaf_means(cells, np.tile(rest, repeats), count)
    return np.where(np.bincount(cells, minlength=count) >= repeats * fewest, means, 0)


def _at_nodes(around: Surroundings, values: Floats) -> Floats:
    return np.asarray(np.bincount(around.ends.ravel(), np.tile(values, 2), around.graph.n), float)


def _node_terms(around: Surroundings, rest: Floats) -> Floats:
    """Return a term for each node, such that a pair's two add up to about its ``rest``."""
    terms, pairs = np.zeros(around.graph.n), _at_nodes(around, np.ones(len(rest)))
    for _ in range(_BACKFITS):
        left = _at_nodes(around, rest - terms[around.ends].sum(0)) - _PRIOR_PAIRS * terms
        # Both ends of a pair move at once, so a whole step would overshoot.
        terms += 0.6 * left / (pairs + _PRIOR_PAIRS)
    return terms


def _node_spreads(around: Surroundings, rest: Floats) -> Floats:
    """Return the spread of the nodes' terms by octave, from the covariance of each one's edges."""
    of_edges = leaf_means(around.edges, rest)[around.edges] / (1 + around.is_mutual)
    squares = _at_nodes(around, of_edges**2 * (1 + around.is_mutual))
    products, degrees = _at_nodes(around, of_edges) ** 2 - squares, around.degrees
    classes, has_two = octaves(degrees), degrees > 1
    totals = np.bincount(classes, products / np.maximum(degrees - 1, 1), OCTAVES)
    variances = totals / np.maximum(np.bincount(classes, degrees * has_two, OCTAVES), 1)
    is_told = np.bincount(classes[has_two], minlength=OCTAVES) >= FEWEST_NODES
    return np.asarray(np.sqrt(variances.clip(0) * is_told))


def _mutuality(around: Surroundings, noise: Floats, fewest: int) -> float:
    arcs = np.flatnonzero(around.is_mutual)
    one, other = noise[arcs[around.edges[arcs].argsort()]].reshape(-1, 2).T
    return float(np.clip(correlation(one, other), 0, 1)) if len(arcs) >= fewest else 0.0


def _law_of_strengths(around: Surroundings, weights: Floats) -> Quantiles | None:
    return Quantiles.of(around.log_strengths(weights)) if weights.min() > 0 else None
