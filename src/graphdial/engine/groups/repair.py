"""The one repair: switch a few edges, to spend the last stubs and to join components.

Nodes are numbered along their lines, so a switch between near numbers stays in one group.
"""

from typing import NamedTuple

import numpy as np

from graphdial.engine.groups.ties import (
    SPARE,
    Ties,
    degree,
    find,
    is_open,
    join,
    opposite,
    part,
    partner,
    port_of,
    random_below,
)
from graphdial.runtime.arrays import Array, Ints
from graphdial.runtime.compiled import formula, kernel
from graphdial.runtime.forest import root_of

_TRIES = 96
_PARTNERS_TRIED = 8


class Realms(NamedTuple):
    """Runs of nodes that a repair never joins to one another."""

    bounds: Ints
    connected: Array
    """Whether each must be one component."""


@formula
def somewhere_near(ties: Ties, node: int, low: int, high: int, reach: int) -> int:
    """Return a random node within ``reach`` of one, from ``low`` to ``high`` − 1."""
    first, last = max(node - reach, low), min(node + reach + 1, high)
    return first + random_below(ties, last - first)


@formula
def any_entry(ties: Ties, node: int) -> int:
    """Return a random one of a node's entries, which must have some."""
    return int(ties.starts[node] + random_below(ties, degree(ties, node)))


def runs_of(keys: Ints, connected: Array | None = None) -> Realms:
    """Return a realm for each run of equal keys, given by node whether it must be connected."""
    bounds = np.flatnonzero(np.diff(keys.astype(np.int64), prepend=-2, append=-2))
    return Realms(
        bounds, np.zeros(len(bounds) - 1, bool) if connected is None else connected[bounds[:-1]]
    )


def repair(ties: Ties, realms: Realms, sides: Ints) -> None:
    """Spend the last stubs, and make one component of each realm that must be."""
    nodes, ports = np.nonzero(ties.spare)
    if len(nodes):
        across = sides[nodes] ^ sides.any()
        waiting = np.array([nodes, ports, 2 * ports + sides[nodes], 2 * opposite(ports) + across])  # type: ignore[arg-type]
        _spend_last_stubs(ties, realms, waiting.astype(np.int64), np.zeros(6, np.int64))
    if realms.connected.any():
        _connect(ties, realms, *np.empty((2, len(ties.stops)), np.int32))


@kernel
def _spend_last_stubs(ties: Ties, realms: Realms, waiting: Ints, cursors: Ints) -> None:
    """Pair each free stub with a following one, directly or by opening a nearby edge to both.

    ``waiting`` has rows of their nodes, in order, their ports, their sorts and those they need.
    """
    nodes, ports, sorts, needs, realm = waiting[0], waiting[1], waiting[2], waiting[3], 0
    for index in range(len(nodes)):
        node, port, need, failures = nodes[index], ports[index], needs[index], 0
        while node >= realms.bounds[realm + 1]:
            realm += 1
        low, high = realms.bounds[realm], realms.bounds[realm + 1]
        mate = max(index, cursors[need])
        while ties.spare[node, port] > 0 and mate < len(nodes) and nodes[mate] < high:
            other = nodes[mate]
            if sorts[mate] != need or ties.spare[other, ports[mate]] <= (mate == index):
                mate += 1
                cursors[need] = cursors[need] if failures else mate
            elif is_open(ties, node, port, other):
                join(ties, node, port, other)
            elif not _open_an_edge(ties, node, port, other, low, high):
                mate, failures = mate + 1, failures + 1
                if failures == _PARTNERS_TRIED:
                    break


