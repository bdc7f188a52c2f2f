"""Find the unlikely edges: keep each candidate with its own probability over the candidate's."""

from graphdial.engine.lanes import (
    WIDTH,
    Lanes,
    bits,
    convert,
    count_from,
    gather,
    load,
    repeat,
    where,
)
from graphdial.engine.rules.protocol import Pairs, Rule, chance
from graphdial.engine.spatial.boxes import Boxes, Halvings
from graphdial.engine.spatial.candidates import MOST_ROOT_DEPTH, Layer, Walk, begin, draw_candidates
from graphdial.engine.spatial.plan import Plan
from graphdial.engine.spatial.tile import Tile
from graphdial.engine.spatial.verdict import (
    add_axis,
    coin,
    record,
    within_reach,
)
from graphdial.engine.streams import Key, word
from graphdial.runtime.arrays import Edges
from graphdial.runtime.compiled import formula, kernel

_DEPTH_BELOW_ROOT = 8


@kernel
def skip(
    rule: Rule,
    plan: Plan,
    key: Key,
    sources: Tile,
    targets: Tile,
    piece: int,
    pieces: int,
    source_boxes: Boxes,
    target_boxes: Boxes,
    halves: Halvings,
    walk: Walk,
    edges: Edges,
    count: int,
) -> int:
    """Do for unlikely pairs what `scan` does for likely ones.

    The pieces share out each layer's root boxes, and each root has its own stream.
    """
    shift = (sources.number - targets.number) / sources.tiles
    tiles_key = word(word(key, sources.number), targets.number)
    for a in range(len(plan.low)):
        depth = min(max(source_boxes.depths[a] - _DEPTH_BELOW_ROOT, 0), MOST_ROOT_DEPTH)
        occupied = sources.layer_starts[a] < sources.layer_starts[a + 1]
        for b in range(a + (sources.number <= targets.number) if occupied else 0):
            split, one, other = plan.split[a, b], Layer(source_boxes, a), Layer(target_boxes, b)
            if split == 0 or targets.layer_starts[b] == targets.layer_starts[b + 1]:
                continue
            for root in range((1 << depth) + (piece + a + b) % pieces, 2 << depth, pieces):
                stream = word(word(word(tiles_key, a), b), root)
                progress = begin(walk, stream, shift == 0 and a == b, root, depth)
                while progress.height:
                    progress, size = draw_candidates(
                        plan, rule.max_norm, stream, halves, one, other, shift, walk, progress
                    )
                    count = _judge(rule, split, key, one, other, walk, size, edges, count)
    return count


@formula
def _judge(
    rule: Rule,
    split: float,
    key: Key,
    one: Layer,
    other: Layer,
    walk: Walk,
    size: int,
    edges: Edges,
    count: int,
) -> int:
    (sources, a), (targets, b) = one, other
    for start in range(0, size, WIDTH):
        filled = count_from(start) < size
        nodes = where(filled, load(walk.nodes, start), 0)
        partners = where(filled, load(walk.partners, start), 0)
        weight = gather(sources.weights, nodes)
        squared = _squared_distances(rule, sources, nodes, targets, partners, weight)
        pairs = Pairs(squared, weight, gather(targets.weights, partners), a, b)
        joined = within_reach(rule, pairs, _squared_distances, (sources, nodes, targets, partners))
        chances = chance(rule, pairs)
        ids, others = gather(sources.ids, nodes), gather(targets.ids, partners)
        coins = coin(key, ids, others, chances) * convert(load(walk.chances, start), chances)
        joined &= bits(filled & (coins < chances) & (chances < split))
        count = record(edges, count, joined, ids, others)
    return count


@formula
def _squared_distances(
    rule: Rule, one: Boxes, nodes: Lanes, other: Boxes, partners: Lanes, like: Lanes
) -> Lanes:
    squared = convert(repeat(0.0), like)
    for axis in range(one.coordinates.shape[0]):
        steps = gather(other.coordinates[axis], partners) - gather(one.coordinates[axis], nodes)
        squared = add_axis(rule, squared, steps, one.unit)
    return squared
