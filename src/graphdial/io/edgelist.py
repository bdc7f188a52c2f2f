"""Edge lists: one edge a line, with any separator, below any comments, titles and header."""

import itertools
import json
import re
from collections.abc import Sequence

import pyarrow as pa

from graphdial.graph import Graph
from graphdial.io import arrow, doubts, table
from graphdial.io.atomic import replacing
from graphdial.io.declared import check_count, declared_nodes, noting
from graphdial.io.formats import FilePath
from graphdial.io.layout import find_layout
from graphdial.io.nodes import compact, graph_from_names, narrowed
from graphdial.io.numbered import read_numbered
from graphdial.io.rows import ROWS_PER_BATCH, write_rows
from graphdial.io.source import Block, Source
from graphdial.io.stream import EdgeStream, to_json
from graphdial.runtime.threads import in_order

OWN_TITLE = "# graphdial edge list"
_OWN_HEADER = re.compile(
    OWN_TITLE.encode() + rb"\n# nodes: (\d+)\n(?:# edges: (\d+)\n)?(?:# provenance: (\{.*\})\n)?"
)
_SAYS_DIRECTED = re.compile(r"[#%]\s*(?:directed|asym)\b", re.IGNORECASE)
_SAYS_BIPARTITE = re.compile(rb"%\s*bip\b")


def read(source: Source) -> Graph:
    """Read an edge list. Its nodes are those that it names, unless this module wrote it."""
    if own := _OWN_HEADER.match(source.head.data):
        return _read_own(source, own)
    dialect, rows = table.sample(source)
    if not rows:
        raise ValueError("there are no edges in it")
    layout = find_layout(source, dialect, rows)
    if source.columns is None:
        doubts.check_columns(layout)
    sources, targets = read_columns(source, layout.dialect, layout.ends, layout.first_line)
    first_row_unsure = source.header is None and not layout.names
    if first_row_unsure and doubts.starts_with_sizes(layout, sources, targets):
        sources[0], targets[0] = sources[0][1:], targets[0][1:]
    if _SAYS_BIPARTITE.match(source.head.data):
        # KONECT numbers each side from 1.
        sources, targets = _prefixed("row ", sources), _prefixed("column ", targets)
    graph = graph_from_names(sources, targets)
    if not graph.n:
        raise ValueError("there are no edges below its header")
    doubts.check_header_is_not_repeated(graph, layout)
    doubts.warn_of_skipped_numbers(rows, layout)
    doubts.warn_of_words_among_numbers(graph)
    doubts.warn_of_lookalikes(graph)
    if first_row_unsure:
        doubts.warn_of_possible_header(graph, layout)
    comments = itertools.islice(source.head.lines(), rows[0].line - 1)
    directed = any(_SAYS_DIRECTED.match(line) for _, line in comments)
    return noting(graph, weights=layout.has_weights, direction=directed)


def read_columns(
    source: Source, dialect: table.Dialect, positions: Sequence[int], from_line: int = 1
) -> list[list[arrow.Column]]:
    """Return some columns of names, each in chunks."""

    def names(block: Block) -> list[arrow.Column]:
        return [narrowed(compact(column)) for column in dialect.columns(block, positions)]

    by_block = in_order(names, source.blocks(from_line), source.threads)
    return [list(chunks) for chunks in zip(*by_block, strict=True)]


def write(stream: EdgeStream, path: FilePath) -> None:
    """Write ``u v`` lines below comments that keep the node count and the provenance."""
    header = [OWN_TITLE, f"# nodes: {stream.n}"]
    if stream.graph is not None:
        header.append(f"# edges: {stream.graph.m}")
    if stream.provenance:
        header.append(f"# provenance: {to_json(stream.provenance)}")
    with replacing(path) as file:
        file.write("".join(f"{line}\n" for line in header).encode())
        write_rows(file, stream.batches(ROWS_PER_BATCH), stream.threads)


def _read_own(source: Source, header: re.Match[bytes]) -> Graph:
    n = declared_nodes(int(header[1]))
    blocks = source.blocks(header[0].count(b"\n") + 1)
    pairs = read_numbered(blocks, table.Dialect(), [range(n)] * 2, source.threads)
    if source.ends_mid_line:
        raise ValueError("its last line is not ended; the file may be cut short")
    if header[2]:
        check_count("edges", int(header[2]), len(pairs))
    graph = Graph(n, pairs)
    graph = graph.replace(provenance=json.loads(header[3] or "{}"))
    return graph


def _prefixed(prefix: str, chunks: Sequence[arrow.Column]) -> list[arrow.Column]:
    import pyarrow.compute

    texts = (chunk.cast(pa.large_string()) for chunk in chunks)
    return [pyarrow.compute.binary_replace_slice(text, 0, 0, prefix) for text in texts]
