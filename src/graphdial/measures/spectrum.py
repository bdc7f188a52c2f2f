"""The largest eigenvalue of the adjacency matrix."""

import math

import numpy as np

from graphdial.graph import Graph
from graphdial.io.convert import as_graph
from graphdial.measures.adjacency import adjacency
from graphdial.measures.work import node_ranges, once_per_graph
from graphdial.runtime.arrays import Floats, Ints
from graphdial.runtime.compiled import kernel
from graphdial.runtime.threads import in_order

_RESIDUAL = 1e-4
_EARLY_RESIDUAL, _EARLY_STEPS = 1e-7, 20
"""An early stop needs more, since a small dense part takes some steps to show in a large graph."""
_EDGES_IN_A_JOB = 2**20
_BY_INDEX = 2


def spectral_radius(graph: object, threads: int | None = None) -> float:
    """Return the adjacency matrix's largest eigenvalue, by the Lanczos method.

    The relative error is below 10⁻⁴, and about the square of that unless the next eigenvalue is
    close, as on a lattice.

    Examples
    --------
    >>> import graphdial as gd
    >>> round(gd.spectral_radius(gd.Graph(5, [(0, 1), (0, 2), (0, 3), (0, 4)])), 6)
    2.0
    """
    return _spectral_radius(as_graph(graph), threads)


@once_per_graph
def _spectral_radius(graph: Graph, threads: int | None) -> float:
    if not graph.m:
        return 0.0
    _, starts, neighbours = adjacency(graph, threads, both_ways=True)
    jobs = node_ranges(starts, _EDGES_IN_A_JOB)
    previous, vector = np.zeros(graph.n), np.diff(starts).astype(float)
    vector /= math.sqrt(np.einsum("i,i", vector, vector))
    diagonal: list[float] = []
    beside = [0.0]

    def multiply(nodes: tuple[int, int]) -> float:
        return _multiply(starts, neighbours, *nodes, vector, beside[-1], previous)

    # The largest eigenvalue needs no stored basis, which makes this faster than SciPy's solver.
    while True:
        diagonal.append(sum(in_order(multiply, jobs, threads)))
        length = _orthonormalise(previous, diagonal[-1], vector)
        radius, last_share = _largest_eigenpair(diagonal, beside[1:])
        residual = _RESIDUAL if len(diagonal) >= _EARLY_STEPS else _EARLY_RESIDUAL
        if length * last_share <= residual * radius:
            return radius
        previous, vector = vector, previous
        beside.append(length)


def _largest_eigenpair(diagonal: list[float], beside: list[float]) -> tuple[float, float]:
    """Return a tridiagonal matrix's largest eigenvalue, and the size of its vector's last entry."""
    from scipy.linalg.lapack import dstemr

    size = len(diagonal)
    _, values, vectors, _ = dstemr(diagonal, [*beside, 0.0], _BY_INDEX, 0, 0, size, size)
    return float(values[0]), abs(float(vectors[-1, 0]))


@kernel
def _multiply(
    starts: Ints, neighbours: Ints, first: int, last: int, x: Floats, beta: float, y: Floats
) -> float:
    """Replace some rows of y by A x − βy, and return their product with x."""
    product = 0.0
    for u in range(np.uint64(first), np.uint64(last)):
        total = -beta * y[u]
        for edge in range(np.uint64(starts[u]), np.uint64(starts[u + np.uint64(1)])):
            total += x[neighbours[edge]]
        y[u], product = total, product + total * x[u]
    return product


@kernel
def _orthonormalise(y: Floats, alpha: float, x: Floats) -> float:
    """Take αx from y, scale what is left to length 1, and return the length that it had."""
    squared = 0.0
    for u in range(len(y)):
        y[u] -= alpha * x[u]
        squared += y[u] * y[u]
    scale = 1 / math.sqrt(squared)
    for u in range(len(y)):
        y[u] *= scale
    return math.sqrt(squared)