@formula
def _open_an_edge(ties: Ties, node: int, port: int, other: int, low: int, high: int) -> bool:
    """Turn some edge a–b into node–b and a–other."""
    # A node that is joined to much of its realm must search it all.
    is_crowded = 8 * max(degree(ties, node), degree(ties, other)) > high - low
    for attempt in range(_TRIES + (high - low) * is_crowded):
        near = somewhere_near(ties, node, low, high, 16 << min(attempt // 3, 30))
        a = near if attempt < _TRIES else low + attempt - _TRIES
        if not degree(ties, a):
            continue
        entry = any_entry(ties, a)
        b = partner(ties, entry)
        fits = port_of(ties, entry) == port and low <= b < high
        if fits and is_open(ties, node, port, b) and is_open(ties, a, port, other):
            part(ties, a, b)
            join(ties, node, port, b)
            join(ties, a, port, other)
            return True
    return False


@kernel
def _connect(ties: Ties, realms: Realms, parents: Ints, sizes: Ints) -> None:
    """Join each connected realm's components to its largest, by switching an edge of each.

    One of the two edges lies on a cycle, so that nothing else comes apart.
    """
    for realm in range(len(realms.connected)):
        low, high = realms.bounds[realm], realms.bounds[realm + 1]
        if not realms.connected[realm] or low == high:
            continue
        main = _span(ties, low, high, parents, sizes)
        # Components with a cycle bring their own edge. Trees come later, and borrow one.
        for has_cycle in range(1, -1, -1):
            lender = low
            for node in range(low, high):
                if root_of(parents, node) == root_of(parents, main) or not degree(ties, node):
                    continue
                entry = _spare_entry(ties, node) if has_cycle else ties.starts[node]
                if entry < 0:
                    continue
                for attempt in range(_TRIES + (high - low) * (1 - has_cycle)):
                    if attempt < _TRIES:
                        other = somewhere_near(ties, node, low, high, 8 << min(attempt // 3, 30))
                    else:
                        other = lender = lender + 1 if lender + 1 < high else low
                    if root_of(parents, other) != root_of(parents, main) or not degree(ties, other):
                        continue
                    theirs = any_entry(ties, other) if has_cycle else _spare_entry(ties, other)
                    if theirs >= 0 and _cross(ties, node, entry, other, theirs, low, high):
                        parents[root_of(parents, node)] = root_of(parents, main)
                        break
                else:
                    if not has_cycle:
                        break


@formula
def _span(ties: Ties, low: int, high: int, parents: Ints, sizes: Ints) -> int:
    """Find the components, mark the edges that close cycles, and return a node of the largest."""
    main = low
    for node in range(low, high):
        parents[node], sizes[node] = node, 1
        for entry in range(ties.starts[node], ties.stops[node]):
            other = partner(ties, entry)
            ties.entries[entry] &= ~SPARE
            if low <= other < node:
                one, two = root_of(parents, node), root_of(parents, other)
                if one == two:
                    ties.entries[entry] |= SPARE
                    continue
                one, two = (one, two) if sizes[one] > sizes[two] else (two, one)
                parents[two] = one
                sizes[one] += sizes[two]
                main = int(np.int64(one)) if sizes[one] > sizes[main] else main
    return main


@formula
def _spare_entry(ties: Ties, node: int) -> int:
    for entry in range(ties.starts[node], ties.stops[node]):
        if ties.entries[entry] & SPARE:
            return entry
    return -1


@formula
def _cross(ties: Ties, node: int, entry: int, other: int, theirs: int, low: int, high: int) -> bool:
    """Turn node–a and other–b, which are in two components, into node–b and other–a."""
    a, b, port = partner(ties, entry), partner(ties, theirs), port_of(ties, entry)
    both_spare = ties.entries[entry] & ties.entries[theirs] & SPARE
    if not (low <= min(a, b) and max(a, b) < high):
        return False
    for its_port, one, two in (
        (port_of(ties, theirs), other, b),
        (opposite(port_of(ties, theirs)), b, other),
    ):
        if its_port == port and is_open(ties, node, port, two) and is_open(ties, one, port, a):
            part(ties, node, a)
            part(ties, one, two)
            join(ties, node, port, two)
            join(ties, one, port, a)
            ties.entries[find(ties, node, two)] |= both_spare
            return True
    return False
