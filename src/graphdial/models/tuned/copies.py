"""A twin as groups whose members visit one another.

A large twin has many pieces with the same nodes, each wired anew. A piece's guests then come from
the pieces ahead of it, less than half way round, so that no edge is made twice.
"""

from typing import NamedTuple

import numpy as np

from graphdial.engine.groups.piece import THE_REST, Layer, Piece, Places
from graphdial.engine.groups.repair import Realms
from graphdial.engine.groups.wiring import Habits
from graphdial.engine.streams import stream_key, uniforms_at
from graphdial.models.tuned import layout
from graphdial.models.tuned.degrees import tally, whole_counts
from graphdial.models.tuned.layout import Layout, Portion, Residents
from graphdial.models.tuned.structure import IN_GIANT, STRAY, Groups, Kinds
from graphdial.runtime.arrays import Floats, Ints

FEWEST_PIECES = 3
_PARTY = 4
"""So many neighbouring clumps or nodes of a line visit the same place."""
_SCATTERING = 0.2
"""As the chance of keeping a near member falls, that of a near edge falls to this power."""


class Cast(NamedTuple):
    """The nodes of one piece, in order of group, and their groups."""

    kinds: Kinds
    groups: Groups
    origins: Ints
    """[group]: the fitted community."""
    of_kind: Ints
    stubs: Ints
    classes: Ints
    segments: Ints


class Manners(NamedTuple):
    """How a twin's nodes are joined."""

    affinity: Floats
    """[at home or as a guest, port, class, host's class]"""
    segment_affinity: Floats
    levels: Floats
    """[class]"""
    looseness: float
    """The share of their stubs at home that nodes spend as guests on top of the network's."""
    is_acyclic: bool


class _Visits(NamedTuple):
    nodes: Ints
    stubs: Ints
    links: Ints
    positions: Floats


