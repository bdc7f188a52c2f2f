"""The rule that joins a group's members."""

from typing import NamedTuple

import numpy as np

from graphdial.engine.groups.quotas import balance, quota
from graphdial.engine.groups.ties import (
    Ties,
    degree,
    join,
    may_join,
    partner,
    random_below,
    random_share,
)
from graphdial.runtime.arrays import Floats, Ints
from graphdial.runtime.compiled import formula, kernel

_FIRST_BALANCING, _LATER_BALANCING = 100, 3
_FAR = np.float32(np.inf)
_TRIES_OF_A_SHORTCUT = 8
_SPARE_TRIES = 64
_AMPLE = 1.5
"""A shortcut picks members in proportion to their stubs, up to this times their type's mean."""


class Members(NamedTuple):
    """The members of groups, by group, then type, then position.

    Each run of one group and type lies between two walls, which are members of no node, with one
    stub each. ``runs`` has where the walls are, and ``groups`` where each group's runs begin.
    """

    nodes: Ints
    stubs: Ints
    positions: Floats
    runs: Ints
    run_roles: Ints
    run_segments: Ints
    groups: Ints


class Habits(NamedTuple):
    """What the types do. A type is a role and a segment, and they choose in order of role."""

    ports: Ints
    """[role]"""
    roles: Floats
    segments: Floats
    """The affinity of two types is that of their roles times that of their segments."""
    keep: Floats
    """[group, role]: the chance that a near member with this role is not passed over."""
    scatter: Floats
    """[group, role]: the share of the edges to this role that are shortcuts.

    In both, one row can stand for all groups.
    """


class _Work(NamedTuple):
    """By member, the way past spent ones; by node, who last met it; the rest by run."""

    skips: Ints
    met: Ints
    affinity: Floats
    sizes: Floats
    stubs: Floats
    pulls: Floats
    quotas: Floats
    nearest: Ints
    offered: Ints
    cursors: Ints
    scores: Floats
    stretches: Floats
    gaps: Floats


def wire(members: Members, habits: Habits, ties: Ties) -> None:
    """Spend the members' stubs, group by group."""
    most = int(np.diff(members.groups).max(initial=0))
    work = _Work._make(
        [
            np.empty((2, len(members.nodes)), np.int32),
            np.full(len(ties.stops), -1, np.int32),
            np.empty((most, most)),
            *np.empty((4, most)),
            *np.empty((2, most), np.int64),
            np.empty(2 * most, np.int64),
            np.empty(2 * most, np.float32),
            *np.empty((2, most), np.float32),
        ]
    )
    _wire(members, habits, ties, work)


@kernel
def _wire(members: Members, habits: Habits, ties: Ties, work: _Work) -> None:
    for member in range(len(members.nodes)):
        is_spent = members.stubs[member] <= 0
        work.skips[0, member], work.skips[1, member] = member + is_spent, member - is_spent
    for group in range(len(members.groups) - 1):
        first, count = members.groups[group], members.groups[group + 1] - members.groups[group]
        _take_stock(members, habits, work, first, count)
        for own in range(count):
            if not work.sizes[own]:
                continue
            most = _LATER_BALANCING if own else _FIRST_BALANCING
            balance(work.affinity, work.sizes, work.stubs, work.pulls, own, count, most)
            offers = _set_quotas(members, work, first, own, count)
            for member in range(members.runs[first + own] + 1, members.runs[first + own + 1]):
                if members.stubs[member] > 0:
                    _choose(members, habits, ties, work, group, own, offers, member)


@formula
def _take_stock(members: Members, habits: Habits, work: _Work, first: int, count: int) -> None:
    """Count each type's members and stubs, and gather the affinities of the types that occur."""
    total = 1e-9
    for one in range(count):
        size, stubs = 0, 0
        for member in range(members.runs[first + one] + 1, members.runs[first + one + 1]):
            size += members.stubs[member] > 0
            stubs += max(members.stubs[member], 0)
        work.sizes[one], work.stubs[one] = size, stubs
        total += stubs
        for other in range(count):
            roles = members.run_roles[first + one], members.run_roles[first + other]
            segments = members.run_segments[first + one], members.run_segments[first + other]
            work.affinity[one, other] = habits.roles[roles] * habits.segments[segments]
    for one in range(count):
        work.pulls[one] = work.stubs[one] / max(work.sizes[one], 1.0) / np.sqrt(total)


@formula
def _set_quotas(members: Members, work: _Work, first: int, own: int, count: int) -> int:
    """List the types that the type ``own`` joins, with the edges owed to each, and count them."""
    offers = 0
    for other in range(own, count):
        edges = work.sizes[own] * quota(work.affinity, work.sizes, work.pulls, own, other)
        if edges > 0:
            work.offered[offers], work.quotas[offers] = other, edges / (1 + (other == own))
            work.nearest[offers] = members.runs[first + other] + 1
            offers += 1
    return offers


