"""Tables with one row for each node: reading them, joining them to a graph, and writing them."""

import itertools
import os
import re
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from graphdial.graph import Graph
from graphdial.graph.checks import as_column
from graphdial.graph.export import apart_from, dense, gathered, spread
from graphdial.graph.simple import counted
from graphdial.io import arrow, cells, edges, headers, layout
from graphdial.io.atomic import check_writable, replacing
from graphdial.io.delimited import BLANKS, SPACED_COMMENT_MARKS
from graphdial.io.formats import FilePath, code, format_by_name
from graphdial.io.source import Options, Source
from graphdial.io.stream import as_lines
from graphdial.runtime.arrays import Array, Ints

# In order of preference, the names of a column that says which node a row is.
_KEYS = [
    re.compile(r"(?:node|vertex)(?:id|name)?|id"),
    re.compile(r"(?:person|user|agent|individual|participant|part|respondent|student|sp|p)id"),
    re.compile(r"name|person|user"),
]


class NodeTable(NamedTuple):
    """Columns with a value or a row for each of ``n`` nodes, and the column that names those."""

    n: int
    columns: dict[str, Any]
    key: str | None = None
    """The header of the ``names``."""
    names: Array | None = None

    @property
    def labels(self) -> Array | None:
        """The nodes' names, unless the table has none or they are the numbers of its rows."""
        is_counted = self.names is None or np.array_equal(self.names, np.arange(self.n))
        return None if is_counted else self.names


def read_node_table(
    table: object, *, keep: Sequence[str] | None = None, encoding: str | None = None
) -> NodeTable:
    """Return a file, a mapping of columns, a data frame or a matrix of features as a table.

    A column of numbers has NaN where one is missing, and any other column has ``None``.
    """
    if isinstance(table, str | os.PathLike):
        source = Source(table, Options(encoding=encoding), holds_nodes=True)
        with source.reading():
            found = _keyed(*_read_columns(source))
    else:
        found = _keyed(*_given_columns(table))
    return found._replace(columns=_kept(gathered(found.columns), keep))


def _read_columns(source: Source) -> tuple[dict[str, Any], dict[str, arrow.Column]]:
    """Return a file's columns, and those of them that could name the nodes as they are spelled."""
    match format_by_name(source.path):
        case "npy":
            return _given_columns(code("arrays.load_array")(source))
        case "npz":
            arrays = code("arrays.load_arrays")(source)
            is_unnamed = isinstance(arrays, dict) and list(arrays) in (["arr_0"], ["x"], ["X"])
            return _given_columns(arrays.popitem()[1] if is_unnamed else arrays)
        case "parquet":
            import pyarrow.parquet as pq

            with source.open_seekable() as file:
                return _given_columns(from_arrow(pq.read_table(file)))
    texts = _read_text(source)
    columns = {}
    for name, text in texts.items():
        try:
            columns[name] = cells.as_attribute(text)
        except cells.BadCell as error:
            raise ValueError(f"in the column {name!r}, {error}") from None
    return columns, texts


def _read_text(source: Source) -> dict[str, arrow.Column]:
    dialect, rows, _ = layout.sample(source)
    is_spaced_csv = dialect.separator == BLANKS and format_by_name(source.path) == "csv"
    if is_spaced_csv and any(len(row.fields) == 1 for row in rows):
        # A single column has no separator to show, and its cells may hold blanks.
        dialect = replace(dialect, separator=",")
        rows = list(itertools.islice(dialect.rows(source.head), layout.SAMPLE_ROWS))
    if not rows:
        raise ValueError("there are no nodes in it")
    names, first_line = layout.table_header(source, dialect, rows)
    if twice := [name for name, count in Counter(filter(None, names)).items() if count > 1]:
        raise ValueError(f"two columns are named {twice[0]!r:.60}")
    dialect = replace(dialect, comment_marks=SPACED_COMMENT_MARKS, width=len(names))
    every = range(len(names))
    blocks = [dialect.columns(block, every, every) for block in source.blocks(first_line)]
    columns = [pa.concat_arrays(chunks) for chunks in zip(*blocks, strict=True)]
    is_filled = ~np.logical_and.reduce([arrow.is_empty(column) for column in columns])
    return {
        name or f"column_{at}" * bool(at): arrow.select(column, is_filled)
        for at, (name, column) in enumerate(zip(names, columns, strict=True))
        if name or not arrow.is_empty(column).all()
    }


