"""The soft configuration model over types of node: undirected, directed or with reciprocity.

A law is given a table of expected degrees, with a row for each kind of tie and a column for each
type of node, and the number of nodes of each type. Its multipliers have the same shape.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from graphdial.runtime.arrays import Floats, Ints
from graphdial.theory.fermi_dirac import PairSums, fermi_dirac, pair_entropy
from graphdial.theory.multipliers import Ends, solve_multipliers

_CERTAIN = 2048.0
"""An energy at which W is exactly 0 or 1 in floating point, with room for the finite part."""


class SoftLaw(ABC):
    """Independent pairs, of the greatest entropy that gives each type its expected degrees."""

    def __init__(self, degrees: Floats, counts: Ints, levels: Floats) -> None:
        self.degrees, self.counts, self.has_ties = degrees, counts.astype(float), degrees > 0
        self.levels = levels
        """Pairs of ends whose levels sum above 0 are certain, and below 0 impossible."""

    @cached_property
    def multipliers(self) -> Floats:
        """Infinite where the degree is 0."""
        return self.as_table(self._solve() if self.has_ties.any() else np.empty(0), np.inf)

    def as_table(self, values: Floats, elsewhere: float) -> Floats:
        """Lay out one value for each positive degree in the shape of the degrees."""
        table = np.full(self.degrees.shape, elsewhere, float)
        table[self.has_ties] = values
        return table

    @abstractmethod
    def probability(self, a: Ints, b: Ints) -> Floats:
        """Return the probability of a tie from a node of the type ``a`` to another of ``b``."""

    @abstractmethod
    def entropy(self) -> float:
        """Return the Gibbs entropy, in nats."""

    @abstractmethod
    def _solve(self) -> Floats: ...


class IndependentTies(SoftLaw):
    """One row of degrees, or one of out-degrees and one of in-degrees.

    In a bipartite graph one side only sends, and the other only receives.
    """

    def probability(self, a: Ints, b: Ints) -> Floats:
        return fermi_dirac(self.multipliers[0, a], self.multipliers[-1, b])

    def entropy(self) -> float:
        ends = self._ends
        sums = PairSums(self.multipliers[self.has_ties], ends.senders)
        return float(ends.counts @ ends.over_partners(pair_entropy, sums)[0]) / 2

    @cached_property
    def _ends(self) -> Ends:
        has_ties = self.has_ties
        numbers = np.where(has_ties, has_ties.cumsum().reshape(has_ties.shape) - 1, -1)
        senders = int(has_ties[0].sum()) if len(has_ties) > 1 else None
        counts = self.counts.take(has_ties.nonzero()[1])
        return Ends(self.degrees[has_ties], counts, numbers[::-1][has_ties], senders)

    def _solve(self) -> Floats:
        return solve_multipliers(self._ends, -_CERTAIN * self.levels[self.has_ties])
