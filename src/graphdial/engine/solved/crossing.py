"""The edges between tiles, which are settled before any tile is solved."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from graphdial.engine.solved.ring import Members, Ring
from graphdial.runtime.arrays import Array, Edges, Ints


class Crossing(NamedTuple):
    """The edges that leave one tile, each once."""

    near: Ints
    """The end in the tile, numbered from its first node."""
    far: Ints


def crossing_of(ring: Ring, tile: int, members: Members, found: Iterable[Edges]) -> Crossing:
    """Merge the pairs ``found`` between a tile and the others, and its links to their backbones."""
    one, other = np.concatenate([*found, _links(ring, tile)], dtype=np.int64).T
    is_near = members.holds(one)
    near, far = np.where(is_near, one, other) - members.first, np.where(is_near, other, one)
    keys = np.sort(near * ring.n + far)
    return Crossing(*np.divmod(keys[np.diff(keys, prepend=-1) > 0], ring.n))


def spanned_nodes(ring: Ring, members: Members, wanted: Ints, crossing: Crossing) -> Array:
    """Tell which nodes a tile's backbone must reach.

    That is all connected ones, but for those that are full already and hang from a later class in
    another tile.
    """
    spanned = ring.census.connected[members.classes]
    full = wanted[crossing.near] == 0
    near, far = (end[full] for end in crossing)
    hanging = near[ring.classes_of(far) > members.classes[near]]
    heaviest = np.flatnonzero(spanned)[-1:]
    spanned[hanging], spanned[heaviest] = False, True
    return spanned


def _links(ring: Ring, tile: int) -> Edges:
    """Return a tile's part of the chain that joins the backbones, at their heaviest nodes."""
    ends, sizes = (x.reshape(ring.tiles, -1) for x in (ring.firsts[1:], np.diff(ring.firsts)))
    heaviest = np.where((sizes > 0) & ring.census.connected, ends - 1, -1).max(axis=1)
    chain = heaviest[heaviest >= 0]
    links: Edges = np.column_stack([chain[:-1], chain[1:]])
    return links.compress(np.any(links == heaviest[tile], axis=1), axis=0)
