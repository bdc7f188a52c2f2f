"""The maximum-entropy rule W = 1 / (1 + exp(x + y)), and its sums over many nodes."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from graphdial.runtime.arrays import Floats, as_floats, id_type

_GRID_STEP = 1 / 8
_STENCIL = np.arange(-4, 6)
_FEW_POINTS = 128


def fermi_dirac(x: Floats, y: Floats) -> Floats:
    """Return the probability that nodes with the coordinates ``x`` and ``y`` are joined."""
    with np.errstate(over="ignore"):
        return as_floats(1 / (1 + np.exp(x + y)))


def pair_variance(x: Floats, y: Floats) -> Floats:
    """Return W(1 − W), which is also the slope of −W."""
    odds = np.exp(-np.abs(x + y))
    return np.asarray(odds / (1 + odds) ** 2)


def pair_entropy(x: Floats, y: Floats) -> Floats:
    """Return −W log W − (1 − W) log(1 − W), in nats."""
    energy = np.abs(x + y)
    odds = np.exp(-energy)
    return np.asarray(np.log1p(odds) + energy * odds / (1 + odds))


class PairSums:
    """Sums of a smooth f(x_i, x_j) over j, for every i, at a cost linear in the number of points.

    Many points are replaced by a grid, through ten-point Lagrange interpolation. For the functions
    of this module that is accurate to about one part in 10¹¹.
    """

    def __init__(self, points: Floats) -> None:
        self._knots, self._from_knots = points, None
        if len(points) <= _FEW_POINTS:
            return
        cells = np.floor(points / _GRID_STEP)
        offsets = points / _GRID_STEP - cells
        grid = np.unique(np.unique(cells)[:, None] + _STENCIL)
        if len(points) > len(grid):
            self._knots = grid * _GRID_STEP
            self._from_knots = _interpolation(np.searchsorted(grid, cells), offsets, len(grid))

    def of(self, function: Callable[[Floats, Floats], Floats]) -> Callable[[Floats], Floats]:
        """Return the map from a vector v to the sums Σ_j function(x_i, x_j) v_j."""
        table, spread = function(self._knots[:, None], self._knots), self._from_knots
        if spread is None:
            return lambda vector: table @ vector
        gather = spread.T
        return lambda vector: spread @ (table @ (gather @ vector))


def _interpolation(cells: Any, offsets: Floats, knot_count: int) -> Any:
    from scipy.sparse import csr_array

    width = len(_STENCIL)
    powers = np.ones((width, len(offsets)))
    for degree in range(1, width):
        np.multiply(powers[degree - 1], offsets, out=powers[degree])
    weights = powers.T @ _lagrange_coefficients()
    columns = np.add(cells[:, None], _STENCIL, dtype=np.int32)
    rows = np.arange(0, weights.size + 1, width, dtype=id_type(weights.size + 1))
    return csr_array((weights.ravel(), columns.ravel(), rows), shape=(len(cells), knot_count))


@cache
def _lagrange_coefficients() -> Floats:
    others = [_STENCIL[knot != _STENCIL] for knot in _STENCIL]
    bases = [
        np.poly(rest)[::-1] / np.prod(knot - rest)
        for knot, rest in zip(_STENCIL, others, strict=True)
    ]
    return np.column_stack(bases)
