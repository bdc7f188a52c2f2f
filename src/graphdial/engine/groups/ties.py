"""The edges of a piece while it is wired, listed at both of their ends."""

from typing import NamedTuple

import numpy as np

from graphdial.engine.streams import word
from graphdial.runtime.arrays import Array, Edges, Floats, Ints
from graphdial.runtime.compiled import formula, kernel

MUTUAL, OUT, IN = 0, 1, 2
"""The ports of a node. An undirected edge joins two mutual ports, as two opposite arcs do."""
_PORT_BITS = 3
_FLAG_BITS = 3
SPARE = 4
"""Marks an entry whose edge is in no spanning forest, so that its loss cuts nothing off."""
MOST_NODES = 2 ** (31 - _FLAG_BITS)


class Ties(NamedTuple):
    """Node u's edges are ``entries[starts[u]:stops[u]]``, each a partner and u's own port."""

    starts: Ints
    stops: Ints
    entries: Ints
    spare: Ints
    """[node, port]: the stubs that are still free."""
    apart: Ints
    """[node, k]: two nodes that agree in a column, on a value of 0 or more, are never joined."""
    segments: Ints
    is_barred: Array
    """[segment, segment]: whether they are never joined. It is empty if all may be."""
    ranks: Floats
    """If not empty, an arc that is not mutual must point down these ranks."""
    random: Ints
    """The key of a stream, and how much of it is used."""


@formula
def random_bits(ties: Ties) -> np.uint64:
    """Return the next 32 bits of the piece's stream."""
    ties.random[1] += np.uint64(1)
    return word(ties.random[0], int(np.int64(ties.random[1]))) >> np.uint64(32)


@formula
def random_share(ties: Ties) -> float:
    """Return a uniform draw strictly between 0 and 1."""
    return (float(np.int64(random_bits(ties))) + 0.5) * 2.0**-32


@formula
def random_below(ties: Ties, limit: int) -> int:
    """Return a whole number from 0 to ``limit`` − 1."""
    return int(np.int64((random_bits(ties) * np.uint64(limit)) >> np.uint64(32)))


@formula
def opposite(port: int) -> int:
    """Return the port at the far end of an edge."""
    return (3 - port) * (port != MUTUAL)


@formula
def partner(ties: Ties, entry: int) -> int:
    """Return the node at the far end of an entry."""
    return int(np.int64(ties.entries[np.uint64(entry)]) >> _FLAG_BITS)


@formula
def port_of(ties: Ties, entry: int) -> int:
    """Return the port at the near end of an entry."""
    return int(np.int64(ties.entries[np.uint64(entry)]) & _PORT_BITS)


@formula
def degree(ties: Ties, node: int) -> int:
    """Return how many edges a node has so far."""
    return int(ties.stops[np.uint64(node)] - ties.starts[np.uint64(node)])


@formula
def may_join(ties: Ties, node: int, port: int, other: int) -> bool:
    """Tell whether the piece's rules allow an edge, leaving aside whether it is there already."""
    allowed = node != other
    for column in range(ties.apart.shape[1]):
        value = ties.apart[np.uint64(node), column]
        allowed &= (value < 0) | (value != ties.apart[np.uint64(other), column])
    if len(ties.is_barred):
        allowed &= not ties.is_barred[ties.segments[node], ties.segments[other]]
    if port != MUTUAL and len(ties.ranks):
        allowed &= (ties.ranks[node] > ties.ranks[other]) == (port == OUT)
    return allowed


@formula
def find(ties: Ties, node: int, other: int) -> int:
    """Return the entry for ``other`` in a node's list, or −1."""
    for entry in range(ties.starts[node], ties.stops[node]):
        if partner(ties, entry) == other:
            return entry
    return -1


@formula
def is_open(ties: Ties, node: int, port: int, other: int) -> bool:
    """Tell whether an edge is allowed and not yet there."""
    is_shorter = degree(ties, node) < degree(ties, other)
    shorter, longer = (node, other) if is_shorter else (other, node)
    return may_join(ties, node, port, other) and find(ties, shorter, longer) < 0


@formula
def join(ties: Ties, node: int, port: int, other: int) -> None:
    """Spend a stub of each node on an edge."""
    _add(ties, node, port, other)
    _add(ties, other, opposite(port), node)


@formula
def part(ties: Ties, node: int, other: int) -> None:
    """Remove an edge, which frees a stub of each node."""
    _remove(ties, node, find(ties, node, other))
    _remove(ties, other, find(ties, other, node))


@formula
def _add(ties: Ties, node: int, port: int, other: int) -> None:
    index = np.uint64(node)
    ties.entries[np.uint64(ties.stops[index])] = other << _FLAG_BITS | port
    ties.stops[index] += 1
    ties.spare[index, np.uint64(port)] -= 1


@formula
def _remove(ties: Ties, node: int, entry: int) -> None:
    ties.spare[node, port_of(ties, entry)] += 1
    ties.stops[node] -= 1
    ties.entries[entry] = ties.entries[ties.stops[node]]


@kernel
def list_pairs(ties: Ties, ids: Ints, is_directed: bool, pairs: Edges) -> int:
    """List the edges, or the arcs, by the nodes' ids, and count them. There is a row to spare."""
    count = 0
    for node in range(len(ids)):
        for entry in range(ties.starts[node], ties.stops[node]):
            other = partner(ties, entry)
            pairs[np.uint64(count), 0] = ids[node]
            pairs[np.uint64(count), 1] = ids[np.uint64(other)]
            count += port_of(ties, entry) != IN if is_directed else node < other
    return count
