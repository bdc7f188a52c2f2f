"""Everything that a solved graph is drawn from."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphdial.runtime.arrays import Array, Floats, Ints


@dataclass(frozen=True, eq=False)
class Census:
    """How many nodes there are of each kind. Kinds are in order of class.

    A clump is a group of nodes that lie together and are joined whatever their weights. Clumps
    are made of nodes with one clump size, of any class; a size of 1 means no clump.
    """

    degrees: Ints
    counts: Ints
    clump_sizes: Ints
    clump_densities: Floats
    """The share of a clump's pairs that are joined."""
    classes: Ints
    connected: Array
    """[class]: whether its nodes are held in one component."""

    def total(self, per_kind: Array | float) -> Array:
        """Sum, over each class's nodes, a value given for each kind."""
        return np.bincount(
            self.classes, self.counts * np.asarray(per_kind, float), len(self.connected)
        )

    @cached_property
    def sizes(self) -> Floats:
        """[class]: the number of nodes."""
        return self.total(1.0)

    @cached_property
    def mean_degrees(self) -> Floats:
        """[class]"""
        return self.total(self.degrees) / self.sizes

    @cached_property
    def cohorts(self) -> Ints:
        """[kind]: a number shared by the kinds that make clumps together."""
        keys = 2 * self.clump_sizes + self.connected[self.classes]
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def free_degrees(self) -> Floats:
        """[kind]: the expected degree that is left outside the clump."""
        clump = np.minimum(self.clump_sizes, np.bincount(self.cohorts, self.counts)[self.cohorts])
        free: Floats = self.degrees - self.clump_densities * (clump - 1)
        return free.clip(0)

    @cached_property
    def mean_free_degrees(self) -> Floats:
        """[class]"""
        return self.total(self.free_degrees) / self.sizes

    @cached_property
    def partners(self) -> Floats:
        """[a, b]: the number of nodes of class b that a node of class a could join."""
        return self.sizes - np.eye(len(self.sizes))

    @cached_property
    def lumps(self) -> Floats:
        """[class]: the mean size of the clump at the end of a free edge."""
        ends = self.total(self.free_degrees)
        return np.maximum(
            self.total(self.free_degrees * self.clump_sizes) / np.maximum(ends, 1e-9), 1
        )

    @cached_property
    def slack(self) -> Floats:
        """[a, b]: how many pairs to propose for each edge, so that nearly every node has enough."""
        return self.slack_for(self.mean_free_degrees)

    def slack_for(self, degrees: Floats) -> Floats:
        """Return the `slack` if only these degrees, by class, are left to solve for."""
        degrees = np.maximum(degrees, 1)
        slack = 1.4 + 2.5 / np.sqrt(degrees) + 2.5 / degrees
        # A node's nearest partners are those in its own clump, which it has already.
        slack += np.minimum(3 * (self.lumps - 1) / degrees, 6)
        return np.maximum.outer(slack, slack)


class Band(NamedTuple):
    """Pairs joined for lying close together. Both tables are by pair of classes."""

    share: Floats
    """The share of all pairs that the band joins."""
    keep: Floats
    """The chance that a pair within reach is joined."""

    @property
    def reach(self) -> Floats:
        """The distance within which nodes of unit weight may be joined."""
        return np.maximum(self.share / self.keep / 2, 1e-30)


class Recipe(NamedTuple):
    """The nodes, and how each pair of classes is joined."""

    census: Census
    bands: tuple[Band, ...]
    shortcuts: Floats
    """[a, b]: the share of the pairs that are joined wherever they lie."""
    same_side: Floats
    """[a, b]: nodes take two sides in turn, and a pair on one side stands with this chance."""
    communities: int
    pull: Floats
    """[class]: how far, from 0 to 1, a node in no clump moves towards the nearest one."""

    @property
    def shortcut_degrees(self) -> Floats:
        """[class]: a node's expected number of shortcuts."""
        standing = self.shortcuts * (1 + self.same_side) / 2
        degrees: Floats = (standing * self.census.partners).sum(axis=1)
        return degrees
