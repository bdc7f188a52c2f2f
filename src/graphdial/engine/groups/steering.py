"""Switch edges within groups, keeping each switch that brings the graph nearer to its figures.

Every figure here is a sum over triangles' corners or over edges, so that a switch changes it by
an amount which the four nodes' lists give.
"""

from typing import Final, NamedTuple

import numpy as np

from graphdial.engine.groups.repair import any_entry, somewhere_near
from graphdial.engine.groups.ties import (
    Ties,
    degree,
    join,
    may_join,
    opposite,
    part,
    partner,
    port_of,
    random_below,
    random_bits,
)
from graphdial.runtime.arrays import Floats, Ints
from graphdial.runtime.compiled import formula, kernel

TRANSITIVITY: Final = 0
CLUSTERING: Final = 1
ASSORTATIVITY: Final = 2
RANK_ASSORTATIVITY: Final = 3
MIXING: Final = 4
HOMOPHILY: Final = 5
FIRST_TRIAD, FIRST_CLASS = 6, 13
"""The figures' places. Then come the closed triads, and each class's part of the clustering."""
_CANDIDATES, _RUN = 6, 256
_TOO_DEAR = 100
"""Nodes of this many times the degree are not worth a look at all their neighbours."""
_LONGEST_LOOK = 48
_COST_OF_A_GLANCE, _COST_OF_A_PROPOSAL = 10, 60
_OF_V, _OF_Y, _OF_X, _OF_B = 1, 4, 16, 64


class Aims(NamedTuple):
    """The loss is the sum of ``weights`` times the squared ``gaps``."""

    gaps: Floats
    weights: Floats
    is_two_mode: bool
    per_triangle: float
    """What a triangle adds to the transitivity."""
    per_square: float
    """In a two-mode graph, what a four-cycle adds to the figure in the transitivity's place."""
    worth: Floats
    """[node]: what a triangle there adds to the mean clustering."""
    scores: Floats
    """[node, 3]: an edge adds the product of its ends' scores to each assortativity, and takes the
    third from the transitivity: between two modes it lengthens the paths that could be closed."""
    segments: Ints
    says: Floats
    """[node]: what a neighbour of its own segment adds to the homophily."""
    classes: Ints
    sides: Ints
    groups: Ints
    per_crossing: float
    """What an edge between two groups adds to the mixing."""
    octaves: int
    """A switch reaches up to about 2 to this power along a line."""
    cells: Ints
    """A switch keeps the number of edges between each two cells."""
    triangles: Ints
    depths: Ints
    """[node, 2]: as `fathom` fills them in."""
    triads: Ints
    """[a to b, a to c, b to c]: the figure that counts a triangle with these ports."""
    keys: Ints
    """[table, node]: a node's row, and its column."""
    table_gaps: Floats
    table_weights: Floats
    """[table, port, row, column]: as ``gaps`` and ``weights``, for counts of edges' ends."""