def _given_columns(table: Any) -> tuple[dict[str, Any], dict[str, arrow.Column]]:
    if hasattr(table, "shape") and not hasattr(table, "columns") and not hasattr(table, "index"):
        return {"features": as_column(table.reshape(table.shape[0], -1))}, {}
    if hasattr(table, "to_frame"):
        table = table.to_frame()
    if hasattr(table, "iloc") and (table.index.name or type(table.index).__name__ != "RangeIndex"):
        table = {table.index.name or "": table.index, **dict(table.items())}
    elif hasattr(table, "__arrow_c_stream__") and not hasattr(table, "iloc"):
        table = from_arrow(pa.table(table))
    if not hasattr(table, "items"):
        raise ValueError(f"expected a file, a table or a matrix of features, not {table!r:.60}")
    if any(isinstance(each, Mapping) for _, each in table.items()):
        nodes = list(dict.fromkeys(node for _, column in table.items() for node in column))
        table = {"node": nodes} | {
            k: [each.get(node) for node in nodes] for k, each in table.items()
        }
    return {str(name): as_column(values) for name, values in table.items()}, {}


def _keyed(columns: dict[str, Any], texts: Mapping[str, arrow.Column]) -> NodeTable:
    """Return a table whose column of ids, if it has one, is set apart and checked."""
    sizes = {name: values.shape[0] if values.ndim else None for name, values in columns.items()}
    if len(set(sizes.values())) != 1 or not (n := next(iter(sizes.values()))):
        raise ValueError(
            f"a table of nodes needs rows, and columns of one length, not {sizes!r:.200}"
        )
    able = [name for name, values in columns.items() if values.ndim == 1]
    named = [name for key in _KEYS for name in able if key.fullmatch(headers.plain(name))]
    first = next(iter(columns))
    if not named and first in able:
        values = columns[first]
        is_id = headers.plain(first).endswith("id") or first in ("", "column_0", "Unnamed: 0")
        is_varied = len(set(values.tolist())) == n > 1
        named = [first] * (
            first in ("", "column_0")
            or (is_varied and (is_id or (values.dtype == object and len(columns) > 1)))
        )
    if not named:
        return NodeTable(n, columns)
    names = _as_names(named[0], columns.pop(named[0]), texts)
    if len(set(listed := names.tolist())) < n:
        name, count = Counter(listed).most_common(1)[0]
        raise ValueError(f"the node {name!r:.60} has {count} rows in the column {named[0]!r}")
    # What pandas and R write before the columns is only the rows' numbers.
    columns.pop("", None)
    return NodeTable(n, columns, named[0], names)


def _as_names(key: str, values: Array, texts: Mapping[str, arrow.Column]) -> Array:
    if key in texts:
        spelled = cells.unguarded(texts[key].to_pylist())
        labels = edges.as_labels(spelled)
        is_whole = values.dtype.kind == "f" and (values % 1 == 0).all()
        values = values if is_whole else np.arange(len(spelled)) if labels is None else labels
    is_missing = (values != values) | np.equal(values.astype(object), np.array(None))
    if values.dtype == object:
        is_missing |= values == ""
    if is_missing.any():
        raise ValueError(f"row {is_missing.argmax() + 1:,} of the nodes has nothing in {key!r}")
    if len(values) > 2 and cells.TOTAL.fullmatch(last := str(values[-1])) and last != "ALL":
        raise ValueError(f"the last row, {values[-1]!r}, is a row of totals and not a node")
    return values.astype(np.int64) if values.dtype != object and (values % 1 == 0).all() else values


def _kept(columns: dict[str, Any], keep: Sequence[str] | None) -> dict[str, Any]:
    if keep is None:
        return columns
    keep = [keep] if isinstance(keep, str) else [name for name in keep if name]
    for name in keep:
        if name not in columns:
            raise ValueError(f"there is no attribute {name!r}; there are {list(columns)!r:.300}")
    return {name: columns[name] for name in keep}


def with_attributes(
    graph: Graph, given: object, keep: Sequence[str] | None, encoding: str | None = None
) -> Graph:
    """Return a graph with the columns of some tables, and with the nodes that only they name."""
    sources = [] if given is None else given if isinstance(given, list | tuple) else [given]
    tables = [(each, read_node_table(each, encoding=encoding)) for each in sources]
    rows_of: dict[int, Array] = {}
    for source, table in sorted(tables, key=lambda each: each[1].names is None):
        where = source if isinstance(source, str | os.PathLike) else "the table of nodes"
        try:
            table = _named_as_in(graph, table, rows_of.get(table.n))
            graph = _joined(graph, table, where)
        except ValueError as error:
            raise ValueError(f"{where}: {error}") from error
        rows_of[table.n] = np.asarray(table.names)
    return graph if keep is None else graph.replace(attributes=_kept(dict(graph.attributes), keep))


