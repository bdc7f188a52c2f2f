"""How the edges are shared among pairs of classes, and the assortativity that follows."""

import numpy as np

from graphdial.engine.solved.recipe import Census
from graphdial.measures.mixing import centred_ranks
from graphdial.runtime.arrays import Array, Floats

_STEEPEST_TILT = 6.0
_TILT_STEP = 0.25
"""Newton's method needs a near start, so a tilt is approached in steps."""


class Mixing:
    """Densities of the soft configuration model over classes, tilted by likeness of degree:

        logit density[a, b] = log_odds[a, b] + x[a] + x[b] + sinh(tilt) · z[a] · z[b]

    where z is the standardised log degree or rank, and x gives each class its free degree.
    """

    def __init__(self, census: Census, log_odds: Floats, by_rank: bool) -> None:
        ends, free = census.counts * census.degrees.astype(float), census.mean_free_degrees
        inverse = np.unique(census.degrees, return_inverse=True)[1]
        ranks = centred_ranks(np.bincount(inverse, ends))[inverse]
        self.census = census
        self._scores = _standardised(ranks if by_rank else census.degrees, ends)
        likeness = self._scores if by_rank else _standardised(np.log1p(census.degrees), ends)
        self._z = census.total(likeness) / census.sizes
        self._log_odds = np.where(np.outer(free, free) > 0, log_odds, -np.inf)
        start = np.log(np.maximum(free, 1e-12) / np.sqrt(free @ census.sizes + 1e-12))
        self._x, self.neutral, self._error = self._balance(0.0, start)

    def assortativity(self, densities: Floats) -> float:
        """Return the correlation that these densities and the clumps give, with no noise."""
        census = self.census
        free, clumped = census.free_degrees, census.degrees - census.free_degrees
        means = census.total(free * self._scores) / np.maximum(census.total(free), 1e-12)
        outside = (means * census.sizes) @ (densities * census.partners) @ means
        ends, sums = (
            np.bincount(census.cohorts, census.counts * clumped * x) for x in (1, self._scores)
        )
        inside = (sums**2 / np.maximum(ends, 1e-12)).sum()
        return float((outside + inside) / max(census.degrees @ census.counts, 1))

    def aimed_at(self, assortativity: float, steepest: float = _STEEPEST_TILT) -> Floats:
        """Return the densities with this assortativity, or else with the nearest there is."""
        x, densities, tilt = self._x, self.neutral, 0.0
        gap = assortativity - self.assortativity(densities)
        step = float(np.copysign(_TILT_STEP, gap))
        for _ in range(60):
            if abs(gap) < 2e-4 or not step or abs(tilt + step) > steepest:
                break
            next_x, tilted, error = self._balance(tilt + step, x)
            next_gap = assortativity - self.assortativity(tilted)
            if error > 2 * self._error + 0.01:
                step = step / 2 if abs(step) > _TILT_STEP / 8 else 0.0
                continue
            x, densities, tilt = next_x, tilted, tilt + step
            secant = step * next_gap / (gap - next_gap) if abs(gap - next_gap) > 1e-9 else step
            step, gap = float(np.copysign(min(abs(secant), _TILT_STEP), next_gap)), next_gap
        return densities

    def reachable(self) -> tuple[float, float]:
        """Return the least and the greatest assortativity."""
        return self.assortativity(self.aimed_at(-1)), self.assortativity(self.aimed_at(1))

    def chance_clustering(self) -> dict[str, float]:
        """Return the clustering and the transitivity that the neutral densities give by chance."""
        census, edges = self.census, self.neutral * self.census.partners
        neighbours = edges / np.maximum(edges.sum(axis=1, keepdims=True), 1e-12)
        closed = (neighbours @ self.neutral * neighbours).sum(axis=1)
        wedges = census.total(census.degrees * (census.degrees - 1.0)) + 1e-12
        return {
            "clustering": float(closed @ census.total(census.degrees > 1) / census.sizes.sum()),
            "transitivity": float(np.average(closed, weights=wedges)),
        }

    def _balance(self, tilt: float, x: Floats) -> tuple[Floats, Floats, float]:
        """Return x, the densities, and the share of the edge ends that are still misplaced."""
        census, free = self.census, self.census.mean_free_degrees
        # The square differs from the product only by what x absorbs, and needs less of x.
        unlikeness = (self._z[:, None] - np.sign(tilt) * self._z) ** 2 / 2
        log_odds = self._log_odds - abs(np.sinh(tilt)) * unlikeness
        for _ in range(40):
            densities = 1 / (1 + np.exp(-np.clip(log_odds + np.add.outer(x, x), -600, 30)))
            degrees = (densities * census.partners).sum(axis=1)
            if (np.abs(degrees - free) <= 2e-4 * free + 1e-9).all():
                break
            # Newton's step for the log degrees. The ridge keeps it finite for a saturated class.
            slopes = densities * (1 - densities) * census.partners / degrees.clip(1e-300)[:, None]
            jacobian = slopes + np.diag(1.001 * slopes.sum(axis=1) + 1e-4)
            missing = np.log(free.clip(1e-300) / degrees.clip(1e-300)) * (free > 0)
            longest = np.maximum(np.abs(missing), 1)
            x = x + np.clip(np.linalg.solve(jacobian, missing), -longest, longest)
        error = np.abs(degrees - free) @ census.sizes / (free @ census.sizes + 1e-12)
        return x, densities * (densities > 1e-200), float(error)


def _standardised(values: Array, weights: Floats) -> Floats:
    shares = weights / max(weights.sum(), 1)
    centred = values - shares @ values
    spread = np.sqrt(shares @ centred**2)
    return centred / spread if spread > 1e-9 else np.zeros(len(values))
