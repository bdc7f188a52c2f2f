"""Degree mixing. One pass over the edges gives the joint degrees, and they give the rest."""

import functools
import math
import operator
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from graphdial.graph import Graph
from graphdial.io.convert import as_graph
from graphdial.measures.degrees import DegreeCurve, degree_tally, tail_sums
from graphdial.measures.work import edge_parts, index_type, once_per_graph
from graphdial.runtime.arrays import Array, Edges, Ints, as_constant
from graphdial.runtime.compiled import kernel
from graphdial.runtime.threads import in_order


class JointDegrees(NamedTuple):
    """``counts[a, b]`` edges lead from degree ``degrees[a]`` to degree ``degrees[b]``.

    Each edge is counted in both directions, so the matrix is symmetric and sums to 2m.
    """

    degrees: Ints
    counts: Ints


def joint_degrees(graph: object, threads: int | None = None) -> JointDegrees:
    """Return the joint degree matrix over the positive degrees that occur: at most 4m cells.

    Examples
    --------
    >>> import graphdial as gd
    >>> degrees, counts = gd.joint_degrees(gd.Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)]))
    >>> degrees.tolist(), counts.tolist()
    ([1, 2, 3], [[0, 0, 1], [0, 2, 2], [1, 2, 0]])
    """
    return _joint_degrees(as_graph(graph), threads)


def assortativity(graph: object, threads: int | None = None) -> float:
    """Return the Pearson correlation of the degrees at the two ends of an edge.

    It is NaN if there is no edge, or if every edge end has the same degree.

    Examples
    --------
    >>> import graphdial as gd
    >>> gd.assortativity(gd.Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)])) == -5 / 7
    True
    """
    graph = as_graph(graph)
    values, nodes = degree_tally(graph, threads)
    return _correlation(values, values * nodes, 2 * degree_products(graph, threads))


def rank_assortativity(graph: object, threads: int | None = None) -> float:
    """Return the Spearman correlation of the degrees at an edge's ends, ties at their mean rank.

    Unlike Pearson's, it is not ruled by the hubs of a heavy tail.

    Examples
    --------
    >>> import graphdial as gd
    >>> round(gd.rank_assortativity(gd.Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)])), 4)
    -0.7286
    """
    counts = joint_degrees(graph, threads).counts
    ends = counts.sum(axis=1)
    ranks = centred_ranks(ends)
    return _correlation(ranks, ends, _dot(ranks.tolist(), (counts @ ranks).tolist()))


def kendall_assortativity(graph: object, threads: int | None = None) -> float:
    """Return Kendall's τ-b between the degrees at the two ends of an edge.

    Examples
    --------
    >>> import graphdial as gd
    >>> round(gd.kendall_assortativity(gd.Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)])), 4)
    -0.6842
    """
    counts = joint_degrees(graph, threads).counts.astype(float)
    ends = counts.sum(axis=1)
    in_lower_rows = counts.cumsum(axis=0) - counts
    concordant_less_discordant = np.vdot(counts, centred_ranks(in_lower_rows))
    untied_pairs = ends @ (ends.sum() - ends) / 2
    return float(concordant_less_discordant / untied_pairs) if untied_pairs else math.nan


