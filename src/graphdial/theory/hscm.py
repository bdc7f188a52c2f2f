"""Expected degrees in the power-law hypersoft configuration model.

A node's coordinate is x = R − s, where the depth s is exponential with rate α. Everything here is
an integral over depths, by Gauss-Legendre panels.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from graphdial.runtime.arrays import Floats
from graphdial.theory.fermi_dirac import fermi_dirac

_E_FOLDS = 50
_POINTS_AT_ONCE = 1024


def radius(alpha: float, nu: float, n: int) -> float:
    """Return R = ½ log(n / (β²ν)), the largest coordinate, where β = 1 − 1/α."""
    return (math.log(n) - math.log(nu)) / 2 - math.log1p(-1 / alpha)


def nu_at_radius(alpha: float, radius: float, n: int) -> float:
    """Return the ν that gives ``n`` nodes this radius."""
    return n * math.exp(-2 * radius) / (1 - 1 / alpha) ** 2


def coordinate(alpha: float, radius: float, quantile: Floats) -> Floats:
    """Return the coordinate below which this share of the nodes lies."""
    return radius + np.log(quantile) / alpha


@lru_cache(maxsize=256)
def radius_for_density(alpha: float, density: float, other_alpha: float | None = None) -> float:
    """Return the radius at which a share ``density`` of all pairs is joined, on average."""
    from scipy.optimize import brentq

    def excess(trial: float) -> float:
        return math.log(pair_average(fermi_dirac, alpha, trial, other_alpha) / density)

    # W is at least its value at the rim, and at most exp(−x − y).
    smallest = math.log(1 / density - 1) / 2
    largest = radius(min(alpha, other_alpha or alpha), density, 1)
    return float(brentq(excess, smallest - 1, largest + 1, xtol=1e-13))


def pair_average(
    function: Callable[[Floats, Floats], Floats],
    alpha: float,
    radius: float,
    other_alpha: float | None = None,
) -> float:
    """Return E function(X, Y) over two nodes, for a function of X + Y alone.

    The second node's depth has the rate ``other_alpha``, if that is given.
    """
    slow, fast = sorted((alpha, other_alpha or alpha))
    cuts = None if slow == fast else 2.0 ** np.arange(7) / fast
    depths, masses = depth_quadrature(slow, 2 * radius, cuts)
    # The sum of two depths has the density α exp(−αs) · α′ ∫₀ˢ exp(−(α′ − α)t) dt.
    integral = depths if slow == fast else -np.expm1((slow - fast) * depths) / (fast - slow)
    return float(np.sum(masses * fast * integral * function(np.array(2 * radius), -depths)))


def node_average(
    function: Callable[[Floats, Floats], Floats], alpha: float, radius: float, x: Floats
) -> Floats:
    """Return E function(x, Y) over one node, for each finite coordinate in the vector ``x``."""
    depths, masses = depth_quadrature(alpha, radius + x.max(initial=0))
    pieces = np.array_split(x, len(x) // _POINTS_AT_ONCE + 1)
    return np.concatenate([function(piece[:, None], radius - depths) @ masses for piece in pieces])


def depth_quadrature(
    alpha: float, energy: float, cuts: Floats | None = None
) -> tuple[Floats, Floats]:
    """Return depths and their masses, for averaging 1 / (1 + exp(energy − depth)) and its kin.

    No panel reaches across any of the depths ``cuts``.
    """
    # The integrand falls like exp((1 − α)s) until W saturates, and like exp(−αs) after that.
    deepest = min(max(energy, 0) + _E_FOLDS / alpha, _E_FOLDS / (alpha - 1))
    edges = np.linspace(0, deepest, math.ceil(alpha * deepest / 2.5) + 1)
    if cuts is not None:
        edges = np.union1d(edges, cuts[cuts < deepest])
    points, weights = gauss_legendre(10)
    widths = np.diff(edges)[:, None]
    depths = (edges[:-1, None] + widths * points).ravel()
    return depths, (widths * weights).ravel() * alpha * np.exp(-alpha * depths)


@cache
def gauss_legendre(order: int) -> tuple[Floats, Floats]:
    """Return the points and weights of the rule on the interval from 0 to 1."""
    points, weights = np.polynomial.legendre.leggauss(order)
    return (points + 1) / 2, weights / 2
