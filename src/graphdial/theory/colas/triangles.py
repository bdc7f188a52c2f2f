"""Triangles at a node: by its marks, and on average.

τ(w, x) = ρ²/2 ∬ E[q(u; w, W₁) q(v; w, W₂) q(u − v; W₁, W₂) | X = x] du dv is the paper's Eq. 8,
where q is the probability of an edge at a scaled offset.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from graphdial.runtime.arrays import Array, Floats
from graphdial.runtime.blas import one_blas_thread
from graphdial.theory.colas.degrees import (
    checked_weights,
    depths_of,
    intensities,
    rate,
    require_a_degree_law,
    volumes_by_product,
)
from graphdial.theory.colas.geometry import (
    LOG_RADIUS_STEP,
    joined_volumes,
    overlaps,
    stack,
    triangle_integrals,
)
from graphdial.theory.colas.grid import Knots
from graphdial.theory.colas.local_laws import LocalLaws, local_laws
from graphdial.theory.colas.parameters import Parameters, apply_link


def edge_probability(
    model: Parameters, weight: ArrayLike, other_weight: ArrayLike, distance: ArrayLike
) -> Floats:
    """Return q, the probability that two nodes are joined at a distance in units of ε."""
    product, radius = checked_weights(weight) * checked_weights(other_weight), np.asarray(distance)
    for wrong in radius[~(radius >= 0)][:1]:
        raise ValueError(f"distance must be at least 0, not {wrong}")
    if model.heavy_tail:
        return apply_link(
            model.link, rate(model) * model.kernel(radius / product ** (1 / model.dimension))
        )
    return apply_link(model.link, rate(model) * product * model.kernel(radius))


@one_blas_thread()
def triangle_intensity(model: Parameters, weight: ArrayLike, position: ArrayLike) -> Floats:
    """Return τ(w, x), the limit of the expected number of triangles at a node with these marks."""
    weights, depths = np.broadcast_arrays(checked_weights(weight), depths_of(model, position))
    require_a_degree_law(model)
    laws, logs = local_laws(model.weights, model.copula), np.log(weights).reshape(-1, 1)
    asked = Knots.around(logs.min(initial=0), logs.max(initial=0), laws.log_weights.step)
    rows = laws.at(depths.ravel(), _log_table(model, laws, asked))
    return np.exp(asked.interpolate(rows, logs)).reshape(weights.shape)


def discounted_transitivity(model: Parameters, z: float) -> float:
    """Return the transitivity when each wedge counts z^k, for the degree k at its centre.

    Beside a wedge its centre has Poisson(Λ) more neighbours, which gives the factor exp((z − 1) Λ).
    """
    laws = local_laws(model.weights, model.copula)
    logs, means = laws.log_weights, intensities(model, laws)
    masses = laws.masses * np.exp((z - 1) * means) * (laws.weights > 0)
    closed = 2 * np.exp(logs.interpolate(_log_table(model, laws, logs), laws.logs))
    return laws.average((masses * closed).sum(axis=1)) / laws.average(
        (masses * means**2).sum(axis=1)
    )


def heavy_tail_triangles(model: Parameters, laws: LocalLaws) -> float:
    """Return 2 E[τ] = ρ² E[κ₃(g)], where g(u) = E[W² q(u W^(1/d)) | X] and q = link(λ k / ρ).

    Dividing a triangle's three ranges (w w′)^(1/d) by (w w′ w″)^(1/d) leaves each with one weight,
    so the three expectations move inside the integral over space.
    """
    importance = laws.place_masses * laws.moment(4 / 3) ** 3
    kept = importance > 1e-10 * importance.max()
    stacks, log_radii, centres = _mean_stacks(model, laws, kept)
    integrals = triangle_integrals(stacks, log_radii, model.kernel, model.dimension)
    return model.rho**2 * float(laws.place_masses[kept] @ (integrals * np.exp(centres)))


def fixed_range_triangles(model: Parameters, laws: LocalLaws) -> float:
    """Return 2 E[τ], as a sum over triples of weights."""
    size = laws.log_weights.size
    mixes, by_shape = _in_shapes(model, volumes_by_product(model, laws.log_weights))
    with_one_side = np.tensordot(mixes, by_shape, axes=1)
    by_pair = sliding_window_view(mixes, size, axis=0)

    total = 0.0
    for lightest in range(size):
        sides, others = slice(2 * lightest, lightest + size), laws.on_grid[:, lightest:]
        closed = np.einsum(
            "bkc,bkc->bc", with_one_side[sides] @ mixes[sides].T, by_pair[lightest:, :, lightest:]
        )
        closed *= (others.T * (laws.place_masses * others[:, 0])) @ others
        # Any of the three nodes may be the lightest, and ties must not count twice.
        total += 3 * closed.sum() - 3 * closed[0].sum() + closed[0, 0]
    return model.rho**2 * float(total)


def _log_table(model: Parameters, laws: LocalLaws, asked: Knots) -> Floats:
    """Return log τ by place and by log weight. ``asked`` has the step of the laws' own grid."""
    table = (_heavy_tail_table if model.heavy_tail else _fixed_range_table)(model, laws, asked)
    return np.asarray(np.log(np.clip(model.rho**2 / 2 * table, 1e-300, 1e300)))


