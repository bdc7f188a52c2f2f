"""A user's own copula, given by its distribution function."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from graphdial.marks.copulas import CopulaFamily
from graphdial.runtime.arrays import Floats, as_floats

_CELLS = 128
_ROUNDING = 1e-9
# Nearer the square's sides than this, differences of C are lost to rounding.
_LEAST_DEPTH, _LEAST_TAIL = 1e-5, 1e-7
_LOG_ODDS_REACH, _HALVINGS = 24.0, 36


@dataclass(frozen=True)
class CustomCopula(CopulaFamily):
    """A copula of your own: derive a class from this one, and give it a `cdf`.

    For a family, use ``self.theta`` and set ``theta_range``. `graphdial.estimate` then searches the
    θ over which Kendall's τ rises from 0. A model with such a copula pickles, but has no model
    file.

    Weights are drawn by solving ∂C/∂v = uniform. That is right to about 10⁻⁶ in probability, and
    the density is taken as constant within 10⁻⁵ of the ends of v and 10⁻⁷ of the top of u.

    Examples
    --------
    >>> import graphdial as gd
    >>> class AliMikhailHaq(gd.CustomCopula):
    ...     theta_range = (-1, 1)
    ...     def cdf(self, u, v):
    ...         return u * v / (1 - self.theta * (1 - u) * (1 - v))
    >>> round(AliMikhailHaq(theta=0.5).tau, 4)
    0.1288
    >>> gd.CoLaS(rho=4, weights=gd.Pareto(8), copula=AliMikhailHaq(0.5)).sample(n=100, rng=1).n
    100
    """

    theta: float = 0.0

    theta_range = (0, 0)
    closed_form = False

    def __post_init__(self) -> None:
        super().__post_init__()
        table, name = self._table, f"{type(self).__name__}.cdf"
        if not np.isfinite(table).all():
            raise ValueError(f"{name} must be finite for u and v above 0 and up to 1")
        margins = np.abs([table[-1], table[:, -1]] - np.linspace(0, 1, _CELLS + 1)).max()
        if margins > _ROUNDING:
            raise ValueError(
                f"{name} is no copula: C(u, 1) must be u and C(1, v) must be v, "
                f"and one is off by {margins:.3g}"
            )
        if (least := _masses(table).min()) < -_ROUNDING:
            raise ValueError(f"{name} is no copula: it gives a rectangle the mass {least:.3g}")

    @abstractmethod
    def cdf(self, u: Floats, v: Floats) -> ArrayLike:
        """Return C(u, v) = P(U ≤ u, V ≤ v) for arrays, where U is the weight's rank."""

    @cached_property
    def tau(self) -> float:
        # The error of a grid falls with the square of its step, so two grids cancel it.
        fine, coarse = _tau(self._table), _tau(self._table[::2, ::2])
        return round((4 * fine - coarse) / 3, 12)

    @cached_property
    def is_independent(self) -> bool:
        return bool(np.ptp(_masses(self._table)) < _ROUNDING / _CELLS)

    @cached_property
    def gathers_hubs(self) -> bool:
        # The density is unbounded if its highest value keeps rising towards the heaviest weights.
        far, near = (
            (tail / self._invert(np.array([tail, 1 - tail]), np.full(2, tail))).max()
            for tail in (1e-3, _LEAST_DEPTH)
        )
        return bool(near > 1.5 * far)

    def depth(self, position: ArrayLike) -> Floats:
        return 1 - as_floats(position)

    def _invert(self, depth: Floats, s: Floats) -> Floats:
        v = 1 - np.clip(depth, _LEAST_DEPTH, 1 - _LEAST_DEPTH)
        step = np.minimum(np.minimum(v, 1 - v) / 64, 1e-4)
        resolved, log_odds = np.maximum(s, _LEAST_TAIL), np.zeros(len(v))
        for halving in range(1, _HALVINGS + 1):
            u = 1 / (1 + np.exp(log_odds))
            below = np.subtract(self.cdf(u, v + step), self.cdf(u, v - step)) / (2 * step)
            log_odds += np.where(1 - below < resolved, 1, -1) * (_LOG_ODDS_REACH / 2**halving)
        return np.asarray(s / resolved / (1 + np.exp(-log_odds)))

    @cached_property
    def _table(self) -> Floats:
        """C on an even grid. It is 0 on two sides, where many formulas cannot be evaluated."""
        inner = np.linspace(0, 1, _CELLS + 1)[1:]
        u, v = (axis.ravel() for axis in np.meshgrid(inner, inner, indexing="ij"))
        return np.pad(as_floats(self.cdf(u, v)).reshape(_CELLS, _CELLS), (1, 0))


def _masses(table: Floats) -> Floats:
    return np.diff(np.diff(table, axis=0), axis=1)


def _tau(table: Floats) -> float:
    """Return 4 E[C(U, V)] − 1, for the copula that spreads each cell's mass evenly."""
    corners = table[1:, 1:] + table[:-1, 1:] + table[1:, :-1] + table[:-1, :-1]
    return float((_masses(table) * corners).sum()) - 1
