"""Cut a large graph of layers into pieces.

Each layer is cut into rows of its own, and two nodes that shared a row of an earlier layer are
kept apart, so that no edge is made twice. A hub, which no row could serve, has a share of its stubs
in every row of the first layer, and meets other hubs in a piece of their own. Where there are
groups, whole groups make the first pieces, and only the outer layers have rows.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphdial.engine.groups.ties import opposite
from graphdial.engine.sorting import places_among
from graphdial.engine.streams import stream_key, uniforms_at
from graphdial.models.tuned import layout
from graphdial.models.tuned.design import SPANNING_DEGREE, Design, Roster, shares_of
from graphdial.runtime.arrays import Array, Floats, Ints

_FEWEST_ROWS = 12
"""With fewer, too many pairs would be kept apart."""
_ROW_OVER_HUB = 16
"""A node is a hub if a row has fewer nodes than this times its degree."""


class Slice(NamedTuple):
    """One piece: some nodes, by their number in the roster, and some layers."""

    numbers: Ints
    layers: range
    is_home: bool
    row: int | None = None
    is_of_hubs: bool = False


class Cutting:
    """The pieces of a roster. The first ``homes`` of them hold each node's first line."""

    def __init__(self, roster: Roster, design: Design, seed: int, whole: bool) -> None:
        self._roster, self._design, self._seed = roster, design, seed
        self._ends, self.degrees = roster.counts.cumsum(), roster.stubs.sum(axis=1)
        self.n, edges = int(self._ends[-1]), float(self.degrees @ roster.counts) / 2
        self._is_by_node = bool((roster.counts == 1).all())
        mean_degree, self.rows = 2 * edges / self.n, 1
        can_span = not design.is_connected or mean_degree > 1.05 * SPANNING_DEGREE
        if edges > layout.MOST_EDGES_OF_ONE_PIECE and can_span and not whole:
            widest = mean_degree + self.degrees.max() * (design.mixing or 0) / 4
            most = min(math.sqrt(self.n) / 8, self.n / _ROW_OVER_HUB / widest)
            rows = int(min(max(edges / 2 / layout.EDGES_A_PIECE, _FEWEST_ROWS), most))
            self.rows = rows if rows >= _FEWEST_ROWS else 1
        self.shares = shares_of(design, mean_degree, self.rows > 1)
        self.inner = sum(not share.is_outer for share in self.shares)
        self._first_away = 1 if design.mixing is None else self.inner
        self.homes = self.pieces = 1
        if self.rows > 1:
            is_grouped = design.mixing is not None
            self.homes = len(self._cuts) - 1 if is_grouped else self.rows + bool(len(self._hubs))
            self.pieces = self.homes + self.rows * (len(self.shares) - self._first_away)

    def slice(self, index: int) -> Slice:
        """Return a piece's nodes and layers."""
        everything = range(len(self.shares))
        if self.rows == 1:
            return Slice(np.arange(self.n), everything, True)
        if index >= self.homes:
            layer, row = divmod(index - self.homes, self.rows)
            layer += self._first_away
            return Slice(self._row_of(layer, row), range(layer, layer + 1), False, row)
        if self._design.mixing is not None:
            return Slice(np.arange(*self._cuts[index : index + 2]), range(self.inner), True)
        if index == self.rows:
            return Slice(self._hubs, everything, True, is_of_hubs=True)
        return Slice(np.append(self._row_of(0, index), self._hubs), range(1), True, index)

    def runs(self, numbers: Ints) -> Ints:
        """Return the run of the roster that each node is in."""
        if self._is_by_node:
            return numbers
        return places_among(self._ends, numbers + 1)

    def earlier_rows(self, layer: int, numbers: Ints) -> list[Ints]:
        """Return the nodes' rows in each layer that may have joined them before this one."""
        earlier = range(0 if self._design.mixing is None else self.inner, layer)
        return [(numbers - self._shifts(x, numbers // self.rows)) % self.rows for x in earlier]

    @cached_property
    def is_hub_class(self) -> Array:
        """Whether each class is of hubs."""
        largest = np.zeros(len(self._design.class_ends), np.int64)
        if self.rows > 1 and self._design.mixing is None:
            np.maximum.at(largest, self._roster.classes, self.degrees)
        return largest * _ROW_OVER_HUB * self.rows > self.n

    @cached_property
    def hub_shares(self) -> Floats:
        """[class, port]: the share of the stubs that go to hubs."""
        roster, is_hub, ends = self._roster, self.is_hub_class, self._design.class_ends
        stubs = np.zeros((len(ends), roster.stubs.shape[1]))
        if not is_hub.any():
            return stubs
        np.add.at(stubs, roster.classes, roster.stubs * roster.counts[:, None])
        offered = stubs[is_hub].sum(axis=0)[[opposite(port) for port in range(stubs.shape[1])]]
        shares = np.outer(ends @ is_hub / ends.sum(axis=1).clip(1e-9), np.ones(len(offered)))
        shares *= offered / stubs.sum(axis=0).clip(1) * stubs.sum() / offered.sum()
        # Each port's stubs must match those of the opposite port, among the hubs and beyond them.
        for rows in is_hub, ~is_hub:
            taken = (shares * stubs)[rows].sum(axis=0)
            wanted = (
                np.minimum(taken, taken[[0, 2, 1][: len(taken)]]) if rows is is_hub else offered
            )
            shares[rows] *= wanted / taken.clip(1e-9)
            offered = offered - wanted
        return shares.clip(0, 1)

    def _shifts(self, layer: int, laps: Ints) -> Ints:
        return (uniforms_at(stream_key(self._seed, f"rows {layer}"), laps) * self.rows).astype(int)

    def _row_of(self, layer: int, row: int) -> Ints:
        """Return a row's nodes, hubs apart. Each lap of like nodes gives one to every row."""
        laps = np.arange(-(-self.n // self.rows))
        numbers: Ints = laps * self.rows + (row + self._shifts(layer, laps)) % self.rows
        numbers = numbers[numbers < self.n]
        if len(self._hubs):
            return numbers[~self.is_hub_class[self._roster.classes[self.runs(numbers)]]]
        return numbers

    @cached_property
    def _hubs(self) -> Ints:
        runs = np.flatnonzero(self.is_hub_class[self._roster.classes])
        counts = self._roster.counts[runs]
        hubs: Ints = (self._ends[runs] - counts.cumsum()).repeat(counts) + np.arange(counts.sum())
        return hubs

    @cached_property
    def _cuts(self) -> Ints:
        """The first node of each piece of whole groups, and n."""
        roster = self._roster
        opens = np.flatnonzero(np.diff(roster.groups, prepend=-1))
        before = np.append(0, (self.degrees * roster.counts).cumsum())[opens]
        firsts = opens[np.diff(before // (2 * layout.EDGES_A_PIECE), prepend=-1) > 0]
        return np.append(np.append(0, self._ends)[firsts], self.n)
