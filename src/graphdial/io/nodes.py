"""From the names of nodes to their ids."""

import contextlib
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from graphdial.graph import Graph
from graphdial.io import arrow
from graphdial.runtime.arrays import Array, Edges, Ints, id_type


def compact(names: arrow.Column) -> arrow.Column:
    """Return names as integers if that loses nothing, and otherwise as text: 007 is not 7."""
    if pa.types.is_dictionary(names.type):
        names = names.dictionary_decode()
    if pa.types.is_signed_integer(names.type):
        return names
    try:
        if pa.types.is_floating(names.type):
            return names.cast(pa.int64())
        names = names.cast(pa.large_string())
        integers = arrow.parsed(names, pa.int64())
    except pa.ArrowInvalid:
        return names.cast(pa.large_string())
    data, offsets = arrow.to_bytes(names)
    # Every other spelling that Arrow takes (007, 0x7, +7, -07) starts with a sign or a zero.
    suspects = arrow.from_numpy(np.flatnonzero(data.take(offsets[:-1]) <= ord("0")))
    spelled = integers.take(suspects).cast(pa.large_string())
    return integers if spelled.equals(names.take(suspects)) else names


def narrowed(names: arrow.Column) -> arrow.Column:
    """Return `compact` names in 32 bits if they fit, so that chunks take less memory."""
    with contextlib.suppress(pa.ArrowInvalid):
        return names.cast(pa.int32()) if pa.types.is_integer(names.type) else names
    return names


def graph_from_names(
    sources: Sequence[arrow.Column],
    targets: Sequence[arrow.Column],
    others: Sequence[arrow.Column] = (),
) -> Graph:
    """Return the graph of two columns of `compact` names, given in chunks, and of other nodes.

    Integers are numbered in rising order, and text in order of appearance.
    """
    if all(pa.types.is_integer(chunk.type) for chunk in (*sources, *targets, *others)):
        return graph_from_integers(side_by_side(sources, targets), _joined(others))
    chunks = [chunk.cast(pa.large_string()) for chunk in (*others, *sources, *targets)]
    coded = pa.concat_arrays(chunks).dictionary_encode()
    ends = arrow.to_numpy(coded.indices)[sum(map(len, others)) :]
    labels = np.array(coded.dictionary.to_pylist(), dtype=object)
    return Graph(len(labels), ends.reshape(2, -1).T, labels=labels)


def as_labels(names: Sequence[str]) -> Array | None:
    """Return the names of the nodes, in the order of their ids, as a graph keeps them."""
    column = compact(arrow.from_strings(names))
    if not pa.types.is_integer(column.type):
        return np.array(names, dtype=object)
    numbers = arrow.to_numpy(column)
    return None if np.array_equal(numbers, np.arange(len(names))) else numbers


def graph_from_integers(pairs: Edges, others: Ints) -> Graph:
    """Return the graph on the integers that occur, which become its labels."""
    groups = [group for group in (pairs.ravel(order="K"), others) if group.size]
    if not groups:
        return Graph(0, pairs)
    low, high = min(int(g.min()) for g in groups), max(int(g.max()) for g in groups)
    if low < 0 or high > 4 * (pairs.size + others.size):
        return _graph_from_scattered(pairs, others)
    present = np.zeros(high + 1, dtype=bool)
    for group in groups:
        present[group] = True
    if present.all():
        return Graph(high + 1, pairs)
    labels = np.flatnonzero(present)
    ids = np.cumsum(present, dtype=id_type(high + 1)) - 1
    return Graph(len(labels), ids[pairs], labels=labels)


def graph_from_ids(
    n: int, sources: Sequence[arrow.Column], targets: Sequence[arrow.Column]
) -> Graph:
    """Return the graph of two columns of ids from 0 to n − 1, given in chunks."""
    if not all(pa.types.is_integer(chunk.type) for chunk in (*sources, *targets)):
        raise ValueError("the header gives a node count, but the nodes are not all numbers")
    return Graph(n, side_by_side(sources, targets))


def side_by_side(sources: Sequence[arrow.Column], targets: Sequence[arrow.Column]) -> Edges:
    """Return two chunked columns of integers as an (m, 2) array."""
    return _joined([*sources, *targets]).reshape(2, -1).T


def _joined(chunks: Sequence[arrow.Column]) -> Array:
    return np.concatenate([np.empty(0, np.int32), *map(arrow.to_numpy, chunks)])


def _graph_from_scattered(pairs: Edges, others: Ints) -> Graph:
    # Hashing the ends, then sorting the distinct values, beats sorting the ends.
    values = np.concatenate([pairs.ravel(order="F"), others.astype(np.result_type(pairs, others))])
    coded = arrow.from_numpy(values).dictionary_encode()
    labels, ranks = np.unique(arrow.to_numpy(coded.dictionary), return_inverse=True)
    ends = ranks.astype(id_type(len(labels)))[arrow.to_numpy(coded.indices)[: pairs.size]]
    return Graph(len(labels), ends.reshape(2, -1).T, labels=labels.astype(np.int64))
