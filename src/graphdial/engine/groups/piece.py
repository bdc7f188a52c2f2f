"""A part of a graph that is wired on its own. A graph that memory holds easily is one piece."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphdial.engine.groups.repair import Realms, repair
from graphdial.engine.groups.ties import (
    Ties,
    join,
    list_pairs,
    may_join,
    opposite,
    partner,
    random_share,
)
from graphdial.engine.groups.wiring import Habits, Members, wire
from graphdial.engine.streams import Key
from graphdial.runtime.arrays import Edges, Floats, Ints
from graphdial.runtime.compiled import kernel

THE_REST = 2**31 - 1
"""As a place's stubs: all that the node's other places leave."""


class Places(NamedTuple):
    """Each is one port of one node in one group. Within a group they are in order of position."""

    nodes: Ints
    stubs: Ints
    positions: Floats
    roles: Ints
    groups: Ints


class Clumps(NamedTuple):
    """Sets of nodes that are all joined, or nearly. Each is a run of ``members``."""

    members: Ints
    bounds: Ints
    """Rows of a run's first place, and the one past its last."""
    gaps: Floats
    """By member: the share of its clump that it is not joined to."""


class Layer(NamedTuple):
    """Groups that are wired together."""

    places: Places
    habits: Habits
    apart: Sequence[Ints]
    """The columns of `Ties.apart`, for this layer's edges."""


class Piece(NamedTuple):
    """Nodes, numbered from 0 along their home lines, and the groups that they are in."""

    stubs: Ints
    """[node, port]"""
    sides: Ints
    segments: Ints
    clumps: Sequence[Clumps]
    layers: Sequence[Layer]
    """Each place gets its stubs as far as its node has any left."""
    home: Layer
    """Where each port spends whatever the layers leave. Its rule of ``apart`` binds repairs."""
    ranks: Floats | None
    realms: Sequence[Realms]
    """Repairs keep within the first as far as they can, and then within the next."""
    key: Key


def wired(piece: Piece) -> Ties:
    """Join the clumps, wire the groups, and repair."""
    # Each array has one type whatever the model, so that each kernel is compiled once.
    stubs, segments = piece.stubs.astype(np.int32), piece.segments.astype(np.int32)
    starts, is_barred = np.append(0, stubs.sum(axis=1).cumsum()), piece.home.habits.segments == 0

    def columns(layer: Layer) -> Ints:
        rules = [*layer.apart, *[piece.sides] * int(piece.sides.any())]
        return np.array(rules, np.int32).reshape(-1, len(stubs)).T.copy()

    ties = Ties(
        starts,
        starts[:-1].copy(),
        np.empty(starts[-1], np.int32),
        stubs,
        columns(piece.home),
        segments,
        is_barred if is_barred.any() else np.empty((0, 0), bool),
        np.empty(0) if piece.ranks is None else piece.ranks,
        np.array([piece.key, 0], np.uint64),
    )
    for members, bounds, gaps in piece.clumps:
        if len(bounds):
            typed = Clumps(members.astype(np.int64), bounds.copy(), gaps.astype(float))
            _join_clumps(ties, typed, np.full(len(stubs), -1, np.int32))
    for layer in *piece.layers, piece.home:
        ports, *tables = layer.habits
        habits = Habits(ports, *(np.array(table, float, order="C") for table in tables))
        lined = _lined_up(layer.places, habits, segments, stubs)
        wire(lined, habits, ties._replace(apart=columns(layer)))
    for realms in piece.realms:
        repair(ties, realms, piece.sides)
    return ties


def pairs_of(ties: Ties, ids: Ints | None = None) -> Edges:
    """Return the edges, or the arcs if the nodes have ports for them, by id or else by number."""
    ids = np.arange(len(ties.stops), dtype=np.int32) if ids is None else ids
    is_directed = ties.spare.shape[1] > 1
    pairs = np.empty((len(ties.entries) // (2 - is_directed) + 1, 2), ids.dtype)
    return pairs[: list_pairs(ties, ids, is_directed, pairs)]


def _lined_up(places: Places, habits: Habits, segments: Ints, spare: Ints) -> Members:
    groups, width = int(places.groups.max(initial=0)) + 1, len(habits.segments)
    types = len(habits.roles) * width
    stubs, keys = np.empty((2, len(places.nodes)), np.int64)
    sizes = np.zeros(groups * types, np.int32)
    _count(places, habits, segments, spare.copy(), stubs, keys, sizes)
    present = np.flatnonzero(sizes)
    runs = np.append(0, (sizes[present] + 1).cumsum())
    sizes[present] = runs[:-1] + 1
    members = Members(
        np.zeros(runs[-1] + 1, np.int32),
        np.ones(runs[-1] + 1, np.int32),
        np.zeros(runs[-1] + 1, np.float32),
        runs,
        present % types // width,
        present % width,
        np.searchsorted(present, np.arange(groups + 1) * types),
    )
    _place(places, stubs, keys, sizes, members)
    return members


@kernel
def _count(
    places: Places, habits: Habits, segments: Ints, left: Ints, stubs: Ints, keys: Ints, sizes: Ints
) -> None:
    """Give each place in turn its stubs, as far as its node has any, and count each run's."""
    for takes_the_rest in range(2):
        for place in range(len(keys)):
            if (places.stubs[place] == THE_REST) == takes_the_rest:
                node, role = np.uint64(places.nodes[place]), places.roles[place]
                port = np.uint64(habits.ports[np.uint64(role)])
                stubs[place] = min(places.stubs[place], left[node, port])
                left[node, port] -= stubs[place]
                run = places.groups[place] * len(habits.roles) + role
                keys[place] = run * len(habits.segments) + segments[node]
                sizes[np.uint64(keys[place])] += stubs[place] > 0


@kernel
def _place(places: Places, stubs: Ints, keys: Ints, cursors: Ints, members: Members) -> None:
    for place in range(len(keys)):
        if stubs[place] > 0:
            member = np.uint64(cursors[np.uint64(keys[place])])
            cursors[np.uint64(keys[place])] += 1
            members.nodes[member], members.stubs[member] = places.nodes[place], stubs[place]
            members.positions[member] = places.positions[place]


@kernel
def _join_clumps(ties: Ties, clumps: Clumps, met: Ints) -> None:
    """Join each pair in a clump, by ports drawn in proportion to their free stubs."""
    members, bounds, gaps = clumps
    for clump in range(len(bounds)):
        first, last, mean_gap = bounds[clump, 0], bounds[clump, 1], 1e-9
        for place in range(first, last):
            mean_gap += gaps[place] / (last - first)
        for place in range(first, last - 1):
            node = members[place]
            for entry in range(ties.starts[node], ties.stops[node]):
                met[partner(ties, entry)] = node
            for onward in range(place + 1, last):
                other, is_gap = members[onward], gaps[place] * gaps[onward] > 0
                if is_gap and random_share(ties) * mean_gap < gaps[place] * gaps[onward]:
                    continue
                chosen, total = -1, 0.0
                for port in range(ties.spare.shape[1] * (met[other] != node)):
                    ways = float(ties.spare[node, port]) * ties.spare[other, opposite(port)]
                    if ways and may_join(ties, node, port, other):
                        total += ways
                        chosen = port if random_share(ties) * total < ways else chosen
                if chosen >= 0:
                    join(ties, node, chosen, other)
                    met[other] = node
