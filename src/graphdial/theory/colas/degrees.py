"""The limiting degree law: Poisson, with a mean Λ(w, x) that depends on the node's marks."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy.special import gammaln, xlogy

from graphdial.runtime.arrays import Floats
from graphdial.runtime.blas import one_blas_thread
from graphdial.theory.colas.geometry import joined_volumes
from graphdial.theory.colas.grid import Knots
from graphdial.theory.colas.local_laws import LocalLaws, local_laws
from graphdial.theory.colas.parameters import Parameters

HIGHEST_DEGREE = 10**6

# In √Λ every Poisson probability is a bump of width ½.
_ROOT_STEP, _ROOT_REACH = 0.05, 8.0


def conditional_moment(model: Parameters, power: float, position: ArrayLike) -> Floats:
    """Return E[W^power | V = position], where V is the coupled coordinate."""
    if power >= model.weights.tail_index:
        raise ValueError(
            f"power must be below the weights' tail index {model.weights.tail_index:g}, not {power}"
        )
    laws, depths = local_laws(model.weights, model.copula), depths_of(model, position)
    logs = np.log(np.maximum(laws.moment(power), np.finfo(float).tiny))
    return np.exp(laws.at(depths.ravel(), logs)).reshape(depths.shape)


@one_blas_thread()
def intensity(model: Parameters, weight: ArrayLike, position: ArrayLike) -> Floats:
    """Return Λ(w, x), the limit of the expected degree of a node with these marks."""
    weight, position = np.broadcast_arrays(checked_weights(weight), np.asarray(position, float))
    if model.heavy_tail:
        require_a_degree_law(model)
        return np.asarray(reach(model) * weight * conditional_moment(model, 1, position))
    laws, logs = local_laws(model.weights, model.copula), np.log(weight).reshape(-1, 1)
    asked = Knots.around(logs.min(initial=0), logs.max(initial=0), 0.125)
    products = np.exp(asked.nodes[:, None] + laws.log_weights.nodes)
    table = laws.on_grid @ (model.rho * joined_volumes(model, rate(model) * products).sum(-1)).T
    rows = laws.at(depths_of(model, position).ravel(), table)
    return asked.interpolate(rows, logs).reshape(weight.shape)


def rate(model: Parameters) -> float:
    """Return λ/ρ, the factor in front of the kernel."""
    return model.lam / model.rho


def reach(model: Parameters) -> float:
    """Return ρ ∫ link(λ k(u) / ρ) du: the expected degree if every weight were 1."""
    return model.rho * float(joined_volumes(model, rate(model)).sum())


def volumes_by_product(model: Parameters, logs: Knots) -> Floats:
    """Return `joined_volumes` at fixed range, for each product of two weights on the grid."""
    return joined_volumes(model, rate(model) * np.exp(logs.plus(logs).nodes))


def reach_by_pair(model: Parameters, logs: Knots) -> Floats:
    """Return ρ ∫ link(λ w w′ k(u) / ρ) du for each two weights on the grid."""
    return sliding_window_view(model.rho * volumes_by_product(model, logs).sum(axis=1), logs.size)


def intensities(model: Parameters, laws: LocalLaws) -> Floats:
    """Return Λ at each of the rule's weights and places."""
    if model.heavy_tail:
        return reach(model) * laws.weights * laws.moment(1)[:, None]
    table = laws.on_grid @ reach_by_pair(model, laws.log_weights)
    return np.maximum(laws.log_weights.interpolate(table, laws.logs), 0) * (laws.weights > 0)


def degree_generating_function(model: Parameters, z: float) -> float:
    """Return E[z^degree] = E[exp(−(1 − z) Λ)]."""
    laws = local_laws(model.weights, model.copula)
    return laws.average((laws.masses * np.exp((z - 1) * intensities(model, laws))).sum(axis=1))


@one_blas_thread()
def degree_pmf(model: Parameters, degree: ArrayLike) -> Floats:
    """Return P(degree = k) = E[Poisson(k; Λ)]."""
    degrees = np.asarray(degree, dtype=float)
    is_valid = (degrees >= 0) & (degrees <= HIGHEST_DEGREE) & (degrees == np.floor(degrees))
    for wrong in degrees[~is_valid][:1]:
        raise ValueError(f"k must be a whole number from 0 to {HIGHEST_DEGREE:,}, not {wrong:g}")
    require_a_degree_law(model)
    roots, masses = _law_of_root_intensity(model, float(degrees.max(initial=0)))
    width = round(2 * _ROOT_REACH / _ROOT_STEP)
    parts = []
    for k in np.array_split(degrees.reshape(-1, 1), 1 + degrees.size // 4096):
        near = np.maximum((np.sqrt(k) - _ROOT_REACH) / _ROOT_STEP, 0).astype(int) + np.arange(width)
        means = roots.nodes[near] ** 2
        parts.append((masses[near] * np.exp(xlogy(k, means) - means - gammaln(k + 1))).sum(axis=1))
    return np.asarray(np.concatenate(parts).clip(min=0)).reshape(degrees.shape)


def _law_of_root_intensity(model: Parameters, highest: float) -> tuple[Knots, Floats]:
    """Return masses on a grid of √Λ, from a rule fine enough to resolve Poisson(``highest``)."""
    in_range = model.rho * model.kernel.support_volume(model.dimension)
    resolved = highest if model.heavy_tail else min(highest, in_range)
    finer = math.ceil(math.sqrt(resolved + 100) * math.log(resolved + 100) / 10)
    laws = local_laws.__wrapped__(  # Too large to keep in the cache.
        model.weights, model.copula, finer_places=3, finer_weights=finer, hub_end=-4.6
    )
    roots = Knots(0.0, _ROOT_STEP, round((math.sqrt(highest) + 3 * _ROOT_REACH) / _ROOT_STEP))
    masses = np.zeros(roots.size)
    rows = zip(intensities(model, laws), laws.masses, laws.place_masses, strict=True)
    for means, shares, place_mass in rows:
        masses += place_mass * roots.spread(np.sqrt(means)[None], shares[None])[0]
    return roots, masses


def require_a_degree_law(model: Parameters) -> None:
    """Refuse a model whose degrees have no limit."""
    if model.heavy_tail and (alpha := model.weights.tail_index) <= 1:
        raise ValueError(
            f"degrees grow with n and have no limit: weights of tail index {alpha:g} have no mean"
        )


def checked_weights(weight: ArrayLike) -> Floats:
    """Return a user's weights as floats."""
    weights = np.asarray(weight, dtype=float)
    for wrong in weights[~((weights > 0) & np.isfinite(weights))][:1]:
        raise ValueError(f"weight must be a finite number above 0, not {wrong}")
    return weights


def depths_of(model: Parameters, position: ArrayLike) -> Floats:
    """Return the `Copula.depth` of a user's positions."""
    position = np.asarray(position, dtype=float)
    for wrong in position[~((position >= 0) & (position <= 1))][:1]:
        raise ValueError(f"position must be from 0 to 1, not {wrong}")
    return np.asarray(model.copula.depth(position))
