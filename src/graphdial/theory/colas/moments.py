"""The five averages from which every limit follows."""

import math
from typing import NamedTuple

import numpy as np

from graphdial.theory.colas.degrees import rate, reach, reach_by_pair
from graphdial.theory.colas.geometry import kernel_constants
from graphdial.theory.colas.local_laws import LocalLaws, local_laws
from graphdial.theory.colas.parameters import Parameters
from graphdial.theory.colas.triangles import fixed_range_triangles, heavy_tail_triangles


class Moments(NamedTuple):
    """Expected counts of small subgraphs a node, each in every order of its nodes."""

    edges: float
    """E[Λ]"""
    wedges: float
    """E[Λ²]"""
    stars: float
    """E[Λ³]"""
    paths: float
    """E[Λ] times the mean of ΛΛ′ over the two ends of an edge."""
    triangles: float
    """Twice the expected number of triangles at a node."""


def moments(model: Parameters) -> Moments:
    """Return the averages, with NaN for any that the quadrature cannot pin down."""
    laws = local_laws(model.weights, model.copula)
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        if model.heavy_tail:
            return _heavy_tail_moments(model, laws)
        highest_pull = rate(model) * laws.weights.max() ** 2 * max(model.kernel.values)
    if model.link == "linear" and highest_pull <= 1:
        return first_order_moments(model)
    return _fixed_range_moments(model, laws)


def first_order_moments(model: Parameters) -> Moments:
    """Return the averages at fixed range for an unclipped linear link: any link, as λ → 0."""
    laws = local_laws(model.weights, model.copula)
    kappa2, kappa3 = kernel_constants(model.kernel, model.dimension)
    triangles = model.rho**2 * rate(model) ** 3 * kappa3 * laws.average(laws.moment(2) ** 3)
    return Moments(*product_moments(laws, model.lam * kappa2), triangles)


def product_moments(laws: LocalLaws, scale: float) -> tuple[float, float, float, float]:
    """Return the averages other than triangles, where Λ = scale · W · E[W | X]."""
    m1, m2, m3 = (laws.moment(power) for power in (1, 2, 3))
    unit = scale * m1
    edges, wedges, stars = (laws.average(m * unit**j) for j, m in enumerate((m1, m2, m3), 1))
    return edges, wedges, stars, scale * laws.average((m2 * unit) ** 2)


def _heavy_tail_moments(model: Parameters, laws: LocalLaws) -> Moments:
    # Close to diverging, a moment is carried by weights rarer than a float can express. That shows
    # as a change when the rule stops short.
    shorter = local_laws(model.weights, model.copula, hub_end=-5.6)
    found, check = (np.array(product_moments(rule, reach(model))) for rule in (laws, shorter))
    edges, wedges, stars, paths = np.where(np.abs(found - check) <= 1e-3 * check, found, np.nan)
    triangles = heavy_tail_triangles(model, laws) if math.isfinite(wedges) else math.nan
    return Moments(edges, wedges, stars, paths, triangles)


def _fixed_range_moments(model: Parameters, laws: LocalLaws) -> Moments:
    masses, between = laws.on_grid, reach_by_pair(model, laws.log_weights)
    means = masses @ between
    edges, wedges, stars = (laws.average((masses * means**j).sum(axis=1)) for j in (1, 2, 3))
    ends = masses * means
    paths = laws.average((ends @ between * ends).sum(axis=1))
    return Moments(edges, wedges, stars, paths, fixed_range_triangles(model, laws))