def _names_of(graph: Graph) -> Array:
    return np.arange(graph.n) if graph.labels is None else graph.labels


def _places(names: Array, among: Array) -> Ints:
    return arrow.places(arrow.from_numpy(names), arrow.from_numpy(among))


def _named_as_in(graph: Graph, table: NodeTable, earlier: Array | None) -> NodeTable:
    """Return a table under the names that the graph uses, from the column that has most of them."""
    nodes = _names_of(graph)
    choices = {} if table.names is None else {table.key or "": table.names}
    if table.names is not None and graph.sides is not None:
        # Where the two sides had ids in common, each node's name starts with its column's.
        choices[" "] = np.array([f"{table.key} {name}" for name in table.names.tolist()], object)
    for name, values in table.columns.items():
        is_text_or_first = values.dtype == object or name == next(iter(table.columns))
        if values.ndim == 1 and values.dtype.kind in "iO" and is_text_or_first:
            choices |= {name: values} if len(set(values.tolist()) - {None}) == table.n else {}
    found = {key: int((_places(names, nodes) >= 0).sum()) for key, names in choices.items()}
    if (
        found
        and found[best := max(found, key=found.__getitem__)] > (table.names is None) * 0.9 * graph.n
    ):
        columns = {name: values for name, values in table.columns.items() if name != best}
        return NodeTable(table.n, columns, best, choices[best])
    if table.names is not None:
        raise ValueError(
            f"none of its nodes is in the graph: it has {table.names[:3].tolist()!r:.80} in the "
            f"column {table.key!r}, and the graph has {nodes[:3].tolist()!r:.80}"
        )
    if nodes.dtype.kind == "i" and nodes.min(initial=0) >= 0:
        highest = nodes.max(initial=0)
        if highest < table.n or (highest == table.n and nodes.min() > 0):
            return table._replace(names=np.arange(table.n) + (highest == table.n))
    if earlier is None:
        raise ValueError(
            f"its {table.n:,} rows have no names, and the graph's {graph.n:,} nodes are not their "
            "numbers; add a column 'node', or also give a table that names its rows in this order"
        )
    return table._replace(names=earlier)


def _joined(graph: Graph, table: NodeTable, where: object) -> Graph:
    nodes, names = _names_of(graph), np.asarray(table.names)
    ids = _places(names, nodes)
    is_listed = np.isin(np.arange(graph.n), ids)
    # A table of a bipartite graph may be of one side alone.
    sides = None if graph.sides is None else np.unique(graph.sides[is_listed])
    unlisted = nodes[~is_listed & (True if graph.sides is None else np.isin(graph.sides, sides))]  # type: ignore[arg-type]
    if len(new := names[ids < 0]):
        if len(unlisted):
            raise ValueError(
                f"it has no row for {_some(unlisted)}, and "
                f"the graph lacks {_some(new)}; "
                "spell the names alike, or add the rows that it lacks"
            )
        graph = _with_more_nodes(graph, new, 0 if sides is None else sides[0])
        ids = _places(names, _names_of(graph))
    elif len(unlisted):
        warnings.warn(f"{where} has no row for {_some(unlisted)}", stacklevel=4)
    columns = dict(graph.attributes)
    for name, values in table.columns.items():
        columns[name] = _placed(values, ids, graph.n, columns.get(name))
    sides = columns.get("side")
    if graph.sides is not None and sides is not None and np.array_equal(sides, graph.sides):
        del columns["side"]
    return graph.replace(attributes=columns)


def _some(names: Array) -> str:
    return f"{counted(len(names), 'node')}, such as {names[:1].tolist()[0]!r:.40}"


def _with_more_nodes(graph: Graph, new: Array, side: int) -> Graph:
    """Return a graph with more nodes, which have no edges. Integers stay in rising order."""
    nodes = _names_of(graph)
    if nodes.dtype.kind == new.dtype.kind == "i":
        labels = np.union1d(nodes, new)
        ids = np.searchsorted(labels, nodes)
    else:
        kept = nodes.tolist() if nodes.dtype == object else map(str, nodes.tolist())
        labels, ids = np.fromiter([*kept, *map(str, new.tolist())], object), np.arange(graph.n)
    n, sides = len(labels), None
    if graph.sides is not None:
        sides = np.full(n, side)
        sides[ids] = graph.sides
    attributes = {name: _placed(values, ids, n) for name, values in graph.attributes.items()}
    grown = Graph(
        n, ids[graph.pairs], graph.directed, graph.weights, sides, attributes, layers=graph.layers
    )
    is_counted = np.array_equal(labels, np.arange(n))
    return grown.replace(
        labels=None if is_counted else labels, dropped=graph.dropped, provenance=graph.provenance
    )


