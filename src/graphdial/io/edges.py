"""The table of edges that every reader returns, and how it becomes a simple graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from graphdial.graph import Dropped, Graph
from graphdial.graph.checks import as_column
from graphdial.graph.export import LAYER, SIDE, gathered
from graphdial.graph.simple import counted
from graphdial.io import arrow
from graphdial.io.cells import as_names, numbers_in
from graphdial.io.headers import are_two_kinds
from graphdial.io.source import Options
from graphdial.runtime.arrays import Array, Edges, Ints, frozen, id_type
from graphdial.runtime.checks import whole_number
from graphdial.runtime.memory import require_memory

_BYTES_PER_NODE = 16
_BYTES_PER_EDGE = 24


@dataclass
class EdgeTable:
    """The rows of an input as it lists them, loops and repeats included, and what it declares."""

    n: int
    pairs: Edges
    labels: Array | None = None
    data: dict[str, Array] = field(default_factory=dict)
    """Columns with a value for each row, among them any weights and layers."""
    directed: bool | None = False
    """``None`` for a matrix, which is directed unless it is symmetric."""
    mirrored: bool = False
    """Whether an edge may be listed from both its ends, which is then no repeat."""
    both_ways: Array | None = None
    """In a directed reading, the rows that stand for two arcs."""
    presence: Array | None = None
    """Values whose zeros may mean that a row is no edge."""
    kinds: Sequence[str] | None = None
    """What the two ends are called, if equal names in them could be different nodes."""
    two_mode: bool = False
    """Whether the first end is declared to be of one kind, and the second of another."""
    sides: Ints | None = None
    attributes: dict[str, Any] = field(default_factory=dict)
    provenance: Mapping[str, Any] = field(default_factory=dict)
    has_unread_data: bool = False
    left_out: list[str] = field(default_factory=list)

    def names(self) -> Array:
        """Return the nodes' labels, or else their ids."""
        return np.arange(self.n) if self.labels is None else self.labels

    def ids_of(self, names: arrow.Column) -> Ints:
        """Return the ids of the nodes with these names, or −1."""
        return arrow.places(names, arrow.from_numpy(self.names()))

    def declare(self, facts: Mapping[str, Any]) -> None:
        """Take over what `EdgeStream.facts` recorded in a file."""
        try:
            self.provenance = dict(facts.get("provenance", {}))
            self.directed = bool(facts.get("directed", self.directed))
            if "labels" in facts:
                self.labels = exact_labels(facts["labels"])
            if "sides" in facts:
                runs = [whole_number("a run of nodes", run) for run in facts["sides"]]
                check_count("nodes", self.n, sum(runs))
                self.sides = np.repeat(np.arange(len(runs)) % 2, runs)
        except TypeError as error:
            raise ValueError(f"what it says of the graph is damaged ({error})") from error

    def occurrences(self) -> Array:
        """Return two rows, which say of each node whether it is ever a first or a second end."""
        found = np.zeros((2, self.n), bool)
        found[0][self.pairs[:, 0]], found[1][self.pairs[:, 1]] = True, True
        return found

    def describe(self, row: int) -> str:
        """Return words for a row."""
        first, second = self.names()[self.pairs[row]].tolist()
        return f"the edge from {first!r:.40} to {second!r:.40}"


def from_names(
    sources: Sequence[arrow.Column],
    targets: Sequence[arrow.Column],
    others: Sequence[arrow.Column] = (),
) -> EdgeTable:
    """Return the table of two chunked columns `as_names`, and of any other nodes.

    Integers are numbered in rising order, and text in order of appearance.
    """
    if all(pa.types.is_integer(chunk.type) for chunk in (*sources, *targets, *others)):
        return from_integers(side_by_side(sources, targets), arrow.joined(others))
    chunks = [chunk.cast(pa.large_string()) for chunk in (*others, *sources, *targets)]
    coded = pa.concat_arrays(chunks).dictionary_encode()
    ends = arrow.to_numpy(coded.indices)[sum(map(len, others)) :]
    labels = np.array(coded.dictionary.to_pylist(), dtype=object)
    return EdgeTable(len(labels), ends.reshape(2, -1).T, labels)


