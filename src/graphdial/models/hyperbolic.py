"""Random hyperbolic graphs."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from graphdial.engine.rules.hyperbolic import hyperbolic_rule
from graphdial.engine.rules.protocol import Rule
from graphdial.engine.spatial.nodes import Population
from graphdial.engine.spatial.populations import (
    DrawnPopulation,
    GivenPopulation,
    histogram_of_tails,
)
from graphdial.models.mean_degree import classes_of, require_reachable, solve
from graphdial.models.parameters import require_one
from graphdial.models.spatial import LEAST_MEAN_DEGREE, SpatialModel
from graphdial.runtime.arrays import Array, Floats
from graphdial.runtime.checks import real_number
from graphdial.runtime.compiled import kernel

_LEAST_RADIUS, _MOST_RADIUS = 0.25, 80.0
# Beyond this radius, a node on the rim reaches only a few steps of a 32-bit coordinate.
_PRECISE_RADIUS = 32.0
_CLASSES_A_DOUBLING = 3
_FEWEST_LIMITS = 16


@dataclass(frozen=True, kw_only=True)
class Hyperbolic(SpatialModel):
    """The random hyperbolic graph of Krioukov, Papadopoulos, Kitsak, Vahdat and Boguñá.

    Nodes lie in a hyperbolic disk of radius R, with uniform angles and radii of density
    proportional to sinh(r · (exponent − 1) / 2). Two at distance d are joined with probability::

        1 / (1 + exp((d − R) / (2 · temperature)))

    The distance is the true one, not its large-R approximation. Sampling is exact and costs
    O(n + m). The graph's marks are ``radius`` and ``angle``, and the same again as ``weight``,
    exp((R − r) / 2), and ``position``, the angle over 2π.

    Parameters
    ----------
    mean_degree, radius
        Give one. From a mean degree, R is fitted to the nodes that were drawn; no disk joins much
        more than half of all pairs. ``radius`` is R itself, from 0.25 to 80.
    exponent
        The γ in P(degree = k) ∝ k^−γ; above 2, and at most 1,000.
    temperature
        From 0, where pairs within distance R are joined, to 1. Clustering falls as it rises.

    Examples
    --------
    >>> import graphdial as gd
    >>> graph = gd.Hyperbolic(mean_degree=20, exponent=2.5).sample(n=10_000, rng=1)
    >>> round(float(graph.degrees.mean()))
    20
    >>> sorted(graph.marks)
    ['angle', 'position', 'radius', 'weight']
    """

    mean_degree: float | None = None
    radius: float | None = None
    exponent: float
    temperature: float = 0.0

    dimension = 1

    def __post_init__(self) -> None:
        name, value = require_one(mean_degree=self.mean_degree, radius=self.radius)
        least = _LEAST_RADIUS if name == "radius" else LEAST_MEAN_DEGREE
        most = _MOST_RADIUS if name == "radius" else None
        self._settle(
            **{name: real_number(name, value, at_least=least, at_most=most)},
            exponent=real_number("exponent", self.exponent, above=2, at_most=1000),
            temperature=real_number("temperature", self.temperature, at_least=0, at_most=1),
        )

    def population(self, n: int, seed: int) -> Population:
        radius = self.radius or _MOST_RADIUS / 8
        if self.mean_degree is not None and n > 1:
            radius = self._radius_for(self.mean_degree, n, seed)
        return _Disk(n, seed, radius, self.exponent)

    def rule(self, population: Population) -> Rule:
        if isinstance(population, _Disk):
            return hyperbolic_rule(population.radius, self.temperature)
        if self.radius is None:
            raise ValueError("to sample from given marks, give the disk's radius, not mean_degree")
        assert isinstance(population, GivenPopulation)
        weights, centre = population.weights, math.exp(self.radius / 2)
        if len(outside := weights[(weights < 1) | (weights > centre * (1 + 2**-20))]):
            raise ValueError(f"weights must be from 1 to {centre:g}, not {outside[0]:g}")
        return hyperbolic_rule(self.radius, self.temperature)

    def _radius_for(self, mean_degree: float, n: int, seed: int) -> float:
        # In a large disk the weight is a power of the tail. In a small one it is a less simple
        # function, so classes are narrow in the tail, however steep the exponent.
        power = 1 / (1 - self.exponent)
        classes = classes_of(histogram_of_tails(n, seed), power, _CLASSES_A_DOUBLING / -power)
        tails = classes.weights ** (1 / power)

        def degree_at(radius: float) -> float:
            radii = radius - 2 * np.log(_weight_at(tails, radius, self.exponent))
            return _mean_degree(radii, classes.pairs, *_limits(radius, self.temperature))

        def radius_of(scale: float) -> float:
            return max(-2 * math.log(scale), _LEAST_RADIUS)

        if mean_degree > (n - 1) / 4:
            require_reachable(mean_degree, n, degree_at(_LEAST_RADIUS))
        guess = mean_degree / classes.product_sum
        return radius_of(solve(lambda scale: degree_at(radius_of(scale)), mean_degree, guess))


class _Disk(DrawnPopulation):
    def __init__(self, n: int, seed: int, radius: float, exponent: float) -> None:
        quantile = partial(_weight_at, radius=radius, exponent=exponent)
        super().__init__(n, 1, seed, quantile, precise=radius > _PRECISE_RADIUS)
        self.radius = radius

    def marks(self) -> dict[str, Array]:
        marks = super().marks()
        radii = np.maximum(self.radius - 2 * np.log(marks["weight"]), 0)
        return marks | {"radius": radii, "angle": 2 * math.pi * marks["position"][:, 0]}


def _weight_at(tails: Floats, radius: float, exponent: float) -> Floats:
    """Return the weight at the radius within which these shares of the nodes lie."""
    # This solves sinh(a r) = √tail · sinh(a R) for exp(a (r − R)), which cannot overflow.
    steepness = (exponent - 1) / 4
    centre = math.exp(-2 * steepness * radius)
    half = tails * ((1 - centre) ** 2 / 4)
    weights: Floats = np.exp(np.log(np.sqrt(half) + np.sqrt(half + centre)) * (-0.5 / steepness))
    return weights


def _limits(radius: float, temperature: float) -> tuple[Floats, Floats]:
    """Write the rule as a mixture of thresholds on cosh(distance), with their masses.

    A pair is joined when its distance is at most R + 2 · temperature · L, for a logistic L.
    """
    if temperature == 0:
        return np.array([math.cosh(radius)]), np.ones(1)
    # Distances lie between 0 and 2R, and the logistic's far tails add nothing.
    low, high = (min(radius / (2 * temperature), tail) for tail in (9, radius / 2 + 12))
    count = max(math.ceil(low + high), _FEWEST_LIMITS)
    step = (low + high) / count
    logistic = np.arange(0.5, count + 1) * step - low
    masses = step / (2 + 2 * np.cosh(logistic))
    masses[-1] = 1 / (1 + math.exp(high))
    return np.cosh(radius + 2 * temperature * logistic), masses


@kernel
def _mean_degree(radii: Floats, pairs: Floats, limits: Floats, masses: Floats) -> float:
    """Sum, over pairs and over limits on cosh(distance), the share of angles within the limit."""
    total = 0.0
    for a in range(len(radii)):
        for b in range(a + 1):
            least, most = math.cosh(radii[a] - radii[b]), math.cosh(radii[a] + radii[b])
            share = 0.0
            for step in range(len(limits)):
                if limits[step] >= most:
                    share += masses[step]
                elif limits[step] > least:
                    sine = math.sqrt((limits[step] - least) / (most - least))
                    share += masses[step] * math.asin(sine) * (2 / math.pi)
            total += share * pairs[a, b] * (1 + (a != b))
    return total