class Copies(Layout):
    """The layout of ``pieces`` copies of a cast. The last node is left out of some, to make n."""

    are_alike = True

    def __init__(self, cast: Cast, manners: Manners, n: int, pieces: int, seed: int) -> None:
        self.n, self.pieces, self.homes, self._seed = n, pieces, pieces, seed
        random, kinds = np.random.default_rng(stream_key(seed, "lines")), cast.kinds
        degrees, groups = cast.stubs.sum(axis=1), kinds.groups[cast.of_kind]
        sizes = (kinds.clumps[cast.of_kind] + random.random(len(groups))).astype(np.int64)
        sizes = np.where(sizes > 1.25 * degrees + 1, degrees + 1, sizes)
        free = (degrees - (sizes - 1) * (1 - kinds.gaps[cast.of_kind])).clip(0)
        away = np.minimum(kinds.away[cast.of_kind] * degrees, free)
        away += manners.looseness * (free - away - (free == degrees)).clip(0)
        away = _stubs_away(away, degrees, groups, cast.groups, random)
        line = layout.lined_up(groups, sizes, _likeness(cast, groups, sizes, free, random), random)
        order, self._line, self._manners = line.order, line, manners
        self._cast = cast._replace(
            of_kind=cast.of_kind[order],
            stubs=cast.stubs[order],
            classes=cast.classes[order],
            segments=cast.segments[order],
        )
        self._degrees, self._groups = degrees[order], groups[order]
        self._sides = kinds.sides[self._cast.of_kind]
        self._positions = layout.positions_along(self._groups)
        self._visits = self._planned(away[order], random)
        # A node's number among those of its side. The least joined comes last, and can be left out.
        self._numbers = np.lexsort((-self._degrees, self._sides)).argsort()
        counts = np.full(len(groups), pieces)
        counts[self._numbers.argmax()] -= len(groups) * pieces - n
        self.histogram = tally(self._degrees, counts)

    def portion(self, index: int) -> Portion:
        cast, visits, count = self._cast, self._visits, len(self._groups)
        # A guest from another piece stands in for its node there, with only its visits' stubs.
        keys = np.append(np.arange(count), self._shifts()[visits.links] * count + visits.nodes)
        keys, guests = (
            np.unique(keys, return_inverse=True) if self.pieces > 1 else (keys[:count], keys)
        )
        (ahead, nodes), guests = np.divmod(keys, count), guests[count:]
        stubs = cast.stubs[nodes] * (ahead == 0)[:, None]
        np.add.at(stubs, guests, visits.stubs)
        np.subtract.at(stubs, visits.nodes, visits.stubs)
        numbers = self._numbers[nodes] * self.pieces + (index + ahead) % self.pieces

        everything = np.full_like(cast.stubs, THE_REST)
        home = layout.places_of(
            np.arange(count), everything, self._positions, 2 * cast.classes, self._groups
        )
        roles, hosts = 2 * cast.classes[visits.nodes] + 1, cast.groups.links[visits.links, 1]
        away = layout.places_of(guests, visits.stubs, visits.positions, roles, hosts)
        order = np.append(away.positions, home.positions).argsort(kind="stable")
        together = Places._make(np.append(*pair)[order] for pair in zip(away, home, strict=True))
        apart, habits = [(ahead > 0) - 1] * (self.pieces > 1), self._habits()
        groups, ranks = self._groups[nodes], None
        standings = cast.groups.standings[groups]
        if self._manners.is_acyclic:
            chance = uniforms_at(stream_key(self._seed, "ranks"), numbers)
            ranks = layout.arc_ranks(cast.stubs[nodes], chance)
        outside = np.count_nonzero(standings[:count] != IN_GIANT)
        piece = Piece(
            stubs * (numbers < self.n)[:, None],
            self._sides[nodes],
            cast.segments[nodes],
            self._line.clumps,
            cast.kinds.gaps[cast.of_kind],
            [Layer(together, habits, apart)],
            Layer(home, habits, apart),
            ranks,
            Realms(np.array([0, outside, len(nodes)]), np.array([False, True])),
            stream_key(self._seed, f"piece {index}"),
        )
        return Portion(
            piece,
            self._ids(numbers),
            self._degrees[nodes],
            cast.classes[nodes],
            groups + len(cast.origins) * (ahead > 0),
            np.where(standings == IN_GIANT, -1, groups),
            cast.origins[groups],
        )

    def residents(self, index: int) -> Residents:
        cast, numbers = self._cast, self._numbers * self.pieces + index
        ids, units = self._ids(numbers), self._line.units
        found = Residents(
            ids,
            self._degrees,
            self._sides,
            cast.segments,
            cast.origins[self._groups],
            cast.groups.communities[self._groups] * self.pieces + index,
            self._positions,
            ids[units.searchsorted(units)],
        )
        return Residents._make(column[numbers < self.n] for column in found)

    def _ids(self, numbers: Ints) -> Ints:
        """Deal ids at random, the left side's first."""
        left = min(int(np.count_nonzero(self._sides == 0)) * self.pieces, self.n)
        return layout.ids_by_side(numbers.clip(max=self.n - 1), left, self.n, self._seed)

    def _shifts(self) -> Ints:
        """Return how many pieces ahead each link's guests live: none within a community."""
        communities = self._cast.groups.communities
        one, other = communities[self._cast.groups.links[:, :2]].T
        chance = uniforms_at(stream_key(self._seed, "shifts"), one * len(communities) + other)
        ahead = 1 + (chance * ((self.pieces - 1) // 2)).astype(np.int64)
        return np.where((one != other) & (self.pieces > 1), ahead, 0)

    def _habits(self) -> Habits:
        groups, manners = self._cast.groups, self._manners
        _, ports, classes, _ = manners.affinity.shape
        affinity = np.zeros((ports, classes, 2, classes, 2))
        affinity[:, :, 0, :, 0], affinity[:, :, 1, :, 0] = manners.affinity
        affinity[:, :, 0, :, 1] = manners.affinity[1, [0, 2, 1][:ports]].swapaxes(1, 2)
        port_of, roles = layout.role_affinities(affinity.reshape(ports, 2 * classes, -1))
        closed = np.exp(np.add.outer(groups.levels, manners.levels.repeat(2 * ports))).clip(max=1)
        scatter = 1 - (1 - groups.open_shares[:, None]) * closed**_SCATTERING
        scatter *= (groups.standings != STRAY)[:, None]
        return Habits(port_of, roles, manners.segment_affinity, closed, scatter)

    def _planned(self, away: Ints, random: np.random.Generator) -> _Visits:
        """Cut each node's stubs away into visits, and share those of a group among its links.

        Neighbours on a line travel in parties, so that a host can close a triangle with two.
        """
        cast, units = self._cast, self._line.units
        bundles = cast.kinds.bundles[cast.of_kind].clip(1)
        counts = np.minimum((away / bundles + random.random(len(away))).astype(int).clip(1), away)
        nodes = np.arange(len(away)).repeat(counts)
        turns = np.arange(len(nodes)) - (counts.cumsum() - counts)[nodes]
        parties = turns * len(away) + units[nodes] // _PARTY
        key = np.uint64(random.integers(2**63))
        order = np.lexsort((uniforms_at(key, 2 * parties), self._groups[nodes]))
        nodes, turns, parties = nodes[order], turns[order], parties[order]
        sizes = (away[nodes] + turns) // counts[nodes]

        guests, _, edges = cast.groups.links.T
        sent = np.bincount(self._groups, away, len(cast.origins))
        link_ends = whole_counts(
            edges * (sent / np.bincount(guests, edges, len(sent)).clip(1))[guests]
        ).cumsum()
        visit_ends = sizes.cumsum()
        ends = np.union1d(visit_ends, link_ends[link_ends > 0])
        visits, links = visit_ends.searchsorted(ends), link_ends.searchsorted(ends)
        nodes, parties, sizes = nodes[visits], parties[visits], np.diff(ends, prepend=0)

        # A node's visits take its ports in proportion, and together never more than it has.
        by_node = nodes.argsort(kind="stable")
        taken = np.empty_like(sizes)
        taken[by_node] = sizes[by_node].cumsum() - (away.cumsum() - away)[nodes[by_node]]
        stubs = _ports_between(
            cast.stubs[nodes], taken - sizes, taken, random.random(len(away))[nodes]
        )
        positions = uniforms_at(key, 2 * (parties + links) + 1)
        return _Visits(nodes, stubs, links, positions)


def _likeness(
    cast: Cast, groups: Ints, sizes: Ints, free: Floats, random: np.random.Generator
) -> Floats:
    """Order nodes for their clumps: like with like, and those with free stubs spread evenly.

    A clump with no stub to spare would be a component of its own.
    """
    bins = cast.kinds.mates[cast.of_kind].astype(np.int64) + 64 * cast.segments
    columns = groups, sizes, bins, free.clip(max=2).astype(np.int64)
    keys = np.ravel_multi_index(columns, [column.max() + 1 for column in columns])
    cells, counts = np.unique(keys, return_inverse=True, return_counts=True)[1:]
    ranks = (cells + random.random(len(cells))).argsort().argsort() - (counts.cumsum() - counts)[
        cells
    ]
    likeness: Floats = bins + (ranks + random.random(len(counts))[cells]) / counts[cells]
    return likeness


def _stubs_away(
    expected: Floats, degrees: Ints, of_group: Ints, groups: Groups, random: np.random.Generator
) -> Ints:
    """Round the stubs that nodes spend as guests, so that no group with links goes without."""
    linked = np.bincount(groups.links[:, 0], groups.links[:, 2], len(groups.communities)) > 0
    expected = expected * linked[of_group]
    order = np.lexsort((random.random(len(degrees)), of_group))
    away = np.empty_like(degrees)
    away[order] = whole_counts(expected[order])
    return np.minimum(away, degrees)


def _ports_between(stubs: Ints, first: Ints, last: Ints, chance: Floats) -> Ints:
    """Count by port a node's stubs ``first`` to ``last`` − 1, with its ports evenly interleaved."""
    found = np.empty_like(stubs)
    left = stubs.sum(axis=1)
    for port in range(stubs.shape[1]):
        before, upto = (
            (x * stubs[:, port] + (chance * left).astype(int)) // left.clip(1)
            for x in (first, last)
        )
        found[:, port] = upto - before
        first, last, left = first - before, last - upto, left - stubs[:, port]
    return found
