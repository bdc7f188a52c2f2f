"""The multipliers λ that give Fermi-Dirac pairs their expected degrees."""

import numpy as np

from graphdial.runtime.arrays import Array, Floats
from graphdial.theory.fermi_dirac import PairSums, fermi_dirac, pair_variance

TOLERANCE = 1e-8

_MOST_STEPS = 200
_LONGEST_STEP = 3.0
_RIDGE = 1e-13
_MANY_DEGREES = 2000
_DEGREES_A_BIN, _MOST_BINS = 8, 50_000


def solve_multipliers(degrees: Floats, counts: Array, shifts: Floats | float = 0.0) -> Floats:
    """Solve k_i = Σ_{j ≠ i} 1 / (1 + exp(λ_i + λ_j)) by Newton's method.

    ``degrees`` are positive, distinct and descending, and ``counts`` nodes have each. ``shifts``
    join the first guess. Each degree is met within `TOLERANCE` times the larger of it and 1.
    """
    fit = _Fit(_first_guess(degrees, counts, shifts), degrees, counts)
    # Digits beyond the tolerance are taken where a step costs next to nothing.
    relative_goal = 1e-12 if len(degrees) < _MANY_DEGREES else TOLERANCE / 2
    goal = np.maximum(1e-9 * np.minimum(degrees, 1), relative_goal * degrees)
    for _ in range(_MOST_STEPS):
        if np.all(np.abs(fit.excess) <= goal) or (better := fit.improved()) is None:
            break
        fit = better
    for index in np.flatnonzero(~(np.abs(fit.excess) <= TOLERANCE * np.maximum(degrees, 1)))[:1]:
        raise ValueError(
            f"no pair probabilities were found for these expected degrees: {degrees[index]:.10g} "
            f"came out as {degrees[index] + fit.excess[index]:.10g}"
        )
    return fit.multipliers


def _first_guess(degrees: Floats, counts: Array, shifts: Floats | float) -> Floats:
    logs = np.log(degrees)
    if len(degrees) < _MANY_DEGREES or np.any(shifts):
        return np.asarray(np.log(degrees @ counts) / 2 - logs + shifts)
    # λ is smooth in the degree, so solving for narrow bins leaves little to do for all the nodes.
    width = (logs[0] - logs[-1] + 1) / min(len(logs) / _DEGREES_A_BIN, _MOST_BINS)
    # The two extremes get bins of their own, so that nothing is extrapolated.
    firsts = np.union1d(np.flatnonzero(np.diff(logs // width)) + 1, (0, 1, len(logs) - 1))
    sizes = np.add.reduceat(counts, firsts)
    means = np.add.reduceat(degrees * counts, firsts) / sizes
    corrections = solve_multipliers(means, sizes) + np.log(means)
    return np.asarray(np.interp(-logs, -np.log(means), corrections) - logs)


class _Fit:
    """Trial multipliers, and by how much their expected degrees exceed those asked for."""

    def __init__(self, multipliers: Floats, degrees: Floats, counts: Array) -> None:
        self.multipliers, self.degrees, self.counts = multipliers, degrees, counts
        self.sums = PairSums(multipliers)
        own_pair = fermi_dirac(multipliers, multipliers)
        self.excess = self.sums.of(fermi_dirac)(counts) - own_pair - degrees
        self.misfit = np.sum(self.excess**2 / degrees)

    def improved(self) -> "_Fit | None":
        """Return the longest part of a Newton step that helps, or None if no part does."""
        step = self._newton_step()
        step /= max(1, np.abs(step).max() / _LONGEST_STEP)
        for halvings in range(20):
            trial = _Fit(self.multipliers + step / 2**halvings, self.degrees, self.counts)
            if trial.misfit < self.misfit:
                return trial
        return None

    def _newton_step(self) -> Floats:
        from scipy.sparse.linalg import LinearOperator, cg

        degrees, counts = self.degrees, self.counts
        variances = self.sums.of(pair_variance)
        own_pair = pair_variance(self.multipliers, self.multipliers)
        # The ridge keeps the system solvable where all of a node's pairs are certain.
        slopes = np.maximum(variances(counts) - own_pair, 0) + _RIDGE * degrees - own_pair
        diagonal = (slopes + counts * own_pair) / degrees
        # In these units the system is symmetric.
        unit = np.sqrt(counts * degrees)

        def curvature(scaled: Floats) -> Floats:
            step = scaled / unit
            return np.asarray((variances(counts * step) + slopes * step) * unit / degrees)

        shape = (len(degrees), len(degrees))
        wanted = self.excess * unit / degrees
        scaled, _ = cg(
            LinearOperator(shape, curvature, dtype=float),
            wanted,
            rtol=1e-5,
            maxiter=500,
            M=LinearOperator(shape, lambda residual: residual / diagonal, dtype=float),
        )
        # Conjugate gradients overlook a degree with a tiny count, which one Jacobi sweep settles.
        return np.asarray((scaled + (wanted - curvature(scaled)) / diagonal) / unit)
