"""Parquet: the columns ``source`` and ``target``, with the node count in the metadata."""

import json
from collections.abc import Iterable, Mapping
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from graphdial.graph import Graph
from graphdial.io import arrow
from graphdial.io.atomic import replacing
from graphdial.io.columns import end_columns
from graphdial.io.declared import declared_edges, declared_nodes, noting
from graphdial.io.formats import FilePath
from graphdial.io.frames import graph_from_table
from graphdial.io.source import Source
from graphdial.io.stream import EdgeStream, to_json
from graphdial.runtime.arrays import id_type

_METADATA_KEY = b"graphdial"
_ROWS_PER_GROUP = 2**20


def read(source: Source) -> Graph:
    """Read the two end columns of a Parquet file."""
    with source.open_seekable() as file:
        parquet = pq.ParquetFile(file)
        names = parquet.schema_arrow.names
        facts = json.loads((parquet.metadata.metadata or {}).get(_METADATA_KEY, "{}"))
        if not isinstance(facts, dict):
            raise ValueError("its graphdial metadata is not a JSON object")
        n = declared_nodes(facts["nodes"]) if "nodes" in facts else None
        declared_edges(parquet.metadata.num_rows)
        table = parquet.read([names[end] for end in end_columns(names, source.columns)])
    graph = graph_from_table(table, n, [str(label) for label in facts.get("isolated", ())])
    graph = graph.replace(provenance=facts.get("provenance", {}))
    return noting(graph, weights=len(names) > 2)


def write(stream: EdgeStream, path: FilePath) -> None:
    """Write a Parquet file of ids, or of labels where the graph has them."""
    with replacing(path) as file:
        write_to(file, stream)


def write_to(file: IO[bytes], stream: EdgeStream) -> int:
    """Write the edges to an open file, and return their number."""
    batches = stream.batches(_ROWS_PER_GROUP)
    groups = ([arrow.from_numpy(end) for end in batch.T] for batch in batches)
    facts: dict[str, Any] = {"provenance": stream.provenance}
    if stream.labels is None:
        kind = pa.from_numpy_dtype(id_type(stream.n))
        return _write_groups(file, groups, kind, {"nodes": stream.n, **facts})
    labels = arrow.from_numpy(stream.labels)
    isolated = arrow.from_numpy(np.flatnonzero(stream.whole().degrees == 0))
    facts["isolated"] = labels.take(isolated).to_pylist()
    named = ([labels.take(end) for end in group] for group in groups)
    return _write_groups(file, named, labels.type, facts)


def _write_groups(
    file: IO[bytes], groups: Iterable[list[arrow.Column]], kind: Any, facts: Mapping[str, Any]
) -> int:
    fields = [pa.field(name, kind, nullable=False) for name in ("source", "target")]
    schema = pa.schema(fields, {_METADATA_KEY: to_json(facts)})
    # Shuffled ids hardly compress, and trying would take longer than drawing them.
    plain = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    edges = 0
    writer = pq.ParquetWriter(file, schema, **(plain if pa.types.is_integer(kind) else {}))
    try:
        for group in groups:
            writer.write_table(pa.Table.from_arrays(group, schema=schema))
            edges += len(group[0])
    except BaseException:
        # With no footer, what has gone down a pipe cannot pass for the whole graph.
        writer.is_open = False
        file.close()
        raise
    writer.close()
    return edges
