"""A twin as groups whose members visit one another.

A large twin has many pieces with like nodes. A piece's guests then come from the pieces ahead of
it, less than half way round, so that no edge is made twice. Steering is dear, so only the first
few pieces are wired, and the others repeat their edges among other nodes.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphdial.engine.groups.piece import THE_REST, Clumps, Layer, Piece, Places
from graphdial.engine.groups.repair import runs_of
from graphdial.engine.groups.wiring import Habits
from graphdial.engine.sorting import distinct
from graphdial.engine.streams import stream_key, uniforms_at
from graphdial.models.tuned import layout
from graphdial.models.tuned.degrees import tally, whole_counts
from graphdial.models.tuned.layout import Layout, Portion, Residents
from graphdial.models.tuned.structure import IN_GIANT, STRAY, Groups, Kinds
from graphdial.runtime.arrays import Array, Floats, Ints

FEWEST_PIECES = 3
_DEGREES_TRADED = 8
_SHORTCUTS_OF_ALL, _MOST_SHORTCUTS = 2, 0.5
_CLUMP_OVER_DEGREE = 1.25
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
    """Nodes spend this share more stubs as guests than the network's do."""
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
        sizes, free, further, travel = _spending(cast, manners.looseness, random)
        away = _stubs_away(travel, degrees, groups, cast.groups, random)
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
        first = Clumps(np.arange(len(order)), line.clumps, kinds.gaps[self._cast.of_kind])
        self._clumps = [first, self._further_clumps(further[order], random)]
        self._visits = self._planned(away[order], random)
        if cast.stubs.shape[1] == 1 and not self._sides.any():
            self._even_out((free - away - further)[order] >= 2)
        # A node's number among those of its side. The least joined comes last, and can be left out.
        self._numbers = np.lexsort((-self._degrees, self._sides)).argsort()
        counts = np.full(len(groups), pieces)
        counts[self._numbers.argmax()] -= len(groups) * pieces - n
        self.histogram = tally(self._degrees, counts)

    @property
    def wirings(self) -> int:
        return min(int(2 * layout.MOST_EDGES_OF_ONE_PIECE // self._degrees.sum()) + 1, self.pieces)

    def ids(self, index: int) -> Ints:
        ahead, nodes, _ = self._present
        numbers = self._numbers[nodes] * self.pieces + (index + ahead) % self.pieces
        return np.where(numbers < self.n, self._ids(numbers), -1)

    @cached_property
    def _present(self) -> tuple[Ints, Ints, Ints]:
        """How many pieces ahead each of a piece's nodes lives, which it is there, and who visits.

        A guest from another piece stands in for its node, with only its visits' stubs.
        """
        visits, count = self._visits, len(self._groups)
        keys = np.append(np.arange(count), self._shifts()[visits.links] * count + visits.nodes)
        keys, places = distinct(keys)
        return keys // count, keys % count, places[count:]

    def portion(self, index: int) -> Portion:
        cast, visits, count = self._cast, self._visits, len(self._groups)
        ahead, nodes, guests = self._present
        stubs = cast.stubs[nodes] * (ahead == 0)[:, None]
        np.add.at(stubs, guests, visits.stubs)
        np.subtract.at(stubs, visits.nodes, visits.stubs)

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
            chance = uniforms_at(stream_key(self._seed, "ranks"), nodes)
            ranks = layout.arc_ranks(cast.stubs[nodes], chance)
        is_in_giant = (standings == IN_GIANT) | (ahead > 0)
        piece = Piece(
            stubs,
            self._sides[nodes],
            cast.segments[nodes],
            self._clumps,
            [Layer(together, habits, apart)],
            Layer(home, habits, apart),
            ranks,
            [
                *(
                    runs_of(np.where(ahead > 0, -1, x))
                    for x in (groups, cast.groups.communities[groups])
                ),
                runs_of(is_in_giant, is_in_giant),
            ],
            stream_key(self._seed, f"piece {index}"),
        )
        return Portion(
            piece,
            self.ids(index),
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
        # A large group needs many shortcuts, or its line would come apart into communities.
        volumes = np.bincount(self._groups, self._degrees, len(groups.levels))
        least = (_SHORTCUTS_OF_ALL * volumes / volumes.sum() / self.pieces).clip(
            max=_MOST_SHORTCUTS
        )
        scatter = 1 - (1 - np.maximum(groups.open_shares, least)[:, None]) * closed**_SCATTERING
        scatter *= (groups.standings != STRAY)[:, None]
        return Habits(port_of, roles, manners.segment_affinity, closed, scatter)

    def _even_out(self, can_give: Array) -> None:
        """Trade degrees that differ by one between groups with an odd number of stubs.

        The odd stubs would otherwise be joined to each other, by edges that no link calls for.
        """
        visits, degrees, count = self._visits, self._degrees, len(self._cast.origins)
        ends = np.append(self._groups, self._cast.groups.links[visits.links, :2].T)
        is_odd = np.bincount(ends, np.append(degrees, visits.stubs.T[[0, 0]]), count) % 2 == 1

        def one_a_group(is_fit: Array) -> Ints:
            nodes = np.flatnonzero(is_fit & is_odd[self._groups])
            return nodes[np.unique(self._groups[nodes], return_index=True)[1]]

        for degree in 1 + (-np.bincount(degrees)[1:]).argsort()[:_DEGREES_TRADED]:
            givers = one_a_group(can_give & (degrees == degree + 1))[: is_odd.sum() // 2]
            is_odd[self._groups[givers]] = False
            takers = one_a_group(degrees == degree)[: len(givers)]
            is_odd[self._groups[takers]] = False
            is_odd[self._groups[givers[len(takers) :]]] = True
            degrees[givers[: len(takers)]] -= 1
            degrees[takers] += 1
        self._cast.stubs[:, 0] = degrees

    def _further_clumps(self, stubs: Floats, random: np.random.Generator) -> Clumps:
        """Spend these stubs on cliques whose members stand anywhere on their group's line."""
        cast, chance = self._cast, random.random((2, len(stubs)))
        sizes = (cast.kinds.further_sizes[cast.of_kind] + chance[0]).astype(np.int64).clip(2)
        members = np.arange(len(stubs)).repeat((stubs / (sizes - 1) + chance[1]).astype(np.int64))
        likeness = cast.segments[members] + random.random(len(members))
        line = layout.lined_up(self._groups[members], sizes[members], likeness, random)
        return Clumps(members[line.order], line.clumps, np.zeros(len(members)))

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


def _spending(
    cast: Cast, looseness: float, random: np.random.Generator
) -> tuple[Ints, Floats, Floats, Floats]:
    """Return each node's size of clump, its other stubs, and those in further clumps and away."""
    kinds, rows, degrees = cast.kinds, cast.of_kind, cast.stubs.sum(axis=1)
    groups, sizes = kinds.groups[rows], (kinds.clumps[rows] + random.random(len(rows))).astype(int)
    sizes = np.where(sizes > _CLUMP_OVER_DEGREE * degrees + 1, degrees + 1, sizes)
    free = (degrees - (sizes - 1) * (1 - kinds.gaps[rows])).clip(0)
    # A hub whose group cannot hold its edges must travel more than its kind does.
    away = np.minimum(kinds.away[rows] * degrees, free)
    away = np.maximum(away, degrees - np.bincount(groups)[groups] + 1)
    further = np.minimum(kinds.further[rows] * degrees, (free - away).clip(0))
    # Looseness spares the tight groups, and leaves each node a stub at home.
    openness = np.bincount(groups, away) / np.bincount(groups, degrees).clip(1)
    openness /= max(away.sum() / degrees.sum(), 1e-9)
    left = (free - away - further - (free == degrees)).clip(0)
    return sizes, free, further, away + np.minimum(looseness * openness[groups] ** 2 * away, left)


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
    order = layout.shuffled_within(of_group, random)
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
