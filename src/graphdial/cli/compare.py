"""``graphdial compare``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from graphdial.cli import options, reading
from graphdial.cli.measure import show


def compare(
    files: Annotated[
        list[Path], Argument(metavar="FILE FILE...", help="Graphs; the first is the reference.")
    ],
    how: reading.Options,
    html: Annotated[
        Path | None, Option(metavar="REPORT.html", help="Also write a page with plots.")
    ] = None,
    threads: options.Threads = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure graphs side by side, with the distances of each from the first.

    One table of --attributes serves every graph. Several are dealt to the graphs in order.
    """
    if len(files) < 2:
        raise BadParameter("give at least two graphs")
    tables = how.attributes or []
    each, left_over = divmod(len(tables), len(files))
    if left_over and len(tables) > 1:
        raise BadParameter(
            "give one table, or equally many for each graph", param_hint="--attributes"
        )

    from graphdial.evaluation import comparison
    from graphdial.io.atomic import check_writable

    if html is not None:
        check_writable(html)
    graphs = [
        how._replace(attributes=tables[at * each :][:each] or how.attributes).read(file, threads)
        for at, file in enumerate(files)
    ]
    names = [file.name for file in files]
    if len(set(names)) < len(names):
        names = list(map(str, files))
    result = comparison.compare(*graphs, names=names, threads=threads)
    if html is not None:
        result.save_html(html)
    found: list[dict[str, Any]] = [
        {"file": str(file), **measures, **distances}
        for file, measures, distances in zip(files, result.measures, result.distances, strict=True)
    ]
    for name, matrices in result.mixing.items():
        for graph, matrix in zip(found, matrices, strict=True):
            graph.setdefault("mixing_matrices", {})[name] = matrix._asdict()
    for table in result.tables()[: 1 if as_json else None]:
        show(table, {"graphs": found} if as_json else None)