@kernel
def steer(ties: Ties, aims: Aims, work: int, marks: Ints, change: Floats) -> int:
    """Try switches for so much work, and count those kept."""
    kept, turn = 0, 0
    while work > 0:
        # Runs of neighbours along a line share most of what they read.
        turn = turn + 1 if turn % _RUN else 1 + _RUN * random_below(ties, -(-len(marks) // _RUN))
        v = min(turn, len(marks)) - 1
        turn *= turn < len(marks)
        if degree(ties, v) and random_bits(ties) & np.uint64(3) == 0:
            v = partner(ties, any_entry(ties, v))
        k, closes = degree(ties, v), _wants_triangles(aims, v) and random_below(ties, 8) > 0
        work -= _COST_OF_A_GLANCE
        if not k or (closes and aims.triangles[v] * 2 == k * (k - 1)):
            continue
        _mark(ties, v, marks, _OF_V, 1)
        x, port, b, y = _closing(ties, aims, v, marks) if closes else _at_random(ties, aims, v)
        work -= k + _COST_OF_A_PROPOSAL * (1 + closes * (1 + (b >= 0)))
        if y >= 0 and may_join(ties, v, port, b) and may_join(ties, y, port, x):
            work -= degree(ties, x) + degree(ties, b) + degree(ties, y)
            _mark(ties, y, marks, _OF_Y, 1)
            is_better, squares = False, 0
            if not (marks[b] & 3 or marks[x] >> 2 or _cuts_off(aims.depths, v, x, b, y)):
                if aims.per_square:
                    squares, steps = _squares_won(ties, v, x, b, y, marks)
                    work -= steps
                tables = _move_ends(aims, v, x, b, y, port)
                # The second pass, if the switch is kept, counts its triangles for good.
                for commit in range(2):
                    gain = _gain(ties, aims, v, x, b, y, port, squares, marks, change, commit)
                    if not commit and gain + tables <= 0:
                        _move_ends(aims, v, b, x, y, port)
                        break
                    is_better = True
            _mark(ties, y, marks, _OF_Y, -1)
            if is_better:
                marks[b], marks[x] = marks[x], marks[b]
                _switch(ties, aims, v, x, b, y, port, change)
                kept += 1
        _mark(ties, v, marks, _OF_V, -1)
    return kept


@formula
def _switch(
    ties: Ties, aims: Aims, v: int, x: int, b: int, y: int, port: int, change: Floats
) -> None:
    for figure in range(len(change)):
        aims.gaps[figure] += change[figure]
    for node, old, new in (v, x, b), (x, v, y), (b, y, v), (y, b, x):
        aims.depths[node, 1] += _parents_won(aims.depths, node, old, new)
    part(ties, v, x)
    part(ties, y, b)
    join(ties, v, port, b)
    join(ties, y, port, x)


@kernel
def fathom(
    ties: Ties,
    root: int,
    depths: Ints,
    queue: Ints,
) -> None:
    """Fill in each node's distance from a root, and how many of its neighbours are nearer to it.

    Steering leaves each node one such parent. So it cuts nothing off, and draws out no chains.
    """
    queue[0], depths[root, 0], size = root, 1, 1
    for head in range(len(queue)):
        if head == size:
            break
        node = queue[head]
        for entry in range(ties.starts[node], ties.stops[node]):
            other = partner(ties, entry)
            if not depths[other, 0]:
                queue[size], depths[other, 0], size = other, size + 1, size + 1
            depths[other, 1] += depths[other, 0] > depths[node, 0]


@formula
def _parents_won(depths: Ints, node: int, old: int, new: int) -> int:
    depth = depths[node, 0]
    return int(0 < depths[new, 0] < depth) - int(0 < depths[old, 0] < depth)


@formula
def _cuts_off(depths: Ints, v: int, x: int, b: int, y: int) -> bool:
    is_cut = False
    for node, old, new in (v, x, b), (x, v, y), (b, y, v), (y, b, x):
        is_cut |= depths[node, 1] == 1 and _parents_won(depths, node, old, new) < 0
    return is_cut


@formula
def _wants_triangles(aims: Aims, node: int) -> bool:
    own = FIRST_CLASS + aims.classes[node]
    slope = aims.gaps[CLUSTERING] * aims.weights[CLUSTERING] + aims.gaps[own] * aims.weights[own]
    overall = aims.gaps[TRANSITIVITY] * aims.weights[TRANSITIVITY]
    return bool(slope * aims.worth[node] + overall * (aims.per_triangle + aims.per_square) < 0)


@formula
def _closing(ties: Ties, aims: Aims, v: int, marks: Ints) -> tuple[int, int, int, int]:
    """Propose that v drop a loose neighbour x for a friend's friend b, who hands y over to x."""
    x, port, least = -1, 0, np.inf
    for _ in range(min(_CANDIDATES // 2, degree(ties, v))):
        entry = any_entry(ties, v)
        shared = _shared(ties, partner(ties, entry), marks, _OF_V)
        if shared < least:
            x, port, least = partner(ties, entry), port_of(ties, entry), shared

    b, most = -1, -np.inf
    for _ in range(_CANDIDATES):
        friend = partner(ties, any_entry(ties, v))
        other = partner(ties, any_entry(ties, friend))
        if aims.is_two_mode:
            other = partner(ties, any_entry(ties, other))
        if friend != x and other != v and not marks[other]:
            unlike = abs(aims.classes[other] - aims.classes[x]) + 4.0 * (
                aims.groups[other] != aims.groups[x]
            )
            shared = _shared(ties, other, marks, _OF_V)
            if (shared > least or aims.is_two_mode) and shared - unlike / 2 > most:
                b, most = other, shared - unlike / 2
    if b < 0 or degree(ties, b) + degree(ties, x) > _TOO_DEAR * degree(ties, v):
        return x, port, b, _partner_to_hand_over(ties, aims, v, x, b, port)

    _mark(ties, x, marks, _OF_X, 1)
    _mark(ties, b, marks, _OF_B, 1)
    y, most = -1, -np.inf
    for _ in range(_CANDIDATES):
        other = _partner_to_hand_over(ties, aims, v, x, b, port)
        if other >= 0 and not marks[other] & 3 * _OF_X:
            won = _shared(ties, other, marks, _OF_X) - _shared(ties, other, marks, _OF_B)
            promise = won * (aims.worth[other] + aims.worth[b] + aims.worth[v] / 8)
            y, most = (other, promise) if promise > most else (y, most)
    _mark(ties, x, marks, _OF_X, -1)
    _mark(ties, b, marks, _OF_B, -1)
    return x, port, b, y


@formula
def _at_random(ties: Ties, aims: Aims, v: int) -> tuple[int, int, int, int]:
    """Propose a switch of any edge of v's with one that is near on some scale."""
    entry = any_entry(ties, v)
    x, port = partner(ties, entry), port_of(ties, entry)
    b = somewhere_near(ties, x, 0, len(ties.stops), 4 << random_below(ties, aims.octaves))
    hops = aims.sides[b] != aims.sides[x] if aims.is_two_mode else random_below(ties, 2) > 0
    if hops and degree(ties, b):
        b = partner(ties, any_entry(ties, b))
    return x, port, b, _partner_to_hand_over(ties, aims, v, x, b if b != x else -1, port)


@formula
def _partner_to_hand_over(ties: Ties, aims: Aims, v: int, x: int, b: int, port: int) -> int:
    """Return a neighbour that b could give to x, keeping the ports and the cells, or −1."""
    for _ in range(_CANDIDATES // 2 if b >= 0 and degree(ties, b) else 0):
        entry = any_entry(ties, b)
        y = partner(ties, entry)
        keeps_cells = aims.cells[x] == aims.cells[b] or aims.cells[v] == aims.cells[y]
        if port_of(ties, entry) == opposite(port) and keeps_cells and y != v and y != x:
            return y
    return -1


@formula
def _shared(ties: Ties, node: int, marks: Ints, unit: int) -> float:
    """Estimate how many of a node's neighbours bear a mark, from the last few."""
    count, seen = 0, min(degree(ties, node), _LONGEST_LOOK)
    for entry in range(ties.stops[node] - seen, ties.stops[node]):
        count += marks[np.uint64(partner(ties, entry))] & 3 * unit > 0
    return count * degree(ties, node) / seen


@formula
def _mark(ties: Ties, node: int, marks: Ints, unit: int, sign: int) -> None:
    """Write, or clear, 1 + the port to each of a node's neighbours, in two bits of their marks."""
    for entry in range(ties.starts[node], ties.stops[node]):
        marks[np.uint64(partner(ties, entry))] += sign * unit * (1 + port_of(ties, entry))


@formula
def _move_ends(aims: Aims, v: int, x: int, b: int, y: int, port: int) -> float:
    """Enter in the tables that v–x and y–b become v–b and y–x, and return the fall in the loss."""
    gain = 0.0
    for table in range(len(aims.keys)):
        for step in range(8):
            near, far, sign = (
                y if step & 1 else v,
                b if step & 2 else x,
                2 * ((step + 1) & 2 > 0) - 1,
            )
            row, column = aims.keys[table, near], aims.keys[table, far]
            cell = (table, opposite(port), column, row) if step & 4 else (table, port, row, column)
            gain -= aims.table_weights[cell] * (2 * sign * aims.table_gaps[cell] + 1)
            aims.table_gaps[cell] += sign
    return gain


@formula
def _gain(
    ties: Ties,
    aims: Aims,
    v: int,
    x: int,
    b: int,
    y: int,
    port: int,
    squares: int,
    marks: Ints,
    change: Floats,
    commit: int,
) -> float:
    """Return how far the loss falls if v–x and y–b become v–b and y–x, and fill in ``change``."""
    for figure in range(len(change)):
        change[figure] = 0
    for turn in range(2):
        end, old, new, rival = (b, y, v, x) if turn else (x, v, y, b)
        lost, won = 0, 0
        for entry in range(ties.starts[end], ties.stops[end]):
            w = partner(ties, entry)
            mark = marks[np.uint64(w)]
            if mark:
                loses = mark >> 2 * turn & 3
                wins = (mark >> 2 - 2 * turn & 3) * (w != old) * (w != rival)
                lost, won = lost + (loses > 0), won + (wins > 0)
                _count(aims, w, int(wins > 0) - int(loses > 0), change, commit)
                if len(aims.triads):
                    change[aims.triads[opposite(port), port_of(ties, entry), loses - 1]] -= (
                        loses > 0
                    )
                    change[aims.triads[opposite(port), port_of(ties, entry), wins - 1]] += wins > 0
        _count(aims, end, won - lost, change, commit)
        _count(aims, old, -lost, change, commit)
        _count(aims, new, won, change, commit)
        change[TRANSITIVITY] += (won - lost) * aims.per_triangle
    for near, old, new in (v, x, b), (y, b, x):
        crossings = int(aims.groups[near] != aims.groups[new]) - (
            aims.groups[near] != aims.groups[old]
        )
        change[MIXING] += crossings * aims.per_crossing
    change[ASSORTATIVITY] = _products_won(aims, v, x, b, y, 0)
    change[RANK_ASSORTATIVITY] = _products_won(aims, v, x, b, y, 1)
    for one, other, sign in (v, x, -1), (y, b, -1), (v, b, 1), (y, x, 1):
        if aims.weights[HOMOPHILY] and aims.segments[one] == aims.segments[other]:
            change[HOMOPHILY] += sign * (aims.says[one] + aims.says[other])
    change[TRANSITIVITY] += squares * aims.per_square - _products_won(aims, v, x, b, y, 2)
    for figure in range(FIRST_CLASS, len(change)):
        change[CLUSTERING] += change[figure]
    gain = 0.0
    for figure in range(len(change)):
        gain -= aims.weights[figure] * change[figure] * (2 * aims.gaps[figure] + change[figure])
    return gain


@formula
def _products_won(aims: Aims, v: int, x: int, b: int, y: int, kind: int) -> float:
    moved = aims.scores[b, kind] - aims.scores[x, kind]
    return float((aims.scores[v, kind] - aims.scores[y, kind]) * moved)


@formula
def _squares_won(ties: Ties, v: int, x: int, b: int, y: int, marks: Ints) -> tuple[int, int]:
    """Return the four-cycles that a switch adds to a two-mode graph, and the steps that it took."""
    won, steps = 0, 0
    for end, old, sign in (x, v, 1), (b, y, -1):
        for entry in range(ties.starts[end], ties.stops[end]):
            z = partner(ties, entry)
            steps += degree(ties, z)
            for onward in range(ties.starts[z], ties.stops[z] if z != old else 0):
                w = partner(ties, onward)
                mark = marks[np.uint64(w)] * (w != x) * (w != b)
                won += sign * (int(mark > 3) - int(mark & 3 > 0))
    return won, steps


@formula
def _count(aims: Aims, node: int, triangles: int, change: Floats, commit: int) -> None:
    index = np.uint64(node)
    change[np.uint64(FIRST_CLASS + aims.classes[index])] += triangles * aims.worth[index]
    aims.triangles[index] += triangles * commit
