"""The nodes that a request calls for: their degrees, and their seats in groups."""

from typing import NamedTuple

import numpy as np

from graphdial.engine.groups.ties import IN, MUTUAL, OUT
from graphdial.engine.sorting import distinct_columns
from graphdial.models.tuned import degrees as laws
from graphdial.models.tuned.classes import EVEN_CLASSES, degree_classes
from graphdial.models.tuned.degrees import Bounds, whole_counts
from graphdial.models.tuned.design import Roster
from graphdial.models.tuned.layout import dealt_ids, shuffled_within, surplus
from graphdial.models.tuned.request import Request
from graphdial.runtime.arrays import Floats, Ints
from graphdial.runtime.compiled import kernel
from graphdial.runtime.memory import require_memory

_BYTES_A_SEAT, _RUNS_OF_A_PAIR = 120, 16
_ROOM_FOR_MUTUALS = 0.9
"""Mutual ties take at most this share of what the nodes could have, unless all must be mutual."""


class Runs(NamedTuple):
    """Runs of like nodes, before they have seats. If degrees are given, run i is node i."""

    counts: Ints
    stubs: Ints
    sides: Ints
    segments: Ints
    """−1 for people who take no part."""
    classes: Ints


def runs_of(request: Request, n: int) -> Runs:
    """Return the degrees of ``n`` nodes. They are the same for every seed."""
    people, right = request.population, round((request.right_nodes or 0) * n / max(request.n, 1))
    segments = _segments(request, n - right)
    if request.degrees is not None or (people is not None and people.cliques):
        degrees, counts = _given_degrees(request, n - right)
        segments = np.zeros(len(counts), np.int64) if segments is None else segments
        degrees = (degrees.T * (segments >= 0)).T
        if request.connected and n > 1:
            columns = degrees.reshape(len(counts), -1)
            _require_a_tree(
                request, n, float(columns[:, 0] @ counts), not columns.any(axis=1).all()
            )
    else:
        degrees, counts, segments = _degrees_by_law(request, n - right, right, segments)
    sides = np.zeros_like(counts)
    if request.right_nodes:
        mean = float(degrees @ counts) / max(right, 1)
        bounds = Bounds(int(request.connected), n, _reach(n - right, mean, request.right_exponent))
        more = laws.by_law(right, mean, request.right_exponent, bounds)
        degrees, counts = np.append(degrees, more.degrees), np.append(counts, more.counts)
        sides = np.append(sides, np.ones_like(more.counts))
        segments = 0 * sides
    stubs = (
        _ports(degrees, counts, request.reciprocity or 0) if request.directed else degrees[:, None]
    )
    # Classes are wider where ports or segments multiply the types.
    (ratio, slices), wider = (
        EVEN_CLASSES,
        np.cbrt(stubs.shape[1] * max(segments.max(initial=0) + 1, 1)),
    )
    return Runs(
        counts,
        stubs,
        sides,
        segments,
        degree_classes(stubs, counts, sides, ratio**wider, slices / wider),
    )


def roster_of(request: Request, runs: Runs, random: np.random.Generator) -> Roster:
    """Seat the runs' nodes."""
    n, people = int(runs.counts.sum()), request.population
    is_in_order = (request.degrees is not None and n == request.n) or bool(
        people and people.cliques
    )
    if not (is_in_order or people or request.is_grouped):
        rows = np.lexsort((runs.stubs.sum(axis=1), surplus(runs.stubs), runs.sides))
        return _roster(runs, rows, runs.counts[rows], np.zeros_like(rows), None, False)

    require_memory(_BYTES_A_SEAT * n, f"giving {n:,} nodes their own degrees or groups")
    rows = np.arange(len(runs.counts)).repeat(runs.counts)
    cells = (2 * runs.segments + runs.sides)[rows]
    groups: Ints = np.zeros(n, np.int64)
    # A seat has a group, and a cell that says which nodes may take it.
    seats = cells if (segments := _segments(request, n)) is None else 2 * segments
    if people is not None and people.groups is not None:
        groups = np.where(people.groups < 0, people.groups.max() + 1, people.groups)
    elif request.is_grouped:
        groups = _planted(request, runs, seats, random)
    if is_in_order and people is not None and people.groups is not None:
        taken: Ints = np.arange(n)
    else:
        inner = runs.stubs.sum(axis=1)[rows] * (1 - (request.share_between or 0))
        sides = runs.sides[rows]
        room = np.bincount(2 * groups + sides, minlength=2 * groups.max() + 2)
        room = room[2 * groups + 1 - sides] if request.right_nodes else room[2 * groups] - 1
        taken = _seated(cells, inner, seats, room, random)
    ids = np.arange(n) if is_in_order else taken if people else dealt_ids(runs.sides[rows], random)
    order = (groups[taken] * (n + 1) + runs.stubs.sum(axis=1)[rows]).argsort(kind="stable")
    is_clique = people is not None and people.cliques
    return _roster(
        runs, rows[order], np.ones(n, np.int64), groups[taken][order], ids[order], is_clique
    )