def _fixed_range_table(model: Parameters, laws: LocalLaws, asked: Knots) -> Floats:
    logs, masses = laws.log_weights, laws.on_grid
    spokes = joined_volumes(model, rate(model) * np.exp(asked.plus(logs).nodes))
    mixes, by_shape = _in_shapes(model, np.vstack([spokes, volumes_by_product(model, logs)]))
    with_one_side = np.tensordot(mixes[: len(spokes)], by_shape, axes=1)
    by_pair = sliding_window_view(mixes[len(spokes) :], logs.size, axis=0)
    table = np.empty((len(masses), asked.size))
    for own in range(asked.size):
        sides = slice(own, own + logs.size)
        closed = np.einsum("bkc,bkc->bc", with_one_side[sides] @ mixes[sides].T, by_pair)
        table[:, own] = (masses @ closed * masses).sum(axis=1)
    return table


def _heavy_tail_table(model: Parameters, laws: LocalLaws, asked: Knots) -> Floats:
    """Return w² ∬ g(u) g(v) q((u − v) w^(1/d)) du dv, with g as in `heavy_tail_triangles`."""
    dimension = model.dimension
    with np.errstate(over="ignore", invalid="ignore"):
        stacks, log_radii, centres = _mean_stacks(model, laws, slice(None))
        by_ball = overlaps(log_radii, model.kernel, dimension)
        by_radius = np.array([(stacks @ overlap * stacks).sum(axis=1) for overlap in by_ball]).T
        shrunk, table = (centres[:, None] - asked.nodes) / dimension, np.zeros(asked.size)
        balls = stack(model.kernel, dimension).log_radii.nodes, joined_volumes(model, rate(model))
        for log_radius, volume in zip(*balls, strict=True):
            radii = shrunk + log_radius
            # A ball wider than the window holds every pair of neighbours.
            thinning = np.exp(-dimension * np.maximum(radii - log_radii.nodes[-1], 0))
            table = table + volume * thinning * log_radii.interpolate(by_radius, radii)
        return np.nan_to_num(table * np.exp(centres[:, None] + asked.nodes))


def _mean_stacks(
    model: Parameters, laws: LocalLaws, places: Array | slice
) -> tuple[Floats, Knots, Floats]:
    """Return g at some places as volume by radius, the radii, and the log weight of radius 1."""
    dimension, logs = model.dimension, laws.logs[places]
    masses, weights = laws.masses[places], laws.weights[places]
    # Each place gets its own window of radii, centred where its triangles are.
    tilted = np.maximum(masses * weights ** (4 / 3), np.finfo(float).tiny)
    centres = np.nan_to_num(np.average(logs, weights=tilted, axis=1))
    window = Knots.covering(-1 - 6 / dimension, 1 + 5 / dimension, LOG_RADIUS_STEP)
    by_weight = window.spread((centres[:, None] - logs) / dimension, masses * weights)
    balls = joined_volumes(model, rate(model))
    stacks = np.array([np.convolve(row, balls) for row in by_weight])
    return stacks, window.plus(stack(model.kernel, dimension).log_radii), centres


def _in_shapes(model: Parameters, profiles: Floats) -> tuple[Floats, Floats]:
    """Write each profile in a few shared shapes, and integrate each triple of shapes."""
    _, strengths, shapes = np.linalg.svd(profiles / profiles.sum(axis=1)[:, None], False)
    shapes = shapes[strengths > 1e-6 * strengths[0]]
    log_radii = stack(model.kernel, model.dimension).log_radii
    by_radius = np.array(list(overlaps(log_radii, model.kernel, model.dimension)))
    return profiles @ shapes.T, np.tensordot(shapes, shapes @ by_radius @ shapes.T, axes=1)
