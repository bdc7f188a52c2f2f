"""Turn the knobs, with the seed held fixed, until the graph itself meets the targets."""

from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from graphdial.runtime.arrays import Floats
from graphdial.runtime.progress import tracked

Outcome = TypeVar("Outcome")

TOLERANCE = 0.004
"""A gap at which to stop. Three such gaps still add up to about 0.01."""


class Knobs(NamedTuple):
    """One knob for each kind of target, which raises it and moves the others somewhat."""

    low_level: float = 0.0
    """Clustering at low degrees."""
    high_level: float = 0.0
    """Clustering at high degrees."""
    mixing: float = 0.0
    """Added to the assortativity that the densities are aimed at."""
    locality: float = 0.0
    """Fewer shortcuts, and then a tighter halo."""


class _Target(NamedTuple):
    slopes: Knobs
    """A first guess at how the straightened statistic follows each knob."""
    straighten: Callable[[float], float]
    weight: float
    """What a gap counts for, when not every target can be met."""


_DISTANCE_UNIT = 0.15
"""A relative gap in distance counts as this much of a gap in a coefficient."""
_TARGETS = {
    "transitivity": _Target(Knobs(0.15, 0.3, 0, 0), np.sqrt, 1),
    "clustering": _Target(Knobs(0.35, 0.15, 0, 0), np.sqrt, 0.5),
    "assortativity": _Target(Knobs(0, 0, 1, 0), float, 1),
    "rank_assortativity": _Target(Knobs(0, 0, 1, 0), float, 1),
    "mean_distance": _Target(
        Knobs(0, 0, 0, 0.015), lambda mean: _DISTANCE_UNIT * np.log(mean), 0.4
    ),
}
_HARMLESS_DEGREE_ERROR = 0.01
"""Past this KS distance, a knob is buying its target with the degrees."""
_FLATTEST = 0.05
"""Each knob raises its own target, by at least this share of the first guess."""
_LONGEST_STEP = np.array(Knobs(0.6, 0.6, 0.2, 1.5))
_NOISE = np.array(Knobs(0.04, 0.04, 0.03, 0.3))
"""Steps this short say more about noise than about slopes."""


class Trial(NamedTuple, Generic[Outcome]):
    """One setting of the knobs, and the graph that it gave."""

    knobs: Knobs
    measured: Mapping[str, float]
    outcome: Outcome


def gaps(measured: Mapping[str, float], targets: Mapping[str, float]) -> Floats:
    """Return how far each statistic is from its target. An undefined one counts as 0."""
    return np.array(
        [
            _DISTANCE_UNIT * (np.nan_to_num(measured[name]) / target - 1)
            if name == "mean_distance"
            else np.nan_to_num(measured[name]) - target
            for name, target in targets.items()
        ]
    )


def calibrate(
    attempt: Callable[[Knobs], tuple[Mapping[str, float], Outcome]],
    targets: Mapping[str, float],
    start: Knobs,
    bounds: tuple[Knobs, Knobs],
    most_trials: int,
    tolerances: Floats,
) -> Trial[Outcome]:
    """Return the closest of a few trials, chosen by Broyden's method in a trust region."""
    kinds = [_TARGETS[name] for name in targets]
    weights = np.array([kind.weight for kind in kinds])
    slopes = np.array([kind.slopes for kind in kinds])
    directions = _directions(targets)

    def straightened(values: Mapping[str, float]) -> Floats:
        return np.array(
            [_TARGETS[name].straighten(np.nan_to_num(values[name]) + 1e-3) for name in targets]
        )

    def tried(knobs: Floats) -> Trial[Outcome]:
        setting = Knobs(*knobs.tolist())
        return Trial(setting, *attempt(setting))

    def loss(trial: Trial[Outcome]) -> float:
        missed = np.abs(gaps(trial.measured, targets))
        spoiled = max(trial.measured["degree_ks"] - _HARMLESS_DEGREE_ERROR, 0)
        return 0.0 if (missed <= tolerances).all() else float(weights @ missed) + 2 * spoiled

    best, trust, stalled = tried(np.clip(start, *bounds)), 1.0, 0
    here, found = np.array(best.knobs), straightened(best.measured)
    own = slopes == slopes.max(axis=1, keepdims=True)
    least_slopes = np.where(own, _FLATTEST * slopes, -np.inf)
    for _ in tracked("Meeting the targets", range(most_trials - 1)):
        if not loss(best) or stalled > most_trials // 3:
            break
        missing = (straightened(targets) - found) * weights
        trial = tried(_step(here, slopes * weights[:, None], missing, directions, trust, bounds))
        moved, reached = trial.knobs - here, straightened(trial.measured)
        surprise, scaled = reached - found - slopes @ moved, moved / _NOISE
        slopes = slopes + np.outer(surprise, scaled / _NOISE) / (scaled @ scaled + 1)
        slopes = np.maximum(slopes, least_slopes)
        # A trial that is worse only by noise still moves the search on, across flat stretches.
        if loss(trial) < loss(best) + 2 * TOLERANCE:
            here, found, trust = np.array(trial.knobs), reached, min(1.5 * trust, 1)
        else:
            trust *= 0.6
        stalled = 0 if loss(trial) < 0.9 * loss(best) else stalled + 1
        best = min(best, trial, key=loss)
        del trial
    return best


def _directions(targets: Mapping[str, float]) -> Floats:
    """Return the ways the knobs may turn, as columns. One clustering target turns both levels."""
    levels = len({"transitivity", "clustering"} & targets.keys())
    ways = [[], [Knobs(1, 1)], [Knobs(low_level=1), Knobs(high_level=1)]][levels]
    ways += [Knobs(mixing=1)] * any("assortativity" in name for name in targets)
    ways += [Knobs(locality=1)] * ("mean_distance" in targets)
    return np.array(ways, float).T


def _step(
    knobs: Floats,
    slopes: Floats,
    missing: Floats,
    directions: Floats,
    trust: float,
    bounds: tuple[Knobs, Knobs],
) -> Floats:
    """Take a damped least-squares step, without the knobs that are pressed against a bound."""
    ways = directions * _LONGEST_STEP[:, None]
    for _ in range(directions.shape[1]):
        effects = slopes @ ways
        turns = np.linalg.solve(
            effects.T @ effects + 2e-5 * np.eye(ways.shape[1]), effects.T @ missing
        )
        step = ways @ turns / max(np.abs(turns).max() / trust, 1)
        pressed = (step != 0) & (np.clip(knobs + step, *bounds) == knobs)
        if not pressed.any():
            break
        ways[pressed] = 0
    moved: Floats = np.clip(knobs + step, *bounds)
    return moved
