"""Many graphs from one model, in batches."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graphdial.engine.batches import Batcher
from graphdial.engine.streams import stream_key
from graphdial.graph import Graph
from graphdial.runtime.progress import report_progress, tracked
from graphdial.runtime.threads import in_order

_WORK_A_BATCH, _LARGEST_BATCH = 2**17, 64
_WORK_WORTH_EVERY_THREAD = 10**6


def drawn_in_batches(
    batcher: Batcher,
    count: int,
    work: float,
    seed: int,
    threads: int | None,
    provenance: Mapping[str, Any],
) -> Iterator[Graph]:
    """Yield ``count`` graphs, each of about ``work`` nodes and edges.

    Batches grow from one graph, whatever the count is. So a short ensemble wastes little, and is
    the start of any longer one.
    """
    across, within = share_threads(work, threads)
    largest = min(max(int(_WORK_A_BATCH / (work + 1)), 1), _LARGEST_BATCH)

    def batches() -> Iterator[range]:
        first = 0
        while first < count:
            yield (members := range(first, first + min(3 * first + 1, largest)))
            first = members.stop

    def drawn(members: range) -> Sequence[Graph]:
        with report_progress(None):
            draws = batcher(len(members), member_seed(seed, members.start))
            return [
                draw.graph(within, {**provenance, "ensemble_seed": seed, "member": member})
                for member, draw in zip(range(members.start, count), draws, strict=False)
            ]

    graphs = itertools.chain.from_iterable(in_order(drawn, batches(), across))
    return tracked("Drawing graphs", graphs, count)


def member_seed(seed: int, number: int) -> int:
    """Return the seed of one of an ensemble's batches, or of one of a batch's graphs."""
    return int(stream_key(seed, f"member {number}"))


def share_threads(work: float, threads: int | None) -> tuple[int | None, int | None]:
    """Return the threads to use across graphs and within each.

    Small graphs run side by side; large ones take turns, to spare memory.
    """
    return (threads, 1) if work < _WORK_WORTH_EVERY_THREAD else (1, threads)
