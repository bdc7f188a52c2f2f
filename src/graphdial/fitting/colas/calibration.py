"""Minimum-distance estimation of the strength of dependence.

Rounds of simulation close in on the plausible strengths. They supply what the limits cannot: the
bias of the statistics at this size, and their covariance.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtrit

from graphdial.fitting.colas.curve import Curve, Window
from graphdial.fitting.colas.distance import Nearest, nearest
from graphdial.runtime.arrays import Array, Floats

FEWEST_SAMPLES = 48
TRIAL_STRENGTHS = 1001

_SHARES_OF_ROUNDS = 0.25, 0.2, 0.55
_PLAUSIBLE_DISTANCE = 3.0**2


@dataclass(frozen=True)
class Calibration:
    strength: float
    interval: tuple[float, float]
    steps: Floats
    """How far each free parameter should move at that strength, in trusted steps."""
    lam_interval: tuple[float, float]


def calibrate(
    curve: Curve, n: int, samples: int, confidence: float, rng: np.random.Generator
) -> Calibration:
    """Find the strength whose statistics are nearest the graph's, simulating on ``n`` nodes."""
    observation = curve.observation
    shrink = n / observation.graph.n
    window, tried, seen = curve.range, np.empty(0), np.empty((0, len(observation.statistics)))
    for share in _SHARES_OF_ROUNDS:
        strengths = window.spread(round(share * samples))
        simulated = observation.simulated(list(map(curve.model, strengths)), n, rng)
        tried, seen = np.append(tried, strengths), np.vstack([seen, simulated])
        usable = (tried >= window.low) & (tried <= window.high) & np.isfinite(seen).all(axis=1)
        basis = window.basis(tried[usable])
        freedom = len(basis) - basis.shape[1]
        observation.require_freedom(freedom)

        # Bias and variance are both smaller by `shrink` at the graph's own size.
        limits = curve.limits(tried[usable])
        misses = seen[usable] - limits - (curve(tried[usable]) - limits) / shrink
        terms = np.linalg.lstsq(basis, misses)[0]
        curve.correct(window, shrink * terms)
        noise = (misses - basis @ terms)[:, : curve.matched]

        trials = np.union1d(curve.range.spread(TRIAL_STRENGTHS), window.spread(TRIAL_STRENGTHS))
        found = _nearest_allowing_misfit(curve, trials, shrink * noise.T @ noise / freedom)
        best, excess = found.distances.argmin(), found.distances - found.distances.min()
        at_best = window.basis(trials[best, None])[0]
        # The corrections are themselves estimates, which adds to the variance.
        inflation = 1 + shrink * at_best @ np.linalg.solve(basis.T @ basis, at_best)
        window = Window(*_span(trials, excess <= found.distances[best] + _PLAUSIBLE_DISTANCE))

    slack = inflation * stdtrit(freedom, (1 + confidence) / 2) ** 2 - excess
    lam_interval = _lam_interval(curve, trials, found, slack)
    return Calibration(
        float(trials[best]), _span(trials, slack >= 0), found.steps[best], lam_interval
    )


def _nearest_allowing_misfit(curve: Curve, strengths: Floats, covariance: Floats) -> Nearest:
    """Return `nearest`, with the least error of the model's own that makes the graph plausible.

    For a graph that no model of this form gives, sampling noise is the wrong measure of a miss: it
    would give up transitivity and assortativity for whichever statistic varies least.
    """
    observation = curve.observation
    misses, directions = observation.statistics - curve(strengths), curve.directions(strengths)
    errors = np.diag(observation.tolerances[: len(covariance)] ** 2)

    def allowing(log_variance: float) -> Nearest:
        return nearest(misses, directions, covariance + np.exp(log_variance) * errors)

    def excess(log_variance: float) -> float:
        return float(np.log(allowing(log_variance).distances.min() / _PLAUSIBLE_DISTANCE))

    none, most = -60.0, 20.0
    if (found := allowing(none)).distances.min() <= _PLAUSIBLE_DISTANCE:
        return found
    return allowing(brentq(excess, none, most, xtol=0.02) if excess(most) < 0 else most)


def _lam_interval(
    curve: Curve, strengths: Floats, found: Nearest, slack: Floats
) -> tuple[float, float]:
    """Return the least and greatest λ over all strengths and steps that the graph allows."""
    kept, per_step = slack >= 0, curve.family.log_lam_by_step()
    centres = curve.log_lam(strengths[kept]) + found.steps[kept] @ per_step
    widths = np.sqrt(slack[kept]) * np.linalg.norm(per_step @ found.step_roots[kept], axis=1)
    return float(np.exp((centres - widths).min())), float(np.exp((centres + widths).max()))


def _span(trials: Floats, accepted: Array) -> tuple[float, float]:
    """Return the range of the accepted trials, widened to the next trial on each side."""
    first, last = np.flatnonzero(accepted)[[0, -1]]
    return float(trials[max(first - 1, 0)]), float(trials[min(last + 1, len(trials) - 1)])
