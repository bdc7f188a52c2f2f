"""The soft configuration model with reciprocity.

With weights x, y and z, each exp(−multiplier), the pair (i, j) has no arc, only i → j, only j → i,
or both, in the proportions 1 : x_i y_j : y_i x_j : z_i z_j. A pair's law depends on six numbers, so
the sums run over all pairs of types.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from graphdial.runtime.arrays import Floats, Ints
from graphdial.runtime.compiled import kernel
from graphdial.runtime.progress import tracked
from graphdial.theory.fermi_dirac import fermi_dirac
from graphdial.theory.multipliers import Response, newton
from graphdial.theory.soft_laws import SoftLaw

_PARTNER = [1, 0, 2]
_TYPES_IN_CACHE = 256
_PAIRS_A_CALL = 2**26


class ReciprocalTies(SoftLaw):
    """Three rows of degrees: arcs sent and not returned, received and not returned, and mutual."""

    def probability(self, a: Ints, b: Ints) -> Floats:
        own, other = self.multipliers[:, a], self.multipliers[:, b]
        sends = np.logaddexp(-own[0] - other[1], -own[2] - other[2])
        return fermi_dirac(-sends, np.logaddexp(0, -own[1] - other[0]))

    def entropy(self) -> float:
        weights, counts = np.exp(-self.multipliers), self.counts
        partners, logs = weights[_PARTNER], np.empty(len(counts))
        for a, own in enumerate(weights.T):
            others = counts - (np.arange(len(counts)) == a)
            logs[a] = np.log1p(own @ (partners * (others > 0))) @ others
        energy = self.multipliers[self.has_ties] @ (self.degrees * counts)[self.has_ties]
        return float(energy + logs @ counts / 2)

    def _solve(self) -> Floats:
        rows, types = self.has_ties.nonzero()
        degrees, totals = self.degrees[self.has_ties], self.degrees @ self.counts
        guess = np.log(totals[rows]) / 2 - np.log(degrees)
        return newton(self._respond, guess, degrees, self.counts[types])

    def _respond(self, multipliers: Floats) -> Response:
        weights = self.as_table(np.exp(-multipliers), 0)
        sums = self._over_pairs(partial(_add_chances, weights), 6)
        expected, squares = weights * sums[:3], weights * (weights * sums[3:])

        def falls_by(step: Floats) -> Floats:
            growth = weights * self.as_table(step, 0)
            change = self._over_pairs(partial(_add_changes, weights, growth), 3)
            return np.asarray((growth * sums[:3] + weights * change)[self.has_ties])

        def slopes() -> tuple[Floats, Callable[[Floats], Floats]]:
            return (expected - squares)[self.has_ties], falls_by

        return Response(expected[self.has_ties], slopes)

    def _over_pairs(self, add: Callable[[Floats, int, int, Floats], None], rows: int) -> Floats:
        count = len(self.counts)
        sums, step = np.zeros((rows, count)), _PAIRS_A_CALL // count + 1
        firsts = range(0, count, step)
        for first in tracked("Solving for the degrees", firsts, len(firsts)):
            add(self.counts, first, min(first + step, count), sums)
        return sums


@kernel
def _add_chances(weights: Floats, counts: Floats, first: int, stop: int, sums: Floats) -> None:
    """Add, for the partners of some types, each tie's chance over the node's own weight.

    The last three rows get their squares.
    """
    terms = np.empty(len(counts))
    for begin in range(0, len(counts), _TYPES_IN_CACHE):
        piece = range(np.uint64(begin), np.uint64(min(begin + _TYPES_IN_CACHE, len(counts))))
        for j in range(first, stop):
            x, y, z = weights[0, j], weights[1, j], weights[2, j]
            for i in piece:
                terms[i] = 1 / (1 + weights[0, i] * y + weights[1, i] * x + weights[2, i] * z)
            for row, weight in enumerate((y, x, z)):
                for i in piece:
                    chance = weight * terms[i]
                    total = (counts[j] - (i == np.uint64(j))) * chance
                    sums[row, i] += total
                    sums[row + 3, i] += total * chance


@kernel
def _add_changes(
    weights: Floats, growth: Floats, counts: Floats, first: int, stop: int, sums: Floats
) -> None:
    """Add the slopes of the first three sums of `_add_chances`, as the weights grow."""
    terms, falls = np.empty(len(counts)), np.empty(len(counts))
    for begin in range(0, len(counts), _TYPES_IN_CACHE):
        piece = range(np.uint64(begin), np.uint64(min(begin + _TYPES_IN_CACHE, len(counts))))
        for j in range(first, stop):
            x, y, z = weights[0, j], weights[1, j], weights[2, j]
            dx, dy, dz = growth[0, j], growth[1, j], growth[2, j]
            for i in piece:
                share = 1 / (1 + weights[0, i] * y + weights[1, i] * x + weights[2, i] * z)
                rise = weights[0, i] * dy + weights[1, i] * dx + weights[2, i] * dz
                rise += growth[0, i] * y + growth[1, i] * x + growth[2, i] * z
                terms[i], falls[i] = (counts[j] - (i == np.uint64(j))) * share, rise * share
            for row, (weight, grows) in enumerate(((y, dy), (x, dx), (z, dz))):
                for i in piece:
                    sums[row, i] += terms[i] * (grows - weight * falls[i])
