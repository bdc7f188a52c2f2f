"""Each node's proposed partners with the scores of those pairs, and the edges among them."""

from typing import NamedTuple

import numpy as np

from graphdial.engine.lanes import (
    WIDTH,
    Lanes,
    bits,
    count_bits,
    count_from,
    gather,
    load,
    store_chosen,
)
from graphdial.runtime.arrays import Array, Edges, Floats, Ints
from graphdial.runtime.compiled import formula, kernel
from graphdial.runtime.prefetch import prefetch

_PAIRS_AHEAD = 24


class Lists(NamedTuple):
    """The arrays of entries end in `WIDTH` spare ones, so that a vector load never leaves them."""

    starts: Ints
    stops: Ints
    partners: Ints
    scores: Floats


def list_by_node(nodes: int, pairs: Edges, scores: Floats) -> Lists:
    """List scored pairs from both ends. A pair proposed twice keeps its lower score."""
    starts, stops = np.zeros((2, nodes + 1), np.int64)
    entries = 2 * len(scores) + WIDTH
    lists = Lists(starts, stops, np.empty(entries, np.int32), np.empty(entries, np.float32))
    lists.partners[-WIDTH:], lists.scores[-WIDTH:] = 0, 0
    _list_by_node(pairs, scores, lists)
    _merge_repeats(lists, np.full(nodes, -1, np.int64))
    return lists


@formula
def joined(score: Lanes, weight: Lanes, other: Lanes) -> Lanes:
    """Tell whether a pair is an edge, or which of a vector of pairs are."""
    return score <= weight * other


@formula
def entries_of(lists: Lists, node: int) -> range:
    """Return where a node's list lies."""
    return range(np.uint64(lists.starts[node]), np.uint64(lists.stops[node]))


@formula
def before(stop: int, entry: int) -> Lanes:
    """Tell which lanes of a vector that starts at ``entry`` come before ``stop``."""
    return count_from(0) < stop - entry


@formula
def find_edge(pair: int, lists: Lists, weights: Floats, pairs: Edges, found: Array) -> None:
    """Record whether one of some pairs is an edge."""
    node, other = pairs[pair, 0], pairs[pair, 1]
    for entry in entries_of(lists, node):
        if lists.partners[entry] == other:
            found[pair] = joined(lists.scores[entry], weights[node], weights[other])


@kernel
def find_edges(lists: Lists, weights: Floats, pairs: Edges, found: Array) -> None:
    """Record which pairs are edges."""
    for pair in range(len(pairs)):
        find_edge(pair, lists, weights, pairs, found)


@kernel
def count_degrees(lists: Lists, weights: Floats, degrees: Ints) -> None:
    """Record the degrees that the weights give."""
    for node in range(len(weights)):
        degree = 0
        for entry in range(lists.starts[node], lists.stops[node], WIDTH):
            degree += count_bits(_edges_from(lists, weights, node, entry))
        degrees[node] = degree


@kernel
def list_edges(lists: Lists, weights: Floats, edges: Edges) -> None:
    """Fill ``edges``, which has `WIDTH` spare rows, with the joined pairs."""
    count = 0
    for node in range(len(weights)):
        for entry in range(lists.starts[node], lists.stops[node], WIDTH):
            partners = load(lists.partners, entry)
            chosen = _edges_from(lists, weights, node, entry) & bits(partners < node)
            store_chosen(edges, 2 * count, chosen, (np.int32(node), partners))
            count += count_bits(chosen)


@formula
def _edges_from(lists: Lists, weights: Floats, node: int, entry: int) -> int:
    others = gather(weights, load(lists.partners, entry))
    is_edge = joined(load(lists.scores, entry), weights[node], others)
    return int(bits(is_edge & before(lists.stops[node], entry)))


@kernel
def _list_by_node(pairs: Edges, scores: Floats, lists: Lists) -> None:
    starts, stops, partners, listed_scores = lists
    for pair in range(len(scores)):
        for end in range(2):
            starts[np.uint32(pairs[pair, end] + 1)] += 1
    for node in range(len(starts) - 1):
        starts[node + 1] += starts[node]
        stops[node] = starts[node]
    for pair in range(len(scores)):
        soon = np.uint64(min(pair + _PAIRS_AHEAD, len(scores) - 1))
        for end in range(2):
            prefetch(partners, stops[np.uint32(pairs[soon, end])])
            prefetch(listed_scores, stops[np.uint32(pairs[soon, end])])
        one, other, score = np.uint32(pairs[pair, 0]), np.uint32(pairs[pair, 1]), scores[pair]
        here, there = np.uint64(stops[one]), np.uint64(stops[other])
        stops[one], stops[other] = stops[one] + 1, stops[other] + 1
        partners[here], listed_scores[here] = other, score
        partners[there], listed_scores[there] = one, score


@kernel
def _merge_repeats(lists: Lists, seen_at: Ints) -> None:
    starts, stops, partners, scores = lists
    for node in range(len(seen_at)):
        kept = starts[node]
        for entry in entries_of(lists, node):
            other = np.uint32(partners[entry])
            if seen_at[other] >= starts[node]:
                scores[seen_at[other]] = min(scores[seen_at[other]], scores[entry])
            else:
                partners[np.uint64(kept)], scores[np.uint64(kept)] = other, scores[entry]
                seen_at[other] = kept
                kept += 1
        stops[node] = kept