def _roster(
    runs: Runs, rows: Ints, counts: Ints, groups: Ints, ids: Ints | None, is_clique: bool
) -> Roster:
    stubs, segments = runs.stubs[rows], runs.segments[rows].clip(0)
    clumps, strays = 1 + stubs.sum(axis=1) * is_clique, np.zeros(len(rows), bool)
    return Roster(
        counts, stubs, runs.classes[rows], runs.sides[rows], segments, groups, clumps, strays, ids
    )


def _segments(request: Request, n: int) -> Ints | None:
    """Return each person's segment, or −1 if they take no part."""
    if (people := request.population) is None:
        return None
    segments, members = np.full(n, -1), people.members
    segments[members] = 0 if people.segments is None else people.segments[members]
    return segments


def _given_degrees(request: Request, n: int) -> tuple[Ints, Ints]:
    """Return rows of degrees and their counts. At another size they keep their distribution."""
    if (degrees := request.degrees) is None:
        groups = np.asarray(request.population and request.population.groups) + 1
        degrees = np.bincount(groups)[groups] - 1
    if n == len(degrees):
        return degrees, np.ones(n, np.int64)
    degrees, counts = np.unique(degrees, axis=0, return_counts=True)
    return degrees.clip(max=max(n - 1, 0)), whole_counts(counts * (n / counts.sum()))


