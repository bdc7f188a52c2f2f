"""``graphdial convert``."""

from typing import Annotated

from typer import Option

from graphdial.cli import console, options, reading, writing


def convert(
    file: reading.GraphFile,
    output: writing.Output,
    how: reading.Options,
    to: Annotated[
        str | None, Option(help="The output's format, where its extension does not give it.")
    ] = None,
    threads: options.Threads = None,
) -> None:
    """Rewrite a graph file in another format."""
    from graphdial.io.write import check_destination, write

    check_destination(output, to)
    graph = how.read(file, threads)
    write(graph, output, format=to, threads=threads)
    console.notice(f"Wrote {graph.n:,} nodes and {graph.m:,} edges to {output}")
