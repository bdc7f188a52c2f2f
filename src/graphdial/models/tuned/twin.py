"""The tuned model, fitted to a network."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from graphdial.engine.solved.recipe import Census, Recipe
from graphdial.models.tuned import degrees as laws
from graphdial.models.tuned.base import MOST_EDGES_MEASURED, Tuned, checked_table
from graphdial.models.tuned.calibration import TOLERANCE, Knobs
from graphdial.models.tuned.classes import degree_bins, take_census
from graphdial.models.tuned.degrees import Histogram
from graphdial.models.tuned.mixing import Mixing
from graphdial.models.tuned.shaping import THINNEST_HALO, Spread, by_degree, shape
from graphdial.runtime.arrays import Array, Floats, Ints

OBSERVED = {
    "transitivity": (0, 1),
    "clustering": (0, 1),
    "assortativity": (-1, 1),
    "mean_distance": (1, None),
    "giant_share": (0, 1),
}
"""The statistics that a twin keeps of its network, with their bounds."""
TARGETS = "transitivity", "clustering", "assortativity", "mean_distance"
_HUBS_THAT_GROW = 20


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Twin(Tuned):
    """The tuned model of a network. `graphdial.fit` makes one.

    It holds aggregates only: how many nodes there are of each degree and clump size, how strongly
    each two classes of degree attract, a level of clustering for each class, and five statistics.

    Examples
    --------
    >>> import graphdial as gd
    >>> model = gd.fit(gd.GIRG(mean_degree=8, exponent=3).sample(n=500, rng=1))
    >>> model.n, model.sample(n=2000, rng=1).n
    (500, 2000)
    """

    n: int
    degrees: Ints
    counts: Ints
    clump_sizes: Ints
    clump_densities: Floats
    classes: Ints
    """This and the four before it are by kind of node, as in the engine's census."""
    connected: Array
    levels: Floats
    affinities: Floats
    """[a, b]: the edges outside clumps, over the number expected from the free degrees alone."""
    transitivity: float | None = None
    clustering: float | None = None
    assortativity: float | None = None
    mean_distance: float | None = None
    giant_share: float | None = None
    least_gaps: tuple[float, ...] = (0.0,) * len(TARGETS)
    """How near the fit came to each target. A sample does not search for better."""
    tail_index: float | None = None
    """If set, the hubs of a larger twin grow along a Pareto tail of this index."""
    communities: int = 1
    knobs: tuple[float, ...] = Knobs()

    def __post_init__(self) -> None:
        self._check_shared()
        self._check_columns(degrees=0, counts=1, clump_sizes=1, classes=0)
        kinds, classes = self.degrees.shape, (int(self.classes.max(initial=-1)) + 1,)
        self._check_table("clump_densities", kinds, 0, 1)
        self._check_table("connected", classes, 0, 1)
        self._check_table("levels", classes, -2, 1)
        self._check_table("affinities", classes * 2, 0, 1e30)
        gaps = checked_table("least_gaps", self.least_gaps, (len(TARGETS),), 0, 1e9)
        self._settle(connected=self.connected > 0, least_gaps=tuple(gaps.tolist()))
        for name, bounds in OBSERVED.items():
            self._check_optional(name, *bounds)
        self._check_optional("tail_index", 1)

    def __repr__(self) -> str:
        shown = ", ".join(
            f"{name}={value:.4g}"
            for name, value in self.expected(self.n).items()
            if name != "nodes"
        )
        return f"Twin(n={self.n}, {shown})"

    @property
    def knob_bounds(self) -> tuple[Knobs, Knobs]:
        return Knobs(-2, -2, -0.3, -3), Knobs(2, 2, 0.3, 6.5)

    def targets(self, n: int) -> dict[str, float]:
        # Distances grow with a graph, so only a twin of the same size is held to them.
        is_like = n == self.n and self.expected_edges(n) <= MOST_EDGES_MEASURED
        names = TARGETS if is_like else TARGETS[:-1]
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def tolerances(self, n: int) -> Floats:
        least: Floats = np.array([self.least_gaps[TARGETS.index(name)] for name in self.targets(n)])
        return (least + TOLERANCE / 2).clip(TOLERANCE)

    def starts(self, n: int, knobs: Knobs) -> list[Knobs]:
        # Where hubs close triangles by chance the levels can drift, which shows at a larger size.
        as_fitted = knobs._replace(low_level=0.0, high_level=0.0)
        return [knobs, as_fitted] if n > self.n and as_fitted != knobs else [knobs]

    def expected(self, n: int) -> Mapping[str, float]:
        edges = round(self.expected_edges(self.n))
        observed = {
            **({"nodes": n, "edges": edges} if n == self.n else {}),
            "mean_degree": 2 * edges / max(self.n, 1),
            "max_degree": int(self.degrees.max(initial=0)),
            **self.targets(n),
        }
        return observed | ({} if self.giant_share is None else {"giant_share": self.giant_share})

    def degree_histogram(self, n: int) -> Histogram:
        census = self._census(n)[0]
        return laws.tally(census.degrees, census.counts)

    def recipe(self, n: int, knobs: Knobs) -> Recipe:
        census, parents = self._census(n)
        free = census.mean_free_degrees
        by_chance = np.outer(free, free) / max(float(free @ census.sizes), 1e-12) + 1e-30
        # A trace of every allowed pairing lets the degrees balance at any size.
        allowed = np.equal.outer(census.connected, census.connected)
        densities = np.clip(
            (self.affinities[np.ix_(parents, parents)] + 1e-4) * by_chance, 0, 0.999
        )
        log_odds = np.where(allowed, np.log(densities / (1 - densities) / by_chance), -np.inf)
        mixing = Mixing(census, log_odds, by_rank=False)
        densities = mixing.aimed_at(mixing.assortativity(mixing.neutral) + knobs.mixing)
        levels = self.levels[parents] + by_degree(census, knobs.low_level, knobs.high_level)
        return shape(census, densities, levels, _spread(census, knobs.locality), self.communities)

    def _census(self, n: int) -> tuple[Census, Ints]:
        """Return the census at ``n`` nodes, and the fitted class behind each of its classes."""
        if n and not self.n:
            raise ValueError("a graph with no nodes has no larger twin")
        kinds = self.degrees.argsort(kind="stable")
        degrees = self.degrees[kinds]
        counts = laws.whole_counts(self.counts[kinds] * (n / max(self.n, 1)))
        bins = np.zeros_like(kinds)
        if self.tail_index is not None and n > self.n:
            degrees, counts, source = _grow_hubs(degrees, counts, n / self.n, self.tail_index)
            kinds = kinds[source]
            bins = degree_bins(degrees, counts) * (degrees > self.degrees.max())
        degrees, classes = np.minimum(degrees, n - 1), self.classes[kinds]
        width = bins.max(initial=0) + 1
        clumps = self.clump_sizes[kinds], self.clump_densities[kinds]
        census, keys = take_census(
            degrees, counts, *clumps, classes * width + bins, self.connected[classes]
        )
        return census, keys // width