def from_integers(pairs: Edges, others: Ints) -> EdgeTable:
    """Return the table whose nodes are the integers that occur."""
    groups = [group for group in (pairs.ravel(order="K"), others) if group.size]
    if not groups:
        return EdgeTable(0, pairs)
    low, high = min(int(g.min()) for g in groups), max(int(g.max()) for g in groups)
    if low < 0 or high > 4 * (pairs.size + others.size):
        # Hashing the ends, then sorting the distinct values, beats sorting the ends.
        coded = arrow.from_numpy(np.append(pairs.ravel(order="F"), others)).dictionary_encode()
        labels, ranks = np.unique(arrow.to_numpy(coded.dictionary), return_inverse=True)
        ends: Array = ranks.astype(id_type(len(labels)))[
            arrow.to_numpy(coded.indices)[: pairs.size]
        ]
        return EdgeTable(len(labels), ends.reshape(2, -1).T, labels.astype(np.int64))
    present = np.zeros(high + 1, dtype=bool)
    for group in groups:
        present[group] = True
    if present.all():
        return EdgeTable(high + 1, pairs)
    ids: Array = np.cumsum(present, dtype=id_type(high + 1)) - 1
    labels = np.flatnonzero(present)
    return EdgeTable(len(labels), ids[pairs], labels)


def from_listed_names(
    sources: Sequence[arrow.Column], targets: Sequence[arrow.Column], nodes: arrow.Column
) -> EdgeTable:
    """Return the table of two chunked columns of names, with ids in the order of ``nodes``."""
    table = from_names(sources, targets)
    if (ids := arrow.places(arrow.from_numpy(table.names()), nodes)).min(initial=0) < 0:
        name = table.names().tolist()[ids.argmin()]
        raise ValueError(f"an edge names {name!r:.60}, which is not among the nodes that it lists")
    return EdgeTable(len(nodes), ids[table.pairs])


def from_entries(
    shape: Sequence[int], places: Edges, values: Array | None, two_mode: bool
) -> EdgeTable:
    """Return the table of a matrix's entries. If ``two_mode``, its columns come after its rows."""
    data = {} if values is None or (values == 1).all() else {"weight": values}
    if not two_mode:
        return EdgeTable(declared_nodes(shape[0]), places, data=data, directed=None, mirrored=True)
    n = declared_nodes(sum(shape))
    return EdgeTable(n, places + np.array([0, shape[0]]), data=data, sides=np.repeat([0, 1], shape))


def side_by_side(sources: Sequence[arrow.Column], targets: Sequence[arrow.Column]) -> Edges:
    """Return two chunked columns of integers as an (m, 2) array."""
    if not all(pa.types.is_integer(chunk.type) for chunk in (*sources, *targets)):
        raise ValueError("the header gives a node count, but the nodes are not all numbers")
    return arrow.joined([*sources, *targets]).reshape(2, -1).T


def as_labels(names: Sequence[str]) -> Array | None:
    """Return the names of the nodes, in the order of their ids, as a graph keeps them."""
    column = as_names(arrow.from_strings(names))
    if not pa.types.is_integer(column.type):
        return np.array(names, dtype=object)
    numbers = arrow.to_numpy(column).astype(np.int64)
    return None if np.array_equal(numbers, np.arange(len(names))) else numbers


def exact_labels(names: Sequence[Any]) -> Array:
    """Return names that keep their own types, as those in JSON do."""
    if all(type(name) is int and abs(name) < 2**63 for name in names):
        return np.array(names, np.int64)
    return np.fromiter(names, object)


def two_mode_labels(
    first: Sequence[Any], second: Sequence[Any], kinds: Sequence[str] = ("row", "column")
) -> Array | None:
    """Return the names of both sides, each after its kind if the sides have a name in common."""
    if set(first).isdisjoint(second):
        return as_labels([str(name) for name in (*first, *second)])
    sides = zip(kinds, (first, second), strict=True)
    return np.array([f"{kind} {name}" for kind, names in sides for name in names], object)


def declared_nodes(count: object) -> int:
    """Return the number of nodes that a header claims, unless memory cannot hold so many."""
    n = whole_number("the number of nodes", count, at_most=2**63 - 1)
    require_memory(_BYTES_PER_NODE * n, f"a graph of {n:,} nodes")
    return n


def declared_edges(m: int) -> None:
    """Refuse a file that has more edges than memory can hold while they are read."""
    require_memory(_BYTES_PER_EDGE * m, f"reading {m:,} edges")


