"""Integrals of a kernel over space.

A radial function is a stack of balls. Its integral is the sum of their volumes, and the integral
over triangles is a sum over triples of balls, for which there is a closed form.
"""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from graphdial.marks.kernels import Kernel
from graphdial.runtime.arrays import Floats
from graphdial.runtime.blas import one_blas_thread
from graphdial.theory.colas.grid import Knots
from graphdial.theory.colas.parameters import Parameters, apply_link

LOG_RADIUS_STEP = 0.125
_SHELLS = 4096


class Stack(NamedTuple):
    """For any f with f(0) = 0, ``f(levels) @ volumes`` is f(k(u)) as volume by ball radius."""

    levels: Floats
    log_radii: Knots
    volumes: Floats


@functools.lru_cache(maxsize=16)
def stack(kernel: Kernel, dimension: int) -> Stack:
    """Slice the kernel into thin shells, and gather them on grids of value and of radius."""
    support, peak = kernel.support_volume(dimension), max(kernel.values)
    if kernel.is_flat:
        return Stack(np.array([peak]), Knots(0.0, LOG_RADIUS_STEP, 1), np.array([[support]]))
    # Shells thin out towards radius 1, where a saturated link falls steeply.
    edges = np.sin(np.linspace(0, math.pi / 2, _SHELLS + 1))
    values = kernel((edges[:-1] + edges[1:]) / 2)
    log_radii = Knots.around(-5, 0, LOG_RADIUS_STEP)
    balls = log_radii.basis(np.log(edges[1:])) * support * edges[1:, None] ** dimension
    shells = np.diff(balls, axis=0, prepend=0)[values > 0]
    log_levels = Knots.around(math.log(peak) - 15, math.log(peak), 0.125)
    volumes = log_levels.basis(np.log(values[values > 0])).T @ shells
    return Stack(np.exp(log_levels.nodes), log_radii, volumes)


def joined_volumes(model: Parameters, rate: Floats | float) -> Floats:
    """Return link(``rate`` · k(u)) as volume by ball radius, along a new last axis."""
    levels, _, volumes = stack(model.kernel, model.dimension)
    return apply_link(model.link, np.multiply.outer(rate, levels)) @ volumes


@one_blas_thread()
def kernel_constants(kernel: Kernel, dimension: int) -> tuple[float, float]:
    """Return κ₂ = ∫ k(u) du and κ₃ = ∬ k(u) k(v) k(u − v) du dv."""
    levels, log_radii, volumes = stack(kernel, dimension)
    balls = levels @ volumes
    (triangles,) = triangle_integrals(balls[None], log_radii, kernel, dimension)
    return float(balls.sum()), float(triangles)


def triangle_integrals(stacks: Floats, log_radii: Knots, kernel: Kernel, dimension: int) -> Floats:
    """Return ∬ f(u) f(v) f(u − v) du dv for each row f of volumes by radius."""
    totals = np.zeros(len(stacks))
    for third, overlap in zip(stacks.T, overlaps(log_radii, kernel, dimension), strict=True):
        totals += third * np.einsum("ri,ri->r", stacks @ overlap, stacks)
    return totals


def overlaps(log_radii: Knots, kernel: Kernel, dimension: int) -> Iterator[Floats]:
    """Yield, for each radius c, the matrix V(a, b, c) / (vol a · vol b · vol c) over a and b.

    V is the volume of {(u, v): |u| ≤ a, |v| ≤ b, |u − v| ≤ c}. Only ratios of radii matter, so
    every matrix is a scaled window on one table.
    """
    size = log_radii.size
    table = _overlap_table(size, dimension, kernel.norm) / kernel.support_volume(dimension)
    for index, log_radius in enumerate(log_radii.nodes):
        window = slice(size - 1 - index, 2 * size - 1 - index)
        yield table[window, window] * math.exp(-dimension * log_radius)


@functools.lru_cache(maxsize=8)
def _overlap_table(size: int, dimension: int, norm: str) -> Floats:
    """Tabulate V = κ₂² Σ (ab)^d cap(Γ), where Γ is the angle opposite c and the sum is cyclic.

    cap(Γ) is the share of a ball in a cap of half-angle Γ. This is Euler's identity for V, which is
    homogeneous and whose derivative in each radius is a lens. A cube is a product of intervals.
    """
    if norm == "max":
        return _overlap_table(size, 1, "euclidean") ** dimension

    def term(a: Floats, b: Floats, c: Floats) -> Floats:
        half_angle_sine_squared = np.clip((c**2 - (a - b) ** 2) / (4 * a * b), 0, 1)
        shape = (dimension + 1) / 2
        return np.asarray(betainc(shape, shape, half_angle_sine_squared) / c**dimension)

    radii, one = np.exp(LOG_RADIUS_STEP * np.arange(1 - size, size)), np.ones(1)
    opposite_first = term(radii, one, radii[:, None])
    return term(radii[:, None], radii, one) + opposite_first + opposite_first.T
