"""The power-law tail that degrees inherit from weights."""

import math

from graphdial.marks.copulas import Gaussian
from graphdial.theory.colas.degrees import reach
from graphdial.theory.colas.local_laws import local_laws, tanh_sinh
from graphdial.theory.colas.parameters import Parameters


def tail_index(model: Parameters) -> float:
    """Return the index of P(degree ≥ t) ~ t^−index, which is that of W · E[W | X].

    It is infinite for a lighter tail, and NaN where weights have no mean and degrees no limit.
    """
    alpha, copula = model.weights.tail_index, model.copula
    if not model.heavy_tail or math.isinf(alpha):
        return math.inf
    if alpha <= 1:
        return math.nan
    if not copula.gathers_hubs:
        return alpha
    if not isinstance(copula, Gaussian):
        return alpha / 2
    spread = 1 - copula.theta**2
    lift = copula.theta**2 / (alpha - spread)
    total = 1 + lift * alpha
    return 2 * alpha / (total + math.sqrt(total**2 - 4 * lift * spread * alpha))


def tail_constant(model: Parameters) -> float:
    """Return the c in P(degree ≥ t) ~ c · t^−α, or NaN unless degrees keep the weights' index α.

    c = E[ℓ(X) (a · E[W | X])^α] · lim t^α P(W > t), where a = ρ ∫ link(λ k(u) / ρ) du and ℓ is the
    copula's density at the highest weight.
    """
    alpha, faint = tail_index(model), 1e-280
    if not math.isfinite(alpha) or model.copula.gathers_hubs:
        return math.nan
    laws = local_laws(model.weights, model.copula)
    depths, _ = tanh_sinh(laws.places)
    density_at_top = faint / model.copula.weight_tail_at_depth(depths, faint)
    scale = model.weights.upper_quantile(1e-12) * 1e-12 ** (1 / alpha)
    return laws.average(density_at_top * (scale * reach(model) * laws.moment(1)) ** alpha)