def check_count(things: str, promised: int, found: int) -> None:
    """Refuse a file that holds more or fewer ``things`` than its header says."""
    if found != promised:
        hint = "; the file may be cut short" if found < promised else ""
        raise ValueError(
            f"the header promises {promised:,} {things}, and there are {found:,}{hint}"
        )


def simplify(table: EdgeTable, options: Options) -> Graph:
    """Return the graph of a table, read as the options say, with a record of what it leaves out."""
    table = _with_sides(_without_zeros(table, options), options.bipartite)
    weights, layers = _weights(table, options), _layers(table)
    used = {*(LAYER + name for name in layers), *[options.weight_name] * (weights is not None)}
    directed = table.directed if options.directed is None else options.directed
    rows: Any = slice(None)
    pairs = table.pairs
    if directed and table.both_ways is not None:
        again = np.flatnonzero(table.both_ways & (pairs[:, 0] != pairs[:, 1]))
        rows, pairs = np.append(np.arange(len(pairs)), again), np.r_[pairs, pairs[again, ::-1]]
    # The two listings of an edge must not add up, so they are first taken as arcs.
    as_arcs = table.mirrored and (directed is None or weights is not None)
    graph = Graph(
        table.n,
        pairs,
        directed=bool(directed) or as_arcs,
        weights=None if weights is None else weights[rows],
        layers={name: flags[rows] for name, flags in layers.items()},
    )
    loops, repeats, had_direction = graph.dropped.loops, graph.dropped.repeats, bool(table.directed)
    if as_arcs and not directed:
        folded = _folded(graph)
        had_direction |= folded is None and table.directed is None
        graph = folded or (graph if directed is None else graph.undirected())
    elif table.mirrored and not directed:
        had_direction = table.directed is None and repeats < graph.m
        repeats = max(repeats - graph.m, 0)
    has_more = table.has_unread_data or bool(table.data.keys() - used)
    lost_direction = had_direction and not graph.directed
    return graph.replace(
        labels=None if table.labels is None else frozen(table.labels),
        sides=table.sides,
        attributes=gathered(table.attributes),
        provenance=table.provenance,
        dropped=Dropped(loops, repeats, has_more, lost_direction, tuple(table.left_out)),
    )


def _folded(arcs: Graph) -> Graph | None:
    """Return the undirected graph of arcs that each have a reverse of equal weight, if they do."""
    upward = arcs.pairs[:, 0] < arcs.pairs[:, 1]
    if 2 * np.count_nonzero(upward) != len(upward):
        return None
    up, down = (
        Graph(
            arcs.n,
            arcs.pairs.compress(half, axis=0),
            weights=None if arcs.weights is None else arcs.weights[half],
            layers={name: flags[half] for name, flags in arcs.layers.items()},
        )
        for half in (upward, ~upward)
    )
    # A computed matrix may be symmetric only to within rounding.
    alike = (
        up.weights is None
        or down.weights is None
        or np.allclose(up.weights, down.weights, atol=0, rtol=1e-12)
    )
    return up if alike and np.array_equal(up.pairs, down.pairs) else None


def _without_zeros(table: EdgeTable, options: Options) -> EdgeTable:
    """Leave out the rows whose value says that there is no edge."""
    values = table.presence
    if values is None and options.zeros is False and options.weight_name in table.data:
        values = _numbers(table.data[options.weight_name])
    if values is None or options.zeros or not (is_zero := values == 0).any():
        return table
    if options.zeros is None and not _lists_every_pair(table):
        raise ValueError(
            f"{table.describe(int(is_zero.argmax()))} has the value 0, which may mean that there "
            "is no edge; give --skip-zeros or --keep-zeros"
        )
    kept = ~is_zero & (values == values)
    return replace(
        table,
        pairs=table.pairs[kept],
        data={name: column[kept] for name, column in table.data.items()},
        both_ways=None if table.both_ways is None else table.both_ways[kept],
        left_out=[*table.left_out, f"{counted(int((~kept).sum()), 'row')} with the value 0"],
    )


def _lists_every_pair(table: EdgeTable) -> bool:
    """Say whether the rows are all the cells of a matrix, as R's ``melt`` lists them."""
    arcs = Graph(table.n, table.pairs, directed=True)
    height, width = (len(np.unique(end)) for end in table.pairs.T)
    is_full = len(table.pairs) == height * width and min(height, width) > 1
    return not arcs.dropped.repeats and (is_full or 2 * arcs.m == arcs.n * (arcs.n - 1) > 6)


