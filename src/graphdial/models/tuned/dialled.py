"""The tuned model, set by what is asked of it."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np

from graphdial.engine.solved.recipe import Census, Recipe
from graphdial.engine.solved.sampler import SolvedDraw
from graphdial.measures.summary import measure
from graphdial.models.parameters import density_for
from graphdial.models.tuned import degrees as laws
from graphdial.models.tuned.base import Drawn, Tuned
from graphdial.models.tuned.calibration import TOLERANCE, Knobs, Trial, gaps
from graphdial.models.tuned.classes import degree_bins, take_census
from graphdial.models.tuned.degrees import Histogram
from graphdial.models.tuned.mixing import Mixing
from graphdial.models.tuned.refusal import unreachable
from graphdial.models.tuned.shaping import Spread, by_degree, shape
from graphdial.runtime.arrays import Floats, Ints
from graphdial.runtime.checks import one_of

CHANCE_LEVEL = -2.0
"""A level runs from no triangles (−3) through chance (−2), all halo (−1) and all core (0) to
clumps that take every edge (1)."""
DIALS = {"transitivity": 0, "clustering": 0, "assortativity": -1, "rank_assortativity": -1}
"""Each dial's least value. The greatest is 1."""
_RELATIVE_TOLERANCE, _FINEST_TOLERANCE = 0.2, 0.0005
_THIN_HALO_LEVEL = -1.7
_PILOT_EDGES = 250_000
_PROBES = Knobs(-3, -3), Knobs(0, 0), Knobs(0, 1), Knobs(0.5, 0), Knobs(1, 0), Knobs(1, 1)
_HUB_CLUMP = 0.9
"""The share of a hub's edges in its clump. A small share would close no more triangles."""
_LEAST_OF_HUB = 0.8
_SPARE_EDGES = 0.4
_GENTLE_TILT = 1.0
_SHORTCUTS = 0.04
_CLUMP_SIZE_RATIO = 1.15


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Dialled(Tuned):
    """The tuned model for a request. `graphdial.dial` makes one, and describes the parameters.

    Examples
    --------
    >>> import graphdial as gd
    >>> gd.dial(n=1000, mean_degree=8, clustering=0.3)
    Dialled(n=1000, mean_degree=8.0, clustering=0.3)
    """

    n: int
    mean_degree: float | None = None
    exponent: float | None = None
    degrees: Ints | None = None
    counts: Ints | None = None
    transitivity: float | None = None
    clustering: float | None = None
    assortativity: float | None = None
    rank_assortativity: float | None = None
    communities: int = 1
    connected: bool = False
    knobs: tuple[float, ...] = Knobs(CHANCE_LEVEL, CHANCE_LEVEL)

    def __post_init__(self) -> None:
        self._check_shared()
        if (self.degrees is None) == (self.mean_degree is None):
            raise ValueError("give either a mean degree or the degrees")
        if self.degrees is not None:
            if self.exponent is not None:
                raise ValueError("give either an exponent or the degrees, not both")
            self._check_columns(degrees=0, counts=1)
        self._check_optional("mean_degree", 0)
        self._check_optional("exponent", 1.1)
        for name, least in DIALS.items():
            self._check_optional(name, least, 1)
        if self.assortativity is not None and self.rank_assortativity is not None:
            raise ValueError("give either assortativity or rank_assortativity, not both")
        self._settle(connected=bool(one_of("connected", self.connected, (False, True))))
        self.degree_histogram(self.n)

    def __repr__(self) -> str:
        names = "n", "mean_degree", "exponent", *DIALS, "communities", "connected"
        given = [name for name in names if getattr(self, name) != getattr(Dialled, name, None)]
        return f"Dialled({', '.join(f'{name}={getattr(self, name)}' for name in given)})"

    def targets(self, n: int) -> dict[str, float]:
        return {name: getattr(self, name) for name in DIALS if getattr(self, name) is not None}

    @property
    def knob_bounds(self) -> tuple[Knobs, Knobs]:
        # Clumps of hubs raise transitivity but cost mean clustering. Clumps of the other nodes
        # split the graph, so transitivity alone turns to them only if it starts there.
        low = self.clustering is not None or self.knobs[0] > 0
        high = self.transitivity is not None
        return Knobs(-3, -3, -0.5, 0), Knobs(float(low), float(high), 0.5, 0)

    def tolerances(self, n: int) -> Floats:
        # The usual gap would be all of a low clustering.
        wanted = [
            TOLERANCE if "assortativity" in name else _RELATIVE_TOLERANCE * target
            for name, target in self.targets(n).items()
        ]
        return np.clip(wanted, _FINEST_TOLERANCE, TOLERANCE)

    def starts(self, n: int, knobs: Knobs) -> list[Knobs]:
        # Chance closes fewer triangles as a graph grows, so what had to be held back must be added.
        if max(knobs.low_level, knobs.high_level) < CHANCE_LEVEL:
            targets, by_chance = self.targets(n), self.mixing(n).chance_clustering()
            if all(targets.get(name, 1) > 2 * value for name, value in by_chance.items()):
                return [knobs._replace(low_level=_THIN_HALO_LEVEL, high_level=_THIN_HALO_LEVEL)]
        return [knobs]

    def expected(self, n: int) -> Mapping[str, float]:
        mean_degree = self.mean_degree or 2 * self.expected_edges(n) / max(n, 1)
        return {"nodes": n, "mean_degree": mean_degree, **self.targets(n)}

    def degree_histogram(self, n: int) -> Histogram:
        if self.communities > max(n, 1):
            raise ValueError(f"{n:,} nodes cannot make {self.communities:,} communities")
        if self.degrees is not None and self.counts is not None:
            histogram = laws.resized(Histogram(self.degrees, self.counts), n)
        else:
            histogram = _by_law(n, self.mean_degree, self.exponent, self.connected)
        is_too_sparse = n > 1 and (np.dot(*histogram) < 2 * (n - 1) or not histogram.degrees[0])
        if self.connected and is_too_sparse:
            raise ValueError(
                f"a connected graph of {n:,} nodes needs a mean degree of at least "
                f"{2 * (n - 1) / n:.6g}, and no degree of 0"
            )
        return histogram

    def recipe(self, n: int, knobs: Knobs) -> Recipe:
        plain = self.mixing(n)
        aim = self.assortativity if self.rank_assortativity is None else self.rank_assortativity
        has_clumps = max(knobs.low_level, knobs.high_level) > 0
        mixing = self._mixing(_clumped(plain.census, knobs)) if has_clumps else plain
        if aim is not None:
            densities = mixing.aimed_at(aim + knobs.mixing)
        else:
            # Clumps join like degrees, which the other edges must make up for.
            densities = mixing.aimed_at(plain.assortativity(plain.neutral), _GENTLE_TILT)

        census = mixing.census
        levels = by_degree(census, knobs.low_level, knobs.high_level)
        # The sparser the graph, the more of its edges must be shortcuts to keep paths short.
        mean_degree = np.average(census.degrees, weights=census.counts)
        lowest = min(knobs.low_level, knobs.high_level)
        scattered = np.interp(lowest, [CHANCE_LEVEL, -1], [1, np.clip(1 / mean_degree, 0.05, 0.5)])
        levels = np.interp(levels, [-3, CHANCE_LEVEL, -1, 0], [-2, -1, -1, 0])
        outside_clumps = float(np.average(census.free_degrees, weights=census.counts) / mean_degree)
        shortcuts = min(_SHORTCUTS / max(outside_clumps, 1e-9), 1)
        spread = Spread(np.full_like(densities, shortcuts), float(scattered))
        return shape(census, densities, levels, spread, self.communities)

    def mixing(self, n: int) -> Mixing:
        """Return the ways that the edges among ``n`` nodes can be shared out, with no clumps."""
        degrees, counts = self.degree_histogram(n)
        ones, connected = np.ones_like(counts), np.full(len(counts), self.connected)
        bins = degree_bins(degrees, counts)
        census, _ = take_census(degrees, counts, ones, 1.0 * ones, bins, connected)
        return self._mixing(census)

    def check(self, n: int, trial: Trial[Drawn], threads: int | None) -> None:
        missed = np.abs(gaps(trial.measured, self.targets(n))).max() > allowed_gap(n)
        if missed or not self._keeps_degrees(n, trial.measured):
            self.refuse(n, trial.measured, threads)

    def refuse(self, n: int, closest: Mapping[str, float], threads: int | None) -> NoReturn:
        """Raise the error for a request that ``n`` nodes cannot meet, with each dial's range."""
        targets, ranges = self.targets(n), {}
        has_clustering = any("assortativity" not in name for name in targets)
        probes = self._probes(self.pilot_size(n), threads) if has_clustering else []
        for name in targets:
            is_mixing = "assortativity" in name
            values = self.mixing(n).reachable() if is_mixing else [probe[name] for probe in probes]
            ranges[name] = float(np.nan_to_num(min(values))), float(np.nan_to_num(max(values)))
        if "degree_ks" in closest and self._keeps_degrees(n, closest):
            closest = {name: closest[name] for name in targets}
        degrees, counts = self.degree_histogram(n)
        has_hubs = degrees[-1] > 10 * np.average(degrees, weights=counts)
        raise unreachable(targets, ranges, closest, has_hubs)

    def pilot_size(self, n: int) -> int:
        """Return a size that is quick to try, and whose graphs are like those of ``n`` nodes."""
        mean_degree = 2 * self.expected_edges(n) / n
        return int(min(max(2 * _PILOT_EDGES / max(mean_degree, 1e-9), 20 * mean_degree), n))

    def _probes(self, n: int, threads: int | None) -> list[Mapping[str, float]]:
        """Measure graphs from the least clustering to the most that keep their degrees."""
        free = replace(self, assortativity=None, rank_assortativity=None, communities=1)
        draws = (SolvedDraw(free.recipe(n, knobs), 0) for knobs in _PROBES)
        graphs = (self._graph(draw, 0, threads) for draw in draws)
        probes: list[Mapping[str, float]] = [
            {**measure(graph, threads), "degree_ks": self.degree_error(graph.degrees)}
            for graph in graphs
        ]
        return [probe for probe in probes if self._keeps_degrees(n, probe)] or probes

    def _keeps_degrees(self, n: int, measured: Mapping[str, float]) -> bool:
        # A KS distance cannot see the one largest hub, whose shrinking can also meet a target.
        least_hub = _LEAST_OF_HUB * self.degree_histogram(n).degrees[-1] - 3
        return bool(
            measured["degree_ks"] <= 2 * allowed_gap(n) and measured["max_degree"] >= least_hub
        )

    def _mixing(self, census: Census) -> Mixing:
        # Two leaves joined would be a component of their own.
        leaves = census.connected & (census.mean_degrees == 1)
        return Mixing(census, -20.0 * np.outer(leaves, leaves), self.rank_assortativity is not None)


