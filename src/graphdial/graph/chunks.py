"""A graph's pairs, some at a time."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from graphdial.runtime.arrays import Array, Edges


class Chunk(NamedTuple):
    """Some of a graph's edges or arcs, with their weights if it has any."""

    pairs: Edges
    weights: Array | None = None


def regrouped(chunks: Iterable[Chunk], size: int, dtype: type[np.integer[Any]]) -> Iterator[Chunk]:
    """Yield the same pairs in chunks of ``size``, but for the last."""
    # Copying lets a producer reuse its buffer. Columns are contiguous, as Arrow wants them.
    batch, values, filled = np.empty((size, 2), dtype, order="F"), [], 0
    for pairs, weights in chunks:
        start = 0
        while start < len(pairs):
            stop = min(start + size - filled, len(pairs))
            for end in (0, 1):
                batch[filled : filled + stop - start, end] = pairs[start:stop, end]
            if weights is not None:
                values.append(weights[start:stop].copy())
            filled, start = filled + stop - start, stop
            if filled == size:
                yield Chunk(batch, np.concatenate(values) if values else None)
                batch, values, filled = np.empty_like(batch), [], 0
    if filled:
        yield Chunk(batch[:filled], np.concatenate(values) if values else None)
