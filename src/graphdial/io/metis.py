"""METIS: a header ``n m [flags]``, then on line i the neighbours of node i, numbered from 1."""

import operator
import re
from functools import partial

import numpy as np

from graphdial.graph import Graph
from graphdial.io import arrow
from graphdial.io.atomic import replacing
from graphdial.io.declared import check_count, declared_nodes, noting
from graphdial.io.formats import FilePath
from graphdial.io.numbered import as_ids, node_id, whole_numbers
from graphdial.io.rows import ROWS_PER_BATCH, as_lines, write_pieces
from graphdial.io.source import Block, Source
from graphdial.io.stream import EdgeStream
from graphdial.io.table import Dialect
from graphdial.io.words import split_block
from graphdial.runtime.arrays import Ints, id_type
from graphdial.runtime.checks import whole_number
from graphdial.runtime.threads import in_order


def read(source: Source) -> Graph:
    """Read a METIS file, skipping any sizes and weights."""
    line, fields = next(Dialect(comment_marks=("%",)).rows(source.head), (1, []))
    header = whole_numbers(fields)
    flags = f"{header[2] if len(header) > 2 else 0:03}"
    if not 2 <= len(header) <= 4 or not re.fullmatch("[01]{3}", flags):
        raise ValueError(
            f"line {line}: expected METIS's counts of nodes and edges; "
            "for another kind of file, give --format"
        )
    n, m = declared_nodes(header[0]), header[1]
    node_weights = (header[3] if len(header) > 3 else 1) if flags[1] == "1" else 0
    skipped, step = int(flags[0]) + node_weights, 1 + int(flags[2])

    def parse(block: Block) -> tuple[Ints, Ints]:
        return _degrees_and_neighbours(block, range(1, n + 1), skipped, step)

    parsed = in_order(parse, source.blocks(line + 1), source.threads)
    degrees, neighbours = (np.concatenate(parts) for parts in zip(*parsed, strict=True))
    if degrees[n:].any():
        check_count("lines of neighbours", n, int(np.flatnonzero(degrees)[-1]) + 1)
    nodes = np.repeat(np.arange(len(degrees), dtype=id_type(len(degrees))), degrees)
    graph = Graph(n, np.stack([nodes, neighbours]).T)
    # Writers differ on whether a loop counts as an edge, and on whether it is listed twice.
    loops = graph.dropped.loops
    if len(neighbours) not in (2 * m, 2 * m - loops, 2 * m + loops):
        check_count("neighbours, two for each edge", 2 * m, len(neighbours))
    return noting(graph, weights=step > 1, direction=graph.dropped.repeats < graph.m, mirrored=True)


def write(stream: EdgeStream, path: FilePath) -> None:
    """Write a METIS file without weights."""
    graph = stream.whole()
    n = whole_number("the number of nodes in a METIS file", graph.n, at_most=2**32 - 1)
    jobs = partial(_neighbours_in_order, graph), partial(_spelled, n)
    entries, pieces = in_order(operator.call, jobs, stream.threads if n > ROWS_PER_BATCH else 1)
    batches = np.array_split(entries, len(entries) // ROWS_PER_BATCH + 1)
    with replacing(path) as file:
        file.write(f"{n} {graph.m}\n".encode())
        write_pieces(file, pieces, batches, stream.threads)


def _neighbours_in_order(graph: Graph) -> Ints:
    """Return each node's neighbours, followed by the number n for the end of its line."""
    n, m = graph.n, graph.m
    # Read as one 64-bit word, a pair sorts by its second half.
    entries = np.empty((2 * m + n, 2), "<u4")
    for half, ends in enumerate(graph.edges.T):
        entries[:m, half] = entries[m : 2 * m, 1 - half] = ends
    entries[2 * m :, 0], entries[2 * m :, 1] = n, np.arange(n, dtype=np.uint32)
    entries.view("<u8").ravel().sort()
    return entries[:, 0]


def _spelled(n: int) -> arrow.Column:
    """Return the numbers from 1 to n, each with a space after it, and then a line's end."""
    numbers = as_lines([arrow.from_numpy(np.arange(1, n + 1))], " ").to_pybytes()
    offsets = np.flatnonzero(np.frombuffer(numbers, np.uint8) == ord("\n")) + 1
    text = numbers.replace(b"\n", b" ") + b"\n"
    return arrow.from_bytes(text, np.concatenate([[0], offsets, [len(text)]]))


def _degrees_and_neighbours(
    block: Block, valid: range, skipped: int, step: int
) -> tuple[Ints, Ints]:
    words = split_block(block, "%")
    degrees, left_over = np.divmod(np.maximum(words.counts - skipped, 0), step)
    if left_over.any():
        raise ValueError(f"line {words.lines[left_over.argmax()]}: a neighbour has no weight")
    text = words.text
    if (skipped, step) != (0, 1):
        places = words.places() - skipped
        text = text.take(arrow.from_numpy(np.flatnonzero((places >= 0) & (places % step == 0))))
    neighbours = as_ids(text, valid)
    if neighbours is None:
        located = zip(np.repeat(words.lines, degrees).tolist(), text.to_pylist(), strict=True)
        neighbours = np.array([node_id(line, word, valid) for line, word in located])
    return degrees, neighbours
