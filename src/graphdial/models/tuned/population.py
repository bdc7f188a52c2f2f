"""A table of people, as the nodes of a dialled graph."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from graphdial.graph.checks import checked_attributes, checked_labels
from graphdial.models.tuned.part import Part
from graphdial.runtime.arrays import Array, Floats, Ints
from graphdial.runtime.checks import one_of, whole_number

MOST_SEGMENTS = 128
"""The most values that a contact matrix can tell apart."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Column(Part):
    """One attribute of every person."""

    name: str
    values: Any


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Population(Part):
    """The people's names and attributes, and what of them shapes the graph."""

    n: int
    names: Array | None = None
    columns: tuple[Column, ...] = ()
    groups: Ints | None = None
    """Each person's household, school or the like, or −1 for none."""
    cliques: bool = False
    segments: Ints | None = None
    contacts: Floats | None = None
    """[a, b]: the mean contacts that a member of segment a has in b, balanced."""

    def __post_init__(self) -> None:
        n = whole_number("the number of people", self.n)
        self._tuple("columns", Column)
        columns = checked_attributes(n, {column.name: column.values for column in self.columns})
        self._settle(
            names=None if self.names is None else checked_labels(n, self.names),
            columns=tuple(Column(name=name, values=values) for name, values in columns.items()),
            cliques=one_of("cliques", self.cliques, (False, self.groups is not None)),
        )
        if self.groups is not None:
            self._table("groups", (n,), -1, n, whole=True)
        if self.segments is not None or self.contacts is not None:
            width = min(len(self._table("contacts", (None, None), 0, n)), MOST_SEGMENTS)
            self._table("contacts", (width, width), 0, n)
            self._table("segments", (n,), -1, width - 1, whole=True)

    @property
    def members(self) -> Ints:
        """The people who have edges: those with a group and a segment, where there are any."""
        is_member = np.ones(self.n, bool)
        for column in self.groups, self.segments:
            is_member &= True if column is None else column >= 0
        return np.flatnonzero(is_member)

    def sampled(self, n: int) -> tuple[Self, Ints]:
        """Return about ``n`` of the people, in whole groups, and which they are."""
        units = np.arange(self.n) if self.groups is None else self.groups + 1
        order = np.random.default_rng(0).permutation(self.n + 2)[units]
        chosen = np.flatnonzero(order <= np.partition(order, n - 1)[n - 1])
        groups, segments = (None if x is None else x[chosen] for x in (self.groups, self.segments))
        if groups is not None:
            groups = np.unique(np.append(groups, -1), return_inverse=True)[1][:-1] - 1
        kept = replace(
            self, n=len(chosen), names=None, columns=(), groups=groups, segments=segments
        )
        return kept, chosen