@formula
def _choose(
    members: Members,
    habits: Habits,
    ties: Ties,
    work: _Work,
    group: int,
    own: int,
    offers: int,
    member: int,
) -> None:
    """Spend one member's stubs: some on shortcuts, and the rest on the nearest free members."""
    first, node, wanted = members.groups[group], members.nodes[member], members.stubs[member]
    port, position = habits.ports[members.run_roles[first + own]], members.positions[member]
    row = min(group, len(habits.keep) - 1)
    _spend(members, work, own, member, wanted)
    for entry in range(ties.starts[node], ties.stops[node]):
        work.met[np.uint64(partner(ties, entry))] = node

    owed, scattered = 1e-300, 0.0
    for offer in range(offers):
        edges = _owed(work, offer)
        owed += edges
        scattered += edges * habits.scatter[row, members.run_roles[first + work.offered[offer]]]
    shortcuts = int(wanted * scattered / owed + random_share(ties)) if scattered else 0
    tries = _TRIES_OF_A_SHORTCUT * shortcuts
    while shortcuts and tries:
        tries -= 1
        offer, left = -1, random_share(ties) * scattered
        while left > 0 and offer < offers - 1:
            offer += 1
            run = first + work.offered[offer]
            left -= _owed(work, offer) * habits.scatter[row, members.run_roles[run]]
        other = _anyone(members, ties, work, first, own, offer, member)
        if other >= 0 and _try_to_join(members, ties, work, node, port, offer, other):
            shortcuts, wanted = shortcuts - 1, wanted - 1

    # Whoever is still short after passing some members over goes round again, and takes any.
    for is_choosy in range(1, -1, -1):
        if not wanted:
            break
        for offer in range(offers):
            run = first + work.offered[offer]
            scatter = habits.scatter[row, members.run_roles[run]] * is_choosy
            share = _owed(work, offer) * (1 - scatter) / max(owed - scattered * is_choosy, 1e-300)
            share = max(share, 1e-9) / max(work.sizes[work.offered[offer]], 1.0)
            keep = max(habits.keep[row, members.run_roles[run]], wanted * share, 1 - is_choosy)
            work.gaps[offer] = -1 / np.log1p(-keep) if keep < 1 else 0.0
            # Its own type is free only ahead of a member, and there twice as densely.
            work.stretches[offer] = min(keep, 1.0) / share / (1 + (work.offered[offer] == own))
            ahead = work.nearest[offer]
            while ahead < members.runs[run + 1] and members.positions[ahead] < position:
                ahead += 1
            work.nearest[offer] = ahead
            for way in range(2):
                _advance(members, ties, work, run, 2 * offer + way, ahead - way, position)
        # Where the rules forbid most pairs, a member would otherwise walk the whole line.
        for _ in range(_TRIES_OF_A_SHORTCUT * wanted + degree(ties, node) + _SPARE_TRIES):
            best, least = 0, _FAR
            for cursor in range(2 * offers):
                is_nearer = work.scores[cursor] < least
                best, least = (cursor if is_nearer else best), min(work.scores[cursor], least)
            if least == _FAR or not wanted:
                break
            offer, other = best >> 1, work.cursors[best]
            wanted -= _try_to_join(members, ties, work, node, port, offer, other)
            onward = other + 1 - 2 * (best & 1)
            _advance(members, ties, work, first + work.offered[offer], best, onward, position)


@formula
def _owed(work: _Work, offer: int) -> float:
    """Return what is left of a quota. It never quite runs out, so that stubs can still be spent."""
    left = work.quotas[np.uint64(offer)]
    return float(left if left > 0.01 else 1e-4 / (0.02 - left))


@formula
def _free(work: _Work, way: int, start: int) -> int:
    """Return the first member with a stub, or the wall, from ``start`` on in one direction."""
    row, member = np.uint64(way), np.uint64(start)
    while np.uint64(work.skips[row, member]) != member:
        work.skips[row, member] = work.skips[row, np.uint64(work.skips[row, member])]
        member = np.uint64(work.skips[row, member])
    return int(np.int64(member))


@formula
def _advance(
    members: Members, ties: Ties, work: _Work, run: int, cursor: int, start: int, position: float
) -> None:
    """Move a cursor to the next free member that is not passed over, and score it."""
    offer, way = np.uint64(cursor >> 1), cursor & 1
    low, high, member = members.runs[run], members.runs[run + 1], _free(work, way, start)
    while work.gaps[offer] and low < member < high:
        gap = int(min(-np.log(random_share(ties)) * work.gaps[offer], high - low))
        landing = min(max(member + gap * (1 - 2 * way), low), high)
        member = _free(work, way, landing)
        if member == landing:
            break
    distance = abs(members.positions[np.uint64(member)] - position)
    work.cursors[np.uint64(cursor)] = member
    work.scores[np.uint64(cursor)] = (
        distance * work.stretches[offer] if low < member < high else _FAR
    )


@formula
def _anyone(
    members: Members, ties: Ties, work: _Work, first: int, own: int, offer: int, member: int
) -> int:
    """Return a free member of an offered type from anywhere in the line, or −1."""
    other = work.offered[offer]
    low = member if other == own else members.runs[first + other]
    high = members.runs[first + other + 1]
    found, ample = high, _AMPLE * work.stubs[other] / max(work.sizes[other], 1.0)
    for _ in range(_TRIES_OF_A_SHORTCUT):
        found = low + 1 + random_below(ties, high - low - 1)
        if random_share(ties) * ample < members.stubs[np.uint64(found)]:
            break
    found = _free(work, 0, found)
    if found == high:
        found = _free(work, 0, low + 1)
    return found if found < high else -1


@formula
def _try_to_join(
    members: Members, ties: Ties, work: _Work, node: int, port: int, offer: int, member: int
) -> bool:
    other = members.nodes[np.uint64(member)]
    if work.met[np.uint64(other)] == node or not may_join(ties, node, port, other):
        return False
    join(ties, node, port, other)
    work.met[np.uint64(other)] = node
    work.quotas[np.uint64(offer)] -= 1
    _spend(members, work, work.offered[np.uint64(offer)], member, 1)
    return True


@formula
def _spend(members: Members, work: _Work, run: int, member: int, stubs: int) -> None:
    index = np.uint64(member)
    members.stubs[index] -= stubs
    is_spent = members.stubs[index] == 0
    work.skips[0, index], work.skips[1, index] = member + is_spent, member - is_spent
    work.stubs[np.uint64(run)] -= stubs
    work.sizes[np.uint64(run)] -= is_spent
