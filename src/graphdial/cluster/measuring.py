"""Estimate the headline statistics of parts that no one machine could hold.

The parts are read twice: for a sample of the edges, and for the degrees of the sample's nodes.
Neither pass holds anything that grows with the graph.
"""

import itertools
import math
import operator
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from distributed import Client

from graphdial.cluster.client import TASK_OPTIONS, releasing, wait_for, while_wanted
from graphdial.engine.streams import stream_key
from graphdial.graph import Graph
from graphdial.io.parts import Folder
from graphdial.measures.colours import keep
from graphdial.measures.estimates import Sample, estimated
from graphdial.measures.summary import Measures
from graphdial.runtime.arrays import Edges, Ints
from graphdial.runtime.compiled import kernel

SAMPLE_EDGES = 4_000_000
_BATCH, _BATCHES_COUNTED_AT_ONCE = 2**18, 64
_SIEVE_BITS = 2**26


def estimate_parts(
    client: Client, folder: Folder, parts: Mapping[str, int], n: int, seed: int, threads: int | None
) -> Measures:
    """Return the counts of nodes and edges, and estimates with their standard errors."""
    names, m = list(parts), sum(parts.values())
    colours = max(math.ceil(m / SAMPLE_EDGES), 1)
    options = {"folder": folder, **TASK_OPTIONS}
    samples = client.map(_sample, names, seed=seed, colours=colours, **options)
    merged = client.submit(_merge, samples, **TASK_OPTIONS)
    nodes = client.submit(operator.itemgetter(0), merged, **TASK_OPTIONS)
    # Each task returns a count for every sampled node, so tasks are no more than can run at once.
    tasks = min(max(sum(client.nthreads().values()), 1), len(names))
    counts = client.map(_count, [names[at::tasks] for at in range(tasks)], nodes=nodes, **options)
    with releasing(*samples, merged, nodes, *counts):
        wait_for(client, "Measuring", [*samples, *counts])
        edges, degrees = merged.result()[1], np.asarray(sum(count.result() for count in counts))
    sample = Sample(Graph.from_simple(len(degrees), edges), degrees, 1 / colours)
    return estimated({"nodes": n, "edges": m, "mean_degree": 2 * m / n}, sample, None, threads)


def _sample(name: str, folder: Folder, seed: int, colours: int) -> list[Edges]:
    key = stream_key(seed, "colours")
    batches = _batches(folder, [name])
    return [edges[: keep(edges.ravel(), key, colours, edges, 0)].copy() for edges in batches]


def _merge(samples: Sequence[list[Edges]]) -> tuple[Ints, Edges]:
    """Return the sampled nodes in order, and the edges by their ends' places among those."""
    edges = np.concatenate([np.empty((0, 2), np.int32), *itertools.chain(*samples)])
    nodes, places = np.unique(edges, return_inverse=True)
    return nodes, places.astype(np.int32).reshape(-1, 2)


def _count(names: Sequence[str], folder: Folder, nodes: Ints) -> Ints:
    degrees, sieve = np.zeros(len(nodes), np.int64), np.zeros(_SIEVE_BITS, bool)
    sieve[nodes % _SIEVE_BITS] = True
    bits = np.packbits(sieve, bitorder="little")
    del sieve
    sifted = (_sift(edges.ravel(), bits) for edges in _batches(folder, names))
    while some := list(itertools.islice(sifted, _BATCHES_COUNTED_AT_ONCE)):
        ends = np.concatenate(some)
        ends.sort()
        _count_matches(ends, nodes, degrees)
    return degrees


def _batches(folder: Folder, names: Sequence[str]) -> Iterator[Edges]:
    return while_wanted(batch for name in names for batch in folder.read_part(name, _BATCH))


@kernel
def _sift(ends: Ints, bits: Ints) -> Ints:
    """Return the ends whose bit is set. Most others are ruled out without leaving the cache."""
    kept = 0
    for index in range(len(ends)):
        ends[np.uint64(kept)] = end = ends[index]
        kept += bits[np.uint64(end % _SIEVE_BITS >> 3)] >> (end & 7) & 1
    return ends[:kept].copy()


@kernel
def _count_matches(ends: Ints, nodes: Ints, counts: Ints) -> None:
    """Walk two sorted arrays side by side, with no branch to guess."""
    end = node = np.uint64(0)
    while end < len(ends) and node < len(nodes):
        counts[node] += ends[end] == nodes[node]
        is_past = ends[end] > nodes[node]
        end, node = end + np.uint64(not is_past), node + np.uint64(is_past)