def _weights(table: EdgeTable, options: Options) -> Array | None:
    name = options.weight_name
    if options.weight is False or (options.weight is None and name not in table.data):
        return None
    if name not in table.data:
        if name == "count":
            return np.ones(len(table.pairs), np.int64)
        has = f"they have {list(table.data)!r:.200}" if table.data else "they carry no values"
        raise ValueError(f"the edges have no {name!r}; {has}")
    advice = "give --unweighted, or another column with --weight"
    try:
        weights = _numbers(table.data[name])
    except ValueError as error:
        raise ValueError(f"among the weights, {error}; {advice}") from None
    if weights.dtype.kind == "f" and not (finite := np.isfinite(weights)).all():
        raise ValueError(f"{table.describe(int(finite.argmin()))} has no finite weight; {advice}")
    return weights


def _numbers(values: Array) -> Array:
    """Return values as numbers. An edge of a record that has none counts as 1."""
    if values.dtype != object:
        return values
    filled = [1 if value is None else value for value in values.tolist()]
    column = as_column(np.fromiter(filled, object))
    return column if column.dtype != object else numbers_in(list(map(str, filled)))


def _layers(table: EdgeTable) -> dict[str, Array]:
    columns = {name: values for name, values in table.data.items() if name.startswith(LAYER)}
    return {
        name.removeprefix(LAYER): (values == 1) | (values == "1")
        if values.dtype == object
        else values == 1
        for name, values in columns.items()
        if set(values.tolist()) <= {0, 1, "0", "1", None}
    }


def _with_sides(table: EdgeTable, bipartite: bool | None) -> EdgeTable:
    """Give a table the sides that its attributes declare, or that the option asks for."""
    if bipartite is False:
        return replace(table, sides=None)
    for name in (SIDE, "type"):
        # NetworkX and igraph keep the sides in an attribute.
        column = as_column(table.attributes.get(name, [None]))
        is_binary = column.ndim == 1 and set(column.tolist()) <= {0, 1} and table.sides is None
        if is_binary and not np.equal(*column[table.pairs].T).any():
            others = {key: value for key, value in table.attributes.items() if key != name}
            table = replace(table, sides=column.astype(np.int8), attributes=others)
    if table.sides is not None:
        return table
    if not (bipartite or table.two_mode):
        if table.kinds and are_two_kinds(*table.kinds) and table.occurrences().all(axis=0).any():
            raise ValueError(
                f"the columns {list(table.kinds)} seem to hold two kinds of node, yet have names "
                "in common; give --bipartite to keep those apart, or --no-bipartite"
            )
        return table
    is_first, is_second = table.occurrences()
    if not (is_first & is_second).any():
        return replace(table, sides=is_second.astype(np.int8))
    if table.kinds is None:
        return replace(table, sides=_two_coloured(table))
    is_first |= ~is_second
    names, counts = table.names(), [int(is_first.sum()), int(is_second.sum())]
    ids = np.cumsum([is_first, is_second], axis=1) + np.array([[-1], [counts[0] - 1]])
    return replace(
        table,
        n=sum(counts),
        pairs=np.column_stack([ids[end][table.pairs[:, end]] for end in (0, 1)]),
        labels=two_mode_labels(names[is_first].tolist(), names[is_second].tolist(), table.kinds),
        sides=np.repeat([0, 1], counts),
    )


def _two_coloured(table: EdgeTable) -> Ints:
    """Return sides for nodes that are declared one by one, and so cannot be split in two."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n, (first, second) = table.n, table.pairs.astype(np.int64).T
    # Each node has a copy on either side, and the two meet only along an odd cycle.
    ends = np.append(first, first + n), np.append(second + n, second)
    _, parts = connected_components(coo_array((np.ones(len(ends[0])), ends), (2 * n, 2 * n)), False)
    if (clash := parts[:n] == parts[n:]).any():
        name = table.names().tolist()[clash.argmax()]
        raise ValueError(f"it is not bipartite: a cycle of odd length is joined to {name!r:.60}")
    return np.asarray(parts[:n] > parts[n:], np.int8)
