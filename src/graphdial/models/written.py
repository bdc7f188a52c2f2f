"""Draw a graph into a file: in memory, streamed, or on a cluster."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from graphdial.graph import Graph
from graphdial.io import write as files
from graphdial.io.formats import FilePath, format_by_name
from graphdial.io.node_table import check_node_table_destination, write_node_table
from graphdial.measures.streamed import StreamSummary
from graphdial.measures.summary import Measures, measure
from graphdial.models.base import MOST_EDGES_HELD
from graphdial.runtime.arrays import Array, Edges, Ints
from graphdial.runtime.extras import require_extra
from graphdial.runtime.memory import require_memory

if TYPE_CHECKING:
    from graphdial.models.base import Labeller, Model

Marks: TypeAlias = Mapping[str, Array]

_BYTES_OF_MARKS_A_NODE = 48


class Written(NamedTuple):
    """What `Model.write` learned of the graph that it wrote.

    Attributes
    ----------
    measures
        Exact for a graph that was held in memory. Otherwise triangles, clustering and
        assortativity are estimates with standard errors, and a cluster leaves out ``max_degree``.
    degrees, graph
        ``None`` where they were never in one place.

    Examples
    --------
    >>> import graphdial as gd, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     written = gd.GIRG(mean_degree=10, exponent=3).write(folder, n=1000, rng=7)
    >>> written.seed, written.measures.nodes, len(written.degrees)
    (7, 1000, 1000)
    """

    path: FilePath
    seed: int
    measures: Measures
    degrees: Ints | None = None
    graph: Graph | None = None


class Request(NamedTuple):
    """The arguments of `Model.write` that every way of writing needs."""

    model: "Model"
    n: int
    seed: int
    path: FilePath
    format: str | None
    node_data: FilePath | None
    threads: int | None
    labeller: "Labeller | None"


def write(request: Request, device: str, scheduler: Any) -> Written:
    """Check the destinations, and then write in the way that suits the graph's size."""
    if request.node_data is not None:
        check_node_table_destination(request.node_data)
        require_memory(_BYTES_OF_MARKS_A_NODE * request.n, f"the data of {request.n:,} nodes")
        if os.path.realpath(request.node_data) == os.path.realpath(request.path):
            raise ValueError(f"the graph and the node data cannot both go to {request.path}")
    if request.labeller and (scheduler is not None or request.node_data is None):
        raise ValueError("a labeller needs a file for node data, and cannot go with a scheduler")
    if scheduler is not None:
        if device != "cpu":
            raise ValueError("a cluster draws on its CPUs: give a scheduler or a device, not both")
        return _on_cluster(request, scheduler)
    files.check_destination(request.path, request.format)
    is_large = not request.labeller and request.model.expected_edges(request.n) > MOST_EDGES_HELD
    if is_large and device == "cpu" and files.can_stream(request.path, request.format):
        return _streamed(request)
    return _in_memory(request, device)


def _in_memory(request: Request, device: str) -> Written:
    model, n, seed, path, format, _, threads, _ = request
    graph = model.sample(n, rng=seed, threads=threads, device=device)
    # Measuring comes first, so that a run interrupted during it leaves the old file.
    measures = measure(graph, threads)
    labels = request.labeller(graph, rng=seed) if request.labeller else {}
    marks = _marks_to_write(request, lambda: {**graph.marks, **labels})
    files.write(graph, path, format=format, threads=threads)
    _write_marks(request, marks)
    return Written(path, seed, measures, graph.degrees, graph)


def _streamed(request: Request) -> Written:
    model, n, seed, path, format, _, threads, _ = request
    draw = model.draw_to_stream(n, seed, threads)
    marks = _marks_to_write(request, draw.marks)
    summary = StreamSummary(n, draw.expected_edges, seed)
    measures = Measures({})

    def chunks() -> Iterator[Edges]:
        nonlocal measures
        for chunk in draw.chunks(threads):
            summary.add(chunk)
            yield chunk
        # Here too, measuring ends before the file takes its name.
        measures = summary.result(threads)

    provenance = model.provenance(seed)
    files.write_chunks(n, chunks(), path, provenance=provenance, format=format, threads=threads)
    _write_marks(request, marks)
    return Written(path, seed, measures, summary.degrees)


def _on_cluster(request: Request, scheduler: Any) -> Written:
    require_extra("cluster", "a scheduler", "distributed")
    from graphdial.cluster.client import connected
    from graphdial.cluster.measuring import estimate_parts
    from graphdial.cluster.writing import write_parts
    from graphdial.io.parts import Folder

    model, n, seed, path, format, _, threads, _ = request
    if (name := format or format_by_name(path)) not in (None, "parts", "parquet"):
        raise ValueError(f"a cluster writes a folder of Parquet parts, not the {name} format")
    files.check_destination(path, "parts")
    folder, provenance = Folder.at(path), model.provenance(seed)
    with connected(scheduler, threads) as client:
        draw = model.draw(n, seed)
        marks = _marks_to_write(request, draw.marks)
        parts = write_parts(client, draw, folder, (model, n, seed))
        if max(n, sum(parts.values())) > MOST_EDGES_HELD:
            written = Written(path, seed, estimate_parts(client, folder, parts, n, seed, threads))
        else:
            graph = folder.read_graph(n, parts).replace(provenance=provenance)
            written = Written(path, seed, measure(graph, threads), graph.degrees, graph)
    folder.write_manifest(n, parts, provenance)
    _write_marks(request, marks)
    return written


def _marks_to_write(request: Request, find: Callable[[], Marks]) -> Marks:
    if request.node_data is None:
        return {}
    if not (marks := find()):
        raise ValueError(f"{type(request.model).__name__} gives its nodes no marks to write")
    return marks


def _write_marks(request: Request, marks: Marks) -> None:
    if request.node_data is not None:
        write_node_table(marks, request.node_data)
