"""Fermi-Dirac graphons beyond the power law: for any weights, or any expected degrees."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from graphdial.marks.weights import Empirical, WeightLaw
from graphdial.runtime.arrays import Floats
from graphdial.runtime.checks import real_number
from graphdial.theory.fermi_dirac import PairSums, fermi_dirac, pair_entropy
from graphdial.theory.multipliers import Ends, solve_multipliers

_POINTS = 2**14
_LOG_ODDS_REACH = 32
_ENDLESS = 1e16
"""So many nodes that leaving out each one's pair with itself changes nothing."""


class MaximumEntropyGraphon:
    """The graphon of greatest entropy in which the node at u joins a share ``degree(u)`` of all.

    It is W(u, v) = 1 / (1 + exp(g(u) + g(v))), with g solved so that ∫ W(u, v) dv = degree(u): to
    about one part in 10⁷ if that function is smooth, and in 10³ if it jumps. Give it to `WRandom`
    to draw the dense hypersoft configuration model with those degrees.

    Parameters
    ----------
    degree
        A function of an array of points between 0 and 1, with values strictly between 0 and 1.

    Attributes
    ----------
    entropy
        ∬ H(W), in nats.

    Examples
    --------
    >>> import graphdial as gd
    >>> graphon = gd.MaximumEntropyGraphon(lambda u: 0.7 - 0.4 * u)
    >>> graphon(0.5, [0.1, 0.5, 0.9]).round(3)
    array([0.669, 0.5  , 0.331])
    >>> gd.WRandom(graphon=graphon, monotone="decreasing").sample(n=100, rng=1).n
    100
    """

    def __init__(self, degree: Callable[[Floats], ArrayLike]) -> None:
        self._degree = degree
        points, masses = _unit_quadrature()
        shares, index = np.unique(-self._shares(points), return_inverse=True)
        masses = np.asarray(np.bincount(index, masses), dtype=float)
        try:
            solved = solve_multipliers(Ends.undirected(-shares * _ENDLESS, masses * _ENDLESS))
        except ValueError:
            raise ValueError(
                "no graphon has these degrees: the busiest nodes need more than the rest can give"
            ) from None
        self.entropy = _average(pair_entropy, solved, masses)
        # g depends on u only through the degree, so one table serves every u.
        self._knots = np.linspace(solved.max() + 10, solved.min() - 10, _POINTS)
        sums = PairSums(np.concatenate((self._knots, solved))).of(fermi_dirac)
        self._log_shares = np.log(sums(np.concatenate((np.zeros(_POINTS), masses)))[:_POINTS])

    def __call__(self, u: ArrayLike, v: ArrayLike) -> Floats:
        """Return W(``u``, ``v``). Arrays broadcast."""
        return fermi_dirac(self.coordinate(u), self.coordinate(v))

    def coordinate(self, u: ArrayLike) -> Floats:
        """Return g(``u``)."""
        shares = self._shares(np.asarray(u, dtype=float))
        return np.asarray(np.interp(np.log(shares), self._log_shares, self._knots))

    def _shares(self, u: Floats) -> Floats:
        shares = np.broadcast_to(np.asarray(self._degree(u), dtype=float), u.shape)
        for extreme in (shares.min(initial=0.5), shares.max(initial=0.5)):
            real_number("each value of the degree function", extreme, above=0, below=1)
        return shares


class WeightAverages:
    """Averages over independent weights, joined with probability 1 / (1 + scale / (w w′))."""

    def __init__(self, law: WeightLaw) -> None:
        if isinstance(law, Empirical):
            weights, masses = np.array(law.values), np.array(law.counts) / sum(law.counts)
            beyond = 0.0
        else:
            tails, masses = _unit_quadrature()
            weights = law.upper_quantile(tails)
            # Near index 1, much of the mean lies beyond any grid.
            beyond = weights[0] * tails[0] / (1 - 1 / law.tail_index)
        self.mean = float(weights @ masses + beyond)
        self._coordinates, self._masses = -np.log(weights[weights > 0]), masses[weights > 0]
        self._log_scales: dict[float, float] = {}

    @property
    def greatest_density(self) -> float:
        """The share of pairs in which neither weight is 0."""
        return float(self._masses.sum() ** 2)

    def density(self, log_scale: float) -> float:
        """Return the expected share of pairs that are joined."""
        return _average(fermi_dirac, self._coordinates + log_scale / 2, self._masses)

    def log_scale_for(self, density: float) -> float:
        """Return the logarithm of the scale that gives a density below the greatest."""
        if density not in self._log_scales:
            from scipy.optimize import brentq

            # The rule is at least its value at the least weights, and at most w w′ / scale.
            least = math.log(self.greatest_density / density - 1) - 2 * self._coordinates.max()
            most = 2 * math.log(self.mean) - math.log(density)
            self._log_scales[density] = brentq(
                lambda trial: math.log(self.density(trial) / density), least - 1, most + 1
            )
        return self._log_scales[density]


def _average(function: Callable[[Floats, Floats], Floats], x: Floats, masses: Floats) -> float:
    return float(masses @ PairSums(x).of(function)(masses))


@cache
def _unit_quadrature() -> tuple[Floats, Floats]:
    """Return points of (0, 1) and their masses, spaced evenly in log-odds to resolve both ends."""
    odds = np.exp(np.linspace(-_LOG_ODDS_REACH, _LOG_ODDS_REACH, _POINTS))
    masses = odds / (1 + odds) ** 2
    return odds / (1 + odds), masses / masses.sum()