def _reach(partners: int, mean_degree: float, exponent: float | None) -> int:
    """Return the most partners of a node. Hubs of two laws cannot all reach everyone."""
    return (
        partners
        if exponent is None
        else min(max(partners // 3, int(2 * mean_degree) + 1), partners)
    )


def _degrees_by_law(
    request: Request, n: int, right: int, segments: Ints | None
) -> tuple[Ints, Ints, Ints]:
    """Return rows of degrees, their counts and their segments."""
    sizes = np.array([0, n]) if segments is None else np.bincount(segments + 1, minlength=2)
    means: Floats = np.full(len(sizes) - 1, request.mean_degree or 0)
    if request.population is not None and (contacts := request.population.contacts) is not None:
        means = contacts.sum(axis=1)[: len(means)]
        if request.mean_degree is not None:
            means = means * request.mean_degree * sizes[1:].sum() / max(means @ sizes[1:], 1e-9)
    least = max(request.min_degree or 0, request.connected)
    everyone = max(int(sizes[1:].sum()) - 1, 0)
    if request.connected and n > 1:
        _require_a_tree(request, n + right, float(means @ sizes[1:]), bool(sizes[0]))

    def by_law(size: int, mean: float, exponent: float | None) -> laws.Histogram:
        is_plain = not (right or request.directed)
        partners = everyone if is_plain else _reach(right or everyone, mean, exponent)
        return laws.by_law(
            size, mean, exponent, Bounds(least, request.max_degree or n + right, partners)
        )

    columns: list[tuple[Ints, Ints, Ints]] = [
        (np.zeros((1, 2)[: 1 + request.directed], np.int64), sizes[:1], np.array([-1]))
    ]
    for segment, (size, mean) in enumerate(zip(sizes[1:].tolist(), means.tolist(), strict=True)):
        degrees, counts = by_law(size, mean, request.exponent)
        if request.directed:
            sent = by_law(size, mean, request.out_exponent)
            degrees, counts = _paired(
                laws.Histogram(degrees, counts), sent, request.reciprocity or 0
            )
        columns.append((degrees, counts, np.full(len(counts), segment)))
    degrees, counts, segments = map(np.concatenate, zip(*columns, strict=True))
    return degrees[counts > 0], counts[counts > 0], segments[counts > 0]


def _require_a_tree(request: Request, n: int, ends: float, has_isolated: bool) -> None:
    """Refuse too few ``ends``, which for arcs or two modes are counted on one side only."""
    needed = (n - 1) * (1 if request.directed or request.right_nodes else 2)
    if has_isolated or ends < needed:
        raise ValueError(
            f"a connected graph of {n:,} nodes needs a mean degree of at least "
            f"{needed / (n - (request.right_nodes or 0)):.6g}, and no degree of 0"
        )


def _paired(
    received: laws.Histogram, sent: laws.Histogram, reciprocity: float
) -> tuple[Ints, Ints]:
    """Pair in- and out-degrees independently, but for as many by rank as mutual ties need."""
    n = int(received.counts.sum())
    size = min(n, 2**20)
    # Each of these nodes stands for a run. The hubs, at the end, stand for themselves.
    counts = (
        whole_counts(
            np.where(np.arange(size) < size // 2, (n - size + size // 2) / max(size // 2, 1), 1.0)
        )
        if n > size
        else np.ones(n, np.int64)
    )
    ins, outs = (
        np.repeat(*law)
        if n == size
        else law.degrees[law.counts.cumsum().searchsorted(counts.cumsum() - counts // 2)]
        for law in (received, sent)
    )
    random = np.random.default_rng(0)
    chance, noise = random.random((2, size))

    def paired(share: float) -> Ints:
        loose = np.flatnonzero(chance >= share)
        shuffled = outs.copy()
        shuffled[loose] = outs[loose[np.lexsort((noise[loose], counts[loose] == 1))]]
        return np.column_stack([ins, shuffled])

    wanted = reciprocity * float(ins @ counts) / _ROOM_FOR_MUTUALS
    free, most = (float(paired(share).min(axis=1) @ counts) for share in (0, 1))
    pairs = paired(float(np.clip((wanted - free) / max(most - free, 1), 0, 1)))
    # Short runs let the mutual ties be rounded finely.
    rows, inverse = distinct_columns(*pairs.T, np.arange(size) % _RUNS_OF_A_PAIR)
    return rows[:2].T, np.bincount(inverse, counts).astype(np.int64)


def _ports(degrees: Ints, counts: Ints, reciprocity: float) -> Ints:
    """Turn rows of in- and out-degrees into stubs, with a share of the arcs mutual."""
    room, arcs = degrees.min(axis=1), float(degrees[:, 0] @ counts)
    if reciprocity * arcs > room @ counts + 0.005 * arcs:
        most = int(1000 * float(room @ counts) / arcs) / 1000
        raise ValueError(
            f"reciprocity {reciprocity:g} cannot be met: a mutual tie is an arc each way, and "
            f"these degrees reach reciprocity from 0.000 to {most:.3f}"
        )
    chance = np.random.default_rng(0).random(len(room))
    # A node with more arcs than there are other nodes cannot do without mutual ties.
    least = (degrees.sum(axis=1) - (counts.sum() - 1)).clip(0, room)

    def mutual(share: float) -> Ints:
        ties: Ints = np.maximum((share * room + chance).astype(np.int64), least)
        return ties

    stubs = np.empty((len(room), 3), np.int64)
    stubs[:, MUTUAL] = mutual(
        laws.solve(lambda x: float(mutual(x) @ counts), reciprocity * arcs, 0, 1)
    )
    # A mutual tie has two ends.
    if stubs[:, MUTUAL] @ counts % 2:
        rows = np.flatnonzero(stubs[:, MUTUAL] * (counts % 2))
        stubs[rows[counts[rows].argmin()], MUTUAL] -= 1
    stubs[:, IN], stubs[:, OUT] = degrees.T - stubs[:, MUTUAL]
    return stubs


def _planted(request: Request, runs: Runs, seats: Ints, random: np.random.Generator) -> Ints:
    """Give each seat a community, so that each has its share of every cell."""
    n, count = len(seats), request.communities
    if request.community_sizes is not None:
        shares, count = request.community_sizes.astype(float), len(request.community_sizes)
    elif request.community_exponent is None:
        shares = np.ones(count)
    else:
        # The sizes are quantiles of a Pareto law whose largest is at most √n times its least.
        tails, index = (np.arange(count) + 0.5) / count, max(request.community_exponent - 1, 1e-6)
        cut = np.sqrt(n / count) ** -index
        shares = (cut + (1 - cut) * tails) ** (-1 / index)
    if count > n:
        raise ValueError(f"{n:,} nodes cannot make {count:,} communities")
    sizes = 1 + whole_counts((shares * (n / shares.sum()) - 1).clip(0) * 1.0)
    sizes[sizes.argmax()] += n - sizes.sum()
    groups = np.arange(count).repeat(sizes)
    along = (
        np.arange(n) + random.random(count)[groups] - (sizes.cumsum() - sizes)[groups]
    ) / sizes[groups]
    planted = np.empty(n, np.int64)
    planted[shuffled_within(seats + 2, random)] = groups[along.argsort()]
    return planted


def _seated(
    cells: Ints, needs: Floats, seats: Ints, room: Ints, random: np.random.Generator
) -> Ints:
    """Give each node a seat of its cell, at random among those with room for its degree.

    The largest degrees choose first. One for which there is no room takes the roomiest left.
    """
    scale = int(room.max()) + int(needs.max()) + 2
    wants = cells * scale - np.ceil(needs).astype(np.int64)
    offers = seats * scale - room
    nodes, free = wants.argsort(kind="stable"), offers.argsort(kind="stable")
    _choose_seats(
        offers[free].searchsorted(wants[nodes], side="right"), random.random(len(free)), free
    )
    taken = np.empty_like(free)
    taken[nodes] = free
    return taken


@kernel
def _choose_seats(limits: Ints, chance: Floats, free: Ints) -> None:
    for turn in range(len(free)):
        other = turn + int(chance[turn] * max(limits[turn] - turn, 1))
        free[turn], free[other] = free[other], free[turn]
