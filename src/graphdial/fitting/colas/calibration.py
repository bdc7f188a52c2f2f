"""Minimum-distance estimation of the strength of dependence.

Rounds of simulation close in on the plausible strengths. They supply what the limits cannot: the
bias of the statistics at this size, and their covariance.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtrit

from graphdial.fitting.colas.curve import Curve, Window
from graphdial.fitting.colas.statistics import Observation
from graphdial.runtime.arrays import Array, Floats

FEWEST_SAMPLES = 48

_SHARES_OF_ROUNDS = 0.25, 0.2, 0.55
_TRIAL_STRENGTHS = 1001
_PLAUSIBLE_DISTANCE = 3.0**2


@dataclass(frozen=True)
class Calibration:
    strength: float
    interval: tuple[float, float]
    log_factors: Floats
    """How far each free parameter should move at that strength."""
    errors: Floats
    """Each statistic's standard deviation at that strength."""
    p_value: float


def calibrate(
    observation: Observation,
    curve: Curve,
    n: int,
    samples: int,
    confidence: float,
    rng: np.random.Generator,
) -> Calibration:
    """Find the strength whose statistics are nearest the graph's, simulating on ``n`` nodes."""
    shrink = n / observation.graph.n
    free = curve.free_directions(curve.knots).shape[1]
    # One statistic a parameter, and one to spare while λ is the only other: the paper's (k̄, C, r).
    matched = max(free + 1, 3)
    window, tried, seen = curve.range, np.empty(0), np.empty((0, len(observation.statistics)))
    for share in _SHARES_OF_ROUNDS:
        strengths = window.spread(round(share * samples))
        simulated = observation.simulated(list(map(curve.model, strengths)), n, rng)
        tried, seen = np.append(tried, strengths), np.vstack([seen, simulated])
        usable = (tried >= window.low) & (tried <= window.high) & np.isfinite(seen).all(axis=1)
        basis = window.basis(tried[usable])
        freedom = len(basis) - basis.shape[1]
        if freedom <= seen.shape[1]:
            raise ValueError("the graph is too small: most like it have undefined statistics")

        # Bias and variance are both smaller by `shrink` at the graph's own size.
        limits = curve.limits(tried[usable])
        misses = seen[usable] - limits - (curve(tried[usable]) - limits) / shrink
        terms = np.linalg.lstsq(basis, misses)[0]
        curve.correct(window, shrink * terms)
        noise = misses - basis @ terms
        covariance = shrink * noise.T @ noise / freedom

        trials = np.union1d(curve.range.spread(_TRIAL_STRENGTHS), window.spread(_TRIAL_STRENGTHS))
        distances = _distances(observation, curve, trials, covariance, matched)
        best = trials[distances.argmin(), None]
        at_best = window.basis(best)[0]
        # The corrections are themselves estimates, which adds to the variance.
        inflation = 1 + shrink * at_best @ np.linalg.solve(basis.T @ basis, at_best)
        plausible = distances <= 2 * distances.min() + _PLAUSIBLE_DISTANCE
        window = Window(*_span(trials, plausible))

    critical = inflation * stdtrit(freedom, (1 + confidence) / 2) ** 2
    interval = _span(trials, distances <= distances.min() + critical)
    misfits = _distances(observation, curve, trials, inflation * covariance, len(covariance))
    # Hotelling's T², where a strength held at the end of its range is not a free parameter.
    spare = len(covariance) - free - int(0 < misfits.argmin() < len(trials) - 1)
    rest = freedom - spare + 1
    p_value = fdtrc(spare, rest, misfits.min() * rest / (freedom * spare))
    errors = _errors_at(best, tried[usable], noise * np.sqrt(shrink * len(noise) / freedom))
    whiten = _whitening(covariance, matched)
    directions = curve.free_directions(best)[0] @ whiten
    left_over = (observation.statistics - curve(best)[0]) @ whiten
    log_factors = np.linalg.lstsq(directions.T, left_over)[0]
    # At an end of the range nothing fits exactly, and a step would only trade one miss for another.
    log_factors *= trials[0] < best[0] < trials[-1]
    return Calibration(float(best[0]), interval, log_factors, errors, float(p_value))


def _errors_at(strength: Floats, strengths: Floats, noise: Floats) -> Floats:
    """Return the noise's standard deviation at one strength, letting it vary linearly."""
    lines = np.vander(np.append(strength, strengths), 2)
    sizes = lines @ np.linalg.lstsq(lines[1:], np.abs(noise))[0]
    sizes = np.maximum(sizes, np.abs(noise).mean(axis=0) / 2 + np.finfo(float).tiny)
    return np.asarray(sizes[0] * np.sqrt(np.mean((noise / sizes[1:]) ** 2, axis=0)))


def _distances(
    observation: Observation, curve: Curve, strengths: Floats, covariance: Floats, used: int
) -> Floats:
    """Return squared Mahalanobis distances in the first few statistics, free parameters at best."""
    whiten = _whitening(covariance, used)
    misses = (observation.statistics - curve(strengths)) @ whiten
    directions = curve.free_directions(strengths) @ whiten
    axes, _ = np.linalg.qr(directions.transpose(0, 2, 1), mode="complete")
    unexplained = np.einsum("si,sij->sj", misses, axes[..., directions.shape[1] :])
    return np.asarray((unexplained**2).sum(axis=1))


def _whitening(covariance: Floats, used: int) -> Floats:
    """Return the matrix that turns the first few statistics into independent unit noise."""
    root = np.linalg.cholesky(covariance + 1e-16 * np.eye(len(covariance)))
    return np.linalg.inv(root)[:used].T


def _span(trials: Floats, accepted: Array) -> tuple[float, float]:
    """Return the range of the accepted trials, widened to the next trial on each side."""
    first, last = np.flatnonzero(accepted)[[0, -1]]
    return float(trials[max(first - 1, 0)]), float(trials[min(last + 1, len(trials) - 1)])
