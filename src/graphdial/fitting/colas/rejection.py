"""The test of fit, on fresh samples of the fitted model."""

import numpy as np
from scipy.special import fdtrc

from graphdial.fitting.colas.calibration import TRIAL_STRENGTHS
from graphdial.fitting.colas.curve import Curve
from graphdial.fitting.colas.distance import nearest
from graphdial.models.colas import CoLaS
from graphdial.runtime.arrays import Floats


def p_value_and_covariance(
    model: CoLaS, strength: float, curve: Curve, n: int, samples: int, rng: np.random.Generator
) -> tuple[float, Floats]:
    """Return the p-value, and the statistics' covariance at the graph's size.

    Two things must hold, each by Hotelling's T². What no change of the parameters could explain
    must be noise, which gives the test its level. And this very model must meet the statistics
    that it was fitted to, so that a failed search cannot pass.
    """
    observation = curve.observation
    shrink, limit = n / observation.graph.n, observation.predicted(model)
    seen = observation.replicated(model, samples, n, rng)
    seen = seen[np.isfinite(seen).all(axis=1)]
    observation.require_freedom(freedom := len(seen) - 1)
    miss = observation.statistics - limit - shrink * (seen.mean(axis=0) - limit)
    covariance = shrink * np.cov(seen.T)
    of_miss = covariance * (1 + shrink / len(seen))

    def tail(distance: float, statistics: float) -> float:
        rest = freedom - statistics + 1
        return float(fdtrc(statistics, rest, distance * rest / (freedom * statistics)))

    trials = np.union1d(curve.range.spread(TRIAL_STRENGTHS), strength)
    moved = curve(trials) - curve(np.array([strength]))
    free = nearest(miss - moved, curve.directions(trials), of_miss)
    best = int(free.distances.argmin())
    # A strength held at the end of its range is not a free parameter.
    spare = free.freedom[best] - (0 < best < len(trials) - 1)
    matched = curve.matched
    held = nearest(miss[None], np.empty((1, 0, matched)), of_miss[:matched, :matched])
    return min(tail(free.distances[best], spare), tail(held.distances[0], matched)), covariance
