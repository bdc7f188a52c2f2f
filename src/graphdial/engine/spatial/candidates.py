"""Draw candidates among the unlikely pairs of two layers, by skips over pairs of boxes.

Two boxes are split until the bound on their pairs' probability is tight or promises only a few
pairs. Each of their pairs then becomes a candidate with a probability just above the bound.
"""

from typing import NamedTuple

import numpy as np

from graphdial.engine.lanes import WIDTH
from graphdial.engine.skips import logarithm
from graphdial.engine.spatial.boxes import Boxes, Halvings, members
from graphdial.engine.spatial.plan import Plan, ceiling_at
from graphdial.engine.spatial.tile import ROUNDING
from graphdial.engine.streams import Key, uniform
from graphdial.runtime.arrays import Floats, Ints
from graphdial.runtime.compiled import formula, kernel

_FEW_PAIRS = 20.0
_TIGHT = 1.5
_BATCH, _WAITS = 512, 64
MOST_ROOT_DEPTH = 5


class Layer(NamedTuple):
    """One layer of one tile."""

    boxes: Boxes
    number: int


class Walk(NamedTuple):
    """The pairs of boxes still to visit, and a batch of candidates."""

    stack: Ints
    """[entry]: a source box and its depth, then a target box and its depth."""
    waits: Floats
    """The next few times between arrivals."""
    nodes: Ints
    partners: Ints
    chances: Floats
    """The probability with which each became a candidate."""


class Progress(NamedTuple):
    """Where a walk has stopped."""

    height: int
    draws: int
    clock: float
    """The time of the next arrival, from the start of the pair of boxes on top of the stack."""
    last: int
    """The last candidate among that pair's pairs, or −1."""


def room_for_walk(halves: Halvings) -> Walk:
    """Return room for a walk over boxes, and for a batch that ends in `WIDTH` spare entries."""
    stack = np.empty((4 * len(halves.axes) + 4 + 2**MOST_ROOT_DEPTH, 4), np.int64)
    nodes, partners = np.empty((2, _BATCH + WIDTH), np.int32)
    return Walk(stack, np.empty(_WAITS), nodes, partners, np.empty(_BATCH + WIDTH))


@formula
def begin(walk: Walk, key: Key, own: bool, root: int, depth: int) -> Progress:
    """Start a walk from one source box. Within a layer, it meets only itself and later boxes."""
    height = 0
    for partner in range(root, 2 << depth) if own else range(1, 2):
        height = _push(walk, height, root, depth, partner, depth * own)
    _draw_waits(walk.waits, key, 0)
    return Progress(height, 1, walk.waits[0], -1)


@kernel
def draw_candidates(
    plan: Plan,
    max_norm: bool,
    key: Key,
    halves: Halvings,
    one: Layer,
    other: Layer,
    shift: float,
    walk: Walk,
    progress: Progress,
) -> tuple[Progress, int]:
    """Fill a batch, for tiles whose corners are ``shift`` apart, and return its size.

    The pairs are laid end to end under a Poisson process, and those that it hits are candidates.
    """
    (height, draws, clock, last), size = progress, 0
    a, b = one.number, other.number
    own = shift == 0 and a == b
    while height:
        entry = np.uint64(height - 1)
        box, depth = walk.stack[entry, 0], walk.stack[entry, 1]
        partner, partner_depth = walk.stack[entry, 2], walk.stack[entry, 3]
        row, rows = members(one.boxes, a, box, depth)
        column, columns = members(other.boxes, b, partner, partner_depth)
        nearest, farthest = _separation(max_norm, halves, shift, box, depth, partner, partner_depth)
        bound, pairs = min(ceiling_at(plan, a, b, nearest), plan.split[a, b]), rows * columns
        diagonal = own and box == partner

        if bound * pairs > _FEW_PAIRS and bound > _TIGHT * ceiling_at(plan, a, b, farthest):
            deeper = depth < one.boxes.depths[a]
            partner_deeper = partner_depth < other.boxes.depths[b]
            down = int(deeper and (depth <= partner_depth or not partner_deeper))
            across = int(partner_deeper and (diagonal or not down))
            if down or across:
                height -= 1
                for half in range(down + 1):
                    for partner_half in range(half * diagonal, across + 1):
                        height = _push(
                            walk,
                            height,
                            (box << down) + half,
                            depth + down,
                            (partner << across) + partner_half,
                            partner_depth + across,
                        )
                continue

        # Any rate of at least −log(1 − bound) will do, and this one needs no logarithm.
        rate = bound / (1 - bound)
        if clock < rate * pairs:
            hit = rate * (1 - rate * (1 / 2 - rate * (1 / 6 - rate * (1 / 24 - rate * (1 / 120)))))
            spacing = 1 / rate
            while clock < rate * pairs:
                if size == _BATCH:
                    return Progress(height, draws, clock, last), size
                index = min(int(clock * spacing), pairs - 1)
                node, mate = divmod(np.uint64(index), np.uint64(columns))
                walk.nodes[np.uint64(size)] = np.uint64(row) + node
                walk.partners[np.uint64(size)] = np.uint64(column) + mate
                walk.chances[np.uint64(size)] = hit
                size += bool((index != last) & ((node < mate) | (not diagonal)))
                if not draws & (_WAITS - 1):
                    _draw_waits(walk.waits, key, draws)
                clock += walk.waits[np.uint64(draws & (_WAITS - 1))]
                draws, last = draws + 1, index
        height, clock, last = height - 1, clock - rate * pairs, -1
    return Progress(height, draws, clock, last), size


@formula
def _draw_waits(waits: Floats, key: Key, first: int) -> None:
    for index in range(len(waits)):
        waits[index] = -logarithm(uniform(key, first + index))


@formula
def _push(walk: Walk, height: int, box: int, depth: int, partner: int, partner_depth: int) -> int:
    entry = np.uint64(height)
    walk.stack[entry, 0], walk.stack[entry, 1] = box, depth
    walk.stack[entry, 2], walk.stack[entry, 3] = partner, partner_depth
    return height + 1


@formula
def _separation(
    max_norm: bool,
    halves: Halvings,
    shift: float,
    box: int,
    depth: int,
    partner: int,
    partner_depth: int,
) -> tuple[float, float]:
    """Return the least and the greatest squared distance between two boxes."""
    centres, sides, nearest, farthest = halves.centres, halves.sides, 0.0, 0.0
    for axis in range(sides.shape[1]):
        apart = abs(centres[np.uint64(box), axis] - centres[np.uint64(partner), axis] + shift)
        apart, shift = min(apart, 1 - apart), 0.0
        spread = (sides[np.uint64(depth), axis] + sides[np.uint64(partner_depth), axis]) / 2
        least, most = max(apart - spread - ROUNDING, 0.0), min(apart + spread, 0.5)
        nearest = max(nearest, least * least) if max_norm else nearest + least * least
        farthest = max(farthest, most * most) if max_norm else farthest + most * most
    return nearest, farthest
