"""``graphdial compare``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from graphdial.cli import options, reading, writing
from graphdial.cli.measure import show


def compare(
    files: Annotated[
        list[Path], Argument(metavar="FILE FILE...", help="Graphs; the first is the reference.")
    ],
    html: Annotated[
        Path | None, Option(metavar="REPORT.html", help="Also write a page with plots.")
    ] = None,
    format: reading.Format = None,
    columns: reading.Columns = None,
    separator: reading.Separator = None,
    header: reading.Header = None,
    encoding: reading.Encoding = None,
    threads: options.Threads = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure graphs side by side, with the distances of each from the first."""
    if len(files) < 2:
        raise BadParameter("give at least two graphs")
    for file in files:
        writing.keep_apart(file, html)

    from graphdial.evaluation import comparison
    from graphdial.io.atomic import check_writable

    if html is not None:
        check_writable(html)
    graphs = [
        reading.read_graph(file, format, columns, separator, header, encoding, threads=threads)
        for file in files
    ]
    names = [file.name for file in files]
    if len(set(names)) < len(names):
        names = list(map(str, files))
    result = comparison.compare(*graphs, names=names, threads=threads)
    if html is not None:
        result.save_html(html)
    found = [
        {"file": str(file), **measures, **distances}
        for file, measures, distances in zip(files, result.measures, result.distances, strict=True)
    ]
    show(result.table(), {"graphs": found} if as_json else None)
