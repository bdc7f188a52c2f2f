"""How far a graph's statistics are from a model's, once its free parameters have moved."""

from typing import NamedTuple

import numpy as np

from graphdial.runtime.arrays import Floats


class Nearest(NamedTuple):
    """One entry or row for each trial strength."""

    distances: Floats
    steps: Floats
    """How far each free parameter moves, in units of its trusted step."""
    step_roots: Floats
    """R, where R Rᵀ is the steps' covariance."""
    freedom: Floats
    """The number of statistics, less what the steps absorb."""


def nearest(misses: Floats, directions: Floats, covariance: Floats) -> Nearest:
    """Minimise the squared Mahalanobis distance plus the squared steps, for each row of misses.

    ``directions`` holds the change in the statistics for one trusted step of each free parameter.
    Slopes hold only nearby, so steps have a cost. Without it a parameter that has stopped
    mattering, whose slope is rounding noise, would explain any miss by an enormous step.
    Only the statistics that ``covariance`` covers are used.
    """
    used, (trials, free, _) = len(covariance), directions.shape
    whiten = np.linalg.inv(np.linalg.cholesky(covariance + 1e-16 * np.eye(used)))
    slopes = whiten @ directions[..., :used].transpose(0, 2, 1)
    costs = np.broadcast_to(np.eye(free), (trials, free, free))
    axes, triangle = np.linalg.qr(np.concatenate([slopes, costs], axis=1))
    wanted = np.pad(misses[:, :used] @ whiten.T, ((0, 0), (0, free)))[..., None]
    explained, roots = axes.transpose(0, 2, 1) @ wanted, np.linalg.inv(triangle)
    distances = ((wanted - axes @ explained) ** 2).sum(axis=(1, 2))
    freedom = used - (axes[:, :used] ** 2).sum(axis=(1, 2))
    return Nearest(distances, (roots @ explained)[..., 0], roots, freedom)