def _placed(values: Any, ids: Ints, n: int, others: Any = None) -> Any:
    """Return a column with these values at these ids, and elsewhere the others' or none."""
    if len(ids) == n:
        return values[np.argsort(ids)]
    if hasattr(values, "tocoo"):
        entries = values.tocoo()
        return type(values)((entries.data, (ids[entries.row], entries.col)), (n, values.shape[1]))
    is_text = object in (values.dtype, getattr(others, "dtype", None))
    column = np.full((n, *values.shape[1:]), None if is_text else np.nan)
    if others is not None and others.shape == column.shape:
        column[:] = dense(others)
    column[ids] = values
    return column


def from_arrow(table: Any) -> dict[str, Any]:
    """Return the columns of an Arrow table as a graph keeps them."""
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        is_plain = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        is_whole = is_plain and not column.null_count
        values = arrow.to_numpy(column.combine_chunks()) if is_whole else column.to_pylist()
        columns["" if name == "__index_level_0__" else name] = as_column(values)
    return columns


def to_arrow(
    n: int, columns: Mapping[str, Any], labels: Array | None, guarded: bool = False
) -> Any:
    """Return the table of ``node`` and these columns. Text is ``guarded`` for a spreadsheet."""

    def column(values: Array) -> arrow.Column:
        if values.dtype.kind in "biu":
            return arrow.from_numpy(values)
        if values.dtype.kind == "f":
            return arrow.with_gaps(arrow.from_numpy(values), np.isnan(values))
        texts = [cells.as_text(str(each)) if guarded else str(each) for each in values.tolist()]
        is_missing = np.array([each is None for each in values.tolist()], bool)
        return arrow.with_gaps(arrow.from_strings(texts), is_missing)

    flat = {
        "node": np.arange(n) if labels is None else labels,
        **apart_from(["node"], spread(columns)),
    }
    return pa.Table.from_arrays([*map(column, flat.values())], names=list(flat))


def write_node_table(
    columns: Mapping[str, Any], path: FilePath, *, labels: Array | None = None
) -> None:
    """Write ``graph.attributes`` or ``graph.marks`` to a CSV, TSV, Parquet or ``.npz`` file.

    Row i is node i. The first column, ``node``, has the ``labels`` or else the ids, which ``.npz``
    leaves out. Outside ``.npz``, an (n, d) array named ``position`` becomes the columns
    ``position_0`` to ``position_{d − 1}``.

    Examples
    --------
    >>> import graphdial as gd, numpy, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "nodes.csv")
    ...     gd.write_node_table({"x": numpy.array([[0.5, 1], [2, 3]])}, path)
    ...     print(path.read_text(), end="")
    "node","x_0","x_1"
    0,0.5,1
    1,2,3
    """
    check_node_table_destination(path)
    arrays = {name: dense(values) for name, values in columns.items()}
    named = {} if labels is None else {"node": (labels := np.asarray(labels))}
    shapes = {name: values.shape for name, values in (arrays | named).items()}
    if len({shape[:1] for shape in shapes.values()}) != 1 or {*map(len, shapes.values())} - {1, 2}:
        raise ValueError(f"node data must be columns or matrices of one length, not {shapes}")
    n, format = next(iter(shapes.values()))[0], format_by_name(path)
    with replacing(path) as file:
        if format == "npz":
            kept = named | apart_from([*named, "file", "allow_pickle"], arrays)
            np.savez(file, **{k: code("arrays.without_objects")(each) for k, each in kept.items()})
        elif format == "parquet":
            import pyarrow.parquet as pq

            pq.write_table(to_arrow(n, arrays, labels), file)
        else:
            table, separator = (
                to_arrow(n, arrays, labels, guarded=True),
                "," if format == "csv" else "\t",
            )
            names = [arrow.from_strings([cells.as_text(name)]) for name in table.column_names]
            file.writelines(as_lines(each, separator) for each in (names, table.columns))


def check_node_table_destination(path: FilePath) -> None:
    """Refuse an unknown format or a place that cannot be written, before any work is done."""
    if format_by_name(path) not in ("csv", "tsv", "parquet", "npz"):
        raise ValueError(f"cannot write {path}: node data goes to .csv, .tsv, .parquet or .npz")
    check_writable(path)