def allowed_gap(n: int) -> float:
    """Return how far a graph may miss a target. A small graph's statistics move in steps."""
    return max(0.01, 1.4 / np.sqrt(n))


@functools.lru_cache(maxsize=8)
def _by_law(n: int, mean_degree: float, exponent: float | None, connected: bool) -> Histogram:
    if not density_for(mean_degree, n, may_be_complete=True):
        return Histogram(np.zeros(1, np.int64), np.array([n]))
    if exponent is None:
        return laws.binomial(n, mean_degree, int(connected))
    return laws.power_law(n, mean_degree, exponent, int(connected))


def _clumped(census: Census, knobs: Knobs) -> Census:
    """Put some of each node's edges into a clump that is a clique.

    The low level asks one size of all the nodes, which mixes degrees without bias. The high level
    is the share of the hubs that get clumps in proportion to their degrees.
    """
    mean_degree = np.average(census.degrees, weights=census.counts)
    common = max(knobs.low_level, 0) * 1.5 * mean_degree
    # The golden ratio picks an even scatter of the degrees, whatever their share.
    chosen = np.arange(len(census.degrees)) * 0.6180339887 % 1 < knobs.high_level
    own = _HUB_CLUMP * census.degrees * (chosen & (census.degrees > 2 * mean_degree))
    # Clumps can join one component only if some of their members have an edge to spare.
    spare = _SPARE_EDGES * census.connected[census.classes]
    wanted = 1 + np.minimum(np.maximum(common, own), np.maximum(census.degrees - spare, 0))
    sizes = np.arange(1, census.degrees.max() + 2)
    sizes = sizes[np.diff(np.floor(np.log(sizes) / np.log(_CLUMP_SIZE_RATIO)), prepend=-1) > 0]
    smaller, share = np.divmod(np.interp(wanted, sizes, np.arange(len(sizes))), 1)
    smaller = smaller.astype(np.int64)
    larger = np.minimum(sizes[np.minimum(smaller + 1, len(sizes) - 1)], census.degrees + 1)
    raised = laws.whole_counts(census.counts * share)
    clump_sizes = np.append(sizes[smaller], larger)
    counts = np.append(census.counts - raised, raised)
    degrees, classes = np.tile(census.degrees, 2), np.tile(census.classes, 2)
    keys = 2 * classes + (degrees >= clump_sizes)
    cliques = np.ones(len(counts))
    return take_census(degrees, counts, clump_sizes, cliques, keys, census.connected[classes])[0]
