"""The five statistics that the estimator matches: measured, predicted and simulated."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphdial.graph import Graph
from graphdial.measures.mixing import assortativity
from graphdial.measures.triangles import transitivity
from graphdial.models.colas import CoLaS
from graphdial.runtime.arrays import Floats
from graphdial.runtime.progress import report_progress, tracked
from graphdial.runtime.seeds import seed_from
from graphdial.runtime.threads import in_order
from graphdial.theory.colas.degrees import degree_generating_function
from graphdial.theory.colas.limits import limits
from graphdial.theory.colas.tails import tail_index

TRANSITIVITY, ASSORTATIVITY = 1, 2
"""Places in a vector of statistics: log k̄, C, r, log(⟨k(k − 1)⟩ / k̄²) and log ⟨z^k⟩."""

_SMALLEST_STAND_IN = 20_000
_RANGES_IN_A_STAND_IN = 300
_EDGES_WORTH_EVERY_THREAD = 10**6


@dataclass(frozen=True)
class Observation:
    """One graph's statistics, and the same statistics for models of its size."""

    graph: Graph
    statistics: Floats
    threads: int | None

    @classmethod
    def of(cls, graph: Graph, threads: int | None) -> "Observation":
        statistics = _measure(graph, 2 * graph.m / max(graph.n, 1), threads)
        if not np.isfinite(statistics).all():
            raise ValueError(
                "estimating CoLaS needs a graph whose transitivity and assortativity are defined: "
                "one with two edges that meet, and edges whose ends differ in degree"
            )
        return cls(graph, statistics, threads)

    @property
    def mean_degree(self) -> float:
        return 2 * self.graph.m / self.graph.n

    def predicted(self, model: CoLaS) -> Floats:
        """Return the limits, less the weights too rare to be in a graph of this size.

        Leaving those out makes every limit finite, and closer to what such a graph shows.
        """
        if model.heavy_tail:
            heaviest = float(model.weights.upper_quantile(0.5 / self.graph.n))
            model = replace(model, weights=model.weights.truncated(high=heaviest))
        found = limits(model)
        mean = found.mean_degree
        high = 1 + (found.degree_variance - mean) / mean**2
        low = degree_generating_function(model, _discount(self.mean_degree))
        return _vector(mean, found.transitivity, found.assortativity, high, low)

    def stand_in_size(self, model: CoLaS) -> int:
        """Return the size of the graphs to simulate.

        A smaller one will do where variance and bias both fall like 1/n. That needs light tails,
        and one dimension, or two without a seam.
        """
        n = self.graph.n
        tails = 1 / n, float(model.weights.survival(0)) / 2
        heaviest, typical = model.weights.upper_quantile(tails)
        has_hubs = model.heavy_tail and (heaviest > 10 * typical or not tail_index(model) > 6)
        if has_hubs or model.dimension > (2 if model.mirrored else 1):
            return n
        in_range = model.rho * model.kernel.support_volume(model.dimension)
        in_range *= typical**2 if model.heavy_tail else 1
        return min(n, max(_SMALLEST_STAND_IN, round(_RANGES_IN_A_STAND_IN * in_range)))

    def simulated(self, models: Sequence[CoLaS], n: int, rng: np.random.Generator) -> Floats:
        """Return one row of statistics for one graph from each model."""
        # Small graphs run side by side; large ones take turns, to spare memory.
        is_small = n * self.mean_degree / 2 < _EDGES_WORTH_EVERY_THREAD
        across, within = (self.threads, 1) if is_small else (1, self.threads)

        def simulate(job: tuple[CoLaS, int]) -> Floats:
            model, seed = job
            with report_progress(None):
                return _measure(model.sample(n, rng=seed, threads=within), self.mean_degree, within)

        rows = in_order(simulate, [(model, seed_from(rng)) for model in models], across)
        return np.array(list(tracked("Simulating CoLaS", rows, len(models))))


def _measure(graph: Graph, observed_mean_degree: float, threads: int | None) -> Floats:
    if graph.m == 0:
        return np.full(5, math.nan)
    shares = np.bincount(graph.degrees) / graph.n
    degrees = np.arange(len(shares), dtype=float)
    mean = 2 * graph.m / graph.n
    high = float(shares @ (degrees * (degrees - 1))) / mean**2
    low = float(shares @ _discount(observed_mean_degree) ** degrees)
    return _vector(mean, transitivity(graph, threads), assortativity(graph, threads), high, low)


def _discount(mean_degree: float) -> float:
    """Return the z at which z^k counts mostly the nodes below half the mean degree."""
    return mean_degree / (mean_degree + 2)


def _vector(mean: float, closure: float, mixing: float, high: float, low: float) -> Floats:
    log_mean, log_high, log_low = np.log(np.maximum([mean, high, low], np.finfo(float).tiny))
    return np.array([log_mean, closure, mixing, log_high, log_low])
