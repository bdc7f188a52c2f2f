"""Evenly spaced nodes with local polynomial interpolation.

Spreading masses onto the nodes is the transpose of interpolating from them. It turns any law into
a quadrature rule on a shared grid, where sums of logarithms become sums of indices.
"""

import functools
import math
from typing import NamedTuple, Self

import numpy as np

from graphdial.runtime.arrays import Floats, Ints

_STENCIL_WIDTH = 8


class Knots(NamedTuple):
    """The nodes ``start + step * i`` for i below ``size``."""

    start: float
    step: float
    size: int

    @classmethod
    def covering(cls, low: float, high: float, step: float) -> Self:
        """Return a grid with that step whose last node is ``high``, reaching down to ``low``."""
        size = max(math.ceil((high - low) / step - 1e-9) + 1, _STENCIL_WIDTH) if high > low else 1
        return cls(high - step * (size - 1), step, size)

    @classmethod
    def around(cls, low: float, high: float, step: float) -> Self:
        """Return `covering` with a margin that keeps stencils centred, and so more accurate."""
        margin = step * (_STENCIL_WIDTH // 2 - 1)
        return cls.covering(low - margin, high + margin, step)

    @property
    def nodes(self) -> Floats:
        return self.start + self.step * np.arange(self.size, dtype=float)

    def plus(self, other: "Knots") -> "Knots":
        """Return the grid of sums, where node i + j is this node i plus the other's node j."""
        return Knots(self.start + other.start, self.step, self.size + other.size - 1)

    def stencil(self, points: Floats) -> tuple[Ints, Floats]:
        """Return the nodes around each point and their weights, along a new last axis.

        Points beyond the grid are moved to its nearer end.
        """
        width = min(_STENCIL_WIDTH, self.size)
        place = np.clip((points - self.start) / self.step, 0, self.size - 1)
        first = np.clip(place.astype(int) - (width - 1) // 2, 0, self.size - width)
        offset = (place - first - (width - 1) / 2).ravel()
        weights = np.vander(offset, width) @ _lagrange_coefficients(width)
        return first[..., None] + np.arange(width), weights.reshape(*place.shape, width)

    def spread(self, points: Floats, masses: Floats) -> Floats:
        """Move each row of ``masses`` from its row of ``points`` onto the nodes."""
        nodes, weights = self.stencil(points)
        rows = np.arange(len(points))[:, None, None]
        cells, shares = rows * self.size + nodes, masses[..., None] * weights
        totals = np.bincount(cells.ravel(), shares.ravel(), minlength=len(points) * self.size)
        return np.asarray(totals.reshape(len(points), self.size), dtype=float)

    def interpolate(self, values: Floats, points: Floats) -> Floats:
        """Evaluate each row of ``values``, given at the nodes, at its row of ``points``."""
        nodes, weights = self.stencil(points)
        rows = np.arange(len(values))[:, None, None]
        return np.asarray(np.einsum("rpw,rpw->rp", values[rows, nodes], weights))

    def basis(self, points: Floats) -> Floats:
        """Return the matrix that takes values at the nodes to values at a vector of ``points``."""
        return self.spread(points[:, None], np.ones((len(points), 1)))


@functools.cache
def _lagrange_coefficients(width: int) -> Floats:
    return np.linalg.inv(np.vander(np.arange(width) - (width - 1) / 2))