def _spread(census: Census, locality: float) -> Spread:
    """Return how far edges go. Only the large component has shortcuts, which would make another."""
    inside = np.outer(census.connected, census.connected)
    # A shortcut from a node of degree 1 or 2 costs all its clustering and shortens little.
    busy = np.minimum.outer(census.mean_degrees, census.mean_degrees) >= 3
    shortcuts = -np.expm1(-0.03 * np.exp(-locality)) * (inside & busy)
    halo_keep = float(np.clip(THINNEST_HALO * np.exp(0.7 * (locality - 4)), THINNEST_HALO, 1))
    return Spread(shortcuts, min(np.exp(-locality), 1) * inside, halo_keep)


def _grow_hubs(
    degrees: Ints, counts: Ints, scale: float, tail_index: float
) -> tuple[Ints, Ints, Ints]:
    """Spread the copies of the largest hubs along a Pareto tail. Kinds are in order of degree.

    Returns the new kinds' degrees and counts, and the kind that each came from.
    """
    first = max(len(degrees) - _HUBS_THAT_GROW, 0)
    above = counts[::-1].cumsum()[::-1] - counts
    columns = [(degrees[:first], counts[:first], np.arange(first))]
    for kind in range(first, len(degrees)):
        ranks = np.unique(np.geomspace(1, counts[kind] + 1, 64).round().astype(np.int64)) - 1
        middle = above[kind] + (ranks[1:] + ranks[:-1]) / 2
        growth = (middle / (above[kind] + max(counts[kind], scale) / 2)) ** (-1 / tail_index)
        grown = np.maximum(np.round(degrees[kind] * growth), min(degrees[kind], 1)).astype(np.int64)
        columns.append((grown, np.diff(ranks), np.full(len(grown), kind)))
    grown, copies, source = map(np.concatenate, zip(*columns, strict=True))
    return grown, copies, source