def neighbour_degree_by_degree(graph: object, threads: int | None = None) -> DegreeCurve:
    """Return the mean degree of the neighbours of the nodes of each degree k ≥ 1 that occurs.

    Examples
    --------
    >>> import graphdial as gd
    >>> paw = gd.Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)])
    >>> gd.neighbour_degree_by_degree(paw).values.round(2)
    array([3.  , 2.5 , 1.67])
    """
    degrees, counts = joint_degrees(graph, threads)
    ends = counts.sum(axis=1)
    return DegreeCurve(degrees, counts @ degrees / ends, ends // degrees)


def rich_club(graph: object, threads: int | None = None) -> dict[int, float]:
    """Return, for each k, the share of pairs that are joined among the nodes of degree above k.

    The curve ends where fewer than two nodes are left. It rises in most graphs, so read it as a
    ratio to a null: ``null_test(graph, "rich_club").ratio``.

    Examples
    --------
    >>> import graphdial as gd
    >>> gd.rich_club([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)])
    {0: 0.5, 1: 0.6666666666666666}
    """
    degrees, counts = joint_degrees(graph, threads)
    # An edge belongs to the clubs of its lesser end.
    ends = tail_sums(2 * np.triu(counts).sum(axis=1) - counts.diagonal())
    nodes = tail_sums(counts.sum(axis=1) // degrees)
    ends, nodes = ends[nodes > 1], nodes[nodes > 1]
    steps = np.diff(degrees[: len(nodes)], prepend=0)
    return dict(enumerate((ends / (nodes * (nodes - 1.0))).repeat(steps).tolist()))


def degree_products(graph: Graph, threads: int | None) -> int:
    """Sum, over the edges, the product of the degrees at the two ends."""
    # Looking degrees up is the whole cost, and narrow ones stay in the cache.
    largest = int(degree_tally(graph, threads)[0].max(initial=0))
    degrees = graph.degrees.astype(np.uint16 if largest < 2**16 else index_type(largest))
    parts = edge_parts(graph.edges, 0, threads)
    return sum(
        in_order(lambda part: int(_sum_products(as_constant(part), degrees)), parts, threads)
    )


def class_pairs(
    edges: Edges, classes: Ints, count: int, threads: int | None, directed: bool = False
) -> Ints:
    """Count the edges from each of ``count`` classes to each, both ways unless ``directed``."""
    narrow = as_constant(classes.astype(np.uint32, copy=False))

    def tabulate(part: Edges) -> Ints:
        counts = np.zeros((count, count), np.int64)
        _count_class_pairs(as_constant(part), narrow, counts)
        return counts

    tables = in_order(tabulate, edge_parts(edges, count**2, threads), threads)
    one_way: Ints = functools.reduce(operator.iadd, tables)
    return one_way if directed else one_way + one_way.T


def centred_ranks(counts: Array) -> Array:
    """Return the count below each class less the count above it: twice its centred mean rank."""
    ranks: Array = 2 * counts.cumsum(axis=-1) - counts - counts.sum(axis=-1, keepdims=True)
    return ranks


def _correlation(scores: Ints, ends: Ints, products: int) -> float:
    """Correlate the scores at an edge's ends, given their ``products`` summed over both directions.

    Python's integers make the sums exact.
    """
    x, counts = scores.tolist(), ends.tolist()
    size, total = sum(counts), _dot(counts, x)
    variance: int = size * _dot(counts, map(operator.mul, x, x)) - total**2
    return float((size * products - total**2) / variance) if variance else math.nan


def _dot(first: Iterable[int], second: Iterable[int]) -> int:
    return sum(map(operator.mul, first, second))


@once_per_graph
def _joint_degrees(graph: Graph, threads: int | None) -> JointDegrees:
    degrees, _ = degree_tally(graph, threads)
    degrees = degrees[degrees > 0]
    class_of_degree = np.zeros(degrees.max(initial=0) + 1, np.uint32)
    class_of_degree[degrees] = np.arange(len(degrees))
    classes = class_of_degree.take(graph.degrees)
    counts = class_pairs(graph.edges, classes, len(degrees), threads)
    degrees.flags.writeable = counts.flags.writeable = False
    return JointDegrees(degrees, counts)


@kernel
def _count_class_pairs(edges: Edges, classes: Ints, counts: Ints) -> None:
    for edge in range(len(edges)):
        counts[classes[np.uint64(edges[edge, 0])], classes[np.uint64(edges[edge, 1])]] += 1


@kernel
def _sum_products(edges: Edges, degrees: Ints) -> np.uint64:
    """The sum is at most 2m², so it is exact up to 3·10⁹ edges."""
    total = np.uint64(0)
    for edge in range(len(edges)):
        one, other = degrees[np.uint64(edges[edge, 0])], degrees[np.uint64(edges[edge, 1])]
        total += np.uint64(one) * np.uint64(other)
    return total
